//! Runs the commands of `docs/tour.md`, and compares what they print. `UPDATE_TOUR=1` rewrites the page instead.

use std::env;
use std::path::Path;

use super::*;

pub const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Says so if it is not, since the test then goes on without it. `.ci/run` installs them all.
pub fn is_installed(program: &str) -> bool {
    let is_there = Command::new(program).arg("--version").output().is_ok();
    if !is_there {
        eprintln!("{program} is not installed, so its part is not tested");
    }
    is_there
}

fn output_of(command: &str) -> Option<String> {
    let program = command.split(' ').next()?;
    let folder = Path::new(env!("CARGO_BIN_EXE_cutaway")).parent()?.to_str()?;
    let script = format!("cd \"$1\" && PATH=\"$2:$PATH\" && {command}");
    (program == "cutaway" || is_installed(program)).then(|| {
        let run = Folder::with(&[]).run_program("sh", &["-c", &script, "sh", REPOSITORY, folder], "");
        assert_eq!((run.status, &*run.stderr), (Some(0), ""), "{command}");
        run.stdout.trim_end().to_owned()
    })
}

/// The text without addresses, ids, hashes, times and the bytes of pointers.
fn steady(text: &str) -> String {
    let is_id = |word: &str| word.len() > 1 && word.starts_with('@');
    let line = |line: &str| {
        let mut words: Vec<&str> =
            line.split_whitespace().filter(|word| !word.starts_with("0x") && !is_id(word)).collect();
        if words.first().is_some_and(|offset| offset.parse::<u32>().is_ok()) {
            if words.contains(&"hash_field") {
                words.truncate(1);
            } else if words.contains(&"->") {
                words.drain(1..5);
            }
        }
        if line.ends_with(" ms)") {
            words.truncate(words.iter().rposition(|word| word.starts_with('(')).unwrap_or_default());
        }
        words.join(" ")
    };
    text.trim_end().lines().map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_tour_is_true() {
    let path = Path::new(REPOSITORY).join("docs/tour.md");
    let (page, is_updating) = (fs::read_to_string(&path).unwrap(), env::var_os("UPDATE_TOUR").is_some());
    let check = |block: &str| {
        let Some(session) = block.strip_prefix("console") else { return block.to_owned() };
        let steps = session.split("\n$ ").skip(1).map(|step| {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let printed = output_of(command).unwrap_or_else(|| shown.trim_end().to_owned());
            if !is_updating {
                assert_eq!(steady(shown), steady(&printed), "{command}");
            }
            format!("$ {command}\n{printed}\n")
        });
        format!("console\n{}", steps.collect::<String>())
    };
    let checked = page.split("```").map(check).collect::<Vec<_>>().join("```");
    if is_updating {
        fs::write(path, checked).unwrap();
    }
}
