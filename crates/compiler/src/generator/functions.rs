//! Closures and their names, and the passes that compile one function and then those inside it.

use cutaway_syntax::ast::{Body, Class, Method};

use super::emit::{Emitter, string_literal};
use super::literals::PropertyKey;
use super::suspension::Census;
use super::*;
use crate::output::{Code, Description, FunctionInfo};

/// An inferred name keeps this many of the last names in `a.b.c`.
const MAX_INFERRED_PARTS: usize = 8;

/// Where an anonymous function gets its name.
#[derive(Clone, Copy)]
pub(super) enum Naming<'a> {
    None,
    Key(PropertyKey),
    /// The property that it is assigned to, which names it only in stack traces.
    Property(Expr<'a>),
}

/// A function to compile, or to describe for later.
pub(super) struct Definition<'a> {
    pub function: ast::Function<'a>,
    name: Literal,
    inferred_name: Option<Literal>,
    /// The scope in which the closure is made.
    outer: ScopeId,
    /// For a constructor or an initializer.
    pub class: Option<&'a Class<'a>>,
    /// The function that evaluates a module, as opposed to the one that instantiates it.
    pub is_module_body: bool,
}

impl<'a> Definition<'a> {
    pub fn of_class(self, class: &'a Class<'a>) -> Self {
        Definition { class: Some(class), ..self }
    }
}

fn name_prefix(kind: FunctionKind) -> &'static str {
    match kind {
        FunctionKind::Getter => "get ",
        FunctionKind::Setter => "set ",
        _ => "",
    }
}

impl<'a> Generator<'a, '_> {
    pub(super) fn naming_for(&self, target: Expr<'a>) -> Naming<'a> {
        match target.kind {
            E::Identifier(reference) if !target.is_parenthesized() => {
                let name = self.scopes[reference].name;
                Naming::Key(PropertyKey::Name(if name == Name::DEFAULT_EXPORT { Name::DEFAULT } else { name }))
            }
            E::Member(..) => Naming::Property(target),
            _ => Naming::None,
        }
    }

    pub(super) fn named_value(&mut self, expression: Expr<'a>, naming: Naming<'a>) {
        if !expression.is_anonymous_definition() || self.has_failed(expression.position) {
            return self.value(expression);
        }
        match expression.kind {
            E::Class(class) => self.class(class, naming),
            E::Function(function) => self.closure(function, naming),
            _ => {}
        }
    }

    fn inferred_name(&self, mut target: Expr) -> Literal {
        let mut parts = Vec::new();
        while let (E::Member(object, name), true) = (target.kind, parts.len() < MAX_INFERRED_PARTS) {
            parts.push(name);
            target = object;
        }
        if let E::Identifier(reference) = target.kind {
            parts.push(self.scopes[reference].name);
        }
        let parts = parts.into_iter().rev().filter(|name| *name != Name::PROTOTYPE);
        string_literal(&parts.map(|name| self.names.text(name)).collect::<Vec<_>>().join(&u16::from(b'.')))
    }

    pub(super) fn definition(&self, function: &ast::Function<'a>, naming: Naming<'a>) -> Definition<'a> {
        let name = if let Naming::Key(PropertyKey::Name(name)) = naming { name } else { function.name };
        let text: Vec<u16> =
            name_prefix(function.header.kind).encode_utf16().chain(self.names.text(name).iter().copied()).collect();
        Definition {
            function: *function,
            name: string_literal(&text),
            inferred_name: if let Naming::Property(target) = naming { Some(self.inferred_name(target)) } else { None },
            outer: self.function.scope,
            class: None,
            is_module_body: false,
        }
    }

    pub(super) fn closure(&mut self, function: &ast::Function<'a>, naming: Naming<'a>) {
        self.create_closure(self.definition(function, naming), naming);
    }

    pub(super) fn create_closure(&mut self, definition: Definition<'a>, naming: Naming<'a>) {
        let prefix = Argument::Text(name_prefix(definition.function.header.kind));
        let function = self.code.writer.constant(Constant::Function(self.function.inner.len() as u32));
        self.function.inner.push(definition);
        self.emit(I::CreateClosure { function });
        if let Naming::Key(PropertyKey::Register(key)) = naming {
            self.call_runtime(Runtime::SetFunctionName, &[Argument::Accumulator, Argument::Register(key), prefix]);
        }
    }

    pub(super) fn in_home_scope(&mut self, method: Method, home: Option<Reg>, generate: impl FnOnce(&mut Self)) {
        self.in_scope(method.home_scope, |this| {
            if let (Some(home), Some(variable)) = (home, this.hidden(method.home_scope, Name::HOME_OBJECT)) {
                this.copy_to_variable(home, &variable);
            }
            generate(this);
        });
    }

    pub(super) fn method(&mut self, method: Method<'a>, key: PropertyKey, home: Option<Reg>) {
        self.in_home_scope(method, home, |this| this.closure(method.function, Naming::Key(key)));
    }

    /// Compiles a function whose body has been parsed, and describes any other. `goal` parses it again.
    pub(super) fn compile(&mut self, definition: Definition<'a>, goal: Goal, is_synthetic: bool) -> Function {
        let header = definition.function.header;
        let code = definition.function.body.scope().and_then(|scope| self.code_of(&definition, scope, &goal));
        let info = FunctionInfo {
            name: definition.name,
            inferred_name: definition.inferred_name,
            kind: header.kind,
            is_async: header.is_async,
            is_generator: header.is_generator,
            is_strict: header.is_strict,
            length: header.length,
            parameter_count: header.parameter_count,
            span: definition.class.map_or(Span { start: header.start, end: header.end }, |class| class.span),
            position: header.parameters_start,
            description: Description { goal, is_synthetic },
        };
        Function { info, code }
    }

    fn code_of(&mut self, definition: &Definition<'a>, scope: ScopeId, goal: &Goal) -> Option<Box<Code>> {
        let header = definition.function.header;
        self.pass(definition, scope, None);
        if let Some(census) = self.take_census() {
            self.pass(definition, scope, Some(census));
        }
        if self.has_failed(header.start) {
            return None;
        }
        let debug = self.options.describe_scopes.then(|| Box::new(self.debug_info()));
        let Emitter { writer, register_count, .. } = std::mem::take(&mut self.code);
        let state = std::mem::replace(&mut self.function, FunctionState::new(header, scope));
        self.bytes += writer.memory_used() + size_of::<Code>() + state.inner.len() * size_of::<Function>();
        let bytecode = writer.finish(header.parameter_count, register_count, state.new_target);
        let unless_failed = |inner| (!self.has_failed(header.start)).then(|| self.compile_inner(inner, goal));
        let functions = state.inner.into_iter().map(unless_failed).collect::<Option<_>>()?;
        Some(Box::new(Code { bytecode, functions, eval_sites: state.eval_sites, debug, lasting_bytes: 0 }))
    }

    fn pass(&mut self, definition: &Definition<'a>, scope: ScopeId, census: Option<Census>) {
        self.code = Emitter::default();
        self.function = FunctionState::new(definition.function.header, scope);
        if self.is_resumable() {
            self.resume_or_start(census);
        }
        self.function_code(definition);
    }

    fn compile_inner(&mut self, definition: Definition<'a>, outer_goal: &Goal) -> Function {
        let summary = match definition.function.body {
            Body::Skipped(index) => self.summaries[index as usize].clone(),
            Body::Parsed(_) if !definition.is_module_body => {
                Arc::new(FunctionSummary::without_contents(definition.function.header))
            }
            _ => return self.compile(definition, outer_goal.clone(), true),
        };
        let goal = Goal::Function(summary, self.scopes.save(definition.outer, &self.names));
        self.compile(definition, goal, false)
    }
}
