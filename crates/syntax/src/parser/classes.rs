//! Classes.
//!
//! All the instance fields of a class are the body of one function, and all the static fields and blocks of another.
//! Their scopes are opened again for each member.

use super::literals::starts_key;
use super::*;
use crate::scope::{ScopeId, VariableKind};

#[derive(Default)]
struct Members<'a> {
    list: Vec<ClassMember<'a>>,
    constructor: Option<Method<'a>>,
    /// The home scope and the function scope of the instance initializer, and then of the static one.
    initializers: [Option<(ScopeId, ScopeId)>; 2],
    is_derived: bool,
    /// Code after this runs only once the class's own name is bound.
    last_computed_key: u32,
}

impl<'a> Parser<'a, '_> {
    #[inline(never)]
    pub(super) fn class_expression(&mut self) -> Parsed<Expr<'a>> {
        self.check_stack()?;
        let start = self.start();
        let outer = self.grammar;
        self.grammar |= Grammar::STRICT;
        self.advance();
        let scope = self.scopes.open(ScopeKind::Block, start);
        let (mut name, mut binding) = (Name::EMPTY, None);
        if self.at(Kind::Identifier) {
            let position = self.start();
            name = self.identifier_name()?;
            self.check_identifier(name, position)?;
            if name.is_eval_or_arguments() {
                return self.fail_at(position, patterns::EVAL_OR_ARGUMENTS);
            }
            binding = Some(self.scopes.add(name, VariableKind::Const));
        }
        let mut heritage = None;
        if self.eat(Kind::Extends) {
            let outer = self.cover_error.take();
            heritage = Some(self.left_hand_side()?);
            self.report_cover_error()?;
            self.cover_error = outer;
        }

        let body_scope = self.scopes.open(ScopeKind::ClassBody, self.start());
        let mut members =
            Members { is_derived: heritage.is_some(), last_computed_key: self.start(), ..Members::default() };
        self.expect(Kind::LeftBrace)?;
        while !self.eat(Kind::RightBrace) {
            if !self.eat(Kind::Semicolon) {
                self.class_member(&mut members)?;
            }
        }
        let span = Span { start, end: self.previous_end };
        let constructor = members.constructor.unwrap_or_else(|| self.default_constructor(&members, span));
        let [instance_initializer, static_initializer] = [false, true].map(|is_static| {
            let (home_scope, scope) = members.initializers[usize::from(is_static)]?;
            let body = Body::Initializer { scope, is_static };
            Some(self.synthetic_method(FunctionKind::Initializer, span, home_scope, body))
        });
        if instance_initializer.is_some() {
            self.scopes.add(Name::INITIALIZER, VariableKind::Hidden);
        }
        self.scopes.close(span.end, None);
        self.scopes.end_dead_zones(members.last_computed_key);
        self.scopes.close(span.end, None);
        self.grammar = outer;

        let members = self.arena.slice(&members.list);
        let class = self.arena.alloc(Class {
            name,
            span,
            scope,
            binding,
            heritage,
            body_scope,
            constructor,
            members,
            instance_initializer,
            static_initializer,
        });
        Ok(self.node(ExpressionKind::Class(class), start))
    }

    fn synthetic_method(&self, kind: FunctionKind, span: Span, home_scope: ScopeId, body: Body<'a>) -> Method<'a> {
        let header = FunctionHeader { end: span.end, ..FunctionHeader::new(kind, span.start, self.grammar) };
        Method { home_scope, function: self.arena.alloc(Function { header, name: Name::EMPTY, body }) }
    }

    fn default_constructor(&mut self, members: &Members, span: Span) -> Method<'a> {
        let kind = members.constructor_kind();
        let home_scope = self.scopes.open(ScopeKind::Block, span.end);
        let scope = self.scopes.open(ScopeKind::Function(kind), span.end);
        self.scopes.close(span.end, None);
        self.scopes.close(span.end, None);
        self.synthetic_method(kind, span, home_scope, Body::DefaultConstructor(scope))
    }

    /// Runs `parse` as part of an initializer function.
    fn in_initializer<T>(
        &mut self,
        members: &mut Members,
        is_static: bool,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let start = self.start();
        match &mut members.initializers[usize::from(is_static)] {
            Some((home_scope, scope)) => [*home_scope, *scope].into_iter().for_each(|scope| self.scopes.reopen(scope)),
            none => {
                let home_scope = self.scopes.open(ScopeKind::Block, start);
                *none = Some((home_scope, self.scopes.open(ScopeKind::Function(FunctionKind::Initializer), start)));
            }
        }
        let outer = self.enter_function(&FunctionHeader::new(FunctionKind::Initializer, start, self.grammar));
        let result = parse(self)?;
        self.leave_function(outer);
        self.scopes.close(self.previous_end, None);
        self.scopes.close_home(self.previous_end);
        Ok(result)
    }

    fn class_member(&mut self, members: &mut Members<'a>) -> Parsed<()> {
        let is_static = self.token().is_word(Name::STATIC) && {
            let next = self.peek().kind;
            starts_key(next) || next == Kind::Star || next == Kind::LeftBrace
        };
        if is_static {
            self.advance();
            if self.at(Kind::LeftBrace) {
                let block = self.in_initializer(members, true, |parser| {
                    parser.grammar |= Grammar::STATIC_BLOCK;
                    parser.block(ScopeKind::Body)
                })?;
                members.list.push(ClassMember::StaticBlock(block));
                return Ok(());
            }
        }
        let start = self.start();
        let mut modifiers = self.modifiers();
        let position = self.start();
        let key = if self.at(Kind::PrivateName) { Key::Private(self.private_name()) } else { self.property_key()? };
        let is_method = !modifiers.is_empty() || self.at(Kind::LeftParen);
        match key {
            Key::Name(Name::PROTOTYPE) if is_static => {
                return self.fail_at(position, "Classes may not have a static property named 'prototype'");
            }
            Key::Name(Name::CONSTRUCTOR) if !is_method => {
                return self.fail_at(position, "Classes may not have a field named 'constructor'");
            }
            Key::Name(Name::CONSTRUCTOR) if !is_static => {
                if !modifiers.is_empty() {
                    return self.fail_at(position, "Class constructor may not be an accessor, a generator or async");
                } else if members.constructor.is_some() {
                    return self.fail_at(position, "A class may only have one constructor");
                }
                modifiers.kind = members.constructor_kind();
                members.constructor = Some(self.method(start, modifiers)?);
                return Ok(());
            }
            Key::Private(reference) => {
                let name = self.scopes.scopes[reference].name;
                self.declare_private(name, position, is_method.then_some(modifiers.kind), is_static)?;
                if is_method && !is_static {
                    // The initializer adds the brand.
                    self.in_initializer(members, false, |_| Ok(()))?;
                }
            }
            Key::Computed(_) => members.last_computed_key = self.previous_end,
            Key::Name(_) => {}
        }
        let member = if is_method {
            ClassMember::Method { is_static, key, method: self.method(start, modifiers)? }
        } else {
            let saved_key =
                matches!(key, Key::Computed(_)).then(|| self.scopes.add(Name::TEMPORARY, VariableKind::Hidden));
            let value = self.in_initializer(members, is_static, |parser| {
                parser.eat(Kind::Assign).then(|| parser.assignment()).transpose()
            })?;
            self.semicolon()?;
            ClassMember::Field { is_static, key, saved_key, value, position }
        };
        members.list.push(member);
        Ok(())
    }

    /// `method` is `None` for a field.
    fn declare_private(
        &mut self,
        name: Name,
        position: u32,
        method: Option<FunctionKind>,
        is_static: bool,
    ) -> Parsed<()> {
        if name == Name::PRIVATE_CONSTRUCTOR {
            return self.fail_at(position, "Classes may not have a field named '#constructor'");
        }
        let accessor = |has_getter, has_setter| VariableKind::PrivateAccessor { is_static, has_getter, has_setter };
        let (kind, complement) = match method {
            None => (VariableKind::PrivateField, None),
            Some(FunctionKind::Getter) => (accessor(true, false), Some(accessor(false, true))),
            Some(FunctionKind::Setter) => (accessor(false, true), Some(accessor(true, false))),
            Some(_) => (VariableKind::PrivateMethod { is_static }, None),
        };
        let scope = self.scopes.current();
        if let Some(earlier) = self.scopes.lookup_in(scope, name) {
            if Some(self.scopes.scopes[earlier].kind) != complement {
                return self.redeclared(name, position);
            }
            self.scopes.scopes[earlier].kind = accessor(true, true);
            return Ok(());
        }
        self.scopes.add(name, kind);
        if complement.is_some() {
            self.scopes.add(Name::TEMPORARY, VariableKind::Hidden);
        }
        let brand = Name::brand(is_static);
        if method.is_some() && self.scopes.lookup_in(scope, brand).is_none() {
            self.scopes.add(brand, VariableKind::Hidden);
        }
        Ok(())
    }
}

impl Members<'_> {
    fn constructor_kind(&self) -> FunctionKind {
        if self.is_derived { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor }
    }
}
