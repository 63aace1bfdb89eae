//! Shapes and their descriptors.

use crate::{ElementsKind, FixedArray, HeapObject, Kind, Name, Sequence, Tail, Validity, Value, WeakPairs};
use crate::{PropertyArray, heap_objects, statics};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct ShapeFlags: u16 {
        const CALLABLE = 1;
        const CONSTRUCTOR = 1 << 1;
        /// Named properties are in a table, not in fields.
        const DICTIONARY = 1 << 2;
        const NOT_EXTENSIBLE = 1 << 3;
        /// Some internal method is not the ordinary one for some array index.
        const EXOTIC_ELEMENTS = 1 << 4;
        /// A proxy or a module namespace.
        const EXOTIC_NAMES = 1 << 5;
        /// The shape of one object, which is a prototype. It is in no transition tree.
        const PROTOTYPE = 1 << 6;
        /// An array whose `length` is not writable.
        const FIXED_LENGTH = 1 << 7;
        /// Its objects move to another shape when they next miss a cache.
        const DEPRECATED = 1 << 8;
        /// Some object has left it.
        const UNSTABLE = 1 << 9;
        /// A cache or optimized code may know it. Until then a prototype's shape is changed in place.
        const OBSERVED = 1 << 10;
        /// A prototype may have elements, though [`crate::Protector::NoPrototypeElements`] holds.
        const INHERITS_ELEMENTS = 1 << 11;
        /// Fast elements are not configurable.
        const SEALED_ELEMENTS = 1 << 12;
        /// Fast elements are not writable either.
        const FROZEN_ELEMENTS = 1 << 13;
        /// `Object.prototype`.
        const IMMUTABLE_PROTOTYPE = 1 << 14;
        /// It has a symbol as a key, so it may have its own `Symbol.iterator`, `Symbol.hasInstance` and so on.
        const HAS_SYMBOLS = 1 << 15;

        /// Generated code does not store elements into such an object.
        const GUARDED_ELEMENTS = Self::NOT_EXTENSIBLE.bits() | Self::EXOTIC_ELEMENTS.bits() | Self::PROTOTYPE.bits()
            | Self::FIXED_LENGTH.bits() | Self::INHERITS_ELEMENTS.bits();
    }

    /// A property's attributes.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 2;
        const CONFIGURABLE = 4;
        /// Of a property made by assignment.
        const DEFAULT = 7;
        /// Of a built-in method.
        const HIDDEN = 5;
    }
}

crate::raw_fields!(ShapeFlags, Location);

heap_objects! {
    /// What objects of one form have in common. It never moves.
    pub struct Shape: HeapObject = Shape {
        kind: Kind,
        elements_kind: ElementsKind,
        flags: ShapeFlags,
        /// An object's bytes, without its tail.
        instance_size: u16,
        tail_element_size: u8,
        tail: Tail,
        raw_start: u8,
        raw_end: u8,
        /// The offset of the first in-object field.
        fields_start: u8,
        /// On a constructor's first shape: how many more objects to make before unused fields are cut off.
        slack_countdown: u8,
        property_count: u16,
        field_count: u16,
        /// Where the elements are, unless their kind is `None` or typed.
        elements_location: Location,
        prototype: Value,
        /// Its first `property_count` entries are this shape's. The rest are its descendants'.
        descriptors: Option<Descriptors>,
        parent: Option<Shape>,
        /// Each child, with the key of its edge.
        transitions: Option<WeakPairs>,
        /// Of the object that has this shape, if it is a prototype.
        prototype_info: Option<PrototypeInfo>,
        /// What `for-in` last listed.
        enumerated: Option<FixedArray>,
        /// For each of those keys, the [`Location`] of a field that is read as it is, or zero.
        enumerated_places: Option<FixedArray>,
    }

    /// Three slots for each property: its name, its [`Details`], and the shape of every value it has held or zero.
    pub struct Descriptors: Sequence = Descriptors { used: i32 }

    pub struct PrototypeInfo: HeapObject = PrototypeInfo {
        /// For the chain that starts at this prototype.
        validity: Option<Validity>,
        /// The first shapes of the objects that inherit from this prototype.
        roots: Option<WeakPairs>,
        /// Pairs of a name and the protector that a change to that property breaks.
        watched: Option<FixedArray>,
        /// Whether some shape has this prototype, and whether such shapes are marked as inheriting elements.
        has_heirs: bool,
        passes_elements: bool,
    }
}

crate::storage::tagged_tails!(Descriptors);

/// Where a field is: bit 0 says out of line, and the rest is a byte offset.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct Location(u32);

impl Location {
    pub const fn in_object(offset: u32) -> Location {
        Location(offset)
    }

    /// Where an object in dictionary mode has its elements: a slot of its table that only collections need.
    pub const DICTIONARY_ELEMENTS: Location = Location(crate::Table::SUCCESSOR | 1);

    #[inline(always)]
    pub fn is_out_of_line(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn smi(self) -> Value {
        Value::smi(self.0 as i32)
    }

    /// From the start of the object, or of its property array.
    #[inline(always)]
    pub fn offset(self) -> u32 {
        self.0 & !1
    }
}

/// What every value of a field has in common.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Representation {
    Tagged,
    Smi,
    HeapObject,
    /// A number, in a box that the field owns and updates in place.
    Double,
}

/// Where a property's value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Storage {
    Data,
    /// The field holds an `AccessorPair`.
    Accessor,
    ArrayLength,
    FunctionLength,
    FunctionName,
    FunctionPrototype,
}

impl Storage {
    #[inline]
    pub fn has_field(self) -> bool {
        matches!(self, Storage::Data | Storage::Accessor)
    }
}

/// All that is known of a property but its name and value. It is stored as a Smi.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Details(i32);

impl Details {
    /// The bits of the Smi's word that hold the storage, and the bit that says writable.
    pub const STORAGE_WORD_MASK: i32 = 7 << 4;
    pub const WRITABLE_WORD_BIT: i32 = 2;
    pub const REPRESENTATION_WORD_SHIFT: i32 = 7;

    #[inline]
    pub const fn new(attributes: Attributes, storage: Storage) -> Details {
        Details(attributes.bits() as i32 | (storage as i32) << 3)
    }

    #[inline]
    pub fn from_smi(smi: Value) -> Details {
        Details(smi.untagged())
    }

    #[inline]
    pub fn smi(self) -> Value {
        Value::smi(self.0)
    }

    #[inline]
    pub fn attributes(self) -> Attributes {
        Attributes::from_bits_retain(self.0 as u8 & 7)
    }

    #[inline]
    pub fn has(self, attributes: Attributes) -> bool {
        self.attributes().contains(attributes)
    }

    #[inline]
    pub fn storage(self) -> Storage {
        match self.0 >> 3 & 7 {
            0 => Storage::Data,
            1 => Storage::Accessor,
            2 => Storage::ArrayLength,
            3 => Storage::FunctionLength,
            4 => Storage::FunctionName,
            _ => Storage::FunctionPrototype,
        }
    }

    /// The attributes and the storage alone.
    #[inline]
    pub fn without_field(self) -> Details {
        Details(self.0 & 63)
    }

    #[inline]
    pub fn representation(self) -> Representation {
        match self.0 >> 6 & 3 {
            0 => Representation::Tagged,
            1 => Representation::Smi,
            2 => Representation::HeapObject,
            _ => Representation::Double,
        }
    }

    #[inline]
    pub fn with_representation(self, representation: Representation) -> Details {
        Details(self.0 & !(3 << 6) | (representation as i32) << 6)
    }

    /// Whether no object has changed the field since it was added.
    #[inline]
    pub fn is_constant(self) -> bool {
        self.0 & 1 << 8 != 0
    }

    #[inline]
    pub fn with_constant(self, is_constant: bool) -> Details {
        Details(self.0 & !(1 << 8) | i32::from(is_constant) << 8)
    }

    #[inline]
    pub fn field_index(self) -> u32 {
        self.0 as u32 >> 9
    }

    #[inline]
    pub fn with_field_index(self, index: u32) -> Details {
        Details(self.0 & 511 | (index as i32) << 9)
    }
}

/// One property of a shape.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Descriptor {
    pub name: Name,
    pub details: Details,
    /// A stable shape that every value of the field has had.
    pub value_shape: Option<Shape>,
}

impl Descriptors {
    pub const ENTRY_SLOTS: u32 = 3;

    #[inline(always)]
    pub fn entry(self, index: u32) -> Descriptor {
        let at = index * Self::ENTRY_SLOTS;
        let value_shape = self.get(at + 2);
        Descriptor {
            name: Name::unchecked(self.get(at)),
            details: Details::from_smi(self.get(at + 1)),
            value_shape: (!value_shape.is_smi()).then(|| Shape::unchecked(value_shape)),
        }
    }

    pub fn set_entry(self, index: u32, entry: Descriptor) {
        let at = index * Self::ENTRY_SLOTS;
        self.set(at, entry.name);
        self.set(at + 1, entry.details.smi());
        self.set(at + 2, entry.value_shape.map_or(Value::ZERO, Shape::value));
    }
}

impl Shape {
    /// An object with more named properties keeps them in a dictionary.
    pub const MAX_PROPERTIES: u32 = 1020;

    /// The one shape of a kind before `Kind::Object`.
    #[inline(always)]
    pub const fn of(kind: Kind) -> Shape {
        Shape::unchecked(Value::at(statics::SHAPES + kind as u32 * statics::SHAPE_STRIDE))
    }

    /// Whether the kind is in a range. With constant bounds, this reads no memory where the shape's word tells.
    #[inline(always)]
    pub fn is_between(self, first: Kind, last: Kind) -> bool {
        if last < Kind::Object {
            (Shape::of(first).word()..=Shape::of(last).word()).contains(&self.word())
        } else if first == Kind::Object && last == Kind::ClassConstructor {
            self.word() >= Shape::of(Kind::Object).word()
        } else {
            (first..=last).contains(&self.kind())
        }
    }

    #[inline(always)]
    pub fn has(self, any_of: ShapeFlags) -> bool {
        self.flags().intersects(any_of)
    }

    /// Whether generated code reaches the elements of its objects. `Latin1` stands for all strings.
    pub fn has_plain_elements(self) -> bool {
        use ElementsKind::*;
        match self.elements_kind() {
            Float16 | BigInt64 | BigUint64 | Dictionary => false,
            None => self == Shape::of(Kind::Latin1),
            kind => kind.is_typed() || !self.has(ShapeFlags::EXOTIC_ELEMENTS | ShapeFlags::INHERITS_ELEMENTS),
        }
    }

    #[inline]
    pub fn add_flags(self, flags: ShapeFlags) {
        self.set_flags(self.flags() | flags);
    }

    #[inline(always)]
    pub fn size_with_tail(self, count: u32) -> u32 {
        (u32::from(self.instance_size()) + count * u32::from(self.tail_element_size()) + 3) & !3
    }

    #[inline]
    pub fn in_object_capacity(self) -> u32 {
        (u32::from(self.instance_size()) - u32::from(self.fields_start())) / 4
    }

    /// Whether its objects have just this many named properties, which fill the room inside them, and no elements.
    pub fn is_record_of(self, count: u32) -> bool {
        let is_regular = self.elements_kind() == ElementsKind::None && self.in_object_capacity() == count;
        is_regular && u32::from(self.property_count()) == count
    }

    #[inline]
    pub fn location_of(self, field_index: u32) -> Location {
        match field_index.checked_sub(self.in_object_capacity()) {
            None => Location(u32::from(self.fields_start()) + field_index * 4),
            Some(index) => Location(PropertyArray::offset_of(index) | 1),
        }
    }

    /// `index` is below the property count.
    #[inline(always)]
    pub fn descriptor(self, index: u32) -> Descriptor {
        debug_assert!(index < self.property_count().into());
        Descriptors::unchecked(self.slot(Self::DESCRIPTORS)).entry(index)
    }

    #[inline]
    pub fn properties(self) -> impl DoubleEndedIterator<Item = Descriptor> + ExactSizeIterator {
        (0..u32::from(self.property_count())).map(move |index| self.descriptor(index))
    }

    /// The shape that added property `index`.
    pub fn owner_of(self, index: u32) -> Shape {
        let ancestors = std::iter::successors(Some(self), |shape| shape.parent());
        ancestors.take_while(|shape| u32::from(shape.property_count()) > index).last().unwrap_or(self)
    }

    pub fn root(self) -> Shape {
        std::iter::successors(Some(self), |shape| shape.parent()).last().unwrap_or(self)
    }

    /// The index of the property `name`, by linear search.
    #[inline]
    pub fn find(self, name: Name) -> Option<u32> {
        let descriptors = Descriptors::unchecked(self.slot(Self::DESCRIPTORS));
        (0..u32::from(self.property_count()))
            .find(|index| descriptors.get(index * Descriptors::ENTRY_SLOTS) == name.value())
    }
}
