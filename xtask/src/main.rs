//! Chores for working on Cutaway: `cargo xtask --help`.

mod aarch64;
mod bench;
mod cases;
mod cldr;
mod devtools;
mod engine;
mod files;
mod fuzz;
mod locales;
mod overrun;
mod process;
mod snapshots;
mod soak;
mod start_up;
mod tally;
mod test262;
mod tidy;
mod workloads;

use clap::Parser;
use std::process::ExitCode;

/// Chores for working on Cutaway.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Measure speed beside V8
    Bench(bench::Options),
    /// Run Ecma's conformance suite and compare with the expected failures
    Test262(test262::Options),
    /// Run the scripts that test warm code, reported faults and limits
    Cases(cases::Options),
    /// Run npm libraries and compare their output with V8's
    Workloads(workloads::Options),
    /// Build for AArch64, and run the tests under emulation
    Aarch64(aarch64::Options),
    /// Compare the tiers on generated programs
    Fuzz(fuzz::Options),
    /// Check that the comparison finds faults that are planted in a copy of the engine
    FuzzFaults(fuzz::faults::Options),
    /// Feed the parsers with inputs that coverage guides
    FuzzParsers(fuzz::parsers::Options),
    /// Have memlab read heap snapshots, and read Node's
    Snapshots(engine::EngineOptions),
    /// Check that memory stays flat while a script makes things and drops them
    Soak(soak::Options),
    /// Check that long builtins and the compilers stop soon after an interrupt
    Overrun(overrun::Options),
    /// List the functions that the command runs as it starts, for the linker to keep together
    StartUp(engine::EngineOptions),
    /// Find JavaScript values kept in Rust's heap, where the collector cannot see them
    Tidy(tidy::Options),
    /// Drive the real Chrome DevTools against the shell
    Devtools(engine::EngineOptions),
    /// Make Intl's locale data from Unicode's CLDR
    Cldr,
    /// Compare everyday uses of Intl with Node
    Locales(locales::Options),
}

fn main() -> ExitCode {
    let result = match Chore::parse() {
        Chore::Bench(options) => bench::run(options),
        Chore::Test262(options) => test262::run(options),
        Chore::Cases(options) => cases::run(options),
        Chore::Workloads(options) => workloads::run(options),
        Chore::Aarch64(options) => aarch64::run(options),
        Chore::Fuzz(options) => fuzz::run(options),
        Chore::FuzzFaults(options) => fuzz::faults::run(options),
        Chore::FuzzParsers(options) => fuzz::parsers::run(options),
        Chore::Snapshots(engine) => snapshots::run(engine),
        Chore::Soak(options) => soak::run(options),
        Chore::Overrun(options) => overrun::run(options),
        Chore::StartUp(engine) => start_up::run(engine),
        Chore::Tidy(options) => tidy::run(options),
        Chore::Devtools(engine) => devtools::run(engine),
        Chore::Cldr => cldr::run(),
        Chore::Locales(options) => locales::run(options),
    };
    result.inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
