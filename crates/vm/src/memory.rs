//! Allocation, and what the collector needs from the isolate.

use std::collections::VecDeque;

use cutaway_heap::{Collection, Heap, Host, Stack, Tracer, with_stack};
use cutaway_layout::*;
use cutaway_masm::Cpu;
use slab::Slab;

use crate::frames::Frame;
use crate::inside::record::{Pause, Recorder};
use crate::options::trace;
use crate::{Js, Vm, code, string};

/// A smaller request is not checked: the cage has a reserve above the heap limit.
const MIN_CHECKED_BYTES: usize = 1 << 20;

/// The values that the isolate holds outside the heap.
pub struct Roots {
    /// The job queue. What a job's four values mean is the standard library's choice.
    pub jobs: VecDeque<[Value; 4]>,
    /// What the running job will settle, or `undefined`. Its form too is the standard library's choice.
    pub reacting: Value,
    /// Values that Rust data refers to, by index.
    pub handles: Slab<Value>,
    /// The table of registered symbols, or zero.
    pub symbols: Value,
    /// A weak list of the finalization registries, or zero.
    pub finalizers: Value,
    pub(crate) exception: Value,
    /// Where the exception was first thrown: a shared function and a bytecode offset, a script and a position, or
    /// zeros.
    pub(crate) thrown_at: [Value; 2],
    pub(crate) null_prototype_info: Value,
    /// Two tables of patterns by source, or zeros: the recently used, and the generation before.
    pub(crate) patterns: [Value; 2],
    /// The realm that Rust has entered, and the exit frame that was innermost then.
    pub(crate) entered_realm: (Value, usize),
}

impl Default for Roots {
    fn default() -> Roots {
        Roots {
            jobs: VecDeque::new(),
            reacting: Value::UNDEFINED,
            handles: Slab::new(),
            symbols: Value::ZERO,
            finalizers: Value::ZERO,
            exception: Value::UNDEFINED,
            thrown_at: [Value::ZERO; 2],
            null_prototype_info: Value::ZERO,
            patterns: [Value::ZERO; 2],
            entered_realm: (Value::ZERO, 0),
        }
    }
}

impl Roots {
    /// Visits what handles and waiting jobs hold, with a word for which.
    pub(crate) fn for_each_held(&self, visit: &mut dyn FnMut(Value, &'static str)) {
        self.handles.iter().for_each(|(_, &value)| visit(value, "handle"));
        self.jobs.iter().flatten().for_each(|&value| visit(value, "job"));
    }
}

/// The parts of the isolate that the collector traces or sweeps.
struct Owner<'vm> {
    roots: &'vm mut Roots,
    strings: &'vm mut string::Interner,
    code: &'vm mut code::Registry,
    recorder: Option<&'vm mut Recorder>,
}

impl Host for Owner<'_> {
    fn pins(&mut self, collection: Collection, pin: &mut dyn FnMut(Value)) {
        self.code.pins(collection, pin);
    }

    fn weak_pins(&mut self, hold: &mut dyn FnMut(Value)) {
        self.code.weak_pins(hold);
    }

    fn trace_roots(&mut self, tracer: &mut Tracer) {
        let Roots {
            jobs,
            reacting,
            handles,
            symbols,
            finalizers,
            exception,
            thrown_at,
            null_prototype_info,
            patterns,
            entered_realm,
        } = self.roots;
        let single =
            [reacting, symbols, finalizers, exception, &mut thrown_at[0], null_prototype_info, &mut entered_realm.0];
        let handles = handles.iter_mut().map(|(_, value)| value);
        jobs.iter_mut().flatten().chain(handles).chain(single).chain(patterns).for_each(|root| tracer.root(root));
    }

    fn sweep_weak_roots(&mut self, collection: Collection, tracer: &Tracer) {
        if collection == Collection::Full {
            let is_live = |value: Value| tracer.survivor(value).is_some();
            self.strings.sweep(is_live);
            self.code.sweep(is_live);
            self.recorder.iter_mut().for_each(|recorder| recorder.sweep(is_live));
        }
    }
}

impl Vm {
    pub fn collect_garbage(&mut self, collection: Collection) {
        self.without_collection(self.before_collection);
        self.release_dropped_handles();
        with_stack(self.stack_end, |stack| self.collect_below(stack, collection));
    }

    /// Frees all that is dead, for a caller whose frames hold no value: a native function that has read none, or the
    /// host outside any script. Their stale words then keep nothing.
    pub fn collect_all_garbage(&mut self) {
        self.exit_frame_bytes = Some(-frame::NATIVE_NEW_TARGET as usize);
        self.collect_garbage(Collection::Full);
        self.exit_frame_bytes = None;
    }

    /// Its frame must stay out of the scan: one stale word there can hold a dead list that grows for ever.
    #[inline(never)]
    fn collect_below(&mut self, mut stack: Stack, collection: Collection) {
        self.digest_samples();
        let _pause = Pause::for_collection();
        Frame::describe_all(&mut stack, self.exit_frame_bytes);
        let Vm { roots, strings, code, .. } = self;
        let recorder = self.recorder.as_deref_mut();
        let report = self.heap.collect(&stack, collection, &mut Owner { roots, strings, code, recorder });
        let collection = report.collection;
        self.code.forget_promoted();
        self.number_texts.clear();
        self.interrupter.request_check();
        if collection == Collection::Full {
            self.age_patterns();
            self.shape_caches.clear();
            self.after_full_collection();
        }
        self.record(|recorder, vm| recorder.collected(vm, &report));
        if self.options.trace_gc {
            let name = match collection {
                Collection::Minor => "Scavenge",
                Collection::Step => "Incremental-Marking",
                Collection::Full => "Mark-Compact",
            };
            let [before, after] = [report.used_before, report.used_after].map(|bytes| bytes as f64 / 1048576.0);
            trace!("[gc] {name} {before:.1} -> {after:.1} MB, pause {:.2} ms", report.pause.as_secs_f64() * 1e3);
        }
        if report.is_exhausted {
            self.interrupter.report_exhaustion();
        }
        self.check_roots();
    }

    /// Ends the script if its waiting jobs, timers and the like, which are outside the heap, pass the heap limit.
    #[cold]
    pub fn check_roots(&mut self) {
        /// With what a timer or a wait keeps beside it.
        const BYTES_PER_HANDLE: usize = 192;
        // A queue that doubles needs three times its size.
        let jobs = self.roots.jobs.len() * size_of::<[Value; 4]>() * 3;
        if jobs + self.roots.handles.len() * BYTES_PER_HANDLE > self.heap.limit() {
            self.interrupter.report_exhaustion();
        }
    }

    /// See [`Heap::pack`].
    pub(crate) fn pack_heap(&mut self) {
        let Vm { roots, strings, code, heap, .. } = self;
        heap.pack(&mut Owner { roots, strings, code, recorder: None });
    }

    /// Runs `work` with no collection, so that it may keep values in Rust's heap.
    pub fn without_collection<T>(&mut self, work: impl FnOnce(&mut Vm) -> T) -> T {
        self.collection_bans += 1;
        let result = work(self);
        self.collection_bans -= 1;
        result
    }

    /// Runs the collection that is due before `bytes` more are taken, in the heap or by an attachment.
    pub fn collect_if_due(&mut self, bytes: usize) {
        if let Some(collection) = self.heap.due(bytes).filter(|_| self.collection_bans == 0) {
            self.collect_garbage(collection);
        }
    }

    /// Throws unless the heap has room for something of a size that a script chose.
    #[inline(always)]
    pub fn reserve(&mut self, bytes: usize) -> Js<()> {
        if bytes < MIN_CHECKED_BYTES { Ok(()) } else { self.reserve_much(bytes) }
    }

    #[cold]
    fn reserve_much(&mut self, bytes: usize) -> Js<()> {
        let fits = |vm: &Vm| vm.heap.used_bytes().saturating_add(bytes) <= vm.heap.limit();
        if fits(self) {
            return Ok(());
        }
        if bytes <= self.heap.limit() && self.collection_bans == 0 {
            self.collect_garbage(Collection::Full);
        }
        match bytes {
            _ if fits(self) => Ok(()),
            _ if bytes > self.heap.limit() => self.range_error("Allocation failed: the heap limit is too low"),
            _ => self.terminate(crate::Termination::OutOfMemory),
        }
    }

    /// The caller fills the bytes before it allocates again.
    #[inline(always)]
    pub(crate) fn allocate_bytes(&mut self, size: u32) -> u32 {
        Heap::bump(size).unwrap_or_else(|| self.allocate_in_new_block(size))
    }

    /// For the stub that saves generated code's registers: no frame of Rust's below that holds a value.
    pub(crate) fn allocate_for_code(&mut self, size: u32) -> Value {
        self.exit_frame_bytes =
            Some(-frame::ARGUMENT_COUNT as usize + Cpu::NATIVE.allocatable.len().next_multiple_of(2) * 8);
        let start = self.allocate_bytes(size);
        self.exit_frame_bytes = None;
        Value::at(start)
    }

    #[inline(never)]
    fn allocate_in_new_block(&mut self, size: u32) -> u32 {
        if self.allocations.is_some() { self.allocate_watched(size) } else { self.allocate_young(size) }
    }

    #[inline(always)]
    pub(crate) fn allocate_young(&mut self, size: u32) -> u32 {
        self.collect_if_due(size as usize);
        // What cannot throw, such as flattening a rope, ends the script at its next check.
        if size > cage::MAX_SMALL_OBJECT
            && self.heap.used_bytes() + size as usize > self.heap.limit() + self.heap.limit() / 4
        {
            self.interrupter.report_exhaustion();
        }
        self.heap.allocate_young(size).expect("the cage has a reserve above the heap limit")
    }

    #[inline(always)]
    fn initialize<T: HeapType>(start: u32, shape: Shape, count: u32, size: u32) -> T {
        let is_raw = size == T::SIZE || shape.tail() as u8 >= Tail::Bytes as u8;
        cage::fill_slots(start, if is_raw { T::SIZE } else { size } / 4, Value::ZERO);
        cage::store_unrecorded(start, shape.value());
        cage::store_unrecorded(start + 4, Value::smi(count as i32));
        T::unchecked(Value::at(start))
    }

    /// An internal object with no tail. Its fields are zero.
    #[inline(always)]
    pub fn allocate<T: HeapType>(&mut self) -> T {
        let start = self.allocate_bytes(T::SIZE);
        cage::fill_slots(start, T::SIZE / 4, Value::ZERO);
        cage::store_unrecorded(start, Shape::of(T::KIND).value());
        T::unchecked(Value::at(start))
    }

    /// An internal object with a tail of `count`. Tagged slots are zero, and a raw tail is not initialized.
    #[inline(always)]
    pub fn allocate_sequence<T: HeapType>(&mut self, count: u32) -> T {
        self.allocate_of_kind(T::KIND, count)
    }

    #[inline(always)]
    pub(crate) fn allocate_of_kind<T: HeapType>(&mut self, kind: Kind, count: u32) -> T {
        let shape = Shape::of(kind);
        if !matches!(kind, Kind::DoubleArray | Kind::BigInt) {
            let size = shape.size_with_tail(count);
            return Self::initialize(self.allocate_bytes(size), shape, count, size);
        }
        // A spare word, before the object or after it, aligns its tail of 8-byte items.
        let size = T::SIZE + count * 8;
        let start = self.allocate_bytes(size + 4);
        let filler = if start.is_multiple_of(8) { start + size } else { start };
        cage::store_unrecorded(filler, Shape::of(Kind::WordFiller).value());
        Self::initialize(start + start % 8, shape, count, T::SIZE)
    }

    /// An internal object that never moves.
    pub(crate) fn allocate_fixed<T: HeapType>(&mut self, kind: Kind, count: u32) -> T {
        let shape = Shape::of(kind);
        let size = shape.size_with_tail(count);
        if self.options.gc_stress || self.heap.due(size as usize).is_some_and(|due| due != Collection::Minor) {
            self.collect_if_due(size as usize);
        }
        let start = self.heap.allocate_fixed(size);
        if self.allocations.is_some() {
            self.note_allocation(start, size);
        }
        Self::initialize(start, shape, count, size)
    }

    /// An array whose slots all hold `filler`, which is a Smi or a static value.
    #[inline(always)]
    pub fn fixed_array(&mut self, length: u32, filler: Value) -> FixedArray {
        debug_assert!(filler.is_static() && length <= FixedArray::MAX_LENGTH);
        if length == 0 {
            return FixedArray::EMPTY;
        }
        let array = FixedArray::unchecked(Value::at(self.allocate_bytes(FixedArray::offset_of(length))));
        array.set_shape(Shape::of(Kind::FixedArray));
        array.set_count(length as i32);
        cage::fill_slots(array.offset() + FixedArray::SIZE, length, filler);
        array
    }

    #[inline]
    pub fn fixed_array_of(&mut self, values: &[Value]) -> FixedArray {
        let array = self.fixed_array(values.len() as u32, Value::HOLE);
        (0..).zip(values).for_each(|(index, &value)| array.set(index, value));
        array
    }

    /// A Smi if the number is one, otherwise a heap number.
    #[inline(always)]
    pub fn number(&mut self, number: impl Into<f64>) -> Value {
        let number = number.into();
        Value::smi_from_f64(number).unwrap_or_else(|| self.heap_number(number).value())
    }

    /// For a length or an index up to 2^53.
    #[inline]
    pub fn integer(&mut self, integer: u64) -> Value {
        Value::try_smi(integer).unwrap_or_else(|| self.heap_number(integer as f64).value())
    }

    #[inline(always)]
    pub fn heap_number(&mut self, number: f64) -> HeapNumber {
        let boxed = self.allocate::<HeapNumber>();
        boxed.set_number(number);
        boxed
    }

    /// Adds a pair to a weak list, and gives the list, which is new if the old one was full.
    pub fn add_weak_pair(&mut self, list: Option<WeakPairs>, weak: Value, strong: Value) -> WeakPairs {
        let is_unused = |list: WeakPairs, index: u32| list.pair(index).0 == Value::ZERO;
        let list = list.filter(|&list| is_unused(list, list.length() - 1)).unwrap_or_else(|| {
            let live = list.into_iter().flat_map(WeakPairs::live);
            let larger = self.allocate_sequence::<WeakPairs>((list.map_or(0, WeakPairs::live_count) * 2).max(1));
            (0..).zip(live).for_each(|(index, (weak, strong))| larger.set_pair(index, weak, strong));
            larger
        });
        // The unused places come last.
        let (mut low, mut high) = (0, list.length() - 1);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if is_unused(list, middle) { (low, middle) } else { (middle + 1, high) };
        }
        list.set_pair(high, weak, strong);
        list
    }
}
