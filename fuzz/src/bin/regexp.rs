//! Bytecode and machine code find the same match, in text of either width.
//!
//! An input is a pattern, its flags and a subject, a line each. The pattern is its own subject if there is no other.

#![no_main]

use cutaway_regexp::{Context, Flags, Regex, Text, Tiering, UNMATCHED, validate};
use fuzz_targets::{latin1, utf16};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::{cell::RefCell, thread, time::Duration};

/// Is set every few milliseconds, since a search may rightly take exponential time.
static INTERRUPT: LazyLock<Arc<AtomicU32>> = LazyLock::new(|| {
    thread::spawn(|| {
        loop {
            thread::sleep(Duration::from_millis(10));
            INTERRUPT.store(1, Relaxed);
        }
    });
    Arc::default()
});

thread_local! {
    static CONTEXTS: RefCell<[Context; 2]> =
        RefCell::new([Tiering::Bytecode, Tiering::Native].map(|tiering| Context::new(INTERRUPT.clone(), tiering)));
}

fn check(pattern: &[u16], flags: Flags, subject: &str, contexts: &mut [Context; 2]) {
    let compiled = [(); 2].map(|()| Regex::new(pattern, flags));
    assert_eq!(validate(pattern, flags).err(), compiled[0].as_ref().err().copied());
    let (narrow, wide) = (latin1(subject), utf16(subject));
    for start in [0, wide.len() / 2] {
        let mut answers = Vec::new();
        for (regex, context) in compiled.iter().flatten().zip(&mut *contexts) {
            for text in narrow.as_deref().map(Text::Latin1).into_iter().chain([Text::Utf16(&wide)]) {
                let mut captures = vec![0; 2 * regex.capture_count()];
                INTERRUPT.store(0, Relaxed);
                let Ok(is_found) = regex.exec(text, start, &mut captures, context) else { return };
                for bounds in captures.chunks(2).filter(|&bounds| bounds != [UNMATCHED; 2]) {
                    assert!(bounds[0] <= bounds[1] && bounds[1] as usize <= wide.len(), "{captures:?}");
                }
                answers.push(is_found.then_some(captures));
            }
        }
        assert!(answers.iter().all(|answer| *answer == answers[0]), "from {start}: {answers:?}");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.splitn(3, '\n');
    let pattern = lines.next().unwrap_or_default();
    if let Some(flags) = Flags::parse(lines.next().unwrap_or_default().chars()) {
        CONTEXTS.with_borrow_mut(|contexts| check(&utf16(pattern), flags, lines.next().unwrap_or(pattern), contexts));
    }
});
