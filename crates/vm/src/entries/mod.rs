//! The Rust functions that generated code calls.

mod calls;
mod operators;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cutaway_bytecode::{ArgumentsKind, Runtime};
use cutaway_layout::feedback::SiteRef;
use cutaway_layout::*;

use crate::debug::{Callee, Event};
use crate::frames::Frame;
use crate::ic::Use;
use crate::object::Origin;
use crate::{Args, Js, Termination, Vm, math};

/// For `--runtime-call-stats`.
pub(crate) struct CallCounts {
    entries: [u64; Entry::ALL.len()],
    by_name: BTreeMap<String, u64>,
}

impl Default for CallCounts {
    fn default() -> CallCounts {
        CallCounts { entries: [0; Entry::ALL.len()], by_name: BTreeMap::new() }
    }
}

/// What an entry may give back.
trait Outcome {
    fn word(self) -> Value;
}

impl Outcome for () {
    fn word(self) -> Value {
        Value::UNDEFINED
    }
}

macro_rules! outcomes {
    ($($type:ty),*) => {$(
        impl Outcome for $type {
            #[inline(always)]
            fn word(self) -> Value {
                self.into()
            }
        }
    )*};
}

outcomes!(bool, Value, Object, Array, Closure, JsString, FixedArray);

impl<T: Outcome> Outcome for Js<T> {
    #[inline(always)]
    fn word(self) -> Value {
        self.map_or(Value::EXCEPTION, T::word)
    }
}

/// A panic cannot cross generated code, so it ends the script and is resumed outside.
#[inline(always)]
fn run<T: Outcome>(vm: &mut Vm, entry: Entry, body: impl FnOnce(&mut Vm) -> T) -> Value {
    vm.call_counts.entries[entry as usize] += 1;
    catch_unwind(AssertUnwindSafe(|| Outcome::word(body(vm)))).unwrap_or_else(|payload| {
        vm.natives.panic = Some(payload);
        vm.terminate::<()>(Termination::Panic).word()
    })
}

/// For what can be long: a script needs no loop or call of its own to do it many times.
#[inline(always)]
fn polled<T>(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Js<T>) -> Js<T> {
    let result = body(vm)?;
    vm.poll().map(|()| result)
}

/// The values of a list of registers, which runs down the stack from `first`.
fn register_at(first: usize) -> impl Fn(u32) -> Value + Clone {
    move |index| Frame::at(first).value(index as i32 * -8)
}

fn pushed_arguments() -> Args {
    Args { frame: Frame::at(isolate::get(isolate::EXIT_FRAME)), skipped: 0 }
}

#[inline(always)]
fn call_native(vm: &mut Vm, closure: Closure) -> Js<Value> {
    vm.count_call(|| closure.shared().name().to_string());
    let body = |vm: &mut Vm| vm.natives.bodies[closure.shared().data() as usize](vm, pushed_arguments());
    polled(vm, |vm| vm.in_realm(closure.shared().realm(), body))
}

#[inline(always)]
fn call_runtime(vm: &mut Vm, index: u32) -> Js<Value> {
    vm.count_call(|| format!("%{}", Runtime::ALL[index as usize].name()));
    polled(vm, |vm| vm.natives.runtime[index as usize](vm, pushed_arguments()))
}

/// Defines `address_of`. A pure entry gets no isolate: it cannot allocate, throw or panic, and is not counted.
macro_rules! entries {
    ($vm:ident; $($name:ident($($argument:ident: $type:ty),*) => $body:expr;)*
     @pure $($pure:ident($($operand:ident: $operand_type:ty),*) -> $result:ty => $formula:expr;)*) => {
        pub(crate) fn address_of(entry: Entry) -> usize {
            match entry {
                $(Entry::$name => {
                    extern "C" fn function(vm: &mut Vm, $($argument: $type),*) -> Value {
                        run(vm, Entry::$name, |$vm| $body)
                    }
                    function as *const () as usize
                })*
                $(Entry::$pure => {
                    extern "C" fn function($($operand: $operand_type),*) -> $result {
                        $formula
                    }
                    function as *const () as usize
                })*
            }
        }
    };
}

entries! {
    vm;
    Allocate(size: u32) => vm.allocate_for_code(size);
    Interrupt(needed: u32) =>
        if vm.has_stack_room(needed as usize) { vm.serve_stack_check() } else { vm.stack_overflow() };
    Unwind() => vm.unwind();
    CompileLazy(closure: Closure) => vm.prepare_call(closure);
    BudgetSpent() => vm.spend_budget();
    LoopBudgetSpent() => vm.spend_loop_budget();
    Deoptimize() => vm.without_collection(Vm::deoptimize);
    WriteFrames() => vm.write_frames();
    ObserveBytecode(accumulator: Value) => vm.observe_bytecode(accumulator);
    DebuggerStatement() => (vm.on_debugger_statement)(vm).and_then(|()| vm.tell_debugger(Event::DebuggerStatement));
    WatchedCallNative(closure: Closure) =>
        vm.watched_call(Callee::Native(closure), pushed_arguments(), |vm| call_native(vm, closure));
    WatchedCallRuntime(index: u32) => {
        let callee = Callee::Runtime(Runtime::ALL[index as usize]);
        vm.watched_call(callee, pushed_arguments(), |vm| call_runtime(vm, index))
    };

    CallNative(closure: Closure) => call_native(vm, closure);
    CallRuntime(index: u32) => call_runtime(vm, index);
    CallOther(callee: Value) => vm.call_other(callee, pushed_arguments());
    ConstructOther(callee: Value) => vm.construct_other(callee, pushed_arguments());
    CreateReceiver(_callee: Value, _count: u32, new_target: Value) => vm.create_receiver(new_target);
    ThrowDerivedResult() => vm.type_error::<()>("Derived constructors may only return object or undefined");
    RecordCall(callee: Value, _count: u32, _new_target: Value, site: SiteRef) => vm.record_call(callee, site);
    ListArguments(_callee: Value, list: Value) => vm.list_arguments(list);

    LoadMiss(target: Value, name: Name, site: SiteRef, receiver: Value) => vm.load_miss(target, name, site, receiver);
    LoadSlow(target: Value, name: Name, _site: SiteRef, receiver: Value) => vm.load_slow(target, name, receiver);
    StoreMiss(target: Value, name: Name, site: SiteRef, value: Value) =>
        vm.store_miss(target, name, site, value, Use::Store);
    StoreSlow(target: Value, name: Name, _site: SiteRef, value: Value) =>
        vm.store_slow(target, name.into(), value, Origin::Literal);
    DefineMiss(target: Value, name: Name, site: SiteRef, value: Value) =>
        vm.store_miss(target, name, site, value, Use::Define);
    KeyedLoadMiss(target: Value, key: Value, site: SiteRef) => vm.keyed_load_miss(target, key, site);
    KeyedStoreMiss(target: Value, key: Value, site: SiteRef, value: Value) =>
        vm.keyed_store_miss(target, key, site, value, Use::Store);
    KeyedDefineMiss(target: Value, key: Value, site: SiteRef, value: Value) =>
        vm.keyed_store_miss(target, key, site, value, Use::Define);
    LoadGlobalMiss(name: Name, is_inside_typeof: Value, site: SiteRef) =>
        vm.load_global_miss(name, is_inside_typeof == Value::TRUE, site);
    StoreGlobalMiss(name: Name, value: Value, site: SiteRef) => vm.store_global_miss(name, value, site);
    StoreCell(cell: Cell, value: Value) => vm.store_cell(cell, value);
    GrowElements(object: Object, index: u32) => vm.try_grow_elements(object, index);
    TransitionElements(object: Object, shape: Shape) => vm.widen_elements(object, shape.elements_kind());
    Migrate(object: Object) => vm.migrate(object);

    Arithmetic(left: Value, right: Value, site: SiteRef, opcode: u32) =>
        polled(vm, |vm| vm.arithmetic_at(opcode, left, right, site));
    BigIntArithmetic(left: BigInt, right: BigInt, stub: u32) =>
        polled(vm, |vm| vm.bigint_binary(operators::of_stub(stub), left, right));
    Compare(left: Value, right: Value, site: SiteRef, opcode: u32) =>
        polled(vm, |vm| vm.compare_at(opcode, left, right, site));
    StrictEquals(left: Value, right: Value) => vm.strict_equals(left, right);
    Concatenate(left: JsString, right: JsString) => vm.concatenate(left, right);
    ToString(value: Value) => vm.to_string(value);
    ToName(value: Value) => vm.to_property_key(value).map(|key| vm.key_to_value(key));
    ConvertReceiver(value: Value) => if value.is_nullish() { Ok(vm.realm().global()) } else { vm.to_object(value) };
    InstanceOf(value: Value, constructor: Value, site: SiteRef) => vm.instance_of_at(value, constructor, site);
    HasProperty(key: Value, target: Value) => vm.has_key(key, target);
    Flatten(string: JsString) => drop(vm.flatten(string));
    CharacterString(unit: u32) => vm.character_string(unit as u16);
    InternKey(_target: Value, key: JsString) => match vm.string_key(key) {
        crate::Key::Name(name) => name.value(),
        crate::Key::Index(_) => key.value(),
    };
    Substring(string: JsString, start: u32, end: u32) => vm.substring(string, start, end);
    NoteThrow(function: Value, offset: Value) => vm.roots.thrown_at = [function, offset];
    CodePointString(string: JsString, index: u32) => vm.code_point_string(string, index);
    NextLiveEntry(table: Table, position: u32) => {
        _ = vm;
        Value::smi(crate::table::next_live(table, position) as i32)
    };

    CreateClosure(shared: SharedFunction, context: Value) => vm.create_closure(shared, context);
    CreateArguments(kind: u32) => vm.arguments_of_running_function(ArgumentsKind::ALL[kind as usize]);
    CreateArray(first: usize, count: u32, site: SiteRef) => vm.array_literal((0..count).map(register_at(first)), site);
    CreateArrayLiteral(list: FixedArray, _unused: u32, site: SiteRef) => vm.array_literal(list.iter(), site);
    CreateObject(first: usize, keys: FixedArray, site: SiteRef) => vm.object_literal(keys, register_at(first), site);
    CreateRegExp(pattern: JsString, flags: JsString, site: SiteRef) => vm.regexp_literal(pattern, flags, site);
    ConstructArray(length: u32, shape: Shape) => vm.array_of_holes(length, shape);
    NoteArray(made: Value, _unused: u32, site: SiteRef) => vm.note_array(made, site);
    ForInEnumerate(object: Object) => vm.for_in_keys(object);
    ForInFilter(object: Object, text: JsString) => {
        let key = vm.string_key(text);
        vm.has_property(object, key).map(|has| if has { text.value() } else { Value::UNDEFINED })
    };
    Throw(exception: Value) => vm.throw::<()>(exception);
    ReThrow(exception: Value) => vm.rethrow::<()>(exception);
    ThrowUninitialized(name: Name) => vm.uninitialized_binding::<()>(name);

    @pure
    StringsEqual(_unused: usize, a: JsString, b: JsString) -> Value =>
        a.as_flat().zip(b.as_flat()).is_some_and(|(a, b)| a.units() == b.units()).into();
    Random() -> f64 => crate::random::next_random();
    FloatMod(a: f64, b: f64) -> f64 => crate::remainder(a, b);
    FloatPow(a: f64, b: f64) -> f64 => crate::exponentiate(a, b);
    FloatAtan2(a: f64, b: f64) -> f64 => math::atan2(a, b);
    FloatSin(a: f64) -> f64 => math::sin(a);
    FloatCos(a: f64) -> f64 => math::cos(a);
    FloatTan(a: f64) -> f64 => math::tan(a);
    FloatAsin(a: f64) -> f64 => math::asin(a);
    FloatAcos(a: f64) -> f64 => math::acos(a);
    FloatAtan(a: f64) -> f64 => math::atan(a);
    FloatExp(a: f64) -> f64 => math::exp(a);
    FloatLog(a: f64) -> f64 => math::log(a);
    FloatSinh(a: f64) -> f64 => math::sinh(a);
    FloatTanh(a: f64) -> f64 => math::tanh(a);
    FloatLog2(a: f64) -> f64 => math::log2(a);
    FloatLog10(a: f64) -> f64 => math::log10(a);
    FloatLog1p(a: f64) -> f64 => math::log1p(a);
    FloatExpm1(a: f64) -> f64 => math::expm1(a);
    FloatCbrt(a: f64) -> f64 => math::cbrt(a);
}

impl Vm {
    #[inline(always)]
    fn count_call(&mut self, name: impl FnOnce() -> String) {
        if self.options.runtime_call_stats {
            *self.call_counts.by_name.entry(name()).or_default() += 1;
        }
    }

    /// A table of how often generated code has called each part of the engine that is written in Rust.
    pub fn runtime_call_stats(&self) -> String {
        let entries =
            Entry::ALL.iter().zip(self.call_counts.entries).map(|(entry, count)| (format!("{entry:?}"), count));
        let named = self.call_counts.by_name.iter().map(|(name, &count)| (format!("  {name}"), count));
        let mut rows: Vec<(String, u64)> = entries.chain(named).filter(|row| row.1 > 0).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.1));
        let lines: String = rows.iter().map(|(name, count)| format!("{count:>12}  {name}\n")).collect();
        format!("{:>12}  Entry (indented: a built-in function or a %runtime entry)\n{lines}", "Calls")
    }
}
