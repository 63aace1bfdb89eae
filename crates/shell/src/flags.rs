//! The table of flags, and reading a command line as V8 reads one.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use cutaway::Options;

use crate::completions::{Shell, Spelling};
use crate::{devtools, diagnostics, explain, heap};

/// Something to run.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// A script, or a module if its name or its text says so.
    File(PathBuf),
    Module(PathBuf),
    Text(String),
    Stdin,
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub engine: Options,
    pub inputs: Vec<Input>,
    /// What follows `--`.
    pub arguments: Vec<String>,
    pub timeout: Option<Duration>,
    pub build_snapshot: Option<PathBuf>,
    pub snapshot_blob: Option<PathBuf>,
    /// The address to listen on.
    pub inspect: Option<String>,
    pub inspect_brk: Option<String>,
    pub report: explain::Request,
    pub heap: heap::Request,
    pub diagnostics: diagnostics::Request,
    pub opens_repl: bool,
    pub expose_gc: bool,
    pub test262: bool,
    pub help: bool,
    pub list_flags: bool,
    pub version: bool,
    pub completions: Option<Shell>,
    /// Lines for standard error, about flags that can have no effect.
    pub notices: Vec<String>,
}

struct Flag {
    /// The name, then its aliases.
    names: &'static [&'static str],
    help: &'static str,
    setting: Setting,
}

enum Setting {
    Switch(fn(&mut Config) -> &mut bool),
    Value { placeholder: &'static str, get: fn(&Config) -> String, set: fn(&mut Config, &str) -> Option<()> },
}

macro_rules! switch {
    ($($name:literal)|+, $($field:ident).+, $help:literal) => {
        Flag { names: &[$($name),+], help: $help, setting: Setting::Switch(|config| &mut config.$($field).+) }
    };
}

macro_rules! valued {
    ($($name:literal)|+ = $placeholder:literal, $($field:ident).+, $parse:expr, $show:expr, $help:literal) => {
        Flag {
            names: &[$($name),+],
            help: $help,
            setting: Setting::Value {
                placeholder: $placeholder,
                get: |config| $show(&config.$($field).+),
                set: |config, text| $parse(text).map(|value| config.$($field).+ = value),
            },
        }
    };
}

/// From 1 KB to 4 GB.
fn parse_stack_size(text: &str) -> Option<usize> {
    text.parse::<usize>().ok().filter(|&size| size > 0).map(|size| size.min(4 << 20) << 10)
}

fn show_stack_size(bytes: &usize) -> String {
    (bytes >> 10).to_string()
}

fn parse_heap_size(text: &str) -> Option<Option<usize>> {
    text.parse::<usize>().ok().filter(|&size| size > 0).map(|size| Some(size.saturating_mul(1 << 20)))
}

fn show_heap_size(bytes: &Option<usize>) -> String {
    bytes.map_or_else(|| "auto".into(), |bytes| (bytes >> 20).to_string())
}

fn parse_path(text: &str) -> Option<Option<PathBuf>> {
    (!text.is_empty()).then(|| Some(text.into()))
}

fn show_path(path: &Option<PathBuf>) -> String {
    path.as_ref().map_or("none".into(), |path| path.display().to_string())
}

fn show_address(address: &Option<String>) -> String {
    address.as_deref().unwrap_or("off").into()
}

fn parse_seconds(text: &str) -> Option<Option<Duration>> {
    let duration = Duration::try_from_secs_f64(text.parse().ok()?).ok()?;
    Some((!duration.is_zero()).then_some(duration))
}

fn show_seconds(duration: &Option<Duration>) -> String {
    duration.unwrap_or_default().as_secs_f64().to_string()
}

#[rustfmt::skip]
const FLAGS: &[Flag] = &[
    switch!("help" | "h", help, "print a short guide"),
    switch!("v8-options", list_flags, "list every flag"),
    switch!("version", version, "print the version"),
    valued!("completions" = "SHELL", completions, |name| Shell::named(name).map(Some), |_| "none".to_owned(),
        "print a script that completes these flags in bash, fish or zsh"),
    switch!("shell", opens_repl, "open the REPL after the files"),
    Flag {
        names: &["module"],
        help: "run the file as a module",
        setting: Setting::Value {
            placeholder: "FILE",
            get: |_| "none".to_owned(),
            set: |config, path| {
                config.inputs.push(Input::Module(path.into()));
                Some(())
            },
        },
    },

    switch!("jitless", engine.jitless, "make no machine code at run time"),
    switch!("sparkplug", engine.baseline, "use the baseline compiler"),
    switch!("opt", engine.optimizer, "use the optimizer"),
    switch!("maglev", engine.quick_budget, "optimize warm functions quickly"),
    switch!("turbofan", engine.full_budget, "optimize hot functions fully"),
    switch!("lazy", engine.lazy, "compile a function when it is first called"),

    switch!("always-sparkplug", engine.always_baseline, "give every function baseline code before it runs"),
    switch!("always-turbofan", engine.always_optimize, "optimize every function before it runs"),
    switch!("jit-fuzzing", engine.jit_fuzzing, "speculate after two calls or loop turns"),
    switch!("predictable", engine.predictable, "use no threads, and fixed seeds"),
    valued!("deopt-every-n-times" = "N", engine.deopt_every_n_times, |text| str::parse(text).ok(), u32::to_string,
        "fail every Nth guard in optimized code"),
    switch!("debuggable-code", engine.debuggable_code, "optimize as if a debugger were attached"),
    switch!("gc-stress", engine.gc_stress, "collect garbage very often"),
    switch!("verify-heap", engine.verify_heap, "check the heap at each collection"),

    valued!("stack-size" = "KB", engine.stack_size, parse_stack_size, show_stack_size, "the stack for scripts"),
    valued!("max-heap-size" | "max-old-space-size" = "MB", engine.heap_limit, parse_heap_size, show_heap_size,
        "the limit on the heap and buffers"),
    valued!("timeout" = "SECONDS", timeout, parse_seconds, show_seconds, "end the program after this long"),

    valued!("build-snapshot" = "FILE", build_snapshot, parse_path, show_path, "save the heap when the program has run"),
    valued!("snapshot-blob" = "FILE", snapshot_blob, parse_path, show_path, "start from a saved heap"),

    switch!("print-ast", engine.print_ast, "list each function's syntax tree"),
    switch!("print-scopes", engine.print_scopes, "list each function's scopes and variables"),
    switch!("annotate", engine.annotate, "list bytecode with its source lines and meanings"),
    switch!("print-bytecode", engine.print_bytecode, "list each function's bytecode"),
    valued!("print-bytecode-filter" = "NAME", engine.print_bytecode_filter,
        |name: &str| Some((name != "*").then(|| name.to_owned())),
        |name: &Option<String>| name.as_deref().unwrap_or("*").to_owned(),
        "list only the functions of this name"),
    switch!("print-opt-graph", engine.print_opt_graph, "list the optimizer's graphs"),
    switch!("print-opt-code", engine.print_opt_code, "list optimized machine code"),
    switch!("trace-ic", engine.trace_ic, "trace the inline caches of property accesses"),
    switch!("trace-maps", engine.trace_maps, "trace the making and changing of shapes"),
    switch!("trace-opt", engine.trace_opt, "trace optimization"),
    switch!("trace-deopt", engine.trace_deopt, "trace deoptimization"),
    switch!("trace-osr", engine.trace_osr, "trace on-stack replacement"),
    switch!("trace-gc", engine.trace_gc, "print a line for each collection"),
    switch!("trace-ignition", engine.trace_ignition, "trace each bytecode that the interpreter runs"),
    switch!("runtime-call-stats", engine.runtime_call_stats, "count the calls from machine code into Rust"),
    switch!("perf-basic-prof", engine.perf_map, "name generated code in a map file for perf"),
    switch!("gdbjit", engine.gdbjit, "name JavaScript functions in gdb; implies --always-sparkplug"),

    valued!("inspect" = "[HOST:PORT]", inspect, devtools::parse_address, show_address, "let Chrome DevTools attach"),
    valued!("inspect-brk" = "[HOST:PORT]", inspect_brk, devtools::parse_address, show_address,
        "wait for Chrome DevTools, and pause at the first statement"),
    switch!("heap-snapshot-on-debugger", diagnostics.snapshots_on_debugger,
        "write a heap snapshot at each debugger statement"),
    switch!("cpu-prof", diagnostics.profiles, "write a CPU profile when the program ends"),
    valued!("cpu-prof-name" = "FILE", diagnostics.profile_name, parse_path, show_path, "the name of that profile"),
    valued!("cpu-prof-interval" = "MICROSECONDS", diagnostics.interval,
        |text: &str| text.parse().ok().filter(|&count| count > 0).map(Duration::from_micros),
        |interval: &Duration| interval.as_micros().to_string(),
        "the time between its samples"),
    valued!("diagnostic-dir" | "cpu-prof-dir" = "FOLDER", diagnostics.folder, parse_path, show_path,
        "where profiles and the snapshots of debugger statements go"),
    valued!("find" = "TEXT", heap.find, |text: &str| (!text.is_empty()).then(|| Some(text.to_owned())), |_| "none".to_owned(),
        "with heap, show the paths to what matches"),

    switch!("json", report.json, "with explain, print the report as JSON"),
    valued!("html" = "FILE", report.html, parse_path, show_path, "with explain, write the report as a page too"),
    Flag {
        names: &["fail-on"],
        help: "with explain, exit with 1 if there is a finding of this kind, or of any",
        setting: Setting::Value {
            placeholder: "KIND",
            get: |_| "none".to_owned(),
            set: |config, text| explain::parse_kinds(text).map(|kinds| config.report.fail_on.extend(kinds)),
        },
    },

    switch!("allow-natives-syntax" | "expose-internals", engine.allow_natives, "allow %Name(...) in scripts"),
    switch!("expose-gc", expose_gc, "define gc()"),
    switch!("test262", test262, "define $262, ignore unhandled rejections, never take .js for a module"),
];

/// A flag that has one of these words is V8's, for a part that Cutaway does not have.
const FOREIGN_WORDS: &[&str] = &["wasm", "liftoff", "asm", "harmony", "turboshaft", "sandbox", "icu"];

pub const HELP: &str = "\
Usage: cutaway [flags] FILE... [-- ARG...]
       cutaway explain [--json] [--html FILE] [--fail-on KIND] [flags] FILE... [-- ARG...]
       cutaway heap FILE [LATER] [--find TEXT]

Runs the files in order in one global, then timers until none is left. With no file, opens the REPL.
With explain, it then reports what kept the program slow, and how to mend it.
With heap, it reads heap snapshots: what retains most, what grew, or who holds what matches.

  --module FILE        run a module, as a .mjs file always is
  --shell              open the REPL after the files
  -e CODE              run text
  -                    run standard input
  --jitless, --no-opt  use only the interpreter, or all but the optimizer
  --timeout=SECONDS    end the program after this long
  --max-heap-size=MB   limit the heap
  --print-bytecode     list each function's bytecode; also --annotate, --print-ast and --print-scopes
  --trace-ic           say what property accesses learn; also --trace-maps
  --trace-opt          say what is optimized; also --trace-deopt, --trace-osr and --trace-gc
  --inspect-brk        wait for Chrome DevTools to attach; --inspect does not wait
  --cpu-prof           write a CPU profile for Chrome DevTools; also --heap-snapshot-on-debugger
  --v8-options         list every flag
";

pub fn list() -> String {
    let (mut text, mut defaults) = (String::from("Flags:\n"), Config::default());
    for flag in FLAGS {
        let (suffix, default) = match flag.setting {
            Setting::Switch(field) => (String::new(), if *field(&mut defaults) { "on" } else { "off" }.to_owned()),
            Setting::Value { placeholder, get, .. } => (format!("={placeholder}"), get(&defaults)),
        };
        _ = writeln!(text, "  --{}{suffix}\n        {} (default: {default})", flag.names.join(", --"), flag.help);
    }
    text
}

/// Each flag by its long names, and by their opposites if it is on by default.
pub fn spellings() -> impl Iterator<Item = Spelling> {
    FLAGS.iter().flat_map(|flag| {
        let (placeholder, is_on) = match flag.setting {
            Setting::Switch(field) => (None, *field(&mut Config::default())),
            Setting::Value { placeholder, .. } => (Some(placeholder), false),
        };
        flag.names.iter().filter(|name| name.len() > 1).flat_map(move |&name| {
            let opposite = is_on.then(|| (format!("no-{name}"), format!("do not {}", flag.help)));
            let both = [(name.to_owned(), flag.help.to_owned())].into_iter().chain(opposite);
            both.map(move |(name, help)| Spelling { name, help, placeholder })
        })
    })
}

fn find(name: &str) -> Option<&'static Flag> {
    FLAGS.iter().find(|flag| flag.names.contains(&name))
}

fn nearest(name: &str) -> String {
    let spellings = FLAGS.iter().flat_map(|flag| {
        let prefixes: &[&str] = if matches!(flag.setting, Setting::Switch(_)) { &["", "no-"] } else { &[""] };
        flag.names.iter().flat_map(move |name| prefixes.iter().map(move |prefix| format!("{prefix}{name}")))
    });
    spellings.min_by_key(|spelling| strsim::damerau_levenshtein(name, spelling)).unwrap_or_default()
}

impl Config {
    /// The error is a message about the first word that is wrong.
    pub fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Config, String> {
        let (mut config, mut words) = (Config::default(), words.into_iter());
        let text = |word: OsString| word.to_string_lossy().into_owned();
        while let Some(word) = words.next() {
            match &*word.to_string_lossy() {
                "--" => config.arguments.extend(words.by_ref().map(text)),
                "-" => config.inputs.push(Input::Stdin),
                "-e" => config.inputs.push(Input::Text(words.next().map(text).ok_or("-e needs the code to run")?)),
                flag if flag.starts_with('-') => config.apply(flag, || words.next().map(text))?,
                "explain" if config.awaits_command() => config.engine.explain = true,
                "heap" if config.awaits_command() => config.heap.is_made = true,
                _ => config.inputs.push(Input::File(word.into())),
            }
        }
        // An interpreted call has no code of its own for gdb to name.
        config.engine.always_baseline |= config.engine.gdbjit;
        config.engine.explain_with_code = config.report.html.is_some();
        if config.engine.explain && config.inputs.is_empty() && !config.help {
            return Err("explain needs a program to run, as in: cutaway explain FILE".into());
        } else if !config.engine.explain && config.report != explain::Request::default() {
            return Err("--json, --html and --fail-on belong to cutaway explain".into());
        }
        if !config.help {
            config.heap.check(&config.inputs)?;
        }
        config.diagnostics.profiles |= config.diagnostics.profile_name.is_some();
        config.engine.optimizer &= config.engine.quick_budget || config.engine.full_budget;
        Ok(config)
    }

    fn awaits_command(&self) -> bool {
        self.inputs.is_empty() && !self.engine.explain && !self.heap.is_made
    }

    fn apply(&mut self, word: &str, next_word: impl FnOnce() -> Option<String>) -> Result<(), String> {
        let (written, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let name = written.strip_prefix("--").unwrap_or(&written[1..]).replace('_', "-");
        let negated = || find(name.strip_prefix("no-").or(name.strip_prefix("no"))?);
        let Some((flag, is_on)) = find(&name).map(|flag| (flag, true)).or_else(|| Some((negated()?, false))) else {
            if !name.split('-').any(|part| FOREIGN_WORDS.contains(&part.strip_prefix("no").unwrap_or(part))) {
                return Err(format!("unknown flag {written}; the nearest is --{}", nearest(&name)));
            }
            self.notices.push(format!("{written} has no effect: Cutaway does not have that part of V8"));
            return Ok(());
        };
        match (&flag.setting, value) {
            (Setting::Switch(field), None | Some("true")) => *field(self) = is_on,
            (Setting::Switch(field), Some("false")) => *field(self) = !is_on,
            (Setting::Switch(_), Some(_)) => return Err(format!("{written} takes no value")),
            (Setting::Value { placeholder, set, .. }, _) => {
                let usage = format!("--{}={placeholder}", flag.names[0]);
                // A value that may be left out is never the next word.
                let implied = placeholder.starts_with('[').then(String::new);
                let value = value.map(str::to_owned).or(implied).or_else(next_word).filter(|_| is_on);
                let value = value.ok_or_else(|| format!("{written} needs a value, as in {usage}"))?;
                let choices = match *placeholder {
                    "KIND" => explain::kind_names(),
                    "SHELL" => "; the shells are bash, fish and zsh".into(),
                    _ => String::new(),
                };
                set(self, &value).ok_or_else(|| format!("'{value}' is not a value for {usage}{choices}"))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Config, String> {
        Config::parse(line.split(' ').map(OsString::from))
    }

    #[test]
    fn flags_are_spelled_as_in_v8() {
        for line in ["--no-opt", "-noopt", "--opt --no_opt", "--opt=false", "--no-maglev --no-turbofan"] {
            assert!(!parse(line).unwrap().engine.optimizer, "{line}");
        }
        for line in ["--stack-size=100", "-stack_size 100", "--stack-size=1 --stack-size=100"] {
            assert_eq!(parse(line).unwrap().engine.stack_size, 100 << 10, "{line}");
        }
    }

    #[test]
    fn inputs_keep_their_order() {
        let config = parse("a.js -e 1 - -- -e x").unwrap();
        assert_eq!(config.inputs, [Input::File("a.js".into()), Input::Text("1".into()), Input::Stdin]);
        assert_eq!(config.arguments, ["-e", "x"]);
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(parse("--trace-otp").unwrap_err(), "unknown flag --trace-otp; the nearest is --trace-opt");
        assert_eq!(parse("--timeout=soon").unwrap_err(), "'soon' is not a value for --timeout=SECONDS");
        assert_eq!(parse("--no-wasm-tier-up").unwrap().notices.len(), 1);
    }
}
