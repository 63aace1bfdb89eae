//! The machine code that the isolate has made, and how long it lives.

mod background;
mod debugging;
mod deoptimize;
mod link;
mod optimize;
mod queries;
mod symbols;
mod tiering;
mod unwind;

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

pub(crate) use background::Order;
use cutaway_heap::Collection;
use cutaway_layout::*;
use cutaway_masm::Code;
use cutaway_optimizer::{Deoptimizer, Point, RebuiltFrame};
pub(crate) use link::{anchor, handler_offset, is_linked, stub_address};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
pub use tiering::BestTier;
pub(crate) use tiering::Tiers;
pub(crate) use unwind::bytecode_address;

use crate::Vm;
use crate::frames::Frame;
use crate::inside::record::Pause;

pub(crate) struct Compiled {
    /// First, so that gdb forgets the code before it is freed.
    _registration: Option<cutaway_masm::debug::Registration>,
    code: Code,
    /// The code is freed with it.
    function: SharedFunction,
    tier: Tier,
}

enum Tier {
    /// See `BaselineCode::places`.
    Baseline(Vec<(u32, u32)>),
    Optimized(Arc<OptimizedCode>),
}

impl Tier {
    fn table_bytes(&self) -> usize {
        match self {
            Tier::Baseline(places) => size_of_val(&places[..]),
            Tier::Optimized(code) => code.deoptimizer.bytes(),
        }
    }
}

struct OptimizedCode {
    deoptimizer: Deoptimizer,
    /// They stay in place. The code keeps them alive only while it runs, and is discarded if one dies.
    constants: Vec<Value>,
    /// The isolate's count of failures when its graph was built.
    built_at: u64,
    /// How many more times it may leave for code that has never run before it is worth compiling again.
    exits_left: AtomicU32,
    is_discarded: AtomicBool,
}

/// All code, by address.
#[derive(Default)]
pub(crate) struct Registry {
    all: BTreeMap<usize, Compiled>,
    dependents: FxHashMap<Dependency, SmallVec<[usize; 2]>>,
    /// What has stopped being true during the running compilation.
    broken_meanwhile: Option<Vec<Dependency>>,
    /// Constants that have not been promoted yet.
    young_constants: Vec<Value>,
    /// Code that the last collection took a constant from.
    bereaved: Vec<usize>,
    /// The stack words of the frames that a deoptimization has rebuilt, by address.
    frame_words: Vec<(usize, usize)>,
    /// The optimized frames that a debugger has looked into, by frame pointer. They go on as it leaves them.
    opened: FxHashMap<usize, Vec<RebuiltFrame>>,
    /// The native functions that are entered through a stub of their own.
    stubbed: Vec<SharedFunction>,
    /// Of functions that have lately been optimized or inlined, as they often are again.
    analyses: FxHashMap<SharedFunction, Arc<cutaway_bytecode::Analysis>>,
    /// How many guesses have failed.
    failure_count: u64,
    background: background::Background,
    perf_map: Option<File>,
}

impl Registry {
    fn containing(&self, address: usize) -> Option<&Compiled> {
        let (start, compiled) = self.all.range(..address).next_back()?;
        (address <= start + compiled.code.bytes().len()).then_some(compiled)
    }

    /// The optimized code that a frame is running, and where it has stopped if that place has a state.
    fn stop_of(&self, frame: Frame) -> Option<(&Arc<OptimizedCode>, Option<&Point>)> {
        let address = frame.resume_address();
        let Compiled { code, tier: Tier::Optimized(optimized), .. } = self.containing(address)? else { return None };
        Some((optimized, optimized.deoptimizer.point_at((address - code.address()) as u32)))
    }

    /// Lets code that has been replaced be freed once no frame runs it.
    fn retire(&self, address: usize) {
        if let Some(Compiled { tier: Tier::Optimized(optimized), .. }) = self.all.get(&address) {
            optimized.is_discarded.store(true, Relaxed);
        }
    }

    fn take_opened(&mut self, frame: Frame) -> Option<Vec<RebuiltFrame>> {
        if self.opened.is_empty() { None } else { self.opened.remove(&frame.pointer) }
    }

    fn running(&self) -> FxHashSet<usize> {
        Frame::all().filter_map(|frame| Some(self.containing(frame.resume_address())?.code.address())).collect()
    }

    pub fn pins(&mut self, collection: Collection, pin: &mut dyn FnMut(Value)) {
        self.young_constants.iter().copied().for_each(&mut *pin);
        self.opened
            .values()
            .flatten()
            .flat_map(RebuiltFrame::values)
            .filter(|value| !value.is_smi())
            .for_each(&mut *pin);
        if collection == Collection::Full {
            self.pin_orders(pin);
            let running = self.running();
            self.all.retain(|address, compiled| match &compiled.tier {
                Tier::Optimized(optimized) if running.contains(address) => {
                    optimized.constants.iter().copied().for_each(&mut *pin);
                    true
                }
                Tier::Optimized(optimized) => !optimized.is_discarded.load(Relaxed),
                Tier::Baseline(_) => true,
            });
        }
    }

    pub fn forget_promoted(&mut self) {
        self.young_constants.retain(|constant| cage::is_young(constant.word()));
    }

    fn optimized(&self) -> impl Iterator<Item = (usize, &OptimizedCode)> {
        self.all.iter().filter_map(|(&address, compiled)| {
            if let Tier::Optimized(code) = &compiled.tier { Some((address, &**code)) } else { None }
        })
    }

    pub fn weak_pins(&mut self, hold: &mut dyn FnMut(Value)) {
        self.optimized().flat_map(|(_, code)| &code.constants).copied().for_each(hold);
    }

    pub fn sweep(&mut self, is_live: impl Fn(Value) -> bool) {
        self.all.retain(|_, compiled| is_live(compiled.function.value()));
        self.stubbed.retain(|function| is_live(function.value()));
        self.analyses.clear();
        self.bereaved = self
            .optimized()
            .filter(|(_, code)| !code.constants.iter().copied().all(&is_live))
            .map(|found| found.0)
            .collect();
        self.dependents.retain(|_, dependents| {
            dependents.retain(|address| self.all.contains_key(address));
            !dependents.is_empty()
        });
    }
}

impl Vm {
    /// Gives the code's address, or `None` if the system has no memory for it.
    fn add_code(&mut self, function: SharedFunction, bytes: &[u8], tier: Tier) -> Option<usize> {
        let Some(code) = Code::new(bytes) else {
            // Or it would be compiled in vain each time that its budget runs out.
            function.set_flags(function.flags() | FunctionFlags::NEVER_OPTIMIZE);
            return None;
        };
        let _pause = Pause::new();
        let address = code.address();
        self.heap.add_pressure(bytes.len() + tier.table_bytes());
        self.record(|recorder, _| recorder.installed(address, bytes.len()));
        let _registration = self.announce_code(function, &code, &tier);
        self.code.all.insert(address, Compiled { _registration, code, function, tier });
        Some(address)
    }

    /// `name file:line`, for traces.
    pub(crate) fn name_and_place(&mut self, function: SharedFunction) -> String {
        let name = self.display_name(function);
        match self.source_place(function, 0) {
            Some(place) => format!("{name} {}:{}", place.script.name(), self.line_and_column(place).0 + 1),
            None => name,
        }
    }

    pub(crate) fn after_full_collection(&mut self) {
        crate::ic::clear_megamorphic_caches();
        for address in std::mem::take(&mut self.code.bereaved) {
            self.discard(address, "an object that it refers to has died");
            self.code.all.remove(&address);
        }
    }
}
