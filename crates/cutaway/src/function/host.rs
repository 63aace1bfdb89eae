//! The Rust side of a host function.
//!
//! Every host function has the same native body, and captures the number of the attachment that holds its closure. So
//! the heap holds nothing of the closure, which its name alone identifies.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cutaway_vm::Construction;

use super::HostFunction;
use crate::IntoJs;
use crate::convert::checked_string;
use crate::error::stop_if_ended;
use crate::raw::{Args, Closure, Js, Value, Vm};

pub(crate) struct Host {
    /// With those of its holders, as in `Point.get x`.
    pub name: String,
    length: u32,
    body: Box<dyn Fn(&mut Vm, Args) -> Js<Value> + Send>,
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

    pub fn into_function(self, vm: &mut Vm, construction: Construction) -> Js<Closure> {
        let name = checked_string(vm, self.name.rsplit('.').next().unwrap_or_default())?;
        let function = vm.create_native(name, self.length, call, construction);
        let bytes = size_of::<Host>() + size_of_val(&*self.body);
        function.set_context(Value::smi(vm.heap.attachments.add(function.value(), self, bytes)));
        Ok(function)
    }
}

#[allow(unsafe_code, reason = "counting references would take a third of a call's time")]
fn call(vm: &mut Vm, args: Args) -> Js<Value> {
    let attachment = args.captured().as_smi().expect("a host function captures its attachment");
    let body = &raw const *vm.heap.attachments.get::<Host>(attachment).body;
    // SAFETY: the call's frame keeps the function alive, and so this box, which nothing changes.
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
