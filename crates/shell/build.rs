//! Links the command so that it starts quickly, and in little memory.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

/// The crates whose constants a start reads. The rest have the large tables.
const EARLY_CRATES: &str = "std core alloc cutaway_layout cutaway_heap cutaway_bytecode cutaway_syntax cutaway_compiler cutaway_vm cutaway_os cutaway_temporal cutaway";
/// The first glibc 2.x whose loader reads packed relocations.
const PACKING_GLIBC: u32 = 36;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=start-up.txt");
    // Not every linker reads scripts, so one that the user has chosen is left alone.
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some() || env::var("CARGO_ENCODED_RUSTFLAGS")?.contains("link");
    // Other targets have another linker by default, which this has not been tried with.
    if has_own_linker || env::var("TARGET")? != "x86_64-unknown-linux-gnu" {
        return Ok(());
    }
    // The unwinder would otherwise be one more shared library to load.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");

    if reads_packed_relocations() {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    let script = PathBuf::from(env::var("OUT_DIR")?).join("start-up.ld");
    fs::write(&script, layout(&fs::read_to_string("start-up.txt")?))?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}

/// Whether the program is for this system, and its loader is new enough.
fn reads_packed_relocations() -> bool {
    let minor_version = || {
        let answer = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
        str::from_utf8(&answer.stdout).ok()?.trim().split('.').nth(1)?.parse::<u32>().ok()
    };
    env::var("HOST") == env::var("TARGET") && minor_version() >= Some(PACKING_GLIBC)
}

/// The system maps 64 KiB or more of the file around each page that is touched, but never past a segment's end. So what a
/// start touches gets segments of its own.
fn layout(functions: &str) -> String {
    let files = |name: &str| if name == "*" { name.to_owned() } else { format!("*.{name}.*") };
    let constants: String =
        EARLY_CRATES.split(' ').map(|name| format!("{}(.rodata .rodata.*)\n", files(name))).collect();
    let lines = functions.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    let code: String =
        lines.map(|(name, symbol)| format!("{}(.text.{symbol}* .text.unlikely.{symbol}*)\n", files(name))).collect();
    format!(
        "SECTIONS {{
            .rodata.start_up : {{ *(.rodata.str* .rodata.cst*) {constants} }}
            .init : {{ KEEP(*(SORT_NONE(.init))) }}
            .fini : {{ KEEP(*(SORT_NONE(.fini))) }}
            .plt : {{ *(.plt) }}
            .text.start_up : {{ *crt*.o(.text .text.*) {code} }}
        }} INSERT BEFORE .rodata;"
    )
}
