//! What the targets share.

use cutaway::Engine;

pub fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

/// The text in one byte a character, if it fits.
pub fn latin1(text: &str) -> Option<Vec<u8>> {
    text.chars().map(|letter| u8::try_from(letter).ok()).collect()
}

/// An engine that has run `script`. Its `widen` gives the same text in two bytes a character.
pub fn engine_with(script: &str) -> Engine {
    let mut engine = Engine::new().unwrap();
    engine.eval::<()>("const widen = text => ('\u{3c0}' + text).slice(1);").unwrap();
    engine.eval::<()>(script).unwrap();
    engine
}
