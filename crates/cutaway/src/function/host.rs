//! The Rust side of a host function.
//!
//! Every host function has the same native body, and captures the number of the attachment that holds its closure. So
//! the heap holds nothing of the closure, which its name alone identifies.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cutaway_vm::Construction;

use super::HostFunction;
use crate::IntoJs;
use crate::convert::checked_string;
use crate::error::stop_if_ended;
use crate::raw::{Args, Closure, Js, Value, Vm};

type NativeBody = dyn Fn(&mut Vm, Args) -> Js<Value> + Send;

pub(crate) struct Host {
    /// With those of its holders, as in `Point.get x`.
    pub name: String,
    length: u32,
    body: Box<NativeBody>,
}

impl Host {
    pub fn new<Form, Body: HostFunction<Form>>(name: String, body: Body) -> Host {
        Host::from_native(name, Body::LENGTH, move |vm, args| {
            let output = body.call(vm, args)?;
            stop_if_ended(vm).and_then(|()| output.write(vm))
        })
    }

    pub fn from_native(name: String, length: u32, body: impl Fn(&mut Vm, Args) -> Js<Value> + Send + 'static) -> Host {
        Host { name, length, body: Box::new(body) }
    }

    /// One from a snapshot.
    pub fn restored(name: String) -> Host {
        Host::from_native(name.clone(), 0, move |vm, args| {
            let successor = vm.extension::<Successors>().0.get(&name).copied().flatten();
            match successor {
                Some(handle) => call_body(vm, Closure::unchecked(vm.roots.handles[handle]).context(), args),
                None => vm.type_error(format_args!("The host has not defined {name} again since the snapshot")),
            }
        })
    }

    pub fn into_function(self, vm: &mut Vm, construction: Construction) -> Js<Closure> {
        let name = checked_string(vm, self.name.rsplit('.').next().unwrap_or_default())?;
        let function = vm.create_native(name, self.length, call, construction);
        if let Some(None) = vm.extension::<Successors>().0.get(&self.name) {
            let handle = vm.roots.handles.insert(function.value());
            vm.extension::<Successors>().0.insert(self.name.clone(), Some(handle));
        }
        let bytes = size_of::<Host>() + size_of_val(&*self.body);
        function.set_context(Value::smi(vm.heap.attachments.add(function.value(), self, bytes)));
        Ok(function)
    }
}

/// For the name of each host function of a snapshot, the handle of the first function that has been made with it since.
#[derive(Default)]
struct Successors(HashMap<String, Option<usize>>);

pub(crate) fn await_successors(vm: &mut Vm, names: Vec<String>) {
    vm.extension::<Successors>().0.extend(names.into_iter().map(|name| (name, None)));
}

fn call(vm: &mut Vm, args: Args) -> Js<Value> {
    call_body(vm, args.captured(), args)
}

#[allow(unsafe_code, reason = "sharing the closure would need it to be `Sync`, and cost two atomic steps a call")]
#[inline(always)]
fn call_body(vm: &mut Vm, captured: Value, args: Args) -> Js<Value> {
    let attachment = captured.as_smi().expect("a host function captures its attachment");
    let body = &raw const *vm.heap.attachments.get::<Host>(attachment).body;
    // SAFETY: the call's frame or a handle keeps the function alive, and so this box, which nothing changes.
    let result = unsafe { (*body)(vm, args) }?;
    stop_if_ended(vm).map(|()| result)
}

impl Drop for Host {
    fn drop(&mut self) {
        let body = std::mem::replace(&mut self.body, Box::new(|_, _| Ok(Value::UNDEFINED)));
        contain(|| drop(body));
    }
}

/// Runs the host's code during a collection, which no panic may cut short. The panic hook has reported it.
pub(crate) fn contain(work: impl FnOnce()) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(work)) {
        std::mem::forget(payload);
    }
}
