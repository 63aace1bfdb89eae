//! Takes each script under `tests/js` through every tier and stress mode.
//!
//! A test is named by its file and mode: `cargo test --test js -- arrays/holes` or `-- ::gc-stress`.

mod suite;

use std::{path::Path, process::ExitCode};

fn main() -> ExitCode {
    let repository = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let trials = suite::trials(repository, Path::new(env!("CARGO_BIN_EXE_cutaway")));
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}
