//! `cargo xtask workloads`: npm libraries doing their real jobs, each checked against V8's output.

use crate::{
    engine::{Engine, EngineOptions},
    files, process, tally,
};
use anyhow::{Context, Result};
use std::{path::PathBuf, process::Command, time::Duration};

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
    let workloads = find(options.suite, &options.filters)?;
    let engine = options.engine.prepare()?;
    tally::check_each(&workloads, |workload| {
        Report::parse(&process::capture(&mut workload.command(&engine), TIME_LIMIT)?.success()?).map(drop)
    })
}

/// The workloads of the outside suite, with their libraries installed.
pub fn find(suite: Option<PathBuf>, filters: &[String]) -> Result<Vec<Workload>> {
    let folder = files::outside_suite(suite, "workloads")?;
    let modules = files::install_packages("workloads", &files::read(&folder.join("package.json"))?)?;
    let names = files::scripts(&folder, filters)?.into_iter().filter(|name| name != HARNESS && !name.contains('/'));
    Ok(names.map(|name| Workload { folder: folder.clone(), name, modules: modules.clone() }).collect())
}

/// A script that drives a library, under the harness in its `folder`.
pub struct Workload {
    pub folder: PathBuf,
    pub name: String,
    pub modules: PathBuf,
}

impl Workload {
    pub fn command(&self, engine: &Engine) -> Command {
        let mut command = engine.command();
        command.args([self.folder.join(HARNESS), self.folder.join(&self.name)]).arg("--").arg(&self.modules);
        command
    }
}

impl AsRef<str> for Workload {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

/// What a harness prints. One that knows the right checksum leaves out the time when it finds another.
pub struct Report {
    pub checksum: String,
    pub milliseconds: f64,
}

impl Report {
    pub fn parse(output: &str) -> Result<Report> {
        let field = |name| output.lines().find_map(|line| line.strip_prefix(name)).context("ended before its result");
        Ok(Report { checksum: field("checksum ")?.into(), milliseconds: field("ms ")?.parse()? })
    }
}
