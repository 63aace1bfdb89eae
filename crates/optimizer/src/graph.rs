//! The graph: nodes in blocks, and the interpreter states that they can fall back to.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cutaway_layout::{Shape, SharedFunction};
use smallvec::SmallVec;

use crate::notes::Origin;
use crate::op::{Op, Rep};
use crate::types::Info;

macro_rules! ids {
    ($($name:ident $list:ident $item:ty;)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$name> for Graph {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self.$list[id.index()]
            }
        }

        impl IndexMut<$name> for Graph {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self.$list[id.index()]
            }
        }
    )*};
}

ids! {
    NodeId nodes Node;
    BlockId blocks Block;
    FrameId frames FrameState;
    StateId states State;
}

pub const DEAD: NodeId = NodeId(0);
pub const ENTRY: BlockId = BlockId(0);

pub struct Node {
    pub op: Op,
    /// A phi has one for each predecessor.
    pub inputs: SmallVec<[NodeId; 4]>,
    pub info: Info,
    pub block: BlockId,
    pub state: Option<StateId>,
}

impl Node {
    pub fn rep(&self) -> Rep {
        self.op.rep()
    }
}

/// A block with several successors is the only predecessor of each.
pub struct Block {
    pub phis: Vec<NodeId>,
    /// The last ends the block.
    pub nodes: SmallVec<[NodeId; 8]>,
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
    dominator: BlockId,
    /// A farther dominator, chosen so that any is reached in a logarithmic number of steps.
    shortcut: BlockId,
    depth: u32,
    pub is_cold: bool,
    /// Its last predecessor is the back edge.
    pub is_loop_header: bool,
    /// It is there only to carry the moves of a branch to a merge.
    pub is_edge: bool,
    pub is_placed: bool,
}

/// One interpreter frame.
pub struct FrameState {
    pub function: SharedFunction,
    pub caller: Option<FrameId>,
    /// Where the instruction starts.
    pub offset: u32,
    /// Where the interpreter goes on: at that instruction, or after it.
    pub resume_offset: u32,
    pub closure: NodeId,
    /// Of an inlined call that is calling out, for stack traces.
    pub receiver: NodeId,
    pub context: NodeId,
    pub accumulator: NodeId,
    /// The live registers, by dense index.
    pub registers: SmallVec<[(u32, NodeId); 6]>,
    pub argument_count: u32,
    /// The actual arguments of an inlined call, while an arguments object may yet be made.
    pub arguments: Vec<NodeId>,
    /// If the call is an inlined `new`: the new object, or the hole.
    pub new_object: Option<NodeId>,
}

impl FrameState {
    pub fn values(&self) -> impl Iterator<Item = NodeId> {
        let registers = self.registers.iter().map(|register| register.1);
        let fixed = [self.closure, self.receiver, self.context, self.accumulator].into_iter().chain(self.new_object);
        fixed.chain(registers).chain(self.arguments.iter().copied())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Every word is tagged.
    Words,
    /// A shape, then a double.
    Number,
    /// A shape and a count, then doubles.
    Doubles,
}

impl Layout {
    /// How many of the contents are words.
    pub fn header(self) -> usize {
        match self {
            Layout::Words => usize::MAX,
            Layout::Number => 1,
            Layout::Doubles => 2,
        }
    }

    pub fn offset_of(self, index: usize) -> u32 {
        (index * 4 + index.saturating_sub(self.header()) * 4) as u32
    }

    pub fn index_at(self, offset: u32) -> usize {
        let words = offset as usize / 4;
        words - words.saturating_sub(self.header()) / 2
    }
}

/// What has become of a virtual object, on one path.
#[derive(Clone, PartialEq)]
pub enum Object {
    Virtual(Layout, Arc<Vec<NodeId>>),
    Allocated(NodeId),
}

/// By rising id.
pub type Objects = Arc<Vec<(NodeId, Object)>>;

pub fn find_object(objects: &Objects, id: NodeId) -> Option<&Object> {
    objects.binary_search_by_key(&id, |entry| entry.0).ok().map(|index| &objects[index].1)
}

pub struct State {
    pub frame: FrameId,
    pub objects: Objects,
    /// The values that must be in a register or a slot for this state to be rebuilt. Pruning finds them.
    pub needs: SmallVec<[NodeId; 6]>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// Every block that can run. Only a back edge goes backward, and a loop's blocks are together.
    pub order: Vec<BlockId>,
    pub frames: Vec<FrameState>,
    pub states: Vec<State>,
    pub shape_lists: Vec<SmallVec<[Shape; 4]>>,
    /// For on-stack replacement, the size of the frame that the code takes over.
    pub inherited_frame: Option<u32>,
    pub uses_new_target: bool,
    /// Each loop ends with an [`Op::Poll`].
    pub has_polls: bool,
    /// The function whose budget calls and loop turns spend, if the code is to be replaced.
    pub spends_budget_of: Option<SharedFunction>,
    /// By node: the instruction that it was made for.
    pub positions: Vec<Option<Position>>,
    pub takes_notes: bool,
}

/// An instruction, and the inlined call that it is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub origin: Origin,
    pub caller: Option<FrameId>,
}

impl Graph {
    /// A block that these lead to. The caller ends them.
    pub fn add_block(&mut self, predecessors: &[BlockId]) -> BlockId {
        let id = BlockId(self.blocks.len() as u32);
        let dominator = predecessors.iter().copied().reduce(|a, b| self.common_dominator(a, b));
        let (shortcut, depth) = dominator.map_or((id, 0), |dominator| {
            let (near, middle) = (&self[dominator], &self[self[dominator].shortcut]);
            let is_even = near.depth - middle.depth == middle.depth - self[middle.shortcut].depth;
            (if is_even { middle.shortcut } else { dominator }, near.depth + 1)
        });
        self.blocks.push(Block {
            phis: Vec::new(),
            nodes: SmallVec::new(),
            predecessors: predecessors.into(),
            successors: SmallVec::new(),
            dominator: dominator.unwrap_or(id),
            shortcut,
            depth,
            is_cold: dominator.is_some() && predecessors.iter().all(|&block| self[block].is_cold),
            is_loop_header: false,
            is_edge: false,
            is_placed: false,
        });
        predecessors.iter().for_each(|&block| self[block].successors.push(id));
        id
    }

    fn dominator_at(&self, mut block: BlockId, depth: u32) -> BlockId {
        while self[block].depth > depth {
            let Block { shortcut, dominator, .. } = self[block];
            block = if self[shortcut].depth >= depth { shortcut } else { dominator };
        }
        block
    }

    pub fn dominates(&self, earlier: BlockId, later: BlockId) -> bool {
        earlier == later || earlier < later && self.dominator_at(later, self[earlier].depth) == earlier
    }

    fn common_dominator(&self, a: BlockId, b: BlockId) -> BlockId {
        let depth = self[a].depth.min(self[b].depth);
        let (mut a, mut b) = (self.dominator_at(a, depth), self.dominator_at(b, depth));
        while a != b {
            let far = (self[a].shortcut, self[b].shortcut);
            (a, b) = if far.0 != far.1 { far } else { (self[a].dominator, self[b].dominator) };
        }
        a
    }

    /// A frame and its callers.
    pub fn frame_chain(&self, frame: Option<FrameId>) -> impl Iterator<Item = &FrameState> {
        std::iter::successors(frame.map(|frame| &self[frame]), |frame| frame.caller.map(|caller| &self[caller]))
    }
}
