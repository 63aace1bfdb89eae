//! Statements other than loops and declarations.

use super::declarations::Export;
use super::patterns::Binding;
use super::*;
use crate::scope::VariableKind;

/// Where a statement stands, which decides whether sloppy code may declare a function there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// In a list of statements, perhaps behind labels.
    List,
    IfArm,
    Other,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn statement_list_item(&mut self) -> Parsed<Stmt<'a>> {
        let kind = self.token().kind;
        match kind {
            Kind::Function => self.function_declaration(Export::No),
            Kind::Class => self.class_declaration(Export::No),
            _ if self.at_async_function() => self.function_declaration(Export::No),
            _ => match self.declaration_kind(false) {
                Some(kind) => self.variable_statement(kind, Export::No),
                None => self.statement(Place::List),
            },
        }
    }

    pub(super) fn statement(&mut self, place: Place) -> Parsed<Stmt<'a>> {
        self.check_stack()?;
        let position = self.start();
        let kind = match self.token().kind {
            Kind::LeftBrace => StatementKind::Block(self.block(ScopeKind::Block)?),
            Kind::Semicolon => {
                self.advance();
                StatementKind::Empty
            }
            Kind::Var => return self.variable_statement(DeclarationKind::Var, Export::No),
            Kind::If => self.if_statement()?,
            Kind::For | Kind::While | Kind::Do => self.loop_statement()?,
            Kind::Break | Kind::Continue => self.jump_statement()?,
            Kind::Return => {
                if !self.grammar.contains(Grammar::RETURN) {
                    return self.fail("Illegal return statement");
                }
                self.advance();
                let value = if self.at_statement_end() { None } else { Some(self.expression()?) };
                self.semicolon()?;
                StatementKind::Return(value)
            }
            Kind::Throw => {
                self.advance();
                if self.token().after_newline {
                    return self.fail_at(position, "Illegal newline after throw");
                }
                let value = self.expression()?;
                self.semicolon()?;
                StatementKind::Throw(value)
            }
            Kind::Try => self.try_statement()?,
            Kind::Switch => self.switch_statement()?,
            Kind::With => self.with_statement()?,
            Kind::Debugger => {
                self.advance();
                self.semicolon()?;
                StatementKind::Debugger
            }
            Kind::Function => return self.function_as_statement(place),
            Kind::Class => return self.unexpected(),
            _ => self.expression_or_labeled_statement(place)?,
        };
        Ok(self.statement_node(kind, position))
    }

    fn expression_or_labeled_statement(&mut self, place: Place) -> Parsed<StatementKind<'a>> {
        let start = self.start();
        if self.token().is_word(Name::LET) {
            let next = self.peek();
            if next.kind == Kind::LeftBracket || !next.after_newline && self.declaration_kind(false).is_some() {
                return self.fail("Lexical declaration cannot appear in a single-statement context");
            }
        } else if self.at_async_function() {
            return self.fail("Async functions can only be declared at the top level or inside a block.");
        }
        let expression = self.expression()?;
        if self.at(Kind::Colon)
            && let Some(name) = self.name_of(expression).filter(|_| !expression.is_parenthesized())
        {
            self.scopes.forget_reference();
            self.advance();
            if self.find_label(name).is_some() {
                return self.fail_naming(start, "Label '%' has already been declared", name);
            }
            self.labels.push(Label { name, start, body_start: self.start(), is_loop: false });
            let body = self.statement(if place == Place::List { place } else { Place::Other })?;
            self.labels.pop();
            return Ok(StatementKind::Labeled(name, body));
        } else if !self.at_statement_end() && self.name_of(expression) == Some(Name::AWAIT) {
            return self.fail_at(start, "await is only valid in async functions and the top level bodies of modules");
        }
        self.semicolon()?;
        Ok(StatementKind::Expression(expression))
    }

    fn find_label(&self, name: Name) -> Option<&Label> {
        self.labels[self.function.first_label..].iter().find(|label| label.name == name)
    }

    #[inline(never)]
    fn function_as_statement(&mut self, place: Place) -> Parsed<Stmt<'a>> {
        let position = self.start();
        if self.is_strict() {
            self.fail("In strict mode code, functions can only be declared at top level or inside a block.")
        } else if place == Place::Other {
            self.fail(
                "In non-strict mode code, functions can only be declared at top level, inside a block, \
                 or as the body of an if statement.",
            )
        } else if self.peek().kind == Kind::Star {
            self.fail("Generators can only be declared at the top level or inside a block.")
        } else if place == Place::List {
            self.function_declaration(Export::No)
        } else {
            let scope = self.scopes.open(ScopeKind::Block, position);
            let statements = self.arena.slice(&[self.function_declaration(Export::No)?]);
            self.scopes.close(self.previous_end, None);
            Ok(self.statement_node(StatementKind::Block(Block { scope, statements }), position))
        }
    }

    pub(super) fn block(&mut self, kind: ScopeKind) -> Parsed<Block<'a>> {
        let scope = self.scopes.open(kind, self.start());
        self.expect(Kind::LeftBrace)?;
        let mut statements = List::new();
        while !self.eat(Kind::RightBrace) {
            statements.push(self.statement_list_item()?);
        }
        self.scopes.close(self.previous_end, None);
        Ok(Block { scope, statements: self.arena.slice(&statements) })
    }

    /// Parses a keyword and the parenthesized expression after it.
    pub(super) fn condition(&mut self, keyword: Kind) -> Parsed<Expr<'a>> {
        self.expect(keyword)?;
        self.expect(Kind::LeftParen)?;
        let condition = self.expression()?;
        self.expect(Kind::RightParen)?;
        Ok(condition)
    }

    #[inline(never)]
    fn if_statement(&mut self) -> Parsed<StatementKind<'a>> {
        let mut arms = List::new();
        let otherwise = loop {
            arms.push((self.condition(Kind::If)?, self.statement(Place::IfArm)?));
            if !self.eat(Kind::Else) {
                break None;
            } else if !self.at(Kind::If) {
                break Some(self.statement(Place::IfArm)?);
            }
        };
        Ok(StatementKind::If(self.arena.slice(&arms), otherwise))
    }

    #[inline(never)]
    fn jump_statement(&mut self) -> Parsed<StatementKind<'a>> {
        let (is_break, start) = (self.at(Kind::Break), self.start());
        self.advance();
        let mut label = None;
        if self.at(Kind::Identifier) && !self.token().after_newline {
            let position = self.start();
            let name = self.identifier_name()?;
            self.check_identifier(name, position)?;
            match self.find_label(name) {
                None => return self.fail_naming(position, "Undefined label '%'", name),
                Some(target) if !is_break && !target.is_loop => {
                    let message = "Illegal continue statement: '%' does not denote an iteration statement";
                    return self.fail_naming(position, message, name);
                }
                Some(_) => label = Some(name),
            }
        } else if is_break && self.function.breakable_depth == 0 {
            return self.fail_at(start, "Illegal break statement");
        } else if !is_break && self.function.loop_depth == 0 {
            return self.fail_at(start, "Illegal continue statement: no surrounding iteration statement");
        }
        self.semicolon()?;
        Ok(if is_break { StatementKind::Break(label) } else { StatementKind::Continue(label) })
    }

    #[inline(never)]
    fn try_statement(&mut self) -> Parsed<StatementKind<'a>> {
        self.advance();
        let block = self.block(ScopeKind::Block)?;
        let catch = self.eat(Kind::Catch).then(|| self.catch_clause()).transpose()?;
        let finally = self.eat(Kind::Finally).then(|| self.block(ScopeKind::Block)).transpose()?;
        if catch.is_none() && finally.is_none() {
            return self.fail("Missing catch or finally after try");
        }
        Ok(StatementKind::Try(self.arena.alloc(Try { block, catch, finally })))
    }

    fn catch_clause(&mut self) -> Parsed<Catch<'a>> {
        let scope = self.scopes.open(ScopeKind::Catch, self.start());
        let mut parameter = None;
        if self.eat(Kind::LeftParen) {
            let target = self.binding_target()?;
            let kind = if target.is_pattern() { VariableKind::LexicalParameter } else { VariableKind::CatchParameter };
            self.check_element(target, Some(Binding::of(kind)))?;
            self.scopes.end_dead_zones(self.previous_end);
            self.expect(Kind::RightParen)?;
            parameter = Some(target);
        }
        let block = self.block(ScopeKind::Block)?;
        self.scopes.close(self.previous_end, None);
        Ok(Catch { scope, parameter, block })
    }

    #[inline(never)]
    fn switch_statement(&mut self) -> Parsed<StatementKind<'a>> {
        let subject = self.condition(Kind::Switch)?;
        let scope = self.scopes.open(ScopeKind::Switch, self.start());
        self.expect(Kind::LeftBrace)?;
        self.function.breakable_depth += 1;
        let mut cases = List::new();
        let mut has_default = false;
        while !self.eat(Kind::RightBrace) {
            if self.at(Kind::Default) && std::mem::replace(&mut has_default, true) {
                return self.fail("More than one default clause in switch statement");
            }
            let test = if self.eat(Kind::Default) {
                None
            } else {
                self.expect(Kind::Case)?;
                Some(self.expression()?)
            };
            self.expect(Kind::Colon)?;
            let mut statements = List::new();
            while !matches!(self.token().kind, Kind::Case | Kind::Default | Kind::RightBrace) {
                statements.push(self.statement_list_item()?);
            }
            cases.push(Case { test, statements: self.arena.slice(&statements) });
        }
        self.function.breakable_depth -= 1;
        self.scopes.close(self.previous_end, None);
        Ok(StatementKind::Switch(self.arena.alloc(Switch { subject, scope, cases: self.arena.slice(&cases) })))
    }

    #[inline(never)]
    fn with_statement(&mut self) -> Parsed<StatementKind<'a>> {
        if self.is_strict() {
            return self.fail("Strict mode code may not include a with statement");
        }
        let object = self.condition(Kind::With)?;
        let scope = self.scopes.open(ScopeKind::With, self.start());
        let body = self.statement(Place::Other)?;
        self.scopes.close(self.previous_end, None);
        Ok(StatementKind::With { object, scope, body })
    }
}
