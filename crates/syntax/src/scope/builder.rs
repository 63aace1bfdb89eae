//! Declares variables and resolves references while the parser runs.
//!
//! `innermost` maps each name to its variable in the nearest open scope, so neither step hashes. References wait on a
//! stack; closing a scope resolves those that it declares and leaves the rest to the scopes around it. A direct `eval`
//! is a reference too, to a name that never resolves, so that it reaches every scope around it the same way.
//!
//! Among open scopes, an inner one has the greater id.

use std::sync::Arc;

use super::{
    Location, Reference, ReferenceId, SavedScope, Scope, ScopeId, ScopeKind, Scopes, Use, Variable, VariableId,
    VariableKind,
};
use crate::function::{FunctionKind, SavedName};
use crate::names::{Name, Names};
use crate::source::Span;

/// The name is already declared.
pub(crate) struct Redeclared;

/// How much had been built at some point.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    scopes: u32,
    variables: u32,
    references: u32,
    unresolved: u32,
}

struct OpenScope {
    id: ScopeId,
    /// The nearest scope that holds `var`s.
    var_scope: ScopeId,
    unresolved: usize,
    block_functions: usize,
}

pub(crate) struct Builder {
    pub scopes: Scopes,
    open: Vec<OpenScope>,
    outer: Option<ScopeId>,
    innermost: Vec<Option<VariableId>>,
    unresolved: Vec<ReferenceId>,
    /// Functions in sloppy blocks that may still become `var`s.
    block_functions: Vec<VariableId>,
    /// By name: its index in the list of free variables being collected, if the entry there agrees.
    free_index: Vec<u32>,
}

impl Scope {
    pub(super) fn new(kind: ScopeKind, parent: Option<ScopeId>, start: u32) -> Scope {
        Scope {
            kind,
            parent,
            span: Span { start, end: start },
            slot_count: 0,
            hole_count: 0,
            context_depth: u32::MAX,
            has_dynamic_object: false,
            has_using: false,
            has_await_using: false,
            contains_eval: false,
            may_map_arguments: false,
            hoisted_functions: Vec::new(),
            last_variable: None,
            saved: None,
            is_outer: false,
        }
    }
}

impl Variable {
    pub(super) fn new(id: VariableId, name: Name, kind: VariableKind, scope: ScopeId, position: u32) -> Variable {
        use VariableKind::*;
        Variable {
            id,
            name,
            kind,
            scope,
            location: Location::Register,
            is_reassigned: false,
            is_used_early: false,
            hoists_to: None,
            position,
            is_captured: false,
            is_written: matches!(kind, Parameter | LexicalParameter | Arguments | CatchParameter),
            escapes: false,
            is_sloppy_function: false,
            shadowed: None,
            previous_in_scope: None,
        }
    }
}

fn entry<T: Default + Clone>(table: &mut Vec<T>, name: Name) -> &mut T {
    if table.len() <= name.index() {
        table.resize(name.index() * 2 + 64, T::default());
    }
    &mut table[name.index()]
}

impl Builder {
    pub fn new(chain: Option<&Arc<SavedScope>>) -> Builder {
        let mut scopes = Scopes::default();
        let outer = scopes.restore(chain);
        Builder {
            scopes,
            open: Vec::new(),
            outer,
            innermost: Vec::new(),
            unresolved: Vec::new(),
            block_functions: Vec::new(),
            free_index: Vec::new(),
        }
    }

    fn top(&self) -> &OpenScope {
        self.open.last().expect("declarations are parsed inside a scope")
    }

    pub fn current(&self) -> ScopeId {
        self.top().id
    }

    pub fn current_mut(&mut self) -> &mut Scope {
        let id = self.current();
        &mut self.scopes[id]
    }

    fn var_scope(&self) -> ScopeId {
        self.top().var_scope
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            scopes: self.scopes.scopes.len() as u32,
            variables: self.scopes.variables.len() as u32,
            references: self.scopes.references.len() as u32,
            unresolved: self.unresolved.len() as u32,
        }
    }

    pub fn open(&mut self, kind: ScopeKind, start: u32) -> ScopeId {
        let id = ScopeId(self.scopes.scopes.len() as u32);
        let parent = self.open.last().map(|open| open.id).or(self.outer);
        self.scopes.scopes.push(Scope::new(kind, parent, start));
        self.reopen(id);
        if kind == ScopeKind::With {
            self.add_dynamic_object();
        }
        id
    }

    /// Continues a closed scope. No scope opened after it may still be open.
    pub fn reopen(&mut self, id: ScopeId) {
        let var_scope =
            if self.scopes[id].kind.holds_vars() { id } else { self.open.last().map_or(id, |o| o.var_scope) };
        let (unresolved, block_functions) = (self.unresolved.len(), self.block_functions.len());
        self.open.push(OpenScope { id, var_scope, unresolved, block_functions });
        let mut next = self.scopes[id].last_variable;
        while let Some(variable) = next {
            self.link(variable);
            next = self.scopes[variable].previous_in_scope;
        }
    }

    /// Opens an arrow function's scope, which takes in the parameters parsed since `head`.
    pub fn open_arrow(&mut self, head: Checkpoint, start: u32) -> ScopeId {
        let id = self.open(ScopeKind::Function(FunctionKind::Arrow), start);
        let parent = self.scopes[id].parent;
        for scope in &mut self.scopes.scopes[head.scopes as usize..id.index()] {
            if scope.parent == parent {
                scope.parent = Some(id);
            }
        }
        if let Some(open) = self.open.last_mut() {
            open.unresolved = head.unresolved as usize;
        }
        id
    }

    #[inline]
    pub fn reference(&mut self, name: Name, position: u32) -> ReferenceId {
        let id = ReferenceId(self.scopes.references.len() as u32);
        self.scopes.references.push(Reference { name, position, variable: None, uses: Use::empty() });
        self.unresolved.push(id);
        id
    }

    /// Takes back the latest reference, which turned out to be a label or a keyword.
    pub fn forget_reference(&mut self) {
        self.unresolved.pop();
    }

    #[inline]
    fn lookup(&self, name: Name) -> Option<VariableId> {
        self.innermost.get(name.index()).copied().flatten()
    }

    #[inline]
    pub fn lookup_in(&self, scope: ScopeId, name: Name) -> Option<VariableId> {
        self.lookup(name).filter(|id| self.scopes[*id].scope == scope)
    }

    /// Puts a variable in its name's chain, which is ordered from inner scopes to outer ones.
    fn link(&mut self, id: VariableId) {
        let Variable { name, scope, .. } = self.scopes[id];
        let (mut inner, mut outer) = (None, self.lookup(name));
        while let Some(other) = outer.filter(|other| self.scopes[*other].scope > scope) {
            (inner, outer) = (outer, self.scopes[other].shadowed);
        }
        self.scopes[id].shadowed = outer;
        match inner {
            Some(inner) => self.scopes[inner].shadowed = Some(id),
            None => *entry(&mut self.innermost, name) = Some(id),
        }
    }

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
        let position = if kind.has_dead_zone() { u32::MAX } else { 0 };
        self.add_to(self.current(), name, kind, position)
    }

    fn add_dynamic_object(&mut self) {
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
            && variable.position == u32::MAX
            && !matches!(variable.kind, VariableKind::Import | VariableKind::DerivedThis)
        {
            variable.position = position;
            next = variable.previous_in_scope;
        }
    }

    pub fn make_cell(&mut self, variable: VariableId, cell: u32) {
        self.scopes[variable].location = Location::Cell { slot: 0, cell };
    }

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

    /// Forgets the closed function parsed since `start`, but for one reference to each of its free variables.
    pub fn summarize(&mut self, start: Checkpoint) -> Box<[(SavedName, Use)]> {
        let mut free: smallvec::SmallVec<[Reference; 16]> = smallvec::SmallVec::new();
        for id in self.unresolved.drain(start.unresolved as usize..) {
            let reference = self.scopes[id];
            let index = entry(&mut self.free_index, reference.name);
            match free.get_mut(*index as usize) {
                Some(known) if known.name == reference.name => known.uses |= reference.uses,
                _ => {
                    *index = free.len() as u32;
                    free.push(reference);
                }
            }
        }
        self.scopes.scopes.truncate(start.scopes as usize);
        self.scopes.variables.truncate(start.variables as usize);
        self.scopes.references.truncate(start.references as usize);
        let save = |Reference { name, position, uses, .. }| {
            let id = self.reference(name, position);
            self.scopes[id].uses = uses;
            (if name.is_predefined() { SavedName::Predefined(name) } else { SavedName::WrittenAt(position) }, uses)
        };
        free.into_iter().map(save).collect()
    }

    /// Resolves what is left against the outer scopes, and assigns context slots. Fails on an undeclared private name.
    pub fn finish(mut self, names: &Names) -> Result<Scopes, Reference> {
        // By name: the variable, if any, and whether the way to it is dynamic.
        let mut known: Vec<Option<(Option<VariableId>, bool)>> = Vec::new();
        let is_eval = self.scopes.ids().next().is_some_and(|root| self.scopes[root].is_eval());
        for id in std::mem::take(&mut self.unresolved) {
            let name = self.scopes[id].name;
            let (variable, is_dynamic) = match self.outer {
                Some(_) => *entry(&mut known, name).get_or_insert_with(|| self.resolve_outside(name, names, is_eval)),
                None => (None, false),
            };
            if variable.is_none() && names.text(name).first() == Some(&u16::from(b'#')) {
                return Err(self.scopes[id]);
            }
            self.scopes[id].variable = variable;
            if is_dynamic {
                self.scopes[id].uses |= Use::DYNAMIC;
            }
        }
        self.assign_slots();
        Ok(self.scopes)
    }

    fn resolve_outside(&mut self, name: Name, names: &Names, mut is_other_source: bool) -> (Option<VariableId>, bool) {
        let mut is_dynamic = false;
        let mut next = self.outer;
        while let Some(scope) = next {
            if let Some(mut variable) = self.scopes.find(scope, name, names) {
                variable.id = VariableId(self.scopes.variables.len() as u32);
                if is_other_source {
                    variable.position = u32::MAX;
                }
                self.scopes.variables.push(variable);
                let is_shadowable = variable.kind == VariableKind::OwnName && self.scopes[scope].has_dynamic_object;
                return (Some(variable.id), is_dynamic || is_shadowable);
            }
            is_dynamic |= self.scopes[scope].has_dynamic_object;
            is_other_source |= self.scopes[scope].is_eval();
            next = self.scopes[scope].parent;
        }
        (None, is_dynamic)
    }

    fn assign_slots(&mut self) {
        let Scopes { scopes, variables, .. } = &mut self.scopes;
        for starts_as_hole in [true, false] {
            for variable in variables.iter_mut().filter(|variable| variable.is_captured) {
                let scope = &mut scopes[variable.scope.index()];
                let slot = scope.slot_count;
                variable.location = match variable.location {
                    Location::Register if variable.kind.has_dead_zone() == starts_as_hole => Location::Context(slot),
                    Location::Cell { cell, .. } if !starts_as_hole => Location::Cell { slot, cell },
                    _ => continue,
                };
                scope.slot_count += 1;
                scope.hole_count += u32::from(starts_as_hole);
            }
        }
        // An arrow function's scope is newer than those in its parameters, so a parent may come after its child.
        let mut pending = Vec::new();
        for index in 0..scopes.len() {
            let mut next = Some(ScopeId(index as u32));
            while let Some(id) = next.filter(|id| scopes[id.index()].context_depth == u32::MAX) {
                pending.push(id);
                next = scopes[id.index()].parent;
            }
            let mut depth = next.map_or(0, |id| scopes[id.index()].context_depth);
            for id in pending.drain(..).rev() {
                depth += u32::from(scopes[id.index()].slot_count > 0);
                scopes[id.index()].context_depth = depth;
            }
        }
    }
}
