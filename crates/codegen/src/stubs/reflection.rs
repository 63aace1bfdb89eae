//! Questions about an object's properties and prototypes: `instanceof`, `in`, `hasOwnProperty` and `for-in`.

use cutaway_layout::feedback::{self, Action, Handler, SiteRef};
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::*;

use super::{Stubs, access, elements, intrinsics};
use crate::asm::*;

pub(super) fn define(stubs: &mut Stubs) {
    stubs.define(Stub::InstanceOf, instance_of);
    stubs.define(Stub::ForInEnumerate, for_in_enumerate);
    stubs.define(Stub::HasProperty, has_property);
    stubs.define(Stub::HasOwnProperty, |asm| {
        let (decline, no) = (asm.stub_label(Stub::NativeEntry), answer(asm, false));
        intrinsics::load_operands(asm, 1, decline);
        answer_if_own(asm, intrinsics::THIS, intrinsics::FIRST, no, decline);
    });
    stubs.define(Stub::ObjectHasOwn, |asm| {
        let (decline, no) = (asm.stub_label(Stub::NativeEntry), answer(asm, false));
        asm.branch(ne(ARGC, 2), decline);
        [(A4, 1), (A5, 2)].into_iter().for_each(|(target, index)| asm.load_argument(target, index));
        answer_if_own(asm, A4, A5, no, decline);
    });
}

/// Takes the key, the object and the site.
fn has_property(asm: &mut Asm) {
    let (key, holder, seen) = (A1, A4, field(A3, SiteRef::WEAK));
    let (slow, no, absent) = (asm.defer(|asm| asm.jump_rust(Entry::HasProperty)), answer(asm, false), asm.label());
    asm.branch(is_smi(A2), slow);
    asm.mov(S0, shape_of(A2));
    asm.when(ne(seen, S0), |asm| {
        asm.select(is(seen, feedback::UNINITIALIZED), S0, S0, feedback::MEGAMORPHIC.imm());
        asm.when(above_eq(A3, statics::END as i32), |asm| asm.store(W32, seen, S0));
    });
    asm.mov(holder, A2);
    let again = asm.here();
    answer_if_own(asm, holder, key, absent, slow);
    asm.bind(absent);
    asm.branch(is_smi(key), slow);
    asm.when(is_kind(key, Kind::Symbol), |asm| {
        asm.branch(any_bits(field(key, Symbol::FLAGS), Symbol::PRIVATE << 1), no)
    });
    asm.mov(holder, shape_of(holder));
    asm.mov(holder, field(holder, Shape::PROTOTYPE));
    asm.branch(!is(holder, Value::NULL), again);
    asm.jump(no);
}

fn answer(asm: &mut Asm, truth: bool) -> Label {
    asm.defer(move |asm| {
        asm.constant(ACC, truth);
        asm.ret();
    })
}

/// Returns true if the object has the key as its own. It leaves `A1` to `A3` as they are.
fn answer_if_own(asm: &mut Asm, object: Reg, key: Reg, absent: Label, unknown: Label) {
    let (shape, name, yes) = (S3, S4, answer(asm, true));
    asm.branch(is_smi(object), unknown);
    asm.branch(!is_object(object), unknown);
    asm.mov(shape, shape_of(object));
    asm.branch(shape_has(shape, ShapeFlags::EXOTIC_ELEMENTS | ShapeFlags::EXOTIC_NAMES), unknown);
    asm.when(is_smi(key), |asm| {
        asm.load(W8, S1, field(shape, Shape::ELEMENTS_KIND));
        asm.branch(above(S1, ElementsKind::Holey as i32), unknown);
        elements::load_store(asm, object, shape);
        asm.branch(above_eq(key, field(elements::STORE, Sequence::COUNT)), unknown);
        let packed = absent_or_packed(asm, object, key, yes, absent);
        asm.branch(no_bits(S1, ElementsKind::HoleySmi as i32), packed);
        asm.branch(eq(S1, ElementsKind::HoleyDouble as i32), unknown);
        let place = asm.element(S2, elements::STORE, key, 1, ElementsKind::Packed);
        asm.branch(is(place, Value::HOLE), absent);
        asm.jump(yes);
    });
    asm.mov(name, key);
    asm.when(is_kind(key, Kind::ThinLatin1), |asm| asm.mov(name, field(key, JsString::HASH_FIELD)));
    asm.when(!is_kind(name, Kind::Symbol), |asm| {
        asm.branch(!is_kind(name, Kind::InternedLatin1), unknown);
        asm.branch(any_bits(field(name, JsString::HASH_FIELD), JsString::MAY_BE_NUMERIC as i32), unknown);
    });
    asm.when(shape_has(shape, ShapeFlags::DICTIONARY), |asm| {
        asm.mov(S0, field(object, Object::STORE));
        asm.hash_word(S1, name);
        asm.find_entry(S1, S0, name, absent, |_| {});
        asm.jump(yes);
    });
    asm.load(W16, S1, field(shape, Shape::PROPERTY_COUNT));
    asm.mov(S0, field(shape, Shape::DESCRIPTORS));
    asm.count_down_loop(S1, |asm| {
        asm.branch(eq(field(S0, Descriptors::SIZE), name), yes);
        asm.add(S0, S0, Descriptors::ENTRY_SLOTS as i32 * 4);
    });
    asm.jump(absent);
}

/// Only arrays are packed, and they have every element below their length.
fn absent_or_packed(asm: &mut Asm, array: Reg, index: Reg, yes: Label, absent: Label) -> Label {
    asm.defer(move |asm| {
        asm.branch(below(index, field(array, Array::LENGTH_VALUE)), yes);
        asm.jump(absent);
    })
}

/// Takes the value, the constructor and the site. The shared cache of loads tells whether the constructor has the
/// built-in `Symbol.hasInstance`.
fn instance_of(asm: &mut Asm) {
    let (value, constructor, site, handler, prototype) = (A1, A2, A3, S0, S2);
    let (slow, yes, no) = (asm.defer(|asm| asm.jump_rust(Entry::InstanceOf)), answer(asm, true), answer(asm, false));
    let seen = field(site, SiteRef::WEAK);
    asm.when(ne(seen, constructor), |asm| {
        asm.when(!is(seen, feedback::MEGAMORPHIC), |asm| asm.branch(above_eq(site, statics::END as i32), slow))
    });
    asm.branch(is_smi(constructor), slow);
    asm.mov(access::SHAPE, shape_of(constructor));
    asm.branch(shape_is(access::SHAPE, Cond::Below, Kind::Function), slow);
    asm.branch(!shape_has(access::SHAPE, ShapeFlags::CONSTRUCTOR), slow);
    asm.constant(S3, names::SYMBOL_HAS_INSTANCE);
    access::probe_cache(asm, isolate::LOAD_CACHE, S3, slow);
    asm.branch(is_smi(handler), slow);
    asm.branch(!is(field(handler, Handler::ACTION), Action::Constant.smi()), slow);
    asm.mov(S1, field(handler, Handler::VALIDITY));
    asm.branch(ne(field(S1, Validity::IS_BROKEN), 0), slow);
    asm.mov(S1, field(constructor, Closure::SHARED));
    asm.mov(S1, field(S1, SharedFunction::REALM));
    asm.mov(S1, field(S1, Realm::offset_of(RealmSlot::HasInstance as u32)));
    asm.branch(ne(field(handler, Handler::OPERAND), S1), slow);
    asm.mov(prototype, field(constructor, PrototypedClosure::PROTOTYPE));
    asm.branch(is_smi(prototype), slow);
    asm.branch(!is_object(prototype), slow);

    asm.branch(is_smi(value), no);
    asm.mov(S1, value);
    let again = asm.here();
    asm.mov(S1, shape_of(S1));
    asm.branch(shape_is(S1, Cond::Eq, Kind::Proxy), slow);
    asm.mov(S1, field(S1, Shape::PROTOTYPE));
    asm.branch(eq(S1, prototype), yes);
    asm.branch(!is(S1, Value::NULL), again);
    asm.jump(no);
}

/// Takes an object. Its shape's list of keys is the answer while its prototypes are known to add none.
fn for_in_enumerate(asm: &mut Asm) {
    let slow = asm.defer(|asm| asm.jump_rust(Entry::ForInEnumerate));
    asm.branch(is_broken(Protector::NoPrototypeElements), slow);
    asm.mov(S0, shape_of(A1));
    asm.mov(ACC, field(S0, Shape::ENUMERATED));
    asm.branch(is_smi(ACC), slow);
    asm.mov(S0, field(S0, Shape::PROTOTYPE));
    asm.when(!is(S0, Value::NULL), |asm| {
        asm.mov(S0, shape_of(S0));
        asm.mov(S0, field(S0, Shape::PROTOTYPE_INFO));
        asm.mov(S0, field(S0, PrototypeInfo::VALIDITY));
        asm.branch(is_smi(S0), slow);
        asm.branch(ne(field(S0, Validity::IS_BROKEN), 0), slow);
        asm.branch(eq(field(S0, Validity::ADDS_NO_KEYS), 0), slow);
    });
    asm.ret();
}
