//! Heap snapshots in DevTools' format: writing them, and reading them for `cutaway heap`. Also where allocations come from.

mod dominators;
mod file;
mod find;
mod growth;
mod names;
mod paths;
mod summary;
pub mod tracking;
mod write;

pub use file::HeapSnapshot;
pub use write::{Piece, SnapshotOptions, write_snapshot};
