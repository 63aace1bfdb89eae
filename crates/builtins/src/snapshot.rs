//! The standard library's part in a snapshot.

use std::any::Any;
use std::io;
use std::sync::LazyLock;

use cutaway_layout::{Realm, Value};
use cutaway_vm::snapshot::Library;
use cutaway_vm::{NativeFn, Options, Vm};

use crate::registry::{self, Body};
use crate::{error, install, module};

pub struct StandardLibrary;

/// The bodies in Rust and those in JavaScript.
static BODIES: LazyLock<(Vec<NativeFn>, Vec<&str>)> = LazyLock::new(|| {
    let (mut natives, mut sources) = (Vec::with_capacity(registry::DECLARATIONS.len()), Vec::new());
    natives.extend(error::NATIVES);
    for (_, body) in registry::by_heading() {
        match body {
            Body::Rust(body) => natives.push(body),
            Body::JavaScript(source) => sources.push(source),
        }
    }
    (natives, sources)
});

impl Library for StandardLibrary {
    fn natives(&self) -> &[NativeFn] {
        &BODIES.0
    }

    fn sources(&self) -> &[&'static str] {
        &BODIES.1
    }

    fn save(&self, owner: Value, data: &dyn Any) -> Result<Vec<u8>, String> {
        module::save(data).ok_or_else(|| format!("an object with data outside the heap ({:?})", owner.kind()))
    }

    fn restore(&self, _: Value, bytes: &[u8]) -> Option<Box<dyn Any + Send>> {
        module::restore(bytes)
    }
}

/// An isolate with one realm, built piece by piece, and the handle of that.
pub fn build_isolate(options: Options) -> io::Result<(Box<Vm>, usize)> {
    let mut vm = Vm::new(options)?;
    let realm = vm.enter(|vm| {
        let realm: Realm = crate::create_realm(vm);
        vm.roots.handles.insert(realm.value())
    });
    Ok((vm, realm))
}

/// See [`Vm::from_image`].
pub fn restore_isolate(options: Options, image: &[u8], library: &dyn Library) -> io::Result<(Box<Vm>, usize)> {
    let (mut vm, realm) = Vm::from_image(options, image, library)?;
    install::entries(&mut vm);
    Ok((vm, realm))
}
