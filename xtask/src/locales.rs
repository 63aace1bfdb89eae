//! `cargo xtask locales`: everyday uses of `Intl`, compared with what Node prints.

use crate::{
    engine::{Engine, EngineOptions},
    files, process, tally,
};
use anyhow::{Result, ensure};
use std::time::Duration;

const HARNESS: &str = "harness.js";
const DIFFERENCES: &str = "differences.txt";
const LIBRARIES: &str = r#"{ "private": true, "dependencies": { "date-fns": "4.4.0", "luxon": "3.7.2" } }"#;
const TIME_LIMIT: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
pub struct Options {
    /// Run only the files of tests/locales whose names hold one of these
    filters: Vec<String>,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: Options) -> Result<()> {
    let (folder, modules) = (files::in_repository("tests/locales"), files::install_packages("locales", LIBRARIES)?);
    let (own, node) = (options.engine.prepare()?, Engine::v8()?);
    let known = files::read(&folder.join(DIFFERENCES))?;
    let known: Vec<_> = known.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let mut names = files::scripts(&folder, &options.filters)?;
    names.retain(|name| name != HARNESS);
    tally::check_each(&names, |name| {
        let output = |engine: &Engine| {
            let mut command = engine.command();
            command.args([folder.join(HARNESS), folder.join(name)]).arg("--").arg(&modules);
            process::capture(command.env("TZ", "Europe/Paris").env("LC_ALL", "en_US.UTF-8"), TIME_LIMIT)?.success()
        };
        let (found, expected) = (output(&own)?, output(&node)?);
        let count = expected.lines().count();
        ensure!(found.lines().count() == count, "printed another number of lines");
        let different = found.lines().zip(expected.lines()).filter(|(found, expected)| found != expected);
        let (excused, surprises): (Vec<_>, Vec<_>) = different.partition(|(found, _)| is_known(found, &known));
        surprises.iter().for_each(|(found, expected)| println!("Cutaway: {found}\nNode:    {expected}"));
        println!("{} of {count} lines are the same.", count - excused.len() - surprises.len());
        ensure!(surprises.is_empty(), "{} differences are not in {DIFFERENCES}", surprises.len());
        Ok(())
    })
}

/// Whether the label of a line holds each word of one of the `known` differences.
fn is_known(line: &str, known: &[&str]) -> bool {
    let label = line.split('\t').next().unwrap_or_default();
    known.iter().any(|words| words.split(' ').all(|word| label.contains(word)))
}
