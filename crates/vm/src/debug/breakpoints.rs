//! Where a function can stop, and making it stop there.

use cutaway_bytecode::{Decoded, Instruction, Opcode};
use cutaway_layout::*;

use super::FunctionKind;
use crate::{Js, List, Vm};

/// A statement's first instruction, or a return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BreakLocation {
    pub offset: u32,
    /// In the source. That of a return is the function's last character.
    pub position: u32,
    pub is_return: bool,
}

impl Vm {
    /// The functions of scripts, with those that have died since the last collection.
    pub fn find_functions(&mut self, is_wanted: impl Fn(Script) -> bool) -> Js<List> {
        self.without_collection(|vm| {
            let is_found = |shared: &SharedFunction| {
                !shared.has(FunctionFlags::BUILTIN) && shared.script().is_some_and(&is_wanted)
            };
            let mut words = Vec::new();
            vm.heap.for_each_object(|object| words.extend(object.cast().filter(is_found).map(|shared| shared.word())));
            let mut found = List::with_capacity(vm, words.len() as u64)?;
            words.into_iter().try_for_each(|word| found.push(vm, Value::from_word(word))).map(|()| found)
        })
    }

    /// By rising offset, for a function that has bytecode.
    pub fn break_locations(&mut self, function: SharedFunction) -> Vec<BreakLocation> {
        let (Some(bytecode), info) = (function.bytecode(), self.debug_info(function)) else { return Vec::new() };
        let data = self.function_data(function);
        // A module's top level only makes the function that has its statements.
        if data.info.as_ref().is_some_and(|info| info.kind == FunctionKind::Module && info.description.can_compile()) {
            return Vec::new();
        }
        // The span of a constructor is its class's, but that of its scope is its own.
        let end = info.scopes.first().map(|scope| scope.span.end).or(data.info.as_ref().map(|info| info.span.end));
        let end = end.unwrap_or_default().saturating_sub(1);
        let statements = info.statements.iter().rev().filter(|statement| statement.1 != end);
        let mut all: Vec<_> =
            statements.map(|&(offset, position)| BreakLocation { offset, position, is_return: false }).collect();
        let (code, mut is_suspending) = (bytecode.code(), false);
        for Decoded { instruction, start, .. } in Decoded::all(code.bytes()) {
            if instruction == Instruction::Return && !is_suspending {
                all.push(BreakLocation { offset: start, position: end, is_return: true });
            }
            is_suspending = matches!(instruction, Instruction::SuspendGenerator { .. });
        }
        all.sort_by_key(|location| location.offset);
        all.dedup_by_key(|location| location.offset);
        all
    }

    /// Replaces the breakpoints of a function that has bytecode. Each offset is that of an instruction.
    pub fn set_breakpoints(&mut self, function: SharedFunction, offsets: &[u32]) {
        let Some(bytecode) = function.bytecode() else { return };
        let mut executed = bytecode.code();
        if !offsets.is_empty() {
            let mut bytes = executed.bytes().to_vec();
            offsets.iter().for_each(|&offset| bytes[offset as usize] = Opcode::BREAKPOINT);
            executed = self.allocate_fixed(Kind::ByteArray, bytes.len() as u32);
            executed.copy_from_slice(&bytes);
        }
        self.replace_executed_code(bytecode, executed);
        let (mut flags, is_first) = (function.flags(), !function.has(FunctionFlags::HAS_BREAKPOINTS));
        flags.set(FunctionFlags::HAS_BREAKPOINTS, !offsets.is_empty());
        function.set_flags(flags);
        if is_first && !offsets.is_empty() {
            // Any code may have inlined it.
            self.discard_all_optimized();
            self.stop_frames();
        }
        self.select_entry(function);
        // While it had breakpoints it may have been told to wait for good.
        function.set_budget(0);
    }

    pub fn has_breakpoint(&self, function: SharedFunction, offset: u32) -> bool {
        function.bytecode().is_some_and(|bytecode| bytecode.executed().bytes()[offset as usize] == Opcode::BREAKPOINT)
    }
}
