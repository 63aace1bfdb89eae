//! What an isolate is told when it is made.

use std::time::Duration;

use cutaway_heap::{MAX_HEAP_LIMIT, RESERVED_ADDRESSES};

const DEFAULT_OBJECT_LIMIT: usize = 2 << 30;

#[derive(Clone, Debug)]
pub struct Options {
    /// Make no machine code at run time.
    pub jitless: bool,
    pub baseline: bool,
    pub optimizer: bool,
    /// The optimizer's budgets, for warm code and for hot.
    pub quick_budget: bool,
    pub full_budget: bool,
    /// Compile a function's bytecode on its first call.
    pub lazy: bool,
    pub allow_natives: bool,

    pub always_baseline: bool,
    /// Optimize every function before it first runs, with generic operations.
    pub always_optimize: bool,
    /// Speculate after two calls or loop turns.
    pub jit_fuzzing: bool,
    /// Use no threads and fixed seeds.
    pub predictable: bool,
    /// Zero for never.
    pub deopt_every_n_times: u32,
    /// Optimize as if a debugger were attached.
    pub debuggable_code: bool,
    pub gc_stress: bool,
    pub verify_heap: bool,

    /// The bytes of machine stack that scripts may use, if the thread has so many.
    pub stack_size: usize,
    /// The bytes that objects and buffers may take. `None` suits the machine.
    pub heap_limit: Option<usize>,
    /// For each call that the embedder makes.
    pub time_limit: Option<Duration>,

    pub print_ast: bool,
    pub print_scopes: bool,
    /// List bytecode with its source lines and meanings.
    pub annotate: bool,
    pub print_bytecode: bool,
    pub print_bytecode_filter: Option<String>,
    pub print_opt_graph: bool,
    pub print_opt_code: bool,
    pub trace_ic: bool,
    pub trace_maps: bool,
    pub trace_opt: bool,
    pub trace_deopt: bool,
    pub trace_osr: bool,
    pub trace_gc: bool,
    pub trace_ignition: bool,
    pub runtime_call_stats: bool,
    /// Describe generated code in the map file that `perf` reads.
    pub perf_map: bool,
    /// Describe generated code to gdb.
    pub gdbjit: bool,
    /// Record what slows the program, and sample where its time goes. The sampling takes over `SIGPROF`.
    pub explain: bool,
    /// Keep all bytecode and machine code in that recording.
    pub explain_with_code: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            jitless: false,
            baseline: true,
            optimizer: true,
            quick_budget: true,
            full_budget: true,
            lazy: true,
            allow_natives: false,
            always_baseline: false,
            always_optimize: false,
            jit_fuzzing: false,
            predictable: false,
            deopt_every_n_times: 0,
            debuggable_code: false,
            gc_stress: false,
            verify_heap: false,
            stack_size: 984 << 10,
            heap_limit: None,
            time_limit: None,
            print_ast: false,
            print_scopes: false,
            annotate: false,
            print_bytecode: false,
            print_bytecode_filter: None,
            print_opt_graph: false,
            print_opt_code: false,
            trace_ic: false,
            trace_maps: false,
            trace_opt: false,
            trace_deopt: false,
            trace_osr: false,
            trace_gc: false,
            trace_ignition: false,
            runtime_call_stats: false,
            perf_map: false,
            gdbjit: false,
            explain: false,
            explain_with_code: false,
        }
    }
}

impl Options {
    /// Collecting and growing take room beyond the limit, so it stays well below what the process may have.
    pub(crate) fn heap_config(&self) -> cutaway_heap::Config {
        // Buffers and the compilers have only the addresses that the cage leaves.
        let memory_cap = cutaway_os::process::memory_cap(RESERVED_ADDRESSES);
        let (total, for_objects) = match self.heap_limit {
            Some(wanted) => (wanted.min(memory_cap / 3), MAX_HEAP_LIMIT),
            None => (memory_cap / 4, DEFAULT_OBJECT_LIMIT),
        };
        let (limit, attachment_allowance) = (total.min(for_objects), total.saturating_sub(for_objects));
        cutaway_heap::Config { limit, attachment_allowance, stress: self.gc_stress, verify: self.verify_heap }
    }

    /// Whether something wants to know where each part of optimized code comes from.
    pub(crate) fn describes_code(&self) -> bool {
        self.print_opt_graph || self.print_opt_code || self.trace_deopt || self.gdbjit || self.explain
    }
}

/// Writes a line of a trace or listing to standard output. A closed pipe is no error.
macro_rules! trace {
    ($($arguments:tt)*) => {{
        use std::io::Write;
        _ = writeln!(std::io::stdout(), $($arguments)*);
    }};
}
pub(crate) use trace;
