//! Lists the recommended emoji, one a line, for the properties of strings that ICU4X lacks.
//!
//! The `emojis` crate's table is full of pointers, which every start of the engine would have to relocate.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    let mut lines = String::new();
    for emoji in emojis::iter() {
        for variant in emoji.skin_tones().map_or_else(|| vec![emoji], Iterator::collect) {
            lines.extend([variant.as_str(), "\n"]);
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("emoji.txt"), lines)
}
