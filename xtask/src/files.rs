//! Where things are kept, and choosing among the scripts of a suite.

use crate::process;
use anyhow::{Context, Result};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};
use walkdir::WalkDir;

/// A path in the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("").join(path)
}

/// Where a suite is installed or unpacked. Git ignores it.
pub fn installed_suite(name: &str) -> PathBuf {
    in_repository("target/suites").join(name)
}

/// A suite that is kept outside the repository: the one given, or else `name` in the folder of suites.
pub fn outside_suite(given: Option<PathBuf>, name: &str) -> Result<PathBuf> {
    let folder = env::var_os("CUTAWAY_SUITES").map_or_else(|| in_repository("../shared"), PathBuf::from);
    let path = given.unwrap_or_else(|| folder.join(name));
    path.canonicalize().with_context(|| format!("no suite at {}; name one with --suite", path.display()))
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Whether `name` holds any of the `filters`, if there are some.
pub fn is_chosen(name: &str, filters: &[String]) -> bool {
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}

/// The `.js` files under `folder` that the `filters` choose, in order and relative to it.
pub fn scripts(folder: &Path, filters: &[String]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let name = entry?.path().strip_prefix(folder)?.to_string_lossy().into_owned();
        if name.ends_with(".js") && is_chosen(&name, filters) {
            names.push(name);
        }
    }
    Ok(names)
}

/// At most `count` of the `items`, evenly spaced, so that a sample is the same on every run.
pub fn sample<T>(items: Vec<T>, count: Option<usize>) -> Vec<T> {
    let total = items.len();
    let count = count.unwrap_or(total);
    items.into_iter().enumerate().filter(|(index, _)| index * count % total < count).map(|(_, item)| item).collect()
}

/// Installs the dependencies of a `package.json` as the suite `name`, unless that is done. Returns `node_modules`.
pub fn install_packages(name: &str, manifest: &str) -> Result<PathBuf> {
    let folder = installed_suite(name);
    let modules = folder.join("node_modules");
    let stamp = modules.join(".installed");
    if !fs::read_to_string(&stamp).is_ok_and(|installed| installed == manifest) {
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("package.json"), manifest)?;
        let flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
        process::run_tool(Command::new("npm").arg("install").args(flags).current_dir(&folder))?;
        fs::write(stamp, manifest)?;
    }
    Ok(modules)
}

#[cfg(test)]
mod tests {
    use super::sample;

    #[test]
    fn a_sample_is_evenly_spaced() {
        let of_ten = |count| sample((0..10).collect(), count);
        assert_eq!(of_ten(Some(3)), [0, 4, 7]);
        assert_eq!(of_ten(Some(0)), []);
        assert_eq!(of_ten(Some(50)).len(), 10);
        assert_eq!(of_ten(None).len(), 10);
    }
}
