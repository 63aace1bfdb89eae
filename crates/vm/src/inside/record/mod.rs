//! Recording what the isolate does, for the traces, listings and reports that ask for it.
//!
//! A [`Recording`] is plain data that outlives what it describes. Taking it allocates nothing in the heap, since an
//! event may come in the middle of a change to a shape.

mod accesses;
mod changes;
mod code;
mod deopts;
mod listing;
mod tables;
mod traces;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

pub use accesses::AccessRecord;
pub use changes::{Change, ChangeKind};
pub use code::{CodeRecord, Expectation};
use cutaway_heap::{Collection, Report};
use cutaway_layout::feedback::SiteRef;
use cutaway_layout::{SharedFunction, Value};
pub use cutaway_optimizer::Reason;
use cutaway_os::sampling::thread_time;
pub use deopts::{Cause, Deopt};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
pub use tables::*;
pub(crate) use traces::CacheSnapshot;

use super::sampler::Call;
pub(crate) use super::sampler::Pause;
use crate::{Options, Vm};

pub const SAMPLE_INTERVAL: Duration = Duration::from_micros(100);
/// The calls of built-in functions that are passed on the way to the user's code.
const MAX_SAMPLED_CALLS: usize = 32;
/// Later collections are left out.
const MAX_COLLECTIONS: usize = 100_000;

/// Times count from the isolate's start.
#[derive(Default)]
pub struct Recording {
    pub scripts: Vec<ScriptRecord>,
    pub functions: Vec<FunctionRecord>,
    /// A parent comes before its children.
    pub shapes: Vec<ShapeRecord>,
    pub code: Vec<CodeRecord>,
    pub accesses: FxHashMap<Place, AccessRecord>,
    pub changes: Vec<Change>,
    pub deopts: Vec<Deopt>,
    pub collections: Vec<CollectionRecord>,
    pub duration: Duration,
}

pub struct CollectionRecord {
    pub time: Duration,
    pub pause: Duration,
    pub is_full: bool,
    pub used_before: usize,
    pub used_after: usize,
}

/// A recording, and the ways to it from what is still alive.
#[derive(Default)]
pub(crate) struct Recorder {
    is_sampling: bool,
    recording: Recording,
    started: Option<Instant>,

    /// By the words of objects that never move: a function is under its shared part.
    function_ids: FxHashMap<u32, FunctionId>,
    shape_ids: FxHashMap<u32, ShapeId>,
    /// For functions that have been compiled and have no record yet.
    kept_bytecode: FxHashMap<u32, KeptBytecode>,
    /// The end of each piece of code, by its start. That of a built-in function has no record.
    code_ids: BTreeMap<usize, (usize, Option<CodeId>)>,
    /// What is about to be installed.
    new_code: Option<CodeId>,
    /// What building the last graph took.
    graph_time: Duration,

    site_places: FxHashMap<SiteRef, Option<Place>>,
    /// The word of the first name at each site, or `None` for an index.
    site_names: FxHashMap<SiteRef, Option<u32>>,
    /// Where optimized code too counts runs.
    counted: FxHashSet<Place>,

    change_ids: FxHashMap<(Place, changes::ChangeKey), ChangeId>,
    /// The value that is being stored, and the one that it replaces.
    stored: Option<(Seen, Option<Seen>)>,
    /// By identity hash.
    followed: FxHashMap<i32, SmallVec<[ChangeId; 2]>>,
    /// By the shape that adds the field.
    widenings: FxHashMap<ShapeId, ChangeId>,
    last_widening: Option<ChangeId>,
}

impl Recorder {
    pub fn wanted_by(options: &Options) -> Option<Box<Recorder>> {
        let is_wanted = options.trace_ic || options.trace_maps || options.describes_code();
        let mut recorder = is_wanted.then(Box::<Recorder>::default)?;
        recorder.started = Some(Instant::now());
        recorder.is_sampling = options.explain;
        Some(recorder)
    }

    fn now(&self) -> Duration {
        self.started.map(|started| started.elapsed()).unwrap_or_default()
    }

    pub fn is_sampling(&self) -> bool {
        self.is_sampling
    }

    /// Charges the innermost instruction of the user's code. This runs in a signal's handler.
    pub(super) fn sample(&mut self, calls: impl Iterator<Item = Call>) {
        for Call { function, address } in calls.take(MAX_SAMPLED_CALLS) {
            if let Some((start, Some(code))) = self.code_at(address.wrapping_sub(1)) {
                let code = &mut self.recording[code];
                let passed = code.origins.partition_point(|origin| start + (origin.0 as usize) < address);
                code.samples[passed] += 1;
                return;
            }
            if let Some(&function) = self.function_ids.get(&function) {
                self.recording[function].interpreter_samples += 1;
                return;
            }
        }
    }

    /// A function is about to run, perhaps for the first time.
    pub fn entering(&mut self, vm: &Vm, function: SharedFunction) {
        if vm.options.explain {
            self.function(vm, function);
        }
    }

    pub fn collected(&mut self, vm: &Vm, &Report { collection, pause, used_before, used_after, .. }: &Report) {
        if vm.options.explain && self.recording.collections.len() < MAX_COLLECTIONS {
            let (time, is_full) = (self.now().saturating_sub(pause), collection == Collection::Full);
            self.recording.collections.push(CollectionRecord { time, pause, is_full, used_before, used_after });
        }
    }

    pub fn sweep(&mut self, is_live: impl Fn(Value) -> bool) {
        let is_live = |word: &u32| is_live(Value::from_word(*word));
        self.function_ids.retain(|word, _| is_live(word));
        self.shape_ids.retain(|word, _| is_live(word));
        self.kept_bytecode.retain(|word, _| is_live(word));
        self.site_places.clear();
        self.site_names.clear();
    }
}

impl Vm {
    /// Does nothing unless the isolate is recording.
    #[inline(always)]
    pub(crate) fn record<T>(&mut self, event: impl FnOnce(&mut Recorder, &Vm) -> T) -> Option<T> {
        #[cold]
        #[inline(never)]
        fn run<T>(vm: &mut Vm, event: impl FnOnce(&mut Recorder, &Vm) -> T) -> Option<T> {
            let (_pause, mut recorder) = (Pause::new(), vm.recorder.take()?);
            let result = event(&mut recorder, vm);
            vm.recorder = Some(recorder);
            Some(result)
        }
        if self.recorder.is_some() { run(self, event) } else { None }
    }

    /// Runs the optimizer's graph builder, which is the part of its work that holds up the program.
    pub(crate) fn timing_graph<T>(&mut self, build: impl FnOnce(&mut Vm) -> T) -> T {
        let started = self.options.explain.then(thread_time);
        let built = build(self);
        if let Some(started) = started {
            self.record(|recorder, _| recorder.graph_time = thread_time() - started);
        }
        built
    }

    /// Ends the sampling, and gives what [`Options::explain`] has recorded.
    pub fn finish_recording(&mut self) -> Option<&Recording> {
        self.change_sampling(|vm| vm.recorder.iter_mut().for_each(|recorder| recorder.is_sampling = false));
        let recorder = self.recorder.as_mut().filter(|_| self.options.explain)?;
        recorder.recording.duration = recorder.now();
        Some(&recorder.recording)
    }
}
