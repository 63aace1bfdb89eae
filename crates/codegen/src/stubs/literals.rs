//! Object and array literals whose values fit what their site has made before. Rust makes the others, and teaches the site.
//!
//! Each maker takes the address of the first register, the keys or the count, and the site.

use cutaway_bytecode::Runtime;
use cutaway_layout::feedback::SiteRef;
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::*;

use super::create::{allocate_array, allocate_zeroed};
use super::{Stubs, elements};
use crate::asm::*;

const SITE: Reg = A3;

pub(super) fn define(stubs: &mut Stubs) {
    stubs.define(Stub::CreateObject, create_object);
    stubs.define(Stub::CreateArray, create_array);
    stubs.define(Stub::AppendList, append_list);
}

fn create_object(asm: &mut Asm) {
    let (shape, count, source, target, descriptor, value, details) = (S0, S1, S2, S3, S4, A4, A5);
    let slow = asm.defer(|asm| asm.jump_rust(Entry::CreateObject));
    asm.mov(shape, field(SITE, SiteRef::WEAK));
    asm.branch(is_smi(shape), slow);
    asm.branch(shape_has(shape, ShapeFlags::DEPRECATED), slow);
    allocate_zeroed(asm, ACC, shape, count);
    asm.load(W16, count, field(shape, Shape::PROPERTY_COUNT));
    asm.mov(descriptor, field(shape, Shape::DESCRIPTORS));
    asm.mov64(source, A1);
    asm.mov(target, ACC);
    asm.count_down_loop(count, |asm| {
        let [fits, not_smi] = asm.labels();
        let bits = |representation: Representation| (representation as i32) << Details::REPRESENTATION_WORD_SHIFT;
        asm.mov(value, Mem::at(source, 0));
        asm.mov(details, field(descriptor, Descriptors::offset_of(1)));
        asm.and(details, details, bits(Representation::Double));
        asm.branch(eq(details, bits(Representation::Tagged)), fits);
        asm.branch(!is_smi(value), not_smi);
        asm.branch(eq(details, bits(Representation::Smi)), fits);
        asm.jump(slow);
        asm.bind(not_smi);
        asm.branch(ne(details, bits(Representation::HeapObject)), slow);
        asm.mov(details, field(descriptor, Descriptors::offset_of(2)));
        asm.when(!is_smi(details), |asm| asm.branch(ne(shape_of(value), details), slow));
        asm.bind(fits);
        asm.store(W32, field(target, Object::SIZE), value);
        asm.sub64(source, source, 8);
        asm.add(target, target, 4);
        asm.add(descriptor, descriptor, Descriptors::ENTRY_SLOTS as i32 * 4);
    });
    asm.ret();
}

fn create_array(asm: &mut Asm) {
    let (count, shape, kind, index, all_bits) = (A2, A4, A5, S2, S3);
    let slow = asm.defer(|asm| asm.jump_rust(Entry::CreateArray));
    let last = field(SITE, SiteRef::WEAK);
    asm.mov(S0, last);
    asm.branch(is_smi(S0), slow);
    asm.mov(shape, field(SITE, SiteRef::STRONG));
    asm.branch(ne(shape_of(S0), shape), slow);
    asm.load(W8, kind, field(shape, Shape::ELEMENTS_KIND));
    asm.sub(S0, kind, ElementsKind::PackedDouble as i32);
    asm.when(ne(count, 0), |asm| asm.branch(below_eq(S0, 1), slow));
    allocate_array(asm, shape, count);
    asm.mov64(S0, A1);
    asm.mov(index, count);
    asm.mov(all_bits, 0);
    asm.count_down_loop(index, |asm| {
        asm.mov(S4, Mem::at(S0, 0));
        asm.store(W32, field(S1, FixedArray::SIZE), S4);
        asm.or(all_bits, all_bits, S4);
        asm.sub64(S0, S0, 8);
        asm.add(S1, S1, 4);
    });
    // The array is whole, and only garbage if its elements turn out not to fit.
    asm.when(!is_smi(all_bits), |asm| asm.branch(below_eq(kind, ElementsKind::HoleySmi as i32), slow));
    asm.store(W32, last, ACC);
    asm.write_barrier(None, last, ACC);
    asm.ret();
}

/// The runtime's `AppendPlainList`, for a short packed list. Takes the literal's array, the list and `Array.prototype`.
fn append_list(asm: &mut Asm) {
    let (array, list, store, length, count) = (A1, A2, A3, A4, A5);
    let slow = asm.defer(move |asm| {
        asm.framed(|asm| {
            asm.push(&[list.into(), array.into(), Value::UNDEFINED.imm().into()]);
            asm.mov(A1, Runtime::AppendPlainList as i32);
            asm.mov(ARGC, 2);
            asm.entry_address(RUST_TARGET, Entry::CallRuntime);
            asm.call_stub(Stub::CallRustWithArguments);
        });
        asm.ret();
    });
    asm.branch(is_broken(Protector::ArrayIteration), slow);
    asm.branch_unless_plain_array(list, A3.into(), slow);
    let (own_kind, list_kind) = (S0, S1);
    for (kind, object) in [(own_kind, array), (list_kind, list)] {
        asm.mov(kind, shape_of(object));
        asm.load(W8, kind, field(kind, Shape::ELEMENTS_KIND));
        asm.when(ne(kind, ElementsKind::PackedSmi as i32), |asm| {
            asm.branch(ne(kind, ElementsKind::Packed as i32), slow)
        });
    }
    asm.branch(above(list_kind, own_kind), slow);
    asm.mov(store, field(array, Array::ELEMENTS));
    asm.mov(length, field(array, Array::LENGTH_VALUE));
    asm.mov(count, field(list, Array::LENGTH_VALUE));
    asm.add(ACC, length, count);
    asm.when(above(ACC, field(store, Sequence::COUNT)), |asm| {
        elements::grow(asm, [array, store, length, ACC], [S0, S1, S2], slow)
    });
    asm.store(W32, field(array, Array::LENGTH_VALUE), ACC);
    asm.shr(count, count, 1);
    asm.mov(list, field(list, Array::ELEMENTS));
    let source = asm.element(S0, list, count, 0, ElementsKind::Packed);
    asm.address(W32, S1, Mem::indexed(store, length, 1, 0));
    let target = asm.element(S1, S1, count, 0, ElementsKind::Packed);
    asm.count_down_loop(count, |asm| {
        asm.mov(S2, source);
        asm.store(W32, target, S2);
        asm.write_barrier(Some(store), target, S2);
    });
    asm.ret();
}
