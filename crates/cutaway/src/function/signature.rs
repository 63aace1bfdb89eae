//! The forms that a host function may have, and how its parameters are filled.

use super::{Rest, for_each_arity};
use crate::class::receiver;
use crate::convert::read_all;
use crate::raw::{Args, Js, Vm};
use crate::{Class, Context, FromJs, IntoJs};

/// A closure that scripts can call. Its result is [`IntoJs`], so it throws by returning an `Err`.
///
/// It may first take `&mut Context`, or as a method of a [`Class`] `&T` or `&mut T`. Up to eight parameters follow:
///
/// | parameter | takes |
/// |---|---|
/// | any [`FromJs`] | the next argument, which is `undefined` if it is missing; use `Option` to allow that |
/// | [`Rest<T>`] | all the remaining arguments |
/// | [`This<T>`] | the receiver |
///
/// A panic in it ends the script, and goes on from the host's call that started the script.
///
/// ```
/// use cutaway::{Context, Engine, Error, Function, Rest};
///
/// let mut engine = Engine::new()?;
/// engine.define("sum", |Rest(numbers): Rest<f64>| numbers.iter().sum::<f64>())?;
/// engine.define("retry", |cx: &mut Context, attempt: Function, times: Option<u32>| {
///     (0..times.unwrap_or(3)).find_map(|turn| attempt.call::<f64>(cx, (turn,)).ok()).ok_or(Error::new("gave up"))
/// })?;
/// assert_eq!(engine.eval::<f64>("retry(turn => { if (turn < 2) throw turn; return sum(turn, 10, 30) })")?, 42.0);
/// # Ok::<(), Error>(())
/// ```
///
/// The engine may move to another thread, so the closure must be `Send`:
///
/// ```compile_fail,E0277
/// let calls = std::rc::Rc::new(std::cell::Cell::new(0));
/// cutaway::Engine::new().unwrap().define("count", move || calls.set(calls.get() + 1));
/// ```
///
/// A handle that it captures stays alive as long as the closure does, even if only a cycle through that handle holds the
/// closure. State that may point back belongs in a [`Class`].
pub trait HostFunction<Form>: Callable<Form, Output: IntoJs> {}

impl<Form, Body: Callable<Form, Output: IntoJs>> HostFunction<Form> for Body {}

/// The `this` of a call, as a parameter of a host function.
#[derive(Clone, Copy, Debug)]
pub struct This<T>(pub T);

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a host function",
    note = "write out the type of each parameter, and see `cutaway::HostFunction` for those that are allowed"
)]
pub trait Callable<Form>: Send + 'static {
    type Output;
    /// The number of arguments that it needs.
    const LENGTH: u32;

    fn call(&self, vm: &mut Vm, args: Args) -> Js<Self::Output>;
}

pub trait Parameter: Sized {
    /// Its share of [`Callable::LENGTH`].
    const LENGTH: u32 = 0;

    fn take(vm: &mut Vm, args: Args, next: &mut usize) -> Js<Self>;
}

impl<T: FromJs> Parameter for T {
    const LENGTH: u32 = !T::IS_OPTIONAL as u32;

    #[inline]
    fn take(vm: &mut Vm, args: Args, next: &mut usize) -> Js<T> {
        *next += 1;
        T::read(vm, args.at(*next - 1))
    }
}

impl<T: FromJs> Parameter for Rest<T> {
    fn take(vm: &mut Vm, args: Args, next: &mut usize) -> Js<Rest<T>> {
        read_all(vm, args.from(std::mem::replace(next, args.len()))).map(Rest)
    }
}

impl<T: FromJs> Parameter for This<T> {
    fn take(vm: &mut Vm, args: Args, _: &mut usize) -> Js<This<T>> {
        T::read(vm, args.this()).map(This)
    }
}

/// Implements [`Callable`] for the closures that take `$first`, which is found after the other arguments are converted.
macro_rules! callable {
    ([$($generics:tt)*] $form:ty $(, $first:ty, |$vm:ident, $args:pat_param| $find:expr)?; $($type:ident $name:ident)*) => {
        impl<Body, Output, $($type: Parameter,)* $($generics)*> Callable<($form, $($type,)*)> for Body
        where
            Body: Fn($($first,)? $($type),*) -> Output + Send + 'static,
        {
            type Output = Output;
            const LENGTH: u32 = 0 $(+ $type::LENGTH)*;

            #[inline]
            fn call(&self, _vm: &mut Vm, _args: Args) -> Js<Output> {
                let _next = &mut 0;
                $(let $name = $type::take(_vm, _args, _next)?;)*
                $(let ($vm, $args) = (_vm, _args);)?
                Ok(self($($find,)? $($name),*))
            }
        }
    };
}

/// The forms of closure, by what comes before their parameters.
pub struct Plain;
pub struct WithContext;
pub struct WithReceiver<T>(T);
pub struct WithMutableReceiver<T>(T);

macro_rules! callables {
    ($($parameters:tt)*) => {
        callable!([] Plain; $($parameters)*);
        callable!([] WithContext, &mut Context, |vm, _| Context::of(vm); $($parameters)*);
        callable!([T: Class] WithReceiver<T>, &T, |vm, args| receiver(vm, args)?; $($parameters)*);
        callable!([T: Class] WithMutableReceiver<T>, &mut T, |vm, args| receiver(vm, args)?; $($parameters)*);
    };
}

for_each_arity!(callables);
