//! The runtime entries and natives that belong to no chapter of the library. `cutaway_bytecode::Runtime` says what each
//! entry does.

mod definitions;
mod errors;
mod natives;
mod properties;
mod tiers;
pub(crate) mod variables;
