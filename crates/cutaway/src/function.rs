//! Rust closures as JavaScript functions.

use std::sync::Arc;

use cutaway_layout::{Closure, JsString, Value};
use cutaway_vm::{Args, Construction, Js, Vm};

use crate::{FromJs, IntoJs};

/// A closure of up to six [`FromJs`] parameters whose result is [`IntoJs`]. A missing argument is `undefined`.
pub trait HostFunction<Parameters>: sealed::Callable<Parameters> {}
impl<Parameters, F: sealed::Callable<Parameters>> HostFunction<Parameters> for F {}

mod sealed {
    use super::*;

    pub trait Callable<Parameters>: Send + Sync + 'static {
        const LENGTH: u32;

        fn call(&self, vm: &mut Vm, args: Args) -> Js<Value>;
    }
}

macro_rules! callables {
    ($($length:literal: $($parameter:ident $index:literal)*;)*) => {$(
        impl<Body, Output: IntoJs, $($parameter: FromJs),*> sealed::Callable<($($parameter,)*)> for Body
        where
            Body: Fn($($parameter),*) -> Output + Send + Sync + 'static,
        {
            const LENGTH: u32 = $length;

            fn call(&self, vm: &mut Vm, _args: Args) -> Js<Value> {
                self($($parameter::read(vm, _args.at($index))?),*).write(vm)
            }
        }
    )*};
}

callables! {
    0: ;
    1: A 0;
    2: A 0 B 1;
    3: A 0 B 1 C 2;
    4: A 0 B 1 C 2 D 3;
    5: A 0 B 1 C 2 D 3 E 4;
    6: A 0 B 1 C 2 D 3 E 4 F 5;
}

pub(crate) fn create<Parameters, F: HostFunction<Parameters>>(vm: &mut Vm, name: JsString, body: F) -> Closure {
    let function = vm.create_native(name, F::LENGTH, call::<Parameters, F>, Construction::None);
    function.set_context(Value::smi(vm.heap.attachments.add(function.value(), Arc::new(body), size_of::<F>())));
    function
}

fn call<Parameters, F: HostFunction<Parameters>>(vm: &mut Vm, args: Args) -> Js<Value> {
    let attachment = args.captured().as_smi().expect("a host function captures its attachment");
    let body = vm.heap.attachments.get::<Arc<F>>(attachment).clone();
    body.call(vm, args)
}
