//! Unary, binary and logical operators, as values and as jumps.

use cutaway_bytecode::{Site, TypeName};
use cutaway_syntax::ast::{BinaryOperator as B, LogicalOperator, Operation, UnaryOperator};

use super::emit::*;
use super::inspect::{is_boolean, is_comparison, smi_of};
use super::*;

/// Where the left operand of an operation is.
#[derive(Clone, Copy)]
pub(super) enum Left<'a> {
    Expression(Expr<'a>),
    Accumulator,
}

/// How the accumulator stands for a result. The last step is left open, since a jump can often take it for free.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    test: Test,
    is_negated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    /// The accumulator is the result, or when negated, a value whose falsiness is.
    Value,
    Boolean,
    IsNull,
    IsUndefined,
}

impl Outcome {
    fn of(test: Test) -> Self {
        Outcome { test, is_negated: false }
    }
}

fn with_register(operator: B, left: Reg, site: impl FnOnce() -> Site) -> I {
    match operator {
        B::Add => I::Add { left, site: site() },
        B::Subtract => I::Sub { left, site: site() },
        B::Multiply => I::Mul { left, site: site() },
        B::Divide => I::Div { left, site: site() },
        B::Remainder => I::Mod { left, site: site() },
        B::Power => I::Exp { left, site: site() },
        B::BitOr => I::BitwiseOr { left, site: site() },
        B::BitXor => I::BitwiseXor { left, site: site() },
        B::BitAnd => I::BitwiseAnd { left, site: site() },
        B::ShiftLeft => I::ShiftLeft { left, site: site() },
        B::ShiftRight => I::ShiftRight { left, site: site() },
        B::ShiftRightUnsigned => I::ShiftRightLogical { left, site: site() },
        B::Equal | B::NotEqual => I::TestEqual { left, site: site() },
        B::StrictEqual | B::StrictNotEqual => I::TestEqualStrict { left, site: site() },
        B::Less => I::TestLessThan { left, site: site() },
        B::Greater => I::TestGreaterThan { left, site: site() },
        B::LessEqual => I::TestLessThanOrEqual { left, site: site() },
        B::GreaterEqual => I::TestGreaterThanOrEqual { left, site: site() },
        B::Instanceof => I::TestInstanceOf { object: left, site: site() },
        B::In => I::TestIn { key: left, site: site() },
    }
}

fn with_immediate(operator: B) -> Option<fn(Imm, Site) -> I> {
    Some(match operator {
        B::Add => |right, site| I::AddSmi { right, site },
        B::Subtract => |right, site| I::SubSmi { right, site },
        B::Multiply => |right, site| I::MulSmi { right, site },
        B::Divide => |right, site| I::DivSmi { right, site },
        B::Remainder => |right, site| I::ModSmi { right, site },
        B::Power => |right, site| I::ExpSmi { right, site },
        B::BitOr => |right, site| I::BitwiseOrSmi { right, site },
        B::BitXor => |right, site| I::BitwiseXorSmi { right, site },
        B::BitAnd => |right, site| I::BitwiseAndSmi { right, site },
        B::ShiftLeft => |right, site| I::ShiftLeftSmi { right, site },
        B::ShiftRight => |right, site| I::ShiftRightSmi { right, site },
        B::ShiftRightUnsigned => |right, site| I::ShiftRightLogicalSmi { right, site },
        _ => return None,
    })
}

impl<'a> Generator<'a, '_> {
    fn load_left(&mut self, left: Left<'a>) {
        if let Left::Expression(expression) = left {
            self.value(expression);
        }
    }

    pub(super) fn binary(&mut self, first: Expr<'a>, operations: &[Operation<'a>]) -> Outcome {
        let (mut left, mut outcome) = (Left::Expression(first), Outcome::of(Test::Value));
        for operation in operations {
            self.materialize(outcome);
            outcome = self.with_temporaries(|this| this.operation(left, operation));
            left = Left::Accumulator;
        }
        outcome
    }

    pub(super) fn operation(&mut self, left: Left<'a>, operation: &Operation<'a>) -> Outcome {
        let Operation { operator, position, right } = *operation;
        let is_negated = matches!(operator, B::NotEqual | B::StrictNotEqual);
        let is_strict = matches!(operator, B::StrictEqual | B::StrictNotEqual);
        let is_equality = is_strict || is_negated || operator == B::Equal;
        let commutes = is_equality || matches!(operator, B::Multiply | B::BitOr | B::BitXor | B::BitAnd);
        let (left, right) = match left {
            Left::Expression(first) if commutes && self.is_simple_constant(first, is_equality) => {
                (Left::Expression(right), first)
            }
            _ => (left, right),
        };
        if is_equality && let Some(test) = self.equality_with_constant(left, right, is_strict) {
            return Outcome { test, is_negated };
        }
        if let (Some(value), Some(instruction)) = (smi_of(right), with_immediate(operator)) {
            self.load_left(left);
            let site = self.site();
            self.at(position);
            self.emit(instruction(Imm(value), site));
            return Outcome::of(Test::Value);
        }
        let left = match left {
            Left::Expression(expression) => self.operand(expression, &[right]),
            Left::Accumulator => self.spill(),
        };
        self.value(right);
        if is_strict && matches!(right.kind, E::Boolean(_)) {
            self.emit(I::TestReferenceEqual { left });
        } else {
            self.at(position);
            let instruction = with_register(operator, left, || self.site());
            self.emit(instruction);
        }
        Outcome { test: if is_comparison(operator) { Test::Boolean } else { Test::Value }, is_negated }
    }

    /// Whether `expression` is better as the right operand.
    fn is_simple_constant(&self, expression: Expr, is_equality: bool) -> bool {
        smi_of(expression).is_some()
            || is_equality
                && (matches!(expression.kind, E::Null | E::Boolean(_) | E::String(_)) || self.is_undefined(expression))
    }

    fn equality_with_constant(&mut self, left: Left<'a>, right: Expr<'a>, is_strict: bool) -> Option<Test> {
        if let Left::Expression(ast::Expression { kind: E::Unary(UnaryOperator::Typeof, operand), .. }) = left
            && let E::String(text) = right.kind
        {
            let is_named = |name: &TypeName| name.text().encode_utf16().eq(self.names.text(text).iter().copied());
            let name = TypeName::ALL.into_iter().find(is_named)?;
            self.typeof_operand(operand);
            self.emit(I::TestTypeOf { name });
            return Some(Test::Boolean);
        }
        let test = match right.kind {
            E::Null => Test::IsNull,
            _ if self.is_undefined(right) => Test::IsUndefined,
            _ => return None,
        };
        self.load_left(left);
        if is_strict {
            return Some(test);
        }
        self.emit(I::TestUndetectable);
        Some(Test::Boolean)
    }

    pub(super) fn materialize(&mut self, outcome: Outcome) {
        match outcome.test {
            Test::IsNull => self.emit(I::TestNull),
            Test::IsUndefined => self.emit(I::TestUndefined),
            Test::Value | Test::Boolean => {}
        }
        if outcome.is_negated {
            self.emit(if outcome.test == Test::Value { I::ToBooleanLogicalNot } else { I::LogicalNot });
        }
    }

    fn typeof_operand(&mut self, operand: Expr<'a>) {
        match operand.kind {
            E::Identifier(reference) => self.load_identifier(reference, true),
            _ => self.value(operand),
        }
    }

    pub(super) fn unary(&mut self, operator: UnaryOperator, operand: Expr<'a>, position: u32) {
        let instruction: fn(Site) -> I = match operator {
            UnaryOperator::Plus => |site| I::ToNumber { site },
            UnaryOperator::Minus => |site| I::Negate { site },
            UnaryOperator::BitNot => |site| I::BitwiseNot { site },
            UnaryOperator::Delete => return self.delete(operand),
            UnaryOperator::Not => {
                self.value(operand);
                return self.emit(if is_boolean(operand) { I::LogicalNot } else { I::ToBooleanLogicalNot });
            }
            UnaryOperator::Typeof => {
                self.typeof_operand(operand);
                return self.emit(I::TypeOf);
            }
            UnaryOperator::Void => {
                self.effect(operand);
                return self.emit(I::LdaUndefined);
            }
        };
        self.value(operand);
        let site = self.site();
        self.at(position);
        self.emit(instruction(site));
    }

    fn delete(&mut self, operand: Expr<'a>) {
        let (object, key) = match operand.kind {
            E::Identifier(reference) => return self.delete_identifier(reference),
            E::OptionalChain(chain) => return self.optional_chain(I::LdaTrue, |this| this.delete(chain)),
            E::Member(object, name) => (self.operand(object, &[]), Argument::Name(name)),
            E::Index(object, key) => {
                let object = self.operand(object, &[key]);
                self.value(key);
                (object, Argument::Accumulator)
            }
            E::SuperMember { this, key, .. } => {
                self.hidden_operand(this);
                self.effect(key);
                self.at(operand.position);
                return self.throw_reference_error("Unsupported reference to 'super'");
            }
            _ => {
                self.effect(operand);
                return self.emit(I::LdaTrue);
            }
        };
        self.at(operand.position);
        let is_strict = Argument::Boolean(self.function.is_strict);
        self.call_runtime(Runtime::DeleteProperty, &[Argument::Register(object), key, is_strict]);
    }

    /// Jumps to `end` if the accumulator is the result of the whole operation.
    pub(super) fn short_circuit(&mut self, operator: LogicalOperator, is_boolean: bool, end: Label) {
        match operator {
            LogicalOperator::And => self.jump_if(if is_boolean { IF_FALSE } else { IF_FALSY }, end),
            LogicalOperator::Or => self.jump_if(if is_boolean { IF_TRUE } else { IF_TRUTHY }, end),
            LogicalOperator::Coalesce => self.unless(IF_NULLISH, |this| this.jump(end)),
        }
    }

    pub(super) fn logical(&mut self, operator: LogicalOperator, operands: &[Expr<'a>], keeps: bool) {
        let Some((last, leading)) = operands.split_last() else { return };
        let end = self.label();
        for operand in leading {
            if keeps || operator == LogicalOperator::Coalesce {
                self.value(operand);
                self.short_circuit(operator, is_boolean(operand), end);
            } else {
                self.branch(operand, operator == LogicalOperator::Or, end);
            }
        }
        self.evaluate(last, keeps);
        self.bind(end);
    }

    /// Jumps to `target` if the truthiness of `condition` is `sense`, and otherwise goes on.
    pub(super) fn branch(&mut self, condition: Expr<'a>, sense: bool, target: Label) {
        if self.has_failed(condition.position) {
            return;
        }
        let outcome = match condition.kind {
            E::Boolean(value) if value == sense => return self.jump(target),
            E::Number(value) if (value != 0.0 && !value.is_nan()) == sense => return self.jump(target),
            E::Boolean(_) | E::Number(_) => return,
            E::Unary(UnaryOperator::Not, operand) => return self.branch(operand, !sense, target),
            E::Sequence([leading @ .., last]) => {
                leading.iter().for_each(|item| self.effect(item));
                return self.branch(last, sense, target);
            }
            E::Logical(operator @ (LogicalOperator::And | LogicalOperator::Or), [leading @ .., last]) => {
                let (decisive, end) = (operator == LogicalOperator::Or, self.label());
                for operand in leading {
                    self.branch(operand, decisive, if decisive == sense { target } else { end });
                }
                self.branch(last, sense, target);
                return self.bind(end);
            }
            E::NativeCall(name, [operand]) if self.names.display(name) == "IsObject" => {
                self.value(operand);
                return if sense {
                    self.jump_if(IF_OBJECT, target)
                } else {
                    self.unless(IF_OBJECT, |this| this.jump(target))
                };
            }
            E::Binary(first, operations) => self.binary(first, operations),
            _ => {
                self.value(condition);
                Outcome::of(if is_boolean(condition) { Test::Boolean } else { Test::Value })
            }
        };
        let [if_false, if_true] = match outcome.test {
            Test::Value => [IF_FALSY, IF_TRUTHY],
            Test::Boolean => [IF_FALSE, IF_TRUE],
            Test::IsNull => [IF_NOT_NULL, IF_NULL],
            Test::IsUndefined => [IF_NOT_UNDEFINED, IF_UNDEFINED],
        };
        self.jump_if(if sense != outcome.is_negated { if_true } else { if_false }, target);
    }
}
