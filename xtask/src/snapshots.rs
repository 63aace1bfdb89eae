//! `cargo xtask snapshots`: heap snapshots beside two outside tools. memlab reads ours, and `cutaway heap` reads Node's.

use crate::{
    engine::{Engine, EngineOptions},
    files, process, tally,
};
use anyhow::{Result, ensure};
use std::{path::Path, process::Command, time::Duration};

const LIBRARIES: &str = r#"{ "private": true, "dependencies": { "@memlab/core": "2.0.7" } }"#;
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// A string of `xtask/js/snapshot-subject.js`, and the path to it.
const RETAINERS: [(&str, &str); 4] = [
    ("hello", "_____testArray_____[0].value"),
    ("a member's name", "club.members[1].name"),
    ("a captured secret", "reveal.<context>.secret.text"),
    ("an outer property", "wide.last"),
];

fn output(command: &mut Command) -> Result<String> {
    process::capture(command, TIME_LIMIT)?.success()
}

pub fn run(options: EngineOptions) -> Result<()> {
    let modules = files::install_packages("snapshots", LIBRARIES)?;
    let (own, node, folder) = (options.prepare()?, Engine::v8()?, tempfile::tempdir()?);
    let [ours, theirs] = ["own.heapsnapshot", "node.heapsnapshot"].map(|name| folder.path().join(name));
    for (engine, file) in [(&own, &ours), (&node, &theirs)] {
        output(engine.command().arg(files::in_repository("xtask/js/snapshot-subject.js")).arg("--").arg(file))?;
    }
    let by_memlab = |file: &Path| {
        let mut command = node.command();
        command.arg(files::in_repository("xtask/js/snapshot-retainers.js")).arg("--").arg(&modules).arg(file);
        output(command.args(RETAINERS.map(|retainer| retainer.0)))
    };
    let (in_ours, in_theirs) = (by_memlab(&ours)?, by_memlab(&theirs)?);
    tally::check_each(&RETAINERS.map(|retainer| retainer.0), |text| {
        let index = RETAINERS.iter().position(|retainer| retainer.0 == *text).unwrap_or_default();
        let [found, expected] = [&in_ours, &in_theirs].map(|all| all.lines().nth(index).unwrap_or_default());
        ensure!(found == expected && found.ends_with("global"), "memlab finds {found:?}, but in Node's {expected:?}");
        for file in [&ours, &theirs] {
            let (report, path) =
                (output(own.command().arg("heap").arg(file).args(["--find", text]))?, RETAINERS[index].1);
            ensure!(report.contains(&format!("  {path}  ")), "no {path} in {}:\n{report}", file.display());
        }
        Ok(())
    })?;
    let memlab_size = in_ours.lines().last().unwrap_or_default();
    let report = output(own.command().arg("heap").arg(&ours).args(["--find", "club"]))?;
    ensure!(report.contains(&format!("retaining {memlab_size} B")), "memlab's club retains {memlab_size} B:\n{report}");
    Ok(())
}
