//! Inline caches: finding the handler for an object's shape, and doing what it says.
//!
//! Each takes the object, the key, the site, and the value to store. A load has the receiver in place of the value.

use cutaway_layout::feedback::{self, Action, Handler, SiteRef};
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use super::{Stubs, elements};
use crate::asm::*;

pub(super) const OBJECT: Reg = A1;
pub(super) const KEY: Reg = A2;
pub(super) const SITE: Reg = A3;
pub(super) const VALUE: Reg = A4;
const RECEIVER: Reg = A4;
pub(super) const SHAPE: Reg = A5;
pub(super) const HANDLER: Reg = S0;
/// The Rust function to ask when the cache cannot help.
const MISS: Reg = S4;

pub(super) fn define(stubs: &mut Stubs) {
    let miss = stubs.define_inner("IcMiss", |asm| {
        asm.mov64(RUST_TARGET, MISS);
        asm.jump_stub(Stub::CallRust);
    });
    let load = stubs.define_inner("LoadHandler", |asm| run_load_handler(asm, miss));
    let store = stubs.define_inner("StoreHandler", |asm| run_store_handler(asm, miss));
    let probe_loads = stubs.define_inner("LoadCache", |asm| {
        probe_cache(asm, isolate::LOAD_CACHE, KEY, miss);
        run_common_load(asm, load);
    });
    let probe_stores = stubs.define_inner("StoreCache", |asm| {
        probe_cache(asm, isolate::STORE_CACHE, KEY, miss);
        asm.jump(store);
    });

    let probe_definitions = stubs.define_inner("DefineCache", |asm| {
        asm.add(S2, KEY, isolate::DEFINITION_MARK as i32);
        probe_cache(asm, isolate::STORE_CACHE, S2, miss);
        asm.jump(store);
    });

    for stub in [Stub::LoadIc, Stub::LoadIcWithReceiver, Stub::LoadMegamorphic] {
        stubs.define(stub, |asm| {
            if stub != Stub::LoadIcWithReceiver {
                asm.mov(RECEIVER, OBJECT);
            }
            begin(asm, Entry::LoadMiss);
            if stub == Stub::LoadMegamorphic {
                probe_cache(asm, isolate::LOAD_CACHE, KEY, miss);
            } else {
                search_site(asm, probe_loads, miss);
            }
            run_common_load(asm, load);
        });
    }
    for (stub, entry, megamorphic) in
        [(Stub::StoreIc, Entry::StoreMiss, probe_stores), (Stub::DefineIc, Entry::DefineMiss, probe_definitions)]
    {
        stubs.define(stub, |asm| {
            begin(asm, entry);
            search_site(asm, megamorphic, miss);
            run_store_handler(asm, miss);
        });
    }

    let load_element = stubs.define_inner("LoadElement", |asm| elements::load(asm, miss));
    let store_element = stubs.define_inner("StoreElement", |asm| elements::store(asm, miss));
    let by_any_name = |handler: Label, probe: Label| {
        move |asm: &mut Asm| {
            // A table's keys are data, and would only crowd the cache.
            asm.branch(!shape_has(SHAPE, ShapeFlags::DICTIONARY), probe);
            asm.branch(shape_is(SHAPE, Cond::Ne, Kind::Object), probe);
            asm.branch(shape_has(SHAPE, ShapeFlags::PROTOTYPE), probe);
            asm.mov(HANDLER, Action::Miss as i32 | Action::OWN_DICTIONARY);
            asm.jump(handler);
        }
    };
    let load_any = stubs.define_inner("KeyedLoadMegamorphic", by_any_name(load, probe_loads));
    let store_any = stubs.define_inner("KeyedStoreMegamorphic", by_any_name(store, probe_stores));
    for (stub, entry, element, named, megamorphic) in [
        (Stub::KeyedLoadIc, Entry::KeyedLoadMiss, load_element, load, load_any),
        (Stub::KeyedStoreIc, Entry::KeyedStoreMiss, store_element, store, store_any),
        (Stub::KeyedDefineIc, Entry::KeyedDefineMiss, store_element, store, probe_definitions),
    ] {
        stubs.define(stub, |asm| {
            if stub == Stub::KeyedLoadIc {
                asm.mov(RECEIVER, OBJECT);
            }
            begin(asm, entry);
            dispatch_on_key(asm, element, named, megamorphic, miss);
        });
    }
    stubs.define(Stub::StoreGlobalIc, store_global);
    stubs.define(Stub::StoreCell, store_cell);
}

/// Finds the shape to look for. All strings count as one, and a Smi as a heap number.
fn begin(asm: &mut Asm, miss: Entry) {
    asm.entry_address(MISS, miss);
    let found = asm.label();
    let smi = asm.defer(move |asm| {
        asm.mov(SHAPE, shape_word(Kind::HeapNumber));
        asm.jump(found);
    });
    asm.branch(is_smi(OBJECT), smi);
    asm.mov(SHAPE, shape_of(OBJECT));
    asm.rarely(below_eq(SHAPE, shape_word(Kind::InternedUtf16)), |asm| asm.mov(SHAPE, shape_word(Kind::Latin1)));
    asm.bind(found);
}

fn branch_if_megamorphic(asm: &mut Asm, target: Label) {
    asm.branch(is(field(SITE, SiteRef::WEAK), feedback::MEGAMORPHIC), target);
    asm.branch(below(SITE, statics::END as i32), target);
}

/// Falls through with the handler.
fn search_site(asm: &mut Asm, megamorphic: Label, miss: Label) {
    let (pair, end, found) = (S1, S2, asm.label());
    let other = asm.defer(move |asm| {
        let list = asm.label();
        asm.branch(is(field(SITE, SiteRef::WEAK), feedback::POLYMORPHIC), list);
        branch_if_megamorphic(asm, megamorphic);
        asm.jump(miss);
        asm.bind(list);
        asm.mov(pair, HANDLER);
        asm.mov(end, field(pair, Sequence::COUNT));
        asm.address(W32, end, Mem::indexed(pair, end, 2, 0));
        let next = asm.here();
        asm.mov(HANDLER, field(pair, WeakPairs::offset_of(1)));
        asm.branch(eq(field(pair, WeakPairs::offset_of(0)), SHAPE), found);
        asm.add(pair, pair, 8);
        asm.branch(ne(pair, end), next);
        asm.jump(miss);
    });
    asm.mov(HANDLER, field(SITE, SiteRef::STRONG));
    asm.branch(ne(field(SITE, SiteRef::WEAK), SHAPE), other);
    asm.bind(found);
}

/// Returns an own field that is not a double, or a prototype's constant. Any other handler goes to `general`.
fn run_common_load(asm: &mut Asm, general: Label) {
    asm.when(is_smi(HANDLER), |asm| {
        asm.branch(any_bits(HANDLER, ((1 << Action::OFFSET_SHIFT) - 1) & !Action::OUT_OF_LINE), general);
        asm.select(any_bits(HANDLER, Action::OUT_OF_LINE), ACC, field(OBJECT, Object::STORE), OBJECT);
        asm.shr(HANDLER, HANDLER, Action::OFFSET_SHIFT);
        asm.add(ACC, ACC, HANDLER);
        asm.mov(ACC, field(ACC, 0));
        asm.ret();
    });
    asm.branch(!is(field(HANDLER, Handler::ACTION), Action::Constant.smi()), general);
    asm.mov(S1, field(HANDLER, Handler::VALIDITY));
    asm.branch(ne(field(S1, Validity::IS_BROKEN), 0), general);
    asm.mov(ACC, field(HANDLER, Handler::OPERAND));
    asm.ret();
}

/// Leaves the handler in `S0`. See `isolate::cache_offset`.
pub(super) fn probe_cache(asm: &mut Asm, cache: i32, name: Reg, miss: Label) {
    let entry = |offset: i32| Mem::indexed(BASE, S1, 0, cache + offset);
    asm.address(W32, S1, Mem::indexed(SHAPE, name, 2, 0));
    asm.op(Op::Mul, S1, S1, Table::HASH_MULTIPLIER as i32);
    asm.shr(S1, S1, 16);
    asm.and(S1, S1, (isolate::CACHE_ENTRIES as i32 - 1) * 16);
    asm.branch(ne(entry(0), SHAPE), miss);
    asm.branch(ne(entry(4), name), miss);
    asm.mov(HANDLER, entry(8));
}

fn dispatch_on_key(asm: &mut Asm, element: Label, named: Label, megamorphic: Label, miss: Label) {
    let [index, not_smi, name] = asm.labels();
    asm.branch(!is_smi(KEY), not_smi);
    asm.bind(index);
    // A site that has seen a name has no elements among its shapes until it is megamorphic.
    asm.when(!is_smi(field(SITE, SiteRef::SIZE + SiteRef::WEAK)), |asm| asm.jump(miss));
    search_site(asm, element, miss);
    asm.jump(element);

    asm.bind(not_smi);
    asm.mov(S1, shape_of(KEY));
    asm.when(eq(S1, shape_word(Kind::HeapNumber)), |asm| {
        asm.load_double(F0, field(KEY, HeapNumber::NUMBER));
        asm.float_to_exact_int(S1, F0, false, miss);
        asm.checked(Op::Add, S2, S1, S1, miss);
        asm.mov(KEY, S2);
        asm.jump(index);
    });
    asm.sub(S2, S1, shape_word(Kind::InternedLatin1));
    asm.branch(below_eq(S2, shape_word(Kind::Symbol) - shape_word(Kind::InternedLatin1)), name);
    asm.sub(S2, S1, shape_word(Kind::ThinLatin1));
    let uninterned = asm.defer(move |asm| {
        asm.branch(!is_string(KEY), miss);
        asm.framed(|asm| {
            let kept = [OBJECT, SITE, VALUE, SHAPE];
            asm.push(&kept.map(Src::from));
            asm.call_rust(Entry::InternKey);
            asm.pop(&kept);
        });
        asm.mov(KEY, ACC);
        asm.branch(any_bits(shape_of(KEY), JsString::INTERNED_BIT as i32), name);
        asm.jump(miss);
    });
    asm.branch(above(S2, JsString::WIDE_BIT as i32), uninterned);
    asm.mov(KEY, field(KEY, JsString::HASH_FIELD));
    asm.bind(name);
    asm.when(ne(field(SITE, SiteRef::SIZE + SiteRef::WEAK), KEY), |asm| {
        branch_if_megamorphic(asm, megamorphic);
        asm.jump(miss);
    });
    search_site(asm, megamorphic, miss);
    asm.jump(named);
}

/// Leaves the action's bits in `bits`. A handler that is an object must still be valid.
fn decode_handler(asm: &mut Asm, bits: Reg, miss: Label) {
    asm.mov(bits, HANDLER);
    asm.when(!is_smi(HANDLER), |asm| {
        asm.mov(bits, field(HANDLER, Handler::VALIDITY));
        asm.branch(ne(field(bits, Validity::IS_BROKEN), 0), miss);
        asm.mov(bits, field(HANDLER, Handler::ACTION));
    });
}

/// Leaves in `entry` the object's own dictionary entry for the key, and the table in `table`.
fn find_own_entry(asm: &mut Asm, entry: Reg, table: Reg, absent: Label) {
    asm.mov(table, field(OBJECT, Object::STORE));
    asm.hash_word(entry, KEY);
    asm.find_entry(entry, table, KEY, absent, |_| {});
}

/// Replaces `holder` with the object that has the field, and gives the field's place as if it were an object.
fn locate_field(asm: &mut Asm, place: Reg, holder: Reg, bits: Reg) {
    asm.when(any_bits(bits, Action::OUT_OF_LINE), |asm| asm.mov(holder, field(holder, Object::STORE)));
    asm.shr(place, bits, Action::OFFSET_SHIFT);
    asm.add(place, place, holder);
}

/// Calls `function` with the values in these registers as its receiver and arguments, and returns its result.
fn call_accessor(asm: &mut Asm, function: Src, values: &[Src]) {
    asm.mov(S1, function);
    asm.framed(|asm| {
        asm.push(values);
        asm.mov(CALLEE, S1);
        asm.mov(ARGC, values.len() as i32 - 1);
        asm.call_stub(Stub::Call);
    });
    asm.ret();
}

fn is_representation(asm: &mut Asm, bits: Reg, representation: Representation) -> Test {
    asm.and(TEMP, bits, Action::REPRESENTATION_MASK);
    eq(TEMP, Action::representation_bits(representation))
}

fn run_load_handler(asm: &mut Asm, miss: Label) {
    let (bits, holder, place) = (S1, S2, S3);
    let [dispatch, own_field, constant, accessor, own_accessor, prototype, cell, slow, typed_length] = asm.labels();
    decode_handler(asm, bits, miss);
    asm.branch(no_bits(bits, Action::OWN_DICTIONARY), dispatch);
    find_own_entry(asm, place, holder, dispatch);
    asm.branch(any_bits(field(place, Table::ENTRY_EXTRA), Details::STORAGE_WORD_MASK), slow);
    asm.mov(ACC, field(place, Table::ENTRY_VALUE));
    asm.ret();

    asm.bind(dispatch);
    asm.and(place, bits, Action::MASK);
    asm.branch(eq(place, Action::Constant as i32), constant);
    asm.branch(eq(place, Action::Field as i32), own_field);
    asm.shr(place, place, 1);
    asm.jump_table(place, &[own_field, constant, accessor, own_accessor, prototype, cell, slow, miss, typed_length]);

    asm.bind(own_field);
    asm.mov(holder, OBJECT);
    asm.when(!is_smi(HANDLER), |asm| asm.mov(holder, field(HANDLER, Handler::OPERAND)));
    locate_field(asm, place, holder, bits);
    asm.mov(ACC, field(place, 0));
    let is_double = is_representation(asm, bits, Representation::Double);
    asm.when(is_double, |asm| {
        asm.load_double(F0, field(ACC, HeapNumber::NUMBER));
        asm.tag_float(ACC, F0);
    });
    asm.ret();

    asm.bind(constant);
    asm.mov(ACC, field(HANDLER, Handler::OPERAND));
    asm.ret();

    asm.bind(accessor);
    call_accessor(asm, field(HANDLER, Handler::OPERAND).into(), &[RECEIVER.into()]);

    asm.bind(own_accessor);
    asm.mov(holder, OBJECT);
    locate_field(asm, place, holder, bits);
    asm.mov(holder, field(place, 0));
    asm.branch(is(field(holder, AccessorPair::GETTER), Value::UNDEFINED), slow);
    call_accessor(asm, field(holder, AccessorPair::GETTER).into(), &[RECEIVER.into()]);

    asm.bind(prototype);
    asm.mov(ACC, field(OBJECT, PrototypedClosure::PROTOTYPE));
    asm.branch(is(ACC, Value::HOLE), slow);
    asm.ret();

    asm.bind(cell);
    asm.mov(ACC, field(HANDLER, Handler::OPERAND));
    asm.mov(ACC, field(ACC, Cell::CONTENT));
    asm.branch(is(ACC, Value::HOLE), miss);
    asm.ret();

    asm.bind(typed_length);
    asm.mov(ACC, field(OBJECT, View::FAST_LENGTH));
    asm.branch(eq(ACC, 0), accessor);
    asm.branch(ne(OBJECT, RECEIVER), accessor);
    asm.branch(is_broken(Protector::NoDetachedBuffer), accessor);
    asm.shl(ACC, ACC, 1);
    asm.ret();

    asm.bind(slow);
    asm.jump_rust(Entry::LoadSlow);
}

fn run_store_handler(asm: &mut Asm, miss: Label) {
    let (bits, holder, place) = (S1, S2, S3);
    let [dispatch, other, accessor, own_accessor, cell, slow, double, checked, write] = asm.labels();
    decode_handler(asm, bits, miss);
    asm.branch(any_bits(bits, Action::OWN_DICTIONARY | Action::MASK), other);

    asm.branch(no_bits(bits, Action::REPRESENTATION_MASK), checked);
    let is_double = is_representation(asm, bits, Representation::Double);
    asm.branch(is_double, double);
    asm.when(eq(TEMP, Action::representation_bits(Representation::Smi)), |asm| {
        asm.branch(is_smi(VALUE), checked);
        asm.jump(miss);
    });
    asm.branch(is_smi(VALUE), miss);
    asm.branch(is_smi(HANDLER), checked);
    asm.mov(place, field(HANDLER, Handler::OPERAND));
    asm.when(!is_smi(place), |asm| asm.branch(ne(shape_of(VALUE), place), miss));

    asm.bind(checked);
    asm.mov(ACC, VALUE);
    asm.bind(write);
    asm.when(!is_smi(HANDLER), |asm| add_property(asm, bits, miss));
    asm.mov(holder, OBJECT);
    locate_field(asm, place, holder, bits);
    asm.store(W32, field(place, 0), ACC);
    asm.write_barrier(Some(holder), field(place, 0), ACC);
    asm.ret();

    // Only a store that adds a double field has a handler that is an object.
    asm.bind(double);
    asm.number_to_float(F0, VALUE, Some(miss));
    asm.when(!is_smi(HANDLER), |asm| {
        asm.box_float(ACC, F0);
        asm.jump(write);
    });
    asm.mov(holder, OBJECT);
    locate_field(asm, place, holder, bits);
    asm.mov(holder, field(place, 0));
    asm.store_double(field(holder, HeapNumber::NUMBER), F0);
    asm.ret();

    asm.bind(other);
    asm.branch(no_bits(bits, Action::OWN_DICTIONARY), dispatch);
    find_own_entry(asm, place, holder, dispatch);
    asm.mov(ACC, field(place, Table::ENTRY_EXTRA));
    asm.and(ACC, ACC, Details::STORAGE_WORD_MASK | Details::WRITABLE_WORD_BIT);
    asm.branch(ne(ACC, Details::WRITABLE_WORD_BIT), slow);
    asm.store_field(place, Table::ENTRY_VALUE, VALUE);
    asm.ret();

    asm.bind(dispatch);
    asm.and(place, bits, Action::MASK);
    asm.shr(place, place, 1);
    asm.jump_table(place, &[miss, miss, accessor, own_accessor, slow, cell, slow, miss]);

    asm.bind(accessor);
    call_accessor(asm, field(HANDLER, Handler::OPERAND).into(), &[VALUE.into(), OBJECT.into()]);

    asm.bind(own_accessor);
    asm.mov(holder, OBJECT);
    locate_field(asm, place, holder, bits);
    asm.mov(holder, field(place, 0));
    asm.branch(is(field(holder, AccessorPair::SETTER), Value::UNDEFINED), slow);
    call_accessor(asm, field(holder, AccessorPair::SETTER).into(), &[VALUE.into(), OBJECT.into()]);

    asm.bind(cell);
    asm.mov(holder, field(HANDLER, Handler::OPERAND));
    asm.branch(is(field(holder, Cell::CONTENT), Value::HOLE), miss);
    asm.mov(A1, holder);
    asm.mov(A2, VALUE);
    asm.jump_stub(Stub::StoreCell);

    asm.bind(slow);
    asm.jump_rust(Entry::StoreSlow);
}

/// Moves the object to the handler's target shape, if it has one, after making room for the field.
fn add_property(asm: &mut Asm, bits: Reg, miss: Label) {
    let (target, store) = (S2, S3);
    let [room, done] = asm.labels();
    let grow = asm.defer(move |asm| {
        asm.mov(TEMP, OBJECT);
        asm.framed(|asm| asm.call_stub(Stub::GrowProperties));
        asm.jump(room);
    });
    asm.mov(target, field(HANDLER, Handler::TARGET));
    asm.branch(is_smi(target), done);
    asm.branch(shape_has(target, ShapeFlags::DEPRECATED), miss);
    asm.branch(no_bits(bits, Action::OUT_OF_LINE), room);
    asm.mov(store, field(OBJECT, Object::STORE));
    asm.branch(is_smi(store), grow);
    asm.mov(store, field(store, Sequence::COUNT));
    asm.address(W32, store, Mem::indexed(store, store, 0, PropertyArray::SIZE as i32));
    asm.shr(TEMP, bits, Action::OFFSET_SHIFT);
    asm.branch(above_eq(TEMP, store), grow);
    asm.bind(room);
    asm.store_field(OBJECT, HeapObject::SHAPE, target);
    asm.bind(done);
}

/// Takes the name, the value and the site.
fn store_global(asm: &mut Asm) {
    let miss = asm.defer(|asm| asm.jump_rust(Entry::StoreGlobalMiss));
    asm.mov(S0, field(SITE, SiteRef::WEAK));
    asm.branch(is_smi(S0), miss);
    asm.branch(is(field(S0, Cell::CONTENT), Value::HOLE), miss);
    asm.mov(A1, S0);
    store_cell(asm);
}

/// Takes the cell and the value.
fn store_cell(asm: &mut Asm) {
    let (content, state) = (field(A1, Cell::CONTENT), field(A1, Cell::STATE));
    let slow = asm.defer(move |asm| {
        asm.when(eq(content, A2), |asm| asm.ret());
        asm.jump_rust(Entry::StoreCell);
    });
    asm.when(!is(state, Value::smi(Cell::MUTABLE)), |asm| {
        asm.branch(!is(state, Value::smi(Cell::ALWAYS_SMI)), slow);
        asm.branch(!is_smi(A2), slow);
    });
    asm.store(W32, content, A2);
    asm.write_barrier(None, content, A2);
    asm.ret();
}
