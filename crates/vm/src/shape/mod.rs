//! The transition tree.
//!
//! A shape is a root, then an edge for each property, then at most one *variant* edge, which changes only the elements
//! kind and the flags in [`VARIANT_FLAGS`]. So the variants of a shape share all that is known of its fields. A
//! prototype's shape is in no tree.

mod caches;
mod field;
mod prototype;

pub(crate) use caches::{Cache, Caches, LookUp};
use cutaway_layout::*;
pub(crate) use field::{fits, is_boxed, widened};

use crate::Vm;

pub(crate) const VARIANT_FLAGS: ShapeFlags = ShapeFlags::NOT_EXTENSIBLE
    .union(ShapeFlags::EXOTIC_ELEMENTS)
    .union(ShapeFlags::FIXED_LENGTH)
    .union(ShapeFlags::SEALED_ELEMENTS)
    .union(ShapeFlags::FROZEN_ELEMENTS)
    .union(ShapeFlags::IMMUTABLE_PROTOTYPE);
const ROOT_FLAGS: ShapeFlags =
    ShapeFlags::CALLABLE.union(ShapeFlags::CONSTRUCTOR).union(ShapeFlags::DICTIONARY).union(ShapeFlags::EXOTIC_NAMES);
/// What a copy of a shape does not inherit.
const HISTORY_FLAGS: ShapeFlags = ShapeFlags::DEPRECATED.union(ShapeFlags::UNSTABLE).union(ShapeFlags::OBSERVED);

/// A shape with more children than this is being used for keys that are data.
const MAX_TRANSITIONS: u32 = 512;
/// Up to here a linear search of the descriptors beats the cache.
const FEW_PROPERTIES: u16 = 4;

/// What an object is, apart from its prototype and properties.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Form {
    kind: Kind,
    fields_start: u8,
    raw: (u8, u8),
    instance_size: u16,
    flags: ShapeFlags,
    elements_kind: ElementsKind,
}

impl Form {
    /// Of an object that nothing is known of, with room for a few properties.
    pub const ORDINARY: Form = Form::of::<Object>().fields(4);

    /// An object with the internal slots of `T`, and no room for properties inside it.
    pub const fn of<T: HeapType>() -> Form {
        Form {
            kind: T::KIND,
            fields_start: T::SIZE as u8,
            raw: (T::RAW.0 as u8, T::RAW.1 as u8),
            instance_size: T::SIZE as u16,
            flags: ShapeFlags::empty(),
            elements_kind: ElementsKind::None,
        }
    }

    pub(crate) fn like(shape: Shape) -> Form {
        Form {
            kind: shape.kind(),
            fields_start: shape.fields_start(),
            raw: (shape.raw_start(), shape.raw_end()),
            instance_size: shape.instance_size(),
            flags: shape.flags() & ROOT_FLAGS,
            elements_kind: ElementsKind::None,
        }
    }

    /// For a type that serves several kinds.
    pub const fn kind(self, kind: Kind) -> Form {
        Form { kind, ..self }
    }

    /// Room for this many properties inside the object.
    pub const fn fields(self, count: u32) -> Form {
        Form { instance_size: self.fields_start as u16 + count as u16 * 4, ..self }
    }

    pub const fn flags(self, flags: ShapeFlags) -> Form {
        Form { flags, ..self }
    }

    /// For a typed array.
    pub const fn elements(self, elements_kind: ElementsKind) -> Form {
        Form { elements_kind, ..self }
    }

    pub(crate) fn in_dictionary_mode(self, is_dictionary: bool) -> Form {
        let mut flags = self.flags;
        flags.set(ShapeFlags::DICTIONARY, is_dictionary);
        Form { flags, ..self }
    }

    fn of_root(self) -> Form {
        Form { flags: self.flags & ROOT_FLAGS, elements_kind: ElementsKind::None, ..self }
    }
}

/// The shape itself, or the one that it is a variant of.
#[inline]
pub(crate) fn without_variant(shape: Shape) -> Shape {
    shape.parent().filter(|parent| parent.property_count() == shape.property_count()).unwrap_or(shape)
}

/// For a shape that has a property.
#[inline(always)]
pub(crate) fn last_descriptor(shape: Shape) -> Descriptor {
    shape.descriptor(u32::from(shape.property_count()) - 1)
}

/// Whether this is the last property of a shape that has some.
#[inline(always)]
fn adds(shape: Shape, name: Name, details: Details) -> bool {
    let last = last_descriptor(shape);
    last.name == name && last.details.without_field() == details.without_field()
}

fn children(shape: Shape) -> impl Iterator<Item = (Shape, Value)> {
    shape.transitions().into_iter().flat_map(WeakPairs::live).map(|(child, key)| (Shape::unchecked(child), key))
}

/// Visits a shape and all its descendants. `visit` must not allocate.
pub(crate) fn for_each_descendant(shape: Shape, mut visit: impl FnMut(Shape)) {
    let mut pending = vec![shape.word()];
    while let Some(word) = pending.pop() {
        let next = Shape::unchecked(Value::from_word(word));
        visit(next);
        children(next).for_each(|(child, _)| pending.push(child.word()));
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn find_descriptor(&mut self, shape: Shape, name: Name) -> Option<u32> {
        let property_count = shape.property_count();
        if property_count <= FEW_PROPERTIES {
            return shape.find(name);
        }
        let index = self.look_up(shape, name).index;
        (index < property_count).then_some(index.into())
    }

    #[inline(always)]
    pub(crate) fn look_up(&mut self, shape: Shape, name: Name) -> LookUp {
        match *self.shape_caches.look_up(shape, name) {
            Some(known) if (known.shape, known.name, known.property_count) == (shape, name, shape.property_count()) => {
                known
            }
            _ => self.search_descriptors(shape, name),
        }
    }

    #[cold]
    fn search_descriptors(&mut self, shape: Shape, name: Name) -> LookUp {
        let (property_count, index) = (shape.property_count(), shape.find(name));
        let is_plain = |details: &Details| {
            details.storage() == Storage::Data && details.representation() != Representation::Double
        };
        let plain = index.map(|index| shape.descriptor(index).details).filter(is_plain);
        let location = plain.map_or(LookUp::NOWHERE, |details| shape.location_of(details.field_index()));
        let index = index.map_or(property_count, |index| index as u16);
        *self.shape_caches.look_up(shape, name).insert(LookUp { shape, name, property_count, index, location })
    }

    /// A root that nothing else shares. `prototype` is `null` or has been made a prototype.
    pub(crate) fn new_root(&mut self, form: Form, prototype: Value) -> Shape {
        let shape: Shape = self.allocate_fixed(Kind::Shape, 0);
        let is_dictionary = form.flags.contains(ShapeFlags::DICTIONARY);
        let (elements_kind, elements_location) = match form.kind {
            Kind::Array => (ElementsKind::PackedSmi, Location::in_object(Array::ELEMENTS)),
            Kind::Arguments => (ElementsKind::Holey, Location::in_object(Arguments::ELEMENTS)),
            _ => (ElementsKind::None, Location::DICTIONARY_ELEMENTS),
        };
        shape.set_kind(form.kind);
        shape.set_elements_kind(elements_kind);
        shape.set_elements_location(elements_location);
        shape.set_flags(form.flags & ROOT_FLAGS);
        shape.add_flags(if is_dictionary { ShapeFlags::HAS_SYMBOLS } else { ShapeFlags::empty() });
        shape.set_instance_size(form.instance_size);
        shape.set_fields_start(form.fields_start);
        shape.set_raw_start(form.raw.0);
        shape.set_raw_end(form.raw.1);
        shape.set_prototype(prototype);
        if let Some(info) = prototype.cast::<Object>().and_then(|prototype| prototype.shape().prototype_info()) {
            info.set_has_heirs(true);
            if info.passes_elements() || prototype.shape().has(ShapeFlags::INHERITS_ELEMENTS) {
                info.set_passes_elements(true);
                shape.add_flags(ShapeFlags::INHERITS_ELEMENTS);
            }
        }
        shape
    }

    /// The shape, with no properties, that objects of this form and prototype share. `prototype` may be `null`.
    #[inline]
    pub fn shape_for(&mut self, form: Form, prototype: Value) -> Shape {
        if let Some((known, shape)) = *self.shape_caches.root(prototype, form.kind)
            && known == form
            && shape.prototype() == prototype
        {
            return shape;
        }
        let shape = self.find_shape_for(form, prototype);
        *self.shape_caches.root(prototype, form.kind) = Some((form, shape));
        shape
    }

    fn find_shape_for(&mut self, form: Form, prototype: Value) -> Shape {
        let info = match prototype.cast::<Object>() {
            Some(object) => self.make_prototype(object),
            None => PrototypeInfo::unchecked(self.roots.null_prototype_info),
        };
        let mut known = info.roots().into_iter().flat_map(WeakPairs::live).map(|(root, _)| Shape::unchecked(root));
        let root = known.find(|&root| Form::like(root) == form.of_root()).unwrap_or_else(|| {
            let root = self.new_root(form, prototype);
            info.set_roots(Some(self.add_weak_pair(info.roots(), root.value(), Value::ZERO)));
            root
        });
        let elements_kind = if form.elements_kind.is_typed() { form.elements_kind } else { root.elements_kind() };
        self.variant(root, elements_kind, form.flags)
    }

    /// A copy that is in no tree, and shares the descriptors.
    pub(crate) fn copy_shape(&mut self, model: Shape) -> Shape {
        let shape: Shape = self.allocate_fixed(Kind::Shape, 0);
        cage::copy_bytes(model.offset() + Shape::KIND, shape.offset() + Shape::KIND, Shape::PROTOTYPE - Shape::KIND);
        shape.set_flags(model.flags() - HISTORY_FLAGS);
        shape.set_slack_countdown(0);
        shape.set_prototype(model.prototype());
        shape.set_descriptors(model.descriptors());
        shape.set_prototype_info(model.prototype_info());
        shape
    }

    fn new_child(&mut self, parent: Shape, key: Value) -> Shape {
        let child = self.copy_shape(parent);
        child.set_parent(Some(parent));
        parent.set_transitions(Some(self.add_weak_pair(parent.transitions(), child.value(), key)));
        child
    }

    /// The shape with the same properties, and these elements and variant flags. Not for a prototype's shape.
    pub(crate) fn variant(&mut self, shape: Shape, elements_kind: ElementsKind, flags: ShapeFlags) -> Shape {
        let (base, flags) = (without_variant(shape), flags & VARIANT_FLAGS);
        if base.elements_kind() == elements_kind && flags.is_empty() {
            return base;
        }
        let key = Value::smi(i32::from(flags.bits()) << 8 | elements_kind as i32);
        children(base).find(|edge| edge.1 == key).map(|edge| edge.0).unwrap_or_else(|| {
            let child = self.new_child(base, key);
            child.set_elements_kind(elements_kind);
            child.add_flags(flags);
            child
        })
    }

    /// The child that adds this property, if there is one. `base` is not a variant.
    #[inline]
    pub(crate) fn existing_child(&mut self, base: Shape, name: Name, details: Details) -> Option<Shape> {
        self.recent_child(base, name, details).or_else(|| {
            let child = base.transitions()?.with_tail(|edges| {
                let first = bytes::position(edges, |[_, key]| key == name.value())?;
                let named = edges[first..].iter().filter(|[_, key]| *key == name.value());
                named.map(|&[child, _]| Shape::unchecked(child)).find(|&child| adds(child, name, details))
            })?;
            Some(*self.shape_caches.child(base, name).insert(child))
        })
    }

    /// [`Vm::existing_child`], if that has lately found it. `parent` may be any shape.
    #[inline(always)]
    pub(crate) fn recent_child(&mut self, parent: Shape, name: Name, details: Details) -> Option<Shape> {
        let child = (*self.shape_caches.child(parent, name))?;
        (child.parent() == Some(parent) && !child.has(ShapeFlags::DEPRECATED) && adds(child, name, details))
            .then_some(child)
    }

    /// Adds a property to a shape that no object or cache has yet, or to a prototype's.
    pub(crate) fn append_descriptor(&mut self, shape: Shape, mut added: Descriptor) {
        let (count, slots) = (u32::from(shape.property_count()), Descriptors::ENTRY_SLOTS);
        let has_room = |shared: &Descriptors| shared.used() as u32 == count && shared.length() > count * slots;
        let descriptors = shape.descriptors().filter(has_room).unwrap_or_else(|| {
            let own = self.allocate_sequence::<Descriptors>((count + count / 2 + 2) * slots);
            if let Some(shared) = shape.descriptors() {
                own.copy_from(0, shared, 0, count * slots);
            }
            own
        });
        if added.details.storage().has_field() {
            added.details = added.details.with_field_index(shape.field_count().into());
            shape.set_field_count(shape.field_count() + 1);
        }
        descriptors.set_entry(count, added);
        descriptors.set_used(count as i32 + 1);
        shape.set_descriptors(Some(descriptors));
        shape.set_property_count(count as u16 + 1);
        if added.name == names::ELEMENTS {
            shape.set_elements_location(shape.location_of(added.details.field_index()));
            shape.set_elements_kind(ElementsKind::Holey);
        } else if added.name.is::<Symbol>() && !added.name.is_private() {
            shape.add_flags(ShapeFlags::HAS_SYMBOLS);
        }
    }

    /// The shape after `shape` that has one more property, whose field holds at least what `wanted` describes. `None`
    /// if objects should become dictionaries instead. `shape` is in a tree and not deprecated.
    pub(crate) fn transition(&mut self, shape: Shape, wanted: Descriptor) -> Option<Shape> {
        let base = without_variant(shape);
        let index = u32::from(base.property_count());
        let child = match self.existing_child(base, wanted.name, wanted.details) {
            Some(child) if child.descriptor(index) == field::union(child.descriptor(index), wanted) => child,
            Some(child) => self.widen_field(child, index, field::union(child.descriptor(index), wanted)),
            None => {
                let is_crowded = base
                    .transitions()
                    .is_some_and(|all| all.length() >= MAX_TRANSITIONS && all.live_count() >= MAX_TRANSITIONS);
                if is_crowded || index >= Shape::MAX_PROPERTIES {
                    return None;
                }
                self.add_child(base, wanted)
            }
        };
        if shape == base {
            return Some(child);
        }
        let elements_kind = if wanted.name == names::ELEMENTS { ElementsKind::Holey } else { shape.elements_kind() };
        Some(self.variant(child, elements_kind, shape.flags()))
    }

    fn add_child(&mut self, base: Shape, added: Descriptor) -> Shape {
        let child = self.new_child(base, added.name.value());
        self.append_descriptor(child, added);
        self.record(|recorder, vm| recorder.new_shape(vm, base, child));
        child
    }

    /// For building the shapes of built-in objects: `shape` and then a property whose field may hold anything.
    pub fn extend_shape(&mut self, shape: Shape, name: Name, attributes: Attributes, storage: Storage) -> Shape {
        let added = Descriptor { name, details: Details::new(attributes, storage), value_shape: None };
        self.transition(shape, added).unwrap_or_else(|| self.add_child(without_variant(shape), added))
    }

    /// Every change of an existing object's shape passes here.
    #[inline]
    pub(crate) fn change_shape(&mut self, object: Object, shape: Shape) {
        if object.shape() != shape {
            self.mark_unstable(object.shape());
            object.set_shape(shape);
        }
    }

    #[inline]
    pub(crate) fn mark_unstable(&mut self, shape: Shape) {
        if !shape.has(ShapeFlags::UNSTABLE) {
            shape.add_flags(ShapeFlags::UNSTABLE);
            self.invalidate(Dependency::Stable(shape));
        }
    }

    /// Cuts the fields that no object uses off a constructor's shapes. They already hold fillers.
    pub(crate) fn finish_slack_tracking(&mut self, root: Shape) {
        root.set_slack_countdown(0);
        let mut used = 0;
        for_each_descendant(root, |shape| used = used.max(shape.field_count()));
        let size = root.instance_size().min(u16::from(root.fields_start()) + used * 4);
        for_each_descendant(root, |shape| shape.set_instance_size(size));
    }
}
