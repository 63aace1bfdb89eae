//! The tools that look into an isolate: the [`Report`] of `cutaway explain`, [`heap`] snapshots, the CPU [`profile`], and
//! the DevTools `protocol`.
//!
//! The isolate only gives facts and events. What they mean, and how they are written, is decided here.

#![forbid(unsafe_code)]

pub mod heap;
pub mod profile;
#[cfg(feature = "protocol")]
pub mod protocol;

mod explain;
mod page;
mod report;
mod text;

pub use report::{Finding, Kind, Location, Report};
