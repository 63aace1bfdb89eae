//! Machine code as text.
//!
//! A number takes several instructions here, so the listing follows what they leave in their register.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand, SizeCode};

use super::x;
use crate::Literal::{self, FromBase, Immediate};
use crate::regs::BASE;

fn decode(word: &[u8; 4]) -> Option<Instruction> {
    InstDecoder::default().decode(&mut U8Reader::new(word)).ok()
}

/// A register, and what is known of its value.
type Known = (u16, Literal);

/// What an instruction leaves in its target, after one that left `before`.
fn result(instruction: &Instruction, before: Option<Known>) -> Option<Known> {
    match (instruction.opcode, instruction.operands) {
        (opcode, [Operand::Register(size, target), Operand::ImmShift(bits, shift), ..]) => {
            let piece = u64::from(bits) << shift;
            let value = match (opcode, before) {
                (Opcode::MOVZ, _) => piece,
                (Opcode::MOVN, _) => !piece,
                (Opcode::MOVK, Some((_, Immediate(value)))) => value & !(0xffff << shift) | piece,
                _ => return None,
            };
            Some((target, Immediate(if size == SizeCode::W { value & 0xffff_ffff } else { value })))
        }
        (opcode, [Operand::RegisterOrSP(_, target), Operand::RegisterOrSP(_, left), right, _]) => {
            let amount = match right {
                Operand::Immediate(amount) => amount as i32,
                Operand::ImmShift(amount, shift) => i32::from(amount) << shift,
                _ => return None,
            };
            let sign = [(Opcode::ADD, 1), (Opcode::SUB, -1)].into_iter().find(|pair| pair.0 == opcode)?.1;
            Some((target, FromBase(distance_of(left, before)? + sign * amount)))
        }
        _ => None,
    }
}

fn distance_of(register: u16, before: Option<Known>) -> Option<i32> {
    match before {
        Some((own, FromBase(distance))) if own == register => Some(distance),
        _ => (u32::from(register) == x(BASE).field()).then_some(0),
    }
}

/// How far from `BASE` the memory operand is.
fn place(instruction: &Instruction, before: Option<Known>) -> Option<i32> {
    instruction.operands.iter().find_map(|&operand| match (operand, before) {
        (Operand::RegPreIndex(base, offset, false), _) => Some(distance_of(base, before)? + offset),
        (Operand::RegRegOffset(base, index, ..), Some((own, Immediate(offset)))) if own == index => {
            Some(distance_of(base, None)? + offset as i32)
        }
        _ => None,
    })
}

/// Each instruction's offset and text, with the names that `name` gives for numbers. The moves that make a named
/// number are shown as one.
pub fn disassemble_naming(
    bytes: &[u8],
    mut name: impl FnMut(Literal) -> Option<String> + 'static,
) -> Vec<(u32, String)> {
    let (mut rows, mut known, mut first_move) = (Vec::<(u32, String)>::new(), None, 0);
    let mut instructions = bytes.as_chunks().0.iter().map(|word| (word, decode(word))).zip((0..).step_by(4)).peekable();
    while let Some(((&word, instruction), offset)) = instructions.next() {
        let Some(instruction) = instruction else {
            rows.push((offset, format!(".word {:#x}", u32::from_le_bytes(word))));
            continue;
        };
        let mut text = instruction.to_string();
        for operand in instruction.operands {
            if let Operand::PCOffset(distance) = operand {
                text = text.replace(&operand.to_string(), &format!("{:#x}", i64::from(offset) + distance));
            }
        }
        text.extend(
            place(&instruction, known).and_then(|distance| name(FromBase(distance))).map(|name| format!("  {name}")),
        );
        if instruction.opcode != Opcode::MOVK {
            first_move = rows.len();
        }
        rows.push((offset, text));
        known = result(&instruction, known);
        let goes_on = instructions.peek().is_some_and(|next| next.0.1.is_some_and(|next| next.opcode == Opcode::MOVK));
        if let Some(name) =
            known.filter(|known| !goes_on && matches!(known.1, Immediate(_))).and_then(|known| name(known.1))
        {
            rows.truncate(first_move + 1);
            rows[first_move].1 = format!("mov {}, {name}", instruction.operands[0]);
        }
    }
    rows
}
