//! Bytes that Rust and JavaScript share without copying.

use std::marker::PhantomData;

use cutaway_vm::buffer;

use crate::convert::{count_bytes, mismatch, reads, writes};
use crate::raw::{self, ElementsKind, Js, Kind, Vm, builtins};
use crate::value::handle;
use crate::{Context, Error, FromJs, IntoJs, Object, Result};

/// The bytes of a buffer or a view.
fn lend<'cx>(cx: &'cx mut Context, source: &Object) -> Result<&'cx mut [u8]> {
    let bytes =
        cx.vm().lend_bytes(|vm| source.to_raw(vm).map(raw::Object::unchecked).ok_or_else(|| source.misuse()))?;
    bytes.ok_or_else(|| Error::type_error("Shared memory cannot be borrowed, only copied"))
}

/// An `ArrayBuffer`, which is not shared.
///
/// A script could detach or shrink the buffer, so none can run while its bytes are borrowed:
///
/// ```compile_fail,E0499
/// fn misuse(cx: &mut cutaway::Context, buffer: cutaway::ArrayBuffer) -> u8 {
///     let bytes = buffer.bytes(cx).unwrap();
///     cx.eval::<()>("buffer.transfer()").unwrap();
///     bytes[0]
/// }
/// ```
///
/// Nor do they outlive the engine:
///
/// ```compile_fail,E0505
/// fn misuse(mut engine: cutaway::Engine, buffer: cutaway::ArrayBuffer) -> u8 {
///     let bytes = buffer.bytes(&mut engine).unwrap();
///     drop(engine);
///     bytes[0]
/// }
/// ```
pub struct ArrayBuffer(Object);

handle!([] ArrayBuffer: Object;
    "an ArrayBuffer", |_, value| value.cast().is_some_and(|buffer| !buffer::is_shared(buffer)));

impl ArrayBuffer {
    /// A buffer that owns the vector's memory.
    pub fn new(cx: &mut Context, bytes: Vec<u8>) -> Result<ArrayBuffer> {
        cx.run(|vm| vm.buffer_from_vec(bytes).map(|buffer| ArrayBuffer::wrap(vm, buffer)))
    }

    /// The buffer's own bytes. There are none once it is detached.
    pub fn bytes<'cx>(&self, cx: &'cx mut Context) -> Result<&'cx mut [u8]> {
        lend(cx, self)
    }

    /// Takes the bytes away from JavaScript. Those that came from a `Vec<u8>` are not copied.
    pub fn detach(&self, cx: &mut Context) -> Result<Vec<u8>> {
        cx.run(|vm| self.require_as(vm).map(|buffer| vm.buffer_into_vec(buffer)))
    }
}

/// A number that typed arrays hold.
pub trait Element: sealed::Element {}

mod sealed {
    pub trait Element: bytemuck::Pod + Send {
        const KIND: super::ElementsKind;
    }
}

macro_rules! elements {
    ($($type:ty: $kind:ident),*) => {$(
        impl Element for $type {}

        impl sealed::Element for $type {
            const KIND: ElementsKind = ElementsKind::$kind;
        }
    )*};
}

elements!(i8: Int8, u8: Uint8, i16: Int16, u16: Uint16, i32: Int32, u32: Uint32);
elements!(i64: BigInt64, u64: BigUint64, f32: Float32, f64: Float64);

/// A typed array: `TypedArray<f32>` is a `Float32Array`.
///
/// ```
/// use cutaway::{Engine, Function, TypedArray};
///
/// let mut engine = Engine::new()?;
/// let samples = TypedArray::new(&mut engine, vec![0.5f32, -1.0])?;
/// let amplify: Function = engine.eval("samples => samples.forEach((sample, i) => samples[i] = sample * 2)")?;
/// amplify.call::<()>(&mut engine, (&samples,))?;
/// assert_eq!(samples.elements(&mut engine)?, [1.0, -2.0]);
/// # Ok::<(), cutaway::Error>(())
/// ```
pub struct TypedArray<T>(Object, PhantomData<fn() -> T>);

handle!([T: Element] TypedArray<T>: Object, PhantomData;
    format_args!("a typed array of {}", std::any::type_name::<T>()), |_, value| holds(value, T::KIND));

fn holds(value: raw::Value, kind: ElementsKind) -> bool {
    let unclamped = |kind| if kind == ElementsKind::Uint8Clamped { ElementsKind::Uint8 } else { kind };
    value.kind() == Kind::TypedArray && unclamped(value.shape().elements_kind()) == kind
}

pub(crate) fn typed_array<T: Element>(vm: &mut Vm, elements: Vec<T>) -> Js<raw::Value> {
    let buffer = vm.buffer_from_vec(elements)?;
    Ok(vm.create_view(builtins::buffer::view_prototype(vm, T::KIND), T::KIND, buffer, 0, None).value())
}

impl<T: Element> TypedArray<T> {
    /// An array on a new buffer that owns the vector's memory.
    pub fn new(cx: &mut Context, elements: Vec<T>) -> Result<TypedArray<T>> {
        cx.run(|vm| typed_array(vm, elements).map(|view| TypedArray::wrap(vm, view)))
    }

    /// The array's own elements, borrowed as [`ArrayBuffer::bytes`] are. It fails if the buffer is shared.
    pub fn elements<'cx>(&self, cx: &'cx mut Context) -> Result<&'cx mut [T]> {
        lend(cx, self).map(|bytes| if bytes.is_empty() { &mut [] } else { bytemuck::cast_slice_mut(bytes) })
    }

    /// In elements.
    pub fn length(&self, cx: &mut Context) -> Result<usize> {
        cx.run(|vm| self.require_as(vm).map(|view| vm.span(view).len() as usize))
    }

    /// Copies as many elements as fit to its start. This works on a shared buffer too.
    pub fn copy_from(&self, cx: &mut Context, elements: &[T]) -> Result<()> {
        cx.run(|vm| self.require_as(vm).map(|view| vm.span(view).write_bytes(bytemuck::cast_slice(elements))))
    }

    pub fn buffer(&self, cx: &mut Context) -> Result<ArrayBuffer> {
        cx.run(|vm| self.require_as::<raw::View>(vm).and_then(|view| ArrayBuffer::read(vm, view.buffer().value())))
    }
}

/// From JavaScript, a copy of the bytes of any buffer or view, shared or not. To it, a `Uint8Array` that owns them.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Bytes(pub Vec<u8>);

pub(crate) fn copy_bytes(vm: &Vm, source: raw::Value) -> Option<Vec<u8>> {
    vm.buffer_source(source).map(|(_, span)| span.to_bytes()).inspect(|bytes| count_bytes(bytes.len()))
}

impl FromJs for Bytes {
    reads!(|vm, value| match copy_bytes(vm, value) {
        Some(bytes) => Ok(Bytes(bytes)),
        None => mismatch(vm, "an ArrayBuffer or a view of one", value),
    });
}

impl IntoJs for Bytes {
    writes!(|self, vm| typed_array(vm, self.0));
}
