//! Fast paths of the hottest built-in functions. Each is entered as the function would be, and declines to its Rust body.

use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use super::{Stubs, elements};
use crate::asm::*;

pub(super) const THIS: Reg = A4;
pub(super) const FIRST: Reg = A5;

/// Index 0 is the receiver.
fn argument(index: i32) -> Mem {
    Mem::at(SP, RETURN_ADDRESS_BYTES + index * 8)
}

pub(super) fn define(stubs: &mut Stubs) {
    let decline = stubs.asm.stub_label(Stub::NativeEntry);
    stubs.define(Stub::FunctionCall, |asm| function_call(asm, decline));
    stubs.define(Stub::FunctionApply, |asm| function_apply(asm, decline));
    stubs.define(Stub::ArrayPush, |asm| array_push(asm, decline));
    stubs.define(Stub::ArrayPop, |asm| array_pop(asm, decline));
    for stub in [Stub::StringCharCodeAt, Stub::StringCharAt] {
        stubs.define(stub, |asm| {
            load_operands(asm, 1, decline);
            asm.branch(!is_string(THIS), decline);
            asm.branch(!is_smi(FIRST), decline);
            asm.branch(above_eq(FIRST, field(THIS, JsString::COUNT)), decline);
            asm.shr(FIRST, FIRST, 1);
            asm.load_code_unit(S0, THIS, FIRST, decline);
            if stub == Stub::StringCharAt {
                asm.character_string(ACC, S0)
            } else {
                asm.shl(ACC, S0, 1)
            }
            asm.ret();
        });
    }
    stubs.define(Stub::MathFloor, |asm| {
        asm.branch(eq(ARGC, 0), decline);
        asm.mov(FIRST, argument(1));
        asm.number_to_float(F0, FIRST, Some(decline));
        asm.float_unary(FloatUnary::Floor, F0, F0);
        asm.tag_float(ACC, F0);
        asm.ret();
    });
    for (stub, kind) in [(Stub::MapGet, Kind::Map), (Stub::MapHas, Kind::Map), (Stub::SetHas, Kind::Set)] {
        stubs.define(stub, |asm| collection_lookup(asm, kind, stub == Stub::MapGet, decline));
    }
}

/// Loads a receiver that is a heap object, its shape in `S0`, and the first of exactly `count` arguments.
pub(super) fn load_operands(asm: &mut Asm, count: i32, decline: Label) {
    asm.branch(ne(ARGC, count), decline);
    asm.mov(THIS, argument(0));
    asm.branch(is_smi(THIS), decline);
    asm.mov(S0, shape_of(THIS));
    if count > 0 {
        asm.mov(FIRST, argument(1));
    }
}

fn load_callable_receiver(asm: &mut Asm, decline: Label) {
    asm.mov(THIS, argument(0));
    asm.branch_unless_type(THIS, cutaway_bytecode::TypeName::Function, decline);
}

fn function_call(asm: &mut Asm, decline: Label) {
    asm.branch(eq(ARGC, 0), decline);
    load_callable_receiver(asm, decline);
    asm.mov(CALLEE, THIS);
    asm.mov(S0, 0);
    let again = asm.here();
    asm.mov(TEMP, Mem::indexed(SP, S0, 3, argument(1).offset));
    asm.store(W64, Mem::indexed(SP, S0, 3, argument(0).offset), TEMP);
    asm.add(S0, S0, 1);
    asm.branch(below(S0, ARGC), again);
    asm.sub(ARGC, ARGC, 1);
    asm.jump_stub(Stub::Call);
}

fn function_apply(asm: &mut Asm, decline: Label) {
    asm.branch(below(ARGC, 2), decline);
    load_callable_receiver(asm, decline);
    asm.mov(S0, argument(2));
    asm.branch(is_smi(S0), decline);
    asm.branch(!is_object(S0), decline);
    asm.mov(CALLEE, THIS);
    asm.mov(A2, S0);
    asm.mov(A4, argument(1));
    asm.jump_stub(Stub::CallWithList);
}

/// Leaves the store in `S1`, the length in `S3` and the elements kind in `S4`.
fn load_fast_array(asm: &mut Asm, argument_count: i32, decline: Label) {
    load_operands(asm, argument_count, decline);
    asm.branch(shape_is(S0, Cond::Ne, Kind::Array), decline);
    asm.branch(shape_has(S0, ShapeFlags::GUARDED_ELEMENTS), decline);
    asm.load(W8, S4, field(S0, Shape::ELEMENTS_KIND));
    asm.branch(above(S4, ElementsKind::Holey as i32), decline);
    asm.mov(S1, field(THIS, Array::ELEMENTS));
    asm.mov(S3, field(THIS, Array::LENGTH_VALUE));
}

fn array_push(asm: &mut Asm, decline: Label) {
    load_fast_array(asm, 1, decline);
    asm.branch(is_broken(Protector::NoPrototypeElements), decline);
    asm.branch(above_eq(S3, field(S1, Sequence::COUNT)), decline);
    asm.add(ACC, S3, Value::smi(1).imm());
    for kind in [ElementsKind::Packed, ElementsKind::PackedDouble, ElementsKind::PackedSmi] {
        asm.when(above_eq(S4, kind as i32), |asm| {
            elements::store_fast(asm, kind, [S1, S3, FIRST], decline, |asm| {
                asm.store(W32, field(THIS, Array::LENGTH_VALUE), ACC);
            });
            asm.ret();
        });
    }
    asm.trap();
}

fn array_pop(asm: &mut Asm, decline: Label) {
    load_fast_array(asm, 0, decline);
    asm.branch(eq(S3, 0), decline);
    asm.sub(S4, S4, ElementsKind::PackedDouble as i32);
    asm.branch(below_eq(S4, 1), decline);
    asm.sub(S3, S3, Value::smi(1).imm());
    let place = asm.element(S2, S1, S3, 1, ElementsKind::Packed);
    asm.mov(ACC, place);
    asm.branch(is(ACC, Value::HOLE), decline);
    asm.store(W32, place, Value::HOLE.imm());
    asm.store(W32, field(THIS, Array::LENGTH_VALUE), S3);
    asm.ret();
}

/// Mirrors the isolate's `collection_key` for Smis, objects, and strings that know their hash.
fn collection_lookup(asm: &mut Asm, kind: Kind, gives_value: bool, decline: Label) {
    let (entry, table, hash) = (S1, S2, S3);
    let [not_smi, string, hashed, absent] = asm.labels();
    load_operands(asm, 1, decline);
    asm.branch(shape_is(S0, Cond::Ne, kind), decline);
    asm.branch(!is_smi(FIRST), not_smi);
    asm.xor(entry, FIRST, global(isolate::HASH_SEED));
    asm.hash_word(entry, entry);
    // No other word equals a Smi or an object, so no hash needs a closer look.
    asm.mov(hash, 1);
    asm.jump(hashed);

    asm.bind(not_smi);
    asm.branch(is_string(FIRST), string);
    asm.branch(!is_object(FIRST), decline);
    asm.mov(entry, field(FIRST, Object::STORE));
    asm.when(!is_smi(entry), |asm| asm.mov(entry, field(entry, Table::IDENTITY_HASH)));
    asm.shr(entry, entry, 1);
    asm.mov(hash, 1);
    asm.jump(hashed);

    asm.bind(string);
    asm.mov(entry, field(FIRST, JsString::HASH_FIELD));
    asm.when(!is_smi(entry), |asm| asm.mov(entry, field(entry, JsString::HASH_FIELD)));
    asm.branch(eq(entry, 0), decline);
    asm.shr(entry, entry, JsString::HASH_SHIFT as i32);
    asm.shl(hash, entry, 1);

    asm.bind(hashed);
    asm.mov(table, field(THIS, Collection::TABLE));
    asm.find_entry(entry, table, FIRST, absent, |asm| asm.branch(eq(field(entry, Table::ENTRY_EXTRA), hash), decline));
    if gives_value {
        asm.mov(ACC, field(entry, Table::ENTRY_VALUE))
    } else {
        asm.constant(ACC, Value::TRUE)
    }
    asm.ret();
    asm.bind(absent);
    asm.constant(ACC, if gives_value { Value::UNDEFINED } else { Value::FALSE });
    asm.ret();
}
