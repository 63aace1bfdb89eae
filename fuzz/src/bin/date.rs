//! `Date.parse` gives a time or NaN, reads back what dates print, and agrees with `jiff` on the standard format.

#![no_main]

use cutaway::Engine;
use jiff::Timestamp;
use std::cell::RefCell;

const SCRIPT: &str = r#"
function check(text) {
  const time = Date.parse(text), date = new Date(time);
  const expect = (expected, text) => {
    if (!Object.is(expected, Date.parse(text))) throw new Error(`${text} is ${Date.parse(text)}, not ${expected}`);
  };
  expect(date.getTime(), widen(text));
  if (Number.isNaN(time)) return time;
  expect(time, date.toISOString());
  // The loose forms have no milliseconds, and read a small year as a recent one. Old zones' offsets have seconds.
  const seconds = time - date.getUTCMilliseconds();
  if (date.getUTCFullYear() >= 100) expect(seconds, date.toUTCString());
  if (date.getUTCFullYear() >= 1980) expect(seconds, date.toString());
  return time;
}"#;

thread_local!(static ENGINE: RefCell<Engine> = RefCell::new(fuzz_targets::engine_with(SCRIPT)));

/// Whether both must read it alike. They differ on leap seconds, and on offsets of a day or more.
fn is_standard(text: &str) -> bool {
    let form = text.replace(|letter: char| letter.is_ascii_digit(), "0").replace('+', "-");
    let zone = form.strip_prefix("0000-00-00T00:00:00").map(|rest| rest.strip_prefix(".000").unwrap_or(rest));
    let is_in_range = || &text[17..19] < "60" && (text.ends_with('Z') || &text[text.len() - 5..] < "24");
    matches!(zone, Some("Z" | "-00:00")) && is_in_range()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let time: f64 =
        ENGINE.with_borrow_mut(|engine| engine.set("text", &*text).and_then(|()| engine.eval("check(text)")).unwrap());
    if is_standard(&text)
        && let Ok(expected) = text.parse::<Timestamp>()
    {
        assert_eq!(time, expected.as_millisecond() as f64);
    }
});
