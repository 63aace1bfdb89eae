//! What may be guessed at the current instruction, and what the code then depends on.

use super::*;

impl Builder<'_> {
    pub(super) fn site(&self, site: Site) -> SiteRef {
        SiteRef::new(self.unit.function.feedback(), site.0)
    }

    /// A site as an argument of a stub.
    pub(super) fn site_argument(&mut self, site: Site) -> NodeId {
        self.int_constant(self.site(site).0 as i32)
    }

    pub(super) fn failures(&self) -> u32 {
        self.isolate.failures(self.unit.function, self.unit.current().start)
    }

    /// Whether this instruction may guess what no feedback tells.
    pub(super) fn may_guess(&self) -> bool {
        self.request.trusts_feedback && self.failures() == 0
    }

    /// Whether this instruction's feedback is worth following.
    pub(super) fn may_speculate(&self) -> bool {
        self.failures() < 2
    }

    /// Ends the path at an instruction that has never run, unless it is to get generic code.
    pub(super) fn require_feedback(&mut self, has_run: bool) -> Option<()> {
        if has_run || !self.may_guess() { Some(()) } else { self.deoptimize(Reason::NeverRan) }
    }

    /// The same, for an instruction that may need no feedback, since enough is known of its operands.
    pub(super) fn require_feedback_unless(&mut self, is_known: bool, has_run: bool) -> Option<()> {
        self.require_feedback(has_run || (is_known && self.request.is_thorough))
    }

    pub(super) fn depend(&mut self, dependency: Dependency) {
        match dependency {
            Dependency::Chain(statics::ALWAYS_VALID) => return,
            Dependency::Stable(shape) | Dependency::Field(shape) => shape.add_flags(ShapeFlags::OBSERVED),
            _ => {}
        }
        self.dependencies.insert(dependency);
    }

    /// Relies on a protector, if it holds.
    pub(super) fn protector(&mut self, protector: Protector) -> bool {
        let is_intact = isolate::get::<u8>(isolate::protector(protector)) == 0;
        if is_intact {
            self.depend(Dependency::Protector(protector));
        }
        is_intact
    }

    /// What a register holds in the frame that asked for on-stack replacement: a guess at what it will hold later.
    pub(super) fn running_value(&self, node: NodeId) -> Option<Value> {
        match self.graph[node].op {
            Op::FrameSlot(offset) if self.request.loop_header.is_some() => Some(self.isolate.running_value(offset)),
            _ => None,
        }
    }
}
