//! `dictionary-object` and `dictionary-elements`: objects that have become hash tables.

use cutaway_bytecode::{Instruction, Runtime};

use super::*;

const CONVERSION_NANOSECONDS: u64 = 300;
const LOOK_UP_NANOSECONDS: u64 = 10;

impl Analysis<'_> {
    /// `work` is what the conversions themselves count for, and `what` starts the message.
    fn dictionary(
        &self,
        kind: Kind,
        change: &Change,
        work: u64,
        after: &Aftermath,
        [what, advice]: [String; 2],
    ) -> Option<Draft> {
        let uses = after.runs().max(change.misses).max(self.runs_since(change).saturating_sub(change.count));
        let others = after.accesses.iter().map(|access| access.0).filter(|&place| place != change.place);
        let busiest = after.accesses.iter().max_by_key(|access| access.1).filter(|access| access.1 >= WARM);
        let busiest = busiest.map(|access| format!(" The busiest is at {}.", self.recording.file_and_line(access.0)));
        (work + uses >= WARM).then(|| Draft {
            kind,
            place: change.place,
            count: change.count,
            cost: self
                .cost(others.chain([change.place]), change.count * CONVERSION_NANOSECONDS + uses * LOOK_UP_NANOSECONDS),
            message: format!("{what}, so each later access is a hash look-up.{}", busiest.unwrap_or_default()),
            advice,
            shapes: vec![change.shape],
        })
    }

    pub(super) fn dictionary_object(&self, change: &Change, after: &Aftermath) -> Option<Draft> {
        let shape = self.recording.shape_and_origin(change.shape);
        let texts = match (self.recording.instruction(change.place), change.builtin.as_deref()) {
            (Instruction::CallRuntime { entry: Runtime::DeleteProperty, .. }, None) | (_, Some("deleteProperty")) => [
                format!("Deleting a property turns {shape} into a dictionary"),
                "Set the property to undefined or null instead of deleting it. If keys come and go, use a Map.".into(),
            ],
            (Instruction::SetKeyedProperty { .. } | Instruction::SetNamedProperty { .. }, None) => [
                format!("Adding ever more keys turns {shape} into a dictionary"),
                "Keep keys that are data in a Map, with get and set.".into(),
            ],
            _ => return None,
        };
        self.dictionary(Kind::DictionaryObject, change, change.count, after, texts)
    }

    pub(super) fn dictionary_elements(&self, change: &Change, elements: u32, after: &Aftermath) -> Option<Draft> {
        let (cause, advice) = match (self.recording.instruction(change.place), change.builtin.as_deref()) {
            (_, Some("defineProperty" | "defineProperties")) => (
                "Defining an element with attributes of its own",
                "Assign the element plainly. To protect the contents, freeze the whole array.",
            ),
            (Instruction::SetNamedProperty { .. }, None) => {
                ("Setting this length", "Let the array grow as it is filled.")
            }
            (Instruction::SetKeyedProperty { .. }, None) => (
                "A store far past the end",
                "Fill the array from index 0 up, or make it at its full length first. If the indices are sparse, use a Map.",
            ),
            _ => return None,
        };
        let shape = &self.recording[change.shape].text;
        let texts = [format!("{cause} turns {shape} into one with a dictionary of elements"), advice.into()];
        self.dictionary(Kind::DictionaryElements, change, change.count * u64::from(elements.max(1)), after, texts)
    }
}
