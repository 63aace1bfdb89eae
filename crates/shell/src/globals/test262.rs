//! `$262`, as <https://github.com/tc39/test262/blob/main/INTERPRETING.md> describes it.

use super::{d8, define, define_namespace, run_script};
use crate::prelude::*;

pub fn install(vm: &mut Vm, global: Object) {
    let host = define_namespace(
        vm,
        global,
        "$262",
        &[("createRealm", 0, create_realm), ("evalScript", 1, eval_script), ("gc", 0, d8::gc)],
    );
    define(vm, host, "global", global);
}

fn create_realm(vm: &mut Vm, _: Args) -> Js<Value> {
    let (realm, name) = (super::create_realm(vm)?, vm.name("$262"));
    vm.get(realm.global(), name)
}

fn eval_script(vm: &mut Vm, args: Args) -> Js<Value> {
    let source = vm.to_string(args.at(0))?;
    run_script(vm, "evalScript", source)
}
