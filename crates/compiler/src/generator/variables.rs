//! Reading and writing variables, wherever they live.

use super::emit::{IF_FALSE, IF_NOT_HOLE, IF_TRUE, IF_UNDEFINED};
use super::*;

const SUPER_NOT_CALLED: &str =
    "Must call super constructor in derived class before accessing 'this' or returning from derived constructor";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Write {
    /// An assignment, or the initializer of a `var`.
    Assign,
    /// The first write to a lexical variable or a parameter.
    Initialize,
}

impl<'a> Generator<'a, '_> {
    /// The nearest register that leads to `scope`'s context, and the steps from it. `None` for the current context.
    fn path_to_context(&self, scope: ScopeId) -> Option<(Reg, Count)> {
        let depth = self.scopes[self.function.scope].context_depth - self.scopes[scope].context_depth;
        let saved = &self.function.saved_contexts;
        let skipped = saved.len().min(depth as usize);
        let context = saved.get(saved.len() - skipped).copied().unwrap_or(Reg::CONTEXT);
        (depth > 0).then_some((context, Count(depth - skipped as u32)))
    }

    pub(super) fn load_slot(&mut self, scope: ScopeId, slot: u32, is_immutable: bool) {
        let slot = Count(slot);
        self.emit(match (self.path_to_context(scope), is_immutable) {
            (None, false) => I::LdaCurrentContextSlot { slot },
            (None, true) => I::LdaImmutableCurrentContextSlot { slot },
            (Some((context, depth)), false) => I::LdaContextSlot { context, slot, depth },
            (Some((context, depth)), true) => I::LdaImmutableContextSlot { context, slot, depth },
        });
    }

    pub(super) fn store_slot(&mut self, scope: ScopeId, slot: u32) {
        let slot = Count(slot);
        self.emit(match self.path_to_context(scope) {
            None => I::StaCurrentContextSlot { slot },
            Some((context, depth)) => I::StaContextSlot { context, slot, depth },
        });
    }

    /// Loads a variable with no check.
    pub(super) fn load_variable(&mut self, variable: &Variable) {
        match variable.location {
            Location::Register => self.load(self.homes[variable.id.index()]),
            Location::Context(slot) => self.load_slot(variable.scope, slot, !variable.is_reassigned),
            Location::Cell { slot, .. } => {
                self.load_slot(variable.scope, slot, true);
                self.emit(I::LdaCellValue);
            }
            Location::Outside => self.load_global(variable.name, false),
        }
    }

    /// Stores to a variable with no check, and keeps the accumulator.
    pub(super) fn store_variable(&mut self, variable: &Variable) {
        match variable.location {
            Location::Register => self.store(self.homes[variable.id.index()]),
            Location::Context(slot) => self.store_slot(variable.scope, slot),
            Location::Cell { slot, .. } => self.with_temporaries(|this| {
                let value = this.spill();
                this.load_slot(variable.scope, slot, true);
                let cell = this.spill();
                this.load(value);
                this.emit(I::StaCellValue { cell });
                this.load(value);
            }),
            Location::Outside => self.keeping(true, |this| this.store_global(variable.name)),
        }
    }

    pub(super) fn copy_to_variable(&mut self, source: Reg, variable: &Variable) {
        if variable.location == Location::Register {
            return self.copy(source, self.homes[variable.id.index()]);
        }
        self.load(source);
        self.store_variable(variable);
    }

    /// A variable with a context slot that no identifier names.
    pub(super) fn hidden(&self, scope: ScopeId, name: Name) -> Option<Variable> {
        self.scopes.find(scope, name, &self.names)
    }

    pub(super) fn load_hidden(&mut self, scope: ScopeId, name: Name) {
        match self.hidden(scope, name) {
            Some(variable) => self.load_variable(&variable),
            None => self.emit(I::LdaUndefined),
        }
    }

    pub(super) fn store_hidden(&mut self, scope: ScopeId, name: Name) {
        if let Some(variable) = self.hidden(scope, name) {
            self.store_variable(&variable);
        }
    }

    /// If `keeps`, restores the accumulator after `generate`.
    pub(super) fn keeping(&mut self, keeps: bool, generate: impl FnOnce(&mut Self)) {
        self.with_temporaries(|this| {
            let value = keeps.then(|| this.spill());
            generate(this);
            if let Some(value) = value {
                this.load(value);
            }
        });
    }

    fn needs_check(&self, reference: ReferenceId) -> bool {
        let is_settled = self.function.has_called_super && self.scopes[reference].name == Name::THIS;
        !is_settled && self.scopes.may_be_uninitialized(reference)
    }

    pub(super) fn load_checked(&mut self, variable: &Variable) {
        self.load_variable(variable);
        if variable.kind == VariableKind::DerivedThis {
            self.unless(IF_NOT_HOLE, |this| this.throw_reference_error(SUPER_NOT_CALLED));
        } else {
            let name = self.name_constant(variable.name);
            self.emit(I::ThrowReferenceErrorIfHole { name });
        }
    }

    fn load_global(&mut self, name: Name, is_in_typeof: bool) {
        let instruction = if is_in_typeof {
            I::LdaGlobalInsideTypeof { name: self.name_constant(name), site: self.site() }
        } else {
            I::LdaGlobal { name: self.name_constant(name), site: self.global_site(name) }
        };
        self.emit(instruction);
    }

    fn store_global(&mut self, name: Name) {
        if self.function.is_strict != self.function.header.is_strict {
            return self.call_runtime(Runtime::StoreGlobalStrict, &[Argument::Name(name), Argument::Accumulator]);
        }
        let (name, site) = (self.name_constant(name), self.site());
        self.emit(I::StaGlobal { name, site });
    }

    /// Loads what `reference` means if no `with` or `eval` supplies it.
    pub(super) fn load_static(&mut self, reference: ReferenceId, is_in_typeof: bool) {
        let (name, position) = (self.scopes[reference].name, self.scopes[reference].position);
        match self.scopes.resolve(reference) {
            Some(variable) if self.needs_check(reference) => {
                self.at(position);
                self.load_checked(&variable);
            }
            Some(variable) => self.load_variable(&variable),
            None if name == Name::THIS => self.call_runtime(Runtime::GlobalThis, &[]),
            None if name == Name::UNDEFINED || name == Name::NEW_TARGET => self.emit(I::LdaUndefined),
            None => {
                self.at(position);
                self.load_global(name, is_in_typeof);
            }
        }
    }

    /// Stores to what `reference` means if no `with` or `eval` supplies it.
    pub(super) fn store_static(&mut self, reference: ReferenceId, write: Write, keeps: bool) {
        let (name, position) = (self.scopes[reference].name, self.scopes[reference].position);
        let Some(variable) = self.scopes.resolve(reference) else {
            self.at(position);
            return self.keeping(keeps, |this| match write {
                Write::Assign => this.store_global(name),
                Write::Initialize => {
                    this.call_runtime(Runtime::InitializeGlobalLexical, &[Argument::Name(name), Argument::Accumulator]);
                }
            });
        };
        if write == Write::Initialize {
            return self.store_variable(&variable);
        }
        if variable.kind != VariableKind::Import && self.needs_check(reference) {
            self.at(position);
            self.keeping(true, |this| this.load_checked(&variable));
        }
        match variable.kind {
            VariableKind::OwnName if !self.function.is_strict => {}
            VariableKind::OwnName | VariableKind::Const | VariableKind::Import => {
                self.at(position);
                self.throw_type_error("Assignment to constant variable.");
            }
            _ => self.store_variable(&variable),
        }
    }

    /// The variable that `expression` reads, if that takes no code: it is initialized, and in a register.
    pub(super) fn register_variable(&self, expression: Expr) -> Option<(Reg, &Variable)> {
        let reference = match expression.kind {
            E::Identifier(reference) if !self.scopes[reference].is_dynamic() => reference,
            E::This(reference) | E::NewTarget(reference) => reference,
            _ => return None,
        };
        self.register_of(reference)
    }

    pub(super) fn register_of(&self, reference: ReferenceId) -> Option<(Reg, &Variable)> {
        let variable = &self.scopes[self.scopes[reference].variable?];
        (variable.location == Location::Register && !self.needs_check(reference))
            .then(|| (self.homes[variable.id.index()], variable))
    }

    /// A register that holds `this`, or another variable that never changes once it is read.
    pub(super) fn hidden_operand(&mut self, reference: ReferenceId) -> Reg {
        if let Some((register, _)) = self.register_of(reference) {
            return register;
        }
        self.load_static(reference, false);
        self.spill()
    }

    /// The register that a write to `target` goes to, if the write is nothing more than that.
    pub(super) fn target_register(&self, target: Expr, write: Write) -> Option<Reg> {
        let E::Identifier(reference) = target.kind else { return None };
        let variable = self.scopes.resolve(reference)?;
        let is_plain = write == Write::Initialize
            || self.register_variable(target).is_some()
                && !matches!(variable.kind, VariableKind::Const | VariableKind::OwnName);
        (variable.location == Location::Register && is_plain).then(|| self.homes[variable.id.index()])
    }

    /// Finds the `with` object or the `eval` variables that have the name. Gives a register that holds that object or
    /// `undefined`, and makes `receiver` the `this` for a call.
    pub(super) fn find_holder(&mut self, reference: ReferenceId, receiver: Option<Reg>) -> Reg {
        let name = self.scopes[reference].name;
        let variable = self.scopes.resolve(reference);
        let (holder, found) = (self.register(), self.label());
        self.at(self.scopes[reference].position);
        if let Some(receiver) = receiver {
            self.set(receiver, I::LdaUndefined);
        }
        let mut next = Some(self.function.scope);
        while let Some(scope) = next {
            let declared = variable.filter(|variable| variable.scope == scope);
            next = self.scopes[scope].parent.filter(|_| declared.is_none());
            let is_hidden = declared.is_some_and(|variable| variable.kind != VariableKind::OwnName);
            if self.scopes[scope].has_dynamic_object && !is_hidden {
                self.load_hidden(scope, Name::DYNAMIC_OBJECT);
                self.store(holder);
                self.unless(IF_UNDEFINED, |this| {
                    this.call_runtime(Runtime::HasWithBinding, &[Argument::Register(holder), Argument::Name(name)]);
                    match receiver.filter(|_| this.scopes[scope].kind == ScopeKind::With) {
                        None => this.jump_if(IF_TRUE, found),
                        Some(receiver) => this.unless(IF_FALSE, |this| {
                            this.copy(holder, receiver);
                            this.jump(found);
                        }),
                    }
                });
            }
        }
        self.set(holder, I::LdaUndefined);
        self.bind(found);
        holder
    }

    pub(super) fn load_dynamic(&mut self, reference: ReferenceId, holder: Reg, is_in_typeof: bool) {
        let (name, is_strict) = (self.scopes[reference].name, self.function.is_strict);
        let arguments = [Argument::Register(holder), Argument::Name(name), Argument::Boolean(is_strict)];
        self.load(holder);
        self.either(
            IF_UNDEFINED,
            |this| this.call_runtime(Runtime::GetWithBinding, &arguments),
            |this| this.load_static(reference, is_in_typeof),
        );
    }

    pub(super) fn store_dynamic(&mut self, reference: ReferenceId, holder: Reg) {
        let (name, is_strict) = (self.scopes[reference].name, self.function.is_strict);
        let value = self.spill();
        let arguments =
            [Argument::Register(holder), Argument::Name(name), Argument::Register(value), Argument::Boolean(is_strict)];
        self.load(holder);
        self.either(
            IF_UNDEFINED,
            |this| this.call_runtime(Runtime::SetWithBinding, &arguments),
            |this| {
                this.load(value);
                this.store_static(reference, Write::Assign, false);
            },
        );
    }

    pub(super) fn load_identifier(&mut self, reference: ReferenceId, is_in_typeof: bool) {
        if !self.scopes[reference].is_dynamic() {
            return self.load_static(reference, is_in_typeof);
        }
        let holder = self.find_holder(reference, None);
        self.load_dynamic(reference, holder, is_in_typeof);
    }

    pub(super) fn delete_identifier(&mut self, reference: ReferenceId) {
        let name = Argument::Name(self.scopes[reference].name);
        let delete_static = |this: &mut Self| match this.scopes[reference].variable {
            Some(_) => this.emit(I::LdaFalse),
            None => this.call_runtime(Runtime::DeleteGlobal, &[name]),
        };
        if !self.scopes[reference].is_dynamic() {
            return delete_static(self);
        }
        let holder = self.find_holder(reference, None);
        let arguments = [Argument::Register(holder), name, Argument::Boolean(false)];
        self.load(holder);
        self.either(IF_UNDEFINED, |this| this.call_runtime(Runtime::DeleteProperty, &arguments), delete_static);
    }
}
