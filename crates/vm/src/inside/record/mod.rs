//! Recording what the isolate does, for the traces, listings and reports that ask for it.
//!
//! A [`Recording`] is plain data that outlives what it describes. Taking it allocates nothing in the heap, since an
//! event may come in the middle of a change to a shape.

mod code;
mod deopts;
mod tables;
mod traces;

pub use code::{CodeRecord, Expectation, GuardRecord};
pub use cutaway_optimizer::Reason;
pub use deopts::{Cause, Deopt};
use rustc_hash::FxHashMap;
pub use tables::*;
pub(crate) use traces::CacheSnapshot;

use crate::{Options, Vm};

#[derive(Default)]
pub struct Recording {
    pub scripts: Vec<ScriptRecord>,
    pub functions: Vec<FunctionRecord>,
    pub shapes: Vec<ShapeRecord>,
    pub code: Vec<CodeRecord>,
}

/// A recording, and the ways to it from what is still alive.
#[derive(Default)]
pub(crate) struct Recorder {
    recording: Recording,
    /// By the words of objects that never move.
    function_ids: FxHashMap<u32, FunctionId>,
    shape_ids: FxHashMap<u32, ShapeId>,
    /// By address.
    code_ids: FxHashMap<usize, CodeId>,
}

impl Recorder {
    pub fn wanted_by(options: &Options) -> Option<Box<Recorder>> {
        let traces = options.trace_ic || options.trace_maps;
        (traces || options.describes_code()).then(Box::default)
    }

    pub fn sweep(&mut self, is_live: impl Fn(cutaway_layout::Value) -> bool) {
        let is_live = |word: &u32| is_live(cutaway_layout::Value::from_word(*word));
        self.function_ids.retain(|word, _| is_live(word));
        self.shape_ids.retain(|word, _| is_live(word));
    }
}

impl Vm {
    /// Does nothing unless the isolate is recording.
    #[inline(always)]
    pub(crate) fn record<T>(&mut self, event: impl FnOnce(&mut Recorder, &Vm) -> T) -> Option<T> {
        #[cold]
        #[inline(never)]
        fn run<T>(vm: &mut Vm, event: impl FnOnce(&mut Recorder, &Vm) -> T) -> Option<T> {
            let mut recorder = vm.recorder.take()?;
            let result = event(&mut recorder, vm);
            vm.recorder = Some(recorder);
            Some(result)
        }
        if self.recorder.is_some() { run(self, event) } else { None }
    }
}
