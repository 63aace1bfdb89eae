//! Declares variables and resolves references while the parser runs.
//!
//! `innermost` maps each name to its variable in the nearest open scope, so neither step hashes. References wait on a
//! stack; closing a scope resolves those that it declares and leaves the rest to the scopes around it. A direct `eval`
//! is a reference too, to a name that never resolves, so that it reaches every scope around it the same way.
//!
//! Among open scopes, an inner one has the greater id.

mod close;
mod declare;
mod finish;

use std::sync::Arc;

use super::{
    Location, NEVER_INITIALIZED, Reference, ReferenceId, SavedScope, Scope, ScopeId, ScopeKind, Scopes, UNKNOWN_DEPTH,
    Use, Variable, VariableId, VariableKind,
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
    /// How long the builder's lists of these names were when the scope opened.
    unresolved: usize,
    block_functions: usize,
}

pub(crate) struct Builder {
    pub scopes: Scopes,
    open: Vec<OpenScope>,
    /// The innermost of the scopes around the parsed code.
    outer: Option<ScopeId>,
    innermost: Vec<Option<VariableId>>,
    unresolved: Vec<ReferenceId>,
    /// Functions in sloppy blocks that may still become `var`s.
    block_functions: Vec<VariableId>,
    /// By name: its index in the list of free variables being collected, if the entry there agrees.
    free_index: Vec<u32>,
}

/// The place for `name` in a table by name, which grows to have it.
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
            if self.scopes[id].kind.holds_vars() { id } else { self.open.last().map_or(id, |open| open.var_scope) };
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
}
