//! Stack traces, and the stacks that led to the running job: where its promise was awaited or its timer was set.

use std::sync::Arc;

use cutaway_bytecode::Runtime;
use cutaway_layout::*;
use cutaway_vm::debug::Callee;
use cutaway_vm::{Args, Handle, StackFrame, Vm};
use serde_json::{Value as Json, json};

use super::{objects, scripts};

const MAX_FRAMES: usize = 200;
/// In the stack that led to a job.
const MAX_ASYNC_FRAMES: usize = 32;
/// Of a chain of such stacks.
const MAX_DEPTH: usize = 128;

/// The calls that were under way at some time. It keeps nothing alive.
pub struct Stack {
    description: String,
    calls: Arc<[Call]>,
    parent: Option<Arc<Stack>>,
    /// Of the chain of parents.
    depth: usize,
}

struct Call {
    function: String,
    script_id: i32,
    script_name: String,
    line_and_column: (u32, u32),
}

#[derive(Default)]
struct Tasks {
    /// How many earlier stacks the client wants. With none, none is recorded.
    max_depth: usize,
    /// The origin of the host's task that is running.
    running: Option<Arc<Stack>>,
    /// The private name under which a promise or a suspended call has the number of the attachment with its origin.
    origin_name: Option<Handle>,
}

pub fn set_max_depth(vm: &mut Vm, depth: usize) {
    vm.extension::<Tasks>().max_depth = depth.min(MAX_DEPTH);
    watch_calls_as_needed(vm);
}

pub fn watch_calls_as_needed(vm: &mut Vm) {
    let is_needed = vm.extension::<Tasks>().max_depth > 0;
    vm.watch_calls(is_needed);
}

fn origin_name(vm: &mut Vm) -> Name {
    objects::private_name(vm, |vm| &mut vm.extension::<Tasks>().origin_name)
}

/// The stack that led to the running job or task.
pub fn current_origin(vm: &mut Vm) -> Option<Arc<Stack>> {
    let Some(settler) = vm.roots.reacting.cast::<Object>() else { return vm.extension::<Tasks>().running.clone() };
    let name = origin_name(vm);
    let attachment = vm.get_private(settler, name)?.as_smi()?;
    Some(vm.heap.attachments.get::<Arc<Stack>>(attachment).clone())
}

impl Stack {
    /// `frames` must be in the heap or on the machine stack.
    pub(super) fn of(vm: &mut Vm, frames: impl Iterator<Item = StackFrame>) -> Stack {
        let describe = |frame: StackFrame| {
            let place = vm.source_place(frame.function, frame.offset)?;
            let (function, script_name) = (vm.debug_name(frame.function), place.script.name().to_string());
            let (script_id, line_and_column) = (place.script.id(), vm.line_and_column(place));
            Some(Call { function, script_id, script_name, line_and_column })
        };
        Stack { description: String::new(), calls: frames.filter_map(describe).collect(), parent: None, depth: 1 }
    }

    pub(super) fn now(vm: &mut Vm) -> Stack {
        Stack::capture(vm, "", 0, MAX_FRAMES)
    }

    fn capture(vm: &mut Vm, description: &str, skipped: usize, limit: usize) -> Stack {
        let captured = vm.capture_stack((skipped + limit) as u32, Value::UNDEFINED);
        let calls =
            Stack::of(vm, StackFrame::all_in(captured).skip(skipped).filter(|frame| !frame.is_awaiting())).calls;
        let max_depth = vm.extension::<Tasks>().max_depth;
        // A chain is cut only at twice the depth, so that each link of an endless one is copied once.
        let cut =
            |parent: Arc<Stack>| if parent.depth > max_depth * 2 { parent.first(max_depth) } else { Some(parent) };
        let parent = current_origin(vm).and_then(cut);
        Stack {
            description: description.into(),
            calls,
            depth: parent.as_ref().map_or(0, |parent| parent.depth) + 1,
            parent,
        }
    }

    /// A copy of the chain's first `depth` links.
    fn first(&self, depth: usize) -> Option<Arc<Stack>> {
        let left = depth.checked_sub(1)?;
        let parent = self.parent.as_ref().and_then(|parent| parent.first(left));
        Some(Arc::new(Stack { description: self.description.clone(), calls: self.calls.clone(), parent, depth }))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    /// The protocol's `StackTrace`.
    pub(super) fn to_json(&self, vm: &mut Vm) -> Json {
        let depth = vm.extension::<Tasks>().max_depth;
        self.to_json_within(vm, depth)
    }

    fn to_json_within(&self, vm: &mut Vm, depth: usize) -> Json {
        let frame = |Call { function, script_id, script_name, line_and_column: (line, column) }: &Call| {
            let url =
                scripts::known(vm, *script_id).map_or_else(|| scripts::url_of_name(vm, script_name), |known| known.url);
            json!({"functionName": function, "scriptId": script_id.to_string(), "url": url, "lineNumber": line, "columnNumber": column})
        };
        let mut trace = json!({"callFrames": self.calls.iter().map(frame).collect::<Json>()});
        if !self.description.is_empty() {
            trace["description"] = json!(self.description);
        }
        if let Some(parent) = self.parent.as_ref().filter(|_| depth > 0) {
            trace["parent"] = parent.to_json_within(vm, depth - 1);
        }
        trace
    }
}

fn origin_here(vm: &mut Vm, description: &str, skipped: usize) -> Option<Arc<Stack>> {
    let stack = Stack::capture(vm, description, skipped, MAX_ASYNC_FRAMES);
    if stack.is_empty() { stack.parent } else { Some(Arc::new(stack)) }
}

/// For a task that a host function is setting up. `None` unless a client wants async stacks.
pub fn task_origin(vm: &mut Vm, description: &str) -> Option<Arc<Stack>> {
    (vm.extension::<Tasks>().max_depth > 0).then(|| origin_here(vm, description, 0))?
}

/// Makes `origin` that of the running task, and gives the one before. The isolate need not be entered.
pub fn in_task(vm: &mut Vm, origin: Option<Arc<Stack>>) -> Option<Arc<Stack>> {
    std::mem::replace(&mut vm.extension::<Tasks>().running, origin)
}

/// Records where a promise got a reaction, on what the reaction will settle.
pub fn note_call(vm: &mut Vm, callee: Callee, args: Args, result: Value) {
    let (settler, origin) = match callee {
        // The function that awaits is on the stack again when this is shown.
        Callee::Runtime(Runtime::Await) => (args.at(0), origin_here(vm, "await", 1)),
        Callee::Native(method) if result.kind() == Kind::Promise && args.this().kind() == Kind::Promise => {
            (result, origin_here(vm, &format!("Promise.{}", method.shared().name()), 0))
        }
        _ => return,
    };
    if let (Some(settler), Some(origin)) = (settler.cast::<Object>(), origin) {
        let name = origin_name(vm);
        match vm.get_private(settler, name).and_then(Value::as_smi) {
            Some(attachment) => *vm.heap.attachments.get_mut(attachment) = origin,
            None => {
                let bytes = size_of::<Stack>() + origin.calls.len() * size_of::<Call>() * 2;
                let attachment = vm.heap.attachments.add(settler.value(), origin, bytes);
                vm.set_private(settler, name, Value::smi(attachment));
            }
        }
    }
}
