//! Heap snapshots and CPU profiles, as the files that Chrome's DevTools load.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use cutaway_inspector::heap::{SnapshotOptions, write_snapshot};
use cutaway_inspector::profile;
use cutaway_os::files;

use crate::raw::{Js, Vm};
use crate::snapshot::file_error;
use crate::{Context, Error, Result};

/// How a heap snapshot shows numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// Only those that have a box in the heap appear.
    WithoutValues,
    /// Each has a node with its value. That can double the snapshot.
    WithValues,
}

/// Collects garbage, and writes a `.heapsnapshot` file, whole or not at all. The time limit applies.
///
/// ```
/// use cutaway::inside::{self, HeapSnapshot, Numbers};
///
/// let mut engine = cutaway::Engine::new()?;
/// engine.eval::<()>("var users = [{ name: 'Ada' }]")?;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("app.heapsnapshot");
/// inside::write_heap_snapshot(&mut engine, &path, Numbers::WithoutValues)?;
/// let snapshot = HeapSnapshot::read(std::fs::File::open(&path)?)?;
/// assert!(snapshot.find("Ada", None).unwrap().contains("users[0].name"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_heap_snapshot(cx: &mut Context, path: impl AsRef<Path>, numbers: Numbers) -> Result<()> {
    cx.run(|vm| write_to_file(vm, path.as_ref(), numbers))?
}

pub(crate) fn write_to_file(vm: &mut Vm, path: &Path, numbers: Numbers) -> Js<Result<()>> {
    let options = SnapshotOptions { shows_numbers: numbers == Numbers::WithValues, ..SnapshotOptions::default() };
    let written = files::replace_with(path, |file| {
        write_snapshot(vm, options, &mut |piece| file.write_all(piece.text.as_bytes()))
    });
    vm.poll().map(|()| written.map_err(|error| file_error(path, error)))
}

#[derive(Default)]
struct DebuggerHook(Option<fn(&mut Context) -> Result<()>>);

/// Has each `debugger` statement call `hook`, as for taking a heap snapshot there. An error is thrown at the statement.
pub fn on_debugger_statement(cx: &mut Context, hook: fn(&mut Context) -> Result<()>) {
    *cx.vm().extension() = DebuggerHook(Some(hook));
    cx.vm().on_debugger_statement = |vm| {
        let hook = vm.extension::<DebuggerHook>().0;
        hook.map_or(Ok(()), |hook| hook(Context::of(vm))).or_else(|error| error.throw(vm))
    };
}

/// Where an engine has spent its time. See [`start_profiling`].
pub struct Profile {
    json: String,
}

impl Profile {
    /// The time between samples in Node and Chrome.
    pub const DEFAULT_INTERVAL: Duration = profile::DEFAULT_INTERVAL;

    /// The text of a `.cpuprofile` file.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// Replaces the file whole, or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let written = files::replace_with(path.as_ref(), |file| file.write_all(self.json.as_bytes()));
        written.map_err(|error| file_error(path.as_ref(), error))
    }
}

/// Samples the engine's stack at each `interval`, which is at least 50 µs, in place of any profile that is running.
/// It takes over the signal `SIGPROF`.
///
/// ```
/// use cutaway::inside::{self, Profile};
///
/// let mut engine = cutaway::Engine::new()?;
/// inside::start_profiling(&mut engine, Profile::DEFAULT_INTERVAL)?;
/// engine.eval::<()>("function spin(until) { while (Date.now() < until); } spin(Date.now() + 100)")?;
/// let profile = inside::stop_profiling(&mut engine).unwrap();
/// assert!(profile.json().contains(r#""functionName":"spin""#));
/// # Ok::<(), cutaway::Error>(())
/// ```
pub fn start_profiling(cx: &mut Context, interval: Duration) -> Result<()> {
    let has_timer = cx.vm().enter(|vm| vm.start_profiling(interval));
    has_timer.then_some(()).ok_or_else(|| Error::NoTimer(io::Error::last_os_error()))
}

/// `None` if no profile is running.
pub fn stop_profiling(cx: &mut Context) -> Option<Profile> {
    cx.vm().enter(Vm::stop_profiling).map(|stopped| Profile { json: profile::to_json(&stopped) })
}
