//! Why a script did not give a result.

use std::{fmt, io};

use cutaway_layout::{JsString, Object, Value, names};
use cutaway_vm::{Js, SourcePlace, Termination, Throw, Vm};

use crate::Handle;

/// The most code units of a line that a [`Place`] keeps on either side of its column. Minified lines run to megabytes.
const EXCERPT_REACH: u32 = 200;

/// Why a script did not give a result. The engine can be used again after any of these.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The script threw, or did not parse.
    Exception(Box<Exception>),
    /// An [`Interrupter`](crate::Interrupter) ended the script.
    Interrupted,
    /// The script filled the heap.
    OutOfMemory,
    /// The system refused the memory for a new engine.
    System(io::Error),
}

/// Something that a script threw and did not catch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exception {
    pub value: Handle,
    /// The value as a string, such as `TypeError: x is not a function`.
    pub message: String,
    /// Where it was thrown, if that was in a script.
    pub place: Option<Place>,
    /// The value's `stack`, if it has one.
    pub stack: Option<String>,
}

/// A place in a script.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    pub file: String,
    /// From one.
    pub line: u32,
    /// From one, in UTF-16 code units.
    pub column: u32,
    /// The line's text before the column. That of a very long line is cut short.
    pub text_before: String,
    /// The line's text from the column on, likewise.
    pub text_after: String,
}

impl Place {
    fn new(vm: &mut Vm, place: SourcePlace) -> Place {
        let (line, column) = vm.line_and_column(place);
        let source = vm.flatten(place.script.source());
        let (text, position) = (source.units(), place.position as usize);
        let position = position.min(text.len());
        let rest = text.slice(position..text.len()).iter().take(EXCERPT_REACH as usize);
        let rest_length = rest.take_while(|unit| !matches!(unit, 0x0a | 0x0d | 0x2028 | 0x2029)).count();
        Place {
            file: place.script.name().to_string(),
            line: line + 1,
            column: column + 1,
            text_before: text.slice(position.saturating_sub(column.min(EXCERPT_REACH) as usize)..position).to_string(),
            text_after: text.slice(position..position + rest_length).to_string(),
        }
    }
}

impl Exception {
    fn new(vm: &mut Vm, value: Value, place: Option<SourcePlace>) -> Js<Exception> {
        let text = vm.to_string(value);
        let message = vm.completion(text)?.map_or_else(|_| vm.describe(value), |text| text.to_string());
        let stack = value.cast::<Object>().map_or(Ok(Value::UNDEFINED), |object| vm.get(object, names::STACK));
        let stack = vm.completion(stack)?.ok().and_then(Value::cast::<JsString>).map(|stack| stack.to_string());
        Ok(Exception { value: Handle::new(vm, value), message, place: place.map(|place| Place::new(vm, place)), stack })
    }
}

/// Takes the isolate's exception or termination, so that scripts can run again.
pub fn take_error(vm: &mut Vm, throw: Throw) -> Error {
    let place = vm.thrown_place();
    match vm.catch(throw).and_then(|value| Exception::new(vm, value, place)) {
        Ok(exception) => Error::Exception(Box::new(exception)),
        Err(_) if vm.take_termination() == Some(Termination::OutOfMemory) => Error::OutOfMemory,
        Err(_) => Error::Interrupted,
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{}:{}: ", place.file, place.line)?;
        }
        f.write_str(&self.message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Exception(exception) => exception.fmt(f),
            Error::Interrupted => f.write_str("the script was interrupted"),
            Error::OutOfMemory => f.write_str("out of memory: the script reached the heap limit"),
            Error::System(error) => write!(f, "cannot reserve memory for the heap: {error}"),
        }
    }
}

impl std::error::Error for Error {}
