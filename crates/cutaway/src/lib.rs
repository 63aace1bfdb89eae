//! A fast JavaScript engine that you can see into.
//!
//! ```
//! use cutaway::{Engine, Function};
//!
//! let mut engine = Engine::builder().heap_limit(64 << 20).build()?;
//! engine.define("shout", |text: String| text.to_uppercase())?;
//! let greet: Function = engine.eval("name => shout(`hi, ${name}`)")?;
//! let greeting: String = greet.call(&mut engine, ("Ada",))?;
//! assert_eq!(greeting, "HI, ADA");
//! # Ok::<(), cutaway::Error>(())
//! ```
//!
//! An [`Engine`] owns a heap. It dereferences to a [`Context`], which is what most operations take and what host
//! functions are given. A script has only the language's own globals until the host defines more.
//!
//! | to | use |
//! |---|---|
//! | hold a JavaScript value | [`Value`], [`Object`], [`Array`], [`Function`], [`JsString`] |
//! | convert one | [`FromJs`], [`IntoJs`], [`Coerced`], and `Serde` with the feature `serde` |
//! | run code | [`Context::eval`], [`Script`], [`Module`], [`ModuleLoader`], [`Realm`] |
//! | let scripts call Rust | [`HostFunction`], [`Class`] |
//! | share bytes | [`ArrayBuffer`], [`TypedArray`], [`Bytes`] |
//! | wait | [`Promise`], [`Async`] |
//! | stop a script | [`Builder`], [`Interrupter`] |
//! | start quickly | [`Snapshot`], [`Script::with_cache`] |
//! | copy values between engines | [`Message`] |
//! | debug | `Engine::open_inspector`, with the feature `inspector` |
//! | look inside | [`Inspect`], [`inside`], [`interactive`] |

#![deny(unsafe_code)]

pub mod inside;
pub mod interactive;

mod alarm;
mod buffer;
mod class;
mod clone;
mod context;
mod convert;
#[cfg(feature = "inspector")]
mod devtools;
mod engine;
mod error;
mod function;
mod inspect;
mod locale;
mod object;
mod private;
mod profiling;
mod promise;
mod realm;
mod script;
#[cfg(feature = "serde")]
mod serde;
mod snapshot;
mod tasks;
mod value;

pub use buffer::{ArrayBuffer, Bytes, Element, TypedArray};
pub use class::{Class, Instance, Members, Trace, Tracer};
pub use clone::Message;
pub use context::{Context, MemoryUsage};
pub use convert::{Coerced, FromJs, IntoJs};
pub use cutaway_builtins::module::ModuleLoader;
pub use cutaway_layout::Attributes;
pub use cutaway_vm::{Interrupter, Options};
#[cfg(feature = "inspector")]
pub use devtools::{Inspector, TaskOrigin};
pub use engine::{Builder, Engine};
pub use error::{Error, Exception, HostError, Place, Result};
pub use function::{Arguments, Function, HostFunction, Rest, This};
pub use inspect::Inspect;
pub use object::{Array, Object};
pub use promise::{Promise, Resolver};
pub use realm::Realm;
pub use script::{Module, Script};
pub use snapshot::Snapshot;
pub use tasks::Async;
pub use value::{JsString, Type, Value};

#[cfg(feature = "serde")]
pub use crate::serde::Serde;

/// The engine's own types, whose values are not rooted. No other crate may see them.
mod raw {
    pub use cutaway_builtins as builtins;
    pub use cutaway_layout::*;
    pub use cutaway_vm::{Args, Js, List, Vm};
}

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../guide.md")]
struct Guide;
