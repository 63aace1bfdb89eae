//! d8's `Realm`. Realms are numbered from zero, the first being the one that the shell made.

use cutaway::Handle;

use super::{define_accessor, define_namespace, run_script};
use crate::prelude::*;

#[derive(Default)]
struct Realms {
    /// `None` for one that has been disposed of.
    all: Vec<Option<Handle>>,
    shared: Option<Handle>,
}

pub fn install(vm: &mut Vm, global: Object) -> Js<()> {
    if vm.extension::<Realms>().all.is_empty() {
        add(vm, vm.realm());
    }
    let namespace = define_namespace(
        vm,
        global,
        "Realm",
        &[
            ("create", 0, create),
            ("createAllowCrossRealmAccess", 0, create),
            ("current", 0, current),
            ("global", 1, |vm, args| Ok(find(vm, args)?.1.global().value())),
            ("eval", 2, eval),
            ("dispose", 1, dispose),
        ],
    );
    define_accessor(vm, namespace, "shared", shared, Some(set_shared))
}

fn add(vm: &mut Vm, realm: Realm) -> Value {
    let handle = Handle::new(vm, realm.value());
    let all = &mut vm.extension::<Realms>().all;
    all.push(Some(handle));
    Value::smi(all.len() as i32 - 1)
}

fn realm_at(vm: &mut Vm, index: usize) -> Option<Realm> {
    vm.extension::<Realms>().all.get(index)?.clone()?.get(vm).ok().map(Realm::unchecked)
}

/// The realm that the first argument numbers.
fn find(vm: &mut Vm, args: Args) -> Js<(usize, Realm)> {
    let index = args.at(0).as_number().filter(|&index| index >= 0.0).map(|index| index as usize);
    index
        .and_then(|index| Some((index, realm_at(vm, index)?)))
        .map_or_else(|| vm.plain_error("Invalid realm index"), Ok)
}

fn create(vm: &mut Vm, _: Args) -> Js<Value> {
    super::create_realm(vm).map(|realm| add(vm, realm))
}

/// The realm of the caller.
fn current(vm: &mut Vm, _: Args) -> Js<Value> {
    let realm = vm.user_activation().map_or_else(|| vm.realm(), |frame| frame.function.realm());
    let index = (0..vm.extension::<Realms>().all.len()).find(|&index| realm_at(vm, index) == Some(realm));
    Ok(index.map_or(Value::UNDEFINED, |index| Value::smi(index as i32)))
}

fn eval(vm: &mut Vm, args: Args) -> Js<Value> {
    let (realm, source) = (find(vm, args)?.1, vm.to_string(args.at(1))?);
    vm.in_realm(realm, |vm| run_script(vm, "(d8)", source))
}

fn dispose(vm: &mut Vm, args: Args) -> Js<Value> {
    let (index, realm) = find(vm, args)?;
    if index == 0 || realm == vm.realm() {
        return vm.plain_error("Invalid realm index");
    }
    vm.extension::<Realms>().all[index] = None;
    Ok(Value::UNDEFINED)
}

fn shared(vm: &mut Vm, _: Args) -> Js<Value> {
    vm.extension::<Realms>().shared.clone().map_or(Ok(Value::UNDEFINED), |handle| handle.get(vm))
}

fn set_shared(vm: &mut Vm, args: Args) -> Js<Value> {
    vm.extension::<Realms>().shared = Some(Handle::new(vm, args.at(0)));
    Ok(Value::UNDEFINED)
}
