//! Small direct-mapped caches of look-ups among shapes. They hold shapes and names weakly, so a full collection clears
//! them.

use cutaway_layout::*;

use super::Form;
use crate::object::Merge;
use crate::{Integrity, NativeFn};

/// Where a name is among a shape's descriptors. A prototype's shape grows in place, so the count is part of the key.
#[derive(Clone, Copy)]
pub(crate) struct LookUp {
    pub shape: Shape,
    pub name: Name,
    pub property_count: u16,
    /// The count, if the name is absent.
    pub index: u16,
    /// Of a field that holds the property's value itself, or else [`LookUp::NOWHERE`].
    pub location: Location,
}

impl LookUp {
    pub const NOWHERE: Location = Location::in_object(0);
}

/// It has one entry until it has been used `N` times, which spares a short script the memory.
pub(crate) struct Cache<T, const N: usize> {
    entries: Option<Box<[Option<T>; N]>>,
    only_entry: Option<T>,
    uses: usize,
}

impl<T, const N: usize> Default for Cache<T, N> {
    fn default() -> Self {
        Cache { entries: None, only_entry: None, uses: 0 }
    }
}

impl<T: Copy, const N: usize> Cache<T, N> {
    #[inline(always)]
    pub fn entry(&mut self, first: u32, second: u32) -> &mut Option<T> {
        let mixed = (first ^ second.rotate_left(11)).wrapping_mul(0x9e37_79b1);
        match self.entries {
            Some(ref mut entries) => &mut entries[(mixed >> (32 - N.ilog2())) as usize],
            None => self.count_use(),
        }
    }

    #[cold]
    #[inline(never)]
    fn count_use(&mut self) -> &mut Option<T> {
        self.uses += 1;
        if self.uses == N {
            self.entries = vec![None; N].try_into().ok();
        }
        &mut self.only_entry
    }

    pub fn clear(&mut self) {
        self.only_entry = None;
        self.entries.iter_mut().for_each(|entries| entries.fill(None));
    }
}

/// Each method gives the place for a key. The caller checks that what is there answers that key.
#[derive(Default)]
pub(crate) struct Caches {
    look_ups: Cache<LookUp, 1024>,
    children: Cache<Shape, 1024>,
    roots: Cache<(Form, Shape), 64>,
    merges: Cache<Merge, 128>,
    restrictions: Cache<(Shape, Integrity, Shape), 64>,
    templates: Cache<(usize, SharedFunction), 64>,
}

impl Caches {
    pub fn clear(&mut self) {
        let Caches { look_ups, children, roots, merges, restrictions, templates } = self;
        look_ups.clear();
        children.clear();
        roots.clear();
        merges.clear();
        restrictions.clear();
        templates.clear();
    }

    #[inline(always)]
    pub(super) fn look_up(&mut self, shape: Shape, name: Name) -> &mut Option<LookUp> {
        self.look_ups.entry(shape.word(), name.word())
    }

    #[inline(always)]
    pub(super) fn child(&mut self, parent: Shape, name: Name) -> &mut Option<Shape> {
        self.children.entry(parent.word(), name.word())
    }

    #[inline(always)]
    pub(super) fn root(&mut self, prototype: Value, kind: Kind) -> &mut Option<(Form, Shape)> {
        self.roots.entry(prototype.word(), kind as u32)
    }

    #[inline(always)]
    pub fn merge(&mut self, target: Shape, source: Shape) -> &mut Option<Merge> {
        self.merges.entry(target.word(), source.word())
    }

    /// A shape, a level, and the shape that sealing or freezing leads to.
    #[inline(always)]
    pub fn restriction(&mut self, shape: Shape) -> &mut Option<(Shape, Integrity, Shape)> {
        self.restrictions.entry(shape.word(), 0)
    }

    /// The address of a native closure's body, and what a realm's closures with that body share.
    #[inline(always)]
    pub fn template(&mut self, body: NativeFn) -> &mut Option<(usize, SharedFunction)> {
        self.templates.entry(body as usize as u32, 0)
    }
}
