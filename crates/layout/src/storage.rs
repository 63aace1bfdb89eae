//! The root of all heap objects, numbers, and the internal containers.

use crate::{Field, HeapType, Kind, Shape, Value, cage, heap_objects};

/// Any object in the cage. Its first word is its shape.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct HeapObject(Value);

impl HeapObject {
    pub const SHAPE: u32 = 0;

    #[inline(always)]
    pub const fn unchecked(value: Value) -> HeapObject {
        HeapObject(value)
    }

    #[inline(always)]
    pub const fn value(self) -> Value {
        self.0
    }

    #[inline(always)]
    pub fn set_shape(self, shape: Shape) {
        match shape.is_static() {
            true => cage::store_unrecorded(self.0.offset(), shape.value()),
            false => cage::store(self.0.offset(), shape.value()),
        }
    }

    /// The object's bytes, its tail included.
    #[inline(always)]
    pub fn size(self) -> u32 {
        self.0.shape().size_with_tail(cage::read::<u32>(self.0.offset() + 4) >> 1)
    }

    #[inline(always)]
    pub fn slot(self, offset: u32) -> Value {
        let value = cage::read_field(self.0, offset);
        cage::keep_alive(self.0);
        value
    }

    #[inline(always)]
    pub fn set_slot(self, offset: u32, value: Value) {
        cage::store_field(self.0, offset, value);
        cage::keep_alive(self.0);
    }

    #[doc(hidden)]
    pub const fn extend_raw<T: Field>(raw: (u32, u32), at: u32) -> (u32, u32) {
        if !T::IS_RAW {
            return raw;
        }
        assert!(raw.0 == raw.1 || raw.1 == at, "raw fields must be next to each other");
        (if raw.0 == raw.1 { at } else { raw.0 }, at + T::BYTES)
    }
}

impl HeapType for HeapObject {
    const KIND: Kind = Kind::WordFiller;
    const SIZE: u32 = 4;
    const RAW: (u32, u32) = (4, 4);

    #[inline(always)]
    fn has_shape(_: Shape) -> bool {
        true
    }

    #[inline(always)]
    fn unchecked(value: Value) -> Self {
        HeapObject(value)
    }
}

impl std::ops::Deref for HeapObject {
    type Target = Value;

    #[inline(always)]
    fn deref(&self) -> &Value {
        &self.0
    }
}

impl From<HeapObject> for Value {
    fn from(object: HeapObject) -> Value {
        object.0
    }
}

heap_objects! {
    /// A number that is not a Smi, or the box that a double field owns.
    pub struct HeapNumber: HeapObject = HeapNumber { number: f64 }

    /// `undefined`, `null`, `true`, `false`, and the engine's own markers.
    pub struct Oddball: HeapObject = Oddball { number: f64, text: crate::JsString }

    /// An object with a tail.
    pub struct Sequence: HeapObject = Filler ..= Descriptors { count: i32 }

    /// A sign and a magnitude in 64-bit digits, least significant first, with no leading zero digit.
    pub struct BigInt: Sequence = BigInt { is_negative: bool, padding: i32 }

    pub struct FixedArray: Sequence = FixedArray {}

    pub struct DoubleArray: Sequence = DoubleArray {}

    pub struct ByteArray: Sequence = ByteArray {}

    /// A feedback vector, a polymorphic cache or a table of transitions.
    pub struct WeakPairs: Sequence = WeakPairs {}

    /// The pairs of a weak map.
    pub struct Ephemerons: Sequence = Ephemerons {}

    /// The variables that closures capture.
    pub struct Context: Sequence = Context { parent: Value }

    /// An object's out-of-line fields.
    pub struct PropertyArray: Sequence = PropertyArray { identity_hash: i32 }

    /// A hash table that keeps insertion order: a dictionary of properties or elements, a `Map` or a `Set`.
    ///
    /// Its tail is the buckets, then entries of four slots: key, value, a Smi for its user, and the next entry in the
    /// bucket. Buckets and links hold the entry's byte offset in the table, or zero. A deleted entry's key is the hole.
    pub struct Table: Sequence = Table {
        identity_hash: i32,
        /// The number of buckets less one.
        mask: i32,
        /// Entries added, deleted ones included.
        used: i32,
        live: i32,
        /// No entry before this one is live.
        first_live: i32,
        /// The table that replaced this one, for iterators that still point here.
        successor: Option<Table>,
    }

    pub struct AccessorPair: HeapObject = AccessorPair { getter: Value, setter: Value }

    /// A global variable or a module's binding. It never moves. A cell that has been replaced holds the hole.
    pub struct Cell: HeapObject = Cell { content: Value, state: i32 }

    /// Holds while a prototype chain is unchanged. It never moves.
    pub struct Validity: HeapObject = Validity {
        is_broken: bool,
        /// No object of the chain has a named property for `for-in` to visit.
        adds_no_keys: bool,
        /// The cells of the chains that extend this one.
        extensions: Option<WeakPairs>,
    }
}

impl Cell {
    /// It has held only the hole or `undefined`.
    pub const UNSET: i32 = 0;
    pub const CONSTANT: i32 = 1;
    pub const ALWAYS_SMI: i32 = 2;
    pub const MUTABLE: i32 = 3;
}

impl Sequence {
    #[inline(always)]
    pub fn length(self) -> u32 {
        self.count() as u32
    }
}

macro_rules! readable_tails {
    ($($name:ident: $element:ty),*) => {$(
        impl $name {
            /// Lends the tail. `read` must not change the heap or allocate in it.
            #[inline(always)]
            pub fn with_tail<T>(self, read: impl FnOnce(&[$element]) -> T) -> T {
                let (start, length) = (cage::pointer(self.offset() + Self::SIZE), self.length() as usize);
                // SAFETY: the tail is aligned and has this many elements, and nothing changes or moves it meanwhile.
                read(unsafe { std::slice::from_raw_parts(start, length) })
            }
        }
    )*};
}

readable_tails!(BigInt: u64, FixedArray: Value, DoubleArray: f64, WeakPairs: [Value; 2]);

macro_rules! tagged_tails {
    ($($name:ident),*) => {$(
        impl $name {
            #[inline(always)]
            pub const fn offset_of(index: u32) -> u32 {
                Self::SIZE + index * 4
            }

            #[inline(always)]
            pub fn get(self, index: u32) -> Value {
                debug_assert!(Self::offset_of(index) < self.size());
                self.slot(Self::offset_of(index))
            }

            #[inline(always)]
            pub fn set(self, index: u32, value: impl Into<Value>) {
                debug_assert!(Self::offset_of(index) < self.size());
                self.set_slot(Self::offset_of(index), value.into());
            }

            /// Copies `count` slots from `source` at `from` to here at `to`. The two may be one object.
            #[inline]
            pub fn copy_from(self, to: u32, source: $name, from: u32, count: u32) {
                debug_assert!(Self::offset_of(to + count) <= self.size() && Self::offset_of(from + count) <= source.size());
                $crate::cage::copy_slots(source.offset() + Self::offset_of(from), self.offset() + Self::offset_of(to), count);
            }
        }
    )*};
}
pub(crate) use tagged_tails;

tagged_tails!(FixedArray, Context, PropertyArray, Table, WeakPairs, Ephemerons);

impl FixedArray {
    /// Also serves as the empty store of double elements.
    pub const EMPTY: FixedArray = FixedArray::unchecked(Value::at(112));
    pub const MAX_LENGTH: u32 = 1 << 27;

    #[inline]
    pub fn has_hole_before(self, end: u32) -> bool {
        self.with_tail(|all| crate::bytes::position(&all[..end as usize], Value::is_hole).is_some())
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (0..self.length()).map(move |index| self.get(index))
    }
}

impl PropertyArray {
    pub const fn grown_length(length: u32) -> u32 {
        length + length / 2 + 3
    }
}

impl WeakPairs {
    #[inline]
    pub fn pair(self, index: u32) -> (Value, Value) {
        (self.get(index * 2), self.get(index * 2 + 1))
    }

    #[inline]
    pub fn set_pair(self, index: u32, weak: Value, strong: Value) {
        self.set(index * 2, weak);
        self.set(index * 2 + 1, strong);
    }

    pub fn live_count(self) -> u32 {
        self.with_tail(|pairs| pairs.iter().map(|[weak, _]| weak.word() & 1).sum())
    }

    /// The pairs whose weak slot holds an object.
    #[inline]
    pub fn live(self) -> impl Iterator<Item = (Value, Value)> + Clone {
        (0..self.length()).map(move |index| self.pair(index)).filter(|pair| !pair.0.is_smi())
    }
}

impl DoubleArray {
    /// Each half of the NaN that marks a hole. A number that has it is stored as another NaN.
    pub const HOLE_HALF: u32 = 0xfff7_ffff;
    pub const HOLE_BITS: u64 = (Self::HOLE_HALF as u64) << 32 | Self::HOLE_HALF as u64;

    #[inline(always)]
    pub const fn offset_of(index: u32) -> u32 {
        Self::SIZE + index * 8
    }

    /// `None` is a hole.
    #[inline(always)]
    pub fn get(self, index: u32) -> Option<f64> {
        debug_assert!(index < self.length());
        let bits: u64 = cage::read(self.offset() + Self::offset_of(index));
        cage::keep_alive(self.value());
        (bits != Self::HOLE_BITS).then(|| f64::from_bits(bits))
    }

    #[inline(always)]
    pub fn set(self, index: u32, number: Option<f64>) {
        debug_assert!(index < self.length());
        let looks_like_hole = |number: f64| (number.to_bits() >> 32) as u32 == Self::HOLE_HALF;
        let bits = number.map_or(Self::HOLE_BITS, |n| if looks_like_hole(n) { f64::NAN } else { n }.to_bits());
        cage::write(self.offset() + Self::offset_of(index), bits);
        cage::keep_alive(self.value());
    }
}

impl BigInt {
    #[inline]
    pub fn digit(self, index: u32) -> u64 {
        debug_assert!(index < self.length());
        cage::read(self.offset() + Self::SIZE + index * 8)
    }

    /// Writes all the digits of a new one, which was made with room for just these.
    #[inline(always)]
    pub fn initialize(self, digits: &[u64]) {
        debug_assert!(digits.len() == self.length() as usize);
        // SAFETY: the tail is aligned and has this length, and nothing has read it yet.
        unsafe {
            std::ptr::copy_nonoverlapping(digits.as_ptr(), cage::pointer(self.offset() + Self::SIZE), digits.len())
        }
    }

    #[inline]
    pub fn digits(self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator {
        (0..self.length()).map(move |index| self.digit(index))
    }
}

impl ByteArray {
    /// For an array that never moves.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the tail has this many bytes, and `self` keeps the array alive.
        unsafe { std::slice::from_raw_parts(cage::pointer(self.offset() + Self::SIZE), self.length() as usize) }
    }

    pub fn copy_from_slice(self, bytes: &[u8]) {
        assert!(bytes.len() <= self.length() as usize);
        // SAFETY: the tail has room, as just checked.
        unsafe { std::ptr::copy(bytes.as_ptr(), cage::pointer(self.offset() + Self::SIZE), bytes.len()) }
    }
}

impl Table {
    pub const ENTRY_KEY: u32 = 0;
    pub const ENTRY_VALUE: u32 = 4;
    pub const ENTRY_EXTRA: u32 = 8;
    pub const ENTRY_NEXT: u32 = 12;
    pub const ENTRY_SIZE: u32 = 16;
    /// Spreads a word's bits for hashing; the hash is the middle of the 64-bit product.
    pub const HASH_MULTIPLIER: u32 = 0x4f1b_bcdd;
    pub const HASH_SHIFT: u32 = 24;
    pub const HASH_MASK: u32 = (1 << 24) - 1;

    /// The last step of a key's hash. It has no seed.
    #[inline(always)]
    pub fn hash_word(word: u32) -> u32 {
        ((u64::from(word) * u64::from(Self::HASH_MULTIPLIER)) >> Self::HASH_SHIFT) as u32 & Self::HASH_MASK
    }
}
