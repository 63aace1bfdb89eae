//! The names and offsets of the fields that `heap_objects!` declares, for the tools that show memory.
//!
//! The linker gathers the declarations of every crate. They are functions, not tables, so start-up pays nothing.

use crate::Shape;

/// How a field's bytes are to be read.
#[derive(Clone, Copy)]
pub enum Encoding {
    Value,
    /// A reference, or zero for none.
    Reference,
    /// A number or a flag of the engine's own, as a Smi.
    Integer,
    /// Plain data, which this function describes given its offset in the cage.
    Raw(fn(u32) -> String),
}

#[derive(Clone, Copy)]
pub struct DeclaredField {
    pub name: &'static str,
    pub offset: u32,
    pub bytes: u32,
    pub encoding: Encoding,
}

/// Each gives the fields of one type, if objects of the shape have them.
#[linkme::distributed_slice]
pub static DECLARED_TYPES: [fn(Shape) -> Vec<DeclaredField>];

/// The fields between an object's shape word and its properties or tail, in order.
pub fn declared_fields(shape: Shape) -> Vec<DeclaredField> {
    DECLARED_TYPES.iter().map(|fields_of| fields_of(shape)).max_by_key(Vec::len).unwrap_or_default()
}

#[doc(hidden)]
pub fn fields_of<T: crate::HeapType>(shape: Shape) -> Vec<DeclaredField> {
    let fits = T::has_shape(shape) && T::SIZE <= shape.fields_start().into();
    if fits { T::declared_fields() } else { Vec::new() }
}
