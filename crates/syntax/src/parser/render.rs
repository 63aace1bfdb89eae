//! Finds the expression that an error message should name, by parsing again until it comes by.

use std::fmt::Write;

use super::*;

const UNNAMED: &str = "(intermediate value)";
/// Keeps messages readable, and the recursion shallow.
const MAX_DEPTH: u32 = 24;

impl<'a> Parser<'a, '_> {
    pub fn find_expression(mut self, goal: &Goal, position: u32, role: Role) -> Option<String> {
        self.sought = Some((position, role));
        self.goal(goal).err().and(self.found)
    }

    /// Stops the parse if this is the expression being looked for.
    #[inline(always)]
    pub(super) fn note_expression(&mut self, role: Role, position: u32, expression: Expr<'a>) -> Parsed<()> {
        if self.sought == Some((position, role)) { self.stop_at(expression) } else { Ok(()) }
    }

    pub(super) fn note_operand(&mut self, operand: Expr<'a>) -> Parsed<()> {
        self.note_expression(Role::Operand, operand.position, operand)
    }

    #[cold]
    fn stop_at(&mut self, expression: Expr) -> Parsed<()> {
        let mut text = String::new();
        self.render(&mut text, expression, MAX_DEPTH);
        self.found = Some(text);
        self.fail("")
    }

    fn render(&self, out: &mut String, expression: Expr, depth: u32) {
        let name = |name| self.lexer.names.display(name);
        let variable = |reference: scope::ReferenceId| name(self.scopes.scopes[reference].name);
        let inner = |out: &mut String, expression| self.render(out, expression, depth - 1);
        let property = |out: &mut String, object: Expr, key: String| {
            self.render(out, object, depth - 1);
            write!(out, ".{key}")
        };
        // Writing to a string cannot fail.
        let _ = match expression.kind {
            _ if depth == 0 => out.write_str(UNNAMED),
            ExpressionKind::Identifier(reference) => out.write_str(&variable(reference)),
            ExpressionKind::This(_) => out.write_str("this"),
            ExpressionKind::Null => out.write_str("null"),
            ExpressionKind::Boolean(value) => write!(out, "{value}"),
            ExpressionKind::Number(value) if value.is_finite() => write!(out, "{value}"),
            ExpressionKind::String(value) | ExpressionKind::Template { head: value, spans: [] } => {
                write!(out, "\"{}\"", name(value))
            }
            ExpressionKind::RegExp { pattern, flags } => write!(out, "/{}/{}", name(pattern), name(flags)),
            ExpressionKind::Member(object, key)
            | ExpressionKind::Index(object, &Expression { kind: ExpressionKind::String(key), .. }) => {
                property(out, object, name(key))
            }
            ExpressionKind::PrivateMember(object, key) => property(out, object, variable(key)),
            ExpressionKind::SuperMember { key: Expression { kind: ExpressionKind::String(key), .. }, .. } => {
                write!(out, "{UNNAMED}.{}", name(*key))
            }
            ExpressionKind::Index(object, key) => {
                inner(out, object);
                out.push_str(if out.ends_with('?') { ".[" } else { "[" });
                inner(out, key);
                out.write_char(']')
            }
            ExpressionKind::Optional(object) => {
                inner(out, object);
                out.write_char('?')
            }
            ExpressionKind::OptionalChain(chain) => return inner(out, chain),
            ExpressionKind::Call(callee, _) | ExpressionKind::EvalCall(_, callee, _) => {
                inner(out, callee);
                out.write_str(if out.ends_with('?') { ".(...)" } else { "(...)" })
            }
            ExpressionKind::Array { elements: items, .. } | ExpressionKind::Sequence(items) => {
                let [open, separator, close] =
                    if expression.is_pattern() { ["[", ",", "]"] } else { ["(", " , ", ")"] };
                out.push_str(open);
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { separator });
                    inner(out, item);
                }
                out.write_str(close)
            }
            ExpressionKind::Object { properties, .. } => {
                write!(out, "{{{}}}", UNNAMED.repeat(properties.len().min(depth as usize)))
            }
            _ => out.write_str(UNNAMED),
        };
        if depth == MAX_DEPTH && out.ends_with('?') {
            out.pop();
        }
    }
}
