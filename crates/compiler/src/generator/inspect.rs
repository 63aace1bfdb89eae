//! Questions about an expression that can be answered without running it.

use cutaway_syntax::ast::{BinaryOperator, Key, Property, UnaryOperator};
use smallvec::SmallVec;

use super::emit::as_smi;
use super::*;

/// Searches give up after this many nodes, which keeps compiling linear.
const SEARCH_BUDGET: usize = 96;

pub(super) fn smi_of(expression: Expr) -> Option<i32> {
    match expression.kind {
        E::Number(number) => as_smi(number),
        _ => None,
    }
}

pub(super) fn is_comparison(operator: BinaryOperator) -> bool {
    use BinaryOperator::*;
    matches!(operator, Equal | NotEqual | StrictEqual | StrictNotEqual)
        || matches!(operator, Less | Greater | LessEqual | GreaterEqual | Instanceof | In)
}

pub(super) fn is_boolean(expression: Expr) -> bool {
    match expression.kind {
        E::Boolean(_) | E::PrivateIn(..) | E::Unary(UnaryOperator::Not | UnaryOperator::Delete, _) => true,
        E::Binary(_, [.., last]) => is_comparison(last.operator),
        _ => false,
    }
}

pub(super) fn is_primitive(expression: Expr) -> bool {
    matches!(expression.kind, E::Null | E::Boolean(_) | E::Number(_) | E::String(_) | E::BigInt(_))
        || matches!(expression.kind, E::Template { .. } | E::Unary(..) | E::Update { .. } | E::Binary(..))
}

pub(super) fn is_spread(expression: &Expr) -> bool {
    expression.is_spread()
}

/// Splits `target = default`.
pub(super) fn split_default(element: Expr<'_>) -> (Expr<'_>, Option<Expr<'_>>) {
    match element.kind {
        E::Assign { target, value } => (target, Some(value)),
        _ => (element, None),
    }
}

/// False only if `is_found` holds for nothing in `roots`, outside of inner functions.
fn may_contain<'a>(roots: &[Expr<'a>], is_found: impl Fn(Expr<'a>) -> bool) -> bool {
    let mut pending = SmallVec::<[Expr; 16]>::new();
    pending.extend(roots.iter().copied().take(SEARCH_BUDGET));
    for _ in 0..SEARCH_BUDGET {
        let Some(expression) = pending.pop() else { return false };
        if is_found(expression) || matches!(expression.kind, E::Class(_)) {
            return true;
        }
        push_children(expression, &mut pending);
    }
    true
}

/// Of a long list it pushes only enough to use up the budget.
fn push_children<'a>(expression: Expr<'a>, pending: &mut SmallVec<[Expr<'a>; 16]>) {
    fn few<T>(list: &[T]) -> impl Iterator<Item = &T> {
        list.iter().take(SEARCH_BUDGET)
    }
    match expression.kind {
        E::Null | E::Boolean(_) | E::Number(_) | E::String(_) | E::BigInt(_) | E::RegExp { .. } | E::Elision => {}
        E::TemplateObject(_) | E::Identifier(_) | E::This(_) | E::NewTarget(_) | E::ImportMeta => {}
        E::Function(_) | E::Class(_) | E::ArrowHead { .. } => {}
        E::Spread(only) | E::Unary(_, only) | E::Update { target: only, .. } | E::Member(only, _) => pending.push(only),
        E::PrivateMember(only, _) | E::PrivateIn(_, only) | E::SuperMember { key: only, .. } => pending.push(only),
        E::Optional(only) | E::OptionalChain(only) | E::YieldAll(only) | E::Await(only) => pending.push(only),
        E::Yield(operand) => pending.extend(operand),
        E::ImportCall(specifier, options) => pending.extend(options.into_iter().chain([specifier])),
        E::Assign { target, value }
        | E::CompoundAssign { target, value, .. }
        | E::LogicalAssign { target, value, .. }
        | E::Index(target, value) => pending.extend([target, value]),
        E::Array { elements: list, .. }
        | E::Logical(_, list)
        | E::Sequence(list)
        | E::NativeCall(_, list)
        | E::SuperCall { arguments: list, .. } => pending.extend(few(list).copied()),
        E::Call(callee, list) | E::EvalCall(_, callee, list) | E::New(callee, list) => {
            pending.extend(few(list).copied().chain([callee]));
        }
        E::Template { spans, .. } => pending.extend(few(spans).map(|span| span.0)),
        E::Binary(first, operations) => pending.extend(few(operations).map(|step| step.right).chain([first])),
        E::Conditional(arms, last) => pending.extend(few(arms).flat_map(|arm| [arm.0, arm.1]).chain([last])),
        // Visiting it again and again uses up the budget.
        E::Object { properties, .. } if properties.len() > SEARCH_BUDGET => pending.push(expression),
        E::Object { properties, .. } => {
            for property in properties {
                if let Property::Value(Key::Computed(key), _) | Property::Method(Key::Computed(key), _) = property {
                    pending.push(key);
                }
                if let Property::Value(_, value) | Property::Prototype(value) | Property::Spread(value) = property {
                    pending.push(value);
                }
            }
        }
    }
}

/// Whether evaluating `expression` may keep hold of the current context.
pub(super) fn may_capture(expression: Expr) -> bool {
    may_contain(&[expression], |inner| matches!(inner.kind, E::Function(_) | E::EvalCall(..) | E::Object { .. }))
}

impl<'a> Generator<'a, '_> {
    /// Whether evaluating `expressions` may change a variable that lives in a register.
    pub(super) fn may_assign(&self, expressions: &[Expr<'a>], variable: &Variable) -> bool {
        let is_written = |target: Expr| match target.kind {
            E::Identifier(reference) => self.scopes[reference].variable == Some(variable.id),
            _ => target.is_pattern(),
        };
        variable.is_reassigned
            && may_contain(expressions, |expression| match expression.kind {
                E::Assign { target, .. }
                | E::CompoundAssign { target, .. }
                | E::LogicalAssign { target, .. }
                | E::Update { target, .. } => is_written(target),
                _ => false,
            })
    }

    pub(super) fn is_undefined(&self, expression: Expr) -> bool {
        match expression.kind {
            E::Identifier(reference) => {
                let reference = &self.scopes[reference];
                reference.name == Name::UNDEFINED && reference.variable.is_none() && !reference.is_dynamic()
            }
            E::Unary(UnaryOperator::Void, operand) => matches!(operand.kind, E::Number(_)),
            _ => false,
        }
    }

    /// The name that a key such as `"length"` stands for.
    pub(super) fn plain_name_of(&self, key: Expr) -> Option<Name> {
        match key.kind {
            E::String(name) if self.is_plain_name(name) => Some(name),
            _ => None,
        }
    }
}
