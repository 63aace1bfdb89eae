//! Closing a scope: the variables that only its whole text can tell of, and then the references that it resolves.

use super::*;

impl Builder {
    /// Closes the current scope. `own_name` is the name of the function expression that it belongs to.
    pub fn close(&mut self, end: u32, own_name: Option<Name>) {
        let OpenScope { id, unresolved, block_functions, .. } = *self.top();
        self.scopes[id].span.end = end;
        if self.block_functions.len() > block_functions {
            self.hoist_block_functions(id, block_functions);
        }
        if self.scopes[id].kind.holds_vars() {
            self.declare_implicit_variables(id, unresolved, own_name);
        }
        if self.scopes[id].last_variable.is_some() || self.scopes[id].kind.is_function() {
            self.resolve_in(id, unresolved);
        }
        let scope = &self.scopes[id];
        let contains_eval = scope.contains_eval;
        let maps_arguments = scope.may_map_arguments && self.is_mapping_observable(id);
        let mut next = scope.last_variable;
        self.scopes[id].may_map_arguments = maps_arguments;
        while let Some(variable) = next.map(|id| &mut self.scopes.variables[id.index()]) {
            if contains_eval || maps_arguments && variable.kind == VariableKind::Parameter {
                variable.is_captured = true;
                variable.is_reassigned |= !matches!(variable.kind, VariableKind::Const | VariableKind::Hidden);
            }
            self.innermost[variable.name.index()] = variable.shadowed;
            next = variable.previous_in_scope;
        }
        self.open.pop();
    }

    /// Closes a function's body scope, and tells whether it has a `var` named `arguments`.
    pub fn close_body(&mut self, end: u32) -> bool {
        let scope = self.current();
        self.close(end, None);
        self.scopes.variables(scope).any(|variable| variable.name == Name::ARGUMENTS && !variable.kind.has_dead_zone())
    }

    /// If neither the arguments object nor any parameter is ever written, they agree without being aliases.
    fn is_mapping_observable(&self, scope: ScopeId) -> bool {
        let Some(arguments) = self.lookup_in(scope, Name::ARGUMENTS).map(|id| &self.scopes[id]) else { return false };
        let is_changed = |variable: &Variable| variable.kind == VariableKind::Parameter && variable.is_reassigned;
        arguments.kind == VariableKind::Arguments
            && (arguments.escapes || arguments.is_captured || self.scopes.variables(scope).any(is_changed))
    }

    /// Closes the scope around a method, declaring the home object there if the method asked for it.
    pub fn close_home(&mut self, end: u32) {
        let OpenScope { id, unresolved, .. } = *self.top();
        let is_used = self.unresolved[unresolved..].iter().any(|id| self.scopes[*id].name == Name::HOME_OBJECT);
        if is_used && self.lookup_in(id, Name::HOME_OBJECT).is_none() {
            self.add(Name::HOME_OBJECT, VariableKind::Hidden);
        }
        self.close(end, None);
    }

    /// Drops the block functions that a variable of `scope` stops from becoming `var`s, and makes `var`s of the rest if
    /// `scope` holds them.
    fn hoist_block_functions(&mut self, scope: ScopeId, first: usize) {
        for function in self.block_functions.split_off(first) {
            let name = self.scopes[function].name;
            let rival = self.lookup_in(scope, name).filter(|rival| *rival != function);
            let is_parameter = |id: VariableId| {
                let Variable { kind, scope: home, .. } = self.scopes[id];
                matches!(kind, VariableKind::Parameter | VariableKind::LexicalParameter)
                    && (home == scope
                        || self.scopes[scope].kind == ScopeKind::Body && self.scopes[scope].parent == Some(home))
            };
            if rival.is_some_and(|rival| self.scopes[rival].kind.conflicts_with_var())
                || name == Name::ARGUMENTS && self.has_own_arguments(scope)
                || self.lookup(name).is_some_and(is_parameter)
            {
                continue;
            }
            if self.scopes[scope].kind.holds_vars() {
                let var = rival.unwrap_or_else(|| self.add(name, VariableKind::HoistedVar));
                self.scopes[var].is_reassigned = true;
                self.scopes[function].hoists_to = Some(var);
            } else {
                self.block_functions.push(function);
            }
        }
    }

    /// Whether `scope` is in a function that has an arguments object of its own.
    fn has_own_arguments(&self, scope: ScopeId) -> bool {
        let function = self.scopes.chain(scope).map(|id| self.scopes[id].kind).find(|kind| kind.is_function());
        matches!(function, Some(ScopeKind::Function(kind)) if kind.has_receiver())
    }

    /// Declares `this`, `arguments` and the like, but only those that are used.
    fn declare_implicit_variables(&mut self, scope: ScopeId, first: usize, own_name: Option<Name>) {
        let kind = self.scopes[scope].kind;
        let has_receiver = matches!(kind, ScopeKind::Function(function) if function.has_receiver());
        let (mut uses_own_name, mut uses_arguments) = (false, false);
        for index in first..self.unresolved.len() {
            let name = self.scopes[self.unresolved[index]].name;
            uses_own_name |= Some(name) == own_name;
            match name {
                Name::ARGUMENTS => uses_arguments = true,
                Name::DIRECT_EVAL => uses_own_name = true,
                Name::THIS | Name::NEW_TARGET | Name::THIS_FUNCTION
                    if has_receiver && self.lookup_in(scope, name).is_none() =>
                {
                    self.add(name, VariableKind::Hidden);
                }
                Name::THIS if kind == ScopeKind::Function(FunctionKind::Module) => {
                    self.lookup_in(scope, name).unwrap_or_else(|| self.add(name, VariableKind::Hidden));
                }
                Name::SLOPPY_EVAL => {
                    self.scopes[self.unresolved[index]].name = Name::DIRECT_EVAL;
                    uses_own_name = true;
                    if !matches!(kind, ScopeKind::SloppyEval | ScopeKind::Function(FunctionKind::Script)) {
                        self.add_dynamic_object();
                    }
                }
                _ => {}
            }
        }
        match self.lookup_in(scope, Name::ARGUMENTS) {
            None if uses_arguments && has_receiver => drop(self.add(Name::ARGUMENTS, VariableKind::Arguments)),
            Some(id)
                if has_receiver && matches!(self.scopes[id].kind, VariableKind::Var | VariableKind::HoistedVar) =>
            {
                (self.scopes[id].kind, self.scopes[id].is_written) = (VariableKind::Arguments, true);
            }
            _ => {}
        }
        if let Some(name) = own_name.filter(|name| uses_own_name && self.lookup_in(scope, *name).is_none()) {
            self.add(name, VariableKind::OwnName);
        }
    }

    fn resolve_in(&mut self, scope: ScopeId, first: usize) {
        let mut passing = Use::empty();
        passing.set(Use::FROM_INNER_FUNCTION, self.scopes[scope].kind.is_function());
        passing.set(Use::DYNAMIC, self.scopes[scope].has_dynamic_object);
        let mut kept = first;
        for index in first..self.unresolved.len() {
            let id = self.unresolved[index];
            let name = self.scopes[id].name;
            match self.lookup_in(scope, name).filter(|id| self.scopes[*id].location != Location::Outside) {
                Some(variable) => self.bind(id, variable),
                None => {
                    if name == Name::DIRECT_EVAL || name == Name::SLOPPY_EVAL {
                        self.scopes[scope].contains_eval = true;
                    }
                    self.scopes[id].uses |= passing;
                    self.unresolved[kept] = id;
                    kept += 1;
                }
            }
        }
        self.unresolved.truncate(kept);
    }

    #[inline]
    fn bind(&mut self, id: ReferenceId, variable: VariableId) {
        let reference = self.scopes[id];
        let is_early =
            !reference.uses.contains(Use::DECLARES) && self.scopes.is_early_use(&reference, &self.scopes[variable]);
        self.scopes[id].variable = Some(variable);
        if self.scopes[variable].kind == VariableKind::OwnName
            && self.scopes[self.scopes[variable].scope].has_dynamic_object
        {
            self.scopes[id].uses |= Use::DYNAMIC;
        }
        let variable = &mut self.scopes[variable];
        variable.is_used_early |= is_early;
        variable.escapes |= !reference.uses.contains(Use::PEEKS);
        variable.is_captured |= reference.uses.contains(Use::FROM_INNER_FUNCTION);
        if reference.uses.contains(Use::INITIALIZES) {
            variable.is_reassigned |= std::mem::replace(&mut variable.is_written, true);
        }
        variable.is_reassigned |= reference.uses.contains(Use::ASSIGNS) && variable.kind != VariableKind::Const;
    }
}
