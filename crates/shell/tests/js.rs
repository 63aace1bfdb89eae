//! Takes each script under `tests/js` through every tier and stress mode.
//!
//! A test is named by its file and mode: `cargo test --test js -- arrays/holes` or `-- ::gc-stress`.

use libtest_mimic::{Arguments, Failed, Trial};
use process_control::{ChildExt, Control};
use std::{
    path::Path,
    process::{Command, ExitCode, Stdio},
    time::Duration,
};
use walkdir::WalkDir;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/js");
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

fn run(script: &Path, flags: &[&str]) -> Result<(), Failed> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cutaway"));
    command.current_dir(TESTS).args(flags).args(["--expose-gc", HARNESS]).arg(script).args(["-e", "finishTest()"]);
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

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for entry in WalkDir::new(TESTS).sort_by_file_name() {
        let entry = entry.expect("the tests are readable");
        let script = entry.path().strip_prefix(TESTS).expect("the walk stays in its folder");
        if script.extension().is_some_and(|extension| extension == "js") && script != Path::new(HARNESS) {
            trials.extend(MODES.map(|(mode, flags)| {
                let script = script.to_owned();
                Trial::test(format!("{}::{mode}", script.with_extension("").display()), move || run(&script, flags))
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
