//! Makes the start-up snapshot. It is a crate of its own so that a build script can depend on it or not, by a feature.

use std::error::Error;

use cutaway_builtins::snapshot::{StandardLibrary, build_isolate};
use cutaway_vm::Options;

/// The image of an isolate with one new realm, for any build of this source.
pub fn start_up_image() -> Result<Vec<u8>, Box<dyn Error>> {
    let (vm, realm) = build_isolate(Options { predictable: true, ..Options::default() })?;
    if !vm.has_only_natives_of(&StandardLibrary) {
        return Err("a new realm has a native function that no macro declares".into());
    }
    Ok(vm.into_image(realm, &StandardLibrary)?)
}
