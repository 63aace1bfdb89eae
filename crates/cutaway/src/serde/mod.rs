//! Any type that serde knows, to and from JavaScript, with no text in between.
//!
//! The members of open objects and arrays wait on one list, as the host's code may put a serializer in Rust's heap.

mod read;
mod write;

use std::fmt;

use cutaway_vm::Throw;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::convert::{reads, writes};
use crate::raw::{Js, Vm};
use crate::{FromJs, IntoJs};

/// Converts its content by serde, in the form that `serde_json` would give it.
///
/// Beyond JSON, bytes are a `Uint8Array`, an integer of 2⁵³ or more is a BigInt, and a `Map`, a `Set` or a typed array
/// can be read. A property that is `undefined` counts as missing.
///
/// ```
/// use cutaway::{Engine, Function, Serde};
///
/// #[derive(serde::Serialize, serde::Deserialize, PartialEq, Debug)]
/// struct Order {
///     item: String,
///     count: u32,
/// }
///
/// let mut engine = Engine::new()?;
/// let double: Function = engine.eval("order => ({ ...order, count: order.count * 2 })")?;
/// let Serde::<Order>(order) = double.call(&mut engine, (Serde(Order { item: "tea".into(), count: 2 }),))?;
/// assert_eq!(order, Order { item: "tea".into(), count: 4 });
/// # Ok::<(), cutaway::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Serde<T>(pub T);

impl<T: Serialize> IntoJs for Serde<T> {
    writes!(|self, vm| write::to_value(vm, &self.0).or_else(|failure| failure.throw(vm)));
}

impl<T: DeserializeOwned> FromJs for Serde<T> {
    reads!(|vm, value| read::from_value(vm, value).map(Serde).or_else(|failure| failure.throw(vm)));
}

#[derive(Debug)]
enum Failure {
    Thrown(Throw),
    /// With the keys that lead to the value, innermost first.
    Mismatch(Box<(String, Vec<String>)>),
}

type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    fn new(message: impl fmt::Display) -> Failure {
        Failure::Mismatch(Box::new((message.to_string(), Vec::new())))
    }

    #[cold]
    fn within(mut self, key: impl fmt::Display) -> Failure {
        if let Failure::Mismatch(mismatch) = &mut self {
            mismatch.1.push(key.to_string());
        }
        self
    }

    fn throw<T>(self, vm: &mut Vm) -> Js<T> {
        if let Failure::Thrown(throw) = self { Err(throw) } else { vm.type_error(self) }
    }
}

impl From<Throw> for Failure {
    fn from(throw: Throw) -> Failure {
        Failure::Thrown(throw)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Failure::Mismatch(mismatch) = self else { return f.write_str("JavaScript threw") };
        let (message, keys) = &**mismatch;
        let path: Vec<_> = keys.iter().rev().map(String::as_str).collect();
        if path.is_empty() { f.write_str(message) } else { write!(f, "{}: {message}", path.join(".")) }
    }
}

impl std::error::Error for Failure {}

impl serde::ser::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Failure {
        Failure::new(message)
    }
}

impl serde::de::Error for Failure {
    fn custom<T: fmt::Display>(message: T) -> Failure {
        Failure::new(message)
    }
}
