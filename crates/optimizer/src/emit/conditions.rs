//! Machine code for conditions.

use cutaway_bytecode::TypeName;
use cutaway_layout::{DoubleArray, JsString, Kind, Shape, Value};
use cutaway_masm::*;

use super::*;
use crate::op::Condition;
use crate::types::Type;

/// Where the answers of a condition go. One of the two is the code that follows.
#[derive(Clone, Copy)]
struct Ways {
    yes: Label,
    no: Label,
}

impl Emitter<'_> {
    /// The one test that a condition is, if it is that simple.
    pub(super) fn simple_test(&mut self, condition: Condition, node: &Assigned) -> Option<Test> {
        let first = self.input(node, 0);
        Some(match condition {
            Condition::Compare(cond) => compare(first.reg(), cond, self.input(node, 1).src()),
            Condition::Float(cond) => compare_floats(first.float(), cond, self.input(node, 1).float()),
            Condition::DoubleHole => {
                Asm::is_double_hole(self.element(node, DoubleArray::offset_of(1) - DoubleArray::SIZE))
            }
            Condition::Is { wanted, among } => match (wanted & among, among - wanted) {
                (Type::SMI, _) => is_smi(first.reg()),
                (_, Type::SMI) => !is_smi(first.reg()),
                (Type::UNDEFINED, _) => is(first.reg(), Value::UNDEFINED),
                (Type::NULL, _) => is(first.reg(), Value::NULL),
                (Type::HOLE, _) => is(first.reg(), Value::HOLE),
                (Type::NULLISH, _) => self.asm.is_nullish(first.reg()),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Falls through if the condition's truth is `stays_if`, and jumps otherwise.
    pub(super) fn branch(&mut self, condition: Condition, node: &Assigned, stays_if: bool, away: Label) {
        let here = self.asm.label();
        let ways = if stays_if { Ways { yes: here, no: away } } else { Ways { yes: away, no: here } };
        match self.simple_test(condition, node).or_else(|| self.last_test(condition, node, ways)) {
            Some(test) => self.asm.branch(if stays_if { !test } else { test }, away),
            None if stays_if => {}
            None => self.asm.jump(away),
        }
        self.asm.bind(here);
    }

    /// Writes all of a condition but its last test. With none, control falls through for yes.
    fn last_test(&mut self, condition: Condition, node: &Assigned, ways: Ways) -> Option<Test> {
        let (value, scratch) = (self.input(node, 0).reg(), self.temporary(node));
        let second = node.inputs.get(1).map(|&location| self.spot(location));
        let asm = &mut self.asm;
        if let Condition::HasShape { may_be_smi: true, .. } | Condition::HasKind { may_be_smi: true, .. } = condition {
            asm.branch(is_smi(value), ways.no);
        }
        match condition {
            Condition::HasShape { list, .. } => {
                let (last, others) = self.graph.shape_lists[list as usize].split_last()?;
                others.iter().for_each(|shape| asm.branch(is(shape_of(value), shape.value()), ways.yes));
                return Some(is(shape_of(value), last.value()));
            }
            Condition::HasKind { first, last, .. } => {
                asm.mov(TEMP, shape_of(value));
                return Some(shape_is(TEMP, if first == last { Cond::Eq } else { Cond::AboveEq }, first));
            }
            Condition::Is { wanted, among } => return type_test(asm, value, wanted, among, ways),
            Condition::Truthy => asm.branch_if_falsy(value, ways.no),
            Condition::PlainArray => asm.branch_unless_plain_array(value, second?.src(), ways.no),
            Condition::InChain => {
                asm.branch(is_smi(value), ways.no);
                asm.mov(scratch, value);
                let again = asm.here();
                asm.mov(scratch, shape_of(scratch));
                asm.mov(scratch, field(scratch, Shape::PROTOTYPE));
                asm.branch(eq(scratch, second?.src()), ways.yes);
                asm.branch(!is(scratch, Value::NULL), again);
                asm.jump(ways.no);
            }
            Condition::StrictEqual => return Some(strict_equal(asm, [value, second?.reg()], scratch, ways)),
            Condition::Compare(_) | Condition::Float(_) | Condition::DoubleHole => unreachable!("these are simple"),
        }
        None
    }
}

/// The shapes of primitives are in a known order, and those of objects come after them.
fn type_test(asm: &mut Asm, value: Reg, wanted: Type, among: Type, ways: Ways) -> Option<Test> {
    if among.contains(Type::SMI) {
        asm.branch(is_smi(value), if wanted.contains(Type::SMI) { ways.yes } else { ways.no });
    }
    let is_whole = |group: Type| (among & group).is_empty() || wanted.contains(among & group);
    if !is_whole(Type::OBJECT) && wanted.intersects(among & Type::OBJECT) {
        let name = if wanted.contains(Type::CALLABLE) { TypeName::Function } else { TypeName::Object };
        asm.branch_unless_type(value, name, ways.no);
        return None;
    }
    let mut tests = Vec::new();
    if !is_whole(Type::ODDBALL) {
        let words = [(Type::UNDEFINED, Value::UNDEFINED), (Type::NULL, Value::NULL), (Type::HOLE, Value::HOLE)];
        let words = words.into_iter().chain([Value::TRUE, Value::FALSE].map(|word| (Type::BOOLEAN, word)));
        tests.extend(words.filter(|word| (wanted & among).contains(word.0)).map(|word| is(value, word.1)));
    }
    let groups = [
        (Type::OTHER_STRING, Kind::Latin1),
        (Type::INTERNED, Kind::InternedLatin1),
        (Type::SYMBOL, Kind::Symbol),
        (Type::HEAP_NUMBER, Kind::HeapNumber),
        (Type::BIG_INT, Kind::BigInt),
        (Type::ODDBALL, Kind::Oddball),
        (Type::OBJECT, Kind::Object),
    ];
    let possible: Vec<(bool, Kind)> = groups
        .into_iter()
        .filter(|group| among.intersects(group.0))
        .map(|(group, first)| (is_whole(group), first))
        .collect();
    tests.into_iter().for_each(|test| asm.branch(test, ways.yes));
    // Each run of groups with one answer ends below the first shape of the next.
    let runs: Vec<(bool, Kind)> = possible.chunk_by(|a, b| a.0 == b.0).map(|run| run[0]).collect();
    let below_run = |run: (bool, Kind)| below(shape_of(value), shape_word(run.1));
    match runs[..] {
        [(false, _), (true, Kind::HeapNumber), (false, Kind::BigInt)] => Some(is_kind(value, Kind::HeapNumber)),
        [ref earlier @ .., before, last] => {
            let nexts = runs.iter().skip(1);
            earlier
                .iter()
                .zip(nexts)
                .for_each(|(run, &next)| asm.branch(below_run(next), if run.0 { ways.yes } else { ways.no }));
            Some(if before.0 { below_run(last) } else { !below_run(last) })
        }
        [(true, _)] => None,
        _ => {
            asm.jump(ways.no);
            None
        }
    }
}

/// Only numbers, strings and big integers can be equal without being the same word.
fn strict_equal(asm: &mut Asm, [a, b]: [Reg; 2], scratch: Reg, ways: Ways) -> Test {
    let [differ, done] = asm.labels();
    let slow = asm.defer(move |asm| {
        asm.call_rust_saving(Entry::StrictEquals, &[a.into(), b.into()]);
        asm.jump(done);
    });
    asm.branch(ne(a, b), differ);
    asm.branch(is_smi(a), ways.yes);
    asm.branch(is_kind(a, Kind::HeapNumber), slow);
    asm.jump(ways.yes);
    asm.bind(differ);
    for (smi, other) in [(a, b), (b, a)] {
        asm.when(is_smi(smi), |asm| {
            asm.branch(is_smi(other), ways.no);
            asm.branch(is_kind(other, Kind::HeapNumber), slow);
            asm.jump(ways.no);
        });
    }
    for value in [a, b] {
        asm.branch(above_eq(shape_of(value), shape_word(Kind::Oddball)), ways.no);
    }
    asm.branch(!is_string(a), slow);
    asm.branch(!is_string(b), ways.no);
    asm.mov(scratch, shape_of(a));
    asm.and(scratch, scratch, shape_of(b));
    asm.branch(any_bits(scratch, JsString::INTERNED_BIT as i32), ways.no);
    asm.mov(scratch, field(a, JsString::COUNT));
    asm.branch(ne(scratch, field(b, JsString::COUNT)), ways.no);
    asm.push(&[a.into(), b.into()]);
    asm.call_stub(Stub::StringsEqualSaving);
    asm.add64(SP, SP, 16);
    asm.bind(done);
    is(TEMP, Value::TRUE)
}
