//! The machine code that the isolate has made, and how long it lives.

mod link;
mod tiering;
mod unwind;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;

use cutaway_heap::Collection;
use cutaway_layout::*;
use cutaway_masm::Code;
pub(crate) use tiering::Tiers;

use crate::Vm;

pub(crate) struct Compiled {
    code: Code,
    /// The code is freed with it.
    function: SharedFunction,
    tier: Tier,
}

enum Tier {
    /// See `BaselineCode::places`.
    Baseline(Vec<(u32, u32)>),
}

/// All code, by address.
#[derive(Default)]
pub(crate) struct Registry {
    all: BTreeMap<usize, Compiled>,
    perf_map: Option<File>,
}

impl Registry {
    fn containing(&self, address: usize) -> Option<&Compiled> {
        let (start, compiled) = self.all.range(..address).next_back()?;
        (address <= start + compiled.code.bytes().len()).then_some(compiled)
    }

    pub fn pins(&mut self, _: Collection, _: &mut dyn FnMut(Value)) {}
    pub fn weak_pins(&mut self, _: &mut dyn FnMut(Value)) {}
    pub fn sweep(&mut self, is_live: impl Fn(Value) -> bool) {
        self.all.retain(|_, compiled| is_live(compiled.function.value()));
    }
}

impl Vm {
    /// Gives the code's address, or `None` if the system has no memory for it.
    fn add_code(&mut self, function: SharedFunction, bytes: &[u8], tier: Tier) -> Option<usize> {
        let code = Code::new(bytes)?;
        let address = code.address();
        if self.options.perf_map {
            let mark = if matches!(tier, Tier::Baseline(_)) { '^' } else { '*' };
            let line = format!("{address:x} {:x} JS:{mark}{}\n", bytes.len(), self.name_and_place(function));
            let path = format!("/tmp/perf-{}.map", std::process::id());
            let open = || File::options().create(true).append(true).open(path).ok();
            self.code.perf_map = self.code.perf_map.take().or_else(open);
            _ = self.code.perf_map.as_mut().map(|file| file.write_all(line.as_bytes()));
        }
        self.code.all.insert(address, Compiled { code, function, tier });
        Some(address)
    }

    /// `name file:line`, for traces.
    pub(crate) fn name_and_place(&mut self, function: SharedFunction) -> String {
        let name = Some(self.debug_name(function)).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| {
            if function.has(FunctionFlags::TOP_LEVEL) { "<top level>" } else { "<anonymous>" }.into()
        });
        match self.source_place(function, 0) {
            Some(place) => format!("{name} {}:{}", place.script.name(), self.line_and_column(place).0 + 1),
            None => name,
        }
    }

    pub(crate) fn after_full_collection(&mut self) {
        crate::ic::clear_megamorphic_caches();
    }

    pub(crate) fn invalidate(&mut self, _: Dependency) {}
}
