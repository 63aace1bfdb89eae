//! Arrays as text.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm, number, write_string};

use super::like::ArrayLike;
use super::store::Store;
use crate::string::Builder;

/// The words of the objects that are being joined. The stack pins them, so the words do not change.
#[derive(Default)]
struct Joining(Vec<u32>);

/// An object that contains itself counts as empty there, as in every browser.
fn join_with(
    vm: &mut Vm,
    this: ArrayLike,
    separator: JsString,
    append: impl Fn(&mut Vm, &mut Builder, Value) -> Js<()>,
) -> Js<Value> {
    let joining = &mut vm.extension::<Joining>().0;
    if this.length == 0 || joining.contains(&this.object.word()) {
        return Ok(Value::EMPTY_STRING);
    }
    joining.push(this.object.word());
    let result = concatenate(vm, this, separator, append);
    vm.extension::<Joining>().0.pop();
    cage::keep_alive(this.object.value());
    result
}

fn concatenate(
    vm: &mut Vm,
    this: ArrayLike,
    separator: JsString,
    append: impl Fn(&mut Vm, &mut Builder, Value) -> Js<()>,
) -> Js<Value> {
    let least = vm.check_string_length((this.length - 1).saturating_mul(separator.length().into()))?;
    let (separator, mut text) = (vm.flatten(separator), Builder::with_capacity((least as usize * 4).clamp(32, 4096)));
    for index in 0..this.length {
        if index > 0 {
            text.push_units(separator.units());
        }
        let element = this.get(vm, index)?;
        if !element.is_nullish() {
            append(vm, &mut text, element)?;
        }
    }
    Ok(text.finish(vm)?.value())
}

/// If the items are all strings the length is known, so their characters are copied only once.
fn join_strings(vm: &mut Vm, items: FixedArray, count: u32, separator: JsString) -> Js<Option<JsString>> {
    let (mut length, mut is_wide) =
        (u64::from(count.saturating_sub(1)) * u64::from(separator.length()), separator.is_wide());
    for index in 0..count {
        let Some(string) = items.get(index).cast::<JsString>() else { return Ok(None) };
        (length, is_wide) = (length + u64::from(string.length()), is_wide | string.is_wide());
    }
    let length = vm.check_string_length(length)?;
    if count == 1 || length == 0 {
        return Ok(Some(if count == 1 { JsString::unchecked(items.get(0)) } else { JsString::EMPTY }));
    }
    vm.reserve((length as usize) << usize::from(is_wide))?;
    let (separator, joined, mut at) = (vm.flatten(separator), vm.allocate_string(length, is_wide), 0);
    for index in 0..count {
        if index > 0 {
            joined.initialize(at, separator.units());
            at += separator.units().len() as u32;
        }
        at += write_string(joined, at, JsString::unchecked(items.get(index)));
        vm.poll()?;
    }
    Ok(Some(joined))
}

pub(crate) fn join_elements(vm: &mut Vm, this: ArrayLike, separator: Value) -> Js<Value> {
    let separator = if separator.is_undefined() { statics::character(b',') } else { vm.to_string(separator)? };
    if let Some(store) =
        Store::readable(vm, this.object, this.length).filter(|store| store.kind >= ElementsKind::Packed)
        && let Some(joined) = join_strings(vm, store.values(), this.length as u32, separator)?
    {
        return Ok(joined.value());
    }
    join_with(vm, this, separator, |vm, text, element| {
        let Some(number) = element.as_number() else { return text.push_value(vm, element) };
        number::with_text(number, |digits| text.push_latin1(digits.as_bytes()));
        text.check(vm)
    })
}

pub(crate) fn join_for_locale(vm: &mut Vm, this: ArrayLike, args: Args) -> Js<Value> {
    let count = if crate::library::locale_methods(vm).is_some() { 2 } else { 0 };
    join_with(vm, this, statics::character(b','), |vm, text, element| {
        let localized = vm.invoke(element, names::TO_LOCALE_STRING, &args.take::<2>()[..count])?;
        text.push_value(vm, localized)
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
