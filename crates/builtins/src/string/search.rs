//! Finding one string in another, in time linear in their lengths.

use cutaway_layout::{Units, bytes};
use memchr::memmem;

/// How many false starts a plain scan may make before a search that needs preparing takes over.
const PATIENCE: usize = 16;
/// Reading this many bytes a word at a time costs less than starting a vectorized search.
const NEAR: usize = 16;

/// The first place at or after `from`, which is within the text, where the pattern is.
#[inline(always)]
pub(super) fn find(text: Units, pattern: Units, from: usize) -> Option<usize> {
    let text = text.slice(from..text.len());
    let found = match pattern.len() {
        0 => Some(0),
        1 => find_unit(text, pattern.at(0)),
        _ => find_long(text, pattern),
    };
    found.map(|at| from + at)
}

#[inline(always)]
fn find_unit(text: Units, unit: u16) -> Option<usize> {
    match text {
        Units::Latin1(text) => {
            let byte = u8::try_from(unit).ok()?;
            for start in (0..NEAR).step_by(8) {
                let found = start + bytes::first_marked(bytes::mark_equal(bytes::first_word(&text[start..]), byte));
                if found < start + 8 || found >= text.len() {
                    return (found < text.len()).then_some(found);
                }
            }
            memchr::memchr(byte, &text[NEAR..]).map(|at| NEAR + at)
        }
        Units::Utf16(text) => bytes::position(text, |other| other == unit),
    }
}

fn find_long(text: Units, pattern: Units) -> Option<usize> {
    let starts = text.len().checked_sub(pattern.len())? + 1;
    let mut at = 0;
    for _ in 0..PATIENCE {
        at += find_unit(text.slice(at..starts), pattern.at(0))?;
        if text.slice(at..at + pattern.len()) == pattern {
            return Some(at);
        }
        at += 1;
    }
    let found = match (text.slice(at..text.len()), pattern) {
        (Units::Latin1(text), Units::Latin1(pattern)) => memmem::find(text, pattern),
        (Units::Utf16(wide), _) => {
            let found = memmem::find(bytes::of_units(wide), bytes::of_units(&Vec::from_iter(pattern.iter())))?;
            // The bytes may have matched across the units' edges.
            if found % 2 == 0 { Some(found / 2) } else { start_of_first(Units::Utf16(wide), pattern) }
        }
        (text, _) => start_of_first(text, pattern),
    };
    found.map(|found| at + found)
}

fn start_of_first(text: Units, pattern: Units) -> Option<usize> {
    end_of_first(text.iter(), pattern.iter()).map(|end| end - pattern.len())
}

/// The last place at or before `from` where the pattern is.
pub(super) fn find_last(text: Units, pattern: Units, from: usize) -> Option<usize> {
    let text = text.slice(0..text.len().min(from + pattern.len()));
    match (text, pattern) {
        _ if pattern.is_empty() => Some(text.len()),
        (Units::Latin1(text), Units::Latin1(&[unit])) => memchr::memrchr(unit, text),
        (Units::Latin1(text), Units::Latin1(pattern)) => memmem::rfind(text, pattern),
        _ => end_of_first(text.iter().rev(), pattern.iter().rev()).map(|end| text.len() - end),
    }
}

/// Knuth, Morris and Pratt's search, for a pattern that is not empty. memchr has none for 16-bit units.
fn end_of_first(mut text: impl Iterator<Item = u16>, pattern: impl Iterator<Item = u16>) -> Option<usize> {
    let pattern: Vec<u16> = pattern.collect();
    let step = |borders: &[u32], mut matched: usize, unit: u16| {
        while matched > 0 && pattern[matched] != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(pattern[matched] == unit)
    };
    let mut borders = vec![0; pattern.len()];
    for index in 1..pattern.len() {
        borders[index] = step(&borders, borders[index - 1] as usize, pattern[index]) as u32;
    }
    let mut matched = 0;
    let last = text.position(|unit| {
        matched = step(&borders, matched, unit);
        matched == pattern.len()
    });
    last.map(|last| last + 1)
}
