//! The command, as a user runs it.

mod console;
mod devtools;
mod explain;
mod globals;
mod heap;
mod inside;
mod limits;
mod memory;
mod modules;
mod page;
mod profile;
mod repl;
mod running;
mod tour;

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use process_control::{ChildExt, Control};
use tempfile::TempDir;

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A folder to run the command in.
struct Folder(TempDir);

#[derive(Debug)]
struct Run {
    status: Option<i64>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text.as_bytes()));
        folder
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn run_program(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str], input: &str) -> Run {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.controlled_with_output().time_limit(TIME_LIMIT).terminate_for_timeout().wait().unwrap();
        let output = output.unwrap_or_else(|| panic!("{command:?} did not end"));
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code(), stdout, stderr }
    }

    fn run(&self, arguments: &[&str]) -> Run {
        self.run_program(env!("CARGO_BIN_EXE_cutaway"), arguments, "")
    }
}

impl Run {
    #[track_caller]
    fn prints(&self, expected: &str) {
        assert_eq!((self.status, &*self.stderr, &*self.stdout), (Some(0), "", expected));
    }

    #[track_caller]
    fn fails(&self, status: i64, first_line: &str) {
        assert_eq!((self.status, self.stderr.lines().next()), (Some(status), Some(first_line)), "{self:?}");
    }
}

fn run(arguments: &[&str]) -> Run {
    Folder::with(&[]).run(arguments)
}

fn pipe(arguments: &[&str], input: &str) -> Run {
    Folder::with(&[]).run_program(env!("CARGO_BIN_EXE_cutaway"), arguments, input)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

fn eval(code: &str) -> Run {
    run(&["-e", code])
}
