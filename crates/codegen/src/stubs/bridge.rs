//! The ways between generated code and Rust, and back after an exception or a deoptimization.

use cutaway_layout::frame::{self, Marker};
use cutaway_layout::{Entry, Stub, Value, cage, isolate};
use cutaway_masm::Width::*;
use cutaway_masm::regs::*;
use cutaway_masm::*;

use super::Stubs;
use crate::asm::*;

pub(super) fn define(stubs: &mut Stubs) {
    stubs.define(Stub::JsEntry, js_entry);
    stubs.define(Stub::CallRust, |asm| {
        asm.enter_marked_frame(Marker::Stub, 0.into());
        finish_rust_call(asm);
    });
    stubs.define(Stub::CallRustWithArguments, |asm| {
        asm.enter_marked_frame(Marker::Stub, ARGC.into());
        asm.push(&[NEW_TARGET.into(), 0.into()]);
        finish_rust_call(asm);
    });
    stubs.define(Stub::NativeEntry, |asm| {
        asm.enter_frame();
        asm.push(&[CALLEE.into(), ARGC.into(), NEW_TARGET.into(), 0.into()]);
        // Little code uses these, so a stale word would stay in them, and the collector would take it for a root.
        [S3, S4].into_iter().for_each(|reg| asm.mov(reg, 0));
        asm.entry_address(RUST_TARGET, Entry::CallNative);
        finish_rust_call(asm);
    });
    stubs.define(Stub::CallRustSaving, call_rust_saving);
    stubs.define(Stub::WipeStack, wipe_stack);
    stubs.define(Stub::Allocate, |asm| {
        asm.store(W32, global(isolate::SAVING_ARGUMENTS), TEMP);
        asm.entry_address(TEMP, Entry::Allocate);
        asm.jump_stub(Stub::CallRustSaving);
    });
    let resume = stubs.define_inner("ResumeAfterUnwinding", resume);
    stubs.define(Stub::Unwind, |asm| {
        asm.entry_address(RUST_TARGET, Entry::Unwind);
        call_with_isolate(asm);
        asm.jump(resume);
    });
    stubs.define(Stub::LazyDeoptimize, |asm| {
        asm.mov64(TEMP, slot(frame::DIVERTED_RETURN));
        asm.give_return_address(TEMP);
        asm.jump_stub(Stub::Deoptimize);
    });
    stubs.define(Stub::Deoptimize, |asm| {
        let place = |number: usize| global(isolate::SAVED_REGISTERS + number as i32 * 8);
        asm.cpu().allocatable.iter().for_each(|&reg| asm.store(W64, place(reg.number()), reg));
        asm.cpu().allocatable_floats.iter().for_each(|&reg| asm.store_double(place(COUNT + reg.number()), reg));
        asm.enter_marked_frame(Marker::Stub, 0.into());
        asm.entry_address(RUST_TARGET, Entry::Deoptimize);
        call_with_isolate(asm);
        asm.jump(resume);
    });
    stubs.define(Stub::RememberSlot, remember_slot);
}

/// In an exit frame.
fn call_with_isolate(asm: &mut Asm) {
    asm.store(W64, global(isolate::EXIT_FRAME), FP);
    asm.mov64(TEMP, RUST_TARGET);
    asm.mov64(ARGS[0], global(isolate::VM));
    asm.call_c(TEMP);
}

fn call_and_check(asm: &mut Asm) {
    call_with_isolate(asm);
    let unwind = asm.stub_label(Stub::Unwind);
    asm.branch(is(ACC, Value::EXCEPTION), unwind);
}

fn finish_rust_call(asm: &mut Asm) {
    call_and_check(asm);
    asm.mov(ACC, ACC);
    asm.leave_frame();
    asm.ret();
}

/// The registers go on the stack, where the collector finds and pins what they hold.
fn call_rust_saving(asm: &mut Asm) {
    let (cpu, places) = (asm.cpu(), (0..).step_by(8).map(|offset| Mem::at(SP, offset)));
    let floats = || cpu.allocatable_floats.iter().copied().chain([FLOAT_TEMP]).zip(places.clone());
    let float_bytes = (floats().count() as i32 * 8 + 15) & !15;
    asm.enter_marked_frame(Marker::Stub, 0.into());
    asm.push(&Vec::from_iter(cpu.allocatable.iter().map(|&reg| reg.into())));
    asm.sub64(SP, SP, float_bytes);
    floats().for_each(|(reg, place)| asm.store_double(place, reg));
    asm.mov64(RUST_TARGET, TEMP);
    asm.mov(A1, global(isolate::SAVING_ARGUMENTS));
    asm.mov(A2, global(isolate::SAVING_ARGUMENTS + 4));
    call_and_check(asm);
    asm.mov(TEMP, ACC);
    floats().for_each(|(reg, place)| asm.load_double(reg, place));
    asm.add64(SP, SP, float_bytes);
    asm.pop(cpu.allocatable);
    asm.leave_frame();
    asm.ret();
}

/// Zeroes what earlier calls have left below the caller. It would show through the gaps in Rust's frames, where the
/// collector would take it for roots. It keeps every register but `TEMP`.
fn wipe_stack(asm: &mut Asm) {
    const WORDS: i32 = 512;
    asm.sub64(SP, SP, WORDS * 8);
    asm.mov(TEMP, WORDS);
    asm.count_down_loop(TEMP, |asm| asm.store(W64, Mem::indexed(SP, TEMP, 3, 0), 0));
    asm.add64(SP, SP, WORDS * 8);
    asm.ret();
}

/// Goes where Rust has decided, with the accumulator that it returned, after it has written any new frames.
fn resume(asm: &mut Asm) {
    asm.mov(S2, ACC);
    asm.mov64(SP, global(isolate::RESUME_STACK));
    asm.mov64(ARGS[0], global(isolate::VM));
    asm.call_c(global(isolate::entry(Entry::WriteFrames)));
    asm.mov(ACC, S2);
    asm.mov64(FP, global(isolate::RESUME_FRAME));
    asm.jump_to(global(isolate::RESUME_ADDRESS));
}

/// A C function of the cage's base, the callee, the receiver, the arguments' address and count, and `new.target`.
fn js_entry(asm: &mut Asm) {
    let [base, callee, receiver, arguments, count, new_target] = ARGS;
    let kept_bytes = asm.cpu().kept_register_bytes;
    asm.enter_from_c();
    asm.enter_marked_frame(Marker::Entry, Mem::at(base, isolate::EXIT_FRAME).into());
    asm.sub64(SP, SP, kept_bytes);
    asm.save_kept_registers(frame::OUTER_EXIT);
    asm.mov64(BASE, base);
    asm.reserve_arguments(count);
    asm.mov(S2, receiver);
    asm.store(W64, Mem::at(SP, 0), S2);
    asm.mov(S1, count);
    asm.count_down_loop(S1, |asm| {
        asm.mov(TEMP, Mem::indexed(arguments, S1, 2, 0));
        asm.store(W64, Mem::indexed(SP, S1, 3, 8), TEMP);
    });
    asm.mov(CALLEE, callee);
    asm.mov(ARGC, count);
    asm.mov(NEW_TARGET, new_target);
    super::call::call_or_construct(asm, S2);

    let exit = asm.here();
    asm.mov64(TEMP, slot(frame::OUTER_EXIT));
    asm.store(W64, global(isolate::EXIT_FRAME), TEMP);
    asm.restore_kept_registers(frame::OUTER_EXIT);
    asm.leave_frame();
    asm.ret();

    let throw = asm.stub_label(Stub::JsEntryThrow);
    asm.bind(throw);
    asm.constant(ACC, Value::EXCEPTION);
    asm.jump(exit);
}

/// Takes the slot's offset in `TEMP`, and keeps every other register.
fn remember_slot(asm: &mut Asm) {
    asm.push(&[S0.into(), S1.into(), S2.into(), S3.into()]);
    asm.mov(S0, TEMP);
    asm.shr(S1, S0, cage::BLOCK_SHIFT as i32);
    asm.store(W8, Mem::indexed(BASE, S1, 0, cage::DIRTY_BLOCKS), 1);
    asm.shr(S1, S0, 2);
    asm.mov(S2, 1);
    asm.shl(S2, S2, S1);
    asm.shr(S0, S0, 7);
    asm.modify(Op::Or, W32, Mem::indexed(BASE, S0, 2, cage::REMEMBERED_BITS), S2);
    asm.pop(&[S0, S1, S2, S3]);
    asm.ret();
}
