//! `Iterator.zip` and `Iterator.zipKeyed`, up to where their iterators are open. `lazy.js` does the rest.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, List, Vm};

use super::helper::close_all;
use super::wrapper::flattenable;
use crate::iteration::{self, IteratorRecord};
use crate::options::Options;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

struct Zip {
    iterables: Object,
    mode: Mode,
    padding: Option<Object>,
    sources: Array,
    nexts: Array,
}

impl Zip {
    fn new(vm: &mut Vm, args: Args) -> Js<Zip> {
        let Some(iterables) = args.at(0).cast() else { return vm.type_error("Iterator.zip called on non-object") };
        let options = Options::new(vm, args.at(1))?;
        let modes = [("shortest", Mode::Shortest), ("longest", Mode::Longest), ("strict", Mode::Strict)];
        let mode = options.choice(vm, "mode", &modes)?;
        let padding = if mode == Mode::Longest { options.get(vm, "padding")? } else { Value::UNDEFINED };
        if !padding.is_undefined() && !padding.is_object() {
            return vm.type_error("The padding option must be an object");
        }
        Ok(Zip { iterables, mode, padding: padding.cast(), sources: vm.array_of(&[]), nexts: vm.array_of(&[]) })
    }

    fn open(&self, vm: &mut Vm, iterable: Value) -> Js<()> {
        let iterator = flattenable(vm, iterable, false)?;
        let record = IteratorRecord::direct(vm, iterator)?;
        vm.push_element(self.sources, iterator.value())?;
        vm.push_element(self.nexts, record.next)
    }

    /// Gives the padding.
    fn open_listed(&self, vm: &mut Vm) -> Js<List> {
        let outer = IteratorRecord::get(vm, self.iterables.value())?;
        while let Some(iterable) = outer.step_value(vm)? {
            if let Err(throw) = self.open(vm, iterable) {
                // The outer iterator is closed last.
                let outcome = close_all(vm, self.sources, Err(throw));
                self.sources.set_length_value(Value::ZERO);
                self.sources.set_elements(FixedArray::EMPTY.value());
                return iteration::close_if_thrown(vm, outer.iterator, outcome);
            }
        }
        let mut padding = List::new();
        let Some(iterable) = self.padding else { return Ok(padding) };
        let record = IteratorRecord::get(vm, iterable.value())?;
        while padding.len() < self.sources.length() {
            let Some(value) = record.step_value(vm)? else { return Ok(padding) };
            padding.push(vm, value)?;
        }
        iteration::close(vm, record.iterator).map(|()| padding)
    }

    /// Gives the padding.
    fn open_keyed(&self, vm: &mut Vm, keys: &mut List) -> Js<List> {
        for name in vm.own_keys(self.iterables)?.iter() {
            let key = vm.to_property_key(name)?;
            if vm.is_enumerable(self.iterables, key)? {
                let iterable = vm.get(self.iterables, key)?;
                if !iterable.is_undefined() {
                    keys.push(vm, name)?;
                    self.open(vm, iterable)?;
                }
            }
        }
        let mut padding = List::new();
        let Some(object) = self.padding else { return Ok(padding) };
        for name in keys.iter() {
            let key = vm.to_property_key(name)?;
            let value = vm.get(object, key)?;
            padding.push(vm, value)?;
        }
        Ok(padding)
    }

    fn start(self, vm: &mut Vm, padding: Js<List>, keys: Value) -> Js<Value> {
        let mut padding = padding.or_else(|throw| close_all(vm, self.sources, Err(throw)))?;
        (padding.len()..self.sources.length()).try_for_each(|_| padding.push(vm, Value::UNDEFINED))?;
        let padding = if self.mode == Mode::Longest { vm.array_from_list(padding).value() } else { Value::UNDEFINED };
        let arguments = [self.sources.value(), self.nexts.value(), (self.mode == Mode::Strict).into(), padding, keys];
        vm.call(vm.realm().intrinsic(RealmSlot::ZipIterators), Value::UNDEFINED, &arguments)
    }
}

/// <https://tc39.es/ecma262/#sec-iterator.zip>
#[builtin("Iterator.zip", length = 1)]
fn zip(vm: &mut Vm, args: Args) -> Js<Value> {
    let zip = Zip::new(vm, args)?;
    let padding = zip.open_listed(vm);
    zip.start(vm, padding, Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-iterator.zipkeyed>
#[builtin("Iterator.zipKeyed", length = 1)]
fn zip_keyed(vm: &mut Vm, args: Args) -> Js<Value> {
    let (zip, mut keys) = (Zip::new(vm, args)?, List::new());
    let padding = zip.open_keyed(vm, &mut keys);
    let keys = vm.array_from_list(keys);
    zip.start(vm, padding, keys.value())
}
