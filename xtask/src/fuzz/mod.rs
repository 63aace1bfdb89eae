//! The differential tester: a generated program must print the same in every tier as in the interpreter.

mod coverage;
mod generate;
mod shrink;

use crate::{
    engine::{Engine, EngineOptions},
    files::in_repository,
    process::capture,
};
use anyhow::{Result, ensure};
use coverage::Coverage;
use std::{
    fs,
    time::{Duration, Instant},
};
use tempfile::NamedTempFile;

const PRELUDE: &str = include_str!("../../js/fuzz-prelude.js");
const REFERENCE: &[&str] = &["--jitless", "--timeout=5", "--max-heap-size=256"];
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Each mode's flags, and one in how many programs it runs.
const MODES: [(&[&str], u64); 6] = [
    (&["--jit-fuzzing", "--allow-natives-syntax"], 1),
    (&["--jit-fuzzing", "--deopt-every-n-times=97", "--allow-natives-syntax"], 3),
    (&["--always-turbofan"], 4),
    (&[], 5),
    (&["--jit-fuzzing", "--deopt-every-n-times=1009"], 17),
    (&["--jit-fuzzing", "--gc-stress", "--allow-natives-syntax"], 7),
];
const PEER_PERIOD: u64 = 11;
const COVERAGE_PERIOD: u64 = 4;

#[derive(clap::Args)]
pub struct Options {
    /// The seed of the first program; the others count up from it
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many programs to run
    #[arg(long, default_value_t = 200)]
    count: u64,
    /// Run for this long instead
    #[arg(long, conflicts_with = "count")]
    seconds: Option<u64>,
    /// Compare some of the programs with Node too
    #[arg(long)]
    node: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: Options) -> Result<()> {
    let engine = options.engine.prepare()?;
    let node = options.node.then(Engine::v8).transpose()?;
    let (mut programs, mut skipped, mut differences) = (0, 0, 0);
    let mut coverage = Coverage::default();
    let start = Instant::now();
    while options.seconds.map_or(programs < options.count, |seconds| start.elapsed().as_secs() < seconds) {
        let seed = options.seed + programs;
        programs += 1;
        let program = generate::program(seed);
        let expected = match output(&engine, REFERENCE, &program) {
            Ok(expected) => expected,
            Err(error) => {
                println!("seed {seed} is skipped: {error}");
                skipped += 1;
                continue;
            }
        };
        if seed.is_multiple_of(COVERAGE_PERIOD)
            && let Ok(trace) = output(&engine, coverage::FLAGS, &program)
        {
            coverage.add(&trace);
        }
        let modes = MODES.iter().map(|&(flags, period)| (&engine, flags, period));
        // Node runs only scripts.
        let peer = node.iter().filter(|_| !program.contains("export "));
        let rivals = modes.chain(peer.map(|node| (node, &[][..], PEER_PERIOD)));
        for (rival, flags, _) in rivals.filter(|&(.., period)| seed.is_multiple_of(period)) {
            let differs = |program: &str, expected| output(rival, flags, program).ok() != Some(expected);
            if differs(&program, expected.clone()) {
                let fails = |text: &str| output(&engine, REFERENCE, text).is_ok_and(|expected| differs(text, expected));
                report(seed, rival, flags, &shrink::shrink(program, fails))?;
                differences += 1;
                break;
            }
        }
    }
    println!("{programs} programs, {skipped} skipped, {differences} with a difference\n{coverage}");
    ensure!(differences == 0, "the tiers disagree");
    ensure!(skipped * 10 <= programs, "the interpreter fails on too many programs");
    Ok(())
}

fn output(engine: &Engine, flags: &[&str], program: &str) -> Result<String> {
    let file = NamedTempFile::with_suffix(".js")?;
    fs::write(&file, [PRELUDE, program].concat())?;
    capture(engine.command().args(flags).arg(file.path()), TIME_LIMIT)?.success()
}

fn report(seed: u64, engine: &Engine, flags: &[&str], program: &str) -> Result<()> {
    let folder = in_repository("target/fuzz");
    let path = folder.join(format!("{seed}.js"));
    fs::create_dir_all(&folder)?;
    fs::write(&path, [PRELUDE, program].concat())?;
    let how = output(engine, flags, program).map_or_else(|error| error.to_string(), |_| "the output differs".into());
    println!("{} {} {}: {how}\n{program}", engine.name, flags.join(" "), path.display());
    Ok(())
}
