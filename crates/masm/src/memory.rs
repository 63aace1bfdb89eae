//! Memory for code made at run time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use cutaway_os::code::Region;

const REGION_BYTES: usize = 32 << 20;
const GRANULE: usize = 64;

/// Executable code, freed when dropped. It starts on a cache line, and is never changed. A thread other than its maker
/// calls [`crate::native::see_new_code`] before it runs it.
#[derive(Debug)]
pub struct Code {
    address: usize,
    len: usize,
}

impl Code {
    /// Returns `None` if the system refuses the memory.
    pub fn new(bytes: &[u8]) -> Option<Code> {
        let mut space = SPACE.lock().unwrap_or_else(PoisonError::into_inner);
        let address = space.allocate(rounded(bytes.len()))?;
        let region = space.regions.range(..=address).next_back()?.1;
        // SAFETY: the range was just taken from the free list, and lies in this region.
        let written = unsafe { region.write(address, bytes) };
        drop(space);
        crate::native::flush_instructions(address..address + bytes.len());
        Some(Code { address, len: bytes.len() }).filter(|_| written.is_ok())
    }

    #[inline]
    pub fn address(&self) -> usize {
        self.address
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: this owns the range, which is readable and is not written again until it is freed.
        unsafe { std::slice::from_raw_parts(self.address as *const u8, self.len) }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        SPACE.lock().unwrap_or_else(PoisonError::into_inner).free(self.address, rounded(self.len));
    }
}

fn rounded(len: usize) -> usize {
    len.max(1).next_multiple_of(GRANULE)
}

struct Space {
    /// By address.
    regions: BTreeMap<usize, Region>,
    free_by_address: BTreeMap<usize, usize>,
    free_by_size: BTreeSet<(usize, usize)>,
}

static SPACE: Mutex<Space> =
    Mutex::new(Space { regions: BTreeMap::new(), free_by_address: BTreeMap::new(), free_by_size: BTreeSet::new() });

impl Space {
    fn allocate(&mut self, size: usize) -> Option<usize> {
        let (available, address) = match self.free_by_size.range((size, 0)..).next() {
            Some(&found) => found,
            None => self.map_region(size.next_multiple_of(REGION_BYTES))?,
        };
        self.unlist(address, available);
        if available > size {
            self.list(address + size, available - size);
        }
        Some(address)
    }

    fn free(&mut self, mut address: usize, mut size: usize) {
        if let Some(&after) = self.free_by_address.get(&(address + size))
            && !self.regions.contains_key(&(address + size))
        {
            self.unlist(address + size, after);
            size += after;
        }
        if let Some((&start, &before)) = self.free_by_address.range(..address).next_back()
            && start + before == address
            && !self.regions.contains_key(&address)
        {
            self.unlist(start, before);
            (address, size) = (start, size + before);
        }
        self.list(address, size);
    }

    fn list(&mut self, address: usize, size: usize) {
        self.free_by_address.insert(address, size);
        self.free_by_size.insert((size, address));
    }

    fn unlist(&mut self, address: usize, size: usize) {
        self.free_by_address.remove(&address);
        self.free_by_size.remove(&(size, address));
    }

    fn map_region(&mut self, size: usize) -> Option<(usize, usize)> {
        let region = Region::new(size).ok()?;
        let start = region.addresses().start;
        crate::debug::describe_region(region.addresses());
        self.regions.insert(start, region);
        Some((size, start))
    }
}
