//! Letting cycles through Rust data die.
//!
//! A handle is a root. So before a collection, each instance that has been borrowed *parks* its handles: their values
//! move to an array that the instance's object holds, and the roots are dropped. The next borrow *wakes* the instance,
//! which roots them again. The collector sees only heap objects, and a wrong `trace` cannot leave a handle dangling: a
//! parked one is an error to use.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cutaway_vm::Handle;

use super::{HostObject, Payload};
use crate::Value;
use crate::function::host::contain;
use crate::raw::{self, FixedArray, Vm};
use crate::value::Repr;

/// Something that owns handles. See [`Class::trace`](crate::Class::trace).
pub trait Trace {
    /// Passes each of them to [`Tracer::visit`].
    fn trace(&mut self, tracer: &mut Tracer);
}

/// Visits the handles in an instance of a class.
pub struct Tracer {
    isolate: u64,
    stamp: u64,
    is_parking: bool,
    /// In the order of the instance's array.
    handles: Vec<Handle>,
}

impl Tracer {
    pub fn visit(&mut self, owner: &mut (impl Trace + ?Sized)) {
        owner.trace(self);
    }
}

impl Trace for Value {
    fn trace(&mut self, tracer: &mut Tracer) {
        let (stamp, count) = (tracer.stamp, tracer.handles.len() as u32);
        match self.0 {
            Repr::Rooted(of_type, ref handle)
                if tracer.is_parking && handle.isolate() == tracer.isolate && count < FixedArray::MAX_LENGTH =>
            {
                tracer.handles.push(handle.clone());
                self.0 = Repr::Parked { of_type, index: count, stamp };
            }
            Repr::Parked { of_type, index, stamp: own } if !tracer.is_parking && own == stamp => {
                self.0 = Repr::Rooted(of_type, tracer.handles[index as usize].clone());
            }
            _ => {}
        }
    }
}

macro_rules! containers {
    ($([$($generics:tt)*] $type:ty, $items:ident;)*) => {$(
        impl<T: Trace, $($generics)*> Trace for $type {
            fn trace(&mut self, tracer: &mut Tracer) {
                self.$items().for_each(|item| item.trace(tracer));
            }
        }
    )*};
}

containers! {
    [] Option<T>, iter_mut;
    [] [T], iter_mut;
    [const N: usize] [T; N], iter_mut;
    [] Vec<T>, iter_mut;
    [] VecDeque<T>, iter_mut;
    [K] BTreeMap<K, T>, values_mut;
    [K, S] HashMap<K, T, S>, values_mut;
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&mut self, tracer: &mut Tracer) {
        T::trace(self, tracer);
    }
}

/// The instances that are awake, by their places in the isolate's roots.
#[derive(Default)]
struct Awake(Vec<usize>);

/// Makes the instance's handles usable until the next collection, and gives its attachment.
#[inline]
pub(super) fn wake(vm: &mut Vm, object: HostObject) -> i32 {
    if !object.is_awake() {
        unpark(vm, object);
    }
    object.payload()
}

fn unpark(vm: &mut Vm, object: HostObject) {
    let root = vm.roots.handles.insert(object.value());
    vm.extension::<Awake>().0.push(root);
    vm.before_collection = park_all;
    object.set_is_awake(true);
    if let Some(values) = object.parked() {
        let (isolate, handles) = (vm.identity(), values.iter().map(|value| vm.create_handle(value)).collect());
        let Payload { data, stamp } = vm.heap.attachments.get_mut(object.payload());
        contain(|| data.trace(&mut Tracer { isolate, stamp: *stamp, is_parking: false, handles }));
        object.set_parked(None);
    }
}

fn park_all(vm: &mut Vm) {
    for root in std::mem::take(&mut vm.extension::<Awake>().0) {
        let object = HostObject::unchecked(vm.roots.handles.remove(root));
        park(vm, object);
    }
}

fn park(vm: &mut Vm, object: HostObject) {
    static LAST_STAMP: AtomicU64 = AtomicU64::new(0);
    let stamp = LAST_STAMP.fetch_add(1, Relaxed) + 1;
    let (mut tracer, mut bytes) = (Tracer { isolate: vm.identity(), stamp, is_parking: true, handles: Vec::new() }, 0);
    let payload: &mut Payload = vm.heap.attachments.get_mut(object.payload());
    payload.stamp = stamp;
    contain(|| {
        payload.data.trace(&mut tracer);
        bytes = payload.data.bytes();
    });
    vm.heap.attachments.set_bytes(object.payload(), bytes);
    object.set_is_awake(false);
    if !tracer.handles.is_empty() {
        let values = vm.fixed_array(tracer.handles.len() as u32, raw::Value::ZERO);
        for (index, handle) in (0..).zip(&tracer.handles) {
            values.set(index, vm.handle_value(handle).expect("only this isolate's handles are parked"));
        }
        object.set_parked(Some(values));
    }
}
