//! The insertion-ordered hash table behind dictionaries, `Map` and `Set`.

use cutaway_layout::{BigInt, Details, JsString, Name, Object, Table, Value, cage, isolate};

use crate::Vm;

/// The largest table whose offsets are still Smis.
pub const MAX_CAPACITY: u32 = 1 << 24;
const MIN_CAPACITY: u32 = 4;

/// What a table's keys are, which decides how they hash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    /// Names, or Smis that the engine chose.
    Words,
    Indices,
    /// Any values. An entry's extra word is its hash.
    Values,
}

#[derive(Clone, Copy)]
pub struct Entry {
    table: Table,
    pub(crate) offset: u32,
}

impl Entry {
    /// The entry that was added `position`th. Its key is the hole if it has been removed.
    #[inline]
    pub fn at(table: Table, position: u32) -> Entry {
        Entry { table, offset: Table::offset_of(capacity(table)) + position * Table::ENTRY_SIZE }
    }

    #[inline]
    pub fn key(self) -> Value {
        self.table.slot(self.offset + Table::ENTRY_KEY)
    }

    #[inline]
    pub fn value(self) -> Value {
        self.table.slot(self.offset + Table::ENTRY_VALUE)
    }

    #[inline]
    pub fn set_value(self, value: Value) {
        self.table.set_slot(self.offset + Table::ENTRY_VALUE, value);
    }

    #[inline]
    pub fn extra(self) -> Value {
        self.table.slot(self.offset + Table::ENTRY_EXTRA)
    }

    #[inline(always)]
    pub fn set_extra(self, extra: Value) {
        self.table.set_slot(self.offset + Table::ENTRY_EXTRA, extra);
    }

    /// In a table of indices. The key has room for 31 bits, so the last one is in the details.
    pub(crate) fn index(self) -> u32 {
        self.key().word() >> 1 | Details::from_smi(self.extra()).field_index() << 31
    }

    pub fn remove(self) {
        let table = self.table;
        table.set_slot(self.offset + Table::ENTRY_KEY, Value::HOLE);
        self.set_value(Value::HOLE);
        table.set_live(table.live() - 1);
        let mut first = table.first_live();
        while first < table.used() && Entry::at(table, first as u32).key().is_hole() {
            first += 1;
        }
        table.set_first_live(first);
    }
}

#[inline]
fn capacity(table: Table) -> u32 {
    table.mask() as u32 + 1
}

#[inline(always)]
pub fn find(table: Table, hash: u32, mut matches: impl FnMut(Entry) -> bool) -> Option<Entry> {
    let mut offset = table.get(hash & table.mask() as u32).word();
    while offset != 0 {
        if matches(Entry { table, offset }) {
            return Some(Entry { table, offset });
        }
        offset = table.slot(offset + Table::ENTRY_NEXT).word();
    }
    None
}

#[inline(always)]
pub fn find_word(table: Table, key: impl Into<Value>) -> Option<Entry> {
    let key = key.into();
    find(table, hash_seeded(key.word()), |entry| entry.key() == key)
}

pub(crate) fn find_index(table: Table, index: u32) -> Option<Entry> {
    find(table, hash_seeded(index), |entry| !entry.key().is_hole() && entry.index() == index)
}

/// The live entries in order, as they are when each is reached. Those added meanwhile are left out.
pub fn entries(table: Table) -> impl DoubleEndedIterator<Item = Entry> {
    let positions = table.first_live() as u32..table.used() as u32;
    positions.map(move |position| Entry::at(table, position)).filter(|entry| !entry.key().is_hole())
}

/// Moves a cursor to the next live entry of a collection's table, following it through resizing and clearing.
#[inline]
pub fn advance(table: &mut Table, position: &mut u32) -> Option<Entry> {
    while let Some(successor) = table.successor() {
        let passed = 0..(*position).min(table.used() as u32);
        *position = passed.filter(|&earlier| !Entry::at(*table, earlier).key().is_hole()).count() as u32;
        *table = successor;
    }
    let live = next_live(*table, *position);
    let entry = (live < table.used() as u32).then(|| Entry::at(*table, live));
    *position = if entry.is_some() { live + 1 } else { live };
    entry
}

/// The first position from `start` on that has a live entry, or else the number used.
#[inline]
pub(crate) fn next_live(table: Table, start: u32) -> u32 {
    let mut rest = start.max(table.first_live() as u32)..table.used() as u32;
    rest.find(|&position| !Entry::at(table, position).key().is_hole()).unwrap_or(table.used() as u32)
}

/// Either seed alone would leave patterns that outlast it. Names need them too, since input decides their addresses.
#[inline]
pub(crate) fn hash_seeded(word: u32) -> u32 {
    let [factor, seed] = [isolate::HASH_FACTOR, isolate::HASH_SEED].map(isolate::get::<u32>);
    Table::hash_word(word.wrapping_mul(factor) ^ seed)
}

#[inline]
fn hash_of(keys: Keys, key: Value, extra: Value) -> u32 {
    match keys {
        Keys::Words => hash_seeded(key.word()),
        Keys::Indices => hash_seeded(key.word() >> 1 | Details::from_smi(extra).field_index() << 31),
        Keys::Values => extra.word() >> 1,
    }
}

#[inline(always)]
fn link(Entry { table, offset }: Entry, hash: u32) {
    let bucket = hash & table.mask() as u32;
    table.set_slot(offset + Table::ENTRY_NEXT, table.get(bucket));
    table.set(bucket, Value::from_word(offset));
}

#[inline(always)]
fn append(table: Table, keys: Keys, key: Value, value: Value, extra: Value) {
    let entry = Entry::at(table, table.used() as u32);
    table.set_slot(entry.offset + Table::ENTRY_KEY, key);
    entry.set_value(value);
    entry.set_extra(extra);
    link(entry, hash_of(keys, key, extra));
    table.set_used(table.used() + 1);
    table.set_live(table.live() + 1);
}

/// Chains the entries again, for a table that was filled under other seeds.
pub(crate) fn hash_again(table: Table, keys: Keys) {
    cage::fill_slots(table.offset() + Table::offset_of(0), capacity(table), Value::ZERO);
    entries(table).for_each(|entry| link(entry, hash_of(keys, entry.key(), entry.extra())));
}

/// Whether adding would pass [`MAX_CAPACITY`].
pub fn is_full(table: Table) -> bool {
    table.live() as u32 >= MAX_CAPACITY
}

impl Vm {
    pub fn create_table(&mut self, expected: u32) -> Table {
        let capacity = expected.next_power_of_two().max(MIN_CAPACITY);
        let table = self.allocate_sequence::<Table>(capacity * (1 + Table::ENTRY_SIZE / 4));
        table.set_mask(capacity as i32 - 1);
        table
    }

    /// Adds a key that is not there, and gives the table, which is new if the old one was full.
    #[inline]
    #[must_use]
    pub fn table_add(&mut self, table: Table, keys: Keys, key: Value, value: Value, extra: Value) -> Table {
        let table = if table.used() as u32 == capacity(table) { self.resize_table(table, keys) } else { table };
        append(table, keys, key, value, extra);
        table
    }

    /// Call after a removal. Gives a smaller table if most of this one is empty.
    #[must_use]
    pub fn table_compacted(&mut self, table: Table, keys: Keys) -> Table {
        if capacity(table) > 16 && (table.live() as u32) < capacity(table) / 8 {
            self.resize_table(table, keys)
        } else {
            table
        }
    }

    #[cold]
    fn resize_table(&mut self, table: Table, keys: Keys) -> Table {
        let live = table.live() as u32;
        let resized = self.create_table((live + live / 2 + 1).min(MAX_CAPACITY.max(live + 1)));
        entries(table).for_each(|entry| append(resized, keys, entry.key(), entry.value(), entry.extra()));
        resized.set_identity_hash(table.identity_hash());
        match keys {
            Keys::Values => table.set_successor(Some(resized)),
            _ => resized.set_slot(Table::SUCCESSOR, table.slot(Table::SUCCESSOR)),
        }
        resized
    }

    /// A copy of a collection's table, with the same gaps.
    pub fn table_copy(&mut self, table: Table) -> Table {
        let copy = self.allocate_sequence::<Table>(table.length());
        let end = Entry::at(table, table.used() as u32).offset;
        cage::copy_slots(table.offset() + Table::MASK, copy.offset() + Table::MASK, (end - Table::MASK) / 4);
        copy
    }

    /// The empty table that takes over from a collection's, with its cursors.
    #[must_use]
    pub fn table_cleared(&mut self, table: Table) -> Table {
        let empty = self.create_table(0);
        table.set_used(0);
        table.set_successor(Some(empty));
        empty
    }

    /// A key of a `Map` or `Set` in its one form, with zero for -0, and its hash as a Smi.
    #[inline(always)]
    pub fn collection_key(&mut self, key: Value) -> (Value, Value) {
        let fold = |bits: u64| hash_seeded(hash_seeded((bits >> 32) as u32) ^ bits as u32);
        let (key, hash) = if key.is_smi() {
            (key, hash_seeded(key.word()))
        } else if let Some(string) = key.cast::<JsString>() {
            (key, self.string_hash(string))
        } else if let Some(object) = key.cast::<Object>() {
            (key, self.identity_hash(object))
        } else if let Some(number) = key.as_number() {
            match Value::smi_from_f64(number + 0.0) {
                Some(smi) => (smi, hash_seeded(smi.word())),
                None => (key, if number.is_nan() { 0 } else { fold(number.to_bits()) }),
            }
        } else if let Some(big) = key.cast::<BigInt>() {
            (key, big.digits().fold(0, |hash, digit| fold(digit ^ u64::from(hash))))
        } else {
            (key, hash_seeded(key.word()))
        };
        (key, Value::smi(hash as i32))
    }

    /// Looks up the result of [`Vm::collection_key`].
    #[inline(always)]
    pub fn collection_find(&mut self, table: Table, (key, hash): (Value, Value)) -> Option<Entry> {
        find(table, hash.word() >> 1, |entry| {
            entry.key() == key || (entry.extra() == hash && !key.is_smi() && self.same_value(entry.key(), key))
        })
    }

    /// A number of 24 bits that never changes for this object.
    #[inline]
    pub fn identity_hash(&mut self, object: Object) -> u32 {
        let known = known_identity_hash(object);
        if known != 0 {
            return known as u32;
        }
        let hash = ((self.random() * f64::from(1 << 24)) as i32).max(1);
        set_identity_hash(object, hash);
        hash as u32
    }

    pub(crate) fn dictionary_add(&mut self, table: Table, name: Name, content: Value, details: Details) -> Table {
        self.table_add(table, Keys::Words, name.value(), content, details.without_field().smi())
    }
}

/// For an object that has none yet.
#[inline]
pub(crate) fn set_identity_hash(object: Object, hash: i32) {
    match object.store() {
        store if store.is_smi() => object.set_store(Value::smi(hash)),
        store => Table::unchecked(store).set_identity_hash(hash),
    }
}

/// Zero if the object has none yet.
#[inline]
pub(crate) fn known_identity_hash(object: Object) -> i32 {
    const _: () = assert!(Table::IDENTITY_HASH == cutaway_layout::PropertyArray::IDENTITY_HASH);
    object.store().as_smi().unwrap_or_else(|| Table::unchecked(object.store()).identity_hash())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;

    const BUCKETS: u32 = 1 << 13;
    /// Keys are chosen to fall in this many of the buckets.
    const FLOODED: u32 = 64;

    type Hash = fn(&mut Vm, u32) -> u32;

    fn in_map(vm: &mut Vm, key: impl FnOnce(&mut Vm) -> Value) -> u32 {
        let key = key(vm);
        vm.collection_key(key).1.word() >> 1
    }

    fn in_new_isolate<T>(work: impl FnOnce(&mut Vm) -> T) -> T {
        Vm::new(Options::default()).unwrap().enter(|vm| vm.without_collection(work))
    }

    /// How many entries an average search looks at.
    fn steps(vm: &mut Vm, hash: Hash, keys: &[u32]) -> f64 {
        let (mut chains, mut steps) = (vec![0; BUCKETS as usize], 0);
        for &key in keys {
            let chain = &mut chains[(hash(vm, key) % BUCKETS) as usize];
            *chain += 1;
            steps += *chain;
        }
        f64::from(steps) / keys.len() as f64
    }

    #[test]
    fn keys_that_collide_in_one_isolate_are_ordinary_in_the_next() {
        let kinds: [(&str, Hash); 6] = [
            ("indices", |_, n| hash_of(Keys::Indices, Value::smi(n as i32), Value::ZERO)),
            ("addresses of names", |_, n| hash_of(Keys::Words, Value::at(n * 4), Value::ZERO)),
            ("integers", |vm, n| in_map(vm, |_| Value::smi(n as i32))),
            ("fractions", |vm, n| in_map(vm, |vm| vm.number(f64::from(n) + 0.5))),
            ("BigInts", |vm, n| in_map(vm, |vm| vm.bigint_from_i128(i128::from(n) << 70).value())),
            ("strings", |vm, n| in_map(vm, |vm| vm.string(&format!("key{n}")).value())),
        ];
        for (kind, hash) in kinds {
            let (keys, flooded) = in_new_isolate(|vm| {
                let keys: Vec<u32> =
                    (0..).filter(|&n| hash(vm, n) % BUCKETS < FLOODED).take(BUCKETS as usize).collect();
                let flooded = steps(vm, hash, &keys);
                (keys, flooded)
            });
            // Random keys take 1.5 steps. The seeds are random too, so one isolate may be unlucky.
            let mut later: Vec<f64> = (0..9).map(|_| in_new_isolate(|vm| steps(vm, hash, &keys))).collect();
            later.sort_by(f64::total_cmp);
            assert!(flooded > 60.0 && later[4] < 1.6, "{kind}: {flooded} steps, and then {later:?}");
        }
    }
}
