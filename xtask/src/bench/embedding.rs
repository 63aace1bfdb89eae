//! What a host pays: calls and data across the boundary, start-up, memory and pauses.

use super::table::{Ratio, Table};
use crate::{engine::Engine, files, process};
use anyhow::{Context, Result};
use std::{
    fs,
    os::unix::{fs::MetadataExt, process::CommandExt},
    process::{Command, Stdio},
    time::Instant,
};

const STARTS: usize = 200;
const LOADS: usize = 10;
const PAUSE_RUNS: usize = 5;

/// A row's title, and how to take its figure in an engine.
type Measure = (&'static str, fn(&Engine) -> Result<f64>);

const BESIDE_QUICKJS: [Measure; 4] = [
    ("start-up, -e 0, µs", |engine| Ok(fastest(engine.command().args(["-e", "0"]), STARTS)? * 1e6)),
    ("start-up, -e 0, KB", |engine| Ok(peak_bytes(engine.command().args(["-e", "0"]))? / 1e3)),
    ("start-up, a line in a file, µs", |engine| Ok(fastest(&mut script(engine, "line.js"), STARTS)? * 1e6)),
    ("start-up, a line in a file, KB", |engine| Ok(peak_bytes(&mut script(engine, "line.js"))? / 1e3)),
];
const BESIDE_V8: [Measure; 3] = [
    ("10M objects, peak MB", |engine| Ok(peak_bytes(&mut script(engine, "objects.js"))? / 1e6)),
    ("10M objects, pause ms", longest_pause),
    ("TypeScript ready, ms", |engine| Ok(time_to_typescript(engine)? * 1e3)),
];

pub fn run(ours: &Engine, filters: &[String]) -> Result<()> {
    compare_shells(ours, Engine::quickjs, &BESIDE_QUICKJS, filters)?;
    compare_shells(ours, Engine::v8, &BESIDE_V8, filters)?;
    let is_shell_row = |filter: &String| BESIDE_QUICKJS.iter().chain(&BESIDE_V8).any(|row| row.0.contains(filter));
    if !filters.is_empty() && filters.iter().all(is_shell_row) { Ok(()) } else { compare_libraries(filters) }
}

fn compare_shells(ours: &Engine, find: fn() -> Result<Engine>, rows: &[Measure], filters: &[String]) -> Result<()> {
    let rows: Vec<_> = rows.iter().filter(|row| files::is_chosen(row.0, filters)).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let peer = find()?;
    let mut table = Table::start("the shell", [ours.name, peer.name], Ratio::OtherOverFirst);
    for (title, measure) in rows {
        table.add(title, &[Some(measure(ours)?), Some(measure(&peer)?)]);
    }
    table.finish()
}

/// Builds and runs benches/embedding.
fn compare_libraries(filters: &[String]) -> Result<()> {
    let target = files::in_repository("target/embedding");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--manifest-path"]).arg(files::in_repository("benches/embedding/Cargo.toml"));
    process::run_tool(cargo.arg("--target-dir").arg(&target))?;
    let bench = || Command::new(target.join("release/embedding-bench"));
    let cases = process::capture(&mut bench(), super::TIME_LIMIT)?.success()?;
    let mut table = Table::start("the library", ["Cutaway", "rquickjs"], Ratio::OtherOverFirst);
    for (unit, case) in cases.lines().filter_map(|line| line.split_once(' ')) {
        if files::is_chosen(case, filters) {
            let measure = |engine| figure(bench().args([engine, case])).with_context(|| format!("{case} in {engine}"));
            table.add(&format!("{case}, {unit}"), &[Some(measure("cutaway")?), Some(measure("rquickjs")?)]);
        }
    }
    table.finish()
}

/// The number that a program prints.
fn figure(command: &mut Command) -> Result<f64> {
    Ok(process::capture(command, super::TIME_LIMIT)?.success()?.trim().parse()?)
}

/// The median of a few runs, since in either engine one run's can be five times the next's.
fn longest_pause(engine: &Engine) -> Result<f64> {
    let runs = (0..PAUSE_RUNS).map(|_| figure(script(engine, "objects.js").args(["--", "replace"])));
    super::median(runs.collect::<Result<Vec<_>>>()?.into_iter()).context("nothing was run")
}

fn script(engine: &Engine, name: &str) -> Command {
    let mut command = engine.command();
    command.arg(files::in_repository("benches/embedding").join(name));
    command
}

/// The seconds of the fastest run, from spawning to the end.
fn fastest(command: &mut Command, runs: usize) -> Result<f64> {
    command.stdin(Stdio::null()).stdout(Stdio::null());
    (0..runs).try_fold(f64::INFINITY, |best, _| {
        let started = Instant::now();
        process::run_tool(command)?;
        Ok(best.min(started.elapsed().as_secs_f64()))
    })
}

/// Cutaway starts from a snapshot of the compiler, and V8 loads it.
fn time_to_typescript(engine: &Engine) -> Result<f64> {
    let manifest = files::read(&files::in_repository("benches/embedding/package.json"))?;
    let compiler = files::install_packages("embedding", &manifest)?.join("typescript/lib/typescript.js");
    let (folder, mut command) = (tempfile::tempdir()?, engine.command());
    if engine.name == "Cutaway" {
        let snapshot = folder.path().join("typescript.snapshot");
        process::run_tool(engine.command().arg(format!("--build-snapshot={}", snapshot.display())).arg(compiler))?;
        command.arg(format!("--snapshot-blob={}", snapshot.display()));
    } else {
        command.arg(compiler);
    }
    fastest(command.arg(files::in_repository("benches/embedding/typescript.js")), LOADS)
}

fn peak_bytes(command: &mut Command) -> Result<f64> {
    // Naming a user makes the child a fork. One that began in this process's memory would count all of that.
    let (output, usage) = process::capture_usage(command.uid(fs::metadata("/proc/self")?.uid()))?;
    output.success().map(|_| usage.maxrss as f64)
}
