//! Changes to how objects are kept: to a dictionary, to another elements kind, or to a wider field.

use cutaway_layout::*;

use super::{ChangeId, Place, Recorder, Seen, ShapeId};
use crate::Vm;
use crate::frames::Frame;
use crate::shape::{fits, last_descriptor};
use crate::table::{known_identity_hash, set_identity_hash};

/// Only this many of the objects that one place changes are followed to where they are used.
const MAX_FOLLOWED: u64 = 2048;
/// How many elements are looked at to see what an array holds.
const MAX_INSPECTED: u32 = 4096;

/// One kind of change at one place. The details are those of the first.
pub struct Change {
    pub place: Place,
    pub kind: ChangeKind,
    /// The built-in function that made the change, if the instruction did not.
    pub builtin: Option<String>,
    /// The call that the place was inside.
    pub caller: Option<Place>,
    /// What the object had before.
    pub shape: ShapeId,
    /// The value whose storing needed the change.
    pub value: Option<Seen>,
    pub count: u64,
    /// Of the instruction.
    pub earlier_runs: u64,
    /// The cache misses on the objects since.
    pub misses: u64,
}

pub enum ChangeKind {
    Dictionary,
    Elements {
        from: ElementsKind,
        to: ElementsKind,
        /// How many elements the array had, and whether they were all the same.
        elements: u32,
        is_uniform: bool,
    },
    Field {
        name: String,
        from: Representation,
        to: Representation,
        /// What the object had in the field, unless it was being added.
        old_value: Option<Seen>,
        /// The objects that have had to move to the new shape.
        migrations: u64,
    },
}

/// What tells apart the changes at one place.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum ChangeKey {
    Dictionary,
    Elements(u8, u8),
    Field(ShapeId, u8),
}

/// The count of the elements of a fast store, and whether they are all the same.
fn survey(object: Object, kind: ElementsKind) -> (u32, bool) {
    let store = object.element_store();
    let length = object.cast::<Array>().map_or(Sequence::unchecked(store).length(), Array::length);
    let bits = |index| match kind.is_double() {
        true => DoubleArray::unchecked(store).get(index).map(f64::to_bits),
        false => Some(FixedArray::unchecked(store).get(index))
            .filter(|value| !value.is_hole())
            .map(|value| value.word().into()),
    };
    let inspected = length.min(MAX_INSPECTED).min(Sequence::unchecked(store).length());
    let present: Vec<u64> = (0..inspected).filter_map(bits).collect();
    let count = if present.len() as u32 == inspected { length } else { present.len() as u32 };
    (count, present.iter().all(|&bits| bits == present[0]))
}

impl Recorder {
    /// A store of `value`, over `old_value`, is about to change a shape.
    fn storing(&mut self, value: Value, old_value: Option<Value>) {
        self.stored = Some((self.seen(value), old_value.map(|value| self.seen(value))));
    }

    /// The same, for the field of the object's property at `index`.
    pub fn replacing(&mut self, object: Object, index: u32, value: Value) {
        let shape = object.shape();
        self.storing(value, Some(object.field(shape.location_of(shape.descriptor(index).details.field_index()))));
    }

    /// The same, for the last field of `shape`, if the value does not fit.
    pub fn adding(&mut self, shape: Shape, value: Value) {
        if !fits(last_descriptor(shape), value) {
            self.storing(value, None);
        }
    }

    pub fn storing_element(&mut self, object: Object, kind: ElementsKind, value: Value) {
        if object.shape().elements_kind().union(kind) != object.shape().elements_kind() {
            self.storing(value, None);
        }
    }

    fn change(&mut self, vm: &Vm, key: ChangeKey, shape: Shape, kind: impl FnOnce() -> ChangeKind) -> Option<ChangeId> {
        let value = self.stored.take().map(|stored| stored.0);
        let place = vm.options.explain.then(|| self.running_place(vm))??;
        let next = ChangeId(self.recording.changes.len() as u32);
        let id = *self.change_ids.entry((place, key)).or_insert(next);
        if id == next {
            let is_builtin = |call: &crate::StackFrame| call.function.has(FunctionFlags::BUILTIN);
            let change = Change {
                place,
                kind: kind(),
                builtin: vm.activations().take_while(is_builtin).last().map(|call| vm.debug_name(call.function)),
                caller: self.calling_place(vm),
                shape: self.shape(shape),
                value,
                count: 0,
                earlier_runs: self.recording.runs(place).saturating_sub(1),
                misses: 0,
            };
            self.recording.changes.push(change);
            self.counted.insert(place);
        }
        self.recording[id].count += 1;
        Some(id)
    }

    /// Objects move, so one is known again by its identity hash.
    fn follow(&mut self, object: Object, change: ChangeId) {
        if self.recording[change].count <= MAX_FOLLOWED {
            if known_identity_hash(object) == 0 {
                let next = (self.followed.len() as u32 + 1).wrapping_mul(Table::HASH_MULTIPLIER) % (1 << 24);
                set_identity_hash(object, next.max(1) as i32);
            }
            let changes = self.followed.entry(known_identity_hash(object)).or_default();
            if !changes.contains(&change) {
                changes.push(change);
            }
        }
    }

    /// A cache has missed on `target`, at `place` if that is known.
    pub(super) fn use_of_changed(&mut self, vm: &Vm, target: Value, place: Option<Place>) -> Option<()> {
        let changes = self.followed.get(&known_identity_hash(target.cast()?))?.clone();
        let place = place.or_else(|| self.running_place(vm))?;
        let runs = self.recording.runs(place);
        for change in changes {
            self.recording[change].misses += 1;
            let known = &mut self.recording.accesses.entry(place).or_default().changes;
            if known.iter().all(|known| known.0 != change) {
                known.push((change, runs));
                self.counted.insert(place);
            }
        }
        Some(())
    }

    /// `object` has just left `old`.
    pub fn became_dictionary(&mut self, vm: &Vm, object: Object, old: Shape) -> Option<()> {
        self.trace_move(vm, old, object.shape());
        let change = self.change(vm, ChangeKey::Dictionary, old, || ChangeKind::Dictionary)?;
        self.follow(object, change);
        Some(())
    }

    /// `object` is about to move to `shape`, which has the same properties.
    pub fn changing_variant(&mut self, vm: &Vm, object: Object, shape: Shape) -> Option<()> {
        self.trace_move(vm, object.shape(), shape);
        let (from, to) = (object.shape().elements_kind(), shape.elements_kind());
        if from == to || !from.is_fast() {
            return None;
        }
        // A built-in function that adds its arguments makes way for all of them at once.
        if let Some(frame) = Frame::innermost().filter(|frame| self.stored.is_none() && frame.closure().is_some()) {
            let mut arguments = (0..frame.argument_count()).map(|index| frame.argument(index));
            if let Some(value) = arguments.find(|&value| from.union(ElementsKind::of(value)) == to) {
                self.storing(value, None);
            }
        }
        let change = self.change(vm, ChangeKey::Elements(from as u8, to as u8), object.shape(), || {
            let (elements, is_uniform) = survey(object, from);
            ChangeKind::Elements { from, to, elements, is_uniform }
        })?;
        self.follow(object, change);
        Some(())
    }

    /// A field of `owner` is about to hold what `wider` describes.
    pub fn widening(&mut self, vm: &Vm, owner: Shape, index: u32, wider: Descriptor) -> Option<()> {
        let (from, to) = (owner.descriptor(index).details.representation(), wider.details.representation());
        self.last_widening = None;
        if from == to {
            self.stored = None;
            return None;
        }
        self.trace_widening(vm, owner, index, wider);
        let (old_value, id) = (self.stored.as_mut()?.1.take(), self.shape(owner));
        let field = || ChangeKind::Field { name: wider.name.to_string(), from, to, old_value, migrations: 0 };
        let change = self.change(vm, ChangeKey::Field(id, to as u8), owner, field)?;
        self.widenings.insert(id, change);
        self.last_widening = Some(change);
        Some(())
    }

    /// An object is about to leave a deprecated shape.
    pub fn migrating(&mut self, shape: Shape) -> Option<()> {
        let shape = self.shape(shape);
        let change = *self.recording.ancestry(shape).find_map(|shape| self.widenings.get(&shape))?;
        if let ChangeKind::Field { migrations, .. } = &mut self.recording[change].kind {
            *migrations += 1;
        }
        Some(())
    }
}
