//! Finding what is live. One trace serves both kinds of collection: it copies what is in a condemned block, and in a
//! full collection it also marks the rest.

use cutaway_layout::cage::{self, MARK_BITS, block};
use cutaway_layout::{HeapObject, Shape, Tail, Value, feedback};
use cutaway_masm::regs::prefetch;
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

pub struct Tracer<'heap> {
    pub(crate) blocks: &'heap mut Blocks,
    pub(crate) old: &'heap mut Space,
    pub(crate) is_full: bool,
    /// Whether objects that survive for the first time stay young.
    pub(crate) keeps_young: bool,
    pub(crate) survivor_blocks: Vec<u32>,
    pub(crate) survivors: Gap,
    pub(crate) copied_young: usize,
    pub(crate) promoted_aged: usize,
    pub(crate) promoted: usize,
    pub(crate) pending: Vec<u32>,
    pub(crate) weak_tables: Vec<HeapObject>,
    pub(crate) ephemeron_tables: Vec<HeapObject>,
    /// The value slots that wait for each key that is not yet known to be live.
    pub(crate) waiting: FxHashMap<Value, Vec<u32>>,
    pub(crate) woken: Vec<u32>,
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
        if self.is_full && flags & block::STATIC == 0 && !has_bit(MARK_BITS, value.offset()) {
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
            cage::store(slot, self.evacuate(value, flags));
        } else if self.is_full {
            self.visit(value);
        }
    }

    /// The slot may have been recorded during this collection, so its value may be young without being condemned.
    #[inline]
    pub(crate) fn visit_remembered(&mut self, slot: u32) {
        cage::store(slot, self.visit(cage::load(slot)));
    }

    #[inline(always)]
    pub(crate) fn keep_in_place(&mut self, object: Value) {
        set_mark(object.offset());
        self.pending.push(object.offset());
        self.wake(object);
    }

    #[inline(always)]
    fn wake(&mut self, key: Value) {
        #[cold]
        fn wake_slots(tracer: &mut Tracer, key: Value) {
            tracer.woken.extend(tracer.waiting.remove(&key).unwrap_or_default());
        }
        if !self.waiting.is_empty() {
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
        let mut to = if self.keeps_young && flags & block::AGED == 0 {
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
        self.pending.push(to);
        Value::at(to)
    }

    /// Whether the object is pinned or large. Large objects are promoted where they are.
    #[inline(never)]
    fn stays_in_place(&mut self, object: Value) -> bool {
        if has_bit(MARK_BITS, object.offset()) {
            return true;
        }
        let is_large = matches!(self.blocks.at(object.offset()).usage, Use::Large { .. } | Use::LargeRest { .. });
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
            let stays_young =
                !self.is_full && flags & block::AGED == 0 && self.blocks.at(object.offset()).usage == Use::Young;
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
            return self.mark_pending();
        }
        while let Some(start) = self.pending.pop() {
            self.scan(start, Self::visit_slot);
        }
    }

    #[inline(never)]
    fn mark_pending(&mut self) {
        while let Some(start) = self.pending.pop() {
            // What an object refers to was mostly made just before it.
            [128, 448].into_iter().for_each(|back| prefetch(cage::pointer::<u8>(start).addr() - back));
            let object = HeapObject::unchecked(Value::at(start));
            if !object.shape().is_static() && !has_bit(MARK_BITS, object.shape().offset()) {
                self.keep_in_place(object.shape().value());
            }
            self.blocks.at(start).live += object.size();
            self.scan(start, Self::mark_slot);
        }
    }

    /// The common case of a full collection, in a few instructions.
    #[inline(always)]
    fn mark_slot(&mut self, slot: u32) {
        let value = cage::load(slot);
        if value.is_static() {
            return;
        }
        if cage::block_flags(value.word()) & block::CONDEMNED != 0 {
            self.move_slot(slot);
        } else if !has_bit(MARK_BITS, value.offset()) {
            prefetch(cage::pointer::<u8>(value.offset()).addr());
            self.keep_in_place(value);
        }
    }

    #[inline(never)]
    fn move_slot(&mut self, slot: u32) {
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
        if matches!(shape.tail(), Tail::WeakPairs | Tail::Ephemerons) {
            self.visit_pairs(object);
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
                self.waiting.entry(key).or_default().push(weak + 4);
                continue;
            }
            self.visit_slot(weak + 4);
        }
        match (self.is_full, is_ephemeral) {
            (true, true) => self.ephemeron_tables.push(table),
            (true, false) => self.weak_tables.push(table),
            _ => {}
        }
    }

    /// Traces until nothing more is reachable, then empties the weak slots of what was not reached.
    pub(crate) fn finish(&mut self) {
        self.drain();
        while let Some(slot) = self.woken.pop() {
            self.visit_slot(slot);
            self.drain();
        }
        let cleared =
            [(&self.weak_tables, feedback::CLEARED, Value::ZERO), (&self.ephemeron_tables, Value::HOLE, Value::HOLE)];
        for (tables, dead_key, dead_value) in cleared {
            for weak in tables.iter().copied().flat_map(weak_slots) {
                let key = self.survivor(cage::load(weak));
                cage::store(weak, key.unwrap_or(dead_key));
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
    let is_condemned = cage::block_flags(value.word()) & block::CONDEMNED != 0;
    match cage::load(value.offset()) {
        header if is_condemned && header.is_smi() => Some(Value::at(header.word())),
        _ => (!(is_condemned || is_full) || has_bit(MARK_BITS, value.offset())).then_some(value),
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
