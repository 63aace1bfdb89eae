//! What an object cannot say of itself: whose store it is, which variables it holds, which weak maps have it as a key.

use cutaway_compiler::{Location, SavedScope};
use cutaway_layout::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Objects;

#[derive(Default)]
pub(super) struct Owners<'vm> {
    /// By node. For a store or a table, the word of its owner; for a context, one more than its index in `scopes`.
    notes: Vec<u32>,
    /// The variables' names, by slot.
    scopes: Vec<Vec<Option<&'vm [u16]>>>,
    /// The word of each global object, with that of its realm's table of `let` and `const`.
    lexicals: Vec<(u32, u32)>,
    /// By key: the words of a table of ephemerons and of the value in it.
    ephemerons: FxHashMap<u32, SmallVec<[(u32, u32); 1]>>,
    attached_bytes: FxHashMap<u32, usize>,
}

/// The store of an object's elements, if it has one.
pub(super) fn elements_of(object: Object) -> Option<Value> {
    (object.shape().elements_kind() <= ElementsKind::Dictionary).then(|| object.element_store())
}

impl<'vm> Owners<'vm> {
    pub fn find(objects: &Objects<'vm>) -> Owners<'vm> {
        let mut owners = Owners { notes: vec![0; (super::ROOT_COUNT + objects.count()) as usize], ..Owners::default() };
        let mut scope_notes = FxHashMap::default();
        for (object, _) in objects.vm.until_interrupted(objects.all()) {
            let mut claim = |store: Value| {
                if let Some(node) = objects.node_of(store).filter(|_| !store.is_static()) {
                    owners.notes[node as usize] = object.word();
                }
            };
            if let Some(owner) = object.cast::<Object>() {
                let table = object.cast::<Collection>().map(|collection| collection.table().value());
                [Some(owner.store()), elements_of(owner), table].into_iter().flatten().for_each(claim);
                if let Some(closure) = object.cast() {
                    owners.name_contexts(objects, closure, &mut scope_notes);
                }
            } else if let Some(realm) = object.cast::<Realm>() {
                claim(realm.lexicals().value());
                owners.lexicals.push((realm.global().word(), realm.lexicals().word()));
            } else if let Some(table) = object.cast::<Ephemerons>() {
                let pairs = (0..table.length()).map(|index| (table.get(index * 2), table.get(index * 2 + 1)));
                for (key, value) in pairs.filter(|(key, value)| !key.is_static() && !value.is_static()) {
                    owners.ephemerons.entry(key.word()).or_default().push((table.word(), value.word()));
                }
            }
        }
        for (_, owner, _, bytes) in objects.vm.heap.attachments.iter() {
            *owners.attached_bytes.entry(owner.word()).or_default() += bytes;
        }
        owners
    }

    /// A closure has the scopes around it in the same order as their contexts.
    fn name_contexts(&mut self, objects: &Objects<'vm>, closure: Closure, known: &mut FxHashMap<usize, u32>) {
        let function = Some(closure.shared()).filter(|function| !function.has(FunctionFlags::NATIVE));
        let info = function.and_then(|function| objects.vm.function_data(function).info.as_ref());
        let scopes =
            std::iter::successors(info.and_then(|info| info.description.outer_scope()), |scope| scope.parent());
        let contexts = std::iter::successors(closure.context().cast::<Context>(), |context| context.parent().cast());
        for (scope, context) in scopes.filter(|scope| scope.slot_count() > 0).zip(contexts) {
            let Some(node) = objects.node_of(context.value()).filter(|&node| self.notes[node as usize] == 0) else {
                return;
            };
            if scope.slot_count() != context.length() {
                return;
            }
            self.notes[node as usize] = *known.entry(std::sync::Arc::as_ptr(scope).addr()).or_insert_with(|| {
                self.scopes.push(variable_names(scope));
                self.scopes.len() as u32
            });
        }
    }

    pub fn globals(&self) -> impl Iterator<Item = Value> {
        self.lexicals.iter().map(|realm| Value::from_word(realm.0))
    }

    pub fn lexicals_of(&self, global: Object) -> Option<Value> {
        self.lexicals.iter().find(|realm| realm.0 == global.word()).map(|realm| Value::from_word(realm.1))
    }

    /// Each table that has this key, with the value there.
    pub fn ephemerons_of(&self, key: HeapObject) -> impl Iterator<Item = (Value, Value)> {
        let pairs = self.ephemerons.get(&key.word()).into_iter().flatten();
        pairs.map(|&(table, value)| (Value::from_word(table), Value::from_word(value)))
    }

    /// Those of the Rust data that it owns, such as a buffer's.
    pub fn attached_bytes(&self, object: HeapObject) -> usize {
        self.attached_bytes.get(&object.word()).copied().unwrap_or(0)
    }
}

fn variable_names(scope: &SavedScope) -> Vec<Option<&[u16]>> {
    let mut names = vec![None; scope.slot_count() as usize];
    for (name, _, location) in scope.variables() {
        if let Location::Context(slot) | Location::Cell { slot, .. } = location
            && let Some(place) = names.get_mut(slot as usize)
        {
            *place = Some(name);
        }
    }
    names
}

impl Objects<'_> {
    fn note_on(&self, object: HeapObject) -> u32 {
        self.node_of(object.value()).map_or(0, |node| self.owners.notes[node as usize])
    }

    /// The object or the realm whose store or table this is.
    pub(super) fn owner_of(&self, store: HeapObject) -> Option<Value> {
        Some(Value::from_word(self.note_on(store))).filter(|&owner| owner != Value::ZERO && !store.is::<Context>())
    }

    /// By slot. They are not known once all the closures that saw the context have died.
    pub(super) fn variables_of(&self, context: Context) -> &[Option<&[u16]>] {
        self.note_on(**context).checked_sub(1).map_or(&[], |index| &self.owners.scopes[index as usize])
    }
}
