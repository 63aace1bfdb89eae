//! Seeded programs, in which operations follow one another and jumps of every length cross.

use crate::{control::*, integer::apply, machine::*};
use cutaway_masm::{Op::*, Width::*, regs::*, *};
use fastrand::Rng;

/// Counts the jumps backward that a program may still take.
const FUEL: Reg = FP;

#[derive(Clone, Copy, Debug)]
enum Step {
    Constant(Reg, u64),
    Operation(Op, Width, Reg, Reg, Src),
    Select(Test, Reg, Src, Src),
    Align(u32),
    /// To the step of this index.
    Forward(Test, usize),
    Backward(usize),
}

fn word(rng: &mut Rng) -> u64 {
    if rng.bool() { rng.choice(WORDS).unwrap() } else { (rng.i64(..) >> rng.u32(..64)) as u64 }
}

fn step(rng: &mut Rng, index: usize, length: usize) -> Step {
    let [target, left, a, b] = [(); 4].map(|()| *rng.choice(Cpu::NATIVE.allocatable).unwrap());
    let [right, other] = [a, b].map(|reg| if rng.bool() { Src::Reg(reg) } else { Src::Imm(word(rng) as i32) });
    let width = rng.choice([W32, W64]).unwrap();
    let test = compare(left, rng.choice(CONDITIONS).unwrap(), right).sized(width);
    match rng.u32(..16) {
        0 | 1 => Step::Constant(target, word(rng)),
        2 | 3 => Step::Select(test, target, right, other),
        4 => Step::Align(1 << rng.u32(..6)),
        5 | 6 => Step::Forward(test, length.min(index + rng.usize(1..50))),
        7 => Step::Backward(index.saturating_sub(rng.usize(..50))),
        _ => {
            let op = rng.choice([Add, Sub, Mul, And, Or, Xor, Shl, Shr, Sar, Ror]).unwrap();
            Step::Operation(op, width, target, left, right)
        }
    }
}

fn emit(masm: &mut Masm, steps: &[Step]) {
    let labels: Vec<Label> = (0..=steps.len()).map(|_| masm.label()).collect();
    for (index, &step) in steps.iter().enumerate() {
        masm.bind(labels[index]);
        match step {
            Step::Constant(target, word) => masm.mov_word(target, word),
            Step::Operation(op, width, target, left, right) => masm.sized_op(op, width, target, left, right),
            Step::Select(test, target, yes, no) => masm.select(test, target, yes, no),
            Step::Align(bytes) => masm.align(bytes as _),
            Step::Forward(test, to) => masm.branch(test, labels[to]),
            Step::Backward(to) => {
                masm.branch(eq(FUEL, 0), labels[index + 1]);
                masm.sized_op(Sub, W64, FUEL, FUEL, Src::Imm(1));
                masm.jump(labels[to]);
            }
        }
    }
    masm.bind(labels[steps.len()]);
}

fn interpret(it: &mut Machine, steps: &[Step]) {
    let mut next = 0;
    while let Some(&step) = steps.get(next) {
        next += 1;
        match step {
            Step::Constant(target, word) => it.set(target, word),
            Step::Operation(op, width, target, left, right) => {
                it.set(target, apply(op, width, it.get(left), it.get(right)))
            }
            Step::Select(test, target, yes, no) => {
                it.set(target, truncate(W32, it.get(if holds(test, it) { yes } else { no })))
            }
            Step::Forward(test, to) if holds(test, it) => next = to,
            Step::Backward(to) if it.get(FUEL) > 0 => {
                it.set(FUEL, it.get(FUEL) - 1);
                next = to;
            }
            Step::Align(_) | Step::Forward(..) | Step::Backward(_) => {}
        }
    }
}

#[test]
fn random_programs_do_as_their_model() {
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let length = rng.usize(1..150);
        let steps: Vec<Step> = (0..length).map(|index| step(&mut rng, index, length)).collect();
        let trial = Trial::new((seed, &steps), |masm, _| emit(masm, &steps)).overwriting(TEMP);
        for fuel in [0, 3, 10] {
            let words = Vec::from_iter(allocatable().map(|reg| (reg, word(&mut rng))));
            let prepare = |it: &mut Machine| {
                words.iter().copied().chain([(FUEL, fuel)]).for_each(|(reg, word)| it.set(reg, word))
            };
            trial.check(prepare, |it| interpret(it, &steps));
        }
    }
}
