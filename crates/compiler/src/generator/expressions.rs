//! The ways to evaluate an expression, and the choice of code for each kind.

use super::emit::IF_NULLISH;
use super::*;

impl<'a> Generator<'a, '_> {
    pub(super) fn value(&mut self, expression: Expr<'a>) {
        self.evaluate(expression, true);
    }

    pub(super) fn effect(&mut self, expression: Expr<'a>) {
        self.evaluate(expression, false);
    }

    /// Evaluates into a new register.
    pub(super) fn temporary(&mut self, expression: Expr<'a>) -> Reg {
        if let Some((source, _)) = self.register_variable(expression) {
            let target = self.register();
            self.copy(source, target);
            return target;
        }
        self.value(expression);
        self.spill()
    }

    /// The variable's own register, if `expression` is a variable that `later` leaves alone.
    pub(super) fn stable_register(&self, expression: Expr<'a>, later: &[Expr<'a>]) -> Option<Reg> {
        let (register, variable) = self.register_variable(expression)?;
        (!self.may_assign(later, variable)).then_some(register)
    }

    /// Evaluates into a register that still holds the value after `later`, and that must not be written.
    pub(super) fn operand(&mut self, expression: Expr<'a>, later: &[Expr<'a>]) -> Reg {
        self.stable_register(expression, later).unwrap_or_else(|| self.temporary(expression))
    }

    /// Evaluates into new, consecutive registers.
    pub(super) fn operand_list(&mut self, expressions: &[Expr<'a>]) -> RegList {
        let first = if expressions.is_empty() { Reg::local(0) } else { Reg::local(self.code.registers_in_use) };
        for expression in expressions {
            self.temporary(expression);
        }
        RegList { first, count: expressions.len() as u32 }
    }

    /// Leaves the value in the accumulator if `keeps`.
    pub(super) fn evaluate(&mut self, expression: Expr<'a>, keeps: bool) {
        if !self.has_failed(expression.position) {
            self.with_temporaries(|this| this.evaluate_kind(expression, keeps));
        }
    }

    fn evaluate_kind(&mut self, expression: Expr<'a>, keeps: bool) {
        let position = expression.position;
        match expression.kind {
            E::Null | E::Boolean(_) | E::Number(_) | E::String(_) if !keeps => {}
            _ if !keeps && self.register_variable(expression).is_some() => {}
            E::Null => self.emit(I::LdaNull),
            E::Boolean(value) => self.load_boolean(value),
            E::Number(number) => self.load_number(number),
            E::String(name) => self.load_name(name),
            E::BigInt(digits) => {
                let constant = self.literal_constant(Literal::BigInt(self.names.display(digits).into()));
                self.emit(I::LdaConstant { constant });
            }
            E::RegExp { pattern, flags } => {
                let (pattern, flags, site) = (self.name_constant(pattern), self.name_constant(flags), self.site());
                self.at(position);
                self.emit(I::CreateRegExpLiteral { pattern, flags, site });
            }
            E::Template { head, spans } => self.template(head, spans),
            E::TemplateObject(pieces) => self.template_object(pieces, position),
            E::Identifier(reference) => self.load_identifier(reference, false),
            E::This(reference) | E::NewTarget(reference) => self.load_static(reference, false),
            E::ImportMeta => self.call_runtime(Runtime::ImportMeta, &[Argument::Register(Reg::CLOSURE)]),
            E::Array { elements, .. } => self.array_literal(elements),
            E::Object { properties, .. } => self.object_literal(properties, expression.position),
            E::Function(function) => self.closure(function, Naming::None),
            E::Class(class) => self.class(class, Naming::None),
            E::Unary(operator, operand) => self.unary(operator, operand, position),
            E::Update { is_increment, is_prefix, target } => self.update(target, is_increment, is_prefix, keeps),
            E::Binary(first, operations) => {
                let outcome = self.binary(first, operations);
                self.materialize(outcome);
            }
            E::Logical(operator, operands) => self.logical(operator, operands, keeps),
            E::Conditional(arms, last) => self.choose(arms, Some(last), |this, arm| this.evaluate(arm, keeps)),
            E::Assign { target, value } => self.assign(target, value, Write::Assign, keeps),
            E::CompoundAssign { operator, target, value } => {
                self.compound_assign((operator, position), target, value, keeps);
            }
            E::LogicalAssign { operator, target, value } => self.logical_assign(operator, target, value, keeps),
            E::Sequence(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.evaluate(item, keeps && index + 1 == items.len());
                }
            }
            E::Member(object, _) | E::PrivateMember(object, _) => {
                let object = self.operand(object, &[]);
                self.property_of(object, expression);
            }
            E::Index(object, key) => {
                let object = self.operand(object, &[key]);
                self.property_of(object, expression);
            }
            E::PrivateIn(name, object) => self.private_in(name, object, position),
            E::SuperMember { this, home_object, key } => self.super_property(expression, this, home_object, key),
            E::Optional(object) => {
                self.value(object);
                self.leave_chain_if_nullish();
            }
            E::OptionalChain(chain) => self.optional_chain(I::LdaUndefined, |this| this.value(chain)),
            E::Call(callee, arguments) => self.call(callee, arguments, position),
            E::EvalCall(grammar, callee, arguments) => self.eval_call(grammar, callee, arguments, position),
            E::New(callee, arguments) => {
                let function = self.operand(callee, arguments);
                self.construct(function, arguments, position, |this| this.load(function));
                self.note_array(callee, arguments);
            }
            E::SuperCall { this, new_target, function, arguments } => {
                self.super_call([this, new_target, function], arguments, position);
            }
            E::NativeCall(name, arguments) => self.native_call(name, arguments, position),
            E::ImportCall(specifier, options) => self.import_call(specifier, options, position),
            E::Yield(operand) => self.yield_expression(operand, position),
            E::YieldAll(operand) => self.yield_all(operand, position),
            E::Await(operand) => {
                self.value(operand);
                self.at(position);
                self.await_value();
            }
            E::Elision | E::Spread(_) | E::ArrowHead { .. } => {
                self.error.get_or_insert(Error::syntax("Unexpected token", Span { start: position, end: position }));
            }
        }
    }

    pub(super) fn value_or_undefined(&mut self, expression: Option<Expr<'a>>) {
        match expression {
            Some(expression) => self.value(expression),
            None => self.emit(I::LdaUndefined),
        }
    }

    /// Finishes the property access `access`, whose object is in a register.
    pub(super) fn property_of(&mut self, object: Reg, access: Expr<'a>) {
        let name = match access.kind {
            E::Index(_, key) => self.plain_name_of(key).or_else(|| {
                self.value(key);
                None
            }),
            E::Member(_, name) => Some(name),
            _ => None,
        };
        self.at(access.position);
        match (name, access.kind) {
            (Some(name), _) => self.get_named(object, name),
            (_, E::PrivateMember(_, name)) => self.get_private(object, name),
            _ => self.get_keyed(object),
        }
    }

    fn super_property(&mut self, access: Expr<'a>, this: ReferenceId, home_object: ReferenceId, key: Expr<'a>) {
        let Some(name) = self.plain_name_of(key) else {
            let place = self.place(access, Write::Assign, None);
            return self.load_place(place);
        };
        let receiver = self.hidden_operand(this);
        self.load_static(home_object, false);
        self.emit(I::GetSuperBase);
        let (name, site) = (self.name_constant(name), self.site());
        self.at(access.position);
        self.emit(I::GetNamedPropertyFromSuper { receiver, name, site });
    }

    /// Runs the arm of the first condition that holds: an `if` or a `?:`.
    pub(super) fn choose<T: Copy>(&mut self, arms: &[(Expr<'a>, T)], last: Option<T>, run: impl Fn(&mut Self, T)) {
        let end = self.label();
        for (index, &(condition, arm)) in arms.iter().enumerate() {
            let next = self.label();
            self.branch(condition, false, next);
            run(self, arm);
            if index + 1 < arms.len() || last.is_some() {
                self.jump(end);
            }
            self.bind(next);
        }
        if let Some(last) = last {
            run(self, last);
        }
        self.bind(end);
    }

    /// `otherwise` loads the result of a chain that is cut short.
    pub(super) fn optional_chain<T>(&mut self, otherwise: I, chain: impl FnOnce(&mut Self) -> T) -> T {
        let (cut_short, end) = (self.label(), self.label());
        let outer = self.function.chain_end.replace(cut_short);
        let result = chain(self);
        self.function.chain_end = outer;
        self.jump(end);
        self.bind(cut_short);
        self.emit(otherwise);
        self.bind(end);
        result
    }

    pub(super) fn leave_chain_if_nullish(&mut self) {
        if let Some(end) = self.function.chain_end {
            self.jump_if(IF_NULLISH, end);
        }
    }
}
