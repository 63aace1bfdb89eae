//! The embedding API, as a host uses it.

mod buffers;
mod classes;
mod functions;
mod inspector;
mod limits;
mod locales;
mod promises;
mod scripts;
mod serde;
mod snapshots;
mod values;

use std::fmt::Debug;

use cutaway::{Context, Engine, Exception, Options, Result};

fn engine() -> Engine {
    Engine::new().unwrap()
}

fn small_engine() -> Engine {
    Engine::builder().heap_limit(32 << 20).build().unwrap()
}

/// It collects all the time and moves all it can, which finds a value that was not rooted.
fn stressed_engine() -> Engine {
    Engine::builder().options(Options { gc_stress: true, ..Options::default() }).build().unwrap()
}

#[track_caller]
fn exception(result: Result<impl Debug>) -> Exception {
    result.as_ref().err().and_then(|error| error.exception()).unwrap_or_else(|| panic!("found {result:?}")).clone()
}

/// What a script throws.
#[track_caller]
fn thrown(cx: &mut Context, source: &str) -> String {
    exception(cx.eval::<()>(source)).message
}

/// The JSON of a script's result.
#[track_caller]
fn json(cx: &mut Context, source: &str) -> String {
    cx.eval(&format!("JSON.stringify({source})")).unwrap()
}
