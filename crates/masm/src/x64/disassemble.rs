//! Machine code as text.

use iced_x86::{
    Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, OpKind, Register, SymbolResolver, SymbolResult,
};

use crate::Literal;
use crate::regs::BASE;

struct Resolver<F>(F);

impl<F: FnMut(Literal) -> Option<String>> SymbolResolver for Resolver<F> {
    fn symbol(
        &mut self,
        code: &Instruction,
        _: u32,
        operand: Option<u32>,
        number: u64,
        _: u32,
    ) -> Option<SymbolResult<'_>> {
        let is_from_base =
            code.memory_base() == Register::RAX + BASE.number() as u32 && code.memory_index() == Register::None;
        let literal = match code.op_kind(operand?) {
            OpKind::Memory if is_from_base => Literal::FromBase(number as i32),
            OpKind::Immediate32 | OpKind::Immediate32to64 | OpKind::Immediate64 => Literal::Immediate(number),
            _ => return None,
        };
        self.0(literal).map(|name| SymbolResult::with_string(number, name))
    }
}

/// Each instruction's offset and text, with the names that `name` gives in place of numbers.
pub fn disassemble_naming(bytes: &[u8], name: impl FnMut(Literal) -> Option<String> + 'static) -> Vec<(u32, String)> {
    let mut formatter = IntelFormatter::with_options(Some(Box::new(Resolver(name))), None);
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_space_after_operand_separator(true);
    let text_of = |instruction: Instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        (instruction.ip() as u32, text)
    };
    Decoder::new(64, bytes, DecoderOptions::NONE).into_iter().map(text_of).collect()
}
