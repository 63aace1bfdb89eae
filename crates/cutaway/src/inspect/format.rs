//! The arguments of `console.log`, with the format specifiers of the first.

use cutaway_vm::number;

use super::{Inspect, format_number, inspect, text_of};
use crate::convert::Allowance;
use crate::raw::*;

pub fn format_all(vm: &mut Vm, values: impl Iterator<Item = Value>, settings: Inspect) -> Js<String> {
    let (mut values, mut words, allowance) = (values.peekable(), Vec::new(), Allowance::start());
    if let Some(first) = values.next_if(|first| first.is_string()) {
        let template = text_of(vm, first)?;
        words.push(if values.peek().is_some() { substitute(vm, &template, &mut values, settings)? } else { template });
    }
    for value in values {
        words.push(if value.is_string() { text_of(vm, value)? } else { inspect(vm, value, settings)? });
        allowance.check(vm)?;
    }
    Ok(words.join(" "))
}

fn substitute(vm: &mut Vm, template: &str, values: &mut impl Iterator<Item = Value>, settings: Inspect) -> Js<String> {
    let (mut text, mut characters, allowance) = (String::new(), template.chars().peekable(), Allowance::start());
    while let Some(character) = characters.next() {
        let Some(specifier) = characters.next_if(|&next| character == '%' && "sdifjoOc%".contains(next)) else {
            text.push(character);
            continue;
        };
        match (specifier != '%').then(|| values.next()) {
            Some(Some(value)) => text += &convert(vm, specifier, value, settings)?,
            Some(None) => text.extend(['%', specifier]),
            None => text.push('%'),
        }
        allowance.check(vm)?;
    }
    Ok(text)
}

fn convert(vm: &mut Vm, specifier: char, value: Value, settings: Inspect) -> Js<String> {
    let plain = Inspect::default();
    match specifier {
        's' if value.is_string() || value.is_callable() || has_own_conversion(vm, value) => text_of(vm, value),
        's' => inspect(vm, value, Inspect { depth: 0, ..plain }),
        'd' | 'i' if value.is::<BigInt>() => inspect(vm, value, plain),
        'd' | 'i' | 'f' if value.is::<Symbol>() => Ok("NaN".to_owned()),
        'd' => vm.to_number(value).map(format_number),
        'i' | 'f' => Ok(format_number(leading_number(text_of(vm, value)?.trim_start().as_bytes(), specifier == 'i'))),
        'j' => {
            let (json, stringify) = (vm.key("JSON"), vm.key("stringify"));
            let json = vm.get(vm.realm().global(), json)?;
            let text = vm.invoke(json, stringify, &[value]);
            match vm.completion(text)? {
                Ok(text) => text_of(vm, text),
                Err(error) if vm.describe(error).contains("circular structure") => Ok("[Circular]".to_owned()),
                Err(error) => vm.rethrow(error),
            }
        }
        'o' => inspect(vm, value, Inspect { depth: 4, shows_hidden: true, ..settings }),
        'O' => inspect(vm, value, settings),
        _ => Ok(String::new()),
    }
}

/// As `parseInt` or `parseFloat`.
fn leading_number(text: &[u8], is_integer: bool) -> f64 {
    if !is_integer {
        return number::parse_prefix(text).map_or(f64::NAN, |(number, _)| number);
    }
    let (is_negative, unsigned) = number::split_sign(text);
    let (radix, rest) = number::split_radix(unsigned).filter(|&(radix, _)| radix == 16).unwrap_or((10, unsigned));
    match number::leading_digits(rest, radix) {
        [] => f64::NAN,
        digits => number::from_digits(digits, radix) * if is_negative { -1.0 } else { 1.0 },
    }
}

/// Whether the program has said how the object is to become a string.
fn has_own_conversion(vm: &mut Vm, value: Value) -> bool {
    [names::SYMBOL_TO_PRIMITIVE, names::TO_STRING].into_iter().any(|name| {
        let method = value.cast().and_then(|object| vm.peek(object, name)?.cast::<Closure>());
        method.is_some_and(|method| !method.shared().has(FunctionFlags::BUILTIN))
    })
}
