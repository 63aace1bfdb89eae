//! Values to JSON text.

use std::fmt::Write;

use cutaway_layout::*;
use cutaway_vm::table::{self, Keys};
use cutaway_vm::{Js, Key, List, Vm, number};
use smallvec::SmallVec;

use super::root_holder;
use super::scan::{SHORT_ESCAPES, Unit};
use crate::array::store::Store;
use crate::object::unwrapped;
use crate::string::{Builder, code_point_at};

const MAX_GAP: u32 = 10;
/// An object with one of these flags may have other properties than its shape says, now or later.
const IRREGULAR: ShapeFlags = ShapeFlags::DICTIONARY
    .union(ShapeFlags::PROTOTYPE)
    .union(ShapeFlags::EXOTIC_ELEMENTS)
    .union(ShapeFlags::EXOTIC_NAMES);

struct Serializer<'a> {
    vm: &'a mut Vm,
    out: Builder,
    replacer: Option<Value>,
    /// The keys that a replacer array allows.
    allowed: Option<List>,
    gap: JsString,
    /// The words of the objects that are being written, outermost first. The stack pins them, so the words stay.
    open: SmallVec<[u32; 16]>,
    /// For other objects and for arrays: a prototype that gives no `toJSON` while the cell holds.
    without_to_json: [Option<(Value, Validity)>; 2],
}

pub(super) fn stringify(vm: &mut Vm, value: Value, replacer: Value, space: Value) -> Js<Value> {
    let allowed = if vm.is_array(replacer)? { Some(allowed_keys(vm, Object::unchecked(replacer))?) } else { None };
    let (replacer, gap) = (replacer.is_callable().then_some(replacer), to_gap(vm, space)?);
    let holder = replacer.map_or(Value::UNDEFINED, |_| root_holder(vm, value).value());
    let (out, open) = (Builder::with_capacity(256), SmallVec::new());
    let mut serializer = Serializer { vm, out, replacer, allowed, gap, open, without_to_json: [None; 2] };
    let Some(value) = serializer.resolve(holder, Name::unchecked(Value::EMPTY_STRING).into(), value)? else {
        return Ok(Value::UNDEFINED);
    };
    serializer.write(value)?;
    Ok(serializer.out.finish(serializer.vm)?.into())
}

/// Converts a Number or a String object, as a program can see, to its kind of primitive.
fn to_plain(vm: &mut Vm, value: Value) -> Js<Value> {
    match unwrapped(value) {
        inner if inner.is_number() => vm.to_number(value).map(|number| vm.number(number)),
        inner if inner.is_string() => vm.to_string(value).map(Value::from),
        inner if inner.is::<Symbol>() => Ok(value),
        inner => Ok(inner),
    }
}

fn allowed_keys(vm: &mut Vm, array: Object) -> Js<List> {
    let (mut keys, mut seen) = (List::new(), vm.create_table(0));
    for index in 0..vm.length_of_array_like(array)? {
        vm.poll()?;
        let key = vm.index_key(index);
        let element = vm.get(array, key)?;
        if !unwrapped(element).is_number() && !unwrapped(element).is_string() {
            continue;
        }
        let name = vm.to_string(element).map(|text| vm.intern(text))?;
        if table::find_word(seen, name).is_none() {
            if table::is_full(seen) {
                return vm.range_error("Too many properties to enumerate");
            }
            seen = vm.table_add(seen, Keys::Words, name.value(), Value::ZERO, Value::ZERO);
            keys.push(vm, name)?;
        }
    }
    Ok(keys)
}

fn to_gap(vm: &mut Vm, space: Value) -> Js<JsString> {
    let space = to_plain(vm, space)?;
    Ok(match (space.as_number(), space.cast::<JsString>()) {
        (Some(count), _) => vm.string(&" ".repeat((count as u32).min(MAX_GAP) as usize)),
        (_, Some(text)) => vm.substring(text, 0, text.length().min(MAX_GAP)),
        _ => JsString::EMPTY,
    })
}

impl Serializer<'_> {
    /// The first half of SerializeJSONProperty: what to write for a property, if anything.
    #[inline(always)]
    fn resolve(&mut self, holder: Value, key: Key, value: Value) -> Js<Option<Value>> {
        let is_settled =
            self.replacer.is_none() && (value.is_number() || value.is_string() || value.as_boolean().is_some());
        if is_settled { Ok(Some(value)) } else { self.resolve_other(holder, key, value) }
    }

    fn resolve_other(&mut self, holder: Value, key: Key, mut value: Value) -> Js<Option<Value>> {
        if value.cast().map_or_else(|| value.is::<BigInt>(), |object| !self.lacks_to_json(object)) {
            let method = self.vm.get_value(value, names::TO_JSON)?;
            if method.is_callable() {
                let key = self.vm.key_to_value(key);
                value = self.vm.call(method, value, &[key])?;
            }
        }
        if let Some(replacer) = self.replacer {
            let key = self.vm.key_to_value(key);
            value = self.vm.call(replacer, holder, &[key, value])?;
        }
        Ok((!value.is_undefined() && !value.is::<Symbol>() && !value.is_callable()).then_some(value))
    }

    #[inline]
    fn lacks_to_json(&mut self, object: Object) -> bool {
        let (shape, prototype) = (object.shape(), object.shape().prototype());
        if shape.has(IRREGULAR) || self.vm.get_private(object, names::TO_JSON).is_some() {
            return false;
        }
        let known = &mut self.without_to_json[usize::from(shape.kind() == Kind::Array)];
        if !known.is_some_and(|(known, cell)| known == prototype && !cell.is_broken()) {
            *known = self.vm.absence_from_chain(prototype, names::TO_JSON).map(|cell| (prototype, cell));
        }
        known.is_some()
    }

    /// The second half of SerializeJSONProperty.
    #[inline(always)]
    fn write(&mut self, value: Value) -> Js<()> {
        if let Some(string) = value.cast::<JsString>() {
            return self.write_quoted(string);
        }
        if let Some(integer) = value.as_smi() {
            self.out.push_latin1(itoa::Buffer::new().format(integer).as_bytes());
            return Ok(());
        }
        self.write_other(value)
    }

    fn write_other(&mut self, value: Value) -> Js<()> {
        match value.kind() {
            Kind::HeapNumber => self.write_number(HeapNumber::unchecked(value).number()),
            Kind::Oddball => self.out.push_units(self.vm.flatten(Oddball::unchecked(value).text()).units()),
            Kind::BigInt => return self.vm.type_error("Do not know how to serialize a BigInt"),
            Kind::Wrapper if !unwrapped(value).is::<Symbol>() => {
                return to_plain(self.vm, value).and_then(|primitive| self.write(primitive));
            }
            Kind::RawJson => {
                let text = self.vm.get_value(value, names::RAW_JSON)?;
                return self.out.push_value(self.vm, text);
            }
            _ => return self.write_container(Object::unchecked(value)),
        }
        Ok(())
    }

    #[inline]
    fn write_number(&mut self, number: f64) {
        if number.is_finite() {
            number::with_text(number, |text| self.out.push_latin1(text.as_bytes()));
        } else {
            self.out.push_latin1(b"null");
        }
    }

    /// <https://tc39.es/ecma262/#sec-quotejsonstring>
    #[inline(always)]
    fn write_quoted(&mut self, string: JsString) -> Js<()> {
        let flat = self.vm.flatten(string);
        let plain_length = match flat.units() {
            Units::Latin1(text) => match u8::plain_length(text) {
                length if length < text.len() => length,
                _ => {
                    self.out.push_quoted(text);
                    return Ok(());
                }
            },
            Units::Utf16(_) => 0,
        };
        self.write_quoted_escaping(flat.units(), plain_length)
    }

    #[inline(never)]
    fn write_quoted_escaping(&mut self, text: Units, plain_length: usize) -> Js<()> {
        self.out.push_byte(b'"');
        self.out.push_units(text.slice(0..plain_length));
        with_units!(text, text => self.write_escaped(&text[plain_length..]))?;
        self.out.push_byte(b'"');
        Ok(())
    }

    #[inline]
    fn write_escaped<U: Unit>(&mut self, mut text: &[U]) -> Js<()> {
        loop {
            let (plain, rest) = text.split_at(U::plain_length(text));
            self.out.push_units(U::units(plain));
            if rest.is_empty() {
                return Ok(());
            }
            text = &rest[self.write_special(U::units(rest))?..];
        }
    }

    /// Writes the first code point, and gives its length.
    #[inline(never)]
    fn write_special(&mut self, text: Units) -> Js<usize> {
        let (code_point, length) = code_point_at(text, 0);
        match SHORT_ESCAPES.iter().find(|escape| u32::from(escape.0) == code_point) {
            Some(escape) => self.out.push_latin1(&[b'\\', escape.1]),
            None if length == 2 => self.out.push_code_point(code_point),
            None => _ = write!(self.out, "\\u{code_point:04x}"),
        }
        self.out.check(self.vm).map(|()| length)
    }

    fn write_container(&mut self, object: Object) -> Js<()> {
        self.vm.check_stack()?;
        if self.open.contains(&object.word()) {
            let class = self.vm.class_name(object).map_or_else(|| "Object".into(), |name| name.to_string());
            return self.vm.type_error(format_args!(
                "Converting circular structure to JSON\n    --> starting at object with constructor '{class}'"
            ));
        }
        self.open.push(object.word());
        let is_array = self.vm.is_array(object.value())?;
        self.out.push_byte(if is_array { b'[' } else { b'{' });
        let start = self.out.len();
        if is_array { self.write_elements(object, start) } else { self.write_properties(object, start) }?;
        self.open.pop();
        cage::keep_alive(object.value());
        if self.gap != JsString::EMPTY && self.out.len() > start {
            self.write_line_break();
        }
        self.out.push_byte(if is_array { b']' } else { b'}' });
        Ok(())
    }

    fn write_line_break(&mut self) {
        let gap = self.vm.flatten(self.gap);
        self.out.push_byte(b'\n');
        (0..self.open.len()).for_each(|_| self.out.push_units(gap.units()));
    }

    /// Comes before each member of a container whose text began at `start`.
    #[inline(always)]
    fn write_separator(&mut self, start: usize) -> Js<()> {
        if self.out.len() > start {
            self.out.push_byte(b',');
        }
        if self.gap != JsString::EMPTY {
            self.write_line_break();
        }
        self.out.check(self.vm)
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonarray>
    fn write_elements(&mut self, array: Object, start: usize) -> Js<()> {
        // The text is too long well before an index stops being one.
        let length = self.vm.length_of_array_like(array)?.min(u32::MAX.into()) as u32;
        for index in 0..length {
            self.write_separator(start)?;
            let is_fast = array.is::<Array>() && array.shape().elements_kind().is_fast();
            if is_fast
                && self.replacer.is_none()
                && let Some(number) = Store::of(array).double_at(index)
            {
                self.write_number(number);
                continue;
            }
            let element = if is_fast { self.vm.fast_element(array, index) } else { None };
            let element = element.map_or_else(|| self.vm.get(array, index), Ok)?;
            let resolved = self.resolve(array.value(), index.into(), element)?;
            self.write(resolved.unwrap_or(Value::NULL))?;
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonobject>
    fn write_properties(&mut self, object: Object, start: usize) -> Js<()> {
        let shape = object.shape();
        if self.allowed.is_some() || shape.has(IRREGULAR) || shape.elements_kind() != ElementsKind::None {
            for name in self.allowed.map_or_else(|| self.vm.enumerable_keys(object), Ok)?.iter() {
                let key = self.vm.string_key(JsString::unchecked(name));
                let value = self.vm.get(object, key)?;
                self.write_property(object, (key, JsString::unchecked(name)), value, start)?;
            }
            return Ok(());
        }
        for Descriptor { name, details, .. } in shape.properties() {
            let Some(text) = name.as_string().filter(|_| details.has(Attributes::ENUMERABLE)) else { continue };
            let is_in_field = object.shape() == shape && details.storage() == Storage::Data;
            let value = if is_in_field { self.vm.read_field(object, details) } else { self.vm.get(object, name)? };
            self.write_property(object, (name.into(), text), value, start)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn write_property(&mut self, holder: Object, (key, text): (Key, JsString), value: Value, start: usize) -> Js<()> {
        let Some(value) = self.resolve(holder.value(), key, value)? else { return Ok(()) };
        self.write_separator(start)?;
        self.write_quoted(text)?;
        self.out.push_byte(b':');
        if self.gap != JsString::EMPTY {
            self.out.push_byte(b' ');
        }
        self.write(value)
    }
}
