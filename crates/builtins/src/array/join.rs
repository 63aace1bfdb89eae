//! Arrays as text.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, List, Vm};

use super::like::ArrayLike;

/// The words of the objects that are being joined. The stack pins them, so the words do not change.
#[derive(Default)]
struct Joining(Vec<u32>);

/// An object that contains itself counts as empty there, as in every browser.
fn join_with(
    vm: &mut Vm,
    this: ArrayLike,
    separator: JsString,
    text_of: impl FnMut(&mut Vm, Value) -> Js<JsString>,
) -> Js<Value> {
    let joining = &mut vm.extension::<Joining>().0;
    if this.length == 0 || joining.contains(&this.object.word()) {
        return Ok(Value::EMPTY_STRING);
    }
    joining.push(this.object.word());
    let result = concatenate(vm, this, separator, text_of);
    vm.extension::<Joining>().0.pop();
    cage::keep_alive(this.object.value());
    result
}

fn concatenate(
    vm: &mut Vm,
    this: ArrayLike,
    separator: JsString,
    mut text_of: impl FnMut(&mut Vm, Value) -> Js<JsString>,
) -> Js<Value> {
    let mut length = vm.check_string_length((this.length - 1).saturating_mul(separator.length().into()))?;
    // One separator goes between two strings, and a Smi stands for a run of further ones.
    let (mut pieces, mut skipped) = (List::with_capacity(vm, this.length.min(1 << 16))?, 0);
    let mut is_wide = separator.is_wide() && this.length > 1;
    for index in 0..this.length {
        let element = this.get(vm, index)?;
        let text = if element.is_nullish() { JsString::EMPTY } else { text_of(vm, element)? };
        if text == JsString::EMPTY {
            skipped += separator.count().min(1);
            continue;
        }
        if skipped > 0 {
            pieces.push(vm, Value::smi(std::mem::take(&mut skipped)))?;
        }
        pieces.push(vm, text)?;
        length = vm.check_string_length(u64::from(length) + u64::from(text.length()))?;
        is_wide |= text.is_wide();
    }
    if length == 0 || this.length == 1 {
        return Ok(pieces.pop().filter(|_| length > 0).unwrap_or(Value::EMPTY_STRING));
    }
    pieces.push(vm, Value::smi(skipped))?;
    vm.reserve((length as usize) << u8::from(is_wide))?;
    let (separator, result, mut at) = (vm.flatten(separator), vm.allocate_string(length, is_wide), 0);
    let mut write = |units: Units| {
        // The separator after the last element has no room.
        if at < length {
            result.initialize(at, units);
            at += units.len() as u32;
        }
    };
    for piece in pieces.iter() {
        piece.cast::<JsString>().inspect(|text| text.for_each_piece(&mut write));
        (0..piece.as_smi().unwrap_or(1)).for_each(|_| write(separator.units()));
    }
    Ok(result.value())
}

pub(crate) fn join_elements(vm: &mut Vm, this: ArrayLike, separator: Value) -> Js<Value> {
    let separator = if separator.is_undefined() { statics::character(b',') } else { vm.to_string(separator)? };
    join_with(vm, this, separator, Vm::to_string)
}

pub(crate) fn join_for_locale(vm: &mut Vm, this: ArrayLike, args: Args) -> Js<Value> {
    join_with(vm, this, statics::character(b','), |vm, element| {
        let text = vm.invoke(element, names::TO_LOCALE_STRING, &args.take::<2>())?;
        vm.to_string(text)
    })
}

/// <https://tc39.es/ecma262/#sec-array.prototype.join>
#[builtin("Array.prototype.join", length = 1)]
fn join(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "join")?;
    join_elements(vm, this, args.at(0))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tolocalestring>
#[builtin("Array.prototype.toLocaleString")]
fn to_locale_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = ArrayLike::receiver(vm, args.this(), "toLocaleString")?;
    join_for_locale(vm, this, args)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tostring>
#[builtin("Array.prototype.toString")]
fn to_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = vm.to_object(args.this())?;
    let join = vm.get(object, names::JOIN)?;
    let method = if join.is_callable() { join } else { vm.realm().intrinsic(RealmSlot::ObjectToString) };
    vm.call(method, object.value(), &[])
}
