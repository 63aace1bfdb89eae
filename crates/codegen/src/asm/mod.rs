//! The engine's vocabulary on top of the macro assembler: values, the heap, and calls to stubs and to Rust.
//!
//! Any operation here may overwrite `TEMP` and `FLOAT_TEMP`.

mod heap;
mod number;
mod object;

use cutaway_layout::frame::Marker;
use cutaway_layout::{Entry, Kind, Protector, Shape, Stub, Value, isolate};
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

pub const ACC: Reg = RESULT;
/// A stub's arguments, which are also the arguments of a Rust entry after the isolate.
pub const A1: Reg = ARGS[1];
pub const A2: Reg = ARGS[2];
pub const A3: Reg = ARGS[3];
pub const A4: Reg = ARGS[4];
pub const A5: Reg = ARGS[5];
/// Scratch registers.
pub const S0: Reg = SPARE[0];
pub const S1: Reg = SPARE[1];
pub const S2: Reg = CALLEE_SAVED[0];
pub const S3: Reg = CALLEE_SAVED[2];
pub const S4: Reg = CALLEE_SAVED[3];
/// In the interpreter, the address just past the running instruction.
pub const PC: Reg = CALLEE_SAVED[1];
pub const F0: FReg = FLOATS[0];
pub const F1: FReg = FLOATS[1];

/// A call of a function. The receiver and the arguments are on the stack.
pub const CALLEE: Reg = A1;
pub const ARGC: Reg = A2;
pub const NEW_TARGET: Reg = A3;
/// The address of the function that a `CallRust…` stub calls.
pub const RUST_TARGET: Reg = S1;

pub const fn field(object: Reg, offset: u32) -> Mem {
    Mem::indexed(BASE, object, 0, offset as i32 - 1)
}

pub const fn shape_of(object: Reg) -> Mem {
    field(object, 0)
}

pub const fn global(offset: i32) -> Mem {
    Mem::at(BASE, offset)
}

pub const fn slot(offset: i32) -> Mem {
    Mem::at(FP, offset)
}

pub const fn shape_word(kind: Kind) -> i32 {
    Shape::of(kind).value().imm()
}

pub fn is_smi(value: impl Into<Src>) -> Test {
    no_bits(value, 1)
}

pub fn is(value: impl Into<Src>, constant: Value) -> Test {
    eq(value, constant.imm())
}

/// For a heap object.
pub fn is_object(value: Reg) -> Test {
    above_eq(shape_of(value), shape_word(Kind::Object))
}

/// For a heap object.
pub fn is_string(value: Reg) -> Test {
    below_eq(shape_of(value), shape_word(Kind::InternedUtf16))
}

/// For a heap object, and a kind that has one shape.
pub fn is_kind(value: Reg, kind: Kind) -> Test {
    eq(shape_of(value), shape_word(kind))
}

pub fn shape_is(shape: Reg, cond: Cond, kind: Kind) -> Test {
    compare(field(shape, Shape::KIND), cond, kind as i32).byte()
}

pub fn shape_has(shape: Reg, flags: cutaway_layout::ShapeFlags) -> Test {
    any_bits(field(shape, Shape::FLAGS - 2), i32::from(flags.bits()) << 16)
}

pub fn is_broken(protector: Protector) -> Test {
    ne(global(isolate::protector(protector)), 0).byte()
}

type Deferred = Box<dyn FnOnce(&mut Asm)>;

pub struct Asm {
    masm: Masm,
    /// Inside the linked code, stubs are reached directly.
    stubs: Vec<Label>,
    /// Whether the code being written has a frame of its own.
    pub has_frame: bool,
    deferred: Vec<(Label, bool, Deferred)>,
}

impl std::ops::Deref for Asm {
    type Target = Masm;

    fn deref(&self) -> &Masm {
        &self.masm
    }
}

impl std::ops::DerefMut for Asm {
    fn deref_mut(&mut self) -> &mut Masm {
        &mut self.masm
    }
}

impl Asm {
    pub fn for_run_time() -> Asm {
        Asm { masm: Masm::for_this_cpu(), stubs: Vec::new(), has_frame: true, deferred: Vec::new() }
    }

    pub(crate) fn for_linking(cpu: &'static Cpu) -> Asm {
        let mut masm = Masm::for_any(cpu);
        let stubs = Stub::ALL.iter().map(|_| masm.label()).collect();
        Asm { masm, stubs, has_frame: false, deferred: Vec::new() }
    }

    pub(crate) fn stub_label(&self, stub: Stub) -> Label {
        self.stubs[stub as usize]
    }

    pub fn finish(mut self) -> Assembled {
        self.flush();
        self.masm.finish()
    }

    /// A label for code that is written later, out of the way.
    pub fn defer(&mut self, write: impl FnOnce(&mut Asm) + 'static) -> Label {
        let label = self.label();
        self.deferred.push((label, self.has_frame, Box::new(write)));
        label
    }

    /// How many labels of [`Asm::defer`] wait for their code, which is written in their order.
    pub fn deferred_count(&self) -> usize {
        self.deferred.len()
    }

    pub fn deferred_label(&self, index: usize) -> Option<Label> {
        self.deferred.get(index).map(|deferred| deferred.0)
    }

    /// Runs `write` out of line when `test` holds, and comes back.
    pub fn rarely(&mut self, test: Test, write: impl FnOnce(&mut Asm) + 'static) {
        let back = self.label();
        let entry = self.defer(move |asm| {
            write(asm);
            asm.jump(back);
        });
        self.branch(test, entry);
        self.bind(back);
    }

    /// Runs `write` in line when `test` holds.
    pub fn when(&mut self, test: Test, write: impl FnOnce(&mut Asm)) {
        let skip = self.label();
        self.branch(!test, skip);
        write(self);
        self.bind(skip);
    }

    /// Writes the deferred code. Control must not fall into it.
    pub fn flush(&mut self) {
        let had_frame = self.has_frame;
        while !self.deferred.is_empty() {
            for (label, has_frame, write) in std::mem::take(&mut self.deferred) {
                self.has_frame = has_frame;
                self.bind(label);
                write(self);
            }
        }
        self.has_frame = had_frame;
        self.flush_out_of_line();
    }

    pub fn constant(&mut self, target: Reg, value: impl Into<Value>) {
        self.mov(target, value.into().imm());
    }

    /// A field of an object that does not move. The address may use `TEMP`.
    pub fn fixed_field(&mut self, object: impl Into<Value>, offset: u32) -> Mem {
        let address = object.into().offset() + offset;
        i32::try_from(address).map(global).unwrap_or_else(|_| {
            self.mov(TEMP, address as i32);
            Mem::indexed(BASE, TEMP, 0, 0)
        })
    }

    /// Moves unless the value is there already.
    pub fn place(&mut self, target: Reg, source: impl Into<Src>) {
        let source = source.into();
        if source != Src::Reg(target) {
            self.mov(target, source);
        }
    }

    pub fn boolean(&mut self, target: Reg, test: Test) {
        self.select(test, target, Value::TRUE.imm(), Value::FALSE.imm());
    }

    /// Sets `target` by where `decide` goes: it jumps to the label for false, or falls through.
    pub fn boolean_unless(&mut self, target: Reg, decide: impl FnOnce(&mut Asm, Label)) {
        let no = self.label();
        decide(self, no);
        self.finish_boolean(target, no);
    }

    pub fn finish_boolean(&mut self, target: Reg, no: Label) {
        let done = self.label();
        self.constant(target, Value::TRUE);
        self.jump(done);
        self.bind(no);
        self.constant(target, Value::FALSE);
        self.bind(done);
    }

    /// Adds one to the 64-bit counter at an address. It uses `TEMP`.
    pub fn count(&mut self, counter: usize) {
        self.mov_word(TEMP, counter as u64);
        self.modify(Op::Add, W64, Mem::at(TEMP, 0), 1);
    }

    /// In a stub with no frame. Index 0 is the receiver.
    pub(crate) fn argument(&self, index: i32) -> Mem {
        self.callers_stack(index * 8)
    }

    pub(crate) fn load_argument(&mut self, target: Reg, index: i32) {
        let argument = self.argument(index);
        self.mov(target, argument);
    }

    pub fn call_stub(&mut self, stub: Stub) {
        assert!(self.has_frame, "code that calls {stub:?} needs a frame");
        match self.stubs.get(stub as usize) {
            Some(&label) => self.call(label),
            None => self.call_to(global(isolate::stub(stub))),
        }
    }

    pub fn jump_stub(&mut self, stub: Stub) {
        match self.stubs.get(stub as usize) {
            Some(&label) => self.jump(label),
            None => self.jump_to(global(isolate::stub(stub))),
        }
    }

    pub fn entry_address(&mut self, target: Reg, entry: Entry) {
        self.mov64(target, global(isolate::entry(entry)));
    }

    pub fn call_rust(&mut self, entry: Entry) {
        self.entry_address(RUST_TARGET, entry);
        self.call_stub(Stub::CallRust);
    }

    /// From a stub with no frame.
    pub fn jump_rust(&mut self, entry: Entry) {
        self.entry_address(RUST_TARGET, entry);
        self.jump_stub(Stub::CallRust);
    }

    /// Runs `write` with a frame, making a stub's frame for it if the code has none.
    pub fn framed(&mut self, write: impl FnOnce(&mut Asm)) {
        if self.has_frame {
            return write(self);
        }
        self.enter_marked_frame(Marker::Stub, 0.into());
        write(self);
        self.leave_frame();
        self.has_frame = false;
    }

    pub fn enter_marked_frame(&mut self, marker: Marker, second_slot: Src) {
        self.enter_frame();
        self.push(&[(marker as i32).into(), second_slot]);
        self.has_frame = true;
    }

    /// Calls an entry that throws nothing catchable. It keeps every register, and the result is in `TEMP`.
    pub fn call_rust_saving(&mut self, entry: Entry, arguments: &[Src]) {
        for (offset, &argument) in (0..).step_by(4).zip(arguments) {
            self.store(W32, global(isolate::SAVING_ARGUMENTS + offset), argument);
        }
        self.entry_address(TEMP, entry);
        self.framed(|asm| asm.call_stub(Stub::CallRustSaving));
    }

    /// Follows a failed stack check, for a frame that needs `bytes` more. It keeps every register but `TEMP`.
    pub fn serve_interrupt(&mut self, bytes: impl Into<Src>) {
        self.call_rust_saving(Entry::Interrupt, &[bytes.into()]);
        self.framed(|asm| asm.call_stub(Stub::WipeStack));
    }

    /// Calls an entry that gets no isolate, as a C function. The exit frame is only for the sampler.
    pub fn call_pure(&mut self, entry: Entry) {
        self.framed(|asm| {
            asm.store(W64, global(isolate::EXIT_FRAME), FP);
            asm.call_c(global(isolate::entry(entry)));
        });
    }

    /// Turns a shared function's `entry` field into its address.
    pub fn entry_point(&mut self, target: Reg, entry: Mem) {
        self.mov64(target, entry);
        self.add64(target, target, global(isolate::ANCHOR));
    }

    /// Holds when the stack has overflowed down to `lowest`, or an interrupt is waiting.
    pub fn needs_interrupt(lowest: Reg) -> Test {
        below(lowest, global(isolate::STACK_LIMIT)).wide()
    }

    /// Makes room on the stack for a receiver and `count` arguments.
    pub fn reserve_arguments(&mut self, count: Reg) {
        self.add(TEMP, count, 2);
        self.and(TEMP, TEMP, !1);
        self.shl(TEMP, TEMP, 3);
        self.sub64(SP, SP, TEMP);
    }

    /// Runs `body` with `index` at each number from its value less one down to zero.
    pub fn count_down_loop(&mut self, index: Reg, body: impl FnOnce(&mut Asm)) {
        let done = self.label();
        self.branch(eq(index, 0), done);
        let again = self.here();
        self.sub(index, index, 1);
        body(self);
        self.branch(ne(index, 0), again);
        self.bind(done);
    }
}
