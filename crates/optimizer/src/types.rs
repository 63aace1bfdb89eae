//! What is known of a value.

use cutaway_bytecode::TypeName;
use cutaway_layout::{Kind, Shape, ShapeFlags, Value};

bitflags::bitflags! {
    /// The things that a value may be.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Type: u16 {
        const SMI = 1;
        const OTHER_STRING = 1 << 1;
        const INTERNED = 1 << 2;
        const SYMBOL = 1 << 3;
        const HEAP_NUMBER = 1 << 4;
        const BIG_INT = 1 << 5;
        const BOOLEAN = 1 << 6;
        const UNDEFINED = 1 << 7;
        const NULL = 1 << 8;
        const HOLE = 1 << 9;
        const CALLABLE = 1 << 10;
        const OTHER_OBJECT = 1 << 11;
        /// A context, a store of elements, or another object of the engine's own.
        const INTERNAL = 1 << 12;
    }
}

impl Type {
    pub const NUMBER: Type = Type::SMI.union(Type::HEAP_NUMBER);
    pub const STRING: Type = Type::OTHER_STRING.union(Type::INTERNED);
    pub const NAME: Type = Type::INTERNED.union(Type::SYMBOL);
    pub const NULLISH: Type = Type::UNDEFINED.union(Type::NULL);
    pub const ODDBALL: Type = Type::NULLISH.union(Type::BOOLEAN).union(Type::HOLE);
    pub const OBJECT: Type = Type::CALLABLE.union(Type::OTHER_OBJECT);
    /// Equal only to itself.
    pub const UNIQUE: Type = Type::OBJECT.union(Type::ODDBALL).union(Type::SYMBOL);
    /// Any value of the language.
    pub const VALUE: Type = Type::all().difference(Type::HOLE).difference(Type::INTERNAL);

    pub fn of(value: Value) -> Type {
        match value {
            Value::UNDEFINED => Type::UNDEFINED,
            Value::NULL => Type::NULL,
            Value::HOLE => Type::HOLE,
            Value::TRUE | Value::FALSE => Type::BOOLEAN,
            _ if value.is_smi() => Type::SMI,
            _ => Type::of_shape(value.shape()),
        }
    }

    pub fn of_shape(shape: Shape) -> Type {
        match shape.kind() {
            Kind::InternedLatin1 | Kind::InternedUtf16 => Type::INTERNED,
            Kind::Symbol => Type::SYMBOL,
            Kind::HeapNumber => Type::HEAP_NUMBER,
            Kind::BigInt => Type::BIG_INT,
            Kind::Oddball => Type::ODDBALL,
            kind if kind < Kind::Symbol => Type::OTHER_STRING,
            kind if kind < Kind::Object => Type::INTERNAL,
            _ if shape.has(ShapeFlags::CALLABLE) => Type::CALLABLE,
            _ => Type::OTHER_OBJECT,
        }
    }

    /// The values for which `typeof` gives `name`.
    pub fn named(name: TypeName) -> Type {
        match name {
            TypeName::Number => Type::NUMBER,
            TypeName::String => Type::STRING,
            TypeName::Symbol => Type::SYMBOL,
            TypeName::Boolean => Type::BOOLEAN,
            TypeName::BigInt => Type::BIG_INT,
            TypeName::Undefined => Type::UNDEFINED,
            TypeName::Function => Type::CALLABLE,
            TypeName::Object => Type::OTHER_OBJECT | Type::NULL,
        }
    }
}

/// The integers from `min` to `max`. It never has -0.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Range {
    pub min: i64,
    pub max: i64,
}

impl Range {
    pub const SMI: Range = Range::new(Value::MIN_SMI as i64, Value::MAX_SMI as i64);
    pub const LENGTH: Range = Range::new(0, Value::MAX_SMI as i64);
    pub const NATURAL: Range = Range::new(0, i32::MAX as i64);
    pub const INT32: Range = Range::new(i32::MIN as i64, i32::MAX as i64);
    pub const UINT32: Range = Range::new(0, u32::MAX as i64);
    /// Doubles hold these exactly.
    pub const SAFE: Range = Range::new(-(1 << 53), 1 << 53);

    pub const fn new(min: i64, max: i64) -> Range {
        Range { min, max }
    }

    pub fn only(number: impl Into<i64> + Copy) -> Range {
        Range::new(number.into(), number.into())
    }

    pub fn is_within(self, other: Range) -> bool {
        other.min <= self.min && self.max <= other.max
    }

    pub fn has(self, number: i64) -> bool {
        (self.min..=self.max).contains(&number)
    }

    pub fn union(self, other: Range) -> Range {
        Range::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// Where the two do not meet no code runs, and the result is one of them.
    pub fn intersection(self, other: Range) -> Range {
        Some(Range::new(self.min.max(other.min), self.max.min(other.max)))
            .filter(|both| both.min <= both.max)
            .unwrap_or(other)
    }

    pub fn plus(self, other: Range) -> Range {
        Range::new(self.min + other.min, self.max + other.max)
    }

    pub fn minus(self, other: Range) -> Range {
        Range::new(self.min - other.max, self.max - other.min)
    }

    pub fn times(self, other: Range) -> Range {
        let corners = [self.min, self.max].map(|a| [other.min, other.max].map(|b| Range::only(a.saturating_mul(b))));
        corners.into_iter().flatten().reduce(Range::union).unwrap_or(self)
    }

    /// Whether a product can be -0.
    pub fn may_multiply_to_minus_zero(self, other: Range) -> bool {
        (self.has(0) && other.min < 0) || (other.has(0) && self.min < 0)
    }

    /// The least range of the form `-2^n..2^n` or `0..2^n` around it, which bitwise operations do not leave.
    pub fn to_bits(self) -> Range {
        let bound = (self.max.max(!self.min).max(0) as u64 + 1).next_power_of_two() as i64;
        Range::new(if self.min < 0 { -bound } else { 0 }, bound - 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Info {
    pub kind: Type,
    /// There if the value is known to be an integer.
    pub range: Option<Range>,
}

impl Info {
    pub fn is(self, kind: Type) -> bool {
        kind.contains(self.kind)
    }

    pub fn may_be(self, kind: Type) -> bool {
        kind.intersects(self.kind)
    }

    pub fn is_within(self, range: Range) -> bool {
        self.range.is_some_and(|own| own.is_within(range))
    }

    pub fn union(self, other: Info) -> Info {
        Info { kind: self.kind | other.kind, range: self.range.zip(other.range).map(|(a, b)| a.union(b)) }
    }

    pub fn intersection(self, other: Info) -> Info {
        let kind = self.kind & other.kind;
        let ranges = [self.range, other.range, Info::from(kind).range];
        Info { kind, range: ranges.into_iter().flatten().reduce(Range::intersection) }
    }
}

impl From<Type> for Info {
    fn from(kind: Type) -> Info {
        Info { kind, range: (kind == Type::SMI).then_some(Range::SMI) }
    }
}

/// Of an untagged integer, which becomes a Smi if it can.
impl From<Range> for Info {
    fn from(range: Range) -> Info {
        Info { kind: if range.is_within(Range::SMI) { Type::SMI } else { Type::NUMBER }, range: Some(range) }
    }
}
