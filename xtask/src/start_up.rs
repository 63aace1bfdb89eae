//! Lists the functions that run when the command starts, for the linker to put them side by side.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::engine::EngineOptions;
use crate::{files, process};

const HEADING: &str = "# The functions that `cutaway -e 0` runs. `cargo xtask start-up` writes this, and build.rs reads it.\n\
                       # A list that is out of date only makes the start slower.\n";

pub fn run(engine: EngineOptions) -> Result<()> {
    let (engine, profile) = (engine.prepare()?.command(), tempfile::NamedTempFile::new()?);
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.path().display()));
    process::run_tool(valgrind.arg(engine.get_program()).args(["-e", "0"])).context("this needs Valgrind")?;
    let calls = fs::read_to_string(profile.path())?;
    let patterns: BTreeSet<String> = calls.lines().filter_map(|line| pattern(line.strip_prefix("fn=")?)).collect();
    let list = HEADING.to_owned() + "cutaway_builtins\n" + &patterns.into_iter().collect::<String>();
    Ok(fs::write(files::in_repository("crates/shell/start-up.txt"), list)?)
}

/// A Rust symbol with wildcards for its hashes, which change with the compiler and its settings.
fn pattern(symbol: &str) -> Option<String> {
    if symbol.starts_with("_ZN") {
        return Some(format!("{}17h*\n", symbol.split(".llvm.").next()?.rsplit_once("17h")?.0));
    }
    // In the newer mangling, each crate's name follows `Cs`, its hash and `_`.
    let mut parts = symbol.strip_prefix("_R")?.split(".llvm.").next()?.split("Cs");
    let first = parts.next()?;
    let rest: String = parts.map(|part| format!("Cs*{}", &part[part.find('_').unwrap_or(0)..])).collect();
    Some(format!("_R{first}{rest}*\n"))
}
