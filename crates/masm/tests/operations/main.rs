//! Every operation, with every choice of registers, is run and compared with what Rust computes. Addressing forms and
//! jumps are also read back with a disassembler.

mod arm64_encoding;
mod control;
mod float;
mod integer;
mod machine;
mod programs;
#[cfg(target_arch = "x86_64")]
mod x64_encoding;
