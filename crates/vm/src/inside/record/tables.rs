//! The scripts, functions and shapes that events refer to. Each is recorded when it is first mentioned.

use cutaway_bytecode::{Decoded, Instruction, PositionTable};
use cutaway_layout::*;

use super::{CodeRecord, Recorder, Recording};
use crate::inside::text::{class_of, shape_text, source_line};
use crate::shape::without_variant;
use crate::{StackFrame, Vm};

/// Past this many, a shape is recorded only when an event needs it, and has no origin.
const MAX_SHAPES: usize = 200_000;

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
    positions: PositionTable,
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
    pub is_dictionary: bool,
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
        let starts = &self[script].line_starts;
        let earlier = starts.partition_point(|&start| start <= index);
        let column = index - earlier.checked_sub(1).map_or(0, |line| starts[line]);
        Position { script, index, line: earlier as u32 + 1, column: column + 1 }
    }

    pub fn position(&self, place: Place) -> Position {
        let function = &self[place.function];
        self.position_in(function.script, function.positions.position_at(place.offset).unwrap_or(function.span.start))
    }

    /// As in `game.js:3`.
    pub fn file_and_line(&self, place: Place) -> String {
        let position = self.position(place);
        format!("{}:{}", self[position.script].name, position.line)
    }

    /// As in `update game.js:3`.
    pub fn name_and_place(&self, function: FunctionId) -> String {
        format!("{} {}", self[function].name, self.file_and_line(Place { function, offset: 0 }))
    }

    /// The line's number and its text.
    pub fn source_line(&self, place: Place) -> String {
        let Position { script, index, line, column } = self.position(place);
        source_line(Units::Utf16(&self[script].text), index, (line - 1, column - 1))
    }

    pub fn instruction(&self, place: Place) -> Instruction {
        Decoded::at(&self[place.function].bytecode, place.offset).instruction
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
                name: script.name().to_string(),
                text: units.units().iter().collect(),
                line_starts: crate::script::line_starts(units.units()).collect(),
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
        let script = self.script(function.script()?);
        self.recording.functions.push(FunctionRecord {
            name: vm.display_name(function),
            script,
            span: span.start..span.end,
            bytecode: code.bytes().into(),
            positions: data.positions.clone(),
        });
        self.function_ids.insert(function.word(), id);
        Some(id)
    }

    pub(super) fn place(&mut self, vm: &Vm, function: SharedFunction, offset: u32) -> Option<Place> {
        Some(Place { function: self.function(vm, function)?, offset })
    }

    /// A frame knows only some offset inside its instruction.
    pub(super) fn place_of_call(&mut self, vm: &Vm, call: StackFrame) -> Option<Place> {
        let function = self.function(vm, call.function)?;
        let running = Decoded::all(&self.recording[function].bytecode).find(|decoded| decoded.end > call.offset)?;
        Some(Place { function, offset: running.start })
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
        let (id, is_variant) =
            (ShapeId(self.recording.shapes.len() as u32), is_object && without_variant(shape) != shape);
        let adds_property = parent.is_some() && !is_variant;
        self.recording.shapes.push(ShapeRecord {
            text: shape_text(shape),
            parent,
            base: parent.filter(|_| is_variant).unwrap_or(id),
            property: adds_property.then(|| shape.descriptor(u32::from(shape.property_count()) - 1).name.to_string()),
            origin: parent.filter(|_| is_variant).and_then(|parent| self.recording[parent].origin),
            kind: shape.kind(),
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
