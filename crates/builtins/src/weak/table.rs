//! A hash table of ephemerons, with linear probing.
//!
//! A free pair's key is zero. A pair that has been removed, by a program or by the collector, has the hole as its key.
//! At least half of the pairs are free.

use cutaway_layout::*;
use cutaway_vm::table::MAX_CAPACITY;
use cutaway_vm::{Js, Vm};

use super::can_be_held_weakly;

heap_objects! {
    pub(super) struct WeakCollection: Object = WeakMap ..= WeakSet {
        pairs: Option<Ephemerons>,
        /// The pairs that are not free.
        used: i32,
    }
}

/// The slot of this key, or else of the first free key on its way.
#[inline]
fn probe(vm: &mut Vm, pairs: Ephemerons, key: Value) -> u32 {
    // A symbol never moves, so its word serves.
    let identity = key.cast().map_or(key.word(), |object| vm.identity_hash(object));
    let mut index = identity.wrapping_mul(Table::HASH_MULTIPLIER) >> (32 - pairs.length().ilog2());
    while pairs.get(index * 2) != key && pairs.get(index * 2) != Value::ZERO {
        index = (index + 1) & (pairs.length() - 1);
    }
    index * 2
}

/// The keys and values of a weak map or set, for a debugger.
pub fn entries(collection: Object) -> impl Iterator<Item = (Value, Value)> {
    collection.cast::<WeakCollection>().and_then(WeakCollection::pairs).into_iter().flat_map(live)
}

fn live(pairs: Ephemerons) -> impl Iterator<Item = (Value, Value)> {
    let all = (0..pairs.length()).map(move |index| (pairs.get(index * 2), pairs.get(index * 2 + 1)));
    all.filter(|&(key, _)| key != Value::ZERO && !key.is_hole())
}

impl WeakCollection {
    #[inline]
    fn find(self, vm: &mut Vm, key: Value) -> Option<(Ephemerons, u32)> {
        let pairs = self.pairs().filter(|_| can_be_held_weakly(key))?;
        let slot = probe(vm, pairs, key);
        (pairs.get(slot) == key).then_some((pairs, slot))
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, key: Value) -> Option<Value> {
        self.find(vm, key).map(|(pairs, slot)| pairs.get(slot + 1))
    }

    pub fn remove(self, vm: &mut Vm, key: Value) -> Option<Value> {
        let (pairs, slot) = self.find(vm, key)?;
        let value = pairs.get(slot + 1);
        pairs.set(slot, Value::HOLE);
        pairs.set(slot + 1, Value::HOLE);
        Some(value)
    }

    /// `key` can be held weakly.
    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> Js<()> {
        let pairs = match self.pairs() {
            Some(pairs) if (self.used() as u32) < pairs.length() / 2 => pairs,
            _ => self.rehash(vm)?,
        };
        self.put(vm, pairs, key, value);
        Ok(())
    }

    #[inline]
    fn put(self, vm: &mut Vm, pairs: Ephemerons, key: Value, value: Value) {
        let slot = probe(vm, pairs, key);
        self.set_used(self.used() + i32::from(pairs.get(slot) != key));
        pairs.set(slot, key);
        pairs.set(slot + 1, value);
    }

    #[cold]
    fn rehash(self, vm: &mut Vm) -> Js<Ephemerons> {
        let old = self.pairs();
        let count = old.map_or(0, |old| live(old).count() as u32);
        if count >= MAX_CAPACITY {
            return vm.range_error("Weak collection maximum size exceeded");
        }
        let capacity = (count * 3).next_power_of_two().max(8);
        vm.reserve(capacity as usize * size_of::<[Value; 2]>())?;
        let pairs = vm.allocate_sequence::<Ephemerons>(capacity);
        self.set_pairs(Some(pairs));
        self.set_used(0);
        old.into_iter().flat_map(live).for_each(|(key, value)| self.put(vm, pairs, key, value));
        Ok(pairs)
    }
}
