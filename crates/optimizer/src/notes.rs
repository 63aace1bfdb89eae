//! What tools are told about machine code: where each part comes from, and what each guard expects.

use cutaway_layout::{FunctionFlags, Shape, SharedFunction, Value};

use crate::deopt::{Machine, Place, Reason};
use crate::graph::{Graph, NodeId, Position};
use crate::op::{Condition, Op, Rep};
use crate::types::Type;

/// An instruction of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin {
    pub function: SharedFunction,
    pub offset: u32,
}

/// Empty unless the request asks for notes.
#[derive(Default)]
pub struct Notes {
    /// Where the code for each origin starts, by rising offset.
    pub origins: Vec<(u32, Option<Origin>)>,
    pub guards: Vec<Guard>,
}

pub struct Guard {
    /// Where its code starts.
    pub offset: u32,
    /// The offset of the [`crate::Point`] where it stops if it fails.
    pub exit: u32,
    pub reason: Reason,
    pub expected: Expected,
    pub subject: Option<Subject>,
}

pub enum Expected {
    Shapes(Vec<Shape>),
    Value(Value),
    /// In words, as in "a number".
    Type(String),
    /// The reason says all.
    Unsaid,
}

/// Where a guard has the value that it tests.
#[derive(Clone, Copy)]
pub struct Subject(pub(crate) Place, pub(crate) Rep);

impl Subject {
    /// Whether the code already knew that the value is a number, and had it as a double.
    pub fn is_double(self) -> bool {
        self.1 == Rep::Float
    }

    pub fn read(self, machine: &mut dyn Machine) -> Value {
        let bits = self.0.bits(machine);
        match self.1 {
            Rep::Int => machine.number((bits as i32).into()),
            Rep::Float => machine.number(f64::from_bits(bits)),
            _ => Value::from_word(bits as u32),
        }
    }
}

pub(crate) fn type_text(mut wanted: Type) -> String {
    const NAMES: [(Type, &str); 15] = [
        (Type::NUMBER, "a number"),
        (Type::STRING, "a string"),
        (Type::OBJECT, "an object"),
        (Type::SMI, "a small integer"),
        (Type::HEAP_NUMBER, "a boxed number"),
        (Type::INTERNED, "an interned string"),
        (Type::OTHER_STRING, "a computed string"),
        (Type::CALLABLE, "a function"),
        (Type::OTHER_OBJECT, "an object that is no function"),
        (Type::SYMBOL, "a symbol"),
        (Type::BIG_INT, "a BigInt"),
        (Type::BOOLEAN, "a boolean"),
        (Type::UNDEFINED, "undefined"),
        (Type::NULL, "null"),
        (Type::HOLE, "a hole"),
    ];
    if (Type::VALUE - wanted).bits().count_ones() < 3 && !wanted.contains(Type::VALUE) {
        return format!("anything but {}", type_text(Type::VALUE - wanted));
    }
    let mut take = |group: Type| wanted.contains(group).then(|| wanted -= group).is_some();
    NAMES.iter().filter(|name| take(name.0)).map(|name| name.1).collect::<Vec<_>>().join(" or ")
}

impl Graph {
    pub(crate) fn position_of(&self, id: NodeId) -> Option<Position> {
        *self.positions.get(id.index())?
    }

    /// The instruction, and then the calls that it is inlined in.
    pub(crate) fn origins_at(&self, position: Position) -> impl Iterator<Item = Origin> {
        let callers = self.frame_chain(position.caller);
        let callers = callers.map(|frame| Origin { function: frame.function, offset: frame.offset });
        std::iter::once(position.origin).chain(callers)
    }

    /// Work inside a built-in function belongs to the call of it. This reads the heap, so it is only for notes.
    pub(crate) fn origin_of(&self, id: NodeId) -> Option<Origin> {
        let position = self.position_of(id).filter(|_| self.takes_notes)?;
        self.origins_at(position).find(|origin| !origin.function.has(FunctionFlags::BUILTIN))
    }

    /// What a guard expects of its first input.
    pub(crate) fn expectation(&self, id: NodeId) -> Expected {
        let node = &self[id];
        match node.op {
            Op::Check(Condition::HasShape { .. }, true) => {
                // An access to several shapes branches on all but the last.
                let same_origin =
                    (0..=id.0).rev().map(NodeId).take_while(|&at| self.origin_of(at) == self.origin_of(id));
                let lists = same_origin.filter_map(|at| match self[at].op.condition()? {
                    Condition::HasShape { list, .. } if self[at].inputs[0] == node.inputs[0] => Some(list as usize),
                    _ => None,
                });
                Expected::Shapes(lists.flat_map(|list| self.shape_lists[list].iter().copied()).collect())
            }
            Op::Check(Condition::Is { wanted, .. }, true) => Expected::Type(type_text(wanted)),
            Op::Check(Condition::Is { wanted, .. }, false) => {
                Expected::Type(format!("anything but {}", type_text(wanted)))
            }
            Op::Check(Condition::HasKind { first, .. }, true) => Expected::Type(format!("a {first:?}")),
            Op::Check(Condition::PlainArray, true) => Expected::Type("a plain array".into()),
            Op::Check(Condition::Compare(cutaway_masm::Cond::Eq), true) => match self[node.inputs[1]].op {
                Op::Constant(value) => Expected::Value(value),
                _ => Expected::Unsaid,
            },
            Op::NumberToFloat { .. } | Op::TruncateNumber => Expected::Type(type_text(Type::NUMBER)),
            Op::NumberToInt | Op::FloatToInt { .. } => Expected::Type("a 32-bit integer".into()),
            _ => Expected::Unsaid,
        }
    }
}
