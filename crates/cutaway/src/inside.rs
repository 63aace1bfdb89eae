//! Looking into a running engine: its heap byte by byte, its calls into Rust, and what keeps its program slow.
//!
//! These show addresses, so do not give them to scripts that you do not trust.

pub use cutaway_inspector::heap::HeapSnapshot;
pub use cutaway_inspector::{Finding, Kind as FindingKind, Location, Report};
use cutaway_vm::inside::{Layout, columns};
use cutaway_vm::{Construction, NativeFn};

use crate::Result;
use crate::convert::checked_string;
pub use crate::profiling::{
    Numbers, Profile, on_debugger_statement, start_profiling, stop_profiling, write_heap_snapshot,
};
use crate::raw::*;

/// The most that one result of `find` is taken to need of the heap.
const HOLDER_BYTES: usize = 1 << 20;
const MAX_PATH_LENGTH: u32 = u16::MAX as u32;

/// An object with the functions `layout`, `find`, `at`, `memoryUsage` and `writeHeapSnapshot`, which the shell calls
/// `Cutaway`. The last can write any file.
pub fn heap_viewer(cx: &mut crate::Context) -> Result<crate::Object> {
    let functions: [(&str, u32, NativeFn); 5] = [
        ("layout", 1, layout),
        ("find", 1, find),
        ("at", 1, at),
        ("memoryUsage", 0, memory_usage),
        ("writeHeapSnapshot", 1, snapshot_to_file),
    ];
    cx.run(|vm| {
        let viewer = vm.create_object();
        for (name, length, body) in functions {
            let name = vm.name(name);
            let function = vm.create_native(JsString::unchecked(name.value()), length, body, Construction::None);
            vm.add_property(viewer, name, function, Attributes::DEFAULT);
        }
        Ok(crate::Object::wrap(vm, viewer))
    })
}

/// Gives the current realm a global that is made when it is first looked up. Every realm must give a name the same `make`.
///
/// # Panics
/// That look-up panics if `make` fails. So it may only create objects and functions, and define their properties.
pub fn defer_global(
    cx: &mut crate::Context,
    name: &'static str,
    make: fn(&mut crate::Context) -> Result<crate::Object>,
) -> Result<()> {
    cx.run(|vm| {
        vm.defer_global(name, move |vm| {
            let made = make(crate::Context::of(vm)).ok().and_then(|made| made.to_raw(vm)?.cast());
            made.expect("making a deferred global cannot fail")
        });
        Ok(())
    })
}

/// A function that frees all that is dead, which the shell calls `gc`. A host function's own frames could keep some.
pub fn collector(cx: &mut crate::Context) -> Result<crate::Function> {
    fn collect(vm: &mut Vm, _: Args) -> Js<Value> {
        vm.collect_all_garbage();
        Ok(Value::UNDEFINED)
    }
    cx.run(|vm| {
        let name = checked_string(vm, "gc")?;
        let function = vm.create_native(name, 0, collect, Construction::None);
        Ok(crate::Function::wrap(vm, function))
    })
}

/// A table that shows the value, if it is a result of one of those functions.
pub fn table_of(cx: &mut crate::Context, value: &crate::Value) -> Result<Option<String>> {
    cx.run(|vm| {
        let (key, object) = (table_key(vm), value.require_raw(vm)?.cast());
        Ok(object.and_then(|object| vm.get_private(object, key)?.cast::<JsString>()).map(|text| text.to_string()))
    })
}

/// A table of how often generated code has called Rust. [`Options::runtime_call_stats`](crate::Options) adds the names.
pub fn runtime_call_stats(cx: &mut crate::Context) -> String {
    cx.vm().runtime_call_stats()
}

/// Ends the recording that [`Options::explain`](crate::Options) started, if it did, and reports on it.
pub fn explain(cx: &mut crate::Context) -> Option<Report<'_>> {
    cx.vm().finish_recording().map(Report::new)
}

/// The private name under which a result keeps its table.
fn table_key(vm: &mut Vm) -> Name {
    crate::private::name_for::<Layout>(vm, "<table>")
}

fn with_table(vm: &mut Vm, result: Object, table: &str) -> Js<Value> {
    let (key, text) = (table_key(vm), checked_string(vm, table)?);
    vm.set_private(result, key, text.into());
    Ok(result.value())
}

fn record(vm: &mut Vm, properties: &[(&str, Value)]) -> Object {
    let object = vm.create_object_for(properties.len() as u32);
    for &(name, value) in properties {
        let name = vm.name(name);
        vm.add_property(object, name, value, Attributes::DEFAULT);
    }
    object
}

fn address_value(vm: &mut Vm, address: Option<usize>) -> Value {
    address.map_or(Value::NULL, |address| vm.integer(address as u64))
}

fn layout_object(vm: &mut Vm, layout: &Layout) -> Js<Value> {
    let mut fields = List::new();
    for field in &layout.fields {
        let properties = [
            ("name", vm.string(&field.name).value()),
            ("offset", vm.number(field.offset)),
            ("word", vm.number(field.word)),
            ("meaning", vm.string(&field.meaning).value()),
            ("target", address_value(vm, field.target)),
        ];
        let field = record(vm, &properties);
        fields.push(vm, field)?;
    }
    let properties = [
        ("kind", vm.string(&layout.kind).value()),
        ("word", vm.number(layout.word)),
        ("address", address_value(vm, layout.address)),
        ("size", vm.number(layout.size)),
        ("fields", vm.array_from_list(fields).value()),
    ];
    let result = record(vm, &properties);
    with_table(vm, result, &layout.to_string())
}

/// Collects first and not during `work`, so that the addresses in its result are true when it returns.
fn holding_still(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Js<Value>) -> Js<Value> {
    vm.collect_if_due(0);
    vm.release_dropped_handles();
    vm.without_collection(work)
}

fn layout(vm: &mut Vm, args: Args) -> Js<Value> {
    holding_still(vm, |vm| layout_object(vm, &Layout::of(args.at(0))))
}

fn at(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(address) = args.at(0).as_number().filter(|address| address.fract() == 0.0) else {
        return vm.type_error("Cutaway.at takes an address, as a whole number");
    };
    let found = vm.layout_at(address as usize);
    found.map_or(Ok(Value::NULL), |found| vm.without_collection(|vm| layout_object(vm, &found)))
}

fn find(vm: &mut Vm, args: Args) -> Js<Value> {
    holding_still(vm, |vm| {
        let (mut found, mut rows) = (List::new(), vec![["address", "name", "path"].map(String::from)]);
        for holder in vm.find_holders(args.at(0)) {
            vm.reserve(HOLDER_BYTES)?;
            let properties = [
                ("address", address_value(vm, Some(holder.address))),
                ("name", vm.string(&holder.name).value()),
                ("path", checked_string(vm, &holder.path)?.into()),
            ];
            let slot = record(vm, &properties);
            found.push(vm, slot)?;
            rows.push([format!("{:#x}", holder.address), holder.name, holder.path]);
        }
        let result = vm.array_from_list(found);
        with_table(vm, *result, &columns(&rows))
    })
}

fn memory_usage(vm: &mut Vm, _: Args) -> Js<Value> {
    let usage = crate::Context::of(vm).memory_usage();
    let figures = [
        ("heapUsed", usage.heap_used),
        ("heapTotal", usage.heap_total),
        ("external", usage.external),
        ("code", usage.code),
    ];
    let properties = figures.map(|(name, bytes)| (name, vm.integer(bytes as u64)));
    let result = record(vm, &properties);
    with_table(vm, result, &columns(&figures.map(|(name, bytes)| [name.to_owned(), format!("{bytes:>10} bytes")])))
}

fn snapshot_to_file(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(path) = args.at(0).cast::<JsString>().filter(|path| (1..=MAX_PATH_LENGTH).contains(&path.length())) else {
        return vm.type_error("Cutaway.writeHeapSnapshot takes the path of a file");
    };
    let option = vm.name("exposeNumericValues");
    let shows_numbers =
        args.at(1).cast().map(|options| vm.get(options, option)).transpose()?.is_some_and(Value::is_truthy);
    let numbers = if shows_numbers { Numbers::WithValues } else { Numbers::WithoutValues };
    let written = crate::profiling::write_to_file(vm, path.to_string().as_ref(), numbers)?;
    written.map(|()| path.value()).or_else(|error| error.throw(vm))
}
