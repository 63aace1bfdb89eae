//! `Date`: the constructor, its functions, and the conversions to text.

mod calendar;
mod fields;
mod format;
mod parse;
mod tokens;
mod zone;

use std::time::{SystemTime, UNIX_EPOCH};

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Form, Hint, Js, Vm};

pub use self::calendar::{MAX_TIME, MS_PER_MINUTE, split as split_time, weekday};
pub use self::zone::Zone;
use crate::install::define_alias;
use crate::library::locale_methods;

/// What a `toLocale…String` method shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DateParts {
    Date,
    Time,
    All,
}

heap_objects! {
    /// Its time is a whole number of milliseconds from 1970, or NaN.
    pub struct Date: Object = Date { time: f64 }
}

impl Date {
    /// A date of the current realm.
    pub fn new(vm: &mut Vm, time: f64) -> Date {
        let date: Date = vm.create_builtin(Form::of::<Date>(), RealmSlot::DatePrototype);
        date.set_time(calendar::clip(time));
        date
    }

    /// `None` for an invalid date.
    pub fn to_iso(self) -> Option<String> {
        self.valid_time().map(format::iso)
    }

    fn valid_time(self) -> Option<i64> {
        (!self.time().is_nan()).then(|| self.time() as i64)
    }
}

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let [alias, original] = ["toGMTString", "toUTCString"].map(|name| vm.name(name));
    define_alias(vm, vm.realm().object(RealmSlot::DatePrototype), alias, original);
    Ok(())
}

#[inline]
fn this_date(vm: &mut Vm, args: Args) -> Js<Date> {
    args.this().cast().map_or_else(|| vm.type_error("this is not a Date object."), Ok)
}

/// Since 1970.
pub fn current_nanoseconds() -> i64 {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    since_epoch.map_or_else(|before| -(before.duration().as_nanos() as i64), |after| after.as_nanos() as i64)
}

/// In milliseconds from 1970.
pub fn current_time() -> i64 {
    current_nanoseconds() / 1_000_000
}

fn parse_time(vm: &mut Vm, text: JsString) -> f64 {
    let text = vm.flatten(text);
    parse::parse(vm, text.units()).map_or(f64::NAN, calendar::clip)
}

/// The time, in no zone, whose parts are the arguments.
fn join_arguments(vm: &mut Vm, args: Args) -> Js<f64> {
    let mut parts = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (part, argument) in parts.iter_mut().zip(args.from(0)) {
        *part = vm.to_number(argument)?;
    }
    parts[0] = calendar::full_year(parts[0]);
    Ok(calendar::join(parts))
}

/// <https://tc39.es/ecma262/#sec-date>
#[builtin("Date", length = 7, prototype = DatePrototype)]
fn constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    if args.new_target().is_undefined() {
        let text = format::date_and_time(vm, current_time());
        return Ok(vm.string(&text).into());
    }
    let time = match (args.len(), args.at(0).cast::<Date>()) {
        (0, _) => current_time() as f64,
        (1, Some(model)) => model.time(),
        (1, None) => match vm.to_primitive(args.at(0), Hint::Default)? {
            text if text.is_string() => parse_time(vm, JsString::unchecked(text)),
            other => vm.to_number(other)?,
        },
        _ => join_arguments(vm, args).map(|local| Zone::local(vm).to_utc(local))?,
    };
    let date: Date = vm.create_from_constructor(Form::of::<Date>(), args.new_target(), RealmSlot::DatePrototype)?;
    date.set_time(calendar::clip(time));
    Ok(date.into())
}

/// <https://tc39.es/ecma262/#sec-date.now>
#[builtin("Date.now")]
fn now(vm: &mut Vm, _: Args) -> Js<Value> {
    Ok(vm.number(current_time() as f64))
}

/// <https://tc39.es/ecma262/#sec-date.parse>
#[builtin("Date.parse", length = 1)]
fn parse(vm: &mut Vm, args: Args) -> Js<Value> {
    let time = vm.to_string(args.at(0)).map(|text| parse_time(vm, text))?;
    Ok(vm.number(time))
}

/// <https://tc39.es/ecma262/#sec-date.utc>
#[builtin("Date.UTC", length = 7)]
fn utc(vm: &mut Vm, args: Args) -> Js<Value> {
    join_arguments(vm, args).map(|time| vm.number(calendar::clip(time)))
}

/// A method that gives text: <https://tc39.es/ecma262/#sec-properties-of-the-date-prototype-object>
macro_rules! formatter {
    ($heading:literal, $format:ident) => {
        const _: () = {
            #[builtin($heading)]
            fn method(vm: &mut Vm, args: Args) -> Js<Value> {
                let text = this_date(vm, args)?.valid_time().map(|time| format::$format(vm, time));
                Ok(vm.string(text.as_deref().unwrap_or("Invalid Date")).into())
            }
        };
    };
}

formatter!("Date.prototype.toString", date_and_time);
formatter!("Date.prototype.toDateString", date);
formatter!("Date.prototype.toTimeString", time);
formatter!("Date.prototype.toUTCString", utc);

fn for_locale(vm: &mut Vm, args: Args, parts: DateParts) -> Js<Value> {
    let text = match (this_date(vm, args)?.valid_time(), locale_methods(vm)) {
        (Some(time), Some(intl)) => return (intl.format_date)(vm, time, parts, args),
        (Some(time), None) => format::for_locale(vm, time, parts),
        (None, _) => "Invalid Date".into(),
    };
    Ok(vm.string(&text).into())
}

/// <https://tc39.es/ecma402/#sup-date.prototype.tolocalestring>
#[builtin("Date.prototype.toLocaleString")]
fn to_locale_string(vm: &mut Vm, args: Args) -> Js<Value> {
    for_locale(vm, args, DateParts::All)
}

/// <https://tc39.es/ecma402/#sup-date.prototype.tolocaledatestring>
#[builtin("Date.prototype.toLocaleDateString")]
fn to_locale_date_string(vm: &mut Vm, args: Args) -> Js<Value> {
    for_locale(vm, args, DateParts::Date)
}

/// <https://tc39.es/ecma402/#sup-date.prototype.tolocaletimestring>
#[builtin("Date.prototype.toLocaleTimeString")]
fn to_locale_time_string(vm: &mut Vm, args: Args) -> Js<Value> {
    for_locale(vm, args, DateParts::Time)
}

/// <https://tc39.es/ecma262/#sec-date.prototype.toisostring>
#[builtin("Date.prototype.toISOString")]
fn to_iso_string(vm: &mut Vm, args: Args) -> Js<Value> {
    match this_date(vm, args)?.to_iso() {
        Some(text) => Ok(vm.string(&text).into()),
        None => vm.range_error("Invalid time value"),
    }
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tojson>
#[builtin("Date.prototype.toJSON", length = 1)]
fn to_json(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = vm.to_object(args.this())?.value();
    if vm.to_primitive(object, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    vm.invoke(object, names::TO_ISO_STRING, &[])
}

/// <https://tc39.es/ecma262/#sec-date.prototype-%symbol.toprimitive%>
#[builtin("Date.prototype[@@toPrimitive]", length = 1)]
fn to_primitive(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(object) = args.this().cast::<Object>() else {
        return vm.incompatible_receiver("Date.prototype [ @@toPrimitive ]", args.this());
    };
    match args.at(0).cast().map(|hint| vm.intern(hint)) {
        Some(names::STRING | names::DEFAULT) => vm.ordinary_to_primitive(object, Hint::String),
        Some(names::NUMBER) => vm.ordinary_to_primitive(object, Hint::Number),
        _ => {
            let text = vm.describe(args.at(0));
            vm.type_error(format_args!("Invalid hint: {text}"))
        }
    }
}
