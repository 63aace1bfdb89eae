//! Making closures and contexts, and keeping the state of generators and of `for-in`.

use cutaway_layout::feedback::{SiteRef, answers};
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use super::Stubs;
use crate::asm::*;

pub(super) fn define(stubs: &mut Stubs) {
    stubs.define(Stub::CreateClosure, create_closure);
    stubs.define(Stub::CreateContext, create_context);
    stubs.define(Stub::SuspendGenerator, suspend_generator);
    stubs.define(Stub::ResumeGenerator, resume_generator);
    stubs.define(Stub::CreateArguments, create_arguments);
    stubs.define(Stub::ConstructArray, construct_array);
    stubs.define(Stub::ForInNext, for_in_next);
    stubs.define(Stub::GrowProperties, grow_properties);
}

/// An object of a shape whose other words are zero.
pub(super) fn allocate_zeroed(asm: &mut Asm, target: Reg, shape: Reg, scratch: Reg) {
    asm.load(W16, scratch, field(shape, Shape::INSTANCE_SIZE));
    asm.allocate(target, scratch);
    asm.add(scratch, scratch, target);
    let again = asm.here();
    asm.sub(scratch, scratch, 4);
    asm.store(W32, field(scratch, 0), 0);
    asm.branch(ne(scratch, target), again);
    asm.store(W32, shape_of(target), shape);
}

/// Takes an object in `TEMP`, and keeps every other register. See `PropertyArray::grown_length`.
fn grow_properties(asm: &mut Asm) {
    let kept @ [object, old, larger, bytes] = [S0, S1, S2, S3];
    asm.enter_marked_frame(frame::Marker::Stub, 0.into());
    asm.push(&kept.map(Src::from));
    asm.mov(object, TEMP);
    asm.mov(old, field(object, Object::STORE));
    asm.mov(bytes, 0);
    asm.when(!is_smi(old), |asm| asm.mov(bytes, field(old, Sequence::COUNT)));
    asm.shr(TEMP, bytes, 2);
    asm.address(W32, bytes, Mem::indexed(bytes, TEMP, 1, 0));
    asm.address(
        W32,
        bytes,
        Mem::indexed(bytes, bytes, 0, PropertyArray::offset_of(PropertyArray::grown_length(0)) as i32),
    );
    asm.allocate(larger, bytes);
    asm.store(W32, shape_of(larger), shape_word(Kind::PropertyArray));
    asm.sub(bytes, bytes, PropertyArray::SIZE as i32);
    asm.shr(TEMP, bytes, 1);
    asm.store(W32, field(larger, Sequence::COUNT), TEMP);
    asm.store_field(object, Object::STORE, larger);
    asm.store(W32, field(larger, PropertyArray::IDENTITY_HASH), old);
    let at = |asm: &mut Asm, array: Reg| {
        asm.add(TEMP, array, bytes);
        field(TEMP, PropertyArray::SIZE)
    };
    let again = asm.here();
    asm.sub(bytes, bytes, 4);
    let place = at(asm, larger);
    asm.store(W32, place, 0);
    asm.branch(ne(bytes, 0), again);
    asm.when(!is_smi(old), |asm| {
        // The hash is the word before the first field.
        asm.mov(bytes, field(old, Sequence::COUNT));
        asm.add(bytes, bytes, bytes);
        let again = asm.here();
        asm.sub(bytes, bytes, 4);
        let place = at(asm, old);
        asm.mov(object, place);
        let place = at(asm, larger);
        asm.store(W32, place, object);
        asm.branch(ge(bytes, 0), again);
    });
    asm.pop(&kept);
    asm.leave_frame();
    asm.ret();
}

/// Takes the shared function and the context.
fn create_closure(asm: &mut Asm) {
    let slow = asm.defer(|asm| asm.jump_rust(Entry::CreateClosure));
    asm.branch(below(field(A1, SharedFunction::CLOSURE_COUNT), 2).byte(), slow);
    asm.mov(S0, field(A1, SharedFunction::CLOSURE_SHAPE));
    asm.load(W16, S1, field(S0, Shape::INSTANCE_SIZE));
    asm.allocate(ACC, S1);
    for (offset, value) in
        [(0, S0.into()), (Object::STORE, Src::Imm(0)), (Closure::SHARED, A1.into()), (Closure::CONTEXT, A2.into())]
    {
        asm.store(W32, field(ACC, offset), value);
    }
    asm.when(eq(S1, PrototypedClosure::SIZE as i32), |asm| {
        asm.store(W32, field(ACC, PrototypedClosure::PROTOTYPE), Value::HOLE.imm());
        asm.store(W32, field(ACC, PrototypedClosure::INITIAL_SHAPE), 0);
    });
    asm.ret();
}

/// Takes the number of slots and the number of holes. The parent is the caller's context.
fn create_context(asm: &mut Asm) {
    let (slots, holes) = (A1, A2);
    asm.mov(A3, slot(frame::CONTEXT));
    asm.shl(S0, slots, 2);
    asm.add(S0, S0, Context::SIZE as i32);
    asm.allocate(ACC, S0);
    asm.store(W32, shape_of(ACC), shape_word(Kind::Context));
    asm.shl(S0, slots, 1);
    asm.store(W32, field(ACC, Sequence::COUNT), S0);
    asm.store(W32, field(ACC, Context::PARENT), A3);
    asm.add64(S0, ACC, BASE);
    asm.count_down_loop(slots, |asm| {
        asm.select(below(slots, holes), S1, Value::HOLE.imm(), Value::UNDEFINED.imm());
        asm.store(W32, Mem::indexed(S0, slots, 2, Context::SIZE as i32 - 1), S1);
    });
    asm.ret();
}

/// Allocates an object of `size` bytes in `ACC`, followed by its store of `count` tagged elements in `S1`. It keeps `count`.
fn allocate_with_store(asm: &mut Asm, size: u32, count: Reg) {
    asm.shl(S0, count, 2);
    asm.add(S0, S0, (size + FixedArray::SIZE) as i32);
    asm.allocate(ACC, S0);
    asm.add(S1, ACC, size as i32);
    asm.shl(S0, count, 1);
    asm.store(W32, field(ACC, Object::STORE), 0);
    asm.store(W32, field(ACC, Array::ELEMENTS), S1);
    asm.store(W32, shape_of(S1), shape_word(Kind::FixedArray));
    asm.store(W32, field(S1, Sequence::COUNT), S0);
}

/// Allocates an array in `ACC`. The caller fills the `count` elements of its store, which is in `S1`.
pub(super) fn allocate_array(asm: &mut Asm, shape: Reg, count: Reg) {
    allocate_with_store(asm, Array::SIZE, count);
    asm.store(W32, shape_of(ACC), shape);
    asm.store(W32, field(ACC, Array::LENGTH_VALUE), S0);
    asm.when(eq(count, 0), |asm| asm.store(W32, field(ACC, Array::ELEMENTS), FixedArray::EMPTY.imm()));
}

/// Two objects in one allocation must fit a block.
const MAX_JOINT_ELEMENTS: i32 = 2000;

/// Takes the kind. The function and its arguments are the caller's.
fn create_arguments(asm: &mut Asm) {
    use cutaway_bytecode::ArgumentsKind;
    let (count, realm, slow) = (A2, A3, asm.defer(|asm| asm.jump_rust(Entry::CreateArguments)));
    let (skipped, copy) = (S2, asm.label());
    let in_realm = |slot: RealmSlot| field(realm, Realm::offset_of(slot as u32));
    asm.mov(count, slot(frame::ARGUMENT_COUNT));
    asm.branch(above(count, MAX_JOINT_ELEMENTS), slow);
    asm.mov(A4, slot(frame::FUNCTION));
    asm.mov(realm, field(A4, Closure::SHARED));
    asm.mov(skipped, field(realm, SharedFunction::PARAMETER_COUNT));
    asm.mov(realm, field(realm, SharedFunction::REALM));
    asm.when(eq(A1, ArgumentsKind::Rest as i32), |asm| {
        asm.sub(count, count, skipped);
        asm.select(lt(count, 0), count, 0, count);
        asm.mov(A5, in_realm(RealmSlot::PackedArrayShape));
        allocate_array(asm, A5, count);
        asm.jump(copy);
    });
    asm.mov(skipped, 0);
    asm.mov(A5, in_realm(RealmSlot::SloppyArgumentsShape));
    asm.when(eq(A1, ArgumentsKind::Strict as i32), |asm| {
        asm.mov(A4, in_realm(RealmSlot::RestrictedAccessor));
        asm.mov(A5, in_realm(RealmSlot::StrictArgumentsShape));
    });
    asm.mov(realm, in_realm(RealmSlot::ArrayValues));
    allocate_with_store(asm, Arguments::SIZE + 12, count);
    let internal = [(0, A5.into()), (Arguments::CONTEXT, Src::Imm(0)), (Arguments::ALIASES, Src::Imm(0))];
    let properties = (Arguments::SIZE..).step_by(4).zip([S0, A4, realm].map(Src::from));
    internal.into_iter().chain(properties).for_each(|(offset, value)| asm.store(W32, field(ACC, offset), value));
    asm.bind(copy);
    asm.address(W64, skipped, Mem::indexed(FP, skipped, 3, frame::FIRST_ARGUMENT));
    let element = asm.element(S1, S1, count, 0, ElementsKind::Packed);
    asm.count_down_loop(count, |asm| {
        asm.mov(TEMP, Mem::indexed(skipped, count, 3, 0));
        asm.store(W32, element, TEMP);
    });
    asm.ret();
}

/// `new Array(length)`. Takes the length, untagged, and the shape for holes.
fn construct_array(asm: &mut Asm) {
    let slow = asm.defer(|asm| asm.jump_rust(Entry::ConstructArray));
    asm.sub(S0, A1, 1);
    asm.branch(above_eq(S0, MAX_JOINT_ELEMENTS), slow);
    allocate_array(asm, A2, A1);
    let element = asm.element(S1, S1, A1, 0, ElementsKind::Packed);
    asm.count_down_loop(A1, |asm| asm.store(W32, element, Value::HOLE.imm()));
    asm.ret();
}

/// Runs `body` with the frame slot and the generator's slot of each register of a list. Takes the generator, the address
/// of the first register and their number.
fn for_each_saved_register(asm: &mut Asm, body: impl FnOnce(&mut Asm, Mem, Mem)) {
    asm.mov(S0, field(A1, Generator::REGISTERS));
    asm.mov(S1, S0);
    asm.count_down_loop(A3, |asm| {
        body(asm, Mem::at(A2, 0), field(S1, FixedArray::SIZE));
        asm.sub64(A2, A2, 8);
        asm.add(S1, S1, 4);
    });
}

/// Also takes the state as a Smi. It keeps the accumulator.
fn suspend_generator(asm: &mut Asm) {
    asm.store(W32, field(A1, Generator::STATE), A4);
    asm.mov(A4, slot(frame::CONTEXT));
    asm.store_field(A1, Generator::CONTEXT, A4);
    for_each_saved_register(asm, |asm, register, saved| {
        asm.mov(A4, register);
        asm.store(W32, saved, A4);
        asm.write_barrier(Some(S0), saved, A4);
    });
    asm.ret();
}

fn resume_generator(asm: &mut Asm) {
    asm.mov(A4, field(A1, Generator::CONTEXT));
    asm.store(W64, slot(frame::CONTEXT), A4);
    for_each_saved_register(asm, |asm, register, saved| {
        asm.mov(A4, saved);
        asm.store(W64, register, A4);
    });
    asm.mov(ACC, field(A1, Generator::STATE));
    asm.store(W32, field(A1, Generator::STATE), Value::smi(Generator::RUNNING).imm());
    asm.ret();
}

/// Takes the object, the keys, the site and the index.
fn for_in_next(asm: &mut Asm) {
    asm.constant(ACC, Value::HOLE);
    asm.when(below(A4, field(A2, Sequence::COUNT)), |asm| {
        let key = asm.element(S0, A2, A4, 1, ElementsKind::Packed);
        asm.mov(ACC, key);
        asm.mov(S0, shape_of(A1));
        asm.rarely(ne(field(S0, Shape::ENUMERATED), A2), |asm| {
            asm.modify(Op::Or, W32, field(A3, SiteRef::STRONG), answers::NO);
            asm.mov(A2, ACC);
            asm.jump_rust(Entry::ForInFilter);
        });
        asm.modify(Op::Or, W32, field(A3, SiteRef::STRONG), answers::YES);
    });
    asm.ret();
}
