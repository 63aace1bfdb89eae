//! The data of an image's functions. Most are never called, so it stays in the archive until it is needed.

use std::cell::OnceCell;

use cutaway_layout::SharedFunction;

use crate::{FunctionData, Vm};

/// What a function from an image has attached, in place of its data.
pub(crate) struct Dormant {
    place: usize,
    builtin_source: Option<&'static str>,
    data: OnceCell<Box<FunctionData>>,
}

impl Dormant {
    pub(super) fn new(place: usize, builtin_source: Option<&'static str>) -> Dormant {
        Dormant { place, builtin_source, data: OnceCell::new() }
    }
}

impl Vm {
    #[inline(never)]
    pub(crate) fn wake(&self, function: SharedFunction) -> &FunctionData {
        let dormant: &Dormant = self.heap.attachments.get(function.data());
        dormant.data.get_or_init(|| {
            let data = self.archive.borrow_mut().read(dormant.place).expect("an image's bytes are trusted");
            Box::new(FunctionData { builtin_source: dormant.builtin_source, ..data })
        })
    }

    #[inline(never)]
    pub(crate) fn wake_mut(&mut self, function: SharedFunction) -> &mut FunctionData {
        self.wake(function);
        self.heap.attachments.get_mut::<Dormant>(function.data()).data.get_mut().expect("it has been read")
    }
}
