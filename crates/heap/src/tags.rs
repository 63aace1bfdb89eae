//! Numbers that tools attach to objects by address. They follow every move and trim, and go when the object dies.
//!
//! The tables do not exist until a tool asks for one.

use cutaway_layout::{HeapObject, Value, cage};

use crate::Heap;
use crate::space::is_filler;

/// What a table's numbers mean to its tool.
#[derive(Clone, Copy)]
pub enum Tagging {
    Identity,
    /// Where the object was allocated.
    Origin,
    Sample,
}

#[derive(Clone, Copy)]
pub struct Tag {
    pub offset: u32,
    pub number: u32,
}

#[derive(Default)]
pub struct Tags {
    young: Vec<Tag>,
    old: Vec<Tag>,
    is_sorted: bool,
    /// Allocations since the last collection, with their bytes. Each may hold several objects.
    fresh: Vec<(Tag, u32)>,
}

impl Tags {
    /// Tags the objects that are about to be written to these bytes. They are listed after the next collection.
    pub fn add_allocation(&mut self, offset: u32, bytes: u32, number: u32) {
        self.fresh.push((Tag { offset, number }, bytes));
    }

    /// Replaces all tags with these, which are of old objects, by rising offset.
    pub fn replace(&mut self, old: Vec<Tag>) {
        *self = Tags { old, is_sorted: true, ..Tags::default() };
    }

    /// Those of the old objects, by rising offset. After a full collection there are no others.
    pub fn old(&self) -> &[Tag] {
        &self.old
    }

    pub fn of_old(&self, object: Value) -> Option<u32> {
        self.old.binary_search_by_key(&object.offset(), |tag| tag.offset).ok().map(|index| self.old[index].number)
    }

    fn sort(&mut self) {
        if !std::mem::replace(&mut self.is_sorted, true) {
            [&mut self.young, &mut self.old].into_iter().for_each(|tags| tags.sort_unstable_by_key(|tag| tag.offset));
        }
    }

    /// The nursery has been closed.
    fn list_fresh(&mut self) {
        for (Tag { offset: start, number }, bytes) in std::mem::take(&mut self.fresh) {
            let mut offset = start;
            while offset < start + bytes {
                let object = HeapObject::unchecked(Value::at(offset));
                if !is_filler(object) {
                    if cage::is_young(offset) { &mut self.young } else { &mut self.old }.push(Tag { offset, number });
                }
                offset += object.size();
            }
            self.is_sorted = false;
        }
    }

    fn sweep(&mut self, is_full: bool, survivor: impl Fn(Value) -> Option<Value>) {
        let follow = |tag: &mut Tag| survivor(Value::at(tag.offset)).map(|moved| tag.offset = moved.offset()).is_some();
        self.is_sorted &= self.young.is_empty() && !is_full;
        self.young.retain_mut(follow);
        if is_full {
            self.old.retain_mut(follow);
        }
        self.old.extend(self.young.extract_if(.., |tag| is_full || !cage::is_young(tag.offset)));
        if is_full {
            self.sort();
        }
    }

    /// No other object starts between the two offsets, so the order holds.
    fn trim(&mut self, from: u32, to: u32) {
        self.sort();
        let tags = if cage::is_young(from) { &mut self.young } else { &mut self.old };
        let first = tags.partition_point(|tag| tag.offset < from);
        tags[first..].iter_mut().take_while(|tag| tag.offset == from).for_each(|tag| tag.offset = to);
    }
}

/// A table for each [`Tagging`].
#[derive(Default)]
pub(crate) struct AllTags(Option<Box<[Tags; 3]>>);

impl AllTags {
    fn each(&mut self) -> impl Iterator<Item = &mut Tags> {
        self.0.iter_mut().flat_map(|all| all.iter_mut())
    }

    pub fn before_collection(&mut self) {
        self.each().for_each(Tags::list_fresh);
    }

    pub fn sweep(&mut self, is_full: bool, survivor: impl Fn(Value) -> Option<Value>) {
        self.each().for_each(|tags| tags.sweep(is_full, &survivor));
    }

    #[inline]
    pub fn trim(&mut self, from: u32, to: u32) {
        if self.0.is_some() {
            self.each().for_each(|tags| tags.trim(from, to));
        }
    }
}

impl Heap {
    /// `None` until some table has been asked for by [`Heap::tags_mut`].
    pub fn tags(&self, tagging: Tagging) -> Option<&Tags> {
        Some(&self.tags.0.as_ref()?[tagging as usize])
    }

    pub fn tags_mut(&mut self, tagging: Tagging) -> &mut Tags {
        &mut self.tags.0.get_or_insert_default()[tagging as usize]
    }
}
