//! `cargo xtask devtools`: the real Chrome DevTools, in a headless Chromium, attached to the shell.

use crate::{engine::EngineOptions, files, process};
use anyhow::Result;
use std::{fs, process::Command};

const LIBRARIES: &str = r#"{ "private": true, "dependencies": { "playwright-core": "1.66.1" } }"#;

pub fn run(options: EngineOptions) -> Result<()> {
    let (modules, engine) = (files::install_packages("devtools", LIBRARIES)?, options.prepare()?.command());
    let screenshots = files::installed_suite("devtools").join("screenshots");
    fs::create_dir_all(&screenshots)?;
    let mut node = Command::new(crate::engine::Engine::v8()?.command().get_program());
    node.arg(files::in_repository("xtask/js/devtools.cjs")).arg(&screenshots).env("NODE_PATH", modules);
    process::run_tool(node.arg(engine.get_program()).args(engine.get_args()))?;
    println!("The screenshots are in {}.", screenshots.display());
    Ok(())
}
