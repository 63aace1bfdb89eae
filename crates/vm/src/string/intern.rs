//! The weak table of interned strings, and the hash of a string's characters.

use std::hash::{BuildHasher, Hasher};

use cutaway_layout::*;
use hashbrown::HashTable;

use super::{become_slice, with_str_units};
use crate::Vm;

/// All that 2,048 buckets hold, which is enough for a new realm and a short script.
const FIRST_CAPACITY: usize = 1792;

pub(crate) struct Interner {
    /// Each string with its hash field, so that growing reads no heap.
    table: HashTable<(JsString, u32)>,
    seed: foldhash::fast::RandomState,
}

fn spread(field: u32) -> u64 {
    u64::from(field >> JsString::HASH_SHIFT).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Interner {
    pub fn new() -> Interner {
        let mut interner = Interner { table: HashTable::with_capacity(FIRST_CAPACITY), seed: Default::default() };
        interner.adopt(JsString::EMPTY);
        (0..=255).for_each(|unit| interner.adopt(statics::character(unit)));
        let mut at = statics::NAMES;
        while at < names::END {
            if let Some(string) = Value::at(at).cast() {
                interner.adopt(string);
            }
            at += HeapObject::unchecked(Value::at(at)).size();
        }
        interner
    }

    /// Enters a string that is interned already: a static one, or one from a snapshot.
    pub fn adopt(&mut self, string: JsString) {
        let field = string.as_flat().map_or(0, |flat| self.hash_field(flat.units()));
        self.insert(string, field);
    }

    pub fn reserve(&mut self, count: usize) {
        self.table.reserve(count, |entry| spread(entry.1));
    }

    #[inline]
    fn find(&self, units: Units, field: u32) -> Option<Name> {
        let matches =
            |entry: &(JsString, u32)| entry.1 == field && entry.0.as_flat().is_some_and(|flat| flat.units() == units);
        self.table.find(spread(field), matches).map(|found| Name::unchecked(found.0.value()))
    }

    /// Equal texts hash alike in either encoding.
    fn hash_field(&self, units: Units) -> u32 {
        let mut hasher = self.seed.build_hasher();
        match units {
            Units::Latin1(bytes) => hasher.write(bytes),
            Units::Utf16(wide) if !units.fits_latin1() => std::hash::Hash::hash_slice(wide, &mut hasher),
            _ => crate::number::with_bytes(units, |bytes| hasher.write(bytes)),
        }
        let may_be_numeric = match units.iter().next().map(|unit| unit.min(255) as u8) {
            Some(b'0'..=b'9' | b'-') => true,
            Some(b'I' | b'N') => units == Units::Latin1(b"Infinity") || units == Units::Latin1(b"NaN"),
            _ => false,
        };
        let flags = JsString::HAS_HASH | if may_be_numeric { JsString::MAY_BE_NUMERIC } else { 0 };
        (hasher.finish() as u32) << JsString::HASH_SHIFT | flags
    }

    fn insert(&mut self, string: JsString, field: u32) {
        string.set_hash_field(field);
        self.table.insert_unique(spread(field), (string, field), |entry| spread(entry.1));
    }

    pub fn sweep(&mut self, is_live: impl Fn(Value) -> bool) {
        self.table.retain(|entry| is_live(entry.0.value()));
    }
}

impl Vm {
    #[inline]
    fn hash_field_of(&mut self, string: JsString) -> u32 {
        let string = string.known_name().map_or(string, |name| JsString::unchecked(name.value()));
        if string.hash_field() == 0 {
            let flat = self.flatten(string);
            string.set_hash_field(self.strings.hash_field(flat.units()));
        }
        string.hash_field()
    }

    #[inline]
    pub fn string_hash(&mut self, string: JsString) -> u32 {
        self.hash_field_of(string) >> JsString::HASH_SHIFT
    }

    /// Also makes `string` point at the result, so that it is found at once the next time.
    #[inline]
    pub fn intern(&mut self, string: JsString) -> Name {
        string.known_name().unwrap_or_else(|| self.intern_unknown(string))
    }

    fn intern_unknown(&mut self, string: JsString) -> Name {
        let (field, flat) = (self.hash_field_of(string), self.flatten(string));
        let interned = self.intern_hashed(flat.units(), field);
        if string.is::<Slice>() {
            become_slice(string, JsString::unchecked(interned.value()), 0);
        } else {
            string.set_shape(Shape::of(if string.is_wide() { Kind::ThinUtf16 } else { Kind::ThinLatin1 }));
            string.set_slot(JsString::HASH_FIELD, interned.value());
        }
        interned
    }

    /// To use the result as a property's name, see [`Vm::units_key`].
    pub fn intern_units(&mut self, units: Units) -> Name {
        self.intern_hashed(units, self.strings.hash_field(units))
    }

    /// `text` is not an array index.
    pub fn name(&mut self, text: &str) -> Name {
        with_str_units(text, |units| self.intern_units(units))
    }

    fn intern_hashed(&mut self, units: Units, field: u32) -> Name {
        if let Some(found) = self.strings.find(units, field) {
            return found;
        }
        let kind = if units.fits_latin1() { Kind::InternedLatin1 } else { Kind::InternedUtf16 };
        let string: JsString = self.allocate_fixed(kind, units.len() as u32);
        string.initialize(0, units);
        self.strings.insert(string, field);
        Name::unchecked(string.value())
    }
}
