//! The scripts under `tests/js`, each in every tier and stress mode. `cargo xtask aarch64` runs them too.

use libtest_mimic::{Failed, Trial};
use process_control::{ChildExt, Control};
use std::{
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};
use walkdir::WalkDir;

const HARNESS: &str = "harness.js";
/// What the harness prints for a test that has nothing left to wait for.
const PASSED: &str = "ok";
const TIME_LIMIT: Duration = Duration::from_secs(120);
/// Makes the seeded tests take fewer steps.
const SLOW: &str = "var isSlowMode = true";

const MODES: [(&str, &[&str]); 11] = [
    ("default", &[]),
    ("jitless", &["--jitless"]),
    ("no-opt", &["--no-opt"]),
    ("always-sparkplug", &["--always-sparkplug"]),
    ("always-turbofan", &["--always-turbofan"]),
    ("jit-fuzzing", &["--jit-fuzzing"]),
    ("quick-budget", &["--jit-fuzzing", "--no-turbofan"]),
    ("deopt-stress", &["--jit-fuzzing", "--deopt-every-n-times=7", "-e", SLOW]),
    ("debuggable", &["--jit-fuzzing", "--debuggable-code", "--deopt-every-n-times=101", "-e", SLOW]),
    ("gc-stress", &["--gc-stress", "--verify-heap", "-e", SLOW]),
    ("explain", &["explain", "--jit-fuzzing", "--gdbjit", "--html=/dev/null"]),
];

fn run(engine: &Path, tests: &Path, script: &Path, flags: &[&str]) -> Result<(), Failed> {
    let mut command = Command::new(engine);
    command.current_dir(tests).args(flags).args(["--expose-gc", HARNESS]).arg(script).args(["-e", "finishTest()"]);
    command.env("LC_ALL", "C");
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let output = child.controlled_with_output().time_limit(TIME_LIMIT).terminate_for_timeout().wait()?;
    let output = output.ok_or_else(|| format!("{command:?}\nstill running after {TIME_LIMIT:?}"))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if output.status.success() && stdout.lines().any(|line| line == PASSED) {
        return Ok(());
    }
    Err(format!("{command:?}\ndid not finish ({})\n{stdout}{stderr}", output.status).into())
}

pub fn trials(repository: &Path, engine: &Path) -> Vec<Trial> {
    let (tests, mut trials) = (repository.join("tests/js"), Vec::new());
    for entry in WalkDir::new(&tests).sort_by_file_name() {
        let entry = entry.expect("the tests are readable");
        let script = entry.path().strip_prefix(&tests).expect("the walk stays in its folder");
        if script.extension().is_some_and(|extension| extension == "js") && script != Path::new(HARNESS) {
            trials.extend(MODES.map(|(mode, flags)| {
                let [engine, tests, script] = [engine, &tests, script].map(Path::to_owned);
                Trial::test(format!("{}::{mode}", script.with_extension("").display()), move || {
                    run(&engine, &tests, &script, flags)
                })
            }));
        }
    }
    trials
}
