//! Finding the slots that hold a value, and the object at an address.
//!
//! A search keeps objects in Rust's heap, so nothing in it allocates in the cage.

use std::collections::VecDeque;

use cutaway_layout::catalog::Encoding;
use cutaway_layout::*;
use rustc_hash::FxHashSet;

use super::layout::{Layout, address_of};
use super::slots::{Content, Label, Slot, SlotReader};
use super::text::brief;
use crate::Vm;
use crate::frames::Frame;

/// The middle of a longer path is left out.
const MAX_STEPS: usize = 40;

/// A slot that holds the value.
pub struct Holder {
    pub address: usize,
    pub name: String,
    /// From a root, as in `u.money`.
    pub path: String,
}

/// How an object was reached: from which earlier node, and by which slot unless the slot only leads to a store.
#[derive(Clone, Copy)]
struct Node {
    object: HeapObject,
    owner: Option<Object>,
    parent: Option<usize>,
    label: Option<Label>,
}

/// A breadth-first walk, which takes what a script can follow before the engine's own references.
#[derive(Default)]
struct Search {
    nodes: Vec<Node>,
    seen: FxHashSet<u32>,
    visible: VecDeque<Node>,
    hidden: VecDeque<Node>,
    found: Vec<Holder>,
}

/// Whether the slot leads to where the same object or variable keeps its contents.
fn is_passage(label: Label) -> bool {
    match label {
        Label::Internal(name) => matches!(name, "store" | "elements" | "successor" | "table" | "content"),
        Label::Property(name) => name == names::ELEMENTS,
        _ => false,
    }
}

/// Numbers are compared by value, since each double field has a box of its own.
fn holds(object: HeapObject, slot: Slot, wanted: Value) -> bool {
    let is_bookkeeping = matches!(object.kind(), Kind::Descriptors | Kind::WeakPairs | Kind::Handler);
    let wanted_bits = wanted.as_number().map(f64::to_bits);
    match slot.content {
        Content::Double => wanted_bits == Some(cage::read(object.offset() + slot.offset)),
        Content::Declared(Encoding::Value) if wanted.is_number() => {
            !is_bookkeeping && object.slot(slot.offset).as_number().map(f64::to_bits) == wanted_bits
        }
        _ => slot.is_strong() && !wanted.is_smi() && object.slot(slot.offset) == wanted,
    }
}

fn step_text(label: Label) -> String {
    match label {
        Label::Internal(name) => format!(".<{name}>"),
        Label::Key => ".<key>".into(),
        Label::Element(_) => label.to_string(),
        Label::Mapped(key) => format!(".get({})", brief(key)),
        Label::Property(name) => {
            let text = name.to_string();
            let is_word = text.chars().all(|c| c.is_alphanumeric() || "_$#".contains(c))
                && text.starts_with(|c: char| !c.is_numeric());
            if is_word { format!(".{text}") } else { format!("[{}]", brief(name.value())) }
        }
    }
}

impl Search {
    fn add_root(&mut self, value: Value, name: Option<&'static str>) {
        let node = |object| Node { object, owner: None, parent: None, label: name.map(Label::Internal) };
        self.visible.extend(value.cast().map(node));
    }

    fn run(&mut self, wanted: Value, reader: &mut SlotReader, follows_hidden: bool) {
        while let Some(node) = self.visible.pop_front().or_else(|| follows_hidden.then(|| self.hidden.pop_front())?) {
            if !node.object.is_static() && self.seen.insert(node.object.word()) {
                self.nodes.push(node);
                reader.for_each(node.object, node.owner, &mut |slot| self.visit(slot, wanted));
            }
        }
    }

    /// A slot of the latest node.
    fn visit(&mut self, slot: Slot, wanted: Value) {
        let index = self.nodes.len() - 1;
        let (object, label) = (self.nodes[index].object, Some(slot.label).filter(|&label| !is_passage(label)));
        if holds(object, slot, wanted) {
            let own = if object.is::<Cell>() { label } else { Some(slot.label) };
            self.found.push(self.holder(index, own, object.offset() + slot.offset));
        }
        let target = slot.is_strong().then(|| object.slot(slot.offset)).filter(|target| !target.is_static());
        if let Some(target) = target.filter(|target| !self.seen.contains(&target.word())) {
            let node = Node { object: HeapObject::unchecked(target), owner: object.cast(), parent: Some(index), label };
            match label {
                None => self.visible.push_front(node),
                Some(Label::Internal(name)) if name != "context" && name != "parent" => self.hidden.push_back(node),
                Some(_) => self.visible.push_back(node),
            }
        }
    }

    fn holder(&self, index: usize, own: Option<Label>, offset: u32) -> Holder {
        let chain = std::iter::successors(Some(index), |&index| self.nodes[index].parent);
        let labels = || own.into_iter().chain(chain.clone().filter_map(|index| self.nodes[index].label));
        let mut steps: Vec<String> = labels().take(MAX_STEPS + 1).map(step_text).collect();
        if steps.len() > MAX_STEPS {
            steps[MAX_STEPS] = ".<...>".into();
        }
        let path: String = steps.into_iter().rev().collect();
        Holder {
            address: address_of(offset),
            name: labels().next().map(|label| label.to_string()).unwrap_or_default(),
            path: path.strip_prefix('.').map_or_else(|| format!("globalThis{path}"), str::to_owned),
        }
    }
}

/// The objects at fixed offsets, which the heap's walk leaves out.
pub(super) fn static_objects() -> impl Iterator<Item = HeapObject> {
    let at = |offset: u32| HeapObject::unchecked(Value::at(offset));
    let names = std::iter::successors(Some(at(statics::NAMES)), move |name| Some(at(name.offset() + name.size())));
    (0..=statics::ALWAYS_VALID.offset())
        .step_by(16)
        .chain((statics::SHAPES..statics::CHARACTERS).step_by(statics::SHAPE_STRIDE as usize))
        .chain((0..=255).map(|unit| statics::character(unit).offset()))
        .chain([statics::COLD_FEEDBACK.offset()])
        .map(at)
        .chain(names.take_while(|name| name.offset() < names::END))
}

/// Optimized frames do not say which of their words are values, so any of these that names an object counts.
pub(super) fn stack_words() -> impl Iterator<Item = u32> {
    Frame::all().filter(|frame| frame.callee != 0).flat_map(|frame| {
        let offsets = (frame.callee as isize - frame.pointer as isize) as i32 + frame::RECEIVER..0;
        offsets.step_by(8).map(move |offset| frame.value(offset).word())
    })
}

impl Vm {
    /// Every slot in the heap that holds `wanted` and can be reached, nearest to the global variables first.
    pub fn find_holders(&mut self, wanted: Value) -> Vec<Holder> {
        let (mut search, mut reader, realm) = (Search::default(), SlotReader::default(), self.realm());
        search.add_root(realm.lexicals().value(), None);
        search.add_root(realm.global().value(), None);
        search.run(wanted, &mut reader, false);
        for word in self.objects_on_stack() {
            let value = Value::from_word(word);
            if value.is_object() || value.is::<Context>() || value.is_string() {
                search.add_root(value, Some("stack"));
            }
        }
        search.run(wanted, &mut reader, false);
        self.roots.for_each_held(&mut |value, holder| search.add_root(value, Some(holder)));
        search.add_root(realm.value(), Some("realm"));
        search.run(wanted, &mut reader, true);
        search.found
    }

    fn objects_on_stack(&mut self) -> Vec<u32> {
        let (candidates, mut words) = (stack_words().collect::<FxHashSet<_>>(), Vec::new());
        self.heap.for_each_object(|object| words.extend(candidates.get(&object.word())));
        words
    }

    /// The layout of the object that covers an address. It may be garbage that has not been collected yet.
    pub fn layout_at(&mut self, address: usize) -> Option<Layout> {
        let offset = u32::try_from(address.checked_sub(cage::base())?).ok()?;
        let covers = |object: &HeapObject| offset.checked_sub(object.offset()).is_some_and(|at| at < object.size());
        let mut found = static_objects().find(covers);
        self.heap.for_each_object(|object| found = found.or(Some(object).filter(covers)));
        let (found, mut owner) = (found?.value(), None);
        // The caller may not collect while it uses the addresses. Here the stack keeps the object in place.
        self.collect_if_due(0);
        if found.is::<PropertyArray>() || found.is::<Table>() {
            let owns = |object: &Object| {
                object.store() == found || object.cast::<Collection>().is_some_and(|map| map.table().value() == found)
            };
            self.heap.for_each_object(|object| owner = owner.or(object.cast().filter(owns)));
        }
        Some(Layout::with_owner(found, owner))
    }
}
