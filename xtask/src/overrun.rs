//! `cargo xtask overrun`: one long step of a builtin or a compiler must stop soon after an interrupt.
//!
//! The shell exits at its timeout whatever is running, but an embedder has to wait. So does a worker's parent.

use crate::{bench::median, engine::EngineOptions, files, process, tally};
use anyhow::{Context, Result, ensure};
use std::time::Duration;

const MAX_MILLISECONDS: f64 = 100.0;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: Options) -> Result<()> {
    let (engine, script) = (options.engine.prepare()?, files::in_repository("xtask/js/overrun.js"));
    let list = files::read(&files::in_repository("xtask/js/overrun.txt"))?;
    let steps: Vec<&str> = list.lines().filter(|line| !line.starts_with('#')).collect();
    tally::check_each(&steps, |line| {
        let (setup, step) = line.split_once(" :: ").context("has no ` :: `")?;
        let measure = || -> Result<f64> {
            let output =
                process::capture(engine.command().arg(&script).args(["--", setup, step]), Duration::from_secs(60))?;
            Ok(output.success()?.trim().parse()?)
        };
        // The median, since one interrupt may meet a pause of the collector that a busy machine draws out.
        let overrun = median([measure()?, measure()?, measure()?].into_iter()).context("no run")?;
        ensure!(overrun <= MAX_MILLISECONDS, "ran for {overrun} ms after the interrupt");
        Ok(())
    })?;
    let probe = files::in_repository("xtask/js/probe.js");
    let output = process::capture(engine.command().arg(probe), Duration::from_secs(600))?.success()?;
    let count: u32 = output.trim().parse().ok().with_context(|| format!("some calls did not stop soon:\n{output}"))?;
    println!("{count} calls of built-in functions with deep or endless operands ended or could be stopped.");
    Ok(())
}
