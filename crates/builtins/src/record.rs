//! The specification's records, in the heap.
//!
//! Declare one with `heap_objects!`, as a `Sequence` of the kind `FixedArray` whose fields are all tagged.

use cutaway_layout::{FixedArray, HeapType, Value};
use cutaway_vm::Vm;

/// Its fields are zero.
#[inline]
pub(crate) fn create<T: HeapType>(vm: &mut Vm) -> T {
    T::unchecked(vm.fixed_array((T::SIZE - FixedArray::SIZE) / size_of::<Value>() as u32, Value::ZERO).value())
}
