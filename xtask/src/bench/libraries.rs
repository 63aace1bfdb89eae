//! npm libraries doing their real jobs: the time from load to result, and the process's time and peak memory.

use super::{
    median,
    table::{Ratio, Table},
};
use crate::{
    engine::Engine,
    files, process, tally,
    workloads::{Report, Workload},
};
use anyhow::{Context, Result, ensure};

/// The drivers in benches/libraries. Each folder there is a set, with a `package.json` that pins its libraries.
pub fn find(filters: &[String]) -> Result<Vec<Workload>> {
    let folder = files::in_repository("benches/libraries");
    let mut workloads = Vec::new();
    for name in files::scripts(&folder, filters)? {
        let Some((set, _)) = name.split_once('/') else { continue };
        let manifest = files::read(&folder.join(set).join("package.json"))?;
        let modules = files::install_packages(&format!("libraries/{set}"), &manifest)?;
        workloads.push(Workload { folder: folder.clone(), name, modules });
    }
    Ok(workloads)
}

/// Milliseconds from load to result, milliseconds of CPU time, and megabytes at the peak.
type Figures = [f64; 3];
const TITLES: [&str; 3] = ["load to result, ms", "CPU time, ms", "peak memory, MB"];

/// Reports the median of `runs`.
pub fn run(engines: &[Engine], workloads: &[Workload], runs: usize, only_check: bool) -> Result<()> {
    if only_check {
        return tally::check_each(workloads, |workload| measure(engines, workload).map(drop));
    }
    let mut rows = Vec::new();
    for workload in workloads {
        eprintln!("Running {}", workload.name);
        rows.push((0..runs).map(|_| measure(engines, workload)).collect::<Result<Vec<_>>>()?);
    }
    for (figure, title) in TITLES.into_iter().enumerate() {
        let mut table = Table::start(title, engines.iter().map(|engine| engine.name), Ratio::OtherOverFirst);
        for (workload, runs) in workloads.iter().zip(&rows) {
            let medians = (0..engines.len()).map(|engine| median(runs.iter().map(|run| run[engine][figure])));
            table.add(workload.name.trim_end_matches(".js"), &medians.collect::<Vec<_>>());
        }
        table.finish()?;
    }
    Ok(())
}

/// Runs a workload once on each engine. All must agree on its checksum.
fn measure(engines: &[Engine], workload: &Workload) -> Result<Vec<Figures>> {
    let mut agreed = None;
    let mut measure_on = |engine: &Engine| {
        let (output, usage) = process::capture_usage(&mut workload.command(engine))?;
        let Report { checksum, milliseconds } = Report::parse(&output.success()?)?;
        let expected = agreed.get_or_insert_with(|| checksum.clone());
        ensure!(checksum == *expected, "checksum {checksum}, but {expected} in {}", engines[0].name);
        Ok([milliseconds, (usage.utime + usage.stime).as_secs_f64() * 1e3, usage.maxrss as f64 / 1e6])
    };
    engines
        .iter()
        .map(|engine| measure_on(engine).with_context(|| format!("{} in {}", workload.name, engine.name)))
        .collect()
}
