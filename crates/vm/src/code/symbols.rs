//! Naming code made at run time for outside tools: `perf` and gdb.

use std::io::Write;

use cutaway_layout::SharedFunction;
use cutaway_masm::Code;
use cutaway_masm::debug::{Description, Registration};

use super::Tier;
use crate::Vm;

impl Vm {
    /// As in V8, `^` marks baseline code and `*` optimized code.
    pub(super) fn announce_code(&mut self, function: SharedFunction, code: &Code, tier: &Tier) -> Option<Registration> {
        let mark = if matches!(tier, Tier::Baseline(_)) { '^' } else { '*' };
        if self.options.perf_map {
            let name = self.name_and_place(function).replace(['\n', '\r'], " ");
            let line = format!("{:x} {:x} JS:{mark}{name}\n", code.address(), code.bytes().len());
            self.code.perf_map = self.code.perf_map.take().or_else(|| cutaway_os::files::open_perf_map().ok());
            if let Some(file) = &mut self.code.perf_map {
                _ = file.write_all(line.as_bytes());
            }
        }
        if !self.options.gdbjit {
            return None;
        }
        let (file, lines) = self.record(|recorder, _| recorder.lines_at(code.address())).flatten().unwrap_or_default();
        let name = format!("JS:{mark}{}", self.display_name(function));
        Registration::new(code, &Description { name: &name, file: &file, lines: &lines })
    }
}
