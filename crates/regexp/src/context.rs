//! The working memory and the settings that all of one thread's searches share.

use crate::ExecError;
use std::sync::{Arc, atomic::AtomicU32};

/// Stack sizes, in slots. A search that fills the stack starts again, so the steps are large.
const FIRST_STACK: usize = 1 << 13;
const STACK_GROWTH: usize = 16;
const MAX_STACK: usize = 1 << 25;
const MAX_IDLE_STACK: usize = 1 << 21;

/// When patterns become machine code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tiering {
    /// Never: for running without executable memory.
    Bytecode,
    /// Once they have run often or long.
    #[default]
    Adaptive,
    /// Before their first run.
    Native,
}

/// What [`crate::Regex::exec`] works in. It starts empty, and grows as searches need.
#[derive(Debug, Default)]
pub struct Context {
    /// Set by a search that has changed [`crate::Regex::bytes`]. The caller clears it.
    pub has_compiled: bool,
    pub(crate) interrupt: Arc<AtomicU32>,
    pub(crate) tiering: Tiering,
    pub(crate) slots: Vec<u32>,
    pub(crate) stack: Vec<u32>,
}

impl Context {
    /// While `interrupt` is not zero, a search that backtracks or loops ends with [`ExecError::Interrupted`].
    pub fn new(interrupt: Arc<AtomicU32>, tiering: Tiering) -> Self {
        Context { interrupt, tiering, ..Context::default() }
    }

    pub(crate) fn grow_stack(&mut self) -> Result<(), ExecError> {
        let size = (self.stack.len() * STACK_GROWTH).max(FIRST_STACK);
        if size > MAX_STACK {
            return Err(ExecError::OutOfMemory);
        }
        // Zeroed pages cost nothing until they are touched.
        self.stack = vec![0; size];
        Ok(())
    }

    pub(crate) fn release_large_stack(&mut self) {
        if self.stack.len() > MAX_IDLE_STACK {
            self.stack = vec![0; MAX_IDLE_STACK];
        }
    }
}
