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
                let target = env::var_os("CARGO_TARGET_DIR").map_or_else(|| in_repository("target"), PathBuf::from);
                process::run_tool(cargo_build(&target).arg("--release"))?;
                target.join("release/cutaway")
            }
        };
        Ok(Engine { name: "Cutaway", program, flags: self.flags })
    }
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

    /// The other engines that are installed in `target/peers` or on the `PATH`.
    pub fn peers() -> Vec<Engine> {
        let peers = [
            ("V8", "node", "node", Some(in_repository("xtask/js/node-shell.cjs").into())),
            ("JSC", "jsc", "jsc", None),
            ("QuickJS", "quickjs", "qjs", Some("--script".into())),
        ];
        let search_path = env::var_os("PATH").unwrap_or_default();
        let find = |(name, package, binary, flag): (_, &str, &str, Option<OsString>)| {
            let own = in_repository("target/peers").join(package).join("bin");
            let folders = [own].into_iter().chain(env::split_paths(&search_path));
            let program = folders.map(|folder| folder.join(binary)).find(|path| path.is_file())?;
            println!("{name} is {}", program.display());
            Some(Engine { name, program, flags: flag.into_iter().collect() })
        };
        peers.into_iter().filter_map(find).collect()
    }
}
