//! Running checks one after another, so that their times mean something.

use anyhow::{Result, ensure};
use std::time::Instant;

/// Prints a line for each name, and fails if any `check` did.
pub fn check_each<S: AsRef<str>>(names: &[S], check: impl Fn(&str) -> Result<()>) -> Result<()> {
    ensure!(!names.is_empty(), "nothing matches");
    let mut failures = 0;
    for name in names.iter().map(AsRef::as_ref) {
        let start = Instant::now();
        match check(name) {
            Ok(()) => println!("ok    {name} ({} ms)", start.elapsed().as_millis()),
            Err(error) => {
                println!("FAIL  {name}: {error:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} of {} failed", names.len());
    println!("All {} passed.", names.len());
    Ok(())
}
