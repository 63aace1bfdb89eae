//! The operations of `Atomics`.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::buffer::{SharedBytes, Waiter, element_kind, holds_bigints, holds_floats, is_shared};
use cutaway_vm::{Args, Js, Vm};

use super::typed;

const INVALID_INDEX: &str = "Invalid atomic access index";
/// A blocked thread looks this often for a request to end the script.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// An element of an integer array.
#[derive(Clone, Copy)]
struct Place {
    view: View,
    kind: ElementsKind,
    index: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Integer,
    Waitable,
    SharedWaitable,
}

impl Place {
    /// ValidateIntegerTypedArray and ValidateAtomicAccess, of the first two arguments.
    fn of(vm: &mut Vm, args: Args, need: Need) -> Js<Place> {
        let fits = |&view: &View| match element_kind(view) {
            kind if need == Need::Integer => !holds_floats(kind) && kind != ElementsKind::Uint8Clamped,
            ElementsKind::Int32 | ElementsKind::BigInt64 => need == Need::Waitable || is_shared(view.buffer()),
            _ => false,
        };
        if typed::cast(args.at(0)).filter(fits).is_none() {
            let text = vm.describe(args.at(0));
            let wanted = ["an integer", "an int32 or BigInt64", "a shared int32 or BigInt64"][need as usize];
            return vm.type_error(format_args!("{text} is not {wanted} typed array."));
        }
        let (view, length) = typed::validate(vm, args.at(0), "an atomic operation")?;
        match vm.to_index(args.at(1), INVALID_INDEX)? {
            index if index < length => Ok(Place { view, kind: element_kind(view), index }),
            _ => vm.range_error(INVALID_INDEX),
        }
    }

    /// RevalidateAtomicAccess.
    fn revalidate(self, vm: &mut Vm) -> Js<()> {
        let (_, length) = typed::validate(vm, self.view.value(), "an atomic operation")?;
        if self.index < length { Ok(()) } else { vm.range_error(INVALID_INDEX) }
    }

    fn load(self, vm: &Vm) -> u64 {
        vm.span(self.view).load(self.index, SeqCst)
    }

    /// Gives the value from before.
    fn update(self, vm: &mut Vm, change: impl Fn(u64) -> u64) -> Js<Value> {
        self.revalidate(vm)?;
        let bits = vm.span(self.view).update(self.index, change);
        Ok(vm.element_from_bits(self.kind, bits))
    }

    /// The bits that [`Place::load`] would give if the element held this value.
    fn bits_of(self, vm: &mut Vm, value: Value) -> Js<u64> {
        Ok(vm.to_element_bits(self.kind, value)? & u64::MAX >> (64 - (8 << self.kind.size_shift())))
    }

    fn byte_offset(self) -> u64 {
        self.view.byte_offset() + (self.index << self.kind.size_shift())
    }
}

/// <https://tc39.es/ecma262/#sec-atomicreadmodifywrite>
fn read_modify_write(vm: &mut Vm, args: Args, operation: fn(u64, u64) -> u64) -> Js<Value> {
    let place = Place::of(vm, args, Need::Integer)?;
    let operand = place.bits_of(vm, args.at(2))?;
    place.update(vm, |old| operation(old, operand))
}

macro_rules! modifier {
    ($name:ident, $heading:literal, $operation:expr) => {
        #[builtin($heading, length = 3)]
        fn $name(vm: &mut Vm, args: Args) -> Js<Value> {
            read_modify_write(vm, args, $operation)
        }
    };
}

modifier!(add, "Atomics.add", u64::wrapping_add);
modifier!(sub, "Atomics.sub", u64::wrapping_sub);
modifier!(and, "Atomics.and", |old, operand| old & operand);
modifier!(or, "Atomics.or", |old, operand| old | operand);
modifier!(xor, "Atomics.xor", |old, operand| old ^ operand);
modifier!(exchange, "Atomics.exchange", |_, operand| operand);

/// <https://tc39.es/ecma262/#sec-atomics.compareexchange>
#[builtin("Atomics.compareExchange", length = 4)]
fn compare_exchange(vm: &mut Vm, args: Args) -> Js<Value> {
    let place = Place::of(vm, args, Need::Integer)?;
    let (expected, replacement) = (place.bits_of(vm, args.at(2))?, place.bits_of(vm, args.at(3))?);
    place.update(vm, |old| if old == expected { replacement } else { old })
}

/// <https://tc39.es/ecma262/#sec-atomics.load>
#[builtin("Atomics.load", length = 2)]
fn load(vm: &mut Vm, args: Args) -> Js<Value> {
    let place = Place::of(vm, args, Need::Integer)?;
    place.revalidate(vm)?;
    Ok(vm.element_from_bits(place.kind, place.load(vm)))
}

/// <https://tc39.es/ecma262/#sec-atomics.store>
#[builtin("Atomics.store", length = 3)]
fn store(vm: &mut Vm, args: Args) -> Js<Value> {
    let place = Place::of(vm, args, Need::Integer)?;
    let value = match holds_bigints(place.kind) {
        true => vm.to_bigint(args.at(2))?.value(),
        false => vm.to_integer(args.at(2)).map(|integer| vm.number(integer))?,
    };
    let bits = place.bits_of(vm, value)?;
    place.update(vm, |_| bits).map(|_| value)
}

/// <https://tc39.es/ecma262/#sec-atomics.islockfree>
#[builtin("Atomics.isLockFree", length = 1)]
fn is_lock_free(vm: &mut Vm, args: Args) -> Js<Value> {
    Ok([1.0, 2.0, 4.0, 8.0].contains(&vm.to_integer(args.at(0))?).into())
}

/// <https://tc39.es/ecma262/#sec-atomics.pause>
#[builtin("Atomics.pause")]
fn pause(vm: &mut Vm, args: Args) -> Js<Value> {
    if !args.at(0).is_undefined() && !args.at(0).as_number().is_some_and(|count| count.fract() == 0.0) {
        return vm.type_error("Atomics.pause argument must be undefined or an integer");
    }
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-atomics.notify>
#[builtin("Atomics.notify", length = 3)]
fn notify(vm: &mut Vm, args: Args) -> Js<Value> {
    let place = Place::of(vm, args, Need::Waitable)?;
    let limit = if args.at(2).is_undefined() { usize::MAX } else { vm.to_integer(args.at(2))? as usize };
    let woken = vm.shared_bytes(place.view.buffer()).map_or(0, |bytes| bytes.notify(place.byte_offset(), limit));
    Ok(vm.integer(woken as u64))
}

/// The arguments of `wait` and `waitAsync`.
pub(super) struct Wait {
    place: Place,
    expected: u64,
    pub bytes: SharedBytes,
    /// `None` for a wait without end.
    pub timeout: Option<Duration>,
}

impl Wait {
    pub fn new(vm: &mut Vm, args: Args) -> Js<Wait> {
        let place = Place::of(vm, args, Need::SharedWaitable)?;
        let (expected, milliseconds) = (place.bits_of(vm, args.at(2))?, vm.to_number(args.at(3))?);
        let seconds = if milliseconds <= 0.0 { 0.0 } else { milliseconds / 1e3 };
        let bytes = vm.shared_bytes(place.view.buffer()).expect("the buffer has been checked");
        Ok(Wait { place, expected, bytes, timeout: Duration::try_from_secs_f64(seconds).ok() })
    }

    pub fn deadline(&self) -> Option<Instant> {
        Instant::now().checked_add(self.timeout?)
    }

    pub fn is_equal(&self, vm: &Vm) -> bool {
        self.place.load(vm) == self.expected
    }

    /// Joins the queue, unless the element has another value than expected.
    pub fn begin(&self, vm: &Vm, wake: impl Fn() + Send + Sync + 'static) -> Option<Arc<Waiter>> {
        self.bytes.add_waiter(self.place.byte_offset(), || self.is_equal(vm), wake)
    }
}

/// <https://tc39.es/ecma262/#sec-atomics.wait>
#[builtin("Atomics.wait", length = 4)]
fn wait(vm: &mut Vm, args: Args) -> Js<Value> {
    let (wait, (sender, woken)) = (Wait::new(vm, args)?, mpsc::channel());
    let Some(waiter) = wait.begin(vm, move || _ = sender.send(())) else { return Ok(vm.string("not-equal").value()) };
    let (deadline, mut outcome) = (wait.deadline(), Ok(()));
    while outcome.is_ok() {
        let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        if left.is_zero() || woken.recv_timeout(left.min(POLL_INTERVAL)).is_ok() {
            break;
        }
        outcome = vm.poll();
    }
    let has_timed_out = wait.bytes.remove_waiter(&waiter);
    outcome.map(|()| vm.string(if has_timed_out { "timed-out" } else { "ok" }).value())
}
