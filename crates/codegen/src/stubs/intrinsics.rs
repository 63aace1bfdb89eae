//! Fast paths of the hottest built-in functions. Each is entered as the function would be, and declines to its Rust body.

use cutaway_layout::frame::Marker;
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use super::{Stubs, elements};
use crate::asm::*;

pub(super) const THIS: Reg = A4;
pub(super) const FIRST: Reg = A5;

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
        asm.load_argument(FIRST, 1);
        asm.number_to_float(F0, FIRST, Some(decline));
        asm.float_unary(FloatUnary::Floor, F0, F0);
        asm.tag_float(ACC, F0);
        asm.ret();
    });
    for stub in [Stub::ArrayIndexOf, Stub::ArrayIncludes] {
        stubs.define(stub, |asm| array_search(asm, stub == Stub::ArrayIndexOf, decline));
    }
    stubs.define(Stub::GeneratorNext, |asm| generator_next(asm, decline));
}

/// Loads a receiver that is a heap object, and its shape in `S0`.
fn load_receiver(asm: &mut Asm, decline: Label) {
    asm.load_argument(THIS, 0);
    asm.branch(is_smi(THIS), decline);
    asm.mov(S0, shape_of(THIS));
}

/// The same, with the first of exactly `count` arguments.
pub(super) fn load_operands(asm: &mut Asm, count: i32, decline: Label) {
    asm.branch(ne(ARGC, count), decline);
    load_receiver(asm, decline);
    if count > 0 {
        asm.load_argument(FIRST, 1);
    }
}

fn load_callable_receiver(asm: &mut Asm, decline: Label) {
    asm.load_argument(THIS, 0);
    asm.branch_unless_type(THIS, cutaway_bytecode::TypeName::Function, decline);
}

fn function_call(asm: &mut Asm, decline: Label) {
    asm.branch(eq(ARGC, 0), decline);
    load_callable_receiver(asm, decline);
    asm.mov(CALLEE, THIS);
    asm.mov(S0, 0);
    let again = asm.here();
    let place = Mem::indexed(SP, S0, 3, asm.argument(0).offset);
    asm.mov(TEMP, place.plus(8));
    asm.store(W64, place, TEMP);
    asm.add(S0, S0, 1);
    asm.branch(below(S0, ARGC), again);
    asm.sub(ARGC, ARGC, 1);
    asm.jump_stub(Stub::Call);
}

fn function_apply(asm: &mut Asm, decline: Label) {
    asm.branch(below(ARGC, 2), decline);
    load_callable_receiver(asm, decline);
    asm.load_argument(S0, 2);
    asm.branch(is_smi(S0), decline);
    asm.branch(!is_object(S0), decline);
    asm.mov(CALLEE, THIS);
    asm.mov(A2, S0);
    asm.load_argument(A4, 1);
    asm.jump_stub(Stub::CallWithList);
}

/// Leaves the store in `S1`, the length in `S3` and the elements kind in `S4`.
fn load_fast_array(asm: &mut Asm, argument_count: Option<i32>, decline: Label) {
    match argument_count {
        Some(count) => load_operands(asm, count, decline),
        None => load_receiver(asm, decline),
    }
    asm.branch(shape_is(S0, Cond::Ne, Kind::Array), decline);
    asm.branch(shape_has(S0, ShapeFlags::GUARDED_ELEMENTS), decline);
    asm.load(W8, S4, field(S0, Shape::ELEMENTS_KIND));
    asm.branch(above(S4, ElementsKind::Holey as i32), decline);
    asm.mov(S1, field(THIS, Array::ELEMENTS));
    asm.mov(S3, field(THIS, Array::LENGTH_VALUE));
}

fn array_push(asm: &mut Asm, decline: Label) {
    let (length, kind, position) = (S3, S4, S0);
    let pushed = Mem::indexed(SP, position, 3, asm.argument(1).offset);
    load_fast_array(asm, None, decline);
    asm.branch(is_broken(Protector::NoPrototypeElements), decline);
    asm.address(W32, ACC, Mem::indexed(length, ARGC, 1, 0));
    asm.sub(TEMP, kind, ElementsKind::PackedDouble as i32);
    asm.rarely(below_eq(TEMP, 1), move |asm| {
        asm.branch(ne(ARGC, 1), decline);
        asm.branch(above(ACC, field(S1, Sequence::COUNT)), decline);
        asm.load_argument(FIRST, 1);
        elements::store_fast(asm, ElementsKind::PackedDouble, [S1, length, FIRST], decline, |asm| {
            asm.store(W32, field(THIS, Array::LENGTH_VALUE), ACC);
        });
        asm.ret();
    });
    asm.mov(position, ARGC);
    asm.when(below_eq(kind, ElementsKind::HoleySmi as i32), |asm| {
        asm.count_down_loop(position, |asm| asm.branch(!is_smi(pushed), decline));
    });
    asm.rarely(above(ACC, field(S1, Sequence::COUNT)), move |asm| {
        elements::grow(asm, [THIS, S1, length, ACC], [S0, S2, A3], decline)
    });
    asm.store(W32, field(THIS, Array::LENGTH_VALUE), ACC);
    asm.mov(position, ARGC);
    asm.mov(length, ACC);
    asm.count_down_loop(position, |asm| {
        asm.sub(length, length, Value::smi(1).imm());
        asm.mov(FIRST, pushed);
        elements::store_fast(asm, ElementsKind::Packed, [S1, length, FIRST], decline, |_| {});
    });
    asm.ret();
}

fn array_pop(asm: &mut Asm, decline: Label) {
    load_fast_array(asm, Some(0), decline);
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

/// Searches a short array for what is not a heap number, a big integer or `undefined`.
fn array_search(asm: &mut Asm, gives_index: bool, decline: Label) {
    const MAX_LENGTH: i32 = 24;
    let (index, element, length) = (S4, S0, S3);
    let [next, check, found] = asm.labels();
    load_fast_array(asm, Some(1), decline);
    asm.branch(above(length, Value::smi(MAX_LENGTH).imm()), decline);
    asm.branch(is_broken(Protector::NoPrototypeElements), decline);
    asm.sub(S4, S4, ElementsKind::PackedDouble as i32);
    asm.branch(below_eq(S4, 1), decline);
    asm.when(!is_smi(FIRST), |asm| {
        asm.branch(is(FIRST, Value::UNDEFINED), decline);
        [Kind::HeapNumber, Kind::BigInt].into_iter().for_each(|kind| asm.branch(is_kind(FIRST, kind), decline));
    });
    let place = asm.element(S1, S1, index, 1, ElementsKind::Packed);
    asm.mov(index, 0);
    asm.jump(check);
    let again = asm.here();
    asm.mov(element, place);
    asm.branch(eq(element, FIRST), found);
    asm.branch(is_smi(element), next);
    asm.branch(is_kind(element, Kind::HeapNumber), decline);
    asm.branch(is_smi(FIRST), next);
    [element, FIRST].into_iter().for_each(|value| asm.branch(!is_string(value), next));
    asm.compare_short_strings([element, FIRST], [S2, ACC], [found, next, decline]);
    asm.bind(next);
    asm.add(index, index, Value::smi(1).imm());
    asm.bind(check);
    asm.branch(below(index, length), again);
    asm.constant(ACC, if gives_index { Value::smi(-1) } else { Value::FALSE });
    asm.ret();
    asm.bind(found);
    asm.mov(ACC, if gives_index { index.into() } else { Src::Imm(Value::TRUE.imm()) });
    asm.ret();
}

fn generator_next(asm: &mut Asm, decline: Label) {
    load_receiver(asm, decline);
    asm.branch(shape_is(S0, Cond::Ne, Kind::Generator), decline);
    asm.branch(lt(field(THIS, Generator::STATE), 0), decline);
    asm.constant(FIRST, Value::UNDEFINED);
    asm.when(ne(ARGC, 0), |asm| asm.load_argument(FIRST, 1));
    asm.store_field(THIS, Generator::INPUT, FIRST);
    asm.store(W32, field(THIS, Generator::MODE), 0);

    asm.enter_marked_frame(Marker::Resume, THIS.into());
    asm.push(&[Value::UNDEFINED.imm().into()]);
    asm.mov(CALLEE, field(THIS, Generator::FUNCTION));
    asm.mov(NEW_TARGET, THIS);
    asm.mov(ARGC, 0);
    asm.call_stub(Stub::CallClosure);
    asm.mov(S0, slot(frame::GENERATOR));
    asm.when(is(field(S0, Generator::STATE), Value::smi(Generator::RUNNING)), |asm| {
        Generator::WHEN_FINISHED.into_iter().for_each(|(offset, value)| asm.store(W32, field(S0, offset), value.imm()));
    });
    asm.leave_frame();
    asm.ret();
}
