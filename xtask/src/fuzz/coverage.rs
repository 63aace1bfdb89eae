//! How much of the engine the programs reach, read from its listings and traces.

use cutaway_bytecode::Opcode;
use std::{collections::HashSet, fmt};

pub const FLAGS: &[&str] =
    &["--jit-fuzzing", "--allow-natives-syntax", "--print-bytecode", "--trace-opt", "--trace-deopt"];

#[derive(Default)]
pub struct Coverage {
    programs: usize,
    /// Programs in which that happened to a generated function, which is named `test`, rather than to the prelude.
    optimized: usize,
    deoptimized: usize,
    /// The words of the listings' instructions. A function is listed when it is first called.
    words: HashSet<String>,
}

impl Coverage {
    pub fn add(&mut self, trace: &str) {
        self.programs += 1;
        self.optimized += usize::from(trace.contains("[completed optimizing test "));
        self.deoptimized += usize::from(trace.contains(" deoptimizing test "));
        let instructions = trace.lines().filter_map(|line| Some(line.split_once(" @ ")?.1));
        let words = instructions.flat_map(|text| text.split([' ', '.']));
        self.words.extend(words.filter(|word| word.starts_with(char::is_uppercase)).map(str::to_owned));
    }

    /// Whether the programs hold every bytecode, most reach optimized code, and a fifth deoptimize.
    pub fn is_enough(&self) -> bool {
        self.missing().is_empty() && self.optimized * 2 > self.programs && self.deoptimized * 5 >= self.programs
    }

    fn missing(&self) -> Vec<&str> {
        Opcode::ALL.iter().map(|code| code.name()).filter(|&name| !self.words.contains(name)).collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Coverage { programs, optimized, deoptimized, .. } = self;
        let [optimized, deoptimized] = [optimized, deoptimized].map(|count| count * 100 / programs.max(&1));
        writeln!(out, "of {programs} traced, {optimized}% reach optimized code and {deoptimized}% deoptimize")?;
        let missing = self.missing();
        write!(
            out,
            "the functions that they call hold {} of {} bytecodes",
            Opcode::ALL.len() - missing.len(),
            Opcode::ALL.len()
        )?;
        if missing.is_empty() { Ok(()) } else { write!(out, ", and lack {}", missing.join(", ")) }
    }
}
