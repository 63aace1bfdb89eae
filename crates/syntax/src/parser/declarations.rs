//! Declarations of variables, functions and classes.

use super::patterns::Binding;
use super::*;
use crate::scope::{Use, VariableKind};

/// How a declaration stands in a module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Export {
    No,
    Named,
    Default,
}

impl<'a> Parser<'a, '_> {
    /// The kind of variable declaration that starts here, if one does.
    pub(super) fn declaration_kind(&mut self, is_in_for: bool) -> Option<DeclarationKind> {
        match self.token().kind {
            Kind::Var => return Some(DeclarationKind::Var),
            Kind::Const => return Some(DeclarationKind::Const),
            Kind::Identifier if !self.token().escaped => {}
            _ => return None,
        }
        let is_name_on_line = |token: &Token| token.kind == Kind::Identifier && !token.after_newline;
        match self.token().name {
            Name::LET => matches!(self.peek().kind, Kind::Identifier | Kind::LeftBracket | Kind::LeftBrace)
                .then_some(DeclarationKind::Let),
            Name::USING => {
                let next = self.peek();
                let is_loop_target =
                    is_in_for && next.is_word(Name::OF) && self.lexer.token_after(next.end).kind != Kind::Assign;
                (is_name_on_line(&next) && !is_loop_target).then_some(DeclarationKind::Using)
            }
            Name::AWAIT if self.grammar.contains(Grammar::AWAIT) => {
                let next = self.peek();
                let is_using = next.is_word(Name::USING) && !next.after_newline;
                (is_using && is_name_on_line(&self.lexer.token_after(next.end))).then_some(DeclarationKind::AwaitUsing)
            }
            _ => None,
        }
    }

    pub(super) fn variable_statement(&mut self, kind: DeclarationKind, export: Export) -> Parsed<Stmt<'a>> {
        let position = self.start();
        let declarators = self.declarators(kind, export, false)?;
        self.semicolon()?;
        Ok(self.statement_node(StatementKind::Declaration(kind, declarators), position))
    }

    /// Parses from the keyword. In the head of a `for`, a first declarator before `in` or `of` needs no value, and its
    /// dead zone is left open.
    pub(super) fn declarators(
        &mut self,
        kind: DeclarationKind,
        export: Export,
        is_in_for: bool,
    ) -> Parsed<&'a [Declarator<'a>]> {
        let is_using = matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing);
        if is_using {
            self.begin_using(kind)?;
        }
        self.advance();
        let variable_kind = match kind {
            DeclarationKind::Var => VariableKind::Var,
            DeclarationKind::Let => VariableKind::Let,
            _ => VariableKind::Const,
        };
        let mut declarators = List::new();
        loop {
            let target = if is_using { self.identifier()? } else { self.binding_target()? };
            self.check_element(target, Some(Binding { kind: variable_kind, is_exported: export == Export::Named }))?;
            let value = self.eat(Kind::Assign).then(|| self.assignment()).transpose()?;
            declarators.push(Declarator { target, value });
            if is_in_for && declarators.len() == 1 && self.at_in_or_of() {
                break;
            }
            match (value, target.kind) {
                (Some(value), _) if target.is_pattern() => self.note_operand(value)?,
                (Some(_), _) => {}
                (None, ExpressionKind::Identifier(reference)) if kind == DeclarationKind::Var => {
                    self.scopes.scopes[reference].uses = Use::DECLARES;
                }
                (None, ExpressionKind::Identifier(_)) if kind == DeclarationKind::Let => {}
                (None, ExpressionKind::Identifier(_)) => {
                    return self.fail_at(target.position, "Missing initializer in const declaration");
                }
                (None, _) => return self.fail_at(target.position, "Missing initializer in destructuring declaration"),
            }
            self.scopes.end_dead_zones(self.previous_end);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(self.arena.slice(&declarators))
    }

    fn begin_using(&mut self, kind: DeclarationKind) -> Parsed<()> {
        let scope = self.scopes.current_mut();
        scope.has_using = true;
        scope.has_await_using |= kind == DeclarationKind::AwaitUsing;
        if let ScopeKind::Function(FunctionKind::Script | FunctionKind::Eval)
        | ScopeKind::SloppyEval
        | ScopeKind::Switch = scope.kind
        {
            return self.fail("A using declaration must be inside a block, a function or a module");
        }
        if kind == DeclarationKind::AwaitUsing {
            self.function.has_await = true;
            self.advance();
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn function_declaration(&mut self, export: Export) -> Parsed<Stmt<'a>> {
        let header = self.function_keywords()?;
        let position = self.start();
        let (name, variable) = match self.token().kind {
            Kind::Identifier => (self.token().name, self.identifier_name()?),
            _ if export == Export::Default => (Name::DEFAULT, Name::DEFAULT_EXPORT),
            Kind::LeftParen => return self.fail_at(header.start, "Function statements require a function name"),
            _ => return self.unexpected(),
        };
        self.check_identifier(variable, position)?;
        let is_sloppy_function = !self.is_strict() && !header.is_async && !header.is_generator;
        if self.scopes.declare_function(variable, position, is_sloppy_function).is_err() {
            return self.redeclared(name, position);
        }
        self.export_declared(export, variable, position)?;
        let reference = self.scopes.reference(variable, position);
        self.scopes.scopes[reference].uses = Use::DECLARES | Use::INITIALIZES;
        let function = self.parameters_and_body(header, name, false)?;
        self.check_function_name(function, position)?;
        self.scopes.note_hoisted_function(Span { start: header.start, end: self.previous_end });
        Ok(self.statement_node(StatementKind::Function(reference, function), header.start))
    }

    #[inline(never)]
    pub(super) fn class_declaration(&mut self, export: Export) -> Parsed<Stmt<'a>> {
        let start = self.start();
        let next = self.peek();
        let (name, position) = match next.kind {
            Kind::Identifier => (next.name, next.start),
            _ if export == Export::Default => (Name::DEFAULT_EXPORT, start),
            _ => {
                self.advance();
                return self.unexpected();
            }
        };
        let value = self.class_expression()?;
        self.export_declared(export, name, position)?;
        self.declare_with_value(name, position, value, start)
    }

    /// The statement `let name = value`.
    pub(super) fn declare_with_value(
        &mut self,
        name: Name,
        position: u32,
        value: Expr<'a>,
        start: u32,
    ) -> Parsed<Stmt<'a>> {
        let target = self.reference(name, position)?;
        self.check_element(target, Some(Binding::of(VariableKind::Let)))?;
        self.scopes.end_dead_zones(self.previous_end);
        let declarators = self.arena.slice(&[Declarator { target, value: Some(value) }]);
        Ok(self.statement_node(StatementKind::Declaration(DeclarationKind::Let, declarators), start))
    }
}
