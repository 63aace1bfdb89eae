//! The scripts, functions and shapes that events refer to. Each is recorded when it is first mentioned.

use std::cell::Cell as Counter;
use std::time::Duration;

use cutaway_bytecode::{Bytecode, Decoded, Instruction};
use cutaway_layout::*;

use super::{Change, CodeRecord, Recorder, Recording};
use crate::inside::text::{brief, class_of, shape_text, source_line};
use crate::shape::{last_descriptor, without_variant};
use crate::source::{line_and_column_in, line_starts};
use crate::{StackFrame, Vm};

/// Past this many, a shape is recorded only when an event needs it, and has no origin.
const MAX_SHAPES: usize = 200_000;
const SHORT_PATH: usize = 48;

macro_rules! ids {
    ($($name:ident $list:ident $item:ty;)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $name(pub u32);

        impl std::ops::Index<$name> for Recording {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$name> for Recording {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    )*};
}

ids! {
    ScriptId scripts ScriptRecord;
    FunctionId functions FunctionRecord;
    ShapeId shapes ShapeRecord;
    CodeId code CodeRecord;
    ChangeId changes Change;
}

pub struct ScriptRecord {
    pub name: String,
    pub text: Box<[u16]>,
    /// Of every line but the first.
    line_starts: Vec<u32>,
}

/// A function of the user's that has bytecode.
pub struct FunctionRecord {
    pub name: String,
    pub script: ScriptId,
    pub span: std::ops::Range<u32>,
    bytecode: Box<[u8]>,
    /// Of its instructions, once they have been needed.
    starts: Vec<u32>,
    /// Bytecode offsets, rising, with their places in the text.
    positions: Vec<(u32, u32)>,
    pub(super) kept_bytecode: Option<KeptBytecode>,
    pub first_call: Duration,
    pub interpreter_samples: u32,
    /// By bytecode offset, while explaining. Machine code adds to them, so they stay in place.
    pub(super) runs: Box<[Counter<u64>]>,
}

/// With the names of its inner functions.
pub(super) type KeptBytecode = Box<(Bytecode, Vec<String>)>;

impl FunctionRecord {
    pub fn instructions(&self) -> impl Iterator<Item = Decoded> {
        Decoded::all(&self.bytecode)
    }
}

/// A value that an event was about.
pub struct Seen {
    pub text: String,
    pub class: Class,
    pub shape: Option<ShapeId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Integer,
    /// One that no Smi can hold.
    WideInteger,
    Fraction,
    /// A number that optimized code had as a double, and guessed to be whole.
    KnownDouble,
    String,
    Nullish,
    Hole,
    EmptyArray,
    Other,
}

pub struct ShapeRecord {
    /// As in `Point {x, y}`.
    pub text: String,
    pub parent: Option<ShapeId>,
    /// The shape that differs from this at most in its elements kind and integrity.
    pub base: ShapeId,
    /// The property that it adds to its parent.
    pub property: Option<String>,
    pub origin: Option<Place>,
    pub kind: Kind,
    pub elements_kind: ElementsKind,
    pub is_dictionary: bool,
    pub is_prototype: bool,
    /// The name of its class, then those of the classes that this extends, as far as scripts have defined them.
    pub classes: Vec<String>,
}

/// An instruction of the user's code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Place {
    pub function: FunctionId,
    pub offset: u32,
}

/// Lines and columns count from one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub script: ScriptId,
    pub index: u32,
    pub line: u32,
    pub column: u32,
}

impl Recording {
    pub fn position_in(&self, script: ScriptId, index: u32) -> Position {
        let (line, column) = line_and_column_in(&self[script].line_starts, index);
        Position { script, index, line: line + 1, column: column + 1 }
    }

    pub fn position(&self, place: Place) -> Position {
        let function = &self[place.function];
        let passed = function.positions.partition_point(|entry| entry.0 <= place.offset);
        let index = passed.checked_sub(1).map_or(function.span.start, |last| function.positions[last].1);
        self.position_in(function.script, index)
    }

    /// As in `src/game.js:3`, with only the end of a long path.
    pub fn file_and_line(&self, place: Place) -> String {
        let position = self.position(place);
        let name = &self[position.script].name;
        let cut = name.rmatch_indices('/').nth(2).filter(|_| name.len() > SHORT_PATH).map_or(0, |(at, _)| at + 1);
        format!("{}:{}", &name[cut..], position.line)
    }

    /// As in `update game.js:3`.
    pub fn name_and_place(&self, function: FunctionId) -> String {
        let Position { script, line, .. } = self.position(Place { function, offset: 0 });
        format!("{} {}:{line}", self[function].name, self[script].name)
    }

    /// The line's number and its text.
    pub fn source_line(&self, place: Place) -> String {
        let Position { script, index, line, column } = self.position(place);
        source_line(Units::Utf16(&self[script].text), index, (line - 1, column - 1))
    }

    pub fn instruction(&self, place: Place) -> Instruction {
        Decoded::at(&self[place.function].bytecode, place.offset).instruction
    }

    /// See `Opcode::is_counted`. Optimized code counts only where the recorder has seen trouble.
    pub fn runs(&self, place: Place) -> u64 {
        self[place.function].runs.get(place.offset as usize).map_or(0, Counter::get)
    }

    /// A shape, then its parent, and so on.
    pub fn ancestry(&self, shape: ShapeId) -> impl Iterator<Item = ShapeId> {
        std::iter::successors(Some(shape), |&shape| self[shape].parent)
    }

    /// A shape, with the line that made it.
    pub fn shape_and_origin(&self, shape: ShapeId) -> String {
        let origin = self[shape].origin.map(|origin| format!(" (made at {})", self.file_and_line(origin)));
        format!("{}{}", self[shape].text, origin.unwrap_or_default())
    }
}

fn user_classes(shape: Shape) -> Vec<String> {
    const MAX_DEPTH: usize = 16;
    let chain = std::iter::successors(Some(shape), |shape| Some(shape.prototype().cast::<Object>()?.shape()));
    let classes = chain.take(MAX_DEPTH).filter_map(class_of);
    classes.filter(|class| !class.has(FunctionFlags::BUILTIN)).map(|class| class.name().to_string()).collect()
}

impl Recorder {
    fn script(&mut self, script: Script) -> ScriptId {
        if script.record() == 0 {
            let units = script.source().as_flat().expect("a compiled script is flat");
            self.recording.scripts.push(ScriptRecord {
                name: if script.name().length() > 0 { script.name().to_string() } else { "<eval>".into() },
                text: units.units().iter().collect(),
                line_starts: line_starts(units.units()).collect(),
            });
            script.set_record(self.recording.scripts.len() as i32);
        }
        ScriptId(script.record() as u32 - 1)
    }

    /// `None` for a built-in function.
    pub(super) fn function(&mut self, vm: &Vm, function: SharedFunction) -> Option<FunctionId> {
        if function.has(FunctionFlags::BUILTIN) {
            return None;
        }
        if let Some(&id) = self.function_ids.get(&function.word()) {
            return Some(id);
        }
        let (data, code) = (vm.function_data(function), function.bytecode()?.code());
        let (id, span) = (FunctionId(self.recording.functions.len() as u32), data.info.as_ref()?.span);
        let (script, first_call) = (self.script(function.script()?), self.now());
        self.recording.functions.push(FunctionRecord {
            name: vm.display_name(function),
            script,
            span: span.start..span.end,
            bytecode: code.bytes().into(),
            starts: Vec::new(),
            positions: data.positions.iter().map(|entry| (entry.0, entry.1)).collect(),
            kept_bytecode: self.kept_bytecode.remove(&function.word()),
            first_call,
            interpreter_samples: 0,
            runs: vec![Counter::new(0); if vm.options.explain { code.bytes().len() } else { 0 }].into(),
        });
        self.function_ids.insert(function.word(), id);
        Some(id)
    }

    pub fn keep_bytecode(&mut self, function: SharedFunction, code: &cutaway_compiler::Code) {
        let names = code.functions.iter().map(|inner| inner.info.name.to_string()).collect();
        self.kept_bytecode.insert(function.word(), Box::new((code.bytecode.clone(), names)));
    }

    pub(super) fn seen(&mut self, value: Value) -> Seen {
        let class = match value.as_number() {
            Some(number) if number.fract() != 0.0 => Class::Fraction,
            Some(number) if number.abs() > Value::MAX_SMI.into() => Class::WideInteger,
            Some(_) => Class::Integer,
            None if value.is_string() => Class::String,
            None if value.is_nullish() => Class::Nullish,
            None if value.is_hole() => Class::Hole,
            None if value.cast::<Array>().is_some_and(|array| array.length() == 0) => Class::EmptyArray,
            None => Class::Other,
        };
        Seen { text: brief(value), class, shape: value.is_object().then(|| self.shape(value.shape())) }
    }

    /// The call in the user's code that the running one is inside.
    pub(super) fn calling_place(&mut self, vm: &Vm) -> Option<Place> {
        self.place_of_call(vm, vm.activations().filter(|call| !call.function.has(FunctionFlags::BUILTIN)).nth(1)?)
    }

    pub(super) fn place(&mut self, vm: &Vm, function: SharedFunction, offset: u32) -> Option<Place> {
        Some(Place { function: self.function(vm, function)?, offset })
    }

    /// A frame knows only some offset inside its instruction.
    pub(super) fn place_of_call(&mut self, vm: &Vm, call: StackFrame) -> Option<Place> {
        let function = self.function(vm, call.function)?;
        let record = &mut self.recording[function];
        if record.starts.is_empty() {
            record.starts = record.instructions().map(|decoded| decoded.start).collect();
        }
        let passed = record.starts.partition_point(|&start| start <= call.offset);
        Some(Place { function, offset: record.starts[passed - 1] })
    }

    /// Where the user's code is.
    pub(super) fn running_place(&mut self, vm: &Vm) -> Option<Place> {
        self.place_of_call(vm, vm.user_activation()?)
    }

    pub(super) fn shape(&mut self, shape: Shape) -> ShapeId {
        if let Some(&id) = self.shape_ids.get(&shape.word()) {
            return id;
        }
        let is_object = shape.kind() >= Kind::Object;
        let parent = shape.parent().filter(|_| is_object).map(|parent| self.shape(parent));
        let id = ShapeId(self.recording.shapes.len() as u32);
        let is_variant = is_object && without_variant(shape) != shape;
        let adds_property = parent.is_some() && !is_variant;
        self.recording.shapes.push(ShapeRecord {
            text: match shape.kind() {
                Kind::Latin1 => "a string".into(),
                Kind::HeapNumber => "a number".into(),
                _ => shape_text(shape),
            },
            parent,
            base: parent.filter(|_| is_variant).unwrap_or(id),
            property: adds_property.then(|| last_descriptor(shape).name.to_string()),
            origin: parent.filter(|_| is_variant).and_then(|parent| self.recording[parent].origin),
            kind: shape.kind(),
            elements_kind: if is_object { shape.elements_kind() } else { ElementsKind::None },
            is_prototype: is_object && shape.has(ShapeFlags::PROTOTYPE),
            is_dictionary: is_object && shape.has(ShapeFlags::DICTIONARY),
            classes: if is_object { user_classes(shape) } else { Vec::new() },
        });
        self.shape_ids.insert(shape.word(), id);
        id
    }

    /// `shape` has just been made, by adding a property to its parent.
    pub fn new_shape(&mut self, vm: &Vm, parent: Shape, shape: Shape) {
        if vm.options.trace_maps {
            self.trace_new_shape(vm, parent, shape);
        }
        if self.recording.shapes.len() < MAX_SHAPES
            && let Some(origin) = self.running_place(vm)
        {
            let id = self.shape(shape);
            self.recording[id].origin = Some(origin);
        }
    }
}
