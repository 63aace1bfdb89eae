//! `console`, as <https://console.spec.whatwg.org> defines it and as Node prints it.

mod format;
mod table;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use cutaway::internals::vm::StackFrame;
use format::format_all;

use super::{define_namespace, define_tag, option, text_of};
use crate::inspect::{Settings, inspect};
use crate::output::Stream;
use crate::prelude::*;

const GROUP_INDENT: usize = 2;
const TRACE_FRAMES: u32 = 10;

#[derive(Default)]
struct State {
    indent: usize,
    counts: HashMap<String, u64>,
    timers: HashMap<String, Instant>,
}

pub fn install(vm: &mut Vm, global: Object) {
    let console = define_namespace(
        vm,
        global,
        "console",
        &[
            ("log", 0, log),
            ("info", 0, log),
            ("debug", 0, log),
            ("dirxml", 0, log),
            ("warn", 0, error),
            ("error", 0, error),
            ("assert", 0, assert),
            ("trace", 0, trace),
            ("dir", 0, dir),
            ("table", 0, table::print),
            ("group", 0, group),
            ("groupCollapsed", 0, group),
            ("groupEnd", 0, group_end),
            ("count", 0, count),
            ("countReset", 0, count_reset),
            ("time", 0, time),
            ("timeLog", 0, |vm, args| print_time(vm, args, "timeLog")),
            ("timeEnd", 0, time_end),
            ("clear", 0, clear),
        ],
    );
    define_tag(vm, console, "console");
}

fn settings_for(stream: Stream) -> Settings {
    Settings { has_colours: stream.has_colours(), ..Settings::default() }
}

/// Prints inside the current group.
fn emit(vm: &mut Vm, stream: Stream, text: &str) -> Js<Value> {
    match " ".repeat(vm.extension::<State>().indent) {
        indent if indent.is_empty() => stream.write_line(text),
        indent => stream.write_line(format_args!("{indent}{}", text.replace('\n', &format!("\n{indent}")))),
    }
    Ok(Value::UNDEFINED)
}

fn log(vm: &mut Vm, args: Args) -> Js<Value> {
    let text = format_all(vm, args.from(0), settings_for(Stream::Output))?;
    emit(vm, Stream::Output, &text)
}

fn error(vm: &mut Vm, args: Args) -> Js<Value> {
    let text = format_all(vm, args.from(0), settings_for(Stream::Errors))?;
    emit(vm, Stream::Errors, &text)
}

/// `heading`, followed by the arguments from `first` on if there are any.
fn headed(vm: &mut Vm, heading: &str, args: Args, first: usize) -> Js<String> {
    let text = format_all(vm, args.from(first), settings_for(Stream::Errors))?;
    Ok(if args.len() > first { format!("{heading}: {text}") } else { heading.to_owned() })
}

fn assert(vm: &mut Vm, args: Args) -> Js<Value> {
    if args.at(0).is_truthy() {
        return Ok(Value::UNDEFINED);
    }
    let text = headed(vm, "Assertion failed", args, 1)?;
    emit(vm, Stream::Errors, &text)
}

fn trace(vm: &mut Vm, args: Args) -> Js<Value> {
    let mut text = headed(vm, "Trace", args, 0)?;
    for frame in StackFrame::all_in(vm.capture_stack(TRACE_FRAMES, args.callee().value())) {
        text += &format!("\n    at {}", builtins::describe_frame(vm, frame));
    }
    emit(vm, Stream::Errors, &text)
}

fn dir(vm: &mut Vm, args: Args) -> Js<Value> {
    let mut settings = settings_for(Stream::Output);
    settings.depth = match option(vm, args.at(1), "depth")? {
        Value::UNDEFINED => settings.depth,
        Value::NULL => i32::MAX,
        depth => vm.to_number(depth)? as i32,
    };
    settings.has_colours = option(vm, args.at(1), "colors")?.as_boolean().unwrap_or(settings.has_colours);
    settings.shows_hidden = option(vm, args.at(1), "showHidden")?.is_truthy();
    let text = inspect(vm, args.at(0), settings)?;
    emit(vm, Stream::Output, &text)
}

fn group(vm: &mut Vm, args: Args) -> Js<Value> {
    if !args.is_empty() {
        log(vm, args)?;
    }
    vm.extension::<State>().indent += GROUP_INDENT;
    Ok(Value::UNDEFINED)
}

fn group_end(vm: &mut Vm, _: Args) -> Js<Value> {
    let state = vm.extension::<State>();
    state.indent = state.indent.saturating_sub(GROUP_INDENT);
    Ok(Value::UNDEFINED)
}

fn label(vm: &mut Vm, args: Args) -> Js<String> {
    if args.at(0).is_undefined() { Ok("default".to_owned()) } else { text_of(vm, args.at(0)) }
}

fn warn(vm: &mut Vm, message: std::fmt::Arguments) -> Js<Value> {
    emit(vm, Stream::Errors, &format!("Warning: {message}"))
}

fn count(vm: &mut Vm, args: Args) -> Js<Value> {
    let label = label(vm, args)?;
    let count = *vm.extension::<State>().counts.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
    emit(vm, Stream::Output, &format!("{label}: {count}"))
}

fn count_reset(vm: &mut Vm, args: Args) -> Js<Value> {
    let label = label(vm, args)?;
    match vm.extension::<State>().counts.remove(&label) {
        Some(_) => Ok(Value::UNDEFINED),
        None => warn(vm, format_args!("Count for '{label}' does not exist")),
    }
}

fn time(vm: &mut Vm, args: Args) -> Js<Value> {
    let label = label(vm, args)?;
    if vm.extension::<State>().timers.contains_key(&label) {
        return warn(vm, format_args!("Label '{label}' already exists for console.time()"));
    }
    vm.extension::<State>().timers.insert(label, Instant::now());
    Ok(Value::UNDEFINED)
}

fn format_duration(duration: Duration) -> String {
    match duration.as_secs() {
        0 => format!("{}ms", duration.as_micros() as f64 / 1e3),
        1..60 => format!("{:.3}s", duration.as_secs_f64()),
        seconds => format!("{}:{:02}.{:03} (m:ss.mmm)", seconds / 60, seconds % 60, duration.subsec_millis()),
    }
}

fn print_time(vm: &mut Vm, args: Args, method: &str) -> Js<Value> {
    let label = label(vm, args)?;
    let Some(elapsed) = vm.extension::<State>().timers.get(&label).map(Instant::elapsed) else {
        return warn(vm, format_args!("No such label '{label}' for console.{method}()"));
    };
    let heading = vm.string(&format!("{}: {}", label.replace('%', "%%"), format_duration(elapsed)));
    let text = format_all(vm, [heading.value()].into_iter().chain(args.from(1)), settings_for(Stream::Output))?;
    emit(vm, Stream::Output, &text)
}

fn time_end(vm: &mut Vm, args: Args) -> Js<Value> {
    print_time(vm, args, "timeEnd")?;
    let label = label(vm, args)?;
    vm.extension::<State>().timers.remove(&label);
    Ok(Value::UNDEFINED)
}

fn clear(_: &mut Vm, _: Args) -> Js<Value> {
    if Stream::Output.is_terminal() {
        Stream::Output.write("\x1b[1;1H\x1b[0J");
    }
    Ok(Value::UNDEFINED)
}
