//! Calling and constructing.

use cutaway_layout::feedback::{self, SiteRef};
use cutaway_layout::frame::{self, Marker};
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use super::Stubs;
use crate::asm::*;

/// The feedback site of a recording call.
const SITE: Reg = A4;

pub(super) fn define(stubs: &mut Stubs) {
    stubs.define(Stub::CallRecording, |asm| {
        record_target(asm);
        call(asm);
    });
    stubs.define(Stub::NoteCallee, |asm| {
        record_target(asm);
        asm.constant(ACC, Value::UNDEFINED);
        asm.ret();
    });
    stubs.define(Stub::Call, call);
    stubs.define(Stub::CallClosure, call_closure);
    stubs.define(Stub::ConstructRecording, |asm| {
        record_target(asm);
        asm.jump_stub(Stub::Construct);
    });
    stubs.define(Stub::Construct, construct);
    stubs.define(Stub::CallWithList, call_with_list);
    stubs.define(Stub::CompileLazy, |asm| {
        call_rust_keeping_call(asm, Entry::CompileLazy);
        asm.jump_stub(Stub::CallClosure);
    });
}

fn call_rust_keeping_call(asm: &mut Asm, entry: Entry) {
    asm.framed(|asm| {
        asm.push(&[CALLEE.into(), ARGC.into(), NEW_TARGET.into()]);
        asm.call_rust(entry);
        asm.pop(&[CALLEE, ARGC, NEW_TARGET]);
    });
}

fn record_target(asm: &mut Asm) {
    let seen = field(SITE, SiteRef::WEAK);
    asm.modify(Op::Add, W32, field(SITE, SiteRef::STRONG), Value::smi(1).imm());
    let done = asm.label();
    let other = asm.defer(move |asm| {
        let record = asm.label();
        asm.branch(is(seen, feedback::MEGAMORPHIC), done);
        asm.branch(below(SITE, statics::END as i32), done);
        asm.branch(is_smi(CALLEE), record);
        asm.mov(S0, shape_of(CALLEE));
        asm.branch(shape_is(S0, Cond::Below, Kind::Function), record);
        asm.mov(S0, field(CALLEE, Closure::SHARED));
        asm.branch(eq(seen, S0), done);
        asm.bind(record);
        call_rust_keeping_call(asm, Entry::RecordCall);
        asm.jump(done);
    });
    asm.branch(ne(seen, CALLEE), other);
    asm.bind(done);
}

fn to_rust_with_arguments(asm: &mut Asm, entry: Entry) -> Label {
    asm.defer(move |asm| {
        asm.entry_address(RUST_TARGET, entry);
        asm.jump_stub(Stub::CallRustWithArguments);
    })
}

fn call(asm: &mut Asm) {
    asm.constant(NEW_TARGET, Value::UNDEFINED);
    call_keeping_new_target(asm);
}

fn call_keeping_new_target(asm: &mut Asm) {
    let (other, again) = (to_rust_with_arguments(asm, Entry::CallOther), asm.here());
    let not_closure = asm.defer(move |asm| {
        asm.branch(shape_is(S0, Cond::Ne, Kind::BoundFunction), other);
        unbind(asm, other);
        asm.jump(again);
    });
    asm.branch(is_smi(CALLEE), other);
    asm.mov(S0, shape_of(CALLEE));
    asm.branch(shape_is(S0, Cond::Ne, Kind::Function), not_closure);
    call_closure(asm);
}

/// Turns a call of a bound function into one of its target. Rust reports a lack of stack.
fn unbind(asm: &mut Asm, no_room: Label) {
    let (bound, count, return_address, source, index) = (S0, S1, S2, S3, S4);
    asm.mov(bound, field(CALLEE, BoundFunction::ARGUMENTS));
    asm.mov(count, field(bound, Sequence::COUNT));
    asm.shr(count, count, 1);
    asm.when(ne(count, 0), |asm| {
        asm.add(A5, ARGC, count);
        asm.shl(index, A5, 3);
        asm.sub64(source, SP, index);
        asm.branch(Asm::needs_interrupt(source), no_room);
        asm.take_return_address(return_address);
        asm.mov64(source, SP);
        asm.reserve_arguments(A5);
        asm.address(W64, A4, Mem::indexed(SP, count, 3, 8));
        asm.count_down_loop(ARGC, |asm| {
            asm.mov(TEMP, Mem::indexed(source, ARGC, 3, 8));
            asm.store(W64, Mem::indexed(A4, ARGC, 3, 0), TEMP);
        });
        let element = asm.element(bound, bound, count, 0, ElementsKind::Packed);
        asm.count_down_loop(count, |asm| {
            asm.mov(TEMP, element);
            asm.store(W64, Mem::indexed(SP, count, 3, 8), TEMP);
        });
        asm.mov(ARGC, A5);
        asm.give_return_address(return_address);
    });
    asm.mov(TEMP, field(CALLEE, BoundFunction::RECEIVER));
    let receiver = asm.argument(0);
    asm.store(W64, receiver, TEMP);
    asm.mov(CALLEE, field(CALLEE, BoundFunction::TARGET));
}

/// Enters a closure. Missing arguments are made by moving the others down, since the caller restores its own stack.
fn call_closure(asm: &mut Asm) {
    let (shared, wanted) = (S0, S1);
    asm.mov(shared, field(CALLEE, Closure::SHARED));
    asm.rarely(below(ARGC, field(shared, SharedFunction::PARAMETER_COUNT)), move |asm| {
        let (return_address, source, index) = (S2, S3, S4);
        asm.mov(wanted, field(shared, SharedFunction::PARAMETER_COUNT));
        asm.take_return_address(return_address);
        asm.mov64(source, SP);
        asm.reserve_arguments(wanted);
        asm.add(index, ARGC, 1);
        asm.count_down_loop(index, |asm| {
            asm.mov(TEMP, Mem::indexed(source, index, 3, 0));
            asm.store(W64, Mem::indexed(SP, index, 3, 0), TEMP);
        });
        fill_missing_arguments(asm, wanted);
        asm.give_return_address(return_address);
    });
    asm.entry_point(TEMP, field(shared, SharedFunction::ENTRY));
    asm.jump_to(TEMP);
}

/// `wanted` is above the count, and is used up.
fn fill_missing_arguments(asm: &mut Asm, wanted: Reg) {
    let again = asm.here();
    asm.store(W64, Mem::indexed(SP, wanted, 3, 0), Value::UNDEFINED.imm());
    asm.sub(wanted, wanted, 1);
    asm.branch(above(wanted, ARGC), again);
}

/// With a frame, and the arguments pushed. A receiver of the hole means to construct. A plain call may have a
/// generator to resume as its `new.target`.
pub(super) fn call_or_construct(asm: &mut Asm, receiver: Reg) {
    let done = asm.label();
    let construct = asm.defer(move |asm| {
        asm.call_stub(Stub::Construct);
        asm.jump(done);
    });
    let call = asm.defer(call_keeping_new_target);
    asm.branch(is(receiver, Value::HOLE), construct);
    asm.call(call);
    asm.bind(done);
}

fn construct(asm: &mut Asm) {
    let (shared, shape, index) = (S0, S1, S2);
    let other = to_rust_with_arguments(asm, Entry::ConstructOther);
    let has_flag = |flag: FunctionFlags| any_bits(field(shared, SharedFunction::FLAGS), i32::from(flag.bits()));
    asm.branch(is_smi(CALLEE), other);
    asm.mov(shape, shape_of(CALLEE));
    asm.branch(!shape_has(shape, ShapeFlags::CONSTRUCTOR), other);
    asm.branch(shape_is(shape, Cond::Below, Kind::Function), other);
    asm.mov(shared, field(CALLEE, Closure::SHARED));
    let native = asm.stub_label(Stub::NativeEntry);
    asm.branch(has_flag(FunctionFlags::NATIVE), native);

    asm.enter_marked_frame(Marker::Construct, Value::HOLE.imm().into());
    let ready = asm.label();
    let slow = asm.defer(move |asm| {
        call_rust_keeping_call(asm, Entry::CreateReceiver);
        asm.mov(shared, field(CALLEE, Closure::SHARED));
        asm.jump(ready);
    });
    asm.constant(ACC, Value::HOLE);
    asm.branch(has_flag(FunctionFlags::DERIVED), ready);
    asm.mov(shape, shape_of(NEW_TARGET));
    asm.branch(shape_is(shape, Cond::Below, Kind::Function), slow);
    asm.mov(shape, field(NEW_TARGET, PrototypedClosure::INITIAL_SHAPE));
    asm.branch(is_smi(shape), slow);
    asm.branch(ne(field(shape, Shape::SLACK_COUNTDOWN), 0).byte(), slow);
    super::create::allocate_zeroed(asm, ACC, shape, index);
    asm.bind(ready);

    asm.store(W64, slot(frame::NEW_OBJECT), ACC);
    asm.reserve_arguments(ARGC);
    asm.store(W64, Mem::at(SP, 0), ACC);
    asm.mov(index, ARGC);
    asm.count_down_loop(index, |asm| {
        asm.mov(TEMP, Mem::indexed(FP, index, 3, frame::FIRST_ARGUMENT));
        asm.store(W64, Mem::indexed(SP, index, 3, 8), TEMP);
    });
    asm.call_stub(Stub::CallClosure);

    let [returned, primitive, done] = [asm.stub_label(Stub::ConstructReturn), asm.label(), asm.label()];
    asm.bind(returned);
    asm.branch(is_smi(ACC), primitive);
    asm.branch(is_object(ACC), done);
    asm.bind(primitive);
    asm.mov(ACC, slot(frame::NEW_OBJECT));
    asm.rarely(is(ACC, Value::HOLE), |asm| asm.call_rust(Entry::ThrowDerivedResult));
    asm.bind(done);
    asm.leave_frame();
    asm.ret();
}

/// Takes the callee, an array-like object, `new.target` or `undefined`, and the receiver or the hole.
fn call_with_list(asm: &mut Asm) {
    let (list, receiver, store, index) = (A2, A4, S2, S1);
    asm.enter_marked_frame(Marker::Stub, receiver.into());
    let ready = asm.label();
    let slow = asm.defer(move |asm| {
        call_rust_keeping_call(asm, Entry::ListArguments);
        asm.mov(store, ACC);
        asm.mov(ARGC, field(store, Sequence::COUNT));
        asm.jump(ready);
    });
    asm.branch(is_smi(list), slow);
    asm.mov(S0, shape_of(list));
    let (kind, count) = (S3, S4);
    asm.load(W8, kind, field(S0, Shape::ELEMENTS_KIND));
    asm.branch(above(kind, ElementsKind::Holey as i32), slow);
    asm.sub(TEMP, kind, ElementsKind::PackedDouble as i32);
    asm.branch(below_eq(TEMP, 1), slow);
    asm.mov(store, field(list, Array::ELEMENTS));
    asm.mov(count, field(list, Array::LENGTH_VALUE));
    asm.rarely(shape_is(S0, Cond::Ne, Kind::Array), move |asm| {
        // An arguments object starts with its `length`.
        asm.branch(shape_is(S0, Cond::Ne, Kind::Arguments), slow);
        asm.branch(shape_has(S0, ShapeFlags::GUARDED_ELEMENTS | ShapeFlags::DICTIONARY), slow);
        asm.mov(S0, field(S0, Shape::DESCRIPTORS));
        asm.branch(!is(field(S0, Descriptors::SIZE), names::LENGTH.value()), slow);
        asm.mov(count, field(store, Sequence::COUNT));
        asm.branch(ne(field(list, Arguments::SIZE), count), slow);
    });
    asm.when(any_bits(kind, ElementsKind::HoleySmi as i32), |asm| {
        asm.shr(index, count, 1);
        let element = asm.element(S0, store, index, 0, ElementsKind::Packed);
        asm.count_down_loop(index, |asm| asm.branch(is(element, Value::HOLE), slow));
    });
    asm.mov(ARGC, count);
    asm.bind(ready);

    asm.shr(ARGC, ARGC, 1);
    asm.shl(index, ARGC, 3);
    asm.sub64(S0, SP, index);
    asm.rarely(Asm::needs_interrupt(S0), move |asm| asm.serve_interrupt(index));
    asm.reserve_arguments(ARGC);
    asm.mov(receiver, slot(frame::ARGUMENT_COUNT));
    asm.store(W64, Mem::at(SP, 0), receiver);
    asm.mov(index, ARGC);
    let element = asm.element(S0, store, index, 0, ElementsKind::Packed);
    asm.count_down_loop(index, |asm| {
        asm.mov(TEMP, element);
        asm.store(W64, Mem::indexed(SP, index, 3, 8), TEMP);
    });
    call_or_construct(asm, receiver);
    asm.leave_frame();
    asm.ret();
}
