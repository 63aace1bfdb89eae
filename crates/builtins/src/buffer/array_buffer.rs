//! `ArrayBuffer` and `SharedArrayBuffer`.

use cutaway_layout::*;
use cutaway_macros::{builtin, native};
use cutaway_vm::buffer::{byte_length, is_detached, is_resizable, is_shared};
use cutaway_vm::{Args, Js, Vm};

use crate::function::require_new;

const INVALID_LENGTH: &str = "Invalid array buffer length";

/// One of the two classes of buffer.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    ArrayBuffer,
    SharedArrayBuffer,
}

pub(super) fn detached<T>(vm: &mut Vm, method: impl std::fmt::Display) -> Js<T> {
    vm.type_error(format_args!("Cannot perform {method} on a detached ArrayBuffer"))
}

impl Class {
    fn is_shared(self) -> bool {
        self == Class::SharedArrayBuffer
    }

    fn method_name(self, method: &str) -> String {
        format!("{}ArrayBuffer.prototype.{method}", if self.is_shared() { "Shared" } else { "" })
    }

    /// The constructor and the prototype.
    fn slots(self) -> (RealmSlot, RealmSlot) {
        match self {
            Class::ArrayBuffer => (RealmSlot::ArrayBufferConstructor, RealmSlot::ArrayBufferPrototype),
            Class::SharedArrayBuffer => {
                (RealmSlot::SharedArrayBufferConstructor, RealmSlot::SharedArrayBufferPrototype)
            }
        }
    }

    fn instance(self, vm: &mut Vm, value: Value, method: &str) -> Js<ArrayBuffer> {
        let buffer = value.cast().filter(|&buffer| is_shared(buffer) == self.is_shared());
        buffer.map_or_else(|| vm.incompatible_receiver(&self.method_name(method), value), Ok)
    }

    fn attached(self, vm: &mut Vm, value: Value, method: &str) -> Js<ArrayBuffer> {
        let buffer = self.instance(vm, value, method)?;
        if is_detached(buffer) { detached(vm, self.method_name(method)) } else { Ok(buffer) }
    }

    fn construct(self, vm: &mut Vm, args: Args) -> Js<Value> {
        let new_target = require_new(vm, args)?;
        let length = vm.to_index(args.at(0), INVALID_LENGTH)?;
        let option = args.at(1).cast().map(|options| vm.get(options, names::MAX_BYTE_LENGTH)).transpose()?;
        let message = "Invalid array buffer max length";
        let max_length = option.filter(|max| !max.is_undefined()).map(|max| vm.to_index(max, message)).transpose()?;
        if max_length.is_some_and(|max| length > max) {
            return vm.range_error(message);
        }
        let prototype = vm.prototype_from_constructor(new_target, self.slots().1)?;
        Ok(vm.create_buffer(prototype, length, max_length, self.is_shared())?.value())
    }

    fn slice(self, vm: &mut Vm, args: Args) -> Js<Value> {
        let source = self.attached(vm, args.this(), "slice")?;
        let length = byte_length(source);
        let start = vm.to_relative_index(args.at(0), length, 0)?;
        let count = vm.to_relative_index(args.at(1), length, length)?.saturating_sub(start);
        let constructor = vm.species_constructor(*source, vm.realm().intrinsic(self.slots().0))?;
        let argument = vm.integer(count);
        let made = vm.construct(constructor, &[argument], constructor)?;
        let copy = self.attached(vm, made.value(), "slice")?;
        if copy == source || (self.is_shared() && copy.data() == source.data()) {
            return vm.type_error("ArrayBuffer subclass returned this from species constructor");
        }
        if byte_length(copy) < count {
            return vm.type_error("ArrayBuffer subclass returned an ArrayBuffer that is too short");
        }
        self.attached(vm, source.value(), "slice")?;
        vm.buffer_span(copy).move_bytes(vm.buffer_span(source).part(start, count));
        Ok(copy.value())
    }

    fn resize(self, vm: &mut Vm, args: Args, method: &str) -> Js<Value> {
        if !is_resizable(self.instance(vm, args.this(), method)?) {
            return vm.incompatible_receiver(&self.method_name(method), args.this());
        }
        let length = vm.to_index(args.at(0), INVALID_LENGTH)?;
        let buffer = self.attached(vm, args.this(), method)?;
        if !vm.resize_buffer(buffer, length)? {
            return vm.range_error(format_args!("{}: Invalid length parameter", self.method_name(method)));
        }
        Ok(Value::UNDEFINED)
    }
}

/// <https://tc39.es/ecma262/#sec-arraybuffer-length>
#[builtin("ArrayBuffer", length = 1, slot = ArrayBufferConstructor, prototype = ArrayBufferPrototype)]
fn array_buffer(vm: &mut Vm, args: Args) -> Js<Value> {
    Class::ArrayBuffer.construct(vm, args)
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.isview>
#[builtin("ArrayBuffer.isView", length = 1)]
fn is_view(_: &mut Vm, args: Args) -> Js<Value> {
    Ok(args.at(0).is::<View>().into())
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.bytelength>
#[builtin("get ArrayBuffer.prototype.byteLength")]
fn get_byte_length(vm: &mut Vm, args: Args) -> Js<Value> {
    Class::ArrayBuffer.instance(vm, args.this(), "byteLength").map(|buffer| vm.integer(byte_length(buffer)))
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.maxbytelength>
#[builtin("get ArrayBuffer.prototype.maxByteLength")]
fn get_max_byte_length(vm: &mut Vm, args: Args) -> Js<Value> {
    Class::ArrayBuffer.instance(vm, args.this(), "maxByteLength").map(|buffer| vm.integer(buffer.max_byte_length()))
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.resizable>
#[builtin("get ArrayBuffer.prototype.resizable")]
fn get_resizable(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(is_resizable(Class::ArrayBuffer.instance(vm, args.this(), "resizable")?).into())
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.detached>
#[builtin("get ArrayBuffer.prototype.detached")]
fn get_detached(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(is_detached(Class::ArrayBuffer.instance(vm, args.this(), "detached")?).into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.slice>
#[builtin("ArrayBuffer.prototype.slice", length = 2)]
fn slice(vm: &mut Vm, args: Args) -> Js<Value> {
    Class::ArrayBuffer.slice(vm, args)
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.resize>
#[builtin("ArrayBuffer.prototype.resize", length = 1)]
fn resize(vm: &mut Vm, args: Args) -> Js<Value> {
    Class::ArrayBuffer.resize(vm, args, "resize")
}

/// <https://tc39.es/ecma262/#sec-arraybuffercopyanddetach>
fn copy_and_detach(vm: &mut Vm, args: Args, method: &str, stays_resizable: bool) -> Js<Value> {
    let buffer = Class::ArrayBuffer.instance(vm, args.this(), method)?;
    let length = if args.at(0).is_undefined() { byte_length(buffer) } else { vm.to_index(args.at(0), INVALID_LENGTH)? };
    Class::ArrayBuffer.attached(vm, args.this(), method)?;
    let max_length = (stays_resizable && is_resizable(buffer)).then(|| buffer.max_byte_length());
    if max_length.is_some_and(|max| length > max) {
        return vm.range_error(INVALID_LENGTH);
    }
    Ok(vm.transfer_buffer(buffer, length, max_length)?.value())
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.transfer>
#[builtin("ArrayBuffer.prototype.transfer")]
fn transfer(vm: &mut Vm, args: Args) -> Js<Value> {
    copy_and_detach(vm, args, "transfer", true)
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.transfertofixedlength>
#[builtin("ArrayBuffer.prototype.transferToFixedLength")]
fn transfer_to_fixed_length(vm: &mut Vm, args: Args) -> Js<Value> {
    copy_and_detach(vm, args, "transferToFixedLength", false)
}

#[native("ArrayBufferDetach")]
fn detach(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(buffer) = args.at(0).cast().filter(|&buffer| !is_shared(buffer)) else {
        return vm.type_error("Only an ArrayBuffer can be detached");
    };
    vm.detach_buffer(buffer);
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-sharedarraybuffer-length>
#[builtin("SharedArrayBuffer", length = 1, slot = SharedArrayBufferConstructor, prototype = SharedArrayBufferPrototype)]
fn shared_array_buffer(vm: &mut Vm, args: Args) -> Js<Value> {
    Class::SharedArrayBuffer.construct(vm, args)
}

/// <https://tc39.es/ecma262/#sec-get-sharedarraybuffer.prototype.bytelength>
#[builtin("get SharedArrayBuffer.prototype.byteLength")]
fn get_shared_byte_length(vm: &mut Vm, args: Args) -> Js<Value> {
    Class::SharedArrayBuffer.instance(vm, args.this(), "byteLength").map(|buffer| vm.integer(byte_length(buffer)))
}

/// <https://tc39.es/ecma262/#sec-get-sharedarraybuffer.prototype.maxbytelength>
#[builtin("get SharedArrayBuffer.prototype.maxByteLength")]
fn get_shared_max_byte_length(vm: &mut Vm, args: Args) -> Js<Value> {
    let buffer = Class::SharedArrayBuffer.instance(vm, args.this(), "maxByteLength")?;
    Ok(vm.integer(buffer.max_byte_length()))
}

/// <https://tc39.es/ecma262/#sec-get-sharedarraybuffer.prototype.growable>
#[builtin("get SharedArrayBuffer.prototype.growable")]
fn get_growable(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(is_resizable(Class::SharedArrayBuffer.instance(vm, args.this(), "growable")?).into())
}

/// <https://tc39.es/ecma262/#sec-sharedarraybuffer.prototype.slice>
#[builtin("SharedArrayBuffer.prototype.slice", length = 2)]
fn slice_shared(vm: &mut Vm, args: Args) -> Js<Value> {
    Class::SharedArrayBuffer.slice(vm, args)
}

/// <https://tc39.es/ecma262/#sec-sharedarraybuffer.prototype.grow>
#[builtin("SharedArrayBuffer.prototype.grow", length = 1)]
fn grow(vm: &mut Vm, args: Args) -> Js<Value> {
    Class::SharedArrayBuffer.resize(vm, args, "grow")
}
