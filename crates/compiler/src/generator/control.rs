//! Leaving code early: `break`, `continue`, `return` and exceptions, and the clean-up that they pass through.
//!
//! A clean-up is compiled once. Each way into it leaves a token in a register, and a switch on the token afterwards
//! carries on with what was interrupted.

use super::*;

/// The token of an exception. Other exits count up from it.
const THROWING: i32 = 0;
const FALLING_THROUGH: i32 = -1;

pub(super) struct Control {
    kind: ControlKind,
    label: Label,
    /// How many contexts are pushed at the label.
    contexts: usize,
}

enum ControlKind {
    Target(Target),
    Cleanup(Completion, Vec<Exit>),
}

/// The `break` or `continue` statements that lead to a label.
pub(super) struct Target {
    pub is_continue: bool,
    pub takes_unlabeled: bool,
    pub names: Vec<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// To the control at this index.
    Jump(usize),
    /// With the value in the accumulator.
    Return,
}

/// Why a clean-up runs, and what is being returned or thrown.
#[derive(Clone, Copy)]
pub(super) struct Completion {
    token: Reg,
    pub value: Reg,
}

/// Where exceptions go, and the context to restore there.
#[derive(Clone, Copy)]
pub(super) struct Handler {
    label: Label,
    context: Option<Reg>,
}

impl<'a> Generator<'a, '_> {
    /// Runs `generate` with `target` leading to the end of its code, which is also where its argument leads.
    pub(super) fn with_target(&mut self, target: Target, generate: impl FnOnce(&mut Self, Label)) {
        let (label, contexts) = (self.label(), self.function.saved_contexts.len());
        self.function.controls.push(Control { kind: ControlKind::Target(target), label, contexts });
        generate(self, label);
        self.function.controls.pop();
        self.bind(label);
    }

    pub(super) fn breakable(&mut self, generate: impl FnOnce(&mut Self, Label)) {
        self.with_target(Target { is_continue: false, takes_unlabeled: true, names: Vec::new() }, generate);
    }

    fn find_target(&self, is_continue: bool, name: Option<Name>) -> Option<usize> {
        self.function.controls.iter().rposition(|control| match &control.kind {
            ControlKind::Target(target) if target.is_continue == is_continue => {
                name.map_or(target.takes_unlabeled, |name| target.names.contains(&name))
            }
            _ => false,
        })
    }

    pub(super) fn break_or_continue(&mut self, is_continue: bool, name: Option<Name>) {
        if let Some(index) = self.find_target(is_continue, name) {
            self.exit(Exit::Jump(index));
        }
    }

    /// Where a `break` or `continue` goes, if it is no more than a jump.
    pub(super) fn direct_target(&self, is_continue: bool, name: Option<Name>) -> Option<Label> {
        let passed = &self.function.controls[self.find_target(is_continue, name)?..];
        let is_direct = passed.iter().all(|control| matches!(control.kind, ControlKind::Target(_)));
        (is_direct && passed[0].contexts == self.function.saved_contexts.len()).then_some(passed[0].label)
    }

    pub(super) fn exit(&mut self, exit: Exit) {
        if !self.is_reachable() {
            return;
        }
        let controls = &mut self.function.controls;
        let target = if let Exit::Jump(index) = exit { Some(index) } else { None };
        let cleanup = controls.iter().rposition(|control| matches!(control.kind, ControlKind::Cleanup(..)));
        let Some(index) = target.max(cleanup) else { return self.leave_function() };
        let Control { label, contexts, ref mut kind } = controls[index];
        if let ControlKind::Cleanup(completion, exits) = kind {
            let completion = *completion;
            let index = exits.iter().position(|known| *known == exit).unwrap_or_else(|| {
                exits.push(exit);
                exits.len() - 1
            });
            self.record(completion, THROWING + 1 + index as i32, exit == Exit::Return);
        }
        self.pop_contexts_to(contexts);
        self.jump(label);
    }

    fn record(&mut self, completion: Completion, token: i32, has_value: bool) {
        if has_value {
            self.store(completion.value);
        }
        self.load_number(token.into());
        self.store(completion.token);
        if !has_value {
            // Otherwise the register would look live all the way back to the function's entry.
            self.store(completion.value);
        }
    }

    pub(super) fn test_is_throwing(&mut self, completion: Completion) {
        self.load_number(THROWING.into());
        self.emit(I::TestReferenceEqual { left: completion.token });
    }

    /// Leaves the accumulator as it is.
    fn handler(&mut self) -> Handler {
        let context = self.function.restores_context.then(|| {
            let context = self.register();
            self.copy(Reg::CONTEXT, context);
            context
        });
        Handler { label: self.label(), context }
    }

    /// Sends what the code of `generate` throws to `handler`.
    pub(super) fn covered_by(&mut self, handler: Handler, generate: impl FnOnce(&mut Self)) {
        let (start, end) = (self.label(), self.label());
        self.code.writer.bind(start);
        generate(self);
        self.code.writer.bind(end);
        self.code.writer.handler(start, end, handler.label);
    }

    fn bind_handler(&mut self, handler: Handler) {
        self.bind(handler.label);
        self.code.is_at_entry_point = true;
        if let Some(saved) = handler.context {
            self.emit(I::PopContext { saved });
        }
    }

    /// `catch` starts with the exception in the accumulator.
    pub(super) fn try_catch(&mut self, body: impl FnOnce(&mut Self), catch: impl FnOnce(&mut Self)) {
        let end = self.label();
        self.with_temporaries(|this| {
            let handler = this.handler();
            this.covered_by(handler, body);
            this.jump(end);
            this.bind_handler(handler);
        });
        self.with_temporaries(catch);
        self.bind(end);
    }

    pub(super) fn try_finally(&mut self, body: impl FnOnce(&mut Self), finalizer: impl FnOnce(&mut Self, Completion)) {
        self.with_cleanup(|this, handler| this.covered_by(handler, body), finalizer);
    }

    /// Runs `cleanup` however `body` is left, but on an exception only where `body` has used the handler.
    pub(super) fn with_cleanup(
        &mut self,
        body: impl FnOnce(&mut Self, Handler),
        cleanup: impl FnOnce(&mut Self, Completion),
    ) {
        self.with_temporaries(|this| {
            let completion = Completion { token: this.register(), value: this.register() };
            let (handler, label, contexts) = (this.handler(), this.label(), this.function.saved_contexts.len());
            let kind = ControlKind::Cleanup(completion, Vec::new());
            this.function.controls.push(Control { kind, label, contexts });
            this.with_temporaries(|this| body(this, handler));
            let Some(Control { kind: ControlKind::Cleanup(_, exits), .. }) = this.function.controls.pop() else {
                return;
            };
            let falls_through = this.is_reachable();
            this.record(completion, FALLING_THROUGH, false);
            this.jump(label);
            this.bind_handler(handler);
            this.record(completion, THROWING, true);
            this.bind(label);
            this.with_temporaries(|this| cleanup(this, completion));
            this.carry_on(completion, &exits, falls_through);
        });
    }

    fn carry_on(&mut self, completion: Completion, exits: &[Exit], falls_through: bool) {
        let end = self.label();
        let labels: Vec<Label> = exits.iter().map(|_| self.label()).collect();
        if falls_through || !exits.is_empty() {
            self.load(completion.token);
            let rethrow = self.label();
            let normal = if falls_through { end } else { rethrow };
            self.switch(FALLING_THROUGH, [normal, rethrow].into_iter().chain(labels.iter().copied()).collect());
            self.bind(rethrow);
        }
        self.load(completion.value);
        self.emit(I::ReThrow);
        for (&exit, label) in exits.iter().zip(labels) {
            self.bind(label);
            if exit == Exit::Return {
                self.load(completion.value);
            }
            self.exit(exit);
        }
        self.bind(end);
    }
}
