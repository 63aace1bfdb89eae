//! Text and bytes: `TextEncoder`, `TextDecoder`, `atob` and `btoa`.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use cutaway::{Bytes, Class, Instance, Members, This, TypedArray};
use encoding_rs::{DecoderResult, Encoding};

use super::{Holder, Text, option, text_or};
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
    stream: Option<encoding_rs::Decoder>,
}

pub fn install(global: &mut Holder) -> Result<()> {
    global.function("atob", atob)?;
    global.function("btoa", btoa)?;
    global.class::<Encoder>()?;
    global.class::<Decoder>()
}

fn btoa(Coerced(text): Text) -> Result<String> {
    let bytes: Result<Vec<u8>, _> = text.chars().map(u8::try_from).collect();
    bytes.map(|bytes| BASE64.encode(bytes)).map_err(|_| Error::named("InvalidCharacterError", "Invalid character"))
}

fn atob(Coerced(mut text): Text) -> Result<String> {
    text.retain(|c| !c.is_ascii_whitespace());
    match BASE64.decode(&text).ok().filter(|_| text.len().is_multiple_of(4) || !text.ends_with('=')) {
        Some(bytes) => Ok(encoding_rs::mem::decode_latin1(&bytes).into_owned()),
        None => Err(Error::named("InvalidCharacterError", "The string to be decoded is not correctly encoded.")),
    }
}

impl Class for Encoder {
    const NAME: &str = "TextEncoder";

    fn define(class: &mut Members<Encoder>) {
        class.constructor(|| Encoder);
        class.method("encode", encode);
        class.method("encodeInto", encode_into);
        class.getter("encoding", |_: &Encoder| "utf-8");
    }
}

fn encode(cx: &mut Context, _: This<Instance<Encoder>>, Rest(args): Rest<Value>) -> Result<Bytes> {
    text_or(cx, args.first(), "").map(|text| Bytes(text.into_bytes()))
}

fn encode_into(
    cx: &mut Context,
    _: This<Instance<Encoder>>,
    Coerced(text): Text,
    target: TypedArray<u8>,
) -> Result<Object> {
    let fitting = &text[..text.floor_char_boundary(target.length(cx)?)];
    target.copy_from(cx, fitting.as_bytes())?;
    cx.convert(BTreeMap::from([("read", fitting.encode_utf16().count()), ("written", fitting.len())]))
}

impl Class for Decoder {
    const NAME: &str = "TextDecoder";

    fn define(class: &mut Members<Decoder>) {
        class.constructor(Decoder::new);
        class.method(
            "decode",
            |cx: &mut Context, This(this): This<Instance<Decoder>>, input: Option<Value>, options: Option<Value>| {
                let Coerced::<bool>(is_stream) = option(cx, options.as_ref(), "stream")?;
                let Bytes(bytes) = cx.convert::<Option<Bytes>>(input)?.unwrap_or_default();
                this.borrow_mut(cx)?.decode(&bytes, !is_stream)
            },
        );
        class.getter("encoding", Decoder::name);
        class.getter("fatal", |this: &Decoder| this.is_fatal);
        class.getter("ignoreBOM", |this: &Decoder| this.keeps_mark);
    }
}

impl Decoder {
    fn new(cx: &mut Context, Rest(args): Rest<Value>) -> Result<Decoder> {
        let label = text_or(cx, args.first(), "utf-8")?;
        let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
            return Err(Error::range_error(format_args!("The \"{label}\" encoding is not supported")));
        };
        let Coerced(is_fatal) = option(cx, args.get(1), "fatal")?;
        let Coerced(keeps_mark) = option(cx, args.get(1), "ignoreBOM")?;
        Ok(Decoder { encoding, is_fatal, keeps_mark, stream: None })
    }

    fn name(&self) -> String {
        self.encoding.name().to_lowercase()
    }

    fn decode(&mut self, bytes: &[u8], is_last: bool) -> Result<String> {
        let mut stream = self.stream.take().unwrap_or_else(|| match self.keeps_mark {
            true => self.encoding.new_decoder_without_bom_handling(),
            false => self.encoding.new_decoder_with_bom_removal(),
        });
        let mut text = String::with_capacity(stream.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        if !self.is_fatal {
            _ = stream.decode_to_string(bytes, &mut text, is_last);
        } else if stream.decode_to_string_without_replacement(bytes, &mut text, is_last).0 != DecoderResult::InputEmpty
        {
            return Err(Error::type_error(format_args!("The encoded data was not valid for encoding {}", self.name())));
        }
        self.stream = (!is_last).then_some(stream);
        Ok(text)
    }
}
