//! When to collect, and how large the generations grow.

use cutaway_layout::cage::BLOCK_SIZE;

const MIN_NURSERY: usize = 1 << 20;
const MAX_NURSERY: usize = 32 << 20;
/// A smaller nursery gives objects too little time to die for their survival to mean much.
const MIN_FUTILE_NURSERY: usize = 8 << 20;
/// For a program that keeps allocating, however little survives: each collection has a fixed cost.
const BUSY_NURSERY: usize = 4 << 20;
const MAX_PROMOTION_STREAK: u32 = 64;
const MIN_OLD_GROWTH: usize = 32 << 20;
/// An old generation that has stopped growing may have died. It is looked at after this many times its size is allocated.
const IDLE_FACTOR: usize = 64;

pub(crate) struct Policy {
    pub limit: usize,
    pub nursery_size: usize,
    /// Old and external bytes at which the next full collection starts.
    pub full_threshold: usize,
    /// Set while most survivors go on to survive again, so that copying them twice would be waste.
    pub promotes_at_once: bool,
    /// How many of the coming minor collections only make the young blocks old, and how many did last time.
    pub promotions_ahead: u32,
    promotion_streak: u32,
    minor_collections: u64,
    allocated_since_full: usize,
}

impl Policy {
    pub fn new(limit: usize) -> Policy {
        Policy {
            limit,
            nursery_size: MIN_NURSERY,
            full_threshold: MIN_OLD_GROWTH.min(limit),
            promotes_at_once: false,
            promotions_ahead: 0,
            promotion_streak: 0,
            minor_collections: 0,
            allocated_since_full: 0,
        }
    }

    pub fn wants_full(&self, old_bytes: usize) -> bool {
        old_bytes > self.full_threshold
            || (old_bytes > MIN_OLD_GROWTH && self.allocated_since_full / IDLE_FACTOR > old_bytes)
    }

    /// The old bytes past which a full collection no longer waits for the program.
    pub fn marking_deadline(&self) -> usize {
        let slack = (self.full_threshold / 2).max(MIN_OLD_GROWTH);
        (self.full_threshold + slack).min(self.limit).max(self.full_threshold)
    }

    /// Now and then survivors are kept young anyway, to learn whether they still live long.
    pub fn keeps_survivors_young(&self) -> bool {
        !self.promotes_at_once || self.minor_collections.is_multiple_of(8)
    }

    pub fn after_full(&mut self, live: usize) {
        let room_to_limit = self.limit.saturating_sub(live).max(self.limit / 64);
        let growth = if live < 128 << 20 { live * 2 } else { live };
        self.full_threshold = live + growth.max(MIN_OLD_GROWTH).min(room_to_limit);
        self.allocated_since_full = 0;
    }

    /// A larger nursery gives objects longer to die; a smaller one stays in the cache.
    pub fn after_minor(&mut self, allocated: usize, survived: usize, aged_blocks: usize, promoted_aged: usize) {
        self.minor_collections += 1;
        self.allocated_since_full += allocated;
        // While nearly everything survives, copying it is waste. Each look that finds so again skips more of them.
        let is_futile = self.nursery_size >= MIN_FUTILE_NURSERY && survived * 4 > self.nursery_size * 3;
        self.promotion_streak = if is_futile { (self.promotion_streak * 3).clamp(2, MAX_PROMOTION_STREAK) } else { 0 };
        self.promotions_ahead = self.promotion_streak;
        let is_busy = self.nursery_size < BUSY_NURSERY && self.minor_collections > 8;
        if is_futile {
            self.nursery_size = MIN_FUTILE_NURSERY;
        } else if survived * 100 > self.nursery_size || is_busy {
            let factor =
                if survived * 8 > self.nursery_size && self.nursery_size < MIN_FUTILE_NURSERY / 2 { 4 } else { 2 };
            self.nursery_size = (self.nursery_size * factor).min(MAX_NURSERY).min(self.limit / 8);
        }
        if aged_blocks >= 16 {
            self.promotes_at_once = promoted_aged * 4 > aged_blocks * BLOCK_SIZE as usize * 3;
        }
    }
}
