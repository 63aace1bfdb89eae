//! Scopes, variables and the references to them.
//!
//! The parser resolves references as it closes each scope (`builder`). What comes out is [`Scopes`], in which the
//! scopes around the parsed code, restored from a [`SavedScope`] chain, look like any others.
//!
//! A variable lives in a context only if an inner function, `eval` or a mapped arguments object can reach it. The
//! object of a `with`, and the one that holds what sloppy `eval` declares, is the scope's `DYNAMIC_OBJECT` variable.

mod builder;
mod saved;

use std::sync::Arc;

pub(crate) use builder::{Builder, Checkpoint, Redeclared};
pub use saved::SavedScope;

use serde::{Deserialize, Serialize};

use crate::function::FunctionKind;
use crate::names::{Name, Names};
use crate::source::Span;

/// The [`Variable::position`] of one that no place in this source is known to find initialized.
const NEVER_INITIALIZED: u32 = u32::MAX;
/// The [`Scope::context_depth`] until the parse has ended.
const UNKNOWN_DEPTH: u32 = u32::MAX;

macro_rules! ids {
    ($($id:ident indexes $field:ident: $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $id(u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$id> for Scopes {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for Scopes {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.index()]
            }
        }
    )*};
}

ids! {
    ScopeId indexes scopes: Scope;
    VariableId indexes variables: Variable;
    ReferenceId indexes references: Reference;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScopeKind {
    /// The parameters and, if they are all plain identifiers, the body. Also a script, a module or strict `eval` code.
    Function(FunctionKind),
    /// Its `var`s and functions belong to the scope of the caller.
    SloppyEval,
    /// A function's body apart from its parameters, or a static block.
    Body,
    Block,
    Switch,
    Catch,
    With,
    ClassBody,
}

impl ScopeKind {
    /// Whether `var` declarations stop here.
    pub fn holds_vars(self) -> bool {
        matches!(self, Self::Function(_) | Self::SloppyEval | Self::Body)
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Function(_) | Self::SloppyEval)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum VariableKind {
    /// Also a function declared at the top of a function or script.
    Var,
    /// A `var` that exists only because a sloppy block declares a function.
    HoistedVar,
    Parameter,
    /// A parameter in a list with patterns, defaults or a rest parameter, which has a temporal dead zone.
    LexicalParameter,
    /// A `catch` parameter that is a plain identifier.
    CatchParameter,
    /// A function declared in a block, or at the top of a module.
    LexicalFunction,
    Let,
    Const,
    Import,
    /// The name by which a function expression sees itself.
    OwnName,
    Arguments,
    /// `this` in a derived constructor.
    DerivedThis,
    /// Any other variable that no identifier names. It is set before it is read.
    Hidden,
    PrivateField,
    PrivateMethod {
        is_static: bool,
    },
    /// Holds the getter. The next slot holds the setter.
    PrivateAccessor {
        is_static: bool,
        has_getter: bool,
        has_setter: bool,
    },
}

impl VariableKind {
    pub fn has_dead_zone(self) -> bool {
        matches!(self, Self::Let | Self::Const | Self::Import | Self::LexicalParameter | Self::DerivedThis)
    }

    /// Whether a `var` of the same name may not be declared in or through this variable's scope.
    pub fn conflicts_with_var(self) -> bool {
        self.has_dead_zone() || self == Self::LexicalFunction
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Location {
    Register,
    Context(u32),
    /// The context slot holds the module's cell number `cell`, which holds the value.
    Cell {
        slot: u32,
        cell: u32,
    },
    /// Declared at the top of a script, or a `var` of sloppy `eval` code. No reference resolves to it.
    Outside,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub id: VariableId,
    pub name: Name,
    pub kind: VariableKind,
    pub scope: ScopeId,
    pub location: Location,
    /// Whether it may be written again after its first write.
    pub is_reassigned: bool,
    /// Whether some reference in its own function may find it uninitialized.
    pub is_used_early: bool,
    /// For a function in a sloppy block: the `var` that its declaration also assigns.
    pub hoists_to: Option<VariableId>,
    /// For a lexical variable, the end of its initializer. For a `var`, its latest declaration.
    pub position: u32,
    is_captured: bool,
    is_written: bool,
    /// Whether some use does more than read a property of it.
    escapes: bool,
    /// Whether only ordinary sloppy function declarations have declared it, which may be repeated.
    is_sloppy_function: bool,
    /// The variable of the same name in the nearest open scope around this one's.
    shadowed: Option<VariableId>,
    previous_in_scope: Option<VariableId>,
}

impl Variable {
    fn new(id: VariableId, name: Name, kind: VariableKind, scope: ScopeId, position: u32) -> Variable {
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

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
    pub(crate) struct Use: u8 {
        const ASSIGNS = 1;
        /// The name in a declaration.
        const DECLARES = 1 << 1;
        /// A declaration that writes the variable, once for each entry to the variable's scope.
        const INITIALIZES = 1 << 2;
        const FROM_INNER_FUNCTION = 1 << 3;
        const DYNAMIC = 1 << 4;
        /// Only reads a property of the value.
        const PEEKS = 1 << 5;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub name: Name,
    pub position: u32,
    /// `None` for a global.
    pub variable: Option<VariableId>,
    pub(crate) uses: Use,
}

impl Reference {
    /// Whether a `with` or a sloppy `eval` on the way to the variable may supply the name instead.
    pub fn is_dynamic(&self) -> bool {
        self.uses.contains(Use::DYNAMIC)
    }
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub span: Span,
    /// Zero if the scope has no context.
    pub slot_count: u32,
    /// How many of the first slots start uninitialized.
    pub hole_count: u32,
    /// The number of contexts from the outermost one to this scope's own, or to the nearest around it.
    pub context_depth: u32,
    /// Whether this is a `with`, or sloppy `eval` may declare variables here.
    pub has_dynamic_object: bool,
    pub has_using: bool,
    pub has_await_using: bool,
    contains_eval: bool,
    /// Whether the function's arguments object may alias its parameters.
    pub may_map_arguments: bool,
    /// The functions declared directly here, which can run before the code above them. In source order.
    hoisted_functions: Vec<Span>,
    last_variable: Option<VariableId>,
    saved: Option<Arc<SavedScope>>,
    /// Whether this is one of the scopes around the parsed code.
    is_outer: bool,
}

impl Scope {
    fn new(kind: ScopeKind, parent: Option<ScopeId>, start: u32) -> Scope {
        Scope {
            kind,
            parent,
            span: Span { start, end: start },
            slot_count: 0,
            hole_count: 0,
            context_depth: UNKNOWN_DEPTH,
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

#[derive(Debug, Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    variables: Vec<Variable>,
    references: Vec<Reference>,
}

impl Scopes {
    pub fn scope_count(&self) -> usize {
        self.scopes.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.declared_bytes() + size_of_val(&*self.references)
    }

    pub(crate) fn declared_bytes(&self) -> usize {
        size_of_val(&*self.scopes) + size_of_val(&*self.variables)
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// The scopes of the parsed code.
    pub fn ids(&self) -> impl Iterator<Item = ScopeId> {
        (0..self.scopes.len() as u32).map(ScopeId).filter(|id| !self[*id].is_outer)
    }

    /// `scope` and the scopes around it, innermost first.
    pub fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |scope| self[*scope].parent)
    }

    /// The variables of a scope of the parsed code, last declared first.
    pub fn variables(&self, scope: ScopeId) -> impl Iterator<Item = &Variable> {
        let ids = std::iter::successors(self[scope].last_variable, |id| self[*id].previous_in_scope);
        ids.map(|id| &self[id])
    }

    pub fn resolve(&self, reference: ReferenceId) -> Option<Variable> {
        self[reference].variable.map(|id| self[id])
    }

    /// Looks in one scope. The `id` of an outer scope's variable means nothing.
    pub fn find(&self, scope: ScopeId, name: Name, names: &Names) -> Option<Variable> {
        match &self[scope].saved {
            Some(saved) => saved.find(name, names, scope),
            None => self.variables(scope).find(|variable| variable.name == name).copied(),
        }
    }

    /// Whether `reference` may run before its variable is initialized.
    pub fn may_be_uninitialized(&self, reference: ReferenceId) -> bool {
        let reference = &self[reference];
        reference.variable.is_some_and(|variable| self.is_early_use(reference, &self[variable]))
    }

    fn is_early_use(&self, reference: &Reference, variable: &Variable) -> bool {
        if !variable.kind.has_dead_zone() {
            return false;
        }
        let scope = &self[variable.scope];
        let is_in_hoisted_function = || {
            let functions = scope.saved.as_ref().map_or(&scope.hoisted_functions[..], |saved| &saved.hoisted_functions);
            let index = functions.partition_point(|function| function.end <= reference.position);
            functions.get(index).is_some_and(|function| function.start <= reference.position)
        };
        reference.position < variable.position
            || scope.kind == ScopeKind::Switch
            || reference.uses.contains(Use::FROM_INNER_FUNCTION) && is_in_hoisted_function()
    }
}
