//! The graph as text.

use std::fmt::Write;

use cutaway_layout::Value;

use crate::graph::*;
use crate::notes::{Origin, type_text};
use crate::op::{Condition, Op, Rep, Target};

/// How the isolate writes what a graph refers to.
pub trait Names {
    fn value(&mut self, value: Value) -> String;
    /// An integer may stand for a feedback site.
    fn integer(&mut self, integer: i32) -> String;
    fn source_line(&mut self, origin: Origin) -> String;
}

impl Graph {
    fn operand(&self, id: NodeId, names: &mut dyn Names) -> String {
        match self[id].op {
            Op::Constant(value) => format!("<{}>", names.value(value)),
            Op::Int(integer) => names.integer(integer),
            Op::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Op::Address(_) => "<address>".into(),
            _ => format!("v{}", id.0),
        }
    }

    fn condition_text(&self, condition: Condition, names: &mut dyn Names) -> String {
        match condition {
            Condition::HasShape { list, .. } => {
                let shapes = self.shape_lists[list as usize].iter().map(|shape| names.value(shape.value()));
                format!("has shape {}", shapes.collect::<Vec<_>>().join(" or "))
            }
            Condition::Is { wanted, .. } => format!("is {}", type_text(wanted)),
            Condition::HasKind { first, .. } => format!("has kind {first:?}"),
            Condition::Compare(comparison) => format!("{comparison:?}"),
            _ => format!("{condition:?}"),
        }
    }

    fn op_text(&self, op: Op, names: &mut dyn Names) -> String {
        match op {
            Op::Check(condition, true) => format!("Check({})", self.condition_text(condition, names)),
            Op::Check(condition, false) => format!("CheckNot({})", self.condition_text(condition, names)),
            Op::Branch(condition) => format!("Branch({})", self.condition_text(condition, names)),
            Op::Test(condition) => format!("Test({})", self.condition_text(condition, names)),
            Op::Call { target: Target::Function(function), .. } => format!("Call({})", names.value(function.value())),
            Op::Call { target, .. } => format!("Call({target:?})"),
            Op::Store { offset, has_barrier } => {
                format!("Store({offset}{})", if has_barrier { ", barrier" } else { "" })
            }
            Op::StoreElement { kind, .. } => format!("StoreElement({kind:?})"),
            Op::Count(_) => "Count".into(),
            Op::Deoptimize(reason) => format!("Deoptimize({})", reason.text()),
            _ => format!("{op:?}"),
        }
    }

    pub(crate) fn listing(&self, names: &mut dyn Names) -> String {
        let list = |blocks: &[BlockId]| blocks.iter().map(|block| format!(" b{}", block.0)).collect::<String>();
        let (mut text, mut last_line) = (String::new(), String::new());
        for &id in &self.order {
            let block = &self[id];
            let marks = [(block.is_loop_header, " loop"), (block.is_cold, " cold"), (id != ENTRY, " <-")];
            let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
            _ = writeln!(text, "b{}{marks}{}", id.0, list(&block.predecessors));
            for &id in block.phis.iter().chain(&block.nodes) {
                let node = &self[id];
                let line = self.origin_of(id).filter(|_| !matches!(node.op, Op::Jump | Op::Phi(_)));
                if let Some(line) = line.map(|origin| names.source_line(origin)).filter(|line| *line != last_line) {
                    _ = writeln!(text, "  // {line}");
                    last_line = line;
                }
                let result = if node.rep() == Rep::None { String::new() } else { format!("v{} = ", id.0) };
                let inputs: Vec<String> = node.inputs.iter().map(|&input| self.operand(input, names)).collect();
                let mut row = format!("    {result}{} {}", self.op_text(node.op, names), inputs.join(", "));
                row.truncate(row.trim_end().len());
                if block.nodes.last() == Some(&id) && !block.successors.is_empty() {
                    row += &format!(" ->{}", list(&block.successors));
                }
                let place = node.state.map(|state| format!("  @{}", self[self[state].frame].offset));
                _ = writeln!(text, "{row}{}", place.unwrap_or_default());
            }
        }
        text
    }
}
