//! Named properties.

use cutaway_layout::feedback::Access;

use super::memory::{Shapes, class_of, is_stable};
use super::*;

/// What an access comes to, so that shapes for which it is the same can share their code.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Field(Location, Representation, Option<Shape>),
    Other(Access),
}

impl Builder<'_> {
    /// The shapes to compile an access for: those that are known, or else those that the site has seen.
    pub(super) fn shapes_for(&mut self, object: NodeId, site: SiteRef) -> Option<Option<Shapes>> {
        let constant = self
            .constant_value(object)
            .filter(|value| value.is_object())
            .map(|value| Shapes::from(&[value.shape()][..]));
        let mut seen = Shapes::new();
        let mut has_deprecated = self.failures() > 0;
        for (shape, _) in site.entries() {
            has_deprecated |= shape.has(ShapeFlags::DEPRECATED);
            seen.extend(self.isolate.updated_shape(shape).filter(|shape| !seen.contains(shape)));
        }
        let known = self.known_shapes(object);
        self.require_feedback_unless(known.is_some() || constant.is_some(), site.weak() != feedback::UNINITIALIZED)?;
        let shapes = match known {
            Some(known) if known.len() > 1 && self.may_guess() && known.iter().any(|shape| seen.contains(shape)) => {
                known.into_iter().filter(|shape| seen.contains(shape)).collect()
            }
            Some(known) => known,
            None if !self.may_speculate() => Shapes::new(),
            None if self.info(object).is(Type::STRING) => [Shape::of(Kind::Latin1)][..].into(),
            None if self.info(object).is(Type::NUMBER) => [Shape::of(Kind::HeapNumber)][..].into(),
            None => {
                if has_deprecated && seen.iter().any(|shape| shape.kind() >= Kind::Object) {
                    let node = self.effect(Op::Migrate, &[object]);
                    self.repeat_on_failure(node);
                    self.clobber(memory::LAYOUTS | memory::DEPARTURES);
                }
                // A built-in method's feedback mixes the arrays of all its callers.
                let of_caller =
                    self.receiver_shapes.get(&object).filter(|_| self.unit.function.has(FunctionFlags::BUILTIN));
                constant.or(of_caller.cloned()).filter(|_| seen.is_empty() || self.may_guess()).unwrap_or(seen)
            }
        };
        let is_usable = |shape: &Shape| {
            let is_supported = shape.kind() >= Kind::Object || matches!(shape.kind(), Kind::Latin1 | Kind::HeapNumber);
            is_supported && !shape.has(ShapeFlags::DEPRECATED)
        };
        Some((!shapes.is_empty() && shapes.iter().all(is_usable)).then_some(shapes))
    }

    /// Groups shapes by their access. `None` if any needs the inline cache.
    fn plan(&mut self, shapes: &[Shape], name: Name, store: Option<bool>) -> Option<SmallVec<[(Shapes, Step); 2]>> {
        let mut cases: SmallVec<[(Shapes, Step); 2]> = SmallVec::new();
        for &shape in shapes {
            let lookup = match store {
                _ if shape.has(ShapeFlags::DICTIONARY) => None,
                Some(is_definition) => self.isolate.store_access(shape, name, is_definition),
                None => self.isolate.load_access(shape, name),
            }?;
            let step = match lookup.access {
                Access::Field(index) => {
                    let Descriptor { details, value_shape, .. } = shape.descriptor(index);
                    Step::Field(
                        shape.location_of(details.field_index()),
                        details.representation(),
                        value_shape.filter(|_| store.is_some()),
                    )
                }
                Access::Slow | Access::Existing | Access::OwnAccessor(_) | Access::Cell(_) => return None,
                access => Step::Other(access),
            };
            self.depend(Dependency::Chain(lookup.validity));
            let is_object = |shape: Shape| shape.kind() >= Kind::Object;
            match cases.iter_mut().find(|case| case.1 == step && is_object(case.0[0]) && is_object(shape)) {
                Some(case) => case.0.push(shape),
                None => cases.push(([shape][..].into(), step)),
            }
        }
        Some(cases)
    }

    /// The value of a field that has never changed, in an object that is known.
    fn constant_field(&mut self, object: NodeId, name: Name) -> Option<NodeId> {
        let object = self.constant_value(object)?.cast::<cutaway_layout::Object>()?;
        let (shape, index) = (object.shape(), object.shape().find(name)?);
        let details = shape.descriptor(index).details;
        if details.storage() != Storage::Data || !details.is_constant() || shape.has(ShapeFlags::DEPRECATED) {
            return None;
        }
        self.depend(Dependency::Field(shape.owner_of(index)));
        let word = object.field(shape.location_of(details.field_index()));
        Some(match word.as_number().filter(|_| details.representation() == Representation::Double) {
            Some(number) => {
                self.depend(Dependency::Field(shape));
                self.number_constant(number)
            }
            None => self.constant(word),
        })
    }

    /// The getter of an own accessor that has never changed, in an object that is known.
    fn constant_getter(&mut self, object: NodeId, name: Name) -> Option<Value> {
        let known = self.constant_value(object)?.cast::<cutaway_layout::Object>()?;
        let (shape, index) = (known.shape(), known.shape().find(name)?);
        let details = shape.descriptor(index).details;
        if details.storage() != Storage::Accessor || !details.is_constant() || !is_stable(shape) {
            return None;
        }
        self.depend(Dependency::Field(shape.owner_of(index)));
        self.depend(Dependency::Stable(shape));
        let pair = AccessorPair::unchecked(known.field(shape.location_of(details.field_index())));
        Some(pair.getter()).filter(|getter| getter.is::<Closure>())
    }

    /// Reads a known dictionary's property from where it is now.
    fn load_known_entry(&mut self, object: NodeId, name: Name) -> Attempt {
        let known = self.constant_value(object)?.cast::<cutaway_layout::Object>().filter(|_| self.may_guess())?;
        let is_plain = known.shape().has(ShapeFlags::DICTIONARY) && known.kind() == Kind::Object;
        let table = known.store().cast::<Table>().filter(|_| is_plain)?;
        let entry = self.isolate.data_entry(table, name)?;
        let mut load = || {
            self.check_shapes(object, &[known.shape()])?;
            let store = self.load(object, cutaway_layout::Object::STORE, memory::EVERYTHING, Type::INTERNAL);
            for offset in [Table::MASK, entry + Table::ENTRY_KEY, entry + Table::ENTRY_EXTRA] {
                let word = self.load(store, offset, memory::EVERYTHING, Type::all());
                let expected = self.constant(table.slot(offset));
                let expected = self.tagged(expected);
                self.check(self.compare(word, cutaway_masm::Cond::Eq, expected))?;
            }
            Some(self.load(store, entry + Table::ENTRY_VALUE, memory::EVERYTHING, Type::VALUE))
        };
        Some(load())
    }

    fn holder_of(&mut self, object: NodeId, location: Location) -> NodeId {
        if location.is_out_of_line() {
            self.load(object, cutaway_layout::Object::STORE, memory::LAYOUTS, Type::INTERNAL)
        } else {
            object
        }
    }

    fn load_field(
        &mut self,
        object: NodeId,
        shapes: &[Shape],
        name: Name,
        location: Location,
        representation: Representation,
    ) -> NodeId {
        let (mut is_constant, mut value_shapes) = (true, Some(Shapes::new()));
        for (shape, index) in shapes.iter().filter_map(|&shape| Some((shape, shape.find(name)?))) {
            let Descriptor { details, value_shape, .. } = shape.descriptor(index);
            if details.is_constant() || representation != Representation::Tagged {
                self.depend(Dependency::Field(shape.owner_of(index)));
            }
            is_constant &= details.is_constant();
            value_shapes = value_shapes.zip(value_shape.filter(|&shape| is_stable(shape))).map(|(mut all, shape)| {
                all.extend((!all.contains(&shape)).then_some(shape));
                all
            });
        }
        let (holder, class) =
            (self.holder_of(object, location), if is_constant { memory::NEVER } else { class_of(name.word()) });
        // A constant's field is folded elsewhere, if it may be.
        let class = if self.constant_value(holder).is_some() { class | class_of(name.word()) } else { class };
        let kind = match representation {
            Representation::Double => {
                let boxed = self.load(holder, location.offset(), memory::LAYOUTS, Type::INTERNAL);
                return self.load_as(Rep::Float, boxed, HeapNumber::NUMBER, class, Type::NUMBER);
            }
            Representation::Smi => Type::SMI,
            Representation::HeapObject => Type::VALUE - Type::SMI,
            Representation::Tagged => Type::VALUE,
        };
        let value = self.load(holder, location.offset(), class, kind);
        if self.graph[value].op == Op::Load(Rep::Tagged, location.offset()) && self.known_shapes_here(value).is_none() {
            value_shapes.into_iter().for_each(|shapes| self.set_shapes(value, shapes, true));
        }
        value
    }

    pub(super) fn load_named(
        &mut self,
        object: NodeId,
        receiver: NodeId,
        name: Name,
        site: Site,
        is_keyed: bool,
    ) -> Option<NodeId> {
        if let Some(value) = self.constant_field(object, name) {
            return Some(value);
        }
        if let Some(getter) = self.constant_getter(object, name) {
            return self.call_constant(getter, receiver, &[]);
        }
        let feedback = self.site(site);
        let Some(cases) = self.shapes_for(object, feedback)?.and_then(|shapes| self.plan(&shapes, name, None)) else {
            if let Some(outcome) = self.load_known_entry(object, name) {
                return outcome;
            }
            let key = self.constant(name);
            let (stub, values) = match () {
                _ if is_keyed => (Stub::KeyedLoadIc, &[object, key][..]),
                _ if receiver != object => (Stub::LoadIcWithReceiver, &[object, key, receiver][..]),
                _ if feedback.weak() == feedback::MEGAMORPHIC => (Stub::LoadMegamorphic, &[object, key][..]),
                _ => (Stub::LoadIc, &[object, key][..]),
            };
            return Some(self.call_cache(stub, values, site));
        };
        if matches!(cases[0].0[0].kind(), Kind::Array | Kind::TypedArray) {
            self.receiver_shapes.insert(object, cases.iter().flat_map(|case| case.0.clone()).collect());
        }
        let is_method =
            |case: &(Shapes, Step)| matches!(case.1, Step::Other(Access::Constant(value)) if value.is::<Closure>());
        let (calls_apart, mut methods) =
            (cases.len() > 1 && cases.iter().all(is_method) && self.is_called_next(), Vec::new());
        let value = self.switch_on_shapes(object, &cases, |builder, shapes, &step| {
            let value = builder.load_step(object, receiver, shapes, name, step, site)?;
            if calls_apart {
                return builder.call_apart(value);
            }
            methods.extend(shapes.iter().filter(|_| cases.len() > 1).map(|&shape| (shape, value)));
            Some(value)
        })?;
        if matches!(self.graph[value].op, Op::Phi(_))
            && cases.len() > 1
            && methods.iter().all(|method| self.constant_value(method.1).is_some_and(Value::is::<Closure>))
        {
            self.methods.insert(value, (object, methods));
        }
        Some(value)
    }

    fn load_step(
        &mut self,
        object: NodeId,
        receiver: NodeId,
        shapes: &[Shape],
        name: Name,
        step: Step,
        site: Site,
    ) -> Option<NodeId> {
        let access = match step {
            Step::Field(location, representation, _) => {
                return Some(self.load_field(object, shapes, name, location, representation));
            }
            Step::Other(access) => access,
        };
        Some(match access {
            Access::Length(offset) if shapes[0].kind() == Kind::Latin1 => {
                self.load_length(object, offset, memory::NEVER)
            }
            Access::Length(offset) if shapes.iter().all(|shape| shape.elements_kind().is_fast()) => {
                self.load_length(object, offset, memory::LENGTHS)
            }
            Access::Length(offset) => self.load(object, offset, memory::LENGTHS, Type::NUMBER),
            Access::Constant(value) => self.constant(value),
            Access::PrototypeField(holder, location) => {
                let holder = self.constant(holder);
                let holder = self.holder_of(holder, location);
                self.load(holder, location.offset(), class_of(name.word()), Type::VALUE)
            }
            Access::TypedArrayLength(_) if object == receiver && self.may_guess() => {
                self.checked_typed_length(object)?
            }
            Access::Accessor(getter) | Access::TypedArrayLength(getter) => {
                return self.call_constant(getter, receiver, &[]);
            }
            Access::FunctionPrototype if self.constant_value(object).is_some() => {
                let prototype = self.function_prototype(Closure::unchecked(self.constant_value(object)?));
                self.constant(prototype)
            }
            _ => {
                let key = self.constant(name);
                self.call_cache(Stub::LoadIc, &[object, key], site)
            }
        })
    }

    /// Checks that a value may go in a field, and gives it in the form for that: a double for a box.
    pub(super) fn fit_field(&mut self, value: NodeId, field: Descriptor) -> Option<NodeId> {
        self.fit(value, field.details.representation(), field.value_shape)
    }

    fn fit(&mut self, value: NodeId, representation: Representation, value_shape: Option<Shape>) -> Option<NodeId> {
        match (representation, value_shape) {
            (Representation::Smi, _) => return self.smi(value),
            (Representation::Double, _) => return self.float(value),
            (Representation::HeapObject, Some(shape)) => self.check_shapes(value, &[shape])?,
            (Representation::HeapObject, None) => self.check_type(value, !Type::SMI)?,
            (Representation::Tagged, _) => {}
        }
        Some(value)
    }

    /// `generic` is the inline cache to fall back on.
    pub(super) fn store_named(
        &mut self,
        generic: Stub,
        object: NodeId,
        name: Name,
        value: NodeId,
        site: Site,
    ) -> Option<NodeId> {
        let is_definition = matches!(generic, Stub::DefineIc | Stub::KeyedDefineIc);
        let shapes = self.shapes_for(object, self.site(site))?.filter(|_| self.may_speculate());
        let Some(cases) = shapes.and_then(|shapes| self.plan(&shapes, name, Some(is_definition))) else {
            let key = self.constant(name);
            return Some(self.call_cache(generic, &[object, key, value], site));
        };
        let class = class_of(name.word());
        self.switch_on_shapes(object, &cases, |builder, shapes, &step| {
            match step {
                Step::Field(location, representation, value_shape) => {
                    let word = builder.fit(value, representation, value_shape)?;
                    let holder = builder.holder_of(object, location);
                    if representation == Representation::Double {
                        let boxed = builder.load(holder, location.offset(), memory::LAYOUTS, Type::INTERNAL);
                        builder.store_number(boxed, word, class);
                    } else {
                        builder.store(holder, location.offset(), word, class);
                    }
                }
                Step::Other(Access::Transition(target)) => builder.add_field(object, shapes, target, value, class)?,
                Step::Other(Access::Accessor(setter)) => _ = builder.call_constant(setter, object, &[value])?,
                Step::Other(_) => return builder.deoptimize(Reason::WrongShape),
            }
            Some(builder.constant(Value::UNDEFINED))
        })
    }

    fn add_field(
        &mut self,
        object: NodeId,
        sources: &[Shape],
        target: Shape,
        value: NodeId,
        class: memory::Class,
    ) -> Option<()> {
        let field = target.descriptor(u32::from(target.property_count()) - 1);
        let (location, mut word) = (target.location_of(field.details.field_index()), self.fit_field(value, field)?);
        self.depend(Dependency::Field(target));
        let is_boxed = field.details.representation() == Representation::Double;
        if is_boxed {
            word = self.create_box(word);
        }
        if location.is_out_of_line() && !self.grow_virtual_properties(object, location.offset()) {
            let object = self.tagged(object);
            self.effect(Op::EnsureProperties(location.offset()), &[object]);
            self.note_store(
                Op::Load(Rep::Tagged, cutaway_layout::Object::STORE),
                [object, DEAD],
                None,
                memory::LAYOUTS,
            );
        }
        let holder = self.holder_of(object, location);
        self.store(holder, location.offset(), word, if is_boxed { memory::LAYOUTS } else { class });
        self.store_shape(object, sources, target);
        Some(())
    }
}
