//! The read-eval-print loop.
//!
//! Input is read on a thread of its own, which asks the engine's thread for what it needs. Timers and messages
//! therefore go on while the prompt waits.

mod evaluate;
mod terminal;

use std::io::{self, BufRead, IsTerminal};
use std::sync::mpsc::{self, Sender, TryRecvError};
use std::thread::{self, Thread};

use cutaway::interactive;

use crate::output::Stream;
use crate::prelude::*;
use crate::{events, run, source};

type Request = Box<dyn FnOnce(&mut Engine) + Send>;

/// The reading thread's way to the engine.
#[derive(Clone)]
struct Remote {
    requests: Sender<Request>,
    engine_thread: Thread,
}

impl Remote {
    /// Waits for the result. An error is reported, and gives the default.
    fn ask<T: Default + Send + 'static>(&self, work: impl FnOnce(&mut Engine) -> Result<T> + Send + 'static) -> T {
        let (sender, answer) = mpsc::channel();
        _ = self.requests.send(Box::new(move |engine| _ = sender.send(attempt(engine, work))));
        self.engine_thread.unpark();
        answer.recv().unwrap_or_default()
    }

    fn is_unfinished(&self, input: &str) -> bool {
        let input = input.to_owned();
        self.ask(move |engine| interactive::is_unfinished(engine, &input))
    }

    fn evaluate(&self, input: String) {
        if !input.trim().is_empty() {
            self.ask(move |engine| evaluate::print_result(engine, &input));
        }
    }
}

/// Returns at the end of the input.
pub fn run(engine: &mut Engine) {
    interactive::allow_redeclaration(engine);
    let (is_terminal, (sender, requests)) = (io::stdin().is_terminal(), mpsc::channel());
    let (remote, interrupter) = (Remote { requests: sender, engine_thread: thread::current() }, engine.interrupter());
    thread::spawn(move || {
        let engine_thread = remote.engine_thread.clone();
        if is_terminal {
            terminal::converse(remote, interrupter)
        } else {
            read_pipe(remote)
        }
        engine_thread.unpark();
    });
    loop {
        let mut next = requests.try_recv();
        let mut has_news = || {
            if matches!(next, Err(TryRecvError::Empty)) {
                next = requests.try_recv();
            }
            !matches!(next, Err(TryRecvError::Empty))
        };
        attempt(engine, |engine| {
            while !events::run_until(engine, |_| Ok(has_news()))? && !has_news() {
                thread::park();
                engine.check_interrupt()?;
            }
            Ok(())
        });
        match next {
            Ok(request) => request(engine),
            Err(TryRecvError::Disconnected) => break,
            Err(TryRecvError::Empty) => {}
        }
    }
    // After a pipe, the timers that are left run, and an error in one does not stop the rest.
    while !is_terminal && !attempt(engine, |engine| events::run_all(engine).map(|()| true)) {}
}

/// An error does not end the session, unless it is the time limit.
fn attempt<T: Default>(engine: &mut Engine, work: impl FnOnce(&mut Engine) -> Result<T>) -> T {
    work(engine).unwrap_or_else(|error| {
        match &error {
            Error::Exception(exception) => {
                // One frame is just the line that was typed.
                let stack = exception.stack.as_ref().filter(|stack| stack.matches("\n    at ").count() > 1);
                Stream::Errors.write_line(format_args!("Uncaught {}", stack.unwrap_or(&exception.message)));
            }
            _ if run::has_timed_out() => {
                run::fail(&error);
                run::exit(engine, 1)
            }
            _ => crate::output::report(&error),
        }
        T::default()
    })
}

/// Without a terminal there are no prompts, only results.
fn read_pipe(remote: Remote) {
    let (mut input, mut line) = (String::new(), Vec::new());
    while io::stdin().lock().read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
        input += &source::decode(&std::mem::take(&mut line));
        if !remote.is_unfinished(&input) {
            remote.evaluate(std::mem::take(&mut input));
        }
    }
    remote.evaluate(input);
}
