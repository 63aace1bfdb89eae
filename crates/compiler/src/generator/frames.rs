//! A function's entry and exit: binding `this`, the parameters and `arguments`, and returning.

use cutaway_bytecode::ArgumentsKind;
use cutaway_syntax::ast::{Body, ParsedBody, StatementKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::IF_NOT_UNDEFINED;
use super::inspect::{is_spread, split_default};
use super::*;

fn is_super_call(statement: Stmt) -> bool {
    matches!(statement.kind, StatementKind::Expression(ast::Expression { kind: E::SuperCall { .. }, .. }))
}

impl<'a> Generator<'a, '_> {
    pub(super) fn function_code(&mut self, definition: &Definition<'a>) {
        let header = self.function.header;
        self.at(header.parameters_start);
        let generate = |this: &mut Self| {
            this.function.restores_context = this.has_inner_contexts[this.function.scope.index()];
            this.function_body(definition);
        };
        if !header.is_async || header.is_generator {
            return generate(self);
        }
        self.create_generator();
        self.try_catch(generate, |this| {
            this.call_with_generator(Runtime::RejectAsyncFunction);
            this.emit(I::Return);
        });
    }

    fn function_body(&mut self, definition: &Definition<'a>) {
        let kind = self.function.header.kind;
        match definition.function.body {
            Body::Parsed(body) if definition.is_module_body => {
                self.mark_scope_start(body.scope);
                self.with_disposal(|this| this.statements(body.block.statements));
            }
            Body::Parsed(body) if kind == FunctionKind::Module => return self.instantiate_module(definition, body),
            Body::Parsed(body) if matches!(kind, FunctionKind::Script | FunctionKind::Eval) => {
                return self.script(body.block.statements);
            }
            Body::Parsed(body) => return self.ordinary_function(body),
            Body::DefaultConstructor(_) if kind == FunctionKind::DerivedConstructor => return self.forward_to_super(),
            Body::DefaultConstructor(scope) => self.initialize_instance(scope, Reg::THIS),
            Body::Initializer { is_static, .. } => {
                self.enter_function(&[], true);
                if let Some(class) = definition.class {
                    self.initializer_body(class, is_static);
                }
            }
            Body::Skipped(_) => {}
        }
        self.return_at_end();
    }

    fn instantiate_module(&mut self, definition: &Definition<'a>, body: &ParsedBody<'a>) {
        self.open_scope(body.scope);
        self.link_cells();
        self.hoist_functions(body.block.statements);
        let mut evaluation = self.definition(&definition.function, Naming::None);
        evaluation.is_module_body = true;
        evaluation.function.header.is_async = self.has_top_level_await;
        self.create_closure(evaluation, Naming::None);
        self.emit(I::Return);
    }

    fn script(&mut self, statements: &[Stmt<'a>]) {
        let (scope, completion) = (self.function.scope, self.register());
        self.function.completion = Some(completion);
        if self.is_resumable() {
            // Making the generator has used the register.
            self.set(completion, I::LdaUndefined);
        }
        self.allocate_variables(scope, |_| false);
        self.open_scope(scope);
        match self.scopes[scope].kind {
            ScopeKind::Function(FunctionKind::Eval) => self.hoist_functions(statements),
            _ => self.declare_outside(statements),
        }
        self.statements(statements);
        self.load(completion);
        self.leave_function();
    }

    fn ordinary_function(&mut self, body: &ParsedBody<'a>) {
        let is_simple = body.block.scope == body.scope;
        self.enter_function(body.parameters, is_simple);
        if self.function.header.kind == FunctionKind::DerivedConstructor {
            self.function.epilogue = Some((self.label(), self.function.saved_contexts.len()));
        }
        self.with_temporaries(|this| this.bind_parameters(body.parameters));
        let run = |this: &mut Self| {
            this.hoist_functions(body.block.statements);
            if this.function.header.is_generator {
                this.create_generator();
            }
            this.with_disposal(|this| {
                for statement in body.block.statements {
                    this.statement(statement);
                    this.function.has_called_super |= is_super_call(statement);
                }
            });
            this.return_at_end();
        };
        if is_simple {
            run(self);
        } else {
            self.in_scope(body.block.scope, |this| {
                this.copy_parameters_to_vars(body);
                run(this);
            });
        }
        if let Some((epilogue, _)) = self.function.epilogue {
            self.function.has_called_super = false;
            self.bind(epilogue);
            self.unless(IF_NOT_UNDEFINED, Self::load_derived_this);
            self.emit(I::Return);
        }
    }

    fn variable_of(&self, target: Expr) -> Option<Variable> {
        if let E::Identifier(reference) = target.kind { self.scopes.resolve(reference) } else { None }
    }

    /// Opens the function's scope and initializes all of it but the parameters. Where it can, a variable lives in the
    /// register in which its value arrives.
    fn enter_function(&mut self, parameters: &[Expr<'a>], is_simple: bool) {
        let (scope, is_resumable) = (self.function.scope, self.is_resumable());
        let mut implicit = Vec::new();
        for variable in self.variables_of(scope) {
            let source = match variable.name {
                Name::THIS => Reg::THIS,
                Name::NEW_TARGET if is_resumable => {
                    self.emit(I::LdaUndefined);
                    self.spill()
                }
                Name::NEW_TARGET => {
                    let new_target = self.register();
                    *self.function.new_target.insert(new_target)
                }
                name if name == Name::THIS_FUNCTION || variable.kind == VariableKind::OwnName => Reg::CLOSURE,
                _ => continue,
            };
            if source == Reg::THIS && !self.function.is_strict {
                self.emit(I::ConvertReceiver);
            }
            implicit.push((variable, source));
        }
        let named = parameters.iter().zip(0..).filter_map(|(parameter, index)| {
            let variable = self.variable_of(split_default(parameter).0)?;
            (!variable.is_used_early).then_some((variable, Reg::parameter(index)))
        });
        let mut placed = FxHashSet::default();
        for (variable, source) in implicit.iter().copied().chain(named).collect::<Vec<_>>() {
            if !is_resumable || source == Reg::CLOSURE {
                self.homes[variable.id.index()] = source;
                placed.insert(variable.id.index());
            }
        }
        self.allocate_variables(scope, |variable| placed.contains(&variable.id.index()));
        self.open_scope(scope);
        for (variable, source) in implicit {
            self.copy_to_variable(source, &variable);
        }
        let arguments = self.scopes.variables(scope).find(|variable| variable.kind == VariableKind::Arguments).copied();
        if let Some(arguments) = arguments {
            let is_sloppy = is_simple && !self.function.is_strict;
            self.emit(I::CreateArguments {
                kind: if is_sloppy { ArgumentsKind::Sloppy } else { ArgumentsKind::Strict },
            });
            self.store_variable(&arguments);
            if self.scopes[scope].may_map_arguments {
                self.map_arguments(parameters);
            }
        }
    }

    /// Of parameters that share a name, only the last is mapped.
    fn map_arguments(&mut self, parameters: &[Expr<'a>]) {
        let mut seen = FxHashSet::default();
        let slot_of = |parameter: &Expr| match self.variable_of(parameter).map(|variable| variable.location) {
            Some(Location::Context(slot)) if seen.insert(slot) => Literal::Number(slot.into()),
            _ => Literal::Undefined,
        };
        let mut slots: Box<[Literal]> = parameters.iter().rev().map(slot_of).collect();
        slots.reverse();
        let slots = Argument::Constant(self.list_constant(slots));
        self.call_runtime(Runtime::MapArguments, &[Argument::Accumulator, Argument::Register(Reg::CONTEXT), slots]);
    }

    fn bind_parameters(&mut self, parameters: &[Expr<'a>]) {
        let rest = parameters.last().copied().filter(is_spread).map(|_| {
            self.emit(I::CreateArguments { kind: ArgumentsKind::Rest });
            self.spill()
        });
        if self.function.header.kind == FunctionKind::BaseConstructor {
            self.initialize_instance(self.function.scope, Reg::THIS);
        }
        for (parameter, index) in parameters.iter().zip(0..) {
            let source = Reg::parameter(index);
            let (target, default) = split_default(parameter);
            match (parameter.kind, rest, default) {
                (E::Spread(target), Some(rest), _) => self.write_register(target, Write::Initialize, rest),
                (_, _, Some(default)) if self.target_register(target, Write::Initialize) == Some(source) => {
                    self.load(source);
                    self.unless(IF_NOT_UNDEFINED, |this| {
                        this.named_value(default, this.naming_for(target));
                        this.store(source);
                    });
                }
                // An earlier parameter of the same name is never seen.
                _ if self.target_register(parameter, Write::Initialize).is_some_and(|home| home.0 > source.0) => {}
                _ => self.write_register(parameter, Write::Initialize, source),
            }
        }
    }

    /// A `var` in the body starts with the value of the parameter of the same name.
    fn copy_parameters_to_vars(&mut self, body: &ParsedBody<'a>) {
        let is_parameter =
            |variable: &&Variable| matches!(variable.kind, VariableKind::LexicalParameter | VariableKind::Arguments);
        let parameters: FxHashMap<Name, Variable> =
            self.scopes.variables(body.scope).filter(is_parameter).map(|variable| (variable.name, *variable)).collect();
        for variable in self.variables_of(body.block.scope) {
            if let Some(parameter) = parameters.get(&variable.name).filter(|_| !variable.kind.has_dead_zone()) {
                self.load_variable(parameter);
                self.store_variable(&variable);
            }
        }
    }

    fn load_derived_this(&mut self) {
        let scopes = &self.scopes;
        let own = scopes.chain(self.function.scope).find(|id| scopes[*id].kind.is_function());
        let this = own.and_then(|own| scopes.variables(own).find(|variable| variable.name == Name::THIS).copied());
        match this {
            Some(this) if self.function.has_called_super => self.load_variable(&this),
            Some(this) => self.load_checked(&this),
            None => {}
        }
    }

    fn return_at_end(&mut self) {
        self.at_statement(self.function.header.end.saturating_sub(1));
        if self.function.epilogue.is_some() {
            self.load_derived_this();
            return self.emit(I::Return);
        }
        self.emit(I::LdaUndefined);
        self.leave_function();
    }

    /// Returns the accumulator, once every clean-up has run.
    pub(super) fn leave_function(&mut self) {
        if !self.is_reachable() {
            return;
        }
        if let Some((epilogue, contexts)) = self.function.epilogue {
            // The check of `this` may throw, and the constructor's own handlers must not see that.
            self.pop_contexts_to(contexts);
            return self.jump(epilogue);
        }
        match (self.function.header.is_async, self.function.header.is_generator) {
            (true, false) => self.call_with_generator(Runtime::ResolveAsyncFunction),
            (false, true) => self.iterator_result(true),
            _ => {}
        }
        self.emit(I::Return);
    }
}
