//! Telling gdb about code made at run time: <https://sourceware.org/gdb/current/onlinedocs/gdb.html/JIT-Interface.html>.

mod image;

use std::cell::UnsafeCell;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

use crate::Code;

/// What a debugger shows for some code.
pub struct Description<'a> {
    pub name: &'a str,
    pub file: &'a str,
    /// The offsets where lines start, rising, and their numbers.
    pub lines: &'a [(u32, u32)],
}

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    image: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    subject: *mut Entry,
    first: *mut Entry,
}

#[repr(transparent)]
struct Shared(UnsafeCell<Descriptor>);

// SAFETY: it is used only under `LOCK`.
unsafe impl Sync for Shared {}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;
static LOCK: Mutex<()> = Mutex::new(());

#[unsafe(export_name = "__jit_debug_descriptor")]
static DESCRIPTOR: Shared =
    Shared(UnsafeCell::new(Descriptor { version: 1, action: 0, subject: null_mut(), first: null_mut() }));

/// The debugger has a breakpoint here.
#[unsafe(export_name = "__jit_debug_register_code")]
#[inline(never)]
extern "C" fn notify_debugger() {
    // SAFETY: this does nothing, but the compiler must take it to read the descriptor.
    unsafe { std::arch::asm!("/* {0} */", in(reg) DESCRIPTOR.0.get(), options(nostack, preserves_flags)) }
}

/// What lets a backtrace pass through any code in the regions of code memory, until pieces get their own descriptions.
static REGIONS: Mutex<Option<Vec<Registration>>> = Mutex::new(Some(Vec::new()));

pub(crate) fn describe_region(region: Range<usize>) {
    if let Some(regions) = &mut *REGIONS.lock().unwrap_or_else(PoisonError::into_inner) {
        let description = Description { name: "generated_code", file: "", lines: &[] };
        regions.extend(image::build(region, &[], &description).map(Registration::of));
    }
}

/// The debugger knows the code until this is dropped.
pub struct Registration {
    entry: *mut Entry,
    _image: Box<[u8]>,
}

// SAFETY: the entry is used only under `LOCK`.
unsafe impl Send for Registration {}

impl Registration {
    /// `None` if the description cannot be encoded.
    pub fn new(code: &Code, description: &Description) -> Option<Registration> {
        REGIONS.lock().unwrap_or_else(PoisonError::into_inner).take();
        image::build(code.address()..code.address() + code.bytes().len(), code.bytes(), description)
            .map(Registration::of)
    }

    fn of(image: Box<[u8]>) -> Registration {
        let _guard = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, and each entry in the list is owned by a live registration.
        unsafe {
            let descriptor = DESCRIPTOR.0.get();
            let next = (*descriptor).first;
            let entry = Box::into_raw(Box::new(Entry {
                next,
                previous: null_mut(),
                image: image.as_ptr(),
                size: image.len() as u64,
            }));
            if let Some(next) = next.as_mut() {
                next.previous = entry;
            }
            ((*descriptor).first, (*descriptor).subject, (*descriptor).action) = (entry, entry, REGISTER);
            notify_debugger();
            Registration { entry, _image: image }
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _guard = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: as in `of`, which made the entry from a box.
        unsafe {
            let (descriptor, Entry { next, previous, .. }) = (DESCRIPTOR.0.get(), self.entry.read());
            *previous.as_mut().map_or(&mut (*descriptor).first, |previous| &mut previous.next) = next;
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            ((*descriptor).subject, (*descriptor).action) = (self.entry, UNREGISTER);
            notify_debugger();
            drop(Box::from_raw(self.entry));
        }
    }
}
