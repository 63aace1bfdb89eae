//! The start of every cage: objects at fixed offsets, which never move or die and refer only to each other.

use crate::{JsString, Kind, Validity, Value, cage, names};

/// A cell for chains that cannot change.
pub const ALWAYS_VALID: Validity = Validity::unchecked(Value::at(144));

/// Spaced so that the bits of a string's kind can be tested in its shape's word.
pub const SHAPES: u32 = 1024;
pub const SHAPE_STRIDE: u32 = 64;

/// The interned string of each Latin-1 character.
pub const CHARACTERS: u32 = SHAPES + Kind::Object as u32 * SHAPE_STRIDE;
pub const CHARACTER_SHIFT: u32 = 4;

pub const NAMES: u32 = CHARACTERS + (256 << CHARACTER_SHIFT);

/// The feedback vector of every cold function. Its caches stay empty, and nothing reads what arithmetic records in it.
pub const COLD_FEEDBACK: Value = Value::at(names::END);
pub const MAX_COLD_SITES: u32 = 16_000;

pub const END: u32 = (names::END + 8 + MAX_COLD_SITES * 8).next_multiple_of(cage::BLOCK_SIZE);

#[inline(always)]
pub const fn character(unit: u8) -> JsString {
    JsString::unchecked(Value::at(CHARACTERS + ((unit as u32) << CHARACTER_SHIFT)))
}
