//! A full collection in short steps, between which the program runs.
//!
//! The steps sweep what the last collection left, and then mark. The barrier remembers each old slot that is written
//! meanwhile, and each minor collection empties the young generation and hands those slots and the roots to the marker.
//! When the marker gets through them within one step, the collection ends there, and the sparse blocks are emptied.

use cutaway_layout::cage::{self, BLOCK_SIZE, MARK_BITS, block};
use rustc_hash::FxHashSet;

use crate::blocks::Use;
use crate::memory::{BlockBits, clear_mark, has_bit, set_mark};
use crate::space::sweep;
use crate::trace::{Tracer, Work};
use crate::{Heap, Host, Stack};

/// A step is taken each time that this much has been allocated.
pub(crate) const STEP_INTERVAL: usize = 256 << 10;
/// The bytes that a step marks. The barrier is slower during marking, so that is best over soon.
const STEP: usize = 3 << 20;
/// What sweeping a block costs, in bytes marked.
const SWEEP_COST: usize = BLOCK_SIZE as usize / 4;
/// The live bytes that the last pause may move.
const MAX_EVACUATION: usize = 2 << 20;
/// A program that writes faster than the steps mark is not given more chances than this.
const MAX_ATTEMPTS: u32 = 16;

#[derive(Default)]
pub(crate) struct Marking {
    /// `None` until the sweeping is done.
    pub work: Option<Work>,
    pub sparse: Vec<u32>,
    sparse_bytes: usize,
    attempts: u32,
    /// The runs of the marked large arrays that have been cut. Visiting one once more is enough.
    cut: FxHashSet<u32>,
}

impl Heap {
    pub(crate) fn is_marking(&self) -> bool {
        self.blocks.old_flags != 0
    }

    /// Says whether marking has caught up, with the young generation empty.
    pub(crate) fn step(&mut self, stack: &Stack, host: &mut impl Host) -> bool {
        let attempts = self.marking.get_or_insert_default().attempts;
        let is_overdue = self.old_bytes() > self.policy.marking_deadline() || attempts >= MAX_ATTEMPTS;
        self.since_step = 0;
        let budget = match () {
            _ if is_overdue => usize::MAX,
            _ if self.config.stress => self.old_bytes() / 16,
            _ => STEP,
        };
        self.try_to_catch_up(budget, stack, host).is_some()
    }

    fn try_to_catch_up(&mut self, mut budget: usize, stack: &Stack, host: &mut impl Host) -> Option<usize> {
        if !self.is_marking() {
            budget = self.sweep_before_marking(budget)?;
            self.start_marking();
        }
        budget = self.with_marker(|marker| marker.mark(budget))?;
        self.marking.get_or_insert_default().attempts += 1;
        self.collect_young(stack, host);
        self.with_marker(|marker| marker.mark(budget))
    }

    /// Sweeping reads the marks, so it must end before they are cleared.
    fn sweep_before_marking(&mut self, mut budget: usize) -> Option<usize> {
        let marking = self.marking.get_or_insert_default();
        for space in [&mut self.old, &mut self.fixed] {
            while let Some(start) = space.unswept.pop_back() {
                let block = self.blocks.at(start);
                if block.is_sparse() && marking.sparse_bytes < MAX_EVACUATION {
                    block.is_unswept = false;
                    marking.sparse_bytes += block.live as usize;
                    marking.sparse.push(start);
                    sweep(start, |_| {});
                }
                space.sweep_now(start, &mut self.blocks);
                budget = budget.checked_sub(SWEEP_COST)?;
            }
        }
        Some(budget)
    }

    fn start_marking(&mut self) {
        self.clear_marks();
        self.set_old_flags(block::MARKING);
        let marking = self.marking.get_or_insert_default();
        if self.config.stress {
            marking.sparse = self.blocks.starts().filter(|&start| self.blocks.at(start).usage == Use::Old).collect();
        }
        marking.sparse.iter().for_each(|&start| self.blocks.set_flags(start, block::MARKING | block::SPARSE));
        marking.work = Some(Work::default());
    }

    pub(crate) fn clear_marks(&mut self) {
        for start in self.blocks.starts() {
            let block = self.blocks.at(start);
            (block.live, block.is_unswept) = (0, false);
            if !block.is_free() && block.usage != Use::Young {
                BlockBits::marks(start).clear();
            }
        }
    }

    /// Switches the barrier's part in marking on or off.
    pub(crate) fn set_old_flags(&mut self, flags: u8) {
        self.blocks.old_flags = flags;
        for start in self.blocks.starts() {
            let block = self.blocks.at(start);
            if !block.is_free() && !matches!(block.usage, Use::LargeRest { .. }) && !cage::is_young(start) {
                self.blocks.set_flags(start, flags);
            }
        }
    }

    pub(crate) fn marking_work(&mut self) -> Option<&mut Work> {
        self.marking.as_mut()?.work.as_mut()
    }

    fn with_marker<T>(&mut self, mark: impl FnOnce(&mut Tracer) -> T) -> T {
        let work = self.marking_work().map(std::mem::take).unwrap_or_default();
        let mut marker = Tracer::full(&mut self.blocks, &mut self.old, work);
        let result = mark(&mut marker);
        self.marking.get_or_insert_default().work = Some(marker.work);
        result
    }

    /// Follows a minor collection, which has left no object young.
    pub(crate) fn mark_roots(&mut self, stack: &Stack, host: &mut impl Host) {
        let pins = self.find_stack_objects(stack, true);
        self.with_marker(|marker| {
            pins.into_iter().for_each(|object| marker.pin(object.value()));
            host.trace_roots(marker);
        });
    }

    /// Follows the move of a store's start. The marker may hold the old one, where it will find only a filler.
    pub(crate) fn move_mark(&mut self, from: u32, to: u32) {
        if !self.is_marking() || !has_bit(MARK_BITS, from) {
            return;
        }
        clear_mark(from);
        set_mark(to);
        let (head, is_large) = (self.blocks.run_of(to).0, self.blocks.large_object_at(to).is_some());
        let Some(Marking { work: Some(work), cut, .. }) = &mut self.marking else { return };
        if !is_large {
            work.pending.push(to);
        } else if cut.insert(head) {
            work.slices.push(to);
        }
    }
}
