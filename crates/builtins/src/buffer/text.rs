//! `Uint8Array` to and from base64 and hexadecimal.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};
use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::buffer::element_kind;
use cutaway_vm::{Args, Js, Vm};

use super::typed;
use crate::options::Options;

const BAD_CHARACTER: &str = "Found a character that cannot be part of a valid base64 string.";
const BAD_ENDING: &str = "The base64 input terminates with an incomplete chunk.";

/// What to do with a last chunk of fewer than four characters.
#[derive(Clone, Copy, PartialEq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

#[derive(Clone, Copy)]
enum Format {
    Base64 { is_url: bool, last_chunk: LastChunk },
    Hex,
}

/// What was decoded before the end, the limit or an error. Libraries do not stop where the specification does.
#[derive(Default)]
struct Decoded {
    read: usize,
    bytes: Vec<u8>,
}

fn sextet(unit: u16, is_url: bool) -> Option<u32> {
    let value = match (u8::try_from(unit).ok()?, is_url) {
        (letter @ b'A'..=b'Z', _) => letter - b'A',
        (letter @ b'a'..=b'z', _) => letter - b'a' + 26,
        (digit @ b'0'..=b'9', _) => digit - b'0' + 52,
        (b'+', false) | (b'-', true) => 62,
        (b'/', false) | (b'_', true) => 63,
        _ => return None,
    };
    Some(value.into())
}

impl Decoded {
    /// Adds the bytes of two to four characters.
    fn push_chunk(&mut self, bits: u32, count: usize, read: usize) {
        self.bytes.extend_from_slice(&(bits << (6 * (4 - count))).to_be_bytes()[1..count]);
        self.read = read;
    }

    /// <https://tc39.es/ecma262/#sec-frombase64>
    fn read_base64(
        &mut self,
        vm: &Vm,
        text: Units,
        is_url: bool,
        last: LastChunk,
        limit: usize,
    ) -> Result<(), &'static str> {
        let is_space = |unit: u16| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_whitespace());
        let mut units = vm.until_interrupted(text.iter()).enumerate().filter(|&(_, unit)| !is_space(unit));
        let (mut bits, mut count) = (0, 0);
        let padding = loop {
            if self.bytes.len() == limit {
                return Ok(());
            }
            let Some((index, unit)) = units.next() else { break 0 };
            if unit == u16::from(b'=') {
                let rest = units.try_fold(0, |rest, (_, next)| (next == unit).then_some(rest + 1));
                break 1 + rest.filter(|rest| count >= 2 && count + rest < 4).ok_or(BAD_CHARACTER)?;
            }
            (bits, count) = (bits << 6 | sextet(unit, is_url).ok_or(BAD_CHARACTER)?, count + 1);
            if count - 1 > limit - self.bytes.len() {
                return Ok(());
            }
            if count == 4 {
                self.push_chunk(bits, count, index + 1);
                (bits, count) = (0, 0);
            }
        };
        match (count, count + padding == 4, last) {
            (0, ..) => self.read = text.len(),
            (_, false, LastChunk::StopBeforePartial) => {}
            (_, true, LastChunk::Strict) if bits & ((1 << (2 * padding)) - 1) != 0 => {
                return Err("The base64 input terminates with non-zero padding bits.");
            }
            (2.., false, LastChunk::Loose) if padding == 0 => self.push_chunk(bits, count, text.len()),
            (_, true, _) => self.push_chunk(bits, count, text.len()),
            _ => return Err(BAD_ENDING),
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-fromhex>
    fn read_hex(&mut self, vm: &Vm, text: Units, limit: usize) -> Result<(), &'static str> {
        const MESSAGE: &str = "Input string must contain hex characters in even length";
        if !text.len().is_multiple_of(2) {
            return Err(MESSAGE);
        }
        let digit = |index| char::from_u32(text.at(index).into()).and_then(|digit| digit.to_digit(16)).ok_or(MESSAGE);
        while self.read < text.len() && self.bytes.len() < limit && !vm.is_interrupted() {
            self.bytes.push((digit(self.read)? << 4 | digit(self.read + 1)?) as u8);
            self.read += 2;
        }
        Ok(())
    }
}

impl Format {
    fn base64(vm: &mut Vm, options: Value) -> Js<Format> {
        let options = Options::new(vm, options)?;
        let is_url = is_url(vm, options)?;
        let choices = [
            ("loose", LastChunk::Loose),
            ("strict", LastChunk::Strict),
            ("stop-before-partial", LastChunk::StopBeforePartial),
        ];
        Ok(Format::Base64 { is_url, last_chunk: options.choice(vm, "lastChunkHandling", &choices)? })
    }

    fn decode(self, vm: &mut Vm, text: JsString, limit: usize) -> (Decoded, Js<()>) {
        let (text, mut decoded) = (vm.flatten(text), Decoded::default());
        let outcome = match self {
            Format::Base64 { is_url, last_chunk } => decoded.read_base64(vm, text.units(), is_url, last_chunk, limit),
            Format::Hex => decoded.read_hex(vm, text.units(), limit),
        };
        (decoded, outcome.or_else(|message| vm.syntax_error(message)))
    }

    fn create(self, vm: &mut Vm, text: JsString) -> Js<Value> {
        let (decoded, outcome) = self.decode(vm, text, usize::MAX);
        outcome?;
        let view = typed::create(vm, ElementsKind::Uint8, decoded.bytes.len() as u64)?;
        vm.span(view).write_bytes(&decoded.bytes);
        Ok(view.value())
    }

    fn set(self, vm: &mut Vm, view: View, text: JsString) -> Js<Value> {
        let (_, length) = typed::validate(vm, view.value(), "decoding")?;
        let (decoded, outcome) = self.decode(vm, text, length as usize);
        vm.span(view).write_bytes(&decoded.bytes);
        outcome?;
        let result = vm.create_object();
        for (name, count) in [("read", decoded.read), ("written", decoded.bytes.len())] {
            let (name, count) = (vm.name(name), vm.integer(count as u64));
            vm.add_property(result, name, count, Attributes::DEFAULT);
        }
        Ok(result.value())
    }
}

fn is_url(vm: &mut Vm, options: Options) -> Js<bool> {
    options.choice(vm, "alphabet", &[("base64", false), ("base64url", true)])
}

fn receiver(vm: &mut Vm, args: Args, method: &str) -> Js<View> {
    let view = typed::cast(args.this()).filter(|&view| element_kind(view) == ElementsKind::Uint8);
    view.map_or_else(|| vm.incompatible_receiver(&format!("Uint8Array.prototype.{method}"), args.this()), Ok)
}

fn input(vm: &mut Vm, args: Args) -> Js<JsString> {
    args.at(0).cast().map_or_else(|| vm.type_error("input argument must be a string"), Ok)
}

/// `length_of` gives the length of the text for a number of bytes.
fn encode(vm: &mut Vm, view: View, length_of: impl Fn(u64) -> u64, encode: impl Fn(Vec<u8>) -> Vec<u8>) -> Js<Value> {
    let (_, length) = typed::validate(vm, view.value(), "encoding")?;
    let text_length = vm.check_string_length(length_of(length))?;
    vm.reserve(text_length as usize)?;
    let mut text = Vec::with_capacity(text_length as usize);
    for step in vm.steps(0..length, false) {
        text.extend(encode(vm.span(view).part(step.start, step.end - step.start).to_bytes()));
    }
    vm.poll()?;
    Ok(vm.string_from_units(Units::Latin1(&text)).value())
}

/// <https://tc39.es/ecma262/#sec-uint8array.frombase64>
#[builtin("Uint8Array.fromBase64", length = 1)]
fn from_base64(vm: &mut Vm, args: Args) -> Js<Value> {
    let text = input(vm, args)?;
    Format::base64(vm, args.at(1))?.create(vm, text)
}

/// <https://tc39.es/ecma262/#sec-uint8array.fromhex>
#[builtin("Uint8Array.fromHex", length = 1)]
fn from_hex(vm: &mut Vm, args: Args) -> Js<Value> {
    let text = input(vm, args)?;
    Format::Hex.create(vm, text)
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.setfrombase64>
#[builtin("Uint8Array.prototype.setFromBase64", length = 1)]
fn set_from_base64(vm: &mut Vm, args: Args) -> Js<Value> {
    let (view, text) = (receiver(vm, args, "setFromBase64")?, input(vm, args)?);
    Format::base64(vm, args.at(1))?.set(vm, view, text)
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.setfromhex>
#[builtin("Uint8Array.prototype.setFromHex", length = 1)]
fn set_from_hex(vm: &mut Vm, args: Args) -> Js<Value> {
    let (view, text) = (receiver(vm, args, "setFromHex")?, input(vm, args)?);
    Format::Hex.set(vm, view, text)
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.tobase64>
#[builtin("Uint8Array.prototype.toBase64")]
fn to_base64(vm: &mut Vm, args: Args) -> Js<Value> {
    let (view, options) = (receiver(vm, args, "toBase64")?, Options::new(vm, args.at(0))?);
    let engine = match (is_url(vm, options)?, options.get(vm, "omitPadding")?.is_truthy()) {
        (false, false) => &STANDARD,
        (false, true) => &STANDARD_NO_PAD,
        (true, false) => &URL_SAFE,
        (true, true) => &URL_SAFE_NO_PAD,
    };
    encode(vm, view, |length| length.div_ceil(3) * 4, |bytes| engine.encode(bytes).into_bytes())
}

/// <https://tc39.es/ecma262/#sec-uint8array.prototype.tohex>
#[builtin("Uint8Array.prototype.toHex")]
fn to_hex(vm: &mut Vm, args: Args) -> Js<Value> {
    let view = receiver(vm, args, "toHex")?;
    let digits = |byte: u8| [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
    encode(vm, view, |length| length * 2, |bytes| bytes.into_iter().flat_map(digits).collect())
}
