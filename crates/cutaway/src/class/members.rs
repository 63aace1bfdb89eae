//! A class's constructor and methods.

use std::marker::PhantomData;

use cutaway_vm::{Construction, PropertyDescriptor};

use super::{Class, Instance, instantiate};
use crate::error::stop_if_ended;
use crate::function::host::Host;
use crate::function::signature::Callable;
use crate::raw::{Attributes, Js, PrototypedClosure, RealmSlot, Value, Vm, names};
use crate::{Error, HostFunction};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Method,
    Getter,
    Setter,
    Static,
}

/// What [`Class::define`] fills in.
///
/// A method, getter or setter is a [`HostFunction`] that takes `&T` or `&mut T` first. One that needs the engine takes
/// `&mut Context` and `This<Instance<T>>` instead.
pub struct Members<T> {
    constructor: Host,
    others: Vec<(Role, String, Host)>,
    class: PhantomData<fn() -> T>,
}

/// What a constructor returns.
pub trait Constructed<T> {
    fn into_instance(self, vm: &mut Vm, prototype: Value) -> Js<Value>;
}

impl<T: Class> Constructed<T> for T {
    fn into_instance(self, vm: &mut Vm, prototype: Value) -> Js<Value> {
        instantiate(vm, prototype, Box::new(self))
    }
}

impl<T: Class> Constructed<T> for Instance<T> {
    fn into_instance(self, vm: &mut Vm, prototype: Value) -> Js<Value> {
        let object = self.require_as(vm)?;
        vm.set_prototype_of(object, prototype).map(|_| object.value())
    }
}

impl<T, Made: Constructed<T>, E: Into<Box<dyn std::error::Error + Send + Sync>>> Constructed<T> for Result<Made, E> {
    fn into_instance(self, vm: &mut Vm, prototype: Value) -> Js<Value> {
        self.or_else(|error| Error::from_foreign(error).throw(vm))?.into_instance(vm, prototype)
    }
}

impl<T: Class> Members<T> {
    /// Lets scripts use `new` and extend the class.
    ///
    /// `body` is like a [`HostFunction`], and gives a `T`, an [`Instance<T>`] or a `Result` of either.
    pub fn constructor<Form, Body: Callable<Form, Output: Constructed<T>>>(&mut self, body: Body) {
        self.constructor = Host::from_native(T::NAME.to_owned(), Body::LENGTH, move |vm, args| {
            if args.new_target().is_undefined() {
                return vm.type_error(format_args!("Constructor {} requires 'new'", T::NAME));
            }
            let prototype = vm.prototype_from_constructor(args.new_target(), RealmSlot::ObjectPrototype)?;
            let made = body.call(vm, args)?;
            stop_if_ended(vm).and_then(|()| made.into_instance(vm, prototype))
        });
    }

    pub fn method<Form>(&mut self, name: &str, body: impl HostFunction<Form>) {
        self.add(Role::Method, name, body);
    }

    pub fn getter<Form>(&mut self, name: &str, body: impl HostFunction<Form>) {
        self.add(Role::Getter, name, body);
    }

    pub fn setter<Form>(&mut self, name: &str, body: impl HostFunction<Form>) {
        self.add(Role::Setter, name, body);
    }

    /// A method of the constructor itself.
    pub fn static_method<Form>(&mut self, name: &str, body: impl HostFunction<Form>) {
        self.add(Role::Static, name, body);
    }

    fn add<Form>(&mut self, role: Role, name: &str, body: impl HostFunction<Form>) {
        let between = match role {
            Role::Method => "prototype.",
            Role::Getter => "prototype.get ",
            Role::Setter => "prototype.set ",
            Role::Static => "",
        };
        self.others.push((role, name.to_owned(), Host::new(format!("{}.{between}{name}", T::NAME), body)));
    }

    /// Makes the class in the current realm.
    pub(super) fn install(vm: &mut Vm) -> Js<PrototypedClosure> {
        let constructor = Host::from_native(T::NAME.to_owned(), 0, |vm, _| vm.type_error("Illegal constructor"));
        let mut members = Members { constructor, others: Vec::new(), class: PhantomData };
        T::define(&mut members);
        install(vm, T::NAME, members.constructor, members.others)
    }
}

fn install(vm: &mut Vm, name: &str, constructor: Host, others: Vec<(Role, String, Host)>) -> Js<PrototypedClosure> {
    let constructor = PrototypedClosure::unchecked(constructor.into_function(vm, Construction::WithPrototype)?.value());
    let (prototype, tag) = (vm.create_prototype(vm.realm().intrinsic(RealmSlot::ObjectPrototype)), vm.string(name));
    vm.set_function_prototype(constructor, prototype.value());
    vm.add_property(prototype, names::CONSTRUCTOR, constructor, Attributes::HIDDEN);
    vm.add_property(prototype, names::SYMBOL_TO_STRING_TAG, tag, Attributes::CONFIGURABLE);
    for (role, name, host) in others {
        let (key, function) = (vm.key(&name), host.into_function(vm, Construction::None)?.value());
        let accessor = PropertyDescriptor { configurable: Some(true), ..PropertyDescriptor::default() };
        let descriptor = match role {
            Role::Getter => PropertyDescriptor { get: Some(function), ..accessor },
            Role::Setter => PropertyDescriptor { set: Some(function), ..accessor },
            Role::Method | Role::Static => PropertyDescriptor::data(function, Attributes::HIDDEN),
        };
        vm.define_or_throw(if role == Role::Static { **constructor } else { prototype }, key, &descriptor)?;
    }
    Ok(constructor)
}
