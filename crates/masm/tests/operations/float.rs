use crate::machine::*;
use cutaway_masm::{Width::*, regs::*, *};

pub const DOUBLES: [f64; 12] =
    [0.0, -0.0, 0.1, 1.5, -2.5, -7.9, 2147483648.5, -1e15, 1e19, f64::MIN_POSITIVE, f64::NEG_INFINITY, f64::NAN];

#[test]
fn binary_operations() {
    use FloatOp::*;
    for op in [Add, Sub, Mul, Div] {
        for (turn, ((target, left), right)) in pairs(pairs(floats(), floats()), floats()).enumerate() {
            let trial = Trial::new((op, target, left, right), |masm, _| masm.float_op(op, target, left, right));
            for (a, b) in [(1.5, -0.1), (DOUBLES[turn % 12], DOUBLES[turn / 12 % 12])] {
                trial.check(
                    |it| [(left, a), (right, b)].into_iter().for_each(|(reg, value)| it.set_float(reg, value)),
                    |it| {
                        let (a, b) = (it.float(left), it.float(right));
                        it.set_float(target, [a + b, a - b, a * b, a / b][op as usize]);
                    },
                );
            }
        }
    }
}

#[test]
fn unary_operations() {
    use FloatUnary::*;
    let apply = |op, value: f64| match op {
        Abs => value.abs(),
        Negate => -value,
        Sqrt => value.sqrt(),
        Floor => value.floor(),
        Ceil => value.ceil(),
        Trunc => value.trunc(),
        Nearest => value.round_ties_even(),
        RoundToSingle => f64::from(value as f32),
    };
    for (target, source) in pairs(floats(), floats()) {
        Trial::new((target, source), |masm, _| masm.mov_float(target, source))
            .check(|_| {}, |it| it.set_float(target, it.float(source)));
        for op in [Abs, Negate, Sqrt, Floor, Ceil, Trunc, Nearest, RoundToSingle] {
            let trial = Trial::new((op, target, source), |masm, _| masm.float_unary(op, target, source));
            for value in DOUBLES {
                trial.check(|it| it.set_float(source, value), |it| it.set_float(target, apply(op, value)));
            }
        }
    }
}

#[test]
fn constants_loads_and_stores() {
    for (reg, value) in pairs(floats(), DOUBLES) {
        let constant = Trial::new((reg, value), |masm, _| masm.float_constant(reg, value)).overwriting(TEMP);
        constant.check(|_| {}, |it| it.set_float(reg, value));
    }
    for (reg, mem) in pairs(floats(), addresses()) {
        let (double, single) = (0.1_f64.to_bits(), u64::from(0.1_f32.to_bits()));
        let before_store = |it: &mut Machine| {
            it.set_float(reg, 0.1);
            it.aim(mem);
        };
        Trial::new((reg, mem), |masm, _| masm.load_double(reg, mem))
            .check(|it| it.set(mem, double), |it| it.set_float(reg, 0.1));
        Trial::new((reg, mem), |masm, _| masm.load_single(reg, mem))
            .check(|it| it.set(mem, single), |it| it.set_float(reg, 0.1_f32.into()));
        Trial::new((reg, mem), |masm, _| masm.store_double(mem, reg)).check(before_store, |it| it.store(W64, double));
        Trial::new((reg, mem), |masm, _| masm.store_single(mem, reg)).check(before_store, |it| it.store(W32, single));
        Trial::new((reg, mem), |masm, _| masm.load_vector(reg, mem))
            .on_vectors()
            .check(|it| it.aim(mem), |it| it.vectors[reg.number()] = it.memory);
        Trial::new((reg, mem), |masm, _| masm.store_vector(mem, reg))
            .check(before_store, |it| it.memory = it.vectors[reg.number()]);
    }
}

#[test]
fn conversions() {
    for (float, reg) in pairs(floats(), registers()) {
        let from_bits = Trial::new((float, reg), |masm, _| masm.bits_to_float(float, reg));
        from_bits.check(|_| {}, |it| it.set_float(float, f64::from_bits(it.get(reg))));
        let to_bits = Trial::new((float, reg), |masm, _| masm.float_to_bits(reg, float));
        to_bits.check(|_| {}, |it| it.set(reg, it.float(float).to_bits()));
        for width in [W32, W64] {
            let trial = Trial::new((width, float, reg), |masm, _| masm.int_to_float(width, float, reg));
            for word in WORDS {
                trial.check(|it| it.set(reg, word), |it| it.set_float(float, signed(width, word) as f64));
            }
        }
        let to_int = Trial::new((float, reg), |masm, _| masm.float_to_int(reg, float));
        let to_low_bits = || Trial::new((float, reg), |masm, too_large| masm.float_to_low_bits(reg, float, too_large));
        for value in DOUBLES {
            let prepare = |it: &mut Machine| it.set_float(float, value);
            let low_bits = |it: &mut Machine| it.set(reg, truncate(W32, value as i64 as u64));
            if value.abs() < 2e9 {
                to_int.check(prepare, low_bits);
            }
            if value.abs() < 9e18 {
                to_low_bits().check(prepare, low_bits);
            } else if value.is_nan() {
                let zero_or_jump = Trial::new((float, reg), |masm, jumped| {
                    masm.float_to_low_bits(reg, float, jumped);
                    masm.branch(eq(reg, 0), jumped);
                });
                zero_or_jump.overwriting(reg).check(prepare, |it| it.jumped = true);
            } else {
                to_low_bits().overwriting(reg).check(prepare, |it| it.jumped = true);
            }
        }
    }
}

fn each_lane(op: VectorOp, lane: Width, a: u128, b: u128) -> u128 {
    (0..u128::BITS).step_by(8 * lane as usize).fold(0, |all, shift| {
        let [a, b] = [a, b].map(|vector| signed(lane, (vector >> shift) as u64));
        let result = match op {
            VectorOp::And => a & b,
            VectorOp::Or => a | b,
            VectorOp::Add => a + b,
            VectorOp::Equal => -i64::from(a == b),
            VectorOp::Greater => -i64::from(a > b),
        };
        all | u128::from(truncate(lane, result as u64)) << shift
    })
}

#[test]
fn vector_operations() {
    use VectorOp::*;
    const A: u128 = 0x00ff_7f80_1234_8000_7fff_0001_abcd_ffff;
    const B: u128 = 0x0001_807f_1234_7fff_8000_0002_ab00_ffff;
    for ((op, lane), (target, other)) in pairs([And, Or, Add, Equal, Greater], [W8, W16])
        .flat_map(|op| pairs([op], Vec::from_iter(pairs(floats(), floats()))))
    {
        let prepare = |it: &mut Machine| (it.vectors[target.number()], it.vectors[other.number()]) = (B, A);
        Trial::new((op, lane, target, other), |masm, _| masm.vector_op(op, lane, target, other)).on_vectors().check(
            prepare,
            |it| {
                it.vectors[target.number()] = each_lane(op, lane, it.vectors[target.number()], A);
            },
        );
        for mem in addresses().step_by(3) {
            Trial::new((op, lane, target, other, mem), |masm, _| masm.vector_op_constant(op, lane, target, other, mem))
                .on_vectors()
                .check(
                    |it| {
                        (it.vectors[other.number()], it.memory) = (A, B);
                        it.aim(mem);
                    },
                    |it| it.vectors[target.number()] = each_lane(op, lane, A, B),
                );
        }
    }
    for (target, source) in pairs(registers(), floats()) {
        Trial::new((target, source), |masm, _| masm.vector_signs(target, source))
            .check(|it| it.vectors[source.number()] = A, |it| it.set(target, 0b0101_0010_0100_1111));
    }
}
