//! Noting where each statement, scope and `try` block lies in the code, for a debugger. It emits nothing.

use super::*;
use crate::output::{DebugInfo, DebugScope, RegisterVariable};

#[derive(Default)]
pub(super) struct Marks {
    /// A scope with no end lasts to the end of the function.
    scopes: Vec<(ScopeId, Label, Option<Label>)>,
    caught: Vec<[Label; 2]>,
    statements: Vec<(Label, u32)>,
}

impl Generator<'_, '_> {
    /// `None` unless a debugger is asking.
    fn mark(&mut self) -> Option<Label> {
        let label = self.options.describe_scopes.then(|| self.label())?;
        self.code.writer.bind(label);
        Some(label)
    }

    pub(super) fn mark_statement(&mut self, position: u32) {
        if let Some(start) = self.mark().filter(|_| self.is_reachable()) {
            self.function.marks.statements.push((start, position));
        }
    }

    pub(super) fn mark_scope_start(&mut self, scope: ScopeId) {
        let start = self.mark();
        self.function.marks.scopes.extend(start.map(|start| (scope, start, None)));
    }

    pub(super) fn mark_scope_end(&mut self, scope: ScopeId) {
        let Some(end) = self.mark() else { return };
        if let Some(marks) = self.function.marks.scopes.iter_mut().rfind(|marks| marks.0 == scope) {
            marks.2 = Some(end);
        }
    }

    pub(super) fn mark_caught(&mut self, generate: impl FnOnce(&mut Self)) {
        let start = self.mark();
        generate(self);
        let end = self.mark();
        self.function.marks.caught.extend(start.zip(end).map(<[Label; 2]>::from));
    }

    /// For a function whose code is complete.
    pub(super) fn debug_info(&mut self) -> DebugInfo {
        let Marks { scopes, caught, statements } = std::mem::take(&mut self.function.marks);
        let offset_of = self.code.writer.offsets();
        let caught = caught.iter().map(|&[start, end]| offset_of(start)..offset_of(end)).collect();
        let ranges: Vec<_> =
            scopes.iter().map(|&(id, start, end)| (id, offset_of(start)..end.map_or(u32::MAX, &offset_of))).collect();
        let statements = statements.iter().map(|&(start, position)| (offset_of(start), position)).collect();
        drop(offset_of);
        let describe = |(id, code)| {
            let variables = self.variables_of(id).into_iter().filter(|found| found.location == Location::Register);
            let registers = variables.map(|variable| self.register_variable_info(variable)).collect();
            let (kind, span, has_context) =
                (self.scopes[id].kind, self.scopes[id].span, self.scopes[id].slot_count > 0);
            DebugScope { kind, span, code, registers, has_context, chain: self.scopes.save(id, &self.names) }
        };
        DebugInfo { scopes: ranges.into_iter().map(describe).collect(), caught, statements }
    }

    fn register_variable_info(&self, Variable { id, name, kind, position, .. }: Variable) -> RegisterVariable {
        let start = if matches!(kind, VariableKind::Let | VariableKind::Const) { position } else { 0 };
        RegisterVariable { name: self.names.text(name).into(), kind, register: self.homes[id.index()], start }
    }
}
