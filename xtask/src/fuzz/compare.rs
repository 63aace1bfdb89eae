//! Runs one program in the interpreter and in the other modes. Its limits are on CPU time, so that a busy machine
//! changes no verdict.

use super::shrink::shrink;
use crate::{engine::Engine, files::in_repository, process::capture};
use anyhow::Result;
use std::{fs, process::Command, time::Duration};
use tempfile::NamedTempFile;

const PRELUDE: &str = include_str!("../../js/fuzz-prelude.js");
const REFERENCE: &[&str] = &["--jitless", "--max-heap-size=256"];

const REFERENCE_SECONDS: u32 = 1;
const SHRINKING_SECONDS: u32 = 5;
const RIVAL_SECONDS: u32 = 120;
/// Only a process that is blocked takes this long.
const WALL_LIMIT: Duration = Duration::from_secs(3600);
const SIGXCPU: i32 = 24;

/// Each mode's flags, and one in how many programs it runs.
const MODES: [(&[&str], u64); 9] = [
    (&["--jit-fuzzing", "--allow-natives-syntax"], 1),
    (&["--always-sparkplug", "--no-opt"], 2),
    (&["--jit-fuzzing", "--deopt-every-n-times=97", "--allow-natives-syntax"], 3),
    (&["--always-turbofan"], 4),
    (&[], 5),
    (&["--jit-fuzzing", "--gc-stress", "--allow-natives-syntax"], 7),
    (&["--jit-fuzzing", "--no-turbofan", "--allow-natives-syntax"], 13),
    (&["--jit-fuzzing", "--deopt-every-n-times=1009"], 17),
    (&["--jit-fuzzing", "--gc-stress", "--verify-heap", "--allow-natives-syntax"], 19),
];
const PEER_PERIOD: u64 = 11;

pub struct Tester {
    pub engine: Engine,
    pub node: Option<Engine>,
}

pub enum Verdict {
    Alike,
    Skipped(String),
    Differs(Difference),
}

pub struct Difference {
    mode: String,
    symptom: String,
    /// As small as it could be made.
    pub program: String,
}

#[derive(PartialEq)]
enum Ending {
    Printed(String),
    /// An uncaught error, or the heap's limit.
    Refused(String),
    Crashed(String),
    TooSlow,
}

impl Tester {
    pub fn check(&self, seed: u64, program: &str) -> Result<Verdict> {
        let reference = |program: &str| run(&self.engine, REFERENCE, program, REFERENCE_SECONDS);
        let expected = reference(program)?;
        match &expected {
            Ending::Printed(_) => {}
            Ending::Refused(_) | Ending::TooSlow => return Ok(Verdict::Skipped(expected.symptom())),
            Ending::Crashed(_) => {
                let crashes = |text: &str| matches!(reference(text), Ok(Ending::Crashed(_)));
                return Ok(differs(&self.engine, REFERENCE, &expected, shrink(program.into(), crashes)));
            }
        }
        let modes = MODES.iter().map(|&(flags, period)| (&self.engine, flags, period));
        // Node runs only scripts.
        let peer = self.node.iter().filter(|_| !program.contains("export "));
        let rivals = modes.chain(peer.map(|node| (node, &[][..], PEER_PERIOD)));
        for (rival, flags, _) in rivals.filter(|&(.., period)| seed.is_multiple_of(period)) {
            let found = run(rival, flags, program, RIVAL_SECONDS)?;
            if found == expected {
                continue;
            }
            let still_differs = |text: &str| match reference(text) {
                Ok(expected @ Ending::Printed(_)) => run(rival, flags, text, SHRINKING_SECONDS)
                    .is_ok_and(|now| now != expected && (now == Ending::TooSlow) == (found == Ending::TooSlow)),
                _ => false,
            };
            return Ok(differs(rival, flags, &found, shrink(program.into(), still_differs)));
        }
        Ok(Verdict::Alike)
    }

    /// What the engine prints under `flags`, or nothing if it fails.
    pub fn trace(&self, flags: &[&str], program: &str) -> Result<String> {
        match run(&self.engine, flags, program, RIVAL_SECONDS)? {
            Ending::Printed(trace) => Ok(trace),
            _ => Ok(String::new()),
        }
    }
}

fn differs(engine: &Engine, flags: &[&str], ending: &Ending, program: String) -> Verdict {
    let mode = [&[engine.name], flags].concat().join(" ");
    Verdict::Differs(Difference { mode, symptom: ending.symptom(), program })
}

impl Difference {
    /// Writes the program where it can be run, and says how.
    pub fn save(&self, name: &str) -> Result<String> {
        let folder = in_repository("target/fuzz");
        let path = folder.join(format!("{name}.js"));
        fs::create_dir_all(&folder)?;
        fs::write(&path, [PRELUDE, &self.program].concat())?;
        Ok(format!("{} {}: {}", self.mode, path.display(), self.symptom))
    }
}

impl Ending {
    fn symptom(&self) -> String {
        match self {
            Ending::Printed(_) => "the output differs".into(),
            Ending::Refused(complaint) | Ending::Crashed(complaint) => complaint.clone(),
            Ending::TooSlow => "it takes too long".into(),
        }
    }
}

fn run(engine: &Engine, flags: &[&str], program: &str, cpu_seconds: u32) -> Result<Ending> {
    let file = NamedTempFile::with_suffix(".js")?;
    fs::write(&file, [PRELUDE, program].concat())?;
    run_limited(engine.command().args(flags).arg(file.path()), cpu_seconds)
}

fn run_limited(command: &Command, cpu_seconds: u32) -> Result<Ending> {
    let mut limited = Command::new("sh");
    limited.args(["-c", &format!("ulimit -c 0; ulimit -S -t {cpu_seconds}; exec \"$@\""), "sh"]);
    let output = capture(limited.arg(command.get_program()).args(command.get_args()), WALL_LIMIT)?;
    Ok(match output.status.signal() {
        Some(SIGXCPU) => Ending::TooSlow,
        _ if output.status.success() => Ending::Printed(output.stdout),
        _ if output.reported_error() => Ending::Refused(output.complaint()),
        _ => Ending::Crashed(output.complaint()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_cpu_time_counts_as_slow() {
        let ending = |script| run_limited(Command::new("sh").args(["-c", script]), 1).unwrap();
        assert!(ending("sleep 1.5; echo done") == Ending::Printed("done\n".into()));
        assert!(ending("while :; do :; done") == Ending::TooSlow);
        assert!(matches!(ending("kill -SEGV $$"), Ending::Crashed(_)));
    }
}
