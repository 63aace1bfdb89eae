//! `import()`.

use cutaway_layout::*;
use cutaway_macros::runtime;
use cutaway_vm::{Args, Js, Key, SourcePlace, Vm};

use super::load::{self, Format};
use super::{Module, Text, script_of};
use crate::promise::{Promise, jobs};
use crate::record;

heap_objects! {
    /// A call of `import()` that is under way.
    struct Request: Sequence = FixedArray {
        promise: Promise,
        referrer: Script,
        specifier: JsString,
        is_json: bool,
        /// The call's place, for the errors that the loader gives.
        caller: Option<Script>,
        position: i32,
        module: Option<Module>,
    }
}

/// <https://tc39.es/ecma262/#sec-evaluate-import-call>
#[runtime(DynamicImport)]
fn dynamic_import(vm: &mut Vm, args: Args) -> Js<Value> {
    Promise::attempt(vm, |vm, promise| {
        let request: Request = record::create(vm);
        request.set_promise(promise);
        request.set_referrer(script_of(args.at(0)));
        request.set_specifier(vm.to_string(args.at(1))?);
        let format = Format::from_attributes(&read_attributes(vm, args.at(2))?).or_else(|text| vm.type_error(text))?;
        request.set_is_json(format == Format::Json);
        if let Some(place) = vm.user_activation().and_then(|frame| vm.source_place(frame.function, frame.offset)) {
            request.set_caller(Some(place.script));
            request.set_position(place.position as i32);
        }
        let job = vm.create_native_closure(start, 0, request.value());
        jobs::enqueue_call(vm, job.value());
        Ok(())
    })
}

fn read_attributes(vm: &mut Vm, options: Value) -> Js<Vec<(Text, Text)>> {
    let with = match options.cast::<Object>() {
        Some(options) => vm.get(options, names::WITH)?,
        None if options.is_undefined() => options,
        None => return vm.type_error("The second argument of import() must be an object"),
    };
    let with = match with.cast::<Object>() {
        Some(with) => with,
        None if with.is_undefined() => return Ok(Vec::new()),
        None => return vm.type_error("The 'with' option must be an object"),
    };
    let mut attributes = Vec::new();
    vm.for_each_enumerable(
        with,
        |key| !matches!(key, Key::Name(name) if name.is::<Symbol>()),
        |vm, key, value| {
            let name = JsString::unchecked(vm.key_to_value(key));
            let mut text = |string| vm.flatten(string).units().iter().collect::<Text>();
            attributes.push(value.cast().map(|value| (text(name), text(value))));
            Ok(())
        },
    )?;
    let attributes: Option<Vec<_>> = attributes.into_iter().collect();
    attributes.map_or_else(|| vm.type_error("Import attribute values must be strings"), Ok)
}

/// ContinueDynamicImport.
fn start(vm: &mut Vm, args: Args) -> Js<Value> {
    let request = Request::unchecked(args.captured());
    let format = if request.is_json() { Format::Json } else { Format::JavaScript };
    let place = request.caller().map(|script| SourcePlace { script, position: request.position() as u32 });
    let started = load::fetch(vm, request.referrer(), &request.specifier().to_string(), format, place);
    match started.inspect(|&module| request.set_module(Some(module))).and_then(|module| module.run(vm)) {
        Ok(evaluation) => {
            let on_fulfilled = vm.create_native_closure(give_namespace, 0, request.value());
            evaluation.react(vm, on_fulfilled.value(), Value::UNDEFINED, request.promise().into());
        }
        Err(throw) => {
            let (place, error) = (vm.thrown_place(), vm.catch(throw)?);
            request.promise().reject_at(vm, error, place);
        }
    }
    Ok(Value::UNDEFINED)
}

fn give_namespace(vm: &mut Vm, args: Args) -> Js<Value> {
    let module = Request::unchecked(args.captured()).module().expect("an evaluated module has been loaded");
    module.exports(vm).map(Object::value)
}
