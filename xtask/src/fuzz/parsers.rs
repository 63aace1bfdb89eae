//! Builds and runs the coverage-guided targets in `fuzz/`.

use crate::{
    files::{self, in_repository},
    process::run_tool,
};
use anyhow::{Context, Result, ensure};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

struct Target {
    name: &'static str,
    /// The first inputs are the pieces of `tests/js` that these part.
    separators: &'static [&'static str],
    longest_input: usize,
}

const TARGETS: [Target; 4] = [
    Target { name: "javascript", separators: &["\n\n", "\n"], longest_input: 600 },
    Target { name: "regexp", separators: &["/"], longest_input: 120 },
    Target { name: "json", separators: &["'", "`"], longest_input: 300 },
    Target { name: "date", separators: &["\""], longest_input: 80 },
];

#[derive(clap::Args)]
pub struct Options {
    /// The targets to run, one after another [default: all]
    #[arg(value_parser = TARGETS.map(|target| target.name))]
    targets: Vec<String>,
    /// How long to run each
    #[arg(long, default_value_t = 60, value_parser = 1..)]
    seconds: i64,
    /// Where the build, the corpora and the failing inputs are kept [default: target/fuzz-parsers]
    #[arg(long, value_name = "PATH")]
    folder: Option<PathBuf>,
    /// Only check the targets' types
    #[arg(long)]
    check: bool,
}

pub fn run(options: Options) -> Result<()> {
    let folder = options.folder.unwrap_or_else(|| in_repository("target/fuzz-parsers"));
    let folder = std::path::absolute(folder)?;
    // The targets get the very versions that the engine is built with.
    fs::copy(in_repository("Cargo.lock"), in_repository("fuzz/Cargo.lock"))?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(in_repository("fuzz"));
    if options.check {
        return run_tool(cargo.args(["check", "--no-default-features", "--target-dir=../target"]));
    }
    cargo.env("RUSTC_WRAPPER", in_repository("fuzz/instrument"));
    run_tool(cargo.args(["build", "--release", "--target-dir"]).arg(&folder))?;
    let mut failures = 0;
    for target in TARGETS.iter().filter(|target| files::is_chosen(target.name, &options.targets)) {
        failures += usize::from(!target.survives(&folder, options.seconds)?);
    }
    ensure!(failures == 0, "to repeat a failure, run {}/release/TARGET INPUT", folder.display());
    Ok(())
}

impl Target {
    fn survives(&self, folder: &Path, seconds: i64) -> Result<bool> {
        let own = folder.join(self.name);
        let (corpus, dictionary, log) = (own.join("corpus"), own.join("dictionary"), own.join("log"));
        if !corpus.exists() {
            self.seed(&corpus)?;
        }
        fs::write(&dictionary, self.dictionary()?)?;
        let mut fuzzer = Command::new(folder.join("release").join(self.name));
        fuzzer.arg(corpus).arg("-timeout=20").stderr(fs::File::create(&log)?).args([
            format!("-dict={}", dictionary.display()),
            format!("-artifact_prefix={}/", own.display()),
            format!("-max_len={}", self.longest_input),
            format!("-max_total_time={seconds}"),
        ]);
        let has_survived = fuzzer.status().with_context(|| format!("cannot start {}", self.name))?.success();
        let log = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
        // A line of progress starts with the number of runs, and the last one precedes any report.
        let last_progress = log.rfind(" cov: ").and_then(|at| log[..at].rfind('#')).unwrap_or(0);
        let lines = log[last_progress..].lines().take(if has_survived { 1 } else { usize::MAX });
        lines.for_each(|line| println!("{}: {line}", self.name));
        Ok(has_survived)
    }

    fn seed(&self, corpus: &Path) -> Result<()> {
        fs::create_dir_all(corpus)?;
        let tests = in_repository("tests/js");
        let scripts = files::scripts(&tests, &[])?.into_iter().map(|name| files::read(&tests.join(name)));
        let text = scripts.collect::<Result<String>>()?;
        let pieces = self.separators.iter().flat_map(|separator| text.split(separator));
        for (index, piece) in pieces.filter(|piece| piece.len() <= self.longest_input).enumerate() {
            fs::write(corpus.join(format!("seed-{index}")), piece)?;
        }
        Ok(())
    }

    /// The target's words in libFuzzer's notation. In ours, `·` is a space and `¶` a line break.
    fn dictionary(&self) -> Result<String> {
        let words = files::read(&in_repository(&format!("fuzz/dictionaries/{}.txt", self.name)))?;
        let escape = |word: &str| -> String {
            word.replace('·', " ").replace('¶', "\n").bytes().map(|byte| format!("\\x{byte:02x}")).collect()
        };
        Ok(words.split_whitespace().map(|word| format!("\"{}\"\n", escape(word))).collect())
    }
}
