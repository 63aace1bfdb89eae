//! Machine code for each operation.

use cutaway_layout::{
    ElementsKind, FixedArray, HeapNumber, Kind, Object, PropertyArray, Sequence, ShapeFlags, SharedFunction,
};
use cutaway_masm::{self as masm, Mem, below_eq, compare};

use super::*;
use crate::op::{Rep, Target};

/// The hole is a signalling NaN, which no arithmetic gives. A constant one is meant.
fn may_look_like_hole(op: Op) -> bool {
    !matches!(
        op,
        Op::Float(_)
            | Op::FloatBinary(_)
            | Op::IntToFloat
            | Op::UintToFloat
            | Op::LoadElement(ElementsKind::PackedDouble)
    )
}

impl<'a> Emitter<'a> {
    /// A field of the object that is the first input.
    fn field_of(&self, node: &Assigned, offset: u32) -> Mem {
        match self.input(node, 0) {
            Spot::Bits(word) => global((word as u32 - 1 + offset) as i32),
            object => field(object.reg(), offset),
        }
    }

    /// The element whose address and index are the first inputs.
    pub(super) fn element(&self, node: &Assigned, bytes: u32) -> Mem {
        match (self.input(node, 0).reg(), self.input(node, 1)) {
            (address, Spot::Bits(index)) => Mem::at(address, index as i32 * bytes as i32),
            (address, index) => Mem::indexed(address, index.reg(), bytes.trailing_zeros() as u8, 0),
        }
    }

    fn exit_if_guarded(&mut self, node: &'a Assigned, reason: Reason) -> Option<Label> {
        self.graph[node.id].state.map(|_| self.exit(node, reason))
    }

    pub(super) fn node(&mut self, op: Op, node: &'a Assigned) {
        let spots: [Spot; 4] =
            std::array::from_fn(|index| node.inputs.get(index).map_or(Spot::Bits(0), |&location| self.spot(location)));
        let ([a, b, c, d], out) = (spots, node.output.map_or(Spot::Bits(0), register));
        match op {
            Op::LoadFrame(offset) => self.asm.mov(out.reg(), slot(offset)),
            Op::Untag => self.asm.sar(out.reg(), a.reg(), 1),
            Op::TagSmi => self.asm.shl(out.reg(), a.reg(), 1),
            Op::CheckedTagSmi => {
                let exit = self.exit(node, Reason::Overflow);
                self.asm.checked(masm::Op::Add, out.reg(), a.reg(), a.reg(), exit);
            }
            Op::TagInt | Op::TagUint => self.asm.tag_int(out.reg(), a.reg(), op == Op::TagUint),
            Op::TagFloat => self.asm.tag_float(out.reg(), a.float()),
            Op::IntToFloat => self.asm.int_to_float(W32, out.float(), a.reg()),
            Op::UintToFloat => self.asm.int_to_float(W64, out.float(), a.reg()),
            Op::NumberToFloat { takes_oddballs } => {
                let (exit, back) = (self.exit_if_guarded(node, Reason::WrongType), self.asm.label());
                let other = exit.filter(|_| takes_oddballs).map(|exit| {
                    self.asm.defer(move |asm| {
                        asm.branch(!is_kind(a.reg(), Kind::Oddball), exit);
                        asm.load_double(out.float(), field(a.reg(), cutaway_layout::Oddball::NUMBER));
                        asm.jump(back);
                    })
                });
                self.asm.number_to_float(out.float(), a.reg(), other.or(exit));
                self.asm.bind(back);
            }
            Op::NumberToInt => {
                let (exit, back) = (self.exit(node, Reason::Inexact), self.asm.label());
                let boxed = self.asm.defer(move |asm| {
                    asm.branch(!is_kind(a.reg(), Kind::HeapNumber), exit);
                    // The number must be the very double that its integer becomes.
                    asm.load_double(FLOAT_TEMP, field(a.reg(), HeapNumber::NUMBER));
                    asm.float_to_int(out.reg(), FLOAT_TEMP);
                    asm.int_to_float(W32, FLOAT_TEMP, out.reg());
                    asm.float_to_bits(TEMP, FLOAT_TEMP);
                    asm.branch(masm::ne(TEMP, field(a.reg(), HeapNumber::NUMBER)).wide(), exit);
                    asm.jump(back);
                });
                self.asm.branch(!is_smi(a.reg()), boxed);
                self.asm.sar(out.reg(), a.reg(), 1);
                self.asm.bind(back);
            }
            Op::TruncateNumber => {
                let exit = self.exit_if_guarded(node, Reason::WrongType);
                self.asm.truncate_number(out.reg(), a.reg(), exit);
            }
            Op::FloatToInt { keeps_sign } => {
                let exit = self.exit(node, Reason::Inexact);
                self.asm.float_to_exact_int(out.reg(), a.float(), keeps_sign, exit);
            }
            Op::TruncateFloat => self.asm.truncate_float(out.reg(), a.float()),
            Op::ClampInt => self.asm.clamp_int(out.reg(), a.reg()),
            Op::ClampFloat => self.asm.clamp_float(out.reg(), a.float()),

            Op::Binary(op) => self.asm.op(op, out.reg(), a.reg(), b.src()),
            Op::Checked(op) => {
                let exit = self.exit(node, Reason::Overflow);
                self.asm.checked(op, out.reg(), a.reg(), b.src(), exit);
            }
            Op::ExactMultiply => {
                let exit = self.exit(node, Reason::Overflow);
                self.asm.exact_multiply(out.reg(), a.reg(), b.src(), exit);
            }
            Op::Divide(division) => self.asm.divide(division, out.reg(), a.reg(), b.reg()),
            Op::DivideByConstant { divisor, is_natural } => {
                self.divide_by_constant(out.reg(), a.reg(), divisor as u32, is_natural)
            }
            Op::LeadingZeros => self.asm.leading_zeros(out.reg(), a.reg()),
            Op::Select(cond) | Op::SelectTagged(cond) => {
                self.asm.select(compare(a.reg(), cond, b.src()), out.reg(), c.src(), d.src())
            }
            Op::FloatBinary(op) => self.asm.float_op(op, out.float(), a.float(), b.float()),
            Op::FloatUnary(op) => self.asm.float_unary(op, out.float(), a.float()),
            Op::CallPure(entry) => {
                self.move_all(spots.into_iter().zip(FLOATS.map(Spot::Float)).take(node.inputs.len()).collect());
                self.asm.call_pure(entry);
            }

            Op::Test(condition) => match self.simple_test(condition, node) {
                Some(test) => self.asm.boolean(out.reg(), test),
                None => {
                    let no = self.asm.label();
                    self.branch(condition, node, true, no);
                    self.asm.finish_boolean(out.reg(), no);
                }
            },
            Op::Check(condition, truth) => {
                self.stress(node);
                let exit = self.exit(node, Reason::for_condition(condition));
                self.branch(condition, node, truth, exit);
            }

            Op::Load(rep, offset) => self.load(rep, out, self.field_of(node, offset)),
            Op::Store { offset, has_barrier } => {
                let place = self.field_of(node, offset);
                self.store(place, b, has_barrier, a);
            }
            Op::StoreFloat(offset) => {
                let place = self.field_of(node, offset);
                self.asm.store_double(place, b.float());
            }
            Op::ElementsAddress => self.asm.address(W64, out.reg(), field(a.reg(), FixedArray::SIZE)),
            Op::LoadElement(kind) => match (kind, self.element(node, 1 << kind.size_shift())) {
                (ElementsKind::Float32, place) => self.asm.load_single(out.float(), place),
                (_, place) if op.rep() == Rep::Int => self.asm.load_typed_int(kind, out.reg(), place),
                (_, place) => self.load(op.rep(), out, place),
            },
            Op::StoreElement { kind, has_barrier } => match (kind, self.element(node, 1 << kind.size_shift())) {
                (ElementsKind::Float32, place) => self.asm.store_single(place, c.float()),
                (_, place) if kind.is_double() && may_look_like_hole(self.graph[self.graph[node.id].inputs[2]].op) => {
                    self.asm.store_canonical(place, c.float())
                }
                (_, place) if kind.size_shift() == 3 => self.asm.store_double(place, c.float()),
                (_, place) if kind.is_typed() => self.asm.store_typed_int(kind, place, c.src()),
                (_, place) => self.store(place, c, has_barrier, a),
            },
            Op::ByteAddress => self.asm.add64(out.reg(), a.reg(), b.reg()),
            Op::CopyReversed(shift) => {
                let width = [W8, W16, W32, W64][usize::from(shift)];
                self.asm.load(width, TEMP, Mem::at(a.reg(), 0));
                self.asm.reverse_bytes(W64, TEMP);
                self.asm.sized_op(masm::Op::Shr, W64, TEMP, TEMP, 64 - (8 << shift));
                self.asm.store(width, Mem::at(b.reg(), 0), TEMP);
            }
            Op::CodeUnit => {
                let again = self.asm.here();
                let rope = self.asm.defer(move |asm| {
                    asm.call_rust_saving(Entry::Flatten, &[a.src()]);
                    asm.jump(again);
                });
                self.asm.load_code_unit(out.reg(), a.reg(), b.reg(), rope);
            }
            Op::CharacterString => self.asm.character_string(out.reg(), a.reg()),

            Op::Allocate(size) => {
                let idle = ALLOCATABLE.iter().copied().enumerate().filter(|(index, _)| node.idle >> index & 1 != 0);
                self.asm.allocate_clearing(out.reg(), size as i32, idle.map(|(_, reg)| reg).collect());
            }
            Op::Inner(offset) => self.asm.add(out.reg(), a.reg(), offset as i32),
            Op::Initialize(offset) => match b {
                Spot::Float(number) => self.asm.store_double(field(a.reg(), offset), number),
                _ => self.asm.store(W32, field(a.reg(), offset), b.src()),
            },
            Op::EnsureProperties(offset) => {
                let back = self.asm.label();
                let grow = self.asm.defer(move |asm| {
                    asm.mov(TEMP, a.src());
                    asm.call_stub(Stub::GrowProperties);
                    asm.jump(back);
                });
                self.asm.mov(TEMP, field(a.reg(), Object::STORE));
                self.asm.branch(is_smi(TEMP), grow);
                self.asm
                    .branch(below_eq(field(TEMP, Sequence::COUNT), (offset - PropertyArray::SIZE) as i32 / 2), grow);
                self.asm.bind(back);
            }
            Op::Migrate => {
                let (returned, done) = (self.add_point(node, Reason::Call), self.asm.label());
                self.asm.branch(is_smi(a.reg()), done);
                self.asm.mov(TEMP, shape_of(a.reg()));
                self.asm.rarely(shape_has(TEMP, ShapeFlags::DEPRECATED), move |asm| {
                    asm.call_rust_saving(Entry::Migrate, &[a.src()]);
                    asm.bind(returned);
                });
                self.asm.bind(done);
            }
            Op::CallSaving(entry) => {
                let returned = self.add_point(node, Reason::Call);
                self.asm.call_rust_saving(entry, &[a.src(), b.src()]);
                self.asm.bind(returned);
                self.asm.mov(out.reg(), TEMP);
            }
            Op::Call { target, registers } => self.call(node, target, registers.into()),
            Op::Return => {
                self.move_value(a, Spot::Reg(ACC));
                self.asm.leave_frame();
                self.asm.ret();
            }
            Op::Deoptimize(reason) => {
                let returned = self.add_point(node, reason);
                self.asm.call_stub(Stub::Deoptimize);
                self.asm.bind(returned);
            }
            Op::Poll => {
                let exit = self.exit(node, Reason::Debugger);
                self.asm.rarely(Asm::needs_interrupt(SP), move |asm| {
                    asm.serve_interrupt(0);
                    asm.branch(Asm::needs_interrupt(SP), exit);
                });
            }
            Op::Count(counter) => self.asm.count(counter),
            Op::Unreachable => self.asm.trap(),
            _ => unreachable!("{op:?} has no code of its own"),
        }
    }

    fn load(&mut self, rep: Rep, out: Spot, place: Mem) {
        match rep {
            Rep::Float => self.asm.load_double(out.float(), place),
            Rep::Raw => self.asm.mov64(out.reg(), place),
            _ => self.asm.mov(out.reg(), place),
        }
    }

    fn store(&mut self, place: Mem, value: Spot, has_barrier: bool, host: Spot) {
        self.asm.store(W32, place, value.src());
        match host {
            _ if !has_barrier => {}
            Spot::Reg(host) => self.asm.write_barrier(Some(host), place, value.src()),
            _ => self.asm.write_barrier(None, place, value.src()),
        }
    }

    /// Multiplies by a rounded-up reciprocal, and adds one if the dividend is negative.
    fn divide_by_constant(&mut self, out: Reg, dividend: Reg, divisor: u32, is_natural: bool) {
        let shift = 31 + divisor.next_power_of_two().trailing_zeros();
        self.asm.load_signed(W32, W64, out, dividend);
        self.asm.mov_word(TEMP, (1u64 << shift) / u64::from(divisor) + 1);
        self.asm.sized_op(masm::Op::Mul, W64, out, out, TEMP);
        self.asm.sized_op(masm::Op::Sar, W64, out, out, shift as i32);
        if !is_natural {
            self.asm.shr(TEMP, dividend, 31);
            self.asm.add(out, out, TEMP);
        }
    }

    fn call(&mut self, node: &'a Assigned, target: Target, register_count: usize) {
        let spots: Vec<Spot> = node.inputs.iter().map(|&location| self.spot(location)).collect();
        let (in_registers, on_stack) = spots.split_at(register_count);
        let mut pushed: Vec<Src> = on_stack.iter().map(|spot| spot.src()).collect();
        if !matches!(target, Target::RustWithList(_)) {
            pushed.reverse();
        }
        self.asm.push(&pushed);
        self.move_all(in_registers.iter().copied().zip([A1, A2, A3, A4].map(Spot::Reg)).collect());
        match target {
            Target::Stub(stub) => self.asm.call_stub(stub),
            Target::Rust(entry) => self.asm.call_rust(entry),
            Target::RustWithList(entry) => {
                self.asm.address(W64, A1, Mem::at(SP, pushed.len() as i32 * 8 - 8));
                self.asm.call_rust(entry);
            }
            Target::Runtime => {
                self.asm.entry_address(RUST_TARGET, Entry::CallRuntime);
                self.asm.call_stub(Stub::CallRustWithArguments);
            }
            Target::Function(function) => {
                let entry = self.asm.fixed_field(function, SharedFunction::ENTRY);
                self.asm.entry_point(TEMP, entry);
                self.asm.call_to(TEMP);
            }
        }
        let returned = self.add_point(node, Reason::Call);
        self.asm.bind(returned);
        if !pushed.is_empty() {
            self.asm.address(W64, SP, slot(-self.allocation.frame_size));
        }
    }
}
