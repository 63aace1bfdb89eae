//! Stacks of calls merged into a tree, as plain data that outlives the functions.

use cutaway_layout::{FunctionFlags, Script, SharedFunction};
use rustc_hash::FxHashMap;

use crate::Vm;
use crate::source::{line_and_column_in, line_starts};

/// A deeper stack loses its outermost calls.
pub(super) const MAX_DEPTH: usize = 1000;

/// A function, as DevTools names one. Lines and columns count from zero; a built-in function has -1, and script zero.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CallFrame {
    pub name: String,
    pub script_id: i32,
    pub script_name: String,
    pub line: i32,
    pub column: i32,
}

impl CallFrame {
    fn named(name: String) -> CallFrame {
        CallFrame { name, script_id: 0, script_name: String::new(), line: -1, column: -1 }
    }
}

#[derive(Clone)]
pub struct CallTree {
    pub frames: Vec<CallFrame>,
    /// The parent and the frame of each node. The root is first, and a parent comes before its children.
    pub nodes: Vec<(u32, u32)>,
}

impl CallTree {
    pub const ROOT: u32 = 0;

    pub fn frame_of(&self, node: u32) -> &CallFrame {
        &self.frames[self.nodes[node as usize].1 as usize]
    }

    /// By node.
    pub fn children(&self) -> Vec<Vec<u32>> {
        let mut children = vec![Vec::new(); self.nodes.len()];
        (0..).zip(&self.nodes).skip(1).for_each(|(node, &(parent, _))| children[parent as usize].push(node));
        children
    }
}

/// Finds lines without allocating in the heap, as [`Vm::line_and_column`] may.
#[derive(Default)]
pub(super) struct Lines(FxHashMap<i32, Vec<u32>>);

impl Lines {
    /// Both count from zero.
    pub fn line_and_column(&mut self, script: Script, position: u32) -> (u32, u32) {
        let find = || script.source().as_flat().map(|text| line_starts(text.units()).collect()).unwrap_or_default();
        line_and_column_in(self.0.entry(script.id()).or_insert_with(find), position)
    }

    /// Where a function of the user's starts, which for V8 is at its parameters.
    pub fn start_of(&mut self, vm: &Vm, function: SharedFunction) -> Option<(Script, (u32, u32))> {
        let script = function.script().filter(|_| !function.has(FunctionFlags::BUILTIN))?;
        Some((script, self.line_and_column(script, vm.function_data(function).info.as_ref()?.position)))
    }
}

pub(super) struct TreeBuilder {
    pub tree: CallTree,
    frame_ids: FxHashMap<CallFrame, u32>,
    node_ids: FxHashMap<(u32, u32), u32>,
    lines: Lines,
    /// By the words of functions, which a full collection may give to others.
    known_frames: FxHashMap<u32, Option<u32>>,
    known_lines: FxHashMap<(u32, Option<u32>), Option<u32>>,
    full_collections: u64,
}

impl Default for TreeBuilder {
    fn default() -> TreeBuilder {
        TreeBuilder {
            tree: CallTree { frames: vec![CallFrame::named("(root)".into())], nodes: vec![(CallTree::ROOT, 0)] },
            frame_ids: FxHashMap::default(),
            node_ids: FxHashMap::default(),
            lines: Lines::default(),
            known_frames: FxHashMap::default(),
            known_lines: FxHashMap::default(),
            full_collections: 0,
        }
    }
}

impl TreeBuilder {
    /// Call this first, each time that a collection may have run.
    pub fn catch_up(&mut self, vm: &Vm) {
        /// The scripts of `eval` come and go.
        const MAX_SCRIPTS: usize = 1000;
        if std::mem::replace(&mut self.full_collections, vm.heap.full_collections()) != self.full_collections {
            self.known_frames.clear();
            self.known_lines.clear();
            if self.lines.0.len() > MAX_SCRIPTS {
                self.lines.0.clear();
            }
        }
    }

    /// Whether this word has been found to be a function's.
    pub fn knows(&self, word: u32) -> bool {
        self.known_frames.contains_key(&word)
    }

    fn add_frame(&mut self, frame: CallFrame) -> u32 {
        *self.frame_ids.entry(frame).or_insert_with_key(|frame| {
            self.tree.frames.push(frame.clone());
            self.tree.frames.len() as u32 - 1
        })
    }

    /// `None` for the nameless helpers of the standard library.
    pub fn frame(&mut self, vm: &Vm, function: SharedFunction) -> Option<u32> {
        if let Some(&known) = self.known_frames.get(&function.word()) {
            return known;
        }
        let name = vm.debug_name(function);
        let frame = match self.lines.start_of(vm, function) {
            Some((script, (line, column))) => Some(CallFrame {
                name,
                script_id: script.id(),
                script_name: script.name().to_string(),
                line: line as i32,
                column: column as i32,
            }),
            None => (!name.is_empty()).then(|| CallFrame::named(name)),
        };
        let frame = frame.map(|frame| self.add_frame(frame));
        self.known_frames.insert(function.word(), frame);
        frame
    }

    /// The line, from one, of an instruction or else of its function's start.
    pub fn line(&mut self, vm: &Vm, function: SharedFunction, offset: Option<u32>) -> Option<u32> {
        *self.known_lines.entry((function.word(), offset)).or_insert_with(|| {
            let (script, (first_line, _)) = self.lines.start_of(vm, function)?;
            let place = offset.and_then(|offset| vm.source_place(function, offset));
            Some(place.map_or(first_line, |place| self.lines.line_and_column(script, place.position).0) + 1)
        })
    }

    /// The node of a stack of frames, innermost first.
    pub fn node(&mut self, frames: &[u32]) -> u32 {
        frames.iter().rfold(CallTree::ROOT, |parent, &frame| {
            *self.node_ids.entry((parent, frame)).or_insert_with(|| {
                self.tree.nodes.push((parent, frame));
                self.tree.nodes.len() as u32 - 1
            })
        })
    }

    /// A child of the root that stands for no function.
    pub fn special_node(&mut self, name: &str) -> u32 {
        let frame = self.add_frame(CallFrame::named(name.into()));
        self.node(&[frame])
    }
}
