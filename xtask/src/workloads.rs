//! `cargo xtask workloads`: npm libraries doing their real jobs, each checked against V8's output.

use crate::{engine::EngineOptions, files, process, tally};
use anyhow::{Result, ensure};
use std::{path::PathBuf, time::Duration};

const HARNESS: &str = "harness.js";
const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Options {
    /// Run only the workloads whose names hold one of these
    filters: Vec<String>,
    /// The folder of workloads [default: workloads in $CUTAWAY_SUITES or ../shared]
    #[arg(long, value_name = "DIR")]
    suite: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: Options) -> Result<()> {
    let suite = files::outside_suite(options.suite, "workloads")?;
    let modules = files::install_packages("workloads", &files::read(&suite.join("package.json"))?)?;
    let mut names = files::scripts(&suite, &options.filters)?;
    names.retain(|name| name != HARNESS && !name.contains('/'));
    let engine = options.engine.prepare()?;
    tally::check_each(&names, |name| {
        let mut command = engine.command();
        command.args([suite.join(HARNESS), suite.join(name)]).arg("--").arg(&modules);
        let output = process::capture(&mut command, TIME_LIMIT)?.success()?;
        // The harness prints the time only when the checksum is right.
        ensure!(output.lines().any(|line| line.starts_with("ms ")), "ended before its output was checked");
        Ok(())
    })
}
