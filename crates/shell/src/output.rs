//! Standard output and standard error, and the report of an uncaught error.
//!
//! Each piece of text is one write, as in d8: it stays in order with the engine's traces and with other threads.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::{env, process};

use cutaway::{Error, Exception, Inspect};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Output,
    Errors,
}

impl Stream {
    pub fn is_terminal(self) -> bool {
        static ANSWERS: LazyLock<[bool; 2]> =
            LazyLock::new(|| [io::stdout().is_terminal(), io::stderr().is_terminal()]);
        ANSWERS[self as usize]
    }

    /// See <https://no-color.org>.
    pub fn has_colours(self) -> bool {
        self.is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }

    /// How to show values here.
    pub fn inspect(self) -> Inspect {
        Inspect { has_colours: self.has_colours(), ..Inspect::default() }
    }

    pub fn write(self, text: &str) {
        let write = |stream: &mut dyn Write| stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
        let result = if self == Stream::Output { write(&mut io::stdout().lock()) } else { write(&mut io::stderr()) };
        match result {
            Err(error) if self == Stream::Output && error.kind() == io::ErrorKind::BrokenPipe => process::exit(0),
            Err(error) if self == Stream::Output => {
                complain(format_args!("cannot write to standard output: {error}"));
                process::exit(1)
            }
            _ => {}
        }
    }

    pub fn write_line(self, text: impl Display) {
        self.write(&format!("{text}\n"));
    }
}

/// A message from the shell itself.
pub fn complain(message: impl Display) {
    Stream::Errors.write_line(format_args!("cutaway: {message}"));
}

pub fn report(error: &Error) {
    let Error::Exception(exception) = error else { return complain(error) };
    // Tools that take this shell for d8 look where d8 prints.
    let is_d8 = env::args_os().next().is_some_and(|name| Path::new(&name).file_stem() == Some("d8".as_ref()));
    if is_d8 { Stream::Output } else { Stream::Errors }.write(&describe(exception));
}

fn describe(exception: &Exception) -> String {
    let mut text = format!("{exception}\n");
    if let Some(place) = &exception.place {
        let indent: String = place.text_before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        text += &format!("{}{}\n{indent}^\n", place.text_before, place.text_after);
    }
    if let Some(stack) = exception.stack.as_ref().filter(|&stack| *stack != exception.message) {
        text += &format!("{stack}\n");
    }
    text
}
