//! The nodes at which code may stop, and the interpreter's state that each carries.

use super::*;

impl Builder<'_> {
    /// The registers that the interpreter reads after the current instruction, and those that its handler reads.
    fn live_after(&self) -> [bytecode::LiveSet<'_>; 2] {
        let Unit { analysis, index, .. } = &self.unit;
        [index + 1, analysis.handler_of(*index).unwrap_or(index + 1)].map(|next| analysis.live_in(next))
    }

    pub(super) fn capture_frame(&mut self, is_after: bool) -> FrameId {
        let (unit, values, current) = (&self.unit, &self.env.values, self.unit.current());
        let live_before = unit.analysis.live_in(unit.index);
        let mut registers = SmallVec::new();
        let [main, handler] = if is_after { self.live_after() } else { [live_before; 2] };
        for index in main.union(handler).filter(|&index| values[index] != DEAD) {
            registers.push((index as u32, values[index]));
        }
        let keeps_arguments = unit.reads_arguments_until.is_some_and(|last| unit.index <= last);
        let frame = FrameState {
            function: unit.function,
            caller: unit.caller,
            offset: current.start,
            resume_offset: if is_after { current.end } else { current.start },
            closure: unit.closure,
            receiver: if is_after { unit.receiver } else { DEAD },
            context: values[values.len() - 1],
            accumulator: if !is_after && live_before.has_accumulator() { values[values.len() - 2] } else { DEAD },
            registers,
            argument_count: unit.arguments.len() as u32,
            arguments: if keeps_arguments { unit.arguments.clone() } else { Vec::new() },
            new_object: unit.new_object,
        };
        self.graph.frames.push(frame);
        FrameId(self.graph.frames.len() as u32 - 1)
    }

    fn attach_state(&mut self, node: NodeId, frame: FrameId) -> NodeId {
        let is_same = |last: &State| last.frame == frame && Arc::ptr_eq(&last.objects, &self.env.objects);
        if !self.graph.states.last().is_some_and(is_same) {
            self.graph.states.push(State { frame, objects: self.env.objects.clone(), needs: SmallVec::new() });
        }
        self.graph[node].state = Some(StateId(self.graph.states.len() as u32 - 1));
        node
    }

    /// Gives a node the state in which the interpreter runs the current instruction again.
    pub(super) fn repeat_on_failure(&mut self, node: NodeId) -> NodeId {
        let frame = self.unit.frame_before.unwrap_or_else(|| self.capture_frame(false));
        self.unit.frame_before = Some(frame);
        self.attach_state(node, frame)
    }

    /// A call whose result is that of the current instruction. Inputs that are not tagged go as they are.
    pub(super) fn call(
        &mut self,
        target: Target,
        registers: &[NodeId],
        pushed: &[NodeId],
        writes: memory::Class,
        result: impl Into<Info>,
    ) -> NodeId {
        let mut inputs: SmallVec<[NodeId; 8]> = SmallVec::from_slice(registers);
        inputs.extend(pushed.iter().map(|&value| self.tagged(value)));
        let node = self.add(Op::Call { target, registers: registers.len() as u8 }, &inputs, result);
        let frame = self.capture_frame(true);
        self.call_count += u32::from(!self.graph[self.env.block].is_cold);
        self.clobber(writes);
        self.attach_state(node, frame)
    }

    /// The same, with only tagged values in registers and then perhaps a site.
    pub(super) fn call_with(
        &mut self,
        target: Target,
        values: &[NodeId],
        site: Option<Site>,
        writes: memory::Class,
        result: impl Into<Info>,
    ) -> NodeId {
        let mut registers: SmallVec<[NodeId; 4]> = values.iter().map(|&value| self.tagged(value)).collect();
        if let Some(site) = site {
            let site = self.site_argument(site);
            registers.insert(2, site);
        }
        self.call(target, &registers, &[], writes, result)
    }

    /// Calls an inline cache, or another stub that may run JavaScript.
    pub(super) fn call_cache(&mut self, stub: Stub, values: &[NodeId], site: Site) -> NodeId {
        self.call_with(Target::Stub(stub), values, Some(site), memory::EVERYTHING, Type::VALUE)
    }

    /// A call that keeps every register and runs no JavaScript.
    pub(super) fn call_saving(&mut self, entry: Entry, inputs: &[NodeId], result: impl Into<Info>) -> NodeId {
        let node = self.add(Op::CallSaving(entry), inputs, result);
        self.repeat_on_failure(node)
    }

    pub(super) fn end_path<T>(&mut self, op: Op, inputs: &[NodeId]) -> Option<T> {
        let node = self.effect(op, inputs);
        if matches!(op, Op::Deoptimize(_)) {
            self.repeat_on_failure(node);
        }
        if op != Op::Return {
            self.mark_cold();
        }
        self.is_alive = false;
        None
    }

    pub(super) fn deoptimize<T>(&mut self, reason: Reason) -> Option<T> {
        self.end_path(Op::Deoptimize(reason), &[])
    }
}
