//! Every operation, with every choice of registers, is run and compared with what Rust computes. Addressing forms and
//! jumps are also read back with a disassembler.

mod control;
#[cfg(target_arch = "x86_64")]
mod encoding;
mod float;
mod integer;
mod machine;
mod programs;
