//! Keyed stores, and the widening and growing of arrays that they bring.

use cutaway_masm::{self as masm, Cond};

use super::elements::{Family, group_by_family};
use super::memory::Shapes;
use super::*;

impl Builder<'_> {
    pub(super) fn write_fast(&mut self, object: NodeId, family: Family, index: NodeId, value: NodeId) {
        let (store, kind) = (self.element_store(object, family), family.kind);
        if let Some(offset) = self.virtual_element(store, index) {
            let value = self.unlike_hole(value, kind);
            self.set_virtual_part(self.resolve(store), offset, value);
            return;
        }
        let (address, word) = (self.elements_address(store), if kind.is_double() { value } else { self.tagged(value) });
        self.effect(
            Op::StoreElement { kind, has_barrier: !kind.is_double() && self.needs_barrier(word) },
            &[address, index, word],
        );
        self.note_store(Self::element_load(kind), [address, index], Some(self.resolve(value)), memory::ELEMENTS);
    }

    /// Checks that a value may go in fast elements of a kind, and gives it in the form for that.
    pub(super) fn fit_element(&mut self, value: NodeId, kind: ElementsKind) -> Option<NodeId> {
        match kind {
            _ if kind.is_smi() => self.smi(value),
            _ if kind.is_double() => self.float(value),
            _ => Some(value),
        }
    }

    /// Moves an array from narrower kinds to the widest that the site has seen, unless the value fits them as they are.
    /// Gives the shapes that are left.
    pub(super) fn widen_elements(
        &mut self,
        object: NodeId,
        mut shapes: Shapes,
        value: NodeId,
        grows: bool,
    ) -> Option<Shapes> {
        let realm = self.realm;
        let is_plain =
            |shape: &Shape| shape.elements_kind().is_fast() && *shape == realm.array_shape(shape.elements_kind());
        let least = match self.info(value) {
            info if !info.may_be(Type::NUMBER) => ElementsKind::Packed,
            info if !info.may_be(Type::SMI) && info.is(Type::NUMBER) => ElementsKind::PackedDouble,
            _ => ElementsKind::PackedSmi,
        };
        let widest =
            shapes.iter().filter(|shape| is_plain(shape)).fold(least, |kind, shape| kind.union(shape.elements_kind()));
        for source in shapes.clone().into_iter().filter(is_plain) {
            let old = source.elements_kind();
            let fits = self.info(value).is(if old.is_smi() {
                Type::SMI
            } else if old.is_double() {
                Type::NUMBER
            } else {
                Type::all()
            });
            let kind = if fits { old } else { old.union(widest.packed()) };
            let target = realm.array_shape(if grows && widest.is_holey() { kind.holey() } else { kind });
            if target != source {
                let has_source = self.has_shape(object, &[source]);
                let undefined = self.constant(Value::UNDEFINED);
                self.choose(
                    has_source,
                    |builder| builder.transition_elements(object, source, target).map(|()| undefined),
                    |_| Some(undefined),
                )?;
                shapes.retain(|shape| *shape != source && *shape != target);
                shapes.push(target);
            }
        }
        Some(shapes)
    }

    fn transition_elements(&mut self, object: NodeId, source: Shape, target: Shape) -> Option<()> {
        if source.elements_kind().is_double() == target.elements_kind().is_double() {
            self.store_shape(object, &[source], target);
            return Some(());
        }
        let store = self.virtual_part(object, Array::ELEMENTS).and_then(|store| self.virtual_contents(store));
        let is_plain = |&value: &NodeId| self.info(value).is(Type::HOLE) || self.info(value).is(Type::NUMBER);
        if let Some((_, contents)) =
            store.filter(|store| target.elements_kind().is_double() && store.1[2..].iter().all(is_plain))
        {
            let as_double = |&value: &NodeId| match self.info(value).is(Type::HOLE) {
                true => self.double_hole(),
                false => self.known_float(value),
            };
            let doubles: Vec<NodeId> = contents[2..].iter().map(as_double).collect();
            let store = self.create_store(target.elements_kind(), &doubles, doubles.len());
            self.set_virtual_part(object, Array::ELEMENTS, store);
            self.store_shape(object, &[source], target);
            return Some(());
        }
        let inputs = [self.tagged(object), self.constant(target)];
        self.call_saving(Entry::TransitionElements, &inputs, Type::empty());
        self.clobber(memory::STORES | memory::ELEMENTS);
        self.store_shape(object, &[source], target);
        Some(())
    }

    /// Makes room for an index at or past the limit, and lengthens an array to cover it.
    pub(super) fn grow_to_cover(&mut self, object: NodeId, family: Family, index: NodeId) -> Option<NodeId> {
        let store = self.element_store(object, family);
        let capacity = self.capacity(store);
        self.usually(
            self.compare(index, Cond::Below, capacity),
            |_| Some(index),
            |builder| {
                let object = builder.tagged(object);
                let grew = builder.call_saving(Entry::GrowElements, &[object, index], Type::BOOLEAN);
                builder.clobber(memory::STORES);
                let succeeded = builder.is_true(grew);
                builder.check(succeeded).map(|()| index)
            },
        )?;
        self.learn(index, Range::new(0, FixedArray::MAX_LENGTH.into()));
        let one = self.int_constant(1);
        let length = self.wrapping(masm::Op::Add, index, one);
        if family.is_array {
            self.store(object, Array::LENGTH_VALUE, length, memory::LENGTHS);
        }
        Some(length)
    }

    fn store_fast(
        &mut self,
        object: NodeId,
        shapes: &[Shape],
        family: Family,
        [index, value]: [NodeId; 2],
        grows: bool,
    ) -> Option<NodeId> {
        let (word, limit) = (self.fit_element(value, family.kind)?, self.element_limit(object, family));
        let is_inside = self.compare(index, Cond::Below, limit);
        if grows {
            self.choose(
                is_inside,
                |_| Some(index),
                |builder| {
                    if shapes.iter().any(|shape| !shape.elements_kind().is_holey()) {
                        builder.check(builder.compare(index, Cond::Eq, limit))?;
                    }
                    builder.grow_to_cover(object, family, index).map(|_| index)
                },
            )?;
        } else {
            self.check(is_inside)?;
        }
        self.write_fast(object, family, index, word);
        Some(index)
    }

    /// A value in the form that a typed array of this kind stores.
    pub(super) fn fit_typed(&mut self, value: NodeId, kind: ElementsKind) -> Option<NodeId> {
        use ElementsKind::*;
        let value = if self.failures() > 0 || self.info(value).is(Type::ODDBALL) {
            self.float_of_primitive(value)?
        } else {
            value
        };
        Some(match (kind, self.known_int(value)) {
            (Float32 | Float64, _) => self.float(value)?,
            (Uint8Clamped, Some(integer)) => self.pure(Op::ClampInt, &[integer], Range::new(0, 255)),
            (Uint8Clamped, _) => {
                self.float(value).map(|number| self.pure(Op::ClampFloat, &[number], Range::new(0, 255)))?
            }
            _ => self.truncate(value)?,
        })
    }

    fn store_typed(
        &mut self,
        view: NodeId,
        family: Family,
        [index, value]: [NodeId; 2],
        allows_absent: bool,
    ) -> Option<NodeId> {
        use ElementsKind::*;
        let (kind, word) = (family.kind, self.fit_typed(value, family.kind)?);
        let limit = self.typed_length(view);
        let write = |builder: &mut Self| {
            let data = builder.typed_data(view);
            builder.effect(Op::StoreElement { kind, has_barrier: false }, &[data, index, word, view]);
            builder.note_store(
                Op::LoadElement(kind),
                [data, index],
                matches!(kind, Int32 | Uint32 | Float64).then_some(word),
                memory::TYPED_ELEMENTS,
            );
            Some(index)
        };
        let is_inside = self.compare(index, Cond::Below, limit);
        if allows_absent {
            return self
                .choose(is_inside, write, |builder| builder.absent_element(family, index, limit).map(|_| index));
        }
        self.check(is_inside).and_then(|()| write(self))
    }

    /// `generic` is the inline cache to fall back on.
    pub(super) fn store_keyed(
        &mut self,
        generic: Stub,
        object: NodeId,
        key: NodeId,
        value: NodeId,
        site: Site,
    ) -> Option<NodeId> {
        let feedback = self.site(site);
        if let Some(name) = self.key_as_name(key, feedback)? {
            return self.store_named(generic, object, name, value, site);
        }
        let grows = self.may_be_out_of_bounds(feedback);
        let is_writable = |builder: &mut Self, shape: &Shape| match shape.elements_kind() {
            kind if kind.is_fast() => {
                !shape.has(ShapeFlags::GUARDED_ELEMENTS)
                    && (!(grows || kind.is_holey()) || builder.protector(Protector::NoPrototypeElements))
            }
            kind => kind.is_typed() && shape.has_plain_elements() && generic == Stub::KeyedStoreIc,
        };
        let Some(mut shapes) =
            self.element_shapes(object, feedback)?.filter(|shapes| shapes.iter().all(|shape| is_writable(self, shape)))
        else {
            return Some(self.call_cache(generic, &[object, key, value], site));
        };
        // A shape that is known says nothing of where the site takes its arrays.
        let later = feedback
            .entries()
            .map(|entry| entry.0)
            .filter(|shape| shape.kind() == Kind::Array && is_writable(self, shape));
        let later: Shapes = later
            .filter(|shape| shapes.iter().any(|own| own.kind() == Kind::Array) && !shapes.contains(shape))
            .collect();
        shapes.extend(later);
        let index = self.index(key)?;
        let cases = group_by_family(&self.widen_elements(object, shapes, value, grows)?, true).unwrap_or_default();
        self.switch_on_shapes(object, &cases, |builder, shapes, &family| match family.kind.is_typed() {
            true => builder.store_typed(object, family, [index, value], grows),
            false => builder.store_fast(object, shapes, family, [index, value], grows),
        })
    }
}
