//! `DataView`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::buffer::{Span, byte_length, is_detached, view_length};
use cutaway_vm::{Args, Js, Vm};

use super::array_buffer::detached;
use crate::function::require_new;

const OUT_OF_BOUNDS: &str = "Offset is outside the bounds of the DataView";

/// The bytes that a buffer has from `offset` on.
fn room_after(vm: &mut Vm, buffer: ArrayBuffer, offset: u64) -> Js<u64> {
    match byte_length(buffer).checked_sub(offset) {
        _ if is_detached(buffer) => detached(vm, "DataView"),
        Some(room) => Ok(room),
        None => vm.range_error(format_args!("Start offset {offset} is outside the bounds of the buffer")),
    }
}

/// <https://tc39.es/ecma262/#sec-dataview-buffer-byteoffset-bytelength>
#[builtin("DataView", length = 1, prototype = DataViewPrototype)]
fn data_view(vm: &mut Vm, args: Args) -> Js<Value> {
    const INVALID_LENGTH: &str = "Invalid DataView length";
    let (new_target, [buffer, offset, length]) = (require_new(vm, args)?, args.take());
    let Some(buffer) = buffer.cast() else {
        return vm.type_error("First argument to DataView constructor must be an ArrayBuffer");
    };
    let offset = vm.to_index(offset, "Start offset is outside the bounds of the buffer")?;
    let room = room_after(vm, buffer, offset)?;
    let length = if length.is_undefined() { None } else { Some(vm.to_index(length, INVALID_LENGTH)?) };
    if length > Some(room) {
        return vm.range_error(INVALID_LENGTH);
    }
    let prototype = vm.prototype_from_constructor(new_target, RealmSlot::DataViewPrototype)?;
    if length > Some(room_after(vm, buffer, offset)?) {
        return vm.range_error(INVALID_LENGTH);
    }
    Ok(vm.create_view(prototype, ElementsKind::None, buffer, offset, length).value())
}

#[cold]
fn method_name(args: Args) -> String {
    format!("DataView.prototype.{}", args.callee().shared().name().to_string().trim_start_matches("get "))
}

#[inline]
fn receiver(vm: &mut Vm, args: Args) -> Js<View> {
    match args.this() {
        this if this.kind() == Kind::DataView => Ok(View::unchecked(this)),
        this => vm.incompatible_receiver(&method_name(args), this),
    }
}

#[inline]
fn current_length(vm: &mut Vm, args: Args, view: View) -> Js<u64> {
    view_length(view).map_or_else(|| detached(vm, method_name(args)), Ok)
}

/// <https://tc39.es/ecma262/#sec-get-dataview.prototype.buffer>
#[builtin("get DataView.prototype.buffer")]
fn get_buffer(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok(receiver(vm, args)?.buffer().value())
}

/// <https://tc39.es/ecma262/#sec-get-dataview.prototype.bytelength>
#[builtin("get DataView.prototype.byteLength", intrinsic = DataViewByteLength)]
fn get_byte_length(vm: &mut Vm, args: Args) -> Js<Value> {
    let view = receiver(vm, args)?;
    current_length(vm, args, view).map(|length| vm.integer(length))
}

/// <https://tc39.es/ecma262/#sec-get-dataview.prototype.byteoffset>
#[builtin("get DataView.prototype.byteOffset")]
fn get_byte_offset(vm: &mut Vm, args: Args) -> Js<Value> {
    let view = receiver(vm, args)?;
    current_length(vm, args, view).map(|_| vm.integer(view.byte_offset()))
}

#[inline(always)]
fn bytes_at<'vm>(vm: &'vm mut Vm, args: Args, view: View, index: u64, size: u64) -> Js<Span<'vm>> {
    if index + size > current_length(vm, args, view)? {
        return vm.range_error(OUT_OF_BOUNDS);
    }
    Ok(vm.span(view).part(index, size))
}

/// Where byte `index` of `size` is in the number that they make.
#[inline(always)]
fn shift_of(index: u64, size: u64, is_little_endian: bool) -> u64 {
    8 * if is_little_endian { index } else { size - 1 - index }
}

/// <https://tc39.es/ecma262/#sec-getviewvalue>
#[inline(always)]
fn get(vm: &mut Vm, args: Args, kind: ElementsKind) -> Js<Value> {
    let (view, index, size) = (receiver(vm, args)?, vm.to_index(args.at(0), OUT_OF_BOUNDS)?, 1 << kind.size_shift());
    let (bytes, is_little_endian) = (bytes_at(vm, args, view, index, size)?, args.at(1).is_truthy());
    let bits = (0..size).fold(0, |bits, index| bits | bytes.get(index) << shift_of(index, size, is_little_endian));
    Ok(vm.element_from_bits(kind, bits))
}

/// <https://tc39.es/ecma262/#sec-setviewvalue>
#[inline(always)]
fn set(vm: &mut Vm, args: Args, kind: ElementsKind) -> Js<Value> {
    let (view, index, size) = (receiver(vm, args)?, vm.to_index(args.at(0), OUT_OF_BOUNDS)?, 1 << kind.size_shift());
    let bits = vm.to_element_bits(kind, args.at(1))?;
    let (bytes, is_little_endian) = (bytes_at(vm, args, view, index, size)?, args.at(2).is_truthy());
    (0..size).for_each(|index| bytes.set(index, bits >> shift_of(index, size, is_little_endian)));
    Ok(Value::UNDEFINED)
}

macro_rules! accessors {
    ($kind:ident, $getter:ident $get:literal, $setter:ident $set:literal, $fast_get:ident $fast_set:ident) => {
        #[builtin($get, length = 1, intrinsic = $fast_get)]
        fn $getter(vm: &mut Vm, args: Args) -> Js<Value> {
            get(vm, args, ElementsKind::$kind)
        }

        #[builtin($set, length = 2, intrinsic = $fast_set)]
        fn $setter(vm: &mut Vm, args: Args) -> Js<Value> {
            set(vm, args, ElementsKind::$kind)
        }
    };
}

accessors!(Int8, get_i8 "DataView.prototype.getInt8", set_i8 "DataView.prototype.setInt8", GetInt8 SetInt8);
accessors!(Uint8, get_u8 "DataView.prototype.getUint8", set_u8 "DataView.prototype.setUint8", GetUint8 SetUint8);
accessors!(Int16, get_i16 "DataView.prototype.getInt16", set_i16 "DataView.prototype.setInt16", GetInt16 SetInt16);
accessors!(Uint16, get_u16 "DataView.prototype.getUint16", set_u16 "DataView.prototype.setUint16", GetUint16 SetUint16);
accessors!(Int32, get_i32 "DataView.prototype.getInt32", set_i32 "DataView.prototype.setInt32", GetInt32 SetInt32);
accessors!(Uint32, get_u32 "DataView.prototype.getUint32", set_u32 "DataView.prototype.setUint32", GetUint32 SetUint32);
accessors!(Float16, get_f16 "DataView.prototype.getFloat16", set_f16 "DataView.prototype.setFloat16", None None);
accessors!(Float32, get_f32 "DataView.prototype.getFloat32", set_f32 "DataView.prototype.setFloat32", GetFloat32 SetFloat32);
accessors!(Float64, get_f64 "DataView.prototype.getFloat64", set_f64 "DataView.prototype.setFloat64", GetFloat64 SetFloat64);
accessors!(BigInt64, get_i64 "DataView.prototype.getBigInt64", set_i64 "DataView.prototype.setBigInt64", None None);
accessors!(BigUint64, get_u64 "DataView.prototype.getBigUint64", set_u64 "DataView.prototype.setBigUint64", None None);
