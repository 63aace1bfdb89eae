//! Rust structs as JavaScript classes.

mod members;
mod trace;

use std::any::Any;
use std::marker::PhantomData;

use cutaway_vm::Form;
pub use members::Members;
pub use trace::{Trace, Tracer};

use crate::convert::writes;
use crate::function::host::contain;
use crate::raw::{self, Args, FixedArray, Js, Object as RawObject, PrototypedClosure, Vm};
use crate::value::handle;
use crate::{Attributes, Context, Function, IntoJs, Object, Result, private};

/// A Rust type whose values are the instances of a JavaScript class. Converting one to JavaScript makes an instance,
/// which owns it, and drops it when it is collected.
///
/// ```
/// use cutaway::{Class, Context, Engine, Function, Instance, Members, This, Tracer};
///
/// #[derive(Default)]
/// struct Emitter {
///     listeners: Vec<Function>,
/// }
///
/// impl Class for Emitter {
///     const NAME: &str = "Emitter";
///
///     fn define(class: &mut Members<Self>) {
///         class.constructor(Emitter::default);
///         class.getter("size", |this: &Self| this.listeners.len());
///         class.method("on", |this: &mut Self, listener: Function| this.listeners.push(listener));
///         // A listener may call `on`, so the borrow ends before any of them runs.
///         class.method("emit", |cx: &mut Context, This(this): This<Instance<Self>>, event: String| {
///             let listeners = this.borrow_mut(cx)?.listeners.clone();
///             listeners.iter().try_for_each(|listener| listener.call::<()>(cx, (&event,)))
///         });
///     }
///
///     fn trace(&mut self, tracer: &mut Tracer) {
///         tracer.visit(&mut self.listeners);
///     }
/// }
///
/// let mut engine = Engine::new()?;
/// engine.define_class::<Emitter>()?;
/// let script = "let heard, bell = new Emitter(); bell.on(event => heard = event + bell.size); bell.emit('ding'); heard";
/// assert_eq!(engine.eval::<String>(script)?, "ding1");
/// # Ok::<(), cutaway::Error>(())
/// ```
pub trait Class: Send + Sized + 'static {
    const NAME: &str;

    /// Lists the constructor and the methods. It is called once for each realm that uses the class.
    fn define(class: &mut Members<Self>);

    /// Visits the handles that the value owns, so that a cycle through them can be collected. One that is left out
    /// stays valid, and merely keeps its object alive. Those that are visited cannot be used after [`Drop`] begins.
    fn trace(&mut self, _tracer: &mut Tracer) {}

    /// The bytes that the value owns outside itself. They count toward the heap limit.
    fn owned_bytes(&self) -> usize {
        0
    }
}

raw::heap_objects! {
    struct HostObject: RawObject = Host {
        /// The attachment, which is a [`Payload`].
        payload: i32,
        /// The values of the payload's handles, while those are parked.
        parked: Option<FixedArray>,
        is_awake: bool,
    }
}

/// A [`Class`], whichever it is.
trait Data: Any + Send {
    fn trace(&mut self, tracer: &mut Tracer);
    fn bytes(&self) -> usize;
    fn name(&self) -> &'static str;
}

impl<T: Class> Data for T {
    fn trace(&mut self, tracer: &mut Tracer) {
        Class::trace(self, tracer);
    }

    fn bytes(&self) -> usize {
        size_of::<Payload>() + size_of::<T>() + self.owned_bytes()
    }

    fn name(&self) -> &'static str {
        T::NAME
    }
}

/// The name of the class, if this is the attachment of an instance.
pub(crate) fn name_of(attachment: &dyn Any) -> Option<&'static str> {
    attachment.downcast_ref::<Payload>().map(|payload| payload.data.name())
}

struct Payload {
    data: Box<dyn Data>,
    /// Marks the handles that were parked last.
    stamp: u64,
}

/// Takes the place of data that is being dropped.
struct Gone;

impl Class for Gone {
    const NAME: &str = "";

    fn define(_: &mut Members<Gone>) {}
}

impl Drop for Payload {
    fn drop(&mut self) {
        let data = std::mem::replace(&mut self.data, Box::new(Gone));
        contain(|| drop(data));
    }
}

/// That of the current realm, whose global object keeps it.
fn constructor<T: Class>(vm: &mut Vm) -> Js<PrototypedClosure> {
    let (key, global) = (private::name_for::<T>(vm, T::NAME), vm.realm().global());
    if let Some(known) = vm.get_private(global, key) {
        return Ok(PrototypedClosure::unchecked(known));
    }
    Members::<T>::install(vm).inspect(|constructor| vm.set_private(global, key, constructor.value()))
}

fn instantiate(vm: &mut Vm, prototype: raw::Value, data: Box<dyn Data>) -> Js<raw::Value> {
    let bytes = data.bytes();
    vm.collect_if_due(bytes);
    vm.reserve(bytes)?;
    let shape = vm.shape_for(Form::of::<HostObject>().fields(2), prototype);
    let object: HostObject = vm.create(shape);
    object.set_payload(vm.heap.attachments.add(object.value(), Payload { data, stamp: 0 }, bytes));
    trace::wake(vm, object);
    Ok(object.value())
}

fn is_instance<T: Class>(vm: &Vm, value: raw::Value) -> bool {
    let data = |object: HostObject| &*vm.heap.attachments.get::<Payload>(object.payload()).data as &dyn Any;
    value.cast().is_some_and(|object| data(object).is::<T>())
}

/// The instance is awake, and of this class.
fn data_of<T: Class>(vm: &mut Vm, payload: i32) -> &mut T {
    let data: &mut dyn Any = &mut *vm.heap.attachments.get_mut::<Payload>(payload).data;
    data.downcast_mut().expect("an instance keeps its class")
}

/// The data of a method's `this`.
pub(crate) fn receiver<T: Class>(vm: &mut Vm, args: Args) -> Js<&mut T> {
    if !is_instance::<T>(vm, args.this()) {
        return vm.incompatible_receiver(&args.callee().shared().name().to_string(), args.this());
    }
    let payload = trace::wake(vm, HostObject::unchecked(args.this()));
    Ok(data_of(vm, payload))
}

impl<T: Class> IntoJs for T {
    writes!(|self, vm| constructor::<T>(vm).and_then(|class| instantiate(vm, class.prototype(), Box::new(self))));
}

/// An object that owns a `T`.
pub struct Instance<T>(Object, PhantomData<fn() -> T>);

handle!([T: Class] Instance<T>: Object, PhantomData;
    format_args!("an instance of {}", T::NAME), |vm, value| is_instance::<T>(vm, value));

impl<T: Class> Instance<T> {
    pub fn new(cx: &mut Context, data: T) -> Result<Instance<T>> {
        cx.convert(data)
    }

    /// No JavaScript can run while the data is borrowed, so no two borrows ever meet:
    ///
    /// ```compile_fail,E0499
    /// fn misuse<T: cutaway::Class>(cx: &mut cutaway::Context, instance: cutaway::Instance<T>) {
    ///     let data = instance.borrow_mut(cx).unwrap();
    ///     cx.eval::<()>("instance.reset()").unwrap();
    ///     data.owned_bytes();
    /// }
    /// ```
    pub fn borrow_mut<'cx>(&self, cx: &'cx mut Context) -> Result<&'cx mut T> {
        let payload = cx.vm().enter(|vm| self.to_raw(vm).map(|object| trace::wake(vm, HostObject::unchecked(object))));
        Ok(data_of(cx.vm(), payload.ok_or_else(|| self.misuse())?))
    }
}

impl Context {
    /// The constructor of a class in the current realm.
    pub fn class<T: Class>(&mut self) -> Result<Function> {
        self.run(|vm| constructor::<T>(vm).map(|constructor| Function::wrap(vm, constructor)))
    }

    /// Makes the constructor of a class a global.
    pub fn define_class<T: Class>(&mut self) -> Result<()> {
        let constructor = self.class::<T>()?;
        self.globals().define(self, T::NAME, constructor, Attributes::HIDDEN)
    }
}
