//! What branches and guards teach, and the conditions that need not be asked again.

use cutaway_masm::Cond;

use super::*;

/// Older facts about a node are forgotten, which keeps a query short.
const FACTS_PER_NODE: usize = 8;

#[derive(Default)]
pub(super) struct Facts {
    /// By node, the index of its latest fact plus one. Each fact has the same for the one before it.
    latest_of: Vec<u32>,
    values: Vec<(BlockId, Info, u32)>,
    conditions: FxHashMap<GvnKey, SmallVec<[(BlockId, bool); 2]>>,
    /// The shared function that a closure has been checked to have.
    functions: FxHashMap<NodeId, (BlockId, NodeId)>,
}

impl Facts {
    pub fn learn_function(&mut self, block: BlockId, closure: NodeId, function: NodeId) {
        self.functions.insert(closure, (block, function));
    }

    pub fn function_of(&self, graph: &Graph, block: BlockId, closure: NodeId) -> Option<NodeId> {
        self.functions.get(&closure).filter(|fact| graph.dominates(fact.0, block)).map(|fact| fact.1)
    }
}

/// A condition with its inputs, or its opposite.
#[derive(Clone)]
pub(super) struct Question {
    pub condition: Condition,
    pub inputs: SmallVec<[NodeId; 2]>,
    pub truth: bool,
}

/// A question, unless its answer is known.
#[derive(Clone)]
pub(super) enum Answer {
    Known(bool),
    Ask(Question),
}

impl std::ops::Not for Answer {
    type Output = Answer;

    fn not(self) -> Answer {
        match self {
            Answer::Known(truth) => Answer::Known(!truth),
            Answer::Ask(question) => Answer::Ask(Question { truth: !question.truth, ..question }),
        }
    }
}

fn decide_by_ranges(cond: Cond, a: Range, b: Range) -> Option<bool> {
    let either = |yes: bool, no: bool| (yes || no).then_some(yes);
    match cond {
        Cond::Eq => either(a == b && a.min == a.max, a.max < b.min || b.max < a.min),
        Cond::Lt => either(a.max < b.min, a.min >= b.max),
        _ if a.min >= 0 && b.min >= 0 => decide_by_ranges(Cond::Lt, a, b),
        _ => None,
    }
}

impl Builder<'_> {
    fn latest<T: Copy>(&self, facts: Option<&SmallVec<[(BlockId, T); 2]>>) -> Option<T> {
        let mut recent = facts?.iter().rev().take(FACTS_PER_NODE);
        recent.find(|fact| self.graph.dominates(fact.0, self.env.block)).map(|fact| fact.1)
    }

    pub(super) fn info(&self, node: NodeId) -> Info {
        let mut next = self.facts.latest_of.get(node.index()).copied().unwrap_or(0);
        for _ in 0..FACTS_PER_NODE {
            let Some(&(block, info, earlier)) = self.facts.values.get((next as usize).wrapping_sub(1)) else { break };
            if self.graph.dominates(block, self.env.block) {
                return info;
            }
            next = earlier;
        }
        self.graph[node].info
    }

    /// Of an `Int`.
    pub(super) fn range(&self, node: NodeId) -> Range {
        self.info(node).range.unwrap_or(Range::INT32)
    }

    pub(super) fn learn(&mut self, node: NodeId, info: impl Into<Info>) {
        let (old, op) = (self.info(node), self.graph[node].op);
        let mut new = old.intersection(info.into());
        if let Some(range) = new.range.filter(|_| op.rep() != Rep::Tagged) {
            new = range.into();
        }
        if new != old && !op.is_constant() {
            let Facts { latest_of, values, .. } = &mut self.facts;
            latest_of.resize(self.graph.nodes.len(), 0);
            values.push((self.env.block, new, latest_of[node.index()]));
            latest_of[node.index()] = values.len() as u32;
        }
    }

    pub(super) fn ask(&self, condition: Condition, inputs: &[NodeId]) -> Answer {
        match self.latest(self.facts.conditions.get(&Self::gvn_key(Op::Test(condition), inputs))) {
            Some(truth) => Answer::Known(truth),
            None => Answer::Ask(Question { condition, inputs: inputs.into(), truth: true }),
        }
    }

    /// Compares two `Int`s, or two tagged words. Every relation is asked as `Eq`, `Lt` or `Below`, so that one answer
    /// serves all its spellings.
    pub(super) fn compare(&self, a: NodeId, cond: Cond, b: NodeId) -> Answer {
        match cond {
            Cond::Ne | Cond::Ge | Cond::AboveEq => return !self.compare(a, cond.negated(), b),
            Cond::Gt | Cond::Le | Cond::Above | Cond::BelowEq => return self.compare(b, cond.swapped(), a),
            _ if a == b => return Answer::Known(cond == Cond::Eq),
            _ => {}
        }
        let (left, right) = (self.info(a), self.info(b));
        let are_integers = self.graph[a].rep() == Rep::Int || (left.is(Type::SMI) && right.is(Type::SMI));
        let by_ranges =
            left.range.zip(right.range).filter(|_| are_integers).and_then(|(a, b)| decide_by_ranges(cond, a, b));
        let are_constants = self.graph[a].op.is_constant() && self.graph[b].op.is_constant();
        match by_ranges {
            Some(truth) => Answer::Known(truth),
            None if cond == Cond::Eq && !are_integers && (are_constants || !left.may_be(right.kind)) => {
                Answer::Known(false)
            }
            None if cond == Cond::Eq && self.graph[a].op.is_constant() => self.ask(Condition::Compare(cond), &[b, a]),
            None if cond == Cond::Below && self.range(a).min >= 0 && self.range(b).min >= 0 => {
                self.compare(a, Cond::Lt, b)
            }
            None => self.ask(Condition::Compare(cond), &[a, b]),
        }
    }

    pub(super) fn is(&mut self, value: NodeId, wanted: Type) -> Answer {
        let info = self.info(value);
        if info.is(wanted) || !info.may_be(wanted) {
            return Answer::Known(info.is(wanted));
        }
        let tagged = self.tagged(value);
        Answer::Ask(Question {
            condition: Condition::Is { wanted, among: info.kind },
            inputs: [tagged][..].into(),
            truth: true,
        })
    }

    pub(super) fn has_kind(&mut self, value: NodeId, first: Kind, last: Kind) -> Answer {
        let known = self
            .known_shapes(value)
            .map(|shapes| shapes.iter().map(|shape| shape.is_between(first, last)).collect::<Vec<_>>());
        match known {
            _ if !self.info(value).may_be(Type::OBJECT) => Answer::Known(false),
            Some(answers) if answers.iter().all(|&answer| answer == answers[0]) => Answer::Known(answers[0]),
            _ => {
                let (may_be_smi, value) = (self.info(value).may_be(Type::SMI), self.tagged(value));
                self.ask(Condition::HasKind { first, last, may_be_smi }, &[value])
            }
        }
    }

    /// Notes on the current path that a question had this answer.
    fn assume(&mut self, question: &Question, answer: bool) {
        let (truth, condition) = (answer == question.truth, question.condition);
        match (condition, &question.inputs[..]) {
            (Condition::Is { wanted, .. }, &[value]) => return self.learn(value, if truth { wanted } else { !wanted }),
            (Condition::HasShape { list, .. }, &[value]) => return self.assume_shapes(value, list, truth),
            (Condition::PlainArray | Condition::InChain | Condition::DoubleHole, _) => return,
            (Condition::HasKind { .. }, &[value]) if truth => self.learn(value, Type::OBJECT),
            (Condition::Truthy, &[value]) => {
                self.learn(value, !if truth { Type::NULLISH } else { Type::OBJECT | Type::SYMBOL })
            }
            (Condition::Compare(cond), &[a, b]) => self.assume_comparison(a, cond, b, truth),
            _ => {}
        }
        let key = Self::gvn_key(Op::Test(condition), &question.inputs);
        self.facts.conditions.entry(key).or_default().push((self.env.block, truth));
    }

    fn assume_comparison(&mut self, a: NodeId, cond: Cond, b: NodeId, truth: bool) {
        let (left, right) = (self.info(a), self.info(b));
        if cond == Cond::Eq && truth {
            self.learn(a, right);
            return self.learn(b, left);
        }
        let (Some(x), Some(y)) = (left.range, right.range) else { return };
        let (x, y) = match (cond, truth) {
            (Cond::Lt, true) => (Range::new(x.min, y.max - 1), Range::new(x.min + 1, y.max)),
            (Cond::Lt, false) => (Range::new(y.min, x.max), Range::new(y.min, x.max)),
            (Cond::Below, true) if y.min >= 0 => (Range::new(0, y.max - 1), y),
            (Cond::Eq, false) if y.min == y.max && x.min == y.min => (Range::new(x.min + 1, x.max), y),
            _ => return,
        };
        for (node, range) in [(a, x), (b, y)].into_iter().filter(|narrowed| narrowed.1.min <= narrowed.1.max) {
            self.learn(node, Info { kind: Type::all(), range: Some(range) });
        }
        if cond == Cond::Below {
            self.facts
                .conditions
                .entry(Self::gvn_key(Op::Test(Condition::Compare(Cond::Lt)), &[a, b]))
                .or_default()
                .push((self.env.block, true));
        }
    }

    /// Deoptimizes unless the answer is yes.
    pub(super) fn check(&mut self, answer: Answer) -> Option<()> {
        match answer {
            Answer::Known(true) => {}
            Answer::Known(false) => return self.deoptimize(Reason::WrongType),
            Answer::Ask(question) => {
                let node = self.effect(Op::Check(question.condition, question.truth), &question.inputs);
                self.repeat_on_failure(node);
                self.assume(&question, true);
            }
        }
        Some(())
    }

    pub(super) fn check_type(&mut self, value: NodeId, wanted: Type) -> Option<()> {
        let answer = self.is(value, wanted);
        self.check(answer)
    }

    pub(super) fn check_kind(&mut self, value: NodeId, kind: Kind) -> Option<()> {
        let answer = self.has_kind(value, kind, kind);
        self.check(answer)
    }

    /// Checks that a value is this very object, and gives the constant.
    pub(super) fn check_value(&mut self, value: NodeId, expected: impl Into<Value>) -> Option<NodeId> {
        let (value, expected) = (self.tagged(value), self.constant(expected));
        self.check(self.compare(value, Cond::Eq, expected)).map(|()| expected)
    }

    pub(super) fn boolean(&mut self, answer: Answer) -> NodeId {
        match answer {
            Answer::Known(truth) => self.constant(truth),
            Answer::Ask(question) => {
                let test = self.add(Op::Test(question.condition), &question.inputs, Type::BOOLEAN);
                if question.truth {
                    return test;
                }
                let no = self.constant(false);
                self.pure(Op::Test(Condition::Compare(Cond::Eq)), &[test, no], Type::BOOLEAN)
            }
        }
    }

    /// Whether a boolean is true. A test that has just been made is asked again in its place.
    pub(super) fn is_true(&mut self, value: NodeId) -> Answer {
        let node = &self.graph[value];
        let latest = self.graph[self.env.block].nodes.iter().rev().take(2);
        let is_fresh = latest.take_while(|&&id| matches!(self.graph[id].op, Op::Test(_))).any(|&id| id == value);
        let inputs = node.inputs.clone();
        match node.op {
            Op::Test(Condition::Compare(Cond::Eq))
                if self.graph[inputs[1]].op == Op::Constant(Value::FALSE) && self.info(inputs[0]).is(Type::BOOLEAN) =>
            {
                !self.is_true(inputs[0])
            }
            Op::Test(condition) if is_fresh => {
                Answer::Ask(Question { condition, inputs: inputs[..].into(), truth: true })
            }
            _ => {
                let yes = self.constant(true);
                self.compare(value, Cond::Eq, yes)
            }
        }
    }

    /// Ends the current path with a branch, and gives the paths for yes and for no.
    pub(super) fn split(&mut self, answer: Answer) -> [Option<Env>; 2] {
        let question = match answer {
            Answer::Known(true) => return [self.take_path(), None],
            Answer::Known(false) => return [None, self.take_path()],
            Answer::Ask(question) => question,
        };
        self.effect(Op::Branch(question.condition), &question.inputs);
        let before = self.take_path().expect("a path is being built");
        let from = before.block;
        let [holds, fails] = [(before.clone(), true), (before, false)].map(|(path, truth)| {
            let block = self.graph.add_block(&[from]);
            self.resume(Some(Env { block, ..path }));
            self.assume(&question, truth == question.truth);
            self.take_path()
        });
        if question.truth { [holds, fails] } else { [fails, holds] }
    }

    /// An operation that goes one of two ways.
    pub(super) fn choose(
        &mut self,
        answer: Answer,
        yes: impl FnOnce(&mut Self) -> Option<NodeId>,
        no: impl FnOnce(&mut Self) -> Option<NodeId>,
    ) -> Option<NodeId> {
        if let Answer::Known(truth) = answer {
            return if truth { yes(self) } else { no(self) }.map(|result| self.resolve(result));
        }
        let [yes_path, no_path] = self.split(answer);
        let paths = [self.follow(yes_path, yes), self.follow(no_path, no)];
        self.join(paths.into_iter().flatten().collect())
    }

    /// The same, where the second way is rare.
    pub(super) fn usually(
        &mut self,
        answer: Answer,
        yes: impl FnOnce(&mut Self) -> Option<NodeId>,
        no: impl FnOnce(&mut Self) -> Option<NodeId>,
    ) -> Option<NodeId> {
        let is_open = matches!(answer, Answer::Ask(_));
        self.choose(answer, yes, |builder| {
            if is_open {
                builder.mark_cold();
            }
            no(builder)
        })
    }

    /// Runs `build` on a path, and gives the path with the result.
    pub(super) fn follow(&mut self, path: Option<Env>, build: impl FnOnce(&mut Self) -> Option<NodeId>) -> Option<Env> {
        self.resume(path)?;
        self.env.result = build(self)?;
        self.take_path()
    }

    pub(super) fn take_path(&mut self) -> Option<Env> {
        let empty = Env {
            values: Vec::new(),
            memory: Vec::new(),
            shapes: Vec::new(),
            objects: self.env.objects.clone(),
            ..self.env
        };
        std::mem::take(&mut self.is_alive).then(|| std::mem::replace(&mut self.env, empty))
    }

    pub(super) fn resume(&mut self, path: Option<Env>) -> Option<()> {
        self.is_alive = path.is_some();
        path.map(|path| self.env = path)
    }
}
