//! Adding variables to the open scopes, and the rules for which names may be declared twice.

use super::*;

impl Builder {
    fn add_to(&mut self, scope: ScopeId, name: Name, kind: VariableKind, position: u32) -> VariableId {
        let id = VariableId(self.scopes.variables.len() as u32);
        let mut variable = Variable::new(id, name, kind, scope, position);
        variable.previous_in_scope = self.scopes[scope].last_variable.replace(id);
        match self.scopes[scope].kind {
            ScopeKind::Function(FunctionKind::Script) => variable.location = Location::Outside,
            ScopeKind::SloppyEval if !kind.conflicts_with_var() => variable.location = Location::Outside,
            // A module's body is a function inside the one that makes its context.
            ScopeKind::Function(FunctionKind::Module) | ScopeKind::ClassBody => variable.is_captured = true,
            // It may start with the value of a parameter.
            ScopeKind::Body if !kind.has_dead_zone() => {
                let parameter = self.scopes[scope].parent.and_then(|function| self.lookup_in(function, name));
                variable.is_written = parameter.is_some() || name == Name::ARGUMENTS;
            }
            _ => {}
        }
        self.scopes.variables.push(variable);
        self.link(id);
        id
    }

    /// Adds a variable to the current scope without looking for conflicts.
    pub fn add(&mut self, name: Name, kind: VariableKind) -> VariableId {
        let position = if kind.has_dead_zone() { NEVER_INITIALIZED } else { 0 };
        self.add_to(self.current(), name, kind, position)
    }

    pub(super) fn add_dynamic_object(&mut self) {
        if !std::mem::replace(&mut self.current_mut().has_dynamic_object, true) {
            let object = self.add(Name::DYNAMIC_OBJECT, VariableKind::Hidden);
            self.scopes[object].is_captured = true;
        }
    }

    pub fn declare_var(&mut self, name: Name, position: u32) -> Result<VariableId, Redeclared> {
        let var_scope = self.var_scope();
        let mut next = self.lookup(name);
        while let Some(variable) = next.map(|id| &mut self.scopes.variables[id.index()])
            && variable.scope >= var_scope
        {
            if variable.kind.conflicts_with_var() {
                return Err(Redeclared);
            } else if variable.scope == var_scope {
                variable.position = position;
                return Ok(variable.id);
            }
            next = variable.shadowed;
        }
        Ok(self.add_to(var_scope, name, VariableKind::Var, position))
    }

    pub fn declare_parameter(&mut self, name: Name, kind: VariableKind) -> Result<VariableId, Redeclared> {
        if self.lookup_in(self.current(), name).is_some() { Err(Redeclared) } else { Ok(self.add(name, kind)) }
    }

    pub fn declare_lexical(&mut self, name: Name, kind: VariableKind) -> Result<VariableId, Redeclared> {
        let current = self.current();
        let scope = &self.scopes[current];
        let mut next = self.lookup(name);
        while let Some(other) = next.map(|id| &self.scopes[id]) {
            let is_var = matches!(other.kind, VariableKind::Var | VariableKind::Parameter);
            let is_own_parameter = scope.parent == Some(other.scope)
                && (scope.kind == ScopeKind::Body && other.kind == VariableKind::LexicalParameter
                    || scope.kind == ScopeKind::Block && self.scopes[other.scope].kind == ScopeKind::Catch);
            if other.scope == current || is_own_parameter || is_var && other.position > scope.span.start {
                return Err(Redeclared);
            }
            // A `var` in this scope may have been declared through a `catch` parameter.
            next = other.shadowed.filter(|_| other.kind == VariableKind::CatchParameter);
        }
        Ok(self.add(name, kind))
    }

    /// `is_sloppy_function`: an ordinary function in sloppy code, which Annex B also makes a `var`.
    pub fn declare_function(&mut self, name: Name, position: u32, is_sloppy_function: bool) -> Result<(), Redeclared> {
        let current = self.current();
        let kind = self.scopes[current].kind;
        if kind.holds_vars() && kind != ScopeKind::Function(FunctionKind::Module) {
            return self.declare_var(name, position).map(drop);
        }
        if is_sloppy_function && self.lookup_in(current, name).is_some_and(|id| self.scopes[id].is_sloppy_function) {
            return Ok(());
        }
        let id = self.declare_lexical(name, VariableKind::LexicalFunction)?;
        if is_sloppy_function {
            self.scopes[id].is_sloppy_function = true;
            self.block_functions.push(id);
        }
        Ok(())
    }

    pub fn note_hoisted_function(&mut self, span: Span) {
        self.current_mut().hoisted_functions.push(span);
    }

    /// Ends, at `position`, the dead zone of the current scope's variables that are still in theirs.
    pub fn end_dead_zones(&mut self, position: u32) {
        let mut next = self.current_mut().last_variable;
        while let Some(variable) = next.map(|id| &mut self.scopes[id])
            && variable.position == NEVER_INITIALIZED
            && !matches!(variable.kind, VariableKind::Import | VariableKind::DerivedThis)
        {
            variable.position = position;
            next = variable.previous_in_scope;
        }
    }

    pub fn make_cell(&mut self, variable: VariableId, cell: u32) {
        self.scopes[variable].location = Location::Cell { slot: 0, cell };
    }
}
