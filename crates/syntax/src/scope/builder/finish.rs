//! The end of a parse: references to the scopes around the parsed code, and a slot for each captured variable.

use super::*;

impl Builder {
    /// Resolves what is left against the outer scopes, and assigns context slots. Fails on an undeclared private name.
    pub fn finish(mut self, names: &Names) -> Result<Scopes, Reference> {
        // By name: the variable, if any, and whether the way to it is dynamic.
        let mut known: Vec<Option<(Option<VariableId>, bool)>> = Vec::new();
        let is_eval = self.scopes.ids().next().is_some_and(|root| self.scopes[root].is_eval());
        for id in std::mem::take(&mut self.unresolved) {
            let name = self.scopes[id].name;
            let (variable, is_dynamic) = match self.outer {
                Some(_) => *entry(&mut known, name).get_or_insert_with(|| self.resolve_outside(name, names, is_eval)),
                None => (None, false),
            };
            if variable.is_none() && names.text(name).first() == Some(&u16::from(b'#')) {
                return Err(self.scopes[id]);
            }
            self.scopes[id].variable = variable;
            if is_dynamic {
                self.scopes[id].uses |= Use::DYNAMIC;
            }
        }
        self.assign_slots();
        self.count_context_depths();
        Ok(self.scopes)
    }

    /// The variable, and whether the way to it is dynamic. Beyond an `eval`, positions are those of another source.
    fn resolve_outside(&mut self, name: Name, names: &Names, mut is_other_source: bool) -> (Option<VariableId>, bool) {
        let mut is_dynamic = false;
        let mut next = self.outer;
        while let Some(scope) = next {
            if let Some(mut variable) = self.scopes.find(scope, name, names) {
                variable.id = VariableId(self.scopes.variables.len() as u32);
                if is_other_source {
                    variable.position = NEVER_INITIALIZED;
                }
                self.scopes.variables.push(variable);
                let is_shadowable = variable.kind == VariableKind::OwnName && self.scopes[scope].has_dynamic_object;
                return (Some(variable.id), is_dynamic || is_shadowable);
            }
            is_dynamic |= self.scopes[scope].has_dynamic_object;
            is_other_source |= self.scopes[scope].is_eval();
            next = self.scopes[scope].parent;
        }
        (None, is_dynamic)
    }

    /// Those that start as the hole come first in their context.
    fn assign_slots(&mut self) {
        let Scopes { scopes, variables, .. } = &mut self.scopes;
        for starts_as_hole in [true, false] {
            for variable in variables.iter_mut().filter(|variable| variable.is_captured) {
                let scope = &mut scopes[variable.scope.index()];
                let slot = scope.slot_count;
                variable.location = match variable.location {
                    Location::Register if variable.kind.has_dead_zone() == starts_as_hole => Location::Context(slot),
                    Location::Cell { cell, .. } if !starts_as_hole => Location::Cell { slot, cell },
                    _ => continue,
                };
                scope.slot_count += 1;
                scope.hole_count += u32::from(starts_as_hole);
            }
        }
    }

    fn count_context_depths(&mut self) {
        let scopes = &mut self.scopes.scopes;
        // An arrow function's scope is newer than those in its parameters, so a parent may come after its child.
        let mut pending = Vec::new();
        for index in 0..scopes.len() {
            let mut next = Some(ScopeId(index as u32));
            while let Some(id) = next.filter(|id| scopes[id.index()].context_depth == UNKNOWN_DEPTH) {
                pending.push(id);
                next = scopes[id.index()].parent;
            }
            let mut depth = next.map_or(0, |id| scopes[id.index()].context_depth);
            for id in pending.drain(..).rev() {
                depth += u32::from(scopes[id.index()].slot_count > 0);
                scopes[id.index()].context_depth = depth;
            }
        }
    }
}
