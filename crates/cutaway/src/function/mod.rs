//! Calling JavaScript's functions, and making them of Rust's closures.

pub(crate) mod host;
pub(crate) mod signature;

pub use signature::{HostFunction, This};

use crate::convert::write_all;
use crate::raw::{self, Js, Vm};
use crate::value::handle;
use crate::{Context, FromJs, IntoJs, Object, Result};
use host::Host;

/// Anything that can be called.
pub struct Function(Object);

handle!([] Function: Object; "a function", |_, value| value.is_callable());

impl Function {
    /// Makes a closure a function of the current realm. Its `name` is what follows the last dot, as in `fs.read`.
    pub fn new<Form>(cx: &mut Context, name: &str, body: impl HostFunction<Form>) -> Result<Function> {
        let host = Host::new(name.to_owned(), body);
        cx.run(|vm| host.into_function(vm, cutaway_vm::Construction::None).map(|function| Function::wrap(vm, function)))
    }

    /// Calls it with `this` undefined.
    #[inline]
    pub fn call<T: FromJs>(&self, cx: &mut Context, arguments: impl Arguments) -> Result<T> {
        self.call_on(cx, (), arguments)
    }

    #[inline]
    pub fn call_on<T: FromJs>(&self, cx: &mut Context, this: impl IntoJs, arguments: impl Arguments) -> Result<T> {
        cx.run(|vm| {
            let (callee, this) = (self.require_raw(vm)?, this.write(vm)?);
            arguments.pass(vm, callee, Some(this)).and_then(|result| T::read(vm, result))
        })
    }

    /// `new function(...arguments)`.
    pub fn construct<T: FromJs>(&self, cx: &mut Context, arguments: impl Arguments) -> Result<T> {
        cx.run(|vm| {
            let callee = self.require_raw(vm)?;
            arguments.pass(vm, callee, None).and_then(|result| T::read(vm, result))
        })
    }

    /// What `Function.prototype.toString` gives.
    pub fn source(&self, cx: &mut Context) -> Result<String> {
        cx.run(|vm| self.require_raw(vm).map(|function| vm.function_source(function).to_string()))
    }
}

/// Any number of arguments: the last parameter of a host function, or all the arguments of a call.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Rest<T>(pub Vec<T>);

/// The arguments of a call: a tuple of up to eight [`IntoJs`] values, or a [`Rest`].
pub trait Arguments {
    /// With no `this`, it constructs.
    #[doc(hidden)]
    fn pass(self, vm: &mut Vm, callee: raw::Value, this: Option<raw::Value>) -> Js<raw::Value>;
}

impl<T: IntoJs> Arguments for Rest<T> {
    fn pass(self, vm: &mut Vm, callee: raw::Value, this: Option<raw::Value>) -> Js<raw::Value> {
        let list = write_all(vm, self.0.into_iter())?;
        match this {
            Some(this) => vm.call_with_list(callee, this, list),
            None => vm.construct_with_list(callee, list, callee).map(raw::Object::value),
        }
    }
}

#[inline(always)]
fn pass(vm: &mut Vm, callee: raw::Value, this: Option<raw::Value>, values: &[raw::Value]) -> Js<raw::Value> {
    match this {
        Some(this) => vm.call(callee, this, values),
        None => vm.construct(callee, values, callee).map(raw::Object::value),
    }
}

/// Expands a macro for each number of arguments, with a type and a variable for each.
macro_rules! for_each_arity {
    ($expand:ident) => {
        for_each_arity!($expand; A a B b C c D d E e F f G g H h);
    };
    ($expand:ident; $($first:ident $first_name:ident $($rest:ident)*)?) => {
        $expand!($($first $first_name $($rest)*)?);
        $(for_each_arity!($expand; $($rest)*);)?
    };
}
pub(crate) use for_each_arity;

macro_rules! tuple {
    ($($type:ident $name:ident)*) => {
        impl<$($type: IntoJs),*> Arguments for ($($type,)*) {
            #[inline]
            fn pass(self, vm: &mut Vm, callee: raw::Value, this: Option<raw::Value>) -> Js<raw::Value> {
                let ($($name,)*) = self;
                $(let $name = $name.write(vm)?;)*
                pass(vm, callee, this, &[$($name),*])
            }
        }
    };
}

for_each_arity!(tuple);
