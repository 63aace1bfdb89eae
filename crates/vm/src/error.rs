//! Throwing and catching, and the errors that the engine makes.

use std::fmt::{self, Display, Write};

use cutaway_layout::*;

use crate::{Form, Key, Property, Vm, number};

/// The isolate holds an exception, or is ending the script.
#[derive(Debug)]
pub struct Throw(pub(crate) ());

/// The result of anything that can throw.
pub type Js<T> = Result<T, Throw>;

/// A string in a message is cut to this many code units.
const MAX_DESCRIBED_LENGTH: u32 = 1000;
/// Writing a longer BigInt in decimal would be slow.
const MAX_DESCRIBED_WORDS: u32 = 100;
const MAX_MESSAGE_BYTES: usize = 1 << 20;

/// Writing fails once it is long, so that quoting a huge string takes neither time nor memory.
struct Message(String);

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fitting = text.floor_char_boundary(MAX_MESSAGE_BYTES - self.0.len());
        self.0.push_str(&text[..fitting]);
        if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

macro_rules! throwers {
    ($($name:ident $slot:ident),*) => {$(
        #[cold]
        pub fn $name<T>(&mut self, message: impl Display) -> Js<T> {
            Err(self.throw_new(RealmSlot::$slot, &message))
        }
    )*};
}

impl Vm {
    pub fn throw<T>(&mut self, exception: impl Into<Value>) -> Js<T> {
        self.roots.thrown_at = [Value::ZERO; 2];
        self.rethrow(exception.into())
    }

    /// Throws as if from `place`, for an error that no running instruction caused.
    pub fn throw_at<T>(&mut self, exception: impl Into<Value>, place: Option<crate::SourcePlace>) -> Js<T> {
        self.roots.thrown_at =
            place.map_or([Value::ZERO; 2], |place| [place.script.value(), Value::smi(place.position as i32)]);
        self.rethrow(exception.into())
    }

    /// Throws what was just caught, keeping the place where it was first thrown.
    pub fn rethrow<T>(&mut self, exception: Value) -> Js<T> {
        self.roots.exception = exception;
        Err(Throw(()))
    }

    /// Takes the exception. A termination cannot be caught, and goes on as the error.
    pub fn catch(&mut self, throw: Throw) -> Js<Value> {
        if self.is_terminating() {
            return Err(throw);
        }
        Ok(std::mem::replace(&mut self.roots.exception, Value::UNDEFINED))
    }

    /// The specification's completion record: the inner error is what was thrown.
    pub fn completion<T>(&mut self, result: Js<T>) -> Js<Result<T, Value>> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(throw) => self.catch(throw).map(Err),
        }
    }

    throwers!(type_error TypeErrorPrototype, range_error RangeErrorPrototype, syntax_error SyntaxErrorPrototype);
    throwers!(reference_error ReferenceErrorPrototype, uri_error UriErrorPrototype, plain_error ErrorPrototype);

    fn throw_new(&mut self, prototype: RealmSlot, message: &dyn Display) -> Throw {
        let error = self.new_error(prototype, message);
        self.throw::<()>(error).expect_err("throwing fails")
    }

    pub fn new_error(&mut self, prototype: RealmSlot, message: impl Display) -> Object {
        let error = self.create_error(self.realm().intrinsic(prototype), Value::UNDEFINED);
        let mut text = Message(String::new());
        _ = write!(text, "{message}");
        let message = self.string(&text.0);
        self.add_property(error, names::MESSAGE, message, Attributes::HIDDEN);
        error
    }

    /// An error with a stack and no message. See [`Vm::capture_stack`] for `skip_through`.
    pub fn create_error(&mut self, prototype: Value, skip_through: Value) -> Object {
        let shape = self.shape_for(Form::ORDINARY.kind(Kind::Error), prototype);
        let error = self.create(shape);
        self.record_stack(error, skip_through);
        if let Some(pair) = self.realm().intrinsic(RealmSlot::ErrorStackAccessor).cast::<AccessorPair>() {
            self.add_accessor(error, names::STACK, pair);
        }
        error
    }

    /// Notes the calls under way, as many as `Error.stackTraceLimit` says, for the `stack` accessor to format.
    pub fn record_stack(&mut self, object: Object, skip_through: Value) {
        let realm = self.realm();
        let constructor = realm.intrinsic(RealmSlot::ErrorConstructor).cast::<Object>();
        let limit = constructor.and_then(|constructor| self.peek(constructor, names::STACK_TRACE_LIMIT)?.as_number());
        let stack = limit.map_or(Value::UNDEFINED, |limit| self.capture_stack(limit as u32, skip_through).value());
        self.set_private(object, names::CAPTURED_STACK, stack);
    }

    /// The value of a data property, own or inherited, found without running any JavaScript.
    pub fn peek(&mut self, object: Object, key: impl Into<Key>) -> Option<Value> {
        let key = key.into();
        match prototype_chain(Some(object)).find_map(|holder| self.ordinary_get_own_property(holder, key))? {
            Property::Data { value, .. } => Some(value),
            Property::Accessor { .. } => None,
        }
    }

    fn peek_text(&mut self, object: Object, name: Name) -> Option<JsString> {
        self.peek(object, name)?.cast().filter(|&text| text != JsString::EMPTY)
    }

    /// The name of an object's constructor, found without running any JavaScript.
    pub fn class_name(&mut self, object: Object) -> Option<JsString> {
        let constructor = self.peek(object, names::CONSTRUCTOR)?.cast()?;
        self.peek_text(constructor, names::NAME)
    }

    /// A value as V8's messages show it. It runs no JavaScript.
    pub fn describe(&mut self, value: Value) -> String {
        if let Some(number) = value.as_number() {
            return number::format(number);
        }
        match value.kind() {
            Kind::Oddball => Oddball::unchecked(value).text().to_string(),
            Kind::Symbol => Name::unchecked(value).to_string(),
            Kind::BigInt if BigInt::unchecked(value).length() > MAX_DESCRIBED_WORDS => "<a very large BigInt>".into(),
            Kind::BigInt => self.to_string(value).map(|text| text.to_string()).unwrap_or_default(),
            Kind::Array => "[object Array]".into(),
            Kind::Error => {
                let parts = [names::NAME, names::MESSAGE].map(|name| self.peek_text(Object::unchecked(value), name));
                parts.iter().flatten().map(JsString::to_string).collect::<Vec<_>>().join(": ")
            }
            Kind::Function | Kind::ClassConstructor | Kind::BoundFunction => {
                let text = self.function_source(value);
                self.describe(text.value())
            }
            _ => match (value.cast::<JsString>(), value.cast::<Object>()) {
                (Some(text), _) => self.substring(text, 0, text.length().min(MAX_DESCRIBED_LENGTH)).to_string(),
                (_, object) => {
                    let name = object.and_then(|object| self.class_name(object));
                    name.map_or_else(|| "[object Object]".into(), |name| format!("#<{name}>"))
                }
            },
        }
    }

    /// Like [`Vm::describe`], but a string is in quotes.
    pub fn describe_quoted(&mut self, value: Value) -> String {
        if value.is_string() { format!("\"{}\"", self.describe(value)) } else { self.describe(value) }
    }

    #[inline]
    pub fn require_callable(&mut self, value: Value) -> Js<Value> {
        if value.is_callable() {
            return Ok(value);
        }
        let text = self.describe_quoted(value);
        self.type_error(format_args!("{text} is not a function"))
    }

    /// Throws the error for a method whose `this` lacks the internal slots that it needs.
    #[cold]
    pub fn incompatible_receiver<T>(&mut self, method: &str, receiver: Value) -> Js<T> {
        let text = self.describe(receiver);
        self.type_error(format_args!("Method {method} called on incompatible receiver {text}"))
    }
}
