//! How a heap object's layout is declared.

use crate::catalog::{DeclaredField, Encoding};
use crate::{Kind, Shape, Value, cage};

/// What follows an object's fixed fields. Its number of elements is the Smi after the shape.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Tail {
    None,
    Tagged,
    /// Pairs of slots. The first is weak; when its object dies it becomes [`crate::feedback::CLEARED`], and the second zero.
    WeakPairs,
    /// Pairs of a weak key and a value that lives only as long as it. When the key dies both become the hole.
    Ephemerons,
    Bytes,
    Units,
    /// 8-byte elements, which the allocator and the collector align.
    Words,
}

impl Tail {
    pub const fn element_size(self) -> u8 {
        [0, 4, 8, 8, 1, 2, 8][self as usize]
    }
}

/// A reference to a heap object of known layout.
pub trait HeapType: Copy + Into<Value> {
    /// The kind of a new object of this type.
    const KIND: Kind;
    /// The bytes of the header and the fixed fields.
    const SIZE: u32;
    /// The bytes that hold no tagged words. Declare such fields next to each other.
    const RAW: (u32, u32);

    fn has_shape(shape: Shape) -> bool;

    /// Its parent's, then its own.
    fn declared_fields() -> Vec<DeclaredField> {
        Vec::new()
    }

    /// `value` is of this type.
    fn unchecked(value: Value) -> Self;
}

/// What a field can hold. `i32` (31 bits of it) and `bool` are stored as Smis, and `None` as the Smi zero.
pub trait Field: Copy {
    const BYTES: u32 = 4;
    const IS_RAW: bool = false;
    const ENCODING: Encoding;

    fn load(object: Value, offset: u32) -> Self;
    fn store(self, object: Value, offset: u32);
}

macro_rules! tagged_fields {
    ($([$($generics:tt)*] $type:ty, $encoding:ident: $word:ident => $load:expr, $own:ident => $store:expr;)*) => {$(
        impl<$($generics)*> Field for $type {
            const ENCODING: Encoding = Encoding::$encoding;

            #[inline(always)]
            fn load(object: Value, offset: u32) -> Self {
                let $word: Value = cage::read_field(object, offset);
                $load
            }

            #[inline(always)]
            fn store(self, object: Value, offset: u32) {
                let $own = self;
                cage::store_field(object, offset, $store);
            }
        }
    )*};
}

tagged_fields! {
    [] Value, Value: word => word, own => own;
    [] i32, Integer: word => word.untagged(), own => Value::smi(own);
    [] bool, Integer: word => word != Value::ZERO, own => Value::smi(own.into());
    [T: HeapType] T, Reference: word => T::unchecked(word), own => own.into();
    [T: HeapType] Option<T>, Reference: word => (!word.is_smi()).then(|| T::unchecked(word)), own => own.map_or(Value::ZERO, T::into);
}

/// Lets fields hold plain data of these types, which the collector skips.
#[macro_export]
macro_rules! raw_fields {
    ($($type:ty),*) => {$(
        impl $crate::Field for $type {
            const BYTES: u32 = size_of::<$type>() as u32;
            const IS_RAW: bool = true;
            const ENCODING: $crate::catalog::Encoding =
                $crate::catalog::Encoding::Raw(|slot| format!("{:?}", $crate::cage::read::<$type>(slot)));

            #[inline(always)]
            fn load(object: $crate::Value, offset: u32) -> Self {
                $crate::cage::read_field(object, offset)
            }

            #[inline(always)]
            fn store(self, object: $crate::Value, offset: u32) {
                $crate::cage::write(object.offset() + offset, self);
            }
        }
    )*};
}

raw_fields!(u8, u16, u32, u64, i64, f64, Tail, Kind);

/// Declares heap objects. Each field `x` gets a getter `x`, a setter `set_x` with the write barrier, and its offset `X`.
///
/// After the parent type comes the kind of a new object, then optionally the last of a range of kinds that all have
/// this layout. A new object's tagged fields are zero.
#[macro_export]
macro_rules! heap_objects {
    ($(
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident: $parent:ty = $kind:ident $(..= $last:ident)? {
            $($(#[$field_meta:meta])* $field:ident: $type:ty),* $(,)?
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        $visibility struct $name($parent);

        #[allow(dead_code, reason = "every field gets every accessor")]
        impl $name {
            $crate::heap_objects!(@fields <$parent as $crate::HeapType>::SIZE, <$parent as $crate::HeapType>::RAW;
                $($(#[$field_meta])* $field: $type,)*);

            /// `value` is of this type.
            #[inline(always)]
            pub const fn unchecked(value: $crate::Value) -> Self {
                $name(<$parent>::unchecked(value))
            }

            #[inline(always)]
            pub const fn value(self) -> $crate::Value {
                self.0.value()
            }
        }

        impl $crate::HeapType for $name {
            const KIND: $crate::Kind = $crate::Kind::$kind;
            const SIZE: u32 = $name::SIZE;
            const RAW: (u32, u32) = $name::RAW_BYTES;

            #[inline(always)]
            fn has_shape(shape: $crate::Shape) -> bool {
                shape.is_between($crate::Kind::$kind, ($($crate::Kind::$last,)? $crate::Kind::$kind,).0)
            }

            fn declared_fields() -> Vec<$crate::catalog::DeclaredField> {
                let own = $crate::pastey::paste!([$($crate::catalog::DeclaredField {
                    name: stringify!($field),
                    offset: Self::[<$field:upper>],
                    bytes: <$type as $crate::Field>::BYTES,
                    encoding: <$type as $crate::Field>::ENCODING,
                }),*]);
                <$parent as $crate::HeapType>::declared_fields().into_iter().chain(own).collect()
            }

            #[inline(always)]
            fn unchecked(value: $crate::Value) -> Self {
                $name::unchecked(value)
            }
        }

        const _: () = {
            #[$crate::linkme::distributed_slice($crate::catalog::DECLARED_TYPES)]
            #[linkme(crate = $crate::linkme)]
            static FIELDS: fn($crate::Shape) -> Vec<$crate::catalog::DeclaredField> = $crate::catalog::fields_of::<$name>;
        };

        impl std::ops::Deref for $name {
            type Target = $parent;

            #[inline(always)]
            fn deref(&self) -> &$parent {
                &self.0
            }
        }

        impl From<$name> for $crate::Value {
            #[inline(always)]
            fn from(object: $name) -> $crate::Value {
                object.value()
            }
        }
    )*};

    (@fields $at:expr, $raw:expr;) => {
        pub const SIZE: u32 = $at;
        const RAW_BYTES: (u32, u32) = $raw;
    };

    (@fields $at:expr, $raw:expr; $(#[$meta:meta])* $field:ident: $type:ty, $($rest:tt)*) => {
        $crate::pastey::paste! {
            pub const [<$field:upper>]: u32 = $at;

            $(#[$meta])*
            #[inline(always)]
            pub fn $field(self) -> $type {
                $crate::Field::load(self.value(), Self::[<$field:upper>])
            }

            #[inline(always)]
            pub fn [<set_ $field>](self, value: $type) {
                $crate::Field::store(value, self.value(), Self::[<$field:upper>]);
            }

            $crate::heap_objects!(@fields
                Self::[<$field:upper>] + <$type as $crate::Field>::BYTES,
                $crate::HeapObject::extend_raw::<$type>($raw, Self::[<$field:upper>]);
                $($rest)*);
        }
    };
}
