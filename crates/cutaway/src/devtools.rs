//! Letting Chrome DevTools, or another client of its protocol, attach to an engine.

use std::sync::Arc;

use cutaway_inspector::protocol;

use crate::convert::write_all;
use crate::{Context, Engine, Error, Result, Value};

/// How an engine shows itself to a debugger. See [`Engine::open_inspector`].
#[derive(Clone, Debug)]
pub struct Inspector {
    /// What `chrome://inspect` lists the engine as.
    pub title: String,
    /// Gives the URL of a script from its name. Source maps are looked for beside it.
    pub url_of: fn(&str) -> String,
}

impl Default for Inspector {
    fn default() -> Inspector {
        Inspector { title: "Cutaway".into(), url_of: str::to_owned }
    }
}

/// The calls that set up a task of the host's, such as a timer, for a debugger to show below the task's own.
#[derive(Clone, Default)]
pub struct TaskOrigin(Option<Arc<protocol::Stack>>);

impl TaskOrigin {
    /// The calls that led to the running host function. It costs nothing unless a debugger wants them.
    pub fn here(cx: &mut Context, description: &str) -> Result<TaskOrigin> {
        match cx.vm().has_debugger() {
            true => cx.run(|vm| Ok(TaskOrigin(protocol::task_origin(vm, description)))),
            false => Ok(TaskOrigin(None)),
        }
    }

    /// Runs the task.
    pub fn run<T>(&self, cx: &mut Context, task: impl FnOnce(&mut Context) -> T) -> T {
        if self.0.is_none() {
            return task(cx);
        }
        let outer = protocol::in_task(cx.vm(), self.0.clone());
        let result = task(cx);
        protocol::in_task(cx.vm(), outer);
        result
    }
}

impl Engine {
    /// Listens for a debugger at a loopback address, and gives the secret `ws://` URL for it. Port 0 takes a free one.
    ///
    /// A client is served whenever a script runs and in [`Engine::run_jobs`]. When it sends something, the thread that
    /// called this is unparked and the task that awaits the engine is woken. A time limit runs on during a pause.
    ///
    /// ```no_run
    /// let mut engine = cutaway::Engine::new()?;
    /// println!("{}", engine.open_inspector("127.0.0.1:9229", &Default::default())?);
    /// engine.wait_for_debugger()?;
    /// engine.eval_named::<()>("main.js", "debugger")?;
    /// # Ok::<(), cutaway::Error>(())
    /// ```
    pub fn open_inspector(&mut self, address: &str, inspector: &Inspector) -> Result<String> {
        let listening = self.run(|vm| Ok(protocol::listen(vm, address, &inspector.title, inspector.url_of)))?;
        listening.map_err(|error| Error::Inspector(address.into(), error))
    }

    /// Drops the client, and stops listening.
    pub fn close_inspector(&mut self) {
        self.vm().enter(protocol::close);
    }

    /// Serves clients until one says that the program may start. It then pauses at its first statement.
    pub fn wait_for_debugger(&mut self) -> Result<()> {
        self.serve_until(protocol::take_start_signal)?;
        self.vm().enter(protocol::pause_at_start);
        Ok(())
    }

    pub fn has_debugger(&mut self) -> bool {
        protocol::is_connected(self.vm())
    }

    /// Tells the client that the program has ended, and serves it until it leaves.
    pub fn wait_for_debugger_to_leave(&mut self) -> Result<()> {
        protocol::announce_end(self.vm());
        self.serve_until(|vm| !protocol::is_connected(vm))
    }

    fn serve_until(&mut self, is_over: fn(&mut crate::raw::Vm) -> bool) -> Result<()> {
        while self.vm().has_debugger() && !is_over(self.vm()) {
            protocol::wait(self.vm());
            // What the client's own code throws has been shown to it.
            self.check_interrupt()
                .and_then(|()| self.run_jobs())
                .or_else(|error| error.exception().map(drop).ok_or(error))?;
        }
        Ok(())
    }
}

impl Context {
    /// Shows a debugger that nothing has handled the error that a script has just ended with.
    pub fn report_uncaught(&mut self, error: &Error) -> Result<()> {
        let Some(exception) = error.exception().filter(|_| self.vm().has_debugger()) else { return Ok(()) };
        self.run(|vm| {
            let (value, place) = (exception.value.require_raw(vm)?, exception.source_place(vm));
            protocol::report_uncaught(vm, value, place)
        })
    }

    /// Shows a debugger a call of `console[method]`. The latest are kept for one that attaches later.
    pub fn report_console_call(&mut self, method: &str, arguments: &[Value]) -> Result<()> {
        if !self.vm().has_debugger() {
            return Ok(());
        }
        self.run(|vm| {
            let list = write_all(vm, arguments.iter())?;
            protocol::report_call(vm, method, list)
        })
    }
}
