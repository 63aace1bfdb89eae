//! The 32-bit tagged word.

use crate::{HeapNumber, HeapType, Kind, Shape, cage, statics};

/// A 31-bit integer shifted left by one, or an offset into the cage plus one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u32);

impl Value {
    // The falsy constants come first, so that one comparison finds them all.
    pub const UNDEFINED: Value = Value::at(0);
    pub const NULL: Value = Value::at(16);
    pub const FALSE: Value = Value::at(32);
    pub const EMPTY_STRING: Value = Value::at(48);
    pub const TRUE: Value = Value::at(64);
    /// A missing element, or a binding that is not initialized. Programs never see it.
    pub const HOLE: Value = Value::at(80);
    /// Tells generated code that a call threw.
    pub const EXCEPTION: Value = Value::at(96);
    pub const NAN: Value = Value::at(128);
    pub const ZERO: Value = Value(0);

    pub const MIN_SMI: i32 = -(1 << 30);
    pub const MAX_SMI: i32 = (1 << 30) - 1;

    #[inline(always)]
    pub const fn from_word(word: u32) -> Value {
        Value(word)
    }

    #[inline(always)]
    pub const fn at(offset: u32) -> Value {
        Value(offset + 1)
    }

    /// `number` fits 31 bits.
    #[inline(always)]
    pub const fn smi(number: i32) -> Value {
        debug_assert!(number >= Value::MIN_SMI && number <= Value::MAX_SMI);
        Value((number << 1) as u32)
    }

    #[inline(always)]
    pub fn try_smi(number: impl TryInto<i32>) -> Option<Value> {
        number.try_into().ok()?.checked_mul(2).map(|word| Value(word as u32))
    }

    /// The Smi equal to `number`, if there is one. There is none for -0.
    #[inline]
    pub fn smi_from_f64(number: f64) -> Option<Value> {
        let integer = number as i32;
        (f64::from(integer).to_bits() == number.to_bits()).then(|| Value::try_smi(integer))?
    }

    #[inline(always)]
    pub const fn word(self) -> u32 {
        self.0
    }

    /// The word, as an instruction's immediate.
    #[inline(always)]
    pub const fn imm(self) -> i32 {
        self.0 as i32
    }

    /// Where a heap object starts in the cage.
    #[inline(always)]
    pub const fn offset(self) -> u32 {
        self.0.wrapping_sub(1)
    }

    #[inline(always)]
    pub const fn is_smi(self) -> bool {
        self.0 & 1 == 0
    }

    #[inline(always)]
    pub fn as_smi(self) -> Option<i32> {
        self.is_smi().then_some(self.untagged())
    }

    /// The integer of a value that is known to be a Smi.
    #[inline(always)]
    pub const fn untagged(self) -> i32 {
        self.0 as i32 >> 1
    }

    /// The shape of a heap object.
    #[inline(always)]
    pub fn shape(self) -> Shape {
        debug_assert!(!self.is_smi());
        Shape::unchecked(cage::read_field(self, 0))
    }

    /// What the value is. A Smi counts as a `HeapNumber`.
    #[inline(always)]
    pub fn kind(self) -> Kind {
        if self.is_smi() { Kind::HeapNumber } else { self.shape().kind() }
    }

    #[inline(always)]
    pub fn is<T: HeapType>(self) -> bool {
        !self.is_smi() && T::has_shape(self.shape())
    }

    #[inline(always)]
    pub fn cast<T: HeapType>(self) -> Option<T> {
        self.is::<T>().then(|| T::unchecked(self))
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        match self.as_smi() {
            Some(integer) => Some(integer.into()),
            None => self.cast::<HeapNumber>().map(HeapNumber::number),
        }
    }

    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        (self == Value::TRUE || self == Value::FALSE).then_some(self == Value::TRUE)
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.is_smi() || self.is::<HeapNumber>()
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.is::<crate::JsString>()
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.is::<crate::Object>()
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Value::UNDEFINED
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self == Value::UNDEFINED || self == Value::NULL
    }

    #[inline(always)]
    pub fn is_hole(self) -> bool {
        self == Value::HOLE
    }

    #[inline]
    pub fn is_callable(self) -> bool {
        !self.is_smi() && self.shape().has(crate::ShapeFlags::CALLABLE)
    }

    #[inline]
    pub fn is_constructor(self) -> bool {
        !self.is_smi() && self.shape().has(crate::ShapeFlags::CONSTRUCTOR)
    }

    /// The specification's ToBoolean.
    #[inline]
    pub fn is_truthy(self) -> bool {
        match self.as_number() {
            Some(number) => number != 0.0 && !number.is_nan(),
            None => self.0 > Value::EMPTY_STRING.0 && self.cast::<crate::BigInt>().is_none_or(|big| big.length() != 0),
        }
    }

    /// Whether this is a Smi or lives at the same offset in every cage.
    #[inline(always)]
    pub fn is_static(self) -> bool {
        self.is_smi() || self.0 < statics::END
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Value {
        if value { Value::TRUE } else { Value::FALSE }
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.as_smi() {
            Some(integer) => write!(f, "{integer}"),
            None => write!(f, "{:#x}", self.0),
        }
    }
}
