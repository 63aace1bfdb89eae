//! The files that flags ask for while a program runs: its CPU profile, and heap snapshots.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{fs, process};

use cutaway::inside::{self, Profile};

use crate::output::complain;
use crate::prelude::*;

#[derive(Clone, Debug)]
pub struct Request {
    pub profiles: bool,
    pub profile_name: Option<PathBuf>,
    pub interval: Duration,
    pub folder: Option<PathBuf>,
}

impl Default for Request {
    fn default() -> Request {
        Request { profiles: false, profile_name: None, interval: Profile::DEFAULT_INTERVAL, folder: None }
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
