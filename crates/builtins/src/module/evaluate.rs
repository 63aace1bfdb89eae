//! Evaluating a linked graph, with its cycles and top-level `await`.
//!
//! This follows <https://tc39.es/ecma262/#sec-moduleevaluation>.

use cutaway_layout::*;
use cutaway_vm::{Args, Js, List, SourcePlace, Vm};

use super::{EVALUATED, EVALUATING, EVALUATING_ASYNC, LINKED, Module};
use crate::promise::Promise;
use crate::promise::rejections::birthplace;

/// The last [`Module::async_order`] that was given out.
#[derive(Default)]
struct AsyncCount(i32);

/// A depth-first walk that finds cycles as Tarjan's algorithm does.
struct Walk {
    stack: List,
    next_index: i32,
}

impl Module {
    fn has_failed(self) -> bool {
        !self.error().is_hole()
    }

    fn error_place(self) -> Option<SourcePlace> {
        self.error_script().map(|script| SourcePlace { script, position: self.error_position() as u32 })
    }

    fn check_not_failed(self, vm: &mut Vm) -> Js<()> {
        if self.has_failed() { vm.throw_at(self.error(), self.error_place()) } else { Ok(()) }
    }

    fn has_top_level_await(self, vm: &Vm) -> bool {
        self.interface(vm).record.has_top_level_await
    }

    fn parents(self) -> impl DoubleEndedIterator<Item = Module> {
        self.async_parents().into_iter().flat_map(|array| {
            FixedArray::unchecked(array.elements()).iter().take(array.length() as usize).map(Module::unchecked)
        })
    }

    fn succeed(self, vm: &mut Vm) {
        self.set_status(EVALUATED);
        self.set_async_order(0);
        self.promise().inspect(|promise| promise.fulfill(vm, Value::UNDEFINED));
    }

    fn fail(self, vm: &mut Vm, error: Value, place: Option<SourcePlace>) {
        self.set_status(EVALUATED);
        self.set_async_order(0);
        self.set_error(error);
        self.set_error_script(place.map(|place| place.script));
        self.set_error_position(place.map_or(0, |place| place.position as i32));
        self.promise().inspect(|promise| promise.reject_at(vm, error, place));
    }
}

/// The specification's Evaluate.
pub(super) fn start(vm: &mut Vm, module: Module) -> Js<Promise> {
    let module = module.cycle_root().unwrap_or(module);
    if let Some(promise) = module.promise() {
        return Ok(promise);
    }
    let (promise, mut walk) = (Promise::new(vm), Walk { stack: List::new(), next_index: 0 });
    match walk.visit(vm, module) {
        Ok(()) if module.async_order() == 0 => promise.fulfill(vm, Value::UNDEFINED),
        Ok(()) => {}
        Err(throw) => {
            // A script that was ended threw nothing, but its modules must not look as if they are still running.
            let (place, error) = (vm.thrown_place(), vm.catch(throw));
            let reason = error.as_ref().map_or(Value::UNDEFINED, |&error| error);
            walk.stack.iter().for_each(|member| Module::unchecked(member).fail(vm, reason, place));
            promise.reject_at(vm, error?, place);
        }
    }
    module.set_promise(Some(promise));
    Ok(promise)
}

impl Walk {
    /// InnerModuleEvaluation.
    fn visit(&mut self, vm: &mut Vm, module: Module) -> Js<()> {
        if module.status() != LINKED {
            return module.check_not_failed(vm);
        }
        vm.check_stack()?;
        self.stack.push(vm, module)?;
        let index = self.next_index;
        self.next_index += 1;
        module.set_status(EVALUATING);
        module.set_ancestor_index(index);
        for required in module.requested().iter().map(Module::unchecked) {
            self.visit(vm, required)?;
            depend(vm, module, required)?;
        }
        if module.pending_dependencies() > 0 || module.has_top_level_await(vm) {
            let count = vm.extension::<AsyncCount>();
            count.0 += 1;
            module.set_async_order(count.0);
        }
        if module.pending_dependencies() == 0 {
            execute(vm, module)?;
        }
        while module.ancestor_index() == index && module.status() == EVALUATING {
            let member = Module::unchecked(self.stack.pop().expect("a module that is evaluating is on the stack"));
            member.set_status(if member.async_order() == 0 { EVALUATED } else { EVALUATING_ASYNC });
            member.set_cycle_root(Some(module));
        }
        Ok(())
    }
}

/// Notes that `required`, which has been visited, is in a cycle with `module` or has yet to finish.
fn depend(vm: &mut Vm, module: Module, required: Module) -> Js<()> {
    let awaited = required.cycle_root().unwrap_or(required);
    if required.status() == EVALUATING {
        module.set_ancestor_index(module.ancestor_index().min(required.ancestor_index()));
    }
    awaited.check_not_failed(vm)?;
    if awaited.async_order() == 0 {
        return Ok(());
    }
    module.set_pending_dependencies(module.pending_dependencies() + 1);
    let parents = awaited.async_parents().unwrap_or_else(|| vm.array_of(&[]));
    awaited.set_async_parents(Some(parents));
    vm.push_element(parents, module.value())
}

/// ExecuteModule, or ExecuteAsyncModule.
fn execute(vm: &mut Vm, module: Module) -> Js<()> {
    let result = vm.call(module.function(), Value::UNDEFINED, &[])?;
    if module.has_top_level_await(vm) {
        Promise::unchecked(result).react_natively(vm, [on_fulfilled, on_rejected], module.value());
    }
    Ok(())
}

/// AsyncModuleExecutionFulfilled.
fn on_fulfilled(vm: &mut Vm, args: Args) -> Js<Value> {
    let module = Module::unchecked(args.captured());
    if module.status() == EVALUATED {
        return Ok(Value::UNDEFINED);
    }
    module.succeed(vm);
    let ready = available_ancestors(vm, module)?;
    let mut order: Vec<u32> = (0..ready.len()).collect();
    order.sort_by_key(|&index| Module::unchecked(ready.get(index)).async_order());
    for next in order.into_iter().map(|index| Module::unchecked(ready.get(index))) {
        if next.status() == EVALUATED {
            continue;
        }
        match execute(vm, next) {
            Ok(()) if next.has_top_level_await(vm) => {}
            Ok(()) => next.succeed(vm),
            Err(throw) => {
                let (place, error) = (vm.thrown_place(), vm.catch(throw)?);
                fail_with_ancestors(vm, next, error, place)?;
            }
        }
    }
    Ok(Value::UNDEFINED)
}

/// GatherAvailableAncestors.
fn available_ancestors(vm: &mut Vm, module: Module) -> Js<List> {
    let (mut ready, mut finishing) = (List::new(), List::new());
    finishing.push(vm, module)?;
    while let Some(finished) = finishing.pop().map(Module::unchecked) {
        for parent in finished.parents().filter(|&parent| !parent.cycle_root().unwrap_or(parent).has_failed()) {
            parent.set_pending_dependencies(parent.pending_dependencies() - 1);
            if parent.pending_dependencies() == 0 {
                ready.push(vm, parent)?;
                if !parent.has_top_level_await(vm) {
                    finishing.push(vm, parent)?;
                }
            }
        }
    }
    Ok(ready)
}

fn on_rejected(vm: &mut Vm, args: Args) -> Js<Value> {
    let place = birthplace(vm, args.at(0));
    fail_with_ancestors(vm, Module::unchecked(args.captured()), args.at(0), place).map(|()| Value::UNDEFINED)
}

/// AsyncModuleExecutionRejected.
fn fail_with_ancestors(vm: &mut Vm, module: Module, error: Value, place: Option<SourcePlace>) -> Js<()> {
    let mut pending = List::new();
    pending.push(vm, module)?;
    while let Some(next) = pending.pop().map(Module::unchecked) {
        if next.status() != EVALUATED {
            next.fail(vm, error, place);
            next.parents().rev().try_for_each(|parent| pending.push(vm, parent))?;
        }
    }
    Ok(())
}
