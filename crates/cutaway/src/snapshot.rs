//! Starting an engine: from the snapshot that is built in, or from one of the host's.

use std::any::Any;
use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use cutaway_builtins::snapshot::{StandardLibrary, restore_isolate};
use cutaway_os::files;
use cutaway_vm::snapshot::Library;
use cutaway_vm::snapshot::envelope::{self, Kind};
use cutaway_vm::{NativeFn, Options};

use crate::function::host::{self, Host};
use crate::raw::{Value, Vm};
use crate::{Error, Result};

/// An engine's heap, from which any number of engines can start, on any thread. Cloning it is cheap.
///
/// ```
/// use cutaway::Engine;
///
/// let mut engine = Engine::new()?;
/// engine.define("unit", || "m")?;
/// engine.eval::<()>("const squares = new Map([[12, 144]]), area = side => squares.get(side) + unit()")?;
/// let snapshot = engine.into_snapshot()?;
///
/// let mut engine = Engine::builder().snapshot(&snapshot).build()?;
/// engine.define("unit", || "ft")?;
/// assert_eq!(engine.eval::<String>("area(12)")?, "144ft");
/// # Ok::<(), cutaway::Error>(())
/// ```
///
/// Only the executable that made a snapshot accepts it. A checksum finds damage but not forgery, so trust a snapshot's
/// file as you would the executable's.
#[derive(Clone)]
pub struct Snapshot(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl Snapshot {
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Snapshot> {
        Snapshot::checked(bytes.into())
    }

    fn checked(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Snapshot> {
        match envelope::open(Kind::Snapshot, bytes.as_ref()) {
            Ok(_) => Ok(Snapshot(Arc::new(bytes))),
            Err(refusal) => Err(Error::Snapshot(format!("the snapshot cannot be used: {refusal}"))),
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        (*self.0).as_ref()
    }

    pub fn read(path: impl AsRef<Path>) -> Result<Snapshot> {
        Snapshot::checked(files::read_on_huge_pages(path.as_ref()).map_err(|error| file_error(path.as_ref(), error))?)
    }

    /// Replaces the file whole, or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        write_whole(path.as_ref(), self.as_bytes())
    }

    pub(crate) fn of(vm: Box<Vm>) -> Result<Snapshot> {
        let realm = vm.home_realm;
        match vm.into_image(realm, &WithHostFunctions::default()) {
            Ok(image) => Ok(Snapshot(Arc::new(envelope::seal(Kind::Snapshot, &image)))),
            Err(culprit) => Err(Error::Snapshot(format!("a snapshot cannot hold {culprit}"))),
        }
    }

    /// An isolate, and the handle of its realm.
    pub(crate) fn start(&self, options: Options) -> io::Result<(Box<Vm>, usize)> {
        let library = WithHostFunctions::default();
        let (mut vm, realm) = restore_isolate(options, envelope::payload(self.as_bytes()), &library)?;
        host::await_successors(&mut vm, library.restored.take());
        Ok((vm, realm))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Snapshot({} bytes)", self.as_bytes().len())
    }
}

#[cfg(feature = "snapshot")]
pub(crate) fn start_new(options: Options) -> io::Result<(Box<Vm>, usize)> {
    restore_isolate(options, include_bytes!(concat!(env!("OUT_DIR"), "/start-up.image")), &StandardLibrary)
}

#[cfg(not(feature = "snapshot"))]
pub(crate) use cutaway_builtins::snapshot::build_isolate as start_new;

pub(crate) fn file_error(path: &Path, error: io::Error) -> Error {
    Error::File(path.to_owned(), error)
}

pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    files::replace(path, bytes).map_err(|error| file_error(path, error))
}

/// A host function is saved as its name.
#[derive(Default)]
struct WithHostFunctions {
    restored: RefCell<Vec<String>>,
}

impl Library for WithHostFunctions {
    fn natives(&self) -> &[NativeFn] {
        StandardLibrary.natives()
    }

    fn sources(&self) -> &[&'static str] {
        StandardLibrary.sources()
    }

    fn save(&self, owner: Value, data: &dyn Any) -> Result<Vec<u8>, String> {
        match (data.downcast_ref::<Host>(), crate::class::name_of(data)) {
            (Some(function), _) => Ok(function.name.clone().into_bytes()),
            (_, Some(class)) => Err(format!("an instance of {class}")),
            _ => StandardLibrary.save(owner, data),
        }
    }

    fn restore(&self, owner: Value, bytes: &[u8]) -> Option<Box<dyn Any + Send>> {
        if !owner.is_callable() {
            return StandardLibrary.restore(owner, bytes);
        }
        let name = str::from_utf8(bytes).ok()?.to_owned();
        self.restored.borrow_mut().push(name.clone());
        Some(Box::new(Host::restored(name)))
    }
}
