//! StructuredDeserialize.

use cutaway_vm::table::Keys;
use cutaway_vm::{Form, Key, List, buffer};

use super::{Message, Token, refuse};
use crate::raw::*;

struct Reader<'vm> {
    vm: &'vm mut Vm,
    tokens: std::iter::Peekable<std::vec::IntoIter<Token>>,
    objects: List,
}

/// Makes the value in the current realm.
pub(super) fn value(vm: &mut Vm, message: Message) -> Js<Value> {
    Reader { vm, tokens: message.0.into_iter().peekable(), objects: List::new() }.value()
}

impl Reader<'_> {
    fn value(&mut self) -> Js<Value> {
        self.vm.check_stack()?;
        Ok(match self.tokens.next().expect("a message is whole") {
            Token::Constant(word) => Value::from_word(word),
            Token::Number(number) => self.vm.number(number),
            Token::Text(units) => self.vm.string_from_units(Units::Utf16(&units)).value(),
            Token::BigInt { is_negative, digits } => self.vm.bigint_from_digits(is_negative, &digits)?.value(),
            Token::Repeat(number) => self.objects.get(number),
            start => {
                let number = self.objects.len();
                self.objects.push(self.vm, Value::UNDEFINED)?;
                let has_pairs = matches!(
                    start,
                    Token::Object | Token::Array { .. } | Token::Error { .. } | Token::Map | Token::Set
                );
                let object = self.create(start)?;
                self.objects.set(number, object);
                while has_pairs && self.tokens.next_if(|token| matches!(token, Token::End)).is_none() {
                    let (key, value) = (self.value()?, self.value()?);
                    self.add(object, key, value)?;
                }
                object.value()
            }
        })
    }

    fn create(&mut self, start: Token) -> Js<Object> {
        let realm = self.vm.realm();
        Ok(match start {
            Token::Array { length } => *self.vm.create_array(length.into())?,
            Token::Error { prototype } => self.vm.create_error(realm.intrinsic(prototype), Value::UNDEFINED),
            Token::Map => self.collection(Kind::Map, RealmSlot::MapPrototype),
            Token::Set => self.collection(Kind::Set, RealmSlot::SetPrototype),
            Token::Wrapper => self.value().and_then(|primitive| self.vm.to_object(primitive))?,
            Token::Date(time) => *builtins::Date::new(self.vm, time),
            Token::RegExp => {
                let [source, flags] = [self.value()?, self.value()?].map(JsString::unchecked);
                self.vm.create_regexp(source, flags)?
            }
            Token::Buffer { bytes, max_length } => {
                let prototype = realm.intrinsic(RealmSlot::ArrayBufferPrototype);
                let buffer = self.vm.create_buffer(prototype, bytes.len() as u64, max_length, false)?;
                self.vm.buffer_span(buffer).write_bytes(&bytes);
                *buffer
            }
            Token::SharedBuffer(bytes) => *self.vm.create_buffer_sharing(bytes),
            Token::View { kind, byte_offset, length } => {
                // A getter may have grown the buffer after it was copied.
                let copy = ArrayBuffer::unchecked(self.value()?);
                let size_shift = if kind.is_typed() { kind.size_shift() } else { 0 };
                if byte_offset + (length.unwrap_or(0) << size_shift) > buffer::byte_length(copy) {
                    return refuse(self.vm, "A view is outside its cloned buffer.");
                }
                *self.vm.create_view(builtins::buffer::view_prototype(self.vm, kind), kind, copy, byte_offset, length)
            }
            _ => self.vm.create_object(),
        })
    }

    fn collection(&mut self, kind: Kind, prototype: RealmSlot) -> Object {
        let collection: Collection = self.vm.create_builtin(Form::of::<Collection>().kind(kind), prototype);
        collection.set_table(self.vm.create_table(0));
        *collection
    }

    fn add(&mut self, object: Object, key: Value, value: Value) -> Js<()> {
        if let Some(collection) = object.cast::<Collection>() {
            let (key, hash) = self.vm.collection_key(key);
            collection.set_table(self.vm.table_add(collection.table(), Keys::Values, key, value, hash));
            return Ok(());
        }
        match (object.kind(), self.vm.to_property_key(key)?) {
            (Kind::Error, Key::Name(names::STACK)) => self.vm.set_private(object, names::CAPTURED_STACK, value),
            (Kind::Error, Key::Name(name)) => self.vm.add_property(object, name, value, Attributes::HIDDEN),
            (_, key) => self.vm.create_data_property(object, key, value)?,
        }
        Ok(())
    }
}
