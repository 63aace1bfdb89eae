//! Which shapes a program would call the same, and how to speak of them.

use cutaway_layout::Kind as HeapKind;

use super::*;

const MAX_LISTED: usize = 5;

/// Shapes have one layout if they differ only in what the engine has learnt of their fields, or in their elements.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LayoutId(usize);

pub(super) fn layouts(recording: &Recording) -> Vec<LayoutId> {
    let (mut all, mut known) = (Vec::<LayoutId>::new(), FxHashMap::default());
    for (index, shape) in recording.shapes.iter().enumerate() {
        let parent = shape.parent.map(|parent| all[parent.0 as usize]);
        all.push(match (parent, shape.property.as_deref()) {
            (Some(parent), None) => parent,
            // A prototype gets a new shape whenever it changes.
            (None, _) if shape.is_prototype => *known.entry((None, None)).or_insert(LayoutId(index)),
            (None, _) => LayoutId(index),
            key => *known.entry(key).or_insert(LayoutId(index)),
        });
    }
    all
}

impl Analysis<'_> {
    pub(super) fn layout(&self, shape: ShapeId) -> LayoutId {
        self.layouts[shape.0 as usize]
    }

    /// The first shape of each layout.
    pub(super) fn distinct(&self, shapes: impl IntoIterator<Item = ShapeId>) -> Vec<ShapeId> {
        let mut seen = rustc_hash::FxHashSet::default();
        shapes.into_iter().filter(|&shape| seen.insert(self.layout(shape))).collect()
    }

    /// The shapes that add each property, first to last.
    pub(super) fn steps(&self, shape: ShapeId) -> Vec<ShapeId> {
        let mut steps: Vec<_> =
            self.recording.ancestry(shape).filter(|&step| self.recording[step].property.is_some()).collect();
        steps.reverse();
        steps
    }

    pub(super) fn properties(&self, shape: ShapeId) -> Vec<&str> {
        self.steps(shape).into_iter().filter_map(|step| self.recording[step].property.as_deref()).collect()
    }

    /// Whether distinct shapes differ by design: they are functions, or one each of the subclasses of a class.
    pub(super) fn is_family(&self, shapes: &[ShapeId]) -> bool {
        let recording = self.recording;
        let is_function =
            |&shape: &ShapeId| matches!(recording[shape].kind, HeapKind::Function | HeapKind::ClassConstructor);
        let ancestor = |shape: &ShapeId| recording[*shape].classes.last();
        let roots = self.distinct(shapes.iter().filter_map(|&shape| recording.ancestry(shape).last()));
        let are_related =
            shapes.iter().all(|shape| ancestor(shape).is_some() && ancestor(shape) == ancestor(&shapes[0]));
        shapes.iter().all(is_function) || (are_related && roots.len() == shapes.len())
    }

    /// The first few, each with the line that made it.
    pub(super) fn list_shapes(&self, shapes: &[ShapeId]) -> String {
        let texts = shapes.iter().take(MAX_LISTED).map(|&shape| self.recording.shape_and_origin(shape));
        let more = (shapes.len() > MAX_LISTED).then(|| format!("{} more", shapes.len() - MAX_LISTED));
        list(texts.chain(more))
    }
}

/// As in "a, b and c".
pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
