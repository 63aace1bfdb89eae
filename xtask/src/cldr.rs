//! `cargo xtask cldr`: makes `Intl`'s locale data from Unicode's CLDR.

use crate::{files, process};
use anyhow::Result;
use std::process::Command;

/// The package `cldr` holds a copy of CLDR 48's XML, and none of its code runs. The next two are Unicode's own.
const MANIFEST: &str = r#"{ "private": true, "dependencies": {
    "cldr": "8.0.0", "cldr-dates-full": "48.2.0", "cldr-numbers-full": "48.2.0", "@xmldom/xmldom": "0.8.15"
} }"#;

pub fn run() -> Result<()> {
    let modules = files::install_packages("cldr", MANIFEST)?;
    let [script, blob] = ["xtask/js/cldr.cjs", "crates/intl/data/cldr.bin"].map(files::in_repository);
    process::run_tool(Command::new("node").args([script, modules, blob]))?;
    Ok(())
}
