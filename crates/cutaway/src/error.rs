//! Why a script did not give a result, and how a host's error becomes an exception.

use std::{fmt, io};

use cutaway_vm::{SourcePlace, Termination, Throw};

use crate::raw::{self, Js, RealmSlot, Vm, builtins, names};
use crate::{Attributes, Value};

/// The most code units of a line that a [`Place`] keeps on either side of its column. Minified lines run to megabytes.
const EXCERPT_REACH: u32 = 200;

/// The language's own kinds of error that take just a message.
const ERROR_KINDS: [(&str, RealmSlot); 7] = [
    ("Error", RealmSlot::ErrorPrototype),
    ("EvalError", RealmSlot::EvalErrorPrototype),
    ("RangeError", RealmSlot::RangeErrorPrototype),
    ("ReferenceError", RealmSlot::ReferenceErrorPrototype),
    ("SyntaxError", RealmSlot::SyntaxErrorPrototype),
    ("TypeError", RealmSlot::TypeErrorPrototype),
    ("URIError", RealmSlot::UriErrorPrototype),
];

/// The prototype of the errors of this `name`, if it is one of those kinds.
pub(crate) fn prototype_of_kind(name: &str) -> Option<RealmSlot> {
    ERROR_KINDS.into_iter().find_map(|(kind, prototype)| (kind == name).then_some(prototype))
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a script did not give a result. The engine can be used again after any of these.
///
/// A script cannot catch an interrupt or a limit on time or memory, and neither can a host function that it has called:
/// the script ends whatever that returns. Its waiting promise jobs are dropped.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The script threw or did not parse, or a value did not convert.
    Exception(Box<Exception>),
    /// An error that Rust has made, and that no script has seen yet.
    Host(Box<HostError>),
    /// An [`Interrupter`](crate::Interrupter) ended the script.
    Interrupted,
    /// The script ran past the time limit.
    TimedOut,
    /// The script filled the heap.
    OutOfMemory,
    /// A promise is pending, and nothing that was run or awaited can settle it.
    Stalled,
    /// The system refused the memory for a new engine.
    System(io::Error),
    /// The system refused the thread that keeps time, or the profiler's timer.
    NoTimer(io::Error),
    /// The inspector cannot listen at this address.
    Inspector(String, io::Error),
    /// A snapshot cannot be made or used, for this reason.
    Snapshot(String),
    /// A snapshot, a code cache or a profile cannot be read or written.
    File(std::path::PathBuf, io::Error),
}

/// What a host function is to throw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum HostError {
    /// A new error object.
    Named {
        name: &'static str,
        message: String,
    },
    Value(Value),
}

/// Something that a script threw and did not catch. A host function that returns it throws the same value again.
#[derive(Clone, Debug)]
pub struct Exception {
    pub value: Value,
    /// The value as a string, such as `TypeError: x is not a function`.
    pub message: String,
    /// Where it was thrown, if that was in a script.
    pub place: Option<Place>,
    /// The value's `stack`, if it has one.
    pub stack: Option<String>,
    /// The place, as a script and a position.
    origin: Option<(Value, u32)>,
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
    /// On its way through a host function, the script must not be able to tell that the value has been looked at.
    fn new(vm: &mut Vm, value: raw::Value, place: Option<SourcePlace>) -> Js<Exception> {
        let may_run_script = vm.innermost_activation().is_none();
        let text = may_run_script.then(|| vm.to_string(value)).transpose();
        let message = vm.completion(text)?.ok().flatten().map_or_else(|| vm.describe(value), |text| text.to_string());
        let holder = value.cast::<raw::Object>().filter(|_| may_run_script || value.kind() == raw::Kind::Error);
        let stack = holder.map_or(Ok(raw::Value::UNDEFINED), |object| vm.get(object, names::STACK));
        let stack = vm.completion(stack)?.ok().and_then(raw::Value::cast::<raw::JsString>);
        Ok(Exception {
            value: Value::wrap(vm, value),
            message,
            place: place.map(|place| Place::new(vm, place)),
            stack: stack.map(|stack| stack.to_string()),
            origin: place.map(|place| (Value::wrap(vm, place.script), place.position)),
        })
    }

    /// One from another engine keeps only its text.
    fn throw<T>(&self, vm: &mut Vm) -> Js<T> {
        let Some(value) = self.value.to_raw(vm) else { return vm.plain_error(&self.message) };
        let place = self.source_place(vm);
        vm.throw_at(value, place)
    }

    pub(crate) fn source_place(&self, vm: &mut Vm) -> Option<SourcePlace> {
        let (script, position) = self.origin.as_ref()?;
        Some(SourcePlace { script: raw::Script::unchecked(script.to_raw(vm)?), position: *position })
    }
}

/// Goes on ending a script, even though the host has not passed the error on.
#[inline]
pub(crate) fn stop_if_ended(vm: &mut Vm) -> Js<()> {
    vm.termination().map_or(Ok(()), |cause| vm.terminate(cause))
}

impl Error {
    /// An error object with this `name`. It is of that class if the language has one, and otherwise an `Error`.
    pub fn named(name: &'static str, message: impl fmt::Display) -> Error {
        Error::Host(Box::new(HostError::Named { name, message: message.to_string() }))
    }

    pub fn new(message: impl fmt::Display) -> Error {
        Error::named("Error", message)
    }

    pub fn type_error(message: impl fmt::Display) -> Error {
        Error::named("TypeError", message)
    }

    pub fn range_error(message: impl fmt::Display) -> Error {
        Error::named("RangeError", message)
    }

    /// Any value, to be thrown as it is.
    pub fn thrown(value: impl Into<Value>) -> Error {
        Error::Host(Box::new(HostError::Value(value.into())))
    }

    pub fn exception(&self) -> Option<&Exception> {
        if let Error::Exception(exception) = self { Some(exception) } else { None }
    }

    /// Takes the isolate's exception, or resumes its panic. Only the outermost call lets an ended script's engine go on.
    #[cold]
    pub(crate) fn catch(vm: &mut Vm, throw: Throw, is_outermost: bool) -> Error {
        let place = vm.thrown_place();
        if let Ok(exception) = vm.catch(throw).and_then(|value| Exception::new(vm, value, place)) {
            return Error::Exception(Box::new(exception));
        }
        if is_outermost {
            // Jobs that queue each other would only start again.
            builtins::promise::jobs::discard(vm);
        }
        let is_over = is_outermost || vm.termination() == Some(Termination::Panic);
        match if is_over { vm.take_termination() } else { vm.termination() } {
            Some(Termination::OutOfMemory) => Error::OutOfMemory,
            Some(Termination::TimedOut) => Error::TimedOut,
            _ => Error::Interrupted,
        }
    }

    #[cold]
    pub(crate) fn throw<T>(self, vm: &mut Vm) -> Js<T> {
        stop_if_ended(vm)?;
        match self {
            Error::Exception(exception) => exception.throw(vm),
            Error::Host(error) => error.into_value(vm).and_then(|value| vm.throw(value)),
            other => vm.plain_error(other),
        }
    }

    /// For any error that a host function may return.
    pub(crate) fn from_foreign(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
        error.into().downcast().map_or_else(Error::new, |own| *own)
    }
}

impl HostError {
    fn into_value(self, vm: &mut Vm) -> Js<raw::Value> {
        let (name, message) = match self {
            HostError::Named { name, message } => (name, message),
            HostError::Value(value) => return value.require_raw(vm),
        };
        let known = prototype_of_kind(name);
        let error = vm.new_error(known.unwrap_or(RealmSlot::ErrorPrototype), message);
        if known.is_none() {
            let name = vm.string(name);
            vm.add_property(error, names::NAME, name, Attributes::HIDDEN);
        }
        Ok(error.value())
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
            Error::Host(error) => match &**error {
                HostError::Named { name, message } => write!(f, "{name}: {message}"),
                HostError::Value(value) => write!(f, "the host threw {value:?}"),
            },
            Error::Interrupted => f.write_str("the script was interrupted"),
            Error::TimedOut => f.write_str("the script reached the time limit"),
            Error::OutOfMemory => f.write_str("out of memory: the script reached the heap limit"),
            Error::Stalled => f.write_str("the script is waiting for a promise that nothing can settle"),
            Error::Inspector(address, error) => write!(f, "cannot listen on {address}: {error}"),
            Error::System(error) => write!(f, "cannot reserve memory for the heap: {error}"),
            Error::Snapshot(reason) => f.write_str(reason),
            Error::File(path, error) => write!(f, "{}: {error}", path.display()),
            Error::NoTimer(error) => write!(f, "cannot start a timer: {error}"),
        }
    }
}

impl std::error::Error for Error {}
