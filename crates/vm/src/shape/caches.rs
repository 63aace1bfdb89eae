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

struct Cache<T, const N: usize>([Option<T>; N]);

impl<T: Copy, const N: usize> Cache<T, N> {
    const EMPTY: Self = Cache([None; N]);

    #[inline(always)]
    fn entry(&mut self, first: u32, second: u32) -> &mut Option<T> {
        let mixed = (first ^ second.rotate_left(11)).wrapping_mul(0x9e37_79b1);
        &mut self.0[(mixed >> (32 - N.ilog2())) as usize]
    }
}

/// Each method gives the place for a key. The caller checks that what is there answers that key.
pub(crate) struct Caches {
    look_ups: Cache<LookUp, 1024>,
    children: Cache<Shape, 1024>,
    roots: Cache<(Form, Shape), 64>,
    merges: Cache<Merge, 128>,
    restrictions: Cache<(Shape, Integrity, Shape), 64>,
    templates: Cache<(usize, SharedFunction), 64>,
}

impl Default for Caches {
    fn default() -> Caches {
        Caches {
            look_ups: Cache::EMPTY,
            children: Cache::EMPTY,
            roots: Cache::EMPTY,
            merges: Cache::EMPTY,
            restrictions: Cache::EMPTY,
            templates: Cache::EMPTY,
        }
    }
}

impl Caches {
    /// Not inlined, since it takes a large frame.
    #[inline(never)]
    pub fn clear(&mut self) {
        *self = Caches::default();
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
