//! `cargo xtask aarch64`: builds the command for AArch64, and takes it through the suites under qemu.

// A link to the shell's own file.
mod js;

use crate::{engine, files, process};
use anyhow::{Context, Result, ensure};
use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

const TARGET: &str = "aarch64-unknown-linux-gnu";
const LINKER: &str = "aarch64-linux-gnu-gcc";
const EMULATOR: &str = "qemu-aarch64";
/// Where Debian and Ubuntu put the target's C library.
const LIBRARIES: &str = "/usr/aarch64-linux-gnu";
const LARGE_PAGES: &str = "-p 65536";
/// An engine that gets no memory for code passes every other test in its interpreter.
const MAKES_CODE: &str = "function f() {}
    %PrepareFunctionForOptimization(f); f(); %OptimizeFunctionOnNextCall(f); f();
    if (!(%GetOptimizationStatus(f) & 1 << 3)) throw new Error('no machine code was made');";

const TIERS: [&str; 5] = ["", "--jitless", "--no-opt", "--always-turbofan", "--jit-fuzzing"];
const SHORT_TESTS: [&str; 6] = [
    "arrays/buffers::default",
    "control/generators::always-sparkplug",
    "control/try-finally::jitless",
    "functions/arguments::no-opt",
    "tiers/inlined-deopt::default",
    "tiers/osr::default",
];

#[derive(clap::Args)]
pub struct Options {
    /// Stop after the build
    #[arg(long)]
    build_only: bool,
    /// Make an unoptimized build with no Intl, and run a small sample
    #[arg(long)]
    short: bool,
}

pub fn run(Options { build_only, short }: Options) -> Result<()> {
    let toolchain = Toolchain::find(if short { "unoptimized" } else { "release" })?;
    let features: &[&str] = if short { &["--no-default-features", "--features=snapshot"] } else { &[] };
    let mut build = toolchain.cargo("build");
    process::run_tool(build.args(["--package", "cutaway-shell"]).args(features))?;
    println!("Built {}", toolchain.output().join("cutaway").display());
    if build_only {
        return Ok(());
    }

    let plain =
        toolchain.emulated("cutaway-emulated", "")?.context(format!("{EMULATOR} cannot run it: install qemu-user"))?;
    let large_pages = toolchain.emulated("cutaway-emulated-64k", LARGE_PAGES)?;
    if large_pages.is_none() {
        println!("Skipping 64 KiB pages: this {EMULATOR} does not take {LARGE_PAGES}.");
    }
    for engine in large_pages.iter().chain([&plain]) {
        process::run_tool(Command::new(engine).args(["--allow-natives-syntax", "-e", MAKES_CODE]))?;
    }
    if short {
        return check_briefly(large_pages.as_ref().unwrap_or(&plain));
    }
    let mut assembler = toolchain.cargo("test");
    assembler.env("TRIAL_STRIDE", "29");
    process::run_tool(assembler.args(["--package", "cutaway-masm", "--package", "cutaway-os", "--tests"]))?;
    js_tests(&plain, |_| true)?;
    for tier in TIERS {
        chore(&plain, "bench --check", tier)?;
        outside(&plain, "cases hot/", tier)?;
        outside(&plain, &format!("test262 --timeout 120 --sample {}", 600 + tier.len()), tier)?;
    }
    let Some(engine) = large_pages else { return Ok(()) };
    js_tests(&engine, |name| name.ends_with("::default"))?;
    chore(&engine, "bench --check", "")
}

/// Unoptimized Rust is very slow under the emulator, so these are programs that stay in generated code.
fn check_briefly(engine: &Path) -> Result<()> {
    js_tests(engine, |name| SHORT_TESTS.contains(&name))?;
    for tier in ["", "--jitless", "--no-opt"] {
        chore(engine, "bench --check richards", tier)?;
    }
    outside(engine, "test262 language/statements/ --timeout 120 --sample 6", "")
}

fn js_tests(engine: &Path, is_chosen: impl Fn(&str) -> bool) -> Result<()> {
    let mut trials = js::trials(&files::in_repository(""), engine);
    trials.retain(|trial| is_chosen(trial.name()));
    let conclusion = libtest_mimic::run(&Default::default(), trials);
    ensure!(!conclusion.has_failed(), "JavaScript tests failed");
    Ok(())
}

/// Runs another of this program's commands on the engine, with a flag or none.
fn chore(engine: &Path, words: &str, flag: &str) -> Result<()> {
    println!("\n{words} {flag}");
    let mut command = Command::new(env::current_exe()?);
    process::run_tool(
        command.args(words.split(' ')).arg("--engine").arg(engine).arg("--").args(flag.split_whitespace()),
    )
}

fn outside(engine: &Path, words: &str, flag: &str) -> Result<()> {
    if files::outside_suite(None, "").is_ok() {
        return chore(engine, words, flag);
    }
    println!("Skipping {words}: there is no folder of outside suites (set CUTAWAY_SUITES).");
    Ok(())
}

struct Toolchain {
    profile: &'static str,
    /// Of the standard library, if the target's is not installed and must be built.
    sources: Option<PathBuf>,
}

impl Toolchain {
    fn find(profile: &'static str) -> Result<Toolchain> {
        let has_linker = Command::new(LINKER).arg("--version").output().is_ok();
        ensure!(has_linker, "{LINKER} is missing: install gcc-aarch64-linux-gnu and libc6-dev-arm64-cross");
        let is_installed = Path::new(&rustc(&["--print", "target-libdir", "--target", TARGET])?).is_dir();
        Ok(Toolchain { profile, sources: (!is_installed).then(library_sources).transpose()? })
    }

    fn output(&self) -> PathBuf {
        engine::target_folder().join(TARGET).join(self.profile)
    }

    fn cargo(&self, subcommand: &str) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.args([subcommand, "--target", TARGET, "--profile", self.profile]).current_dir(files::in_repository(""));
        command.env("CARGO_TARGET_DIR", engine::target_folder());
        command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", LINKER);
        command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", format!("{EMULATOR} -L {LIBRARIES}"));
        if let Some(sources) = &self.sources {
            command.arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", sources);
            // Build scripts watch that first variable, so sharing their folder would make the next native build start over.
            command.env("CARGO_BUILD_BUILD_DIR", engine::target_folder().join(TARGET).join("build"));
        }
        command
    }

    /// Writes a script that runs the engine under the emulator, with its `flags`. `None` if that does not work.
    fn emulated(&self, name: &str, flags: &str) -> Result<Option<PathBuf>> {
        let script = self.output().join(name);
        fs::write(
            &script,
            format!("#!/bin/sh\nexec {EMULATOR} {flags} -L {LIBRARIES} \"${{0%/*}}/cutaway\" \"$@\"\n"),
        )?;
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;
        let output = Command::new(&script).arg("--version").output()?;
        Ok((output.status.success() && output.stderr.is_empty()).then_some(script))
    }
}

fn rustc(arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8(Command::new("rustc").args(arguments).output()?.stdout)?.trim().to_owned())
}

/// From rustup's `rust-src`, or else from conda-forge's package of the compiler's version.
fn library_sources() -> Result<PathBuf> {
    const FOLDER: &str = "lib/rustlib/src/rust/library";
    let version = rustc(&["--version"])?.split(' ').nth(1).context("rustc gives no version")?.to_owned();
    let fetched = files::in_repository("target/tools").join(format!("rust-src-{version}"));
    let places = [PathBuf::from(rustc(&["--print", "sysroot"])?).join(FOLDER), fetched.join(FOLDER)];
    if let Some(found) = places.iter().find(|place| place.is_dir()) {
        return Ok(found.clone());
    }
    let mut fetch = Command::new("micromamba");
    fetch.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(&fetched);
    process::run_tool(fetch.arg(format!("rust-src={version}")))
        .with_context(|| format!("there is no standard library for AArch64: run `rustup target add {TARGET}`"))?;
    Ok(fetched.join(FOLDER))
}
