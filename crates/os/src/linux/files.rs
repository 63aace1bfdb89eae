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
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(io::Error::from)
}

/// Where `perf` looks for the names of this process's generated code, opened for appending.
pub fn open_perf_map() -> io::Result<File> {
    File::options().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()))
}
