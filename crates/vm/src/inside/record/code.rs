//! Machine code, with what is needed to speak of it after its function has gone.

use std::sync::Arc;
use std::time::Duration;

use cutaway_codegen::BaselineCode;
use cutaway_layout::*;
use cutaway_optimizer::{Expected, Optimized, Reason, Subject};

use super::listing::Symbols;
use super::{CodeId, FunctionId, Place, Recorder, ShapeId};
use crate::Vm;
use crate::code::Order;
use crate::inside::text::brief;

pub struct CodeRecord {
    pub function: FunctionId,
    pub is_optimized: bool,
    pub made_at: Duration,
    /// For how long making it would have held up the program. Zero for baseline code.
    pub compile_time: Duration,
    pub discarded_at: Option<Duration>,
    /// Where the code for each instruction starts, by rising offset.
    pub(super) origins: Vec<(u32, Option<Place>)>,
    /// Of what comes before the first origin, and then of each.
    pub(super) samples: Vec<u32>,
    pub(super) guards: Vec<GuardRecord>,
    /// Kept only for a listing.
    pub(super) contents: Option<(Box<[u8]>, Arc<Symbols>)>,
    /// The return address of each call that deoptimizes.
    pub(super) exits: Vec<(u32, Reason)>,
}

pub(super) struct GuardRecord {
    pub offset: u32,
    pub exit: u32,
    pub reason: Reason,
    pub expected: Option<Expectation>,
    pub subject: Option<Subject>,
}

#[derive(Clone)]
pub enum Expectation {
    Shapes(Vec<ShapeId>),
    Text(String),
}

impl CodeRecord {
    /// Prologues and slow paths have no place.
    pub fn samples_by_place(&self) -> impl Iterator<Item = (Option<Place>, u32)> {
        [None].into_iter().chain(self.origins.iter().map(|origin| origin.1)).zip(self.samples.iter().copied())
    }
}

impl Recorder {
    fn expectation(&mut self, expected: &Expected) -> Option<Expectation> {
        Some(match expected {
            Expected::Shapes(shapes) => {
                let mut ids: Vec<ShapeId> = shapes.iter().map(|&shape| self.shape(shape)).collect();
                ids.sort_unstable();
                ids.dedup();
                Expectation::Shapes(ids)
            }
            Expected::Value(value) => Expectation::Text(brief(*value)),
            Expected::Type(text) => Expectation::Text(text.clone()),
            Expected::Unsaid => return None,
        })
    }

    fn add_code(&mut self, function: FunctionId, origins: Vec<(u32, Option<Place>)>) -> CodeId {
        let (id, made_at) = (CodeId(self.recording.code.len() as u32), self.now());
        self.recording.code.push(CodeRecord {
            function,
            is_optimized: false,
            made_at,
            compile_time: Duration::ZERO,
            discarded_at: None,
            samples: vec![0; origins.len() + 1],
            origins,
            guards: Vec::new(),
            contents: None,
            exits: Vec::new(),
        });
        *self.new_code.insert(id)
    }

    pub fn baseline_code(&mut self, vm: &Vm, shared: SharedFunction, code: &BaselineCode) -> Option<()> {
        self.new_code = None;
        let function = self.function(vm, shared).filter(|_| vm.options.explain || vm.options.gdbjit)?;
        let place = |offset: u32| (offset != u32::MAX).then_some(Place { function, offset });
        let id = self.add_code(function, code.places.iter().map(|&(start, offset)| (start, place(offset))).collect());
        let pool = shared.bytecode().filter(|_| vm.options.explain_with_code)?;
        let constants = (0..pool.length()).map(|index| pool.get(index)).chain([pool.value()]);
        self.recording[id].contents = Some((code.bytes[..].into(), Arc::new(Symbols::of(vm, constants, shared))));
        Some(())
    }

    pub fn optimized_code(&mut self, vm: &Vm, order: &Order, code: &Optimized) -> Option<CodeId> {
        self.new_code = None;
        let function = self.function(vm, order.function)?;
        let origins = code.notes.origins.iter().map(|&(offset, origin)| {
            (offset, origin.and_then(|origin| self.place(vm, origin.function, origin.offset)))
        });
        let origins = origins.collect();
        let guards = code.notes.guards.iter().map(|guard| GuardRecord {
            offset: guard.offset,
            exit: guard.exit,
            reason: guard.reason,
            expected: self.expectation(&guard.expected),
            subject: guard.subject,
        });
        let (guards, id) = (guards.collect(), self.add_code(function, origins));
        let record = &mut self.recording[id];
        (record.is_optimized, record.compile_time, record.guards) = (true, self.graph_time, guards);
        if vm.options.print_opt_code || vm.options.explain_with_code {
            let symbols = Symbols::of(vm, order.terms.constants.iter().copied(), order.function);
            let exits = code.deoptimizer.points().iter().filter(|point| point.reason != Reason::Call);
            record.contents = Some((code.bytes[..].into(), Arc::new(symbols)));
            record.exits = exits.map(|point| (point.offset, point.reason)).collect();
        }
        Some(id)
    }

    /// The code that was last made has been put at an address, perhaps over some that was freed.
    pub fn installed(&mut self, address: usize, size: usize) {
        while let Some((&stale, _)) = self.code_ids.range(address..address + size).next() {
            self.code_ids.remove(&stale);
        }
        self.code_ids.insert(address, (address + size, self.new_code.take()));
    }

    /// The start of the code around an address, and its record.
    pub(super) fn code_at(&self, address: usize) -> Option<(usize, Option<CodeId>)> {
        let (&start, &(end, id)) = self.code_ids.range(..=address).next_back()?;
        (address < end).then_some((start, id))
    }

    /// The file of the code at an address, and the offsets where its lines start. Inlined code from other files has
    /// none.
    pub fn lines_at(&self, address: usize) -> Option<(String, Vec<(u32, u32)>)> {
        let (recording, code) = (&self.recording, &self.recording[self.code_at(address)?.1?]);
        let function = &recording[code.function];
        let positions = code.origins.iter().filter_map(|&(offset, place)| Some((offset, recording.position(place?))));
        let positions = [(0, recording.position_in(function.script, function.span.start))].into_iter().chain(positions);
        let lines = positions.filter(|(_, position)| position.script == function.script);
        Some((
            recording[function.script].name.clone(),
            lines.map(|(offset, position)| (offset, position.line)).collect(),
        ))
    }
}
