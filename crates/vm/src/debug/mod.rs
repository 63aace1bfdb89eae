//! What a debugger is built on: events, breakpoints, and the variables of frames.
//!
//! A debugger sees instructions only in the interpreter, through the stub that takes the handlers' place in the
//! dispatch table. To stop compiled code, the isolate sends all calls and loops back there. With no debugger none of
//! this runs.

mod breakpoints;
mod frames;
mod scopes;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub use breakpoints::BreakLocation;
use cutaway_bytecode::{Decoded, Instruction, Runtime};
pub use cutaway_compiler::{FunctionKind, ScopeKind, Span, VariableKind};
use cutaway_layout::*;
use cutaway_optimizer::Debuggability;
pub use frames::DebugFrame;
pub use scopes::{Environment, Scope, Variable};

use crate::frames::Frame;
use crate::{Args, Interrupter, Js, Vm};

/// With less stack than this to spare, a debugger could not look at an exception.
const STACK_FOR_LOOKING: usize = 32 << 10;

/// What a debugger is told. It may run JavaScript at each, but for `Compiled`. An error must be a termination.
#[derive(Clone, Copy)]
pub enum Event {
    /// Someone has rung the [`Bell`].
    Rung,
    /// The host has run the waiting jobs.
    Idle,
    /// The interpreter is about to run an instruction that is watched or has a breakpoint. The value is the
    /// accumulator, if the instruction reads that.
    Instruction(DebugFrame, Decoded, Option<Value>),
    DebuggerStatement,
    /// An exception is about to unwind the stack. It may have passed through a `finally` or through Rust already.
    Exception {
        exception: Value,
        is_first_throw: bool,
    },
    /// A promise with no handler has been rejected by a call, where nothing was thrown.
    Rejection {
        reason: Value,
    },
    Compiled(Script),
    /// See [`Vm::watch_calls`].
    Calling(Callee, Args),
    Called(Callee, Args, Value),
}

#[derive(Clone, Copy)]
pub enum Callee {
    Native(Closure),
    Runtime(Runtime),
}

/// Which instructions a debugger sees, apart from those with breakpoints.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Watch {
    #[default]
    Nothing,
    /// At least those of so many of the outermost [`DebugFrame`]s. Their callees may run compiled code.
    Frames(usize),
    Everything,
}

/// Gets the attention of an isolate's debugger, from any thread: [`Event::Rung`] follows at the next call or loop.
#[derive(Clone)]
pub struct Bell {
    has_rung: Arc<AtomicBool>,
    interrupter: Interrupter,
}

impl Bell {
    pub fn ring(&self) {
        self.has_rung.store(true, SeqCst);
        self.interrupter.request_check();
    }
}

/// Tells the objects that are made after it from those before, for as long as nothing is collected.
#[derive(Clone)]
pub struct AllocationMark {
    young_blocks: Arc<[u32]>,
    /// What was left of the block being filled.
    room: Range<u32>,
}

impl AllocationMark {
    pub fn now() -> AllocationMark {
        let young = (0..cage::BLOCK_COUNT as u32).filter(|block| cage::is_young(block << cage::BLOCK_SHIFT));
        let room = isolate::get(isolate::ALLOCATION_TOP)..isolate::get(isolate::ALLOCATION_LIMIT);
        AllocationMark { young_blocks: young.collect(), room }
    }

    pub fn precedes(&self, object: Value) -> bool {
        let is_in_new_block = || self.young_blocks.binary_search(&(object.word() >> cage::BLOCK_SHIFT)).is_err();
        !object.is_smi() && cage::is_young(object.word()) && (self.room.contains(&object.offset()) || is_in_new_block())
    }
}

pub(crate) struct Attachment {
    listener: fn(&mut Vm, Event) -> Js<()>,
    has_rung: Arc<AtomicBool>,
    is_enabled: bool,
    wanted: Watch,
    /// What the dispatch table and the functions' entries are set for.
    applied: Watch,
    has_written_register: bool,
}

impl Vm {
    pub fn attach_debugger(&mut self, listener: fn(&mut Vm, Event) -> Js<()>) -> Bell {
        let (has_rung, wanted) = (Arc::<AtomicBool>::default(), Watch::Nothing);
        let bell = Bell { has_rung: has_rung.clone(), interrupter: self.interrupter() };
        let attachment =
            Attachment { listener, has_rung, is_enabled: false, wanted, applied: wanted, has_written_register: false };
        self.debugger = Some(Box::new(attachment));
        self.discard_all_optimized();
        bell
    }

    /// The debugger has removed its breakpoints.
    pub fn detach_debugger(&mut self) {
        self.debugger = None;
        self.watch_calls(false);
        self.link_handlers();
        self.select_all_entries();
        self.discard_all_optimized();
    }

    #[inline]
    pub fn has_debugger(&self) -> bool {
        self.debugger.is_some()
    }

    /// Whether optimized code is to keep all variables and show all exceptions, which slows it a little.
    pub fn enable_debugging(&mut self, is_enabled: bool) {
        if self.debugger.as_mut().is_some_and(|own| std::mem::replace(&mut own.is_enabled, is_enabled) != is_enabled) {
            self.discard_all_optimized();
        }
    }

    pub(crate) fn debuggability(&self) -> Debuggability {
        match &self.debugger {
            _ if self.options.debuggable_code => Debuggability::Full,
            Some(debugger) if debugger.is_enabled => Debuggability::Full,
            Some(_) => Debuggability::Interruptible,
            None => Debuggability::None,
        }
    }

    #[inline]
    pub fn tell_debugger(&mut self, event: Event) -> Js<()> {
        match &self.debugger {
            Some(debugger) => (debugger.listener)(self, event),
            None => Ok(()),
        }
    }

    /// Gives the watch that this replaces. Frames that are on the stack are seen only after [`Vm::stop_frames`].
    pub fn watch_instructions(&mut self, watch: Watch) -> Watch {
        let before = self.debugger.as_mut().map(|debugger| std::mem::replace(&mut debugger.wanted, watch));
        self.apply_watch();
        before.unwrap_or_default()
    }

    /// Whether the debugger hears of each call of Rust. Only under [`Watch::Everything`] does no stub stand in for one.
    pub fn watch_calls(&mut self, is_on: bool) {
        for (plain, watched) in
            [(Entry::CallNative, Entry::WatchedCallNative), (Entry::CallRuntime, Entry::WatchedCallRuntime)]
        {
            isolate::set(isolate::entry(plain), crate::entries::address_of(if is_on { watched } else { plain }));
        }
    }

    pub(crate) fn watched_call(
        &mut self,
        callee: Callee,
        args: Args,
        call: impl FnOnce(&mut Vm) -> Js<Value>,
    ) -> Js<Value> {
        self.tell_debugger(Event::Calling(callee, args))?;
        let result = call(self)?;
        self.tell_debugger(Event::Called(callee, args, result)).map(|()| result)
    }

    pub(crate) fn has_debugger_request(&self) -> bool {
        self.debugger.as_ref().is_some_and(|debugger| debugger.has_rung.load(SeqCst))
    }

    /// For a debugger that is about to look for what the bell announced.
    pub fn silence_bell(&mut self) {
        self.debugger.iter().for_each(|debugger| debugger.has_rung.store(false, SeqCst));
        self.apply_watch();
    }

    pub(crate) fn applied_watch(&self) -> Watch {
        self.debugger.as_ref().map_or(Watch::Nothing, |debugger| debugger.applied)
    }

    pub(crate) fn apply_watch(&mut self) {
        let Some(debugger) = &mut self.debugger else { return };
        let watch = if debugger.has_rung.load(SeqCst) { Watch::Everything } else { debugger.wanted };
        let before = std::mem::replace(&mut debugger.applied, watch);
        if (before == Watch::Nothing) != (watch == Watch::Nothing) {
            self.link_handlers();
        }
        if (before == Watch::Everything) != (watch == Watch::Everything) {
            self.select_all_entries();
        }
    }

    /// Whether the innermost frame, which is this function's, must not leave the interpreter.
    pub(crate) fn must_interpret(&self, function: SharedFunction) -> bool {
        match self.applied_watch() {
            Watch::Everything => true,
            Watch::Frames(count) if self.debug_depth() <= count => true,
            _ => function.has(FunctionFlags::HAS_BREAKPOINTS),
        }
    }

    /// Gives the accumulator to go on with.
    pub(crate) fn show_debugger(&mut self, frame: Frame, decoded: Decoded, accumulator: Value) -> Js<Value> {
        let Some(call) = self.activations_in(frame).pop().filter(|_| self.has_debugger()) else {
            return Ok(accumulator);
        };
        // Elsewhere the code may count on no other having run.
        let is_boundary = matches!(decoded.instruction, Instruction::JumpLoop { .. } | Instruction::Return)
            || decoded.start == 0
            || self.has_breakpoint(call.function, decoded.start);
        if is_boundary && self.has_debugger_request() {
            self.tell_debugger(Event::Rung)?;
        }
        let (frame, read) = (DebugFrame::new(frame, 0, call), decoded.instruction.opcode().accumulator().is_read());
        self.take_written_mark();
        self.tell_debugger(Event::Instruction(frame, decoded, read.then_some(accumulator)))?;
        let starts_statement = |statement: &(u32, u32)| statement.0 == decoded.start;
        let is_stale =
            self.take_written_mark() && self.debug_info(call.function).statements.iter().any(starts_statement);
        let mirrored = is_stale.then(|| frame.mirrored_register()).flatten();
        Ok(mirrored.and_then(|register| self.read_register(frame, register)).unwrap_or(accumulator))
    }

    fn take_written_mark(&mut self) -> bool {
        self.debugger.as_mut().is_some_and(|debugger| std::mem::take(&mut debugger.has_written_register))
    }

    /// It leaves the pending exception as it is, unless the debugger ends the script.
    #[inline]
    pub(crate) fn show_exception(&mut self, is_first_throw: bool) {
        if self.has_debugger() && !self.is_terminating() && self.has_stack_room(STACK_FOR_LOOKING) {
            let (exception, thrown_at) = (self.roots.exception, self.roots.thrown_at);
            _ = self.tell_debugger(Event::Exception { exception, is_first_throw });
            (self.roots.exception, self.roots.thrown_at) = (exception, thrown_at);
        }
    }
}
