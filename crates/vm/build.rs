//! Assembles the interpreter and the stubs, and writes them out for the linker with a symbol for each.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let architecture = env::var("CARGO_CFG_TARGET_ARCH")?;
    let cpu = cutaway_masm::Cpu::named(&architecture).ok_or(format!("Cutaway has no back end for {architecture}"))?;
    let (out, builtins) = (PathBuf::from(env::var("OUT_DIR")?), cutaway_codegen::assemble_builtins(cpu));
    let mut assembly = String::from(".pushsection .text.cutaway_builtins,\"ax\",@progbits\n.balign 64\n");
    assembly += ".globl cutaway_builtins\n.hidden cutaway_builtins\ncutaway_builtins:\n";
    let ends = builtins.symbols.iter().skip(1).map(|symbol| symbol.1).chain([builtins.bytes.len() as u32]);
    for ((name, start), end) in builtins.symbols.iter().zip(ends) {
        let (name, code) = (format!("Builtins_{name}"), &builtins.bytes[*start as usize..end as usize]);
        writeln!(assembly, ".globl {name}\n.hidden {name}\n.type {name},@function\n{name}:\n.cfi_startproc")?;
        writeln!(assembly, "{}\n.cfi_endproc\n.size {name},{}", (cpu.directives)(code), code.len())?;
    }
    fs::write(
        out.join("builtins.s"),
        assembly + ".globl cutaway_builtins_end\n.hidden cutaway_builtins_end\ncutaway_builtins_end:\n.popsection\n",
    )?;
    let [single, wide, extra_wide] = &builtins.handlers;
    let offsets = format!(
        "const STUBS: &[u32] = &{:?};\nconst HANDLERS: [&[u32]; 3] = [&{single:?}, &{wide:?}, &{extra_wide:?}];\n",
        builtins.stubs
    );
    Ok(fs::write(out.join("offsets.rs"), offsets)?)
}
