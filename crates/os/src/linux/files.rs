//! Reading and writing whole files.

use std::fs::{File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use memmap2::{Advice, MmapMut};

/// For a large file, where faulting in small pages would take longer than the reading.
pub fn read_on_huge_pages(path: &Path) -> io::Result<impl AsRef<[u8]> + Send + Sync + use<>> {
    let mut file = File::open(path)?;
    let mut bytes = MmapMut::map_anon(file.metadata()?.len() as usize)?;
    _ = bytes.advise(Advice::HugePage);
    file.read_exact(&mut bytes).map(|()| bytes)
}

/// Replaces the file whole, or not at all.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_with(path, |file| file.write_all(bytes).and_then(|()| file.sync_all()))
}

/// Lets `fill` write a new file, which takes the path only if that succeeds. A device or a pipe is written as it is.
pub fn replace_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return fill(&mut File::create(path)?);
    }
    let folder = path.parent().unwrap_or(path);
    let file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
    // An error of the folder's own says more than one that names the temporary file.
    let mut file = file.map_err(|error| folder.metadata().err().filter(|_| !folder.as_os_str().is_empty()).unwrap_or(error))?;
    fill(file.as_file_mut())?;
    file.persist(path).map(drop).map_err(io::Error::from)
}

/// Where `perf` looks for the names of this process's generated code, opened for appending.
pub fn open_perf_map() -> io::Result<File> {
    File::options().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()))
}
