//! Checks the rules that the later tiers rely on.

use crate::{Accumulator, Analysis, Bytecode, Decoded, Instruction, Loop, OperandKind, Reg};

/// Returns the first broken rule, with its offset.
pub fn verify(bytecode: &Bytecode) -> Result<(), String> {
    verify_operands(bytecode)?;
    verify_flow(bytecode)
}

fn verify_operands(bytecode: &Bytecode) -> Result<(), String> {
    let Bytecode { code, parameter_count, register_count, .. } = bytecode;
    for decoded in Decoded::all(code) {
        let mut in_range = true;
        decoded.instruction.for_each_register(|reg, written| {
            in_range &= match reg.local_index() {
                Some(local) => local < *register_count,
                None if matches!(reg, Reg::CLOSURE | Reg::CONTEXT) => !written,
                None => (Reg::THIS.0..Reg::parameter(*parameter_count).0).contains(&reg.0),
            };
        });
        decoded.instruction.for_each_operand(|kind, number| match kind {
            OperandKind::Const => in_range &= (number as usize) < bytecode.constants.len(),
            OperandKind::Site => in_range &= (number as u32) < bytecode.site_count,
            _ => {}
        });
        if !in_range {
            return Err(format!("an operand is out of range at {}", decoded.start));
        }
    }
    Ok(())
}

fn verify_flow(bytecode: &Bytecode) -> Result<(), String> {
    let Bytecode { code, handlers, parameter_count, register_count, .. } = bytecode;
    let table_entry = |entry| bytecode.jump_table_entry(entry);
    let analysis = Analysis::new(code, handlers, *parameter_count, *register_count, table_entry);
    let fail = |rule: &str, index: usize| Err(format!("{rule} at {}", analysis.instructions[index].start));
    if analysis.instructions.last().is_none_or(|last| last.instruction.opcode().flow().falls_through()) {
        return Err("control runs off the end".into());
    }
    if analysis.live_in(0).has_accumulator() {
        return fail("the accumulator is read before it is written", 0);
    }
    for (position, found) in analysis.loops.iter().enumerate() {
        if analysis.live_in(found.header).has_accumulator() {
            return fail("the accumulator is live at a loop header", found.header);
        }
        if analysis.loops.get(position + 1).is_some_and(|next| next.header == found.header) {
            return fail("two loops share a header", found.header);
        }
    }
    for (index, decoded) in analysis.instructions.iter().enumerate() {
        let opcode = decoded.instruction.opcode();
        if opcode.accumulator() == Accumulator::Clobbered && analysis.live_in(index + 1).has_accumulator() {
            return fail("a clobbered accumulator is read", index);
        }
        let mut targets: Vec<usize> =
            analysis.handler_of(index).filter(|_| opcode.flow().can_throw()).into_iter().collect();
        decoded.for_each_target(table_entry, |target| targets.push(analysis.index_of(target)));
        for target in targets {
            if (target <= index) != matches!(decoded.instruction, Instruction::JumpLoop { .. }) {
                return fail("a jump goes the wrong way", index);
            }
            let enters = |found: &Loop| {
                (found.header + 1..=found.back_edge).contains(&target)
                    && !(found.header..=found.back_edge).contains(&index)
            };
            if analysis.loops.iter().any(enters) {
                return fail("a jump enters a loop past its header", index);
            }
        }
    }
    Ok(())
}
