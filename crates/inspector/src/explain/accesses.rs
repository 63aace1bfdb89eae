//! `polymorphic`, `megamorphic` and `property-order`: accesses that meet several shapes.

use std::collections::{BTreeMap, BTreeSet};

use cutaway_bytecode::Instruction;
use cutaway_layout::feedback::MAX_POLYMORPHISM;

use super::*;

const POLYMORPHIC_NANOSECONDS: u64 = 2;
const MEGAMORPHIC_NANOSECONDS: u64 = 6;
/// Advice lists no more names than this.
const MAX_NAMES: usize = 12;

impl Analysis<'_> {
    pub(super) fn mixed_accesses(&self) -> Vec<Draft> {
        let mut drafts: Vec<Draft> =
            self.accesses.iter().filter_map(|&(place, access)| self.mixed_access(place, access)).collect();
        let mut orders = BTreeMap::<ShapeId, Draft>::new();
        for access in &drafts {
            for (usual, other) in self.reorderings(&access.shapes) {
                let order = orders.entry(other).or_insert_with(|| self.property_order(usual, other, access.place));
                order.count += access.count;
                order.cost += access.cost / (access.shapes.len() as u32 - 1);
            }
        }
        drafts.extend(orders.into_values());
        drafts
    }

    fn mixed_access(&self, place: Place, access: &AccessRecord) -> Option<Draft> {
        let shapes = self.distinct(access.shapes.iter().copied().filter(|&shape| !self.recording[shape].is_dictionary));
        let count = (self.recording.runs(place) + 1).saturating_sub(access.runs_with_one_shape);
        let is_by_design = !access.has_overflowed && self.is_family(&shapes);
        if shapes.len() < 2 || count < WARM || access.has_many_names || is_by_design {
            return None;
        }
        let is_load = matches!(
            self.recording.instruction(place),
            Instruction::GetNamedProperty { .. } | Instruction::GetKeyedProperty { .. }
        );
        let subject = access.name.as_ref().map_or("An element".into(), |name| format!("The property '{name}'"));
        let (kind, nanoseconds, effect) = match access.has_overflowed {
            true => (
                Kind::Megamorphic,
                MEGAMORPHIC_NANOSECONDS,
                "more than its cache holds, so each access is a hash look-up",
            ),
            false => (Kind::Polymorphic, POLYMORPHIC_NANOSECONDS, "so each access must test which it has"),
        };
        let message = format!(
            "{subject} is {} objects of {}{} shapes, {effect}: {}.",
            if is_load { "read from" } else { "written to" },
            if access.shapes.len() == AccessRecord::MAX_SHAPES { "at least " } else { "" },
            shapes.len(),
            self.list_shapes(&shapes),
        );
        let (cost, advice) = (self.cost([place], count * nanoseconds), self.advice_for_mixture(access, &shapes));
        Some(Draft { kind, place, count, cost, message, advice, shapes })
    }

    fn advice_for_mixture(&self, access: &AccessRecord, shapes: &[ShapeId]) -> String {
        let all: Vec<Vec<&str>> = shapes.iter().map(|&shape| self.properties(shape)).collect();
        let mut seen = BTreeSet::new();
        let names: Vec<&str> = all.iter().flatten().copied().filter(|name| seen.insert(*name)).collect();
        let listed = if names.len() <= MAX_NAMES { format!(" ({})", names.join(", ")) } else { String::new() };
        let class = |shape: &ShapeId| (self.recording[*shape].kind, self.recording[*shape].classes.first());
        let Some(name) = &access.name else {
            return "Pass this code one type of array, or give each type its own copy of the function.".into();
        };
        if shapes.iter().any(|shape| class(shape) != class(&shapes[0])) {
            let goal =
                if shapes.len() > MAX_POLYMORPHISM as usize { "Use fewer classes here" } else { "Use one class here" };
            format!(
                "{goal}, with a field that tells the cases apart, or give each its own copy of this code. Failing that, \
                 read {name} once into a variable and pass that on."
            )
        } else if all.iter().all(|own| *own == all[0]) {
            "The properties agree, but the objects are made in different ways. Make them all with one literal, or with \
             one class that is defined once."
                .into()
        } else if all.iter().all(|own| own.len() == names.len()) {
            format!("Add the properties in one order everywhere{listed}.")
        } else {
            format!(
                "Make these objects in one place, each with all the properties{listed} in one order, and null in those \
                 that do not apply."
            )
        }
    }

    /// Each shape that has the properties of an earlier one in another order, after that one.
    fn reorderings(&self, shapes: &[ShapeId]) -> Vec<(ShapeId, ShapeId)> {
        let (mut firsts, mut by_age) = (BTreeMap::new(), shapes.to_vec());
        by_age.sort_unstable();
        let pair = |shape: ShapeId| {
            let names = self.properties(shape);
            // Not a set, since two symbols or private names may be written alike.
            let mut sorted = names.clone();
            sorted.sort_unstable();
            let key = (sorted, self.recording[shape].classes.first());
            let first = *firsts.entry(key).or_insert(shape);
            (self.properties(first) != names && self.recording[shape].origin.is_some()).then_some((first, shape))
        };
        by_age.into_iter().filter_map(pair).collect()
    }

    fn property_order(&self, usual: ShapeId, other: ShapeId, access: Place) -> Draft {
        let (recording, names) = (self.recording, self.properties(usual));
        let last = recording[other].origin.unwrap_or(access);
        let is_early = |&(step, name): &(ShapeId, &&str)| recording[step].property.as_deref() != Some(name);
        let (step, wanted) = self.steps(other).into_iter().zip(&names).find(is_early).expect("the orders differ");
        // Unrelated code may have been the first to take that step, and a literal takes all its steps at once.
        let is_literal = |place| matches!(recording.instruction(place), Instruction::CreateObject { .. });
        let is_own = |origin: &Place| origin.function == last.function && !is_literal(*origin) && !is_literal(last);
        Draft {
            kind: Kind::PropertyOrder,
            place: recording[step].origin.filter(is_own).unwrap_or(last),
            count: 0,
            cost: Duration::ZERO,
            message: format!(
                "{} has the same properties as {} in another order, which makes another shape. Both reach the access at {}.",
                recording[other].text,
                recording.shape_and_origin(usual),
                recording.file_and_line(access),
            ),
            advice: format!(
                "Add {wanted} before {} here, or make both with one function.",
                recording[step].property.as_deref().unwrap_or_default()
            ),
            shapes: vec![usual, other],
        }
    }
}
