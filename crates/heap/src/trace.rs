//! Finding what is live. One trace serves every kind of collection: it copies what is in a condemned block, and in a
//! full collection or a step of marking it also marks the rest.

use cutaway_layout::cage::{self, MARK_BITS, MAX_SMALL_OBJECT, block};
use cutaway_layout::{HeapObject, Shape, Tail, Value, feedback};
use cutaway_masm::native::prefetch;
use rustc_hash::FxHashMap;

use crate::blocks::{Blocks, Use};
use crate::memory::{has_bit, set_mark};
use crate::space::{Gap, Space, fill};

/// The strong slots of an object's fixed part and of a tagged tail, as two ranges of offsets.
#[inline(always)]
pub(crate) fn strong_ranges(start: u32, shape: Shape, size: u32) -> [(u32, u32); 2] {
    let end = if shape.tail() == Tail::Tagged { size } else { shape.instance_size().into() };
    [(start + 4, start + u32::from(shape.raw_start())), (start + u32::from(shape.raw_end()), start + end)]
}

/// A large array is marked this many bytes at a time.
const SLICE: u32 = 16 << 10;

/// What a trace has still to do. Incremental marking keeps it from step to step.
#[derive(Default)]
pub(crate) struct Work {
    /// Marked or copied objects whose slots have not been visited.
    pub pending: Vec<u32>,
    /// For each large array that is partly visited, its next slot.
    pub slices: Vec<u32>,
    /// Slots that the program wrote while marking was under way.
    pub written: Vec<u32>,
    /// Slots that marking has found to point into sparse blocks, which will be emptied.
    pub into_sparse: Vec<u32>,
    weak_tables: Vec<HeapObject>,
    ephemeron_tables: Vec<HeapObject>,
    /// Ephemeron tables are visited last, when most of their keys are known to be live.
    unvisited_tables: Vec<HeapObject>,
    /// For each key that is not yet known to be live, the last of its waiters.
    waiting: FxHashMap<Value, u32>,
    /// A value slot, and the waiter before it for the same key.
    waiters: Vec<(u32, Option<u32>)>,
    woken: Vec<u32>,
}

impl Work {
    /// What is in a condemned block will be traced again where it is moved to.
    pub fn forget_condemned(&mut self) {
        let is_kept = |offset: u32| cage::block_flags(offset) & block::CONDEMNED == 0;
        self.into_sparse.retain(|&slot| is_kept(slot));
        self.weak_tables.retain(|table| is_kept(table.offset()));
        self.ephemeron_tables.retain(|table| is_kept(table.offset()));
    }
}

/// Which survivors of a minor collection stay young.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aging {
    /// Those that survive for the first time.
    All,
    /// Of those, only the pinned.
    Pinned,
    None,
}

pub struct Tracer<'heap> {
    blocks: &'heap mut Blocks,
    old: &'heap mut Space,
    is_full: bool,
    aging: Aging,
    pub(crate) work: Work,
    pub(crate) survivor_blocks: Vec<u32>,
    survivors: Gap,
    pub(crate) copied_young: usize,
    pub(crate) promoted_aged: usize,
    pub(crate) promoted: usize,
}

impl<'heap> Tracer<'heap> {
    pub(crate) fn minor(blocks: &'heap mut Blocks, old: &'heap mut Space, aging: Aging) -> Tracer<'heap> {
        Tracer { is_full: false, aging, ..Tracer::full(blocks, old, Work::default()) }
    }

    pub(crate) fn full(blocks: &'heap mut Blocks, old: &'heap mut Space, work: Work) -> Tracer<'heap> {
        Tracer {
            blocks,
            old,
            is_full: true,
            aging: Aging::None,
            work,
            survivor_blocks: Vec::new(),
            survivors: Gap::default(),
            copied_young: 0,
            promoted_aged: 0,
            promoted: 0,
        }
    }
}

impl Tracer<'_> {
    /// Keeps a root alive, and updates it if its object moves.
    #[inline]
    pub fn root(&mut self, root: &mut Value) {
        *root = self.visit(*root);
    }

    /// Where an object is now, if the trace has reached it or this collection does not cover it.
    #[inline]
    pub fn survivor(&self, value: Value) -> Option<Value> {
        survivor(value, self.is_full)
    }

    fn visit(&mut self, value: Value) -> Value {
        if value.is_smi() {
            return value;
        }
        let flags = cage::block_flags(value.word());
        if flags & block::CONDEMNED != 0 {
            return self.evacuate(value, flags);
        }
        // Between two minor collections, marking leaves the young alone: the slots that lead to them are remembered.
        if self.is_full && flags & (block::STATIC | block::YOUNG) == 0 && !has_bit(MARK_BITS, value.offset()) {
            self.keep_in_place(value);
        }
        value
    }

    #[inline(always)]
    pub(crate) fn visit_slot(&mut self, slot: u32) {
        let value = cage::load(slot);
        if value.is_smi() {
            return;
        }
        let flags = cage::block_flags(value.word());
        if flags & block::CONDEMNED != 0 {
            update(slot, self.evacuate(value, flags));
        } else if self.is_full {
            if flags & block::SPARSE != 0 {
                self.work.into_sparse.push(slot);
            }
            self.visit(value);
        }
    }

    /// The slot may have been recorded during this collection, so its value may be young without being condemned.
    #[inline]
    pub(crate) fn visit_remembered(&mut self, slot: u32) {
        update(slot, self.visit(cage::load(slot)));
    }

    #[inline(always)]
    pub(crate) fn keep_in_place(&mut self, object: Value) {
        set_mark(object.offset());
        self.work.pending.push(object.offset());
        self.wake(object);
    }

    #[inline(always)]
    fn wake(&mut self, key: Value) {
        #[cold]
        fn wake_slots(tracer: &mut Tracer, key: Value) {
            let Work { waiting, waiters, woken, .. } = &mut tracer.work;
            let chain = std::iter::successors(waiting.remove(&key), |&index| waiters[index as usize].1);
            woken.extend(chain.map(|index| waiters[index as usize].0));
        }
        if !self.work.waiting.is_empty() {
            wake_slots(self, key);
        }
    }

    #[inline(always)]
    fn evacuate(&mut self, value: Value, flags: u8) -> Value {
        let from = value.offset();
        let header = cage::load(from);
        if header.is_smi() {
            return Value::at(header.word());
        }
        if flags & block::HAS_PINS != 0 && self.stays_in_place(value) {
            return value;
        }
        let shape = Shape::unchecked(header);
        let size = HeapObject::unchecked(value).size();
        let padding = if shape.tail() == Tail::Words { 4 } else { 0 };
        let mut to = if self.aging == Aging::All && flags & block::AGED == 0 {
            self.copied_young += size as usize;
            self.survivors.bump(size + padding).unwrap_or_else(|| self.next_survivor_block(size + padding))
        } else {
            self.promoted += size as usize;
            self.promoted_aged += if flags & block::AGED != 0 { size as usize } else { 0 };
            self.old.allocate(size + padding, self.blocks)
        };
        if padding != 0 {
            fill(if to % 8 == 0 { to + size } else { to }, padding);
            to += to % 8;
        }
        copy_object(from, to, size);
        cage::write(from, to);
        if self.is_full {
            set_mark(to);
            self.wake(value);
        } else if u32::from(shape.raw_end()) == u32::from(shape.instance_size())
            && shape.tail() as u8 >= Tail::Bytes as u8
        {
            return Value::at(to);
        }
        self.work.pending.push(to);
        Value::at(to)
    }

    /// Whether the object is pinned or large. Large objects are promoted where they are.
    #[inline(never)]
    fn stays_in_place(&mut self, object: Value) -> bool {
        if has_bit(MARK_BITS, object.offset()) {
            return true;
        }
        let is_large = self.blocks.large_object_at(object.offset()).is_some();
        if is_large {
            self.pin(object);
        }
        is_large
    }

    /// Keeps an object alive at its present address. Small objects are pinned before anything is copied.
    pub(crate) fn pin(&mut self, object: Value) {
        let flags = cage::block_flags(object.word());
        if flags & block::CONDEMNED != 0
            && (flags & block::HAS_PINS == 0 || self.blocks.at(object.offset()).usage != Use::Young)
        {
            let stays_young = self.aging != Aging::None
                && flags & block::AGED == 0
                && self.blocks.at(object.offset()).usage == Use::Young;
            let kept = if stays_young { flags } else { flags & !block::YOUNG };
            self.blocks.set_flags(object.offset(), kept | block::HAS_PINS);
        }
        let is_collected = flags & block::CONDEMNED != 0 || (self.is_full && flags & block::STATIC == 0);
        if is_collected && !has_bit(MARK_BITS, object.offset()) {
            self.keep_in_place(object);
        }
    }

    #[cold]
    fn next_survivor_block(&mut self, size: u32) -> u32 {
        self.survivors.close();
        let start = self.blocks.take(Use::Young, block::YOUNG | block::AGED);
        self.survivor_blocks.push(start);
        self.survivors = Gap { top: start + size, ..Gap::whole(start) };
        start
    }

    pub(crate) fn drain(&mut self) {
        if self.is_full {
            self.mark(usize::MAX);
            return;
        }
        while let Some(start) = self.work.pending.pop() {
            self.scan(start, Self::visit_slot);
        }
    }

    /// Marks about `budget` bytes of objects. If no work is left, gives what is left of the budget.
    pub(crate) fn mark(&mut self, mut budget: usize) -> Option<usize> {
        loop {
            budget = self.mark_pending(budget)?;
            if let Some(slot) = self.work.woken.pop().or_else(|| self.work.written.pop()) {
                self.visit_slot(slot);
                budget = budget.checked_sub(8)?;
            } else if let Some(slot) = self.work.slices.pop() {
                self.mark_slice(slot);
                budget = budget.checked_sub(SLICE as usize)?;
            } else if let Some(table) = self.work.unvisited_tables.pop() {
                self.visit_pairs(table);
                budget = budget.checked_sub(table.size() as usize)?;
            } else {
                return Some(budget);
            }
        }
    }

    #[inline(never)]
    fn mark_pending(&mut self, mut budget: usize) -> Option<usize> {
        while let Some(start) = self.work.pending.pop() {
            // What an object refers to was mostly made just before it.
            [128, 448].into_iter().for_each(|back| prefetch(cage::pointer::<u8>(start).addr() - back));
            let object = HeapObject::unchecked(Value::at(start));
            if !object.shape().is_static() && !has_bit(MARK_BITS, object.shape().offset()) {
                self.keep_in_place(object.shape().value());
            }
            let size = object.size();
            if size > MAX_SMALL_OBJECT {
                self.mark_large(object);
            } else {
                self.blocks.at(start).live += size;
                self.scan(start, Self::mark_slot);
            }
            budget = budget.checked_sub(size.min(MAX_SMALL_OBJECT) as usize)?;
        }
        Some(budget)
    }

    #[cold]
    fn mark_large(&mut self, object: HeapObject) {
        if object.shape().tail() != Tail::Tagged {
            return self.scan(object.offset(), Self::mark_slot);
        }
        self.work.slices.push(object.offset());
    }

    /// The array may have been cut at either end since the last slice.
    fn mark_slice(&mut self, from: u32) {
        let Some(start) = self.blocks.large_object_at(from) else { return };
        let (array, from) = (HeapObject::unchecked(Value::at(start)), from.max(start));
        for (first, end) in strong_ranges(start, array.shape(), array.size()) {
            (first.max(from)..end.min(from + SLICE)).step_by(4).for_each(|slot| self.mark_slot(slot));
        }
        if from + SLICE < start + array.size() {
            self.work.slices.push(from + SLICE);
        }
    }

    /// The common case of a full collection, in a few instructions.
    #[inline(always)]
    fn mark_slot(&mut self, slot: u32) {
        let value = cage::load(slot);
        if value.is_static() {
            return;
        }
        if cage::block_flags(value.word()) & (block::CONDEMNED | block::YOUNG | block::SPARSE) != 0 {
            self.visit_rare_slot(slot);
        } else if !has_bit(MARK_BITS, value.offset()) {
            prefetch(cage::pointer::<u8>(value.offset()).addr());
            self.keep_in_place(value);
        }
    }

    #[inline(never)]
    fn visit_rare_slot(&mut self, slot: u32) {
        self.visit_slot(slot);
    }

    #[inline(always)]
    fn scan(&mut self, start: u32, visit: impl Fn(&mut Self, u32)) {
        let object = HeapObject::unchecked(Value::at(start));
        let shape = object.shape();
        for (mut slot, end) in strong_ranges(start, shape, object.size()) {
            while slot < end {
                visit(self, slot);
                slot += 4;
            }
        }
        match shape.tail() {
            Tail::Ephemerons if self.is_full => self.work.unvisited_tables.push(object),
            Tail::WeakPairs | Tail::Ephemerons => self.visit_pairs(object),
            _ => {}
        }
    }

    /// A minor collection takes weak slots for strong ones.
    #[inline(never)]
    fn visit_pairs(&mut self, table: HeapObject) {
        let is_ephemeral = table.shape().tail() == Tail::Ephemerons;
        for weak in weak_slots(table) {
            let key = cage::load(weak);
            if !self.is_full {
                self.visit_slot(weak);
            } else if is_ephemeral && self.survivor(key).is_none() {
                let before = self.work.waiting.insert(key, self.work.waiters.len() as u32);
                self.work.waiters.push((weak + 4, before));
                continue;
            }
            self.visit_slot(weak + 4);
        }
        match (self.is_full, is_ephemeral) {
            (true, true) => self.work.ephemeron_tables.push(table),
            (true, false) => self.work.weak_tables.push(table),
            _ => {}
        }
    }

    /// Traces until nothing more is reachable, then empties the weak slots of what was not reached.
    pub(crate) fn finish(&mut self) {
        self.drain();
        self.survivors.close();
        let cleared = [
            (&self.work.weak_tables, feedback::CLEARED, Value::ZERO),
            (&self.work.ephemeron_tables, Value::HOLE, Value::HOLE),
        ];
        for (tables, dead_key, dead_value) in cleared {
            for weak in tables.iter().copied().flat_map(weak_slots) {
                let key = self.survivor(cage::load(weak));
                cage::store_unrecorded(weak, key.unwrap_or(dead_key));
                if key.is_none() {
                    cage::store_unrecorded(weak + 4, dead_value);
                }
            }
        }
    }
}

#[inline]
pub(crate) fn survivor(value: Value, is_full: bool) -> Option<Value> {
    if value.is_static() {
        return Some(value);
    }
    let flags = cage::block_flags(value.word());
    let is_condemned = flags & block::CONDEMNED != 0;
    let is_covered = is_condemned || (is_full && flags & block::YOUNG == 0);
    match cage::load(value.offset()) {
        header if is_condemned && header.is_smi() => Some(Value::at(header.word())),
        _ => (!is_covered || has_bit(MARK_BITS, value.offset())).then_some(value),
    }
}

/// A store of the collector's own, which marking need not hear of.
#[inline(always)]
fn update(slot: u32, value: Value) {
    cage::store_unrecorded(slot, value);
    if !cage::is_young(slot) && !value.is_smi() && cage::is_young(value.word()) {
        cage::remember(slot);
    }
}

fn weak_slots(table: HeapObject) -> impl Iterator<Item = u32> {
    (table.offset() + u32::from(table.shape().instance_size())..table.offset() + table.size()).step_by(8)
}

/// Most objects are a few words long, where two overlapping moves beat a call.
#[inline(always)]
fn copy_object(from: u32, to: u32, size: u32) {
    #[inline(always)]
    fn ends<T: Copy>(from: u32, to: u32, size: u32) {
        let last = size - size_of::<T>() as u32;
        cage::write(to, cage::read::<T>(from));
        cage::write(to + last, cage::read::<T>(from + last));
    }
    match size {
        8..=16 => ends::<u64>(from, to, size),
        17..=32 => ends::<[u64; 2]>(from, to, size),
        33..=64 => ends::<[u64; 4]>(from, to, size),
        _ => cage::copy_bytes(from, to, size),
    }
}
