//! The variables that are not in registers: cells, globals and the slots of contexts.

use super::memory::class_of;
use super::*;

impl Builder<'_> {
    pub(super) fn load_cell(&mut self, cell: Cell) -> NodeId {
        if cell.state() == Cell::CONSTANT || (cell.state() == Cell::UNSET && cell.content().is_undefined()) {
            self.depend(Dependency::Cell(cell));
            return self.constant(cell.content());
        }
        let kind = match cell.state() {
            Cell::UNSET => Type::VALUE | Type::HOLE,
            Cell::ALWAYS_SMI => Type::SMI,
            _ => Type::VALUE,
        };
        self.depend(Dependency::Cell(cell));
        let holder = self.constant(cell);
        self.load(holder, Cell::CONTENT, class_of(cell.word()), kind)
    }

    pub(super) fn store_cell(&mut self, cell: NodeId, value: NodeId) -> Option<NodeId> {
        let known = self.constant_value(cell).map(Cell::unchecked);
        let Some(known) = known.filter(|known| {
            known.state() == Cell::MUTABLE || (known.state() == Cell::ALWAYS_SMI && self.may_speculate())
        }) else {
            return Some(self.call_with(
                Target::Stub(Stub::StoreCell),
                &[cell, value],
                None,
                memory::EVERYTHING,
                Type::VALUE,
            ));
        };
        self.depend(Dependency::Cell(known));
        let word = if known.state() == Cell::ALWAYS_SMI { self.smi(value)? } else { value };
        self.store(cell, Cell::CONTENT, word, class_of(known.word()));
        Some(word)
    }

    /// The cell of a global variable, if the site has one that is still in use.
    fn global_cell(&mut self, site: Site) -> Option<Option<Cell>> {
        let seen = self.site(site).weak();
        self.require_feedback(seen != feedback::UNINITIALIZED)?;
        Some(seen.cast::<Cell>().filter(|cell| !cell.content().is_hole()))
    }

    pub(super) fn load_global(&mut self, name: NodeId, site: Site, is_inside_typeof: bool) -> Option<NodeId> {
        if let Some(cell) = self.global_cell(site)? {
            return Some(self.load_cell(cell));
        }
        let is_inside_typeof = self.constant(is_inside_typeof);
        Some(self.call_with(
            Target::Rust(Entry::LoadGlobalMiss),
            &[name, is_inside_typeof],
            Some(site),
            memory::EVERYTHING,
            Type::VALUE,
        ))
    }

    pub(super) fn store_global(&mut self, name: NodeId, value: NodeId, site: Site) -> Option<NodeId> {
        let Some(cell) = self.global_cell(site)? else {
            return Some(self.call_cache(Stub::StoreGlobalIc, &[name, value], site));
        };
        self.depend(Dependency::Cell(cell));
        let cell = self.constant(cell);
        self.store_cell(cell, value)
    }

    pub(super) fn context_above(&mut self, context: NodeId, depth: u32) -> NodeId {
        (0..depth).fold(context, |context, _| self.load(context, Context::PARENT, memory::NEVER, Type::INTERNAL))
    }

    pub(super) fn store_context_slot(&mut self, context: NodeId, slot: u32, value: NodeId) {
        self.store(context, Context::offset_of(slot), value, class_of(slot));
    }

    /// An immutable slot is written at most once, after it holds the hole or `undefined`.
    pub(super) fn load_context_slot(&mut self, context: NodeId, slot: u32, is_immutable: bool) -> NodeId {
        let value =
            self.constant_value(context).filter(|_| is_immutable).map(|context| Context::unchecked(context).get(slot));
        match value.filter(|value| !value.is_hole() && !value.is_undefined()) {
            Some(value) => self.constant(value),
            None => self.load(context, Context::offset_of(slot), class_of(slot), Type::all()),
        }
    }
}
