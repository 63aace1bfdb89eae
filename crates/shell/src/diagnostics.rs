//! The files that flags ask for while a program runs: its CPU profile, and heap snapshots.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, SystemTime};
use std::{fs, process};

use cutaway::inside::{self, Numbers, Profile};

use crate::output::{Stream, complain};
use crate::prelude::*;
use crate::run::config;

#[derive(Clone, Debug)]
pub struct Request {
    pub snapshots_on_debugger: bool,
    pub profiles: bool,
    pub profile_name: Option<PathBuf>,
    pub interval: Duration,
    pub folder: Option<PathBuf>,
}

impl Default for Request {
    fn default() -> Request {
        Request {
            snapshots_on_debugger: false,
            profiles: false,
            profile_name: None,
            interval: Profile::DEFAULT_INTERVAL,
            folder: None,
        }
    }
}

impl Request {
    /// Makes the folder if it is missing.
    fn path_for(&self, name: PathBuf) -> Result<PathBuf> {
        let Some(folder) = &self.folder else { return Ok(name) };
        fs::create_dir_all(folder).map(|()| folder.join(name)).map_err(|error| Error::File(folder.clone(), error))
    }

    pub fn start(&self, cx: &mut Context) -> Result<()> {
        if self.profiles { inside::start_profiling(cx, self.interval) } else { Ok(()) }
    }

    /// False if the profile cannot be written.
    pub fn finish(&self, cx: &mut Context) -> bool {
        let Some(profile) = self.profiles.then(|| inside::stop_profiling(cx)).flatten() else { return true };
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let name =
            self.profile_name.clone().unwrap_or_else(|| format!("CPU.{seconds}.{}.cpuprofile", process::id()).into());
        self.path_for(name).and_then(|path| profile.write(path)).map_err(complain).is_ok()
    }
}

/// The workers' snapshots are counted with the main thread's.
pub fn write_next_snapshot(cx: &mut Context) -> Result<()> {
    static COUNT: AtomicU32 = AtomicU32::new(1);
    let path =
        config().diagnostics.path_for(format!("debugger-{}.heapsnapshot", COUNT.fetch_add(1, Relaxed)).into())?;
    inside::write_heap_snapshot(cx, &path, Numbers::WithValues)?;
    Stream::Errors.write_line(format_args!("Wrote {}", path.display()));
    Ok(())
}
