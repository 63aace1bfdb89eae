//! What the lower tiers record. A site is a pair of slots in a feedback vector: one weak, one strong.
//!
//! | site | weak slot | strong slot |
//! |---|---|---|
//! | named property | the shape, or a state | the handler, or the polymorphic list |
//! | keyed property, first site | the same | the same |
//! | keyed property, second site | the one name seen, or a state | [`keyed`] flags |
//! | global | the cell | |
//! | call, `new` | the closure, its shared function, or a state | the number of calls |
//! | `instanceof` | the constructor, or a state | |
//! | `in` | the shape, or a state | |
//! | test, `for-in` | | [`answers`] flags |
//! | operator | | [`operands`] flags |
//! | array literal | the last array made | its first shape |
//! | object literal | the shape | |
//! | regular expression literal | | the object to copy |

use crate::{HeapObject, Location, Representation, Shape, Validity, Value, WeakPairs, cage, heap_objects, statics};

pub const UNINITIALIZED: Value = Value::ZERO;
pub const POLYMORPHIC: Value = Value::smi(1);
pub const MEGAMORPHIC: Value = Value::smi(2);
/// What the site had seen has died.
pub const CLEARED: Value = Value::smi(3);
pub const MAX_POLYMORPHISM: u32 = 4;

/// What an operator's operands and results have been. Each is a Smi's word, to be combined by `|`.
pub mod operands {
    pub const SMI: i32 = 2;
    /// A 32-bit integer that is no Smi.
    pub const INT32: i32 = 4;
    /// Any other number.
    pub const NUMBER: i32 = 8;
    /// `undefined`, `null` or a boolean.
    pub const ODDBALL: i32 = 16;
    pub const STRING: i32 = 32;
    /// An interned string or a symbol.
    pub const NAME: i32 = 64;
    pub const OBJECT: i32 = 128;
    pub const BIG_INT: i32 = 256;
    pub const ANY: i32 = 512;
    /// The result, not an operand, was a number that is no 32-bit integer.
    pub const WIDE_RESULT: i32 = 1024;
}

/// What a test has said. For `for-in`, the question is whether the object's shape lists the keys.
pub mod answers {
    pub const YES: i32 = 2;
    pub const NO: i32 = 4;
}

/// What a keyed access has done. Each is a Smi's word, to be combined by `|`.
pub mod keyed {
    pub const ELEMENT: i32 = 2;
    /// It read a hole or past the end, or wrote past the end.
    pub const OUT_OF_BOUNDS: i32 = 4;
    pub const NAMED: i32 = 8;
    /// It did something that only the runtime can.
    pub const SLOW: i32 = 16;
}

/// A site, as its weak slot's offset plus one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct SiteRef(pub u32);

impl SiteRef {
    pub const WEAK: u32 = 0;
    pub const STRONG: u32 = 4;
    pub const SIZE: u32 = 8;
    /// For accesses with no site of their own.
    pub const COLD: SiteRef = SiteRef::new(statics::COLD_FEEDBACK, 0);

    pub const fn new(vector: Value, index: u32) -> SiteRef {
        SiteRef(vector.word() + WeakPairs::SIZE + index * Self::SIZE)
    }

    pub fn next(self) -> SiteRef {
        SiteRef(self.0 + Self::SIZE)
    }

    #[inline]
    pub fn is_cold(self) -> bool {
        self.0 < statics::END
    }

    #[inline]
    pub fn weak(self) -> Value {
        cage::load(self.0 - 1)
    }

    #[inline]
    pub fn strong(self) -> Value {
        cage::load(self.0 - 1 + Self::STRONG)
    }

    #[inline]
    pub fn set(self, weak: Value, strong: Value) {
        if !self.is_cold() {
            cage::store(self.0 - 1, weak);
            cage::store(self.0 - 1 + Self::STRONG, strong);
        }
    }

    #[inline]
    pub fn flags(self) -> i32 {
        self.strong().imm()
    }

    #[inline]
    pub fn add_flags(self, flags: i32) {
        cage::write(self.0 - 1 + Self::STRONG, self.flags() | flags);
    }

    /// The elements kind that an array literal's site has come to need. `None` if it has not run.
    #[inline]
    pub fn array_kind(self) -> Option<crate::ElementsKind> {
        let first = self.strong().cast::<Shape>()?.elements_kind();
        let last = self.weak().cast::<crate::Array>().map(|array| array.shape().elements_kind());
        Some(last.filter(|kind| kind.is_fast()).map_or(first, |last| last.union(first)))
    }

    /// Each shape that a property site has seen, with its handler.
    pub fn entries(self) -> impl Iterator<Item = (Shape, Value)> {
        let single = (!self.weak().is_smi()).then(|| (self.weak(), self.strong()));
        let list = (self.weak() == POLYMORPHIC).then(|| WeakPairs::unchecked(self.strong()).live());
        single.into_iter().chain(list.into_iter().flatten()).map(|(shape, handler)| (Shape::unchecked(shape), handler))
    }
}

heap_objects! {
    /// An access that needs more than its [`Action`]. It never moves.
    pub struct Handler: HeapObject = Handler {
        action: Value,
        validity: Validity,
        /// A constant, an accessor function, a cell, the prototype that has a field, or the shape of a field's values.
        operand: Value,
        /// The shape after a store that adds a property.
        target: Option<Shape>,
    }
}

/// What a cached access does. A handler is one of these as a Smi, or a [`Handler`] that holds one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Action {
    Field = 0,
    Constant = 2,
    /// Calls the operand.
    Accessor = 4,
    /// Calls a function from the accessor pair in a field.
    OwnAccessor = 6,
    FunctionPrototype = 8,
    Cell = 10,
    /// Asks the runtime, and leaves the cache alone.
    Slow = 12,
    /// Asks the runtime for a better handler.
    Miss = 14,
    TypedArrayLength = 16,
}

impl Action {
    pub const MASK: i32 = 30;
    pub const OUT_OF_LINE: i32 = 32;
    /// Look in the object's own dictionary first.
    pub const OWN_DICTIONARY: i32 = 64;
    pub const REPRESENTATION_SHIFT: i32 = 7;
    pub const REPRESENTATION_MASK: i32 = 3 << Self::REPRESENTATION_SHIFT;
    /// A field's offset. An in-object field that needs no check has only zeros below it.
    pub const OFFSET_SHIFT: i32 = 16;

    pub const fn representation_bits(representation: Representation) -> i32 {
        (representation as i32) << Self::REPRESENTATION_SHIFT
    }

    pub fn smi(self) -> Value {
        Value::from_word(self as u32)
    }

    pub fn at(self, location: Location, representation: Representation) -> Value {
        let place = if location.is_out_of_line() { Self::OUT_OF_LINE } else { 0 };
        let bits = self as i32 | place | Self::representation_bits(representation);
        Value::from_word(bits as u32 | location.offset() << Self::OFFSET_SHIFT)
    }
}

/// How objects of one shape get or set a property of one name. Handlers, the optimizer and tools all read this.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Access {
    /// An own data property, by the index of its descriptor.
    Field(u32),
    /// An array's or a string's length, at this offset.
    Length(u32),
    /// A prototype's property that has never changed, or `undefined` for one that is absent.
    Constant(Value),
    PrototypeField(crate::Object, Location),
    /// Calls this getter or setter.
    Accessor(Value),
    /// The field of an own property holds an accessor pair.
    OwnAccessor(Location),
    FunctionPrototype,
    /// Calls this getter, unless the array's length is plain to see.
    TypedArrayLength(Value),
    /// A property of a global object.
    Cell(crate::Cell),
    /// Adds the last property of this shape.
    Transition(Shape),
    /// A store that a dictionary can take only if it has the property already.
    Existing,
    Slow,
}

#[derive(Clone, Copy, Debug)]
pub struct Lookup {
    /// For a dictionary, what happens if it does not have the property itself.
    pub access: Access,
    pub validity: Validity,
}
