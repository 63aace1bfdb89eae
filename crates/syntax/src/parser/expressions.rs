//! Primary expressions, and the property accesses and calls that follow them.

use super::*;
use crate::scope::{ReferenceId, Use};

/// Arguments go in registers, and a frame must stay well within the stack's reserve.
pub(super) const MAX_ARGUMENTS: usize = 65_535;

impl<'a> Parser<'a, '_> {
    #[inline(always)]
    pub(super) fn left_hand_side(&mut self) -> Parsed<Expr<'a>> {
        let primary = self.primary(true)?;
        match self.token().kind {
            Kind::Dot | Kind::LeftBracket | Kind::LeftParen | Kind::QuestionDot | Kind::Backtick => {
                self.suffixes(primary, true)
            }
            _ => Ok(primary),
        }
    }

    /// `allows_call` is false after `new`.
    fn primary(&mut self, allows_call: bool) -> Parsed<Expr<'a>> {
        let position = self.start();
        let kind = match self.token().kind {
            Kind::Identifier if self.token().is_word(Name::ASYNC) => return self.after_async(allows_call),
            Kind::Identifier => return self.identifier(),
            Kind::This => ExpressionKind::This(self.scopes.reference(Name::THIS, position)),
            Kind::Null => ExpressionKind::Null,
            Kind::True => ExpressionKind::Boolean(true),
            Kind::False => ExpressionKind::Boolean(false),
            Kind::Number => {
                self.check_legacy_literal()?;
                ExpressionKind::Number(self.token().number)
            }
            Kind::BigInt => ExpressionKind::BigInt(self.token().name),
            Kind::String => {
                self.check_legacy_literal()?;
                ExpressionKind::String(if self.is_checking { Name::EMPTY } else { self.lexer.string_value() })
            }
            Kind::Slash => return self.regexp(),
            Kind::CompoundAssign if self.token().operator == Kind::Slash => return self.regexp(),
            Kind::LeftParen => return self.parenthesized(),
            Kind::LeftBracket => return self.array_literal(),
            Kind::LeftBrace => return self.object_literal(),
            Kind::Backtick => return self.template(),
            Kind::Function => return self.function_expression(),
            Kind::Class => return self.class_expression(),
            Kind::New => return self.new_expression(),
            Kind::Super => return self.super_expression(allows_call),
            Kind::Import => return self.import_expression(allows_call),
            Kind::Percent if self.options.allows_natives => return self.native_call(),
            _ => return self.unexpected(),
        };
        self.advance();
        Ok(self.node(kind, position))
    }

    #[inline(always)]
    pub(super) fn check_legacy_literal(&self) -> Parsed<()> {
        match self.token().legacy {
            Some(legacy) if self.is_strict() => self.fail(legacy.strict_message()),
            _ => Ok(()),
        }
    }

    /// Checks that `name` may be an identifier here.
    pub(super) fn check_identifier(&mut self, name: Name, position: u32) -> Parsed<()> {
        if name == Name::AWAIT {
            self.function.await_identifier = Some(position);
            if self.grammar.intersects(Grammar::AWAIT | Grammar::MODULE | Grammar::STATIC_BLOCK) {
                return self.fail_at(position, "Unexpected reserved word");
            }
        } else if name.is_strict_reserved() && self.is_strict() {
            return self.fail_at(position, "Unexpected strict mode reserved word");
        } else if name == Name::YIELD && self.grammar.contains(Grammar::YIELD) {
            return self.fail_at(position, "Unexpected identifier 'yield'");
        } else if name.keyword().is_some() {
            self.lexer.seek(position);
            return self.unexpected();
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn reference(&mut self, name: Name, position: u32) -> Parsed<Expr<'a>> {
        if name.is_restricted() {
            self.check_identifier(name, position)?;
            if name == Name::ARGUMENTS && self.grammar.contains(Grammar::NO_ARGUMENTS) {
                let message = "'arguments' is not allowed in class field initializer or static initialization block";
                return self.fail_at(position, message);
            }
        }
        let reference = self.scopes.reference(name, position);
        Ok(self.node(ExpressionKind::Identifier(reference), position))
    }

    #[inline]
    pub(super) fn identifier(&mut self) -> Parsed<Expr<'a>> {
        if !self.at(Kind::Identifier) {
            return self.unexpected();
        }
        let identifier = self.reference(self.token().name, self.start())?;
        self.advance();
        Ok(identifier)
    }

    pub(super) fn name_of(&self, expression: Expr) -> Option<Name> {
        match expression.kind {
            ExpressionKind::Identifier(reference) => Some(self.scopes.scopes[reference].name),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn identifier_name(&mut self) -> Parsed<Name> {
        if !self.token().kind.is_word() {
            return self.unexpected();
        }
        let name = self.token().name;
        self.advance();
        Ok(name)
    }

    pub(super) fn private_name(&mut self) -> ReferenceId {
        let reference = self.scopes.reference(self.token().name, self.start());
        self.advance();
        reference
    }

    pub(super) fn at_async_function(&mut self) -> bool {
        self.token().is_word(Name::ASYNC)
            && matches!(self.peek(), Token { kind: Kind::Function, after_newline: false, .. })
    }

    #[inline(never)]
    fn after_async(&mut self, allows_call: bool) -> Parsed<Expr<'a>> {
        let position = self.start();
        let next = self.peek();
        match next.kind {
            _ if next.after_newline => self.identifier(),
            Kind::Function => self.function_expression(),
            Kind::Identifier if self.lexer.token_after(next.end).kind == Kind::Arrow => {
                self.advance();
                let parameters = self.arena.slice(&[self.identifier()?]);
                Ok(self.node(ExpressionKind::ArrowHead { parameters, is_async: true }, position))
            }
            Kind::LeftParen if allows_call => {
                self.advance();
                let (items, _) = self.items_or_parameters()?;
                if self.at(Kind::Arrow) {
                    return Ok(self.node(ExpressionKind::ArrowHead { parameters: items, is_async: true }, position));
                }
                self.check_argument_count(items.len())?;
                let callee = self.reference(Name::ASYNC, position)?;
                self.note_expression(Role::Callee, position, callee)?;
                Ok(self.node(ExpressionKind::Call(callee, items), position))
            }
            _ => self.identifier(),
        }
    }

    /// Parses `(…)`, as parameters if `=>` follows. Also tells whether there is a trailing comma.
    fn items_or_parameters(&mut self) -> Parsed<(&'a [Expr<'a>], bool)> {
        let outer = self.cover_error.take();
        let (items, has_trailing_comma) = self.list_in_parentheses(Self::assignment_or_pattern)?;
        self.expect(Kind::RightParen)?;
        if !self.at(Kind::Arrow) {
            self.report_cover_error()?;
        } else if has_trailing_comma {
            self.check_no_rest_before_comma(items)?;
        }
        self.cover_error = outer;
        Ok((items, has_trailing_comma))
    }

    /// Stops before the `)`.
    #[inline(always)]
    fn list_in_parentheses(&mut self, item: impl Fn(&mut Self) -> Parsed<Expr<'a>>) -> Parsed<(&'a [Expr<'a>], bool)> {
        self.expect(Kind::LeftParen)?;
        let outer = self.grammar;
        self.grammar -= Grammar::NO_IN;
        let mut items = List::new();
        let mut has_trailing_comma = false;
        while !self.at(Kind::RightParen) {
            items.push(if self.at(Kind::Ellipsis) { self.spread(&item)? } else { item(self)? });
            has_trailing_comma = self.eat(Kind::Comma);
            if !has_trailing_comma {
                break;
            }
        }
        self.grammar = outer;
        Ok((self.arena.slice(&items), has_trailing_comma))
    }

    pub(super) fn spread(&mut self, operand: impl Fn(&mut Self) -> Parsed<Expr<'a>>) -> Parsed<Expr<'a>> {
        let position = self.start();
        self.advance();
        let operand = operand(self)?;
        self.note_operand(operand)?;
        Ok(self.node(ExpressionKind::Spread(operand), position))
    }

    #[inline]
    pub(super) fn check_argument_count(&self, count: usize) -> Parsed<()> {
        if count > MAX_ARGUMENTS {
            self.fail("Too many arguments in function call (only 65535 allowed)")
        } else {
            Ok(())
        }
    }

    fn arguments(&mut self) -> Parsed<&'a [Expr<'a>]> {
        let (arguments, _) = self.list_in_parentheses(Self::assignment)?;
        self.check_argument_count(arguments.len())?;
        if !self.at(Kind::RightParen) && !self.at(Kind::Illegal) {
            return self.fail("missing ) after argument list");
        }
        self.expect(Kind::RightParen)?;
        Ok(arguments)
    }

    #[inline(never)]
    fn parenthesized(&mut self) -> Parsed<Expr<'a>> {
        let position = self.start();
        if !self.is_checking && self.eager_position != position {
            // The `(` at the eager position may open the parameters of an arrow function that is called at once.
            self.eager_position = self.peek().start;
        }
        let (items, has_trailing_comma) = self.items_or_parameters()?;
        if self.at(Kind::Arrow) {
            return Ok(self.node(ExpressionKind::ArrowHead { parameters: items, is_async: false }, position));
        }
        if let Some(spread) = items.iter().find(|item| item.is_spread()) {
            return self.fail_at(spread.position, "Unexpected token '...'");
        }
        let expression = match *items {
            _ if items.is_empty() || has_trailing_comma => {
                return self.fail_at(self.previous_end - 1, "Unexpected token ')'");
            }
            [only] => only,
            _ => self.node(ExpressionKind::Sequence(items), items[0].position),
        };
        expression.is_parenthesized.set(true);
        Ok(expression)
    }

    #[inline(never)]
    fn suffixes(&mut self, mut object: Expr<'a>, allows_call: bool) -> Parsed<Expr<'a>> {
        let mut is_chain = false;
        loop {
            object = match self.token().kind {
                Kind::Dot => {
                    self.advance();
                    self.member(object)?
                }
                Kind::LeftBracket => {
                    let position = self.start();
                    let key = self.bracketed()?;
                    self.set_peeks(object, true);
                    self.node(ExpressionKind::Index(object, key), position)
                }
                Kind::LeftParen if allows_call => self.call(object)?,
                Kind::QuestionDot if !allows_call => return self.fail("Invalid optional chain from new expression"),
                Kind::QuestionDot => {
                    is_chain = true;
                    self.advance();
                    let optional = self.node(ExpressionKind::Optional(object), object.position);
                    match self.token().kind {
                        Kind::LeftBracket | Kind::LeftParen | Kind::Backtick => optional,
                        _ => self.member(optional)?,
                    }
                }
                Kind::Backtick if is_chain => return self.fail("Invalid tagged template on optional chain"),
                Kind::Backtick => self.call(object)?,
                _ if is_chain => return Ok(self.node(ExpressionKind::OptionalChain(object), object.position)),
                _ => return Ok(object),
            };
        }
    }

    pub(super) fn bracketed(&mut self) -> Parsed<Expr<'a>> {
        self.advance();
        let key = self.allowing_in(Self::expression)?;
        self.expect(Kind::RightBracket)?;
        Ok(key)
    }

    #[inline]
    fn member(&mut self, object: Expr<'a>) -> Parsed<Expr<'a>> {
        let position = self.start();
        let kind = if self.at(Kind::PrivateName) {
            ExpressionKind::PrivateMember(object, self.private_name())
        } else {
            self.set_peeks(object, true);
            ExpressionKind::Member(object, self.identifier_name()?)
        };
        Ok(self.node(kind, position))
    }

    #[inline(always)]
    fn set_peeks(&mut self, object: Expr, peeks: bool) {
        if let ExpressionKind::Identifier(reference) = object.kind {
            self.scopes.scopes[reference].uses.set(Use::PEEKS, peeks);
        }
    }

    /// Notes that a property access is assigned to or called, and so more than a read.
    pub(super) fn note_object_escapes(&mut self, mut access: Expr) {
        while let ExpressionKind::Optional(inner) | ExpressionKind::OptionalChain(inner) = access.kind {
            access = inner;
        }
        if let ExpressionKind::Member(object, _) | ExpressionKind::Index(object, _) = access.kind {
            self.set_peeks(object, false);
        }
    }

    fn call(&mut self, callee: Expr<'a>) -> Parsed<Expr<'a>> {
        let follows_name = matches!(callee.kind, ExpressionKind::Identifier(_) | ExpressionKind::Member(..));
        let position = if follows_name && !callee.is_parenthesized() { callee.position } else { self.start() };
        self.note_expression(Role::Callee, position, callee)?;
        self.note_object_escapes(callee);
        if self.at(Kind::Backtick) {
            let arguments = self.tagged_template_arguments()?;
            return Ok(self.node(ExpressionKind::Call(callee, arguments), position));
        }
        let arguments = self.arguments()?;
        if self.name_of(callee) != Some(Name::EVAL) {
            return Ok(self.node(ExpressionKind::Call(callee, arguments), position));
        }
        let visible = [
            (if self.is_strict() { Name::DIRECT_EVAL } else { Name::SLOPPY_EVAL }, true),
            (Name::THIS, true),
            (Name::ARGUMENTS, !self.grammar.contains(Grammar::NO_ARGUMENTS)),
            (Name::NEW_TARGET, self.grammar.contains(Grammar::NEW_TARGET)),
            (Name::HOME_OBJECT, self.grammar.contains(Grammar::SUPER_PROPERTY)),
            (Name::THIS_FUNCTION, self.grammar.contains(Grammar::SUPER_CALL)),
        ];
        for (name, _) in visible.into_iter().filter(|(_, is_visible)| *is_visible) {
            self.scopes.reference(name, position);
        }
        Ok(self.node(ExpressionKind::EvalCall(self.grammar, callee, arguments), position))
    }

    #[inline(never)]
    fn new_expression(&mut self) -> Parsed<Expr<'a>> {
        self.check_stack()?;
        let position = self.start();
        self.advance();
        if self.eat(Kind::Dot) {
            self.expect_word(Name::TARGET)?;
            if !self.grammar.contains(Grammar::NEW_TARGET) {
                return self.fail_at(position, "new.target expression is not allowed here");
            }
            let reference = self.scopes.reference(Name::NEW_TARGET, position);
            return Ok(self.node(ExpressionKind::NewTarget(reference), position));
        }
        let primary = self.primary(false)?;
        let callee = self.suffixes(primary, false)?;
        self.note_expression(Role::Callee, position, callee)?;
        let arguments = if self.at(Kind::LeftParen) { self.arguments()? } else { &[] };
        Ok(self.node(ExpressionKind::New(callee, arguments), position))
    }

    #[inline(never)]
    fn super_expression(&mut self, allows_call: bool) -> Parsed<Expr<'a>> {
        let start = self.start();
        self.advance();
        let this = self.scopes.reference(Name::THIS, start);
        let mut position = self.start();
        let key = match self.token().kind {
            Kind::LeftParen if allows_call && self.grammar.contains(Grammar::SUPER_CALL) => {
                let new_target = self.scopes.reference(Name::NEW_TARGET, start);
                let function = self.scopes.reference(Name::THIS_FUNCTION, start);
                let arguments = self.arguments()?;
                return Ok(self.node(ExpressionKind::SuperCall { this, new_target, function, arguments }, start));
            }
            Kind::Dot if self.grammar.contains(Grammar::SUPER_PROPERTY) => {
                self.advance();
                position = self.start();
                let name = self.identifier_name()?;
                self.node(ExpressionKind::String(name), position)
            }
            Kind::LeftBracket if self.grammar.contains(Grammar::SUPER_PROPERTY) => self.bracketed()?,
            _ => return self.fail_at(start, "'super' keyword unexpected here"),
        };
        let home_object = self.scopes.reference(Name::HOME_OBJECT, start);
        Ok(self.node(ExpressionKind::SuperMember { this, home_object, key }, position))
    }

    #[inline(never)]
    fn import_expression(&mut self, allows_call: bool) -> Parsed<Expr<'a>> {
        let position = self.start();
        self.advance();
        let is_module = self.grammar.contains(Grammar::MODULE);
        if self.eat(Kind::Dot) {
            self.expect_word(Name::META)?;
            if !is_module {
                return self.fail_at(position, "Cannot use 'import.meta' outside a module");
            }
            return Ok(self.node(ExpressionKind::ImportMeta, position));
        } else if !self.at(Kind::LeftParen) && !is_module {
            return self.fail_at(position, "Cannot use import statement outside a module");
        } else if !allows_call {
            return self.fail_at(position, "Cannot use new with import");
        }
        match *self.plain_arguments()? {
            [specifier] => Ok(self.node(ExpressionKind::ImportCall(specifier, None), position)),
            [specifier, options] => Ok(self.node(ExpressionKind::ImportCall(specifier, Some(options)), position)),
            _ => self.fail_at(position, "import() requires a specifier, and takes at most two arguments"),
        }
    }

    fn plain_arguments(&mut self) -> Parsed<&'a [Expr<'a>]> {
        let arguments = self.arguments()?;
        match arguments.iter().find(|argument| argument.is_spread()) {
            Some(spread) => self.fail_at(spread.position, "Unexpected token '...'"),
            None => Ok(arguments),
        }
    }

    #[inline(never)]
    fn native_call(&mut self) -> Parsed<Expr<'a>> {
        let position = self.start();
        self.advance();
        let name = self.identifier_name()?;
        let arguments = self.plain_arguments()?;
        Ok(self.node(ExpressionKind::NativeCall(name, arguments), position))
    }
}
