//! Buffers, and the views on them.
//!
//! A buffer's `data` points at `max_byte_length` bytes that its attachment owns, until it is detached; those past its
//! length are zero. A view's `data` and `fast_length` never change, since generated code trusts them for as long as
//! [`Protector::NoDetachedBuffer`] holds.

mod encoding;
mod memory;
mod span;
mod wait;

use bytemuck::Pod;
use cutaway_layout::*;
pub use encoding::{decode, encode, holds_bigints, holds_floats};
pub use memory::SharedBytes;
use memory::{Backing, counted_bytes};
pub use span::Span;
pub use wait::Waiter;

use crate::{Form, Js, Vm};

const ALLOCATION_FAILED: &str = "Array buffer allocation failed";

#[inline]
pub fn is_detached(buffer: ArrayBuffer) -> bool {
    buffer.flags() & ArrayBuffer::DETACHED != 0
}

#[inline]
pub fn is_resizable(buffer: ArrayBuffer) -> bool {
    buffer.flags() & ArrayBuffer::RESIZABLE != 0
}

#[inline]
pub fn is_shared(buffer: ArrayBuffer) -> bool {
    buffer.flags() & ArrayBuffer::SHARED != 0
}

/// The length now. Another thread may have grown a shared buffer past its `byte_length` field.
#[inline]
pub fn byte_length(buffer: ArrayBuffer) -> u64 {
    if !is_shared(buffer) {
        return buffer.byte_length();
    }
    // SAFETY: the buffer's attachment keeps its shared bytes alive.
    unsafe { SharedBytes::length_at(buffer.data()) }
}

/// A `DataView` counts as a view of bytes.
#[inline(always)]
pub fn element_kind(view: View) -> ElementsKind {
    if view.kind() == Kind::TypedArray { view.shape().elements_kind() } else { ElementsKind::Uint8 }
}

/// The number of elements, or `None` if the buffer is detached or has become too short.
#[inline(always)]
pub fn view_length(view: View) -> Option<u64> {
    let buffer = Some(view.buffer()).filter(|&buffer| !is_detached(buffer))?;
    if view.fast_length() != 0 {
        return Some(view.fast_length().into());
    }
    let room = byte_length(buffer).checked_sub(view.byte_offset())? >> element_kind(view).size_shift();
    match view.fixed_length() {
        View::TRACKS_LENGTH => Some(room),
        length => (length <= room).then_some(length),
    }
}

impl Vm {
    /// Makes room for `bytes` more in buffers.
    #[inline]
    fn reserve_for_buffer(&mut self, bytes: u64) -> Js<()> {
        if bytes > (self.heap.limit() + self.heap.spare_allowance()) as u64 {
            return self.range_error(ALLOCATION_FAILED);
        }
        self.collect_if_due(bytes as usize);
        self.reserve((bytes as usize).saturating_sub(self.heap.spare_allowance()))?;
        self.poll()
    }

    #[inline]
    fn adopt(&mut self, prototype: Value, backing: Backing, length: u64, max_length: Option<u64>) -> ArrayBuffer {
        let shape = self.shape_for(Form::of::<ArrayBuffer>(), prototype);
        let buffer: ArrayBuffer = self.create(shape);
        let sharing = if matches!(backing, Backing::Shared(_)) { ArrayBuffer::SHARED } else { 0 };
        buffer.set_flags(sharing | max_length.map_or(0, |_| ArrayBuffer::RESIZABLE));
        let bytes = counted_bytes(length, max_length.unwrap_or(length));
        buffer.set_backing(self.heap.attachments.add(buffer.value(), backing, bytes));
        buffer.set_data(self.heap.attachments.get::<Backing>(buffer.backing()).address());
        buffer.set_byte_length(length);
        buffer.set_max_byte_length(max_length.unwrap_or(length));
        buffer
    }

    /// A buffer of zeros. It is resizable if it has a maximum length, which is then not below `length`.
    pub fn create_buffer(
        &mut self,
        prototype: Value,
        length: u64,
        max_length: Option<u64>,
        is_shared: bool,
    ) -> Js<ArrayBuffer> {
        assert!(length <= max_length.unwrap_or(length));
        self.reserve_for_buffer(length)?;
        let allocate = || match is_shared {
            true => SharedBytes::new(length, max_length).map(Backing::Shared),
            false => Backing::new(length, max_length),
        };
        // Dead buffers may hold the addresses that this one needs.
        let backing = allocate().or_else(|| {
            if self.collection_bans == 0 {
                self.collect_garbage(crate::Collection::Full);
            }
            allocate()
        });
        let Some(backing) = backing else { return self.range_error(ALLOCATION_FAILED) };
        Ok(self.adopt(prototype, backing, length, max_length))
    }

    /// An `ArrayBuffer` of the current realm, of zeros and of a fixed length.
    #[inline]
    pub fn create_array_buffer(&mut self, length: u64) -> Js<ArrayBuffer> {
        self.create_buffer(self.realm().intrinsic(RealmSlot::ArrayBufferPrototype), length, None, false)
    }

    /// An `ArrayBuffer` of the current realm that owns the vector.
    pub fn buffer_from_vec<T: Pod + Send>(&mut self, elements: Vec<T>) -> Js<ArrayBuffer> {
        let (length, capacity) = (size_of_val(&elements[..]) as u64, elements.capacity() * size_of::<T>());
        self.reserve_for_buffer(capacity as u64)?;
        let Some(backing) = Backing::from_vec(elements) else { return self.range_error(ALLOCATION_FAILED) };
        let buffer = self.adopt(self.realm().intrinsic(RealmSlot::ArrayBufferPrototype), backing, length, None);
        self.heap.attachments.set_bytes(buffer.backing(), size_of::<Backing>() + capacity);
        Ok(buffer)
    }

    /// Detaches a buffer that is not shared. Its bytes are copied unless they came from a `Vec<u8>`.
    pub fn buffer_into_vec(&mut self, buffer: ArrayBuffer) -> Vec<u8> {
        if let Backing::Adopted(owner, _) = self.heap.attachments.get_mut(buffer.backing())
            && let Some(bytes) = owner.downcast_mut().map(std::mem::take)
        {
            self.detach_buffer(buffer);
            return bytes;
        }
        let bytes = self.buffer_span(buffer).to_bytes();
        self.detach_buffer(buffer);
        bytes
    }

    /// Lends the bytes of a buffer or a view that `choose` gives, while the isolate can do nothing. There are none if
    /// it is detached or out of bounds. Other threads may write shared bytes, so those give `None`.
    pub fn lend_bytes<E>(&mut self, choose: impl FnOnce(&mut Vm) -> Result<Object, E>) -> Result<Option<&mut [u8]>, E> {
        let place = self.enter(|vm| {
            let source = choose(vm)?;
            let (buffer, span) = vm.buffer_source(source.value()).expect("a buffer or a view");
            Ok((!is_shared(buffer)).then(|| span.raw_bytes()))
        })?;
        // SAFETY: only this isolate reaches the bytes, and it can neither run nor collect while it is borrowed.
        Ok(place.map(|bytes| unsafe { &mut *bytes }))
    }

    /// The buffer and the bytes of a buffer or a view.
    pub fn buffer_source(&self, source: Value) -> Option<(ArrayBuffer, Span<'_>)> {
        let of_view = || source.cast::<View>().map(|view| (view.buffer(), self.span(view).bytes()));
        source.cast().map(|buffer| (buffer, self.buffer_span(buffer))).or_else(of_view)
    }

    /// Gives a buffer from a snapshot its attachment again, with these bytes.
    pub(crate) fn restore_backing(&mut self, buffer: ArrayBuffer, bytes: &[u8]) -> Option<()> {
        let (length, max_length) = (buffer.byte_length(), is_resizable(buffer).then(|| buffer.max_byte_length()));
        let backing = if is_detached(buffer) { Backing::Detached } else { Backing::new(length, max_length)? };
        let size = counted_bytes(length, buffer.max_byte_length());
        self.heap.attachments.restore(buffer.backing(), buffer.value(), Box::new(backing), size);
        buffer.set_data(self.heap.attachments.get::<Backing>(buffer.backing()).address());
        self.buffer_span(buffer).write_bytes(bytes);
        Some(())
    }

    /// A `SharedArrayBuffer` of the current realm, on bytes that may have come from another thread.
    pub fn create_buffer_sharing(&mut self, bytes: SharedBytes) -> ArrayBuffer {
        let (length, max_length) = (bytes.byte_length(), bytes.max_byte_length());
        let prototype = self.realm().intrinsic(RealmSlot::SharedArrayBufferPrototype);
        self.adopt(prototype, Backing::Shared(bytes), length, max_length)
    }

    /// `None` unless the buffer is shared.
    pub fn shared_bytes(&self, buffer: ArrayBuffer) -> Option<SharedBytes> {
        match self.heap.attachments.get(buffer.backing()) {
            Backing::Shared(bytes) => Some(bytes.clone()),
            _ => None,
        }
    }

    fn take_backing(&mut self, buffer: ArrayBuffer) -> Backing {
        assert!(!is_shared(buffer));
        self.break_protector(Protector::NoDetachedBuffer);
        buffer.set_flags(buffer.flags() | ArrayBuffer::DETACHED);
        buffer.set_data(Backing::Detached.address());
        buffer.set_byte_length(0);
        buffer.set_max_byte_length(0);
        self.heap.attachments.set_bytes(buffer.backing(), size_of::<Backing>());
        std::mem::replace(self.heap.attachments.get_mut(buffer.backing()), Backing::Detached)
    }

    /// DetachArrayBuffer, for a buffer that is not shared.
    pub fn detach_buffer(&mut self, buffer: ArrayBuffer) {
        self.take_backing(buffer);
    }

    /// Detaches a buffer, and gives its contents to a new one of the current realm.
    pub fn transfer_buffer(&mut self, buffer: ArrayBuffer, length: u64, max_length: Option<u64>) -> Js<ArrayBuffer> {
        let prototype = self.realm().intrinsic(RealmSlot::ArrayBufferPrototype);
        let is_same_size = length == buffer.byte_length() && max_length.unwrap_or(length) == buffer.max_byte_length();
        if is_same_size && !is_detached(buffer) {
            let backing = self.take_backing(buffer);
            return Ok(self.adopt(prototype, backing, length, max_length));
        }
        let copy = self.create_buffer(prototype, length, max_length, false)?;
        self.buffer_span(copy).move_bytes(self.buffer_span(buffer));
        self.poll()?;
        self.detach_buffer(buffer);
        Ok(copy)
    }

    /// False if the buffer cannot have this length. A shared one only grows.
    pub fn resize_buffer(&mut self, buffer: ArrayBuffer, length: u64) -> Js<bool> {
        if !is_resizable(buffer) || length > buffer.max_byte_length() {
            return Ok(false);
        }
        self.reserve_for_buffer(length.saturating_sub(buffer.byte_length()))?;
        if !self.heap.attachments.get::<Backing>(buffer.backing()).commit(length) {
            return self.range_error(ALLOCATION_FAILED);
        }
        match self.shared_bytes(buffer) {
            Some(bytes) if !bytes.grow(length) => return Ok(false),
            Some(_) => {}
            None if length >= buffer.byte_length() => {}
            None => {
                let backing = self.heap.attachments.get::<Backing>(buffer.backing());
                let kept = backing.release_from(length);
                let rest = self.buffer_span(buffer).part(length, kept - length);
                rest.write_bytes(&vec![0; rest.len() as usize]);
            }
        }
        buffer.set_byte_length(length);
        self.heap.attachments.set_bytes(buffer.backing(), counted_bytes(length, buffer.max_byte_length()));
        Ok(true)
    }

    /// A typed array, or for [`ElementsKind::None`] a `DataView`. The offset is aligned for the kind, and the view lies
    /// within the buffer. Without a length it ends where the buffer does.
    #[inline]
    pub fn create_view(
        &mut self,
        prototype: Value,
        kind: ElementsKind,
        buffer: ArrayBuffer,
        byte_offset: u64,
        length: Option<u64>,
    ) -> View {
        let form = match kind {
            ElementsKind::None => Form::of::<View>().kind(Kind::DataView),
            _ => Form::of::<View>().elements(kind).flags(ShapeFlags::EXOTIC_ELEMENTS),
        };
        let shape = self.shape_for(form, prototype);
        let view: View = self.create(shape);
        view.set_buffer(buffer);
        view.set_data(buffer.data() + byte_offset);
        view.set_byte_offset(byte_offset);
        view.set_fixed_length(length.unwrap_or(View::TRACKS_LENGTH));
        assert!(byte_offset.is_multiple_of(1 << element_kind(view).size_shift()));
        if let Some(length) = view_length(view).filter(|_| !is_resizable(buffer)) {
            view.set_fixed_length(length);
            view.set_fast_length(if length <= Value::MAX_SMI as u64 { length as u32 } else { 0 });
        }
        view
    }

    /// All of a buffer's bytes.
    #[inline]
    pub fn buffer_span(&self, buffer: ArrayBuffer) -> Span<'_> {
        // SAFETY: the buffer owns at least this many bytes.
        unsafe { Span::new(self, buffer.data(), byte_length(buffer), ElementsKind::Uint8) }
    }

    /// A view's elements, or none if it is out of bounds.
    #[inline(always)]
    pub fn span(&self, view: View) -> Span<'_> {
        // SAFETY: `view_length` checks that the elements are in the buffer, and `create_view` their alignment.
        unsafe { Span::new(self, view.data(), view_length(view).unwrap_or(0), element_kind(view)) }
    }

    /// TypedArrayGetElement, with `None` for an index that is out of range.
    #[inline(always)]
    pub fn typed_element(&mut self, view: View, index: u64) -> Option<Value> {
        let span = self.span(view);
        let (kind, bits) = (span.kind(), (index < span.len()).then(|| span.get(index))?);
        Some(self.element_from_bits(kind, bits))
    }

    /// TypedArraySetElement: converts the value, then stores it if the index is in range.
    #[inline]
    pub fn set_typed_element(&mut self, view: View, index: u64, value: Value) -> Js<()> {
        let bits = self.to_element_bits(element_kind(view), value)?;
        let span = self.span(view);
        if index < span.len() {
            span.set(index, bits);
        }
        Ok(())
    }
}
