//! The interpreter: a handler for each bytecode at each operand size, and the code that enters and resumes it.

use cutaway_bytecode::{self as bytecode, Const, Count, Offset, Opcode, OperandKind, RegList, Scale, Site};
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use crate::CALL_COST;
use crate::asm::*;
use crate::emit::{Tier, emit};
use crate::stubs::{self, Stubs};

/// The code that is linked into the program. Every number is an offset in `bytes`.
pub struct Builtins {
    pub bytes: Vec<u8>,
    /// By rising offset.
    pub symbols: Vec<(String, u32)>,
    /// By [`Stub`].
    pub stubs: Vec<u32>,
    /// For each scale, by opcode.
    pub handlers: [Vec<u32>; 3],
}

type Deferred = Box<dyn FnOnce(&mut Handler)>;

/// Writes one handler. It first steps past its instruction, so it finds its operands behind `PC`.
struct Handler {
    asm: Asm,
    scale: Scale,
    operand_count: i32,
    deferred: Vec<(Label, Deferred)>,
}

fn dispatch_at(asm: &mut Asm, scale_index: i32) {
    asm.load(W8, S0, Mem::at(PC, 0));
    asm.jump_to(Mem::indexed(BASE, S0, 3, isolate::DISPATCH_TABLE + scale_index * 256 * 8));
}

fn restore_stack_pointer(asm: &mut Asm) {
    asm.mov(S0, slot(frame::BYTECODE));
    asm.mov(S0, field(S0, BytecodeArray::FRAME_SIZE));
    asm.sub64(S1, FP, S0);
    asm.mov64(SP, S1);
}

impl Handler {
    fn decode(&mut self, target: Reg, position: i32, is_signed: bool, to: Width) {
        let place = Mem::at(PC, (position - self.operand_count) * self.scale as i32);
        let width = [W8, W16, W32][self.scale as usize / 2];
        if is_signed { self.asm.load_signed(width, to, target, place) } else { self.asm.load(width, target, place) }
    }

    /// Gives the place of the pool's entry whose index is in `index`.
    fn pool_entry(&mut self, index: Reg) -> Mem {
        self.asm.shl(index, index, 2);
        self.asm.add(index, index, slot(frame::BYTECODE));
        field(index, BytecodeArray::SIZE)
    }
}

impl Tier for Handler {
    fn asm(&mut self) -> &mut Asm {
        &mut self.asm
    }

    fn defer(&mut self, write: impl FnOnce(&mut Self) + 'static) -> Label {
        let label = self.asm.label();
        self.deferred.push((label, Box::new(write)));
        label
    }

    fn number(&mut self, scratch: Reg, kind: OperandKind, position: i32) -> Src {
        self.decode(scratch, position, kind.is_signed(), W32);
        scratch.into()
    }

    fn register(&mut self, scratch: Reg, register: bytecode::Reg) -> Mem {
        self.decode(scratch, register.0, true, W64);
        Mem::indexed(FP, scratch, 3, 0)
    }

    fn constant(&mut self, scratch: Reg, constant: Const) -> Src {
        self.decode(scratch, constant.0 as i32, false, W32);
        self.pool_entry(scratch).into()
    }

    fn site(&mut self, scratch: Reg, site: Site) -> Src {
        self.decode(scratch, site.0 as i32, false, W32);
        self.asm.mov(TEMP, slot(frame::FEEDBACK));
        self.asm.address(W32, scratch, Mem::indexed(TEMP, scratch, 3, WeakPairs::SIZE as i32));
        scratch.into()
    }

    fn shared_function(&mut self, scratch: Reg) -> Src {
        self.asm.mov(scratch, slot(frame::FUNCTION));
        self.asm.mov(scratch, field(scratch, Closure::SHARED));
        scratch.into()
    }

    fn push_arguments(&mut self, receiver: Option<Value>, list: RegList) {
        let (source, index) = (S0, S1);
        let first = self.register(source, list.first);
        self.decode(index, list.count as i32, false, W32);
        let asm = &mut self.asm;
        asm.sub(ARGC, index, i32::from(receiver.is_none()));
        asm.reserve_arguments(ARGC);
        asm.address(W64, source, first);
        asm.shl(TEMP, index, 3);
        asm.sub64(source, source, TEMP);
        asm.count_down_loop(index, |asm| {
            asm.add64(source, source, 8);
            asm.mov(TEMP, Mem::at(source, 0));
            asm.store(W64, Mem::indexed(SP, index, 3, if receiver.is_some() { 8 } else { 0 }), TEMP);
        });
        receiver.inspect(|receiver| asm.store(W64, Mem::at(SP, 0), receiver.imm()));
    }

    fn calling(&mut self, write: impl FnOnce(&mut Asm)) {
        self.asm.store(W64, slot(frame::PC), PC);
        write(&mut self.asm);
        self.asm.mov64(PC, slot(frame::PC));
    }

    fn restore_stack_pointer(&mut self) {
        restore_stack_pointer(&mut self.asm);
    }

    fn target(&mut self, offset: Offset) -> Label {
        self.defer(move |handler| handler.jump(offset))
    }

    fn jump(&mut self, offset: Offset) {
        self.decode(S0, offset.0, true, W64);
        self.asm.add64(PC, PC, S0);
        dispatch_at(&mut self.asm, 0);
    }

    fn loop_size(&self, _: Offset) -> i32 {
        0
    }

    fn jump_through(&mut self, table: Const, _: Count, index: Reg) {
        self.decode(S1, table.0 as i32, false, W32);
        self.asm.add(index, index, S1);
        let entry = self.pool_entry(index);
        self.asm.mov(index, entry);
        self.asm.shr(index, index, 1);
        self.asm.add64(PC, PC, index);
        dispatch_at(&mut self.asm, 0);
    }
}

fn write_handler(asm: &mut Asm, opcode: Opcode, scale: Scale) {
    let (mut positions, operand_count) = (0.., opcode.operand_kinds().len() as i32);
    let instruction = opcode.with_operands(|_| positions.next().unwrap_or_default());
    let blank = Asm::for_linking(asm.cpu());
    let mut handler = Handler { asm: std::mem::replace(asm, blank), scale, operand_count, deferred: Vec::new() };
    handler.asm.has_frame = true;
    handler.asm.add64(PC, PC, 1 + operand_count * scale as i32);
    emit(&mut handler, instruction);
    if opcode.flow().falls_through() {
        dispatch_at(&mut handler.asm, i32::from(opcode == Opcode::Wide) + 2 * i32::from(opcode == Opcode::ExtraWide));
    } else {
        handler.asm.trap();
    }
    while let Some((label, write)) = handler.deferred.pop() {
        handler.asm.bind(label);
        write(&mut handler);
    }
    *asm = handler.asm;
}

/// Stops if the stack has no room for `bytes` more, or an interrupt is waiting. It keeps every register but `S4`.
pub(crate) fn check_stack(asm: &mut Asm, bytes: Src) {
    asm.sub64(S4, FP, bytes);
    asm.rarely(Asm::needs_interrupt(S4), move |asm| asm.serve_interrupt(bytes));
}

/// Counts a call. The frame is complete, and no register is in use.
pub(crate) fn spend_budget(asm: &mut Asm, budget: Mem) {
    let back = asm.label();
    let spent = asm.defer(move |asm| {
        asm.call_rust(Entry::BudgetSpent);
        asm.jump(back);
    });
    asm.count_down(budget, CALL_COST, spent);
    asm.bind(back);
}

fn entry_trampoline(asm: &mut Asm) {
    let (shared, array, size) = (S2, S0, S1);
    asm.enter_frame();
    asm.has_frame = true;
    asm.mov(shared, field(CALLEE, Closure::SHARED));
    asm.mov(array, field(shared, SharedFunction::BYTECODE));
    asm.mov(PC, field(array, BytecodeArray::EXECUTED));
    asm.address(W64, PC, field(PC, ByteArray::SIZE));
    asm.mov(A4, field(CALLEE, Closure::CONTEXT));
    asm.mov(A5, field(shared, SharedFunction::FEEDBACK));
    asm.push(&[CALLEE, ARGC, A4, A5, PC, array].map(Src::from));
    asm.mov(size, field(array, BytecodeArray::FRAME_SIZE));
    check_stack(asm, size.into());
    let [again, check] = asm.labels();
    asm.jump(check);
    asm.bind(again);
    asm.push(&[Value::UNDEFINED.imm().into(); 2]);
    asm.bind(check);
    asm.branch(ne(SP, S4).wide(), again);
    asm.load_signed(W32, W64, size, field(array, BytecodeArray::NEW_TARGET_OFFSET));
    asm.when(ne(size, 0), |asm| asm.store(W64, Mem::indexed(FP, size, 0, 0), NEW_TARGET));
    // Rust keeps `PC`, and this runs no JavaScript.
    spend_budget(asm, field(shared, SharedFunction::BUDGET));
    dispatch_at(asm, 0);
}

/// Takes a handler's place in the dispatch table, and shows Rust each instruction. Rust gives the handler's offset.
/// A debugger may meanwhile change the accumulator, and move the frame to another copy of the code.
fn observe(asm: &mut Asm) {
    asm.has_frame = true;
    asm.add64(S0, PC, 1);
    asm.store(W64, slot(frame::PC), S0);
    asm.call_rust_saving(Entry::ObserveBytecode, &[ACC.into()]);
    asm.shr(S0, TEMP, 1);
    asm.add64(S0, S0, global(isolate::ANCHOR));
    asm.mov(ACC, global(isolate::SAVING_ARGUMENTS));
    asm.mov64(PC, slot(frame::PC));
    asm.sub64(PC, PC, 1);
    asm.jump_to(S0);
}

/// Assembles the stubs and the handlers.
pub fn assemble_builtins(cpu: &'static Cpu) -> Builtins {
    let mut all = Stubs { asm: Asm::for_linking(cpu), symbols: Vec::new() };
    stubs::define_all(&mut all);
    all.define(Stub::InterpreterEntryTrampoline, entry_trampoline);
    all.define(Stub::InterpreterResume, |asm| {
        restore_stack_pointer(asm);
        asm.mov64(PC, slot(frame::PC));
        dispatch_at(asm, 0);
    });
    all.define(Stub::ObserveBytecode, observe);
    let handlers = Scale::ALL.map(|scale| {
        let suffix = if scale == Scale::Single { String::new() } else { format!("{scale:?}") };
        let handler = |&opcode: &Opcode| {
            let label = all.asm.label();
            if scale == Scale::Single || !opcode.operand_kinds().is_empty() {
                all.define_named(format!("{}{suffix}Handler", opcode.name()), label, |asm| {
                    write_handler(asm, opcode, scale)
                });
            } else {
                all.asm.bind(label);
            }
            label
        };
        Opcode::ALL.iter().map(handler).collect::<Vec<_>>()
    });
    let stubs: Vec<Label> = Stub::ALL.iter().map(|&stub| all.asm.stub_label(stub)).collect();
    let code = all.asm.finish();
    let offsets = |labels: Vec<Label>| labels.into_iter().map(|label| code.offset_of(label)).collect();
    Builtins {
        symbols: all.symbols.into_iter().map(|(name, label)| (name, code.offset_of(label))).collect(),
        stubs: offsets(stubs),
        handlers: handlers.map(offsets),
        bytes: code.bytes,
    }
}
