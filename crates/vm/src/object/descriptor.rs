//! Property descriptors as the objects that programs see.

use cutaway_layout::*;

use crate::{Js, PropertyDescriptor, Vm};

impl Vm {
    /// ToPropertyDescriptor.
    pub fn to_property_descriptor(&mut self, value: Value) -> Js<PropertyDescriptor> {
        let Some(object) = value.cast::<Object>() else {
            let text = self.describe(value);
            return self.type_error(format_args!("Property description must be an object: {text}"));
        };
        let descriptor = PropertyDescriptor {
            enumerable: self.descriptor_field(object, names::ENUMERABLE)?.map(Value::is_truthy),
            configurable: self.descriptor_field(object, names::CONFIGURABLE)?.map(Value::is_truthy),
            value: self.descriptor_field(object, names::VALUE)?,
            writable: self.descriptor_field(object, names::WRITABLE)?.map(Value::is_truthy),
            get: self.accessor_field(object, names::GET, "Getter")?,
            set: self.accessor_field(object, names::SET, "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return self.type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            );
        }
        Ok(descriptor)
    }

    /// HasProperty and then Get, in one walk where no proxy could tell.
    #[inline]
    fn descriptor_field(&mut self, object: Object, name: Name) -> Js<Option<Value>> {
        for holder in prototype_chain(Some(object)) {
            if holder.shape().has(ShapeFlags::EXOTIC_NAMES) {
                return self.has_property(object, name)?.then(|| self.get(object, name)).transpose();
            }
            if let Some(property) = self.ordinary_get_own_property(holder, name.into()) {
                return self.property_value(property, object.value()).map(Some);
            }
        }
        Ok(None)
    }

    fn accessor_field(&mut self, object: Object, name: Name, role: &str) -> Js<Option<Value>> {
        match self.descriptor_field(object, name)? {
            Some(function) if !function.is_callable() && !function.is_undefined() => {
                let text = self.describe(function);
                self.type_error(format_args!("{role} must be a function: {text}"))
            }
            field => Ok(field),
        }
    }

    /// FromPropertyDescriptor.
    pub fn descriptor_to_object(&mut self, descriptor: &PropertyDescriptor) -> Object {
        let object = self.create_object_for(4);
        for (name, field) in [
            (names::VALUE, descriptor.value),
            (names::WRITABLE, descriptor.writable.map(Value::from)),
            (names::GET, descriptor.get),
            (names::SET, descriptor.set),
            (names::ENUMERABLE, descriptor.enumerable.map(Value::from)),
            (names::CONFIGURABLE, descriptor.configurable.map(Value::from)),
        ] {
            if let Some(value) = field {
                self.add_property(object, name, value, Attributes::DEFAULT);
            }
        }
        object
    }
}
