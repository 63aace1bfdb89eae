//! A module's imports and exports, as plain data.
//!
//! A module has numbered cells. The first [`ModuleRecord::own_cell_count`] are its exported variables: the host makes
//! them, holding the hole, before it links. After those comes one for each of [`ModuleRecord::imports`], in order: the
//! cell that the import resolves to, or a new one that holds a namespace object.

use serde::{Deserialize, Serialize};

/// UTF-16 code units.
pub type Text = Box<[u16]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModuleRecord {
    /// Distinct, in source order.
    pub requests: Vec<ModuleRequest>,
    pub own_cell_count: u32,
    pub imports: Vec<Import>,
    pub local_exports: Vec<LocalExport>,
    pub indirect_exports: Vec<IndirectExport>,
    /// The requests of `export * from`.
    pub star_exports: Vec<u32>,
    pub has_top_level_await: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModuleRequest {
    pub specifier: Text,
    /// Keys and values, sorted by key.
    pub attributes: Vec<(Text, Text)>,
    pub position: u32,
}

/// Something that another module provides.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Import {
    /// An index into [`ModuleRecord::requests`].
    pub request: u32,
    /// `None` for the namespace object.
    pub name: Option<Text>,
    pub position: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalExport {
    pub name: Text,
    pub cell: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndirectExport {
    pub name: Text,
    pub import: Import,
}
