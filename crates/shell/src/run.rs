//! Running what the command line names, on a thread with enough stack and within the time limit.

use std::path::Path;
use std::process;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Once, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use cutaway::{Interrupter, Module, Options, Promise, Script, Snapshot, inside};

use crate::flags::{Config, Input};
use crate::output::{Stream, complain};
use crate::prelude::*;
use crate::{devtools, diagnostics, events, globals, modules, output, repl, source};

/// The stack beyond what scripts may use: for the collector, the compilers and the frames between two checks.
const STACK_MARGIN: usize = 8 << 20;
/// How long an interrupted program has to end by itself. It cannot while it collects garbage or waits for input.
const TIMEOUT_GRACE: Duration = Duration::from_millis(50);
/// How long it then has to write its reports.
const REPORT_GRACE: Duration = Duration::from_secs(1);

static CONFIG: OnceLock<Config> = OnceLock::new();
static HAS_TIMED_OUT: AtomicBool = AtomicBool::new(false);
static TIMEOUT_MESSAGE: Once = Once::new();
/// Some thread has reported an error.
static HAS_FAILED: AtomicBool = AtomicBool::new(false);
static ENGINE_THREADS: AtomicUsize = AtomicUsize::new(0);

pub fn config() -> &'static Config {
    CONFIG.get().expect("the command line is read before anything runs")
}

fn stack_needed() -> usize {
    config().engine.stack_size + STACK_MARGIN
}

/// Starts a thread with a new engine that has the shell's globals. An error that `work` gives fails the program.
pub fn spawn(work: impl FnOnce(&mut Engine) -> Result<()> + Send + 'static) -> Result<JoinHandle<()>, String> {
    let options = Options { explain: false, explain_with_code: false, ..config().engine.clone() };
    spawn_with(|| work(&mut create_engine(options, None)?))
}

fn spawn_with(work: impl FnOnce() -> Result<()> + Send + 'static) -> Result<JoinHandle<()>, String> {
    ENGINE_THREADS.fetch_add(1, SeqCst);
    let thread = thread::Builder::new().stack_size(stack_needed()).spawn(|| run_engine(work));
    thread.map_err(|error| {
        ENGINE_THREADS.fetch_sub(1, SeqCst);
        format!("cannot start a thread: {}", source::reason(&error))
    })
}

/// The caller has counted the thread in `ENGINE_THREADS`.
fn run_engine(work: impl FnOnce() -> Result<()>) {
    work().unwrap_or_else(|error| fail(&error));
    ENGINE_THREADS.fetch_sub(1, SeqCst);
}

pub fn has_other_threads() -> bool {
    ENGINE_THREADS.load(SeqCst) > 1
}

fn create_engine(options: Options, snapshot: Option<&Path>) -> Result<Engine> {
    let builder = Engine::builder().options(options);
    let mut engine = match snapshot {
        Some(path) => builder.snapshot(&Snapshot::read(path)?).build()?,
        None => builder.build()?,
    };
    engine.set_module_loader(modules::Files);
    if config().diagnostics.snapshots_on_debugger {
        inside::on_debugger_statement(&mut engine, diagnostics::write_next_snapshot);
    }
    if config().test262 {
        engine.ignore_unhandled_rejections();
    }
    match snapshot {
        // That binds the snapshot's host functions again, and leaves its globals as the program had them.
        Some(_) => drop(globals::create_realm(&mut engine)?),
        None => globals::install(&mut engine)?,
    }
    Ok(engine)
}

/// Returns only if the program could not start, or the shell panicked.
pub fn program(config: Config) -> i32 {
    CONFIG.get_or_init(|| config);
    if let Err(error) = self::config().report.prepare() {
        complain(format_args!("cannot set standard output aside: {}", source::reason(&error)));
    } else if cutaway_os::stack::grow_first(stack_needed()) {
        ENGINE_THREADS.fetch_add(1, SeqCst);
        run_engine(main_thread);
    } else {
        match spawn_with(main_thread) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(message) => complain(message),
        }
    }
    1
}

fn main_thread() -> Result<()> {
    let mut owned = create_engine(config().engine.clone(), config().snapshot_blob.as_deref())?;
    let engine = &mut owned;
    config().timeout.inspect(|&limit| watch(limit, engine.interrupter()));
    devtools::open(engine)?;
    config().diagnostics.start(engine)?;
    let has_run_all = config().inputs.iter().all(|input| run_input(engine, input).is_ok());
    if config().inputs.is_empty() || config().opens_repl {
        HAS_FAILED.store(false, SeqCst);
        repl::run(engine);
    } else if has_run_all {
        events::run_all(engine).unwrap_or_else(|error| fail_in(engine, &error));
    }
    devtools::linger(engine).unwrap_or_else(|error| fail(&error));
    if let Some(path) = config().build_snapshot.as_ref().filter(|_| !HAS_FAILED.load(SeqCst)) {
        let has_profile = config().diagnostics.finish(engine);
        owned.into_snapshot()?.write(path)?;
        process::exit((!has_profile).into());
    }
    exit(engine, HAS_FAILED.load(SeqCst).into())
}

/// It reports a failure itself.
fn run_input(engine: &mut Engine, input: &Input) -> Result<(), ()> {
    let (name, text) = match input {
        Input::File(path) | Input::Module(path) => (path.to_string_lossy(), source::read(path)),
        Input::Text(text) => ("unnamed".into(), Ok(text.clone())),
        Input::Stdin => ("stdin".into(), source::read_standard_input()),
    };
    let text = text.map_err(fail_with)?;
    let has_finished = match input {
        Input::Module(path) => compile_module(engine, path, &text).and_then(|module| run_module(engine, &module)),
        Input::File(path) => run_file(engine, path, &text),
        _ => run_file(engine, Path::new(&*name), &text),
    };
    if !has_finished.map_err(|error| fail_in(engine, &error))? {
        fail_with(format!("{name}: a top-level await is waiting for a promise that nothing can settle"));
        return Err(());
    }
    Ok(())
}

/// Runs a script or a module, as its name and its text decide, and then the jobs. False if a module cannot finish.
pub fn run_file(engine: &mut Engine, path: &Path, text: &str) -> Result<bool> {
    if path.extension().is_some_and(|extension| extension == "mjs") {
        return compile_module(engine, path, text).and_then(|module| run_module(engine, &module));
    }
    let as_script = match Script::compile(engine, &path.to_string_lossy(), text) {
        Ok(script) => return script.run(engine).and_then(|()| engine.run_jobs()).map(|()| true),
        Err(error) if config().test262 || error.exception().is_none() => return Err(error),
        Err(error) => error,
    };
    let reach = |error: &Error| error.exception().map(|thrown| thrown.place.as_ref().map(|at| (at.line, at.column)));
    match compile_module(engine, path, text) {
        Ok(module) => run_module(engine, &module),
        // The text is what it reads furthest as.
        Err(as_module) if reach(&as_module).is_none() || reach(&as_module) > reach(&as_script) => Err(as_module),
        Err(_) => Err(as_script),
    }
}

fn compile_module(cx: &mut Context, path: &Path, text: &str) -> Result<Module> {
    match modules::name_of(path) {
        Ok(name) => Module::compile(cx, &name, text),
        Err(_) => Module::compile_unlisted(cx, &path.to_string_lossy(), text),
    }
}

fn run_module(engine: &mut Engine, module: &Module) -> Result<bool> {
    let evaluation = module.evaluate(engine)?;
    settle(engine, &evaluation).map(|value| value.is_some())
}

/// Runs tasks until a promise settles, and gives its value or fails with its reason. `None` if it never will.
pub fn settle(engine: &mut Engine, promise: &Promise) -> Result<Option<Value>> {
    promise.outcome::<()>(engine)?;
    events::run_until(engine, |engine| Ok(promise.outcome::<()>(engine)?.is_some()))?;
    promise.outcome(engine)
}

pub fn has_timed_out() -> bool {
    HAS_TIMED_OUT.load(SeqCst)
}

/// Reports an error, and makes the exit status say so.
pub fn fail(error: &Error) {
    HAS_FAILED.store(true, SeqCst);
    if matches!(error, Error::Interrupted) && has_timed_out() { report_timeout() } else { output::report(error) }
}

/// Shows the error to a debugger too.
fn fail_in(cx: &mut Context, error: &Error) {
    fail(error);
    cx.report_uncaught(error).unwrap_or_else(|error| fail(&error));
}

fn fail_with(message: String) {
    HAS_FAILED.store(true, SeqCst);
    complain(message);
}

fn report_timeout() {
    let seconds = config().timeout.unwrap_or_default().as_secs_f64();
    TIMEOUT_MESSAGE.call_once(|| complain(format_args!("timed out after {seconds} s")));
}

fn watch(limit: Duration, interrupter: Interrupter) {
    let watched = thread::current();
    thread::spawn(move || {
        thread::sleep(limit);
        HAS_TIMED_OUT.store(true, SeqCst);
        interrupter.terminate();
        watched.unpark();
        thread::sleep(TIMEOUT_GRACE);
        if TIMEOUT_MESSAGE.is_completed() || config().engine.explain || config().diagnostics.profiles {
            thread::sleep(REPORT_GRACE);
        }
        report_timeout();
        process::exit(1);
    });
}

/// Ends the process without freeing the heap, which the system does sooner.
pub fn exit(cx: &mut Context, status: i32) -> ! {
    if config().engine.runtime_call_stats {
        Stream::Output.write(&inside::runtime_call_stats(cx));
    }
    let (has_profile, has_passed) = (config().diagnostics.finish(cx), config().report.report(cx));
    process::exit(if status == 0 && !(has_profile && has_passed) { 1 } else { status })
}
