//! Showing what is in the running engine: objects byte by byte, who holds a value, caches and shapes.
//!
//! Looking changes nothing: no string is flattened, no object migrated and no JavaScript run.

mod debugger;
mod interpreter;
mod layout;
mod listings;
pub mod record;
mod search;
mod slots;
mod text;

pub use cutaway_masm::native::breakpoint as trap;
pub use layout::{Layout, LayoutField};
pub use search::Holder;
pub use text::columns;
