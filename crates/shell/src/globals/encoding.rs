//! Text and bytes: `TextEncoder`, `TextDecoder`, `atob` and `btoa`.

use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use cutaway::internals::vm::buffer;
use encoding_rs::{DecoderResult, Encoding};

use super::class::{self, define_class, receiver, require_new};
use super::{buffer_of, define_accessor, define_functions, named_error, option, text_of};
use crate::prelude::*;

/// <https://infra.spec.whatwg.org/#forgiving-base64>
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

struct Encoder;

struct Decoder {
    encoding: &'static Encoding,
    is_fatal: bool,
    keeps_mark: bool,
    /// The state of a stream that has not ended.
    stream: Mutex<Option<encoding_rs::Decoder>>,
}

pub fn install(vm: &mut Vm, global: Object) -> Js<()> {
    define_functions(vm, global, &[("atob", 1, atob), ("btoa", 1, btoa)]);
    let methods = [("encode", 0, encode as NativeFn), ("encodeInto", 2, encode_into)];
    let encoder = define_class(vm, global, ("TextEncoder", 0, new_encoder), &methods);
    let decoder = define_class(vm, global, ("TextDecoder", 0, new_decoder), &[("decode", 0, decode)]);
    let getters: [(Object, &str, NativeFn); 4] = [
        (encoder, "encoding", |vm, args| receiver::<Encoder>(vm, args).map(|_| vm.string("utf-8").value())),
        (decoder, "encoding", |vm, args| {
            receiver::<Decoder>(vm, args).map(|this| vm.string(&this.encoding.name().to_lowercase()).value())
        }),
        (decoder, "fatal", |vm, args| Ok(receiver::<Decoder>(vm, args)?.is_fatal.into())),
        (decoder, "ignoreBOM", |vm, args| Ok(receiver::<Decoder>(vm, args)?.keeps_mark.into())),
    ];
    getters.into_iter().try_for_each(|(holder, name, getter)| define_accessor(vm, holder, name, getter, None))
}

fn btoa(vm: &mut Vm, args: Args) -> Js<Value> {
    let text = vm.to_string(args.at(0))?;
    let bytes: Result<Vec<u8>, _> = vm.flatten(text).units().iter().map(u8::try_from).collect();
    let Ok(bytes) = bytes else { return named_error(vm, "InvalidCharacterError", "Invalid character") };
    checked_string(vm, &BASE64.encode(bytes)).map(JsString::value)
}

fn atob(vm: &mut Vm, args: Args) -> Js<Value> {
    let mut text = text_of(vm, args.at(0))?;
    text.retain(|c| !c.is_ascii_whitespace());
    match BASE64.decode(&text).ok().filter(|_| text.len().is_multiple_of(4) || !text.ends_with('=')) {
        Some(bytes) => Ok(vm.string_from_units(Units::Latin1(&bytes)).value()),
        None => named_error(vm, "InvalidCharacterError", "The string to be decoded is not correctly encoded."),
    }
}

fn new_encoder(vm: &mut Vm, args: Args) -> Js<Value> {
    require_new(vm, args)?;
    class::create(vm, args, Arc::new(Encoder))
}

fn encode(vm: &mut Vm, args: Args) -> Js<Value> {
    receiver::<Encoder>(vm, args)?;
    let text = if args.at(0).is_undefined() { String::new() } else { text_of(vm, args.at(0))? };
    let buffer = buffer_of(vm, text.as_bytes())?;
    Ok(vm
        .create_view(builtins::buffer::view_prototype(vm, ElementsKind::Uint8), ElementsKind::Uint8, buffer, 0, None)
        .value())
}

fn encode_into(vm: &mut Vm, args: Args) -> Js<Value> {
    receiver::<Encoder>(vm, args)?;
    let text = text_of(vm, args.at(0))?;
    let Some(target) = args.at(1).cast::<View>().filter(|view| view.shape().elements_kind() == ElementsKind::Uint8)
    else {
        return vm.type_error("The destination must be a Uint8Array");
    };
    let fitting = &text[..text.floor_char_boundary(buffer::view_length(target).unwrap_or(0) as usize)];
    vm.span(target).write_bytes(fitting.as_bytes());
    let result = vm.create_object();
    for (name, count) in [("read", fitting.encode_utf16().count()), ("written", fitting.len())] {
        let (name, count) = (vm.name(name), vm.integer(count as u64));
        vm.add_property(result, name, count, Attributes::DEFAULT);
    }
    Ok(result.value())
}

fn new_decoder(vm: &mut Vm, args: Args) -> Js<Value> {
    require_new(vm, args)?;
    let label = if args.at(0).is_undefined() { "utf-8".to_owned() } else { text_of(vm, args.at(0))? };
    let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        return vm.range_error(format_args!("The \"{label}\" encoding is not supported"));
    };
    let is_fatal = option(vm, args.at(1), "fatal")?.is_truthy();
    let keeps_mark = option(vm, args.at(1), "ignoreBOM")?.is_truthy();
    class::create(vm, args, Arc::new(Decoder { encoding, is_fatal, keeps_mark, stream: Mutex::default() }))
}

fn decode(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = receiver::<Decoder>(vm, args)?;
    let is_last = !option(vm, args.at(1), "stream")?.is_truthy();
    let bytes = match (args.at(0).cast::<ArrayBuffer>(), args.at(0).cast::<View>()) {
        (Some(buffer), _) => vm.buffer_span(buffer).to_bytes(),
        (_, Some(view)) => vm.span(view).bytes().to_bytes(),
        _ if args.at(0).is_undefined() => Vec::new(),
        _ => return vm.type_error("The input must be an ArrayBuffer or a view of one"),
    };
    let mut stream = this.stream.lock().unwrap().take().unwrap_or_else(|| match this.keeps_mark {
        true => this.encoding.new_decoder_without_bom_handling(),
        false => this.encoding.new_decoder_with_bom_removal(),
    });
    let mut text = String::with_capacity(stream.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
    if !this.is_fatal {
        _ = stream.decode_to_string(&bytes, &mut text, is_last);
    } else if stream.decode_to_string_without_replacement(&bytes, &mut text, is_last).0 != DecoderResult::InputEmpty {
        let name = this.encoding.name().to_lowercase();
        return vm.type_error(format_args!("The encoded data was not valid for encoding {name}"));
    }
    *this.stream.lock().unwrap() = (!is_last).then_some(stream);
    checked_string(vm, &text).map(JsString::value)
}
