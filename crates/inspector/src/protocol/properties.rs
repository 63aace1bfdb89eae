//! `Runtime.getProperties`: an object's properties, its private fields and its internal slots. No trap or getter of the
//! program's runs.

use std::collections::HashSet;

use cutaway_builtins::promise::Promise;
use cutaway_layout::*;
use cutaway_vm::{Js, Key, List, Property, Vm, table};
use serde_json::{Value as Json, json};

use super::message::{Params, Reply};
use super::objects::{self, Manner};
use super::{debugger, preview, scripts};

/// A longer list of entries would only stall the client.
const MAX_ENTRIES: u32 = 100_000;

pub fn own_keys(vm: &mut Vm, object: Object, has_indices: bool) -> Js<List> {
    match object.kind() {
        Kind::Proxy => Ok(List::new()),
        kind if has_indices || matches!(kind, Kind::Namespace | Kind::Global) => vm.own_keys(object),
        _ => vm.own_names(object, false),
    }
}

/// `None` too for an export whose declaration has not run.
pub fn own_property(vm: &mut Vm, object: Object, key: Key) -> Js<Option<Property>> {
    let property = vm.get_own_property(object, key);
    vm.completion(property).map(|found| found.unwrap_or_default())
}

/// What a built-in getter such as `size` gives, which is shown in its place.
pub fn built_in_value(vm: &mut Vm, object: Object, key: Key, getter: Value) -> Js<Option<Value>> {
    let is_built_in = getter.cast::<Closure>().is_some_and(|getter| getter.shared().has(FunctionFlags::BUILTIN));
    let is_shown = is_built_in && key != vm.key("__proto__");
    if is_shown { objects::quietly(vm, |vm| vm.call(getter, object.value(), &[])) } else { Ok(None) }
}

pub fn key_text(vm: &mut Vm, key: Key) -> String {
    match key {
        Key::Index(index) => index.to_string(),
        Key::Name(name) => name.as_string().map_or_else(|| vm.describe(name.value()), |text| text.to_string()),
    }
}

pub fn get(vm: &mut Vm, params: &Params) -> Reply {
    let (value, group) = objects::find(vm, &params.get::<String>("objectId")?)?;
    let object = value.cast::<Object>().ok_or("Value with given id is not an object")?;
    let manner = Manner::in_group(&group, params.has_flag("generatePreview"));
    let only_accessors = params.has_flag("accessorPropertiesOnly");
    let is_made_up = objects::label_of(vm, object).is_some();
    let chain = prototype_chain(Some(object));
    let (mut listed, mut seen) = (Vec::new(), HashSet::new());
    for holder in chain.take(if params.has_flag("ownProperties") || is_made_up { 1 } else { usize::MAX }) {
        for name in own_keys(vm, holder, !params.has_flag("nonIndexedPropertiesOnly"))?.iter() {
            let key = vm.to_property_key(name)?;
            let Some(property) = own_property(vm, holder, key)? else { continue };
            let is_new = seen.insert((key_text(vm, key), name.cast::<Symbol>().map(|symbol| symbol.word())));
            if is_new && (!only_accessors || matches!(property, Property::Accessor { .. })) {
                let mut descriptor = describe(vm, object, key, property, &manner)?;
                descriptor["isOwn"] = (holder == object).into();
                listed.push(descriptor);
            }
        }
    }
    let mut reply = json!({"result": listed});
    if !only_accessors && !is_made_up {
        reply["privateProperties"] = named_values(vm, |vm, visit| visit_private_fields(vm, object, visit), &manner)?;
        reply["internalProperties"] = internal_properties(vm, object, &manner)?;
    }
    Ok(reply)
}

fn describe(vm: &mut Vm, object: Object, key: Key, property: Property, manner: &Manner) -> Reply {
    let mut descriptor = json!({
        "name": key_text(vm, key),
        "configurable": property.is(Attributes::CONFIGURABLE),
        "enumerable": property.is(Attributes::ENUMERABLE),
    });
    if let Key::Name(name) = key
        && name.is::<Symbol>()
    {
        descriptor["symbol"] = objects::wrap(vm, name.value(), manner)?;
    }
    let (value, is_writable) = match property {
        Property::Data { value, .. } => (value, property.is(Attributes::WRITABLE)),
        // This stands for a variable whose value is not available.
        Property::Accessor { getter, setter, .. } if getter.is_undefined() && setter.is_undefined() => {
            return Ok(descriptor);
        }
        Property::Accessor { getter, setter, .. } => match built_in_value(vm, object, key, getter)? {
            Some(value) => (value, !setter.is_undefined()),
            None => {
                descriptor["get"] = objects::wrap(vm, getter, manner)?;
                descriptor["set"] = objects::wrap(vm, setter, manner)?;
                return Ok(descriptor);
            }
        },
    };
    descriptor["value"] = objects::wrap(vm, value, manner)?;
    descriptor["writable"] = is_writable.into();
    Ok(descriptor)
}

/// Is given each name with its value.
pub type Visit<'a> = &'a mut dyn FnMut(&mut Vm, &str, Value) -> Reply<()>;

fn named_values(vm: &mut Vm, source: impl FnOnce(&mut Vm, Visit) -> Reply<()>, manner: &Manner) -> Reply {
    let mut all = Vec::new();
    source(vm, &mut |vm, name, value| {
        objects::wrap(vm, value, manner).map(|value| all.push(json!({"name": name, "value": value})))
    })?;
    Ok(all.into())
}

pub fn visit_private_fields(vm: &mut Vm, object: Object, visit: Visit) -> Reply<()> {
    for name in vm.own_names(object, true)?.iter().map(Name::unchecked) {
        let text = name.to_string();
        if let Some(value) = vm.get_private(object, name).filter(|_| text.starts_with('#')) {
            visit(vm, &text, value)?;
        }
    }
    Ok(())
}

/// The internal slots that are shown in previews too.
pub fn visit_slots(vm: &mut Vm, object: Object, visit: Visit) -> Reply<()> {
    let value = object.value();
    let mut visit_text = |vm: &mut Vm, name, text| {
        let text = vm.string(text).value();
        visit(vm, name, text)
    };
    match object.kind() {
        Kind::Wrapper => visit(vm, "[[PrimitiveValue]]", Wrapper::unchecked(value).primitive()),
        Kind::Promise => {
            let (state, result) = match Promise::unchecked(value).outcome() {
                None => ("pending", Value::UNDEFINED),
                Some(Ok(result)) => ("fulfilled", result),
                Some(Err(reason)) => ("rejected", reason),
            };
            visit_text(vm, "[[PromiseState]]", state).and_then(|()| visit(vm, "[[PromiseResult]]", result))
        }
        Kind::Generator | Kind::AsyncGenerator => match Generator::unchecked(value).state() {
            Generator::RUNNING => visit_text(vm, "[[GeneratorState]]", "running"),
            Generator::FINISHED => visit_text(vm, "[[GeneratorState]]", "closed"),
            _ => visit_text(vm, "[[GeneratorState]]", "suspended"),
        },
        _ => Ok(()),
    }
}

/// Up to `limit` of what a collection or an iterator over one holds, each as its key, or the hole, and then its value.
pub fn entries(vm: &mut Vm, object: Object, limit: u32) -> Js<Option<List>> {
    let mut all = List::new();
    let mut push = |vm: &mut Vm, is_keyed: bool, (first, second): (Value, Value)| {
        (if is_keyed { [first, second] } else { [Value::HOLE, first] })
            .into_iter()
            .try_for_each(|part| all.push(vm, part))
    };
    match object.kind() {
        kind @ (Kind::Map | Kind::Set) => {
            for entry in table::entries(Collection::unchecked(object.value()).table()).take(limit as usize) {
                push(vm, kind == Kind::Map, (entry.key(), entry.value()))?;
            }
        }
        kind @ (Kind::WeakMap | Kind::WeakSet) => {
            let mut pairs = cutaway_builtins::weak_entries(object).take(limit as usize);
            pairs.try_for_each(|pair| push(vm, kind == Kind::WeakMap, pair))?;
        }
        Kind::MapIterator | Kind::SetIterator => {
            let (items, _, is_keyed) = cutaway_builtins::preview_iterator(vm, object, limit)?;
            for item in items.iter() {
                let pair = if is_keyed { (vm.get_value(item, 0)?, vm.get_value(item, 1)?) } else { (item, item) };
                push(vm, is_keyed, pair)?;
            }
        }
        _ => return Ok(None),
    }
    Ok(Some(all))
}

fn entry_objects(vm: &mut Vm, entries: List) -> Reply<Value> {
    let mut all = List::new();
    for index in (0..entries.len()).step_by(2) {
        let (entry, mut parts) = (vm.create_object_with_prototype(Value::NULL), Vec::new());
        for (name, part) in [("key", entries.get(index)), ("value", entries.get(index + 1))] {
            if !part.is_hole() {
                let name = vm.name(name);
                vm.add_property(entry, name, part, Attributes::DEFAULT);
                parts.push(preview::brief(vm, part)?);
            }
        }
        let description = if parts.len() == 2 { format!("{{{}}}", parts.join(" => ")) } else { parts.concat() };
        objects::label(vm, entry, "internal#entry", &description);
        all.push(vm, entry)?;
    }
    let array = vm.array_from_list(all);
    vm.set_new_array_prototype(array, Value::NULL);
    Ok(array.value())
}

fn internal_properties(vm: &mut Vm, object: Object, manner: &Manner) -> Reply {
    let closure = object.cast::<Closure>().filter(|closure| !closure.shared().has(FunctionFlags::BUILTIN));
    let source = |vm: &mut Vm, visit: Visit| {
        visit_slots(vm, object, visit)?;
        if let Some(proxy) = object.cast::<Proxy>() {
            let parts = [proxy.handler(), proxy.target(), (proxy.target() == Value::NULL).into()];
            let mut named = ["[[Handler]]", "[[Target]]", "[[IsRevoked]]"].into_iter().zip(parts);
            return named.try_for_each(|(name, part)| visit(vm, name, part));
        }
        if let Some(bound) = object.cast::<BoundFunction>() {
            let arguments =
                bound.arguments().iter().try_fold(List::new(), |mut all, one| all.push(vm, one).map(|()| all));
            let parts = [bound.target().value(), bound.receiver(), vm.array_from_list(arguments?).value()];
            let mut named = ["[[TargetFunction]]", "[[BoundThis]]", "[[BoundArgs]]"].into_iter().zip(parts);
            named.try_for_each(|(name, part)| visit(vm, name, part))?;
        }
        if let Some(entries) = entries(vm, object, MAX_ENTRIES)? {
            entry_objects(vm, entries).and_then(|entries| visit(vm, "[[Entries]]", entries))?;
        }
        object.direct_prototype().map_or(Ok(()), |prototype| visit(vm, "[[Prototype]]", prototype.value()))?;
        let scopes = closure.map(|closure| debugger::frames::closure_scopes(vm, closure)).transpose()?;
        scopes.map_or(Ok(()), |scopes| visit(vm, "[[Scopes]]", scopes))
    };
    let mut all = named_values(vm, source, manner)?;
    if let (Some(location), Json::Array(all)) =
        (closure.and_then(|closure| scripts::function_location(vm, closure.shared())), &mut all)
    {
        let value =
            json!({"type": "object", "subtype": "internal#location", "value": location, "description": "Object"});
        all.insert(0, json!({"name": "[[FunctionLocation]]", "value": value}));
    }
    Ok(all)
}
