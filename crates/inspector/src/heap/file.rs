//! Reading a `.heapsnapshot` file of Cutaway's, Node's or Chrome's. Every index is checked here, and trusted afterwards.

use std::fmt;
use std::io::{self, BufReader, Read};
use std::ops::Range;

use cutaway_vm::inside::graph::EdgeType;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, Visitor};
use serde_json::error::Category;

#[derive(Deserialize)]
#[serde(expecting = "an object with snapshot, nodes, edges and strings")]
struct Contents {
    snapshot: Header,
    nodes: Vec<Number>,
    edges: Vec<Number>,
    strings: Vec<Text>,
}

#[derive(Deserialize)]
struct Header {
    meta: Meta,
    node_count: usize,
    edge_count: usize,
}

#[derive(Deserialize)]
struct Meta {
    node_fields: Vec<String>,
    node_types: Vec<Types>,
    edge_fields: Vec<String>,
    edge_types: Vec<Types>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Types {
    Names(Vec<String>),
    Other(IgnoredAny),
}

/// Only the size of a buffer can need more bits, and is cut to 4 GiB.
#[derive(Clone, Copy, Deserialize)]
#[serde(from = "u64")]
struct Number(u32);

impl From<u64> for Number {
    fn from(number: u64) -> Number {
        Number(number.try_into().unwrap_or(u32::MAX))
    }
}

/// It is read as bytes, since JavaScript's strings may have lone surrogates.
struct Text(Box<str>);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Text, D::Error> {
        struct Lossy;
        impl Visitor<'_> for Lossy {
            type Value = Text;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into()))
            }
        }
        deserializer.deserialize_bytes(Lossy)
    }
}

pub(super) struct Edge<'file> {
    pub kind: EdgeType,
    /// Empty if it has an index instead.
    pub name: &'file str,
    pub index: u32,
    pub to: u32,
}

/// How many fields a node or an edge has, and where those are that matter.
type Layout<const N: usize> = (usize, [usize; N]);

/// A heap snapshot that has been read from a file. Its nodes and edges are named by their indices.
pub struct HeapSnapshot {
    nodes: Vec<Number>,
    edges: Vec<Number>,
    strings: Vec<Text>,
    node_types: Vec<String>,
    edge_types: Vec<EdgeType>,
    node_layout: Layout<5>,
    edge_layout: Layout<3>,
    /// By node: the index of its first edge, with one more for the end.
    first_edges: Vec<u32>,
}

pub(super) const ROOT: u32 = 0;
/// In place of the index of a node or an edge.
pub(super) const NONE: u32 = u32::MAX;

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> io::Result<()> {
    if holds { Ok(()) } else { Err(invalid(format!("the snapshot is damaged: {}", problem()))) }
}

/// The layout of a node or an edge, and the names of its types.
fn layout<const N: usize>(
    fields: &[String],
    mut types: Vec<Types>,
    wanted: [&str; N],
) -> io::Result<(Layout<N>, Vec<String>)> {
    let mut places = [0; N];
    for (place, name) in places.iter_mut().zip(wanted) {
        *place = fields.iter().position(|field| field == name).unwrap_or(usize::MAX);
        ensure(*place < fields.len(), || format!("its meta lists no field {name}"))?;
    }
    let names =
        if let Some(Types::Names(names)) = types.get_mut(places[0]) { std::mem::take(names) } else { Vec::new() };
    ensure(!names.is_empty(), || "its meta lists no types".into()).map(|()| ((fields.len(), places), names))
}

impl HeapSnapshot {
    /// The error says what is wrong with the text, or why it could not be read.
    pub fn read(source: impl Read) -> io::Result<HeapSnapshot> {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let contents = serde_json::from_reader(BufReader::with_capacity(1 << 16, text));
        let Contents { snapshot: Header { meta, node_count, edge_count }, nodes, edges, strings } =
            contents.map_err(|error| match error.classify() {
                Category::Io => error.into(),
                Category::Eof if error.line() == 1 && error.column() == 0 => invalid("the file is empty".into()),
                Category::Eof => invalid(format!("the snapshot is cut short: it ends at line {}", error.line())),
                _ => invalid(format!("it is not a heap snapshot, or is damaged: {error}")),
            })?;
        let (node_layout, node_types) =
            layout(&meta.node_fields, meta.node_types, ["type", "name", "id", "self_size", "edge_count"])?;
        let (edge_layout, edge_types) =
            layout(&meta.edge_fields, meta.edge_types, ["type", "name_or_index", "to_node"])?;
        for (what, count, width, found) in
            [("nodes", node_count, node_layout.0, nodes.len()), ("edges", edge_count, edge_layout.0, edges.len())]
        {
            let fits = count.checked_mul(width) == Some(found) && found < u32::MAX as usize;
            ensure(fits, || format!("it should have {count} {what} of {width} numbers, but has {found} numbers"))?;
        }
        ensure(node_count > 0, || "it has no root".into())?;
        let edge_types = edge_types.iter().map(|name| EdgeType::named(name).unwrap_or(EdgeType::Internal)).collect();
        let first_edges = Vec::with_capacity(node_count + 1);
        let mut file =
            HeapSnapshot { nodes, edges, strings, node_types, edge_types, node_layout, edge_layout, first_edges };
        file.check(edge_count).map(|()| file)
    }

    /// Checks every index, and fills `first_edges`.
    fn check(&mut self, edge_count: usize) -> io::Result<()> {
        let mut total = 0;
        for node in self.all() {
            let [kind, name, _, _, edges] = self.node_fields(node).map(|field| field as usize);
            ensure(kind < self.node_types.len() && name < self.strings.len(), || {
                format!("node {node} has an unknown type or name")
            })?;
            self.first_edges.push(total as u32);
            total += edges;
        }
        self.first_edges.push(total as u32);
        ensure(total == edge_count, || format!("its nodes claim {total} edges, but it has {edge_count}"))?;
        (0..edge_count as u32).try_for_each(|edge| {
            let [kind, name, to] = self.edge_fields(edge).map(|field| field as usize);
            let is_named = |kind: &EdgeType| kind.has_index() || name < self.strings.len();
            ensure(self.edge_types.get(kind).is_some_and(is_named), || {
                format!("edge {edge} has an unknown type or name")
            })?;
            ensure(to < self.nodes.len() && to % self.node_layout.0 == 0, || format!("edge {edge} leads to no node"))
        })
    }

    #[inline]
    fn node_fields(&self, node: u32) -> [u32; 5] {
        self.node_layout.1.map(|place| self.nodes[node as usize * self.node_layout.0 + place].0)
    }

    #[inline]
    fn edge_fields(&self, edge: u32) -> [u32; 3] {
        self.edge_layout.1.map(|place| self.edges[edge as usize * self.edge_layout.0 + place].0)
    }

    pub(super) fn all(&self) -> Range<u32> {
        0..(self.nodes.len() / self.node_layout.0) as u32
    }

    pub(super) fn kind(&self, node: u32) -> &str {
        &self.node_types[self.node_fields(node)[0] as usize]
    }

    pub(super) fn name(&self, node: u32) -> &str {
        &self.strings[self.node_fields(node)[1] as usize].0
    }

    pub(super) fn id(&self, node: u32) -> u32 {
        self.node_fields(node)[2]
    }

    pub(super) fn size(&self, node: u32) -> u64 {
        self.node_fields(node)[3].into()
    }

    pub(super) fn edges_of(&self, node: u32) -> Range<u32> {
        self.first_edges[node as usize]..self.first_edges[node as usize + 1]
    }

    /// The node that an edge leaves.
    pub(super) fn source_of(&self, edge: u32) -> u32 {
        self.first_edges.partition_point(|&first| first <= edge) as u32 - 1
    }

    #[inline]
    pub(super) fn edge(&self, edge: u32) -> Edge<'_> {
        let [kind, index, to] = self.edge_fields(edge);
        let kind = self.edge_types[kind as usize];
        let name = if kind.has_index() { "" } else { &self.strings[index as usize].0 };
        Edge { kind, name, index, to: to / self.node_layout.0 as u32 }
    }

    /// The node at the end of one of the engine's own edges.
    pub(super) fn follow(&self, node: u32, name: &str) -> Option<u32> {
        let mut edges = self.edges_of(node).map(|edge| self.edge(edge));
        edges.find(|edge| edge.kind == EdgeType::Internal && edge.name == name).map(|edge| edge.to)
    }

    /// Whether an edge keeps its target alive. The value of a weak map is its key's, not the table's.
    #[inline]
    pub(super) fn retains(&self, from: u32, edge: &Edge) -> bool {
        match edge.kind {
            EdgeType::Weak => false,
            EdgeType::Shortcut => from == ROOT,
            EdgeType::Internal if edge.name.ends_with(')') => {
                let table =
                    edge.name.rsplit_once("pair in WeakMap (table @").map(|parts| parts.1.trim_end_matches(')'));
                table.is_none_or(|table| table.parse() != Ok(self.id(from)))
            }
            _ => true,
        }
    }
}
