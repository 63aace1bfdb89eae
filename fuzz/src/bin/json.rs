//! `JSON.parse` takes just what `serde_json` takes, and the value survives `JSON.stringify`.

#![no_main]

use cutaway::Engine;
use serde_json::{Value, from_str, value::RawValue};
use std::cell::RefCell;

const SCRIPT: &str = r#"
function rewrite(text, reviver) {
  try { return JSON.stringify(JSON.parse(text, reviver)); } catch (error) { if (!(error instanceof SyntaxError)) throw error; }
}
function check(text) {
  const written = rewrite(text), others = [rewrite(widen(text)), rewrite(text, (key, value) => value)];
  if (written !== undefined) {
    const fromSource = (key, value, { source }) => source === undefined ? value : JSON.parse(source);
    others.push(rewrite(written), rewrite(text, fromSource), rewrite(JSON.stringify(JSON.parse(text), (key, value) => value, 1)));
  }
  for (const other of others) if (other !== written) throw new Error(`${written} became ${other}`);
  return written;
}"#;

thread_local!(static ENGINE: RefCell<Engine> = RefCell::new(fuzz_targets::engine_with(SCRIPT)));

/// JavaScript has one type of number.
fn with_doubles(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(with_doubles).collect(),
        Value::Object(members) => members.into_iter().map(|(key, value)| (key, with_doubles(value))).collect(),
        other => other,
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let written: Option<String> =
        ENGINE.with_borrow_mut(|engine| engine.set("text", &*text).and_then(|()| engine.eval("check(text)")).unwrap());
    assert_eq!(written.is_some(), from_str::<&RawValue>(&text).is_ok());
    // `Value` cannot hold lone surrogates, infinite numbers or deep nesting.
    if let (Some(written), Ok(expected)) = (written, from_str(&text)) {
        assert_eq!(with_doubles(from_str(&written).unwrap()), with_doubles(expected));
    }
});
