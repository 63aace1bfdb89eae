//! Operators on what the inline code for Smis declined. Each takes the left operand, the right one and the site.

use cutaway_bytecode::Opcode;
use cutaway_layout::feedback::{SiteRef, operands};
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use super::{Stubs, strings};
use crate::asm::*;

const LEFT: Reg = A1;
const RIGHT: Reg = A2;
const SITE: Reg = A3;

pub(super) fn define(stubs: &mut Stubs) {
    use Opcode as O;
    let finish_float = stubs.define_inner("FloatResult", |asm| {
        note_number(asm, F0, operands::WIDE_RESULT);
        asm.tag_float(ACC, F0);
        asm.ret();
    });
    for (stub, opcode, op) in [
        (Stub::Add, O::Add, FloatOp::Add),
        (Stub::Sub, O::Sub, FloatOp::Sub),
        (Stub::Mul, O::Mul, FloatOp::Mul),
        (Stub::Div, O::Div, FloatOp::Div),
        (Stub::Inc, O::Inc, FloatOp::Add),
        (Stub::Dec, O::Dec, FloatOp::Sub),
        (Stub::Negate, O::Negate, FloatOp::Mul),
        (Stub::ToNumber, O::ToNumber, FloatOp::Mul),
        (Stub::ToNumeric, O::ToNumeric, FloatOp::Mul),
    ] {
        stubs.define(stub, |asm| {
            match opcode {
                O::Negate => asm.constant(RIGHT, Value::smi(-1)),
                O::Inc | O::Dec | O::ToNumber | O::ToNumeric => asm.constant(RIGHT, Value::smi(1)),
                _ => {}
            }
            let slow = to_rust(asm, Entry::Arithmetic, opcode);
            let other = if opcode == O::Add { asm.defer(move |asm| add_strings(asm, slow)) } else { slow };
            load_floats(asm, other);
            asm.float_op(op, F0, F0, F1);
            asm.jump(finish_float);
        });
    }
    for (stub, opcode, entry) in [(Stub::Mod, O::Mod, Entry::FloatMod), (Stub::Exp, O::Exp, Entry::FloatPow)] {
        stubs.define(stub, |asm| {
            let slow = to_rust(asm, Entry::Arithmetic, opcode);
            load_floats(asm, slow);
            asm.mov(S2, SITE);
            asm.call_pure(entry);
            asm.mov(SITE, S2);
            asm.jump(finish_float);
        });
    }
    for (stub, opcode, op) in [
        (Stub::BitwiseOr, O::BitwiseOr, Op::Or),
        (Stub::BitwiseXor, O::BitwiseXor, Op::Xor),
        (Stub::BitwiseAnd, O::BitwiseAnd, Op::And),
        (Stub::ShiftLeft, O::ShiftLeft, Op::Shl),
        (Stub::ShiftRight, O::ShiftRight, Op::Sar),
        (Stub::ShiftRightLogical, O::ShiftRightLogical, Op::Shr),
        (Stub::BitwiseNot, O::BitwiseNot, Op::Xor),
    ] {
        stubs.define(stub, |asm| bitwise(asm, opcode, op));
    }
    for (stub, opcode, cond, is_swapped) in [
        (Stub::LessThan, O::TestLessThan, FloatCond::Lt, false),
        (Stub::GreaterThan, O::TestGreaterThan, FloatCond::Lt, true),
        (Stub::LessThanOrEqual, O::TestLessThanOrEqual, FloatCond::Le, false),
        (Stub::GreaterThanOrEqual, O::TestGreaterThanOrEqual, FloatCond::Le, true),
    ] {
        stubs.define(stub, |asm| {
            let slow = to_rust(asm, Entry::Compare, opcode);
            let not_numbers = asm.defer(move |asm| {
                strings::first_difference(asm, slow);
                note(asm, operands::STRING);
                let (a, b) = if is_swapped { (S1, S0) } else { (S0, S1) };
                asm.boolean(ACC, if cond == FloatCond::Lt { lt(a, b) } else { le(a, b) });
                asm.ret();
            });
            load_floats(asm, not_numbers);
            asm.boolean(ACC, if is_swapped { compare_floats(F1, cond, F0) } else { compare_floats(F0, cond, F1) });
            asm.ret();
        });
    }
    stubs.define(Stub::Equal, |asm| equality(asm, O::TestEqual));
    stubs.define(Stub::StrictEqual, |asm| equality(asm, O::TestEqualStrict));
    stubs.define(Stub::TypeOf, type_of);
}

fn note(asm: &mut Asm, flags: impl Into<Src>) {
    asm.modify(Op::Or, W32, field(SITE, SiteRef::STRONG), flags);
}

fn note_number(asm: &mut Asm, number: FReg, if_inexact: i32) {
    let [inexact, wide, done] = asm.labels();
    // Once a site has seen a fraction there is nothing more to learn.
    asm.branch(any_bits(field(SITE, SiteRef::STRONG), operands::NUMBER), done);
    asm.float_to_exact_int(S0, number, true, inexact);
    asm.checked(Op::Add, S1, S0, S0, wide);
    asm.jump(done);
    asm.bind(inexact);
    note(asm, if_inexact);
    asm.jump(done);
    asm.bind(wide);
    note(asm, operands::INT32);
    asm.bind(done);
}

fn to_rust(asm: &mut Asm, entry: Entry, opcode: Opcode) -> Label {
    asm.defer(move |asm| {
        asm.mov(A4, opcode as i32);
        asm.jump_rust(entry);
    })
}

fn load_floats(asm: &mut Asm, other: Label) {
    asm.number_to_float(F0, LEFT, Some(other));
    asm.number_to_float(F1, RIGHT, Some(other));
    note(asm, operands::SMI);
    for (value, number) in [(LEFT, F0), (RIGHT, F1)] {
        // A heap number that could have been a Smi must not make the optimizer expect Smis.
        asm.when(!is_smi(value), |asm| {
            note(asm, operands::INT32);
            note_number(asm, number, operands::NUMBER);
        });
    }
}

/// Two strings, or a string and a Smi.
fn add_strings(asm: &mut Asm, slow: Label) {
    for (number, text) in [(LEFT, RIGHT), (RIGHT, LEFT)] {
        asm.when(is_smi(number), |asm| {
            asm.branch(!is_string(text), slow);
            note(asm, operands::SMI);
            strings::small_integer_text(asm, number, slow);
            asm.mov(number, ACC);
        });
    }
    [LEFT, RIGHT].into_iter().for_each(|value| asm.branch(!is_string(value), slow));
    note(asm, operands::STRING);
    asm.jump_stub(Stub::Concatenate);
}

/// The site learns only whether the operands were Smis.
fn bitwise(asm: &mut Asm, opcode: Opcode, op: Op) {
    if opcode == Opcode::BitwiseNot {
        asm.constant(RIGHT, Value::smi(-1));
    }
    let slow = to_rust(asm, Entry::Arithmetic, opcode);
    for (target, value) in [(S2, LEFT), (S3, RIGHT)] {
        let back = asm.label();
        let other = asm.defer(move |asm| {
            asm.branch(!is_kind(value, Kind::Oddball), slow);
            note(asm, operands::ODDBALL);
            asm.select(is(value, Value::TRUE), target, 1, 0);
            asm.jump(back);
        });
        asm.truncate_number(target, value, Some(other));
        asm.bind(back);
    }
    asm.or(S0, LEFT, RIGHT);
    asm.select(is_smi(S0), S1, operands::SMI, operands::INT32);
    note(asm, S1);
    asm.op(op, S2, S2, S3);
    asm.tag_int(ACC, S2, op == Op::Shr);
    asm.ret();
}

fn classify(asm: &mut Asm, class: Reg, value: Reg) {
    let done = asm.label();
    asm.mov(class, operands::SMI);
    asm.branch(is_smi(value), done);
    asm.mov(TEMP, shape_of(value));
    for (least, flag) in [
        (Kind::Object, operands::OBJECT),
        (Kind::Oddball, operands::ODDBALL),
        (Kind::BigInt, operands::BIG_INT),
        (Kind::HeapNumber, operands::NUMBER),
        (Kind::InternedLatin1, operands::NAME),
    ] {
        asm.mov(class, flag);
        asm.branch(above_eq(TEMP, shape_word(least)), done);
    }
    asm.mov(class, operands::STRING);
    asm.bind(done);
}

fn equality(asm: &mut Asm, opcode: Opcode) {
    use operands::*;
    let (seen, slow) = (S4, to_rust(asm, Entry::Compare, opcode));
    let [not_numbers, by_word, different] = asm.labels();
    load_floats(asm, not_numbers);
    asm.boolean(ACC, compare_floats(F0, FloatCond::Eq, F1));
    asm.ret();

    asm.bind(not_numbers);
    classify(asm, S2, LEFT);
    classify(asm, S3, RIGHT);
    asm.or(seen, S2, S3);
    note(asm, seen);
    if opcode == Opcode::TestEqual {
        asm.branch(eq(seen, OBJECT), by_word);
        for (value, other) in [(LEFT, RIGHT), (RIGHT, LEFT)] {
            let is_nullish = asm.is_nullish(value);
            asm.when(is_nullish, |asm| {
                let is_nullish = asm.is_nullish(other);
                asm.boolean(ACC, is_nullish);
                asm.ret();
            });
        }
        asm.branch(eq(seen, ODDBALL), by_word);
        asm.branch(any_bits(seen, !(STRING | NAME)), slow);
    }
    asm.branch(eq(LEFT, RIGHT), by_word);
    asm.branch(eq(seen, BIG_INT), slow);
    asm.branch(any_bits(seen, !(STRING | NAME)), different);
    asm.branch(eq(seen, NAME), different);
    for value in [LEFT, RIGHT] {
        asm.branch(!is_string(value), different);
    }
    let [same, long] = asm.labels();
    asm.compare_short_strings([LEFT, RIGHT], [S0, S1], [same, different, long]);
    asm.bind(same);
    asm.constant(ACC, Value::TRUE);
    asm.ret();
    asm.bind(long);
    for value in [LEFT, RIGHT] {
        asm.mov(S0, shape_of(value));
        asm.and(S0, S0, !(JsString::WIDE_BIT as i32));
        asm.branch(eq(S0, shape_word(Kind::RopeLatin1)), slow);
    }
    asm.call_pure(Entry::StringsEqual);
    asm.mov(ACC, ACC);
    asm.ret();

    asm.bind(by_word);
    asm.boolean(ACC, eq(LEFT, RIGHT));
    asm.ret();
    asm.bind(different);
    asm.constant(ACC, Value::FALSE);
    asm.ret();
}

fn type_of(asm: &mut Asm) {
    use cutaway_bytecode::TypeName as T;
    for (name, text) in [
        (T::Number, names::NUMBER),
        (T::String, names::STRING),
        (T::Undefined, names::UNDEFINED),
        (T::Function, names::FUNCTION),
        (T::Boolean, names::BOOLEAN),
        (T::Symbol, names::SYMBOL),
        (T::BigInt, names::BIGINT),
    ] {
        let next = asm.label();
        asm.branch_unless_type(A1, name, next);
        asm.constant(ACC, text);
        asm.ret();
        asm.bind(next);
    }
    asm.constant(ACC, names::OBJECT);
    asm.ret();
}
