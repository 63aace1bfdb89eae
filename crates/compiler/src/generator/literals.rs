//! Array, object and template literals.

use cutaway_syntax::ast::{Key, Method, Property};
use smallvec::SmallVec;

use super::emit::string_literal;
use super::inspect::{is_primitive, is_spread};
use super::*;

/// The most that `CreateArray` and `CreateObject` take.
const MAX_ELEMENTS: usize = 32;
const MAX_PROPERTIES: usize = 64;

/// An evaluated property key.
#[derive(Clone, Copy)]
pub(super) enum PropertyKey {
    Name(Name),
    Register(Reg),
}

impl PropertyKey {
    pub fn argument(self) -> Argument {
        match self {
            PropertyKey::Name(name) => Argument::Name(name),
            PropertyKey::Register(register) => Argument::Register(register),
        }
    }
}

impl<'a> Generator<'a, '_> {
    fn literal_of(&self, expression: Expr) -> Option<Literal> {
        Some(match expression.kind {
            E::Null => Literal::Null,
            E::Boolean(value) => Literal::Boolean(value),
            E::Number(number) => Literal::Number(number),
            E::String(name) => string_literal(self.names.text(name)),
            E::Elision => Literal::Hole,
            _ => return None,
        })
    }

    pub(super) fn array_literal(&mut self, elements: &[Expr<'a>]) {
        let is_constant =
            |element: &Expr| matches!(element.kind, E::Null | E::Boolean(_) | E::Number(_) | E::String(_) | E::Elision);
        let is_elision = |element: &Expr| matches!(element.kind, E::Elision);
        let (head, tail) = elements.split_at(elements.iter().position(is_spread).unwrap_or(elements.len()));
        let is_from_registers = head.is_empty()
            || head.len() <= MAX_ELEMENTS && !head.iter().any(is_elision) && !head.iter().all(is_constant);
        if is_from_registers {
            self.with_temporaries(|this| {
                let (elements, site) = (this.operand_list(head), this.site());
                this.emit(I::CreateArray { elements, site });
            });
        } else {
            // Zero holds the place of a computed element without widening the array's kind.
            let literals = head.iter().map(|element| self.literal_of(element).unwrap_or(Literal::Number(0.0)));
            let (literals, site) = (self.list_constant(literals.collect()), self.site());
            self.emit(I::CreateArrayLiteral { literals, site });
        }
        if tail.is_empty() && (is_from_registers || head.iter().all(is_constant)) {
            return;
        }
        let (array, index) = (self.spill(), self.register());
        for (position, element) in head.iter().enumerate() {
            if !is_from_registers && !is_constant(element) {
                self.load_number(position as f64);
                self.store(index);
                self.value(element);
                self.define_keyed(array, index);
            }
        }
        if !tail.is_empty() {
            self.load_number(head.len() as f64);
            self.store(index);
        }
        for element in tail {
            match element.kind {
                E::Spread(iterable) => self.with_temporaries(|this| {
                    let source = this.temporary(iterable);
                    this.append_spread(source, [array, index], iterable.position);
                }),
                E::Elision => {
                    self.increment(index);
                    self.set_named(array, Name::LENGTH);
                }
                _ => {
                    self.value(element);
                    self.define_keyed(array, index);
                    self.increment(index);
                }
            }
        }
        self.load(array);
    }

    pub(super) fn create_object(&mut self, keys: &[Name], values: RegList) {
        let (keys, site) = (self.names_constant(keys), self.site());
        self.emit(I::CreateObject { keys, values, site });
    }

    pub(super) fn object_literal(&mut self, properties: &[Property<'a>], position: u32) {
        let mut keys = SmallVec::<[Name; 8]>::new();
        self.with_temporaries(|this| {
            let first = Reg::local(this.code.registers_in_use);
            for property in properties.iter().take(MAX_PROPERTIES) {
                let is_new = |name| this.is_plain_name(name) && !keys.contains(&name);
                match *property {
                    Property::Value(Key::Name(name), value) if is_new(name) => {
                        keys.push(name);
                        if !value.is_anonymous_definition() {
                            this.temporary(value);
                            continue;
                        }
                        this.named_value(value, Naming::Key(PropertyKey::Name(name)));
                    }
                    Property::Method(Key::Name(name), method) if is_new(name) && this.is_plain_method(method) => {
                        keys.push(name);
                        this.method(method, PropertyKey::Name(name), None);
                    }
                    _ => break,
                }
                this.spill();
            }
            let values = if keys.is_empty() { RegList::EMPTY } else { RegList { first, count: keys.len() as u32 } };
            this.at(position);
            this.create_object(&keys, values);
        });
        if keys.len() < properties.len() {
            let object = self.spill();
            for property in &properties[keys.len()..] {
                self.with_temporaries(|this| this.add_property(object, *property));
            }
            self.load(object);
        }
    }

    /// Whether a method can be made before its object, and stored like any value.
    fn is_plain_method(&self, method: Method) -> bool {
        method.function.header.kind == FunctionKind::Method && self.scopes[method.home_scope].slot_count == 0
    }

    fn add_property(&mut self, object: Reg, property: Property<'a>) {
        let update = |this: &mut Self, entry, value: Expr<'a>| {
            this.value(value);
            this.at(value.position);
            this.call_runtime(entry, &[Argument::Register(object), Argument::Accumulator]);
        };
        match property {
            Property::Prototype(value) => update(self, Runtime::SetLiteralPrototype, value),
            Property::Spread(value) => update(self, Runtime::CopyDataProperties, value),
            Property::Value(key, value) => {
                let key = self.property_key(key);
                self.named_value(value, Naming::Key(key));
                self.define_own(object, key);
            }
            Property::Method(key, method) => {
                let key = self.property_key(key);
                self.method(method, key, Some(object));
                match method.function.header.kind {
                    FunctionKind::Method => self.define_own(object, key),
                    kind => self.define_accessor(object, key, kind, true),
                }
            }
        }
    }

    pub(super) fn property_key(&mut self, key: Key<'a>) -> PropertyKey {
        match key {
            Key::Name(name) => return PropertyKey::Name(name),
            Key::Private(name) => self.load_static(name, false),
            Key::Computed(expression) => {
                self.value(expression);
                if !is_primitive(expression) {
                    self.at(expression.position);
                    self.emit(I::ToName);
                }
            }
        }
        PropertyKey::Register(self.spill())
    }

    /// Defines a data property whose value is the accumulator.
    pub(super) fn define_own(&mut self, object: Reg, key: PropertyKey) {
        match key {
            PropertyKey::Register(key) => self.define_keyed(object, key),
            PropertyKey::Name(name) if self.is_plain_name(name) => {
                let (name, site) = (self.name_constant(name), self.site());
                self.emit(I::DefineNamedOwnProperty { object, name, site });
            }
            PropertyKey::Name(name) => {
                let key = self.register();
                self.keeping(true, |this| {
                    this.load_name(name);
                    this.store(key);
                });
                self.define_keyed(object, key);
            }
        }
    }

    pub(super) fn define_accessor(&mut self, object: Reg, key: PropertyKey, kind: FunctionKind, is_enumerable: bool) {
        let entry = if kind == FunctionKind::Getter { Runtime::DefineGetter } else { Runtime::DefineSetter };
        let arguments =
            [Argument::Register(object), key.argument(), Argument::Accumulator, Argument::Boolean(is_enumerable)];
        self.call_runtime(entry, &arguments);
    }

    pub(super) fn template(&mut self, head: Name, spans: &[(Expr<'a>, Name)]) {
        let mut has_text = head != Name::EMPTY || spans.is_empty();
        if has_text {
            self.load_name(head);
        }
        let append = |this: &mut Self, has_text: bool, load: &dyn Fn(&mut Self)| {
            this.with_temporaries(|this| {
                let left = has_text.then(|| this.spill());
                load(this);
                if let Some(left) = left {
                    let site = this.site();
                    this.emit(I::Add { left, site });
                }
            });
        };
        for &(expression, text) in spans {
            append(self, has_text, &|this| {
                this.value(expression);
                this.at(expression.position);
                this.emit(I::ToString);
            });
            has_text = true;
            if text != Name::EMPTY {
                append(self, true, &|this| this.load_name(text));
            }
        }
    }

    pub(super) fn template_object(&mut self, pieces: &[(Option<Name>, Name)], position: u32) {
        let text = |name| string_literal(self.names.text(name));
        let cooked = pieces.iter().map(|piece| piece.0.map_or(Literal::Undefined, text)).collect();
        let raw = pieces.iter().map(|piece| text(piece.1)).collect();
        let [cooked, raw] = [cooked, raw].map(|list| Argument::Constant(self.list_constant(list)));
        let arguments = [Argument::Register(Reg::CLOSURE), Argument::Number(position), cooked, raw];
        self.call_runtime(Runtime::GetTemplateObject, &arguments);
    }
}
