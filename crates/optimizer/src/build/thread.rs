//! Jump threading: paths that are about to meet stay apart while each can settle the next test by itself.
//!
//! That removes the boolean between an inlined predicate and its `if`, and the result object between `next` and its loop.

use cutaway_bytecode::Flow;

use super::*;

/// How many moves may come before the test.
const MAX_MOVES: usize = 3;

fn is_move(instruction: Instruction) -> bool {
    use Instruction::*;
    matches!(instruction, Ldar { .. } | Star { .. } | Mov { .. } | LdaTrue | LdaFalse | LdaZero | LdaSmi { .. })
}

/// The values that an instruction tells from the rest, if that is all it does with the accumulator.
fn tested_type(instruction: Instruction) -> Option<Type> {
    use Instruction::*;
    Some(match instruction {
        JumpIfNull { .. } | JumpIfNotNull { .. } | TestNull => Type::NULL,
        JumpIfUndefined { .. } | JumpIfNotUndefined { .. } | TestUndefined => Type::UNDEFINED,
        JumpIfUndefinedOrNull { .. } | TestUndetectable => Type::NULLISH,
        JumpIfNotHole { .. } => Type::HOLE,
        JumpIfJSReceiver { .. } => Type::OBJECT,
        TestTypeOf { name } => Type::named(name),
        _ => return None,
    })
}

fn callee_of(instruction: Instruction) -> Option<bytecode::Reg> {
    use Instruction::*;
    match instruction {
        CallProperty { callee, .. }
        | CallProperty0 { callee, .. }
        | CallProperty1 { callee, .. }
        | CallProperty2 { callee, .. } => Some(callee),
        _ => None,
    }
}

impl Builder<'_> {
    pub(super) fn leads_to_test(&self, index: usize) -> bool {
        let ahead = self.unit.analysis.instructions[index..].iter().map(|decoded| decoded.instruction);
        ahead.take(MAX_MOVES + 1).find(|&instruction| !is_move(instruction)).is_some_and(|instruction| {
            use Instruction::*;
            matches!(instruction.opcode().flow(), Flow::Branch | Flow::Switch | Flow::Jump)
                || (instruction == Return && self.unit.caller.is_some())
                || matches!(instruction, LogicalNot | ToBooleanLogicalNot | GetNamedProperty { .. })
                || tested_type(instruction).is_some()
        })
    }

    /// Whether the result of the current instruction goes to a register that is called after a few more moves.
    pub(super) fn is_called_next(&self) -> bool {
        let mut ahead =
            self.unit.analysis.instructions[self.unit.index + 1..].iter().map(|decoded| decoded.instruction);
        let Some(Instruction::Star { target }) = ahead.next() else { return false };
        ahead.take(MAX_MOVES).find(|&instruction| !is_move(instruction)).and_then(callee_of) == Some(target.0)
    }

    /// Gives the method for one group of a receiver's shapes its own way to the call, which is a few moves ahead.
    pub(super) fn call_apart(&mut self, method: NodeId) -> Option<NodeId> {
        let start = self.unit.index;
        self.set_accumulator(method);
        for index in start + 1.. {
            self.build_instruction(index);
            if !is_move(self.unit.current().instruction) {
                self.wait_at(index + 1);
                break;
            }
        }
        self.move_to(start);
        None
    }

    /// Whether the instruction takes no code on this path, or no more than the test that it replaces.
    fn is_free(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        let value = self.accumulator();
        match instruction {
            Jump { .. } => true,
            Return => self.unit.new_object.is_none(),
            JumpIfTrue { .. }
            | JumpIfFalse { .. }
            | JumpIfToBooleanTrue { .. }
            | JumpIfToBooleanFalse { .. }
            | LogicalNot
            | ToBooleanLogicalNot => {
                let info = self.info(value);
                let op = self.graph[value].op;
                op.is_constant() || matches!(op, Op::Test(_)) || info.is(Type::OBJECT) || info.is(Type::NULLISH)
            }
            SwitchOnSmi { .. } => self.constant_int(value).is_some(),
            GetNamedProperty { object, name, .. } => {
                let (object, name) = (self.get(object), Name::unchecked(self.unit.bytecode.get(name.0)));
                let own = self.virtual_shape(object).and_then(|shape| Some(shape.descriptor(shape.find(name)?)));
                own.is_some_and(|own| own.details.storage() == Storage::Data)
            }
            _ => tested_type(instruction).map_or(is_move(instruction), |kind| {
                let info = self.info(value);
                info.is(kind) || !info.may_be(kind)
            }),
        }
    }

    /// Takes each path that can past the instruction at `index`, and gives the others.
    pub(super) fn thread_jumps(&mut self, paths: Vec<Env>, index: usize) -> Vec<Env> {
        if paths.len() < 2 || self.unit.analysis.loop_at(index).is_some() || !self.leads_to_test(index) {
            return paths;
        }
        let instruction = self.unit.analysis.instructions[index].instruction;
        let mut staying = Vec::new();
        for path in paths {
            self.resume(Some(path));
            if self.is_free(instruction) {
                self.build_instruction(index);
                self.wait_at(index + 1);
            } else {
                staying.extend(self.take_path());
            }
        }
        staying
    }

    /// Gives `value`, which is the result of the current instruction. If a test follows, the path goes there by itself.
    pub(super) fn conclude(&mut self, value: NodeId) -> Option<NodeId> {
        if !self.leads_to_test(self.unit.index + 1) {
            return Some(value);
        }
        self.set_accumulator(value);
        self.wait_at(self.unit.index + 1);
        None
    }
}
