use crate::machine::*;
use cutaway_masm::{Width::*, regs::*, *};
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};

fn decode(bytes: &[u8]) -> Vec<Instruction> {
    Decoder::new(64, bytes, DecoderOptions::NONE).into_iter().collect()
}

fn register(reg: Reg) -> Register {
    Register::RAX + reg.number() as u32
}

#[test]
fn every_addressing_form() {
    type Emit = fn(&mut Masm, Mem);
    let operations: [Emit; 10] = [
        |masm, mem| masm.mov(RESULT, mem),
        |masm, mem| masm.mov64(BASE, mem),
        |masm, mem| masm.store(W8, mem, ARGS[0]),
        |masm, mem| masm.store(W16, mem, 300),
        |masm, mem| masm.load_signed(W8, W64, TEMP, mem),
        |masm, mem| masm.address(W64, FP, mem),
        |masm, mem| masm.call_to(mem),
        |masm, mem| masm.load_double(FLOAT_TEMP, mem),
        |masm, mem| masm.vector_op_constant(VectorOp::Add, W8, FLOATS[1], FLOATS[1], mem),
        |masm, mem| masm.vector_op_constant(VectorOp::Add, W8, FLOATS[9], FLOATS[9], mem),
    ];
    let mut forms = Vec::new();
    for (base, offset) in pairs(registers().chain([SP]), IMMEDIATES) {
        forms.push(Mem::at(base, offset));
        forms.extend(pairs(registers(), 0..4).map(|(index, shift)| Mem::indexed(base, index, shift, offset)));
    }
    for (emit, new) in pairs(operations, [|| Masm::for_any(Cpu::NATIVE), Masm::for_this_cpu]) {
        let mut masm = new();
        forms.iter().for_each(|&mem| emit(&mut masm, mem));
        let instructions = decode(&masm.finish().bytes);
        assert_eq!(instructions.len(), forms.len());
        for (instruction, mem) in instructions.iter().zip(&forms) {
            assert_eq!(instruction.code(), instructions[0].code(), "{mem:?}");
            assert!(instruction.op_kinds().any(|kind| kind == OpKind::Memory), "{mem:?}");
            assert_eq!(instruction.memory_base(), register(mem.base), "{mem:?}");
            assert_eq!(instruction.memory_index(), mem.index.map_or(Register::None, register), "{mem:?}");
            assert_eq!(instruction.memory_index_scale(), 1 << mem.shift, "{mem:?}");
            assert_eq!(instruction.memory_displacement64(), mem.offset as u64, "{mem:?}");
        }
    }
}

#[test]
fn jumps_are_short_just_when_they_can_be() {
    for (gap, is_backward) in pairs(120..135, [false, true]) {
        let mut masm = Masm::for_any(Cpu::NATIVE);
        let (top, bottom) = (masm.here(), masm.label());
        (0..gap).filter(|_| is_backward).for_each(|_| masm.ret());
        masm.jump(if is_backward { top } else { bottom });
        (0..gap).filter(|_| !is_backward).for_each(|_| masm.ret());
        masm.bind(bottom);
        let is_short = gap <= if is_backward { 126 } else { 127 };
        assert_eq!(masm.finish().bytes.len(), gap + if is_short { 2 } else { 5 }, "{gap} {is_backward}");
    }
}

#[test]
fn tangled_jumps_reach_their_aligned_labels() {
    const LABELS: usize = 200;
    for stride in 1..40 {
        let mut masm = Masm::for_any(Cpu::NATIVE);
        let labels: [Label; LABELS] = masm.labels();
        let target_of = |index: usize| labels[(index + LABELS - 20 + index * stride % 41) % LABELS];
        for (index, &label) in labels.iter().enumerate() {
            masm.align(if index % 7 == 0 { 32 } else { 1 });
            masm.bind(label);
            match index % 3 {
                0 => masm.jump(target_of(index)),
                1 => masm.branch(eq(RESULT, 5), target_of(index)),
                _ => masm.call(target_of(index)),
            }
        }
        let code = masm.finish();
        let mut jumps = decode(&code.bytes);
        jumps.retain(|instruction| !matches!(instruction.mnemonic(), Mnemonic::Nop | Mnemonic::Cmp));
        assert_eq!(jumps.len(), LABELS);
        for (index, jump) in jumps.iter().enumerate() {
            assert_eq!(jump.near_branch_target(), u64::from(code.offset_of(target_of(index))));
            assert!(index % 7 != 0 || code.offset_of(labels[index]).is_multiple_of(32));
        }
    }
}

#[test]
fn listing() {
    let mut masm = Masm::for_any(Cpu::NATIVE);
    masm.add(RESULT, ARGS[0], 16);
    masm.ret();
    assert_eq!(disassemble(&masm.finish().bytes), [(0, "lea eax, [rdi+0x10]".into()), (3, "ret".into())]);
}
