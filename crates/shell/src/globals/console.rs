//! `console`, as <https://console.spec.whatwg.org> defines it and as Node prints it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use cutaway::Inspect;

use super::{Holder, option, text_or};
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

type Method = fn(&mut Context, &[Value]) -> Result<()>;

const METHODS: [(&str, Method); 19] = [
    ("log", log),
    ("info", log),
    ("debug", log),
    ("dirxml", log),
    ("warn", error),
    ("error", error),
    ("assert", assert),
    ("trace", trace),
    ("dir", dir),
    ("table", table),
    ("group", group),
    ("groupCollapsed", group),
    ("groupEnd", group_end),
    ("count", count),
    ("countReset", count_reset),
    ("time", time),
    ("timeLog", time_log),
    ("timeEnd", time_end),
    ("clear", clear),
];

/// The starts of the names of the methods that show a debugger something other than their arguments.
const REPORT_THEMSELVES: [&str; 3] = ["assert", "count", "time"];

pub fn create(cx: &mut Context) -> Result<Object> {
    let mut console = Holder::named(cx, "console")?;
    for (name, method) in METHODS {
        console.function(name, move |cx: &mut Context, Rest(args): Rest<Value>| {
            if !REPORT_THEMSELVES.iter().any(|start| name.starts_with(start)) {
                cx.report_console_call(name, &args)?;
            }
            method(cx, &args)
        })?;
    }
    console.object.define_tag(console.cx, "console").map(|()| console.object)
}

/// Prints inside the current group.
fn emit(cx: &mut Context, stream: Stream, text: &str) -> Result<()> {
    match " ".repeat(cx.data::<State>().indent) {
        indent if indent.is_empty() => stream.write_line(text),
        indent => stream.write_line(format_args!("{indent}{}", text.replace('\n', &format!("\n{indent}")))),
    }
    Ok(())
}

fn print(cx: &mut Context, stream: Stream, args: &[Value]) -> Result<()> {
    stream.inspect().format(cx, args).and_then(|text| emit(cx, stream, &text))
}

fn log(cx: &mut Context, args: &[Value]) -> Result<()> {
    print(cx, Stream::Output, args)
}

fn error(cx: &mut Context, args: &[Value]) -> Result<()> {
    print(cx, Stream::Errors, args)
}

/// `heading`, followed by the arguments if there are any.
fn headed(cx: &mut Context, heading: &str, args: &[Value]) -> Result<String> {
    let text = Stream::Errors.inspect().format(cx, args)?;
    Ok(if args.is_empty() { heading.to_owned() } else { format!("{heading}: {text}") })
}

fn after_first(args: &[Value]) -> &[Value] {
    args.get(1..).unwrap_or_default()
}

fn assert(cx: &mut Context, args: &[Value]) -> Result<()> {
    if cx.convert::<Coerced<bool>>(args.first())?.0 {
        return Ok(());
    }
    cx.report_console_call("assert", after_first(args))?;
    let text = headed(cx, "Assertion failed", after_first(args))?;
    emit(cx, Stream::Errors, &text)
}

fn trace(cx: &mut Context, args: &[Value]) -> Result<()> {
    let lines = [vec![headed(cx, "Trace", args)?], cx.stack_trace(TRACE_FRAMES)?].concat();
    emit(cx, Stream::Errors, &lines.join("\n    at "))
}

fn dir(cx: &mut Context, args: &[Value]) -> Result<()> {
    let (usual, options) = (Stream::Output.inspect(), args.get(1));
    let depth = match option::<Value>(cx, options, "depth")? {
        depth if depth.is_undefined() => usual.depth,
        depth if depth.is_null() => i32::MAX,
        depth => depth.to::<Coerced<f64>>(cx)?.0 as i32,
    };
    let has_colours = option::<Value>(cx, options, "colors")?.as_bool().unwrap_or(usual.has_colours);
    let Coerced(shows_hidden) = option(cx, options, "showHidden")?;
    let text =
        Inspect { depth, has_colours, shows_hidden, ..usual }.show(cx, args.first().unwrap_or(&Value::UNDEFINED))?;
    emit(cx, Stream::Output, &text)
}

fn table(cx: &mut Context, args: &[Value]) -> Result<()> {
    let Some(rows) = args.first().filter(|rows| rows.is_object()) else { return log(cx, args) };
    let rows = rows.to(cx)?;
    let text = Stream::Output.inspect().table(cx, &rows, args.get(1).unwrap_or(&Value::UNDEFINED))?;
    emit(cx, Stream::Output, &text)
}

fn group(cx: &mut Context, args: &[Value]) -> Result<()> {
    if !args.is_empty() {
        log(cx, args)?;
    }
    cx.data::<State>().indent += GROUP_INDENT;
    Ok(())
}

fn group_end(cx: &mut Context, _: &[Value]) -> Result<()> {
    let state = cx.data::<State>();
    state.indent = state.indent.saturating_sub(GROUP_INDENT);
    Ok(())
}

fn label(cx: &mut Context, args: &[Value]) -> Result<String> {
    text_or(cx, args.first(), "default")
}

fn warn(cx: &mut Context, message: std::fmt::Arguments) -> Result<()> {
    emit(cx, Stream::Errors, &format!("Warning: {message}"))
}

fn count(cx: &mut Context, args: &[Value]) -> Result<()> {
    let label = label(cx, args)?;
    let count = *cx.data::<State>().counts.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
    let text = cx.convert(format!("{label}: {count}"))?;
    cx.report_console_call("count", std::slice::from_ref(&text)).and_then(|()| log(cx, &[text]))
}

fn count_reset(cx: &mut Context, args: &[Value]) -> Result<()> {
    let label = label(cx, args)?;
    match cx.data::<State>().counts.remove(&label) {
        Some(_) => Ok(()),
        None => warn(cx, format_args!("Count for '{label}' does not exist")),
    }
}

fn time(cx: &mut Context, args: &[Value]) -> Result<()> {
    let label = label(cx, args)?;
    if cx.data::<State>().timers.contains_key(&label) {
        return warn(cx, format_args!("Label '{label}' already exists for console.time()"));
    }
    cx.data::<State>().timers.insert(label, Instant::now());
    Ok(())
}

fn format_duration(duration: Duration) -> String {
    match duration.as_secs() {
        0 => format!("{}ms", duration.as_micros() as f64 / 1e3),
        1..60 => format!("{:.3}s", duration.as_secs_f64()),
        seconds => format!("{}:{:02}.{:03} (m:ss.mmm)", seconds / 60, seconds % 60, duration.subsec_millis()),
    }
}

fn print_time(cx: &mut Context, method: &str, label: &str, data: &[Value]) -> Result<()> {
    let Some(elapsed) = cx.data::<State>().timers.get(label).map(Instant::elapsed) else {
        return warn(cx, format_args!("No such label '{label}' for console.{method}()"));
    };
    // Only a first argument that has others after it is read as a format.
    let label = if data.is_empty() { label.to_owned() } else { label.replace('%', "%%") };
    let heading = cx.convert(format!("{label}: {}", format_duration(elapsed)))?;
    let parts = [&[heading], data].concat();
    cx.report_console_call(method, &parts).and_then(|()| log(cx, &parts))
}

fn time_log(cx: &mut Context, args: &[Value]) -> Result<()> {
    let label = label(cx, args)?;
    print_time(cx, "timeLog", &label, after_first(args))
}

fn time_end(cx: &mut Context, args: &[Value]) -> Result<()> {
    let label = label(cx, args)?;
    print_time(cx, "timeEnd", &label, &[])?;
    cx.data::<State>().timers.remove(&label);
    Ok(())
}

fn clear(_: &mut Context, _: &[Value]) -> Result<()> {
    if Stream::Output.is_terminal() {
        Stream::Output.write("\x1b[1;1H\x1b[0J");
    }
    Ok(())
}
