//! Reading source text.

use std::path::Path;
use std::{fs, io};

/// UTF-8, or what the byte-order mark says. Malformed bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The system's reason, without the number that Rust adds.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("cannot read {}: {}", path.display(), reason(&error)))
}

pub fn read(path: &Path) -> Result<String, String> {
    read_bytes(path).map(|bytes| decode(&bytes))
}

pub fn read_standard_input() -> Result<String, String> {
    let mut bytes = Vec::new();
    let result = io::Read::read_to_end(&mut io::stdin(), &mut bytes);
    result.map(|_| decode(&bytes)).map_err(|error| format!("cannot read standard input: {}", reason(&error)))
}
