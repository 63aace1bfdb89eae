//! The CPU profiler. The signal's handler copies stacks to a buffer, and the isolate turns them into a tree at its next
//! interrupt check or collection, while their functions and code are still there.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use cutaway_layout::{SharedFunction, Value, isolate};

use super::call_tree::{CallTree, MAX_DEPTH, TreeBuilder};
use super::sampler::{Call, Pause};
use crate::Vm;

/// The system commits only what is used. It is rarely much, since the isolate is asked to empty the buffers early.
const CAPACITY: usize = 1 << 18;
const DIGEST_AT: usize = 1 << 12;
const INTERVALS: std::ops::RangeInclusive<Duration> = Duration::from_micros(50)..=Duration::from_secs(60);
/// A longer wait has its samples further apart.
const MAX_IDLE_SAMPLES: u32 = 10_000;

pub struct CpuProfile {
    pub tree: CallTree,
    /// Each sample's node, and its time since the start.
    pub samples: Vec<(u32, Duration)>,
    /// How many samples each node has at each line, counted from one.
    pub line_ticks: BTreeMap<(u32, u32), u32>,
    pub duration: Duration,
}

#[derive(Clone, Copy)]
enum Sample {
    /// Its range in the buffer of calls.
    Stack(usize, usize),
    Collection,
    Idle,
}

pub(super) struct Profiler {
    interval: Duration,
    started: Instant,
    next_due: Duration,
    /// When the host last left the isolate.
    idle_since: Option<Duration>,
    waiting: Vec<(Sample, Duration)>,
    calls: Vec<Call>,
    builder: TreeBuilder,
    samples: Vec<(u32, Duration)>,
    line_ticks: BTreeMap<(u32, u32), u32>,
}

impl Profiler {
    pub fn interval(&self) -> Duration {
        self.interval
    }

    /// The time, if a sample is due and has room. The signal may come more often for another user's sake.
    fn due(&mut self) -> Option<Duration> {
        let now = self.started.elapsed();
        if self.calls.len().max(self.waiting.len()) >= DIGEST_AT {
            isolate::set(isolate::STACK_LIMIT, usize::MAX);
        }
        let has_room = self.waiting.len() < self.waiting.capacity() && self.calls.len() + MAX_DEPTH <= CAPACITY;
        (has_room && now + self.interval / 2 >= self.next_due).then(|| {
            self.next_due = self.next_due.max(now.saturating_sub(self.interval / 2)) + self.interval;
            now
        })
    }

    /// This runs in the signal's handler.
    pub fn sample(&mut self, calls: impl Iterator<Item = Call>) {
        let (Some(now), start) = (self.due(), self.calls.len()) else { return };
        calls.take(MAX_DEPTH).for_each(|call| self.calls.push(call));
        let mut sample = Sample::Stack(start, self.calls.len());
        // A long call of Rust has no interrupt checks, and would fill the buffer with one stack.
        if let Some(&(last @ Sample::Stack(from, to), _)) = self.waiting.last()
            && self.calls[from..to] == self.calls[start..]
        {
            self.calls.truncate(start);
            sample = last;
        }
        self.waiting.push((sample, now));
    }

    /// This too runs in the signal's handler.
    pub fn sample_collection(&mut self) {
        if let Some(now) = self.due() {
            self.waiting.push((Sample::Collection, now));
        }
    }

    pub fn start_idling(&mut self) {
        self.idle_since.get_or_insert(self.started.elapsed());
    }

    /// Adds the samples that were due while the handler could not reach the isolate.
    pub fn end_idling(&mut self) {
        let (Some(since), now) = (self.idle_since.take(), self.started.elapsed()) else { return };
        let step = self.interval.max((now - since) / MAX_IDLE_SAMPLES);
        self.next_due = self.next_due.max(since);
        while self.next_due <= now {
            self.waiting.push((Sample::Idle, self.next_due));
            self.next_due += step;
        }
        self.next_due = self.next_due.min(now + self.interval);
        self.waiting.reserve(DIGEST_AT);
    }

    fn digest(&mut self, vm: &mut Vm) {
        self.builder.catch_up(vm);
        let mut frames = Vec::new();
        for (sample, time) in self.waiting.drain(..) {
            let (builder, mut line) = (&mut self.builder, None);
            frames.clear();
            let calls = if let Sample::Stack(from, to) = sample { &self.calls[from..to] } else { &[] };
            for &Call { function: word, address } in calls {
                let function = Value::from_word(word);
                let is_function = builder.knows(word)
                    || (vm.heap.has_fixed_object_at(function.offset()) && function.is::<SharedFunction>());
                if !is_function {
                    continue;
                }
                vm.code.calls_before(SharedFunction::unchecked(function), address, &mut |function, offset| {
                    let Some(frame) = builder.frame(vm, function) else { return };
                    if frames.is_empty() {
                        line = builder.line(vm, function, offset);
                    }
                    frames.push(frame);
                });
            }
            let node = match sample {
                Sample::Collection => builder.special_node("(garbage collector)"),
                Sample::Idle => builder.special_node("(idle)"),
                Sample::Stack(..) if frames.is_empty() => builder.special_node("(program)"),
                Sample::Stack(..) => builder.node(&frames[..frames.len().min(MAX_DEPTH)]),
            };
            if let Some(line) = line {
                *self.line_ticks.entry((node, line)).or_default() += 1;
            }
            self.samples.push((node, time));
        }
        self.calls.clear();
    }
}

impl Vm {
    /// Starts a profile, in place of any that is running. The isolate is entered. False if the system has no timer for
    /// it.
    pub fn start_profiling(&mut self, interval: Duration) -> bool {
        let interval = interval.clamp(*INTERVALS.start(), *INTERVALS.end());
        let profiler = Profiler {
            interval,
            started: Instant::now(),
            next_due: interval,
            idle_since: None,
            waiting: Vec::with_capacity(CAPACITY),
            calls: Vec::with_capacity(CAPACITY),
            builder: TreeBuilder::default(),
            samples: Vec::new(),
            line_ticks: BTreeMap::new(),
        };
        let has_timer = self.change_sampling(|vm| vm.sampler.get_or_insert_default().profiler = Some(profiler));
        if !has_timer {
            self.stop_profiling();
        }
        has_timer
    }

    pub fn is_profiling(&self) -> bool {
        self.sampler.as_ref().is_some_and(|sampler| sampler.profiler.is_some())
    }

    /// `None` if no profile is running. The isolate is entered.
    pub fn stop_profiling(&mut self) -> Option<CpuProfile> {
        let mut stopped = None;
        self.change_sampling(|vm| stopped = vm.sampler.as_mut().and_then(|sampler| sampler.profiler.take()));
        let mut profiler = stopped?;
        profiler.digest(self);
        let Profiler { builder, samples, line_ticks, started, .. } = profiler;
        Some(CpuProfile { tree: builder.tree, samples, line_ticks, duration: started.elapsed() })
    }

    #[inline]
    pub(crate) fn digest_samples(&mut self) {
        #[cold]
        fn digest(vm: &mut Vm) -> Option<()> {
            let _pause = Pause::for_sampler();
            let mut profiler = vm.sampler.as_mut()?.profiler.take()?;
            profiler.digest(vm);
            vm.sampler.as_mut().map(|sampler| sampler.profiler = Some(profiler))
        }
        if self.sampler.is_some() {
            digest(self);
        }
    }
}
