//! What a heap snapshot of many small objects takes: time, and the process's peak memory.

use super::table::{Ratio, Table};
use crate::{engine::Engine, files, process};
use anyhow::Result;

const MILLION: u32 = 1_000_000;

/// Milliseconds and megabytes.
fn measure(engine: &Engine, count: u32) -> Result<[f64; 2]> {
    let (folder, mut command) = (tempfile::tempdir()?, engine.command());
    command.arg(files::in_repository("benches/snapshots/objects.js")).args(["--", &count.to_string()]);
    let (output, usage) = process::capture_usage(command.arg(folder.path().join("objects.heapsnapshot")))?;
    Ok([output.success()?.trim().parse()?, usage.maxrss as f64 / 1e6])
}

fn compare(columns: Vec<&str>, figures: &[[f64; 2]]) -> Result<()> {
    let mut table = Table::start("a heap snapshot", columns, Ratio::OtherOverFirst);
    for (index, title) in ["time, ms", "peak MB"].into_iter().enumerate() {
        table.add(title, &figures.iter().map(|figures| Some(figures[index])).collect::<Vec<_>>());
    }
    table.finish()
}

/// V8 would need several gigabytes for ten million, so those are compared with our own million.
pub fn run(engines: &[Engine]) -> Result<()> {
    let figures = engines.iter().map(|engine| measure(engine, MILLION)).collect::<Result<Vec<_>>>()?;
    if engines.len() > 1 {
        compare(engines.iter().map(|engine| engine.name).collect(), &figures)?;
    }
    compare(vec!["1M", "10M"], &[figures[0], measure(&engines[0], 10 * MILLION)?])
}
