//! Numbers between their tagged and their machine forms.

use cutaway_layout::{DoubleArray, ElementsKind, HeapNumber};

use super::*;

impl Asm {
    /// Jumps unless the value is a number.
    pub fn number_to_float(&mut self, target: FReg, value: Reg, not_number: Option<Label>) {
        let [smi, done] = self.labels();
        self.branch(is_smi(value), smi);
        not_number.inspect(|&label| self.branch(!is_kind(value, Kind::HeapNumber), label));
        self.load_double(target, field(value, HeapNumber::NUMBER));
        self.jump(done);
        self.bind(smi);
        self.sar(TEMP, value, 1);
        self.int_to_float(W32, target, TEMP);
        self.bind(done);
    }

    /// Jumps unless the double is a 32-bit integer. With `keeps_sign`, -0 is not.
    pub fn float_to_exact_int(&mut self, target: Reg, source: FReg, keeps_sign: bool, inexact: Label) {
        self.float_to_int(target, source);
        self.int_to_float(W32, FLOAT_TEMP, target);
        self.branch(!compare_floats(FLOAT_TEMP, FloatCond::Eq, source), inexact);
        if keeps_sign {
            self.rarely(eq(target, 0), move |asm| {
                asm.float_to_bits(TEMP, source);
                asm.branch(ne(TEMP, 0).wide(), inexact);
            });
        }
    }

    /// The specification's ToInt32. `source` may be `FLOAT_TEMP`; `target` is not `TEMP`.
    pub fn truncate_float(&mut self, target: Reg, source: FReg) {
        let back = self.label();
        let huge = self.defer(move |asm| {
            // The result is the significand shifted by what the exponent has beyond it: 11 or more.
            const UNIT_EXPONENT: i32 = 1075;
            let count = if target == S0 { S1 } else { S0 };
            asm.push(&[count.into()]);
            asm.float_to_bits(target, source);
            asm.sized_op(Op::Shr, W64, count, target, 52);
            asm.and(count, count, 0x7ff);
            asm.sub(count, count, UNIT_EXPONENT);
            asm.when(lt(target, 0).wide(), |asm| asm.negate(target, target));
            asm.shl(target, target, count);
            asm.when(ge(count, 32), |asm| asm.mov(target, 0));
            asm.pop(&[count]);
            asm.jump(back);
        });
        self.float_to_low_bits(target, source, huge);
        self.bind(back);
    }

    /// ToInt32 of a tagged value. Jumps unless it is a number, with `value` unchanged.
    pub fn truncate_number(&mut self, target: Reg, value: Reg, not_number: Option<Label>) {
        let back = self.label();
        let boxed = self.defer(move |asm| {
            not_number.inspect(|&label| asm.branch(!is_kind(value, Kind::HeapNumber), label));
            asm.load_double(FLOAT_TEMP, field(value, HeapNumber::NUMBER));
            asm.truncate_float(target, FLOAT_TEMP);
            asm.jump(back);
        });
        self.branch(!is_smi(value), boxed);
        self.sar(target, value, 1);
        self.bind(back);
    }

    /// A new heap number.
    pub fn box_float(&mut self, target: Reg, source: FReg) {
        self.allocate(target, HeapNumber::SIZE as i32);
        self.store(W32, shape_of(target), shape_word(Kind::HeapNumber));
        self.store_double(field(target, HeapNumber::NUMBER), source);
    }

    /// A Smi if the number is one, otherwise a new heap number.
    pub fn tag_float(&mut self, target: Reg, source: FReg) {
        let [boxed, done] = self.labels();
        self.float_to_exact_int(target, source, true, boxed);
        self.checked(Op::Add, target, target, target, boxed);
        self.jump(done);
        self.bind(boxed);
        self.box_float(target, source);
        self.bind(done);
    }

    /// The same for a 32-bit integer.
    pub fn tag_int(&mut self, target: Reg, source: Reg, is_unsigned: bool) {
        let back = self.label();
        let boxed = self.defer(move |asm| {
            asm.int_to_float(if is_unsigned { W64 } else { W32 }, FLOAT_TEMP, source);
            asm.box_float(target, FLOAT_TEMP);
            asm.jump(back);
        });
        if is_unsigned {
            self.branch(above(source, Value::MAX_SMI), boxed);
            self.shl(target, source, 1);
        } else {
            self.checked(Op::Add, target, source, source, boxed);
        }
        self.bind(back);
    }

    /// Stores an element of a double array, where no NaN may look like the hole.
    pub fn store_canonical(&mut self, place: Mem, source: FReg) {
        self.store_double(place, source);
        self.rarely(compare_floats(source, FloatCond::Unordered, source), move |asm| {
            asm.store(W32, place, 0);
            asm.store(W32, place.plus(4), (f64::NAN.to_bits() >> 32) as i32);
        });
    }

    pub fn is_double_hole(place: Mem) -> Test {
        eq(place.plus(4), DoubleArray::HOLE_HALF as i32)
    }

    /// Loads an element of a typed array of integers.
    pub fn load_typed_int(&mut self, kind: ElementsKind, target: Reg, place: Mem) {
        let width = [W8, W16, W32][usize::from(kind.size_shift())];
        match kind {
            ElementsKind::Int8 | ElementsKind::Int16 => self.load_signed(width, W32, target, place),
            _ => self.load(width, target, place),
        }
    }

    pub fn store_typed_int(&mut self, kind: ElementsKind, place: Mem, source: impl Into<Src>) {
        self.store([W8, W16, W32][usize::from(kind.size_shift())], place, source);
    }

    /// Limits a 32-bit integer to a byte's range.
    pub fn clamp_int(&mut self, target: Reg, source: Reg) {
        self.place(target, source);
        self.rarely(above(target, 255), move |asm| asm.select(lt(target, 0), target, 0, 255));
    }

    /// ToUint8Clamp.
    pub fn clamp_float(&mut self, target: Reg, source: FReg) {
        let done = self.label();
        self.float_constant(FLOAT_TEMP, 255.0);
        self.mov(target, 255);
        self.branch(compare_floats(FLOAT_TEMP, FloatCond::Le, source), done);
        self.float_constant(FLOAT_TEMP, 0.0);
        self.mov(target, 0);
        self.branch(!compare_floats(FLOAT_TEMP, FloatCond::Lt, source), done);
        self.float_unary(FloatUnary::Nearest, FLOAT_TEMP, source);
        self.float_to_int(target, FLOAT_TEMP);
        self.bind(done);
    }

    /// Multiplies 32-bit integers. Jumps on overflow and on -0. `target` is neither operand.
    pub fn exact_multiply(&mut self, target: Reg, left: Reg, right: Src, inexact: Label) {
        self.checked(Op::Mul, target, left, right, inexact);
        if !matches!(right, Src::Imm(1..)) {
            self.rarely(eq(target, 0), move |asm| {
                asm.or(TEMP, left, right);
                asm.branch(lt(TEMP, 0), inexact);
            });
        }
    }
}
