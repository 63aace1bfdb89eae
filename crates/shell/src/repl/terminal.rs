//! The REPL in a terminal: line editing, history and Ctrl-C.

use std::borrow::Cow;
use std::env;
use std::path::PathBuf;

use cutaway::{Interrupter, interactive};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Context, Editor, Helper};

use super::Remote;
use crate::output::{Stream, complain};

const PROMPT: &str = "> ";
const HISTORY_LENGTH: usize = 1000;

impl Helper for Remote {}

impl Hinter for Remote {
    type Hint = String;
}

impl Highlighter for Remote {
    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        if Stream::Output.has_colours() { format!("\x1b[36m{prompt}\x1b[39m").into() } else { prompt.into() }
    }
}

impl Completer for Remote {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let before = line[..cursor].to_owned();
        if before.contains('\n') && before.trim_end_matches(' ').ends_with('\n') {
            return Ok((cursor, vec!["  ".to_owned()]));
        }
        Ok(self.ask(move |engine| interactive::completions(engine, &before)))
    }
}

impl Validator for Remote {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if self.is_unfinished(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

/// `CUTAWAY_HISTORY` names another file, or none if it is empty.
fn history_path() -> Option<PathBuf> {
    let chosen = env::var_os("CUTAWAY_HISTORY").map(PathBuf::from);
    chosen.or_else(|| Some(env::home_dir()?.join(".cutaway_history"))).filter(|path| !path.as_os_str().is_empty())
}

/// Returns when the user leaves.
pub(super) fn converse(remote: Remote, interrupter: Interrupter) {
    if let Err(error) = edit_lines(remote, interrupter) {
        complain(format_args!("cannot use the terminal: {error}"));
    }
}

fn edit_lines(remote: Remote, interrupter: Interrupter) -> rustyline::Result<()> {
    let config = rustyline::Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LENGTH)?;
    let mut editor = Editor::<Remote, FileHistory>::with_config(config.build())?;
    editor.set_helper(Some(remote.clone()));
    // While a line is being edited, Ctrl-C is a key and raises no signal.
    let engine_thread = remote.engine_thread.clone();
    cutaway_os::process::on_ctrl_c(move || {
        interrupter.terminate();
        engine_thread.unpark();
    })?;
    // A session works without its history, so the file's errors are not worth a message.
    let history = history_path().inspect(|path| _ = editor.load_history(path));
    Stream::Output
        .write_line(format_args!("Cutaway {}. Tab completes, Ctrl-C stops, Ctrl-D leaves.", env!("CARGO_PKG_VERSION")));
    loop {
        match editor.readline(PROMPT) {
            Ok(input) => {
                editor.add_history_entry(&input)?;
                history.as_ref().inspect(|path| _ = editor.append_history(path));
                remote.evaluate(input);
            }
            Err(ReadlineError::Interrupted) => {}
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(error),
        }
    }
}
