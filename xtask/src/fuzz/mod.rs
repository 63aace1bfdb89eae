//! The differential tester: a generated program must print the same in every tier as in the interpreter.

mod compare;
mod coverage;
pub mod faults;
mod generate;
pub mod parsers;
mod shrink;

use crate::engine::{Engine, EngineOptions};
use anyhow::{Result, ensure};
use compare::{Tester, Verdict};
use coverage::Coverage;
use std::time::Instant;

const COVERAGE_PERIOD: u64 = 4;
/// A run of this many programs fails if they leave part of the engine untested.
const THOROUGH_RUN: u64 = 2000;

#[derive(clap::Args)]
pub struct Options {
    /// The seed of the first program; the others count up from it
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many programs to run
    #[arg(long, default_value_t = 200)]
    count: u64,
    /// Run for this long instead
    #[arg(long, conflicts_with = "count")]
    seconds: Option<u64>,
    /// Compare some of the programs with Node too
    #[arg(long)]
    node: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: Options) -> Result<()> {
    let tester = Tester { engine: options.engine.prepare()?, node: options.node.then(Engine::v8).transpose()? };
    let (mut programs, mut skipped, mut differences) = (0, 0, 0);
    let mut coverage = Coverage::default();
    let start = Instant::now();
    while options.seconds.map_or(programs < options.count, |seconds| start.elapsed().as_secs() < seconds) {
        let seed = options.seed + programs;
        programs += 1;
        let program = generate::program(seed);
        match tester.check(seed, &program)? {
            Verdict::Alike if seed.is_multiple_of(COVERAGE_PERIOD) => {
                coverage.add(&tester.trace(coverage::FLAGS, &program)?);
            }
            Verdict::Alike => {}
            Verdict::Skipped(reason) => {
                println!("seed {seed} is skipped: {reason}");
                skipped += 1;
            }
            Verdict::Differs(difference) => {
                println!("{}\n{}", difference.save(&seed.to_string())?, difference.program);
                differences += 1;
            }
        }
    }
    println!("{programs} programs, {skipped} skipped, {differences} with a difference\n{coverage}");
    ensure!(differences == 0, "the tiers disagree");
    ensure!(skipped * 10 <= programs, "the interpreter fails on too many programs");
    ensure!(programs < THOROUGH_RUN || coverage.is_enough(), "the programs reach too little of the engine");
    Ok(())
}
