//! Makes a program smaller for as long as it still shows a fault.

use std::ops::Range;

/// A stretch of the program, and what may stand in its place.
type Edit = (Range<usize>, String);

pub fn shrink(mut program: String, still_fails: impl Fn(&str) -> bool) -> String {
    for edits_at in [whole_tests, statements, statements, expressions, statements] {
        let mut at = 0;
        while at < program.len() {
            let edits = if program.is_char_boundary(at) { edits_at(&program, at) } else { Vec::new() };
            let apply = |(range, text): Edit| [&program[..range.start], &text, &program[range.end..]].concat();
            match edits.into_iter().map(apply).find(|smaller| smaller.len() < program.len() && still_fails(smaller)) {
                Some(smaller) => program = smaller,
                None => at += 1,
            }
        }
    }
    program
}

/// The end of the first line from `start` on, or else the first place, at which all brackets are closed.
fn balanced_end(program: &str, start: usize, whole_lines: bool) -> Option<usize> {
    let mut depth = 0_u32;
    for (at, byte) in program.bytes().enumerate().skip(start) {
        match byte {
            b'(' | b'{' => depth += 1,
            b')' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 && (byte == b'\n' || !whole_lines) {
            return Some(at + 1);
        }
    }
    None
}

fn whole_tests(program: &str, at: usize) -> Vec<Edit> {
    if program[at..].starts_with("drive(") { statements(program, at).into_iter().take(1).collect() } else { Vec::new() }
}

/// Drops the statement that starts at `at`, or leaves only its body.
fn statements(program: &str, at: usize) -> Vec<Edit> {
    let starts_line = at == 0 || program[..at].ends_with('\n');
    let Some(end) = starts_line.then(|| balanced_end(program, at, true)).flatten() else { return Vec::new() };
    let lines: Vec<_> = program[at..end].split_inclusive('\n').collect();
    let mut edits = vec![(at..end, String::new())];
    if let [_, body @ .., _] = &lines[..] {
        edits.push((at..end, body.concat()));
    }
    edits
}

/// Replaces the parentheses that open at `at` by a constant, or by parentheses inside them.
fn expressions(program: &str, at: usize) -> Vec<Edit> {
    let group = |start: usize| {
        let end = (program.as_bytes()[start] == b'(').then(|| balanced_end(program, start, false))??;
        Some(&program[start..end]).filter(|text| !text.contains('\n'))
    };
    let Some(whole) = group(at).map(|text| at..at + text.len()) else { return Vec::new() };
    let inner = whole.clone().skip(1).filter_map(group).take(4);
    ["(1)"].into_iter().chain(inner).map(|text| (whole.clone(), text.to_owned())).collect()
}
