//! Cells: the variables of the global scope and of modules.

use std::sync::Arc;

use cutaway_layout::*;

use crate::object::Place;
use crate::table::{self, Entry};
use crate::{Js, Vm};

type MakeGlobal = Arc<dyn Fn(&mut Vm) -> Object + Send + Sync>;

/// What makes each global that waits for its first look-up. Until then its cell holds its realm.
#[derive(Default)]
struct DeferredGlobals(Vec<(&'static str, MakeGlobal)>);

impl Vm {
    /// Runs `work`, which makes built-in objects and runs no JavaScript, as if it had been done before the program began:
    /// nothing is collected or traced, and it makes no difference that the program has been ended.
    pub fn building<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        let (trace_maps, termination) = (std::mem::take(&mut self.options.trace_maps), self.termination.take());
        let built = self.without_collection(work);
        (self.options.trace_maps, self.termination) = (trace_maps, termination.or(self.termination));
        built
    }

    /// Gives the current realm a global that `make`, which must run no JavaScript, builds when it is first looked up.
    pub fn defer_global(&mut self, name: &'static str, make: impl Fn(&mut Vm) -> Object + Send + Sync + 'static) {
        let makers = &mut self.extension::<DeferredGlobals>().0;
        if makers.iter().all(|maker| maker.0 != name) {
            makers.push((name, Arc::new(make)));
        }
        let (realm, name) = (self.realm(), self.name(name));
        if table::find_word(Table::unchecked(realm.global().store()), name).is_none() {
            self.add_property(realm.global(), name, realm, Attributes::HIDDEN);
        }
    }

    /// Where a property of the global object is. Every look-up passes here, so nothing sees a deferred global's cell.
    #[inline(never)]
    pub(crate) fn global_place(&mut self, name: Name, entry: Entry) -> Place {
        let cell = Cell::unchecked(entry.value());
        if let Some(realm) = cell.content().cast::<Realm>() {
            let name = name.to_string();
            let maker = self.extension::<DeferredGlobals>().0.iter().find(|maker| maker.0 == name).cloned();
            // The caller holds `entry`, which a collection could move.
            let made = maker.map(|(_, make)| self.building(|vm| vm.in_realm(realm, &*make)));
            cell.set_content(made.map_or(Value::UNDEFINED, Object::value));
        }
        Place::Cell(entry)
    }

    /// `content` may be the hole.
    pub fn create_cell(&mut self, content: Value) -> Cell {
        let cell: Cell = self.allocate_fixed(Kind::Cell, 0);
        cell.set_content(content);
        cell.set_state(if content.is_hole() || content.is_undefined() { Cell::UNSET } else { Cell::CONSTANT });
        cell
    }

    pub fn store_cell(&mut self, cell: Cell, value: Value) {
        let state = match cell.state() {
            state if cell.content() == value => state,
            Cell::UNSET if value.is_undefined() => Cell::UNSET,
            Cell::UNSET => Cell::CONSTANT,
            Cell::CONSTANT | Cell::ALWAYS_SMI if value.is_smi() && cell.content().is_smi() => Cell::ALWAYS_SMI,
            _ => Cell::MUTABLE,
        };
        cell.set_content(value);
        if state != cell.state() {
            cell.set_state(state);
            self.invalidate(Dependency::Cell(cell));
        }
    }

    /// Makes every cache that has this cell miss.
    pub(crate) fn retire_cell(&mut self, cell: Cell) {
        cell.set_content(Value::HOLE);
        cell.set_state(Cell::UNSET);
        self.invalidate(Dependency::Cell(cell));
    }

    pub(crate) fn replace_cell(&mut self, entry: Entry, content: Value) {
        self.retire_cell(Cell::unchecked(entry.value()));
        entry.set_value(self.create_cell(content).value());
    }

    /// The cell of a top-level `let`, `const` or `class`, and whether it is a constant.
    pub fn global_lexical(&self, name: Name) -> Option<(Cell, bool)> {
        let entry = table::find_word(self.realm().lexicals(), name)?;
        Some((Cell::unchecked(entry.value()), !Details::from_smi(entry.extra()).has(Attributes::WRITABLE)))
    }

    /// Declares an uninitialized top-level binding. It replaces any of that name, and hides the global object's.
    pub fn declare_global_lexical(&mut self, name: Name, is_constant: bool) {
        let realm = self.realm();
        if let Some(old) = table::find_word(realm.lexicals(), name) {
            self.retire_cell(Cell::unchecked(old.value()));
            old.remove();
        }
        if let Some(Place::Cell(entry)) = self.find_own(realm.global(), name).map(|own| own.place) {
            self.before_prototype_change(realm.global(), Some(name));
            self.replace_cell(entry, Cell::unchecked(entry.value()).content());
        }
        let attributes = if is_constant { Attributes::empty() } else { Attributes::WRITABLE };
        let cell = self.create_cell(Value::HOLE).value();
        realm.set_lexicals(self.dictionary_add(realm.lexicals(), name, cell, Details::new(attributes, Storage::Data)));
    }

    /// The cell of a global variable that is plain data, and whether it may be written.
    pub(crate) fn global_cell(&mut self, name: Name) -> Option<(Cell, bool)> {
        if let Some((cell, is_constant)) = self.global_lexical(name) {
            return Some((cell, !is_constant));
        }
        let own = self.find_own(self.realm().global(), name).filter(|own| own.details.storage() == Storage::Data)?;
        let Place::Cell(entry) = own.place else { return None };
        Some((Cell::unchecked(entry.value()), own.details.has(Attributes::WRITABLE)))
    }

    #[cold]
    pub fn uninitialized_binding<T>(&mut self, name: Name) -> Js<T> {
        self.reference_error(format_args!("Cannot access '{name}' before initialization"))
    }

    /// The value of a global variable. `None` if there is no such variable.
    pub fn load_global(&mut self, name: Name) -> Js<Option<Value>> {
        let global = self.realm().global();
        match self.global_cell(name) {
            Some((cell, _)) if cell.content().is_hole() => self.uninitialized_binding(name),
            Some((cell, _)) => Ok(Some(cell.content())),
            None if self.has_property(global, name)? => self.get(global, name).map(Some),
            None => Ok(None),
        }
    }

    /// `name = value` in the global scope.
    pub fn store_global(&mut self, name: Name, value: Value, is_strict: bool) -> Js<()> {
        let global = self.realm().global();
        match self.global_lexical(name) {
            Some((cell, _)) if cell.content().is_hole() => self.uninitialized_binding(name),
            Some((_, true)) => self.type_error("Assignment to constant variable."),
            Some((cell, false)) => {
                self.store_cell(cell, value);
                Ok(())
            }
            None if is_strict && !self.has_property(global, name)? => {
                self.reference_error(format_args!("{name} is not defined"))
            }
            None => self.assign(global.value(), name.into(), value, is_strict),
        }
    }
}
