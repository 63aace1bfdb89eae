//! Checks that an expression is a valid target or pattern, and declares the names that a pattern binds.
//!
//! No walk enters a default value, and none enters an assignment pattern that already has its own `=`, so each node
//! is visited at most twice.

use super::*;
use crate::scope::{Redeclared, Use, VariableKind};

const INVALID_ELEMENT: &str = "Invalid destructuring assignment target";
const MISPLACED_REST: &str = "Rest element must be last element";
pub(super) const EVAL_OR_ARGUMENTS: &str = "Unexpected eval or arguments in strict mode";

/// How a pattern's names are declared.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub kind: VariableKind,
    pub is_exported: bool,
}

impl Binding {
    pub fn of(kind: VariableKind) -> Self {
        Binding { kind, is_exported: false }
    }
}

impl<'a> Parser<'a, '_> {
    /// An identifier or a property access.
    pub(super) fn check_target(&mut self, target: Expr<'a>, message: &'static str) -> Parsed<()> {
        match target.kind {
            ExpressionKind::Identifier(reference) => {
                if self.is_strict() && self.scopes.scopes[reference].name.is_eval_or_arguments() {
                    return self.fail_at(target.position, EVAL_OR_ARGUMENTS);
                }
                self.scopes.scopes[reference].uses |= Use::ASSIGNS;
            }
            ExpressionKind::Member(..) | ExpressionKind::Index(..) => self.note_object_escapes(target),
            ExpressionKind::PrivateMember(..) | ExpressionKind::SuperMember { .. } => {}
            _ => return self.fail_at(target.position, message),
        }
        Ok(())
    }

    /// Sloppy code may assign to a call, which throws when it runs.
    pub(super) fn check_target_or_call(&mut self, target: Expr<'a>, message: &'static str) -> Parsed<()> {
        match target.kind {
            ExpressionKind::Call(_, [Expression { kind: ExpressionKind::TemplateObject(_), .. }, ..]) => {}
            ExpressionKind::Call(..) | ExpressionKind::EvalCall(..) if !self.is_strict() => return Ok(()),
            _ => {}
        }
        self.check_target(target, message)
    }

    pub(super) fn check_target_or_pattern(&mut self, target: Expr<'a>, message: &'static str) -> Parsed<()> {
        if target.is_pattern() && !target.is_parenthesized() {
            self.cover_error = None;
            return self.check_element(target, None);
        }
        self.check_target_or_call(target, message)
    }

    pub(super) fn check_no_rest_before_comma(&mut self, elements: &[Expr]) -> Parsed<()> {
        match elements.last() {
            Some(rest) if rest.is_spread() => self.fail_at(rest.position, MISPLACED_REST),
            _ => Ok(()),
        }
    }

    /// The elements of an array pattern, or a list of parameters.
    pub(super) fn check_elements(&mut self, elements: &[Expr<'a>], binding: Option<Binding>) -> Parsed<()> {
        for (index, element) in elements.iter().enumerate() {
            match element.kind {
                ExpressionKind::Elision => {}
                ExpressionKind::Spread(_) if index + 1 < elements.len() => {
                    return self.fail_at(element.position, MISPLACED_REST);
                }
                ExpressionKind::Spread(Expression { kind: ExpressionKind::Assign { .. }, position, .. }) => {
                    return self.fail_at(*position, "Rest element may not have a default initializer");
                }
                ExpressionKind::Spread(target) => self.check_element(target, binding)?,
                _ => self.check_element(element, binding)?,
            }
        }
        Ok(())
    }

    /// A target or a pattern, perhaps with a default. Without `binding`, it is being assigned to.
    pub(super) fn check_element(&mut self, element: Expr<'a>, binding: Option<Binding>) -> Parsed<()> {
        self.check_stack()?;
        let is_bare = !element.is_parenthesized();
        match (element.kind, binding) {
            (ExpressionKind::Identifier(reference), Some(binding)) if is_bare => self.declare(reference, binding),
            (ExpressionKind::Assign { target, .. }, _) if is_bare => match binding {
                None if target.is_pattern() => Ok(()),
                _ => self.check_element(target, binding),
            },
            (ExpressionKind::Array { elements, has_trailing_comma }, _) if is_bare => {
                if has_trailing_comma {
                    self.check_no_rest_before_comma(elements)?;
                }
                self.check_elements(elements, binding)
            }
            (ExpressionKind::Object { properties, has_trailing_comma }, _) if is_bare => {
                for (index, property) in properties.iter().enumerate() {
                    match *property {
                        Property::Value(_, value) | Property::Prototype(value) => self.check_element(value, binding)?,
                        Property::Spread(rest) if has_trailing_comma || index + 1 < properties.len() => {
                            return self.fail_at(rest.position, MISPLACED_REST);
                        }
                        Property::Spread(rest)
                            if rest.is_pattern() || matches!(rest.kind, ExpressionKind::Assign { .. }) =>
                        {
                            return self.fail_at(rest.position, "`...` must be followed by an assignable reference");
                        }
                        Property::Spread(rest) => self.check_element(rest, binding)?,
                        Property::Method(_, method) => {
                            return self.fail_at(method.function.header.start, INVALID_ELEMENT);
                        }
                    }
                }
                Ok(())
            }
            (_, None) => self.check_target(element, INVALID_ELEMENT),
            (_, Some(_)) => self.fail_at(element.position, INVALID_ELEMENT),
        }
    }

    /// Declares the variable that `reference` names, and makes the reference initialize it.
    fn declare(&mut self, reference: scope::ReferenceId, binding: Binding) -> Parsed<()> {
        let scope::Reference { name, position, .. } = self.scopes.scopes[reference];
        if name.is_eval_or_arguments() && self.is_strict() {
            return self.fail_at(position, EVAL_OR_ARGUMENTS);
        }
        let mut uses = Use::DECLARES | Use::INITIALIZES;
        let declared = match binding.kind {
            VariableKind::Var => {
                if self.function.loop_depth > 0 {
                    uses |= Use::ASSIGNS;
                }
                self.scopes.declare_var(name, position)
            }
            VariableKind::Parameter | VariableKind::LexicalParameter | VariableKind::CatchParameter => {
                uses = Use::DECLARES;
                self.scopes.declare_parameter(name, binding.kind)
            }
            _ if name == Name::LET => return self.fail_at(position, "let is disallowed as a lexically bound name"),
            _ => self.scopes.declare_lexical(name, binding.kind),
        };
        self.scopes.scopes[reference].uses = uses;
        match (declared, binding.kind) {
            (Ok(_), _) if binding.is_exported => self.export_local(name, name, position),
            (Ok(_), _) => Ok(()),
            (Err(Redeclared), VariableKind::Parameter | VariableKind::LexicalParameter)
                if self.scopes.current_mut().kind != ScopeKind::Catch =>
            {
                self.function.duplicate_parameter.get_or_insert(position);
                Ok(())
            }
            (Err(Redeclared), _) => self.redeclared(name, position),
        }
    }

    pub(super) fn redeclared<T>(&mut self, name: Name, position: u32) -> Parsed<T> {
        self.fail_naming(position, "Identifier '%' has already been declared", name)
    }

    /// An identifier or a pattern that is known to be one, not yet checked or declared.
    pub(super) fn binding_target(&mut self) -> Parsed<Expr<'a>> {
        let outer = self.cover_error;
        let target = match self.token().kind {
            Kind::LeftBracket => self.array_literal(),
            Kind::LeftBrace => self.object_literal(),
            _ => self.identifier(),
        };
        self.cover_error = outer;
        target
    }

    /// Adds `= value` to `target`, if that follows.
    pub(super) fn default_value(&mut self, target: Expr<'a>) -> Parsed<Expr<'a>> {
        let position = self.start();
        if !self.eat(Kind::Assign) {
            return Ok(target);
        }
        let value = self.assignment()?;
        Ok(self.node(ExpressionKind::Assign { target, value }, position))
    }
}
