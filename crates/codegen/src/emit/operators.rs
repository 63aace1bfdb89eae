//! Arithmetic and comparison: Smis in line, and anything else in a stub.

use cutaway_bytecode::{self as bytecode, Imm, Instruction, OperandKind, Site};
use cutaway_layout::feedback::{SiteRef, operands};
use cutaway_layout::{Stub, Value};
use cutaway_masm::Width::*;
use cutaway_masm::*;

use super::{Emit, Tier};
use crate::asm::*;

/// Where an operator's operands are.
#[derive(Clone, Copy)]
pub enum Operands {
    RegisterAndAccumulator(bytecode::Reg),
    AccumulatorAndSmi(Imm),
    /// With the number that makes the operator a binary one.
    Accumulator(i32),
}

/// The stub, the operands and the site of an arithmetic or comparing instruction.
pub fn operator_of(instruction: Instruction) -> (Stub, Operands, Site) {
    use Instruction as I;
    let implied = |stub: Stub| if matches!(stub, Stub::Negate | Stub::BitwiseNot) { -1 } else { 1 };
    macro_rules! operators {
        ($($binary:ident $with_smi:ident),*; $($unary:ident),*; $($test:ident $stub:ident),*) => {
            match instruction {
                $(I::$binary { left, site } => (Stub::$binary, Operands::RegisterAndAccumulator(left), site),
                I::$with_smi { right, site } => (Stub::$binary, Operands::AccumulatorAndSmi(right), site),)*
                $(I::$unary { site } => (Stub::$unary, Operands::Accumulator(implied(Stub::$unary)), site),)*
                $(I::$test { left, site } => (Stub::$stub, Operands::RegisterAndAccumulator(left), site),)*
                _ => unreachable!("{instruction:?} is no operator"),
            }
        };
    }
    operators!(
        Add AddSmi, Sub SubSmi, Mul MulSmi, Div DivSmi, Mod ModSmi, Exp ExpSmi, BitwiseOr BitwiseOrSmi,
        BitwiseXor BitwiseXorSmi, BitwiseAnd BitwiseAndSmi, ShiftLeft ShiftLeftSmi, ShiftRight ShiftRightSmi,
        ShiftRightLogical ShiftRightLogicalSmi;
        Inc, Dec, Negate, BitwiseNot, ToNumber, ToNumeric;
        TestEqual Equal, TestEqualStrict StrictEqual, TestLessThan LessThan, TestGreaterThan GreaterThan,
        TestLessThanOrEqual LessThanOrEqual, TestGreaterThanOrEqual GreaterThanOrEqual
    )
}

pub(super) fn emit(t: &mut impl Tier, instruction: Instruction) {
    let (stub, operands, site) = operator_of(instruction);
    let (left, right) = match operands {
        Operands::RegisterAndAccumulator(register) => {
            t.load_register(A1, register);
            (A1, ACC.into())
        }
        Operands::AccumulatorAndSmi(number) => (ACC, t.smi(A2, OperandKind::Imm, number.0)),
        Operands::Accumulator(implied) => (ACC, Value::smi(implied).imm().into()),
    };
    let slow_path = move |t: &mut _| {
        Tier::asm(t).place(A2, right);
        Tier::asm(t).place(A1, left);
        Emit::load_site(t, A3, site);
        Emit::call_stub(t, stub);
    };
    if matches!(stub, Stub::Div | Stub::Exp) {
        return slow_path(t);
    }
    t.with_slow_path(
        |t, slow| {
            let asm = t.asm();
            if left == A1 {
                asm.or(S0, left, right);
            }
            asm.branch(!is_smi(if left == A1 { S0 } else { left }), slow);
            on_smis(asm, stub, left, right, slow);
            let site = t.site(A3, site);
            let flags = t.field_of(site, SiteRef::STRONG);
            t.asm().modify(Op::Or, W8, flags, operands::SMI);
        },
        slow_path,
    );
}

/// Leaves the result in the accumulator, or jumps with the operands unchanged.
fn on_smis(asm: &mut Asm, stub: Stub, left: Reg, right: Src, slow: Label) {
    let untagged_right = |asm: &mut Asm| match right {
        Src::Reg(reg) => {
            asm.sar(S1, reg, 1);
            S1.into()
        }
        Src::Imm(word) => Src::Imm(word >> 1),
        Src::Mem(_) => right,
    };
    let mut test = |cond: Cond| asm.boolean(ACC, compare(left, cond, right));
    match stub {
        Stub::Equal | Stub::StrictEqual => test(Cond::Eq),
        Stub::LessThan => test(Cond::Lt),
        Stub::GreaterThan => test(Cond::Gt),
        Stub::LessThanOrEqual => test(Cond::Le),
        Stub::GreaterThanOrEqual => test(Cond::Ge),
        Stub::Add | Stub::Inc => asm.checked(Op::Add, ACC, left, right, slow),
        Stub::Sub | Stub::Dec => asm.checked(Op::Sub, ACC, left, right, slow),
        Stub::BitwiseOr => asm.or(ACC, left, right),
        Stub::BitwiseXor | Stub::BitwiseNot => asm.xor(ACC, left, right),
        Stub::BitwiseAnd => asm.and(ACC, left, right),
        Stub::Mul | Stub::Negate => {
            let factor = untagged_right(asm);
            asm.exact_multiply(S0, left, factor, slow);
            asm.mov(ACC, S0);
        }
        Stub::Mod => {
            asm.mov(S1, right);
            asm.branch(le(S1, 0), slow);
            asm.branch(lt(left, 0), slow);
            asm.divide(Division::UnsignedRemainder, ACC, left, S1);
        }
        Stub::ShiftRight => {
            let count = untagged_right(asm);
            asm.sar(ACC, left, count);
            asm.and(ACC, ACC, !1);
        }
        Stub::ShiftLeft | Stub::ShiftRightLogical => {
            let count = untagged_right(asm);
            asm.sar(S0, left, 1);
            asm.op(if stub == Stub::ShiftLeft { Op::Shl } else { Op::Shr }, S0, S0, count);
            if stub == Stub::ShiftRightLogical {
                asm.branch(lt(S0, 0), slow);
            }
            asm.checked(Op::Add, S1, S0, S0, slow);
            asm.mov(ACC, S1);
        }
        _ => {}
    }
}
