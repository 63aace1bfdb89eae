//! `field-representation`: a field that has held one type of value gets another.

use cutaway_bytecode::Instruction;
use cutaway_layout::Representation;

use super::*;

/// A constructor or a literal is still learning its types for this many runs.
const FIRST_RUNS: u64 = 16;
const MIGRATION_NANOSECONDS: u64 = 200;
const WIDENING_NANOSECONDS: u64 = 1000;

impl Analysis<'_> {
    /// Whether a store writes a property that its function has read, as in `p.x += 0.5`.
    fn is_update(&self, place: Place) -> bool {
        let Instruction::SetNamedProperty { name: stored, .. } = self.recording.instruction(place) else {
            return false;
        };
        let mut earlier =
            self.recording[place.function].instructions().take_while(|decoded| decoded.start < place.offset);
        earlier
            .any(|decoded| matches!(decoded.instruction, Instruction::GetNamedProperty { name, .. } if name == stored))
    }

    fn is_field_warm(&self, owner: ShapeId, name: &str) -> bool {
        let has_field =
            |&shape: &ShapeId| self.recording.ancestry(shape).any(|step| self.layout(step) == self.layout(owner));
        let named = self.accesses.iter().filter(|access| access.1.name.as_deref() == Some(name));
        let runs =
            named.filter(|access| access.1.shapes.iter().any(has_field)).map(|access| self.recording.runs(access.0));
        runs.sum::<u64>() >= WARM
    }

    pub(super) fn field_representation(&self, change: &Change) -> Option<Draft> {
        let ChangeKind::Field { ref name, from, to, ref old_value, migrations } = change.kind else { return None };
        let (recording, value) = (self.recording, change.value.as_ref().filter(|_| change.builtin.is_none())?);
        let broken =
            recording.deopts.iter().filter(|deopt| deopt.change.is_some_and(|id| std::ptr::eq(&recording[id], change)));
        let discarded: Vec<CodeId> = broken.filter_map(|deopt| deopt.code).collect();
        let is_compiled_again = |&old: &CodeId| {
            let old = &recording[old];
            recording.code.iter().any(|code| code.function == old.function && Some(code.made_at) > old.discarded_at)
        };
        let has_cost = discarded.iter().any(is_compiled_again) || migrations >= WARM;
        let is_harmless = match old_value {
            _ if value.class == Class::WideInteger && to == Representation::Double => true,
            None if from == Representation::HeapObject => true,
            None => !has_cost && change.earlier_runs < FIRST_RUNS,
            Some(old) if old.class == Class::Nullish => true,
            Some(_) if value.class == Class::Nullish => !has_cost,
            // Zero is how a program writes an empty sum or a double to come.
            Some(old) if to == Representation::Double && old.text == "0" => !has_cost || self.is_update(change.place),
            Some(_) if to == Representation::Double => !has_cost && self.is_update(change.place),
            Some(_) => false,
        };
        if is_harmless || !(has_cost || recording.runs(change.place) >= WARM || self.is_field_warm(change.shape, name))
        {
            return None;
        }
        let held = match from {
            Representation::Smi => "small integers",
            Representation::Double => "doubles",
            _ => "no numbers",
        };
        let caller = change.caller.filter(|_| old_value.is_none());
        let effects = [
            (migrations > 0).then(|| format!("{migrations} objects had to move to a new shape")),
            (!discarded.is_empty()).then(|| "optimized code was thrown away".to_owned()),
        ];
        let effects = shapes::list(effects.into_iter().flatten());
        let advice = match to {
            Representation::Double => format!(
                "Make {name} a double from the start: set it to NaN before its first value, as in `{name} = NaN` in the \
                 class. Or keep it whole."
            ),
            _ => {
                format!("Keep one type in {name}: convert the value before storing it, or give it a field of its own.")
            }
        };
        let compiling = self.cost_of_compiling(discarded.into_iter(), change.place.function);
        Some(Draft {
            kind: Kind::FieldRepresentation,
            place: change.place,
            count: change.count,
            cost: compiling + Duration::from_nanos(WIDENING_NANOSECONDS + migrations * MIGRATION_NANOSECONDS),
            message: format!(
                "The field {name} of {} has held {held}, and now gets {}{}. It changes from {from:?} to {to:?}{}{effects}.",
                recording.shape_and_origin(change.shape),
                value.text,
                caller.map(|caller| format!(" in the call at {}", recording.file_and_line(caller))).unwrap_or_default(),
                if effects.is_empty() { "" } else { ": " },
            ),
            advice,
            shapes: vec![change.shape],
        })
    }
}
