//! `JSON`.

mod error;
mod parse;
mod revive;
mod scan;
mod stringify;

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Form, Integrity, Js, Vm};

use crate::install::{define_tag, global_namespace};

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let object = global_namespace(vm, "JSON");
    define_tag(vm, object, "JSON");
    Ok(())
}

/// The value of a JSON text.
pub(crate) fn parse_text(vm: &mut Vm, text: JsString) -> Js<Value> {
    parse::parse(vm, text, false).map(|(value, _)| value)
}

/// The holder of the outermost value, for a reviver or a replacer.
fn root_holder(vm: &mut Vm, value: Value) -> Object {
    let holder = vm.create_object();
    vm.add_property(holder, Name::unchecked(Value::EMPTY_STRING), value, Attributes::DEFAULT);
    holder
}

/// <https://tc39.es/ecma262/#sec-json.parse>
#[builtin("JSON.parse", length = 2)]
fn parse(vm: &mut Vm, args: Args) -> Js<Value> {
    let (text, reviver) = (vm.to_string(args.at(0))?, args.at(1));
    if !reviver.is_callable() {
        return parse_text(vm, text);
    }
    let (value, record) = parse::parse(vm, text, true)?;
    let holder = root_holder(vm, value);
    revive::internalize(vm, reviver, holder, JsString::EMPTY, record)
}

/// <https://tc39.es/ecma262/#sec-json.stringify>
#[builtin("JSON.stringify", length = 3)]
fn stringify(vm: &mut Vm, args: Args) -> Js<Value> {
    stringify::stringify(vm, args.at(0), args.at(1), args.at(2))
}

/// <https://tc39.es/proposal-json-parse-with-source/#sec-json.rawjson>
#[builtin("JSON.rawJSON", length = 1)]
fn raw_json(vm: &mut Vm, args: Args) -> Js<Value> {
    let string = vm.to_string(args.at(0))?;
    let flat = vm.flatten(string);
    let is_misplaced = |unit: Option<u16>| unit.is_none_or(|unit| b"\t\n\r []{}".map(u16::from).contains(&unit));
    if is_misplaced(flat.units().iter().next()) || is_misplaced(flat.units().iter().next_back()) {
        return vm.syntax_error("Invalid value for JSON.rawJSON");
    }
    parse_text(vm, string)?;
    let shape = vm.shape_for(Form::of::<Object>().kind(Kind::RawJson).fields(1), Value::NULL);
    let object: Object = vm.create(shape);
    vm.add_property(object, names::RAW_JSON, string, Attributes::DEFAULT);
    vm.set_integrity(object, Integrity::Frozen)?;
    Ok(object.into())
}

/// <https://tc39.es/proposal-json-parse-with-source/#sec-json.israwjson>
#[builtin("JSON.isRawJSON", length = 1)]
fn is_raw_json(_: &mut Vm, args: Args) -> Js<Value> {
    Ok((args.at(0).kind() == Kind::RawJson).into())
}
