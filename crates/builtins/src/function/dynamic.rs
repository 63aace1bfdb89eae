//! Code that a program makes from strings: `eval`, and the constructors of functions.

use cutaway_layout::*;
use cutaway_macros::{builtin, runtime};
use cutaway_vm::{Args, Goal, Js, Vm};

const CACHE_ENTRIES: u32 = 64;
/// An entry is the compiled function, the function that asked for it, and the request.
const ENTRY_SLOTS: u32 = 3;
/// Longer texts are seldom repeated, and would be costly to keep.
const MAX_CACHED_LENGTH: u32 = 4096;

/// What decides, with the text and the calling function, the code that comes out.
#[derive(Clone, Copy)]
enum Request {
    IndirectEval,
    DirectEval { site: u32 },
    Function { parameters_end: u32 },
}

impl Request {
    fn as_smi(self) -> Value {
        Value::smi(match self {
            Request::IndirectEval => 0,
            Request::DirectEval { site } => site as i32 + 1,
            Request::Function { parameters_end } => -(parameters_end as i32),
        })
    }
}

fn compile(vm: &mut Vm, source: JsString, caller: Option<SharedFunction>, request: Request) -> Js<SharedFunction> {
    let script = vm.create_script(JsString::EMPTY, source);
    script.set_origin(caller.and_then(SharedFunction::script));
    let site = match (request, caller) {
        (Request::DirectEval { site }, Some(caller)) => vm.function_data(caller).eval_sites[site as usize].clone(),
        _ => Default::default(),
    };
    let goal = match request {
        Request::Function { parameters_end } => Goal::DynamicFunction { parameters_end },
        _ => Goal::Eval(&site),
    };
    Ok(vm.compile(script, goal)?.0)
}

/// Each evaluation of a tagged template's text makes new template objects, so such code is not reused.
fn is_reusable(vm: &mut Vm, source: JsString) -> bool {
    source.length() <= MAX_CACHED_LENGTH && vm.flatten(source).units().iter().all(|unit| unit != u16::from(b'`'))
}

fn compile_cached(
    vm: &mut Vm,
    source: JsString,
    caller: Option<SharedFunction>,
    request: Request,
) -> Js<SharedFunction> {
    if !is_reusable(vm, source) {
        return compile(vm, source, caller, request);
    }
    let realm = vm.realm();
    let cache = realm.intrinsic(RealmSlot::CompilationCache).cast().unwrap_or_else(|| {
        let cache = vm.fixed_array(CACHE_ENTRIES * ENTRY_SLOTS, Value::ZERO);
        realm.set_intrinsic(RealmSlot::CompilationCache, cache);
        cache
    });
    let owner = caller.map_or(Value::ZERO, Value::from);
    let start = vm.string_hash(source) % CACHE_ENTRIES * ENTRY_SLOTS;
    if let Some(known) = cache.get(start).cast::<SharedFunction>()
        && (cache.get(start + 1), cache.get(start + 2)) == (owner, request.as_smi())
        && known.script().is_some_and(|script| vm.strings_equal(script.source(), source))
    {
        return Ok(known);
    }
    let shared = compile(vm, source, caller, request)?;
    (start..).zip([shared.value(), owner, request.as_smi()]).for_each(|(slot, value)| cache.set(slot, value));
    Ok(shared)
}

fn run_in_global_scope(vm: &mut Vm, source: JsString, request: Request) -> Js<Value> {
    let shared = compile_cached(vm, source, vm.user_activation().map(|frame| frame.function), request)?;
    let closure = vm.create_closure(shared, Value::ZERO);
    vm.call(closure.value(), Value::UNDEFINED, &[])
}

/// <https://tc39.es/ecma262/#sec-eval-x>
#[builtin("eval", length = 1, slot = Eval)]
fn eval(vm: &mut Vm, args: Args) -> Js<Value> {
    args.at(0).cast().map_or(Ok(args.at(0)), |source| run_in_global_scope(vm, source, Request::IndirectEval))
}

#[runtime(ResolveEval)]
fn resolve_eval(vm: &mut Vm, args: Args) -> Js<Value> {
    let [callee, source, closure, context, index] = args.take();
    let caller = Closure::unchecked(closure).shared();
    let Some(source) = source.cast().filter(|_| callee == caller.realm().intrinsic(RealmSlot::Eval)) else {
        return Ok(callee);
    };
    let request = Request::DirectEval { site: vm.to_uint32(index)? };
    let shared = compile_cached(vm, source, Some(caller), request)?;
    Ok(vm.create_closure(shared, context).value())
}

fn append(vm: &mut Vm, start: JsString, text: &str) -> Js<JsString> {
    let text = vm.string(text);
    vm.concatenate(start, text)
}

/// <https://tc39.es/ecma262/#sec-createdynamicfunction>, where `keywords` is such as `async function*`.
pub(crate) fn create_dynamic_function(vm: &mut Vm, args: Args, keywords: &str, prototype: RealmSlot) -> Js<Value> {
    let mut source = vm.string(&format!("{keywords} anonymous("));
    for index in 0..args.len().saturating_sub(1) {
        let parameter = vm.to_string(args.at(index))?;
        source = append(vm, source, if index == 0 { "" } else { "," })?;
        source = vm.concatenate(source, parameter)?;
    }
    let request = Request::Function { parameters_end: source.length() + 1 };
    let body = args.from(0).next_back().map_or(Ok(JsString::EMPTY), |body| vm.to_string(body))?;
    source = append(vm, source, "\n) {\n")?;
    source = vm.concatenate(source, body)?;
    source = append(vm, source, "\n}")?;
    let function = run_in_global_scope(vm, source, request)?;
    let prototype = vm.prototype_from_constructor(args.new_target(), prototype)?;
    vm.ordinary_set_prototype_of(Object::unchecked(function), prototype);
    Ok(function)
}
