//! The process: its limits, its program and its streams.

use std::fs::File;
use std::hash::Hash;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::sync::LazyLock;

use findshlibs::{Avma, IterationControl, Segment, SharedLibrary, TargetSharedLibrary};
use nix::sys::resource::{Resource, getrlimit};
use nix::sys::sysinfo::sysinfo;

/// Where a container sees its memory cap, under each version of control groups.
const CONTAINER_CAPS: [&str; 2] = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];

/// The most memory that the process may have, if `reserved` bytes of its addresses are spoken for.
pub fn memory_cap(reserved: usize) -> usize {
    let machine = sysinfo().ok().map(|info| info.ram_total());
    let soft_limit = |resource| getrlimit(resource).ok().map(|(soft, _)| soft);
    let addresses = soft_limit(Resource::RLIMIT_AS).map(|bytes| bytes.saturating_sub(reserved as u64));
    // Read once, since opening files would slow the start of each later engine.
    static CONTAINER: LazyLock<Option<u64>> =
        LazyLock::new(|| CONTAINER_CAPS.iter().find_map(|path| read_number(path)));
    [machine, soft_limit(Resource::RLIMIT_DATA), addresses, *CONTAINER].into_iter().flatten().fold(u64::MAX, u64::min)
        as usize
}

fn read_number(path: &str) -> Option<u64> {
    let mut text = [0; 32];
    let length = File::open(path).ok()?.read(&mut text).ok()?;
    str::from_utf8(&text[..length]).ok()?.trim().parse().ok()
}

/// The size of the program or library that has this address, and the id that its linker gave it, if any.
pub fn identity_of_file_at(address: usize) -> impl Hash {
    let mut identity = None;
    TargetSharedLibrary::each(|file| {
        if !file.segments().any(|segment| segment.contains_avma(file, Avma(address))) {
            return IterationControl::Continue;
        }
        identity = Some((file.id(), file.len()));
        IterationControl::Break
    });
    identity
}

/// Joins standard output to standard error, and gives what it was before.
pub fn take_standard_output() -> io::Result<File> {
    let before = io::stdout().as_fd().try_clone_to_owned()?;
    nix::unistd::dup2_stdout(io::stderr())?;
    Ok(before.into())
}

/// Raises the signal that a breakpoint does.
pub fn raise_trap() {
    // SAFETY: this only sends a signal to the thread itself.
    unsafe { libc::raise(libc::SIGTRAP) };
}

/// Calls `react` on a thread of its own for each Ctrl-C, which then no longer ends the process.
#[cfg(feature = "ctrl-c")]
pub fn on_ctrl_c(react: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([signal_hook::consts::SIGINT])?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| react())).map(drop)
}
