//! The steps of a collection, and the policy that sizes the generations.

use std::time::{Duration, Instant};

use cutaway_layout::cage::{self, BLOCK_SIZE, MARK_BITS, block};
use cutaway_layout::{HeapObject, Value};

use crate::blocks::{Use, start_of};
use crate::memory::{BlockBits, Stack, has_bit, take_dirty_blocks};
use crate::space::{Gap, is_filler, sweep, walk};
use crate::trace::{Tracer, survivor};
use crate::{Heap, MAX_NURSERY, MIN_OLD_GROWTH};

/// A smaller nursery gives objects too little time to die for their survival to mean much.
const MIN_FUTILE_NURSERY: usize = 8 << 20;
/// For a program that keeps allocating, however little survives: each collection has a fixed cost.
const BUSY_NURSERY: usize = 4 << 20;
const MAX_PROMOTION_STREAK: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Collection {
    Minor,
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
    pub used_before: usize,
    pub used_after: usize,
    pub pause: Duration,
    /// What is live does not fit the limit.
    pub is_exhausted: bool,
}

impl Heap {
    pub fn collect(&mut self, stack: Stack, collection: Collection, host: &mut impl Host) -> Report {
        let (started, used_before, is_full) = (Instant::now(), self.used_bytes(), collection == Collection::Full);
        self.close_nursery();
        if self.config.verify {
            self.verify();
        }
        if !is_full && self.promotions_ahead > 0 {
            self.promote_in_place();
            return Report {
                used_before,
                used_after: self.used_bytes(),
                pause: started.elapsed(),
                is_exhausted: false,
            };
        }
        let pins = self.find_stack_objects(is_full, stack);
        let aged_blocks = self.young.iter().filter(|&&start| cage::block_flags(start) & block::AGED != 0).count();
        let mut condemned = std::mem::take(&mut self.young);
        let dirty = take_dirty_blocks(self.blocks.count());
        if is_full {
            self.prepare_full(host, &mut condemned, &dirty);
        }
        for &start in &condemned {
            let is_large = matches!(self.blocks.at(start).usage, Use::Large { .. });
            let pins = if is_large { block::HAS_PINS } else { 0 };
            self.blocks.set_flags(start, cage::block_flags(start) | block::CONDEMNED | pins);
        }

        let mut tracer = Tracer {
            blocks: &mut self.blocks,
            old: &mut self.old,
            is_full,
            // Now and then survivors are kept young anyway, to learn whether they still live long.
            keeps_young: !is_full && (!self.promotes_at_once || self.collections.is_multiple_of(8)),
            survivor_blocks: Vec::new(),
            survivors: Gap::default(),
            copied_young: 0,
            promoted_aged: 0,
            promoted: 0,
            pending: Vec::new(),
            weak_tables: Vec::new(),
            ephemeron_tables: Vec::new(),
            waiting: Default::default(),
            woken: Vec::new(),
        };
        pins.into_iter().for_each(|object| tracer.pin(object.value()));
        host.pins(collection, &mut |object| tracer.pin(object));
        host.trace_roots(&mut tracer);
        for bits in dirty.into_iter().filter(|_| !is_full).map(BlockBits::remembered) {
            let slots = bits.offsets();
            bits.clear();
            slots.for_each(|slot| tracer.visit_remembered(slot));
            tracer.drain();
        }
        tracer.finish();
        tracer.survivors.close();
        host.sweep_weak_roots(collection, &tracer);
        let Tracer { survivor_blocks, copied_young, promoted, promoted_aged, .. } = tracer;
        self.attachments.sweep(is_full, |owner| survivor(owner, is_full));

        self.young = survivor_blocks;
        condemned.into_iter().for_each(|start| self.settle_condemned(start, is_full));
        if is_full {
            self.finish_full();
        } else {
            self.size_nursery(copied_young + promoted, aged_blocks, promoted_aged);
        }
        self.young_bytes = copied_young;
        self.collections += 1;
        self.full_collections += u64::from(is_full);
        if self.config.verify {
            self.verify();
        }
        let is_exhausted = is_full && self.old_bytes() > self.config.limit;
        Report { used_before, used_after: self.used_bytes(), pause: started.elapsed(), is_exhausted }
    }

    /// Makes every young block old as it is, dead objects and all. Nothing moves, so no root is needed.
    fn promote_in_place(&mut self) {
        for start in std::mem::take(&mut self.young) {
            self.old.bytes += (self.blocks.run_of(start).1 * BLOCK_SIZE) as usize;
            if self.blocks.at(start).usage == Use::Young {
                self.blocks.at(start).usage = Use::Old;
            }
            self.blocks.set_flags(start, 0);
        }
        take_dirty_blocks(self.blocks.count()).into_iter().for_each(|start| BlockBits::remembered(start).clear());
        self.attachments.sweep(false, Some);
        self.young_bytes = 0;
        self.promotions_ahead -= 1;
    }

    /// The objects that a word on the stack may point at or into, as a full pointer or in either half.
    fn find_stack_objects(&mut self, is_full: bool, stack: Stack) -> Vec<HeapObject> {
        let (base, mut candidates) = (self.base() as u64, Vec::new());
        let mut consider = |offset: u32| {
            let flags = cage::block_flags(offset);
            if flags & block::YOUNG != 0 || (is_full && flags & block::STATIC == 0 && self.blocks.contains(offset)) {
                candidates.push(offset);
            }
        };
        stack.words().for_each(|word| {
            consider(word as u32);
            if word >> 32 != base >> 32 {
                consider((word >> 32) as u32);
            }
        });
        candidates.sort_unstable();
        candidates.dedup();
        self.old.make_walkable();
        self.fixed.make_walkable();

        let mut found = Vec::new();
        for in_block in candidates.chunk_by(|&a, &b| start_of(a) == start_of(b)) {
            let start = self.blocks.run_of(in_block[0]).0;
            match self.blocks.at(start).usage {
                Use::Free => continue,
                Use::Large { object, .. } => {
                    found.push(HeapObject::unchecked(Value::at(object)));
                    continue;
                }
                // A stale word must not revive an object that the last collection found dead.
                Use::Fixed => self.fixed.sweep_now(start, &mut self.blocks),
                _ => self.old.sweep_now(start, &mut self.blocks),
            }
            let mut rest = in_block;
            for object in walk(start) {
                let end = object.offset() + object.size();
                if rest[0] < end {
                    found.extend(Some(object).filter(|&object| !is_filler(object)));
                    rest = &rest[rest.partition_point(|&offset| offset < end)..];
                    if rest.is_empty() {
                        break;
                    }
                }
            }
        }
        found
    }

    /// Clears the marks, and condemns the blocks that were sparse last time and have not been refilled since.
    fn prepare_full(&mut self, host: &mut impl Host, condemned: &mut Vec<u32>, dirty: &[u32]) {
        let mut held = rustc_hash::FxHashSet::default();
        host.weak_pins(&mut |object| _ = held.insert(start_of(object.offset())));
        for start in self.blocks.starts() {
            let block = self.blocks.at(start);
            let is_sparse = self.config.stress || (block.is_unswept && block.live < BLOCK_SIZE / 2);
            if block.usage == Use::Old && is_sparse && !held.contains(&start) {
                condemned.push(start);
            }
            (block.live, block.is_unswept) = (0, false);
            if !matches!(block.usage, Use::Free | Use::Static | Use::Young) {
                BlockBits::marks(start).clear();
            }
        }
        dirty.iter().for_each(|&start| BlockBits::remembered(start).clear());
        self.old.reset();
        self.fixed.reset();
    }

    /// Frees a block that has been emptied, or keeps it for what is pinned in it.
    fn settle_condemned(&mut self, start: u32, is_full: bool) {
        let flags = cage::block_flags(start);
        if let Use::Large { object, .. } = self.blocks.at(start).usage {
            if !has_bit(MARK_BITS, object) {
                return self.blocks.release(start, self.config.stress);
            }
            self.old.bytes += HeapObject::unchecked(Value::at(object)).size() as usize;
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
                // Counted whole, so that a program that only ever pins still reaches a full collection.
                self.old.bytes += BLOCK_SIZE as usize;
            }
        }
        self.blocks.set_flags(start, 0);
    }

    fn finish_full(&mut self) {
        self.old.reset();
        for start in self.blocks.starts() {
            let block = *self.blocks.at(start);
            let (space, live) = match block.usage {
                Use::Old => (&mut self.old, block.live),
                Use::Fixed => (&mut self.fixed, block.live),
                Use::Large { object, .. } => (&mut self.old, self.blocks.at(object).live),
                _ => continue,
            };
            space.bytes += live as usize;
            if live == 0 {
                self.blocks.release(start, self.config.stress);
            } else if !matches!(block.usage, Use::Large { .. }) {
                self.blocks.at(start).is_unswept = true;
                space.unswept.push(start);
            }
        }
        let live = self.old_bytes();
        let room_to_limit = self.config.limit.saturating_sub(live).max(self.config.limit / 64);
        let growth = if live < 128 << 20 { live * 2 } else { live };
        self.full_threshold = live + growth.max(MIN_OLD_GROWTH).min(room_to_limit);
    }

    /// A larger nursery gives objects longer to die; a smaller one stays in the cache.
    fn size_nursery(&mut self, survived: usize, aged_blocks: usize, promoted_aged: usize) {
        // While nearly everything survives, copying it is waste. Each look that finds so again skips more of them.
        let is_futile = self.nursery_size >= MIN_FUTILE_NURSERY && survived * 4 > self.nursery_size * 3;
        self.promotion_streak = if is_futile { (self.promotion_streak * 3).clamp(2, MAX_PROMOTION_STREAK) } else { 0 };
        self.promotions_ahead = self.promotion_streak;
        if is_futile {
            self.nursery_size = MIN_FUTILE_NURSERY;
        } else if survived * 100 > self.nursery_size || (self.nursery_size < BUSY_NURSERY && self.collections >= 8) {
            let factor =
                if survived * 8 > self.nursery_size && self.nursery_size < MIN_FUTILE_NURSERY / 2 { 4 } else { 2 };
            self.nursery_size = (self.nursery_size * factor).min(MAX_NURSERY).min(self.config.limit / 8);
        }
        if aged_blocks >= 16 {
            self.promotes_at_once = promoted_aged * 4 > aged_blocks * BLOCK_SIZE as usize * 3;
        }
    }
}
