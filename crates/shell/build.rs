//! Links the command so that it starts quickly, and in little memory.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=start-up.txt");
    // Not every linker reads scripts, so one that the user has chosen is left alone.
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some() || env::var("CARGO_ENCODED_RUSTFLAGS")?.contains("link");
    if has_own_linker || env::var("CARGO_CFG_TARGET_ENV")? != "gnu" {
        return Ok(());
    }
    // The unwinder would otherwise be one more shared library to load.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");

    // The system maps 64 KiB of the file around each page that is touched. Scattered, these would bring in most of it.
    let functions = fs::read_to_string("start-up.txt")?;
    let patterns = functions.lines().filter(|line| !line.starts_with('#'));
    let sections: String = patterns.map(|name| format!("    .text.{name} .text.unlikely.{name}\n")).collect();
    let script = PathBuf::from(env::var("OUT_DIR")?).join("start-up.ld");
    let layout = format!("SECTIONS {{\n  .text.start_up : {{ *(\n{sections}  ) }}\n}} INSERT BEFORE .text;\n");
    fs::write(&script, layout)?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}
