//! StructuredSerializeWithTransfer.

use std::collections::HashSet;

use cutaway_vm::table::{self, Keys};
use cutaway_vm::{List, Property, buffer, regexp};

use super::{Message, Token, refuse};
use crate::error::prototype_of_kind;
use crate::raw::*;

const TOO_LARGE: &str = "Data cannot be cloned, out of memory.";

struct Writer<'vm> {
    vm: &'vm mut Vm,
    tokens: Vec<Token>,
    /// The number of each object so far.
    numbers: Table,
    /// What the tokens hold, which counts toward the heap's limit.
    bytes: usize,
}

pub(super) fn message(vm: &mut Vm, value: Value, transfer: List) -> Js<Message> {
    let mut backings = HashSet::new();
    for item in transfer.iter() {
        vm.poll()?;
        let Some(buffer) = item.cast().filter(|&buffer| !buffer::is_shared(buffer) && !buffer::is_detached(buffer))
        else {
            return refuse(vm, "Only an ArrayBuffer that is not detached can be transferred");
        };
        if !backings.insert(buffer.backing()) {
            return refuse(vm, "The transfer list holds an ArrayBuffer twice");
        }
    }
    let numbers = vm.create_table(0);
    let mut writer = Writer { vm, tokens: Vec::new(), numbers, bytes: 0 };
    writer.value(value)?;
    transfer.iter().for_each(|buffer| writer.vm.detach_buffer(ArrayBuffer::unchecked(buffer)));
    Ok(Message(writer.tokens))
}

impl Writer<'_> {
    fn account(&mut self, bytes: usize) -> Js<()> {
        self.bytes += bytes;
        if self.bytes > self.vm.heap.limit() { refuse(self.vm, TOO_LARGE) } else { Ok(()) }
    }

    fn push(&mut self, token: Token) -> Js<()> {
        self.tokens.push(token);
        self.account(size_of::<Token>())
    }

    fn value(&mut self, value: Value) -> Js<()> {
        self.vm.check_stack()?;
        let token = match value.kind() {
            Kind::Symbol => return self.refuse_value(value),
            _ if value.is_static() => Token::Constant(value.word()),
            Kind::HeapNumber => Token::Number(HeapNumber::unchecked(value).number()),
            Kind::BigInt => {
                let big = BigInt::unchecked(value);
                self.account(big.length() as usize * size_of::<u64>())?;
                Token::BigInt { is_negative: big.is_negative(), digits: big.digits().collect() }
            }
            _ if value.is_object() => return self.object(Object::unchecked(value)),
            _ => {
                let text = JsString::unchecked(value);
                self.account(text.length() as usize * size_of::<u16>())?;
                Token::Text(self.vm.flatten(text).units().iter().collect())
            }
        };
        self.push(token)
    }

    fn refuse_value(&mut self, value: Value) -> Js<()> {
        let text = self.vm.describe(value);
        refuse(self.vm, &format!("{text} could not be cloned."))
    }

    fn object(&mut self, object: Object) -> Js<()> {
        let (key, hash) = self.vm.collection_key(object.value());
        if let Some(entry) = self.vm.collection_find(self.numbers, (key, hash)) {
            let number = entry.value().as_smi().expect("the table holds the numbers of objects");
            return self.push(Token::Repeat(number as u32));
        }
        if table::is_full(self.numbers) {
            return refuse(self.vm, TOO_LARGE);
        }
        self.numbers = self.vm.table_add(self.numbers, Keys::Values, key, Value::smi(self.numbers.live()), hash);
        match object.kind() {
            Kind::Object | Kind::Arguments => self.properties(Token::Object, object),
            Kind::Array => self.properties(Token::Array { length: Array::unchecked(key).length() }, object),
            Kind::Error => self.error(object),
            Kind::Map | Kind::Set => self.entries(Collection::unchecked(key)),
            Kind::Wrapper => self.push(Token::Wrapper).and_then(|()| self.value(Wrapper::unchecked(key).primitive())),
            Kind::Date => self.push(Token::Date(builtins::Date::unchecked(key).time())),
            Kind::RegExp => {
                self.push(Token::RegExp)?;
                let pattern = RegExp::unchecked(key).pattern();
                let flags = self.vm.string(&regexp::flags(pattern).to_string());
                [pattern.source(), flags].into_iter().try_for_each(|part| self.value(part.value()))
            }
            Kind::ArrayBuffer => self.buffer(ArrayBuffer::unchecked(key)),
            Kind::TypedArray | Kind::DataView => self.view(View::unchecked(key)),
            _ => self.refuse_value(key),
        }
    }

    fn properties(&mut self, start: Token, object: Object) -> Js<()> {
        self.push(start)?;
        for name in self.vm.enumerable_keys(object)?.iter() {
            let key = self.vm.to_property_key(name)?;
            if self.vm.has_own_property(object, key)? {
                let value = self.vm.get(object, key)?;
                self.value(name)?;
                self.value(value)?;
            }
        }
        self.push(Token::End)
    }

    fn error(&mut self, error: Object) -> Js<()> {
        let name = self.vm.get(error, names::NAME)?.cast::<JsString>().map(|name| name.to_string());
        let prototype = name.as_deref().and_then(prototype_of_kind).unwrap_or(RealmSlot::ErrorPrototype);
        self.push(Token::Error { prototype })?;
        for key in [names::STACK, names::MESSAGE, names::CAUSE] {
            let value = match self.vm.get_own_property(error, key)? {
                _ if key == names::STACK => {
                    self.vm.get(error, key)?.cast::<JsString>().map_or(Value::UNDEFINED, Value::from)
                }
                Some(Property::Data { value, .. }) if key == names::MESSAGE => self.vm.to_string(value)?.value(),
                Some(Property::Data { value, .. }) => value,
                _ => continue,
            };
            self.value(key.value())?;
            self.value(value)?;
        }
        self.push(Token::End)
    }

    fn entries(&mut self, collection: Collection) -> Js<()> {
        // Getters may change the collection.
        let mut items = List::new();
        for entry in table::entries(collection.table()) {
            items.push(self.vm, entry.key())?;
            items.push(self.vm, entry.value())?;
        }
        self.push(if collection.kind() == Kind::Map { Token::Map } else { Token::Set })?;
        items.iter().try_for_each(|item| self.value(item))?;
        self.push(Token::End)
    }

    fn buffer(&mut self, buffer: ArrayBuffer) -> Js<()> {
        if let Some(bytes) = self.vm.shared_bytes(buffer) {
            return self.push(Token::SharedBuffer(bytes));
        }
        if buffer::is_detached(buffer) {
            return refuse(self.vm, "An ArrayBuffer is detached and could not be cloned.");
        }
        self.account(buffer.byte_length() as usize)?;
        let max_length = buffer::is_resizable(buffer).then(|| buffer.max_byte_length());
        self.push(Token::Buffer { bytes: self.vm.buffer_span(buffer).to_bytes(), max_length })
    }

    fn view(&mut self, view: View) -> Js<()> {
        if buffer::view_length(view).is_none() {
            return self.refuse_value(view.value());
        }
        let length = Some(view.fixed_length()).filter(|&length| length != View::TRACKS_LENGTH);
        let kind = if view.kind() == Kind::DataView { ElementsKind::None } else { view.shape().elements_kind() };
        self.push(Token::View { kind, byte_offset: view.byte_offset(), length })?;
        self.value(view.buffer().value())
    }
}
