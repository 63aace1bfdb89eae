//! Memory that is written at one address and run at another, so that no address is both writable and executable.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;

use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::resource::{Resource, getrlimit};

use crate::pages;

const WRITABLE: i32 = libc::PROT_READ | libc::PROT_WRITE;
const EXECUTABLE: i32 = libc::PROT_READ | libc::PROT_EXEC;

/// Two views of the same memory, which stay until the process ends.
pub struct Region {
    executable: Range<usize>,
    writable: usize,
    /// Only under an emulator, which cannot map anonymous memory twice.
    file: Option<File>,
}

impl Region {
    pub fn new(size: usize) -> io::Result<Region> {
        Region::anonymous(size).or_else(|_| Region::of_file(size))
    }

    /// Unlike a file, `perf` takes this for generated code.
    fn anonymous(size: usize) -> io::Result<Region> {
        // SAFETY: these calls make new mappings, and change or remove only those.
        unsafe {
            let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
            let writable = pages::map(0, size, WRITABLE, flags, -1, 0)?;
            let second_view = || {
                let start = libc::mremap(writable as *mut _, 0, size, libc::MREMAP_MAYMOVE);
                if start == libc::MAP_FAILED {
                    return Err(io::Error::last_os_error());
                }
                let executable = start as usize..start as usize + size;
                pages::protect(executable.clone(), EXECUTABLE).inspect_err(|_| pages::release(executable.clone()))?;
                Ok(Region { executable, writable, file: None })
            };
            second_view().inspect_err(|_| pages::release(writable..writable + size))
        }
    }

    fn of_file(size: usize) -> io::Result<Region> {
        // Passing the cap would raise a signal that ends the process.
        if getrlimit(Resource::RLIMIT_FSIZE)?.0 < size as u64 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let file = File::from(memfd_create("cutaway-code", MFdFlags::MFD_CLOEXEC)?);
        // An emulator with large pages maps nothing past a file's end, so this comes first.
        file.set_len(size as u64)?;
        // SAFETY: as in `anonymous`.
        unsafe {
            let view = |access| pages::map(0, size, access, libc::MAP_SHARED, file.as_raw_fd(), 0);
            let writable = view(WRITABLE)?;
            let start = view(EXECUTABLE).inspect_err(|_| pages::release(writable..writable + size))?;
            Ok(Region { executable: start..start + size, writable, file: Some(file) })
        }
    }

    /// Of the executable view.
    pub fn addresses(&self) -> Range<usize> {
        self.executable.clone()
    }

    /// Puts `bytes` at an address of the executable view. The CPU's caches are the caller's to mind.
    ///
    /// # Safety
    /// The range lies in this region, and nothing reads or runs it.
    pub unsafe fn write(&self, address: usize, bytes: &[u8]) -> io::Result<()> {
        let offset_of = |address: usize| address - self.executable.start;
        // SAFETY: the caller's promise.
        unsafe { ((self.writable + offset_of(address)) as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        if let Some(file) = self.file.as_ref().filter(|_| !bytes.is_empty()) {
            // An emulator misses writes to the other view, and would run its translation of what was here before.
            let (pages, flags) = (pages::around(address..address + bytes.len()), libc::MAP_SHARED | libc::MAP_FIXED);
            // SAFETY: this maps the same memory in the same place.
            unsafe { pages::map(pages.start, pages.len(), EXECUTABLE, flags, file.as_raw_fd(), offset_of(pages.start))? };
        }
        Ok(())
    }
}
