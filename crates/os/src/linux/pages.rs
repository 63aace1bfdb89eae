//! Addresses, and the memory behind them. A page may have any size up to [`MAX_SIZE`].

use std::ffi::c_int;
use std::io;
use std::ops::Range;

pub const MAX_SIZE: usize = 1 << 16;

pub fn size() -> usize {
    // SAFETY: this only reads a constant of the process.
    unsafe { libc::getauxval(libc::AT_PAGESZ) as usize }
}

/// The pages that hold any of the range.
pub(crate) fn around(range: Range<usize>) -> Range<usize> {
    range.start & !(size() - 1)..range.end.next_multiple_of(size())
}

/// The pages that hold nothing but the range.
fn within(range: Range<usize>, page: usize) -> Range<usize> {
    let start = range.start.next_multiple_of(page);
    start..start.max(range.end & !(page - 1))
}

/// # Safety
/// The caller owns what is at `address`, unless that is zero and the system is left to choose.
pub(crate) unsafe fn map(address: usize, length: usize, access: c_int, flags: c_int, file: c_int, offset: usize) -> io::Result<usize> {
    // SAFETY: the caller's promise.
    let start = unsafe { libc::mmap(address as *mut _, length, access, flags, file, offset as libc::off_t) };
    if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(start as usize) }
}

/// # Safety
/// Nothing needs an access that the pages lose.
pub(crate) unsafe fn protect(pages: Range<usize>, access: c_int) -> io::Result<()> {
    // SAFETY: the caller's promise.
    let status = unsafe { libc::mprotect(pages.start as *mut _, pages.len(), access) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Addresses with no memory behind them. Gives the first.
pub fn reserve(length: usize) -> io::Result<usize> {
    // SAFETY: this makes a new mapping.
    unsafe { map(0, length, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE, -1, 0) }
}

/// Undoes [`reserve`].
///
/// # Safety
/// The range is a whole reservation, which is not used again.
pub unsafe fn release(range: Range<usize>) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(range.start as *mut _, range.len()) };
}

/// Makes the range readable and writable. What was not so before is zero.
///
/// # Safety
/// The range lies in a reservation of the caller's.
pub unsafe fn commit(range: Range<usize>) -> io::Result<()> {
    // SAFETY: a reservation is whole pages, and they only gain access.
    unsafe { protect(around(range), libc::PROT_READ | libc::PROT_WRITE) }
}

/// Gives the system the memory of the whole pages in the range. They stay usable, with any contents.
///
/// # Safety
/// The range lies in a reservation of the caller's, and holds nothing that is needed.
pub unsafe fn discard(range: Range<usize>) {
    let pages = within(range, size());
    // SAFETY: the caller's promise.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_DONTNEED) };
}

/// Undoes [`commit`] for the whole pages in the range.
///
/// # Safety
/// As for [`discard`], and the range is not touched until it is committed again.
pub unsafe fn decommit(range: Range<usize>) {
    // SAFETY: the caller's promise.
    unsafe {
        discard(range.clone());
        _ = protect(within(range, size()), libc::PROT_NONE);
    }
}

fn advise(range: Range<usize>, advice: c_int) {
    let pages = around(range);
    // SAFETY: the advice that callers give changes no contents.
    unsafe { libc::madvise(pages.start as *mut _, pages.len(), advice) };
}

pub fn prefer_huge(range: Range<usize>) {
    advise(range, libc::MADV_HUGEPAGE);
}

/// Faults in pages that are about to be written, in one call and not one at a time. An old kernel refuses.
pub fn populate(range: Range<usize>) {
    advise(range, libc::MADV_POPULATE_WRITE);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_holds_anything_else_is_not_discarded() {
        const KIB: usize = 1 << 10;
        assert_eq!(within(32 * KIB..64 * KIB, 16 * KIB), 32 * KIB..64 * KIB);
        assert_eq!(within(32 * KIB..160 * KIB, 64 * KIB), 64 * KIB..128 * KIB);
        assert!(within(64 * KIB..96 * KIB, 64 * KIB).is_empty());
        assert!(within(32 * KIB..48 * KIB, 64 * KIB).is_empty());
    }
}
