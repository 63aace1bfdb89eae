//! Running code that must change nothing, as DevTools does with each keystroke.
//!
//! All of it is interpreted and watched. It may write only to what it has made itself, and call only the built-in
//! functions that are known to be harmless. Anything else ends it before it happens.

use cutaway_builtins::snapshot::StandardLibrary;
use cutaway_bytecode::{Instruction, Reg, Runtime};
use cutaway_layout::*;
use cutaway_vm::debug::{AllocationMark, Callee, DebugFrame, Event, Watch};
use cutaway_vm::snapshot::Library;
use cutaway_vm::{Args, Js, Termination, Vm, regexp};

use super::stacks;

/// Nothing is collected meanwhile, so code that takes more is given up.
const MAX_BYTES: usize = 64 << 20;

/// Built-in functions by name. The first list that has a name, or ends in `*` and has its start, decides.
const REFUSED: &str = "Proxy fromAsync";
const CHANGE_RECEIVER: &str = "getOrInsert* add clear copyWithin delete fill next pop push return reverse set* shift sort \
    splice throw unshift";
const CHANGE_ARGUMENT: &str = "assign defineProperties defineProperty deleteProperty freeze preventExtensions seal";
const CHANGE_NOTHING: &str = "[Symbol.* decode* encode* find* from* get* has* is* last* parse* to* trim* __lookup* UTC abs \
    acos* apply asIntN asUintN asin* at atan* bind call cbrt ceil char* clz32 codePointAt concat construct cos* create \
    deref difference endsWith entries escape eval exec exp* f16round floor for fround groupBy hypot imul includes indexOf \
    intersection join keyFor keys localeCompare log* match* max min normalize now of ownKeys pad* pow \
    propertyIsEnumerable random raw* repeat replace* round search sign sin* slice split sqrt startsWith stringify sub* \
    sumPrecise symmetricDifference tan* test trunc unescape union valueOf values with";

/// What `RegExp.$1` and its like read.
const LAST_MATCH: [RealmSlot; 4] =
    [RealmSlot::LastPattern, RealmSlot::LastSubject, RealmSlot::LastMatchStart, RealmSlot::LastInput];

#[derive(Default)]
struct Guard {
    start: Option<(AllocationMark, usize)>,
    has_refused: bool,
}

pub fn is_checking(vm: &mut Vm) -> bool {
    vm.extension::<Guard>().start.is_some()
}

/// It throws an `EvalError` if `work` would have had an effect.
pub fn forbidding_effects(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Js<Value>) -> Js<Value> {
    let realm = vm.realm();
    let last_match = LAST_MATCH.map(|slot| realm.intrinsic(slot));
    *vm.extension() = Guard { start: Some((AllocationMark::now(), vm.heap.used_bytes())), has_refused: false };
    let watch = vm.watch_instructions(Watch::Everything);
    vm.watch_calls(true);
    let result = super::while_busy(vm, true, |vm| vm.without_collection(work));
    let has_refused = std::mem::take(vm.extension::<Guard>()).has_refused;
    vm.watch_instructions(watch);
    stacks::watch_calls_as_needed(vm);
    LAST_MATCH.into_iter().zip(last_match).for_each(|(slot, value)| realm.set_intrinsic(slot, value));
    if !has_refused && vm.termination() != Some(Termination::OutOfMemory) {
        return result;
    }
    vm.take_termination();
    let error = vm.new_error(RealmSlot::EvalErrorPrototype, "Possible side-effect in debug-evaluate");
    vm.throw(error)
}

pub fn check(vm: &mut Vm, event: Event) -> Js<()> {
    let Some((mark, bytes_before)) = vm.extension::<Guard>().start.clone() else { return Ok(()) };
    let is_harmless = match event {
        Event::Instruction(frame, decoded, _) => {
            written_by(vm, frame, decoded.instruction).is_none_or(|target| is_own(&mark, target))
        }
        Event::Calling(callee, args) => {
            let operands = || args.from(0).chain([args.this()]);
            operands().all(|operand| !is_used_up_by_reading(operand) || is_own(&mark, operand) || is_getter(callee))
                && changed_by(vm, callee, args).is_some_and(|target| is_own(&mark, target))
        }
        _ => true,
    };
    if is_harmless && vm.heap.used_bytes() < bytes_before + MAX_BYTES {
        return Ok(());
    }
    vm.extension::<Guard>().has_refused = true;
    vm.terminate(Termination::Requested)
}

/// Whether writing to it changes nothing that was there before.
fn is_own(mark: &AllocationMark, target: Value) -> bool {
    match target.cast::<View>() {
        Some(view) => mark.precedes(view.buffer().value()),
        None => mark.precedes(target) || !(target.is_object() || target.is::<Context>()),
    }
}

/// An iterator, or a regular expression that keeps its place.
fn is_used_up_by_reading(value: Value) -> bool {
    let keeps_place =
        |found: RegExp| regexp::flags(found.pattern()).intersects(regexp::Flags::GLOBAL | regexp::Flags::STICKY);
    (Kind::Generator..=Kind::IteratorWrapper).contains(&value.kind()) || value.cast().is_some_and(keeps_place)
}

fn is_getter(callee: Callee) -> bool {
    matches!(callee, Callee::Native(closure) if closure.shared().name().to_string().starts_with("get "))
}

/// The object or context that an instruction writes to.
fn written_by(vm: &mut Vm, frame: DebugFrame, instruction: Instruction) -> Option<Value> {
    use Instruction::*;
    match instruction {
        SetNamedProperty { object, .. }
        | DefineNamedOwnProperty { object, .. }
        | SetKeyedProperty { object, .. }
        | DefineKeyedOwnProperty { object, .. }
        | SuspendGenerator { generator: object, .. }
        | ResumeGenerator { generator: object, .. } => vm.read_register(frame, object),
        StaCurrentContextSlot { .. } => vm.read_register(frame, Reg::CONTEXT),
        StaContextSlot { context, depth, .. } => {
            let nearest = vm.read_register(frame, context)?;
            (0..depth.0).try_fold(nearest, |context, _| Some(context.cast::<Context>()?.parent()))
        }
        StaGlobal { .. } | StaCellValue { .. } => Some(vm.realm().global().value()),
        _ => None,
    }
}

/// What a call of Rust changes: `undefined` for nothing, and `None` if that is not known.
fn changed_by(vm: &mut Vm, callee: Callee, args: Args) -> Option<Value> {
    let function = match callee {
        Callee::Runtime(entry) => return changed_by_runtime(vm, entry, args),
        Callee::Native(closure) => closure.shared(),
    };
    let body = vm.native_body(function);
    StandardLibrary.natives().iter().find(|&&known| std::ptr::fn_addr_eq(known, body))?;
    let name = function.name().to_string();
    let is_in = |list: &str| {
        list.split(' ').any(|entry| entry.strip_suffix('*').map_or(entry == name, |start| name.starts_with(start)))
    };
    match (&*name, function.length()) {
        _ if is_in(REFUSED) => None,
        // Those of `Object` and `Reflect`.
        ("set", 3) => Some(args.get(3).unwrap_or(args.at(0))),
        ("setPrototypeOf", _) => Some(args.at(0)),
        // The getter of an error's stack.
        ("", 0) => Some(Value::UNDEFINED),
        _ if is_in(CHANGE_RECEIVER) => Some(args.this()),
        _ if is_in(CHANGE_ARGUMENT) => Some(args.at(0)),
        _ => (is_in(CHANGE_NOTHING) || name.starts_with(char::is_uppercase)).then_some(Value::UNDEFINED),
    }
}

fn changed_by_runtime(vm: &mut Vm, entry: Runtime, args: Args) -> Option<Value> {
    use Runtime::*;
    match entry {
        Native => vm.innermost_activation()?.function.has(FunctionFlags::BUILTIN).then_some(Value::UNDEFINED),
        ToObject
        | NewTypeError
        | NewReferenceError
        | NewNotIterableError
        | NewIteratorResultError
        | NewDestructuringError
        | GlobalThis
        | GetSuperProperty
        | HasWithBinding
        | GetWithBinding
        | ResolveEval
        | CopyRestProperties
        | GetTemplateObject
        | CreateClassPrototype
        | CreatePrivateName
        | IteratorSymbol
        | CreateArrayIterator
        | ArraySpeciesCreate
        | ValidateTypedArray
        | CreateGenerator
        | ModuleCell
        | ImportMeta => Some(Value::UNDEFINED),
        SetPropertyStrict | DeleteProperty | SetWithBinding | DeclareEvalVariable | MapArguments
        | CopyDataProperties | SetLiteralPrototype | DefineMethod | DefineGetter | DefineSetter | SetFunctionName
        | InitializeClass | AppendPlainList | AppendFlattened => Some(args.at(0)),
        SetSuperProperty => Some(args.at(2)),
        _ => None,
    }
}
