//! Bytecode as text, in V8's notation.

use std::fmt::{self, Write};

use crate::*;

impl fmt::Display for Decoded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut operands: Vec<String> = Vec::new();
        let mut list_start = Reg(0);
        self.instruction.for_each_operand(|kind, number| {
            operands.push(match kind {
                OperandKind::RegList | OperandKind::RegListOut => {
                    list_start = Reg(number);
                    return;
                }
                OperandKind::Reg | OperandKind::RegOut => Reg(number).to_string(),
                OperandKind::RegCount if number == 0 => "()".into(),
                OperandKind::RegCount => format!("{list_start}-{}", Reg(list_start.0 - number + 1)),
                OperandKind::Offset => format!("[{}] (@ {})", number.abs(), self.target(Offset(number))),
                OperandKind::Runtime => format!("[{}]", Runtime::ALL[number as usize].name()),
                OperandKind::TypeName => format!("#{}", TypeName::ALL[number as usize].text()),
                OperandKind::ArgumentsKind => format!("#{:?}", ArgumentsKind::ALL[number as usize]),
                OperandKind::Const | OperandKind::Site | OperandKind::Imm | OperandKind::Count => format!("[{number}]"),
            });
        });
        f.write_str(self.instruction.opcode().name())?;
        if self.scale != Scale::Single {
            write!(f, ".{:?}", self.scale)?;
        }
        if !operands.is_empty() {
            write!(f, " {}", operands.join(", "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Literal::Number(number) => write!(f, "{number}"),
            Literal::Latin1(bytes) => write!(f, "{:?}", bytes.iter().map(|&byte| char::from(byte)).collect::<String>()),
            Literal::Utf16(units) => write!(f, "{:?}", String::from_utf16_lossy(units)),
            Literal::BigInt(digits) => write!(f, "{digits}n"),
            Literal::Boolean(value) => write!(f, "{value}"),
            Literal::Undefined => f.write_str("undefined"),
            Literal::Null => f.write_str("null"),
            Literal::Hole => f.write_str("<hole>"),
        }
    }
}

impl Opcode {
    /// The first sentence of its documentation.
    pub fn meaning(self) -> &'static str {
        self.documentation().split(". ").next().unwrap_or_default().trim_end_matches('.')
    }
}

impl Constant {
    fn text(&self, function_name: impl Fn(u32) -> String) -> String {
        match self {
            Constant::Literal(literal) => literal.to_string(),
            Constant::List(items) => {
                format!("[{}]", items.iter().map(Literal::to_string).collect::<Vec<_>>().join(", "))
            }
            Constant::Function(function) => format!("<SharedFunction {}>", function_name(*function)),
            Constant::Jump(offset) => format!("<jump {}>", offset.0),
        }
    }
}

impl Bytecode {
    /// The start of each constant that an instruction names, after a colon.
    pub fn constants_text(&self, decoded: Decoded, function_name: impl Fn(u32) -> String) -> String {
        let mut text = String::new();
        decoded.instruction.for_each_operand(|kind, index| {
            if kind == OperandKind::Const {
                _ = write!(text, ": {:.60}", self.constants[index as usize].text(&function_name));
            }
        });
        text
    }
}

/// Writes the sizes, the instructions with their bytes, the constant pool and the handler table.
///
/// `source_line` gives the line at a position. With it, instructions come under their lines and with their meanings.
pub fn write_listing(
    out: &mut impl Write,
    bytecode: &Bytecode,
    function_name: impl Fn(u32) -> String,
    mut source_line: Option<impl FnMut(u32) -> String>,
) -> fmt::Result {
    writeln!(out, "Bytecode length: {}", bytecode.code.len())?;
    writeln!(out, "Parameter count {}", bytecode.parameter_count + 1)?;
    writeln!(out, "Register count {}", bytecode.register_count)?;
    writeln!(out, "Frame size {}", bytecode.register_count * 8)?;
    let (mut positions, mut last_line) = (bytecode.positions.iter().peekable(), String::new());
    for decoded in Decoded::all(&bytecode.code) {
        match positions.next_if(|entry| entry.0 == decoded.start) {
            Some((_, position, is_statement)) => {
                if let Some(line) = source_line.as_mut().map(|at| at(position)).filter(|line| *line != last_line) {
                    writeln!(out, "// {line}")?;
                    last_line = line;
                }
                write!(out, "{position:>6} {}>", if is_statement { 'S' } else { 'E' })?
            }
            None => write!(out, "{:9}", "")?,
        }
        let bytes = &bytecode.code[decoded.start as usize..decoded.end as usize];
        let hex: Vec<String> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        let mut text = decoded.to_string();
        if source_line.is_some() {
            let constants = bytecode.constants_text(decoded, &function_name);
            text = format!("{text:<32} ; {}{constants}", decoded.instruction.opcode().meaning());
        }
        writeln!(out, " @ {:>4} : {:<17} {text}", decoded.start, hex.join(" "))?;
    }
    writeln!(out, "Constant pool (size = {})", bytecode.constants.len())?;
    for (index, constant) in bytecode.constants.iter().enumerate() {
        writeln!(out, "{index:>12}: {}", constant.text(&function_name))?;
    }
    writeln!(out, "Handler Table (size = {})", bytecode.handlers.len())?;
    for Handler { start, end, target } in &bytecode.handlers {
        writeln!(out, "  ({start:>4},{end:>4}) -> {target:>4}")?;
    }
    Ok(())
}
