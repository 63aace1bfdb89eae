//! `cargo xtask cases`: scripts that print `ok` last, or whose names say which limit they test.

use crate::{
    engine::{Engine, EngineOptions},
    files, process, tally,
};
use anyhow::{Context, Result, ensure};
use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// How long a script may take to obey `--timeout=1`.
const TIMEOUT_GRACE: Duration = Duration::from_secs(10);
/// Ten times the input takes about 10 times as long when linear and 100 when quadratic.
const MAX_GROWTH: f64 = 50.0;
/// Shorter times are mostly noise.
const MIN_MILLISECONDS: f64 = 10.0;

#[derive(clap::Args)]
pub struct Options {
    /// Run only the cases whose paths hold one of these, such as hot/ or limits/heap-
    filters: Vec<String>,
    /// The folder of cases [default: cases in $CUTAWAY_SUITES or ../shared]
    #[arg(long, value_name = "DIR")]
    suite: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: Options) -> Result<()> {
    let suite = files::outside_suite(options.suite, "cases")?;
    let names = files::scripts(&suite, &options.filters)?;
    let engine = options.engine.prepare()?;
    tally::check_each(&names, |name| {
        let script = suite.join(name);
        match name.split_once('-').map(|(prefix, _)| prefix) {
            Some("limits/growth") => check_growth(&engine, &script),
            Some("limits/timeout") => check_limit(&engine, &script, "--timeout=1", TIMEOUT_GRACE),
            Some("limits/heap") => check_limit(&engine, &script, "--max-heap-size=64", TIME_LIMIT),
            _ => check_ok(&engine, &script).map(drop),
        }
    })
}

fn check_ok(engine: &Engine, script: &Path) -> Result<String> {
    let output = process::capture(engine.command().arg(script), TIME_LIMIT)?.success()?;
    let last = output.lines().last().unwrap_or_default();
    ensure!(last == "ok", "printed {last:?} last");
    Ok(output)
}

fn check_limit(engine: &Engine, script: &Path, flag: &str, time_limit: Duration) -> Result<()> {
    let output = process::capture(engine.command().arg(flag).arg(script), time_limit)?;
    ensure!(output.reported_error(), "must exit 1 with a message, but: {}", output.complaint());
    ensure!(output.stdout.trim_end() == "started", "printed {:?}, then {}", output.stdout, output.complaint());
    Ok(())
}

fn check_growth(engine: &Engine, script: &Path) -> Result<()> {
    let source = files::read(script)?;
    let (before, after) = source.split_once("const N = ").context("has no `const N`")?;
    let larger = tempfile::Builder::new().suffix(".js").tempfile()?;
    fs::write(&larger, format!("{before}const N = 10 * {after}"))?;
    let time = |script| -> Result<f64> {
        let output = check_ok(engine, script)?;
        output.lines().find_map(|line| line.strip_prefix("ms ")?.parse().ok()).context("printed no time")
    };
    let (short, long) = (time(script)?, time(larger.path()).context("with ten times the input")?);
    ensure!(long <= MAX_GROWTH * short.max(MIN_MILLISECONDS), "{short} ms became {long} with ten times the input");
    Ok(())
}
