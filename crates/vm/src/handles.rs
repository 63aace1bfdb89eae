//! The roots that the embedder holds. It may copy and drop them on any thread, without the isolate.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cutaway_layout::Value;

use crate::Vm;

/// No more unused roots than this are kept for reuse, and no fewer than this are searched for dropped ones.
const BATCH: usize = 128;

/// Keeps a value alive until its last copy is dropped.
#[derive(Clone)]
pub struct Handle(Arc<Root>);

struct Root {
    isolate: u64,
    /// In `Roots::handles`.
    index: usize,
}

/// The isolate has a copy of each handle, so one with no other copy has been dropped.
pub(crate) struct Handles {
    isolate: u64,
    used: Vec<Handle>,
    spare: Vec<Handle>,
    used_after_sweep: usize,
}

impl Default for Handles {
    fn default() -> Handles {
        static LAST_ISOLATE: AtomicU64 = AtomicU64::new(0);
        Handles {
            isolate: LAST_ISOLATE.fetch_add(1, Relaxed),
            used: Vec::new(),
            spare: Vec::new(),
            used_after_sweep: 0,
        }
    }
}

impl Handle {
    /// See [`Vm::identity`].
    pub fn isolate(&self) -> u64 {
        self.0.isolate
    }
}

impl Vm {
    /// A number that no other isolate in the process has had.
    pub fn identity(&self) -> u64 {
        self.handles.isolate
    }

    #[inline]
    pub fn create_handle(&mut self, value: Value) -> Handle {
        let handle = self.handles.spare.pop().unwrap_or_else(|| self.unused_handle());
        self.roots.handles[handle.0.index] = value;
        self.handles.used.push(handle.clone());
        handle
    }

    fn unused_handle(&mut self) -> Handle {
        if self.handles.used.len() >= BATCH.max(self.handles.used_after_sweep * 2) {
            self.release_dropped_handles();
        }
        let Vm { handles, roots, .. } = self;
        let new = || Handle(Arc::new(Root { isolate: handles.isolate, index: roots.handles.insert(Value::ZERO) }));
        handles.spare.pop().unwrap_or_else(new)
    }

    /// `None` if the handle belongs to another isolate.
    #[inline]
    pub fn handle_value(&self, handle: &Handle) -> Option<Value> {
        (handle.0.isolate == self.handles.isolate).then(|| self.roots.handles[handle.0.index])
    }

    pub fn release_dropped_handles(&mut self) {
        let Handles { used, spare, used_after_sweep, .. } = &mut self.handles;
        for handle in used.extract_if(.., |handle| Arc::strong_count(&handle.0) == 1) {
            if spare.len() < BATCH {
                self.roots.handles[handle.0.index] = Value::ZERO;
                spare.push(handle);
            } else {
                self.roots.handles.remove(handle.0.index);
            }
        }
        *used_after_sweep = used.len();
    }
}
