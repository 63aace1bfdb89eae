//! Regular expressions.

use crate::{FixedArray, HeapObject, JsString, Object, Realm, heap_objects};

heap_objects! {
    /// Its first property is `lastIndex`.
    pub struct RegExp: Object = RegExp {
        pattern: Pattern,
        /// The realm whose `compile` may change it. An instance of a subclass has none.
        legacy_realm: Option<Realm>,
    }

    /// A source text with flags, which every `RegExp` that has them shares.
    pub struct Pattern: HeapObject = Pattern {
        source: JsString,
        flag_bits: i32,
        /// The attachment that has the compiled forms.
        matcher: i32,
        /// The whole match counts as one.
        capture_count: i32,
        /// In the order of the matcher's names, if there are any.
        group_names: Option<FixedArray>,
        /// Another cached pattern with the same source.
        sibling: Option<Pattern>,
    }
}

impl RegExp {
    /// Where `lastIndex` is while the object has its first shape. The field may hold any value.
    pub const LAST_INDEX: u32 = Self::SIZE;
}
