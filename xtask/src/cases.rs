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
/// The CPU time that a script may use after its timeout.
const MAX_OVERRUN: Duration = Duration::from_millis(100);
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
    /// Run only this many, evenly spaced
    #[arg(long, value_name = "COUNT")]
    sample: Option<usize>,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: Options) -> Result<()> {
    let suite = files::outside_suite(options.suite, "cases")?;
    let names = files::sample(files::scripts(&suite, &options.filters)?, options.sample);
    let engine = options.engine.prepare()?;
    tally::check_each(&names, |name| {
        let script = suite.join(name);
        match name.split_once('-').map(|(prefix, _)| prefix) {
            Some("limits/growth") => check_growth(&engine, &script),
            Some("limits/timeout") => check_timeout(&engine, &script),
            Some("limits/heap") => {
                check_ended(&process::capture(engine.command().arg("--max-heap-size=64").arg(&script), TIME_LIMIT)?)
            }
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

fn check_timeout(engine: &Engine, script: &Path) -> Result<()> {
    let timeout = Duration::from_secs(1);
    let (output, overrun) =
        process::capture_overrun(engine.command().arg("--timeout=1").arg(script), timeout, TIME_LIMIT)?;
    ensure!(overrun <= MAX_OVERRUN, "ran for {} ms after its timeout", overrun.as_millis());
    check_ended(&output)
}

fn check_ended(output: &process::Output) -> Result<()> {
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
