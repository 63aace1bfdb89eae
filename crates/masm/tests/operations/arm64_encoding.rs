//! These run on any CPU, since they only read the code.

use crate::machine::pairs;
use cutaway_masm::{Width::*, regs::*, *};
use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand};

const A: Reg = ARGS[1];
const B: Reg = ARGS[2];
const C: Reg = ARGS[3];
const F: FReg = FLOATS[1];
const G: FReg = FLOATS[8];

fn arm64() -> Masm {
    Masm::for_any(Cpu::named("aarch64").unwrap())
}

fn decode(bytes: &[u8]) -> Vec<Instruction> {
    bytes.chunks(4).map(|word| InstDecoder::default().decode(&mut U8Reader::new(word)).unwrap()).collect()
}

fn text(bytes: &[u8]) -> String {
    Vec::from_iter(decode(bytes).iter().map(Instruction::to_string)).join("; ")
}

/// The label follows the code.
fn assemble(emit: impl Fn(&mut Masm, Label)) -> Vec<u8> {
    let mut masm = arm64();
    let end = masm.label();
    emit(&mut masm, end);
    masm.bind(end);
    masm.finish().bytes
}

macro_rules! assert_encodings {
    ($end:ident; $($name:ident($($operand:expr),*) => $expected:literal,)*) => {{
        let rows = [$((text(&assemble(|masm, $end| { _ = $end; masm.$name($($operand),*) })), $expected)),*];
        let wrong = Vec::from_iter(rows.iter().filter(|row| row.0 != row.1));
        assert!(wrong.is_empty(), "{wrong:#?}");
    }};
}

#[test]
fn moves_and_addresses() {
    assert_encodings! { end;
        mov(A, B) => "mov w1, w2",
        mov(A, -2) => "mov w1, #0xfffffffe",
        mov_word(A, 0x1234_0000_5678) => "mov x1, #0x5678; movk x1, #0x1234, lsl #32",
        mov(A, Mem::at(FP, -256)) => "ldur w1, [x29, #-0x100]",
        mov64(A, Mem::at(FP, 0x7ff8)) => "ldr x1, [x29, #0x7ff8]",
        mov64(A, Mem::at(BASE, -264)) => "sub x16, x28, #0x1, lsl #12; ldr x1, [x16, #0xef8]",
        mov(A, Mem::at(BASE, 1 << 27)) => "mov w16, #0x8000000; ldr w1, [x28, x16]",
        mov(A, Mem::indexed(B, C, 2, 0)) => "ldr w1, [x2, x3, lsl #2]",
        mov(A, Mem::indexed(BASE, B, 0, 7)) => "add x16, x28, x2; ldur w1, [x16, #0x7]",
        load(W16, A, B) => "uxth w1, w2",
        load_signed(W8, W64, A, Mem::at(B, 1)) => "ldrsb x1, [x2, #0x1]",
        load_signed(W32, W64, A, B) => "sxtw x1, w2",
        store(W8, Mem::at(B, 0), 0) => "strb wzr, [x2]",
        store(W64, Mem::indexed(SP, A, 3, 8), B) => "add x16, sp, x1, lsl #3; str x2, [x16, #0x8]",
        label_address(A, end) => "adr x1, $+0x4",
    }
}

#[test]
fn arithmetic() {
    assert_encodings! { end;
        add(A, B, -5) => "sub w1, w2, #0x5",
        add64(A, B, 0x12345) => "add x15, x2, #0x12, lsl #12; add x1, x15, #0x345",
        xor(A, B, 0x12345) => "mov w15, #0x2345; movk w15, #0x1, lsl #16; eor w1, w2, w15",
        shl(A, B, 35) => "lsl w1, w2, #0x3",
        sar(A, B, C) => "asr w1, w2, w3",
        checked(Op::Add, A, A, B, end) => "adds w17, w1, w2; b.vs $+0x8; mov w1, w17",
        checked(Op::Mul, A, B, C, end) => "smull x17, w2, w3; cmp x17, w17, sxtw; b.ne $+0x8; mov w1, w17",
        count_down(Mem::at(A, 4), 2, end) => "ldr w17, [x1, #0x4]; subs w17, w17, #0x2; str w17, [x1, #0x4]; b.mi $+0x4",
        divide(Division::Remainder, A, B, C) => "sdiv w17, w2, w3; msub w1, w17, w3, w2",
        trailing_zeros(A, B) => "rbit w1, w2; clz w1, w1",
        reverse_bytes(W64, A) => "rev x1, x1",
    }
}

#[test]
fn floating_point() {
    assert_encodings! { end;
        float_op(FloatOp::Div, F, F, G) => "fdiv d1, d1, d16",
        float_unary(FloatUnary::Floor, F, G) => "frintm d1, d16",
        store_single(Mem::at(A, 4), F) => "fcvt s23, d1; str s23, [x1, #0x4]",
        int_to_float(W32, F, B) => "scvtf d1, w2",
        float_to_low_bits(A, F, end) => "fcvtzs x1, d1; cmp x1, #0x1; ccmn x1, #0x1, #0x1, vc; b.vs $+0x8; mov w1, w1",
        vector_op(VectorOp::Greater, W16, F, G) => "cmgt v1.8h, v1.8h, v16.8h",
        branch(!compare_floats(F, FloatCond::Le, G), end) => "fcmp d1, d16; b.hi $+0x4",
    }
}

#[test]
fn branches_and_calls() {
    assert_encodings! { end;
        branch(eq(A, 0), end) => "cbz w1, $+0x4",
        branch(any_bits(A, 4), end) => "tbnz w1, #0x2, $+0x4",
        branch(lt(A, 0).wide(), end) => "tbnz x1, #0x3f, $+0x4",
        branch(below(SP, A).wide(), end) => "cmp sp, x1; b.lo $+0x4",
        select(gt(A, -3), A, B, 0) => "cmn w1, #0x3; csel w1, w2, wzr, gt",
        call_c(TEMP) => "mov x0, x6; blr x8",
        call_without_frame(end) => "stp x30, xzr, [sp, #-0x10]!; bl $+0x8; ldp x30, xzr, [sp], #0x10",
    }
}

/// An emulator checks neither that it is aligned, nor that it passes no live slot on its way.
#[test]
fn the_stack_pointer_moves_in_one_step() {
    assert_encodings! { end;
        address(W64, SP, Mem::at(FP, -0x12340)) => "sub x15, x29, #0x12, lsl #12; sub sp, x15, #0x340",
        sub64(SP, SP, A) => "sub sp, sp, x1",
        mov64(SP, Mem::at(A, 0)) => "ldr x17, [x1]; mov sp, x17",
        push(&[A.into(), B.into(), C.into()]) => "stp x1, xzr, [sp, #-0x10]!; stp x3, x2, [sp, #-0x10]!",
        pop(&[A, B, C]) => "ldp x3, x2, [sp], #0x10; ldp x1, xzr, [sp], #0x10",
        enter_frame() => "stp x29, x30, [sp, #-0x10]!; mov x29, sp",
        leave_frame() => "mov sp, x29; ldp x29, x30, [sp], #0x10",
    }
}

#[test]
fn an_entry_saves_all_that_c_keeps() {
    let saved = text(&assemble(|masm, _| masm.save_kept_registers(-16)));
    for name in (19..=28).map(|number| format!("x{number},")).chain((8..=15).map(|number| format!("d{number},"))) {
        assert!(saved.contains(&name), "no {name} in {saved}");
    }
    assert!(saved.ends_with(&format!("#-{:#x}]", 16 + arm64().cpu().kept_register_bytes)), "{saved}");
}

#[test]
fn every_pattern_of_bits_is_one_instruction() {
    for size in [2, 4, 8, 16, 32, 64] {
        for (ones, rotation) in pairs(1..size, 0..size) {
            let element = (1u64 << ones) - 1;
            let word = (0..64).step_by(size as usize).fold(0, |word, shift| word | element << shift);
            let word = word.rotate_right(rotation);
            assert_eq!(text(&assemble(|masm, _| masm.mov_word(A, word)))[6..], format!(", #{word:#x}"));
            if size < 64 {
                let expected = format!("and w1, w2, #{:#x}", word as u32);
                assert_eq!(text(&assemble(|masm, _| masm.and(A, B, word as i32))), expected);
            }
        }
    }
}

/// Where the instructions at `start` lead.
fn destination(instructions: &[Instruction], start: u32) -> i64 {
    let distance = |instruction: &Instruction| {
        let mut operands = instruction.operands.into_iter();
        operands
            .find_map(|operand| if let Operand::PCOffset(distance) = operand { Some(distance) } else { None })
            .unwrap()
    };
    match instructions {
        [only] => i64::from(start) + distance(only),
        [here, low, high, ..] if here.opcode == Opcode::ADR => {
            let [low, high] = [low, high].map(|half| match half.operands[1] {
                Operand::ImmShift(bits, shift) => i32::from(bits) << shift,
                other => panic!("{other} is no half of a distance"),
            });
            i64::from(start) + distance(here) + i64::from(high | low)
        }
        [skip, rest @ ..] => {
            assert_eq!(distance(skip), 4 * instructions.len() as i64);
            destination(rest, start + 4)
        }
        [] => panic!("there is no jump"),
    }
}

#[test]
fn labels_are_reached_on_both_sides_of_each_limit() {
    type Emit = fn(&mut Masm, Label);
    let forms: [(u32, Emit); 6] = [
        (1 << 15, |masm, label| masm.branch(any_bits(A, 1), label)),
        (1 << 20, |masm, label| masm.branch(eq(A, 0), label)),
        (1 << 20, |masm, label| masm.label_address(A, label)),
        (1 << 27, |masm, label| masm.branch(eq(A, 0), label)),
        (1 << 27, Masm::jump),
        (1 << 27, Masm::call),
    ];
    let filler = vec![0; 1 << 27];
    for ((limit, emit), is_beyond) in pairs(forms, [false, true]) {
        let (mut masm, slack) = (arm64(), if is_beyond { 0 } else { 12 });
        let ([top, bottom], gap) = (masm.labels(), &filler[..limit as usize - slack]);
        let place = |masm: &mut Masm, target| (masm.here(), emit(masm, target), masm.here(), target);
        masm.bind(top);
        let forward = place(&mut masm, bottom);
        masm.data(gap);
        masm.bind(bottom);
        let backward = place(&mut masm, top);
        let code = masm.finish();
        for (start, (), end, target) in [forward, backward] {
            let [start, end, target] = [start, end, target].map(|label| code.offset_of(label));
            let instructions = decode(&code.bytes[start as usize..end as usize]);
            assert_eq!(destination(&instructions, start), i64::from(target), "{limit:#x} {is_beyond}");
            assert!(is_beyond || instructions.len() <= 1 + usize::from(limit == 1 << 27), "{instructions:?}");
        }
    }
}

#[cfg(target_arch = "aarch64")]
#[test]
fn a_listing_names_what_takes_several_instructions() {
    let code = assemble(|masm, end| {
        masm.mov(A, 0x800_0011);
        masm.mov64(B, Mem::at(BASE, -264));
        masm.jump(end);
    });
    let rows = disassemble_naming(&code, |literal| match literal {
        Literal::Immediate(0x800_0011) => Some("<object>".into()),
        Literal::FromBase(-264) => Some("<field>".into()),
        _ => None,
    });
    let expected = [
        (0, "mov w1, <object>"),
        (8, "sub x16, x28, #0x1, lsl #12"),
        (12, "ldr x2, [x16, #0xef8]  <field>"),
        (16, "b 0x14"),
    ];
    assert_eq!(rows, expected.map(|(offset, text)| (offset, text.to_owned())));
}
