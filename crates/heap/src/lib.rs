//! The heap: allocation, and a generational, moving collector.
//!
//! The cage is cut into blocks of one size. New objects are bumped into young blocks; a minor collection copies the
//! survivors out, and a full one also marks the old blocks, in steps, empties the sparse ones and leaves the rest to be swept
//! when their room is needed. The heap is traced exactly. The machine stack is scanned conservatively, and what it
//! points at stays where it is.
//!
//! - Every block that has been swept can be walked: unused room holds fillers (`--verify-heap` checks).
//! - Only [`Heap::collect`] moves or frees objects, and only its caller decides when.

mod attachments;
mod blocks;
mod collect;
mod image;
mod marking;
mod memory;
mod policy;
mod space;
mod stack;
mod statics;
mod tags;
mod trace;
mod verify;

use std::io;

use cutaway_layout::cage::{self, BLOCK_SIZE, MAX_SMALL_OBJECT, block};
use cutaway_layout::{HeapObject, Sequence, Value, isolate};

pub use attachments::Attachments;
use blocks::{Blocks, Use};
pub use collect::{Collection, Host, Report};
pub use image::ImageLayout;
use marking::Marking;
pub use memory::RESERVED_ADDRESSES;
use policy::Policy;
use space::{Space, fill};
pub use stack::{Stack, with_stack};
pub use tags::{Tag, Tagging, Tags};
pub use trace::Tracer;

/// The rest of the cage is the reserve that copying and small allocations use past the limit.
pub const MAX_HEAP_LIMIT: usize = 3 << 30;

#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// Live bytes, attachments included, past which the heap is exhausted.
    pub limit: usize,
    /// Up to this many bytes of attachments, which need no room in the cage, are added to the limit.
    pub attachment_allowance: usize,
    /// Collect often, move all that can move, and poison what is freed.
    pub stress: bool,
    /// Check every slot and the barrier around each collection.
    pub verify: bool,
}

pub struct Heap {
    /// Declared first, since dropping an attachment may still read the cage.
    pub attachments: Attachments,
    config: Config,
    blocks: Blocks,
    young: Vec<u32>,
    /// Bytes handed out to the young generation since the last collection.
    young_bytes: usize,
    /// The bytes of the nursery's block that [`Heap::narrow_nursery`] has put out of reach.
    withheld: u32,
    tags: tags::AllTags,
    old: Space,
    fixed: Space,
    policy: Policy,
    /// The full collection that is under way, and the bytes allocated since its last step.
    marking: Option<Marking>,
    since_step: usize,
    pauses: u64,
    full_collections: u64,
}

impl Heap {
    /// Reserves a cage, makes it the thread's own, and builds its static objects.
    pub fn new(config: Config) -> io::Result<Heap> {
        let blocks = Blocks::new()?;
        // SAFETY: the cage was just reserved, and lives as long as the heap.
        unsafe { cage::enter(blocks.base()) };
        statics::build();
        Ok(Heap {
            attachments: Attachments::default(),
            config,
            blocks,
            young: Vec::new(),
            young_bytes: 0,
            withheld: 0,
            tags: tags::AllTags::default(),
            old: Space::new(Use::Old),
            fixed: Space::new(Use::Fixed),
            policy: Policy::new(config.limit.min(MAX_HEAP_LIMIT)),
            marking: None,
            since_step: 0,
            pauses: 0,
            full_collections: 0,
        })
    }

    pub fn base(&self) -> usize {
        self.blocks.base()
    }

    /// How many there have been. Only they clear weak references.
    pub fn full_collections(&self) -> u64 {
        self.full_collections
    }

    pub fn limit(&self) -> usize {
        self.config.limit + self.config.attachment_allowance - self.spare_allowance()
    }

    /// How many more bytes of attachments would bring the limit no nearer.
    pub fn spare_allowance(&self) -> usize {
        self.config.attachment_allowance.saturating_sub(self.attachments.old_bytes() + self.attachments.young_bytes())
    }

    /// Takes `size` bytes from the nursery's current block, if they fit. The caller fills them before it allocates again.
    #[inline(always)]
    pub fn bump(size: u32) -> Option<u32> {
        let top: u32 = isolate::get(isolate::ALLOCATION_TOP);
        if size > isolate::get::<u32>(isolate::ALLOCATION_LIMIT) - top || size > MAX_SMALL_OBJECT {
            return None;
        }
        isolate::set(isolate::ALLOCATION_TOP, top + size);
        Some(top)
    }

    /// Takes young room where [`Heap::bump`] could not. Fails only if a large object does not fit the cage.
    pub fn allocate_young(&mut self, size: u32) -> Option<u32> {
        if size > MAX_SMALL_OBJECT {
            let head = self.blocks.take_large(size, block::YOUNG)?;
            self.young.push(head);
            self.young_bytes += size as usize;
            self.since_step += size as usize;
            return Some(head);
        }
        self.close_nursery();
        let start = self.blocks.take(Use::Young, block::YOUNG);
        let room = if self.config.stress { size.max(2048) } else { BLOCK_SIZE };
        fill(start + room, BLOCK_SIZE - room);
        self.young.push(start);
        self.young_bytes += room as usize;
        self.since_step += room as usize;
        isolate::set(isolate::ALLOCATION_TOP, start + size);
        isolate::set(isolate::ALLOCATION_LIMIT, start + room);
        Some(start)
    }

    /// Takes old room for an object that never moves.
    pub fn allocate_fixed(&mut self, size: u32) -> u32 {
        self.since_step += size as usize;
        if size > MAX_SMALL_OBJECT {
            self.fixed.bytes += size as usize;
            return self.blocks.take_large(size, self.blocks.old_flags).expect("the cage has a reserve");
        }
        self.fixed.allocate(size, &mut self.blocks)
    }

    /// Brings the next full collection nearer, for memory outside the heap that only such a collection frees.
    pub fn add_pressure(&mut self, bytes: usize) {
        self.policy.full_threshold = self.policy.full_threshold.saturating_sub(bytes);
    }

    fn old_bytes(&self) -> usize {
        self.old.bytes + self.fixed.bytes + self.attachments.old_bytes()
    }

    /// Bytes in use, dead objects that no collection has found included.
    pub fn used_bytes(&self) -> usize {
        self.old_bytes() + self.young_bytes + self.attachments.young_bytes()
    }

    pub fn committed_bytes(&self) -> usize {
        self.blocks.committed_bytes()
    }

    /// Whether an offset is in one of the blocks, and so can be read.
    pub fn contains(&self, offset: u32) -> bool {
        offset < cutaway_layout::statics::END || self.blocks.contains(offset)
    }

    fn close_nursery(&mut self) {
        let top: u32 = isolate::get(isolate::ALLOCATION_TOP);
        fill(top, isolate::get::<u32>(isolate::ALLOCATION_LIMIT) + std::mem::take(&mut self.withheld) - top);
        isolate::set(isolate::ALLOCATION_LIMIT, top);
    }

    /// Makes [`Heap::bump`] and generated code fail once they have taken `bytes` more, if the block has so many.
    /// Each call undoes the last.
    pub fn narrow_nursery(&mut self, bytes: u32) {
        let top: u32 = isolate::get(isolate::ALLOCATION_TOP);
        let end = isolate::get::<u32>(isolate::ALLOCATION_LIMIT) + self.withheld;
        self.withheld = (end - top).saturating_sub(bytes & !3);
        isolate::set(isolate::ALLOCATION_LIMIT, end - self.withheld);
    }

    /// The sweeper finds objects by where they started when they were marked, so it goes first.
    fn prepare_to_trim(&mut self, object: HeapObject) {
        let space = if self.blocks.at(object.offset()).usage == Use::Fixed { &mut self.fixed } else { &mut self.old };
        space.sweep_now(object.offset(), &mut self.blocks);
    }

    /// Cuts the end off an object's tail.
    pub fn shrink(&mut self, object: Sequence, count: u32) {
        self.prepare_to_trim(*object);
        let before = object.size();
        object.set_count(count as i32);
        fill(object.offset() + object.size(), before - object.size());
    }

    /// Cuts `count` elements off the front of a store of elements, which only its array refers to, in constant time.
    pub fn drop_front(&mut self, store: Sequence, count: u32) -> Value {
        self.prepare_to_trim(*store);
        let (shape, rest) = (store.shape(), store.length() - count);
        let bytes = count * u32::from(shape.tail_element_size());
        let moved = Sequence::unchecked(Value::at(store.offset() + bytes));
        fill(store.offset(), bytes);
        moved.set_shape(shape);
        moved.set_count(rest as i32);
        self.blocks.move_large_object(store.offset(), moved.offset());
        self.move_mark(store.offset(), moved.offset());
        self.tags.trim(store.offset(), moved.offset());
        moved.value()
    }
}
