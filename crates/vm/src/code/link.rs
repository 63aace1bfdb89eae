//! The machine code that is linked into the program, and the isolate's tables that lead to it.

use cutaway_layout::{Entry, SharedFunction, Stub, isolate};

use crate::Vm;

std::arch::global_asm!(include_str!(concat!(env!("OUT_DIR"), "/builtins.s")));
include!(concat!(env!("OUT_DIR"), "/offsets.rs"));

unsafe extern "C" {
    static cutaway_builtins: u8;
    static cutaway_builtins_end: u8;
}

pub(crate) fn anchor() -> usize {
    (&raw const cutaway_builtins).addr()
}

#[inline]
pub(crate) fn stub_address(stub: Stub) -> usize {
    anchor() + STUBS[stub as usize] as usize
}

/// From the anchor, for an opcode with no prefix.
pub(crate) fn handler_offset(opcode: u8) -> u32 {
    HANDLERS[0][usize::from(opcode)]
}

/// Whether an address is in a stub or a handler.
pub(crate) fn is_linked(address: usize) -> bool {
    (anchor()..(&raw const cutaway_builtins_end).addr()).contains(&address)
}

pub(super) fn set_entry(shared: SharedFunction, address: usize) {
    shared.set_entry(address.wrapping_sub(anchor()) as i64);
}

impl Vm {
    pub(crate) fn link(&mut self) {
        isolate::set(isolate::ANCHOR, anchor());
        isolate::set(isolate::DEOPT_COUNTDOWN, self.options.deopt_every_n_times);
        Stub::ALL.iter().for_each(|&stub| isolate::set(isolate::stub(stub), stub_address(stub)));
        Entry::ALL.iter().for_each(|&entry| isolate::set(isolate::entry(entry), crate::entries::address_of(entry)));
        self.link_handlers();
    }

    pub(crate) fn link_handlers(&mut self) {
        for (scale, handlers) in (0..).zip(HANDLERS) {
            for (opcode, &offset) in (0..).zip(handlers) {
                isolate::set(isolate::DISPATCH_TABLE + (scale * 256 + opcode) * 8, anchor() + offset as usize);
            }
        }
        self.observe_bytecodes(stub_address(Stub::ObserveBytecode));
    }

    pub(crate) fn set_entry_stub(&mut self, shared: SharedFunction, stub: Stub) {
        set_entry(shared, stub_address(stub));
    }
}
