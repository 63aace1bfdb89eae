//! Loops and register liveness.

use crate::{Const, Decoded, Flow, Handler, Instruction, Offset, Reg};

/// A set of registers, by [`Reg::dense_index`], and perhaps the accumulator, which is bit zero.
#[derive(Clone, Copy)]
pub struct LiveSet<'a>(&'a [u64]);

impl LiveSet<'_> {
    #[inline]
    pub fn has_accumulator(self) -> bool {
        self.0[0] & 1 != 0
    }

    #[inline]
    pub fn has(self, dense_index: usize) -> bool {
        self.0[(dense_index + 1) / 64] >> ((dense_index + 1) % 64) & 1 != 0
    }

    /// The registers that are in either set.
    #[inline]
    pub fn union(self, other: Self) -> impl Iterator<Item = usize> {
        let (mut index, mut word) = (0, (self.0[0] | other.0[0]) & !1);
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = self.0.get(index)? | other.0[index];
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(index * 64 + bit - 1)
        })
    }
}

/// A loop, by the indices of its first instruction and of its `JumpLoop`.
#[derive(Clone, Debug)]
pub struct Loop {
    pub header: usize,
    pub back_edge: usize,
    pub has_inner_loop: bool,
    /// Whether the loop changes which context is current.
    pub assigns_context: bool,
    assigned: Vec<u64>,
}

impl Loop {
    pub fn assigned(&self) -> LiveSet<'_> {
        LiveSet(&self.assigned)
    }
}

/// A function's decoded instructions, with what is live before each.
pub struct Analysis {
    pub instructions: Vec<Decoded>,
    /// By rising header; of loops with one header, the outer comes first.
    pub loops: Vec<Loop>,
    /// The most loops that lie around any one.
    pub loop_nesting: usize,
    handler_of: Vec<Option<u32>>,
    live_in: Vec<u64>,
    words: usize,
    parameter_count: u32,
}

fn set_bit(set: &mut [u64], bit: usize, value: bool) {
    set[bit / 64] = set[bit / 64] & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
}

impl Analysis {
    pub fn new(
        code: &[u8],
        handlers: &[Handler],
        parameter_count: u32,
        register_count: u32,
        table_entry: impl Fn(Const) -> Offset,
    ) -> Analysis {
        let instructions: Vec<Decoded> = Decoded::all(code).collect();
        let words = (2 + parameter_count + register_count).div_ceil(64) as usize;
        let mut analysis = Analysis {
            handler_of: vec![None; instructions.len()],
            live_in: vec![0; (instructions.len() + 1) * words],
            instructions,
            loops: Vec::new(),
            loop_nesting: 0,
            words,
            parameter_count,
        };
        for handler in handlers.iter().rev() {
            let [start, end, target] = [handler.start, handler.end, handler.target].map(|at| analysis.index_of(at));
            analysis.handler_of[start..end].fill(Some(target as u32));
        }
        analysis.find_loops();
        while analysis.propagate(&table_entry) && !analysis.loops.is_empty() {}
        analysis
    }

    /// Makes registers live everywhere, so that a debugger can read them.
    pub fn keep(&mut self, registers: impl Iterator<Item = Reg>) {
        let mut kept = vec![0; self.words];
        registers.filter_map(|reg| self.bit(reg)).for_each(|bit| set_bit(&mut kept, bit, true));
        self.live_in.iter_mut().zip(kept.iter().cycle()).for_each(|(live, kept)| *live |= kept);
    }

    /// The index of the instruction that starts at `offset`.
    pub fn index_of(&self, offset: u32) -> usize {
        self.instructions.partition_point(|decoded| decoded.start < offset)
    }

    #[inline]
    pub fn live_in(&self, index: usize) -> LiveSet<'_> {
        LiveSet(&self.live_in[index * self.words..][..self.words])
    }

    /// The index of the handler that catches what instruction `index` throws.
    #[inline]
    pub fn handler_of(&self, index: usize) -> Option<usize> {
        self.handler_of[index].map(|target| target as usize)
    }

    pub fn loop_at(&self, header: usize) -> Option<&Loop> {
        self.loops.get(self.loops.partition_point(|found| found.header < header)).filter(|found| found.header == header)
    }

    fn bit(&self, reg: Reg) -> Option<usize> {
        reg.dense_index(self.parameter_count).map(|index| index + 1)
    }

    fn find_loops(&mut self) {
        for (back_edge, decoded) in self.instructions.iter().enumerate() {
            let Instruction::JumpLoop { target, .. } = decoded.instruction else { continue };
            let header = self.index_of(decoded.target(target));
            let has_inner_loop = self.loops.last().is_some_and(|previous| previous.back_edge >= header);
            let (mut assigned, mut assigns_context) = (vec![0; self.words], false);
            for inside in &self.instructions[header..back_edge] {
                use Instruction::{PopContext, PushContext, ResumeGenerator};
                assigns_context |=
                    matches!(inside.instruction, PushContext { .. } | PopContext { .. } | ResumeGenerator { .. });
                inside.instruction.for_each_register(|reg, written| {
                    if let Some(bit) = self.bit(reg).filter(|_| written) {
                        set_bit(&mut assigned, bit, true);
                    }
                });
            }
            self.loops.push(Loop { header, back_edge, has_inner_loop, assigns_context, assigned });
        }
        self.loops.sort_by_key(|found| (found.header, usize::MAX - found.back_edge));
        let mut open_ends = Vec::new();
        for found in &self.loops {
            open_ends.truncate(open_ends.partition_point(|&end| end > found.header));
            self.loop_nesting = self.loop_nesting.max(open_ends.len());
            open_ends.push(found.back_edge);
        }
    }

    /// One backward pass. Returns whether anything changed.
    fn propagate(&mut self, table_entry: &impl Fn(Const) -> Offset) -> bool {
        let mut changed = false;
        let mut live = vec![0; self.words];
        let union = |live: &mut [u64], other: LiveSet| live.iter_mut().zip(other.0).for_each(|(a, b)| *a |= b);
        for (index, decoded) in self.instructions.iter().enumerate().rev() {
            let opcode = decoded.instruction.opcode();
            if !opcode.flow().falls_through() {
                live.fill(0);
            }
            if matches!(opcode.flow(), Flow::Jump | Flow::Branch | Flow::Switch) {
                decoded.for_each_target(table_entry, |target| union(&mut live, self.live_in(self.index_of(target))));
            }
            for pass_writes in [true, false] {
                decoded.instruction.for_each_register(|reg, written| {
                    if let Some(bit) = self.bit(reg).filter(|_| written == pass_writes) {
                        set_bit(&mut live, bit, !written);
                    }
                });
            }
            let accumulator = opcode.accumulator();
            let accumulator_is_live = accumulator.is_read() || (live[0] & 1 != 0 && !accumulator.is_written());
            if let Some(handler) = self.handler_of(index).filter(|_| opcode.flow().can_throw()) {
                union(&mut live, self.live_in(handler));
            }
            set_bit(&mut live, 0, accumulator_is_live);
            let stored = &mut self.live_in[index * self.words..][..self.words];
            if *stored != *live {
                stored.copy_from_slice(&live);
                changed = true;
            }
        }
        changed
    }
}
