//! The plain functions of V8's shell: printing, files, time and quitting.

use std::sync::LazyLock;
use std::time::Instant;

use cutaway::internals::vm::{Collection, List};

use super::{buffer_of, define, define_functions, define_namespace, define_tag, run_script, text_of};
use crate::output::Stream;
use crate::prelude::*;
use crate::run::{self, config};
use crate::source;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn install(vm: &mut Vm, global: Object) -> Js<()> {
    LazyLock::force(&START);
    define_functions(
        vm,
        global,
        &[
            ("print", 0, print),
            ("printErr", 0, |vm, args| write(vm, args, Stream::Errors, "\n")),
            ("write", 0, |vm, args| write(vm, args, Stream::Output, "")),
            ("read", 1, read),
            ("readbuffer", 1, read_buffer),
            ("readline", 0, readline),
            ("load", 1, load),
            ("quit", 1, quit),
            ("version", 0, |vm, _| Ok(vm.string(env!("CARGO_PKG_VERSION")).value())),
        ],
    );
    if config().expose_gc {
        define_functions(vm, global, &[("gc", 0, gc)]);
    }
    define_tag(vm, global, "global");
    define_namespace(vm, global, "performance", &[("now", 0, now)]);
    if config().test262 {
        // The suite checks that `eval` declares no global of this name.
        return Ok(());
    }
    let mut arguments = List::new();
    for argument in &config().arguments {
        let text = vm.string(argument);
        arguments.push(vm, text)?;
    }
    let arguments = vm.array_from_list(arguments);
    define(vm, global, "arguments", arguments);
    Ok(())
}

fn print(vm: &mut Vm, args: Args) -> Js<Value> {
    write(vm, args, Stream::Output, "\n")
}

fn write(vm: &mut Vm, args: Args, stream: Stream, ending: &str) -> Js<Value> {
    let words = args.from(0).map(|value| match value.cast::<Symbol>() {
        Some(symbol) => Ok(symbol.to_string()),
        None => text_of(vm, value),
    });
    stream.write(&(words.collect::<Js<Vec<_>>>()?.join(" ") + ending));
    Ok(Value::UNDEFINED)
}

fn read_text(vm: &mut Vm, path: &str) -> Js<JsString> {
    let text = source::read(path.as_ref()).or_else(|message| vm.plain_error(message))?;
    checked_string(vm, &text)
}

fn read(vm: &mut Vm, args: Args) -> Js<Value> {
    if args.at(1).is_string() && text_of(vm, args.at(1))? == "binary" {
        return read_buffer(vm, args);
    }
    let path = text_of(vm, args.at(0))?;
    read_text(vm, &path).map(JsString::value)
}

fn read_buffer(vm: &mut Vm, args: Args) -> Js<Value> {
    let bytes = source::read_bytes(text_of(vm, args.at(0))?.as_ref()).or_else(|message| vm.plain_error(message))?;
    buffer_of(vm, &bytes).map(ArrayBuffer::value)
}

/// Gives `undefined` at the end of the input.
fn readline(vm: &mut Vm, _: Args) -> Js<Value> {
    let mut line = Vec::new();
    if !std::io::BufRead::read_until(&mut std::io::stdin().lock(), b'\n', &mut line).is_ok_and(|count| count > 0) {
        return Ok(Value::UNDEFINED);
    }
    checked_string(vm, String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r'])).map(JsString::value)
}

fn load(vm: &mut Vm, args: Args) -> Js<Value> {
    for path in args.from(0) {
        let path = text_of(vm, path)?;
        let source = read_text(vm, &path)?;
        run_script(vm, &path, source)?;
    }
    Ok(Value::UNDEFINED)
}

fn quit(vm: &mut Vm, args: Args) -> Js<Value> {
    let status = vm.to_int32(args.at(0))?;
    run::exit(vm, status)
}

pub fn gc(vm: &mut Vm, _: Args) -> Js<Value> {
    vm.collect_garbage(Collection::Full);
    Ok(Value::UNDEFINED)
}

/// Milliseconds since the shell started.
pub fn now(vm: &mut Vm, _: Args) -> Js<Value> {
    Ok(vm.number(START.elapsed().as_micros() as f64 / 1e3))
}
