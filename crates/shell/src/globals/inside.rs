//! The `Cutaway` object, which reads the heap.

use cutaway::Handle;
use cutaway::internals::vm::List;
use cutaway::internals::vm::inside::{Layout, columns};

use super::define_namespace;
use crate::prelude::*;

/// The private name under which a result keeps its table.
#[derive(Default)]
struct TableKey(Option<Handle>);

pub fn install(vm: &mut Vm, global: Object) {
    let functions: [super::Function; 4] =
        [("layout", 1, layout), ("find", 1, find), ("at", 1, at), ("memoryUsage", 0, memory_usage)];
    define_namespace(vm, global, "Cutaway", &functions);
}

fn table_key(vm: &mut Vm) -> Js<Name> {
    if let Some(handle) = vm.extension::<TableKey>().0.clone() {
        return handle.get(vm).map(Name::unchecked);
    }
    let description = vm.string("<table>");
    let key = vm.create_symbol(description.value(), Symbol::PRIVATE);
    vm.extension::<TableKey>().0 = Some(Handle::new(vm, key.value()));
    Ok(*key)
}

/// How the REPL shows a value, if it is one of this object's results.
pub fn table_of(vm: &mut Vm, value: Value) -> Js<Option<String>> {
    let key = table_key(vm)?;
    Ok(value.cast().and_then(|object| vm.get_private(object, key)?.cast::<JsString>()).map(|text| text.to_string()))
}

fn with_table(vm: &mut Vm, result: Object, table: &str) -> Js<Value> {
    let (key, text) = (table_key(vm)?, checked_string(vm, table)?);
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
            vm.reserve(1 << 20)?;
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
    let external = vm.heap.attachments.young_bytes() + vm.heap.attachments.old_bytes();
    let figures = [
        ("heapUsed", vm.heap.used_bytes() - external),
        ("heapTotal", vm.heap.committed_bytes()),
        ("external", external),
        ("code", vm.code_bytes()),
    ];
    let properties = figures.map(|(name, bytes)| (name, vm.integer(bytes as u64)));
    let result = record(vm, &properties);
    with_table(vm, result, &columns(&figures.map(|(name, bytes)| [name.to_owned(), format!("{bytes:>10} bytes")])))
}
