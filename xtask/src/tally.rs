//! Running checks one after another, so that their times mean something.

use anyhow::{Result, ensure};
use std::time::Instant;

/// Prints a line for each name, and fails if any `check` did.
pub fn check_each<S: AsRef<str>>(names: &[S], check: impl Fn(&S) -> Result<()>) -> Result<()> {
    ensure!(!names.is_empty(), "nothing matches");
    let mut failures = 0;
    for item in names {
        let (name, start) = (item.as_ref(), Instant::now());
        match check(item) {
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
