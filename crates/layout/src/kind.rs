//! What a heap object is, and how an object keeps its elements.

/// What a heap object is. Each kind before `Object` has one shape, at a fixed offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[repr(u8)]
pub enum Kind {
    // Bit 0 of a string's kind says UTF-16, and bit 2 that its characters are elsewhere.
    Latin1,
    Utf16,
    ThinLatin1,
    ThinUtf16,
    SliceLatin1,
    SliceUtf16,
    RopeLatin1,
    RopeUtf16,
    InternedLatin1,
    InternedUtf16,
    Symbol,
    HeapNumber,
    BigInt,
    Oddball,

    WordFiller,
    Filler,
    Shape,
    FixedArray,
    DoubleArray,
    ByteArray,
    WeakPairs,
    Ephemerons,
    Context,
    PropertyArray,
    Table,
    Descriptors,
    AccessorPair,
    Cell,
    Validity,
    PrototypeInfo,
    Handler,
    SharedFunction,
    BytecodeArray,
    Script,
    Pattern,
    Realm,

    /// An ordinary object with no internal slots.
    Object,
    Array,
    Arguments,
    Global,
    Error,
    /// A Boolean, Number, String, Symbol or BigInt object.
    Wrapper,
    Date,
    RegExp,
    Map,
    Set,
    WeakMap,
    WeakSet,
    WeakRef,
    FinalizationRegistry,
    Promise,
    ArrayBuffer,
    TypedArray,
    DataView,
    Generator,
    AsyncGenerator,
    AsyncFunctionCall,
    ArrayIterator,
    MapIterator,
    SetIterator,
    StringIterator,
    RegExpStringIterator,
    AsyncFromSyncIterator,
    IteratorHelper,
    IteratorWrapper,
    DisposableStack,
    RawJson,
    /// Any of Temporal's values but a duration.
    Temporal,
    Duration,
    /// A formatter or another object of `Intl`.
    Intl,
    Module,
    Namespace,
    /// An object that belongs to the embedder.
    Host,
    Proxy,
    BoundFunction,
    Function,
    ClassConstructor,
}

/// How an object keeps its indexed properties.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[repr(u8)]
pub enum ElementsKind {
    PackedSmi,
    HoleySmi,
    PackedDouble,
    HoleyDouble,
    Packed,
    Holey,
    Dictionary,
    None,
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

crate::raw_fields!(ElementsKind);

impl ElementsKind {
    pub const FAST: [ElementsKind; 6] = {
        use ElementsKind::*;
        [PackedSmi, HoleySmi, PackedDouble, HoleyDouble, Packed, Holey]
    };

    pub const TYPED: [ElementsKind; 12] = {
        use ElementsKind::*;
        [Int8, Uint8, Uint8Clamped, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64]
    };

    #[inline]
    pub fn is_fast(self) -> bool {
        self < ElementsKind::Dictionary
    }

    #[inline]
    pub fn is_typed(self) -> bool {
        self > ElementsKind::None
    }

    #[inline]
    pub fn is_smi(self) -> bool {
        self <= ElementsKind::HoleySmi
    }

    #[inline]
    pub fn is_double(self) -> bool {
        matches!(self, ElementsKind::PackedDouble | ElementsKind::HoleyDouble)
    }

    /// For a fast kind.
    #[inline]
    pub fn is_holey(self) -> bool {
        self as u8 & 1 == 1
    }

    /// Compiles to nearly nothing, where indexing [`Self::FAST`] would load.
    #[inline(always)]
    fn fast(number: usize) -> ElementsKind {
        match number {
            0 => ElementsKind::PackedSmi,
            1 => ElementsKind::HoleySmi,
            2 => ElementsKind::PackedDouble,
            3 => ElementsKind::HoleyDouble,
            4 => ElementsKind::Packed,
            _ => ElementsKind::Holey,
        }
    }

    /// The narrowest fast kind that holds what either holds.
    #[inline]
    pub fn union(self, other: ElementsKind) -> ElementsKind {
        let (a, b) = (self as usize, other as usize);
        Self::fast((a & !1).max(b & !1) | (a | b) & 1)
    }

    #[inline]
    pub fn holey(self) -> ElementsKind {
        self.union(ElementsKind::HoleySmi)
    }

    /// For a fast kind.
    #[inline]
    pub fn packed(self) -> ElementsKind {
        Self::fast(self as usize & !1)
    }

    /// The narrowest fast kind that holds `value`.
    #[inline]
    pub fn of(value: crate::Value) -> ElementsKind {
        match value {
            _ if value.is_smi() => ElementsKind::PackedSmi,
            crate::Value::HOLE => ElementsKind::HoleySmi,
            _ if value.is_number() => ElementsKind::PackedDouble,
            _ => ElementsKind::Packed,
        }
    }

    /// The base-2 logarithm of an element's bytes.
    #[inline]
    pub fn size_shift(self) -> u8 {
        use ElementsKind::*;
        match self {
            Int8 | Uint8 | Uint8Clamped => 0,
            Int16 | Uint16 | Float16 => 1,
            PackedDouble | HoleyDouble | Float64 | BigInt64 | BigUint64 => 3,
            _ => 2,
        }
    }
}
