use crate::{float::DOUBLES, machine::*};
use cutaway_masm::{Cond::*, Width::*, regs::*, *};

pub const CONDITIONS: [Cond; 10] = [Eq, Ne, Lt, Ge, Le, Gt, Below, AboveEq, BelowEq, Above];

pub fn holds(test: Test, machine: &Machine) -> bool {
    match test {
        Test::Compare { cond, width, left, right } => {
            let [a, b] = [left, right].map(|operand| signed(width, machine.get(operand)));
            let (x, y) = (a as u64, b as u64);
            [a == b, a != b, a < b, a >= b, a <= b, a > b, x < y, x >= y, x <= y, x > y][cond as usize]
        }
        Test::Bits { any_set, width, value, mask } => {
            (truncate(width, machine.get(value) & machine.get(mask)) != 0) == any_set
        }
        Test::Float { cond, holds, left, right } => {
            let (a, b) = (machine.float(left), machine.float(right));
            [a == b, a < b, a <= b, a.is_nan() || b.is_nan()][cond as usize] == holds
        }
    }
}

fn float_tests(left: FReg, right: FReg) -> impl Iterator<Item = Test> {
    let conditions = [FloatCond::Eq, FloatCond::Lt, FloatCond::Le, FloatCond::Unordered];
    conditions.into_iter().map(move |cond| compare_floats(left, cond, right)).flat_map(|test| [test, !test])
}

#[test]
fn integer_branches() {
    for (turn, (left, right)) in pairs(sources(), sources()).enumerate() {
        if matches!((left, right), (Src::Imm(_), Src::Imm(_)) | (Src::Mem(_), Src::Mem(_))) {
            continue;
        }
        let bits = [any_bits(left, right), no_bits(left, right)];
        for (test, width) in pairs(CONDITIONS.map(|cond| compare(left, cond, right)).into_iter().chain(bits), WIDTHS) {
            let test = test.sized(width);
            let trial = Trial::new(test, |masm, target| masm.branch(test, target));
            for (a, b) in some_pairs(turn).chain([(WORDS[turn % 12], WORDS[turn % 12])]) {
                let mut operands = [(left, a), (right, b)];
                operands.sort_by_key(|(operand, _)| matches!(operand, Src::Mem(_)));
                trial.check(
                    |it| operands.iter().for_each(|&(operand, word)| it.set(operand, word)),
                    |it| it.jumped = holds(test, it),
                );
            }
        }
    }
}

#[test]
fn conditions_negate_and_swap() {
    for (cond, (a, b)) in pairs(CONDITIONS, Vec::from_iter(pairs(IMMEDIATES, IMMEDIATES))) {
        assert_eq!(cond.negated().holds(a, b), !cond.holds(a, b));
        assert_eq!(cond.swapped().holds(b, a), cond.holds(a, b));
    }
}

#[test]
fn float_branches_and_selections() {
    for ((left, right), target) in pairs(floats(), floats()).zip(allocatable().cycle()) {
        for test in float_tests(left, right) {
            let branch = Trial::new(test, |masm, target| masm.branch(test, target));
            let select = Trial::new((test, target), |masm, _| masm.select(test, target, 7, 0)).overwriting(TEMP);
            for (a, b) in pairs([0.0, 1.5, f64::NAN], DOUBLES) {
                let prepare = |it: &mut Machine| {
                    [(left, a), (right, b)].into_iter().for_each(|(reg, value)| it.set_float(reg, value))
                };
                branch.check(prepare, |it| it.jumped = holds(test, it));
                select.check(prepare, |it| it.set(target, if holds(test, it) { 7 } else { 0 }));
            }
        }
    }
}

#[test]
fn selections() {
    let values = sources().filter(|source| !source.uses(TEMP));
    for (turn, (target, (if_true, if_false))) in
        pairs(allocatable(), Vec::from_iter(pairs(values.clone(), values))).enumerate()
    {
        if matches!((if_true, if_false), (Src::Mem(_), Src::Mem(_))) {
            continue;
        }
        let test = compare(TEMP, CONDITIONS[turn % 10], target);
        let trial =
            Trial::new((test, target, if_true, if_false), |masm, _| masm.select(test, target, if_true, if_false))
                .overwriting(TEMP);
        for word in WORDS {
            trial.check(
                |it| {
                    it.set(TEMP, word);
                    for operand in [if_true, if_false] {
                        if let Src::Mem(mem) = operand {
                            it.aim(mem);
                        }
                    }
                },
                |it| it.set(target, truncate(W32, it.get(if holds(test, it) { if_true } else { if_false }))),
            );
        }
    }
}

#[test]
fn jump_tables() {
    for index in registers().filter(|&reg| reg != TEMP) {
        let trial = Trial::new(index, |masm, _| {
            let [before, near, far, table, done] = masm.labels();
            let case = |masm: &mut Masm, label, value| {
                masm.bind(label);
                masm.mov(index, value);
                masm.jump(done);
                masm.data(&[0; 200]);
            };
            masm.jump(table);
            case(masm, before, 10);
            masm.bind(table);
            masm.jump_table(index, &[before, near, far]);
            case(masm, near, 11);
            case(masm, far, 12);
            masm.bind(done);
        })
        .overwriting(TEMP);
        (0..3).for_each(|case| trial.check(|it| it.set(index, case), |it| it.set(index, 10 + case)));
    }
}

#[test]
fn branches_cross_megabytes() {
    let tests = [any_bits(RESULT, 1), ne(RESULT, 0), above(RESULT, 0)];
    for (test, gap) in pairs(tests, [40 << 10, 3 << 20]) {
        let trial = Trial::new((test, gap), |masm, taken| {
            let [back, far, done] = masm.labels();
            masm.label_address(TEMP, far);
            masm.jump_to(TEMP);
            masm.bind(back);
            masm.branch(test, taken);
            masm.jump(done);
            masm.data(&vec![0; gap]);
            masm.bind(far);
            masm.branch(test, back);
            masm.bind(done);
        })
        .overwriting(TEMP);
        (0..2).for_each(|word| trial.check(|it| it.set(RESULT, word), |it| it.jumped = word == 1));
    }
}

#[test]
fn c_functions_are_called_and_code_is_one() {
    extern "C" fn digits(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) -> u64 {
        [a, b, c, d, e, f].into_iter().fold(0, |number, digit| number * 10 + digit)
    }
    let mut masm = Masm::for_this_cpu();
    let increment = masm.label();
    masm.enter_from_c();
    masm.call_without_frame(increment);
    masm.enter_frame();
    masm.mov_word(TEMP, digits as *const () as u64);
    masm.call_c(TEMP);
    masm.leave_frame();
    masm.ret();
    masm.bind(increment);
    ARGS.into_iter().for_each(|reg| masm.add64(reg, reg, 1));
    masm.ret();
    let code = Code::new(&masm.finish().bytes).unwrap();
    // SAFETY: the code is such a function.
    let function =
        unsafe { std::mem::transmute::<usize, extern "C" fn(u64, u64, u64, u64, u64, u64) -> u64>(code.address()) };
    assert_eq!(function(1, 2, 3, 4, 5, 6), 234_567);
}

#[test]
fn calls_and_indirect_jumps() {
    for (reg, through_memory) in pairs(allocatable(), [false, true]) {
        let (mem, counter) = (Mem::at(BASE, 8), TEMP);
        let load = |masm: &mut Masm, label| {
            masm.label_address(reg, label);
            masm.store(W64, mem, reg);
            if through_memory { Src::Mem(mem) } else { Src::Reg(reg) }
        };
        let trial = Trial::new((reg, through_memory), |masm, _| {
            let [function, done] = masm.labels();
            masm.call(function);
            let address = load(masm, function);
            masm.call_to(address);
            let address = load(masm, done);
            masm.jump_to(address);
            masm.trap();
            masm.bind(function);
            masm.take_return_address(reg);
            masm.give_return_address(reg);
            masm.enter_frame();
            masm.push(&[counter.into()]);
            masm.add(counter, counter, 1);
            masm.leave_frame();
            masm.ret();
            masm.bind(done);
            masm.store(W64, mem, 0);
        });
        trial.overwriting(reg).check(
            |it| [Src::Reg(counter), mem.into()].into_iter().for_each(|place| it.set(place, 0)),
            |it| it.set(counter, 2),
        );
    }
}

#[test]
fn pushes_and_pops() {
    for (target, source) in pairs(registers(), sources()) {
        let trial = Trial::new((target, source), |masm, _| {
            masm.push(&[source]);
            masm.pop(&[target]);
        });
        trial.check(|it| it.set(source, WORDS[8]), |it| it.set(target, it.get(source)));
    }
}

#[test]
fn the_stack_pointer_is_an_operand() {
    for (target, other) in pairs(registers(), registers()).filter(|(target, other)| target != other) {
        let trial = Trial::new((target, other), |masm, _| {
            masm.add64(target, other, SP);
            masm.sub64(target, target, SP);
            masm.add64(other, SP, target);
            masm.sub64(other, other, SP);
        });
        trial.check(|_| {}, |it| it.set(target, it.get(other)));
    }
}

#[test]
fn freeing_code_leaves_other_code_intact() {
    let make = |index: usize| (index, Code::new(&vec![index as u8; 1 + index * 37 % 500]).unwrap());
    let mut live: Vec<_> = (0..300).map(make).collect();
    live.retain(|(index, _)| index % 3 == 0);
    live.extend((300..600).map(make));
    for (index, code) in live {
        assert_eq!(code.bytes(), vec![index as u8; 1 + index * 37 % 500]);
    }
}
