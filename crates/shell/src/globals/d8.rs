//! The plain functions of V8's shell: printing, files, time and quitting.

use std::sync::LazyLock;
use std::time::Instant;

use cutaway::{ArrayBuffer, Type};

use super::{Holder, Text, run_script};
use crate::output::Stream;
use crate::prelude::*;
use crate::run::{self, config};
use crate::source;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn install(global: &mut Holder) -> Result<()> {
    LazyLock::force(&START);
    for (name, stream, ending) in
        [("print", Stream::Output, "\n"), ("printErr", Stream::Errors, "\n"), ("write", Stream::Output, "")]
    {
        global.function(name, move |cx: &mut Context, Rest(values): Rest<Value>| write(cx, &values, stream, ending))?;
    }
    global.function("read", read)?;
    global.function("readbuffer", read_buffer)?;
    global.function("readline", readline)?;
    global.function("load", load)?;
    global.function("quit", |cx: &mut Context, Coerced(status): Coerced<i32>| -> () { run::exit(cx, status) })?;
    global.function("version", || env!("CARGO_PKG_VERSION"))?;
    if config().expose_gc {
        cutaway::inside::collector(global.cx).and_then(|gc| global.value("gc", gc))?;
    }
    global.object.define_tag(global.cx, "global")?;
    global.deferred("performance", |cx| {
        let mut performance = Holder::named(cx, "performance")?;
        performance.function("now", now).map(|()| performance.object)
    })?;
    // The suite checks that `eval` declares no global of this name.
    if config().test262 { Ok(()) } else { global.value("arguments", &config().arguments[..]) }
}

fn write(cx: &mut Context, values: &[Value], stream: Stream, ending: &str) -> Result<()> {
    let words = values.iter().map(|value| match value.type_of() {
        Type::Symbol => value.describe(cx),
        _ => value.to::<Text>(cx).map(|text| text.0),
    });
    stream.write(&(words.collect::<Result<Vec<_>>>()?.join(" ") + ending));
    Ok(())
}

fn read(cx: &mut Context, path: Text, mode: Option<Value>) -> Result<Value> {
    if mode.is_some_and(|mode| mode.to::<String>(cx).is_ok_and(|mode| mode == "binary")) {
        return read_buffer(cx, path).map(Value::from);
    }
    cx.convert(source::read(path.0.as_ref()).map_err(Error::new)?)
}

fn read_buffer(cx: &mut Context, Coerced(path): Text) -> Result<ArrayBuffer> {
    ArrayBuffer::new(cx, source::read_bytes(path.as_ref()).map_err(Error::new)?)
}

/// Gives `undefined` at the end of the input.
fn readline() -> Option<String> {
    let mut line = Vec::new();
    std::io::BufRead::read_until(&mut std::io::stdin().lock(), b'\n', &mut line).ok().filter(|&count| count > 0)?;
    Some(String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r']).to_owned())
}

fn load(cx: &mut Context, Rest(paths): Rest<Text>) -> Result<()> {
    paths.iter().try_for_each(|Coerced(path)| run_script(cx, path, source::read(path.as_ref()).map_err(Error::new)?))
}

/// Milliseconds since the shell started.
pub fn now() -> f64 {
    START.elapsed().as_micros() as f64 / 1e3
}
