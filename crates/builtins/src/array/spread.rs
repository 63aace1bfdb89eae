//! `[...list]`, where the list is built in and unchanged.

use cutaway_layout::*;
use cutaway_macros::runtime;
use cutaway_vm::{Args, Js, Vm};

use crate::{collection, iteration};

#[runtime(AppendPlainList)]
fn append_plain_list(vm: &mut Vm, args: Args) -> Js<Value> {
    let (target, iterable) = (Array::unchecked(args.at(0)), args.at(1));
    if !target.shape().elements_kind().is_fast() || !vm.is_intact(Protector::NoPrototypeElements) {
        return Ok(Value::UNDEFINED);
    }
    let source = match iteration::as_plain_array(vm, iterable) {
        Some(array) => array,
        None => match collection::list_if_plain(vm, iterable)? {
            Some(list) => vm.array_from_list(list),
            None => return Ok(Value::UNDEFINED),
        },
    };
    let (start, count, source_kind) = (target.length(), source.length(), source.shape().elements_kind());
    if count > 0 {
        vm.widen_elements(*target, source_kind.packed());
        vm.reserve_elements(*target, start + count)?;
    }
    let kind = target.shape().elements_kind();
    if source_kind.is_holey() || kind.is_double() != source_kind.is_double() {
        for index in 0..count {
            let value = vm.fast_element(*source, index).unwrap_or(Value::UNDEFINED);
            vm.push_element(target, value)?;
            vm.poll()?;
        }
    } else {
        let [from, to] = [source, target].map(|array| array.elements().offset() + FixedArray::SIZE);
        match kind.is_double() {
            true => cage::copy_bytes(from, to + start * 8, count * 8),
            false => cage::copy_slots(from, to + start * 4, count),
        }
        target.set_length_value(Value::smi((start + count) as i32));
    }
    Ok(target.length_value())
}
