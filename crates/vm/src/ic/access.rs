//! Turns the look-up of a name on a shape into an access.

use cutaway_layout::feedback::{Access, Lookup};
use cutaway_layout::*;

use crate::Vm;
use crate::exotic::is_exotic_name;
use crate::object::{PLAIN, Place};
use crate::shape::without_variant;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Load,
    Store,
    Define,
}

/// What a prototype chain has under a name.
enum Inherited {
    Nothing,
    Property(Object, Details, Place),
    Unknown,
}

fn always(access: Access) -> Option<Lookup> {
    Some(Lookup { access, validity: statics::ALWAYS_VALID })
}

impl Vm {
    fn search_chain(&mut self, prototype: Value, name: Name) -> Inherited {
        let mut next = prototype.cast::<Object>();
        while let Some(holder) = next {
            if is_exotic_name(holder.shape(), name) {
                return Inherited::Unknown;
            }
            self.to_fast_properties(holder);
            if let Some(own) = self.find_own(holder, name) {
                return Inherited::Property(holder, own.details, own.place);
            }
            next = holder.direct_prototype();
        }
        Inherited::Nothing
    }

    fn inherited_accessor(&mut self, holder: Object, details: Details, place: Place) -> Option<AccessorPair> {
        let is_fixed = details.storage() == Storage::Accessor && matches!(place, Place::Descriptor(_));
        is_fixed.then(|| AccessorPair::unchecked(self.read_field(holder, details)))
    }

    /// `None` if nothing may be remembered.
    pub(crate) fn load_access(&mut self, shape: Shape, name: Name) -> Option<Lookup> {
        if is_exotic_name(shape, name) {
            return always(Access::Slow);
        }
        if shape == Shape::of(Kind::Latin1) && name == names::LENGTH {
            return always(Access::Length(JsString::COUNT));
        }
        if let Some(index) = self.find_descriptor(shape, name) {
            let details = shape.descriptor(index).details;
            return always(match details.storage() {
                Storage::Data => Access::Field(index),
                Storage::Accessor => Access::OwnAccessor(shape.location_of(details.field_index())),
                Storage::ArrayLength => Access::Length(Array::LENGTH_VALUE),
                Storage::FunctionPrototype => Access::FunctionPrototype,
                Storage::FunctionLength | Storage::FunctionName => Access::Slow,
            });
        }
        if name.is_private() {
            return None;
        }
        let prototype = match shape.kind() {
            kind if kind < Kind::Object => self.realm().intrinsic(crate::convert::prototype_slot(kind)),
            _ => shape.prototype(),
        };
        let access = match self.search_chain(prototype, name) {
            Inherited::Nothing => Access::Constant(Value::UNDEFINED),
            Inherited::Property(holder, details, place) => self.inherited_load(shape, holder, details, place),
            Inherited::Unknown => Access::Slow,
        };
        Some(Lookup { access, validity: self.chain_validity(prototype) })
    }

    fn inherited_load(&mut self, shape: Shape, holder: Object, details: Details, place: Place) -> Access {
        if let Some(getter) = self.inherited_accessor(holder, details, place).map(AccessorPair::getter) {
            return match getter.cast::<Closure>().map(|getter| getter.shared().intrinsic()) {
                Some(Intrinsic::TypedArrayLength) if shape.kind() == Kind::TypedArray => {
                    Access::TypedArrayLength(getter)
                }
                _ if getter.is_undefined() => Access::Constant(getter),
                _ => Access::Accessor(getter),
            };
        }
        match (details.storage(), place) {
            (Storage::Data, Place::Descriptor(_)) if details.is_constant() => {
                Access::Constant(self.read_field(holder, details))
            }
            (Storage::Data, Place::Descriptor(_)) => {
                Access::PrototypeField(holder, holder.shape().location_of(details.field_index()))
            }
            (Storage::Data, Place::Cell(entry)) => Access::Cell(Cell::unchecked(entry.value())),
            _ => Access::Slow,
        }
    }

    /// It finds only transitions that exist, and only fields that are known to change.
    pub(crate) fn store_access(&mut self, shape: Shape, name: Name, purpose: Use) -> Option<Lookup> {
        let is_dictionary = shape.has(ShapeFlags::DICTIONARY);
        if shape.kind() < Kind::Object || is_exotic_name(shape, name) {
            return always(Access::Slow);
        }
        if is_dictionary {
            let is_plain = !shape.has(ShapeFlags::PROTOTYPE) && purpose == Use::Store && !name.is_private();
            return always(if is_plain { Access::Existing } else { Access::Slow });
        }

        if let Some(index) = self.find_descriptor(shape, name) {
            let details = shape.descriptor(index).details;
            return match details.storage() {
                _ if purpose == Use::Define && (details.without_field() != PLAIN || name.is_private()) => None,
                Storage::Data if !details.has(Attributes::WRITABLE) => always(Access::Slow),
                Storage::Data => always(Access::Field(index)).filter(|_| !details.is_constant()),
                Storage::Accessor => always(Access::OwnAccessor(shape.location_of(details.field_index()))),
                _ => always(Access::Slow),
            };
        }
        let mut validity = statics::ALWAYS_VALID;
        if purpose == Use::Store {
            if name.is_private() {
                return None;
            }
            let inherited = self.search_chain(shape.prototype(), name);
            validity = self.chain_validity(shape.prototype());
            match inherited {
                Inherited::Nothing => {}
                Inherited::Property(_, details, _) if details.has(Attributes::WRITABLE) => {}
                Inherited::Property(holder, details, place) => {
                    let setter = self.inherited_accessor(holder, details, place).map(AccessorPair::setter);
                    let access = setter.filter(|setter| !setter.is_undefined()).map_or(Access::Slow, Access::Accessor);
                    return Some(Lookup { access, validity });
                }
                Inherited::Unknown => return always(Access::Slow),
            }
        }
        if shape.has(ShapeFlags::PROTOTYPE | ShapeFlags::NOT_EXTENSIBLE) {
            return None;
        }
        let base = without_variant(shape);
        let child = self.existing_child(base, name, PLAIN)?;
        let target = if base == shape { child } else { self.variant(child, shape.elements_kind(), shape.flags()) };
        self.mark_unstable(shape);
        Some(Lookup { access: Access::Transition(target), validity })
    }

    /// A global object's shape is its own, so its accesses can name its cells.
    pub(crate) fn global_access(&mut self, global: Object, name: Name, purpose: Use) -> Option<Lookup> {
        let own = self.find_own(global, name).filter(|_| purpose != Use::Define)?;
        let is_allowed =
            own.details.storage() == Storage::Data && (purpose == Use::Load || own.details.has(Attributes::WRITABLE));
        match own.place {
            Place::Cell(entry) if is_allowed => always(Access::Cell(Cell::unchecked(entry.value()))),
            _ => None,
        }
    }
}
