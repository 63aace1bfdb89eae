//! The shapes that each property access meets, as its cache misses tell.

use cutaway_layout::feedback::SiteRef;
use cutaway_layout::*;

use super::{ChangeId, Place, Recorder, ShapeId};
use crate::{Key, Vm};

#[derive(Default)]
pub struct AccessRecord {
    /// The property, or `None` for an element.
    pub name: Option<String>,
    pub has_many_names: bool,
    pub shapes: Vec<ShapeId>,
    /// Its cache has had more shapes than it can hold.
    pub has_overflowed: bool,
    /// Its runs before a second layout came.
    pub runs_with_one_shape: u64,
    /// The changes that its objects had been through, each with its runs before the first such object came.
    pub changes: Vec<(ChangeId, u64)>,
}

impl AccessRecord {
    /// Later shapes are not listed.
    pub const MAX_SHAPES: usize = 64;
}

impl Recorder {
    /// `None` for a site of a built-in function.
    fn place_of_site(&mut self, vm: &Vm, site: SiteRef) -> Option<Place> {
        if let Some(&known) = self.site_places.get(&site) {
            return known;
        }
        let place = vm.innermost_activation().and_then(|call| self.place_of_call(vm, call));
        self.site_places.insert(site, place);
        place
    }

    pub fn miss(&mut self, vm: &Vm, site: SiteRef, target: Value, shape: Shape, key: Key) -> Option<()> {
        if !vm.options.explain {
            return None;
        }
        let place = if site.is_cold() { None } else { self.place_of_site(vm, site) };
        self.use_of_changed(vm, target, place);
        let (place, name) = (place?, if let Key::Name(name) = key { Some(name) } else { None });
        let first_name = *self.site_names.entry(site).or_insert(name.map(|name| name.word()));
        if first_name != name.map(|name| name.word()) {
            self.recording.accesses.entry(place).or_default().has_many_names = true;
            return None;
        }
        let (shape, runs) = (self.shape(shape), self.recording.runs(place));
        let (shapes, access) = (&self.recording.shapes, self.recording.accesses.entry(place).or_default());
        if access.shapes.len() < AccessRecord::MAX_SHAPES && !access.shapes.contains(&shape) {
            let base = |shape: &ShapeId| shapes[shape.0 as usize].base;
            if access.shapes.is_empty() {
                access.name = name.map(|name| name.to_string());
            } else if access.shapes.iter().all(|known| base(known) != base(&shape)) {
                self.counted.insert(place);
                if access.runs_with_one_shape == 0 {
                    access.runs_with_one_shape = runs;
                }
            }
            access.shapes.push(shape);
        }
        Some(())
    }

    pub fn overflow(&mut self, site: SiteRef) -> Option<()> {
        self.recording.accesses.get_mut(&(*self.site_places.get(&site)?)?)?.has_overflowed = true;
        Some(())
    }

    /// The address of the count of an instruction's runs. Optimized code counts only where there is trouble.
    pub fn counter(&mut self, vm: &Vm, function: SharedFunction, offset: u32) -> Option<usize> {
        self.place(vm, function, offset).filter(|place| self.counted.contains(place))?;
        Some(self.counters(vm, function)? + offset as usize * 8)
    }

    /// The address of a function's counts, by bytecode offset.
    pub fn counters(&mut self, vm: &Vm, function: SharedFunction) -> Option<usize> {
        let function = self.function(vm, function).filter(|_| vm.options.explain)?;
        Some(self.recording[function].runs.as_ptr().expose_provenance())
    }

    /// The interpreter is about to run an instruction.
    pub fn count(&mut self, vm: &Vm, function: SharedFunction, offset: usize) -> Option<()> {
        let function = self.function(vm, function)?;
        self.recording[function].runs.get(offset)?.update(|runs| runs + 1);
        Some(())
    }
}
