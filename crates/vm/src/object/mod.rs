//! JavaScript objects: their storage, and the specification's operations on them.

mod copy;
mod create;
mod descriptor;
mod elements;
mod integrity;
mod keys;
mod methods;
mod named;
mod ordinary;
mod rebuild;

pub use copy::Copying;
pub(crate) use copy::Merge;
pub(crate) use create::MAX_LITERAL_FIELDS;
pub use create::narrowest_kind;
use cutaway_layout::{AccessorPair, Attributes, Details, Storage, Value};
pub(crate) use named::{Origin, Place};
pub(crate) use rebuild::Mode;

/// The details of a property that an assignment makes.
pub(crate) const PLAIN: Details = Details::new(Attributes::DEFAULT, Storage::Data);

/// A property as it is: a complete descriptor.
#[derive(Clone, Copy, Debug)]
pub enum Property {
    Data {
        value: Value,
        attributes: Attributes,
    },
    /// A missing function is `undefined`.
    Accessor {
        getter: Value,
        setter: Value,
        attributes: Attributes,
    },
}

impl Property {
    #[inline]
    pub(crate) fn new(details: Details, content: Value) -> Property {
        let attributes = details.attributes();
        if details.storage() != Storage::Accessor {
            return Property::Data { value: content, attributes };
        }
        let pair = AccessorPair::unchecked(content);
        Property::Accessor { getter: pair.getter(), setter: pair.setter(), attributes }
    }

    #[inline]
    pub fn attributes(self) -> Attributes {
        let (Property::Data { attributes, .. } | Property::Accessor { attributes, .. }) = self;
        attributes
    }

    /// An accessor is never writable.
    #[inline]
    pub fn is(self, attributes: Attributes) -> bool {
        self.attributes().contains(attributes)
    }
}

/// The specification's Property Descriptor, any of whose fields may be absent.
#[derive(Clone, Copy, Default, Debug)]
pub struct PropertyDescriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl PropertyDescriptor {
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> PropertyDescriptor {
        Property::Data { value: value.into(), attributes }.into()
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// The property that results from applying this to `current`, or to nothing.
    pub fn applied_to(&self, current: Option<Property>) -> Property {
        let old = current.map(PropertyDescriptor::from).unwrap_or_default();
        let mut attributes = Attributes::empty();
        attributes.set(Attributes::ENUMERABLE, self.enumerable.or(old.enumerable) == Some(true));
        attributes.set(Attributes::CONFIGURABLE, self.configurable.or(old.configurable) == Some(true));
        let or_undefined = |new: Option<Value>, old| new.or(old).unwrap_or(Value::UNDEFINED);
        if self.is_accessor() || (old.is_accessor() && !self.is_data()) {
            let (getter, setter) = (or_undefined(self.get, old.get), or_undefined(self.set, old.set));
            return Property::Accessor { getter, setter, attributes };
        }
        attributes.set(Attributes::WRITABLE, self.writable.or(old.writable) == Some(true));
        Property::Data { value: or_undefined(self.value, old.value), attributes }
    }
}

impl From<Property> for PropertyDescriptor {
    fn from(property: Property) -> PropertyDescriptor {
        let common = PropertyDescriptor {
            enumerable: Some(property.is(Attributes::ENUMERABLE)),
            configurable: Some(property.is(Attributes::CONFIGURABLE)),
            ..PropertyDescriptor::default()
        };
        match property {
            Property::Data { value, .. } => {
                PropertyDescriptor { value: Some(value), writable: Some(property.is(Attributes::WRITABLE)), ..common }
            }
            Property::Accessor { getter, setter, .. } => {
                PropertyDescriptor { get: Some(getter), set: Some(setter), ..common }
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Integrity {
    Sealed,
    Frozen,
}

impl Integrity {
    /// The attributes that no property may have.
    pub fn forbids(self) -> Attributes {
        match self {
            Integrity::Sealed => Attributes::CONFIGURABLE,
            Integrity::Frozen => Attributes::CONFIGURABLE | Attributes::WRITABLE,
        }
    }
}
