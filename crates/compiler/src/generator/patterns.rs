//! Destructuring.

use cutaway_syntax::ast::{Key, Property};

use super::emit::{IF_NOT_UNDEFINED, IF_NULLISH, IF_TRUE};
use super::inspect::split_default;
use super::iteration::Iterator;
use super::literals::PropertyKey;
use super::*;

impl<'a> Generator<'a, '_> {
    /// Writes what `load` gives to a target or a pattern, which may have a default. A target is evaluated first.
    pub(super) fn write_element(&mut self, element: Expr<'a>, write: Write, load: impl FnOnce(&mut Self)) {
        let (target, default) = split_default(element);
        self.with_temporaries(|this| {
            let place = (!target.is_pattern()).then(|| this.place(target, write, default));
            this.with_temporaries(load);
            if let Some(default) = default {
                this.unless(IF_NOT_UNDEFINED, |this| this.named_value(default, this.naming_for(target)));
            }
            match place {
                Some(place) => this.store_place(place, false),
                None => {
                    let source = this.spill();
                    this.destructure(target, source, write, target.position);
                }
            }
        });
    }

    /// The same for a value in a register that `element` does not assign to.
    pub(super) fn write_register(&mut self, element: Expr<'a>, write: Write, source: Reg) {
        match self.target_register(element, write) {
            Some(target) => self.copy(source, target),
            None if element.is_pattern() => self.destructure(element, source, write, element.position),
            None => self.write_element(element, write, |this| this.load(source)),
        }
    }

    /// `position` is where a value that cannot be taken apart is reported.
    pub(super) fn destructure(&mut self, pattern: Expr<'a>, source: Reg, write: Write, position: u32) {
        if self.has_failed(position) {
            return;
        }
        self.with_temporaries(|this| {
            this.load(source);
            match pattern.kind {
                E::Array { elements, .. } => this.array_pattern(elements, write, position),
                E::Object { properties, .. } => this.object_pattern(properties, source, write, position),
                _ => {}
            }
        });
    }

    fn object_pattern(&mut self, properties: &[Property<'a>], source: Reg, write: Write, position: u32) {
        self.when(IF_NULLISH, |this| {
            let first = match properties {
                [Property::Value(Key::Name(name), _), ..] => Argument::Name(*name),
                _ => Argument::Undefined,
            };
            this.at(position);
            this.throw(Runtime::NewDestructuringError, &[Argument::Register(source), first]);
        });
        let has_rest = matches!(properties.last(), Some(Property::Spread(_)));
        let mut rest_arguments = vec![Argument::Register(source)];
        for property in properties {
            let (key, element) = match *property {
                Property::Value(key, element) => (key, element),
                Property::Prototype(element) => (Key::Name(Name::PROTO), element),
                Property::Method(..) => continue,
                Property::Spread(rest) => {
                    return self.write_element(rest, write, |this| {
                        this.at(rest.position);
                        this.call_runtime(Runtime::CopyRestProperties, &rest_arguments);
                    });
                }
            };
            let mark = self.code.registers_in_use;
            let key = self.property_key(key);
            self.write_element(element, write, |this| {
                this.at(element.position);
                match key {
                    PropertyKey::Name(name) if this.is_plain_name(name) => return this.get_named(source, name),
                    PropertyKey::Name(name) => this.load_name(name),
                    PropertyKey::Register(key) => this.load(key),
                }
                this.get_keyed(source);
            });
            if has_rest {
                rest_arguments.push(key.argument());
            } else {
                self.code.registers_in_use = mark;
            }
        }
    }

    /// Takes the accumulator apart.
    fn array_pattern(&mut self, elements: &[Expr<'a>], write: Write, position: u32) {
        let iterator = self.open_iterator(position);
        let targets: Option<Vec<Reg>> = elements.iter().map(|element| self.target_register(element, write)).collect();
        if let Some(targets) = targets {
            return self.fill_registers(&iterator, &targets);
        }
        let is_done = self.register();
        self.set(is_done, I::LdaFalse);
        self.try_finally(
            |this| elements.iter().for_each(|element| this.array_element(&iterator, is_done, element, write)),
            |this, completion| {
                this.load(is_done);
                this.unless(IF_TRUE, |this| this.close_iterator_after(&iterator, completion));
            },
        );
    }

    /// Only the iterator can throw here, so nothing needs a handler.
    fn fill_registers(&mut self, iterator: &Iterator, targets: &[Reg]) {
        let end = self.label();
        let exhausted: Vec<Label> = targets.iter().map(|_| self.label()).collect();
        for (&target, &done) in targets.iter().zip(&exhausted) {
            self.step(iterator, Some(target), done);
        }
        self.close_iterator(iterator);
        self.jump(end);
        for (&target, &done) in targets.iter().zip(&exhausted) {
            self.bind(done);
            self.set(target, I::LdaUndefined);
        }
        self.bind(end);
    }

    /// `is_done` is true during a step, since an iterator that throws is not closed.
    fn array_element(&mut self, iterator: &Iterator, is_done: Reg, element: Expr<'a>, write: Write) {
        let unless_done = |this: &mut Self, generate: &dyn Fn(&mut Self, Label)| {
            let done = this.label();
            this.load(is_done);
            this.jump_if(IF_TRUE, done);
            this.set(is_done, I::LdaTrue);
            generate(this, done);
            this.bind(done);
        };
        let take = |this: &mut Self, target: Option<Reg>| {
            unless_done(this, &|this, done| {
                this.step(iterator, target, done);
                this.set(is_done, I::LdaFalse);
            });
        };
        match element.kind {
            E::Elision => take(self, None),
            E::Spread(rest) => self.write_element(rest, write, |this| {
                this.array_literal(&[]);
                let (array, index) = (this.spill(), this.register());
                this.set(index, I::LdaZero);
                unless_done(this, &|this, _| this.append_rest(iterator, array, index));
                this.load(array);
            }),
            _ => self.write_element(element, write, |this| {
                this.emit(I::LdaUndefined);
                let value = this.spill();
                take(this, Some(value));
                this.load(value);
            }),
        }
    }
}
