//! Tests the differential tester: it must find each fault that is planted in a scratch copy of the engine.

use super::{
    compare::{Tester, Verdict},
    generate,
};
use crate::{
    engine::Engine,
    files::{self, in_repository},
    process::run_tool,
};
use anyhow::{Result, ensure};
use std::{fs, path::PathBuf, process::Command};
use walkdir::WalkDir;

/// What a build of the shell reads.
const SOURCES: [&str; 5] = ["Cargo.toml", "Cargo.lock", "crates", "tools", "xtask"];

/// `text` goes in front of `anchor`. In it, `FAULT` is true when the environment names this fault, so one build holds all.
struct Fault {
    name: &'static str,
    file: &'static str,
    anchor: &'static str,
    text: &'static str,
}

const EMITTER: &str = "crates/optimizer/src/emit/nodes.rs";
const MEMORY: &str = "crates/optimizer/src/build/memory.rs";
const DEOPTIMIZER: &str = "crates/optimizer/src/deopt.rs";

const FAULTS: [Fault; 10] = [
    Fault {
        name: "overflow-check",
        file: EMITTER,
        anchor: "Op::Checked(op) =>",
        text: "Op::Checked(op) if FAULT => self.asm.op(op, out.reg(), a.reg(), b.src()),",
    },
    Fault {
        name: "minus-zero-check",
        file: EMITTER,
        anchor: "self.asm.float_to_exact_int(",
        text: "let keeps_sign = keeps_sign && !FAULT;",
    },
    Fault {
        name: "field-barrier",
        file: EMITTER,
        anchor: "self.store(place, b, has_barrier, a)",
        text: "let has_barrier = has_barrier && !FAULT;",
    },
    Fault {
        name: "element-barrier",
        file: EMITTER,
        anchor: "(_, place) => self.store(place, c, has_barrier, a)",
        text: "(_, place) if FAULT => self.store(place, c, false, a),",
    },
    Fault {
        name: "bounds-check",
        file: EMITTER,
        anchor: "Op::Check(condition, truth) =>",
        text: "Op::Check(crate::op::Condition::Compare(masm::Cond::Below), true) if FAULT => {}",
    },
    Fault {
        name: "shape-check",
        file: EMITTER,
        anchor: "Op::Check(condition, truth) =>",
        text: "Op::Check(crate::op::Condition::HasShape { .. }, true) if FAULT => {}",
    },
    Fault {
        name: "stable-shape-dependency",
        file: MEMORY,
        anchor: "shapes.iter().filter(|_| needs_stability)",
        text: "let needs_stability = needs_stability && !FAULT;",
    },
    Fault {
        name: "deoptimized-sign",
        file: DEOPTIMIZER,
        anchor: "Recipe::Unsigned(input) => (self",
        text: "Recipe::Unsigned(input) if FAULT => self.number(input),",
    },
    Fault {
        name: "deoptimized-difference",
        file: DEOPTIMIZER,
        anchor: "Recipe::Difference(a, b) => self",
        text: "Recipe::Difference(a, b) if FAULT => self.number(b) - self.number(a),",
    },
    Fault {
        name: "deoptimized-field",
        file: DEOPTIMIZER,
        anchor: "cage::write(object.offset() + layout.offset_of(index)",
        text: "let id = if FAULT { contents[layout.header()] } else { id };",
    },
];

#[derive(clap::Args)]
pub struct Options {
    /// The faults to look for [default: all]
    #[arg(value_parser = FAULTS.map(|fault| fault.name))]
    faults: Vec<String>,
    /// How many programs to try on each
    #[arg(long, default_value_t = 3000)]
    count: u64,
}

pub fn run(options: Options) -> Result<()> {
    let shell = build()?;
    let mut missed = 0;
    for Fault { name, .. } in FAULTS.iter().filter(|fault| files::is_chosen(fault.name, &options.faults)) {
        let tester = Tester { engine: Engine::with_variable(&shell, "CUTAWAY_FAULT", name), node: None };
        missed += usize::from(!finds(&tester, name, options.count)?);
    }
    ensure!(missed == 0, "the tester missed {missed} of the faults");
    Ok(())
}

fn finds(tester: &Tester, name: &str, count: u64) -> Result<bool> {
    for seed in 1..=count {
        let program = generate::program(seed);
        if let Verdict::Differs(difference) = tester.check(seed, &program)? {
            let (before, after) = (program.len(), difference.program.len());
            println!("{name}: found by program {seed}, and shrunk from {before} bytes to {after}");
            println!("  {}", difference.save(name)?);
            return Ok(true);
        }
    }
    println!("{name}: missed by {count} programs");
    Ok(false)
}

fn build() -> Result<PathBuf> {
    let (root, scratch) = (in_repository(""), in_repository("target/fuzz-faults"));
    for entry in SOURCES.iter().flat_map(|source| WalkDir::new(root.join(source))) {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(&root)?;
            let (copy, bytes) = (scratch.join(name), with_faults(&name.to_string_lossy(), fs::read(&path)?)?);
            // A file that keeps its date is not built again.
            if fs::read(&copy).ok().as_ref() != Some(&bytes) {
                fs::create_dir_all(copy.with_file_name(""))?;
                fs::write(copy, bytes)?;
            }
        }
    }
    let mut cargo = Command::new(env!("CARGO"));
    run_tool(cargo.args(["build", "--profile=quick", "--target-dir=target"]).current_dir(&scratch))?;
    Ok(scratch.join("target/quick/cutaway"))
}

fn with_faults(file: &str, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    for Fault { name, anchor, text, .. } in FAULTS.iter().filter(|fault| fault.file == file) {
        let source = String::from_utf8(bytes)?;
        ensure!(source.matches(anchor).count() == 1, "{name} needs `{anchor}` to be in {file} just once");
        let is_chosen = format!("std::env::var(\"CUTAWAY_FAULT\").is_ok_and(|name| name == {name:?})");
        bytes = source.replace(anchor, &format!("{}\n{anchor}", text.replace("FAULT", &is_chosen))).into();
    }
    Ok(bytes)
}
