//! The baseline compiler: each bytecode's handler in a row, with its operands known and no dispatch.
//!
//! Its frame is the interpreter's. The code holds the words of the function's feedback vector and constants, none of
//! which move, and lives no longer than the function.

use cutaway_bytecode::{self as bytecode, Const, Count, Decoded, Offset, OperandKind, RegList, Site};
use cutaway_layout::feedback::SiteRef;
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use crate::asm::*;
use crate::emit::{Tier, emit};
use crate::interpreter::{check_stack, spend_budget};

#[derive(Clone, Copy)]
pub struct BaselineInput {
    /// It has its own feedback vector.
    pub shared: SharedFunction,
    pub bytecode: BytecodeArray,
    /// For `cutaway explain`: the address of a 64-bit count of runs for each bytecode offset.
    pub counters: Option<usize>,
}

pub struct BaselineCode {
    pub bytes: Vec<u8>,
    /// Where the code of each instruction starts, and its bytecode offset, by rising address. The slow paths follow all
    /// the main ones.
    pub places: Vec<(u32, u32)>,
}

type Deferred = Box<dyn FnOnce(&mut Compiler)>;

struct Compiler {
    asm: Asm,
    input: BaselineInput,
    current: Decoded,
    /// By bytecode offset.
    labels: Vec<Option<Label>>,
    deferred: Vec<(Label, Decoded, Deferred)>,
}

impl Compiler {
    fn label_at(&mut self, offset: u32) -> Label {
        *self.labels[offset as usize].get_or_insert_with(|| self.asm.label())
    }

    fn prologue(&mut self) {
        let (BaselineInput { shared, bytecode, .. }, asm) = (self.input, &mut self.asm);
        let size = bytecode.frame_size() as i32;
        asm.enter_frame();
        asm.mov(A4, field(CALLEE, Closure::CONTEXT));
        asm.push(&[
            CALLEE.into(),
            ARGC.into(),
            A4.into(),
            shared.feedback().imm().into(),
            0.into(),
            bytecode.imm().into(),
        ]);
        check_stack(asm, size.into());
        let undefined = [Src::from(Value::UNDEFINED.imm()); 2];
        let pairs = (size - frame::HEADER_SIZE) / 16;
        if pairs <= 12 {
            (0..pairs).for_each(|_| asm.push(&undefined));
        } else {
            let again = asm.here();
            asm.push(&undefined);
            asm.branch(ne(SP, S4).wide(), again);
        }
        if bytecode.new_target_offset() != 0 {
            asm.store(W64, slot(bytecode.new_target_offset() as i32), NEW_TARGET);
        }
        let budget = asm.fixed_field(shared, SharedFunction::BUDGET);
        spend_budget(asm, budget);
    }
}

impl Tier for Compiler {
    fn asm(&mut self) -> &mut Asm {
        &mut self.asm
    }

    fn defer(&mut self, write: impl FnOnce(&mut Self) + 'static) -> Label {
        let label = self.asm.label();
        self.deferred.push((label, self.current, Box::new(write)));
        label
    }

    fn number(&mut self, _: Reg, _: OperandKind, operand: i32) -> Src {
        operand.into()
    }

    fn register(&mut self, _: Reg, register: bytecode::Reg) -> Mem {
        slot(register.frame_offset())
    }

    fn constant(&mut self, _: Reg, constant: Const) -> Src {
        match self.input.bytecode.get(constant.0) {
            big if big.is::<BigInt>() => {
                self.asm.fixed_field(self.input.bytecode, BytecodeArray::offset_of(constant.0)).into()
            }
            fixed => fixed.imm().into(),
        }
    }

    fn site(&mut self, _: Reg, site: Site) -> Src {
        (SiteRef::new(self.input.shared.feedback(), site.0).0 as i32).into()
    }

    fn shared_function(&mut self, _: Reg) -> Src {
        self.input.shared.imm().into()
    }

    fn push_arguments(&mut self, receiver: Option<Value>, list: RegList) {
        let registers = list.iter().rev().map(|register| Src::from(slot(register.frame_offset())));
        let slots: Vec<Src> = registers.chain(receiver.map(|value| value.imm().into())).collect();
        self.asm.push(&slots);
        self.asm.mov(ARGC, slots.len() as i32 - 1);
    }

    fn calling(&mut self, write: impl FnOnce(&mut Asm)) {
        write(&mut self.asm);
    }

    fn restore_stack_pointer(&mut self) {
        self.asm.address(W64, SP, slot(-(self.input.bytecode.frame_size() as i32)));
    }

    fn target(&mut self, offset: Offset) -> Label {
        self.label_at(self.current.target(offset))
    }

    fn jump(&mut self, offset: Offset) {
        let target = self.target(offset);
        self.asm.jump(target);
    }

    fn loop_size(&self, header: Offset) -> i32 {
        header.0.saturating_neg().min(2048)
    }

    fn jump_through(&mut self, table: Const, count: Count, index: Reg) {
        let pool = self.input.bytecode;
        let targets: Vec<Label> =
            (0..count.0).map(|case| self.target(Offset(pool.get(table.0 + case).untagged()))).collect();
        self.asm.jump_table(index, &targets);
    }
}

pub fn compile_baseline(input: BaselineInput) -> BaselineCode {
    let array = input.bytecode.code();
    let code = array.bytes();
    let (asm, current) = (Asm::for_run_time(), Decoded::at(code, 0));
    let mut compiler = Compiler { asm, input, current, labels: vec![None; code.len() + 1], deferred: Vec::new() };
    let mut places = Vec::new();
    compiler.prologue();
    for decoded in Decoded::all(code) {
        let label = compiler.label_at(decoded.start);
        compiler.asm.bind(label);
        places.push((label, decoded.start));
        compiler.current = decoded;
        if let Some(counters) = input.counters.filter(|_| decoded.instruction.opcode().is_counted()) {
            compiler.asm.count(counters + decoded.start as usize * 8);
        }
        emit(&mut compiler, decoded.instruction);
    }
    compiler.asm.trap();
    while let Some((label, decoded, write)) = compiler.deferred.pop() {
        compiler.asm.bind(label);
        places.push((label, decoded.start));
        compiler.current = decoded;
        write(&mut compiler);
    }
    // What follows belongs to no instruction: the prologue's slow paths, barriers and allocation.
    places.push((compiler.asm.here(), u32::MAX));
    let assembled = compiler.asm.finish();
    let places = places.into_iter().map(|(label, offset)| (assembled.offset_of(label), offset)).collect();
    BaselineCode { places, bytes: assembled.bytes }
}
