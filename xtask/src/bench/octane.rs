//! Installs Octane, makes each of its programs one self-contained script, and scores them.

use super::{
    TIME_LIMIT,
    table::{Ratio, Table},
};
use crate::{engine::Engine, files, process, tally};
use anyhow::{Context, Result, ensure};
use std::{fs, path::PathBuf};

const PROGRAMS: [&str; 15] = [
    "richards",
    "deltablue",
    "crypto",
    "raytrace",
    "earley-boyer",
    "regexp",
    "splay",
    "navier-stokes",
    "pdfjs",
    "mandreel",
    "gbemu",
    "code-load",
    "box2d",
    "zlib",
    "typescript",
];

const MANIFEST: &str = r#"{ "private": true, "dependencies": { "benchmark-octane": "1.0.1" } }"#;
const DRIVER: &str = include_str!("../../js/octane-driver.js");

pub fn check(engine: &Engine, filters: &[String]) -> Result<()> {
    install()?;
    tally::check_each(&chosen(filters), |program| {
        ensure!(output_of(engine, checking_script(program))?.lines().last() == Some("ok"), "ended early");
        Ok(())
    })
}

pub fn compare(engines: &[Engine], filters: &[String]) -> Result<()> {
    install()?;
    let mut table = Table::start("score", engines.iter().map(|engine| engine.name), Ratio::FirstOverOther);
    for program in chosen(filters) {
        let score = |engine: &Engine| {
            let score = output_of(engine, scoring_script(program)).and_then(|output| speed_score(&output));
            score.inspect_err(|error| eprintln!("{program} failed in {}: {error:#}", engine.name)).ok()
        };
        table.add(program, &engines.iter().map(score).collect::<Vec<_>>());
    }
    table.finish()
}

fn chosen(filters: &[String]) -> Vec<&'static str> {
    PROGRAMS.into_iter().filter(|program| files::is_chosen(program, filters)).collect()
}

fn output_of(engine: &Engine, script: PathBuf) -> Result<String> {
    process::capture(engine.command().arg(script), TIME_LIMIT)?.success()
}

fn speed_score(output: &str) -> Result<f64> {
    let scores = output.lines().filter_map(|line| line.split_once(": "));
    scores.filter(|(name, _)| !name.ends_with("Latency")).find_map(|(_, score)| score.parse().ok()).context("no score")
}

/// The script that prints a program's scores, each as `Name: 123`.
fn scoring_script(program: &str) -> PathBuf {
    script_folder().join(format!("{program}.js"))
}

/// The script that runs a program just long enough for it to check itself, and prints `ok`.
fn checking_script(program: &str) -> PathBuf {
    script_folder().join(format!("{program}.check.js"))
}

fn script_folder() -> PathBuf {
    files::installed_suite("octane/run")
}

fn install() -> Result<()> {
    let sources = files::install_packages("octane", MANIFEST)?.join("benchmark-octane/lib/octane");
    fs::create_dir_all(script_folder())?;
    for program in PROGRAMS {
        let parts: &[&str] = match program {
            "gbemu" => &["gbemu-part1", "gbemu-part2"],
            "zlib" => &["zlib", "zlib-data"],
            "typescript" => &["typescript", "typescript-input", "typescript-compiler"],
            _ => &[program],
        };
        let mut text = DRIVER.to_owned();
        for part in ["base"].iter().chain(parts) {
            text += &files::read(&sources.join(format!("{part}.js")))?;
            text += "\n;\n";
        }
        // This one looks at its result only in its fifteenth frame.
        let iterations = if program == "navier-stokes" { 15 } else { 1 };
        fs::write(scoring_script(program), format!("{text}octaneDriver.measure();\n"))?;
        fs::write(checking_script(program), format!("{text}octaneDriver.check({iterations});\n"))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::speed_score;

    #[test]
    fn latency_is_left_out() {
        assert_eq!(speed_score("note: go\nSplayLatency: 85.5\nSplay: 1200\n").unwrap(), 1200.0);
    }
}
