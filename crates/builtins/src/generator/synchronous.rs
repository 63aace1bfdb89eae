//! The methods of generators.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::{Mode, is_finished_for, resume};

/// <https://tc39.es/ecma262/#sec-generator.prototype.next>
#[builtin("%GeneratorPrototype%.next", length = 1, intrinsic = GeneratorNext)]
fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    step(vm, args, Mode::Next)
}

/// <https://tc39.es/ecma262/#sec-generator.prototype.return>
#[builtin("%GeneratorPrototype%.return", length = 1)]
fn finish(vm: &mut Vm, args: Args) -> Js<Value> {
    step(vm, args, Mode::Return)
}

/// <https://tc39.es/ecma262/#sec-generator.prototype.throw>
#[builtin("%GeneratorPrototype%.throw", length = 1)]
fn throw(vm: &mut Vm, args: Args) -> Js<Value> {
    step(vm, args, Mode::Throw)
}

#[inline]
fn step(vm: &mut Vm, args: Args, mode: Mode) -> Js<Value> {
    if args.this().kind() != Kind::Generator {
        return vm.incompatible_receiver(&format!("[Generator].prototype.{}", mode.method()), args.this());
    }
    let (generator, input) = (Generator::unchecked(args.this()), args.at(0));
    match mode {
        _ if generator.state() == Generator::RUNNING => vm.type_error("Generator is already running"),
        _ if !is_finished_for(generator, mode) => resume(vm, generator, mode, input),
        Mode::Next => Ok(vm.create_iterator_result(Value::UNDEFINED, true).value()),
        Mode::Return => Ok(vm.create_iterator_result(input, true).value()),
        Mode::Throw => vm.throw(input),
    }
}
