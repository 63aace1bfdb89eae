//! Statements other than loops and declarations.

use cutaway_syntax::ast::{Block, Case, Catch, StatementKind as S, Switch, Try};

use super::control::{Exit, Target};
use super::emit::IF_TRUE;
use super::inspect::smi_of;
use super::*;

/// A `switch` gets a table if it has this many cases, and their range is at most this many times their number.
const MIN_TABLE_CASES: usize = 4;
const MAX_TABLE_SPREAD: usize = 4;

impl<'a> Generator<'a, '_> {
    pub(super) fn block(&mut self, block: Block<'a>) {
        self.in_scope(block.scope, |this| {
            this.hoist_functions(block.statements);
            this.with_disposal(|this| this.statements(block.statements));
        });
    }

    pub(super) fn statements(&mut self, statements: &[Stmt<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: Stmt<'a>) {
        let names = std::mem::take(&mut self.function.labels);
        if self.has_failed(statement.position) || !self.is_reachable() {
            return;
        }
        if !matches!(statement.kind, S::Empty | S::Function(..) | S::Block(_) | S::Labeled(..) | S::Declaration(..)) {
            self.at_statement(statement.position);
        }
        if matches!(statement.kind, S::If(..) | S::Try(_) | S::Switch(_) | S::With { .. })
            || matches!(statement.kind, S::For(_) | S::ForEach(_) | S::While(..) | S::DoWhile(..))
        {
            self.reset_completion();
        }
        self.with_temporaries(|this| this.statement_kind(statement, names));
    }

    fn statement_kind(&mut self, statement: Stmt<'a>, mut names: Vec<Name>) {
        match statement.kind {
            S::Empty => {}
            S::Debugger => self.emit(I::Debugger),
            S::Expression(expression) => {
                self.evaluate(expression, self.function.completion.is_some());
                if let Some(completion) = self.function.completion {
                    self.store(completion);
                }
            }
            S::Declaration(kind, declarators) => self.declaration(kind, declarators),
            S::Function(reference, _) => self.publish_block_function(reference),
            S::Block(block) => self.block(block),
            S::If(arms, last) => self.if_statement(arms, last),
            S::For(parts) => self.for_loop(names, parts),
            S::ForEach(each) => self.for_each(names, each),
            S::While(test, body) => self.while_loop(names, [Some(test), None], body),
            S::DoWhile(body, test) => self.while_loop(names, [None, Some(test)], body),
            S::Break(name) => self.break_or_continue(false, name),
            S::Continue(name) => self.break_or_continue(true, name),
            S::Return(value) => {
                self.value_or_undefined(value);
                let FunctionHeader { is_async, is_generator, .. } = self.function.header;
                self.await_if(is_async && is_generator && value.is_some());
                self.exit(Exit::Return);
            }
            S::Throw(value) => {
                self.value(value);
                self.at(statement.position);
                self.emit(I::Throw);
            }
            S::Try(parts) => self.try_statement(parts),
            S::Switch(switch) => self.switch_statement(switch),
            S::Labeled(name, body) => {
                names.push(name);
                self.function.labels = names;
                let target = Target { is_continue: false, takes_unlabeled: false, names: vec![name] };
                self.with_target(target, |this, _| this.statement(body));
            }
            S::With { object, scope, body } => {
                self.value(object);
                self.at(object.position);
                self.call_runtime(Runtime::ToObject, &[Argument::Accumulator]);
                let object = self.spill();
                self.in_scope(scope, |this| {
                    this.load(object);
                    this.store_hidden(scope, Name::DYNAMIC_OBJECT);
                    this.statement(body);
                });
            }
        }
    }

    fn reset_completion(&mut self) {
        if let Some(completion) = self.function.completion {
            self.set(completion, I::LdaUndefined);
        }
    }

    fn if_statement(&mut self, arms: &[(Expr<'a>, Stmt<'a>)], last: Option<Stmt<'a>>) {
        if let (&[(condition, arm)], None) = (arms, last)
            && let Some(target) = self.jump_of(arm)
        {
            return self.branch(condition, true, target);
        }
        self.choose(arms, last, Self::statement);
    }

    /// Where `statement` goes, if all that it does is jump.
    fn jump_of(&self, statement: Stmt<'a>) -> Option<Label> {
        let only = if let S::Block(Block { statements: [only], .. }) = statement.kind { only } else { statement };
        match only.kind {
            S::Break(name) => self.direct_target(false, name),
            S::Continue(name) => self.direct_target(true, name),
            _ => None,
        }
    }

    fn try_statement(&mut self, parts: &Try<'a>) {
        let guarded = |this: &mut Self| match parts.catch {
            Some(catch) => {
                this.try_catch(|this| this.mark_caught(|this| this.block(parts.block)), |this| this.catch_clause(catch))
            }
            None => this.block(parts.block),
        };
        let Some(finalizer) = parts.finally else { return guarded(self) };
        self.try_finally(guarded, |this, _| {
            // The block's value counts only if it is left by a jump.
            let Some(completion) = this.function.completion else { return this.block(finalizer) };
            let before = this.register();
            this.copy(completion, before);
            this.reset_completion();
            this.block(finalizer);
            this.copy(before, completion);
        });
    }

    fn catch_clause(&mut self, catch: Catch<'a>) {
        self.allocate_variables(catch.scope, |_| false);
        let binding = catch.parameter.map(|parameter| {
            let exception = self.target_register(parameter, Write::Initialize).unwrap_or_else(|| self.register());
            self.store(exception);
            (parameter, exception)
        });
        self.reset_completion();
        self.in_allocated_scope(catch.scope, |this| {
            if let Some((parameter, exception)) = binding {
                this.write_register(parameter, Write::Initialize, exception);
            }
            this.block(catch.block);
        });
    }

    fn switch_statement(&mut self, switch: &Switch<'a>) {
        let tests: Vec<Expr> = switch.cases.iter().filter_map(|case| case.test).collect();
        let subject = self.operand(switch.subject, &tests);
        self.in_scope(switch.scope, |this| {
            switch.cases.iter().for_each(|case| this.hoist_functions(case.statements));
            this.breakable(|this, end| {
                let labels: Vec<Label> = switch.cases.iter().map(|_| this.label()).collect();
                let default = switch.cases.iter().position(|case| case.test.is_none());
                this.select_case(subject, switch.cases, &labels, default.map_or(end, |index| labels[index]));
                for (case, label) in switch.cases.iter().zip(labels) {
                    this.bind(label);
                    this.statements(case.statements);
                }
            });
        });
    }

    fn select_case(&mut self, subject: Reg, cases: &[Case<'a>], labels: &[Label], default: Label) {
        let tests = cases.iter().zip(labels).filter_map(|(case, label)| Some((case.test?, *label)));
        let numbered: Vec<(i32, Label)> = tests.clone().map_while(|(test, to)| Some((smi_of(test)?, to))).collect();
        let lowest = numbered.iter().map(|case| case.0).min().unwrap_or(0);
        let range = numbered.iter().map(|case| case.0.abs_diff(lowest) as usize + 1).max().unwrap_or(0);
        let is_dense = numbered.len() >= MIN_TABLE_CASES && range <= numbered.len() * MAX_TABLE_SPREAD;
        let remaining = tests.skip(if is_dense { numbered.len() } else { 0 });
        if is_dense {
            let missed = self.label();
            let mut table = vec![if remaining.clone().next().is_some() { missed } else { default }; range];
            for &(number, label) in numbered.iter().rev() {
                table[number.abs_diff(lowest) as usize] = label;
            }
            self.load(subject);
            self.switch(lowest, table);
            self.bind(missed);
        }
        for (test, label) in remaining {
            self.value(test);
            let site = self.site();
            self.emit(I::TestEqualStrict { left: subject, site });
            self.jump_if(IF_TRUE, label);
        }
        self.jump(default);
    }
}
