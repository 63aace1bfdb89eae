//! `cargo xtask bench`: Octane's scores, and their ratios to those of other engines.

use crate::{
    engine::{Engine, EngineOptions},
    octane, process, tally,
};
use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use std::{path::Path, time::Duration};

const TIME_LIMIT: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Options {
    /// The programs to run [default: all]
    #[arg(value_name = "NAME", value_parser = PossibleValuesParser::new(octane::PROGRAMS))]
    programs: Vec<String>,
    /// Only run each program briefly, for its own checks
    #[arg(long)]
    check: bool,
    /// Leave out the other engines
    #[arg(long)]
    no_peers: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(options: Options) -> Result<()> {
    octane::install()?;
    let programs =
        if options.programs.is_empty() { octane::PROGRAMS.map(String::from).into() } else { options.programs };
    let engine = options.engine.prepare()?;
    if options.check {
        return tally::check_each(&programs, |program| {
            let output = output_of(&engine, &octane::checking_script(program))?;
            ensure!(output.lines().last() == Some("ok"), "ended early");
            Ok(())
        });
    }
    let mut engines = vec![engine];
    if !options.no_peers {
        engines.extend(Engine::peers());
    }
    compare(&engines, &programs)
}

fn output_of(engine: &Engine, script: &Path) -> Result<String> {
    process::capture(engine.command().arg(script), TIME_LIMIT)?.success()
}

/// A program's scores on one engine. A run that failed has neither.
#[derive(Clone, Copy, Default, Debug, PartialEq)]
struct Scores {
    speed: Option<f64>,
    latency: Option<f64>,
}

impl Scores {
    fn parse(output: &str) -> Scores {
        let mut scores = Scores::default();
        for (name, score) in output.lines().filter_map(|line| line.split_once(": ")) {
            let field = if name.ends_with("Latency") { &mut scores.latency } else { &mut scores.speed };
            *field = score.parse().ok().or(*field);
        }
        scores
    }

    fn measure(engine: &Engine, program: &str) -> Scores {
        let output = output_of(engine, &octane::scoring_script(program));
        let output = output.inspect_err(|error| eprintln!("{program} failed on {}: {error:#}", engine.name));
        output.as_deref().map(Scores::parse).unwrap_or_default()
    }
}

/// Prints a table in which the first engine is measured against the rest.
fn compare(engines: &[Engine], programs: &[String]) -> Result<()> {
    let peers: String = engines[1..].iter().map(|peer| format!("{:>11}{:>8}", peer.name, "ratio")).collect();
    println!("{:<18}{:>9}{peers}", "", engines[0].name);
    let mut columns = vec![Vec::new(); engines.len()];
    for program in programs {
        let row: Vec<_> = engines.iter().map(|engine| Scores::measure(engine, program)).collect();
        print_row(program, row.iter().map(|scores| scores.speed));
        if row.iter().any(|scores| scores.latency.is_some()) {
            print_row("  latency", row.iter().map(|scores| scores.latency));
        }
        for (column, scores) in columns.iter_mut().zip(row) {
            column.push(scores.speed);
        }
    }
    print_row("geometric mean", columns.iter().map(|column| geometric_mean(column)));
    println!("Higher is better. A ratio is Cutaway's score over the peer's. The mean leaves out latency.");
    ensure!(!columns[0].contains(&None), "some programs gave no score");
    Ok(())
}

fn print_row(title: &str, mut scores: impl Iterator<Item = Option<f64>>) {
    let show = |number: Option<f64>, digits| number.map_or("-".into(), |number| format!("{number:.digits$}"));
    let own = scores.next().flatten();
    let ratio = |peer: Option<f64>| Some(own? / peer?);
    let peers: String = scores.map(|peer| format!("{:>11}{:>8}", show(peer, 0), show(ratio(peer), 3))).collect();
    println!("{title:<18}{:>9}{peers}", show(own, 0));
}

/// There is no mean if a score is missing, since it could not be compared with another.
fn geometric_mean(scores: &[Option<f64>]) -> Option<f64> {
    let logarithms: Option<f64> = scores.iter().map(|score| score.map(f64::ln)).sum();
    Some((logarithms? / scores.len() as f64).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn latency_is_kept_apart() {
        let scores = Scores::parse("Splay: 1200\nSplayLatency: 85.5\nnote: done\n");
        assert_eq!(scores, Scores { speed: Some(1200.0), latency: Some(85.5) });
    }

    #[test]
    fn the_mean_needs_every_score() {
        assert_eq!(geometric_mean(&[Some(10.0), Some(1000.0)]).map(f64::round), Some(100.0));
        assert_eq!(geometric_mean(&[Some(10.0), None]), None);
    }
}
