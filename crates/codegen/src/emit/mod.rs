//! What each bytecode does, for the interpreter and the baseline compiler alike.

pub(crate) mod operators;
mod tier;

use cutaway_bytecode::{self as bytecode, Const, Count, Instruction, Offset, OperandKind, Site, TypeName};
use cutaway_layout::feedback::{Action, SiteRef, answers};
use cutaway_layout::*;
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use self::tier::Emit;
pub(crate) use self::tier::Tier;
use crate::asm::*;
use crate::{BYTES_PER_LOOP_COST, LOOP_COST};

pub(crate) fn emit(t: &mut impl Tier, instruction: Instruction) {
    use Instruction as I;
    match instruction {
        I::Wide | I::ExtraWide => {}
        I::Debugger => t.call_rust(Entry::DebuggerStatement),
        I::Ldar { source } => t.load_register(ACC, source),
        I::Star { target } => t.store_register(target.0, ACC),
        I::Mov { source, target } => {
            t.load_register(S0, source);
            t.store_register(target.0, S0);
        }
        I::LdaZero => t.asm().constant(ACC, Value::ZERO),
        I::LdaSmi { value } => {
            let word = t.smi(ACC, OperandKind::Imm, value.0);
            t.asm().place(ACC, word);
        }
        I::LdaUndefined => t.asm().constant(ACC, Value::UNDEFINED),
        I::LdaNull => t.asm().constant(ACC, Value::NULL),
        I::LdaTheHole => t.asm().constant(ACC, Value::HOLE),
        I::LdaTrue => t.asm().constant(ACC, Value::TRUE),
        I::LdaFalse => t.asm().constant(ACC, Value::FALSE),
        I::LdaConstant { constant } => t.load_constant(ACC, constant),

        I::CreateContext { slots, holes } => {
            t.load_count(A1, slots);
            t.load_count(A2, holes);
            t.call_stub(Stub::CreateContext);
        }
        I::PushContext { saved } => {
            t.asm().mov(S0, slot(frame::CONTEXT));
            t.store_register(saved.0, S0);
            t.asm().store(W64, slot(frame::CONTEXT), ACC);
        }
        I::PopContext { saved } => {
            t.load_register(S0, saved);
            t.asm().store(W64, slot(frame::CONTEXT), S0);
        }
        I::LdaContextSlot { context, slot, depth } | I::LdaImmutableContextSlot { context, slot, depth } => {
            load_context_slot(t, Some((context, depth)), slot);
        }
        I::LdaCurrentContextSlot { slot } | I::LdaImmutableCurrentContextSlot { slot } => {
            load_context_slot(t, None, slot)
        }
        I::StaContextSlot { context, slot, depth } => store_context_slot(t, Some((context, depth)), slot),
        I::StaCurrentContextSlot { slot } => store_context_slot(t, None, slot),
        I::LdaCellValue => t.asm().mov(ACC, field(ACC, Cell::CONTENT)),
        I::StaCellValue { cell } => {
            t.load_register(A1, cell);
            t.asm().mov(A2, ACC);
            t.call_stub(Stub::StoreCell);
        }
        I::LdaGlobal { name, site } => load_global(t, name, site, false),
        I::LdaGlobalInsideTypeof { name, site } => load_global(t, name, site, true),
        I::StaGlobal { name, site } => {
            t.load_constant(A1, name);
            t.asm().mov(A2, ACC);
            t.load_site(A3, site);
            t.call_stub(Stub::StoreGlobalIc);
        }

        I::GetNamedProperty { object, name, site } => get_named_property(t, object, name, site),
        I::GetNamedPropertyFromSuper { receiver, name, site } => {
            t.asm().mov(A1, ACC);
            t.load_constant(A2, name);
            t.load_site(A3, site);
            t.load_register(A4, receiver);
            t.call_stub(Stub::LoadIcWithReceiver);
        }
        I::GetKeyedProperty { object, site } => with_two_operands(t, Stub::KeyedLoadIc, object, site),
        I::SetNamedProperty { object, name, site } | I::DefineNamedOwnProperty { object, name, site } => {
            t.load_constant(A2, name);
            let is_set = matches!(instruction, I::SetNamedProperty { .. });
            store(t, if is_set { Stub::StoreIc } else { Stub::DefineIc }, object, site);
        }
        I::SetKeyedProperty { object, key, site } | I::DefineKeyedOwnProperty { object, key, site } => {
            t.load_register(A2, key);
            let is_set = matches!(instruction, I::SetKeyedProperty { .. });
            store(t, if is_set { Stub::KeyedStoreIc } else { Stub::KeyedDefineIc }, object, site);
        }
        I::GetSuperBase => {
            t.asm().mov(ACC, shape_of(ACC));
            t.asm().mov(ACC, field(ACC, Shape::PROTOTYPE));
        }

        I::ToString => t.with_slow_path(
            |t, slow| {
                t.asm().branch(is_smi(ACC), slow);
                t.asm().branch(!is_string(ACC), slow);
            },
            |t| {
                t.asm().mov(A1, ACC);
                t.call_stub(Stub::ToString);
            },
        ),
        I::ToName => t.with_slow_path(
            |t, slow| t.asm().when(!is_smi(ACC), |asm| asm.branch(is_object(ACC), slow)),
            |t| t.call_rust_on_accumulator(Entry::ToName),
        ),
        I::LogicalNot => t.asm().xor(ACC, ACC, Value::TRUE.imm() ^ Value::FALSE.imm()),
        I::ToBooleanLogicalNot => {
            t.asm().boolean_unless(ACC, |asm, no| asm.branch_if_falsy(ACC, no));
            emit(t, I::LogicalNot);
        }
        I::TypeOf => {
            t.asm().mov(A1, ACC);
            t.call_stub(Stub::TypeOf);
        }
        I::ConvertReceiver => convert_receiver(t),
        I::TestReferenceEqual { left } => {
            t.load_register(S0, left);
            t.asm().boolean(ACC, eq(S0, ACC));
        }
        I::TestInstanceOf { object, site } => with_two_operands(t, Stub::InstanceOf, object, site),
        I::TestIn { key, site } => with_two_operands(t, Stub::HasProperty, key, site),
        I::TestUndetectable => {
            let is_nullish = t.asm().is_nullish(ACC);
            t.asm().boolean(ACC, is_nullish);
        }
        I::TestNull => t.asm().boolean(ACC, is(ACC, Value::NULL)),
        I::TestUndefined => t.asm().boolean(ACC, is(ACC, Value::UNDEFINED)),
        I::TestTypeOf { name } => test_type_of(t, name),
        I::TestArrayIterable { site } => {
            t.load_realm(S0);
            t.asm().mov(S0, field(S0, Realm::offset_of(RealmSlot::ArrayPrototype as u32)));
            t.asm().boolean_unless(ACC, |asm, no| {
                asm.branch(is_broken(Protector::ArrayIteration), no);
                asm.branch(is_broken(Protector::NoPrototypeElements), no);
                asm.branch_unless_plain_array(ACC, S0.into(), no);
            });
            t.asm().select(is(ACC, Value::TRUE), S0, answers::YES, answers::NO);
            let site = t.site(A3, site);
            let flags = t.field_of(site, SiteRef::STRONG);
            t.asm().modify(Op::Or, W32, flags, S0);
        }

        I::CallProperty { callee, arguments, site } => {
            t.push_arguments(None, arguments);
            call(t, Stub::CallRecording, callee, site);
        }
        I::CallUndefinedReceiver { callee, arguments, site } => {
            t.push_arguments(Some(Value::UNDEFINED), arguments);
            call(t, Stub::CallRecording, callee, site);
        }
        I::CallProperty0 { callee, receiver, site } => call_with(t, callee, Some(receiver), &[], site),
        I::CallProperty1 { callee, receiver, first, site } => call_with(t, callee, Some(receiver), &[first], site),
        I::CallProperty2 { callee, receiver, first, second, site } => {
            call_with(t, callee, Some(receiver), &[first, second], site);
        }
        I::CallUndefinedReceiver0 { callee, site } => call_with(t, callee, None, &[], site),
        I::CallUndefinedReceiver1 { callee, first, site } => call_with(t, callee, None, &[first], site),
        I::CallUndefinedReceiver2 { callee, first, second, site } => call_with(t, callee, None, &[first, second], site),
        I::Construct { callee, arguments, site } => {
            t.push_arguments(Some(Value::HOLE), arguments);
            t.asm().mov(NEW_TARGET, ACC);
            call(t, Stub::ConstructRecording, callee, site);
        }
        I::CallWithArray { callee, receiver, .. } => {
            t.load_register(CALLEE, callee);
            t.asm().mov(A2, ACC);
            t.asm().constant(NEW_TARGET, Value::UNDEFINED);
            t.load_register(A4, receiver);
            t.call_stub(Stub::CallWithList);
        }
        I::ConstructWithArray { callee, array, .. } => {
            t.load_register(CALLEE, callee);
            t.load_register(A2, array);
            t.asm().mov(NEW_TARGET, ACC);
            t.asm().constant(A4, Value::HOLE);
            t.call_stub(Stub::CallWithList);
        }
        I::NoteCallee { callee, site } => {
            t.load_register(CALLEE, callee);
            t.load_site(A4, site);
            t.call_stub(Stub::NoteCallee);
        }
        I::NoteArray { site } => {
            t.asm().mov(A1, ACC);
            create(t, Entry::NoteArray, site);
        }
        I::CallRuntime { entry, arguments } => {
            t.push_arguments(Some(Value::UNDEFINED), arguments);
            t.load_count(A1, Count(entry as u32));
            t.asm().entry_address(RUST_TARGET, Entry::CallRuntime);
            t.call_stub(Stub::CallRustWithArguments);
            t.restore_stack_pointer();
        }

        I::CreateClosure { function } => {
            t.load_constant(A1, function);
            t.asm().mov(A2, slot(frame::CONTEXT));
            t.call_stub(Stub::CreateClosure);
        }
        I::CreateArguments { kind } => {
            t.load_count(A1, Count(kind as u32));
            t.call_stub(Stub::CreateArguments);
        }
        I::CreateArray { elements, site } => {
            t.locate_list(A1, A2, elements);
            t.load_site(A3, site);
            t.call_stub(Stub::CreateArray);
        }
        I::CreateArrayLiteral { literals, site } => {
            t.load_constant(A1, literals);
            create(t, Entry::CreateArrayLiteral, site);
        }
        I::CreateObject { keys, values, site } => {
            t.locate_list(A1, A2, values);
            t.load_constant(A2, keys);
            t.load_site(A3, site);
            t.call_stub(Stub::CreateObject);
        }
        I::CreateRegExpLiteral { pattern, flags, site } => {
            t.load_constant(A1, pattern);
            t.load_constant(A2, flags);
            create(t, Entry::CreateRegExp, site);
        }
        I::ForInEnumerate => {
            t.asm().mov(A1, ACC);
            t.call_stub(Stub::ForInEnumerate);
        }
        I::ForInNext { object, keys, index, site } => {
            t.load_site(A3, site);
            [(A1, object), (A2, keys), (A4, index)]
                .into_iter()
                .for_each(|(target, from)| t.load_register(target, from));
            t.call_stub(Stub::ForInNext);
        }

        I::SuspendGenerator { generator, saved, state } => {
            t.load_register(A1, generator);
            t.locate_list(A2, A3, saved);
            let state = t.smi(A4, OperandKind::Count, state.0 as i32);
            t.asm().place(A4, state);
            t.call_stub(Stub::SuspendGenerator);
        }
        I::ResumeGenerator { generator, restored } => {
            t.load_register(A1, generator);
            t.locate_list(A2, A3, restored.0);
            t.call_stub(Stub::ResumeGenerator);
        }
        I::LdaGeneratorInput { generator } | I::LdaGeneratorMode { generator } => {
            t.load_register(ACC, generator);
            let is_input = matches!(instruction, I::LdaGeneratorInput { .. });
            t.asm().mov(ACC, field(ACC, if is_input { Generator::INPUT } else { Generator::MODE }));
        }

        I::Jump { target } => t.jump(target),
        I::JumpLoop { target, .. } => jump_loop(t, target),
        I::JumpIfTrue { target } => t.branch(is(ACC, Value::TRUE), target),
        I::JumpIfFalse { target } => t.branch(is(ACC, Value::FALSE), target),
        I::JumpIfToBooleanTrue { target } => {
            let falsy = t.asm().label();
            t.asm().branch_if_falsy(ACC, falsy);
            t.jump(target);
            t.asm().bind(falsy);
        }
        I::JumpIfToBooleanFalse { target } => {
            let falsy = t.target(target);
            t.asm().branch_if_falsy(ACC, falsy);
        }
        I::JumpIfNull { target } => t.branch(is(ACC, Value::NULL), target),
        I::JumpIfNotNull { target } => t.branch(!is(ACC, Value::NULL), target),
        I::JumpIfUndefined { target } => t.branch(is(ACC, Value::UNDEFINED), target),
        I::JumpIfNotUndefined { target } => t.branch(!is(ACC, Value::UNDEFINED), target),
        I::JumpIfUndefinedOrNull { target } => {
            let is_nullish = t.asm().is_nullish(ACC);
            t.branch(is_nullish, target);
        }
        I::JumpIfNotHole { target } => t.branch(!is(ACC, Value::HOLE), target),
        I::JumpIfJSReceiver { target } => {
            let target = t.target(target);
            t.asm().when(!is_smi(ACC), |asm| asm.branch(is_object(ACC), target));
        }
        I::SwitchOnSmi { table, count, first } => switch_on_smi(t, table, count, first.0),

        I::ThrowReferenceErrorIfHole { name } => t.with_slow_path(
            |t, slow| t.asm().branch(is(ACC, Value::HOLE), slow),
            move |t| {
                t.load_constant(A1, name);
                t.call_rust(Entry::ThrowUninitialized);
            },
        ),
        I::Throw => t.call_rust_on_accumulator(Entry::Throw),
        I::ReThrow => t.call_rust_on_accumulator(Entry::ReThrow),
        I::Return => {
            t.asm().leave_frame();
            t.asm().ret();
        }
        operator => operators::emit(t, operator),
    }
}

fn load_context_slot(t: &mut impl Tier, context: Option<(bytecode::Reg, Count)>, index: Count) {
    let place = t.context_slot(context, index);
    t.asm().mov(ACC, place);
}

fn store_context_slot(t: &mut impl Tier, context: Option<(bytecode::Reg, Count)>, index: Count) {
    let place = t.context_slot(context, index);
    t.asm().store(W32, place, ACC);
    t.asm().write_barrier(Some(S0), place, ACC);
}

fn load_global(t: &mut impl Tier, name: Const, site: Site, is_inside_typeof: bool) {
    t.with_slow_path(
        |t, slow| {
            let site = t.site(S0, site);
            let cell = t.field_of(site, SiteRef::WEAK);
            let asm = t.asm();
            asm.mov(ACC, cell);
            asm.branch(is_smi(ACC), slow);
            asm.mov(ACC, field(ACC, Cell::CONTENT));
            asm.branch(is(ACC, Value::HOLE), slow);
        },
        move |t| {
            t.load_constant(A1, name);
            t.asm().constant(A2, is_inside_typeof);
            create(t, Entry::LoadGlobalMiss, site);
        },
    );
}

fn get_named_property(t: &mut impl Tier, object: bytecode::Reg, name: Const, site: Site) {
    t.load_register(A1, object);
    t.with_slow_path(
        |t, slow| {
            let site = t.site(A3, site);
            let seen = t.field_of(site, SiteRef::WEAK);
            let asm = t.asm();
            asm.branch(is_smi(A1), slow);
            asm.mov(S0, shape_of(A1));
            asm.branch(ne(seen, S0), slow);
            asm.mov(S0, seen.plus(SiteRef::STRONG as i32));
            asm.branch(any_bits(S0, (1 << Action::OFFSET_SHIFT) - 1), slow);
            asm.shr(S0, S0, Action::OFFSET_SHIFT);
            asm.add(S0, S0, A1);
            asm.mov(ACC, field(S0, 0));
        },
        move |t| {
            t.load_constant(A2, name);
            t.load_site(A3, site);
            t.call_stub(Stub::LoadIc);
        },
    );
}

fn with_two_operands(t: &mut impl Tier, stub: Stub, left: bytecode::Reg, site: Site) {
    t.load_register(A1, left);
    t.asm().mov(A2, ACC);
    t.load_site(A3, site);
    t.call_stub(stub);
}

/// The key is in `A2`.
fn store(t: &mut impl Tier, stub: Stub, object: bytecode::Reg, site: Site) {
    t.load_register(A1, object);
    t.load_site(A3, site);
    t.asm().mov(A4, ACC);
    t.call_stub(stub);
}

fn create(t: &mut impl Tier, entry: Entry, site: Site) {
    t.load_site(A3, site);
    t.call_rust(entry);
}

fn convert_receiver(t: &mut impl Tier) {
    t.asm().mov(ACC, slot(frame::RECEIVER));
    t.with_slow_path(
        |t, slow| {
            t.asm().branch(is_smi(ACC), slow);
            t.asm().branch(!is_object(ACC), slow);
        },
        |t| {
            t.with_slow_path(
                |t, wrap| {
                    t.asm().branch(!is(ACC, Value::UNDEFINED), wrap);
                    t.load_realm(ACC);
                    t.asm().mov(ACC, field(ACC, Realm::GLOBAL));
                },
                |t| t.call_rust_on_accumulator(Entry::ConvertReceiver),
            );
            t.asm().store(W64, slot(frame::RECEIVER), ACC);
        },
    );
}

fn test_type_of(t: &mut impl Tier, name: TypeName) {
    let chosen = t.number(S0, OperandKind::TypeName, name as i32);
    t.asm().boolean_unless(ACC, |asm, no| {
        if matches!(chosen, Src::Imm(_)) {
            return asm.branch_unless_type(ACC, name, no);
        }
        let (cases, yes) = (TypeName::ALL.map(|_| asm.label()), asm.label());
        asm.jump_table(S0, &cases);
        for (name, case) in TypeName::ALL.into_iter().zip(cases) {
            asm.bind(case);
            asm.branch_unless_type(ACC, name, no);
            asm.jump(yes);
        }
        asm.bind(yes);
    });
}

fn call_with(
    t: &mut impl Tier,
    callee: bytecode::Reg,
    receiver: Option<bytecode::Reg>,
    arguments: &[bytecode::Reg],
    site: Site,
) {
    let mut slots: Vec<Src> = Vec::with_capacity(3);
    for (&register, scratch) in arguments.iter().rev().chain(&receiver).zip([S0, S1, S2]) {
        slots.push(t.register(scratch, register).into());
    }
    slots.extend(receiver.is_none().then_some(Src::Imm(Value::UNDEFINED.imm())));
    t.asm().push(&slots);
    t.asm().mov(ARGC, arguments.len() as i32);
    call(t, Stub::CallRecording, callee, site);
}

fn call(t: &mut impl Tier, stub: Stub, callee: bytecode::Reg, site: Site) {
    t.load_register(CALLEE, callee);
    t.load_site(A4, site);
    t.call_stub(stub);
    t.restore_stack_pointer();
}

fn jump_loop(t: &mut impl Tier, header: Offset) {
    let slow = t.defer(move |t| {
        t.call_rust(Entry::LoopBudgetSpent);
        t.asm().call_stub(Stub::WipeStack);
        t.asm().when(is(ACC, Value::TRUE), |asm| asm.jump_to(global(isolate::RESUME_ADDRESS)));
        t.jump(header);
    });
    let shared = t.shared_function(S0);
    let budget = t.field_of(shared, SharedFunction::BUDGET);
    let cost = LOOP_COST + t.loop_size(header) / BYTES_PER_LOOP_COST;
    t.asm().count_down(budget, cost, slow);
    t.asm().branch(Asm::needs_interrupt(SP), slow);
    t.jump(header);
}

fn switch_on_smi(t: &mut impl Tier, table: Const, count: Count, first: i32) {
    let [integer, other] = t.asm().labels();
    let boxed = t.asm().defer(move |asm| {
        asm.number_to_float(F0, ACC, Some(other));
        asm.float_to_exact_int(S0, F0, false, other);
        asm.jump(integer);
    });
    t.asm().branch(!is_smi(ACC), boxed);
    t.asm().sar(S0, ACC, 1);
    t.asm().bind(integer);
    let first = t.number(S1, OperandKind::Imm, first);
    t.asm().sub(S0, S0, first);
    let limit = t.number(S1, OperandKind::Count, count.0 as i32);
    t.asm().branch(above_eq(S0, limit), other);
    t.jump_through(table, count, S0);
    t.asm().bind(other);
}
