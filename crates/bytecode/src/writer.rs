//! Turns instructions and labels into bytes, choosing the smallest scale for each.

use crate::*;

/// A place in the code.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Label(u32);

impl From<Label> for Offset {
    fn from(label: Label) -> Offset {
        Offset(label.0 as i32)
    }
}

/// A point in the stream: the bytes of other instructions before it, and the number of jumps before it.
#[derive(Clone, Copy, Default)]
struct Mark {
    bytes: u32,
    jumps: u32,
}

impl Mark {
    /// `jump_bytes` is the running total of the jumps' sizes.
    fn offset(self, jump_bytes: &[u32]) -> u32 {
        self.bytes + jump_bytes[self.jumps as usize]
    }
}

/// Jumps stay out of the byte stream until their distances, and so their sizes, are known.
struct PendingJump {
    at: u32,
    instruction: Instruction,
    size: u32,
}

/// Collects one function's code. Instructions that nothing can reach are dropped.
#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    jumps: Vec<PendingJump>,
    /// Each with whether a jump, switch or handler names it.
    labels: Vec<(Mark, bool)>,
    constants: Vec<Constant>,
    /// Of each switch: its first constant, its end and its targets.
    tables: Vec<(Const, Mark, Vec<Label>)>,
    /// The start, the end and the target of each.
    handlers: Vec<[Label; 3]>,
    /// Each with whether a statement starts there.
    positions: Vec<(Mark, u32, bool)>,
    next_position: Option<(u32, bool)>,
    site_count: u32,
    unreachable: bool,
}

impl Writer {
    pub fn memory_used(&self) -> usize {
        let Writer { bytes, jumps, labels, constants, positions, .. } = self;
        bytes.len()
            + size_of_val(&**jumps)
            + size_of_val(&**labels)
            + size_of_val(&**constants)
            + size_of_val(&**positions)
    }

    pub fn label(&mut self) -> Label {
        self.labels.push((Mark::default(), false));
        Label(self.labels.len() as u32 - 1)
    }

    /// Code after a label is reachable if the code before it was, or a jump, switch or handler has named the label.
    pub fn bind(&mut self, label: Label) {
        let mark = self.mark();
        let (place, used) = &mut self.labels[label.0 as usize];
        *place = mark;
        self.unreachable &= !*used;
    }

    pub fn is_reachable(&self) -> bool {
        !self.unreachable
    }

    /// Adds an entry to the constant pool, without looking for an equal one.
    pub fn constant(&mut self, constant: Constant) -> Const {
        self.constants.push(constant);
        Const(self.constants.len() as u32 - 1)
    }

    /// Takes `count` consecutive feedback sites.
    pub fn sites(&mut self, count: u32) -> Site {
        self.site_count += count;
        Site(self.site_count - count)
    }

    /// Gives the next instruction a source position.
    pub fn position(&mut self, position: u32, is_statement: bool) {
        let is_statement = is_statement || self.next_position.is_some_and(|next| next.1);
        self.next_position = Some((position, is_statement));
    }

    /// Sends exceptions between two bound labels to `target`, which is not bound yet. Add inner handlers first.
    pub fn handler(&mut self, start: Label, end: Label, target: Label) {
        let [from, to] = [start, end].map(|label| self.labels[label.0 as usize].0);
        if (from.bytes, from.jumps) != (to.bytes, to.jumps) {
            self.labels[target.0 as usize].1 = true;
            self.handlers.push([start, end, target]);
        }
    }

    pub fn emit(&mut self, instruction: Instruction) {
        let position = self.next_position.take();
        if self.unreachable {
            return;
        }
        if let Some((position, is_statement)) = position {
            self.positions.push((self.mark(), position, is_statement));
        }
        let flow = instruction.opcode().flow();
        if matches!(flow, Flow::Jump | Flow::Branch) {
            self.labels[label_of(&instruction)].1 = true;
            self.jumps.push(PendingJump { at: self.bytes.len() as u32, instruction, size: 0 });
        } else {
            encode(&instruction, Scale::Single, &mut self.bytes);
        }
        self.unreachable = !flow.falls_through();
    }

    /// Emits a `SwitchOnSmi` whose cases are `first`, `first + 1` and so on.
    pub fn switch(&mut self, first: i32, targets: Vec<Label>) {
        if self.unreachable {
            return;
        }
        let table = Const(self.constants.len() as u32);
        for target in &targets {
            self.constants.push(Constant::Jump(Offset(0)));
            self.labels[target.0 as usize].1 = true;
        }
        self.emit(Instruction::SwitchOnSmi { table, count: Count(targets.len() as u32), first: Imm(first) });
        self.tables.push((table, self.mark(), targets));
    }

    /// Gives the offsets of labels, once all the code has been written.
    pub fn offsets(&mut self) -> impl Fn(Label) -> u32 {
        let (jump_bytes, labels) = (self.size_jumps(), &self.labels);
        move |label| labels[label.0 as usize].0.offset(&jump_bytes)
    }

    pub fn finish(mut self, parameter_count: u32, register_count: u32, new_target: Option<Reg>) -> Bytecode {
        let jump_bytes = self.size_jumps();
        let offset = |mark: Mark| mark.offset(&jump_bytes);
        let place = |label: Label| offset(self.labels[label.0 as usize].0);

        let mut code = Vec::with_capacity(offset(self.mark()) as usize);
        let mut copied = 0;
        for (index, jump) in self.jumps.iter().enumerate() {
            code.extend_from_slice(&self.bytes[copied..jump.at as usize]);
            copied = jump.at as usize;
            let resolved = self.resolve(index, &jump_bytes);
            let scale = Scale::ALL.into_iter().find(|&scale| encoded_size(&resolved, scale) == jump.size);
            encode(&resolved, scale.unwrap_or(Scale::Single), &mut code);
        }
        code.extend_from_slice(&self.bytes[copied..]);

        for (table, end, targets) in &self.tables {
            for (entry, &target) in self.constants[table.0 as usize..].iter_mut().zip(targets) {
                *entry = Constant::Jump(Offset(place(target) as i32 - offset(*end) as i32));
            }
        }
        let handler = |labels: &[Label; 3]| {
            let [start, end, target] = labels.map(place);
            Handler { start, end, target }
        };
        let mut handlers: Vec<Handler> = self.handlers.iter().map(handler).collect();
        handlers.sort_by_key(|handler| handler.end);
        Bytecode {
            code,
            handlers,
            positions: PositionTable::new(self.positions.iter().map(|entry| (offset(entry.0), entry.1, entry.2))),
            constants: self.constants,
            parameter_count,
            register_count,
            site_count: self.site_count,
            has_loop: self.jumps.iter().any(|jump| matches!(jump.instruction, Instruction::JumpLoop { .. })),
            new_target,
        }
    }

    fn mark(&self) -> Mark {
        Mark { bytes: self.bytes.len() as u32, jumps: self.jumps.len() as u32 }
    }

    /// Grows jumps until each distance fits, and returns the running total of their sizes.
    fn size_jumps(&mut self) -> Vec<u32> {
        let mut totals = vec![0; self.jumps.len() + 1];
        loop {
            for (index, jump) in self.jumps.iter().enumerate() {
                totals[index + 1] = totals[index] + jump.size;
            }
            let mut grew = false;
            for index in 0..self.jumps.len() {
                let resolved = self.resolve(index, &totals);
                let size = encoded_size(&resolved, smallest_scale(&resolved));
                grew |= size > self.jumps[index].size;
                self.jumps[index].size = size.max(self.jumps[index].size);
            }
            if !grew {
                return totals;
            }
        }
    }

    fn resolve(&self, index: usize, jump_bytes: &[u32]) -> Instruction {
        let jump = &self.jumps[index];
        let target = self.labels[label_of(&jump.instruction)].0;
        let distance = target.offset(jump_bytes) as i32 - (jump.at + jump_bytes[index + 1]) as i32;
        match jump.instruction {
            Instruction::JumpLoop { site, .. } => Instruction::JumpLoop { target: Offset(distance), site },
            other => other.opcode().with_operands(|_| distance),
        }
    }
}

fn label_of(jump: &Instruction) -> usize {
    let mut label = 0;
    jump.for_each_operand(|kind, number| {
        if kind == OperandKind::Offset {
            label = number as usize;
        }
    });
    label
}

fn smallest_scale(instruction: &Instruction) -> Scale {
    let mut scale = Scale::Single;
    instruction.for_each_operand(|kind, number| scale = scale.max(Scale::needed(kind, number)));
    scale
}

fn encoded_size(instruction: &Instruction, scale: Scale) -> u32 {
    let mut size = 1 + u32::from(scale != Scale::Single);
    instruction.for_each_operand(|_, _| size += scale as u32);
    size
}

fn encode(instruction: &Instruction, at_least: Scale, out: &mut Vec<u8>) {
    const MAX_OPERANDS: usize = 5;
    let (mut numbers, mut count, mut scale) = ([0; MAX_OPERANDS], 0, at_least);
    instruction.for_each_operand(|kind, number| {
        scale = scale.max(Scale::needed(kind, number));
        numbers[count] = number;
        count += 1;
    });
    match scale {
        Scale::Single => {}
        Scale::Wide => out.push(Opcode::Wide as u8),
        Scale::ExtraWide => out.push(Opcode::ExtraWide as u8),
    }
    out.push(instruction.opcode() as u8);
    for number in &numbers[..count] {
        match scale {
            Scale::Single => out.push(*number as u8),
            _ => out.extend_from_slice(&number.to_le_bytes()[..scale as usize]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jumps_reach_their_labels_at_every_distance() {
        for filler in [0, 120, 124, 125, 126, 127, 128, 32_760, 32_770] {
            let mut writer = Writer::default();
            let (top, exit) = (writer.label(), writer.label());
            writer.bind(top);
            writer.emit(Instruction::LdaTrue);
            writer.emit(Instruction::JumpIfFalse { target: exit.into() });
            (0..filler).for_each(|_| writer.emit(Instruction::LdaZero));
            writer.emit(Instruction::JumpLoop { target: top.into(), site: Site(0) });
            writer.emit(Instruction::Debugger);
            writer.bind(exit);
            writer.emit(Instruction::Return);
            let bytecode = writer.finish(0, 0, None);

            let mut targets = Vec::new();
            for decoded in Decoded::all(&bytecode.code) {
                assert_ne!(decoded.instruction, Instruction::Debugger, "unreachable code is dropped");
                decoded.for_each_target(|_| Offset(0), |target| targets.push(target));
            }
            assert_eq!(targets, [bytecode.code.len() as u32 - 1, 0]);
        }
    }

    #[test]
    fn every_instruction_decodes_to_itself_at_every_scale() {
        for &opcode in &Opcode::ALL[2..] {
            for number in [1, 200, 70_000] {
                let is_enum =
                    |kind| matches!(kind, OperandKind::Runtime | OperandKind::TypeName | OperandKind::ArgumentsKind);
                let instruction = opcode.with_operands(|kind| match kind {
                    _ if is_enum(kind) => 0,
                    _ if kind.is_signed() => -number,
                    _ => number,
                });
                let mut bytes = Vec::new();
                encode(&instruction, Scale::Single, &mut bytes);
                let decoded = Decoded::at(&bytes, 0);
                assert_eq!((decoded.instruction, decoded.end as usize), (instruction, bytes.len()));
            }
        }
    }
}
