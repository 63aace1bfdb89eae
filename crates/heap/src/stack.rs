//! Finding the objects that the machine stack may refer to.
//!
//! A word that only looks like a reference keeps its object, and if that is a dead node of a list that still grows, every
//! node after it. So each kind of frame is read as strictly as is sound, and the heap keeps clear of words that it has seen.

use std::ops::Range;

use cutaway_layout::cage::{self, block};
use cutaway_layout::{HeapObject, Value};

use crate::Heap;
use crate::blocks::{Use, start_of};
use crate::space::{is_filler, walk};

/// The frames of the collector's callers, with the registers that calls keep.
#[derive(Default)]
pub struct Stack {
    all: Range<usize>,
    /// Ascending. Generated code holds an object by its tagged word in a slot's low half, or by a full pointer.
    generated: Vec<Range<usize>>,
}

impl Stack {
    /// Names the next stretch of generated frames, from the innermost out.
    pub fn add_generated(&mut self, frames: Range<usize>) {
        self.generated.push(frames);
    }

    /// For a caller who knows that the frames below `address` hold no value.
    pub fn skip_to(&mut self, address: usize) {
        self.all.start = address.min(self.all.end);
    }

    /// Each word, and whether generated code wrote it.
    fn for_each_word(&self, mut visit: impl FnMut(u64, bool)) {
        let mut visit_all = |range: Range<usize>, is_generated: bool| {
            // SAFETY: the range is on this thread's stack. A volatile read makes no claim about what the word holds.
            range
                .step_by(8)
                .for_each(|address| visit(unsafe { (address as *const u64).read_volatile() }, is_generated));
        };
        let mut next = self.all.start;
        for frames in &self.generated {
            visit_all(next..frames.start, false);
            visit_all(frames.clone(), true);
            next = frames.end;
        }
        visit_all(next..self.all.end, false);
    }
}

/// `end` is above the outermost frame that may hold a value. The collector's own frames are left out and then wiped, or
/// what one collection traced would be roots of the next.
#[inline(never)]
pub fn with_stack<T>(end: usize, collect: impl FnOnce(Stack) -> T) -> T {
    let registers = cutaway_masm::native::callee_saved_words();
    let all = std::hint::black_box(&registers).as_ptr() as usize..end;
    let result = collect(Stack { all, generated: Vec::new() });
    std::hint::black_box(&registers);
    wipe();
    result
}

#[inline(never)]
fn wipe() {
    std::hint::black_box(&mut [0u8; 4096]);
}

/// An offset, and whether it counts if it is inside an object and not its start.
type Candidate = (u32, bool);

impl Heap {
    /// The objects that the stack may refer to: the young ones, or all.
    pub(crate) fn find_stack_objects(&mut self, stack: &Stack, takes_old: bool) -> Vec<HeapObject> {
        let (base, mut candidates, mut shunned) = (self.base() as u64 >> 32, Vec::<Candidate>::new(), Vec::new());
        stack.for_each_word(|word, is_generated| {
            let (low, high) = (word as u32, (word >> 32) as u32);
            let mut consider = |offset: u32, is_loose: bool| {
                if self.blocks.contains(offset) && (takes_old || cage::block_flags(offset) & block::YOUNG != 0) {
                    candidates.push((offset, is_loose));
                }
            };
            if u64::from(high) == base {
                consider(low, true);
            } else if !is_generated {
                // Rust may keep any offset that it has derived from a value, in either half of a word.
                [low, high].into_iter().for_each(|half| consider(half, true));
                shunned.extend([low, high].into_iter().filter(|&half| half >= cage::HEAP_START).map(start_of));
            } else if low % 4 == 1 {
                consider(low - 1, false);
            }
        });
        self.blocks.shun(shunned);
        candidates.sort_unstable();
        candidates.dedup();
        self.old.make_walkable();
        self.fixed.make_walkable();

        let mut found = Vec::new();
        for in_block in candidates.chunk_by(|a, b| start_of(a.0) == start_of(b.0)) {
            let start = self.blocks.run_of(in_block[0].0).0;
            match self.blocks.at(start).usage {
                Use::Free | Use::Shunned => continue,
                Use::Large { object, .. } => {
                    found.extend(claimed(HeapObject::unchecked(Value::at(object)), in_block));
                    continue;
                }
                // A stale word must not revive an object that the last collection found dead.
                Use::Fixed => self.fixed.sweep_now(start, &mut self.blocks),
                Use::Young | Use::Old | Use::LargeRest { .. } => self.old.sweep_now(start, &mut self.blocks),
            }
            let mut rest = in_block;
            for object in walk(start) {
                let end = object.offset() + object.size();
                if rest[0].0 < end {
                    let inside;
                    (inside, rest) = rest.split_at(rest.partition_point(|candidate| candidate.0 < end));
                    found.extend(claimed(object, inside));
                    if rest.is_empty() {
                        break;
                    }
                }
            }
        }
        found
    }
}

fn claimed(object: HeapObject, inside: &[Candidate]) -> Option<HeapObject> {
    let is_claimed = inside.iter().any(|&(offset, is_loose)| is_loose || offset == object.offset());
    (is_claimed && !is_filler(object)).then_some(object)
}
