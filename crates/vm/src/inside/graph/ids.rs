//! Objects' ids, which stay the same from one snapshot to the next. All are odd, as V8's are.

use cutaway_heap::{Tag, Tagging};
use cutaway_layout::{HeapObject, Value, cage, names};

use crate::inside::search::static_objects;
use crate::{Collection, Vm};

/// The roots come before this.
const FIRST_STATIC: u32 = 33;
const FIRST_IN_HEAP: u32 = static_id(names::END.next_multiple_of(4) + 4);

pub(super) const fn static_id(offset: u32) -> u32 {
    FIRST_STATIC + offset / 4 * 2
}

struct NextId(u32);

impl Default for NextId {
    fn default() -> NextId {
        NextId(FIRST_IN_HEAP)
    }
}

impl Vm {
    /// Collects garbage, and gives an id to each object that has none. Gives the last id so far.
    pub fn assign_object_ids(&mut self) -> u32 {
        self.collect_garbage(Collection::Full);
        let (mut count, mut next) = (0, self.extension::<NextId>().0);
        self.heap.for_each_object(|_| count += 1);
        let known = std::mem::take(self.heap.tags_mut(Tagging::Identity));
        let (mut known, mut all) = (known.old().iter().peekable(), Vec::with_capacity(count));
        self.heap.for_each_object(|object| {
            all.push(known.next_if(|tag| tag.offset == object.offset()).copied().unwrap_or_else(|| {
                next = next.wrapping_add(2);
                Tag { offset: object.offset(), number: next.wrapping_sub(2) }
            }))
        });
        debug_assert!(known.next().is_none(), "each id belongs to an object");
        self.heap.tags_mut(Tagging::Identity).replace(all);
        *self.extension() = NextId(next);
        next.wrapping_sub(2)
    }

    pub(super) fn id_table(&self) -> &[Tag] {
        self.heap.tags(Tagging::Identity).map_or(&[], |tags| tags.old())
    }

    /// The id and the bytes of each object that has an id, and was alive at the last full collection.
    pub fn identified_objects(&self) -> impl Iterator<Item = (u32, u32)> {
        self.id_table().iter().map(|tag| (tag.number, HeapObject::unchecked(Value::at(tag.offset)).size()))
    }

    /// `None` for a Smi, and for what was made since ids were last given.
    pub fn object_id(&self, value: Value) -> Option<u32> {
        match value {
            _ if value.is_smi() => None,
            _ if value.offset() < cage::HEAP_START => Some(static_id(value.offset())),
            _ => self.heap.tags(Tagging::Identity)?.of_old(value),
        }
    }

    /// It may be one of the engine's own, which no script may see.
    pub fn object_with_id(&mut self, id: u32) -> Option<Value> {
        // One that has died since then must not come back in the middle of marking.
        self.collect_garbage(Collection::Full);
        let in_heap = self.id_table().iter().find(|tag| tag.number == id).map(|tag| Value::at(tag.offset));
        in_heap.or_else(|| static_objects().map(HeapObject::value).find(|object| static_id(object.offset()) == id))
    }
}

/// Each object's rank by address, in constant time, for a twentieth of the heap's size.
#[derive(Default)]
pub(super) struct Ranks {
    /// For each 64 words of the heap: which start an object, and how many objects come before.
    starts: Vec<u64>,
    before: Vec<u32>,
}

impl Ranks {
    pub fn new(ascending: &[Tag]) -> Ranks {
        let length = ascending.last().map_or(0, |last| Self::place(last.offset).0 + 1);
        let mut ranks = Ranks { starts: vec![0; length], before: vec![0; length] };
        for (rank, tag) in ascending.iter().enumerate().rev() {
            let (group, bit) = Self::place(tag.offset);
            ranks.starts[group] |= bit;
            ranks.before[group] = rank as u32;
        }
        ranks
    }

    fn place(offset: u32) -> (usize, u64) {
        (offset.wrapping_sub(cage::HEAP_START) as usize / 4 / 64, 1 << (offset / 4 % 64))
    }

    /// `None` if no object starts there.
    #[inline]
    pub fn of(&self, offset: u32) -> Option<u32> {
        let (group, bit) = Self::place(offset);
        let starts = self.starts.get(group).filter(|&starts| starts & bit != 0 && offset.is_multiple_of(4))?;
        Some(self.before[group] + (starts & (bit - 1)).count_ones())
    }
}
