//! The `cutaway` command, which stands in for V8's d8.

#![forbid(unsafe_code)]
#![cfg_attr(not(test), no_main)]

mod completions;
mod devtools;
mod diagnostics;
mod events;
mod explain;
mod flags;
mod globals;
mod heap;
mod modules;
mod output;
mod repl;
mod run;
mod source;

use flags::Config;
use output::{Stream, complain};

/// What the shell's functions are written with.
mod prelude {
    pub use cutaway::{Coerced, Context, Engine, Error, FromJs, Function, Object, Rest, Result, Value};
}

const USAGE_ERROR: i32 = 2;

cutaway_os::entry!(start);

fn start() -> i32 {
    let config = match Config::parse(std::env::args_os().skip(1)) {
        Ok(config) => config,
        Err(message) => {
            complain(message);
            return USAGE_ERROR;
        }
    };
    config.notices.iter().for_each(complain);
    if config.help {
        Stream::Output.write(flags::HELP);
    } else if config.list_flags {
        Stream::Output.write(&flags::list());
    } else if let Some(shell) = config.completions {
        Stream::Output.write(&shell.script(flags::spellings()));
    } else if config.version {
        Stream::Output.write_line(format_args!("Cutaway {}", env!("CARGO_PKG_VERSION")));
    } else if config.heap.is_made {
        return config.heap.run(&config.inputs);
    } else {
        return run::program(config);
    }
    0
}
