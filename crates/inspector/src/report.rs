//! The report, as its JSON has it.

use std::time::Duration;

use cutaway_vm::inside::record::*;
use serde::Serialize;

use crate::explain::{self, Profile};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize)]
#[serde(into = "&str")]
pub enum Kind {
    PropertyOrder,
    Polymorphic,
    Megamorphic,
    DictionaryObject,
    DictionaryElements,
    ElementsTransition,
    FieldRepresentation,
    Deopt,
    DeoptLoop,
}

impl Kind {
    pub const NAMES: [(Kind, &str); 9] = [
        (Kind::PropertyOrder, "property-order"),
        (Kind::Polymorphic, "polymorphic"),
        (Kind::Megamorphic, "megamorphic"),
        (Kind::DictionaryObject, "dictionary-object"),
        (Kind::DictionaryElements, "dictionary-elements"),
        (Kind::ElementsTransition, "elements-transition"),
        (Kind::FieldRepresentation, "field-representation"),
        (Kind::Deopt, "deopt"),
        (Kind::DeoptLoop, "deopt-loop"),
    ];
}

impl From<Kind> for &str {
    fn from(kind: Kind) -> &'static str {
        Kind::NAMES[kind as usize].1
    }
}

/// Lines and columns count from one.
#[derive(Serialize)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
    /// Tells apart the scripts that have one name.
    pub script: u32,
}

impl<'a> Location<'a> {
    pub(crate) fn of(recording: &'a Recording, position: Position) -> Location<'a> {
        let Position { script, line, column, .. } = position;
        Location { file: &recording[script].name, line, column, script: script.0 }
    }
}

#[derive(Serialize)]
pub struct Finding<'a> {
    pub kind: Kind,
    #[serde(flatten)]
    pub location: Location<'a>,
    pub count: u64,
    pub message: String,
    pub advice: String,
    pub milliseconds: f64,
    /// An index into the report's functions, and some into its shapes.
    pub function: u32,
    pub shapes: Vec<u32>,
    #[serde(skip)]
    pub(crate) position: Position,
}

#[derive(Serialize)]
pub(crate) struct Function<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    location: Location<'a>,
    end_line: u32,
    end_column: u32,
    /// The highest that it reached.
    tier: &'static str,
    deoptimizations: u32,
    /// In its own instructions, wherever they were inlined, and in the built-in functions that they called. Compiling and
    /// collecting are left out.
    pub milliseconds: f64,
}

#[derive(Serialize)]
struct Shape<'a> {
    id: usize,
    parent: Option<u32>,
    text: &'a str,
    property: Option<&'a str>,
    #[serde(flatten)]
    origin: Option<Location<'a>>,
}

#[derive(Serialize)]
pub struct Report<'a> {
    version: u32,
    /// The costliest first.
    pub findings: Vec<Finding<'a>>,
    pub(crate) functions: Vec<Function<'a>>,
    shapes: Vec<Shape<'a>>,
    /// Of the whole run.
    pub(crate) milliseconds: f64,
    #[serde(skip)]
    pub(crate) recording: &'a Recording,
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

pub(crate) fn tier_name(code: &CodeRecord) -> &'static str {
    if code.is_optimized { "optimized" } else { "baseline" }
}

impl<'a> Report<'a> {
    /// Whether no function ran, as when the program did not parse.
    pub fn is_empty(&self) -> bool {
        self.recording.functions.is_empty()
    }

    pub fn new(recording: &'a Recording) -> Report<'a> {
        let profile = Profile::of(recording);
        let function = |(function, &samples): (&'a FunctionRecord, &u32)| {
            let end = recording.position_in(function.script, function.span.end);
            Function {
                name: &function.name,
                location: Location::of(recording, recording.position_in(function.script, function.span.start)),
                end_line: end.line,
                end_column: end.column,
                tier: "interpreted",
                deoptimizations: 0,
                milliseconds: milliseconds(SAMPLE_INTERVAL * samples),
            }
        };
        let mut functions: Vec<Function> = recording.functions.iter().zip(&profile.by_function).map(function).collect();
        for code in &recording.code {
            let function = &mut functions[code.function.0 as usize];
            function.deoptimizations += u32::from(code.discarded_at.is_some());
            if function.tier != "optimized" {
                function.tier = tier_name(code);
            }
        }
        let shape = |(id, shape): (usize, &'a ShapeRecord)| Shape {
            id,
            parent: shape.parent.map(|parent| parent.0),
            text: &shape.text,
            property: shape.property.as_deref(),
            origin: shape.origin.map(|origin| Location::of(recording, recording.position(origin))),
        };
        Report {
            version: 1,
            findings: explain::findings(recording, &profile),
            functions,
            shapes: recording.shapes.iter().enumerate().map(shape).collect(),
            milliseconds: milliseconds(recording.duration),
            recording,
        }
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("the report is plain data")
    }
}
