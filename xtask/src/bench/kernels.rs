//! Runs benches/kernels, a process for each file, and compares rates and checksums.

use super::{
    TIME_LIMIT,
    table::{Ratio, Table},
};
use crate::{engine::Engine, files, process, tally};
use anyhow::{Context, Result, bail, ensure};
use std::{fs, path::PathBuf};

const HARNESS: &str = "harness.js";

/// What surrounds a file's code.
#[derive(Clone, Copy, PartialEq)]
enum Surrounding {
    Script,
    Realm,
    Module,
    Class,
    Closure,
}

/// One column of the table.
pub struct Runner<'a> {
    title: &'static str,
    engine: &'a Engine,
    surrounding: Surrounding,
}

pub fn on_each(engines: &[Engine]) -> Vec<Runner<'_>> {
    engines.iter().map(|engine| Runner { title: engine.name, engine, surrounding: Surrounding::Script }).collect()
}

pub fn in_each_context(engine: &Engine) -> Vec<Runner<'_>> {
    use Surrounding::*;
    let columns = [("script", Script), ("realm", Realm), ("module", Module), ("class", Class), ("closure", Closure)];
    columns.into_iter().map(|(title, surrounding)| Runner { title, engine, surrounding }).collect()
}

#[derive(Debug, PartialEq)]
struct Measurement {
    name: String,
    rate: f64,
    checksum: String,
}

impl Measurement {
    fn parse(line: &str) -> Result<Measurement> {
        let [name, rate, checksum] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { bail!("printed {line:?}") };
        Ok(Measurement { name: name.into(), rate: rate.parse()?, checksum: checksum.into() })
    }
}

/// The kernels to run, and the harness's flag for how.
pub struct Selection<'a> {
    pub filters: &'a [String],
    pub mode: Option<&'static str>,
}

impl Selection<'_> {
    pub fn check(&self, runners: &[Runner]) -> Result<()> {
        tally::check_each(&kernel_files()?, |file| self.measure_all(runners, file).map(drop))
    }

    pub fn compare(&self, runners: &[Runner]) -> Result<()> {
        let one_engine = runners.iter().any(|runner| runner.surrounding != Surrounding::Script);
        let ratio = if one_engine { Ratio::OtherOverFirst } else { Ratio::FirstOverOther };
        let mut table = Table::start("calls a second", runners.iter().map(|runner| runner.title), ratio);
        for file in kernel_files()? {
            let columns = self.measure_all(runners, &file)?;
            for (row, first) in columns[0].iter().enumerate() {
                table.add(&first.name, &columns.iter().map(|column| Some(column[row].rate)).collect::<Vec<_>>());
            }
        }
        table.finish()
    }

    /// Each runner's measurements, which must be of the same kernels with the same checksums.
    fn measure_all(&self, runners: &[Runner], file: &str) -> Result<Vec<Vec<Measurement>>> {
        let mut columns: Vec<Vec<Measurement>> = Vec::new();
        for runner in runners {
            let column = self.measure(runner, file).with_context(|| format!("{file} in {}", runner.title))?;
            let first = columns.first().unwrap_or(&column);
            ensure!(first.len() == column.len(), "{} ran other kernels of {file}", runner.title);
            if let Some((ours, theirs)) = first.iter().zip(&column).find(|(a, b)| a.checksum != b.checksum) {
                bail!("{} gave {}, but {} in {}", ours.name, ours.checksum, theirs.checksum, runner.title);
            }
            columns.push(column);
        }
        Ok(columns)
    }

    fn measure(&self, runner: &Runner, file: &str) -> Result<Vec<Measurement>> {
        let (harness, path) = (folder().join(HARNESS), folder().join(file));
        let scratch = tempfile::tempdir()?;
        let wrapped = |name: &str, before: &str, after: &str| -> Result<PathBuf> {
            let copy = scratch.path().join(name);
            fs::write(&copy, format!("{before}{}{after}", files::read(&path)?))?;
            Ok(copy)
        };
        let mut command = runner.engine.command();
        if runner.surrounding == Surrounding::Realm {
            command.arg(files::in_repository("xtask/js/second-realm.js")).arg("--");
        }
        let program = match runner.surrounding {
            Surrounding::Script | Surrounding::Realm => path.clone(),
            Surrounding::Module => wrapped("program.mjs", "", "")?,
            Surrounding::Class => wrapped(file, "class Program { static run() {", "} } Program.run();")?,
            Surrounding::Closure => wrapped(file, "(() => {", "})();")?,
        };
        command.args([harness, program]).arg("--").args(self.mode).args(self.filters);
        process::capture(&mut command, TIME_LIMIT)?.success()?.lines().map(Measurement::parse).collect()
    }
}

fn folder() -> PathBuf {
    files::in_repository("benches/kernels")
}

fn kernel_files() -> Result<Vec<String>> {
    Ok(files::scripts(&folder(), &[])?.into_iter().filter(|name| name != HARNESS).collect())
}

#[cfg(test)]
mod tests {
    use super::Measurement;

    #[test]
    fn a_checksum_may_hold_spaces() {
        let expected = Measurement { name: "sort".into(), rate: 12.5, checksum: "a b".into() };
        assert_eq!(Measurement::parse("sort 12.5 a b").unwrap(), expected);
        assert!(Measurement::parse("sort 12.5").is_err());
    }
}
