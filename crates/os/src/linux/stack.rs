//! The running thread's stack.

use std::ffi::CStr;
use std::ops::Range;

use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::pages;

/// The command line and the environment are on the first stack too.
const ARGUMENT_ROOM: usize = 4 << 20;
/// Linux leaves twice this much room below the first stack, whatever its limit was at the start.
const MAX_FIRST_STACK: u64 = 64 << 20;

/// The addresses that the thread's own stack may take. `here` is one on the stack that is in use.
pub fn bounds(here: usize) -> Option<Range<usize>> {
    first_stack().filter(|stack| stack.contains(&here)).or_else(thread_stack)
}

/// The C library would read `/proc` for this one, which is slow. The program's name is the last thing on it.
fn first_stack() -> Option<Range<usize>> {
    // SAFETY: these only read the process's state, and the kernel gives the address of a C string or zero.
    let name = unsafe {
        let name = libc::getauxval(libc::AT_EXECFN) as *const libc::c_char;
        (libc::gettid() == libc::getpid() && !name.is_null()).then(|| CStr::from_ptr(name))?
    };
    let end = (name.as_ptr().addr() + name.count_bytes()).next_multiple_of(pages::size());
    Some(end.saturating_sub(getrlimit(Resource::RLIMIT_STACK).ok()?.0 as usize)..end)
}

fn thread_stack() -> Option<Range<usize>> {
    // SAFETY: zeros are valid for the attributes, which are only read and destroyed once they have been filled.
    unsafe {
        let (mut attributes, mut start, mut size) = std::mem::zeroed();
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(&attributes, &mut start, &mut size);
        libc::pthread_attr_destroy(&mut attributes);
        Some(start.addr()..start.addr() + size)
    }
}

/// Lets the stack of the process's first thread grow to `bytes`. False if it cannot.
pub fn grow_first(bytes: usize) -> bool {
    let (limits, needed) = (|| getrlimit(Resource::RLIMIT_STACK), (bytes + ARGUMENT_ROOM) as u64);
    let Ok((limit, ceiling)) = limits() else { return false };
    // An emulator may accept the new limit and keep the old.
    let raise = || setrlimit(Resource::RLIMIT_STACK, needed, ceiling).and_then(|()| limits());
    limit >= needed || (needed <= MAX_FIRST_STACK && raise().is_ok_and(|(limit, _)| limit >= needed))
}
