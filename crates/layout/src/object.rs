//! JavaScript objects whose internal slots the engine's core reads.

use crate::{Context, FixedArray, HeapObject, Location, Table, Value, heap_objects};

heap_objects! {
    /// Any JavaScript object. Its in-object fields follow its internal slots.
    pub struct Object: HeapObject = Object ..= ClassConstructor {
        /// The identity hash or zero, as a Smi; or the property array or dictionary, which then holds the hash.
        store: Value,
    }

    /// Slots of the elements from `length` on hold holes.
    pub struct Array: Object = Array {
        elements: Value,
        /// A number, and a Smi if the elements are fast.
        length_value: Value,
    }

    pub struct Arguments: Object = Arguments {
        elements: Value,
        context: Option<Context>,
        /// For each element, the context slot that it is an alias of, or `undefined`.
        aliases: Option<FixedArray>,
    }

    /// A Boolean, Number, String, Symbol or BigInt object.
    pub struct Wrapper: Object = Wrapper { primitive: Value }

    /// Both slots are `null` once it is revoked.
    pub struct Proxy: Object = Proxy { target: Value, handler: Value }

    /// A `Map` or a `Set`. The extra word of each entry is its key's hash.
    pub struct Collection: Object = Map ..= Set { table: Table }

    /// An `ArrayBuffer` or a `SharedArrayBuffer`. Its bytes are outside the cage and never move.
    pub struct ArrayBuffer: Object = ArrayBuffer {
        data: u64,
        byte_length: u64,
        max_byte_length: u64,
        flags: u32,
        /// The attachment that owns the bytes.
        backing: i32,
    }

    /// A typed array or a `DataView`.
    pub struct View: Object = TypedArray ..= DataView {
        buffer: ArrayBuffer,
        /// The length in elements, or bytes, for generated code: zero if it is not a Smi or the buffer is resizable.
        fast_length: u32,
        /// The address of the first element.
        data: u64,
        byte_offset: u64,
        /// In elements, or `TRACKS_LENGTH`.
        fixed_length: u64,
    }

    /// An iterator over an array-like object, a collection or a string.
    pub struct ListIterator: Object = ArrayIterator ..= StringIterator {
        /// The object, the collection's table or the string. Zero once the iterator is exhausted.
        source: Value,
        /// A number.
        position: Value,
        yields: i32,
    }

    pub struct PromiseFields: Object = Promise {
        /// While it is pending, its latest reaction or zero. Then its value or reason.
        content: Value,
        flags: i32,
    }

    /// A call of a generator function or an async function that can be resumed.
    pub struct Generator: Object = Generator ..= AsyncFunctionCall {
        function: Value,
        context: Value,
        registers: FixedArray,
        /// Where it is suspended, or `RUNNING` or `FINISHED`.
        state: i32,
        input: Value,
        mode: i32,
        /// An async function's promise, or an async generator's queue.
        owner_data: Value,
    }
}

impl Object {
    /// The slot of a field, as the heap object that has it and an offset.
    #[inline(always)]
    pub fn holder_of(self, location: Location) -> HeapObject {
        if location.is_out_of_line() { HeapObject::unchecked(self.store()) } else { *self }
    }

    /// The word in a field. That of a double field is its box.
    #[inline(always)]
    pub fn field(self, location: Location) -> Value {
        self.holder_of(location).slot(location.offset())
    }

    #[inline(always)]
    pub fn set_field(self, location: Location, value: Value) {
        self.holder_of(location).set_slot(location.offset(), value);
    }

    /// The store of an object whose elements are fast or a dictionary.
    #[inline(always)]
    pub fn element_store(self) -> Value {
        self.field(self.shape().elements_location())
    }

    /// The prototype in the shape, without asking a proxy.
    #[inline(always)]
    pub fn direct_prototype(self) -> Option<Object> {
        let prototype = self.shape().prototype();
        (prototype != Value::NULL).then(|| Object::unchecked(prototype))
    }
}

/// `first` and its prototypes, as their shapes give them. No proxy is asked.
#[inline]
pub fn prototype_chain(first: Option<Object>) -> impl Iterator<Item = Object> + Clone {
    std::iter::successors(first, |object| object.direct_prototype())
}

impl Array {
    #[inline]
    pub fn length(self) -> u32 {
        let length = self.length_value();
        length.as_smi().map_or_else(|| length.as_number().unwrap_or(0.0) as u32, |smi| smi as u32)
    }
}

/// What an iterator yields for each element or entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

impl Yields {
    #[inline]
    pub fn from_field(field: i32) -> Yields {
        [Yields::Keys, Yields::Values, Yields::Entries][field as usize]
    }
}

impl ArrayBuffer {
    pub const DETACHED: u32 = 1;
    pub const RESIZABLE: u32 = 2;
    pub const SHARED: u32 = 4;
}

impl Arguments {
    /// Copies the parameters' values to the fast elements that are their aliases, so that those may be read directly.
    #[inline]
    pub fn refresh(self) {
        let (Some(context), Some(aliases)) = (self.context(), self.aliases()) else { return };
        for (index, slot) in (0..).zip(aliases.iter()).filter_map(|(index, slot)| Some((index, slot.as_smi()?))) {
            FixedArray::unchecked(self.elements()).set(index, context.get(slot as u32));
        }
    }
}

impl PromiseFields {
    pub const FULFILLED: i32 = 1;
    pub const REJECTED: i32 = 2;
    pub const HANDLED: i32 = 4;
}

impl View {
    pub const TRACKS_LENGTH: u64 = u64::MAX;
}

impl Generator {
    pub const RUNNING: i32 = -1;
    pub const FINISHED: i32 = -2;
    /// What a finished generator holds, so that it keeps nothing alive.
    pub const WHEN_FINISHED: [(u32, Value); 4] = [
        (Self::STATE, Value::smi(Self::FINISHED)),
        (Self::REGISTERS, FixedArray::EMPTY.value()),
        (Self::CONTEXT, Value::ZERO),
        (Self::INPUT, Value::ZERO),
    ];

    pub fn close(self) {
        Self::WHEN_FINISHED.into_iter().for_each(|(offset, value)| self.set_slot(offset, value));
    }
}
