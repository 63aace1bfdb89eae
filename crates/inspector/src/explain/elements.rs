//! `elements-transition`: an array that has been filled with one kind of value gets another.

use cutaway_bytecode::{Instruction, Runtime};
use cutaway_layout::ElementsKind;

use super::*;

/// A loop that fills an array with numbers may start with up to this many whole ones.
const LEADING_INTEGERS: u32 = 16;
const TRANSITION_NANOSECONDS: u64 = 100;
const ELEMENT_NANOSECONDS: u64 = 3;

pub(super) fn contents(kind: ElementsKind) -> &'static str {
    match kind {
        ElementsKind::PackedSmi | ElementsKind::HoleySmi => "small integers",
        ElementsKind::PackedDouble | ElementsKind::HoleyDouble => "doubles",
        _ => "any values",
    }
}

impl Analysis<'_> {
    pub(super) fn elements_transition(&self, change: &Change, after: &Aftermath) -> Option<Draft> {
        let ChangeKind::Elements { from, to, elements, is_uniform } = change.kind else { return None };
        let is_a_store = match (self.recording.instruction(change.place), change.builtin.as_deref()) {
            (_, Some(builtin)) => matches!(builtin, "push" | "unshift" | "splice"),
            (Instruction::CallRuntime { entry, .. }, None) => entry == Runtime::DeleteProperty,
            (instruction, None) => {
                matches!(instruction, Instruction::SetKeyedProperty { .. }) || instruction.call_site().is_some()
            }
        };
        let (runs, converted) = (self.runs_since(change), change.count * u64::from(elements));
        let is_starting =
            elements < 2 || (to.is_double() && elements < LEADING_INTEGERS && change.earlier_runs >= elements.into());
        let replaces_placeholders = is_uniform && runs * 2 >= converted;
        let has_overflowed = change.value.as_ref().is_some_and(|value| value.class == Class::WideInteger);
        let is_warm = converted.max(runs).max(after.runs()) >= WARM;
        if !is_a_store || !is_warm || is_starting || replaces_placeholders || (has_overflowed && to.is_double()) {
            return None;
        }
        let value = change.value.as_ref().map_or("this value", |value| &value.text);
        let (cause, effect, advice) = if from.holey() == to.holey() {
            let advice = "Store only up to the end, and remove with splice, so that the array has no gaps.";
            ("Leaving a hole in".into(), "each read must now check for holes", advice)
        } else if to.is_double() {
            let advice =
                "Use a Float64Array, or round the value. An array that starts with a fraction also never changes.";
            (
                format!("Storing {value} in"),
                "all of it is copied, and code that knew the old kind must learn the new",
                advice,
            )
        } else {
            let advice = "Keep one type in the array: use a number such as NaN or -1 for what is missing, and another array for the rest.";
            let effect =
                if from.is_double() { "each of its numbers gets a box" } else { "each read must now check the type" };
            (format!("Storing {value} in"), effect, advice)
        };
        Some(Draft {
            kind: Kind::ElementsTransition,
            place: change.place,
            count: change.count,
            cost: self.cost([change.place], change.count * TRANSITION_NANOSECONDS + converted * ELEMENT_NANOSECONDS),
            message: format!(
                "{cause} an array of {elements} {} changes it from {from:?} to {to:?}: {effect}.",
                contents(from)
            ),
            advice: advice.into(),
            shapes: vec![change.shape],
        })
    }
}
