//! Scopes that outlive a parse, for compiling an inner function or `eval` code later.
//!
//! A chain has a link for every scope with a context, and for those without one that later code must know about.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Location, Scope, ScopeId, ScopeKind, Scopes, Variable, VariableId, VariableKind};
use crate::function::FunctionKind;
use crate::names::{Name, Names};
use crate::source::Span;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct SavedVariable {
    #[serde(skip)]
    hash: u32,
    text: Span,
    kind: VariableKind,
    location: Location,
    is_reassigned: bool,
    position: u32,
}

/// The variables of one context, and the scopes around it.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedScope {
    #[serde(with = "crate::stored::links")]
    parent: Option<Arc<SavedScope>>,
    kind: ScopeKind,
    span: Span,
    slot_count: u32,
    has_dynamic_object: bool,
    /// Sorted by hash.
    variables: Box<[SavedVariable]>,
    text: Box<[u16]>,
    pub(super) hoisted_functions: Box<[Span]>,
}

impl SavedScope {
    pub fn parent(&self) -> Option<&Arc<SavedScope>> {
        self.parent.as_ref()
    }

    pub fn kind(&self) -> ScopeKind {
        self.kind
    }

    pub fn span(&self) -> Span {
        self.span
    }

    /// Zero if the scope has no context.
    pub fn slot_count(&self) -> u32 {
        self.slot_count
    }

    /// The names of hidden variables start with a dot.
    pub fn variables(&self) -> impl Iterator<Item = (&[u16], VariableKind, Location)> {
        self.variables.iter().map(|variable| (self.text(variable), variable.kind, variable.location))
    }

    /// A block inside `parent` whose context has a slot for each variable, in order.
    pub fn block<'t>(
        parent: Option<Arc<SavedScope>>,
        declared: impl Iterator<Item = (&'t [u16], VariableKind)>,
    ) -> Arc<SavedScope> {
        let mut text = Vec::new();
        let save = |(slot, (name, kind))| {
            let start = text.len() as u32;
            text.extend_from_slice(name);
            let (text, location) = (Span { start, end: text.len() as u32 }, Location::Context(slot));
            SavedVariable { hash: 0, text, kind, location, is_reassigned: true, position: 0 }
        };
        let variables: Box<[_]> = (0..).zip(declared).map(save).collect();
        let mut block = SavedScope {
            parent,
            kind: ScopeKind::Block,
            span: Span::default(),
            slot_count: variables.len() as u32,
            has_dynamic_object: false,
            variables,
            text: text.into(),
            hoisted_functions: Box::default(),
        };
        block.hash_again();
        Arc::new(block)
    }

    fn new<'v>(
        scope: &Scope,
        variables: impl Iterator<Item = &'v Variable>,
        parent: Option<Arc<SavedScope>>,
        names: &Names,
    ) -> SavedScope {
        let mut text = Vec::new();
        let save = |&Variable { name, kind, location, is_reassigned, position, .. }| {
            let start = text.len() as u32;
            text.extend_from_slice(names.text(name));
            let text = Span { start, end: text.len() as u32 };
            SavedVariable { hash: names.hash(name), text, kind, location, is_reassigned, position }
        };
        let has_slot = |variable: &&Variable| !matches!(variable.location, Location::Register | Location::Outside);
        let mut variables: Box<[_]> = variables.filter(has_slot).map(save).collect();
        variables.sort_unstable_by_key(|variable| variable.hash);
        let has_dead_zones = scope.hole_count > 0 || scope.kind == ScopeKind::Function(FunctionKind::Module);
        SavedScope {
            parent,
            kind: scope.kind,
            span: scope.span,
            slot_count: scope.slot_count,
            has_dynamic_object: scope.has_dynamic_object,
            variables,
            text: text.into(),
            hoisted_functions: if has_dead_zones { scope.hoisted_functions[..].into() } else { Box::default() },
        }
    }

    /// Each process has its own seed.
    pub(crate) fn hash_again(&mut self) {
        for index in 0..self.variables.len() {
            self.variables[index].hash = Names::hash_of(self.text(&self.variables[index]));
        }
        self.variables.sort_unstable_by_key(|variable| variable.hash);
    }

    fn text(&self, variable: &SavedVariable) -> &[u16] {
        &self.text[variable.text.start as usize..variable.text.end as usize]
    }

    pub(super) fn find(&self, name: Name, names: &Names, scope: ScopeId) -> Option<Variable> {
        let hash = names.hash(name);
        let candidates = &self.variables[self.variables.partition_point(|variable| variable.hash < hash)..];
        let mut candidates = candidates.iter().take_while(|variable| variable.hash == hash);
        let saved = candidates.find(|variable| self.text(variable) == names.text(name))?;
        let mut variable = Variable::new(VariableId(u32::MAX), name, saved.kind, scope, saved.position);
        (variable.location, variable.is_reassigned) = (saved.location, saved.is_reassigned);
        Some(variable)
    }
}

impl Drop for SavedScope {
    /// A loop, because nested `eval`s make chains of any length.
    fn drop(&mut self) {
        let mut next = self.parent.take();
        while let Some(mut scope) = next.and_then(Arc::into_inner) {
            next = scope.parent.take();
        }
    }
}

impl Scope {
    pub(super) fn is_eval(&self) -> bool {
        matches!(self.kind, ScopeKind::SloppyEval | ScopeKind::Function(FunctionKind::Eval))
    }

    /// Positions mean nothing across an `eval`, and a constructor looks for its class.
    fn is_worth_saving(&self) -> bool {
        self.slot_count > 0 || self.is_eval() || self.kind == ScopeKind::ClassBody
    }
}

impl Scopes {
    /// The chain that code inside `scope` sees.
    pub fn save(&mut self, scope: ScopeId, names: &Names) -> Option<Arc<SavedScope>> {
        let mut unsaved = Vec::new();
        let mut chain = None;
        for id in self.chain(scope).filter(|id| self[*id].is_worth_saving()) {
            chain.clone_from(&self[id].saved);
            if chain.is_some() {
                break;
            }
            unsaved.push(id);
        }
        for id in unsaved.into_iter().rev() {
            chain = Some(Arc::new(SavedScope::new(&self[id], self.variables(id), chain, names)));
            self[id].saved.clone_from(&chain);
        }
        chain
    }

    /// Adds the scopes of a saved chain, and gives the innermost.
    pub(super) fn restore(&mut self, chain: Option<&Arc<SavedScope>>) -> Option<ScopeId> {
        let links: Vec<_> = std::iter::successors(chain, |link| link.parent()).collect();
        let mut innermost = None;
        for link in links.into_iter().rev() {
            let mut scope = Scope::new(link.kind, innermost, link.span.start);
            (scope.slot_count, scope.has_dynamic_object) = (link.slot_count, link.has_dynamic_object);
            (scope.saved, scope.is_outer) = (Some(link.clone()), true);
            innermost = Some(ScopeId(self.scopes.len() as u32));
            self.scopes.push(scope);
        }
        innermost
    }
}
