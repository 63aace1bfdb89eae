//! TimSort over a heap array, where the collector sees every value.
//!
//! The sort is stable. Whatever the comparison answers, it ends, stays in bounds and leaves a permutation, unless the
//! comparison fails.

use std::hint::select_unpredictable;

use cutaway_layout::{FixedArray, Value};

/// Shorter inputs are sorted by insertion alone, and need no scratch space.
const MIN_MERGE: u32 = 64;
/// A merge starts to gallop after one run has won this many times in a row.
const GALLOP_THRESHOLD: u32 = 7;

pub(crate) fn scratch_length(count: u32) -> u32 {
    if count < MIN_MERGE { 0 } else { count / 2 }
}

/// Sorts the first `count` of `items`. `scratch` has [`scratch_length`] slots.
pub(crate) fn sort<E>(
    items: FixedArray,
    count: u32,
    scratch: FixedArray,
    is_less: impl FnMut(Value, Value) -> Result<bool, E>,
) -> Result<(), E> {
    let mut sorter = Sorter { items, scratch, is_less, gallop_after: GALLOP_THRESHOLD, runs: Default::default() };
    let (shortest, mut start) = (shortest_run(count), 0);
    while count - start > 1 {
        let natural_end = sorter.find_run(start, count)?;
        let end = natural_end.max(count.min(start + shortest));
        sorter.insert_each(start, natural_end, end)?;
        sorter.push_run(Run { start, length: end - start })?;
        start = end;
    }
    if start < count {
        sorter.push_run(Run { start, length: 1 })?;
    }
    while sorter.runs.len() > 1 {
        sorter.merge_shorter_pair()?;
    }
    Ok(())
}

/// A length that cuts `count` into a power of two of runs, or just fewer, so that merges are balanced.
fn shortest_run(mut count: u32) -> u32 {
    let mut remainder = 0;
    while count >= MIN_MERGE {
        remainder |= count & 1;
        count >>= 1;
    }
    count + remainder
}

#[derive(Clone, Copy)]
struct Run {
    start: u32,
    length: u32,
}

/// A range of slots that is used up from its front, or from its back if `BACKWARD`.
#[derive(Clone, Copy)]
struct Cursor<const BACKWARD: bool> {
    array: FixedArray,
    start: u32,
    left: u32,
}

impl<const BACKWARD: bool> Cursor<BACKWARD> {
    #[inline]
    fn peek(self, ahead: u32) -> Value {
        self.array.get(self.start + if BACKWARD { self.left - 1 - ahead } else { ahead })
    }

    /// Uses up `count` slots, and gives the lowest one's index.
    #[inline]
    fn take(&mut self, count: u32) -> u32 {
        self.left -= count;
        if BACKWARD {
            return self.start + self.left;
        }
        self.start += count;
        self.start - count
    }

    #[inline]
    fn move_one(&mut self, target: &mut Self) {
        let value = self.array.get(self.take(1));
        target.array.set(target.take(1), value);
    }

    fn move_many(&mut self, target: &mut Self, count: u32) {
        target.array.copy_from(target.take(count), self.array, self.take(count), count);
    }
}

struct Sorter<F> {
    items: FixedArray,
    scratch: FixedArray,
    is_less: F,
    gallop_after: u32,
    /// The sorted runs that wait to be merged. Each is longer than the next two together.
    runs: smallvec::SmallVec<[Run; 8]>,
}

impl<E, F: FnMut(Value, Value) -> Result<bool, E>> Sorter<F> {
    /// The end of the run at `start`. A strictly descending run is reversed.
    fn find_run(&mut self, start: u32, limit: u32) -> Result<u32, E> {
        let items = self.items;
        let descends = (self.is_less)(items.get(start + 1), items.get(start))?;
        let mut end = start + 2;
        while end < limit && (self.is_less)(items.get(end), items.get(end - 1))? == descends {
            end += 1;
        }
        if descends {
            for (low, high) in (start..start + (end - start) / 2).zip((start..end).rev()) {
                let value = items.get(low);
                items.set(low, items.get(high));
                items.set(high, value);
            }
        }
        Ok(end)
    }

    /// Inserts the items from `sorted_end` to `end` among the sorted ones before them.
    fn insert_each(&mut self, start: u32, sorted_end: u32, end: u32) -> Result<(), E> {
        let items = self.items;
        for index in sorted_end..end {
            let value = items.get(index);
            let place = bisect(start, index, |middle| Ok(!(self.is_less)(value, items.get(middle))?))?;
            items.copy_from(place + 1, items, place, index - place);
            items.set(place, value);
        }
        Ok(())
    }

    /// The length of the run that has `depth` runs above it, or more than any sum of lengths.
    fn length_at(&self, depth: usize) -> u32 {
        self.runs.iter().nth_back(depth).map_or(u32::MAX, |run| run.length)
    }

    fn push_run(&mut self, run: Run) -> Result<(), E> {
        self.runs.push(run);
        while self.runs.len() > 1 {
            let [a, b, c, d] = [3, 2, 1, 0].map(|depth| self.length_at(depth));
            if b <= c + d || (a != u32::MAX && a <= b + c) {
                self.merge_shorter_pair()?;
            } else if c <= d {
                self.merge_at(self.runs.len() - 2)?;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Merges the last run but one with its shorter neighbour.
    fn merge_shorter_pair(&mut self) -> Result<(), E> {
        self.merge_at(self.runs.len() - if self.length_at(2) < self.length_at(0) { 3 } else { 2 })
    }

    fn merge_at(&mut self, index: usize) -> Result<(), E> {
        let (items, first, second) = (self.items, self.runs[index], self.runs.remove(index + 1));
        self.runs[index].length += second.length;
        // The items at either end that are in place already take no part.
        let (lowest, highest) = (items.get(second.start), items.get(second.start - 1));
        let skipped = gallop(first.length, |at| Ok(!(self.is_less)(lowest, items.get(first.start + at))?))?;
        let first = Run { start: first.start + skipped, length: first.length - skipped };
        if first.length == 0 {
            return Ok(());
        }
        let last = second.start + second.length - 1;
        let skipped = gallop(second.length, |at| Ok(!(self.is_less)(items.get(last - at), highest)?))?;
        let second = Run { start: second.start, length: second.length - skipped };
        match second.length {
            0 => Ok(()),
            length if first.length <= length => self.merge::<false>(first, second),
            _ => self.merge::<true>(second, first),
        }
    }

    /// Whether `a` must reach the output before `b`.
    #[inline]
    fn precedes<const BACKWARD: bool>(&mut self, a: Value, b: Value) -> Result<bool, E> {
        if BACKWARD { (self.is_less)(b, a) } else { (self.is_less)(a, b) }
    }

    /// Moves `shorter` aside and fills the gap from that end. The first item out is `longer`'s, the last `shorter`'s.
    fn merge<const BACKWARD: bool>(&mut self, shorter: Run, longer: Run) -> Result<(), E> {
        self.scratch.copy_from(0, self.items, shorter.start, shorter.length);
        let cursor = |array, start, left| Cursor::<BACKWARD> { array, start, left };
        let mut saved = cursor(self.scratch, 0, shorter.length);
        let mut staying = cursor(self.items, longer.start, longer.length);
        let mut output = cursor(self.items, shorter.start.min(longer.start), shorter.length + longer.length);
        staying.move_one(&mut output);
        let (mut saved_wins, mut staying_wins) = (0, 0);
        while saved.left > 1 && staying.left > 0 {
            if saved_wins.max(staying_wins) >= self.gallop_after {
                self.merge_galloping(&mut saved, &mut staying, &mut output)?;
                (saved_wins, staying_wins) = (0, 0);
            } else {
                // Nothing branches on the answer, which cannot be predicted.
                let (ours, theirs) = (staying.peek(0), saved.peek(0));
                let stays = self.precedes::<BACKWARD>(ours, theirs)?;
                output.array.set(output.take(1), select_unpredictable(stays, ours, theirs));
                staying.take(stays.into());
                saved.take((!stays).into());
                (saved_wins, staying_wins) = select_unpredictable(stays, (0, staying_wins + 1), (saved_wins + 1, 0));
            }
        }
        staying.move_many(&mut output, staying.left);
        saved.move_many(&mut output, saved.left);
        Ok(())
    }

    /// Moves whole stretches for as long as they are long.
    fn merge_galloping<const BACKWARD: bool>(
        &mut self,
        saved: &mut Cursor<BACKWARD>,
        staying: &mut Cursor<BACKWARD>,
        output: &mut Cursor<BACKWARD>,
    ) -> Result<(), E> {
        loop {
            let from_saved = gallop(saved.left, |at| Ok(!self.precedes::<BACKWARD>(staying.peek(0), saved.peek(at))?))?;
            saved.move_many(output, from_saved);
            if saved.left <= 1 {
                return Ok(());
            }
            staying.move_one(output);
            let from_staying = gallop(staying.left, |at| self.precedes::<BACKWARD>(staying.peek(at), saved.peek(0)))?;
            staying.move_many(output, from_staying);
            saved.move_one(output);
            if saved.left <= 1 || staying.left == 0 {
                return Ok(());
            }
            if from_saved.max(from_staying) < GALLOP_THRESHOLD {
                self.gallop_after += 1;
                return Ok(());
            }
            self.gallop_after = (self.gallop_after - 1).max(1);
        }
    }
}

/// The first index from `low` to `high` of which `holds` is false.
#[inline]
fn bisect<E>(mut low: u32, mut high: u32, mut holds: impl FnMut(u32) -> Result<bool, E>) -> Result<u32, E> {
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) = select_unpredictable(holds(middle)?, (middle + 1, high), (low, middle));
    }
    Ok(low)
}

/// The same as `bisect` from zero, in time logarithmic in the answer.
#[inline]
fn gallop<E>(length: u32, mut holds: impl FnMut(u32) -> Result<bool, E>) -> Result<u32, E> {
    let (mut low, mut probe) = (0, 0);
    while probe < length && holds(probe)? {
        (low, probe) = (probe + 1, probe * 2 + 1);
    }
    bisect(low, probe.min(length), holds)
}
