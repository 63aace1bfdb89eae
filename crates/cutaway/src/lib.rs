//! A fast JavaScript engine that you can see into.
//!
//! ```
//! let mut engine = cutaway::Engine::builder().heap_limit(64 << 20).build()?;
//! engine.define("shout", |text: String| text.to_uppercase())?;
//! let greeting: String = engine.eval("shout('hi')")?;
//! assert_eq!(greeting, "HI");
//! # Ok::<(), cutaway::Error>(())
//! ```
//!
//! A script has only the language's own globals until the host defines more.

#![forbid(unsafe_code)]

mod convert;
mod engine;
mod error;
mod function;
mod handle;

pub use convert::{FromJs, IntoJs};
pub use cutaway_builtins::module::ModuleLoader;
pub use cutaway_vm::{Interrupter, Options};
pub use engine::{Builder, Engine};
pub use error::{Error, Exception, Place};
pub use function::HostFunction;
pub use handle::Handle;

/// The engine's own crates, for the shell. They are not stable, and a value kept past its call corrupts the heap.
#[doc(hidden)]
pub mod internals {
    pub use cutaway_builtins as builtins;
    pub use cutaway_inspector as inspector;
    pub use cutaway_layout as layout;
    pub use cutaway_vm as vm;

    pub use crate::convert::checked_string;
    pub use crate::engine::create_script;
    pub use crate::error::take_error;
}

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
