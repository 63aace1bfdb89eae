//! Inline caches: what happens when generated code finds no handler, and what the site then remembers.

mod access;
mod keyed;
mod literals;
mod private;

pub(crate) use access::Use;
use cutaway_layout::feedback::{self, Access, Action, Handler, Lookup, SiteRef};
use cutaway_layout::*;

use crate::inside::record::CacheSnapshot;
use crate::object::Origin;
use crate::{Js, Key, Vm};

pub(crate) fn clear_megamorphic_caches() {
    for cache in [isolate::LOAD_CACHE, isolate::STORE_CACHE] {
        // Reading first leaves untouched pages uncommitted.
        let entries = (0..isolate::CACHE_ENTRIES as i32).map(|index| cache + index * 16);
        entries.filter(|&entry| isolate::get::<u32>(entry) != 0).for_each(|entry| isolate::set(entry, 0u32));
    }
}

/// The shape under which caches file a value. All strings count as one, and a Smi as a heap number.
fn cache_shape(value: Value) -> Shape {
    match value {
        _ if value.is_smi() => Shape::of(Kind::HeapNumber),
        _ if value.is_string() => Shape::of(Kind::Latin1),
        _ => value.shape(),
    }
}

pub(crate) fn is_megamorphic(site: SiteRef) -> bool {
    site.is_cold() || site.weak() == feedback::MEGAMORPHIC
}

impl Vm {
    /// Migrates an object, and gives the shape to file it under.
    fn current_shape(&mut self, value: Value) -> Shape {
        if let Some(object) = value.cast::<Object>() {
            self.migrate(object);
        }
        cache_shape(value)
    }

    /// The same, for the target of an access that has missed.
    fn missed_shape(&mut self, site: SiteRef, target: Value, key: Key) -> Shape {
        let shape = self.current_shape(target);
        self.record(|recorder, vm| recorder.miss(vm, site, target, shape, key));
        shape
    }

    /// Files a handler under a shape. False if the site has seen too many shapes.
    fn remember(&mut self, site: SiteRef, shape: Shape, handler: Value, limit: u32) -> bool {
        if is_megamorphic(site) {
            return false;
        }
        if site.entries().any(|entry| entry == (shape, handler)) {
            return true;
        }
        let others = || site.entries().filter(|entry| entry.0 != shape && !entry.0.has(ShapeFlags::DEPRECATED));
        match others().count() as u32 {
            0 => site.set(shape.value(), handler),
            count if count >= limit => {
                site.set(feedback::MEGAMORPHIC, Value::ZERO);
                self.record(|recorder, _| recorder.overflow(site));
            }
            count => {
                let list = self.allocate_sequence::<WeakPairs>(count + 1);
                let pairs = others().chain([(shape, handler)]);
                (0..).zip(pairs).for_each(|(index, (shape, handler))| list.set_pair(index, shape.value(), handler));
                site.set(feedback::POLYMORPHIC, list.value());
            }
        }
        !is_megamorphic(site)
    }

    fn cache_named(&mut self, site: SiteRef, target: Value, shape: Shape, name: Name, purpose: Use) {
        if shape.has(ShapeFlags::DEPRECATED) {
            return;
        }
        let lookup = match purpose {
            _ if shape.kind() == Kind::Global => self.global_access(Object::unchecked(target), name, purpose),
            Use::Load => self.load_access(shape, name),
            _ => self.store_access(shape, name, purpose),
        };
        let handler = match lookup {
            Some(lookup) if lookup.access != Access::Slow || !(name.is_private() || purpose == Use::Define) => {
                self.handler_for(shape, lookup, purpose)
            }
            _ => Action::Miss.smi(),
        };
        if shape.kind() >= Kind::Object {
            shape.add_flags(ShapeFlags::OBSERVED);
        }
        // What a primitive inherits depends on the realm, which the shared cache does not know.
        let may_share = shape.kind() >= Kind::Object || self.realm_count == 1;
        let before = self.options.trace_ic.then(|| CacheSnapshot::of(site, shape));
        if !self.remember(site, shape, handler, feedback::MAX_POLYMORPHISM) && may_share {
            let cache = if purpose == Use::Load { isolate::LOAD_CACHE } else { isolate::STORE_CACHE };
            let key = name.word() + if purpose == Use::Define { isolate::DEFINITION_MARK } else { 0 };
            isolate::set(cache + isolate::cache_offset(shape.word(), key) as i32, [shape.word(), key, handler.word()]);
        }
        if let Some(before) = before {
            self.record(|recorder, vm| recorder.trace_cache(vm, site, before, shape, Some((name, purpose))));
        }
    }

    fn handler_for(&mut self, shape: Shape, lookup: Lookup, purpose: Use) -> Value {
        let field = |owner: Shape, index: u32| {
            let Descriptor { details, value_shape, .. } = owner.descriptor(index);
            let is_checked = purpose != Use::Load || details.representation() == Representation::Double;
            let representation = if is_checked { details.representation() } else { Representation::Tagged };
            let operand = value_shape.filter(|_| purpose != Use::Load).map(Shape::value);
            (Action::Field.at(owner.location_of(details.field_index()), representation), operand)
        };
        let tagged = |action: Action, location: Location| action.at(location, Representation::Tagged);
        let mut target = None;
        let (action, operand) = match lookup.access {
            Access::Field(index) => field(shape, index),
            Access::Transition(next) => {
                target = Some(next);
                field(next, shape.property_count().into())
            }
            Access::Length(offset) => (tagged(Action::Field, Location::in_object(offset)), None),
            Access::Constant(value) => (Action::Constant.smi(), Some(value)),
            Access::PrototypeField(holder, location) => (tagged(Action::Field, location), Some(holder.value())),
            Access::Accessor(function) => (Action::Accessor.smi(), Some(function)),
            Access::OwnAccessor(location) => (tagged(Action::OwnAccessor, location), None),
            Access::FunctionPrototype => (Action::FunctionPrototype.smi(), None),
            Access::TypedArrayLength(getter) => (Action::TypedArrayLength.smi(), Some(getter)),
            Access::Cell(cell) => (Action::Cell.smi(), Some(cell.value())),
            Access::Existing => (Action::Slow.smi(), None),
            Access::Slow => return Action::Slow.smi(),
        };
        let looks_in_dictionary = shape.has(ShapeFlags::DICTIONARY) && shape.kind() != Kind::Global;
        let action =
            Value::from_word(action.word() | if looks_in_dictionary { Action::OWN_DICTIONARY as u32 } else { 0 });
        if operand.is_none() && target.is_none() {
            return action;
        }
        let handler: Handler = self.allocate_fixed(Kind::Handler, 0);
        handler.set_action(action);
        handler.set_validity(lookup.validity);
        handler.set_operand(operand.unwrap_or(Value::ZERO));
        handler.set_target(target);
        handler.value()
    }

    pub(crate) fn load_miss(&mut self, target: Value, name: Name, site: SiteRef, receiver: Value) -> Js<Value> {
        // `undefined` and `null` have the shape of booleans.
        if target.kind() != Kind::Oddball {
            let shape = self.missed_shape(site, target, name.into());
            self.cache_named(site, target, shape, name, Use::Load);
        } else if !target.is_nullish() {
            self.remember(site, Shape::of(Kind::Oddball), Action::Slow.smi(), feedback::MAX_POLYMORPHISM);
        }
        self.load_slow(target, name, receiver)
    }

    pub(crate) fn load_slow(&mut self, target: Value, name: Name, receiver: Value) -> Js<Value> {
        match target.cast::<Object>() {
            Some(object) => self.get_with_receiver(object, name.into(), receiver),
            None => self.get_value(target, name),
        }
    }

    fn is_running_strict_code(&self) -> bool {
        self.innermost_activation().is_none_or(|frame| frame.function.has(FunctionFlags::STRICT))
    }

    pub(crate) fn store_slow(&mut self, target: Value, key: Key, value: Value, origin: Origin) -> Js<()> {
        if let (Key::Name(names::LENGTH), Some(array), Some(length @ 0..)) =
            (key, target.cast::<Array>(), value.as_smi())
            && array.shape().elements_kind().is_fast()
            && !array.shape().has(ShapeFlags::GUARDED_ELEMENTS)
        {
            return self.set_array_length(array, length as u32).map(drop);
        }
        if self.try_assign(target, key, value, origin)? || !self.is_running_strict_code() {
            return Ok(());
        }
        self.refused_assignment(target, key)
    }

    /// The store comes first, since it makes the transition or loosens the field that the handler needs.
    pub(crate) fn store_miss(
        &mut self,
        target: Value,
        name: Name,
        site: SiteRef,
        value: Value,
        purpose: Use,
    ) -> Js<()> {
        let shape = self.missed_shape(site, target, name.into());
        self.store_any(target, name.into(), value, purpose, Origin::Literal)?;
        self.cache_store(site, target, shape, name, purpose);
        Ok(())
    }

    fn cache_store(&mut self, site: SiteRef, target: Value, shape: Shape, name: Name, purpose: Use) {
        if let Some(shape) = self.updated_shape(shape) {
            self.cache_named(site, target, shape, name, purpose);
        }
    }

    fn store_any(&mut self, target: Value, key: Key, value: Value, purpose: Use, origin: Origin) -> Js<()> {
        match (key, purpose) {
            (Key::Name(name), _) if name.is_private() => self.store_private(target, name, value, purpose),
            (_, Use::Define) => self.create_data_property(Object::unchecked(target), key, value),
            _ => self.store_slow(target, key, value, origin),
        }
    }

    pub(crate) fn load_global_miss(&mut self, name: Name, is_inside_typeof: bool, site: SiteRef) -> Js<Value> {
        let cell = self.global_cell(name).map(|found| found.0.value());
        site.set(cell.unwrap_or(feedback::MEGAMORPHIC), Value::ZERO);
        match self.load_global(name)? {
            Some(value) => Ok(value),
            None if is_inside_typeof => Ok(Value::UNDEFINED),
            None => self.reference_error(format_args!("{name} is not defined")),
        }
    }

    pub(crate) fn store_global_miss(&mut self, name: Name, value: Value, site: SiteRef) -> Js<()> {
        match self.global_cell(name) {
            Some((cell, true)) if !cell.content().is_hole() => self.store_cell(cell, value),
            _ => self.store_global(name, value, self.is_running_strict_code())?,
        }
        let cell = self.global_cell(name).filter(|found| found.1).map(|found| found.0.value());
        site.set(cell.unwrap_or(feedback::MEGAMORPHIC), Value::ZERO);
        Ok(())
    }

    /// A site remembers one closure, then one function, and then gives up.
    pub(crate) fn record_call(&mut self, callee: Value, site: SiteRef) {
        let shared = |value: Value| value.cast::<Closure>().map(Closure::shared);
        let seen = match site.weak() {
            feedback::UNINITIALIZED | feedback::CLEARED if callee.is::<Closure>() => callee,
            old => shared(old)
                .filter(|&old| Some(old) == shared(callee))
                .map_or(feedback::MEGAMORPHIC, SharedFunction::value),
        };
        site.set(seen, site.strong());
    }

    pub(crate) fn instance_of_at(&mut self, value: Value, constructor: Value, site: SiteRef) -> Js<bool> {
        let is_first =
            matches!(site.weak(), feedback::UNINITIALIZED | feedback::CLEARED) && constructor.is::<Closure>();
        site.set(if is_first || site.weak() == constructor { constructor } else { feedback::MEGAMORPHIC }, Value::ZERO);
        if constructor.is::<Closure>() && !constructor.shape().has(ShapeFlags::DICTIONARY) {
            let shape = self.current_shape(constructor);
            self.cache_named(SiteRef::COLD, constructor, shape, names::SYMBOL_HAS_INSTANCE, Use::Load);
        }
        self.instance_of(value, constructor)
    }
}
