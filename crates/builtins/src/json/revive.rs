//! Passing each parsed value through a reviver, with the source text of those that have not been changed.

use cutaway_layout::*;
use cutaway_vm::table::{self, Keys};
use cutaway_vm::{Js, List, Vm};

/// The specification's JSON Parse Record: a value, then its source text, its elements' records or a table of its
/// properties' records.
#[derive(Clone, Copy)]
pub(super) struct Record(FixedArray);

impl Record {
    /// Zero stands for no record.
    pub fn from_value(value: Value) -> Option<Record> {
        value.cast().map(Record)
    }

    pub fn of_primitive(vm: &mut Vm, value: Value, source: JsString) -> Value {
        vm.fixed_array_of(&[value, source.value()]).into()
    }

    /// The elements' records are on the list from `start` on.
    pub fn of_array(vm: &mut Vm, array: Array, records: List, start: u32) -> Value {
        let elements = vm.fixed_array(records.len() - start, Value::ZERO);
        elements.copy_from(0, records.store(), start, elements.length());
        vm.fixed_array_of(&[array.value(), elements.value()]).into()
    }

    /// From `start` on, each key in `members` is followed by its value, whose record is at the same index.
    pub fn of_object(vm: &mut Vm, object: Object, members: List, records: List, start: u32) -> Value {
        let mut entries = vm.create_table(0);
        for index in (start..members.len()).step_by(2).rev() {
            if table::find_word(entries, members.get(index)).is_none() && !table::is_full(entries) {
                entries = vm.table_add(entries, Keys::Words, members.get(index), records.get(index + 1), Value::ZERO);
            }
        }
        vm.fixed_array_of(&[object.value(), entries.value()]).into()
    }

    fn details(self) -> Value {
        self.0.get(1)
    }

    fn element(self, index: u64) -> Option<Record> {
        let elements = self.details().cast::<FixedArray>().filter(|elements| index < elements.length().into())?;
        Record::from_value(elements.get(index as u32))
    }

    fn property(self, name: Name) -> Option<Record> {
        Record::from_value(table::find_word(self.details().cast()?, name)?.value())
    }
}

/// <https://tc39.es/proposal-json-parse-with-source/#sec-internalizejsonproperty>
pub(super) fn internalize(
    vm: &mut Vm,
    reviver: Value,
    holder: Object,
    name: JsString,
    record: Option<Record>,
) -> Js<Value> {
    vm.check_stack()?;
    let key = vm.string_key(name);
    let (value, context) = (vm.get(holder, key)?, vm.create_object());
    let record = record.filter(|record| vm.same_value(record.0.get(0), value));
    if let Some(source) = record.map(Record::details).filter(|details| details.is_string()) {
        vm.add_property(context, names::SOURCE, source, Attributes::DEFAULT);
    }
    match value.cast::<Object>() {
        Some(array) if vm.is_array(value)? => {
            for index in 0..vm.length_of_array_like(array)? {
                let name = vm.number_to_string(index as f64);
                revise(vm, reviver, array, name, record.and_then(|record| record.element(index)))?;
            }
        }
        Some(object) => {
            for name in vm.enumerable_keys(object)?.iter().map(JsString::unchecked) {
                let record = record.and_then(|record| record.property(vm.intern(name)));
                revise(vm, reviver, object, name, record)?;
            }
        }
        None => {}
    }
    vm.call(reviver, holder.value(), &[name.value(), value, context.value()])
}

fn revise(vm: &mut Vm, reviver: Value, holder: Object, name: JsString, record: Option<Record>) -> Js<bool> {
    let revived = internalize(vm, reviver, holder, name, record)?;
    let key = vm.string_key(name);
    if revived.is_undefined() { vm.delete(holder, key) } else { vm.try_create_data_property(holder, key, revived) }
}
