//! The isolate: objects, shapes, strings, inline caches, frames and tiering.
//!
//! Any method that takes `&mut Vm` may collect garbage. Values on the machine stack stay alive and in place, so code
//! here needs no rooting; values in Rust's own heap are invisible, so it keeps none there. Use [`List`] or a handle.

#![allow(clippy::wrong_self_convention, reason = "the specification's conversions are named ToString and so on")]

pub mod bigint;
pub mod buffer;
pub mod debug;
pub mod inside;
pub mod math;
pub mod number;
pub mod regexp;
pub mod snapshot;
pub mod table;

mod call;
mod code;
mod convert;
mod entries;
mod error;
mod exotic;
mod extensions;
mod frames;
mod function;
mod global;
mod handles;
mod ic;
mod interrupt;
mod key;
mod list;
mod memory;
mod object;
mod operators;
mod options;
mod random;
mod realm;
mod script;
mod shape;
mod source;
mod stack;
mod string;

use std::any::Any;
use std::cell::RefCell;
use std::io;

use cutaway_heap::Heap;
use cutaway_layout::{PrototypeInfo, cage, isolate};

pub use call::{Args, NativeFn};
pub use code::BestTier;
pub use convert::{Hint, MAX_SAFE_INTEGER, to_int32};
pub use cutaway_compiler::{Role, stored};
pub use cutaway_heap::Collection;
pub use error::{Js, Throw};
pub use frames::StackFrame;
pub use function::{Construction, FunctionData};
pub use handles::Handle;
pub use interrupt::{Interrupter, Termination};
pub use key::Key;
pub use list::List;
pub use memory::Roots;
pub use object::{Copying, Integrity, Property, PropertyDescriptor, narrowest_kind};
pub use operators::{Operator, exponentiate, remainder};
pub use options::Options;
pub use script::Goal;
pub use shape::Form;
pub use source::SourcePlace;
pub use string::write_string;

/// One heap with its realms and compiled code. It may change threads whenever it is not entered.
pub struct Vm {
    pub options: Options,
    pub roots: Roots,
    pub regexp_context: cutaway_regexp::Context,
    /// Visits the calls that wait for the running job, which only the standard library can find.
    pub visit_awaiters: fn(&Vm, &mut dyn FnMut(StackFrame)),
    /// Lets the embedder drop the handles that it need not hold during a collection. It may allocate.
    pub before_collection: fn(&mut Vm),
    /// Runs at each `debugger` statement, before a debugger hears of it.
    pub on_debugger_statement: fn(&mut Vm) -> Js<()>,
    /// The index in [`Roots::handles`] of the realm that the embedder's calls start in.
    pub home_realm: usize,
    handles: handles::Handles,
    strings: string::Interner,
    shape_caches: shape::Caches,
    number_texts: number::Cache,
    natives: call::Natives,
    /// The data of the functions of the image that this started from.
    archive: RefCell<stored::Archive>,
    code: code::Registry,
    interrupter: Interrupter,
    termination: Option<Termination>,
    /// Above the outermost frame that may hold a value.
    stack_end: usize,
    /// While above zero, the heap grows instead of collecting.
    collection_bans: u32,
    /// While Rust's innermost frames hold no value: how much lies below the frame pointer of the stub that called them.
    exit_frame_bytes: Option<usize>,
    realm_count: u32,
    last_script_id: i32,
    debugger: Option<Box<debug::Attachment>>,
    call_counts: entries::CallCounts,
    recorder: Option<Box<inside::record::Recorder>>,
    sampler: Option<Box<inside::Sampler>>,
    allocations: Option<Box<inside::AllocationWatch>>,
    extensions: extensions::Extensions,
    /// Last, since dropping the others may read it.
    pub heap: Heap,
}

impl Vm {
    /// Fails if the system refuses the cage's address space. Use the result inside [`Vm::enter`].
    pub fn new(options: Options) -> io::Result<Box<Vm>> {
        let mut vm = Vm::without_objects(options)?;
        vm.enter(|vm| {
            vm.without_collection(|vm| vm.roots.null_prototype_info = vm.allocate::<PrototypeInfo>().value())
        });
        Ok(vm)
    }

    fn without_objects(options: Options) -> io::Result<Box<Vm>> {
        let outer_cage = cage::base();
        let heap = Heap::new(options.heap_config())?;
        let interrupter = Interrupter::new(heap.base());
        let regexp_tiering =
            if options.jitless { cutaway_regexp::Tiering::Bytecode } else { cutaway_regexp::Tiering::Adaptive };
        let mut vm = Box::new(Vm {
            roots: Roots::default(),
            regexp_context: cutaway_regexp::Context::new(interrupter.flag(), regexp_tiering),
            visit_awaiters: |_, _| {},
            before_collection: |_| {},
            on_debugger_statement: |_| Ok(()),
            home_realm: 0,
            handles: handles::Handles::default(),
            strings: string::Interner::new(),
            shape_caches: shape::Caches::default(),
            number_texts: number::Cache::default(),
            natives: call::Natives::default(),
            archive: RefCell::default(),
            code: code::Registry::default(),
            interrupter,
            termination: None,
            stack_end: 0,
            collection_bans: 0,
            exit_frame_bytes: None,
            realm_count: 0,
            last_script_id: 0,
            debugger: None,
            call_counts: entries::CallCounts::default(),
            recorder: inside::record::Recorder::wanted_by(&options),
            sampler: options.explain.then(Box::default),
            allocations: None,
            extensions: extensions::Extensions::default(),
            options,
            heap,
        });
        isolate::set(isolate::VM, &raw mut *vm);
        vm.seed_random();
        vm.limit_ropes();
        vm.link();
        // SAFETY: this is the cage that the thread had before.
        unsafe { cage::enter(outer_cage) };
        Ok(vm)
    }

    /// The isolate's one `T`, for state that another crate owns. It must hold no values, only handles.
    #[inline]
    pub fn extension<T: Any + Send + Default>(&mut self) -> &mut T {
        self.extensions.get()
    }
}

// The embedding API moves isolates between threads.
const _: () = {
    const fn is_send<T: Send>() {}
    is_send::<Vm>()
};

impl Drop for Vm {
    fn drop(&mut self) {
        self.interrupter.detach();
    }
}
