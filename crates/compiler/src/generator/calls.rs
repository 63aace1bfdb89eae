//! Calls and `new`.

use cutaway_syntax::Grammar;

use super::emit::{IF_NOT_HOLE, IF_OBJECT, IF_TRUE};
use super::inspect::is_spread;
use super::*;

/// Calls with up to this many arguments name each register, so that variables need no copying.
const MAX_LOOSE_ARGUMENTS: usize = 2;

#[derive(Clone, Copy)]
struct Callee {
    function: Reg,
    receiver: Option<Reg>,
}

impl<'a> Generator<'a, '_> {
    /// If `starts_list`, any receiver is in the last register taken, ready for the arguments to follow it.
    fn callee(&mut self, callee: Expr<'a>, arguments: &[Expr<'a>], starts_list: bool) -> Callee {
        match callee.kind {
            E::Member(object, _) | E::PrivateMember(object, _) | E::Index(object, _) => {
                let key = if let E::Index(_, key) = callee.kind { Some(key) } else { None };
                let stable = self.stable_register(object, arguments).and(self.stable_register(object, key.as_slice()));
                if stable.is_none() {
                    self.value(object);
                }
                let function = self.register();
                let receiver = stable.unwrap_or_else(|| self.spill());
                self.with_temporaries(|this| this.property_of(receiver, callee));
                self.store(function);
                let receiver = if starts_list && stable.is_some() { self.temporary(object) } else { receiver };
                Callee { function, receiver: Some(receiver) }
            }
            E::SuperMember { this, .. } => {
                let function = self.temporary(callee);
                self.load_static(this, false);
                Callee { function, receiver: Some(self.spill()) }
            }
            E::Identifier(reference) if self.scopes[reference].is_dynamic() => {
                let (function, receiver) = (self.register(), self.register());
                self.with_temporaries(|this| {
                    let holder = this.find_holder(reference, Some(receiver));
                    this.load_dynamic(reference, holder, false);
                });
                self.store(function);
                Callee { function, receiver: Some(receiver) }
            }
            E::Optional(inner) if !self.has_failed(callee.position) => {
                let callee = self.callee(inner, arguments, starts_list);
                self.load(callee.function);
                self.leave_chain_if_nullish();
                callee
            }
            E::OptionalChain(chain) if !self.has_failed(callee.position) => {
                let callee = self.optional_chain(I::LdaUndefined, |this| {
                    let callee = this.callee(chain, arguments, true);
                    this.load(callee.function);
                    callee
                });
                self.store(callee.function);
                callee
            }
            _ => Callee { function: self.operand(callee, arguments), receiver: None },
        }
    }

    pub(super) fn call(&mut self, callee: Expr<'a>, arguments: &[Expr<'a>], position: u32) {
        let is_indirect = matches!(callee.kind, E::Member(_, Name::CALL | Name::APPLY | Name::BIND));
        let written = callee;
        let callee = self.callee(callee, arguments, arguments.len() > MAX_LOOSE_ARGUMENTS);
        if let Some(function) = callee.receiver.filter(|_| is_indirect) {
            let site = self.site();
            self.emit(I::NoteCallee { callee: function, site });
        }
        self.call_with(callee, arguments, position);
        self.note_array(written, arguments);
    }

    /// Follows a call or a `new`. Whatever `Array` turns out to be, this changes only how elements are stored.
    pub(super) fn note_array(&mut self, callee: Expr<'a>, arguments: &[Expr<'a>]) {
        let is_array = matches!(callee.kind, E::Identifier(reference) if self.scopes[reference].name == Name::ARRAY);
        if is_array && arguments.len() == 1 {
            let site = self.site();
            self.emit(I::NoteArray { site });
        }
    }

    fn call_with(&mut self, callee: Callee, arguments: &[Expr<'a>], position: u32) {
        if arguments.iter().any(is_spread) {
            let receiver = self.receiver_or_undefined(callee);
            self.with_temporaries(|this| this.spread_arguments(arguments));
            self.at(position);
            let site = self.site();
            self.emit(I::CallWithArray { callee: callee.function, receiver, site });
        } else if arguments.len() > MAX_LOOSE_ARGUMENTS {
            let list = self.operand_list(arguments);
            self.at(position);
            self.call_list(callee, list);
        } else {
            let mut registers = [Reg::THIS; MAX_LOOSE_ARGUMENTS];
            for (index, argument) in arguments.iter().enumerate() {
                registers[index] = self.operand(argument, &arguments[index + 1..]);
            }
            self.at(position);
            self.call_registers(callee.function, callee.receiver, &registers[..arguments.len()]);
        }
    }

    /// Loads an array of the arguments. A plain array that is spread alone needs no copy.
    fn spread_arguments(&mut self, arguments: &[Expr<'a>]) {
        let (1, E::Spread(iterable)) = (arguments.len(), arguments[0].kind) else {
            return self.array_literal(arguments);
        };
        let source = self.temporary(iterable);
        self.test_array_iterable(source);
        let copy = |this: &mut Self| {
            this.array_literal(&[]);
            let (array, index) = (this.spill(), this.register());
            this.set(index, I::LdaZero);
            this.append_spread(source, [array, index], iterable.position);
            this.load(array);
        };
        self.either(IF_TRUE, copy, |this| this.load(source));
    }

    fn receiver_or_undefined(&mut self, callee: Callee) -> Reg {
        callee.receiver.unwrap_or_else(|| {
            self.emit(I::LdaUndefined);
            self.spill()
        })
    }

    /// `arguments` directly follow any receiver.
    fn call_list(&mut self, Callee { function: callee, receiver }: Callee, arguments: RegList) {
        let site = self.site();
        self.emit(match receiver {
            Some(first) => I::CallProperty { callee, arguments: RegList { first, count: arguments.count + 1 }, site },
            None => I::CallUndefinedReceiver { callee, arguments, site },
        });
    }

    /// Takes at most two arguments.
    pub(super) fn call_registers(&mut self, callee: Reg, receiver: Option<Reg>, arguments: &[Reg]) {
        let site = self.site();
        self.emit(match (receiver, arguments) {
            (None, []) => I::CallUndefinedReceiver0 { callee, site },
            (None, &[first]) => I::CallUndefinedReceiver1 { callee, first, site },
            (None, &[first, second, ..]) => I::CallUndefinedReceiver2 { callee, first, second, site },
            (Some(receiver), []) => I::CallProperty0 { callee, receiver, site },
            (Some(receiver), &[first]) => I::CallProperty1 { callee, receiver, first, site },
            (Some(receiver), &[first, second, ..]) => I::CallProperty2 { callee, receiver, first, second, site },
        });
    }

    /// Calls the accumulator.
    pub(super) fn call_method(&mut self, receiver: Reg, arguments: &[Reg]) {
        self.with_temporaries(|this| {
            let callee = this.spill();
            this.call_registers(callee, Some(receiver), arguments);
        });
    }

    pub(super) fn eval_call(&mut self, grammar: Grammar, callee: Expr<'a>, arguments: &[Expr<'a>], position: u32) {
        let callee = match callee.kind {
            E::Identifier(reference) if self.scopes[reference].is_dynamic() => self.callee(callee, arguments, true),
            _ => Callee { function: self.temporary(callee), receiver: None },
        };
        let index = self.function.eval_sites.len() as u32;
        let scope = self.scopes.save(self.function.scope, &self.names);
        self.function.eval_sites.push(EvalSite { scope, grammar });
        let resolve = |this: &mut Self, source: Argument| {
            let [function, closure, context] = [callee.function, Reg::CLOSURE, Reg::CONTEXT].map(Argument::Register);
            this.at(position);
            this.call_runtime(Runtime::ResolveEval, &[function, source, closure, context, Argument::Number(index)]);
            this.store(callee.function);
        };
        if arguments.iter().any(is_spread) {
            let receiver = self.receiver_or_undefined(callee);
            self.array_literal(arguments);
            let array = self.spill();
            self.emit(I::LdaZero);
            self.get_keyed(array);
            resolve(self, Argument::Accumulator);
            self.load(array);
            let site = self.site();
            self.emit(I::CallWithArray { callee: callee.function, receiver, site });
        } else {
            let list = self.operand_list(arguments);
            resolve(self, list.iter().next().map_or(Argument::Undefined, Argument::Register));
            self.call_list(callee, list);
        }
    }

    pub(super) fn construct(
        &mut self,
        callee: Reg,
        arguments: &[Expr<'a>],
        position: u32,
        load_new_target: impl FnOnce(&mut Self),
    ) {
        let instruction = if arguments.iter().any(is_spread) {
            self.spread_arguments(arguments);
            I::ConstructWithArray { callee, array: self.spill(), site: self.site() }
        } else {
            let arguments = match self.sole_local(arguments) {
                Some(first) => RegList { first, count: 1 },
                None => self.operand_list(arguments),
            };
            I::Construct { callee, arguments, site: self.site() }
        };
        load_new_target(self);
        self.at(position);
        self.emit(instruction);
    }

    /// One local variable is already a list of registers.
    fn sole_local(&self, arguments: &[Expr<'a>]) -> Option<Reg> {
        let [only] = arguments else { return None };
        self.stable_register(only, &[]).filter(|register| register.local_index().is_some())
    }

    pub(super) fn super_call(&mut self, references: [ReferenceId; 3], arguments: &[Expr<'a>], position: u32) {
        let [receiver, new_target, function] = references;
        self.load_static(function, false);
        self.emit(I::GetSuperBase);
        let callee = self.spill();
        self.construct(callee, arguments, position, |this| this.load_static(new_target, false));
        let Some(receiver) = self.scopes.resolve(receiver) else { return };
        let instance = self.spill();
        self.load_variable(&receiver);
        self.when(IF_NOT_HOLE, |this| this.throw_reference_error("Super constructor may only be called once"));
        self.copy_to_variable(instance, &receiver);
        self.initialize_instance(receiver.scope, instance);
        self.load(instance);
    }

    pub(super) fn import_call(&mut self, specifier: Expr<'a>, options: Option<Expr<'a>>, position: u32) {
        let specifier = Argument::Register(self.operand(specifier, options.as_slice()));
        self.value_or_undefined(options);
        self.at(position);
        self.call_runtime(
            Runtime::DynamicImport,
            &[Argument::Register(Reg::CLOSURE), specifier, Argument::Accumulator],
        );
    }

    pub(super) fn native_call(&mut self, name: Name, arguments: &[Expr<'a>], position: u32) {
        let text = self.names.display(name);
        match (text.as_str(), arguments) {
            ("Call", [function, receiver, rest @ ..]) => {
                let function = self.operand(function, &arguments[1..]);
                let receiver = match rest.len() {
                    _ if self.is_undefined(receiver) => None,
                    ..=MAX_LOOSE_ARGUMENTS => Some(self.operand(receiver, rest)),
                    _ => Some(self.temporary(receiver)),
                };
                self.call_with(Callee { function, receiver }, rest, position);
            }
            ("IsObject", [operand]) => {
                self.value(operand);
                self.either(IF_OBJECT, |this| this.emit(I::LdaFalse), |this| this.emit(I::LdaTrue));
            }
            ("ToString", [operand]) => {
                self.value(operand);
                self.at(position);
                self.emit(I::ToString);
            }
            ("DefineOwn", [object, key, value]) if self.options.is_builtin => {
                let object = self.operand(object, &arguments[1..]);
                let key = self.operand(key, &arguments[2..]);
                self.value(value);
                self.define_keyed(object, key);
                self.emit(I::LdaUndefined);
            }
            ("ToNumber", [operand]) => self.unary(ast::UnaryOperator::Plus, operand, position),
            _ => {
                let entry = Runtime::from_name(&text).filter(|_| self.options.is_builtin);
                let first = entry.is_none().then(|| {
                    self.load_name(name);
                    self.spill()
                });
                let list = self.operand_list(arguments);
                let arguments = first.map_or(list, |first| RegList { first, count: list.count + 1 });
                self.at(position);
                self.emit(I::CallRuntime { entry: entry.unwrap_or(Runtime::Native), arguments });
            }
        }
    }
}
