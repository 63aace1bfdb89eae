//! The heap as the graph of a DevTools snapshot, in V8's terms.
//!
//! Nothing is copied: each pass reads the objects again, through their declared layouts. A graph borrows the isolate,
//! so nothing moves while it holds objects' words.
//!
//! The nodes are the roots, the static objects, the heap's objects by address, and then the numbers: the text of each,
//! after its Smi if it is one.

mod edges;
mod ids;
mod nodes;
mod owners;
mod texts;

use cutaway_heap::Tagging;
use cutaway_layout::*;
pub use edges::EdgeType;
use edges::{Name, Target};
use ids::Ranks;
pub use nodes::NodeType;
use owners::Owners;
use rustc_hash::FxHashMap;
use texts::{Text, Texts};

use super::TracedAllocations;
use super::call_tree::Lines;
use super::search::{stack_words, static_objects};
use super::slots::SlotReader;
use crate::Vm;

const ROOT_NAMES: [&str; 7] =
    ["", "(GC roots)", "(Stack roots)", "(Global handles)", "(Micro tasks)", "(Read-only roots)", "(Other roots)"];
const ROOT_COUNT: u32 = ROOT_NAMES.len() as u32;

pub struct Node {
    pub kind: NodeType,
    /// Among the graph's strings.
    pub name: u32,
    pub id: u32,
    pub size: usize,
    pub edge_count: u32,
    /// In the tree of [`HeapGraph::allocations`].
    pub allocated_at: Option<u32>,
}

pub struct Edge {
    pub kind: EdgeType,
    /// The index of an element, or else a name among the graph's strings.
    pub name: u32,
    pub to: u32,
}

/// Where a function starts. The line and the column count from zero.
pub struct FunctionLocation {
    pub node: u32,
    pub script_id: i32,
    pub line: u32,
    pub column: u32,
}

/// The objects, and what is known of each beyond its own slots.
struct Objects<'vm> {
    vm: &'vm Vm,
    /// Their offsets, ascending.
    statics: Vec<u32>,
    ranks: Ranks,
    owners: Owners<'vm>,
    shows_numbers: bool,
}

impl Objects<'_> {
    fn count(&self) -> u32 {
        (self.statics.len() + self.vm.id_table().len()) as u32
    }

    /// In the order of their nodes, each with its id.
    fn all(&self) -> impl Iterator<Item = (HeapObject, u32)> {
        let statics = self.statics.iter().map(|&offset| (offset, ids::static_id(offset)));
        let all = statics.chain(self.vm.id_table().iter().map(|tag| (tag.offset, tag.number)));
        all.map(|(offset, id)| (HeapObject::unchecked(Value::at(offset)), id))
    }

    /// `None` if the word names no object.
    #[inline]
    fn node_of(&self, word: Value) -> Option<u32> {
        let index = match word.offset() {
            offset @ ..cage::HEAP_START => self.statics.binary_search(&offset).ok()? as u32,
            offset => self.statics.len() as u32 + self.ranks.of(offset)?,
        };
        Some(ROOT_COUNT + index)
    }
}

/// The numbers that have nodes, in the order in which they were met.
#[derive(Default)]
struct Numbers {
    indices: FxHashMap<u64, u32>,
    /// Each with whether it is for a Smi.
    all: Vec<(f64, bool)>,
}

impl Numbers {
    /// A Smi's node comes just before that of its text.
    fn index_of(&mut self, number: f64, is_smi: bool) -> u32 {
        /// No number has these bits, since NaN is made canonical.
        const SMI_MARK: u64 = u64::MAX << 32;
        let canonical = if number.is_nan() { f64::NAN } else { number };
        let key = if is_smi { SMI_MARK | u64::from(number as i32 as u32) } else { canonical.to_bits() };
        *self.indices.entry(key).or_insert_with(|| {
            let index = self.all.len() as u32;
            self.all.extend(is_smi.then_some((number, true)).into_iter().chain([(number, false)]));
            index
        })
    }
}

/// Ask for the nodes and the edges before the strings, which they add to.
pub struct HeapGraph<'vm> {
    objects: Objects<'vm>,
    reader: SlotReader,
    /// The nodes that each root holds.
    roots: [Vec<u32>; ROOT_NAMES.len()],
    edge_counts: Vec<u32>,
    numbers: Numbers,
    first_number_id: u32,
    texts: Texts,
}

impl Vm {
    /// Collects garbage and surveys what is left. With `shows_numbers`, each number gets a node with its value.
    /// `None` if the isolate was interrupted.
    pub fn heap_graph(&mut self, shows_numbers: bool) -> Option<HeapGraph<'_>> {
        // Numbers are no objects, so they take even ids.
        let first_number_id = self.assign_object_ids().wrapping_add(1);
        // The cold feedback vector is never written and takes no memory, but would outweigh a small program.
        let mut statics: Vec<u32> = static_objects()
            .filter(|object| object.value() != statics::COLD_FEEDBACK)
            .map(|object| object.offset())
            .collect();
        statics.sort_unstable();
        statics.dedup();
        let ranks = Ranks::new(self.id_table());
        let mut objects = Objects { vm: self, statics, ranks, owners: Owners::default(), shows_numbers };
        objects.owners = Owners::find(&objects);
        let mut graph = HeapGraph {
            objects,
            reader: SlotReader::default(),
            roots: Default::default(),
            edge_counts: Vec::new(),
            numbers: Numbers::default(),
            first_number_id,
            texts: Texts::default(),
        };
        graph.survey().map(|()| graph)
    }
}

impl<'vm> HeapGraph<'vm> {
    /// Counts the edges, and finds the numbers and the roots.
    fn survey(&mut self) -> Option<()> {
        let HeapGraph { objects, reader, numbers, edge_counts, .. } = self;
        let mut is_held = vec![false; (ROOT_COUNT + objects.count()) as usize];
        edge_counts.reserve_exact(objects.count() as usize);
        for (object, _) in objects.vm.until_interrupted(objects.all()) {
            let mut count = 0;
            objects.for_each_edge(reader, object, &mut |kind, _, target| {
                count += 1;
                match target {
                    Target::Node(node) => is_held[node as usize] |= kind != EdgeType::Weak,
                    Target::Smi(number) => _ = numbers.index_of(number.into(), true),
                    Target::Digits(number) => _ = numbers.index_of(number, false),
                }
            });
            edge_counts.push(count);
        }
        let [root, gc_roots, stack, handles, jobs, statics, others] = &mut self.roots;
        root.extend([1].into_iter().chain(objects.owners.globals().filter_map(|global| objects.node_of(global))));
        gc_roots.extend(2..ROOT_COUNT);
        let in_heap = |value: Value| objects.node_of(value).filter(|_| !value.is_static());
        stack.extend(stack_words().filter_map(|word| in_heap(Value::from_word(word))));
        objects.vm.roots.for_each_held(&mut |value, holder| {
            if holder == "job" { &mut *jobs } else { &mut *handles }.extend(in_heap(value))
        });
        statics.extend(ROOT_COUNT..ROOT_COUNT + objects.statics.len() as u32);
        for held in [root, stack, handles, jobs, statics] {
            held.sort_unstable();
            held.dedup();
            held.iter().for_each(|&node| is_held[node as usize] = true);
        }
        others.extend((ROOT_COUNT..).zip(&is_held[ROOT_COUNT as usize..]).filter(|node| !node.1).map(|node| node.0));
        (!objects.vm.is_interrupted()).then_some(())
    }

    pub fn isolate(&self) -> &'vm Vm {
        self.objects.vm
    }

    pub fn node_count(&self) -> usize {
        (ROOT_COUNT + self.objects.count()) as usize + self.numbers.all.len()
    }

    pub fn edge_count(&self) -> usize {
        let of_objects = self.edge_counts.iter().map(|&count| count as usize);
        let of_smis = self.numbers.all.iter().filter(|number| number.1).count();
        of_objects.chain(self.roots.iter().map(Vec::len)).sum::<usize>() + of_smis
    }

    /// Where objects were allocated, while [`Vm::trace_allocations`] is on.
    pub fn allocations(&self) -> Option<TracedAllocations<'vm>> {
        self.objects.vm.traced_allocations()
    }

    pub fn for_each_node<E>(&mut self, mut visit: impl FnMut(Node) -> Result<(), E>) -> Result<(), E> {
        let HeapGraph { objects, texts, .. } = self;
        let plain = |kind, name, id, edge_count| Node { kind, name, id, size: 0, edge_count, allocated_at: None };
        for (index, (name, held)) in (0..).zip(ROOT_NAMES.into_iter().zip(&self.roots)) {
            visit(plain(NodeType::Synthetic, texts.index_of(Text::Fixed(name)), index * 2 + 1, held.len() as u32))?;
        }
        let (origins, mut classes) = (objects.vm.heap.tags(Tagging::Origin), FxHashMap::default());
        for ((object, id), &edge_count) in objects.all().zip(&self.edge_counts) {
            let (kind, name) = objects.describe(object, texts, &mut classes);
            let size = object.size() as usize + objects.owners.attached_bytes(object);
            let allocated_at = origins.and_then(|origins| origins.of_old(object.value()));
            visit(Node { kind, name, id, size, edge_count, allocated_at })?;
        }
        for (index, &(number, is_smi)) in (0u32..).zip(&self.numbers.all) {
            let id = self.first_number_id.wrapping_add(index * 2);
            visit(match is_smi {
                true => plain(NodeType::Number, texts.index_of(Text::Fixed("smi number")), id, 1),
                false => plain(NodeType::String, texts.index_of(Text::Number(number)), id, 0),
            })?;
        }
        Ok(())
    }

    /// In the order of the nodes that they leave.
    pub fn for_each_edge<E>(&mut self, mut visit: impl FnMut(Edge) -> Result<(), E>) -> Result<(), E> {
        let HeapGraph { objects, reader, numbers, texts, .. } = self;
        for (root, held) in self.roots.iter().enumerate() {
            for (index, &to) in (1..).zip(held) {
                visit(match root == 0 && to >= ROOT_COUNT {
                    true => Edge { kind: EdgeType::Shortcut, name: texts.index_of(Text::Fixed("global")), to },
                    false => Edge { kind: EdgeType::Element, name: index, to },
                })?;
            }
        }
        let first_number = ROOT_COUNT + objects.count();
        for (object, _) in objects.all() {
            let mut result = Ok(());
            objects.for_each_edge(reader, object, &mut |kind, name, target| {
                if result.is_ok() {
                    let name = match name {
                        Name::Index(index) => index,
                        Name::Text(text) => texts.index_of(text),
                    };
                    let to = match target {
                        Target::Node(node) => node,
                        Target::Smi(number) => first_number + numbers.index_of(number.into(), true),
                        Target::Digits(number) => first_number + numbers.index_of(number, false),
                    };
                    result = visit(Edge { kind, name, to });
                }
            });
            result?;
        }
        let name = texts.index_of(Text::Fixed("value"));
        let mut smis = (first_number..).zip(&numbers.all).filter(|(_, number)| number.1);
        smis.try_for_each(|(node, _)| visit(Edge { kind: EdgeType::Internal, name, to: node + 1 }))
    }

    pub fn locations(&self) -> impl Iterator<Item = FunctionLocation> {
        let mut lines = Lines::default();
        (ROOT_COUNT..).zip(self.objects.all()).filter_map(move |(node, (object, _))| {
            let (script, (line, column)) = lines.start_of(self.objects.vm, object.cast::<Closure>()?.shared())?;
            Some(FunctionLocation { node, script_id: script.id(), line, column })
        })
    }

    /// Gives its index.
    pub fn add_string(&mut self, text: &str) -> u32 {
        self.texts.index_of(Text::Made(text.into()))
    }

    pub fn strings(&self) -> impl Iterator<Item = String> {
        self.texts.all()
    }
}
