//! Declarations, and what scripts, modules and sloppy `eval` code declare before they run.

use cutaway_syntax::ast::{DeclarationKind, Declarator, StatementKind};
use rustc_hash::FxHashSet;

use super::*;

type Declared<'a> = (ReferenceId, &'a ast::Function<'a>);

fn function_declarations<'a>(statements: &[Stmt<'a>]) -> impl DoubleEndedIterator<Item = Declared<'a>> {
    statements.iter().filter_map(|mut statement| {
        while let StatementKind::Labeled(_, body) = &statement.kind {
            statement = body;
        }
        match statement.kind {
            StatementKind::Function(reference, function) => Some((reference, function)),
            _ => None,
        }
    })
}

impl<'a> Generator<'a, '_> {
    pub(super) fn declaration(&mut self, kind: DeclarationKind, declarators: &[Declarator<'a>]) {
        for &Declarator { target, value } in declarators {
            if kind == DeclarationKind::Var && value.is_none() {
                continue;
            }
            self.at_statement(target.position);
            self.with_temporaries(|this| match (kind, value) {
                (_, None) => this.write_element(target, Write::Initialize, |this| this.emit(I::LdaUndefined)),
                (DeclarationKind::Var, Some(value)) => this.assign(target, value, Write::Assign, false),
                (DeclarationKind::Let | DeclarationKind::Const, Some(value)) => {
                    this.assign(target, value, Write::Initialize, false);
                }
                (DeclarationKind::Using | DeclarationKind::AwaitUsing, Some(value)) => {
                    this.named_value(value, this.naming_for(target));
                    let resource = this.spill();
                    this.add_disposable(resource, kind, target.position);
                    this.write_register(target, Write::Initialize, resource);
                }
            });
        }
    }

    pub(super) fn add_disposable(&mut self, resource: Reg, kind: DeclarationKind, position: u32) {
        let Some(list) = self.function.disposables else { return };
        let is_async = Argument::Boolean(kind == DeclarationKind::AwaitUsing);
        self.at(position);
        self.call_runtime(Runtime::AddDisposable, &[Argument::Register(list), Argument::Register(resource), is_async]);
    }

    pub(super) fn hoist_functions(&mut self, statements: &[Stmt<'a>]) {
        for (reference, function) in function_declarations(statements) {
            self.closure(function, Naming::None);
            self.store_static(reference, Write::Initialize, false);
        }
    }

    /// Reaching the declaration of a function in a sloppy block assigns it to a `var` as well.
    pub(super) fn publish_block_function(&mut self, reference: ReferenceId) {
        let Some(function) = self.scopes.resolve(reference) else { return };
        let Some(var) = function.hoists_to.map(|id| self.scopes[id]) else { return };
        if var.location == Location::Outside && self.is_blocked_outside(var.scope, var.name) {
            return;
        }
        self.load_variable(&function);
        match (var.location, self.outer_var_scope(var.scope)) {
            (Location::Outside, Some(scope)) => self.store_eval_variable(scope, var.name),
            (Location::Outside, None) => {
                self.call_runtime(Runtime::StoreHoistedGlobal, &[Argument::Name(var.name), Argument::Accumulator]);
            }
            _ => self.store_variable(&var),
        }
    }

    /// The function scope that takes the `var`s of the sloppy `eval` code `top`, unless they are global.
    fn outer_var_scope(&self, top: ScopeId) -> Option<ScopeId> {
        let scopes = &self.scopes;
        scopes.chain(top).find(|id| scopes[*id].has_dynamic_object && scopes[*id].kind.holds_vars())
    }

    /// Whether a lexical variable around the `eval` code `top` forbids a `var` of this name.
    fn is_blocked_outside(&mut self, top: ScopeId, name: Name) -> bool {
        let last = self.outer_var_scope(top);
        let mut next = self.scopes[top].parent;
        while let Some(scope) = next {
            match self.hidden(scope, name).map(|variable| variable.kind) {
                Some(kind) if kind.conflicts_with_var() => return true,
                // Code in a parameter list has `arguments` between it and its `var`s, like the parameters.
                Some(VariableKind::Arguments) if self.has_lexical_parameters(scope) => return true,
                _ => next = self.scopes[scope].parent.filter(|_| Some(scope) != last),
            }
        }
        false
    }

    fn has_lexical_parameters(&mut self, scope: ScopeId) -> bool {
        let saved = self.scopes.save(scope, &self.names);
        saved.is_some_and(|saved| saved.variables().any(|variable| variable.1 == VariableKind::LexicalParameter))
    }

    fn existing_var(&self, scope: ScopeId, name: Name) -> Option<Variable> {
        self.hidden(scope, name).filter(|variable| variable.kind != VariableKind::OwnName)
    }

    fn declare_eval_variable(&mut self, scope: ScopeId, name: Name) {
        self.load_hidden(scope, Name::DYNAMIC_OBJECT);
        self.call_runtime(Runtime::DeclareEvalVariable, &[Argument::Accumulator, Argument::Name(name)]);
        self.store_hidden(scope, Name::DYNAMIC_OBJECT);
    }

    fn store_eval_variable(&mut self, scope: ScopeId, name: Name) {
        match self.existing_var(scope, name) {
            Some(variable) => self.store_variable(&variable),
            None => self.with_temporaries(|this| {
                let value = this.spill();
                this.load_hidden(scope, Name::DYNAMIC_OBJECT);
                let variables = this.spill();
                this.load(value);
                this.set_named(variables, name);
            }),
        }
    }

    /// GlobalDeclarationInstantiation, and EvalDeclarationInstantiation for sloppy code.
    pub(super) fn declare_outside(&mut self, statements: &[Stmt<'a>]) {
        let top = self.function.scope;
        let mut function_names = FxHashSet::default();
        let is_last = |(reference, _): &Declared| function_names.insert(self.scopes[*reference].name);
        let mut functions: Vec<Declared> = function_declarations(statements).rev().filter(is_last).collect();
        functions.reverse();

        let [mut lets, mut consts, mut vars, mut hoisted] = [const { Vec::new() }; 4];
        for variable in self.variables_of(top).into_iter().filter(|variable| variable.location == Location::Outside) {
            match (variable.kind, self.is_blocked_outside(top, variable.name)) {
                (VariableKind::Let, _) => lets.push(variable.name),
                (VariableKind::Const, _) => consts.push(variable.name),
                (VariableKind::HoistedVar, true) => {}
                (VariableKind::HoistedVar, false) => hoisted.push(variable.name),
                (_, true) => {
                    let message =
                        format!("Identifier '{}' has already been declared", self.names.display(variable.name));
                    self.error.get_or_insert(Error::syntax(message, self.scopes[top].span));
                }
                (_, false) if function_names.contains(&variable.name) => {}
                (_, false) => vars.push(variable.name),
            }
        }
        let function_names: Vec<Name> = functions.iter().map(|(reference, _)| self.scopes[*reference].name).collect();
        let lists = [&lets, &consts, &function_names, &vars, &hoisted];
        let var_scope = self.outer_var_scope(top);
        let is_deletable = Argument::Boolean(self.function.header.kind == FunctionKind::Eval);
        if let Some(scope) = var_scope {
            for &name in lists.into_iter().flatten() {
                if self.existing_var(scope, name).is_none() {
                    self.declare_eval_variable(scope, name);
                }
            }
        } else if lists.iter().any(|list| !list.is_empty()) {
            let mut arguments = lists.map(|list| Argument::Constant(self.names_constant(list))).to_vec();
            arguments.push(is_deletable);
            self.at(0);
            self.call_runtime(Runtime::DeclareGlobals, &arguments);
        }
        for ((_, function), name) in functions.into_iter().zip(function_names) {
            self.closure(function, Naming::None);
            let arguments = [Argument::Name(name), Argument::Accumulator, is_deletable];
            match var_scope {
                Some(scope) => self.store_eval_variable(scope, name),
                None => self.call_runtime(Runtime::DefineGlobalFunction, &arguments),
            }
        }
    }

    /// Puts a module's cells in its context, and initializes those of its `var`s.
    pub(super) fn link_cells(&mut self) {
        for variable in self.variables_of(self.function.scope) {
            let Location::Cell { slot, cell } = variable.location else { continue };
            self.call_runtime(Runtime::ModuleCell, &[Argument::Register(Reg::CLOSURE), Argument::Number(cell)]);
            self.store_slot(variable.scope, slot);
            if variable.kind == VariableKind::Var {
                self.emit(I::LdaUndefined);
                self.store_variable(&variable);
            }
        }
    }
}
