//! `cargo xtask bench`: speed, as ratios to that of other engines.

mod embedding;
mod kernels;
mod libraries;
mod octane;
mod snapshots;
mod table;

use crate::engine::{Engine, EngineOptions};
use anyhow::{Result, bail};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(600);
const RUNS: usize = 3;
/// For figures that differ by less than one run does from the next.
const CLOSE_RUNS: usize = 9;
const TOOLS: [(&str, &[&str]); 5] = [
    ("listening", &["--inspect=127.0.0.1:0"]),
    ("debuggable", &["--debuggable-code"]),
    ("profile", &["--cpu-prof", "--cpu-prof-name=/dev/null"]),
    ("explain", &["explain"]),
    ("its page", &["explain", "--html=/dev/null"]),
];

#[derive(Clone, Copy, clap::ValueEnum)]
enum Suite {
    /// Octane 2
    Octane,
    /// The outside suite of npm libraries: time and peak memory
    Workloads,
    /// benches/kernels: one for each language feature and builtin family
    Kernels,
    /// benches/libraries: time and peak memory
    Libraries,
    /// The kernels in a second realm, a module, a class and a closure, beside a plain script
    Contexts,
    /// Octane with --jitless
    Jitless,
    /// benches/embedding: calls, start-up, memory and pauses, beside rquickjs, QuickJS and V8
    Embedding,
    /// benches/snapshots: the time and peak memory of a heap snapshot
    Snapshots,
    /// The workloads under each tool that watches a program, beside a plain run
    Tools,
}

#[derive(clap::Args)]
pub struct Options {
    /// Run only the programs or kernels whose names hold one of these
    #[arg(value_name = "NAME")]
    filters: Vec<String>,
    #[arg(long, value_enum, default_value = "octane")]
    suite: Suite,
    /// Only check the results, as briefly as the suite allows
    #[arg(long)]
    check: bool,
    /// Time each kernel by its fastest moment, for a busy machine
    #[arg(long)]
    fastest: bool,
    /// Add JavaScriptCore and QuickJS, if they are installed
    #[arg(long, conflicts_with = "no_peers")]
    all_peers: bool,
    /// Leave out V8
    #[arg(long, conflicts_with = "check")]
    no_peers: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: Options) -> Result<()> {
    let Options { filters, suite, check, fastest, all_peers, no_peers, engine } = options;
    let mut engines = vec![engine.prepare()?];
    if matches!(suite, Suite::Tools) {
        engines.extend(TOOLS.map(|(name, flags)| engines[0].variant(name, flags)));
    } else if !no_peers {
        engines.push(Engine::v8()?);
    }
    match suite {
        Suite::Embedding if check || all_peers || no_peers => {
            bail!("each row of this suite is timed beside its own peer")
        }
        Suite::Snapshots if check || all_peers => bail!("this suite is only timed, and beside V8 alone"),
        Suite::Jitless if all_peers => bail!("only V8 has --jitless"),
        Suite::Jitless => engines.iter_mut().for_each(|engine| engine.add_flag("--jitless")),
        _ if all_peers => engines.extend(Engine::other_peers()),
        _ => {}
    }
    let kernel_mode = if check { Some("--check") } else { fastest.then_some("--fastest") };
    match suite {
        Suite::Octane | Suite::Jitless if check => octane::check(&engines[0], &filters),
        Suite::Octane | Suite::Jitless => octane::compare(&engines, &filters),
        Suite::Kernels | Suite::Contexts => {
            let runners = match suite {
                Suite::Kernels => kernels::on_each(&engines),
                _ => kernels::in_each_context(&engines[0]),
            };
            let selection = kernels::Selection { filters: &filters, mode: kernel_mode };
            if check { selection.check(&runners) } else { selection.compare(&runners) }
        }
        Suite::Embedding => embedding::run(&engines[0], &filters),
        Suite::Snapshots => snapshots::run(&engines),
        Suite::Workloads => libraries::run(&engines, &crate::workloads::find(None, &filters)?, RUNS, check),
        Suite::Tools => libraries::run(&engines, &crate::workloads::find(None, &filters)?, CLOSE_RUNS, check),
        Suite::Libraries => libraries::run(&engines, &libraries::find(&filters)?, RUNS, check),
    }
}

pub fn median(figures: impl Iterator<Item = f64>) -> Option<f64> {
    let mut figures: Vec<_> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures.get(figures.len() / 2).copied()
}
