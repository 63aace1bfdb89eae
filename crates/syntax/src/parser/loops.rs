//! `while`, `do` and the four kinds of `for`.

use super::declarations::Export;
use super::statements::Place;
use super::*;
use crate::scope::ScopeId;

impl<'a> Parser<'a, '_> {
    #[inline(never)]
    pub(super) fn loop_statement(&mut self) -> Parsed<StatementKind<'a>> {
        let mut start = self.start();
        for label in self.labels.iter_mut().rev() {
            if label.body_start != start {
                break;
            }
            (label.is_loop, start) = (true, label.start);
        }
        self.function.loop_depth += 1;
        self.function.breakable_depth += 1;
        let kind = if self.at(Kind::While) {
            StatementKind::While(self.condition(Kind::While)?, self.statement(Place::Other)?)
        } else if self.eat(Kind::Do) {
            let kind = StatementKind::DoWhile(self.statement(Place::Other)?, self.condition(Kind::While)?);
            self.eat(Kind::Semicolon);
            kind
        } else {
            let scope = self.scopes.open(ScopeKind::Block, self.start());
            let kind = self.for_statement(scope)?;
            self.scopes.close(self.previous_end, None);
            kind
        };
        self.function.loop_depth -= 1;
        self.function.breakable_depth -= 1;
        Ok(kind)
    }

    pub(super) fn at_in_or_of(&self) -> bool {
        self.at(Kind::In) || self.token().is_word(Name::OF)
    }

    fn for_statement(&mut self, scope: ScopeId) -> Parsed<StatementKind<'a>> {
        self.advance();
        let is_await = self.grammar.contains(Grammar::AWAIT) && self.eat_word(Name::AWAIT);
        self.function.has_await |= is_await;
        self.expect(Kind::LeftParen)?;
        let first = *self.token();
        self.grammar |= Grammar::NO_IN;
        let initializer = if let Some(kind) = self.declaration_kind(true) {
            let declarators = self.declarators(kind, Export::No, true)?;
            if self.at_in_or_of() {
                self.check_loop_declaration(kind, declarators)?;
                return self.for_each(scope, is_await, Some(kind), declarators[0]);
            }
            Some(StatementKind::Declaration(kind, declarators))
        } else if self.at(Kind::Semicolon) {
            None
        } else {
            let target = self.assignment_or_pattern()?;
            if self.at_in_or_of() {
                let is_bare_async = first.is_word(Name::ASYNC) && self.previous_end == first.end && !is_await;
                if !self.at(Kind::In) && (first.is_word(Name::LET) || is_bare_async) {
                    return self.fail_naming(
                        first.start,
                        "The left-hand side of a for-of loop may not be '%'.",
                        first.name,
                    );
                }
                self.check_target_or_pattern(target, "Invalid left-hand side in for-loop")?;
                return self.for_each(scope, is_await, None, Declarator { target, value: None });
            }
            self.report_cover_error()?;
            Some(StatementKind::Expression(if self.at(Kind::Comma) { self.sequence_after(target)? } else { target }))
        };
        self.grammar -= Grammar::NO_IN;
        if is_await {
            return self.unexpected();
        }
        self.expect(Kind::Semicolon)?;
        let initializer = initializer.map(|kind| self.statement_node(kind, first.start));
        let test = self.optional_expression_before(Kind::Semicolon)?;
        let update = self.optional_expression_before(Kind::RightParen)?;
        let body = self.statement(Place::Other)?;
        Ok(StatementKind::For(self.arena.alloc(For { scope, initializer, test, update, body })))
    }

    fn optional_expression_before(&mut self, end: Kind) -> Parsed<Option<Expr<'a>>> {
        let expression = if self.at(end) { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Ok(expression)
    }

    fn check_loop_declaration(&mut self, kind: DeclarationKind, declarators: &[Declarator]) -> Parsed<()> {
        let Declarator { target, value } = declarators[0];
        let is_in = self.at(Kind::In);
        let allows_value = is_in && kind == DeclarationKind::Var && !self.is_strict() && !target.is_pattern();
        let form = if is_in { "for-in" } else { "for-of" };
        let message = if declarators.len() > 1 {
            format!("Invalid left-hand side in {form} loop: Must have a single binding.")
        } else if value.is_some() && !allows_value {
            format!("{form} loop variable declaration may not have an initializer.")
        } else if is_in && matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing) {
            "Invalid 'using' in for-in loop".into()
        } else {
            return Ok(());
        };
        self.fail_at(target.position, message)
    }

    /// Parses from the `in` or `of`.
    fn for_each(
        &mut self,
        scope: ScopeId,
        is_await: bool,
        declaration: Option<DeclarationKind>,
        binding: Declarator<'a>,
    ) -> Parsed<StatementKind<'a>> {
        self.grammar -= Grammar::NO_IN;
        let (kind, subject) = if !is_await && self.eat(Kind::In) {
            (ForEachKind::In, self.expression()?)
        } else {
            self.expect_word(Name::OF)?;
            (if is_await { ForEachKind::AwaitOf } else { ForEachKind::Of }, self.assignment()?)
        };
        self.note_operand(subject)?;
        self.scopes.end_dead_zones(self.previous_end);
        self.expect(Kind::RightParen)?;
        let body = self.statement(Place::Other)?;
        Ok(StatementKind::ForEach(self.arena.alloc(ForEach { kind, scope, declaration, binding, subject, body })))
    }
}
