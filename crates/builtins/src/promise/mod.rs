//! The `promise` chapter.

use cutaway_vm::{Js, Vm};

pub(crate) fn prepare(_: &mut Vm) -> Js<()> {
    Ok(())
}

pub(crate) fn finish(_: &mut Vm) -> Js<()> {
    Ok(())
}
