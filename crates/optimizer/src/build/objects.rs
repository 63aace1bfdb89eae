//! Objects that the code makes. Each starts virtual, as a list of its contents, and is allocated on a path only when
//! something there needs its address.

use cutaway_bytecode::ArgumentsKind;
use cutaway_layout::Object;

use super::*;

/// A larger object is allocated at once, since each store to a virtual one copies its contents.
pub(super) const MAX_VIRTUAL_WORDS: usize = 80;

/// One of a virtual object's contents, or the object that it has become.
pub(super) fn part(object: &graph::Object, index: usize) -> NodeId {
    match object {
        graph::Object::Virtual(_, contents) => contents[index],
        graph::Object::Allocated(real) => *real,
    }
}

impl Builder<'_> {
    /// The value, or the object that it has become on this path.
    pub(super) fn resolve(&self, node: NodeId) -> NodeId {
        match (self.graph[node].op == Op::Virtual).then(|| find_object(&self.env.objects, node)) {
            Some(Some(&graph::Object::Allocated(real))) => real,
            _ => node,
        }
    }

    pub(super) fn virtual_contents(&self, node: NodeId) -> Option<(Layout, Arc<Vec<NodeId>>)> {
        match find_object(&self.env.objects, node)? {
            graph::Object::Virtual(layout, contents) => Some((*layout, contents.clone())),
            graph::Object::Allocated(_) => None,
        }
    }

    pub(super) fn virtual_part(&self, node: NodeId, offset: u32) -> Option<NodeId> {
        let (layout, contents) = self.virtual_contents(node)?;
        Some(self.resolve(contents[layout.index_at(offset)]))
    }

    pub(super) fn virtual_shape(&self, node: NodeId) -> Option<Shape> {
        self.constant_value(self.virtual_part(node, HeapObject::SHAPE)?).map(Shape::unchecked)
    }

    fn object_entry(&mut self, node: NodeId) -> Option<&mut graph::Object> {
        let index = self.env.objects.binary_search_by_key(&node, |entry| entry.0).ok()?;
        Some(&mut Arc::make_mut(&mut self.env.objects)[index].1)
    }

    /// False if the object is not virtual.
    pub(super) fn set_virtual_part(&mut self, node: NodeId, offset: u32, value: NodeId) -> bool {
        let is_virtual = self.virtual_contents(node).is_some();
        if let Some(graph::Object::Virtual(layout, contents)) = is_virtual.then(|| self.object_entry(node)).flatten() {
            Arc::make_mut(contents)[layout.index_at(offset)] = value;
        }
        is_virtual
    }

    pub(super) fn create_virtual(
        &mut self,
        layout: Layout,
        shape: Shape,
        rest: impl IntoIterator<Item = NodeId>,
    ) -> NodeId {
        let contents: Vec<NodeId> = [self.constant(shape)].into_iter().chain(rest).collect();
        let (kind, is_large) = (
            if layout == Layout::Number { Type::INTERNAL } else { Type::of_shape(shape) },
            contents.len() > MAX_VIRTUAL_WORDS,
        );
        let node = self.create(Op::Virtual, &[], kind, self.env.block);
        Arc::make_mut(&mut self.env.objects).push((node, graph::Object::Virtual(layout, Arc::new(contents))));
        if is_large { self.materialize(node) } else { node }
    }

    /// Allocates a virtual object, and in the same piece of memory all the virtual ones that it leads to.
    pub(super) fn materialize(&mut self, root: NodeId) -> NodeId {
        let (mut group, mut unvisited, mut size) = (Vec::new(), vec![root], 0);
        while let Some(id) = unvisited.pop() {
            let is_new = !group.iter().any(|member: &(NodeId, u32, Layout, Vec<NodeId>)| member.0 == id);
            let Some((layout, contents)) = self.virtual_contents(id).filter(|_| is_new) else { continue };
            let is_virtual = |builder: &Self, part: NodeId| builder.graph[builder.resolve(part)].op == Op::Virtual;
            unvisited.extend(contents.iter().copied().filter(|&part| is_virtual(self, part)));
            let ready = contents.iter().enumerate().map(|(index, &part)| match index < layout.header() {
                true if is_virtual(self, part) => part,
                true => self.tagged(part),
                false => self.known_float(part),
            });
            group.push((id, size, layout, ready.collect()));
            size += layout.offset_of(contents.len());
        }
        let memory = self.add(Op::Allocate(size), &[], self.graph[root].info);
        for &(id, start, ..) in &group {
            let real = if start == 0 { memory } else { self.add(Op::Inner(start), &[memory], self.graph[id].info) };
            self.object_entry(id).into_iter().for_each(|entry| *entry = graph::Object::Allocated(real));
        }
        for (_, start, layout, contents) in &group {
            for (index, &part) in contents.iter().enumerate() {
                self.effect(Op::Initialize(start + layout.offset_of(index)), &[memory, self.resolve(part)]);
            }
        }
        group
            .into_iter()
            .for_each(|(id, _, layout, contents)| self.remember_contents(self.resolve(id), layout, &contents));
        memory
    }

    fn remember_contents(&mut self, object: NodeId, layout: Layout, contents: &[NodeId]) {
        let Some(shape) = self.constant_value(contents[0]).map(Shape::unchecked) else { return };
        if Closure::has_shape(shape) {
            self.facts.learn_function(self.env.block, object, contents[layout.index_at(Closure::SHARED)]);
        }
        if shape.kind() >= Kind::Object {
            self.set_shapes(object, [shape][..].into(), false);
        } else if shape.kind() != Kind::Context {
            return;
        }
        for (index, &part) in contents.iter().enumerate().skip(2).take(12) {
            self.remember(
                Op::Load(Rep::Tagged, layout.offset_of(index)),
                [object, DEAD],
                self.resolve(part),
                memory::EVERYTHING,
            );
        }
    }

    /// An object of a shape, with these internal slots and fields, and zeros after them.
    pub(super) fn create_object(&mut self, shape: Shape, slots: &[NodeId]) -> NodeId {
        let zero = self.int_constant(0);
        let words = [zero].into_iter().chain(slots.iter().copied()).chain(std::iter::repeat(zero));
        self.create_virtual(Layout::Words, shape, words.take(usize::from(shape.instance_size()) / 4 - 1))
    }

    /// Gives a virtual object an out-of-line field at this offset. False if its properties are in the heap.
    pub(super) fn grow_virtual_properties(&mut self, object: NodeId, offset: u32) -> bool {
        let Some(store) = self.virtual_part(object, Object::STORE) else { return false };
        let (zero, header) = (self.int_constant(0), PropertyArray::SIZE as usize / 4);
        let mut fields = match self.virtual_contents(store) {
            Some((_, contents)) if contents.len() > offset as usize / 4 => return true,
            Some((_, contents)) if contents.len() < MAX_VIRTUAL_WORDS / 2 => contents[header..].to_vec(),
            None if store == zero && offset == PropertyArray::SIZE => Vec::new(),
            _ => return false,
        };
        fields.resize(PropertyArray::grown_length(fields.len() as u32) as usize, zero);
        let header = [self.int_constant(fields.len() as i32), zero];
        let larger =
            self.create_virtual(Layout::Words, Shape::of(Kind::PropertyArray), header.into_iter().chain(fields));
        self.set_virtual_part(object, Object::STORE, larger)
    }

    pub(super) fn regexp_literal(&mut self, texts: [NodeId; 2], site: Site) -> NodeId {
        let Some(model) = self.site(site).strong().cast::<RegExp>() else {
            return self.call_with(
                Target::Rust(Entry::CreateRegExp),
                &texts,
                Some(site),
                memory::NEVER,
                Type::OTHER_OBJECT,
            );
        };
        let slots = [RegExp::PATTERN, RegExp::LEGACY_REALM].map(|offset| self.constant(model.slot(offset)));
        self.create_object(model.shape(), &slots)
    }

    pub(super) fn create_box(&mut self, number: NodeId) -> NodeId {
        self.create_virtual(Layout::Number, Shape::of(Kind::HeapNumber), [number])
    }

    /// For an element of a virtual store. The hole is a signalling NaN, which no arithmetic gives.
    pub(super) fn unlike_hole(&mut self, value: NodeId, kind: ElementsKind) -> NodeId {
        let op = self.graph[value].op;
        if !kind.is_double() || matches!(op, Op::Float(_) | Op::FloatBinary(_) | Op::IntToFloat | Op::UintToFloat) {
            return value;
        }
        let one = self.float_constant(1.0);
        self.pure(Op::FloatBinary(cutaway_masm::FloatOp::Mul), &[value, one], Type::NUMBER)
    }

    /// A store with these values, which fit the kind, and then holes.
    pub(super) fn create_store(&mut self, kind: ElementsKind, values: &[NodeId], capacity: usize) -> NodeId {
        if capacity == 0 {
            return self.constant(FixedArray::EMPTY);
        }
        let (layout, shape, hole) = match kind.is_double() {
            true => (Layout::Doubles, Kind::DoubleArray, self.double_hole()),
            false => (Layout::Words, Kind::FixedArray, self.constant(Value::HOLE)),
        };
        let count = self.int_constant(capacity as i32);
        let elements = values.iter().copied().chain(std::iter::repeat(hole)).take(capacity);
        self.create_virtual(layout, Shape::of(shape), [count].into_iter().chain(elements))
    }

    pub(super) fn create_array(
        &mut self,
        kind: ElementsKind,
        values: &[NodeId],
        length: usize,
        capacity: usize,
    ) -> NodeId {
        let slots = [self.create_store(kind, values, capacity), self.int_constant(length as i32)];
        self.create_object(self.realm.array_shape(kind), &slots)
    }

    pub(super) fn create_context(&mut self, slots: u32, holes: u32) -> NodeId {
        let header = [self.int_constant(slots as i32), self.context()];
        let [hole, undefined] = [Value::HOLE, Value::UNDEFINED].map(|value| self.constant(value));
        let slots = (0..slots).map(|index| if index < holes { hole } else { undefined });
        self.create_virtual(Layout::Words, Shape::of(Kind::Context), header.into_iter().chain(slots))
    }

    pub(super) fn create_closure(&mut self, function: SharedFunction) -> NodeId {
        let slots = [self.constant(function), self.context(), self.constant(Value::HOLE)];
        if function.closure_count() < 2 {
            let closure =
                self.call_with(Target::Stub(Stub::CreateClosure), &slots[..2], None, memory::NEVER, Type::CALLABLE);
            self.facts.learn_function(self.env.block, closure, slots[0]);
            return closure;
        }
        self.create_object(function.closure_shape(), &slots)
    }

    pub(super) fn create_arguments(&mut self, kind: ArgumentsKind) -> NodeId {
        if self.unit.caller.is_none() {
            let kind = self.int_constant(kind as i32);
            return self.call(Target::Stub(Stub::CreateArguments), &[kind], &[], memory::NEVER, Type::OTHER_OBJECT);
        }
        let (arguments, realm) = (self.unit.arguments.clone(), self.realm);
        let (shape, callee) = match kind {
            ArgumentsKind::Sloppy => (RealmSlot::SloppyArgumentsShape, self.unit.closure),
            ArgumentsKind::Strict => {
                (RealmSlot::StrictArgumentsShape, self.constant(realm.intrinsic(RealmSlot::RestrictedAccessor)))
            }
            ArgumentsKind::Rest => {
                let rest = arguments.get(self.unit.function.parameter_count() as usize..).unwrap_or_default();
                return self.create_array(ElementsKind::Packed, rest, rest.len(), rest.len());
            }
        };
        let (store, zero) = (self.create_store(ElementsKind::Holey, &arguments, arguments.len()), self.int_constant(0));
        let (length, iterator) =
            (self.int_constant(arguments.len() as i32), self.constant(realm.intrinsic(RealmSlot::ArrayValues)));
        self.create_object(realm.shape_at(shape), &[store, zero, zero, length, callee, iterator])
    }

    pub(super) fn array_literal(&mut self, values: &[NodeId], site: Site) -> Option<NodeId> {
        /// For an empty literal whose arrays go on to get elements.
        const FIRST_CAPACITY: usize = 4;
        let seen = self.site(site).array_kind();
        self.require_feedback(seen.is_some())?;
        let Some(kind) = seen.filter(|_| self.may_speculate()) else {
            let has_holes = values.iter().any(|&value| self.info(value).is(Type::HOLE));
            let kind = if has_holes { ElementsKind::Holey } else { ElementsKind::Packed };
            return Some(self.create_array(kind, values, values.len(), values.len()));
        };
        let mut fitted = Vec::with_capacity(values.len());
        for &value in values {
            fitted.push(match self.info(value).is(Type::HOLE) {
                true if kind.is_double() => self.double_hole(),
                true => value,
                false => self.fit_element(value, kind).map(|element| self.unlike_hole(element, kind))?,
            });
        }
        let grows = values.is_empty() && self.site(site).weak().cast::<Array>().is_none_or(|last| last.length() > 0);
        Some(self.create_array(kind, &fitted, values.len(), if grows { FIRST_CAPACITY } else { values.len() }))
    }

    pub(super) fn object_literal(&mut self, keys: FixedArray, values: &[NodeId], site: Site) -> Option<NodeId> {
        let seen = self.site(site).weak();
        self.require_feedback(seen != feedback::UNINITIALIZED)?;
        let Some(shape) =
            seen.cast::<Shape>().and_then(|shape| self.isolate.updated_shape(shape)).filter(|_| self.may_speculate())
        else {
            let registers = [self.int_constant(0), self.constant(keys), self.site_argument(site)];
            return Some(self.call(
                Target::RustWithList(Entry::CreateObject),
                &registers,
                values,
                memory::NEVER,
                Type::OTHER_OBJECT,
            ));
        };
        self.depend(Dependency::Field(shape));
        let mut fields = Vec::with_capacity(values.len());
        for (descriptor, &value) in shape.properties().zip(values) {
            let word = self.fit_field(value, descriptor)?;
            fields.push(if descriptor.details.representation() == Representation::Double {
                self.create_box(word)
            } else {
                word
            });
        }
        const _: () = assert!(Object::SIZE == 8, "fields follow the store");
        Some(self.create_object(shape, &fields))
    }
}
