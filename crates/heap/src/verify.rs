//! The heap walk, and the check that `--verify-heap` makes with it.

use cutaway_layout::cage::{self, REMEMBERED_BITS};
use cutaway_layout::{HeapObject, Kind, Shape, Tail, Value};

use crate::Heap;
use crate::blocks::{Use, start_of};
use crate::memory::has_bit;
use crate::space::{is_filler, walk};
use crate::trace::strong_ranges;

impl Heap {
    /// Visits every object outside the static area, dead ones that no collection has found included. `visit` must not allocate.
    pub fn for_each_object(&mut self, mut visit: impl FnMut(HeapObject)) {
        self.close_nursery();
        for space in [&mut self.old, &mut self.fixed] {
            for start in std::mem::take(&mut space.unswept) {
                space.sweep_now(start, &mut self.blocks);
            }
            space.make_walkable();
        }
        for start in self.blocks.starts() {
            match self.blocks.at(start).usage {
                Use::Young | Use::Old | Use::Fixed => {
                    walk(start).filter(|&object| !is_filler(object)).for_each(&mut visit)
                }
                Use::Large { object, .. } => visit(HeapObject::unchecked(Value::at(object))),
                _ => {}
            }
        }
    }

    /// Whether an object that never moves starts at an offset, which may be any number. The last full collection has
    /// not found it dead.
    pub fn has_fixed_object_at(&mut self, offset: u32) -> bool {
        if !self.blocks.contains(offset) || self.blocks.at(offset).usage != Use::Fixed {
            return false;
        }
        self.fixed.sweep_now(offset, &mut self.blocks);
        self.fixed.make_walkable();
        walk(start_of(offset)).any(|object| object.offset() == offset && !is_filler(object))
    }

    /// Panics unless every reference leads to the start of an object, and the barrier has recorded each that it should.
    pub(crate) fn verify(&mut self) {
        let mut starts = vec![0u64; self.blocks.count() * cage::BLOCK_SIZE as usize / 4 / 64];
        let bit = |offset: u32| (offset.wrapping_sub(cage::HEAP_START) as usize / 4 / 64, 1 << (offset / 4 % 64));
        self.for_each_object(|object| {
            assert_eq!(object.shape().shape(), Shape::of(Kind::Shape), "{object:?} has no shape");
            starts[bit(object.offset()).0] |= bit(object.offset()).1;
        });
        self.for_each_object(|object| {
            let (shape, start, size) = (object.shape(), object.offset(), object.size());
            let has_pairs = matches!(shape.tail(), Tail::WeakPairs | Tail::Ephemerons);
            let pairs = if has_pairs { (start + u32::from(shape.instance_size()), start + size) } else { (0, 0) };
            let ranges = strong_ranges(start, shape, size).into_iter().chain([pairs, (start, start + 4)]);
            for slot in ranges.flat_map(|(from, to)| (from..to).step_by(4)) {
                let value = cage::load(slot);
                if value.is_static() {
                    continue;
                }
                let (kind, field) = (shape.kind(), slot - start);
                let (word, mask) = bit(value.offset());
                assert!(
                    value.word() % 4 == 1 && starts.get(word).is_some_and(|bits| bits & mask != 0),
                    "{kind:?} at {start:#x} holds {value:?}, which is no object, at +{field}"
                );
                assert!(
                    cage::is_young(slot) || !cage::is_young(value.word()) || has_bit(REMEMBERED_BITS, slot),
                    "{kind:?} at {start:#x} holds the young {:?} at +{field}, unrecorded",
                    value.kind()
                );
            }
        });
    }
}
