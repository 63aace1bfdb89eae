//! A copy of the heap's blocks. Objects hold offsets, so it is valid at the same place in any cage.

use cutaway_layout::cage::{self, BLOCK_SIZE};
use cutaway_layout::{HeapObject, Sequence, Value};
use serde::{Deserialize, Serialize};

use crate::blocks::{Use, start_of};
use crate::memory::block_bytes;
use crate::space::{Gap, fill, is_filler, walk};
use crate::{Heap, Host, Stack};

/// Says where the bytes of an image go.
#[derive(Serialize, Deserialize)]
pub struct ImageLayout(Vec<Piece>);

/// The objects of a block, without the free room at its end, or a large object.
#[derive(Serialize, Deserialize)]
struct Piece {
    usage: Use,
    start: u32,
    length: u32,
}

impl Heap {
    /// Leaves only what the host's roots hold, packed into as few blocks as can be. The stack must hold no value.
    pub fn pack(&mut self, host: &mut impl Host) {
        // The first round frees the first blocks, and the second fills them.
        for _ in 0..2 {
            self.collect_at_once(&Stack::default(), true, host);
        }
    }

    /// Appends the objects to `bytes`, with zeros for what was dead. The young generation is empty.
    pub fn save(&mut self, bytes: &mut Vec<u8>) -> ImageLayout {
        self.for_each_object(|_| {});
        let mut pieces = Vec::new();
        for start in self.blocks.starts() {
            let (usage, end_of) = (self.blocks.at(start).usage, |object: HeapObject| object.offset() + object.size());
            let range = match usage {
                Use::Large { object, .. } => object..end_of(HeapObject::unchecked(Value::at(object))),
                Use::Old | Use::Fixed => {
                    for filler in walk(start).filter(|&object| is_filler(object)) {
                        let body = filler.size().saturating_sub(Sequence::SIZE);
                        cage::fill_slots(filler.offset() + Sequence::SIZE, body / 4, Value::ZERO);
                    }
                    start..walk(start).filter(|&object| !is_filler(object)).last().map_or(start, end_of)
                }
                _ => continue,
            };
            // A large array may have lost whole blocks at either end.
            let blocks = (range.end - start_of(range.start)).div_ceil(BLOCK_SIZE);
            let usage = if let Use::Large { object, .. } = usage { Use::Large { object, blocks } } else { usage };
            pieces.push(Piece { usage, start: range.start, length: range.len() as u32 });
            bytes.extend_from_slice(block_bytes(&mut self.blocks, range));
        }
        ImageLayout(pieces)
    }

    /// Fills a heap that has no objects yet. Fails if the bytes are too few, or the system has no memory.
    pub fn load(&mut self, layout: &ImageLayout, mut bytes: &[u8]) -> Option<()> {
        for &Piece { usage, start, length } in &layout.0 {
            let piece;
            (piece, bytes) = bytes.split_at_checked(length as usize)?;
            self.blocks.claim(start, usage)?;
            self.blocks.reservation().populate(start..start + length);
            block_bytes(&mut self.blocks, start..start + length).copy_from_slice(piece);
            let space = if usage == Use::Fixed { &mut self.fixed } else { &mut self.old };
            space.bytes += length as usize;
            if matches!(usage, Use::Old | Use::Fixed) {
                fill(start + length, BLOCK_SIZE - length);
                space.add_gap(Gap { top: start + length, ..Gap::whole(start) });
            }
        }
        self.policy.after_full(self.old_bytes());
        Some(())
    }
}
