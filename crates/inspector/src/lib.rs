//! `cutaway explain`: what keeps a program slow, from the isolate's recording of its run.
//!
//! The isolate records facts. Which of them are worth a finding is decided here, in `explain`.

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
