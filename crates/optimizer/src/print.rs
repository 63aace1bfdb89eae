//! The graph as text.

use std::fmt;

use cutaway_layout::{Closure, JsString, Value};

use crate::graph::*;
use crate::op::{Op, Rep};

fn describe(value: Value) -> String {
    match (value.as_number(), value.cast::<JsString>(), value.cast::<Closure>()) {
        (Some(number), ..) => format!("#{number}"),
        (_, Some(text), _) if text.length() < 40 => format!("{:?}", text.to_string()),
        (.., Some(closure)) => format!("<function {}>", closure.shared().name()),
        _ if value.is_hole() => "<hole>".into(),
        _ => value
            .cast::<cutaway_layout::Oddball>()
            .map_or_else(|| format!("<{:?}>", value.kind()), |odd| odd.text().to_string()),
    }
}

impl Graph {
    fn operand(&self, id: NodeId) -> String {
        match self[id].op {
            Op::Constant(value) => describe(value),
            Op::Int(integer) => integer.to_string(),
            Op::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Op::Address(_) => "<address>".into(),
            _ => format!("v{}", id.0),
        }
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = |blocks: &[BlockId]| blocks.iter().map(|block| format!(" b{}", block.0)).collect::<String>();
        for &id in &self.order {
            let block = &self[id];
            let marks = [(block.is_loop_header, " loop"), (block.is_cold, " cold")];
            let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
            writeln!(f, "b{}{marks} <-{}", id.0, names(&block.predecessors))?;
            for &id in block.phis.iter().chain(&block.nodes) {
                let node = &self[id];
                let result = if node.rep() == Rep::None { String::new() } else { format!("v{} = ", id.0) };
                let inputs: Vec<String> = node.inputs.iter().map(|&input| self.operand(input)).collect();
                let place =
                    node.state.map(|state| format!("  @{}", self[self[state].frame].offset)).unwrap_or_default();
                let targets = if block.nodes.last() == Some(&id) { names(&block.successors) } else { String::new() };
                writeln!(f, "    {result}{:?} {}{targets}{place}", node.op, inputs.join(", "))?;
            }
        }
        Ok(())
    }
}
