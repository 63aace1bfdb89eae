//! Showing what is in the running engine: objects byte by byte, who holds a value, caches and shapes.
//!
//! Looking changes nothing: no string is flattened, no object migrated and no JavaScript run.

mod allocations;
mod call_tree;
mod debugger;
pub mod graph;
mod interpreter;
mod layout;
mod listings;
mod profile;
pub mod record;
mod sampler;
mod search;
mod slots;
mod text;

pub(crate) use allocations::AllocationWatch;
pub use allocations::{AllocationSample, SampledAllocations, TracedAllocations};
pub use call_tree::{CallFrame, CallTree};
pub use cutaway_masm::native::breakpoint as trap;
pub use layout::{Layout, LayoutField};
pub use profile::CpuProfile;
pub(crate) use sampler::Sampler;
pub use search::Holder;
pub use text::columns;
