//! The engine under test and its peers.

use crate::{files::in_repository, process};
use anyhow::{Context, Result};
use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

#[derive(clap::Args)]
pub struct EngineOptions {
    /// Use this binary instead of making a release build
    #[arg(long, value_name = "PATH")]
    engine: Option<PathBuf>,
    /// Flags for the engine
    #[arg(last = true, value_name = "ENGINE FLAGS")]
    flags: Vec<OsString>,
}

impl EngineOptions {
    pub fn prepare(self) -> Result<Engine> {
        let program = match self.engine {
            Some(path) => path.canonicalize().with_context(|| format!("no engine at {}", path.display()))?,
            None => {
                let target = target_folder();
                process::run_tool(cargo_build(&target).arg("--release"))?;
                target.join("release/cutaway")
            }
        };
        Ok(Engine { name: "Cutaway", program, flags: self.flags })
    }
}

pub fn target_folder() -> PathBuf {
    let chosen = env::var_os("CARGO_TARGET_DIR").and_then(|folder| std::path::absolute(folder).ok());
    chosen.unwrap_or_else(|| in_repository("target"))
}

/// The command that builds the shell under `target`.
pub fn cargo_build(target: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(["build", "--package", "cutaway-shell", "--manifest-path"]).arg(in_repository("Cargo.toml"));
    command.arg("--target-dir").arg(target);
    command
}

/// A shell that takes scripts as arguments.
pub struct Engine {
    pub name: &'static str,
    program: PathBuf,
    flags: Vec<OsString>,
}

impl Engine {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.flags);
        command
    }

    /// Adds a flag of the engine's own, which must come before any script.
    pub fn add_flag(&mut self, flag: &str) {
        self.flags.insert(0, flag.into());
    }

    /// The same shell, with these words before its own flags.
    pub fn variant(&self, name: &'static str, words: &[&str]) -> Engine {
        let flags = words.iter().map(OsString::from).chain(self.flags.clone()).collect();
        Engine { name, program: self.program.clone(), flags }
    }

    /// The shell at `path`, with a variable in its environment.
    pub fn with_variable(path: &Path, variable: &str, value: &str) -> Engine {
        Engine {
            name: "Cutaway",
            program: "env".into(),
            flags: vec![format!("{variable}={value}").into(), path.into()],
        }
    }

    pub fn v8() -> Result<Engine> {
        let shell = in_repository("xtask/js/node-shell.cjs");
        Engine::find("V8", "node", "node", Some(shell.into())).context("Node is not in target/peers or on the PATH")
    }

    pub fn quickjs() -> Result<Engine> {
        let engine = Engine::find("QuickJS", "quickjs", "qjs", Some("--script".into()));
        engine.context("qjs is not in target/peers/quickjs or on the PATH")
    }

    /// The engines other than V8 that are installed.
    pub fn other_peers() -> impl Iterator<Item = Engine> {
        Engine::find("JSC", "jsc", "jsc", None).into_iter().chain(Engine::quickjs())
    }

    /// Looks in `target/peers` and then on the `PATH`.
    fn find(name: &'static str, package: &str, binary: &str, flag: Option<OsString>) -> Option<Engine> {
        let search_path = env::var_os("PATH").unwrap_or_default();
        let own = in_repository("target/peers").join(package).join("bin");
        let folders = [own].into_iter().chain(env::split_paths(&search_path));
        let program = folders.map(|folder| folder.join(binary)).find(|path| path.is_file())?;
        eprintln!("{name} is {}", program.display());
        Some(Engine { name, program, flags: flag.into_iter().collect() })
    }
}
