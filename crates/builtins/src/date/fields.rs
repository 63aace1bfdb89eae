//! The methods that get and set the parts of a date.
//!
//! <https://tc39.es/ecma262/#sec-properties-of-the-date-prototype-object>

use cutaway_layout::Value;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::calendar::{self, MS_PER_MINUTE, Part};
use super::{Date, Zone, this_date};

#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Local,
    Utc,
}

impl Clock {
    #[inline]
    fn reading(self, vm: &mut Vm, time: i64) -> i64 {
        if self == Clock::Local { Zone::local(vm).to_local(time) } else { time }
    }
}

#[inline]
fn get(vm: &mut Vm, args: Args, read: impl Fn(&mut Vm, i64) -> f64) -> Js<Value> {
    let Some(time) = this_date(vm, args)?.valid_time() else { return Ok(Value::NAN) };
    let number = read(vm, time);
    Ok(vm.number(number))
}

fn store(vm: &mut Vm, date: Date, time: f64) -> Js<Value> {
    date.set_time(calendar::clip(time));
    Ok(vm.number(date.time()))
}

/// Replaces the parts from `first` on with up to `count` arguments, each of which passes through `adjust`.
fn set(vm: &mut Vm, args: Args, clock: Clock, first: Part, count: usize, adjust: fn(f64) -> f64) -> Js<Value> {
    let date = this_date(vm, args)?;
    let reading = date.valid_time().map(|time| clock.reading(vm, time));
    let mut parts = calendar::split(reading.unwrap_or(0)).map(|part| part as f64);
    for index in 0..args.len().clamp(1, count) {
        parts[first as usize + index] = adjust(vm.to_number(args.at(index))?);
    }
    if reading.is_none() && first != Part::Year {
        return Ok(Value::NAN);
    }
    let time = calendar::join(parts);
    let time = if clock == Clock::Local { Zone::local(vm).to_utc(time) } else { time };
    store(vm, date, time)
}

macro_rules! getter {
    ($getter:literal, $clock:ident, $part:ident) => {
        const _: () = {
            #[builtin($getter)]
            fn getter(vm: &mut Vm, args: Args) -> Js<Value> {
                get(vm, args, |vm, time| calendar::part(Clock::$clock.reading(vm, time), Part::$part) as f64)
            }
        };
    };
}

macro_rules! setter {
    ($setter:literal, $clock:ident, $part:ident, $count:literal) => {
        const _: () = {
            #[builtin($setter, length = $count)]
            fn setter(vm: &mut Vm, args: Args) -> Js<Value> {
                set(vm, args, Clock::$clock, Part::$part, $count, std::convert::identity)
            }
        };
    };
}

getter!("Date.prototype.getFullYear", Local, Year);
getter!("Date.prototype.getMonth", Local, Month);
getter!("Date.prototype.getDate", Local, Day);
getter!("Date.prototype.getDay", Local, Weekday);
getter!("Date.prototype.getHours", Local, Hour);
getter!("Date.prototype.getMinutes", Local, Minute);
getter!("Date.prototype.getSeconds", Local, Second);
getter!("Date.prototype.getMilliseconds", Local, Millisecond);
getter!("Date.prototype.getUTCFullYear", Utc, Year);
getter!("Date.prototype.getUTCMonth", Utc, Month);
getter!("Date.prototype.getUTCDate", Utc, Day);
getter!("Date.prototype.getUTCDay", Utc, Weekday);
getter!("Date.prototype.getUTCHours", Utc, Hour);
getter!("Date.prototype.getUTCMinutes", Utc, Minute);
getter!("Date.prototype.getUTCSeconds", Utc, Second);
getter!("Date.prototype.getUTCMilliseconds", Utc, Millisecond);

setter!("Date.prototype.setFullYear", Local, Year, 3);
setter!("Date.prototype.setMonth", Local, Month, 2);
setter!("Date.prototype.setDate", Local, Day, 1);
setter!("Date.prototype.setHours", Local, Hour, 4);
setter!("Date.prototype.setMinutes", Local, Minute, 3);
setter!("Date.prototype.setSeconds", Local, Second, 2);
setter!("Date.prototype.setMilliseconds", Local, Millisecond, 1);
setter!("Date.prototype.setUTCFullYear", Utc, Year, 3);
setter!("Date.prototype.setUTCMonth", Utc, Month, 2);
setter!("Date.prototype.setUTCDate", Utc, Day, 1);
setter!("Date.prototype.setUTCHours", Utc, Hour, 4);
setter!("Date.prototype.setUTCMinutes", Utc, Minute, 3);
setter!("Date.prototype.setUTCSeconds", Utc, Second, 2);
setter!("Date.prototype.setUTCMilliseconds", Utc, Millisecond, 1);

#[builtin("Date.prototype.getTime")]
#[builtin("Date.prototype.valueOf")]
fn get_time(vm: &mut Vm, args: Args) -> Js<Value> {
    this_date(vm, args).map(|date| vm.number(date.time()))
}

#[builtin("Date.prototype.setTime", length = 1)]
fn set_time(vm: &mut Vm, args: Args) -> Js<Value> {
    let (date, time) = (this_date(vm, args)?, vm.to_number(args.at(0))?);
    store(vm, date, time)
}

#[builtin("Date.prototype.getTimezoneOffset")]
fn get_timezone_offset(vm: &mut Vm, args: Args) -> Js<Value> {
    get(vm, args, |vm, time| -Zone::local(vm).offset_at(time) as f64 / MS_PER_MINUTE as f64)
}

/// <https://tc39.es/ecma262/#sec-date.prototype.getyear>
#[builtin("Date.prototype.getYear")]
fn get_year(vm: &mut Vm, args: Args) -> Js<Value> {
    get(vm, args, |vm, time| (calendar::part(Zone::local(vm).to_local(time), Part::Year) - 1900) as f64)
}

/// <https://tc39.es/ecma262/#sec-date.prototype.setyear>
#[builtin("Date.prototype.setYear", length = 1)]
fn set_year(vm: &mut Vm, args: Args) -> Js<Value> {
    set(vm, args, Clock::Local, Part::Year, 1, calendar::full_year)
}
