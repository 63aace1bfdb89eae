//! Keyed loads: finding the elements of arrays, typed arrays and strings.

use cutaway_layout::feedback::keyed;
use cutaway_masm::{self as masm, Cond};

use super::facts::Answer;
use super::memory::Shapes;
use super::*;

/// What shapes must have in common to share the code for an element.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Family {
    /// For fast elements, the least that covers all the shapes. `None` for a string.
    pub kind: ElementsKind,
    pub is_array: bool,
    location: Location,
}

impl Family {
    fn of(shape: Shape) -> Option<Family> {
        let kind = shape.elements_kind();
        let location = if kind.is_fast() { shape.elements_location() } else { Location::in_object(0) };
        shape.has_plain_elements().then_some(Family { kind, is_array: shape.kind() == Kind::Array, location })
    }
}

/// Loads of Smis and of other tagged elements are the same code; stores are not.
pub(super) fn group_by_family(shapes: &[Shape], is_store: bool) -> Option<Vec<(Shapes, Family)>> {
    let mut cases: Vec<(Shapes, Family)> = Vec::new();
    for &shape in shapes {
        let own = Family::of(shape)?;
        let shares_code = |other: Family| match own.kind.is_fast() && other.kind.is_fast() {
            true => {
                own.kind.is_double() == other.kind.is_double()
                    && (!is_store || own.kind.is_smi() == other.kind.is_smi())
            }
            false => own.kind == other.kind,
        };
        match cases
            .iter_mut()
            .find(|(_, other)| shares_code(*other) && (own.is_array, own.location) == (other.is_array, other.location))
        {
            Some((shapes, family)) => {
                shapes.push(shape);
                family.kind = if own.kind.is_fast() { family.kind.union(own.kind) } else { own.kind };
            }
            None => cases.push(([shape][..].into(), own)),
        }
    }
    Some(cases)
}

impl Builder<'_> {
    /// A constant key that is no index.
    pub(super) fn constant_name(&self, key: NodeId) -> Option<Name> {
        let is_index =
            |name: &Name| name.as_string().is_some_and(|text| text.hash_field() & JsString::MAY_BE_NUMERIC != 0);
        self.constant_value(key).and_then(Value::cast::<Name>).filter(|name| !is_index(name))
    }

    /// The one name that a keyed access has used, checked.
    pub(super) fn key_as_name(&mut self, key: NodeId, site: SiteRef) -> Option<Option<Name>> {
        if let Some(name) = self.constant_name(key) {
            return Some(Some(name));
        }
        let seen =
            site.next().weak().cast::<Name>().filter(|_| site.next().flags() == keyed::NAMED && self.may_guess());
        seen.map_or(Some(None), |name| self.check_value(key, name).map(|_| Some(name)))
    }

    /// The shapes for an access to an element, if the site has done nothing else.
    pub(super) fn element_shapes(&mut self, object: NodeId, site: SiteRef) -> Option<Option<Shapes>> {
        let mut flags = if site.is_cold() { 0 } else { site.next().flags() };
        if flags == 0 && self.request.is_thorough && self.constant_value(object).is_some_and(Value::is::<View>) {
            flags = keyed::ELEMENT;
        }
        self.require_feedback(flags != 0)?;
        if flags & (keyed::ELEMENT | keyed::NAMED | keyed::SLOW) != keyed::ELEMENT || !self.may_speculate() {
            return Some(None);
        }
        self.shapes_for(object, site)
    }

    /// -0 is the index 0.
    pub(super) fn index(&mut self, key: NodeId) -> Option<NodeId> {
        let number = self.original(key);
        if self.graph[number].rep() == Rep::Float && self.info(number).range.is_none() {
            return Some(self.guarded(Op::FloatToInt { keeps_sign: false }, &[number], Range::INT32));
        }
        self.small_int(key)
    }

    pub(super) fn may_be_out_of_bounds(&self, site: SiteRef) -> bool {
        site.next().flags() & keyed::OUT_OF_BOUNDS != 0 || self.failures() > 0
    }

    /// Zero if the buffer is detached.
    pub(super) fn typed_length(&mut self, view: NodeId) -> NodeId {
        let length = match self.constant_value(view) {
            Some(view) => self.int_constant(View::unchecked(view).fast_length() as i32),
            None => self.load_as(Rep::Int, view, View::FAST_LENGTH, memory::NEVER, Range::LENGTH),
        };
        if self.protector(Protector::NoDetachedBuffer) {
            return length;
        }
        let buffer = self.load(view, View::BUFFER, memory::NEVER, Type::OTHER_OBJECT);
        let flags = self.load_as(Rep::Int, buffer, ArrayBuffer::FLAGS, memory::SLOTS, Range::NATURAL);
        let [zero, mask] = [0, ArrayBuffer::DETACHED as i32].map(|number| self.int_constant(number));
        let is_detached = self.wrapping(masm::Op::And, flags, mask);
        self.pure(Op::Select(Cond::Eq), &[is_detached, zero, length, zero], Range::LENGTH)
    }

    /// A view with no fast length may be resizable.
    pub(super) fn checked_typed_length(&mut self, view: NodeId) -> Option<NodeId> {
        let (length, zero) = (self.typed_length(view), self.int_constant(0));
        self.check(self.compare(length, Cond::Ne, zero)).map(|()| length)
    }

    pub(super) fn typed_data(&mut self, view: NodeId) -> NodeId {
        match self.constant_value(view) {
            Some(view) => self.pure(Op::Address(View::unchecked(view).data()), &[], Type::INTERNAL),
            None => self.load_as(Rep::Raw, view, View::DATA, memory::NEVER, Type::INTERNAL),
        }
    }

    pub(super) fn element_store(&mut self, object: NodeId, family: Family) -> NodeId {
        let holder = match family.location.is_out_of_line() {
            true => self.load(object, cutaway_layout::Object::STORE, memory::LAYOUTS, Type::INTERNAL),
            false => object,
        };
        self.load(holder, family.location.offset(), memory::STORES, Type::INTERNAL)
    }

    pub(super) fn capacity(&mut self, store: NodeId) -> NodeId {
        self.load_length(store, Sequence::COUNT, memory::STORES)
    }

    /// The index from which there are no elements.
    pub(super) fn element_limit(&mut self, object: NodeId, family: Family) -> NodeId {
        match family.kind {
            ElementsKind::None => self.load_length(object, JsString::COUNT, memory::NEVER),
            kind if kind.is_typed() => self.typed_length(object),
            _ if family.is_array => self.load_length(object, Array::LENGTH_VALUE, memory::LENGTHS),
            _ => {
                let store = self.element_store(object, family);
                self.capacity(store)
            }
        }
    }

    /// The offset of an element of a virtual store.
    pub(super) fn virtual_element(&self, store: NodeId, index: NodeId) -> Option<u32> {
        let (layout, contents) = self.virtual_contents(self.resolve(store))?;
        let position = usize::try_from(self.constant_int(index)?).ok()? + 2;
        (position < contents.len()).then(|| layout.offset_of(position))
    }

    pub(super) fn elements_address(&mut self, store: NodeId) -> NodeId {
        let store = self.tagged(store);
        self.pure(Op::ElementsAddress, &[store], Type::INTERNAL)
    }

    /// Loads of one width share what is known.
    pub(super) fn element_load(kind: ElementsKind) -> Op {
        Op::LoadElement(if kind.is_double() { ElementsKind::PackedDouble } else { ElementsKind::Packed })
    }

    /// An element at an index within the limit, and whether it is there.
    pub(super) fn read_fast(&mut self, object: NodeId, family: Family, index: NodeId) -> (NodeId, Answer) {
        let (store, kind) = (self.element_store(object, family), family.kind);
        let known = self.virtual_element(store, index).filter(|_| !(kind.is_double() && kind.is_holey()));
        let value = known.and_then(|offset| self.virtual_part(self.resolve(store), offset)).unwrap_or_else(|| {
            let address = self.elements_address(store);
            self.read(
                Self::element_load(kind),
                &[address, index],
                memory::ELEMENTS,
                if kind.is_double() { Type::NUMBER } else { Type::VALUE | Type::HOLE },
            )
        });
        if !kind.is_double() {
            let present = if kind.is_smi() { Type::SMI } else { Type::VALUE };
            self.learn(value, if kind.is_holey() { present | Type::HOLE } else { present });
            return (value, !self.is(value, Type::HOLE));
        }
        if !kind.is_holey() {
            return (value, Answer::Known(true));
        }
        let address = self.elements_address(store);
        (value, !self.ask(Condition::DoubleHole, &[address, index]))
    }

    pub(super) fn code_unit(&mut self, string: NodeId, index: NodeId) -> NodeId {
        self.pure(Op::CodeUnit, &[string, index], Range::new(0, 0xffff))
    }

    pub(super) fn character_string(&mut self, unit: NodeId) -> NodeId {
        self.pure(Op::CharacterString, &[unit], Type::STRING)
    }

    /// Takes an address, an index and the view.
    pub(super) fn read_typed(&mut self, kind: ElementsKind, inputs: [NodeId; 3]) -> NodeId {
        use ElementsKind::*;
        let info: Info = match kind {
            Float32 | Float64 => Type::NUMBER.into(),
            Int32 | Uint32 => Range::INT32.into(),
            Int8 | Int16 => {
                Range::new(-1 << (7 + 8 * kind.size_shift()), (1 << (7 + 8 * kind.size_shift())) - 1).into()
            }
            _ => Range::new(0, (1 << (8 + 8 * kind.size_shift())) - 1).into(),
        };
        let value = self.read(Op::LoadElement(kind), &inputs, memory::TYPED_ELEMENTS, info);
        if kind == Uint32 { self.unsigned(value) } else { value }
    }

    /// What an index with no element gives, when that is `undefined`. A view with no fast length may be resizable.
    pub(super) fn absent_element(&mut self, family: Family, index: NodeId, limit: NodeId) -> Option<NodeId> {
        let zero = self.int_constant(0);
        self.check(if family.kind.is_typed() {
            self.compare(limit, Cond::Ne, zero)
        } else {
            self.compare(index, Cond::Ge, zero)
        })?;
        Some(self.constant(Value::UNDEFINED))
    }

    pub(super) fn load_element(
        &mut self,
        object: NodeId,
        family: Family,
        index: NodeId,
        allows_absent: bool,
    ) -> Option<NodeId> {
        let limit = self.element_limit(object, family);
        let unless_absent =
            |builder: &mut Self, is_there: Answer, load: &mut dyn FnMut(&mut Self) -> Option<NodeId>| {
                match allows_absent {
                    true => builder.choose(is_there, load, |builder| builder.absent_element(family, index, limit)),
                    false => builder.check(is_there).and_then(|()| load(builder)),
                }
            };
        unless_absent(self, self.compare(index, Cond::Below, limit), &mut |builder| match family.kind {
            ElementsKind::None => {
                let unit = builder.code_unit(object, index);
                Some(builder.character_string(unit))
            }
            kind if kind.is_typed() => {
                let data = builder.typed_data(object);
                Some(builder.read_typed(kind, [data, index, object]))
            }
            _ => {
                let (value, is_there) = builder.read_fast(object, family, index);
                unless_absent(builder, is_there, &mut |_| Some(value))
            }
        })
    }

    pub(super) fn load_keyed(&mut self, object: NodeId, key: NodeId, site: Site) -> Option<NodeId> {
        if let Some(listed) = self.listed_key(object, key) {
            return self.load_listed(listed, key, site);
        }
        let feedback = self.site(site);
        if let Some(name) = self.key_as_name(key, feedback)? {
            return self.load_named(object, object, name, site, true);
        }
        let allows_absent = self.may_be_out_of_bounds(feedback);
        let cases = self.element_shapes(object, feedback)?.and_then(|shapes| group_by_family(&shapes, false));
        let needs_protector =
            |cases: &Vec<(Shapes, Family)>| allows_absent && cases.iter().any(|case| !case.1.kind.is_typed());
        let Some(cases) =
            cases.filter(|cases| !needs_protector(cases) || self.protector(Protector::NoPrototypeElements))
        else {
            return Some(self.call_cache(Stub::KeyedLoadIc, &[object, key], site));
        };
        let index = self.index(key)?;
        self.switch_on_shapes(object, &cases, |builder, _, &family| {
            builder.load_element(object, family, index, allows_absent)
        })
    }

    /// `key in object`, where the object's shapes are known or the next keyed load of it has seen them.
    pub(super) fn has_property(&mut self, key: NodeId, object: NodeId, own_site: Site) -> Option<NodeId> {
        if let Some(outcome) = self.has_name(object, key, self.site(own_site).weak().cast(), false) {
            return outcome;
        }
        let later = self.unit.analysis.instructions[self.unit.index..].iter().take(8);
        let site = later
            .filter_map(|decoded| {
                if let Instruction::GetKeyedProperty { site, .. } = decoded.instruction { Some(site) } else { None }
            })
            .next();
        let site = site.map(|site| self.site(site)).filter(|site| site.weak() != feedback::UNINITIALIZED);
        let shapes = match site.filter(|_| self.natural_rep(key) == Rep::Int && self.may_guess()) {
            Some(site) => self
                .shapes_for(object, site)?
                .filter(|shapes| shapes.iter().all(|shape| shape.elements_kind().is_fast())),
            None => None,
        };
        let Some(cases) = shapes
            .and_then(|shapes| group_by_family(&shapes, false))
            .filter(|_| self.protector(Protector::NoPrototypeElements))
        else {
            return Some(self.call_with(
                Target::Stub(Stub::HasProperty),
                &[key, object],
                Some(own_site),
                memory::EVERYTHING,
                Type::BOOLEAN,
            ));
        };
        let index = self.index(key)?;
        self.switch_on_shapes(object, &cases, |builder, _, &family| {
            let limit = builder.element_limit(object, family);
            builder.check(builder.compare(index, Cond::Below, limit))?;
            let is_there = builder.read_fast(object, family, index).1;
            Some(builder.boolean(is_there))
        })
    }
}
