//! Temporal's values in the heap. They are plain data, with no address of a calendar or a zone in them.

use cutaway_builtins::library::{prototype_for, split_time};
use cutaway_layout::{Object, RealmSlot, Value, heap_objects, raw_fields};
use cutaway_vm::{Args, Form, Js, Vm};
use icu_calendar::AnyCalendarKind;
use temporal_rs::options::Overflow;
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{
    Calendar, Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, TimeZone,
    ZonedDateTime,
};

use crate::zones::{NS_PER_MS, Zones};

/// A day of the ISO calendar, and the calendar that it is shown in.
#[derive(Clone, Copy, Debug)]
pub struct Day {
    year: i32,
    month: u8,
    day: u8,
    calendar: AnyCalendarKind,
}

impl Day {
    fn at(noon: EpochNanoseconds, calendar: &Calendar) -> Day {
        let [year, month, day, ..] = split_time((noon.0 / NS_PER_MS) as i64);
        Day { year: year as i32, month: month as u8 + 1, day: day as u8, calendar: calendar.kind() }
    }

    fn of(date: &PlainDate) -> Day {
        let iso = date.with_calendar(Calendar::ISO);
        Day { year: iso.year(), month: iso.month(), day: iso.day(), calendar: date.calendar().kind() }
    }

    fn calendar(self) -> Calendar {
        Calendar::new(self.calendar)
    }

    fn date(self) -> Option<PlainDate> {
        PlainDate::try_new(self.year, self.month, self.day, self.calendar()).ok()
    }
}

/// An instant that needs no 16-byte alignment.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub struct Nanoseconds(i128);

/// The internal slots of any of Temporal's objects but a duration.
#[derive(Clone, Copy, Debug)]
pub enum Slots {
    Instant(Nanoseconds),
    ZonedDateTime(Nanoseconds, TimeZone, AnyCalendarKind),
    PlainDate(Day),
    PlainTime(PlainTime),
    PlainDateTime(Day, PlainTime),
    PlainYearMonth(Day),
    PlainMonthDay(Day),
}

#[derive(Clone, Copy, Debug)]
struct DurationSlots(Duration);

raw_fields!(Slots, DurationSlots);

heap_objects! {
    struct TemporalObject: Object = Temporal { slots: Slots }
    struct DurationObject: Object = Duration { slots: DurationSlots }
}

impl Slots {
    pub fn of(value: Value) -> Option<Slots> {
        value.cast().map(TemporalObject::slots)
    }

    pub fn calendar(self) -> Option<Calendar> {
        match self {
            Slots::Instant(_) | Slots::PlainTime(_) => None,
            Slots::ZonedDateTime(.., calendar) => Some(Calendar::new(calendar)),
            Slots::PlainDate(day)
            | Slots::PlainDateTime(day, _)
            | Slots::PlainYearMonth(day)
            | Slots::PlainMonthDay(day) => Some(day.calendar()),
        }
    }

    fn create(self, vm: &mut Vm, prototype: Value) -> Value {
        let shape = vm.shape_for(Form::of::<TemporalObject>(), prototype);
        let object: TemporalObject = vm.create(shape);
        object.set_slots(self);
        object.value()
    }
}

/// A type of `temporal_rs` that has a class.
pub trait Stored: Sized {
    const TAG: &'static str;
    const PROTOTYPE: RealmSlot;

    /// `None` if `value` is not of the class.
    fn load(value: Value) -> Option<Self>;
    fn store(&self, vm: &mut Vm, prototype: Value) -> Value;

    fn receiver(vm: &mut Vm, args: Args) -> Js<Self> {
        Self::load(args.this()).map_or_else(|| vm.type_error(format_args!("this is not a {} object.", Self::TAG)), Ok)
    }

    /// The result of a call of the constructor.
    fn construct(&self, vm: &mut Vm, args: Args) -> Js<Value> {
        let prototype = prototype_for(vm, args.new_target(), Self::PROTOTYPE, crate::install)?;
        Ok(self.store(vm, prototype))
    }
}

macro_rules! stored {
    ($($type:ident in $prototype:ident: $own:ident => ($($store:expr),*), ($($slot:ident),*) => $load:expr;)*) => {$(
        impl Stored for $type {
            const TAG: &'static str = concat!("Temporal.", stringify!($type));
            const PROTOTYPE: RealmSlot = RealmSlot::$prototype;

            fn load(value: Value) -> Option<Self> {
                let Slots::$type($($slot),*) = Slots::of(value)? else { return None };
                $load
            }

            fn store(&self, vm: &mut Vm, prototype: Value) -> Value {
                let $own = self;
                Slots::$type($($store),*).create(vm, prototype)
            }
        }
    )*};
}

stored! {
    Instant in InstantPrototype: own => (Nanoseconds(own.as_i128())), (time) => Instant::try_new(time.0).ok();
    ZonedDateTime in ZonedDateTimePrototype:
        own => (Nanoseconds(own.epoch_nanoseconds().0), *own.time_zone(), own.calendar().kind()),
        (time, zone, kind) => ZonedDateTime::try_new_with_provider(time.0, zone, Calendar::new(kind), &Zones).ok();
    PlainDate in PlainDatePrototype: own => (Day::of(own)), (day) => day.date();
    PlainTime in PlainTimePrototype: own => (*own), (time) => Some(time);
    PlainDateTime in PlainDateTimePrototype:
        own => (Day::of(&own.to_plain_date()), own.to_plain_time()),
        (day, time) => PlainDateTime::from_date_and_time(day.date()?, time).ok();
    PlainYearMonth in PlainYearMonthPrototype:
        own => (Day::at(own.epoch_ns_for_utc(), own.calendar())),
        (at) => PlainYearMonth::try_new(at.year, at.month, Some(at.day), at.calendar()).ok();
    PlainMonthDay in PlainMonthDayPrototype:
        own => (Day::at(own.epoch_ns_for_utc(), own.calendar())),
        (at) => PlainMonthDay::new_with_overflow(at.month, at.day, at.calendar(), Overflow::Reject, Some(at.year)).ok();
}

impl Stored for Duration {
    const TAG: &'static str = "Temporal.Duration";
    const PROTOTYPE: RealmSlot = RealmSlot::DurationPrototype;

    fn load(value: Value) -> Option<Duration> {
        value.cast().map(|object: DurationObject| object.slots().0)
    }

    fn store(&self, vm: &mut Vm, prototype: Value) -> Value {
        let shape = vm.shape_for(Form::of::<DurationObject>(), prototype);
        let object: DurationObject = vm.create(shape);
        object.set_slots(DurationSlots(*self));
        object.value()
    }
}
