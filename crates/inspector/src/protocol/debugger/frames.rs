//! The frames of a pause, and their scopes as the client shows them.

use cutaway_layout::*;
use cutaway_vm::debug::{DebugFrame, Environment, FunctionKind, ScopeKind};
use cutaway_vm::{Js, List, Property, SourcePlace, Vm, table};
use serde_json::{Value as Json, json};

use super::{PAUSE_GROUP, breakpoints};
use crate::protocol::message::{Params, Reply};
use crate::protocol::objects::{self, Argument, Manner, Remote};
use crate::protocol::scripts;

/// One entry of a scope chain.
struct Shown {
    kind: &'static str,
    /// The indices of the environment's scopes that it stands for. A function's body joins its parameters.
    parts: Vec<usize>,
}

pub fn place_of(vm: &mut Vm, frame: DebugFrame) -> SourcePlace {
    let (function, offset) = (frame.call.function, frame.call.offset);
    let place = vm.source_place(function, offset).expect("a function that is not built in has a script");
    let location = breakpoints::location_at(vm, function, offset);
    SourcePlace { position: location.map_or(place.position, |location| location.position), ..place }
}

fn numbered(vm: &mut Vm, number: usize) -> Reply<(DebugFrame, Environment)> {
    super::require_paused(vm)?;
    let frame = vm.debug_frames().nth(number).ok_or("Could not find call frame with given id")?;
    let position = place_of(vm, frame).position;
    Ok((frame, vm.frame_environment(frame, position)))
}

pub fn named_by(vm: &mut Vm, params: &Params) -> Reply<(DebugFrame, Environment)> {
    numbered(vm, params.get::<String>("callFrameId")?.parse().unwrap_or(usize::MAX))
}

fn chain(environment: &Environment, realm: Realm) -> Vec<Shown> {
    let (mut all, mut parts) = (Vec::new(), Vec::new());
    for (index, scope) in environment.scopes.iter().enumerate() {
        parts.push(index);
        let joins_next = environment.scopes.get(index + 1).is_some_and(|next| next.span.end == scope.span.end);
        let kind = match scope.kind {
            ScopeKind::Body if joins_next => continue,
            ScopeKind::Function(FunctionKind::Module) => "module",
            ScopeKind::Function(FunctionKind::Script | FunctionKind::Eval) | ScopeKind::SloppyEval => "eval",
            ScopeKind::Function(_) if scope.is_own => "local",
            ScopeKind::Function(_) | ScopeKind::Body if !scope.is_own => "closure",
            ScopeKind::Catch => "catch",
            ScopeKind::With => "with",
            _ => "block",
        };
        let parts = std::mem::take(&mut parts);
        let has_variables =
            parts.iter().flat_map(|&part| &environment.scopes[part].variables).any(|found| found.is_declared());
        all.extend((has_variables || matches!(kind, "local" | "with")).then_some(Shown { kind, parts }));
    }
    let outermost = (realm.lexicals().live() > 0).then_some("script").into_iter().chain(["global"]);
    all.extend(outermost.map(|kind| Shown { kind, parts: Vec::new() }));
    all
}

/// The variables as they are now. One whose value is not available is an accessor with no functions.
fn variables_as_object(vm: &mut Vm, environment: &Environment, shown: &Shown, realm: Realm) -> Js<Object> {
    let scopes = || shown.parts.iter().rev().map(|&part| &environment.scopes[part]);
    if let Some(object) = scopes().filter(|_| shown.kind == "with").find_map(|scope| environment.object_of(vm, scope)) {
        return Ok(object);
    } else if shown.kind == "global" {
        return Ok(realm.global());
    }
    let object = vm.create_object_with_prototype(Value::NULL);
    let add = |vm: &mut Vm, name: Name, value: Option<Value>| {
        let (getter, setter, attributes) = (Value::UNDEFINED, Value::UNDEFINED, Attributes::DEFAULT);
        let missing = Property::Accessor { getter, setter, attributes: attributes - Attributes::WRITABLE };
        vm.define_or_throw(object, name, &value.map_or(missing, |value| Property::Data { value, attributes }).into())
    };
    for entry in table::entries(realm.lexicals()).filter(|_| shown.kind == "script") {
        add(
            vm,
            Name::unchecked(entry.key()),
            Some(Cell::unchecked(entry.value()).content()).filter(|value| !value.is_hole()),
        )?;
    }
    for variable in scopes().flat_map(|scope| &scope.variables).filter(|variable| variable.is_declared()) {
        let (name, value) = (vm.intern_units(Units::Utf16(&variable.name)), environment.read(vm, variable));
        add(vm, name, value)?;
    }
    Ok(object)
}

pub fn scope_object(vm: &mut Vm, frame: usize, number: usize) -> Reply<Value> {
    let (frame, environment) = numbered(vm, frame)?;
    let realm = frame.call.function.realm();
    let shown = chain(&environment, realm).into_iter().nth(number).ok_or("Could not find scope with given number")?;
    Ok(variables_as_object(vm, &environment, &shown, realm)?.value())
}

/// The value of a function's `[[Scopes]]`.
pub fn closure_scopes(vm: &mut Vm, closure: Closure) -> Reply<Value> {
    let (environment, realm, mut all) = (vm.closure_environment(closure), closure.shared().realm(), List::new());
    for shown in chain(&environment, realm) {
        let object = variables_as_object(vm, &environment, &shown, realm)?;
        if !matches!(shown.kind, "global" | "with") {
            objects::label(vm, object, "internal#scope", &(shown.kind[..1].to_uppercase() + &shown.kind[1..]));
        }
        all.push(vm, object)?;
    }
    let (description, list) = (format!("Scopes[{}]", all.len()), vm.array_from_list(all));
    objects::label(vm, *list, "internal#scopeList", &description);
    Ok(list.value())
}

pub fn set_variable(vm: &mut Vm, params: &Params) -> Reply<()> {
    let (frame, environment) = named_by(vm, params)?;
    let (name, realm) = (params.get::<String>("variableName")?, frame.call.function.realm());
    let shown = chain(&environment, realm).into_iter().nth(params.get("scopeNumber")?);
    let (shown, value) =
        (shown.ok_or("Could not find scope with given number")?, params.get::<Argument>("newValue")?.to_value(vm)?);
    let (key, failure) = (vm.name(&name), format!("The scope has no variable '{name}' that can be set now"));
    match shown.kind {
        "script" => {
            let (cell, _) = vm.in_realm(realm, |vm| vm.global_lexical(key)).ok_or(&*failure)?;
            vm.store_cell(cell, value);
            Ok(())
        }
        "global" | "with" => {
            Ok(variables_as_object(vm, &environment, &shown, realm).and_then(|object| vm.set(object, key, value))?)
        }
        _ => {
            let mut variables = shown.parts.iter().flat_map(|&part| &environment.scopes[part].variables);
            let variable = variables.find(|variable| variable.is_declared() && variable.is_named(&name));
            variable.and_then(|variable| environment.write(vm, variable, value)).ok_or(failure.as_str().into())
        }
    }
}

fn describe(vm: &mut Vm, number: usize, frame: DebugFrame) -> Reply {
    let (function, place) = (frame.call.function, place_of(vm, frame));
    let (environment, name) = (vm.frame_environment(frame, place.position), vm.debug_name(function));
    let describe_scope = |(index, shown): (usize, Shown)| {
        let id = objects::register(vm, Remote::Scope { frame: number, number: index }, PAUSE_GROUP);
        let class = if shown.kind == "global" { "global" } else { "Object" };
        let object = json!({"type": "object", "className": class, "description": class, "objectId": id});
        let mut scope = json!({"type": shown.kind, "object": object});
        // An outer scope of `eval` code lies in another script.
        let outermost = shown.parts.last().map(|&part| &environment.scopes[part]);
        if let Some(span) = outermost.filter(|own| own.is_own || place.script.origin().is_none()).map(|own| own.span) {
            scope["startLocation"] = scripts::location(vm, SourcePlace { position: span.start, ..place });
            scope["endLocation"] = scripts::location(vm, SourcePlace { position: span.end, ..place });
        }
        if shown.kind == "local" && !name.is_empty() {
            scope["name"] = json!(name);
        }
        scope
    };
    let scopes: Json = chain(&environment, function.realm()).into_iter().enumerate().map(describe_scope).collect();
    let this = environment.this(vm);
    Ok(json!({
        "callFrameId": number.to_string(),
        "functionName": name,
        "functionLocation": scripts::function_location(vm, function),
        "location": scripts::location(vm, place),
        "url": scripts::url(vm, place.script),
        "scopeChain": scopes,
        "this": objects::wrap(vm, this, &Manner::in_group(PAUSE_GROUP, false))?,
        "canBeRestarted": false,
    }))
}

/// The protocol's `CallFrame`s, innermost first.
pub fn describe_all(vm: &mut Vm, returned: Option<Value>) -> Reply {
    vm.without_collection(|vm| {
        let frames: Vec<DebugFrame> = vm.debug_frames().collect();
        let mut all =
            frames.into_iter().enumerate().map(|(number, frame)| describe(vm, number, frame)).collect::<Reply>()?;
        if let (Some(innermost), Some(value)) = (all.get_mut(0), returned) {
            innermost["returnValue"] = objects::wrap(vm, value, &Manner::in_group(PAUSE_GROUP, true))?;
        }
        Ok(all)
    })
}
