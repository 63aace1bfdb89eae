//! Builds the objects at fixed offsets.

use cutaway_layout::feedback::Handler;
use cutaway_layout::*;

fn place<T: HeapType>(at: Value) -> T {
    HeapObject::unchecked(at).set_shape(Shape::of(T::KIND));
    T::unchecked(at)
}

fn describe<T: HeapType>(kind: Kind, tail: Tail) {
    let shape: Shape = place(Shape::of(kind).value());
    shape.set_kind(kind);
    shape.set_elements_kind(ElementsKind::None);
    shape.set_instance_size(T::SIZE as u16);
    shape.set_fields_start(T::SIZE as u8);
    shape.set_tail(tail);
    shape.set_tail_element_size(tail.element_size());
    shape.set_raw_start(T::RAW.0 as u8);
    shape.set_raw_end(T::RAW.1 as u8);
    shape.set_prototype(Value::NULL);
}

fn text(at: Value, bytes: &[u8]) -> JsString {
    let string = JsString::unchecked(at);
    string.set_shape(Shape::of(Kind::InternedLatin1));
    string.set_count(bytes.len() as i32);
    string.initialize(0, Units::Latin1(bytes));
    string
}

fn build_shapes() {
    macro_rules! shapes {
        ($($type:ident $tail:ident),*) => { $(describe::<$type>(<$type as HeapType>::KIND, Tail::$tail);)* };
    }
    shapes!(HeapObject None, Sequence Bytes, Shape None, Symbol None, HeapNumber None, BigInt Words, Oddball None);
    shapes!(FixedArray Tagged, DoubleArray Words, ByteArray Bytes, WeakPairs WeakPairs, Ephemerons Ephemerons);
    shapes!(Context Tagged, PropertyArray Tagged, Table Tagged, Descriptors Tagged, AccessorPair None, Cell None);
    shapes!(Validity None, PrototypeInfo None, Handler None, SharedFunction None, BytecodeArray Tagged, Script None);
    shapes!(Pattern None, Realm Tagged, Rope None, Slice None, JsString Bytes);
    describe::<Rope>(Kind::RopeUtf16, Tail::None);
    describe::<Slice>(Kind::SliceUtf16, Tail::None);
    describe::<JsString>(Kind::Utf16, Tail::Units);
    describe::<JsString>(Kind::InternedLatin1, Tail::Bytes);
    describe::<JsString>(Kind::InternedUtf16, Tail::Units);
    for (kind, tail) in [(Kind::ThinLatin1, Tail::Bytes), (Kind::ThinUtf16, Tail::Units)] {
        describe::<JsString>(kind, tail);
        // The hash field of a thin string is a reference.
        Shape::of(kind).set_raw_end(Shape::of(kind).raw_start());
    }
}

pub fn build() {
    crate::blocks::mark_static_blocks();
    build_shapes();
    text(Value::EMPTY_STRING, b"");
    (0..=255).for_each(|unit| _ = text(statics::character(unit).value(), &[unit]));
    let mut at = statics::NAMES;
    for &(symbol_flags, description) in names::ALL {
        if let Some(flags) = symbol_flags {
            let symbol: Symbol = place(Value::at(at));
            at += Symbol::SIZE;
            symbol.set_flags(flags);
            symbol.set_description(Value::at(at));
        }
        at += text(Value::at(at), description.as_bytes()).size();
    }
    for (value, number, name) in [
        (Value::UNDEFINED, f64::NAN, names::UNDEFINED),
        (Value::NULL, 0.0, names::NULL),
        (Value::FALSE, 0.0, names::FALSE),
        (Value::TRUE, 1.0, names::TRUE),
        (Value::HOLE, f64::NAN, names::UNDEFINED),
        (Value::EXCEPTION, f64::NAN, names::UNDEFINED),
    ] {
        let oddball: Oddball = place(value);
        oddball.set_number(number);
        oddball.set_text(JsString::unchecked(name.value()));
    }
    place::<HeapNumber>(Value::NAN).set_number(f64::NAN);
    place::<FixedArray>(FixedArray::EMPTY.value());
    place::<Validity>(statics::ALWAYS_VALID.value());
    place::<WeakPairs>(statics::COLD_FEEDBACK).set_count(statics::MAX_COLD_SITES as i32);
}
