//! Starting a program without Rust's run-time, which reads `/proc` to find the first stack.

use std::fs::File;
use std::os::fd::IntoRawFd;

/// Makes a `fn() -> i32` the entry of a program that has `#![cfg_attr(not(test), no_main)]`.
#[macro_export]
macro_rules! entry {
    ($main:path) => {
        #[cfg_attr(not(test), unsafe(export_name = "main"))]
        #[allow(dead_code, reason = "tests have their own entry")]
        extern "C" fn entry() -> i32 {
            $crate::start::run($main)
        }
    };
}

/// Does the rest of what the run-time would.
pub fn run(main: fn() -> i32) -> ! {
    const PANIC_STATUS: i32 = 101;
    // SAFETY: no handler is replaced. Writing to a closed pipe becomes an error.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    // A standard stream that is closed would otherwise be the next file that is opened.
    for stream in 0..=2 {
        // SAFETY: this only asks.
        if unsafe { libc::fcntl(stream, libc::F_GETFD) } < 0 {
            _ = File::options().read(true).write(true).open("/dev/null").map(File::into_raw_fd);
        }
    }
    std::process::exit(std::panic::catch_unwind(main).unwrap_or(PANIC_STATUS))
}
