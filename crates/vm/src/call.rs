//! Calls between Rust and JavaScript, in both directions.

use std::any::Any;

use cutaway_bytecode::Runtime;
use cutaway_layout::*;
use rustc_hash::FxHashMap;

use crate::frames::Frame;
use crate::{Js, List, Throw, Vm};

/// The body of a built-in function, a runtime entry or a native.
pub type NativeFn = fn(&mut Vm, Args) -> Js<Value>;

/// What a native function was called with. It is good until that function returns.
#[derive(Clone, Copy)]
pub struct Args {
    pub(crate) frame: Frame,
    /// Leading arguments that the function is not to see.
    pub(crate) skipped: u32,
}

impl Args {
    #[inline]
    pub fn this(self) -> Value {
        self.frame.value(frame::RECEIVER)
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.frame.argument_count() - self.skipped) as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| self.frame.argument(self.skipped + index as u32))
    }

    /// `undefined` if it is missing.
    #[inline]
    pub fn at(self, index: usize) -> Value {
        self.get(index).unwrap_or(Value::UNDEFINED)
    }

    /// The first `N` arguments.
    #[inline]
    pub fn take<const N: usize>(self) -> [Value; N] {
        std::array::from_fn(|index| self.at(index))
    }

    /// The arguments from `first` on.
    #[inline]
    pub fn from(self, first: usize) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (first.min(self.len())..self.len()).map(move |index| self.at(index))
    }

    /// The arguments from `first` on, to pass to [`Vm::call_with_list`].
    pub fn list_from(self, vm: &mut Vm, first: usize) -> List {
        let store = vm.fixed_array(self.from(first).len() as u32, Value::ZERO);
        (0..).zip(self.from(first)).for_each(|(index, value)| store.set(index, value));
        store.into()
    }

    /// `undefined` unless the function is being constructed.
    #[inline]
    pub fn new_target(self) -> Value {
        self.frame.value(frame::NATIVE_NEW_TARGET)
    }

    /// Not for a runtime entry or a native, which have none.
    #[inline]
    pub fn callee(self) -> Closure {
        Closure::unchecked(self.frame.value(frame::FUNCTION))
    }

    /// See [`Vm::create_native_closure`].
    #[inline]
    pub fn captured(self) -> Value {
        self.callee().context()
    }
}

/// The heap refers to Rust functions by index, so that it holds no addresses.
pub(crate) struct Natives {
    pub bodies: Vec<NativeFn>,
    indices: FxHashMap<usize, i32>,
    pub runtime: Vec<NativeFn>,
    find: fn(&str) -> Option<NativeFn>,
    /// Those that have been found. A handle keeps each name alive.
    by_name: FxHashMap<Name, NativeFn>,
    /// A panic that is on its way out through generated code.
    pub panic: Option<Box<dyn Any + Send>>,
}

impl Default for Natives {
    fn default() -> Natives {
        let mut runtime: Vec<NativeFn> =
            vec![|vm, _| vm.type_error("The standard library is not installed"); Runtime::ALL.len()];
        runtime[Runtime::Native as usize] = call_by_name;
        Natives {
            bodies: Vec::new(),
            indices: FxHashMap::default(),
            runtime,
            find: |_| None,
            by_name: FxHashMap::default(),
            panic: None,
        }
    }
}

impl Natives {
    fn named(&self, name: Name) -> Option<NativeFn> {
        self.by_name.get(&name).copied()
    }

    #[cold]
    fn look_up(&mut self, name: Name) -> Option<NativeFn> {
        (self.find)(&name.to_string()).inspect(|&body| _ = self.by_name.insert(name, body))
    }

    pub fn index_of(&mut self, body: NativeFn) -> i32 {
        *self.indices.entry(body as usize).or_insert_with(|| {
            self.bodies.push(body);
            self.bodies.len() as i32 - 1
        })
    }
}

fn call_by_name(vm: &mut Vm, args: Args) -> Js<Value> {
    let name = Name::unchecked(args.at(0));
    let known = vm.natives.named(name);
    match known.or_else(|| vm.natives.look_up(name).inspect(|_| _ = vm.roots.handles.insert(name.value()))) {
        Some(body) => body(vm, Args { skipped: 1, ..args }),
        None => vm.type_error(format_args!("%{name} is not defined")),
    }
}

impl Vm {
    pub fn define_runtime(&mut self, entry: Runtime, body: NativeFn) {
        self.natives.runtime[entry as usize] = body;
    }

    /// `find` gives what `%name(…)` calls.
    pub fn define_natives(&mut self, find: fn(&str) -> Option<NativeFn>) {
        self.natives.find = find;
    }

    /// The specification's Call. It throws if `callee` is not callable.
    #[inline]
    pub fn call(&mut self, callee: Value, receiver: Value, arguments: &[Value]) -> Js<Value> {
        self.enter_js(callee, receiver, (arguments.as_ptr(), arguments.len()), Value::UNDEFINED)
    }

    pub fn call_with_list(&mut self, callee: Value, receiver: Value, arguments: List) -> Js<Value> {
        self.enter_js(callee, receiver, arguments.as_raw(), Value::UNDEFINED)
    }

    /// The specification's Construct. It throws if `callee` is not a constructor; `new_target` is one.
    pub fn construct(&mut self, callee: Value, arguments: &[Value], new_target: Value) -> Js<Object> {
        self.construct_raw(callee, (arguments.as_ptr(), arguments.len()), new_target)
    }

    pub fn construct_with_list(&mut self, callee: Value, arguments: List, new_target: Value) -> Js<Object> {
        self.construct_raw(callee, arguments.as_raw(), new_target)
    }

    fn construct_raw(&mut self, callee: Value, arguments: (*const Value, usize), new_target: Value) -> Js<Object> {
        if !callee.is_constructor() {
            let text = self.describe_quoted(callee);
            return self.type_error(format_args!("{text} is not a constructor"));
        }
        self.enter_js(callee, Value::HOLE, arguments, new_target).map(Object::unchecked)
    }

    /// Continues a suspended generator or async function, whose input and mode have been set.
    pub fn resume(&mut self, generator: Generator) -> Js<Value> {
        self.enter_js(generator.function(), Value::UNDEFINED, (std::ptr::null(), 0), generator.value())
    }

    /// A receiver of the hole means to construct.
    #[inline]
    fn enter_js(
        &mut self,
        callee: Value,
        receiver: Value,
        (first, count): (*const Value, usize),
        new_target: Value,
    ) -> Js<Value> {
        type JsEntry = unsafe extern "C" fn(usize, Value, Value, *const Value, usize, Value) -> Value;
        if !self.has_stack_room(count * 8) {
            return self.stack_overflow();
        }
        self.poll()?;
        let outer: *mut Vm = isolate::get(isolate::VM);
        isolate::set(isolate::VM, &raw mut *self);
        // SAFETY: the stub has this signature, and reads `count` values before anything can collect. Generated code
        // reaches the isolate only through the pointer just stored, which is derived from `self`.
        let result = unsafe {
            let enter = std::mem::transmute::<usize, JsEntry>(isolate::get(isolate::stub(Stub::JsEntry)));
            enter(cage::base(), callee, receiver, first, count, new_target)
        };
        isolate::set(isolate::VM, outer);
        if result == Value::EXCEPTION { Err(Throw(())) } else { Ok(result) }
    }
}
