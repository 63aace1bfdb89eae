//! An isolate as bytes: its heap's image, and what Rust keeps beside the heap.
//!
//! An image holds offsets and indices, never addresses or hashes that depend on a seed. The few objects that have such
//! fields are listed, and mended when the image is loaded. No machine code is kept.

mod code_cache;
pub mod envelope;
mod restore;
mod save;

use std::any::Any;

use cutaway_heap::ImageLayout;
use cutaway_layout::Value;
use serde::{Deserialize, Serialize};

use crate::NativeFn;

/// What the crates above this one know of an isolate's contents.
pub trait Library {
    /// The native functions that every program has, in an order that every build agrees on.
    fn natives(&self) -> &[NativeFn];
    /// Likewise the built-in functions that are written in JavaScript.
    fn sources(&self) -> &[&'static str];
    /// The bytes of an attachment that the isolate did not make, or else a name for what cannot be saved.
    fn save(&self, owner: Value, data: &dyn Any) -> Result<Vec<u8>, String>;
    fn restore(&self, owner: Value, bytes: &[u8]) -> Option<Box<dyn Any + Send>>;
}

/// `F` is a function's data, or a reference to it. The heap's bytes follow.
#[derive(Serialize, Deserialize)]
struct Image<F> {
    heap: ImageLayout,
    /// The realm, then the isolate's lasting roots.
    roots: [u32; 4],
    realm_count: u32,
    last_script_id: i32,
    protectors: Vec<u8>,
    natives: Vec<Native>,
    attachments: Vec<Attachment<F>>,
    to_mend: ToMend,
}

#[derive(Serialize, Deserialize)]
enum Native {
    /// An index into the isolate's own natives, and on into the library's.
    Known(u32),
    /// A distance from the anchor, which only the same program can use.
    At(isize),
}

#[derive(Serialize, Deserialize)]
struct Attachment<F> {
    id: i32,
    owner: u32,
    bytes: usize,
    content: Content<F>,
}

#[derive(Serialize, Deserialize)]
enum Content<F> {
    /// With an index into the library's sources.
    Function(F, Option<u32>),
    Pattern,
    /// Nothing but a count of bytes.
    Weight,
    Buffer(Vec<u8>),
    Foreign(Vec<u8>),
}

/// The words of objects.
#[derive(Default, Serialize, Deserialize)]
struct ToMend {
    names: Vec<u32>,
    functions: Vec<u32>,
    views: Vec<u32>,
    /// By what their keys are.
    word_tables: Vec<u32>,
    index_tables: Vec<u32>,
    value_tables: Vec<u32>,
}

fn known_natives(library: &dyn Library) -> Vec<NativeFn> {
    [&crate::realm::NATIVES, library.natives()].concat()
}
