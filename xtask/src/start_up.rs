//! `cargo xtask start-up`: the functions that run when the command starts, for the linker to put them side by side.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use object::{Object, ObjectSymbol, SymbolKind};

use crate::engine::EngineOptions;
use crate::{files, process};

const HEADING: &str = "# The functions that short scripts run, each after its crate. `cargo xtask start-up` writes this, and build.rs reads it.\n\
                       # A list that is out of date only makes the start slower.\n";
/// Each adds its functions after those of the one before, so that a script maps little more than it needs.
const SCRIPTS: [&str; 4] = [
    "0",
    "print(1 + 1); console.log('text', 1)",
    "const greet = (name) => `Hello, ${name}`; for (const name of ['a', 'b'].filter(Boolean)) print(greet(name).split(',').join())",
    "class Point { x = 0.5; constructor(y) { this.y = y } }
     const points = new Map(Object.entries({ a: 1, b: 2 }).map(([key, y]) => [key.toLowerCase(), new Point(y)]));
     for (let i = 0; i < 3; i++) if (i % 2) console.log(JSON.stringify([...points]), { i, root: Math.sqrt(i) })",
];

pub fn run(engine: EngineOptions) -> Result<()> {
    let engine = engine.prepare()?.command();
    let bytes = fs::read(engine.get_program())?;
    let crates = crates_of_functions(&object::File::parse(&*bytes)?)?;
    let (file, mut listed) = (tempfile::NamedTempFile::new()?, BTreeSet::new());
    let (mut copies, mut fallbacks) = (HashMap::<_, usize>::new(), Vec::new());
    crates.keys().for_each(|symbol| *copies.entry(without_hashes(symbol)).or_default() += 1);
    let mut list = HEADING.to_owned() + "* cutaway_builtins\n";
    for script in SCRIPTS {
        fs::write(file.path(), script)?;
        let mut lines = BTreeSet::new();
        for arguments in [&["-e".as_ref(), script.as_ref()][..], &[file.path().as_os_str()]] {
            let symbols = functions_run(engine.get_program(), arguments)?;
            for symbol in symbols {
                // A generic function's copies differ only in their hashes. In a build that has others, all the copies follow.
                let (exact, loose) = (symbol.split(".llvm.").next().unwrap_or_default(), without_hashes(&symbol));
                for name in crates.get(&symbol).into_iter().flatten() {
                    lines.insert(format!("{name} {}\n", if copies[&loose] > 1 { exact } else { &loose }));
                    fallbacks.push(format!("{name} {loose}\n"));
                }
            }
        }
        list.extend(lines.into_iter().filter(|line| listed.insert(line.clone())));
    }
    list.extend(fallbacks.into_iter().filter(|line| listed.insert(line.clone())));
    Ok(fs::write(files::in_repository("crates/shell/start-up.txt"), list)?)
}

fn functions_run(program: &OsStr, arguments: &[&OsStr]) -> Result<Vec<String>> {
    let (mut valgrind, profile) = (Command::new("valgrind"), tempfile::NamedTempFile::new()?);
    valgrind.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.path().display())).stdout(Stdio::null());
    process::run_tool(valgrind.arg(program).args(arguments)).context("this needs Valgrind")?;
    Ok(fs::read_to_string(profile.path())?
        .lines()
        .filter_map(|line| line.strip_prefix("fn="))
        .map(Into::into)
        .collect())
}

/// The crates in which each function was compiled, which tells a generic function's copies apart, or else `*`.
fn crates_of_functions(program: &object::File) -> Result<HashMap<String, Vec<String>>> {
    let (mut crates, mut current) = (HashMap::<_, Vec<_>>::new(), "*");
    for symbol in program.symbols() {
        match (symbol.kind(), symbol.name()?) {
            // Local symbols follow the name of their file.
            (SymbolKind::File, name) => {
                current = name.split('.').next().filter(|_| name.contains("-cgu.")).unwrap_or("*")
            }
            // The stubs are one section.
            (SymbolKind::Text, name) if !name.starts_with("Builtins_") => {
                crates
                    .entry(name.to_owned())
                    .or_default()
                    .push(if symbol.is_local() { current } else { "*" }.to_owned());
            }
            _ => {}
        }
    }
    Ok(crates)
}

/// The start of a symbol, with wildcards for its hashes. Those change with the compiler, its settings and the dependencies.
fn without_hashes(symbol: &str) -> String {
    if let Some((path, _)) = symbol.rsplit_once("17h").filter(|_| symbol.starts_with("_ZN")) {
        return format!("{path}17h");
    }
    // In the newer mangling, each crate's name follows `Cs`, its hash and `_`.
    let mut parts = symbol.split(".llvm.").next().unwrap_or(symbol).split("Cs");
    let first = parts.next().unwrap_or(symbol);
    let rest: String = parts.map(|part| format!("Cs*{}", &part[part.find('_').unwrap_or(0)..])).collect();
    format!("{first}{rest}")
}
