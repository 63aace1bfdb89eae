//! `cargo xtask test262`: Ecma's conformance suite, compared with a list of expected failures.

mod expectations;
mod suite;
mod test;

use crate::{engine::EngineOptions, files};
use anyhow::{Result, ensure};
use expectations::Expectations;
use rayon::prelude::*;
use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};
use suite::Suite;

const EXPECTATIONS: &str = "tests/test262-failures.txt";
const PROGRESS_INTERVAL: usize = 5000;

#[derive(clap::Args)]
pub struct Options {
    /// Run only the tests whose paths hold one of these, such as built-ins/Array/
    filters: Vec<String>,
    /// A checkout or an archive of one [default: test262.tar.xz in $CUTAWAY_SUITES or ../shared]
    #[arg(long, value_name = "DIR|TAR")]
    suite: Option<PathBuf>,
    /// Run only this many tests, the same ones each time
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Bring the list of expected failures up to date for the tests that ran
    #[arg(long)]
    update: bool,
    /// Print the expected failures too
    #[arg(long, short)]
    verbose: bool,
    /// The time that one run of a test may take
    #[arg(long, value_name = "SECONDS", default_value_t = 20)]
    timeout: u64,
    #[command(flatten)]
    engine: EngineOptions,
}

/// How a test fared: `failure` is one line on what went wrong.
struct Verdict<'a> {
    name: &'a str,
    failure: Option<String>,
}

pub fn run(options: Options) -> Result<()> {
    let list = files::in_repository(EXPECTATIONS);
    let mut expectations = Expectations::parse(&files::read(&list)?)?;
    let suite = Suite::open(&files::outside_suite(options.suite, "test262.tar.xz")?)?;
    let tests = files::sample(suite.tests(&options.filters)?, options.sample);
    ensure!(!tests.is_empty(), "no test matches");
    let engine = options.engine.prepare()?;

    let finished = AtomicUsize::new(0);
    let verdicts = tests.par_iter().with_max_len(1).map(|test| {
        let result = test.run(&engine, &suite, Duration::from_secs(options.timeout));
        let count = finished.fetch_add(1, Ordering::Relaxed) + 1;
        if count.is_multiple_of(PROGRESS_INTERVAL) {
            eprintln!("{count} of {}", tests.len());
        }
        Verdict { name: &test.name, failure: result.err().map(|error| format!("{error:#}")) }
    });
    let verdicts: Vec<_> = verdicts.collect();

    let mut surprises = 0;
    for Verdict { name, failure } in &verdicts {
        let is_surprise = expectations.record(name, failure.as_deref());
        match failure {
            Some(failure) if is_surprise => println!("FAIL  {name}: {failure}"),
            Some(failure) if options.verbose => println!("known {name}: {failure}"),
            None if is_surprise => println!("FIXED {name}"),
            _ => {}
        }
        surprises += usize::from(is_surprise);
    }
    print_pass_rates(&verdicts);
    if options.update {
        return Ok(std::fs::write(list, expectations.to_string())?);
    }
    ensure!(surprises == 0, "{surprises} results differ from {EXPECTATIONS}; --update accepts them");
    Ok(())
}

/// Prints a line for each folder two levels down, or deeper if all the tests are in one.
fn print_pass_rates(verdicts: &[Verdict]) {
    let folders = |name| str::rsplit_once(name, '/').map_or("", |(folder, _)| folder).split('/');
    let shared = |verdict: &Verdict<'_>| {
        verdict.name.split('/').zip(folders(verdicts[0].name)).take_while(|(own, first)| own == first).count()
    };
    let depth = (verdicts.iter().map(shared).min().unwrap_or(0) + 1).max(2);
    let mut groups: BTreeMap<String, Vec<&Verdict>> = BTreeMap::new();
    for verdict in verdicts {
        groups.entry(folders(verdict.name).take(depth).collect::<Vec<_>>().join("/")).or_default().push(verdict);
    }
    println!();
    for (folder, group) in groups.into_iter().chain([("total".into(), verdicts.iter().collect())]) {
        let (passed, total) = (group.iter().filter(|verdict| verdict.failure.is_none()).count(), group.len());
        println!("{:>7.2}% {passed:>6} of {total:<6} {folder}", 100.0 * passed as f64 / total as f64);
    }
}
