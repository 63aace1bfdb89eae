//! Tagged values, and the fields of every heap object, frame and isolate.
//!
//! A layout is declared once, here, and serves Rust, the collector and generated code. Accessors reach memory through
//! the cage that the current thread has entered; they trust that a [`Value`] is live and belongs to that cage, which
//! is why values never leave the engine's own crates.

pub mod bytes;
pub mod cage;
pub mod catalog;
pub mod feedback;
pub mod frame;
pub mod isolate;
pub mod names;
pub mod statics;

mod declare;
mod function;
mod ids;
mod kind;
mod object;
mod regexp;
mod shape;
mod storage;
mod string;
mod value;

pub use declare::{Field, HeapType, Tail};
pub use function::*;
pub use ids::*;
pub use kind::*;
#[doc(hidden)]
pub use linkme;
pub use object::*;
#[doc(hidden)]
pub use pastey;
pub use regexp::*;
pub use shape::*;
pub use storage::*;
pub use string::*;
pub use value::Value;
