//! A parse as text: its tree, and its scopes.

use std::fmt::{Display, Write};

use crate::ast::*;
use crate::scope::{Location, ReferenceId, ScopeId, ScopeKind, Variable};
use crate::{Name, Program, StackLimit};

/// Deeper nodes are left out, since their indentation alone would grow without bound.
const MAX_DEPTH: usize = 200;

/// A line for each node, indented under its parent.
pub fn tree_text(program: &Program, stack_limit: StackLimit) -> String {
    let mut printer = Printer { program, stack_limit, text: String::new(), depth: 0 };
    printer.function(program.function);
    printer.text
}

/// Each scope with its variables and where they live, indented under the scope around it.
pub fn scopes_text(program: &Program, stack_limit: StackLimit) -> String {
    let mut children = vec![Vec::new(); program.scopes.scope_count()];
    for id in program.scopes.ids() {
        program.scopes[id].parent.inspect(|parent| children[parent.index()].push(id));
    }
    let mut printer = Printer { program, stack_limit, text: String::new(), depth: 0 };
    program.function.body.scope().inspect(|&scope| printer.scope(scope, &children));
    printer.text
}

struct Printer<'p, 'a> {
    program: &'p Program<'a>,
    stack_limit: StackLimit,
    text: String,
    depth: usize,
}

fn place_of(variable: &Variable) -> String {
    match variable.location {
        Location::Register => "register".into(),
        Location::Context(slot) => format!("context[{slot}]"),
        Location::Cell { cell, .. } => format!("module cell {cell}"),
        Location::Outside => "global".into(),
    }
}

impl Printer<'_, '_> {
    fn leaf(&mut self, label: impl Display) {
        let line = format!("{:1$}{label}", "", self.depth * 2);
        _ = writeln!(self.text, "{}", line.trim_end());
    }

    fn node(&mut self, label: impl Display, children: impl FnOnce(&mut Self)) {
        self.leaf(label);
        self.depth += 1;
        if self.depth > MAX_DEPTH || self.stack_limit.is_exceeded() {
            self.leaf("...");
        } else {
            children(self);
        }
        self.depth -= 1;
    }

    fn over(&mut self, label: impl Display, operands: &[Expr]) {
        self.node(label, |this| this.expressions(operands));
    }

    fn name(&self, name: Name) -> String {
        self.program.names.display(name)
    }

    fn reference(&self, id: ReferenceId) -> String {
        let (reference, variable) = (&self.program.scopes[id], self.program.scopes.resolve(id));
        let place = variable.as_ref().map_or("global".into(), place_of);
        format!("{} ({}{place})", self.name(reference.name), if reference.is_dynamic() { "dynamic, or " } else { "" })
    }

    fn scope(&mut self, id: ScopeId, children: &[Vec<ScopeId>]) {
        let (scopes, scope) = (&self.program.scopes, &self.program.scopes[id]);
        let kind = match scope.kind {
            ScopeKind::Function(kind) => format!("Function ({kind:?})"),
            kind => format!("{kind:?}"),
        };
        let context = if scope.slot_count > 0 { format!(", a context of {}", scope.slot_count) } else { String::new() };
        self.node(format_args!("{kind} {}..{}{context}", scope.span.start, scope.span.end), |this| {
            for variable in scopes.variables(id).collect::<Vec<_>>().into_iter().rev() {
                let change = if variable.is_reassigned { ", reassigned" } else { "" };
                this.leaf(format!("{:?} {}: {}{change}", variable.kind, this.name(variable.name), place_of(variable)));
            }
            children[id.index()].iter().for_each(|&child| this.scope(child, children));
        });
    }

    fn function(&mut self, function: &Function) {
        let header = function.header;
        let marks =
            [(header.is_strict, ", strict"), (header.is_async, ", async"), (header.is_generator, ", generator")];
        let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
        let name = Some(self.name(function.name)).filter(|name| !name.is_empty()).map(|name| name + " ");
        let (name, span) = (name.unwrap_or_default(), header.start..header.end);
        self.node(format_args!("Function {name}({:?}{marks}) {span:?}", header.kind), |this| match function.body {
            Body::Skipped(_) => this.leaf("(only checked so far)"),
            Body::Parsed(body) => {
                body.parameters.iter().for_each(|&parameter| this.over("Parameter", &[parameter]));
                this.statements(body.block.statements);
            }
            Body::DefaultConstructor(_) | Body::Initializer { .. } => {}
        });
    }

    fn keyed(&mut self, label: &str, key: Key, value: impl FnOnce(&mut Self)) {
        let (text, computed) = match key {
            Key::Name(name) => (format!("{:?}", self.name(name)), None),
            Key::Private(id) => (self.reference(id), None),
            Key::Computed(key) => ("(computed)".into(), Some(key)),
        };
        self.node(format_args!("{label} {text}"), |this| {
            this.expressions(computed.as_slice());
            value(this);
        });
    }

    fn class(&mut self, class: &Class) {
        self.node(format!("Class {}", self.name(class.name)), |this| {
            class.heritage.inspect(|&heritage| this.over("Extends", &[heritage]));
            this.function(class.constructor.function);
            for &member in class.members {
                match member {
                    ClassMember::Method { is_static, key, method } => {
                        let label = if is_static { "StaticMethod" } else { "Method" };
                        this.keyed(label, key, |this| this.function(method.function));
                    }
                    ClassMember::Field { is_static, key, value, .. } => {
                        let label = if is_static { "StaticField" } else { "Field" };
                        this.keyed(label, key, |this| this.expressions(value.as_slice()));
                    }
                    ClassMember::StaticBlock(block) => this.block("StaticBlock", block),
                }
            }
        });
    }

    fn property(&mut self, property: Property) {
        match property {
            Property::Value(key, value) => self.keyed("Property", key, |this| this.expression(value)),
            Property::Prototype(value) => self.over("Prototype", &[value]),
            Property::Method(key, method) => self.keyed("Method", key, |this| this.function(method.function)),
            Property::Spread(value) => self.over("Spread", &[value]),
        }
    }

    fn expressions(&mut self, all: &[Expr]) {
        all.iter().for_each(|expression| self.expression(expression));
    }

    fn call(&mut self, label: &str, callee: Expr, arguments: &[Expr]) {
        self.node(label, |this| {
            this.expression(callee);
            this.expressions(arguments);
        });
    }

    fn expression(&mut self, expression: Expr) {
        use ExpressionKind as E;
        match expression.kind {
            E::Null | E::ImportMeta | E::Elision => self.leaf(format_args!("{:?}", expression.kind)),
            E::Boolean(value) => self.leaf(format_args!("Boolean {value}")),
            E::Number(value) => self.leaf(format_args!("Number {value}")),
            E::String(text) => self.leaf(format!("String {:?}", self.name(text))),
            E::BigInt(digits) => self.leaf(format!("BigInt {}", self.name(digits))),
            E::RegExp { pattern, flags } => self.leaf(format!("RegExp /{}/{}", self.name(pattern), self.name(flags))),
            E::Template { head, spans } => self.node(format!("Template {:?}", self.name(head)), |this| {
                for &(value, text) in spans {
                    this.expression(value);
                    this.leaf(format!("Text {:?}", this.name(text)));
                }
            }),
            E::TemplateObject(pieces) => {
                let raw: Vec<String> = pieces.iter().map(|piece| self.name(piece.1)).collect();
                self.leaf(format_args!("TemplateObject {raw:?}"));
            }
            E::Identifier(id) => self.leaf(format!("Identifier {}", self.reference(id))),
            E::This(_) => self.leaf("This"),
            E::NewTarget(_) => self.leaf("NewTarget"),
            E::Array { elements, .. } => self.over("Array", elements),
            E::Spread(value) => self.over("Spread", &[value]),
            E::Object { properties, .. } => {
                self.node("Object", |this| properties.iter().for_each(|&property| this.property(property)))
            }
            E::Function(function) => self.function(function),
            E::Class(class) => self.class(class),
            E::Unary(operator, operand) => self.over(format_args!("{operator:?}"), &[operand]),
            E::Update { is_increment, is_prefix, target } => {
                let (time, change) = (if is_prefix { "Pre" } else { "Post" }, if is_increment { "In" } else { "De" });
                self.over(format_args!("{time}{change}crement"), &[target]);
            }
            E::Binary(left, [only]) => self.over(format_args!("{:?}", only.operator), &[left, only.right]),
            E::Binary(first, operations) => self.node("Operations", |this| {
                this.expression(first);
                operations.iter().for_each(|next| this.over(format_args!("{:?}", next.operator), &[next.right]));
            }),
            E::Logical(operator, operands) => self.over(format_args!("{operator:?}"), operands),
            E::Conditional(branches, last) => self.node("Conditional", |this| {
                branches.iter().for_each(|&(test, result)| this.over("When", &[test, result]));
                this.over("Else", &[last]);
            }),
            E::Assign { target, value } => self.over("Assign", &[target, value]),
            E::CompoundAssign { operator, target, value } => {
                self.over(format_args!("{operator:?}Assign"), &[target, value])
            }
            E::LogicalAssign { operator, target, value } => {
                self.over(format_args!("{operator:?}Assign"), &[target, value])
            }
            E::Sequence(all) => self.over("Sequence", all),
            E::Member(object, name) => self.over(format!("Member {}", self.name(name)), &[object]),
            E::Index(object, key) => self.over("Index", &[object, key]),
            E::PrivateMember(object, id) => self.over(format!("PrivateMember {}", self.reference(id)), &[object]),
            E::PrivateIn(id, object) => self.over(format!("PrivateIn {}", self.reference(id)), &[object]),
            E::SuperMember { key, .. } => self.over("SuperMember", &[key]),
            E::Optional(inner) => self.over("Optional", &[inner]),
            E::OptionalChain(inner) => self.over("OptionalChain", &[inner]),
            E::Call(callee, arguments) => self.call("Call", callee, arguments),
            E::EvalCall(_, callee, arguments) => self.call("EvalCall", callee, arguments),
            E::New(callee, arguments) => self.call("New", callee, arguments),
            E::SuperCall { arguments, .. } => self.over("SuperCall", arguments),
            E::NativeCall(name, arguments) => self.over(format!("NativeCall {}", self.name(name)), arguments),
            E::ImportCall(specifier, options) => self.call("ImportCall", specifier, options.as_slice()),
            E::Yield(value) => self.over("Yield", value.as_slice()),
            E::YieldAll(value) => self.over("YieldAll", &[value]),
            E::Await(value) => self.over("Await", &[value]),
            E::ArrowHead { parameters, .. } => self.over("ArrowHead", parameters),
        }
    }

    fn statements(&mut self, all: &[Stmt]) {
        all.iter().for_each(|statement| self.statement(statement));
    }

    fn block(&mut self, label: &str, block: Block) {
        self.node(label, |this| this.statements(block.statements));
    }

    /// A node with an expression and then statements.
    fn headed(&mut self, label: impl Display, head: Option<Expr>, body: &[Stmt]) {
        self.node(label, |this| {
            this.expressions(head.as_slice());
            this.statements(body);
        });
    }

    fn declarator(&mut self, kind: Option<DeclarationKind>, declarator: Declarator) {
        let label = kind.map_or("Target".into(), |kind| format!("{kind:?}"));
        self.call(&label, declarator.target, declarator.value.as_slice());
    }

    fn statement(&mut self, statement: Stmt) {
        use StatementKind as S;
        let label_text = |label: Option<Name>| label.map(|label| self.name(label)).unwrap_or_default();
        match statement.kind {
            S::Empty | S::Debugger => self.leaf(format_args!("{:?}", statement.kind)),
            S::Expression(expression) => self.expression(expression),
            S::Declaration(kind, all) => all.iter().for_each(|&declarator| self.declarator(Some(kind), declarator)),
            S::Function(_, function) => self.function(function),
            S::Block(block) => self.block("Block", block),
            S::If(branches, last) => {
                for (index, &(test, body)) in branches.iter().enumerate() {
                    self.headed(if index == 0 { "If" } else { "ElseIf" }, Some(test), &[body]);
                }
                last.inspect(|&body| self.headed("Else", None, &[body]));
            }
            S::For(each) => self.node("For", |this| {
                each.initializer.inspect(|&initializer| this.headed("Initializer", None, &[initializer]));
                each.test.inspect(|&test| this.over("Test", &[test]));
                each.update.inspect(|&update| this.over("Update", &[update]));
                this.statement(each.body);
            }),
            S::ForEach(each) => self.node(format_args!("For{:?}", each.kind), |this| {
                this.declarator(each.declaration, each.binding);
                this.expression(each.subject);
                this.statement(each.body);
            }),
            S::While(test, body) => self.headed("While", Some(test), &[body]),
            S::DoWhile(body, test) => self.headed("DoWhile", Some(test), &[body]),
            S::Break(label) => self.leaf(format!("Break {}", label_text(label))),
            S::Continue(label) => self.leaf(format!("Continue {}", label_text(label))),
            S::Return(value) => self.over("Return", value.as_slice()),
            S::Throw(value) => self.over("Throw", &[value]),
            S::Try(parts) => {
                self.block("Try", parts.block);
                parts.catch.inspect(|catch| self.headed("Catch", catch.parameter, catch.block.statements));
                parts.finally.inspect(|&block| self.block("Finally", block));
            }
            S::Switch(switch) => self.node("Switch", |this| {
                this.expression(switch.subject);
                for case in switch.cases {
                    this.headed(if case.test.is_some() { "Case" } else { "Default" }, case.test, case.statements);
                }
            }),
            S::Labeled(label, body) => self.headed(format!("Labeled {}", self.name(label)), None, &[body]),
            S::With { object, body, .. } => self.headed("With", Some(object), &[body]),
        }
    }
}
