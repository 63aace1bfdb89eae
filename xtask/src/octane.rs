//! Installs Octane and makes each of its programs one self-contained script.

use crate::files;
use anyhow::Result;
use std::{fs, path::PathBuf};

pub const PROGRAMS: [&str; 15] = [
    "richards",
    "deltablue",
    "crypto",
    "raytrace",
    "earley-boyer",
    "regexp",
    "splay",
    "navier-stokes",
    "pdfjs",
    "mandreel",
    "gbemu",
    "code-load",
    "box2d",
    "zlib",
    "typescript",
];

const MANIFEST: &str = r#"{ "private": true, "dependencies": { "benchmark-octane": "1.0.1" } }"#;
const DRIVER: &str = include_str!("../js/octane-driver.js");

/// The script that prints a program's scores, each as `Name: 123`.
pub fn scoring_script(program: &str) -> PathBuf {
    script_folder().join(format!("{program}.js"))
}

/// The script that runs a program just long enough for it to check itself, and prints `ok`.
pub fn checking_script(program: &str) -> PathBuf {
    script_folder().join(format!("{program}.check.js"))
}

fn script_folder() -> PathBuf {
    files::installed_suite("octane/run")
}

pub fn install() -> Result<()> {
    let sources = files::install_packages("octane", MANIFEST)?.join("benchmark-octane/lib/octane");
    fs::create_dir_all(script_folder())?;
    for program in PROGRAMS {
        let parts: &[&str] = match program {
            "gbemu" => &["gbemu-part1", "gbemu-part2"],
            "zlib" => &["zlib", "zlib-data"],
            "typescript" => &["typescript", "typescript-input", "typescript-compiler"],
            _ => &[program],
        };
        let mut text = DRIVER.to_owned();
        for part in ["base"].iter().chain(parts) {
            text += &files::read(&sources.join(format!("{part}.js")))?;
            text += "\n;\n";
        }
        // This one looks at its result only in its fifteenth frame.
        let iterations = if program == "navier-stokes" { 15 } else { 1 };
        fs::write(scoring_script(program), format!("{text}octaneDriver.measure();\n"))?;
        fs::write(checking_script(program), format!("{text}octaneDriver.check({iterations});\n"))?;
    }
    Ok(())
}
