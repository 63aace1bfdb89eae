//! Generators and async functions.
//!
//! A resumed function must enter each loop through its header, so the function's start and the header of every loop
//! that suspends switch on a state register. Those switches come before the suspensions that they lead to, so a
//! resumable function is compiled twice: the first pass only counts.

use std::ops::Range;

use cutaway_bytecode::RegListOut;

use super::control::Exit;
use super::emit::{IF_FALSE, IF_NULLISH, IF_TRUTHY, IF_UNDEFINED};
use super::*;

const GENERATOR: Reg = Reg::local(0);
const STATE: Reg = Reg::local(1);
/// The registers from this one on are saved.
const FIRST_SAVED: u32 = 2;
const RUNNING: I = I::LdaSmi { value: Imm(-1) };

/// The values of `LdaGeneratorMode`.
const NEXT: i32 = 0;
const RETURN: i32 = 1;
const THROW: i32 = 2;

/// What a pass over a function has counted.
#[derive(Default)]
pub(super) struct Census {
    suspensions: usize,
    /// The suspensions in each loop, in the order of the loops' starts.
    loops: Vec<Range<usize>>,
    register_count: u32,
}

#[derive(Default)]
pub(super) struct Suspensions {
    counted: Census,
    /// `None` in the first pass.
    expected: Option<Census>,
    /// For each suspension, where the latest switch sends it.
    labels: Vec<Label>,
    loop_depth: u32,
}

fn saved_registers(count: u32) -> RegList {
    RegList { first: Reg::local(FIRST_SAVED), count: count - FIRST_SAVED }
}

impl<'a> Generator<'a, '_> {
    pub(super) fn is_resumable(&self) -> bool {
        self.function.header.is_async || self.function.header.is_generator
    }

    /// What the second pass needs, if there must be one.
    pub(super) fn take_census(&mut self) -> Option<Census> {
        let counted = std::mem::take(&mut self.function.suspensions.counted);
        (counted.suspensions > 0).then_some(Census { register_count: self.code.register_count, ..counted })
    }

    /// Starts a resumable function: if a generator came in place of `new.target`, goes to where it was suspended.
    pub(super) fn resume_or_start(&mut self, expected: Option<Census>) {
        self.registers(FIRST_SAVED as usize);
        let Some(census) = expected else { return };
        let labels: Vec<Label> = (0..census.suspensions).map(|_| self.label()).collect();
        let uses_state = census.loops.iter().any(|inside| !inside.is_empty());
        self.function.new_target = Some(GENERATOR);
        self.load(GENERATOR);
        self.unless(IF_UNDEFINED, |this| {
            let restored = RegListOut(saved_registers(census.register_count));
            this.emit(I::ResumeGenerator { generator: GENERATOR, restored });
            if uses_state {
                this.store(STATE);
            }
            this.switch(1, labels[1..].to_vec());
            this.jump(labels[0]);
        });
        if uses_state {
            self.set(STATE, RUNNING);
        }
        self.function.suspensions = Suspensions { expected: Some(census), labels, ..Suspensions::default() };
    }

    /// Makes a loop of the code of `body`, which leaves it by jumping.
    pub(super) fn repeat(&mut self, body: impl FnOnce(&mut Self)) {
        let suspensions = &mut self.function.suspensions;
        let (index, first) = (suspensions.counted.loops.len(), suspensions.counted.suspensions);
        suspensions.counted.loops.push(first..first);
        suspensions.loop_depth += 1;
        let inside = suspensions.expected.as_ref().and_then(|census| census.loops.get(index).cloned()).unwrap_or(0..0);
        if self.code.is_at_entry_point {
            self.emit(I::LdaUndefined);
        }
        for state in inside.clone() {
            let fresh = self.label();
            let outer = std::mem::replace(&mut self.function.suspensions.labels[state], fresh);
            self.bind(outer);
        }
        let header = self.label();
        self.bind(header);
        self.code.is_at_entry_point = true;
        if !inside.is_empty() {
            self.load(STATE);
            self.switch(inside.start as i32, self.function.suspensions.labels[inside].to_vec());
        }
        self.with_temporaries(body);
        let site = self.site();
        self.emit(I::JumpLoop { target: header.into(), site });
        let suspensions = &mut self.function.suspensions;
        suspensions.counted.loops[index].end = suspensions.counted.suspensions;
        suspensions.loop_depth -= 1;
    }

    /// Returns the accumulator to the caller, and goes on from here when resumed.
    fn suspend(&mut self) {
        if !self.is_reachable() {
            return;
        }
        let state = self.function.suspensions.counted.suspensions;
        self.function.suspensions.counted.suspensions += 1;
        let Some(&resumed) = self.function.suspensions.labels.get(state) else { return self.emit(I::LdaUndefined) };
        let saved = saved_registers(self.code.registers_in_use);
        self.emit(I::SuspendGenerator { generator: GENERATOR, saved, state: Count(state as u32) });
        self.emit(I::Return);
        self.bind(resumed);
        if self.function.suspensions.loop_depth > 0 {
            self.set(STATE, RUNNING);
        }
    }

    pub(super) fn create_generator(&mut self) {
        self.call_runtime(Runtime::CreateGenerator, &[Argument::Register(Reg::CLOSURE)]);
        self.store(GENERATOR);
        if self.function.header.is_generator {
            self.suspend();
        }
    }

    /// Passes the generator and the accumulator to `entry`.
    pub(super) fn call_with_generator(&mut self, entry: Runtime) {
        self.call_runtime(entry, &[Argument::Register(GENERATOR), Argument::Accumulator]);
    }

    fn load_input(&mut self) {
        self.emit(I::LdaGeneratorInput { generator: GENERATOR });
    }

    fn load_mode(&mut self) {
        self.emit(I::LdaGeneratorMode { generator: GENERATOR });
    }

    /// Replaces the accumulator with the result of awaiting it.
    pub(super) fn await_value(&mut self) {
        self.call_with_generator(Runtime::Await);
        self.suspend();
        let fulfilled = self.label();
        self.load_mode();
        self.switch(NEXT, vec![fulfilled]);
        self.load_input();
        self.emit(I::ReThrow);
        self.bind(fulfilled);
        self.load_input();
    }

    pub(super) fn await_if(&mut self, is_async: bool) {
        if is_async {
            self.await_value();
        }
    }

    /// Wraps the accumulator as `{value, done}`.
    pub(super) fn iterator_result(&mut self, is_done: bool) {
        self.with_temporaries(|this| {
            let first = this.spill();
            this.load_boolean(is_done);
            this.spill();
            this.create_object(&[Name::VALUE, Name::DONE], RegList { first, count: 2 });
        });
    }

    pub(super) fn yield_expression(&mut self, operand: Option<Expr<'a>>, position: u32) {
        let is_async = self.function.header.is_async;
        self.value_or_undefined(operand);
        self.at(position);
        if is_async {
            self.await_value()
        } else {
            self.iterator_result(false)
        }
        self.suspend();
        let (on_next, on_return) = (self.label(), self.label());
        self.load_mode();
        self.switch(NEXT, vec![on_next, on_return]);
        self.load_input();
        self.emit(I::Throw);
        self.bind(on_return);
        self.load_input();
        self.await_if(is_async);
        self.exit(Exit::Return);
        self.bind(on_next);
        self.load_input();
    }

    pub(super) fn yield_all(&mut self, operand: Expr<'a>, position: u32) {
        let is_async = self.function.header.is_async;
        self.value(operand);
        let iterator = self.open_protocol_iterator(is_async, operand.position);
        let (input, mode, result, finished) = (self.register(), self.register(), self.register(), self.label());
        self.set(input, I::LdaUndefined);
        self.load_number(NEXT.into());
        self.store(mode);
        self.repeat(|this| {
            this.at(position);
            this.forward_resumption(&iterator, mode, input);
            this.check_iterator_result(is_async);
            this.store(result);
            this.get_named(result, Name::DONE);
            this.jump_if(IF_TRUTHY, finished);
            if is_async {
                this.get_named(result, Name::VALUE)
            } else {
                this.load(result)
            }
            this.suspend();
            this.load_input();
            this.store(input);
            this.load_mode();
            this.store(mode);
            if is_async {
                this.when_returning(mode, |this| this.await_returned_input(mode, input));
            }
        });
        self.bind(finished);
        self.at(position);
        self.get_named(result, Name::VALUE);
        self.store(result);
        self.when_returning(mode, |this| {
            this.load(result);
            this.exit(Exit::Return);
        });
        self.load(result);
    }

    fn when_returning(&mut self, mode: Reg, generate: impl FnOnce(&mut Self)) {
        self.load_number(RETURN.into());
        self.emit(I::TestReferenceEqual { left: mode });
        self.unless(IF_FALSE, generate);
    }

    /// A rejection turns the `return` into a `throw`.
    fn await_returned_input(&mut self, mode: Reg, input: Reg) {
        let fulfil = |this: &mut Self| {
            this.load(input);
            this.await_value();
            this.store(input);
        };
        self.try_catch(fulfil, |this| {
            this.store(input);
            this.load_number(THROW.into());
            this.store(mode);
        });
    }

    /// Calls the method of the inner iterator that `mode` stands for.
    fn forward_resumption(&mut self, iterator: &iteration::Iterator, mode: Reg, input: Reg) {
        let (on_return, on_throw, call) = (self.label(), self.label(), self.label());
        self.load(mode);
        self.switch(RETURN, vec![on_return, on_throw]);
        self.load(iterator.next);
        self.jump(call);

        self.bind(on_return);
        self.get_named(iterator.object, Name::RETURN);
        self.unless(IF_NULLISH, |this| this.jump(call));
        self.load(input);
        self.await_if(iterator.is_async);
        self.exit(Exit::Return);

        self.bind(on_throw);
        self.get_named(iterator.object, Name::THROW);
        self.unless(IF_NULLISH, |this| this.jump(call));
        self.close_iterator(iterator);
        self.throw_type_error("The iterator does not provide a 'throw' method");

        self.bind(call);
        self.call_method(iterator.object, &[input]);
    }
}
