//! `cargo xtask soak`: memory must stay flat while a script makes things and drops them.

use crate::{engine::EngineOptions, files::in_repository, process::capture};
use anyhow::{Context, Result, ensure};
use std::time::Duration;

const KINDS: [&str; 6] = ["objects", "shapes", "code", "regexps", "realms", "workers"];
/// How much the peak may rise in the second half of a run. A steady leak doubles it.
const MAX_GROWTH: f64 = 1.25;

#[derive(clap::Args)]
pub struct Options {
    /// How long to make each of the six kinds. A short run ends before the heap has settled
    #[arg(long, default_value_t = 100)]
    seconds: u64,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(Options { seconds, engine }: Options) -> Result<()> {
    let engine = engine.prepare()?;
    let mut growing = Vec::new();
    for kind in KINDS {
        let mut command = engine.command();
        command.arg("--expose-gc").arg(in_repository("xtask/js/soak.js")).args(["--", kind, &seconds.to_string()]);
        let output = capture(&mut command, Duration::from_secs(seconds + 60))?.success()?;
        let (half, end) = output.trim().split_once('\n').context("the script must print two sizes")?;
        let (half, end) = (half.parse::<f64>()? / 1024.0, end.parse::<f64>()? / 1024.0);
        println!("{kind}: a peak of {half:.0} MB half way, and {end:.0} MB at the end");
        if end > half * MAX_GROWTH {
            growing.push(kind);
        }
    }
    ensure!(growing.is_empty(), "memory grows with {}", growing.join(", "));
    Ok(())
}
