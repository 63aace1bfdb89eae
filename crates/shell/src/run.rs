//! Running what the command line names, on a thread with enough stack and within the time limit.

use std::process::{self, ExitCode};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use cutaway::{Engine, Error, Interrupter};

use crate::flags::{Config, Input};
use crate::output::{complain, report};
use crate::prelude::*;
use crate::{globals, source};

/// The stack beyond what scripts may use: for the collector, the compilers and the frames between two checks.
const STACK_MARGIN: usize = 8 << 20;
/// How long an interrupted program has to end by itself. It cannot if it waits for input.
const TIMEOUT_GRACE: Duration = Duration::from_secs(1);

static CONFIG: OnceLock<Config> = OnceLock::new();
static HAS_TIMED_OUT: AtomicBool = AtomicBool::new(false);

pub fn config() -> &'static Config {
    CONFIG.get().expect("the command line is read before anything runs")
}

/// Starts a thread that can run an engine.
pub fn spawn(work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, String> {
    let thread = thread::Builder::new().stack_size(config().engine.stack_size + STACK_MARGIN).spawn(work);
    thread.map_err(|error| format!("cannot start a thread: {}", source::reason(&error)))
}

/// An engine with the shell's globals.
pub fn create_engine() -> Result<Engine, Error> {
    let mut engine = Engine::builder().options(config().engine.clone()).build()?;
    engine.with_vm(globals::install)?;
    Ok(engine)
}

/// Returns only if the program could not start, or the shell panicked.
pub fn program(config: Config) -> ExitCode {
    CONFIG.get_or_init(|| config);
    match spawn(main_thread) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(message) => complain(message),
    }
    ExitCode::FAILURE
}

fn main_thread() {
    let result = create_engine().and_then(|mut engine| {
        config().timeout.inspect(|&limit| watch(limit, engine.interrupter()));
        let status = if run_inputs(&mut engine) { 0 } else { 1 };
        engine.with_vm(|vm| exit(vm, status))
    });
    result.unwrap_or_else(|error| report(&error));
}

/// False if something failed, which has then been reported.
fn run_inputs(engine: &mut Engine) -> bool {
    config().inputs.iter().all(|input| {
        let (name, text) = match input {
            Input::File(path) => (path.to_string_lossy(), source::read(path)),
            Input::Text(text) => ("unnamed".into(), Ok(text.clone())),
            Input::StandardInput => ("stdin".into(), source::read_standard_input()),
        };
        text.map_err(complain).is_ok_and(|text| {
            succeeded(
                engine.eval_named(&name, &text).and_then(|()| {
                    engine.run_jobs().or_else(|error| if config().test262 { Ok(()) } else { Err(error) })
                }),
            )
        })
    })
}

fn succeeded(result: Result<(), Error>) -> bool {
    match &result {
        Ok(()) => {}
        Err(Error::Interrupted) if HAS_TIMED_OUT.load(Ordering::SeqCst) => report_timeout(),
        Err(error) => report(error),
    }
    result.is_ok()
}

fn report_timeout() {
    complain(format_args!("timed out after {} s", config().timeout.unwrap_or_default().as_secs_f64()));
}

fn watch(limit: Duration, interrupter: Interrupter) {
    thread::spawn(move || {
        thread::sleep(limit);
        HAS_TIMED_OUT.store(true, Ordering::SeqCst);
        interrupter.terminate();
        thread::sleep(TIMEOUT_GRACE);
        report_timeout();
        process::exit(1);
    });
}

/// Ends the process without freeing the heap, which the system does sooner.
pub fn exit(_vm: &mut Vm, status: i32) -> ! {
    process::exit(status)
}
