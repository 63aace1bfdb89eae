//! Finds the tests of a checkout that apply to Cutaway.

use super::test::Test;
use crate::{files, process};
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const CHAPTERS: [&str; 4] = ["language/", "built-ins/", "annexB/", "intl402/"];
/// Left out, with the proposals that the suite itself lists.
const SKIPPED_FEATURES: [&str; 1] = ["tail-call-optimization"];
/// The names of ECMA-402's proposals start with this. Cutaway has those.
const INTL_FEATURES: &str = "Intl.";

pub struct Suite {
    root: PathBuf,
}

impl Suite {
    pub fn open(path: &Path) -> Result<Suite> {
        let folder = if path.is_dir() { path.to_owned() } else { unpack(path)? };
        let children = fs::read_dir(&folder)?.flatten().map(|entry| entry.path());
        let root = [folder].into_iter().chain(children).find(|root| root.join("harness/assert.js").is_file());
        Ok(Suite { root: root.with_context(|| format!("{} does not hold test262", path.display()))? })
    }

    pub fn harness_file(&self, name: &str) -> PathBuf {
        self.root.join("harness").join(name)
    }

    pub fn test_file(&self, name: &str) -> PathBuf {
        self.root.join("test").join(name)
    }

    pub fn tests(&self, filters: &[String]) -> Result<Vec<Test>> {
        let features = files::read(&self.root.join("features.txt"))?;
        let skipped: Vec<_> =
            proposals(&features).filter(|name| !name.starts_with(INTL_FEATURES)).chain(SKIPPED_FEATURES).collect();
        let mut names = files::scripts(&self.test_file(""), filters)?;
        names.retain(|name| CHAPTERS.iter().any(|chapter| name.starts_with(chapter)) && !name.contains("_FIXTURE"));
        let load = |name: &String| Test::parse(name, &files::read(&self.test_file(name))?).context(name.clone());
        let mut tests: Vec<_> = names.par_iter().map(load).collect::<Result<_>>()?;
        // A shell's main thread may block, and the suite has tests for both kinds of host.
        tests.retain(|test| !test.uses_any(&skipped) && !test.has_flag("CanBlockIsFalse"));
        println!("{} tests apply, and {} are skipped.", tests.len(), names.len() - tests.len());
        Ok(tests)
    }
}

/// The features that `features.txt` lists before the standard ones.
fn proposals(features: &str) -> impl Iterator<Item = &str> {
    let lines = features.lines().take_while(|line| !line.starts_with("## Standard language features"));
    lines.filter_map(|line| line.split('#').next()?.split_whitespace().next())
}

/// Unpacks an archive, unless that has been done since it last changed.
fn unpack(archive: &Path) -> Result<PathBuf> {
    let name = archive.file_prefix().context("the archive has no name")?;
    let folder = files::installed_suite(&name.to_string_lossy());
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    if modified(&folder) < modified(archive) {
        fs::create_dir_all(files::installed_suite(""))?;
        let partial = tempfile::tempdir_in(files::installed_suite(""))?;
        process::run_tool(Command::new("tar").arg("-xf").arg(archive).arg("-C").arg(partial.path()))?;
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::rename(partial.keep(), &folder)?;
    }
    Ok(folder)
}

#[cfg(test)]
mod tests {
    #[test]
    fn proposals_end_where_the_standard_starts() {
        let features = "## Proposed\n# A link\ndecorators\n\nShadowRealm # note\n## Standard language features\nMap\n";
        assert_eq!(super::proposals(features).collect::<Vec<_>>(), ["decorators", "ShadowRealm"]);
    }
}
