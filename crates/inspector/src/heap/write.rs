//! Streaming a heap snapshot. DevTools needs its keys in this order.

use std::io;

use cutaway_vm::Vm;
use cutaway_vm::inside::graph::{Edge, EdgeType, HeapGraph, Node, NodeType};
use cutaway_vm::inside::{CallTree, TracedAllocations};
use serde_json::json;

use super::tracking::Timeline;

const CHUNK_BYTES: usize = 128 << 10;
const NODE_FIELDS: [&str; 7] = ["type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"];

#[derive(Clone, Copy, Default)]
pub struct SnapshotOptions<'a> {
    /// Each number gets a node with its value.
    pub shows_numbers: bool,
    pub timeline: Option<&'a Timeline>,
}

/// The next part of a snapshot's text.
pub struct Piece<'a> {
    pub text: &'a str,
    /// Of the whole snapshot.
    pub node_count: usize,
}

struct Output<'a> {
    buffer: Vec<u8>,
    /// Whether the list that is being written has no item yet.
    is_empty: bool,
    node_count: usize,
    is_interrupted: &'a dyn Fn() -> bool,
    sink: &'a mut dyn FnMut(Piece) -> io::Result<()>,
}

fn interruption() -> io::Error {
    io::Error::other("the script was ended")
}

impl Output<'_> {
    fn text(&mut self, text: &str) {
        self.buffer.extend_from_slice(text.as_bytes());
        self.is_empty = text.ends_with('[');
    }

    #[inline]
    fn start_item(&mut self) -> io::Result<()> {
        if !std::mem::take(&mut self.is_empty) {
            self.buffer.push(b',');
        }
        if self.buffer.len() >= CHUNK_BYTES { self.flush() } else { Ok(()) }
    }

    #[inline]
    fn row(&mut self, numbers: &[u64]) -> io::Result<()> {
        self.start_item()?;
        for &number in numbers {
            self.buffer.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
            self.buffer.push(b',');
        }
        self.buffer.pop();
        self.buffer.push(b'\n');
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        if (self.is_interrupted)() {
            return Err(interruption());
        }
        (self.sink)(Piece {
            text: str::from_utf8(&self.buffer).map_err(io::Error::other)?,
            node_count: self.node_count,
        })?;
        self.buffer.clear();
        Ok(())
    }
}

/// Collects garbage, and gives `sink` the snapshot. It fails if that does, or if the isolate is interrupted.
pub fn write_snapshot(
    vm: &mut Vm,
    options: SnapshotOptions,
    sink: &mut dyn FnMut(Piece) -> io::Result<()>,
) -> io::Result<()> {
    let graph = &mut vm.heap_graph(options.shows_numbers).ok_or_else(interruption)?;
    let (isolate, traces) = (graph.isolate(), graph.allocations());
    let is_interrupted = &|| isolate.is_interrupted();
    let out = &mut Output { buffer: Vec::new(), is_empty: true, node_count: graph.node_count(), is_interrupted, sink };
    let function_count = traces.as_ref().map_or(0, |traces| traces.tree.frames.len());
    let counts = format!(r#""node_count":{},"edge_count":{}"#, graph.node_count(), graph.edge_count());
    out.text(&format!(r#"{{"snapshot":{{"meta":{},{counts},"trace_function_count":{function_count}}},"#, meta()));

    out.text("\n\"nodes\":[");
    graph.for_each_node(|Node { kind, name, id, size, edge_count, allocated_at }| {
        let trace = allocated_at.map_or(0, |node| node + 1);
        out.row(&[kind as u64, name.into(), id.into(), size as u64, edge_count.into(), trace.into(), 0])
    })?;
    out.text("],\n\"edges\":[");
    graph.for_each_edge(|Edge { kind, name, to }| out.row(&[kind as u64, name.into(), position_of(to)]))?;
    out.text("],\n\"trace_function_infos\":[");
    traces.iter().try_for_each(|traces| write_functions(out, graph, traces.tree))?;
    out.text("],\n\"trace_tree\":[");
    traces.iter().try_for_each(|traces| write_traces(out, traces))?;
    out.text("],\n\"samples\":[");
    options.timeline.into_iter().flat_map(Timeline::samples).try_for_each(|sample| out.row(&sample))?;
    out.text("],\n\"locations\":[");
    graph
        .locations()
        .try_for_each(|at| out.row(&[position_of(at.node), at.script_id as u64, at.line.into(), at.column.into()]))?;
    out.text("],\n\"strings\":[");
    for text in graph.strings() {
        out.start_item()?;
        out.buffer.push(b'\n');
        serde_json::to_writer(&mut out.buffer, &text)?;
    }
    out.text("]}\n");
    out.flush()
}

fn position_of(node: u32) -> u64 {
    u64::from(node) * NODE_FIELDS.len() as u64
}

fn meta() -> serde_json::Value {
    json!({
        "node_fields": NODE_FIELDS,
        "node_types": [NodeType::NAMES, "string", "number", "number", "number", "number", "number"],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [EdgeType::NAMES, "string_or_number", "node"],
        "trace_function_info_fields": ["function_id", "name", "script_name", "script_id", "line", "column"],
        "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
        "sample_fields": ["timestamp_us", "last_assigned_id"],
        "location_fields": ["object_index", "script_id", "line", "column"],
    })
}

/// Here lines and columns count from one.
fn write_functions(out: &mut Output, graph: &mut HeapGraph, tree: &CallTree) -> io::Result<()> {
    (0..).zip(&tree.frames).try_for_each(|(id, frame)| {
        let [name, script] = [&frame.name, &frame.script_name].map(|text| u64::from(graph.add_string(text)));
        out.row(&[id, name, script, frame.script_id as u64, (frame.line + 1) as u64, (frame.column + 1) as u64])
    })
}

/// Each node is four numbers and then the list of its children.
fn write_traces(out: &mut Output, traces: &TracedAllocations) -> io::Result<()> {
    let children = traces.tree.children();
    let mut open = vec![[CallTree::ROOT].iter()];
    while let Some(siblings) = open.last_mut() {
        if let Some(&node) = siblings.next() {
            let (count, bytes) = traces.totals.get(node as usize).copied().unwrap_or_default();
            out.row(&[u64::from(node) + 1, traces.tree.nodes[node as usize].1.into(), count, bytes])?;
            out.text(",[");
            open.push(children[node as usize].iter());
        } else if open.pop().is_some() && !open.is_empty() {
            out.text("]");
        }
    }
    Ok(())
}
