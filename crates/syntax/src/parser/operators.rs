//! Expressions made with operators, from the comma down to the unary ones.

use super::functions::Start;
use super::*;

const COALESCE: u8 = 1;
const BIT_OR: u8 = 4;
const RELATIONAL: u8 = 8;

enum Infix {
    Logical(LogicalOperator),
    Binary(BinaryOperator),
}

/// The operator and its precedence.
#[inline(always)]
fn infix(kind: Kind) -> Option<(Infix, u8)> {
    use BinaryOperator::*;
    let (operator, precedence) = match kind {
        Kind::Coalesce => return Some((Infix::Logical(LogicalOperator::Coalesce), COALESCE)),
        Kind::Or => return Some((Infix::Logical(LogicalOperator::Or), 2)),
        Kind::And => return Some((Infix::Logical(LogicalOperator::And), 3)),
        Kind::BitOr => (BitOr, BIT_OR),
        Kind::BitXor => (BitXor, 5),
        Kind::BitAnd => (BitAnd, 6),
        Kind::Equal => (Equal, 7),
        Kind::NotEqual => (NotEqual, 7),
        Kind::StrictEqual => (StrictEqual, 7),
        Kind::StrictNotEqual => (StrictNotEqual, 7),
        Kind::Less => (Less, RELATIONAL),
        Kind::Greater => (Greater, RELATIONAL),
        Kind::LessEqual => (LessEqual, RELATIONAL),
        Kind::GreaterEqual => (GreaterEqual, RELATIONAL),
        Kind::Instanceof => (Instanceof, RELATIONAL),
        Kind::In => (In, RELATIONAL),
        Kind::ShiftLeft => (ShiftLeft, 9),
        Kind::ShiftRight => (ShiftRight, 9),
        Kind::ShiftRightUnsigned => (ShiftRightUnsigned, 9),
        Kind::Plus => (Add, 10),
        Kind::Minus => (Subtract, 10),
        Kind::Star => (Multiply, 11),
        Kind::Slash => (Divide, 11),
        Kind::Percent => (Remainder, 11),
        Kind::StarStar => (Power, 12),
        _ => return None,
    };
    Some((Infix::Binary(operator), precedence))
}

fn to_int32(number: f64) -> i32 {
    (number % 4_294_967_296.0) as i64 as i32
}

fn fold(left: Expr, operator: BinaryOperator, right: Expr) -> Option<f64> {
    let (ExpressionKind::Number(left), ExpressionKind::Number(right)) = (left.kind, right.kind) else { return None };
    let (bits, count) = (to_int32(left), to_int32(right) as u32);
    Some(match operator {
        BinaryOperator::Add => left + right,
        BinaryOperator::Subtract => left - right,
        BinaryOperator::Multiply => left * right,
        BinaryOperator::Divide => left / right,
        BinaryOperator::Remainder => left % right,
        BinaryOperator::BitOr => (bits | count as i32).into(),
        BinaryOperator::BitXor => (bits ^ count as i32).into(),
        BinaryOperator::BitAnd => (bits & count as i32).into(),
        BinaryOperator::ShiftLeft => bits.wrapping_shl(count).into(),
        BinaryOperator::ShiftRight => bits.wrapping_shr(count).into(),
        BinaryOperator::ShiftRightUnsigned => (bits as u32).wrapping_shr(count).into(),
        _ => return None,
    })
}

impl<'a> Parser<'a, '_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Parsed<Expr<'a>> {
        let first = self.assignment()?;
        if self.at(Kind::Comma) { self.sequence_after(first) } else { Ok(first) }
    }

    pub(super) fn sequence_after(&mut self, first: Expr<'a>) -> Parsed<Expr<'a>> {
        let mut items: List<_> = smallvec::smallvec![first];
        while self.eat(Kind::Comma) {
            items.push(self.assignment()?);
        }
        Ok(self.node(ExpressionKind::Sequence(self.arena.slice(&items)), first.position))
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr<'a>> {
        let outer = self.cover_error.take();
        let expression = self.assignment_or_pattern()?;
        self.report_cover_error()?;
        self.cover_error = outer;
        Ok(expression)
    }

    #[inline(always)]
    pub(super) fn report_cover_error(&mut self) -> Parsed<()> {
        match self.cover_error {
            None => Ok(()),
            Some(CoverError::ShorthandInitializer(at)) => self.fail_at(at, "Invalid shorthand property initializer"),
            Some(CoverError::DuplicateProto(at)) => {
                self.fail_at(at, "Duplicate __proto__ fields are not allowed in object literals")
            }
        }
    }

    /// If the result is a bare literal, it may leave a `cover_error` for the caller, who knows whether it is a pattern.
    pub(super) fn assignment_or_pattern(&mut self) -> Parsed<Expr<'a>> {
        if self.at_yield_or_skippable_arrow() {
            return self.yield_or_skipped_arrow();
        }
        let outer = self.cover_error.take();
        let start = self.mark_start();
        let left = self.binary(COALESCE)?;
        let expression = match self.token().kind {
            Kind::Question => self.conditional(left)?,
            Kind::Assign | Kind::CompoundAssign | Kind::Arrow => self.assignment_after(&start, left)?,
            _ => left,
        };
        if self.cover_error.is_some() && !expression.is_pattern() {
            self.report_cover_error()?;
        }
        self.cover_error = outer.or(self.cover_error);
        Ok(expression)
    }

    #[inline(always)]
    fn at_yield_or_skippable_arrow(&self) -> bool {
        self.at_skippable_function() || self.grammar.contains(Grammar::YIELD) && self.token().is_word(Name::YIELD)
    }

    #[inline(never)]
    fn yield_or_skipped_arrow(&mut self) -> Parsed<Expr<'a>> {
        let position = self.start();
        if self.at_skippable_function() {
            let function = self.skip_function(Name::EMPTY);
            return Ok(self.node(ExpressionKind::Function(function), position));
        }
        self.check_stack()?;
        self.function.yield_or_await_expression = Some(position);
        self.advance();
        let is_bare = self.at_statement_end()
            || matches!(
                self.token().kind,
                Kind::RightParen | Kind::RightBracket | Kind::Comma | Kind::Colon | Kind::In
            );
        let kind = if is_bare {
            ExpressionKind::Yield(None)
        } else if self.eat(Kind::Star) {
            let operand = self.assignment()?;
            self.note_operand(operand)?;
            ExpressionKind::YieldAll(operand)
        } else {
            ExpressionKind::Yield(Some(self.assignment()?))
        };
        Ok(self.node(kind, position))
    }

    #[inline(never)]
    fn assignment_after(&mut self, start: &Start, target: Expr<'a>) -> Parsed<Expr<'a>> {
        const INVALID: &str = "Invalid left-hand side in assignment";
        let Token { kind, operator, start: position, .. } = *self.token();
        let operator = match kind {
            Kind::Arrow => return self.arrow_function(start, target),
            Kind::Assign => None,
            Kind::CompoundAssign => infix(operator).map(|(operator, _)| operator),
            _ => return Ok(target),
        };
        match operator {
            None => self.check_target_or_pattern(target, INVALID)?,
            Some(Infix::Binary(_)) => self.check_target_or_call(target, INVALID)?,
            Some(Infix::Logical(_)) => self.check_target(target, INVALID)?,
        }
        self.advance();
        let value = self.assignment()?;
        if target.is_pattern() {
            self.note_operand(value)?;
        }
        let kind = match operator {
            None => ExpressionKind::Assign { target, value },
            Some(Infix::Binary(operator)) => ExpressionKind::CompoundAssign { operator, target, value },
            Some(Infix::Logical(operator)) => ExpressionKind::LogicalAssign { operator, target, value },
        };
        Ok(self.node(kind, position))
    }

    #[inline(never)]
    fn conditional(&mut self, mut test: Expr<'a>) -> Parsed<Expr<'a>> {
        let position = test.position;
        let mut arms = List::new();
        let otherwise = loop {
            self.advance();
            arms.push((test, self.allowing_in(Self::assignment)?));
            self.expect(Kind::Colon)?;
            self.report_cover_error()?;
            if self.at_yield_or_skippable_arrow() {
                break self.yield_or_skipped_arrow()?;
            }
            let start = self.mark_start();
            test = self.binary(COALESCE)?;
            if !self.at(Kind::Question) {
                break self.assignment_after(&start, test)?;
            }
        };
        Ok(self.node(ExpressionKind::Conditional(self.arena.slice(&arms), otherwise), position))
    }

    #[inline(always)]
    fn infix_at_least(&self, lowest: u8) -> Option<(Infix, u8)> {
        let is_forbidden = self.at(Kind::In) && self.grammar.contains(Grammar::NO_IN);
        infix(self.token().kind).filter(|(_, precedence)| *precedence >= lowest && !is_forbidden)
    }

    #[inline(always)]
    fn binary(&mut self, lowest: u8) -> Parsed<Expr<'a>> {
        let left = if self.at(Kind::PrivateName) { self.private_in(lowest)? } else { self.unary()? };
        if self.infix_at_least(lowest).is_some() { self.binary_after(left, lowest) } else { Ok(left) }
    }

    #[inline(never)]
    fn binary_after(&mut self, mut left: Expr<'a>, lowest: u8) -> Parsed<Expr<'a>> {
        let mut operations = List::new();
        while let Some((Infix::Binary(operator), precedence)) = self.infix_at_least(lowest) {
            let position = self.start();
            self.advance();
            let right = self.binary(precedence + u8::from(operator != BinaryOperator::Power))?;
            match fold(left, operator, right).filter(|_| operations.is_empty()) {
                Some(number) => left = self.node(ExpressionKind::Number(number), left.position),
                None => operations.push(Operation { operator, position, right }),
            }
        }
        if let Some(last) = operations.last() {
            left = self.node(ExpressionKind::Binary(left, self.arena.slice(&operations)), last.position);
        }
        while let Some((Infix::Logical(operator), precedence)) = self.infix_at_least(lowest) {
            let (kind, position) = (self.token().kind, self.start());
            let mut operands: List<_> = smallvec::smallvec![left];
            while self.eat(kind) {
                operands.push(self.binary(if kind == Kind::Coalesce { BIT_OR } else { precedence + 1 })?);
            }
            if self.at(Kind::Coalesce) || kind == Kind::Coalesce && (self.at(Kind::And) || self.at(Kind::Or)) {
                return self.unexpected();
            }
            left = self.node(ExpressionKind::Logical(operator, self.arena.slice(&operands)), position);
        }
        Ok(left)
    }

    #[inline(never)]
    fn private_in(&mut self, lowest: u8) -> Parsed<Expr<'a>> {
        let position = self.start();
        if lowest > RELATIONAL || self.grammar.contains(Grammar::NO_IN) || self.peek().kind != Kind::In {
            return self.unexpected();
        }
        let name = self.private_name();
        self.advance();
        let object = self.binary(RELATIONAL + 1)?;
        Ok(self.node(ExpressionKind::PrivateIn(name, object), position))
    }

    fn unary(&mut self) -> Parsed<Expr<'a>> {
        self.check_stack()?;
        let operator = match self.token().kind {
            Kind::Plus => UnaryOperator::Plus,
            Kind::Minus => UnaryOperator::Minus,
            Kind::Not => UnaryOperator::Not,
            Kind::Tilde => UnaryOperator::BitNot,
            Kind::Typeof => UnaryOperator::Typeof,
            Kind::Void => UnaryOperator::Void,
            Kind::Delete => UnaryOperator::Delete,
            Kind::Increment | Kind::Decrement => return self.update(None),
            _ if self.token().is_word(Name::AWAIT) && self.grammar.contains(Grammar::AWAIT) => {
                return self.prefix_operation(None);
            }
            _ => {
                let operand = self.left_hand_side()?;
                let is_update = (self.at(Kind::Increment) || self.at(Kind::Decrement)) && !self.token().after_newline;
                return if is_update { self.update(Some(operand)) } else { Ok(operand) };
            }
        };
        self.prefix_operation(Some(operator))
    }

    #[inline(never)]
    fn update(&mut self, operand: Option<Expr<'a>>) -> Parsed<Expr<'a>> {
        let (is_increment, position) = (self.at(Kind::Increment), self.start());
        self.advance();
        let (target, message) = match operand {
            Some(target) => (target, "Invalid left-hand side expression in postfix operation"),
            None => (self.unary()?, "Invalid left-hand side expression in prefix operation"),
        };
        self.check_target_or_call(target, message)?;
        let position = operand.map_or(position, |target| target.position);
        Ok(self.node(ExpressionKind::Update { is_increment, is_prefix: operand.is_none(), target }, position))
    }

    /// No operator means `await`.
    #[inline(never)]
    fn prefix_operation(&mut self, operator: Option<UnaryOperator>) -> Parsed<Expr<'a>> {
        let position = self.start();
        self.advance();
        if operator == Some(UnaryOperator::Not) && self.at(Kind::Function) {
            self.eager_position = self.start();
        }
        let operand = self.unary()?;
        if self.at(Kind::StarStar) {
            return self.fail_at(
                position,
                "Unary operator used immediately before exponentiation expression. \
                 Parenthesis must be used to disambiguate operator precedence",
            );
        }
        let Some(operator) = operator else {
            self.function.yield_or_await_expression = Some(position);
            self.function.has_await = true;
            return Ok(self.node(ExpressionKind::Await(operand), position));
        };
        let kind = match (operator, operand.kind) {
            (UnaryOperator::Plus, ExpressionKind::Number(number)) => ExpressionKind::Number(number),
            (UnaryOperator::Minus, ExpressionKind::Number(number)) => ExpressionKind::Number(-number),
            (UnaryOperator::BitNot, ExpressionKind::Number(number)) => {
                ExpressionKind::Number((!to_int32(number)).into())
            }
            (UnaryOperator::Not, ExpressionKind::Number(number)) => {
                ExpressionKind::Boolean(number == 0.0 || number.is_nan())
            }
            (UnaryOperator::Delete, ExpressionKind::Identifier(_)) if self.is_strict() => {
                return self.fail_at(operand.position, "Delete of an unqualified identifier in strict mode.");
            }
            (
                UnaryOperator::Delete,
                ExpressionKind::PrivateMember(..)
                | ExpressionKind::OptionalChain(Expression { kind: ExpressionKind::PrivateMember(..), .. }),
            ) => return self.fail_at(operand.position, "Private fields can not be deleted"),
            _ => ExpressionKind::Unary(operator, operand),
        };
        Ok(self.node(kind, position))
    }
}
