//! The stubs: machine code that every tier calls.

mod access;
mod arithmetic;
mod bridge;
mod call;
mod collections;
mod create;
mod elements;
mod intrinsics;
mod literals;
mod reflection;
mod strings;

use cutaway_layout::Stub;
use cutaway_masm::Label;

use crate::asm::Asm;

/// Writes stubs one after another, and keeps their names for the symbol table.
pub(crate) struct Stubs {
    pub asm: Asm,
    pub symbols: Vec<(String, Label)>,
}

impl Stubs {
    /// Code that has a name but no [`Stub`]. It starts with no frame.
    pub fn define_named(&mut self, name: String, label: Label, write: impl FnOnce(&mut Asm)) {
        self.asm.align(16);
        self.asm.bind(label);
        self.asm.has_frame = false;
        self.symbols.push((name, label));
        write(&mut self.asm);
        self.asm.flush();
    }

    pub fn define(&mut self, stub: Stub, write: impl FnOnce(&mut Asm)) {
        self.define_named(format!("{stub:?}"), self.asm.stub_label(stub), write);
    }

    /// Code that only other stubs jump to.
    fn define_inner(&mut self, name: &str, write: impl FnOnce(&mut Asm)) -> Label {
        let label = self.asm.label();
        self.define_named(name.into(), label, write);
        label
    }
}

pub(crate) fn define_all(stubs: &mut Stubs) {
    bridge::define(stubs);
    call::define(stubs);
    access::define(stubs);
    arithmetic::define(stubs);
    strings::define(stubs);
    create::define(stubs);
    literals::define(stubs);
    intrinsics::define(stubs);
    collections::define(stubs);
    reflection::define(stubs);
}
