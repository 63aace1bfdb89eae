//! From Rust to JavaScript. A struct gets the shape that it had last time, so its object is made in one step.

use rustc_hash::FxHashMap;
use serde::ser::{self, Serialize};

use super::{Failure, Outcome};
use crate::IntoJs;
use crate::buffer::typed_array;
use crate::raw::{ElementsKind, Js, List, Object, RealmSlot, Shape, Value, Vm};

struct Template {
    fields: Box<[&'static str]>,
    /// A place in the isolate's roots.
    shape: usize,
}

/// By the addresses of the names of the struct and of its last field, and the number of fields.
#[derive(Default)]
struct Templates(FxHashMap<[usize; 3], Template>);

struct Writer<'vm> {
    vm: &'vm mut Vm,
    /// Each value that is serialized ends up on top.
    values: List,
    /// The names of the fields on that list.
    fields: Vec<&'static str>,
}

pub(super) fn to_value(vm: &mut Vm, value: &impl Serialize) -> Outcome<Value> {
    let mut writer = Writer { vm, values: List::new(), fields: Vec::new() };
    value.serialize(&mut writer)?;
    Ok(writer.pop())
}

impl<'vm> Writer<'vm> {
    #[inline]
    fn push(&mut self, value: impl IntoJs) -> Outcome {
        let value = value.write(self.vm)?;
        self.push_raw(value)
    }

    #[inline]
    fn push_raw(&mut self, value: impl Into<Value>) -> Outcome {
        Ok(self.values.push(self.vm, value)?)
    }

    fn pop(&mut self) -> Value {
        self.values.pop().expect("a value that has been serialized is on the list")
    }

    fn open(&mut self, name: &'static str, is_variant: bool) -> Outcome<Open<'_, 'vm>> {
        self.vm.check_stack()?;
        Ok(Open { start: self.values.len(), first_field: self.fields.len(), name, is_variant, writer: self })
    }

    /// Replaces the top value with `{ variant: value }`.
    fn tag(&mut self, variant: &'static str) -> Outcome {
        self.fields.push(variant);
        let object = self.take_struct(variant, self.values.len() - 1, self.fields.len() - 1)?;
        self.push_raw(object)
    }

    fn take_struct(&mut self, name: &'static str, start: u32, first_field: usize) -> Js<Object> {
        let (vm, list, fields) = (&mut *self.vm, self.values, &self.fields[first_field..]);
        let values = (start..list.len()).map(|index| list.get(index));
        let key = [name.as_ptr().addr(), fields.last().map_or(0, |last| last.as_ptr().addr()), fields.len()];
        let is_same = |(a, b): (&&str, &&str)| std::ptr::eq(*a, *b) || a == b;
        let template = vm.extension::<Templates>().0.get(&key);
        let known = template.filter(|known| known.fields.iter().zip(fields).all(is_same)).map(|known| known.shape);
        let shape = known.map(|root| Shape::unchecked(vm.roots.handles[root]));
        let shape = shape.filter(|shape| shape.prototype() == vm.realm().intrinsic(RealmSlot::ObjectPrototype));
        let object = match shape.and_then(|shape| vm.create_with_fields(shape, values.clone())) {
            Some(object) => object,
            None => learn_template(vm, key, fields, values)?,
        };
        self.values.truncate(start);
        self.fields.truncate(first_field);
        Ok(object)
    }
}

/// Makes the object property by property, and notes its shape.
fn learn_template(
    vm: &mut Vm,
    key: [usize; 3],
    fields: &[&'static str],
    values: impl Iterator<Item = Value>,
) -> Js<Object> {
    let object = vm.create_object_for(fields.len() as u32);
    for (field, value) in fields.iter().zip(values) {
        let name = vm.key(field);
        vm.create_data_property(object, name, value)?;
    }
    if object.shape().is_record_of(fields.len() as u32) {
        let template = Template { fields: fields.into(), shape: vm.roots.handles.insert(object.shape().value()) };
        let replaced = vm.extension::<Templates>().0.insert(key, template);
        replaced.inspect(|old| _ = vm.roots.handles.remove(old.shape));
    }
    Ok(object)
}

/// An array or an object whose members are being put on the list.
struct Open<'writer, 'vm> {
    writer: &'writer mut Writer<'vm>,
    start: u32,
    first_field: usize,
    name: &'static str,
    is_variant: bool,
}

impl Open<'_, '_> {
    fn finish(self, whole: impl Into<Value>) -> Outcome {
        self.writer.values.truncate(self.start);
        self.writer.push_raw(whole)?;
        if self.is_variant { self.writer.tag(self.name) } else { Ok(()) }
    }

    fn finish_array(self) -> Outcome {
        let (vm, list) = (&mut *self.writer.vm, self.writer.values);
        vm.reserve((list.len() - self.start) as usize * size_of::<f64>())?;
        let array = vm.array_of_kind(ElementsKind::PackedSmi, (self.start..list.len()).map(|index| list.get(index)));
        self.finish(array)
    }

    fn finish_struct(self) -> Outcome {
        let object = self.writer.take_struct(self.name, self.start, self.first_field)?;
        self.finish(object)
    }

    fn finish_map(self) -> Outcome {
        let (vm, list) = (&mut *self.writer.vm, self.writer.values);
        let object = vm.create_object_for((list.len() - self.start) / 2);
        for index in (self.start..list.len()).step_by(2) {
            if list.get(index).is_object() {
                return Err(Failure::new("the key of a map must be a string or a number"));
            }
            let key = vm.to_property_key(list.get(index))?;
            vm.create_data_property(object, key, list.get(index + 1))?;
            vm.poll()?;
        }
        self.finish(object)
    }
}

macro_rules! primitives {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Outcome {
            self.push(value)
        }
    )*};
}

impl<'writer, 'vm> ser::Serializer for &'writer mut Writer<'vm> {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = Open<'writer, 'vm>;
    type SerializeTuple = Open<'writer, 'vm>;
    type SerializeTupleStruct = Open<'writer, 'vm>;
    type SerializeTupleVariant = Open<'writer, 'vm>;
    type SerializeMap = Open<'writer, 'vm>;
    type SerializeStruct = Open<'writer, 'vm>;
    type SerializeStructVariant = Open<'writer, 'vm>;

    primitives!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    primitives!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    primitives!(serialize_bool: bool, serialize_f32: f32, serialize_f64: f64, serialize_str: &str);

    fn serialize_u128(self, value: u128) -> Outcome {
        if let Ok(signed) = i128::try_from(value) {
            return self.push(signed);
        }
        let big = self.vm.bigint_from_digits(false, &[value as u64, (value >> 64) as u64])?;
        self.push_raw(big)
    }

    fn serialize_char(self, value: char) -> Outcome {
        self.push(&*value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome {
        let view = typed_array(self.vm, bytes.to_vec())?;
        self.push_raw(view)
    }

    fn serialize_none(self) -> Outcome {
        self.push_raw(Value::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Outcome {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &str) -> Outcome {
        self.serialize_none()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Outcome {
        self.push(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Outcome {
        self.vm.check_stack()?;
        value.serialize(&mut *self)?;
        self.tag(variant)
    }

    fn serialize_seq(self, _: Option<usize>) -> Outcome<Open<'writer, 'vm>> {
        self.open("", false)
    }

    fn serialize_tuple(self, _: usize) -> Outcome<Open<'writer, 'vm>> {
        self.open("", false)
    }

    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Outcome<Open<'writer, 'vm>> {
        self.open(name, false)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Outcome<Open<'writer, 'vm>> {
        self.open(variant, true)
    }

    fn serialize_map(self, _: Option<usize>) -> Outcome<Open<'writer, 'vm>> {
        self.open("", false)
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Outcome<Open<'writer, 'vm>> {
        self.open(name, false)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Outcome<Open<'writer, 'vm>> {
        self.open(variant, true)
    }
}

macro_rules! compounds {
    ($($trait:ident: $finish:ident, $($method:ident($($field:ident)?))*;)*) => {$(
        impl ser::$trait for Open<'_, '_> {
            type Ok = ();
            type Error = Failure;

            $(
                #[inline]
                fn $method<T: Serialize + ?Sized>(&mut self, $($field: &'static str,)? value: &T) -> Outcome {
                    $(self.writer.fields.push($field);)?
                    value.serialize(&mut *self.writer)
                }
            )*

            fn end(self) -> Outcome {
                self.$finish()
            }
        }
    )*};
}

compounds! {
    SerializeSeq: finish_array, serialize_element();
    SerializeTuple: finish_array, serialize_element();
    SerializeTupleStruct: finish_array, serialize_field();
    SerializeTupleVariant: finish_array, serialize_field();
    SerializeMap: finish_map, serialize_key() serialize_value();
    SerializeStruct: finish_struct, serialize_field(field);
    SerializeStructVariant: finish_struct, serialize_field(field);
}
