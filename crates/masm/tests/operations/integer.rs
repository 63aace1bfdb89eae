use crate::machine::*;
use cutaway_masm::{Op::*, Width::*, regs::*, *};

pub fn apply(op: Op, width: Width, a: u64, b: u64) -> u64 {
    let (a, count) = (truncate(width, a), b as u32 % (8 * width as u32));
    let result = match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << count,
        Shr => a >> count,
        Sar => (signed(width, a) >> count) as u64,
        Ror if width == W32 => (a as u32).rotate_right(count).into(),
        Ror => a.rotate_right(count),
    };
    truncate(width, result)
}

fn operand_triples() -> impl Iterator<Item = (Reg, Reg, Src)> {
    pairs(pairs(registers(), registers()), sources()).map(|((target, left), right)| (target, left, right))
}

fn prepare(left: impl Into<Src> + Copy, right: impl Into<Src> + Copy, (a, b): (u64, u64)) -> impl Fn(&mut Machine) {
    move |machine| {
        machine.set(left, a);
        machine.set(right, b);
    }
}

#[test]
fn binary_operations() {
    for (op, width) in pairs([Add, Sub, Mul, And, Or, Xor, Shl, Shr, Sar, Ror], [W32, W64]) {
        for (turn, (target, left, right)) in operand_triples().enumerate() {
            let needs_temp = matches!(op, Shl | Shr | Sar | Ror) && !matches!(right, Src::Imm(_));
            if needs_temp && right.uses(TEMP) {
                continue;
            }
            let trial =
                Trial::new((op, width, target, left, right), |masm, _| masm.sized_op(op, width, target, left, right))
                    .overwriting((needs_temp && target != TEMP).then_some(TEMP));
            for values in some_pairs(turn) {
                trial.check(prepare(left, right, values), |it| {
                    it.set(target, apply(op, width, it.get(left), it.get(right)))
                });
            }
        }
    }
}

#[test]
fn checked_operations_keep_their_operands_on_overflow() {
    for op in [Add, Sub, Mul] {
        let triples =
            operand_triples().filter(|&(target, left, right)| target != TEMP && left != TEMP && !right.uses(TEMP));
        for (turn, (target, left, right)) in triples.enumerate() {
            let is_operand = target == left || right.uses(target);
            let trial = Trial::new((op, target, left, right), |masm, overflow| {
                let [undefined, done] = masm.labels();
                masm.checked(op, target, left, right, if is_operand { overflow } else { undefined });
                masm.jump(done);
                masm.bind(undefined);
                masm.mov(target, 0);
                masm.jump(overflow);
                masm.bind(done);
            })
            .overwriting(TEMP);
            for (a, b) in some_pairs(turn) {
                trial.check(prepare(left, right, (truncate(W32, a), truncate(W32, b))), |it| {
                    let exact = apply(op, W64, signed(W32, it.get(left)) as u64, signed(W32, it.get(right)) as u64);
                    match i32::try_from(exact as i64) {
                        Ok(_) => it.set(target, truncate(W32, exact)),
                        Err(_) if is_operand => it.jumped = true,
                        Err(_) => (it.jumped, it.words[target.number()]) = (true, 0),
                    }
                });
            }
        }
    }
}

#[test]
fn divisions() {
    use Division::*;
    for division in [Quotient, Remainder, UnsignedQuotient, UnsignedRemainder] {
        for (turn, ((target, left), right)) in pairs(pairs(registers(), registers()), registers()).enumerate() {
            if left == TEMP {
                continue;
            }
            let trial =
                Trial::new((division, target, left, right), |masm, _| masm.divide(division, target, left, right))
                    .overwriting((target != TEMP).then_some(TEMP));
            for values in some_pairs(turn).filter(|&(a, b)| (a as i32).checked_div(b as i32).is_some()) {
                trial.check(prepare(left, right, values), |it| {
                    let (a, b) = (it.get(left) as u32, it.get(right) as u32);
                    let result = match division {
                        Quotient => (a as i32 / b as i32) as u32,
                        Remainder => (a as i32 % b as i32) as u32,
                        UnsignedQuotient => a / b,
                        UnsignedRemainder => a % b,
                    };
                    it.set(target, result.into());
                });
            }
        }
    }
}

#[test]
fn unary_operations() {
    for (target, source) in pairs(registers(), registers()) {
        let negate = Trial::new(("negate", target, source), |masm, _| masm.negate(target, source));
        let trailing = Trial::new(("trailing", target, source), |masm, _| masm.trailing_zeros(target, source));
        let leading =
            Trial::new(("leading", target, source), |masm, _| masm.leading_zeros(target, source)).overwriting(TEMP);
        for word in WORDS {
            let (low, prepare) = (word as u32, |it: &mut Machine| it.set(source, word));
            negate.check(prepare, |it| it.set(target, low.wrapping_neg().into()));
            leading.check(prepare, |it| it.set(target, low.leading_zeros().into()));
            if low != 0 {
                trailing.check(prepare, |it| it.set(target, low.trailing_zeros().into()));
            }
        }
    }
}

#[test]
fn reversed_bytes() {
    for (reg, word) in pairs(registers(), WORDS) {
        for (width, reversed) in [(W32, (word as u32).swap_bytes().into()), (W64, word.swap_bytes())] {
            let trial = Trial::new((width, reg), |masm, _| masm.reverse_bytes(width, reg));
            trial.check(|it| it.set(reg, word), |it| it.set(reg, reversed));
        }
    }
}

#[test]
fn moves_and_loads() {
    for (target, word) in pairs(registers(), WORDS) {
        Trial::new((target, word), |masm, _| masm.mov_word(target, word)).check(|_| {}, |it| it.set(target, word));
    }
    for ((target, source), width) in pairs(pairs(registers(), sources()), WIDTHS) {
        if matches!((width, source), (W8 | W16, Src::Imm(_))) {
            continue;
        }
        let trial = Trial::new((width, target, source), |masm, _| masm.load(width, target, source));
        for word in WORDS {
            trial.check(|it| it.set(source, word), |it| it.set(target, truncate(width, it.get(source))));
        }
        for to in [W32, W64].into_iter().filter(|&to| to as u32 >= width as u32 && !matches!(source, Src::Imm(_))) {
            let trial = Trial::new((width, to, target, source), |masm, _| masm.load_signed(width, to, target, source));
            for word in WORDS {
                trial.check(|it| it.set(source, word), |it| it.set(target, truncate(to, signed(width, word) as u64)));
            }
        }
    }
}

#[test]
fn addresses_are_computed() {
    for ((target, mem), width) in pairs(pairs(registers(), addresses()), [W32, W64]) {
        Trial::new((width, target, mem), |masm, _| masm.address(width, target, mem)).check(
            |_| {},
            |it| {
                let scaled = mem.index.map_or(0, |index| it.get(index) << mem.shift);
                it.set(target, apply(Add, width, it.get(mem.base).wrapping_add(scaled), mem.offset as u64));
            },
        );
    }
}

#[test]
fn loads_reach_every_size_of_offset() {
    let offsets =
        (0..31).flat_map(|bit| [-8, -1, 0, 1, 8, 300].map(|beside| (1 << bit) + beside)).flat_map(|at| [at, -at]);
    for (offset, width) in pairs(offsets.chain([i32::MIN, i32::MAX]), WIDTHS) {
        for mem in (0..4).map(|shift| Mem::indexed(BASE, TEMP, shift, offset)).chain([Mem::at(BASE, offset)]) {
            Trial::new((width, mem), |masm, _| masm.load(width, RESULT, mem))
                .check(|it| it.set(mem, WORDS[8]), |it| it.set(RESULT, truncate(width, WORDS[8])));
        }
    }
}

#[test]
fn stores_and_changes_in_memory() {
    let values = sources().filter(|source| !matches!(source, Src::Mem(_)));
    for (turn, (mem, source)) in pairs(addresses(), values).enumerate() {
        for width in WIDTHS {
            let store = Trial::new((width, mem, source), |masm, _| masm.store(width, mem, source));
            some_pairs(turn)
                .for_each(|values| store.check(prepare(source, mem, values), |it| it.store(width, it.get(source))));
            for op in [Add, Sub, And, Or, Xor] {
                let modify = Trial::new((op, width, mem, source), |masm, _| masm.modify(op, width, mem, source));
                for values in some_pairs(turn) {
                    modify.check(prepare(source, mem, values), |it| {
                        it.store(width, apply(op, width, it.get(mem), it.get(source)))
                    });
                }
            }
        }
        let count_down = Trial::new((mem, source), |masm, negative| masm.count_down(mem, source, negative));
        for values in some_pairs(turn) {
            count_down.check(prepare(source, mem, values), |it| {
                it.store(W32, apply(Sub, W32, it.get(mem), it.get(source)));
                it.jumped = signed(W32, it.get(mem)) < 0;
            });
        }
    }
}
