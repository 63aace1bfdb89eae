//! What `tools/gdbinit.py` calls in a stopped process.

use cutaway_layout::*;

use super::Layout;
use super::call_tree::Lines;
use crate::frames::Frame;
use crate::options::trace;
use crate::{StackFrame, Vm};

/// Nothing calls these, so the linker would drop them.
#[used]
static ENTRY_POINTS: [unsafe extern "C" fn(usize); 2] = [cutaway_job, cutaway_stack];

/// # Safety
/// The thread's isolate, if it has entered one, is stopped and is not collecting.
unsafe fn with_stopped_isolate(work: impl FnOnce(&mut Vm)) {
    if cage::base() == 0 {
        return trace!("This thread is not running JavaScript.");
    }
    // SAFETY: the field points to the isolate that owns the cage, whose own use of it has been suspended.
    work(unsafe { &mut *isolate::get::<*mut Vm>(isolate::VM) })
}

/// Prints the layout of a tagged word, or of the object at a full address.
///
/// # Safety
/// As for [`with_stopped_isolate`]. Above that, a word that is no Smi or an address leads to a heap object.
#[unsafe(no_mangle)]
unsafe extern "C" fn cutaway_job(word: usize) {
    let print = |vm: &mut Vm| {
        let is_address = word.wrapping_sub(cage::base()) < cage::SIZE;
        let value = Value::from_word(if is_address { (word - cage::base()) as u32 | 1 } else { word as u32 });
        let is_object = |value: Value| value.word() % 4 == 1 && vm.heap.contains(value.offset());
        if value.is_smi() || (is_object(value) && is_object(value.shape().value()) && value.shape().is::<Shape>()) {
            trace!("{}", Layout::of(value));
        } else {
            trace!("{word:#x} is not a value.");
        }
    };
    // SAFETY: the caller's promise.
    unsafe { with_stopped_isolate(print) }
}

/// Prints the JavaScript calls from the innermost frame of generated code outwards.
///
/// # Safety
/// As for [`with_stopped_isolate`], and `frame_pointer` is that frame's.
#[unsafe(no_mangle)]
unsafe extern "C" fn cutaway_stack(frame_pointer: usize) {
    let print = |vm: &mut Vm| {
        // Only a frame that has made a call has saved its place.
        let top = Frame::at(frame_pointer);
        if let Some(closure) = top.closure() {
            trace!("    at {}", vm.display_name(closure.shared()));
        }
        for frame in std::iter::successors(top.caller(), |frame| frame.caller()) {
            for call in vm.activations_in(frame) {
                trace!("    at {}", describe_call(vm, call));
            }
        }
    };
    // SAFETY: the caller's promise.
    unsafe { with_stopped_isolate(print) }
}

fn describe_call(vm: &Vm, call: StackFrame) -> String {
    let name = vm.display_name(call.function);
    let Some(place) = vm.source_place(call.function, call.offset) else { return name };
    let (line, _) = Lines::default().line_and_column(place.script, place.position);
    format!("{name} ({}:{})", place.script.name(), line + 1)
}
