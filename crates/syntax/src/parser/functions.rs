//! Functions of every kind, and the choice between keeping, only checking and skipping one.

use super::expressions::MAX_ARGUMENTS;
use super::literals::Modifiers;
use super::patterns::{Binding, EVAL_OR_ARGUMENTS};
use super::*;
use crate::arena::Mark;
use crate::function::SavedName;
use crate::scope::{Checkpoint, ScopeId, VariableKind};

/// The parser's state where a function starts, or might.
pub(super) struct Start {
    position: u32,
    is_eager: bool,
    summaries: u32,
    scopes: Checkpoint,
    arena: Mark,
}

/// What a function's end restores.
pub(super) struct Outer {
    grammar: Grammar,
    function: FunctionState,
    cover_error: Option<CoverError>,
    is_checking: bool,
}

impl<'a> Parser<'a, '_> {
    #[inline(always)]
    pub(super) fn mark_start(&self) -> Start {
        Start {
            position: self.start(),
            is_eager: self.start() == self.eager_position,
            summaries: self.summaries.len() as u32,
            scopes: self.scopes.checkpoint(),
            arena: self.arena.mark(),
        }
    }

    #[inline(always)]
    pub(super) fn at_skippable_function(&self) -> bool {
        self.skippable.first().is_some_and(|summary| summary.header.parameters_start == self.start())
    }

    /// Steps over the next skippable function, referring to its free variables as parsing it would.
    pub(super) fn skip_function(&mut self, name: Name) -> &'a Function<'a> {
        let summary = &self.skippable[0];
        self.skippable = &self.skippable[1..];
        for &(saved, uses) in &summary.free_variables {
            let (name, position) = match saved {
                SavedName::Predefined(name) => (name, summary.header.start),
                SavedName::WrittenAt(position) => (self.lexer.token_after(position).name, position),
            };
            let reference = self.scopes.reference(name, position);
            self.scopes.scopes[reference].uses = uses;
        }
        self.previous_end = summary.header.end;
        self.lexer.seek(summary.header.end);
        self.summarized(summary.clone(), name)
    }

    fn summarized(&mut self, summary: Arc<FunctionSummary>, name: Name) -> &'a Function<'a> {
        let function = Function { header: summary.header, name, body: Body::Skipped(self.summaries.len() as u32) };
        self.summaries.push(summary);
        self.arena.alloc(function)
    }

    /// Parses a function that an earlier parse has checked.
    pub(super) fn function_again(&mut self, header: FunctionHeader) -> Parsed<&'a Function<'a>> {
        let name = header.own_name.map_or(Name::EMPTY, |position| self.lexer.token_after(position).name);
        self.lexer.seek(header.parameters_start);
        if header.kind != FunctionKind::Arrow {
            return self.parameters_and_body(header, name, true);
        }
        self.eager_position = header.start;
        match self.assignment()?.kind {
            ExpressionKind::Function(function) => Ok(function),
            _ => self.unexpected(),
        }
    }

    pub(super) fn dynamic_function(&mut self, parameters_end: u32) -> Parsed<Stmt<'a>> {
        let header = self.function_keywords()?;
        self.expect_word(Name::ANONYMOUS)?;
        self.required_parameters_end = Some(parameters_end);
        let function = self.parameters_and_body(header, Name::ANONYMOUS, true)?;
        Ok(self.statement_node(StatementKind::Expression(self.node(ExpressionKind::Function(function), 0)), 0))
    }

    /// Reads `async`, `function` and `*`.
    pub(super) fn function_keywords(&mut self) -> Parsed<FunctionHeader> {
        let mut header = FunctionHeader::new(FunctionKind::Normal, self.start(), self.grammar);
        header.is_async = self.eat_word(Name::ASYNC);
        self.expect(Kind::Function)?;
        header.is_generator = self.eat(Kind::Star);
        Ok(header)
    }

    #[inline(never)]
    pub(super) fn function_expression(&mut self) -> Parsed<Expr<'a>> {
        let is_eager = self.start() == self.eager_position;
        let mut header = self.function_keywords()?;
        let (mut name, name_position) = (Name::EMPTY, self.start());
        if self.at(Kind::Identifier) {
            name = self.identifier_name()?;
            header.own_name = Some(name_position);
            let outer = self.enter_function(&header);
            self.check_identifier(name, name_position)?;
            self.leave_function(outer);
        }
        let function = self.parameters_and_body(header, name, is_eager)?;
        self.check_function_name(function, name_position)?;
        Ok(self.node(ExpressionKind::Function(function), header.start))
    }

    /// A function's own `"use strict"` reaches back to its name.
    pub(super) fn check_function_name(&mut self, function: &Function, position: u32) -> Parsed<()> {
        if function.header.is_strict { self.check_strict_binding(function.name, position) } else { Ok(()) }
    }

    fn check_strict_binding(&mut self, name: Name, position: u32) -> Parsed<()> {
        if name.is_eval_or_arguments() {
            self.fail_at(position, EVAL_OR_ARGUMENTS)
        } else if name.is_strict_reserved() {
            self.fail_at(position, "Unexpected strict mode reserved word")
        } else {
            Ok(())
        }
    }

    pub(super) fn method(&mut self, start: u32, modifiers: Modifiers) -> Parsed<Method<'a>> {
        let Modifiers { kind, is_async, is_generator } = modifiers;
        let header = FunctionHeader { is_async, is_generator, ..FunctionHeader::new(kind, start, self.grammar) };
        let home_scope = self.scopes.open(ScopeKind::Block, self.start());
        let function = self.parameters_and_body(header, Name::EMPTY, false)?;
        self.scopes.close_home(self.previous_end);
        Ok(Method { home_scope, function })
    }

    pub(super) fn enter_function(&mut self, header: &FunctionHeader) -> Outer {
        let function = FunctionState { first_label: self.labels.len(), ..FunctionState::default() };
        let outer = Outer {
            grammar: self.grammar,
            function: std::mem::replace(&mut self.function, function),
            cover_error: self.cover_error.take(),
            is_checking: self.is_checking,
        };
        let method = Grammar::RETURN | Grammar::NEW_TARGET | Grammar::SUPER_PROPERTY;
        self.grammar = self.grammar & (Grammar::STRICT | Grammar::MODULE)
            | match header.kind {
                FunctionKind::Arrow => self.grammar & (Grammar::INHERITED | Grammar::NO_IN) | Grammar::RETURN,
                FunctionKind::Normal => method - Grammar::SUPER_PROPERTY,
                FunctionKind::DerivedConstructor => method | Grammar::SUPER_CALL,
                FunctionKind::Initializer => (method - Grammar::RETURN) | Grammar::NO_ARGUMENTS,
                _ => method,
            };
        self.grammar.set(Grammar::AWAIT, header.is_async);
        self.grammar.set(Grammar::YIELD, header.is_generator);
        outer
    }

    pub(super) fn leave_function(&mut self, outer: Outer) {
        Outer {
            grammar: self.grammar,
            function: self.function,
            cover_error: self.cover_error,
            is_checking: self.is_checking,
        } = outer;
    }

    /// Any function but an arrow, from its `(`.
    pub(super) fn parameters_and_body(
        &mut self,
        mut header: FunctionHeader,
        name: Name,
        is_eager: bool,
    ) -> Parsed<&'a Function<'a>> {
        if self.at_skippable_function() {
            return Ok(self.skip_function(name));
        }
        self.check_stack()?;
        let start = self.mark_start();
        header.parameters_start = start.position;
        let outer = self.enter_function(&header);
        self.is_checking |= !is_eager && !self.options.is_eager;
        let scope = self.scopes.open(ScopeKind::Function(header.kind), start.position);
        if header.kind == FunctionKind::DerivedConstructor {
            self.scopes.add(Name::THIS, VariableKind::DerivedThis);
        }
        let parameters = self.parameters()?;
        if let Some(position) = self.function.yield_or_await_expression {
            return self.fail_at(position, "Yield or await expression not allowed in formal parameter");
        }
        let has_rest = parameters.last().is_some_and(|last| last.is_spread());
        match (header.kind, parameters.len()) {
            (FunctionKind::Getter, 1..) => self.fail_at(start.position, "Getter must not have any formal parameters."),
            (FunctionKind::Setter, 0 | 2..) => {
                self.fail_at(start.position, "Setter must have exactly one formal parameter.")
            }
            (FunctionKind::Setter, _) if has_rest => {
                self.fail_at(start.position, "Setter function argument must not be a rest parameter")
            }
            _ => self.function_body(&start, outer, header, name, scope, parameters),
        }
    }

    fn parameters(&mut self) -> Parsed<&'a [Expr<'a>]> {
        let required_end = self.required_parameters_end.take();
        self.expect(Kind::LeftParen)?;
        let mut parameters = List::new();
        while !self.at(Kind::RightParen) {
            if self.at(Kind::Ellipsis) {
                parameters.push(self.spread(Self::binding_target)?);
                match self.token().kind {
                    Kind::Comma => return self.fail("Rest parameter must be last formal parameter"),
                    Kind::Assign => return self.fail("Rest parameter may not have a default initializer"),
                    _ => break,
                }
            }
            let target = self.binding_target()?;
            parameters.push(self.default_value(target)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        if !self.at(Kind::RightParen) && !self.at(Kind::Illegal) {
            return self.fail("missing ) after formal parameters");
        } else if required_end.is_some_and(|end| end != self.start()) {
            return self.fail("Arg string terminates parameters early");
        }
        self.expect(Kind::RightParen)?;
        Ok(self.arena.slice(&parameters))
    }

    /// Parses from the `=>` that follows `head`.
    pub(super) fn arrow_function(&mut self, start: &Start, head: Expr<'a>) -> Parsed<Expr<'a>> {
        let (parameters, is_async) = match head.kind {
            ExpressionKind::ArrowHead { parameters, is_async } => (parameters, is_async),
            ExpressionKind::Identifier(_) => (self.arena.slice(&[head]), false),
            _ => return self.fail_at(start.position, "Malformed arrow function parameter list"),
        };
        let in_head = |position: Option<u32>| position.filter(|position| *position >= start.position);
        if self.token().after_newline {
            return self.unexpected();
        } else if let Some(position) = in_head(self.function.yield_or_await_expression) {
            return self.fail_at(position, "Yield or await expression not allowed in formal parameter");
        } else if let Some(position) = in_head(self.function.await_identifier).filter(|_| is_async) {
            return self.fail_at(position, "'await' is not a valid identifier name in an async function");
        }
        self.advance();
        let header =
            FunctionHeader { is_async, ..FunctionHeader::new(FunctionKind::Arrow, start.position, self.grammar) };
        let outer = self.enter_function(&header);
        self.is_checking |= !start.is_eager && !self.options.is_eager;
        let scope = self.scopes.open_arrow(start.scopes, start.position);
        let function = self.function_body(start, outer, header, Name::EMPTY, scope, parameters)?;
        Ok(self.node(ExpressionKind::Function(function), start.position))
    }

    /// Declares the parameters, parses the body and leaves the function. If it is only being checked, this frees
    /// everything parsed since `start`.
    fn function_body(
        &mut self,
        start: &Start,
        outer: Outer,
        mut header: FunctionHeader,
        name: Name,
        scope: ScopeId,
        parameters: &'a [Expr<'a>],
    ) -> Parsed<&'a Function<'a>> {
        if parameters.len() >= MAX_ARGUMENTS {
            return self.fail("Too many parameters in function definition (only 65534 allowed)");
        }
        let is_required =
            |parameter: &&Expr| !parameter.is_spread() && !matches!(parameter.kind, ExpressionKind::Assign { .. });
        header.length = parameters.iter().take_while(is_required).count() as u32;
        header.parameter_count = parameters.iter().filter(|parameter| !parameter.is_spread()).count() as u32;
        let is_simple = parameters.iter().all(|parameter| matches!(parameter.kind, ExpressionKind::Identifier(_)));
        let kind = if is_simple { VariableKind::Parameter } else { VariableKind::LexicalParameter };
        self.check_elements(parameters, Some(Binding::of(kind)))?;
        self.scopes.end_dead_zones(self.start());

        let body_scope = if is_simple { scope } else { self.scopes.open(ScopeKind::Body, self.start()) };
        let statements = self.body_statements(header.kind, is_simple)?;
        (header.end, header.is_strict) = (self.previous_end, self.is_strict());
        self.check_parameters_again(&header, parameters, is_simple)?;
        if !is_simple {
            let shadows_arguments = self.scopes.close_body(header.end);
            if shadows_arguments && header.kind != FunctionKind::Arrow {
                // `var arguments` starts with the function's own arguments object.
                self.scopes.reference(Name::ARGUMENTS, header.end);
            }
        }
        self.scopes.current_mut().may_map_arguments = is_simple && !header.is_strict && !parameters.is_empty();
        self.scopes.close(header.end, header.own_name.map(|_| name));

        let was_checking = self.is_checking;
        self.leave_function(outer);
        if !was_checking {
            let block = Block { scope: body_scope, statements };
            let body = Body::Parsed(self.arena.alloc(ParsedBody { scope, parameters, block }));
            return Ok(self.arena.alloc(Function { header, name, body }));
        }
        let free_variables = self.scopes.summarize(start.scopes);
        let inner = self.summaries.drain(start.summaries as usize..).collect();
        // SAFETY: all that was allocated since `start` is this function's tree. The parser's fields hold no nodes, and
        // the callers use neither `parameters` nor an arrow's head again.
        unsafe { self.arena.rewind(start.arena) };
        let summary = FunctionSummary { header, free_variables, inner };
        self.summary_bytes += summary.bytes();
        Ok(self.summarized(Arc::new(summary), name))
    }

    fn body_statements(&mut self, kind: FunctionKind, has_simple_parameters: bool) -> Parsed<&'a [Stmt<'a>]> {
        let position = self.start();
        if kind == FunctionKind::Arrow && !self.at(Kind::LeftBrace) {
            let value = self.assignment()?;
            return Ok(self.arena.slice(&[self.statement_node(StatementKind::Return(Some(value)), position)]));
        }
        self.grammar -= Grammar::NO_IN;
        self.expect(Kind::LeftBrace)?;
        let mut statements = List::new();
        if let Some(directive) = self.directives(&mut statements)?.filter(|_| !has_simple_parameters) {
            return self
                .fail_at(directive, "Illegal 'use strict' directive in function with non-simple parameter list");
        }
        while !self.eat(Kind::RightBrace) {
            statements.push(self.statement_list_item()?);
        }
        Ok(self.arena.slice(&statements))
    }

    /// Applies the rules that depend on the body's strictness.
    fn check_parameters_again(&mut self, header: &FunctionHeader, parameters: &[Expr], is_simple: bool) -> Parsed<()> {
        let allows_duplicates = is_simple && !header.is_strict && header.kind == FunctionKind::Normal;
        if let Some(position) = self.function.duplicate_parameter.filter(|_| !allows_duplicates) {
            return self.fail_at(position, "Duplicate parameter name not allowed in this context");
        }
        if header.is_strict && !header.outer_grammar.contains(Grammar::STRICT) {
            for parameter in parameters {
                self.check_strict_binding(self.name_of(parameter).unwrap_or(Name::EMPTY), parameter.position)?;
            }
        }
        Ok(())
    }

    /// Parses a directive prologue. Gives the position of a `"use strict"` in it.
    pub(super) fn directives(&mut self, statements: &mut List<Stmt<'a>>) -> Parsed<Option<u32>> {
        let (mut use_strict, mut legacy) = (None, None);
        while self.at(Kind::String) {
            let token = *self.token();
            let is_use_strict = !token.escaped && self.lexer.string_value() == Name::USE_STRICT;
            let statement = self.statement_list_item()?;
            statements.push(statement);
            if !matches!(statement.kind, StatementKind::Expression(Expression { kind: ExpressionKind::String(_), .. }))
            {
                break;
            }
            legacy = legacy.or(token.legacy.map(|legacy| (token.start, legacy)));
            if is_use_strict {
                if let Some((position, legacy)) = legacy {
                    return self.fail_at(position, legacy.strict_message());
                }
                self.grammar |= Grammar::STRICT;
                use_strict = Some(token.start);
            }
        }
        Ok(use_strict)
    }
}
