//! One call in a stack trace: as a line of text, and as the object that `Error.prepareStackTrace` gets.

use cutaway_layout::*;
use cutaway_vm::{Args, Construction, Js, SourcePlace, StackFrame, Vm};

type Method = fn(&mut Vm, StackFrame) -> Value;

const METHODS: [(&str, Method); 21] = [
    ("getColumnNumber", |vm, frame| column_number(vm, place(vm, frame))),
    ("getEnclosingColumnNumber", |vm, frame| column_number(vm, function_start(vm, frame))),
    ("getEnclosingLineNumber", |vm, frame| line_number(vm, function_start(vm, frame))),
    ("getEvalOrigin", |vm, frame| text_or(vm, script(frame).and_then(eval_origin), Value::UNDEFINED)),
    ("getFileName", file_name),
    ("getFunction", |_, frame| if is_secret(frame) { Value::UNDEFINED } else { frame.closure }),
    ("getFunctionName", |vm, frame| text_or(vm, function_name(vm, frame), Value::NULL)),
    ("getLineNumber", |vm, frame| line_number(vm, place(vm, frame))),
    ("getMethodName", |vm, frame| method_name(vm, frame).map_or(Value::NULL, Value::from)),
    ("getPosition", |vm, frame| Value::smi(place(vm, frame).map_or(0, |place| place.position as i32))),
    ("getScriptNameOrSourceURL", file_name),
    ("getThis", |_, frame| {
        if is_secret(frame) || frame.is_awaiting() || frame.receiver.is::<Shape>() {
            Value::UNDEFINED
        } else {
            frame.receiver
        }
    }),
    ("getTypeName", |vm, frame| type_name(vm, frame).map_or(Value::NULL, |name| vm.string(&name).value())),
    ("isConstructor", |_, frame| frame.is_construct.into()),
    ("isEval", |_, frame| is_eval(frame).into()),
    ("isNative", |_, frame| script(frame).is_none().into()),
    ("isToplevel", |_, frame| is_top_level(frame).into()),
    ("toString", |vm, frame| {
        let text = describe(vm, frame);
        vm.string(&text).value()
    }),
    ("getPromiseIndex", |_, frame| promise_index(frame).map_or(Value::NULL, |index| Value::smi(index as i32))),
    ("isAsync", |_, frame| frame.is_awaiting().into()),
    ("isPromiseAll", |vm, frame| (promise_index(frame).is_some() && vm.debug_name(frame.function) == "all").into()),
];

/// The object for frame `index` of a captured stack.
pub(super) fn create(vm: &mut Vm, frames: FixedArray, index: usize) -> Object {
    let prototype = prototype(vm);
    let (site, state) = (vm.create_object_with_prototype(prototype), [frames.value(), Value::smi(index as i32)]);
    let state = vm.fixed_array_of(&state);
    vm.set_private(site, names::CALL_SITE, state.value());
    site
}

fn prototype(vm: &mut Vm) -> Value {
    let realm = vm.realm();
    if !realm.intrinsic(RealmSlot::CallSitePrototype).is_object() {
        let prototype = crate::install::define_prototype(vm, RealmSlot::CallSitePrototype, RealmSlot::ObjectPrototype);
        for (index, (name, _)) in (0..).zip(METHODS) {
            let name = vm.name(name);
            let method = vm.create_native(JsString::unchecked(name.value()), 0, call_method, Construction::None);
            method.set_context(Value::smi(index));
            vm.add_property(prototype, name, method, Attributes::empty());
        }
    }
    realm.intrinsic(RealmSlot::CallSitePrototype)
}

/// The body of every method, which captures its index in [`METHODS`].
pub(super) fn call_method(vm: &mut Vm, args: Args) -> Js<Value> {
    let (name, method) = METHODS[vm.to_uint32(args.captured())? as usize];
    let state = args.this().cast().and_then(|site| vm.get_private(site, names::CALL_SITE)).map(FixedArray::unchecked);
    let frame_in = |state: FixedArray| StackFrame::all_in(state.get(0).cast()?).nth(state.get(1).as_smi()? as usize);
    match state.and_then(frame_in) {
        Some(frame) => Ok(method(vm, frame)),
        None => vm.type_error(format_args!("CallSite method {name} expects CallSite as receiver")),
    }
}

fn text_or(vm: &mut Vm, text: Option<String>, default: Value) -> Value {
    text.map_or(default, |text| vm.string(&text).value())
}

/// Strict code does not give away its function or its receiver, and a top level is no function to a program.
fn is_secret(frame: StackFrame) -> bool {
    frame.function.has(FunctionFlags::STRICT | FunctionFlags::TOP_LEVEL)
}

fn is_top_level(frame: StackFrame) -> bool {
    frame.is_awaiting()
        || frame.receiver_or_prototype().is_nullish()
        || frame.receiver_or_prototype().kind() == Kind::Global
}

/// Which element a call of `Promise.all` or its like is waiting for.
fn promise_index(frame: StackFrame) -> Option<u32> {
    (frame.is_awaiting() && frame.function.has(FunctionFlags::NATIVE)).then_some(frame.offset)
}

fn script(frame: StackFrame) -> Option<Script> {
    frame.function.script().filter(|_| !frame.function.has(FunctionFlags::BUILTIN))
}

fn is_eval(frame: StackFrame) -> bool {
    script(frame).and_then(Script::origin).is_some()
}

fn file_name(_: &mut Vm, frame: StackFrame) -> Value {
    script(frame).map(Script::name).filter(|name| name.length() > 0).map_or(Value::UNDEFINED, Value::from)
}

fn script_name(script: Script) -> String {
    if script.name().length() > 0 { script.name().to_string() } else { "<anonymous>".to_owned() }
}

fn eval_origin(script: Script) -> Option<String> {
    let outermost = std::iter::successors(script.origin(), |script| script.origin()).last()?;
    Some(format!("eval at <anonymous> ({})", script_name(outermost)))
}

fn place(vm: &Vm, frame: StackFrame) -> Option<SourcePlace> {
    vm.source_place(frame.function, frame.offset)
}

fn function_start(vm: &Vm, frame: StackFrame) -> Option<SourcePlace> {
    Some(SourcePlace { script: script(frame)?, position: vm.function_data(frame.function).info.as_ref()?.span.start })
}

fn line_number(vm: &mut Vm, place: Option<SourcePlace>) -> Value {
    place.map_or(Value::NULL, |place| Value::smi(vm.line_and_column(place).0 as i32 + 1))
}

fn column_number(vm: &mut Vm, place: Option<SourcePlace>) -> Value {
    place.map_or(Value::NULL, |place| Value::smi(vm.line_and_column(place).1 as i32 + 1))
}

fn function_name(vm: &Vm, frame: StackFrame) -> Option<String> {
    Some(vm.debug_name(frame.function)).filter(|name| !name.is_empty()).or(is_eval(frame).then(|| "eval".to_owned()))
}

fn type_name(vm: &mut Vm, frame: StackFrame) -> Option<String> {
    let receiver = vm.to_object(Some(frame.receiver_or_prototype()).filter(|_| !is_top_level(frame))?).ok()?;
    let name = match receiver.kind() {
        Kind::Proxy => return Some("Proxy".to_owned()),
        Kind::Function | Kind::ClassConstructor => Some(Closure::unchecked(receiver.value()).shared().name()),
        _ => vm
            .ordinary_get_own_property(receiver, names::SYMBOL_TO_STRING_TAG.into())
            .and_then(|_| vm.peek(receiver, names::SYMBOL_TO_STRING_TAG)?.cast()),
    };
    let name = name.filter(|name| name.length() > 0).or_else(|| vm.class_name(receiver));
    Some(name.map_or_else(|| "Object".to_owned(), |name| name.to_string()))
}

/// The name of the receiver's property that holds the function.
fn method_name(vm: &mut Vm, frame: StackFrame) -> Option<JsString> {
    let receiver = frame.receiver_or_prototype().cast::<Object>()?;
    let chain = prototype_chain(Some(receiver));
    let mut names = chain.flat_map(|holder| holder.shape().properties()).filter_map(|found| found.name.as_string());
    names.find(|name| {
        let held = vm.peek(receiver, Name::unchecked(name.value())).and_then(Value::cast::<Closure>);
        held.is_some_and(|closure| closure.shared() == frame.function)
    })
}

fn location(vm: &mut Vm, frame: StackFrame) -> String {
    let Some(place) = place(vm, frame) else { return "<anonymous>".to_owned() };
    let origin = eval_origin(place.script).map(|origin| origin + ", ").unwrap_or_default();
    let (line, column) = vm.line_and_column(place);
    format!("{origin}{}:{}:{}", script_name(place.script), line + 1, column + 1)
}

fn method_title(vm: &mut Vm, frame: StackFrame, type_name: &str) -> String {
    let method = method_name(vm, frame).map(|name| name.to_string());
    let Some(function) = function_name(vm, frame) else {
        return format!("{type_name}.{}", method.as_deref().unwrap_or("<anonymous>"));
    };
    let alias = method.filter(|method| function.rsplit(['.', ' ']).next() != Some(method));
    let alias = alias.map(|method| format!(" [as {method}]")).unwrap_or_default();
    if function.contains(['.', ' ']) { function + &alias } else { format!("{type_name}.{function}{alias}") }
}

/// Such as `Point.move (shapes.js:3:9)`.
pub fn describe(vm: &mut Vm, frame: StackFrame) -> String {
    if let Some(index) = promise_index(frame) {
        return format!("async Promise.{} (index {index})", vm.debug_name(frame.function));
    }
    let title = if frame.is_construct {
        Some(format!("new {}", function_name(vm, frame).as_deref().unwrap_or("<anonymous>")))
    } else {
        type_name(vm, frame).map(|name| method_title(vm, frame, &name)).or_else(|| function_name(vm, frame))
    };
    let (prefix, location) = (if frame.is_awaiting() { "async " } else { "" }, location(vm, frame));
    title.map_or_else(|| format!("{prefix}{location}"), |title| format!("{prefix}{title} ({location})"))
}
