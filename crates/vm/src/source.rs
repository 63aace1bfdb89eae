//! From bytecode back to the source: places, lines, and the text of the expression that failed.

use cutaway_bytecode::{Decoded, Instruction};
use cutaway_compiler::{self as compiler, Role};
use cutaway_layout::*;

use crate::script::source_of;
use crate::{StackFrame, Vm};

/// A place in a script. `position` counts code units from zero.
#[derive(Clone, Copy)]
pub struct SourcePlace {
    pub script: Script,
    pub position: u32,
}

/// Where each line but the first starts.
pub(crate) fn line_starts(units: Units) -> impl Iterator<Item = u32> {
    let ends_line = move |&index: &usize| match units.at(index) {
        0x0d => index + 1 == units.len() || units.at(index + 1) != 0x0a,
        unit => matches!(unit, 0x0a | 0x2028 | 0x2029),
    };
    let next_candidate = move |from: usize| {
        let found = match units.slice(from..units.len()) {
            Units::Latin1(rest) => bytes::position(rest, |unit| (unit == 0x0a) | (unit == 0x0d)),
            Units::Utf16(rest) => bytes::position(rest, |unit| (unit == 0x0a) | (unit == 0x0d) | (unit | 1 == 0x2029)),
        };
        found.map(|offset| from + offset)
    };
    let candidates = std::iter::successors(next_candidate(0), move |&index| next_candidate(index + 1));
    candidates.filter(ends_line).map(|end| end as u32 + 1)
}

/// Both count from zero. `starts` are from [`line_starts`].
pub(crate) fn line_and_column_in(starts: &[u32], position: u32) -> (u32, u32) {
    let line = starts.partition_point(|&start| start <= position);
    (line as u32, position - line.checked_sub(1).map_or(0, |before| starts[before]))
}

impl Vm {
    /// The place of the instruction at `offset`. `None` for a built-in function.
    pub fn source_place(&self, shared: SharedFunction, offset: u32) -> Option<SourcePlace> {
        let (script, data) = (shared.script()?, self.function_data(shared));
        let position = data.positions.position_at(offset).or(data.info.as_ref().map(|info| info.position))?;
        (!shared.has(FunctionFlags::BUILTIN)).then_some(SourcePlace { script, position })
    }

    /// Where the exception that was last thrown came from.
    pub fn thrown_place(&self) -> Option<SourcePlace> {
        let [origin, offset] = self.roots.thrown_at;
        let offset = offset.as_smi()? as u32;
        match origin.cast::<Script>() {
            Some(script) => Some(SourcePlace { script, position: offset }),
            None => self.source_place(origin.cast()?, offset),
        }
    }

    /// The line and the column, both counted from zero.
    pub fn line_and_column(&mut self, place: SourcePlace) -> (u32, u32) {
        let starts = place.script.line_starts().unwrap_or_else(|| self.find_line_starts(place.script));
        let start_of = |line: u32| starts.get(line).untagged() as u32;
        let (mut line, mut end) = (0, starts.length());
        while end - line > 1 {
            let middle = line.midpoint(end);
            (line, end) = if start_of(middle) <= place.position { (middle, end) } else { (line, middle) };
        }
        (line, place.position - start_of(line))
    }

    fn find_line_starts(&mut self, script: Script) -> FixedArray {
        let text = self.flatten(script.source());
        // This cannot throw, so lines that the heap has no room for count as one.
        let most = (FixedArray::MAX_LENGTH as usize - 1).min(self.heap.limit() / 16);
        let later: Vec<u32> = self.until_interrupted(line_starts(text.units())).take(most).collect();
        let starts = self.fixed_array(later.len() as u32 + 1, Value::ZERO);
        (1..).zip(later).for_each(|(line, start)| starts.set(line, Value::smi(start as i32)));
        script.set_line_starts(Some(starts).filter(|_| !self.is_interrupted()));
        starts
    }

    /// The source text of what the running instruction calls or iterates over, for a message. `None` in built-in code.
    pub fn failing_expression(&mut self, role: Role) -> Option<String> {
        let frame = self.innermost_activation().filter(|frame| !frame.function.has(FunctionFlags::BUILTIN))?;
        if role == Role::Callee && is_super_call(frame) == Some(true) {
            return Some(self.describe_super_constructor(frame.closure));
        }
        let place = self.source_place(frame.function, frame.offset)?;
        let description = self.function_data(frame.function).info.as_ref()?.description.clone();
        let (text, options) = (self.flatten(place.script.source()), self.compiler_options(false));
        compiler::render_expression(source_of(text.units()), &description, place.position, role, &options)
    }

    /// An arrow function or an `eval` that calls `super` does not tell which class it is in.
    fn describe_super_constructor(&mut self, caller: Value) -> String {
        let Some(class) = caller.cast::<Closure>().filter(|class| class.shared().has(FunctionFlags::DERIVED)) else {
            return "Super constructor".to_owned();
        };
        let name_or = |name: JsString, default: &str| {
            if name.length() > 0 { name.to_string() } else { default.to_owned() }
        };
        let parent = class.direct_prototype().map(|parent| match parent.value().cast::<Closure>() {
            Some(function) => name_or(function.shared().name(), "null"),
            None => self.describe(parent.value()),
        });
        let name = name_or(class.shared().name(), "anonymous class");
        format!("Super constructor {} of {name}", parent.as_deref().unwrap_or("null"))
    }
}

/// Whether the running instruction constructs what `GetSuperBase` gave. A default constructor has no text to ask.
fn is_super_call(frame: StackFrame) -> Option<bool> {
    let code = frame.function.bytecode()?.code();
    let so_far = Decoded::all(code.bytes()).take_while(|decoded| decoded.start <= frame.offset);
    let so_far: Vec<_> = so_far.map(|decoded| decoded.instruction).collect();
    let (Instruction::Construct { callee, .. } | Instruction::ConstructWithArray { callee, .. }) = *so_far.last()?
    else {
        return None;
    };
    let writes_callee = |instruction: &Instruction| {
        let mut writes = false;
        instruction.for_each_register(|register, is_written| writes |= is_written && register == callee);
        writes
    };
    let before_store = so_far.iter().rposition(writes_callee)?.checked_sub(1)?;
    Some(matches!(so_far[before_store], Instruction::GetSuperBase))
}
