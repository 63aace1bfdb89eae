//! An isolate as bytes: its heap's image, and what Rust keeps beside the heap.
//!
//! An image holds offsets and indices, never addresses or hashes that depend on a seed. The few objects that have such
//! fields are listed, and mended when the image is loaded. No machine code is kept.

mod code_cache;
mod dormant;
pub mod envelope;
mod restore;
mod save;

use std::any::Any;

use bytemuck::cast_slice;
use cutaway_heap::ImageLayout;
use cutaway_layout::Value;
use serde::{Deserialize, Serialize};

pub(crate) use dormant::Dormant;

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

/// It follows the archive of the functions' data, and the heap's bytes follow it.
#[derive(Serialize, Deserialize)]
struct Image<'a> {
    heap: ImageLayout,
    /// The realm, then the isolate's lasting roots.
    roots: [u32; 4],
    realm_count: u32,
    last_script_id: i32,
    protectors: Vec<u8>,
    natives: Vec<Native>,
    attachments: Vec<Attachment>,
    /// As they are in memory, since decoding so many numbers would be slow.
    #[serde(borrow)]
    to_mend: ToMend<&'a [u8]>,
}

#[derive(Serialize, Deserialize)]
enum Native {
    /// An index into the isolate's own natives, and on into the library's.
    Known(u32),
    /// A distance from the anchor, which only the same program can use.
    At(isize),
}

#[derive(Serialize, Deserialize)]
struct Attachment {
    id: i32,
    owner: u32,
    bytes: usize,
    content: Content,
}

#[derive(Serialize, Deserialize)]
enum Content {
    /// Its place in the archive, and an index into the library's sources.
    Function(usize, Option<u32>),
    Pattern,
    /// Nothing but a count of bytes.
    Weight,
    Buffer(Vec<u8>),
    Foreign(Vec<u8>),
}

/// The words of objects.
#[derive(Default, Serialize, Deserialize)]
struct ToMend<Words> {
    names: Words,
    functions: Words,
    views: Words,
    /// By what their keys are.
    word_tables: Words,
    index_tables: Words,
    value_tables: Words,
}

impl ToMend<Vec<u32>> {
    fn as_bytes(&self) -> ToMend<&[u8]> {
        ToMend {
            names: cast_slice(&self.names),
            functions: cast_slice(&self.functions),
            views: cast_slice(&self.views),
            word_tables: cast_slice(&self.word_tables),
            index_tables: cast_slice(&self.index_tables),
            value_tables: cast_slice(&self.value_tables),
        }
    }
}
