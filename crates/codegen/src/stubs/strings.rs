//! Joining, cutting and comparing strings, and writing small integers.

use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use super::Stubs;
use super::intrinsics::{FIRST, THIS, load_operands};
use crate::asm::*;

const LEFT: Reg = A1;
const RIGHT: Reg = A2;
/// Two strings that agree for longer are compared by Rust.
const MAX_COMPARED: i32 = 12;
const MAX_COLLATED: i32 = 256;

pub(super) fn define(stubs: &mut Stubs) {
    stubs.define(Stub::Concatenate, concatenate);
    stubs.define(Stub::StringsEqualSaving, strings_equal_saving);
    stubs.define(Stub::Substring, substring);
    stubs.define(Stub::StringLocaleCompare, locale_compare);
    for stub in [Stub::StringSlice, Stub::StringSubstring] {
        stubs.define(stub, |asm| slice_method(asm, stub == Stub::StringSlice));
    }
    stubs.define(Stub::ToString, |asm| {
        let slow = asm.defer(|asm| asm.jump_rust(Entry::ToString));
        asm.branch(!is_smi(A1), slow);
        small_integer_text(asm, A1, slow);
        asm.ret();
    });
}

/// Makes a Latin-1 string in `ACC`, too short to be a slice, whose characters may be written 16 bytes at a time.
fn allocate_short(asm: &mut Asm, length: Reg) {
    asm.allocate(ACC, (JsString::SIZE + JsString::MIN_INDIRECT_LENGTH + 16).next_multiple_of(4) as i32);
    asm.store(W32, shape_of(ACC), shape_word(Kind::Latin1));
    asm.store(W32, field(ACC, JsString::HASH_FIELD), 0);
    asm.shl(TEMP, length, 1);
    asm.store(W32, field(ACC, JsString::COUNT), TEMP);
    // The room that it does not need goes back to the nursery.
    asm.address(W32, TEMP, Mem::indexed(ACC, length, 0, JsString::SIZE as i32 + 2));
    asm.and(TEMP, TEMP, !3);
    asm.store(W32, global(isolate::ALLOCATION_TOP), TEMP);
}

/// Each register is a string's word, plus a number of characters.
fn copy_short(asm: &mut Asm, from: Reg, to: Reg) {
    asm.load_vector(F0, field(from, JsString::SIZE));
    asm.store_vector(field(to, JsString::SIZE), F0);
}

/// Leaves in `ACC` the digits of a Smi, or jumps if it is negative or has more than eight. It keeps the arguments.
pub(super) fn small_integer_text(asm: &mut Asm, value: Reg, other: Label) {
    let (rest, digits, length, quotient, done) = (S0, S1, S2, S3, asm.label());
    asm.branch(above_eq(value, Value::smi(100_000_000).imm()), other);
    asm.shr(rest, value, 1);
    asm.when(below(rest, 10), |asm| {
        asm.shl(ACC, rest, statics::CHARACTER_SHIFT as i32);
        asm.add(ACC, ACC, statics::character(b'0').value().imm());
        asm.jump(done);
    });
    asm.mov(digits, 0);
    asm.mov(length, 0);
    let again = asm.here();
    asm.sized_op(Op::Mul, W64, quotient, rest, (1i64 << 34).div_euclid(10) as i32 + 1);
    asm.sized_op(Op::Shr, W64, quotient, quotient, 34);
    asm.op(Op::Mul, TEMP, quotient, -10);
    asm.address(W32, rest, Mem::indexed(rest, TEMP, 0, i32::from(b'0')));
    asm.sized_op(Op::Shl, W64, digits, digits, 8);
    asm.add64(digits, digits, rest);
    asm.add(length, length, 1);
    asm.mov(rest, quotient);
    asm.branch(ne(rest, 0), again);
    allocate_short(asm, length);
    asm.store(W64, field(ACC, JsString::SIZE), digits);
    asm.bind(done);
}

/// Leaves in `S0` and `S1` two numbers that are ordered as the first two arguments are, if those are strings that differ soon.
pub(super) fn first_difference(asm: &mut Asm, other: Label) {
    let (index, done) = (S2, asm.label());
    for value in [LEFT, RIGHT] {
        asm.branch(is_smi(value), other);
        asm.branch(!is_string(value), other);
    }
    asm.mov(index, 0);
    let again = asm.here();
    asm.shl(TEMP, index, 1);
    for (length, value) in [(S0, LEFT), (S1, RIGHT)] {
        asm.mov(length, field(value, JsString::COUNT));
    }
    [S0, S1].into_iter().for_each(|length| asm.branch(eq(TEMP, length), done));
    for (unit, value) in [(S0, LEFT), (S1, RIGHT)] {
        asm.load_code_unit(unit, value, index, other);
    }
    asm.branch(ne(S0, S1), done);
    asm.add(index, index, 1);
    asm.branch(below(index, MAX_COMPARED), again);
    asm.jump(other);
    asm.bind(done);
}

/// `localeCompare` with one argument, for strings that are the same or differ in more than case and accents.
fn locale_compare(asm: &mut Asm) {
    let (weights, index, difference, differences) = ([S0, S1], S2, S3, S4);
    let ([decided, tied], decline) = (asm.labels(), asm.stub_label(Stub::NativeEntry));
    load_operands(asm, 1, decline);
    asm.branch(!is_string(THIS), decline);
    asm.branch(is_smi(FIRST), decline);
    asm.branch(!is_string(FIRST), decline);
    skip_common_start(asm, index);
    [difference, differences].into_iter().for_each(|reg| asm.mov(reg, 0));
    let again = asm.here();
    for (weight, string) in weights.into_iter().zip([THIS, FIRST]) {
        asm.mov(weight, i32::from(isolate::END_WEIGHT));
        asm.shl(TEMP, index, 1);
        asm.when(ne(TEMP, field(string, JsString::COUNT)), |asm| {
            asm.load_code_unit(weight, string, index, decline);
            asm.xor(difference, difference, weight);
            asm.branch(above_eq(weight, i32::from(isolate::WEIGHED_UNITS)), decline);
            asm.load(W8, weight, Mem::indexed(BASE, weight, 0, isolate::COLLATION_WEIGHTS));
            asm.branch(eq(weight, 0), decline);
        });
    }
    asm.branch(ne(weights[0], weights[1]), decided);
    asm.branch(eq(weights[0], i32::from(isolate::END_WEIGHT)), tied);
    asm.or(differences, differences, difference);
    asm.add(index, index, 1);
    asm.branch(below(index, MAX_COLLATED), again);
    asm.jump(decline);
    asm.bind(tied);
    asm.branch(ne(differences, 0), decline);
    asm.constant(ACC, Value::ZERO);
    asm.ret();
    asm.bind(decided);
    asm.select(below(weights[0], weights[1]), ACC, Value::smi(-1).imm(), Value::smi(1).imm());
    asm.ret();
}

/// Counts characters that `THIS` and `FIRST` start with, four at a time, if both have Latin-1 tails.
fn skip_common_start(asm: &mut Asm, count: Reg) {
    let (limit, done) = (S0, asm.label());
    asm.mov(count, 0);
    // Most strings differ at once. In a short or indirect one this word holds something else, which does no harm.
    asm.mov(S1, field(THIS, JsString::SIZE));
    asm.branch(ne(S1, field(FIRST, JsString::SIZE)), done);
    asm.mov(S1, shape_of(THIS));
    asm.or(S1, S1, shape_of(FIRST));
    asm.branch(any_bits(S1, (JsString::WIDE_BIT | JsString::INDIRECT_BIT) as i32), done);
    asm.mov(limit, MAX_COLLATED * 2);
    for string in [THIS, FIRST] {
        asm.mov(S1, field(string, JsString::COUNT));
        asm.select(below(S1, limit), limit, S1, limit);
    }
    asm.shr(limit, limit, 1);
    asm.and(limit, limit, !3);
    let again = asm.here();
    asm.branch(eq(count, limit), done);
    for (word, string) in [(S1, THIS), (S3, FIRST)] {
        asm.add(word, string, count);
        asm.mov(word, field(word, JsString::SIZE));
    }
    asm.branch(ne(S1, S3), done);
    asm.add(count, count, 4);
    asm.jump(again);
    asm.bind(done);
}

/// Takes a string, and a start and an end that are untagged, in order and in range.
fn substring(asm: &mut Asm) {
    let (length, owner, start, slow) = (S0, S1, S2, asm.defer(|asm| asm.jump_rust(Entry::Substring)));
    let done = asm.label();
    asm.sub(length, A3, A2);
    asm.constant(ACC, Value::EMPTY_STRING);
    asm.branch(eq(length, 0), done);
    asm.mov(ACC, A1);
    asm.shl(S3, length, 1);
    asm.branch(eq(field(A1, JsString::COUNT), S3), done);
    asm.mov(owner, A1);
    asm.mov(start, A2);
    asm.when(any_bits(shape_of(A1), JsString::INDIRECT_BIT as i32), |asm| {
        asm.branch(above_eq(shape_of(A1), shape_word(Kind::RopeLatin1)), slow);
        asm.mov(owner, field(A1, Slice::PARENT));
        asm.mov(TEMP, field(A1, Slice::START));
        asm.shr(TEMP, TEMP, 1);
        asm.add(start, start, TEMP);
    });
    asm.mov(S4, shape_of(owner));
    asm.and(S4, S4, JsString::WIDE_BIT as i32);
    asm.when(below(length, JsString::MIN_INDIRECT_LENGTH as i32), |asm| {
        asm.branch(ne(S4, 0), slow);
        asm.when(eq(length, 1), |asm| {
            asm.add(owner, owner, start);
            asm.load(W8, length, field(owner, JsString::SIZE));
            asm.character_string(ACC, length);
            asm.ret();
        });
        allocate_short(asm, length);
        asm.add(owner, owner, start);
        copy_short(asm, owner, ACC);
        asm.ret();
    });
    asm.allocate(ACC, Slice::SIZE as i32);
    asm.add(S4, S4, shape_word(Kind::SliceLatin1));
    asm.shl(start, start, 1);
    for (offset, value) in [(0, S4), (JsString::COUNT, S3), (Slice::PARENT, owner), (Slice::START, start)] {
        asm.store(W32, field(ACC, offset), value);
    }
    asm.store(W32, field(ACC, JsString::HASH_FIELD), 0);
    asm.bind(done);
    asm.ret();
}

/// `slice` or `substring`, with one or two Smis that are in order.
fn slice_method(asm: &mut Asm, counts_from_end: bool) {
    let (start, end, length, decline) = (S0, S1, S2, asm.stub_label(Stub::NativeEntry));
    asm.branch(eq(ARGC, 0), decline);
    asm.load_argument(THIS, 0);
    asm.branch(is_smi(THIS), decline);
    asm.branch(!is_string(THIS), decline);
    asm.mov(length, field(THIS, JsString::COUNT));
    asm.load_argument(start, 1);
    let second = asm.argument(2);
    asm.select(eq(ARGC, 1), end, length, second);
    for index in [start, end] {
        asm.branch(!is_smi(index), decline);
        if counts_from_end {
            asm.when(lt(index, 0), |asm| asm.add(index, index, length));
        }
        asm.select(lt(index, 0), index, 0, index);
        asm.select(gt(index, length), index, length, index);
    }
    asm.branch(gt(start, end), decline);
    asm.mov(A1, THIS);
    asm.shr(A2, start, 1);
    asm.shr(A3, end, 1);
    asm.jump_stub(Stub::Substring);
}

/// Takes two strings on the stack, keeps every register, and gives a boolean in `TEMP`.
fn strings_equal_saving(asm: &mut Asm) {
    let (kept, ways) = ([LEFT, RIGHT, S0, S1], asm.labels());
    asm.push(&kept.map(Src::from));
    for (target, slot) in [LEFT, RIGHT].into_iter().zip(kept.len() as i32..) {
        asm.load_argument(target, slot);
    }
    asm.compare_short_strings([LEFT, RIGHT], [S0, S1], ways);
    for (label, answer) in [(ways[0], true), (ways[1], false)] {
        asm.bind(label);
        asm.pop(&kept);
        asm.constant(TEMP, answer);
        asm.ret();
    }
    asm.bind(ways[2]);
    asm.store(W32, global(isolate::SAVING_ARGUMENTS), LEFT);
    asm.store(W32, global(isolate::SAVING_ARGUMENTS + 4), RIGHT);
    asm.pop(&kept);
    asm.entry_address(TEMP, Entry::StrictEquals);
    asm.jump_stub(Stub::CallRustSaving);
}

/// Takes two strings.
fn concatenate(asm: &mut Asm) {
    let (count, slow) = (S0, asm.defer(|asm| asm.jump_rust(Entry::Concatenate)));
    for (empty, other) in [(LEFT, RIGHT), (RIGHT, LEFT)] {
        asm.rarely(is(empty, Value::EMPTY_STRING), move |asm| {
            asm.mov(ACC, other);
            asm.ret();
        });
    }
    asm.mov(count, field(LEFT, JsString::COUNT));
    asm.add(count, count, field(RIGHT, JsString::COUNT));
    let short = asm.defer(move |asm| copy_both(asm, count, slow));
    asm.branch(below(count, JsString::MIN_INDIRECT_LENGTH as i32 * 2), short);
    asm.branch(above(count, global(isolate::MAX_QUICK_ROPE_LENGTH)), slow);
    asm.allocate(ACC, Rope::SIZE as i32);
    asm.mov(S1, shape_of(LEFT));
    asm.or(S1, S1, shape_of(RIGHT));
    asm.and(S1, S1, JsString::WIDE_BIT as i32);
    asm.add(S1, S1, shape_word(Kind::RopeLatin1));
    let fields = [(0, S1.into()), (JsString::COUNT, count.into()), (JsString::HASH_FIELD, Src::Imm(0))];
    for (offset, value) in fields.into_iter().chain([(Rope::LEFT, LEFT.into()), (Rope::RIGHT, RIGHT.into())]) {
        asm.store(W32, field(ACC, offset), value);
    }
    asm.ret();
}

/// Joins two short strings, if both are Latin-1. `count` is the Smi of their total length.
fn copy_both(asm: &mut Asm, count: Reg, other: Label) {
    asm.mov(S1, shape_of(LEFT));
    asm.or(S1, S1, shape_of(RIGHT));
    asm.branch(any_bits(S1, (JsString::WIDE_BIT | JsString::INDIRECT_BIT) as i32), other);
    asm.shr(count, count, 1);
    allocate_short(asm, count);
    copy_short(asm, LEFT, ACC);
    asm.mov(S1, field(LEFT, JsString::COUNT));
    asm.shr(S1, S1, 1);
    asm.add(S1, S1, ACC);
    copy_short(asm, RIGHT, S1);
    asm.ret();
}
