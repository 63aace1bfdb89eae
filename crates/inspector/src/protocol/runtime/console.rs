//! Console messages and uncaught errors. The latest are kept for a client that comes later.

use std::collections::VecDeque;
use std::sync::Arc;

use cutaway_layout::*;
use cutaway_vm::{Handle, Js, List, SourcePlace, Vm};
use serde_json::json;

use super::{CONTEXT_ID, exception_details, state};
use crate::protocol::message::Reply;
use crate::protocol::objects::{self, CONSOLE_GROUP, Manner};
use crate::protocol::stacks::Stack;
use crate::protocol::{effects, held, notify, preview, timestamp, while_busy};

const MAX_KEPT: usize = 1000;

enum Content {
    /// The protocol's name for the method, and an array of its arguments.
    Call(String, Handle, Stack),
    /// The exception, and a script with a position in it.
    Uncaught(Handle, Option<(Handle, u32)>),
}

/// Each with its timestamp.
#[derive(Default)]
struct Kept(VecDeque<Arc<(Content, f64)>>);

/// For a call of `console[method]`.
pub fn report_call(vm: &mut Vm, method: &str, arguments: List) -> Js<()> {
    let kind = match method {
        "warn" => "warning",
        "group" => "startGroup",
        "groupCollapsed" => "startGroupCollapsed",
        "groupEnd" => "endGroup",
        "timeLog" => "log",
        same => same,
    };
    let arguments = arguments.into_fixed_array(vm);
    let content = Content::Call(kind.into(), vm.create_handle(arguments.value()), Stack::now(vm));
    report(vm, content)
}

pub fn report_uncaught(vm: &mut Vm, exception: Value, place: Option<SourcePlace>) -> Js<()> {
    let place = place.map(|place| (vm.create_handle(place.script.value()), place.position));
    let exception = vm.create_handle(exception);
    report(vm, Content::Uncaught(exception, place))
}

fn report(vm: &mut Vm, content: Content) -> Js<()> {
    let (message, kept) = (Arc::new((content, timestamp())), &mut vm.extension::<Kept>().0);
    if kept.len() == MAX_KEPT {
        kept.pop_front();
    }
    kept.push_back(message.clone());
    if !state(vm).is_enabled || effects::is_checking(vm) {
        return Ok(());
    }
    while_busy(vm, true, |vm| send(vm, &message)).or_else(|failure| failure.only_if_ending(vm))
}

pub fn replay(vm: &mut Vm) -> Reply<()> {
    vm.extension::<Kept>().0.clone().iter().try_for_each(|message| send(vm, message))
}

pub fn discard(vm: &mut Vm) {
    vm.extension::<Kept>().0.clear();
    objects::release_group(vm, CONSOLE_GROUP);
}

fn send(vm: &mut Vm, (content, time): &(Content, f64)) -> Reply<()> {
    let manner = Manner::in_group(CONSOLE_GROUP, true);
    match content {
        Content::Call(kind, arguments, stack) => {
            let arguments = FixedArray::unchecked(held(vm, arguments));
            let mut args = arguments.iter().map(|value| objects::wrap(vm, value, &manner)).collect::<Reply>()?;
            if let Some(rows) = arguments.iter().next().filter(|rows| rows.is_object() && kind == "table") {
                args[0]["preview"] = preview::of(vm, rows, preview::Depth::Table)?;
            }
            let stack = stack.to_json(vm);
            let call = json!({"type": kind, "args": args, "executionContextId": CONTEXT_ID, "timestamp": time, "stackTrace": stack});
            notify(vm, "Runtime.consoleAPICalled", call);
        }
        Content::Uncaught(exception, place) => {
            let locate = |(script, position): &(Handle, u32)| SourcePlace {
                script: Script::unchecked(held(vm, script)),
                position: *position,
            };
            let details = exception_details(vm, held(vm, exception), place.as_ref().map(locate), &manner)?;
            notify(vm, "Runtime.exceptionThrown", json!({"timestamp": time, "exceptionDetails": details}));
        }
    }
    Ok(())
}
