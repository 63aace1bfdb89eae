//! Proxies: each internal method asks the handler, and then checks the answer against the target.

use std::fmt::Display;

use cutaway_layout::*;

use super::Exotic;
use crate::table::{self, Keys};
use crate::{Form, Js, Key, List, Property, PropertyDescriptor, Vm};

pub(super) struct ProxyObject;

/// A proxy's slots as they were when an operation began, and the handler's method for that operation.
#[derive(Clone, Copy)]
struct Trap {
    name: Name,
    target: Object,
    handler: Value,
    method: Option<Value>,
}

impl Trap {
    #[inline(always)]
    fn find(vm: &mut Vm, proxy: Object, name: Name) -> Js<Trap> {
        vm.check_stack()?;
        let proxy = Proxy::unchecked(proxy.value());
        let (Some(target), handler) = (proxy.target().cast(), proxy.handler()) else {
            return vm.type_error(format_args!("Cannot perform '{name}' on a proxy that has been revoked"));
        };
        Ok(Trap { name, target, handler, method: vm.get_method(handler, name)? })
    }

    /// Calls the method, if there is one, with the target, the key if there is one, and `rest`.
    #[inline(always)]
    fn call(self, vm: &mut Vm, key: Option<Key>, rest: &[Value]) -> Js<Option<Value>> {
        let Some(method) = self.method else { return Ok(None) };
        let mut arguments = [self.target.value(); 4];
        let mut start = 1;
        if let Some(key) = key {
            arguments[1] = vm.key_to_value(key);
            start = 2;
        }
        arguments[start..start + rest.len()].copy_from_slice(rest);
        vm.call(method, self.handler, &arguments[..start + rest.len()]).map(Some)
    }

    #[cold]
    fn refuse<T>(self, vm: &mut Vm, reason: impl Display) -> Js<T> {
        vm.type_error(format_args!("'{}' on proxy: {reason}", self.name))
    }

    /// The target's property, if it can never be removed.
    #[inline(always)]
    fn fixed_property(self, vm: &mut Vm, key: Key) -> Js<Option<Property>> {
        if let Key::Name(name) = key
            && super::for_key(self.target, key).is_none()
            && vm.find_own(self.target, name).is_none_or(|own| own.details.has(Attributes::CONFIGURABLE))
        {
            return Ok(None);
        }
        Ok(vm.get_own_property(self.target, key)?.filter(|property| !property.is(Attributes::CONFIGURABLE)))
    }

    /// Checks an answer, such as `falsish`, which says that the property is not there.
    fn check_absence(self, vm: &mut Vm, key: Key, answer: &str) -> Js<()> {
        let reason = match vm.get_own_property(self.target, key)? {
            Some(property) if !property.is(Attributes::CONFIGURABLE) => "which is non-configurable in the proxy target",
            Some(_) if !vm.is_extensible(self.target)? => "which exists in the non-extensible proxy target",
            _ => return Ok(()),
        };
        self.refuse(vm, format_args!("trap returned {answer} for property '{key}' {reason}"))
    }

    /// Checks a descriptor that the handler has reported or accepted.
    fn check_descriptor(self, vm: &mut Vm, key: Key, claimed: &PropertyDescriptor, actual: Actual) -> Js<()> {
        let is_fixed = |property: Property| !property.is(Attributes::CONFIGURABLE);
        let reason = match actual.property {
            None if !actual.is_extensible => "cannot be added to the non-extensible proxy target",
            current if !vm.is_compatible(true, claimed, current) => {
                "is incompatible with the existing property in the proxy target"
            }
            current if claimed.configurable == Some(false) && !current.is_some_and(is_fixed) => {
                "is non-configurable, but is either non-existent or configurable in the proxy target"
            }
            Some(current)
                if is_fixed(current) && current.is(Attributes::WRITABLE) && claimed.writable == Some(false) =>
            {
                "is non-configurable and non-writable, but is writable in the proxy target"
            }
            _ => return Ok(()),
        };
        self.refuse(vm, format_args!("trap gave a descriptor for property '{key}' that {reason}"))
    }

    fn actual(self, vm: &mut Vm, key: Key) -> Js<Actual> {
        let property = vm.get_own_property(self.target, key)?;
        Ok(Actual { property, is_extensible: vm.is_extensible(self.target)? })
    }

    /// The list that `ownKeys` gave, and the same keys as a set.
    fn list_keys(self, vm: &mut Vm, answer: Value) -> Js<(List, Table)> {
        let Some(array) = answer.cast::<Object>() else {
            return vm.type_error("CreateListFromArrayLike called on non-object");
        };
        let length = vm.length_of_array_like(array)?;
        let (mut keys, mut set, mut duplicate) = (List::new(), vm.create_table(0), None);
        for index in 0..length {
            let index = vm.index_key(index);
            let key = vm.get(array, index)?;
            if !key.is_string() && !key.is::<Symbol>() {
                let text = vm.describe(key);
                return vm.type_error(format_args!("{text} is not a valid property name"));
            }
            let name = unique_name(vm, key);
            if table::find_word(set, name).is_some() {
                duplicate = duplicate.or(Some(name));
            } else if table::is_full(set) {
                return vm.range_error("Too many properties");
            } else {
                set = vm.table_add(set, Keys::Words, name.value(), Value::ZERO, Value::ZERO);
            }
            keys.push(vm, key)?;
        }
        match duplicate {
            Some(key) => self.refuse(vm, format_args!("trap returned duplicate entries: '{key}'")),
            None => Ok((keys, set)),
        }
    }
}

/// What the target itself says.
#[derive(Clone, Copy)]
struct Actual {
    property: Option<Property>,
    is_extensible: bool,
}

fn unique_name(vm: &mut Vm, key: Value) -> Name {
    key.cast().map_or(Name::unchecked(key), |text| vm.intern(text))
}

impl Exotic for ProxyObject {
    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Js<Option<Property>> {
        let trap = Trap::find(vm, object, names::GET_OWN_PROPERTY_DESCRIPTOR)?;
        let Some(answer) = trap.call(vm, Some(key), &[])? else { return vm.get_own_property(trap.target, key) };
        if answer.is_undefined() {
            return trap.check_absence(vm, key, "undefined").map(|()| None);
        }
        if !answer.is_object() {
            return trap.refuse(vm, format_args!("trap returned neither object nor undefined for property '{key}'"));
        }
        let actual = trap.actual(vm, key)?;
        let property = vm.to_property_descriptor(answer)?.applied_to(None);
        trap.check_descriptor(vm, key, &property.into(), actual).map(|()| Some(property))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, wanted: &PropertyDescriptor) -> Js<bool> {
        let trap = Trap::find(vm, object, names::DEFINE_PROPERTY)?;
        if trap.method.is_none() {
            return vm.define_own_property(trap.target, key, wanted);
        }
        let descriptor = vm.descriptor_to_object(wanted).value();
        if !trap.call(vm, Some(key), &[descriptor])?.is_some_and(Value::is_truthy) {
            return Ok(false);
        }
        let actual = trap.actual(vm, key)?;
        trap.check_descriptor(vm, key, wanted, actual).map(|()| true)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Js<bool> {
        let trap = Trap::find(vm, object, names::HAS)?;
        match trap.call(vm, Some(key), &[])?.map(Value::is_truthy) {
            None => vm.has_property(trap.target, key),
            Some(true) => Ok(true),
            Some(false) => trap.check_absence(vm, key, "falsish").map(|()| false),
        }
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> Js<Value> {
        let trap = Trap::find(vm, object, names::GET)?;
        let Some(answer) = trap.call(vm, Some(key), &[receiver])? else {
            return vm.get_with_receiver(trap.target, key, receiver);
        };
        let reason = match trap.fixed_property(vm, key)? {
            Some(property @ Property::Data { value, .. })
                if !property.is(Attributes::WRITABLE) && !vm.same_value(value, answer) =>
            {
                "is a read-only and non-configurable data property on the proxy target but the proxy did not return \
                 its actual value"
            }
            Some(Property::Accessor { getter: Value::UNDEFINED, .. }) if !answer.is_undefined() => {
                "is a non-configurable accessor property on the proxy target and does not have a getter function, but \
                 the trap did not return 'undefined'"
            }
            _ => return Ok(answer),
        };
        trap.refuse(vm, format_args!("property '{key}' {reason}"))
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, new: Value, receiver: Value) -> Js<bool> {
        let trap = Trap::find(vm, object, names::SET)?;
        match trap.call(vm, Some(key), &[new, receiver])? {
            None => return vm.try_set(trap.target, key, new, receiver),
            Some(answer) if !answer.is_truthy() => return Ok(false),
            Some(_) => {}
        }
        let what = match trap.fixed_property(vm, key)? {
            Some(property @ Property::Data { value, .. })
                if !property.is(Attributes::WRITABLE) && !vm.same_value(value, new) =>
            {
                "data property with a different value"
            }
            Some(Property::Accessor { setter: Value::UNDEFINED, .. }) => "accessor property without a setter",
            _ => return Ok(true),
        };
        let reason = format_args!("which exists in the proxy target as a non-configurable and non-writable {what}");
        trap.refuse(vm, format_args!("trap returned truish for property '{key}' {reason}"))
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Js<bool> {
        let trap = Trap::find(vm, object, names::DELETE_PROPERTY)?;
        match trap.call(vm, Some(key), &[])?.map(Value::is_truthy) {
            None => vm.delete(trap.target, key),
            Some(false) => Ok(false),
            Some(true) => trap.check_absence(vm, key, "truish").map(|()| true),
        }
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Js<List> {
        let trap = Trap::find(vm, object, names::OWN_KEYS)?;
        let Some(answer) = trap.call(vm, None, &[])? else { return vm.own_keys(trap.target) };
        let (keys, set) = trap.list_keys(vm, answer)?;
        let is_extensible = vm.is_extensible(trap.target)?;
        let (actual_keys, mut missing) = (vm.own_keys(trap.target)?, None);
        for text in actual_keys.iter() {
            let key = vm.to_property_key(text)?;
            let is_required = trap.fixed_property(vm, key)?.is_some() || !is_extensible;
            if is_required && table::find_word(set, unique_name(vm, text)).is_none() {
                missing = missing.or(Some(key));
            }
        }
        if let Some(key) = missing {
            return trap.refuse(vm, format_args!("trap result did not include '{key}'"));
        }
        if !is_extensible && keys.len() != actual_keys.len() {
            return trap.refuse(vm, "trap returned extra keys but proxy target is non-extensible");
        }
        Ok(keys)
    }

    fn get_prototype_of(&self, vm: &mut Vm, object: Object) -> Js<Value> {
        let trap = Trap::find(vm, object, names::GET_PROTOTYPE_OF)?;
        let Some(answer) = trap.call(vm, None, &[])? else { return vm.get_prototype_of(trap.target) };
        if !answer.is_object() && answer != Value::NULL {
            return trap.refuse(vm, "trap returned neither object nor null");
        }
        if !vm.is_extensible(trap.target)? && vm.get_prototype_of(trap.target)? != answer {
            return trap.refuse(vm, "proxy target is non-extensible but the trap did not return its actual prototype");
        }
        Ok(answer)
    }

    fn set_prototype_of(&self, vm: &mut Vm, object: Object, prototype: Value) -> Js<bool> {
        let trap = Trap::find(vm, object, names::SET_PROTOTYPE_OF)?;
        let Some(answer) = trap.call(vm, None, &[prototype])? else {
            return vm.set_prototype_of(trap.target, prototype);
        };
        if answer.is_truthy() && !vm.is_extensible(trap.target)? && vm.get_prototype_of(trap.target)? != prototype {
            return trap
                .refuse(vm, "trap returned truish for setting a new prototype on the non-extensible proxy target");
        }
        Ok(answer.is_truthy())
    }

    fn is_extensible(&self, vm: &mut Vm, object: Object) -> Js<bool> {
        let trap = Trap::find(vm, object, names::IS_EXTENSIBLE)?;
        let (answer, actual) = (trap.call(vm, None, &[])?, vm.is_extensible(trap.target)?);
        if answer.is_some_and(|answer| answer.is_truthy() != actual) {
            let reason =
                format_args!("trap result does not reflect extensibility of proxy target (which is '{actual}')");
            return trap.refuse(vm, reason);
        }
        Ok(actual)
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Js<bool> {
        let trap = Trap::find(vm, object, names::PREVENT_EXTENSIONS)?;
        let Some(answer) = trap.call(vm, None, &[])? else { return vm.prevent_extensions(trap.target) };
        if answer.is_truthy() && vm.is_extensible(trap.target)? {
            return trap.refuse(vm, "trap returned truish but the proxy target is extensible");
        }
        Ok(answer.is_truthy())
    }
}

impl Vm {
    /// ProxyCreate.
    pub fn create_proxy(&mut self, target: Value, handler: Value) -> Js<Proxy> {
        if !target.is_object() || !handler.is_object() {
            return self.type_error("Cannot create proxy with a non-object as target or handler");
        }
        let flags = target.shape().flags() & (ShapeFlags::CALLABLE | ShapeFlags::CONSTRUCTOR);
        let form = Form::of::<Proxy>().flags(flags | ShapeFlags::EXOTIC_NAMES | ShapeFlags::EXOTIC_ELEMENTS);
        let shape = self.shape_for(form, Value::NULL);
        let proxy: Proxy = self.create(shape);
        proxy.set_target(target);
        proxy.set_handler(handler);
        Ok(proxy)
    }

    /// `[[Call]]` of a callable proxy.
    pub fn call_proxy(&mut self, proxy: Proxy, receiver: Value, arguments: List) -> Js<Value> {
        let trap = Trap::find(self, *proxy, names::APPLY)?;
        let Some(method) = trap.method else { return self.call_with_list(trap.target.value(), receiver, arguments) };
        let array = self.array_of_kind(ElementsKind::PackedSmi, arguments.iter());
        self.call(method, trap.handler, &[trap.target.value(), receiver, array.value()])
    }

    /// `[[Construct]]` of a proxy that is a constructor.
    pub fn construct_proxy(&mut self, proxy: Proxy, arguments: List, new_target: Value) -> Js<Object> {
        let trap = Trap::find(self, *proxy, names::CONSTRUCT)?;
        let Some(method) = trap.method else {
            return self.construct_with_list(trap.target.value(), arguments, new_target);
        };
        let array = self.array_of_kind(ElementsKind::PackedSmi, arguments.iter());
        let answer = self.call(method, trap.handler, &[trap.target.value(), array.value(), new_target])?;
        answer.cast().map_or_else(|| self.type_error("proxy [[Construct]] must return an object"), Ok)
    }
}
