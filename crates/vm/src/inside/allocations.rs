//! Finding which calls allocate: all of them, or a sample.
//!
//! The nursery is narrowed to end where the next allocation of interest is, so the fast path does not change.

use std::hash::{BuildHasher, RandomState};

use cutaway_heap::{Heap, Tagging};
use cutaway_layout::isolate;

use super::call_tree::{CallTree, MAX_DEPTH, TreeBuilder};
use crate::frames::Frame;
use crate::{Collection, Vm};

#[derive(Clone, Copy)]
pub struct AllocationSample {
    pub node: u32,
    pub bytes: u32,
    /// About how many bytes of allocations like this one it stands for.
    pub weight: u64,
    /// It counts the samples from zero, those whose objects have died included.
    pub ordinal: u32,
}

pub struct SampledAllocations {
    pub tree: CallTree,
    pub samples: Vec<AllocationSample>,
}

pub struct TracedAllocations<'vm> {
    pub tree: &'vm CallTree,
    /// By node: how many allocations it has made itself, and their bytes.
    pub totals: &'vm [(u64, u64)],
}

struct Sampling {
    interval: f64,
    /// The bytes before the next sample.
    countdown: i64,
    random: RandomState,
    builder: TreeBuilder,
    samples: Vec<AllocationSample>,
}

impl Sampling {
    /// The gaps are exponential, so that each byte has the same chance whatever the program's rhythm.
    fn rewind(&mut self) {
        let uniform = ((self.random.hash_one(self.samples.len()) >> 11) + 1) as f64 / (1u64 << 53) as f64;
        self.countdown = (-libm::log(uniform) * self.interval) as i64;
    }
}

#[derive(Default)]
struct Tracing {
    builder: TreeBuilder,
    totals: Vec<(u64, u64)>,
}

/// An isolate has one while it samples or traces.
#[derive(Default)]
pub(crate) struct AllocationWatch {
    sampling: Option<Sampling>,
    tracing: Option<Tracing>,
    /// The nursery's top when its bytes were last counted.
    counted_to: u32,
}

impl AllocationWatch {
    fn count_nursery(&mut self) {
        let top: u32 = isolate::get(isolate::ALLOCATION_TOP);
        let taken = i64::from(top) - i64::from(std::mem::replace(&mut self.counted_to, top));
        self.sampling.iter_mut().for_each(|sampling| sampling.countdown -= taken);
    }

    fn narrow(&mut self, heap: &mut Heap) {
        self.counted_to = isolate::get(isolate::ALLOCATION_TOP);
        let countdown = self.sampling.as_ref().map_or(i64::MAX, |sampling| sampling.countdown);
        heap.narrow_nursery(if self.tracing.is_some() { 0 } else { countdown.clamp(0, u32::MAX.into()) as u32 });
    }
}

impl Vm {
    #[cold]
    #[inline(never)]
    pub(crate) fn allocate_watched(&mut self, size: u32) -> u32 {
        self.allocations.iter_mut().for_each(|watch| watch.count_nursery());
        self.heap.narrow_nursery(u32::MAX);
        let start = Heap::bump(size).unwrap_or_else(|| self.allocate_young(size));
        self.allocations.iter_mut().for_each(|watch| watch.counted_to = isolate::get(isolate::ALLOCATION_TOP));
        self.note_allocation(start, size);
        start
    }

    /// The bytes have not been filled yet.
    #[cold]
    pub(crate) fn note_allocation(&mut self, start: u32, bytes: u32) {
        let Some(mut watch) = self.allocations.take() else { return };
        watch.count_nursery();
        if let Some(Tracing { builder, totals }) = &mut watch.tracing {
            let node = self.allocating_node(builder);
            totals.resize(builder.tree.nodes.len(), (0, 0));
            let total = &mut totals[node as usize];
            *total = (total.0 + 1, total.1 + u64::from(bytes));
            self.heap.tags_mut(Tagging::Origin).add_allocation(start, bytes, node);
        }
        if let Some(sampling) = &mut watch.sampling {
            sampling.countdown -= i64::from(bytes);
            if sampling.countdown < 0 {
                let (node, ordinal) = (self.allocating_node(&mut sampling.builder), sampling.samples.len() as u32);
                let weight = (f64::from(bytes) / -libm::expm1(-f64::from(bytes) / sampling.interval)).round() as u64;
                sampling.samples.push(AllocationSample { node, bytes, weight, ordinal });
                self.heap.tags_mut(Tagging::Sample).add_allocation(start, bytes, ordinal);
                sampling.rewind();
            }
        }
        watch.narrow(&mut self.heap);
        self.allocations = Some(watch);
    }

    fn allocating_node(&self, builder: &mut TreeBuilder) -> u32 {
        builder.catch_up(self);
        let mut frames = Vec::new();
        for (frame, closure) in Frame::all().filter_map(|frame| Some((frame, frame.closure()?))).take(MAX_DEPTH) {
            let visit = &mut |function, _| frames.extend(builder.frame(self, function));
            self.code.calls_before(closure.shared(), frame.resume_address(), visit);
        }
        if frames.is_empty() {
            builder.special_node("(program)")
        } else {
            builder.node(&frames[..frames.len().min(MAX_DEPTH)])
        }
    }

    fn change_watch(&mut self, change: impl FnOnce(&mut AllocationWatch)) {
        let mut watch = self.allocations.take().unwrap_or_default();
        watch.count_nursery();
        change(&mut watch);
        watch.narrow(&mut self.heap);
        self.allocations = (watch.sampling.is_some() || watch.tracing.is_some()).then_some(watch);
    }

    /// Takes a sample every `interval` bytes, on average. It starts afresh if it was sampling.
    pub fn start_sampling_allocations(&mut self, interval: f64) {
        let (random, builder) = (RandomState::new(), TreeBuilder::default());
        let mut sampling = Sampling { interval: interval.max(1.0), countdown: 0, random, builder, samples: Vec::new() };
        sampling.rewind();
        self.heap.tags_mut(Tagging::Sample).replace(Vec::new());
        self.change_watch(|watch| watch.sampling = Some(sampling));
    }

    /// The samples so far, or `None` if none are being taken. Leaving out the dead takes a collection.
    pub fn sampled_allocations(&mut self, includes_dead: bool) -> Option<SampledAllocations> {
        self.allocations.as_ref()?.sampling.as_ref()?;
        if !includes_dead {
            self.collect_garbage(Collection::Full);
        }
        let sampling = self.allocations.as_ref()?.sampling.as_ref()?;
        let mut is_kept = vec![includes_dead; sampling.samples.len()];
        self.heap.tags(Tagging::Sample)?.old().iter().for_each(|tag| is_kept[tag.number as usize] = true);
        let samples = sampling.samples.iter().filter(|sample| is_kept[sample.ordinal as usize]).copied().collect();
        Some(SampledAllocations { tree: sampling.builder.tree.clone(), samples })
    }

    pub fn stop_sampling_allocations(&mut self) {
        self.change_watch(|watch| watch.sampling = None);
        self.heap.tags_mut(Tagging::Sample).replace(Vec::new());
    }

    /// Starts or stops noting the stack of every allocation, which heap snapshots then show.
    pub fn trace_allocations(&mut self, is_on: bool) {
        self.heap.tags_mut(Tagging::Origin).replace(Vec::new());
        self.change_watch(|watch| watch.tracing = is_on.then(Tracing::default));
    }

    pub(super) fn traced_allocations(&self) -> Option<TracedAllocations<'_>> {
        let tracing = self.allocations.as_ref()?.tracing.as_ref()?;
        Some(TracedAllocations { tree: &tracing.builder.tree, totals: &tracing.totals })
    }
}
