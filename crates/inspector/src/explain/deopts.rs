//! `deopt` and `deopt-loop`: optimized code that was thrown away.

use std::collections::BTreeMap;

use cutaway_bytecode::Instruction;

use super::*;

/// How often code must be compiled and fail again to make a loop: by the program's fault at one guard, by its fault
/// anywhere in a function, and for one cause that is no fault the first time.
const ROUNDS_AT_A_GUARD: usize = 2;
const ROUNDS_IN_A_FUNCTION: usize = 3;
const BLAMELESS_ROUNDS: usize = 4;

type Failures<'a> = Vec<&'a Deopt>;

impl Analysis<'_> {
    fn is_another_shape(&self, expected: &[ShapeId], found: &Seen, place: Place) -> bool {
        let Some(shape) = found.shape else { return true };
        let mut alike = expected.iter().filter(|&&known| self.layout(known) == self.layout(shape)).peekable();
        if alike.peek().is_none() {
            return !self.is_family(&self.distinct(expected.iter().copied().chain([shape])));
        }
        let contents = |shape: ShapeId| elements::contents(self.recording[shape].elements_kind);
        let is_reading = match self.recording.instruction(place) {
            Instruction::GetKeyedProperty { .. } => true,
            _ => self.recording.accesses.get(&place).is_some_and(|access| access.name.as_deref() == Some("length")),
        };
        is_reading && found.class != Class::EmptyArray && alike.all(|&known| contents(known) != contents(shape))
    }

    /// Whether the program changed what it gives the code. The engine's own guesses, such as that a sum stays small or
    /// that a call keeps its target, fail in any program.
    fn is_blamed(&self, deopt: &Deopt, place: Place) -> bool {
        let Cause::Guard { reason, expected, found } = &deopt.cause else { return false };
        let instruction = self.recording.instruction(place);
        let is_element_load = matches!(instruction, Instruction::GetKeyedProperty { .. });
        let (Some(expected), Some(found)) = (expected, found) else {
            return *reason == Reason::OutOfBounds && is_element_load;
        };
        match (reason, expected, found.class) {
            (Reason::WrongShape, Expectation::Shapes(shapes), _) => self.is_another_shape(shapes, found, place),
            (_, _, Class::Hole) => is_element_load,
            (_, _, Class::WideInteger | Class::KnownDouble) => false,
            (Reason::WrongType, Expectation::Text(text), Class::String) => {
                !text.contains("string") || text.starts_with("anything")
            }
            (Reason::WrongType, ..) => true,
            (Reason::Inexact, _, class) => class != Class::Integer,
            _ => false,
        }
    }

    /// One change may fail several pieces of code. A round is a failure of code that was made after the last.
    fn rounds<'a>(&self, failures: &[&'a Deopt]) -> Failures<'a> {
        let mut rounds = Failures::new();
        for &deopt in failures {
            let made_at = deopt.code.map(|code| self.recording[code].made_at);
            if rounds.last().is_none_or(|last| made_at > Some(last.time)) {
                rounds.push(deopt);
            }
        }
        rounds
    }

    pub(super) fn deopts(&self) -> Vec<Draft> {
        let mut blamed = BTreeMap::<FunctionId, BTreeMap<Place, Failures>>::new();
        let mut blameless = BTreeMap::<(Place, String), Failures>::new();
        for (deopt, place) in self.recording.deopts.iter().filter_map(|deopt| Some((deopt, deopt.place?))) {
            match &deopt.cause {
                Cause::Guard {
                    reason: Reason::Call | Reason::NeverRan | Reason::Stress | Reason::Debugger, ..
                } => {}
                _ if self.is_blamed(deopt, place) => {
                    blamed.entry(place.function).or_default().entry(place).or_default().push(deopt)
                }
                Cause::Guard { .. } => blameless.entry((place, String::new())).or_default().push(deopt),
                Cause::Assumption { text } => blameless.entry((place, text.clone())).or_default().push(deopt),
            }
        }
        let mut drafts = Vec::new();
        for guards in blamed.into_values() {
            let mut all: Failures = guards.values().flatten().copied().collect();
            all.sort_by_key(|deopt| deopt.time);
            let worst = guards.iter().map(|(&place, own)| (self.rounds(own).len(), std::cmp::Reverse(place))).max();
            match worst {
                Some((rounds, place))
                    if rounds >= ROUNDS_AT_A_GUARD || self.rounds(&all).len() >= ROUNDS_IN_A_FUNCTION =>
                {
                    drafts.push(self.deopt_loop(place.0, &all));
                }
                _ => drafts.extend(guards.iter().map(|(&place, own)| self.deopt(place, own))),
            }
        }
        let looping = blameless.iter().filter(|(_, own)| self.rounds(own).len() >= BLAMELESS_ROUNDS);
        drafts.extend(looping.map(|(key, own)| self.deopt_loop(key.0, own)));
        drafts
    }

    fn deopt(&self, place: Place, failures: &[&Deopt]) -> Draft {
        let (recording, cause) = (self.recording, &failures[0].cause);
        let caller = failures[0].caller.map(|caller| format!(", in the call at {}", recording.file_and_line(caller)));
        let name = &recording[place.function].name;
        let advice = match cause {
            Cause::Assumption { .. } => "Make this change once, before the code that relies on it gets hot.".into(),
            Cause::Guard { expected: Some(Expectation::Shapes(_)), .. } => {
                format!(
                    "Make the objects that reach {name} in one way, with the same properties in one order and one type of element."
                )
            }
            Cause::Guard { reason: Reason::OutOfBounds, .. }
            | Cause::Guard { found: Some(Seen { class: Class::Hole, .. }), .. } => {
                "Compare the index with the length before reading, and leave no holes in the array.".into()
            }
            Cause::Guard { .. } => {
                format!(
                    "Keep to one type here: convert the value before it reaches {name}, or give each type its own function."
                )
            }
        };
        let shapes = failures.iter().flat_map(|deopt| match &deopt.cause {
            Cause::Guard { expected: Some(Expectation::Shapes(shapes)), found, .. } => {
                shapes.iter().copied().chain(found.as_ref().and_then(|found| found.shape)).collect()
            }
            _ => Vec::new(),
        });
        Draft {
            kind: Kind::Deopt,
            place,
            count: failures.len() as u64,
            cost: self.cost_of_compiling(failures.iter().filter_map(|deopt| deopt.code), place.function),
            message: format!(
                "Optimized code was thrown away here: {}{}.",
                recording.cause_text(cause),
                caller.unwrap_or_default()
            ),
            advice,
            shapes: self.distinct(shapes),
        }
    }

    fn deopt_loop(&self, place: Place, failures: &[&Deopt]) -> Draft {
        const MAX_CAUSES: usize = 4;
        let (recording, rounds) = (self.recording, self.rounds(failures));
        let cause = |deopt: &&Deopt| {
            let line = deopt.place.map(|place| recording.position(place).line).unwrap_or_default();
            format!("at line {line}, {}", recording.cause_text(&deopt.cause))
        };
        let mut causes: Vec<String> = rounds.iter().map(cause).collect();
        causes.dedup();
        let message = format!(
            "Code was optimized and thrown away {} times over: {}{}.",
            rounds.len(),
            causes[..causes.len().min(MAX_CAUSES)].join("; then "),
            if causes.len() > MAX_CAUSES { "; and so on" } else { "" }
        );
        Draft { kind: Kind::DeoptLoop, message, ..self.deopt(place, failures) }
    }
}
