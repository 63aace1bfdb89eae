//! Array, object, template and regular expression literals.

use super::*;

/// What stands before the name of a method.
#[derive(Clone, Copy)]
pub(super) struct Modifiers {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
}

impl Modifiers {
    pub fn is_empty(self) -> bool {
        self.kind == FunctionKind::Method && !self.is_async && !self.is_generator
    }
}

pub(super) fn starts_key(kind: Kind) -> bool {
    kind.is_word() || matches!(kind, Kind::String | Kind::Number | Kind::BigInt | Kind::LeftBracket | Kind::PrivateName)
}

impl<'a> Parser<'a, '_> {
    #[inline(never)]
    pub(super) fn regexp(&mut self) -> Parsed<Expr<'a>> {
        let position = self.start();
        let (pattern, flags) = self.lexer.regexp()?;
        let names = &self.lexer.names;
        if let Err(message) = (self.options.validate_regexp)(names.text(pattern), names.text(flags)) {
            return self.fail(message);
        }
        self.advance();
        Ok(self.node(ExpressionKind::RegExp { pattern, flags }, position))
    }

    fn substitution(&mut self) -> Parsed<Expr<'a>> {
        self.advance();
        let value = self.allowing_in(Self::expression)?;
        if self.at(Kind::RightBrace) { Ok(value) } else { self.fail("Missing } in template expression") }
    }

    #[inline(never)]
    pub(super) fn template(&mut self) -> Parsed<Expr<'a>> {
        let position = self.start();
        let first = self.lexer.template_piece()?;
        let (head, mut is_last) = (first.cooked?, first.is_last);
        let mut spans = List::new();
        while !is_last {
            let value = self.substitution()?;
            let piece = self.lexer.template_piece()?;
            spans.push((value, piece.cooked?));
            is_last = piece.is_last;
        }
        self.advance();
        Ok(self.node(ExpressionKind::Template { head, spans: self.arena.slice(&spans) }, position))
    }

    #[inline(never)]
    pub(super) fn tagged_template_arguments(&mut self) -> Parsed<&'a [Expr<'a>]> {
        let position = self.start();
        let (mut pieces, mut arguments) = (List::new(), List::new());
        loop {
            let piece = self.lexer.template_piece()?;
            pieces.push((piece.cooked.ok(), piece.raw));
            if piece.is_last {
                break;
            }
            arguments.push(self.substitution()?);
        }
        self.check_argument_count(1 + arguments.len())?;
        self.advance();
        arguments.insert(0, self.node(ExpressionKind::TemplateObject(self.arena.slice(&pieces)), position));
        Ok(self.arena.slice(&arguments))
    }

    /// Parses items and commas after the current token, through `close`. Also tells whether there is a trailing comma.
    #[inline(always)]
    fn literal_items<T: Copy>(
        &mut self,
        close: Kind,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<(&'a [T], bool)> {
        self.advance();
        self.allowing_in(|parser| {
            let mut items = List::new();
            let mut has_trailing_comma = false;
            while !parser.eat(close) {
                items.push(item(parser)?);
                has_trailing_comma = !parser.at(close);
                if has_trailing_comma {
                    parser.expect(Kind::Comma)?;
                }
            }
            Ok((parser.arena.slice(&items), has_trailing_comma))
        })
    }

    #[inline(never)]
    pub(super) fn array_literal(&mut self) -> Parsed<Expr<'a>> {
        let position = self.start();
        let (elements, has_trailing_comma) =
            self.literal_items(Kind::RightBracket, |parser| match parser.token().kind {
                Kind::Comma => Ok(parser.node(ExpressionKind::Elision, parser.start())),
                Kind::Ellipsis => parser.spread(Self::assignment_or_pattern),
                _ => parser.assignment_or_pattern(),
            })?;
        Ok(self.node(ExpressionKind::Array { elements, has_trailing_comma }, position))
    }

    #[inline(never)]
    pub(super) fn object_literal(&mut self) -> Parsed<Expr<'a>> {
        let position = self.start();
        let mut has_prototype = false;
        let (properties, has_trailing_comma) =
            self.literal_items(Kind::RightBrace, |parser| parser.property(&mut has_prototype))?;
        Ok(self.node(ExpressionKind::Object { properties, has_trailing_comma }, position))
    }

    fn property(&mut self, has_prototype: &mut bool) -> Parsed<Property<'a>> {
        let start = self.start();
        if self.eat(Kind::Ellipsis) {
            return Ok(Property::Spread(self.assignment()?));
        }
        let modifiers = self.modifiers();
        let is_word = self.token().kind.is_word();
        let key = self.property_key()?;
        if !modifiers.is_empty() || self.at(Kind::LeftParen) {
            return Ok(Property::Method(key, self.method(start, modifiers)?));
        }
        if self.eat(Kind::Colon) {
            if !matches!(key, Key::Name(Name::PROTO)) {
                return Ok(Property::Value(key, self.assignment_or_pattern()?));
            } else if std::mem::replace(has_prototype, true) {
                self.cover_error.get_or_insert(CoverError::DuplicateProto(start));
            }
            return Ok(Property::Prototype(self.assignment_or_pattern()?));
        }
        let (Key::Name(name), true) = (key, is_word) else { return self.unexpected() };
        let target = self.reference(name, start)?;
        if !self.at(Kind::Assign) {
            return Ok(Property::Value(key, target));
        }
        self.cover_error.get_or_insert(CoverError::ShorthandInitializer(self.start()));
        self.check_target(target, "")?;
        Ok(Property::Value(key, self.default_value(target)?))
    }

    pub(super) fn modifiers(&mut self) -> Modifiers {
        let mut modifiers = Modifiers { kind: FunctionKind::Method, is_async: false, is_generator: false };
        if self.token().is_word(Name::ASYNC) {
            let next = self.peek();
            modifiers.is_async = !next.after_newline && (starts_key(next.kind) || next.kind == Kind::Star);
        } else if self.token().is_word(Name::GET) && starts_key(self.peek().kind) {
            modifiers.kind = FunctionKind::Getter;
        } else if self.token().is_word(Name::SET) && starts_key(self.peek().kind) {
            modifiers.kind = FunctionKind::Setter;
        }
        if !modifiers.is_empty() {
            self.advance();
        }
        modifiers.is_generator = self.eat(Kind::Star);
        modifiers
    }

    /// Any key but a private name.
    pub(super) fn property_key(&mut self) -> Parsed<Key<'a>> {
        let key = match self.token().kind {
            Kind::String => {
                self.check_legacy_literal()?;
                Key::Name(self.lexer.string_value())
            }
            Kind::Number => {
                self.check_legacy_literal()?;
                Key::Computed(self.node(ExpressionKind::Number(self.token().number), self.start()))
            }
            Kind::BigInt => Key::Computed(self.node(ExpressionKind::BigInt(self.token().name), self.start())),
            Kind::LeftBracket => {
                self.advance();
                let key = self.allowing_in(Self::assignment)?;
                self.expect(Kind::RightBracket)?;
                return Ok(Key::Computed(key));
            }
            _ => return Ok(Key::Name(self.identifier_name()?)),
        };
        self.advance();
        Ok(key)
    }
}
