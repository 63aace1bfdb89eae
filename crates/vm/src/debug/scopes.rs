//! The variables that a frame or a closure can see: listing them, changing them, and running code among them.
//!
//! Nothing is kept for this while a program runs. A function is compiled again to learn where its variables are.

use std::iter::successors;
use std::sync::Arc;

use cutaway_bytecode::Reg;
use cutaway_compiler::{DebugInfo, EvalSite, FunctionKind, Grammar, Location, RegisterVariable, SavedScope};
use cutaway_layout::*;

use super::{DebugFrame, ScopeKind, Span, VariableKind};
use crate::script::source_of;
use crate::{Goal, Js, Vm};

/// The compiler's names for two variables that no identifier names.
const THIS: &str = ".this";
const WITH_OBJECT: &str = ".dynamic_object";

/// The scopes around a place, but for the global one. It holds values, so it stays on the stack.
pub struct Environment {
    /// Innermost first.
    pub scopes: Vec<Scope>,
    frame: Option<DebugFrame>,
    /// The innermost context, or zero, and its description.
    context: Value,
    chain: Option<Arc<SavedScope>>,
}

pub struct Scope {
    pub kind: ScopeKind,
    pub span: Span,
    /// Whether it belongs to the frame's own function.
    pub is_own: bool,
    pub variables: Vec<Variable>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Box<[u16]>,
    kind: VariableKind,
    home: Home,
}

#[derive(Clone, Copy)]
enum Home {
    /// Its declaration has not run, and its register may hold anything.
    Nowhere,
    Register(Reg),
    /// In the context so many steps out from the innermost.
    Context(usize, Location),
}

impl Variable {
    pub fn is_named(&self, name: &str) -> bool {
        self.name.iter().copied().eq(name.encode_utf16())
    }

    /// Whether the program's text declares it, as a variable.
    pub fn is_declared(&self) -> bool {
        !matches!(self.name.first().map(|&unit| char::from_u32(unit.into())), Some(Some('.' | '#')))
    }
}

fn contexts(innermost: Value) -> impl Iterator<Item = Context> {
    successors(innermost.cast(), |context: &Context| context.parent().cast())
}

/// The links that have a context.
fn links(chain: Option<&Arc<SavedScope>>) -> impl Iterator<Item = &Arc<SavedScope>> {
    successors(chain, |link| link.parent()).filter(|link| link.slot_count() > 0)
}

/// What a program may hold. A register that is not in use may have something else.
fn is_ordinary(value: Value) -> bool {
    match value.kind() {
        Kind::Symbol => !Name::unchecked(value).is_private(),
        Kind::Oddball => !value.is_hole() && value != Value::EXCEPTION,
        Kind::AsyncFunctionCall | Kind::AsyncFromSyncIterator | Kind::Module => false,
        kind => kind < Kind::WordFiller || kind >= Kind::Object,
    }
}

impl Environment {
    /// Between two scopes a frame has a context more or less than `chain` says, so the two are matched from outside.
    fn new(frame: Option<DebugFrame>, context: Value, chain: Option<&Arc<SavedScope>>) -> Environment {
        let (found, described) = (contexts(context).count(), links(chain).count());
        let (surplus, missing) = (found.saturating_sub(described), described.saturating_sub(found));
        let context = contexts(context).nth(surplus).map_or(Value::ZERO, |context| context.value());
        let chain = if missing == 0 { chain } else { links(chain).nth(missing) };
        match contexts(context).zip(links(chain)).all(|(context, link)| context.length() == link.slot_count()) {
            true => Environment { scopes: Vec::new(), frame, context, chain: chain.cloned() },
            false => Environment { scopes: Vec::new(), frame, context: Value::ZERO, chain: None },
        }
    }

    fn variables_in(&self, link: &Arc<SavedScope>) -> Vec<Variable> {
        let Some(steps) = links(self.chain.as_ref()).position(|own| Arc::ptr_eq(own, link)) else { return Vec::new() };
        let describe = |(name, kind, location): (&[u16], _, _)| Variable {
            name: name.into(),
            kind,
            home: Home::Context(steps, location),
        };
        link.variables().map(describe).collect()
    }

    fn add_outer_scopes(&mut self, chain: Option<&Arc<SavedScope>>, own_count: usize) {
        for link in links(chain).skip(own_count) {
            let variables = self.variables_in(link);
            self.scopes.push(Scope { kind: link.kind(), span: link.span(), is_own: false, variables });
        }
    }

    /// The slot of a variable, or the cell of a module's.
    fn slot(&self, steps: usize, location: Location) -> Option<(Context, u32, Option<Cell>)> {
        let context = contexts(self.context).nth(steps)?;
        match location {
            Location::Context(slot) => Some((context, slot, None)),
            Location::Cell { slot, .. } => Some((context, slot, Some(context.get(slot).cast()?))),
            Location::Register | Location::Outside => None,
        }
    }

    /// `None` before its declaration has run, or if optimized code has dropped it.
    pub fn read(&self, vm: &mut Vm, variable: &Variable) -> Option<Value> {
        let value = match variable.home {
            Home::Nowhere => None,
            Home::Register(register) => vm.read_register(self.frame?, register),
            Home::Context(steps, location) => {
                self.slot(steps, location).map(|(context, slot, cell)| cell.map_or(context.get(slot), Cell::content))
            }
        };
        value.filter(|&value| is_ordinary(value))
    }

    /// `None` if the variable has no place for a value now.
    pub fn write(&self, vm: &mut Vm, variable: &Variable, value: Value) -> Option<()> {
        match variable.home {
            Home::Nowhere => return None,
            Home::Register(register) => return vm.write_register(self.frame?, register, value),
            Home::Context(steps, location) => match self.slot(steps, location)? {
                (.., Some(cell)) => vm.store_cell(cell, value),
                (context, slot, None) => context.set(slot, value),
            },
        }
        vm.forget_constant_variables();
        Some(())
    }

    /// For the scope of a `with`.
    pub fn object_of(&self, vm: &mut Vm, scope: &Scope) -> Option<Object> {
        self.read(vm, scope.variables.iter().find(|variable| variable.is_named(WITH_OBJECT))?)?.cast()
    }

    pub fn this(&self, vm: &mut Vm) -> Value {
        let Some(frame) = self.frame else { return Value::UNDEFINED };
        let function = frame.call.function;
        let kind = vm.function_data(function).info.as_ref().map_or(FunctionKind::Normal, |info| info.kind);
        let reachable = self.scopes.iter().filter(|scope| scope.is_own || !kind.has_receiver());
        let found = match reachable.flat_map(|scope| &scope.variables).find(|variable| variable.is_named(THIS)) {
            Some(variable) => self.read(vm, variable),
            None if kind.has_receiver() => vm.read_register(frame, Reg::THIS).or(Some(frame.call.receiver)),
            None => None,
        };
        let is_global = kind == FunctionKind::Script || (kind.has_receiver() && !function.has(FunctionFlags::STRICT));
        match found.filter(|&value| is_ordinary(value)).unwrap_or(Value::UNDEFINED) {
            missing if missing.is_nullish() && is_global => function.realm().global().value(),
            this => this,
        }
    }

    /// Compiles a script as a direct `eval` in the frame, and has `run` call it. The variables that live in registers
    /// are lent to it in a context of their own.
    pub fn evaluate(&self, vm: &mut Vm, script: Script, run: impl FnOnce(&mut Vm, Closure) -> Js<Value>) -> Js<Value> {
        let this = Variable { name: THIS.encode_utf16().collect(), kind: VariableKind::Hidden, home: Home::Nowhere };
        let mut seen = rustc_hash::FxHashSet::default();
        let visible = self.scopes.iter().flat_map(|scope| &scope.variables).filter(|found| seen.insert(&found.name));
        let in_registers = visible.filter(|found| found.is_declared() && !matches!(found.home, Home::Context(..)));
        let lent: Vec<&Variable> = in_registers.chain([&this]).collect();

        let context: Context = vm.allocate_sequence(lent.len() as u32);
        context.set_parent(self.context);
        for (slot, variable) in (0..).zip(&lent) {
            let missing = if variable.kind.has_dead_zone() { Value::HOLE } else { Value::UNDEFINED };
            context.set(slot, self.read(vm, variable).unwrap_or(missing));
        }
        context.set(context.length() - 1, self.this(vm));
        let before = vm.fixed_array(context.length(), Value::ZERO);
        (0..context.length()).for_each(|slot| before.set(slot, context.get(slot)));

        let scope = SavedScope::block(self.chain.clone(), lent.iter().map(|found| (&*found.name, found.kind)));
        let is_strict = self.frame.is_some_and(|frame| frame.call.function.has(FunctionFlags::STRICT));
        let site = EvalSite { scope: Some(scope), grammar: if is_strict { Grammar::STRICT } else { Grammar::empty() } };
        let shared = vm.compile(script, Goal::Eval(&site))?.0;
        let closure = vm.create_closure(shared, context.value());
        let result = run(vm, closure);
        for (slot, variable) in (0..).zip(&lent).filter(|&(slot, _)| context.get(slot) != before.get(slot)) {
            self.write(vm, variable, context.get(slot));
        }
        result
    }
}

impl Vm {
    /// Empty if the function cannot be compiled again just now, as for lack of stack.
    pub(crate) fn debug_info(&mut self, function: SharedFunction) -> Arc<DebugInfo> {
        if self.function_data(function).debug.is_none() {
            self.function_data_mut(function).debug = self.describe_function(function).map(Arc::new);
        }
        self.function_data(function).debug.clone().unwrap_or_default()
    }

    fn describe_function(&mut self, function: SharedFunction) -> Option<DebugInfo> {
        let (text, code) = (self.flatten(function.script()?.source()), function.bytecode()?.code());
        let (info, options) = (self.function_data(function).info.as_ref()?, self.compiler_options(false));
        cutaway_compiler::describe_function(source_of(text.units()), info, code.bytes(), &options)
    }

    /// Whether a `catch` clause of the function takes what the instruction at `offset` throws.
    pub fn has_catch_clause(&mut self, function: SharedFunction, offset: u32) -> bool {
        self.debug_info(function).caught.iter().any(|block| block.contains(&offset))
    }

    /// Follows a debugger's write to a context: optimized code takes a variable that no code assigns for a constant.
    pub fn forget_constant_variables(&mut self) {
        self.discard_all_optimized();
    }

    pub fn frame_environment(&mut self, frame: DebugFrame, position: u32) -> Environment {
        let info = self.debug_info(frame.call.function);
        let own: Vec<_> = info.scopes.iter().rev().filter(|scope| scope.code.contains(&frame.call.offset)).collect();
        let chain = own.first().and_then(|innermost| innermost.chain.as_ref());
        let context = self.read_register(frame, Reg::CONTEXT).unwrap_or(Value::ZERO);
        let mut environment = Environment::new(Some(frame), context, chain);
        let describe = |RegisterVariable { name, kind, register, start }: &RegisterVariable| Variable {
            name: name.clone(),
            kind: *kind,
            home: if position < *start { Home::Nowhere } else { Home::Register(*register) },
        };
        for scope in &own {
            let mut variables: Vec<_> = scope.registers.iter().map(describe).collect();
            let link = scope.chain.as_ref().filter(|_| scope.has_context);
            variables.extend(link.into_iter().flat_map(|link| environment.variables_in(link)));
            environment.scopes.push(Scope { kind: scope.kind, span: scope.span, is_own: true, variables });
        }
        environment.add_outer_scopes(chain, own.iter().filter(|scope| scope.has_context).count());
        environment
    }

    /// For a closure that is not built in.
    pub fn closure_environment(&self, closure: Closure) -> Environment {
        let description = self.function_data(closure.shared()).info.as_ref().map(|info| &info.description);
        let chain = description.filter(|description| description.can_compile()).and_then(|found| found.outer_scope());
        let mut environment = Environment::new(None, closure.context(), chain);
        environment.add_outer_scopes(chain, 0);
        environment
    }
}
