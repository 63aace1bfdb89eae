//! Making objects and arrays.

use cutaway_layout::*;

use super::Origin;
use super::elements::{MAX_PREALLOCATED, write_fast};
use crate::{Form, Js, Key, List, Vm};

/// The largest object literal whose fields are all inside it.
pub(crate) const MAX_LITERAL_FIELDS: u32 = 64;

/// The narrowest fast kind, from `least` up, that holds the values. They may be holes.
#[inline(always)]
pub fn narrowest_kind(least: ElementsKind, mut values: impl Iterator<Item = Value>) -> ElementsKind {
    let mut kind = least;
    while kind < ElementsKind::Packed
        && let Some(value) = values.next()
    {
        kind = kind.union(ElementsKind::of(value));
    }
    if values.any(Value::is_hole) { kind.holey() } else { kind }
}

impl Vm {
    /// An object of a shape. Its internal slots are zero. If the shape has fields, which are then inside the object
    /// and not doubles, fill them with `set_field` before anything reads them.
    #[inline]
    pub fn create<T: HeapType>(&mut self, shape: Shape) -> T {
        let store = if shape.has(ShapeFlags::DICTIONARY) { self.create_table(0).value() } else { Value::ZERO };
        let (start, fields_start) =
            (self.allocate_bytes(shape.instance_size().into()), u32::from(shape.fields_start()));
        cage::store_unrecorded(start, shape.value());
        cage::store_unrecorded(start + Object::STORE, store);
        // The slots of `T` are a constant number, so clearing them takes no call.
        cage::fill_slots(start + Object::SIZE, (T::SIZE - Object::SIZE) / 4, Value::ZERO);
        cage::fill_slots(start + T::SIZE, (fields_start - T::SIZE) / 4, Value::ZERO);
        cage::fill_slots(start + fields_start, shape.in_object_capacity(), Shape::of(Kind::WordFiller).value());
        T::unchecked(Value::at(start))
    }

    /// An object with just these internal slots and fields. It is not a dictionary, and has no double field.
    #[inline(always)]
    pub fn create_from_slots<T: HeapType, const N: usize>(&mut self, shape: Shape, slots: [Value; N]) -> T {
        let size = Object::SIZE + N as u32 * 4;
        debug_assert!(size == shape.instance_size().into() && !shape.has(ShapeFlags::DICTIONARY));
        let start = self.allocate_bytes(size);
        debug_assert!(cage::is_young(start));
        cage::store_unrecorded(start, shape.value());
        cage::store_unrecorded(start + Object::STORE, Value::ZERO);
        for (index, value) in slots.into_iter().enumerate() {
            cage::store_unrecorded(start + Object::SIZE + index as u32 * 4, value);
        }
        T::unchecked(Value::at(start))
    }

    /// An object with a value for each field of a shape, all of which are inside it. `None` unless the values fit.
    #[inline]
    pub fn create_with_fields(
        &mut self,
        shape: Shape,
        values: impl ExactSizeIterator<Item = Value> + Clone,
    ) -> Option<Object> {
        let fields = || shape.properties().zip(values.clone());
        let is_usable = usize::from(shape.property_count()) == values.len() && !shape.has(ShapeFlags::DEPRECATED);
        if !is_usable || !fields().all(|(known, value)| crate::shape::fits(known, value)) {
            return None;
        }
        let object: Object = self.create(shape);
        for (offset, (known, value)) in (u32::from(shape.fields_start())..).step_by(4).zip(fields()) {
            object.set_slot(offset, self.field_word(known.details, value));
        }
        Some(object)
    }

    /// `{}`.
    #[inline]
    pub fn create_object(&mut self) -> Object {
        self.create(self.realm().shape_at(RealmSlot::ObjectShape))
    }

    /// `{}` with room inside it for this many properties.
    pub fn create_object_for(&mut self, property_count: u32) -> Object {
        let shape = self.literal_root(property_count);
        self.create(shape)
    }

    pub(crate) fn literal_root(&mut self, property_count: u32) -> Shape {
        let (realm, count) = (self.realm(), property_count.min(MAX_LITERAL_FIELDS));
        let known = FixedArray::unchecked(realm.intrinsic(RealmSlot::LiteralShapes));
        if known.get(count).is_smi() {
            let prototype = realm.intrinsic(RealmSlot::ObjectPrototype);
            known.set(count, self.new_root(Form::of::<Object>().fields(count), prototype));
        }
        Shape::unchecked(known.get(count))
    }

    /// OrdinaryObjectCreate. `prototype` is an object or `null`.
    pub fn create_object_with_prototype(&mut self, prototype: Value) -> Object {
        let form =
            if prototype == Value::NULL { Form::of::<Object>().in_dictionary_mode(true) } else { Form::ORDINARY };
        let shape = self.shape_for(form, prototype);
        self.create(shape)
    }

    /// An object of a form whose prototype is in a slot of the current realm.
    pub fn create_builtin<T: HeapType>(&mut self, form: Form, prototype: RealmSlot) -> T {
        let shape = self.shape_for(form, self.realm().intrinsic(prototype));
        self.create(shape)
    }

    /// GetPrototypeFromConstructor. A `new_target` of `undefined` gives the current realm's default.
    #[inline]
    pub fn prototype_from_constructor(&mut self, new_target: Value, default: RealmSlot) -> Js<Value> {
        // A built-in constructor's `prototype` never changes.
        if let Some(shared) = new_target.cast::<Closure>().map(Closure::shared)
            && shared.closure_shape() == self.realm().shape_at(RealmSlot::NativeConstructorShape)
            && let prototype = PrototypedClosure::unchecked(new_target).prototype()
            && prototype.is_object()
        {
            return Ok(prototype);
        }
        self.look_up_prototype(new_target, default)
    }

    fn look_up_prototype(&mut self, new_target: Value, default: RealmSlot) -> Js<Value> {
        let Some(constructor) = new_target.cast::<Object>() else { return Ok(self.realm().intrinsic(default)) };
        let prototype = self.get(constructor, names::PROTOTYPE)?;
        if prototype.is_object() { Ok(prototype) } else { Ok(self.function_realm(constructor)?.intrinsic(default)) }
    }

    /// OrdinaryCreateFromConstructor.
    pub fn create_from_constructor<T: HeapType>(&mut self, form: Form, new_target: Value, default: RealmSlot) -> Js<T> {
        let prototype = self.prototype_from_constructor(new_target, default)?;
        let shape = self.shape_for(form, prototype);
        Ok(self.create(shape))
    }

    /// Gives an ordinary, extensible object a data property that it does not have. Use it on new objects.
    pub fn add_property(&mut self, object: Object, name: Name, value: impl Into<Value>, attributes: Attributes) {
        self.add_own(object, name, Details::new(attributes, Storage::Data), value.into(), Origin::Literal);
    }

    /// [`Vm::add_property`] for an accessor that is configurable and not enumerable.
    pub fn add_accessor(&mut self, object: Object, name: Name, pair: AccessorPair) {
        let details = Details::new(Attributes::CONFIGURABLE, Storage::Accessor);
        self.add_own(object, name, details, pair.value(), Origin::Literal);
    }

    pub fn create_accessor_pair(&mut self, getter: Value, setter: Value) -> AccessorPair {
        let pair = self.allocate::<AccessorPair>();
        pair.set_getter(getter);
        pair.set_setter(setter);
        pair
    }

    /// CreateIteratorResultObject.
    pub fn create_iterator_result(&mut self, value: Value, done: bool) -> Object {
        self.create_from_slots(self.realm().shape_at(RealmSlot::IteratorResultShape), [value, done.into()])
    }

    /// An iterator at the start of its source.
    #[inline]
    pub fn create_iterator(&mut self, shape: RealmSlot, source: Value, yields: Yields) -> ListIterator {
        self.create_from_slots(self.realm().shape_at(shape), [source, Value::ZERO, Value::smi(yields as i32)])
    }

    /// An array that takes over a store of this kind, whose slots from `length` on are holes.
    #[inline(always)]
    pub fn array_with_store(&mut self, kind: ElementsKind, store: Value, length: u32) -> Array {
        self.create_from_slots(self.realm().array_shape(kind), [store, Value::smi(length as i32)])
    }

    /// ArrayCreate: an array of holes, in the current realm.
    pub fn create_array(&mut self, length: u64) -> Js<Array> {
        let Ok(length) = u32::try_from(length) else { return self.range_error("Invalid array length") };
        let kind = if length == 0 { ElementsKind::PackedSmi } else { ElementsKind::HoleySmi };
        self.array_of_holes(length, self.realm().array_shape(kind))
    }

    pub(crate) fn array_of_holes(&mut self, length: u32, shape: Shape) -> Js<Array> {
        let held = if length > MAX_PREALLOCATED { 0 } else { length };
        let store = self.allocate_elements(shape.elements_kind(), held)?;
        let array = self.create_from_slots(shape, [store, Value::smi(held as i32)]);
        if held < length {
            self.set_array_length(array, length)?;
        }
        Ok(array)
    }

    /// For an array that has just been made, as an instance of a subclass.
    pub fn set_new_array_prototype(&mut self, array: Array, prototype: Value) {
        let shape = array.shape();
        if shape.prototype() != prototype {
            let root = self.array_root(prototype);
            array.set_shape(self.variant(root, shape.elements_kind(), shape.flags()));
        }
    }

    /// An array of the narrowest kind, from `least` up, that holds the values. They may be holes.
    #[inline]
    pub fn array_of_kind(
        &mut self,
        least: ElementsKind,
        values: impl ExactSizeIterator<Item = Value> + Clone,
    ) -> Array {
        let kind = narrowest_kind(least, values.clone());
        let length = values.len() as u32;
        let store = self.allocate_holes(kind, length);
        (0..).zip(values).for_each(|(index, value)| write_fast(store, kind, index, value));
        self.array_with_store(kind, store, length)
    }

    /// CreateArrayFromList.
    pub fn array_of(&mut self, values: &[Value]) -> Array {
        self.array_of_kind(ElementsKind::PackedSmi, values.iter().copied())
    }

    /// CreateArrayFromList. The array may take over the list's store.
    pub fn array_from_list(&mut self, list: List) -> Array {
        match narrowest_kind(ElementsKind::PackedSmi, list.iter()) {
            kind if kind.is_double() => self.array_of_kind(kind, list.iter()),
            kind => self.array_with_store(kind, list.store().value(), list.len()),
        }
    }

    /// CreateListFromArrayLike.
    pub fn list_from_array_like(&mut self, value: Value) -> Js<List> {
        let Some(object) = value.cast::<Object>() else {
            return self.type_error("CreateListFromArrayLike called on non-object");
        };
        let length = self.length_of_array_like(object)?;
        let mut list = List::with_capacity(self, length)?;
        let kind = object.shape().elements_kind();
        let is_tagged = object.is::<Array>() && kind.is_fast() && !kind.is_double();
        if is_tagged && !FixedArray::unchecked(object.element_store()).has_hole_before(length as u32) {
            list.store().copy_from(0, FixedArray::unchecked(object.element_store()), 0, length as u32);
            return Ok(list.store().into());
        }
        let view = (object.kind() == Kind::TypedArray).then(|| View::unchecked(value));
        for index in 0..length as u32 {
            let element = match view {
                Some(view) => self.typed_element(view, index.into()).unwrap_or(Value::UNDEFINED),
                None => self.get(object, Key::Index(index))?,
            };
            list.push(self, element)?;
            self.poll()?;
        }
        Ok(list)
    }

    /// A Boolean, Number, String, Symbol or BigInt object.
    pub fn create_wrapper(&mut self, primitive: Value, prototype: Value) -> Wrapper {
        let string = primitive.cast::<JsString>();
        let form = Form::of::<Wrapper>();
        let form = if string.is_some() { form.fields(1).flags(ShapeFlags::EXOTIC_ELEMENTS) } else { form };
        let shape = self.shape_for(form, prototype);
        let wrapper: Wrapper = self.create(shape);
        wrapper.set_primitive(primitive);
        if let Some(string) = string {
            self.add_property(*wrapper, names::LENGTH, Value::smi(string.count()), Attributes::empty());
        }
        wrapper
    }

    pub(crate) fn create_arguments(&mut self, callee: Option<Closure>, elements: FixedArray) -> Arguments {
        let realm = self.realm();
        let (slot, callee) = match callee {
            Some(callee) => (RealmSlot::SloppyArgumentsShape, callee.value()),
            None => (RealmSlot::StrictArgumentsShape, realm.intrinsic(RealmSlot::RestrictedAccessor)),
        };
        let arguments: Arguments = self.create(realm.shape_at(slot));
        arguments.set_elements(elements.value());
        let fields = [Value::smi(elements.count()), callee, realm.intrinsic(RealmSlot::ArrayValues)];
        (0..).zip(fields).for_each(|(index, value)| arguments.set_slot(Arguments::SIZE + index * 4, value));
        arguments
    }
}
