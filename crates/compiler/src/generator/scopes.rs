//! Entering and leaving scopes: their registers, their contexts and the resources that `using` ties to them.

use cutaway_bytecode::RegOut;
use smallvec::SmallVec;

use super::emit::{IF_FALSE, IF_NOT_HOLE};
use super::*;

impl<'a> Generator<'a, '_> {
    /// In the order of their declarations.
    pub(super) fn variables_of(&self, scope: ScopeId) -> SmallVec<[Variable; 4]> {
        let mut variables: SmallVec<_> = self.scopes.variables(scope).copied().collect();
        variables.reverse();
        variables
    }

    /// Gives a register to each variable of `scope` that needs one and that `is_placed` does not claim.
    pub(super) fn allocate_variables(&mut self, scope: ScopeId, is_placed: impl Fn(&Variable) -> bool) {
        for variable in self.variables_of(scope) {
            if variable.location == Location::Register && !is_placed(&variable) {
                let is_untouched = self.code.registers_in_use == self.code.register_count;
                let home = self.register();
                self.homes[variable.id.index()] = home;
                if !is_untouched && matches!(variable.kind, VariableKind::Var | VariableKind::HoistedVar) {
                    self.set(home, I::LdaUndefined);
                }
            }
        }
    }

    /// Starts a new instance of `scope`, whose variables have their registers.
    pub(super) fn open_scope(&mut self, scope: ScopeId) {
        self.function.scope = scope;
        if self.scopes[scope].slot_count > 0 {
            let saved = self.register();
            self.push_context(saved);
            self.function.saved_contexts.push(saved);
        }
        let mut has_hole = false;
        for variable in self.variables_of(scope) {
            let starts_as_hole = variable.is_used_early && variable.kind != VariableKind::DerivedThis;
            if starts_as_hole && variable.location == Location::Register {
                if !std::mem::replace(&mut has_hole, true) {
                    self.emit(I::LdaTheHole);
                }
                self.store(self.homes[variable.id.index()]);
            }
        }
        self.mark_scope_start(scope);
    }

    fn push_context(&mut self, saved: Reg) {
        let scope = &self.scopes[self.function.scope];
        self.emit(I::CreateContext { slots: Count(scope.slot_count), holes: Count(scope.hole_count) });
        self.emit(I::PushContext { saved: RegOut(saved) });
    }

    /// Runs `generate` in a new instance of `scope`, and keeps the accumulator that it leaves.
    pub(super) fn in_allocated_scope(&mut self, scope: ScopeId, generate: impl FnOnce(&mut Self)) {
        self.with_temporaries(|this| {
            let (outer, contexts) = (this.function.scope, this.function.saved_contexts.len());
            this.open_scope(scope);
            generate(this);
            this.pop_contexts_to(contexts);
            this.mark_scope_end(scope);
            this.function.saved_contexts.truncate(contexts);
            this.function.scope = outer;
        });
    }

    pub(super) fn in_scope(&mut self, scope: ScopeId, generate: impl FnOnce(&mut Self)) {
        self.with_temporaries(|this| {
            this.allocate_variables(scope, |_| false);
            this.in_allocated_scope(scope, generate);
        });
    }

    pub(super) fn pop_contexts_to(&mut self, count: usize) {
        if let Some(&saved) = self.function.saved_contexts.get(count) {
            self.emit(I::PopContext { saved });
        }
    }

    /// Replaces the current scope's context with a copy, for the next iteration of a `for`.
    pub(super) fn copy_context(&mut self) {
        let slot_count = self.scopes[self.function.scope].slot_count;
        let Some(&saved) = self.function.saved_contexts.last().filter(|_| slot_count > 0) else { return };
        self.with_temporaries(|this| {
            let context = this.register();
            this.copy(Reg::CONTEXT, context);
            this.emit(I::PopContext { saved });
            this.push_context(saved);
            for slot in (0..slot_count).map(Count) {
                this.emit(I::LdaContextSlot { context, slot, depth: Count(0) });
                this.emit(I::StaCurrentContextSlot { slot });
            }
        });
    }

    /// Runs `generate`, and then disposes of what the current scope's `using` declarations hold.
    pub(super) fn with_disposal(&mut self, generate: impl FnOnce(&mut Self)) {
        let scope = &self.scopes[self.function.scope];
        if !scope.has_using {
            return generate(self);
        }
        let (is_async, position) = (scope.has_await_using, scope.span.end.saturating_sub(1));
        self.with_temporaries(|this| {
            this.call_runtime(Runtime::CreateDisposables, &[]);
            let list = this.spill();
            let outer = this.function.disposables.replace(list);
            this.try_finally(generate, |this, completion| {
                this.at(position);
                this.test_is_throwing(completion);
                this.unless(IF_FALSE, |this| {
                    this.call_runtime(Runtime::AddDisposalError, &[list, completion.value].map(Argument::Register));
                });
                this.dispose(list, is_async);
            });
            this.function.disposables = outer;
        });
    }

    fn dispose(&mut self, list: Reg, is_async: bool) {
        let list = Argument::Register(list);
        if !is_async {
            return self.call_runtime(Runtime::DisposeUntilAwait, &[list]);
        }
        let end = self.label();
        self.repeat(|this| {
            this.call_runtime(Runtime::DisposeUntilAwait, &[list]);
            this.unless(IF_NOT_HOLE, |this| this.jump(end));
            let add_error =
                |this: &mut Self| this.call_runtime(Runtime::AddDisposalError, &[list, Argument::Accumulator]);
            this.try_catch(Self::await_value, add_error);
        });
        self.bind(end);
    }
}
