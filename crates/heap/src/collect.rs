//! The pauses of the collector.

use std::time::{Duration, Instant};

use cutaway_layout::cage::{self, BLOCK_SIZE, MARK_BITS, block};
use cutaway_layout::{HeapObject, Value};

use crate::blocks::{Use, start_of};
use crate::marking::STEP_INTERVAL;
use crate::memory::{BlockBits, clear_mark, has_bit, take_dirty_blocks};
use crate::space::sweep;
use crate::trace::{Aging, Tracer, Work, survivor};
use crate::{Heap, Stack};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Collection {
    Minor,
    /// A step of a full collection. It may be the first, and the last.
    Step,
    /// A whole one in one pause, which leaves nothing dead behind.
    Full,
}

/// What the heap's owner holds outside it.
pub trait Host {
    /// Gives `pin` the objects that must stay alive and in place.
    fn pins(&mut self, collection: Collection, pin: &mut dyn FnMut(Value));
    /// Gives `hold` the old objects that must stay in place if they live. Only a full collection asks.
    fn weak_pins(&mut self, hold: &mut dyn FnMut(Value));
    fn trace_roots(&mut self, tracer: &mut Tracer);
    /// Called when all that is live is known, to forget the rest.
    fn sweep_weak_roots(&mut self, collection: Collection, tracer: &Tracer);
}

#[derive(Clone, Copy, Debug)]
pub struct Report {
    /// `Full` also for the step that ends a full collection.
    pub collection: Collection,
    pub used_before: usize,
    pub used_after: usize,
    pub pause: Duration,
    /// What is live does not fit the limit.
    pub is_exhausted: bool,
}

impl Heap {
    /// The collection to run before taking `size` more bytes, if one is due.
    pub fn due(&self, size: usize) -> Option<Collection> {
        let (old_bytes, is_under_way) = (self.old_bytes() + size, self.marking.is_some());
        if self.config.stress && self.young_bytes * 256 >= old_bytes - size {
            return Some(match self.pauses % 64 {
                count if is_under_way && count % 2 == 0 => Collection::Step,
                31 if !is_under_way => Collection::Full,
                63 => Collection::Step,
                _ => Collection::Minor,
            });
        }
        if old_bytes > self.policy.marking_deadline() {
            return Some(if is_under_way { Collection::Step } else { Collection::Full });
        }
        if self.young_bytes + self.attachments.young_bytes() / 4 >= self.policy.nursery_size {
            return Some(Collection::Minor);
        }
        let is_due =
            if is_under_way { self.since_step + size >= STEP_INTERVAL } else { self.policy.wants_full(old_bytes) };
        is_due.then_some(Collection::Step)
    }

    pub fn collect(&mut self, stack: &Stack, mut collection: Collection, host: &mut impl Host) -> Report {
        let (started, used_before) = (Instant::now(), self.used_bytes());
        if self.config.verify {
            self.verify();
        }
        match collection {
            Collection::Minor => self.collect_young(stack, host),
            Collection::Step if self.step(stack, host) => {
                collection = Collection::Full;
                self.finish_marking(stack, host);
                // What died during the marking has been kept, and must not count against the limit.
                if self.old_bytes() > self.limit() {
                    self.collect_at_once(stack, self.config.stress, host);
                }
            }
            Collection::Step => {}
            Collection::Full => self.collect_at_once(stack, self.config.stress, host),
        }
        self.pauses += 1;
        if self.config.verify {
            self.verify();
        }
        let is_exhausted = collection == Collection::Full && self.old_bytes() > self.limit();
        Report { collection, used_before, used_after: self.used_bytes(), pause: started.elapsed(), is_exhausted }
    }

    pub(crate) fn collect_young(&mut self, stack: &Stack, host: &mut impl Host) {
        self.close_nursery();
        self.tags.before_collection();
        let dirty = take_dirty_blocks(self.blocks.count());
        if let Some(work) = self.marking_work() {
            work.written.extend(dirty.iter().flat_map(|&start| BlockBits::remembered(start).offsets()));
        }
        // Marking also asks for a collection when the nursery has hardly been used.
        let is_filled = self.young_bytes * 2 >= self.policy.nursery_size;
        if self.policy.promotions_ahead > 0 {
            self.policy.promotions_ahead -= u32::from(is_filled);
            dirty.into_iter().for_each(|start| BlockBits::remembered(start).clear());
            self.promote_in_place();
        } else {
            self.copy_young(stack, host, dirty, is_filled || !self.is_marking());
        }
        if self.is_marking() {
            self.mark_roots(stack, host);
        }
    }

    /// Makes every young block old as it is, dead objects and all. Nothing moves, so no root is needed.
    fn promote_in_place(&mut self) {
        for start in std::mem::take(&mut self.young) {
            self.old.bytes += (self.blocks.run_of(start).1 * BLOCK_SIZE) as usize;
            if self.blocks.at(start).usage == Use::Young {
                self.blocks.at(start).usage = Use::Old;
            }
            self.blocks.set_flags(start, self.blocks.old_flags);
        }
        self.attachments.sweep(false, Some);
        self.tags.sweep(false, Some);
        self.young_bytes = 0;
    }

    fn copy_young(&mut self, stack: &Stack, host: &mut impl Host, dirty: Vec<u32>, is_typical: bool) {
        let pins = self.find_stack_objects(stack, false);
        let aged_blocks = self.young.iter().filter(|&&start| cage::block_flags(start) & block::AGED != 0).count();
        let condemned = self.condemn(Vec::new());
        let aging = match () {
            _ if self.is_marking() => Aging::None,
            _ if self.policy.keeps_survivors_young() => Aging::All,
            _ => Aging::Pinned,
        };
        let mut tracer = Tracer::minor(&mut self.blocks, &mut self.old, aging);
        trace_roots(&mut tracer, pins, Collection::Minor, host);
        for bits in dirty.into_iter().map(BlockBits::remembered) {
            let slots = bits.offsets();
            bits.clear();
            slots.for_each(|slot| tracer.visit_remembered(slot));
            tracer.drain();
        }
        tracer.finish();
        host.sweep_weak_roots(Collection::Minor, &tracer);
        let Tracer { survivor_blocks, copied_young, promoted, promoted_aged, .. } = tracer;
        self.attachments.sweep(false, |owner| survivor(owner, false));
        self.tags.sweep(false, |object| survivor(object, false));

        self.young = survivor_blocks;
        condemned.into_iter().for_each(|start| self.settle_condemned(start, false));
        if is_typical {
            self.policy.after_minor(self.young_bytes, copied_young + promoted, aged_blocks, promoted_aged);
        }
        self.young_bytes = copied_young;
    }

    /// Gives up any marking that is under way. Empties the blocks that were sparse last time and have not been refilled.
    pub(crate) fn collect_at_once(&mut self, stack: &Stack, moves_all: bool, host: &mut impl Host) {
        self.close_nursery();
        self.tags.before_collection();
        self.set_old_flags(0);
        let pins = self.find_stack_objects(stack, true);
        let mut sparse = self.marking.take().map(|marking| marking.sparse).unwrap_or_default();
        if moves_all {
            sparse.clear();
        }
        sparse.extend(self.blocks.starts().filter(|&start| {
            let block = self.blocks.at(start);
            block.usage == Use::Old && (moves_all || block.is_sparse())
        }));
        self.clear_marks();
        take_dirty_blocks(self.blocks.count()).into_iter().for_each(|start| BlockBits::remembered(start).clear());
        self.collect_all(pins, sparse, Work::default(), host);
        self.blocks.discard_free(self.policy.nursery_size);
    }

    fn finish_marking(&mut self, stack: &Stack, host: &mut impl Host) {
        let pins = self.find_stack_objects(stack, true);
        let marking = self.marking.take().unwrap_or_default();
        self.set_old_flags(0);
        self.collect_all(pins, marking.sparse, marking.work.unwrap_or_default(), host);
        self.blocks.discard_free(self.policy.nursery_size + self.policy.full_threshold - self.old_bytes());
    }

    /// Marks what is not marked yet, moves what is in the young and the `sparse` blocks, and frees the rest.
    fn collect_all(&mut self, pins: Vec<HeapObject>, mut sparse: Vec<u32>, mut work: Work, host: &mut impl Host) {
        let mut held = rustc_hash::FxHashSet::default();
        host.weak_pins(&mut |object| _ = held.insert(start_of(object.offset())));
        sparse.retain(|start| !held.contains(start));
        for &start in &sparse {
            self.blocks.at(start).live = 0;
            BlockBits::marks(start).clear();
        }
        self.old.reset();
        self.fixed.reset();
        let condemned = self.condemn(sparse);
        work.forget_condemned();
        let into_sparse = std::mem::take(&mut work.into_sparse);

        let mut tracer = Tracer::full(&mut self.blocks, &mut self.old, work);
        trace_roots(&mut tracer, pins, Collection::Full, host);
        into_sparse.into_iter().for_each(|slot| tracer.visit_slot(slot));
        tracer.finish();
        host.sweep_weak_roots(Collection::Full, &tracer);
        self.attachments.sweep(true, |owner| survivor(owner, true));
        self.tags.sweep(true, |object| survivor(object, true));

        condemned.into_iter().for_each(|start| self.settle_condemned(start, true));
        self.count_survivors();
        self.policy.limit = self.limit();
        self.policy.after_full(self.old_bytes());
        self.young_bytes = 0;
        self.full_collections += 1;
    }

    /// Condemns the young blocks along with these, and gives them all.
    fn condemn(&mut self, mut condemned: Vec<u32>) -> Vec<u32> {
        condemned.append(&mut self.young);
        for &start in &condemned {
            let pins = if self.blocks.large_object_at(start).is_some() { block::HAS_PINS } else { 0 };
            self.blocks.set_flags(start, cage::block_flags(start) | block::CONDEMNED | pins);
        }
        condemned
    }

    /// Frees a block that has been emptied, or keeps it for what is pinned in it. A minor collection leaves no marks.
    fn settle_condemned(&mut self, start: u32, is_full: bool) {
        let flags = cage::block_flags(start);
        if let Some(object) = self.blocks.large_object_at(start) {
            if !has_bit(MARK_BITS, object) {
                return self.blocks.release(start, self.config.stress);
            }
            if !is_full {
                clear_mark(object);
                self.old.bytes += HeapObject::unchecked(Value::at(object)).size() as usize;
            }
        } else if flags & block::HAS_PINS == 0 {
            return self.blocks.release(start, self.config.stress);
        } else if flags & block::YOUNG != 0 {
            sweep(start, |_| {});
            BlockBits::marks(start).clear();
            self.young.push(start);
            return self.blocks.set_flags(start, block::YOUNG | block::AGED);
        } else {
            self.blocks.at(start).usage = Use::Old;
            if !is_full {
                sweep(start, |gap| self.old.add_gap(gap));
                BlockBits::marks(start).clear();
                // Counted whole, so that a program that only ever pins still reaches a full collection.
                self.old.bytes += BLOCK_SIZE as usize;
            }
        }
        self.blocks.set_flags(start, self.blocks.old_flags);
    }

    /// Frees the blocks that have nothing marked, and leaves the others to be swept.
    fn count_survivors(&mut self) {
        self.old.reset();
        for start in self.blocks.starts() {
            let block = *self.blocks.at(start);
            let (space, live) = match block.usage {
                Use::Old => (&mut self.old, block.live.min(BLOCK_SIZE)),
                Use::Fixed => (&mut self.fixed, block.live),
                Use::Large { object, .. } if has_bit(MARK_BITS, object) => {
                    (&mut self.old, HeapObject::unchecked(Value::at(object)).size())
                }
                Use::Large { .. } => (&mut self.old, 0),
                _ => continue,
            };
            space.bytes += live as usize;
            if live == 0 {
                self.blocks.release(start, self.config.stress);
            } else if !matches!(block.usage, Use::Large { .. }) {
                self.blocks.at(start).is_unswept = true;
                if block.is_crowded() { space.unswept.push_front(start) } else { space.unswept.push_back(start) }
            }
        }
    }
}

/// Whatever is pinned comes first, before it can be copied.
fn trace_roots(tracer: &mut Tracer, pins: Vec<HeapObject>, collection: Collection, host: &mut impl Host) {
    pins.into_iter().for_each(|object| tracer.pin(object.value()));
    host.pins(collection, &mut |object| tracer.pin(object));
    host.trace_roots(tracer);
}
