//! What can be assigned to, and the expressions that assign.

use cutaway_syntax::ast::{BinaryOperator, LogicalOperator, Operation};

use super::emit::IF_NULLISH;
use super::inspect::is_primitive;
use super::operators::Left;
use super::*;

/// An assignment's target, with its parts evaluated.
#[derive(Clone, Copy)]
pub(super) struct Place {
    kind: PlaceKind,
    position: u32,
}

#[derive(Clone, Copy)]
enum PlaceKind {
    Static(ReferenceId, Write),
    Dynamic {
        reference: ReferenceId,
        holder: Reg,
    },
    Named(Reg, Name),
    Keyed(Reg, Reg),
    Private(Reg, ReferenceId),
    Super {
        base: Reg,
        key: Reg,
        receiver: Reg,
    },
    /// A call, after which an error has been thrown.
    Invalid,
}

impl<'a> Generator<'a, '_> {
    /// Evaluates the parts of `target`, into registers that `later` does not change.
    pub(super) fn place(&mut self, target: Expr<'a>, write: Write, later: Option<Expr<'a>>) -> Place {
        let kind = match target.kind {
            E::Identifier(reference) if write == Write::Assign && self.scopes[reference].is_dynamic() => {
                PlaceKind::Dynamic { reference, holder: self.find_holder(reference, None) }
            }
            E::Identifier(reference) => PlaceKind::Static(reference, write),
            E::Member(object, name) => PlaceKind::Named(self.operand(object, later.as_slice()), name),
            E::Index(object, key) => match self.plain_name_of(key) {
                Some(name) => PlaceKind::Named(self.operand(object, later.as_slice()), name),
                None => {
                    let object = self.operand(object, &[key, later.unwrap_or(key)]);
                    PlaceKind::Keyed(object, self.operand(key, later.as_slice()))
                }
            },
            E::PrivateMember(object, name) => PlaceKind::Private(self.operand(object, later.as_slice()), name),
            E::SuperMember { this, home_object, key } => {
                let receiver = self.hidden_operand(this);
                let key = self.temporary(key);
                self.load_static(home_object, false);
                self.emit(I::GetSuperBase);
                PlaceKind::Super { base: self.spill(), key, receiver }
            }
            _ => {
                self.effect(target);
                self.at(target.position);
                self.throw_reference_error("Invalid left-hand side in assignment");
                PlaceKind::Invalid
            }
        };
        Place { kind, position: target.position }
    }

    /// Evaluates and loads a place that will then be stored to. A key that is an object is converted only once.
    fn read_for_update(&mut self, target: Expr<'a>, later: Option<Expr<'a>>) -> Place {
        let mut place = self.place(target, Write::Assign, later);
        self.at(target.position);
        match (&mut place.kind, target.kind) {
            (PlaceKind::Keyed(object, key), E::Index(_, expression)) if !is_primitive(expression) => {
                // A missing object is reported before the key is converted.
                self.load(*object);
                self.when(IF_NULLISH, |this| {
                    this.load(*key);
                    this.get_keyed(*object);
                    this.emit(I::Throw);
                });
                self.load(*key);
                self.emit(I::ToName);
                *key = self.spill();
            }
            (PlaceKind::Super { key, .. }, _) => {
                self.load(*key);
                self.set(*key, I::ToName);
            }
            _ => {}
        }
        self.load_place(place);
        place
    }

    pub(super) fn load_place(&mut self, place: Place) {
        self.at(place.position);
        match place.kind {
            PlaceKind::Static(reference, _) => self.load_static(reference, false),
            PlaceKind::Dynamic { reference, holder } => self.load_dynamic(reference, holder, false),
            PlaceKind::Named(object, name) => self.get_named(object, name),
            PlaceKind::Keyed(object, key) => {
                self.load(key);
                self.get_keyed(object);
            }
            PlaceKind::Private(object, name) => self.get_private(object, name),
            PlaceKind::Super { base, key, receiver } => {
                self.call_runtime(Runtime::GetSuperProperty, &[base, key, receiver].map(Argument::Register));
            }
            PlaceKind::Invalid => {}
        }
    }

    /// Stores the accumulator, which survives only if `keeps`.
    pub(super) fn store_place(&mut self, place: Place, keeps: bool) {
        if let PlaceKind::Static(reference, write) = place.kind {
            return self.store_static(reference, write, keeps);
        }
        let is_strict = self.function.is_strict;
        let needs_runtime = is_strict != self.function.header.is_strict;
        let set_strictly = |this: &mut Self, object, key| {
            this.call_runtime(Runtime::SetPropertyStrict, &[Argument::Register(object), key, Argument::Accumulator]);
        };
        self.keeping(keeps, |this| {
            this.at(place.position);
            match place.kind {
                PlaceKind::Dynamic { reference, holder } => this.store_dynamic(reference, holder),
                PlaceKind::Named(object, name) if needs_runtime => set_strictly(this, object, Argument::Name(name)),
                PlaceKind::Keyed(object, key) if needs_runtime => set_strictly(this, object, Argument::Register(key)),
                PlaceKind::Named(object, name) => this.set_named(object, name),
                PlaceKind::Keyed(object, key) => this.set_keyed(object, key),
                PlaceKind::Private(object, name) => this.set_private(object, name),
                PlaceKind::Super { base, key, receiver } => {
                    let [base, key, receiver] = [base, key, receiver].map(Argument::Register);
                    let arguments = [base, key, receiver, Argument::Accumulator, Argument::Boolean(is_strict)];
                    this.call_runtime(Runtime::SetSuperProperty, &arguments);
                }
                PlaceKind::Static(..) | PlaceKind::Invalid => {}
            }
        });
    }

    /// `target = value`, or a declaration.
    pub(super) fn assign(&mut self, target: Expr<'a>, value: Expr<'a>, write: Write, keeps: bool) {
        if target.is_pattern() {
            let source = match self.register_variable(value) {
                Some((register, variable)) if !variable.is_reassigned && variable.kind != VariableKind::Var => register,
                _ => self.temporary(value),
            };
            self.destructure(target, source, write, value.position);
            if keeps {
                self.load(source);
            }
        } else if !keeps
            && let Some((source, _)) = self.register_variable(value)
            && let Some(register) = self.target_register(target, write)
        {
            self.copy(source, register);
        } else {
            let place = self.place(target, write, Some(value));
            self.named_value(value, self.naming_for(target));
            match self.register_variable(value).filter(|_| keeps && !matches!(place.kind, PlaceKind::Static(..))) {
                Some((source, _)) => {
                    self.store_place(place, false);
                    self.load(source);
                }
                None => self.store_place(place, keeps),
            }
        }
    }

    pub(super) fn compound_assign(
        &mut self,
        (operator, position): (BinaryOperator, u32),
        target: Expr<'a>,
        right: Expr<'a>,
        keeps: bool,
    ) {
        let (place, left) = match self.register_variable(target) {
            Some(_) => (self.place(target, Write::Assign, None), Left::Expression(target)),
            None => (self.read_for_update(target, Some(right)), Left::Accumulator),
        };
        self.operation(left, &Operation { operator, position, right });
        self.store_place(place, keeps);
    }

    pub(super) fn logical_assign(&mut self, operator: LogicalOperator, target: Expr<'a>, value: Expr<'a>, keeps: bool) {
        let place = self.read_for_update(target, Some(value));
        let end = self.label();
        self.short_circuit(operator, false, end);
        self.named_value(value, self.naming_for(target));
        self.store_place(place, keeps);
        self.bind(end);
    }

    pub(super) fn update(&mut self, target: Expr<'a>, is_increment: bool, is_prefix: bool, keeps: bool) {
        let place = self.read_for_update(target, None);
        let site = self.site();
        let old = (keeps && !is_prefix).then(|| {
            self.emit(I::ToNumeric { site });
            self.spill()
        });
        self.emit(if is_increment { I::Inc { site } } else { I::Dec { site } });
        self.store_place(place, keeps && is_prefix);
        if let Some(old) = old {
            self.load(old);
        }
    }
}
