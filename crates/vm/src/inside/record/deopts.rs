//! Why optimized code stops or is discarded, and `--trace-deopt`.

use std::time::Duration;

use cutaway_layout::*;
use cutaway_optimizer::{Activation, Point, Reason, Subject};

use super::{ChangeId, Class, CodeId, Expectation, Place, Recorder, Recording, Seen};
use crate::inside::text::shape_text;
use crate::options::trace;
use crate::{Vm, table};

pub struct Deopt {
    pub time: Duration,
    /// `None` for the code of a built-in function, into which the user's was inlined.
    pub code: Option<CodeId>,
    /// The guard that failed, or the instruction that broke an assumption.
    pub place: Option<Place>,
    /// The call that a guard was inside.
    pub caller: Option<Place>,
    pub cause: Cause,
    /// The widening that broke an assumption.
    pub change: Option<ChangeId>,
}

pub enum Cause {
    Guard { reason: Reason, expected: Option<Expectation>, found: Option<Seen> },
    Assumption { text: String },
}

impl Recording {
    pub fn cause_text(&self, cause: &Cause) -> String {
        match cause {
            Cause::Guard { expected: Some(expected), found, .. } => {
                let found = found.as_ref().map(|found| match (found.shape, expected) {
                    (Some(shape), Expectation::Shapes(_)) => self.shape_and_origin(shape),
                    _ => found.text.clone(),
                });
                let found = found.map(|text| format!(", but got {text}")).unwrap_or_default();
                format!("expected {}{found}", self.expectation_text(expected, true))
            }
            Cause::Guard { reason, .. } => reason.text().into(),
            Cause::Assumption { text } => text.clone(),
        }
    }
}

fn variable_name(realm: Realm, cell: Cell) -> Option<String> {
    let tables = [Some(realm.lexicals()), realm.global().store().cast::<Table>()];
    let entry = tables.into_iter().flatten().flat_map(table::entries).find(|entry| entry.value() == cell.value())?;
    Some(Name::unchecked(entry.key()).to_string())
}

fn broken_text(vm: &Vm, dependency: Dependency) -> String {
    match dependency {
        Dependency::Stable(shape) => format!("an object left the stable map {}", shape_text(shape)),
        Dependency::Field(shape) => match shape.properties().last().filter(|_| !shape.has(ShapeFlags::PROTOTYPE)) {
            Some(field) => format!("the field {} of {} changed its constness or type", field.name, shape_text(shape)),
            None => "a prototype changed".into(),
        },
        Dependency::Chain(_) => "a prototype changed".into(),
        Dependency::Cell(cell) => match variable_name(vm.realm(), cell) {
            Some(name) => format!("the global variable {name} changed"),
            None => "a global or exported variable changed".into(),
        },
        Dependency::FunctionPrototype(function) => {
            format!("the prototype of {} was replaced", vm.display_name(function))
        }
        Dependency::SingleClosure(function) => format!("a second closure of {} was made", vm.display_name(function)),
        Dependency::Protector(protector) => format!("the protector {protector:?} was broken"),
    }
}

impl Recorder {
    /// Where the guard that stops at `point` has the value that it tested.
    pub fn subject_at(&self, address: usize, point: &Point) -> Option<Subject> {
        let code = &self.recording[self.code_at(address)?.1?];
        code.guards.iter().find(|guard| guard.exit == point.offset)?.subject
    }

    /// The code at `address` has stopped, inside `call`.
    pub fn bailout(
        &mut self,
        vm: &Vm,
        address: usize,
        point: &Point,
        call: Activation,
        found: Option<Value>,
    ) -> Option<()> {
        let (code, place) = (self.code_at(address)?.1, self.place(vm, call.function, call.offset)?);
        let guard = code.and_then(|code| self.recording[code].guards.iter().find(|guard| guard.exit == point.offset));
        let expected = guard.and_then(|guard| guard.expected.clone());
        let is_double = guard.and_then(|guard| guard.subject).is_some_and(Subject::is_double);
        let found = found.map(|value| self.seen(value));
        let found = found.map(|seen| if is_double { Seen { class: Class::KnownDouble, ..seen } } else { seen });
        let has_details = expected.is_some();
        let cause = Cause::Guard { reason: point.reason, expected, found };
        if vm.options.trace_deopt {
            let (recording, kind) = (&self.recording, if point.reason == Reason::Call { "lazy" } else { "eager" });
            trace!(
                "[bailout (kind: deopt-{kind}, reason: {}): deoptimizing {}, at line {}, bytecode offset {}{}]",
                point.reason.text(),
                recording.name_and_place(place.function),
                recording.position(place).line,
                place.offset,
                if has_details { format!(": {}", recording.cause_text(&cause)) } else { String::new() },
            );
        }
        if vm.options.explain && !matches!(point.reason, Reason::Call | Reason::Stress | Reason::Debugger) {
            let (time, caller) = (self.now(), self.calling_place(vm));
            self.recording.deopts.push(Deopt { time, code, place: Some(place), caller, cause, change: None });
        }
        Some(())
    }

    /// Says what has stopped being true, and where. The code at `dependents` is about to be discarded.
    pub fn broken(&mut self, vm: &Vm, dependency: Dependency, dependents: &[usize]) -> String {
        let (time, place, text) = (self.now(), self.running_place(vm), broken_text(vm, dependency));
        let change = self.last_widening.filter(|&change| Some(self.recording[change].place) == place);
        for &address in dependents.iter().filter(|_| vm.options.explain) {
            let code = self.code_at(address).and_then(|found| found.1);
            if code.is_some_and(|code| self.recording[code].discarded_at.is_none()) {
                let cause = Cause::Assumption { text: text.clone() };
                self.recording.deopts.push(Deopt { time, code, place, caller: None, cause, change });
            }
        }
        text + &place.map(|place| format!(" at {}", self.recording.file_and_line(place))).unwrap_or_default()
    }

    pub fn discarded(&mut self, vm: &Vm, address: usize, reason: &str) -> Option<()> {
        let code = self.code_at(address)?.1?;
        self.recording[code].discarded_at = Some(self.now());
        if vm.options.trace_deopt {
            let name = self.recording.name_and_place(self.recording[code].function);
            trace!("[discarding the code of {name}, reason: {reason}]");
        }
        Some(())
    }
}
