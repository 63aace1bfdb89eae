//! Looking up and adding entries of a `Map` or a `Set`. Each stub declines to the Rust body of its method.

use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::*;

use super::Stubs;
use super::intrinsics::{FIRST, THIS, load_operands};
use crate::asm::*;

const ENTRY: Reg = S1;
const TABLE: Reg = S2;
/// As a Smi.
const HASH: Reg = S3;

pub(super) fn define(stubs: &mut Stubs) {
    let decline = stubs.asm.stub_label(Stub::NativeEntry);
    for (stub, kind) in [(Stub::MapGet, Kind::Map), (Stub::MapHas, Kind::Map), (Stub::SetHas, Kind::Set)] {
        stubs.define(stub, |asm| {
            let absent = find(asm, kind, 1, decline);
            let is_get = stub == Stub::MapGet;
            asm.mov(ACC, if is_get { field(ENTRY, Table::ENTRY_VALUE).into() } else { Src::Imm(Value::TRUE.imm()) });
            asm.ret();
            asm.bind(absent);
            asm.constant(ACC, if is_get { Value::UNDEFINED } else { Value::FALSE });
            asm.ret();
        });
    }
    for (stub, kind, count) in [(Stub::MapSet, Kind::Map, 2), (Stub::SetAdd, Kind::Set, 1)] {
        stubs.define(stub, |asm| {
            let (absent, found) = (find(asm, kind, count, decline), asm.here());
            if kind == Kind::Map {
                asm.load_argument(S0, 2);
                asm.store_field(ENTRY, Table::ENTRY_VALUE, S0);
            }
            asm.mov(ACC, THIS);
            asm.ret();
            asm.bind(absent);
            append(asm, decline);
            asm.jump(found);
        });
    }
}

/// Mirrors the isolate's `collection_key` for Smis, objects, and strings that know their hash. It falls through with
/// the key's entry, or jumps to the label that it gives.
fn find(asm: &mut Asm, kind: Kind, argument_count: i32, decline: Label) -> Label {
    let [not_smi, string, hashed, absent, found] = asm.labels();
    load_operands(asm, argument_count, decline);
    asm.branch(shape_is(S0, Cond::Ne, kind), decline);
    asm.branch(!is_smi(FIRST), not_smi);
    asm.hash_word(ENTRY, FIRST);
    asm.and(ENTRY, ENTRY, Table::HASH_MASK as i32);
    asm.jump(hashed);

    asm.bind(not_smi);
    asm.branch(is_string(FIRST), string);
    asm.branch(!is_object(FIRST), decline);
    asm.mov(ENTRY, field(FIRST, Object::STORE));
    asm.when(!is_smi(ENTRY), |asm| asm.mov(ENTRY, field(ENTRY, Table::IDENTITY_HASH)));
    asm.shr(ENTRY, ENTRY, 1);
    asm.jump(hashed);

    asm.bind(string);
    asm.mov(ENTRY, field(FIRST, JsString::HASH_FIELD));
    asm.when(!is_smi(ENTRY), |asm| asm.mov(ENTRY, field(ENTRY, JsString::HASH_FIELD)));
    asm.branch(eq(ENTRY, 0), decline);
    asm.shr(ENTRY, ENTRY, JsString::HASH_SHIFT as i32);

    asm.bind(hashed);
    asm.shl(HASH, ENTRY, 1);
    asm.mov(TABLE, field(THIS, Collection::TABLE));
    asm.find_entry(ENTRY, TABLE, FIRST, absent, |asm| {
        asm.rarely(eq(field(ENTRY, Table::ENTRY_EXTRA), HASH), move |asm| {
            // No other word equals a Smi or an object.
            let other = asm.label();
            asm.mov(S0, field(ENTRY, Table::ENTRY_KEY));
            asm.branch(is_smi(FIRST), other);
            asm.branch(is_object(FIRST), other);
            asm.branch(is_smi(S0), other);
            asm.branch(!is_string(S0), other);
            asm.compare_short_strings([FIRST, S0], [S4, ACC], [found, other, decline]);
            asm.bind(other);
        });
    });
    asm.bind(found);
    absent
}

/// Adds the key with a value of zero, if the table has room and the key has its hash.
fn append(asm: &mut Asm, decline: Label) {
    let (used, mask) = (field(TABLE, Table::USED), S0);
    asm.branch(eq(HASH, 0), decline);
    asm.mov(mask, field(TABLE, Table::MASK));
    asm.mov(ENTRY, used);
    asm.branch(above(ENTRY, mask), decline);
    asm.address(W32, ENTRY, Mem::indexed(mask, ENTRY, 2, 0));
    asm.address(W32, ENTRY, Mem::indexed(ENTRY, ENTRY, 0, Table::offset_of(1) as i32));
    asm.and(mask, mask, HASH);
    asm.address(W32, S0, Mem::indexed(TABLE, mask, 1, 0));
    asm.mov(S4, field(S0, Table::SIZE));
    asm.store(W32, field(S0, Table::SIZE), ENTRY);
    asm.add(ENTRY, ENTRY, TABLE);
    asm.store(W32, field(ENTRY, Table::ENTRY_NEXT), S4);
    asm.store(W32, field(ENTRY, Table::ENTRY_EXTRA), HASH);
    asm.store_field(ENTRY, Table::ENTRY_KEY, FIRST);
    for count in [used, field(TABLE, Table::LIVE)] {
        asm.modify(Op::Add, W32, count, Value::smi(1).imm());
    }
}
