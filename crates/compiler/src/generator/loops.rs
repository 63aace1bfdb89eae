//! `while`, `do` and the four kinds of `for`. `names` are a loop's labels.

use cutaway_syntax::ast::{DeclarationKind, For, ForEach, ForEachKind, StatementKind};

use super::control::Target;
use super::emit::{IF_NOT_HOLE, IF_NULLISH, IF_OBJECT, IF_UNDEFINED};
use super::inspect::may_capture;
use super::*;

fn write_of(each: &ForEach) -> Write {
    if matches!(each.declaration, None | Some(DeclarationKind::Var)) { Write::Assign } else { Write::Initialize }
}

impl<'a> Generator<'a, '_> {
    fn continuable(&mut self, names: Vec<Name>, generate: impl FnOnce(&mut Self, Label)) {
        self.with_target(Target { is_continue: true, takes_unlabeled: true, names }, generate);
    }

    fn leave_unless(&mut self, test: Option<Expr<'a>>, end: Label) {
        if let Some(test) = test {
            self.at_statement(test.position);
            self.branch(test, false, end);
        }
    }

    /// A loop that is tested before its body, or after it.
    pub(super) fn while_loop(&mut self, names: Vec<Name>, [before, after]: [Option<Expr<'a>>; 2], body: Stmt<'a>) {
        self.breakable(|this, end| {
            this.repeat(|this| {
                this.leave_unless(before, end);
                this.continuable(names, |this, _| this.statement(body));
                this.leave_unless(after, end);
            });
        });
    }

    pub(super) fn for_loop(&mut self, names: Vec<Name>, parts: &For<'a>) {
        let per_iteration = match parts.initializer.map(|statement| statement.kind) {
            Some(StatementKind::Declaration(DeclarationKind::Let, declarators)) => declarators,
            _ => &[],
        };
        let generate = |this: &mut Self| {
            match parts.initializer {
                Some(ast::Statement { kind: StatementKind::Expression(expression), .. }) => this.effect(expression),
                Some(declaration) => this.statement(declaration),
                None => {}
            }
            if per_iteration.iter().any(|item| item.target.is_pattern() || item.value.is_some_and(may_capture)) {
                this.copy_context();
            }
            this.breakable(|this, end| {
                this.repeat(|this| {
                    this.leave_unless(parts.test, end);
                    this.continuable(names, |this, _| this.statement(parts.body));
                    if !per_iteration.is_empty() {
                        this.copy_context();
                    }
                    if let Some(update) = parts.update {
                        this.at_statement(update.position);
                        this.effect(update);
                    }
                });
            });
        };
        self.in_scope(parts.scope, |this| this.with_disposal(generate));
    }

    pub(super) fn for_each(&mut self, names: Vec<Name>, each: &ForEach<'a>) {
        if let Some(value) = each.binding.value {
            self.with_temporaries(|this| this.assign(each.binding.target, value, Write::Assign, false));
        }
        self.allocate_variables(each.scope, |_| false);
        self.in_allocated_scope(each.scope, |this| this.value(each.subject));
        self.breakable(|this, end| match each.kind {
            ForEachKind::In => this.for_in(names, each, end),
            ForEachKind::Of | ForEachKind::AwaitOf => this.for_of(names, each, end),
        });
    }

    /// Where each value goes: if possible, straight to the variable.
    fn loop_value_register(&mut self, each: &ForEach<'a>) -> Reg {
        let is_reset = self.scopes.variables(each.scope).any(|variable| variable.is_used_early);
        let own = self.target_register(each.binding.target, write_of(each)).filter(|_| !is_reset);
        own.unwrap_or_else(|| self.register())
    }

    fn iteration(&mut self, each: &ForEach<'a>, value: Reg) {
        self.in_allocated_scope(each.scope, |this| {
            this.with_disposal(|this| {
                if let Some(kind @ (DeclarationKind::Using | DeclarationKind::AwaitUsing)) = each.declaration {
                    this.add_disposable(value, kind, each.binding.target.position);
                }
                this.write_register(each.binding.target, write_of(each), value);
                this.statement(each.body);
            });
        });
    }

    fn for_in(&mut self, names: Vec<Name>, each: &ForEach<'a>, end: Label) {
        self.at(each.subject.position);
        self.unless(IF_OBJECT, |this| {
            this.jump_if(IF_NULLISH, end);
            this.call_runtime(Runtime::ToObject, &[Argument::Accumulator]);
        });
        let (object, keys, index) = (self.spill(), self.register(), self.register());
        self.set(keys, I::ForInEnumerate);
        self.set(index, I::LdaZero);
        let key = self.loop_value_register(each);
        self.repeat(|this| {
            this.at_statement(each.binding.target.position);
            let site = this.site();
            this.emit(I::ForInNext { object, keys, index, site });
            this.unless(IF_NOT_HOLE, |this| this.jump(end));
            this.continuable(names, |this, next| {
                this.jump_if(IF_UNDEFINED, next);
                this.store(key);
                this.iteration(each, key);
            });
            this.increment(index);
        });
    }

    fn for_of(&mut self, names: Vec<Name>, each: &ForEach<'a>, end: Label) {
        let position = each.subject.position;
        let iterator = match each.kind {
            ForEachKind::AwaitOf => self.open_protocol_iterator(true, position),
            _ => self.open_iterator(position),
        };
        let value = self.loop_value_register(each);
        self.with_cleanup(
            |this, handler| {
                this.repeat(|this| {
                    this.at_statement(position);
                    this.step(&iterator, Some(value), end);
                    this.covered_by(handler, |this| this.continuable(names, |this, _| this.iteration(each, value)));
                });
            },
            |this, completion| this.close_iterator_after(&iterator, completion),
        );
    }
}
