//! What the emitter asks of the interpreter and of the baseline compiler, and what it builds from that.

use cutaway_bytecode::{self as bytecode, Const, Count, Offset, OperandKind, RegList, Site};
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::*;

use crate::asm::*;

/// What differs between the tiers. The baseline compiler knows each operand; the interpreter is given the operand's
/// position in its place, and decodes it. A method that gives an operand may use its `scratch` register to do so.
pub(crate) trait Tier: Sized + 'static {
    fn asm(&mut self) -> &mut Asm;
    /// A label for code that is written later, as part of the current instruction.
    fn defer(&mut self, write: impl FnOnce(&mut Self) + 'static) -> Label;

    fn number(&mut self, scratch: Reg, kind: OperandKind, operand: i32) -> Src;
    fn register(&mut self, scratch: Reg, register: bytecode::Reg) -> Mem;
    fn constant(&mut self, scratch: Reg, constant: Const) -> Src;
    /// The site, as a [`SiteRef`].
    fn site(&mut self, scratch: Reg, site: Site) -> Src;
    fn shared_function(&mut self, scratch: Reg) -> Src;

    /// Pushes a list, last first, after it perhaps the receiver, and sets `ARGC`. It keeps the accumulator.
    fn push_arguments(&mut self, receiver: Option<Value>, list: RegList);
    /// Brackets code that calls.
    fn calling(&mut self, write: impl FnOnce(&mut Asm));
    fn restore_stack_pointer(&mut self);
    /// Where a branch to `offset` goes.
    fn target(&mut self, offset: Offset) -> Label;
    fn jump(&mut self, offset: Offset);
    /// The bytes of the loop that a back edge closes, or zero if that is not worth finding.
    fn loop_size(&self, header: Offset) -> i32;
    /// Jumps through a table, by the index in a register.
    fn jump_through(&mut self, table: Const, count: Count, index: Reg);
}

/// The operations that both tiers get from those above.
pub(super) trait Emit: Tier {
    fn load_register(&mut self, target: Reg, register: bytecode::Reg) {
        let place = self.register(target, register);
        self.asm().mov(target, place);
    }

    fn store_register(&mut self, register: bytecode::Reg, value: Reg) {
        let place = self.register(S1, register);
        self.asm().store(W64, place, value);
    }

    fn load_constant(&mut self, target: Reg, constant: Const) {
        let source = self.constant(target, constant);
        self.asm().place(target, source);
    }

    fn load_site(&mut self, target: Reg, site: Site) {
        let source = self.site(target, site);
        self.asm().place(target, source);
    }

    fn load_count(&mut self, target: Reg, count: Count) {
        let source = self.number(target, OperandKind::Count, count.0 as i32);
        self.asm().place(target, source);
    }

    fn smi(&mut self, scratch: Reg, kind: OperandKind, operand: i32) -> Src {
        match self.number(scratch, kind, operand) {
            Src::Imm(number) => Src::Imm(number << 1),
            _ => {
                self.asm().shl(scratch, scratch, 1);
                scratch.into()
            }
        }
    }

    /// A field of an object that never moves.
    fn field_of(&mut self, object: Src, offset: u32) -> Mem {
        match object {
            Src::Reg(reg) => field(reg, offset),
            Src::Imm(word) => self.asm().fixed_field(Value::from_word(word as u32), offset),
            Src::Mem(_) => unreachable!("sites and shared functions are in registers or known"),
        }
    }

    /// Sets `address` and `count` for a stub or an entry that reads the registers itself.
    fn locate_list(&mut self, address: Reg, count: Reg, list: RegList) {
        let first = self.register(address, list.first);
        self.asm().address(W64, address, first);
        self.load_count(count, Count(list.count));
    }

    fn call_stub(&mut self, stub: Stub) {
        self.calling(|asm| asm.call_stub(stub));
    }

    fn call_rust(&mut self, entry: Entry) {
        self.calling(|asm| asm.call_rust(entry));
    }

    fn call_rust_on_accumulator(&mut self, entry: Entry) {
        self.asm().mov(A1, ACC);
        self.call_rust(entry);
    }

    /// Writes a fast path, which may jump to the label that it is given to run `slow` instead.
    fn with_slow_path(&mut self, fast: impl FnOnce(&mut Self, Label), slow: impl FnOnce(&mut Self) + 'static) {
        let done = self.asm().label();
        let entry = self.defer(move |tier| {
            slow(tier);
            tier.asm().jump(done);
        });
        fast(self, entry);
        self.asm().bind(done);
    }

    fn branch(&mut self, test: Test, offset: Offset) {
        let target = self.target(offset);
        self.asm().branch(test, target);
    }

    fn load_realm(&mut self, target: Reg) {
        let shared = self.shared_function(target);
        let realm = self.field_of(shared, SharedFunction::REALM);
        self.asm().mov(target, realm);
    }

    /// Leaves in `S0` the context `depth` parents above one, and gives the place of a slot of it.
    fn context_slot(&mut self, context: Option<(bytecode::Reg, Count)>, index: Count) -> Mem {
        match context {
            None => self.asm().mov(S0, slot(frame::CONTEXT)),
            Some((register, depth)) => {
                self.load_register(S0, register);
                let parent = |asm: &mut Asm| asm.mov(S0, field(S0, Context::PARENT));
                match self.number(S1, OperandKind::Count, depth.0 as i32) {
                    Src::Imm(depth) => (0..depth).for_each(|_| parent(self.asm())),
                    _ => self.asm().count_down_loop(S1, parent),
                }
            }
        }
        match self.number(S1, OperandKind::Count, index.0 as i32) {
            Src::Imm(index) => field(S0, Context::offset_of(index as u32)),
            _ => {
                self.asm().address(W32, S1, Mem::indexed(S0, S1, 2, 0));
                field(S1, Context::SIZE)
            }
        }
    }
}

impl<T: Tier> Emit for T {}
