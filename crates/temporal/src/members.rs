//! What the classes have in common.

use std::cmp::Ordering;

use cutaway_builtins::library::{Members, Options};
use cutaway_layout::Value;
use cutaway_vm::{Args, Js, NativeFn, Vm};
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{MonthCode, TemporalResult, TinyAsciiStr};

use crate::LocaleFormatter;
use crate::arguments::OrThrow;
use crate::value::Stored;

/// The conversion that `from` does, which the specification calls ToTemporalDate and so on.
pub trait FromArgument: Stored {
    fn with_options(vm: &mut Vm, item: Value, options: Value) -> Js<Self>;

    fn from_argument(vm: &mut Vm, item: Value) -> Js<Self> {
        Self::with_options(vm, item, Value::UNDEFINED)
    }

    /// `None` for `undefined`.
    fn if_given(vm: &mut Vm, item: Value) -> Js<Option<Self>> {
        (!item.is_undefined()).then(|| Self::from_argument(vm, item)).transpose()
    }
}

pub(crate) trait Class: FromArgument {
    /// What `toString` returns.
    fn text(&self, vm: &mut Vm, options: Options) -> Js<String>;
}

/// What a method of `temporal_rs` returns, which has one meaning as a value.
pub(crate) trait Outcome {
    fn into_value(self, vm: &mut Vm) -> Js<Value>;
}

/// Takes `vm` last, so that working out `outcome` may use it.
#[inline]
pub(crate) fn give(outcome: impl Outcome, vm: &mut Vm) -> Js<Value> {
    outcome.into_value(vm)
}

impl<T: Stored> Outcome for T {
    fn into_value(self, vm: &mut Vm) -> Js<Value> {
        Ok(self.store(vm, vm.realm().intrinsic(T::PROTOTYPE)))
    }
}

impl<T: Outcome> Outcome for TemporalResult<T> {
    fn into_value(self, vm: &mut Vm) -> Js<Value> {
        self.or_throw(vm)?.into_value(vm)
    }
}

impl<T: Outcome> Outcome for Option<T> {
    fn into_value(self, vm: &mut Vm) -> Js<Value> {
        self.map_or(Ok(Value::UNDEFINED), |outcome| outcome.into_value(vm))
    }
}

macro_rules! outcomes {
    ($vm:ident, $own:ident; $($($type:ty),* => $value:expr;)*) => {$($(
        impl Outcome for $type {
            #[allow(unused_variables, clippy::unnecessary_cast, reason = "one expression serves several types")]
            fn into_value(self, $vm: &mut Vm) -> Js<Value> {
                let $own = self;
                Ok($value.into())
            }
        }
    )*)*};
}

outcomes! {
    vm, own;
    bool => own;
    u8, u16, i32, i64, i128, f64 => vm.number(own as f64);
    Ordering, temporal_rs::Sign => Value::smi(own as i32);
    &str => vm.string(own);
    String, MonthCode, TinyAsciiStr<16> => vm.string(own.as_str());
    &EpochNanoseconds => vm.bigint_from_i128(own.0);
}

/// Defines methods on the receiver `this`, which is of the type given first. Each body yields an [`Outcome`].
macro_rules! methods {
    ($vm:ident, $prototype:ident, $this:ident: $type:ty, $args:ident; $($name:ident($length:literal) => $body:expr;)*) => {$(
        $prototype.method($vm, stringify!($name), $length, |$vm, $args| {
            let $this = <$type as $crate::Stored>::receiver($vm, $args)?;
            $crate::members::give($body, $vm)
        });
    )*};
}

/// Defines getters, each of which calls a chain of methods that take no arguments.
macro_rules! getters {
    ($vm:ident, $prototype:ident, $type:ty; $($name:ident: $($method:ident).+),* $(,)?) => {$(
        $prototype.getter($vm, stringify!($name), |vm, args| {
            $crate::members::give(<$type as $crate::Stored>::receiver(vm, args)?$(.$method())+, vm)
        });
    )*};
}

macro_rules! year_month_getters {
    ($vm:ident, $prototype:ident, $type:ty) => {
        $crate::members::getters!($vm, $prototype, $type;
            calendarId: calendar.identifier, era: era, eraYear: era_year, year: year, month: month,
            monthCode: month_code, daysInMonth: days_in_month, daysInYear: days_in_year, monthsInYear: months_in_year,
            inLeapYear: in_leap_year);
    };
}

macro_rules! date_getters {
    ($vm:ident, $prototype:ident, $type:ty) => {
        $crate::members::year_month_getters!($vm, $prototype, $type);
        $crate::members::getters!($vm, $prototype, $type;
            day: day, dayOfWeek: day_of_week, dayOfYear: day_of_year, weekOfYear: week_of_year,
            yearOfWeek: year_of_week, daysInWeek: days_in_week);
    };
}

macro_rules! time_getters {
    ($vm:ident, $prototype:ident, $type:ty) => {
        $crate::members::getters!($vm, $prototype, $type;
            hour: hour, minute: minute, second: second, millisecond: millisecond, microsecond: microsecond,
            nanosecond: nanosecond);
    };
}

/// Defines `equals`, `until` and `since`, and `compare` by the function given.
macro_rules! comparisons {
    ($vm:ident, $constructor:ident, $prototype:ident, $type:ty, $compare:expr) => {
        $constructor.method($vm, "compare", 2, |vm, args| $crate::members::compare::<$type>(vm, args, $compare));
        $crate::members::methods! { $vm, $prototype, this: $type, args;
            equals(1) => this == <$type>::from_argument($vm, args.at(0))?;
            until(1) => this.until(&<$type>::from_argument($vm, args.at(0))?, difference_settings($vm, args.at(1))?);
            since(1) => this.since(&<$type>::from_argument($vm, args.at(0))?, difference_settings($vm, args.at(1))?);
        }
    };
}

pub(crate) use {comparisons, date_getters, getters, methods, time_getters, year_month_getters};

pub(crate) fn compare<T: FromArgument>(vm: &mut Vm, args: Args, order: fn(&T, &T) -> Ordering) -> Js<Value> {
    give(order(&T::from_argument(vm, args.at(0))?, &T::from_argument(vm, args.at(1))?), vm)
}

fn to_json<T: Class>(vm: &mut Vm, args: Args) -> Js<Value> {
    give(T::receiver(vm, args)?.text(vm, Options(None))?, vm)
}

/// Defines a class with the members that all have. Returns its constructor and its prototype.
pub(crate) fn class<T: Class>(vm: &mut Vm, namespace: Members, length: u32, body: NativeFn) -> (Members, Members) {
    let (constructor, prototype) = namespace.class(vm, T::TAG, length, T::PROTOTYPE, body);
    constructor.method(vm, "from", 1, |vm, args| give(T::with_options(vm, args.at(0), args.at(1))?, vm));
    prototype.method(vm, "toString", 0, |vm, args| {
        let (this, options) = (T::receiver(vm, args)?, Options::new(vm, args.at(0))?);
        give(this.text(vm, options)?, vm)
    });
    prototype.method(vm, "toLocaleString", 0, |vm, args| {
        T::receiver(vm, args)?;
        let format = vm.extension::<LocaleFormatter>().0.unwrap_or(to_json::<T>);
        format(vm, args)
    });
    prototype.method(vm, "toJSON", 0, to_json::<T>);
    prototype.method(vm, "valueOf", 0, |vm, _| {
        vm.type_error(format_args!("Do not use {}.prototype.valueOf; use compare or equals instead.", T::TAG))
    });
    (constructor, prototype)
}
