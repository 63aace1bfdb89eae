//! `Intl.DateTimeFormat`, and the `toLocale…String` methods of `Date` and `Temporal`.

mod generator;
mod interval;
mod pattern;
mod request;
mod writer;
mod zone_names;

use std::cell::{OnceCell, RefCell};

use cutaway_builtins::library::{DateParts, MAX_TIME, Members, current_time};
use cutaway_layout::{RealmSlot, Value};
use cutaway_temporal::{Slots, Stored, zones};
use cutaway_vm::{Args, Js, Vm};
use temporal_rs::{
    Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, TimeZone, ZonedDateTime,
};

use self::generator::{Generator, date_at_time, style_pattern};
use self::pattern::{Pattern, Slot};
use self::request::{Request, Shown, Subject, resolved_components};
use self::writer::Writer;
use self::zone_names::NamedZone;
pub(crate) use self::zone_names::zone_region;
use crate::data::{Data, ROOT, Text, look_up};
use crate::number::Numerals;
use crate::object::{Calling, Class, IntlObject, Record, Service, bound, bound_receiver, service};
use crate::parts::{Parts, range_arguments};
use crate::recent::{self, Reusable};

/// <https://tc39.es/proposal-intl-era-monthcode/#table-calendar-types>
pub(crate) const CALENDARS: Text = "buddhist chinese coptic dangi ethioaa ethiopic gregory hebrew indian islamic-civil \
    islamic-tbla islamic-umalqura iso8601 japanese persian roc";
pub(crate) const HOUR_CYCLES: Text = "h11 h12 h23 h24";
/// As CLDR's keys and the keyword `fw` spell them.
pub(crate) const WEEKDAYS: Text = "sun mon tue wed thu fri sat";

pub(crate) fn hour_cycle_name(letter: u8) -> Text {
    match letter {
        b'K' => "h11",
        b'h' => "h12",
        b'k' => "h24",
        _ => "h23",
    }
}

/// CLDR's name for a calendar, such as `gregorian`.
pub(crate) fn calendar_type(calendar: &str) -> &str {
    look_up!(ROOT, "general/calendarType/{calendar}").unwrap_or(calendar)
}

/// A value to format.
#[derive(Clone, Copy)]
struct Moment {
    subject: Subject,
    /// In milliseconds. A plain value is taken to be in UTC.
    time: i64,
    calendar: Option<Text>,
}

impl Moment {
    fn of_temporal(value: Value) -> Option<Moment> {
        let slots = Slots::of(value)?;
        let (subject, time) = match slots {
            Slots::Instant(_) => (Subject::Instant, *Instant::load(value)?.epoch_nanoseconds()),
            Slots::ZonedDateTime(..) => (Subject::ZonedDateTime, *ZonedDateTime::load(value)?.epoch_nanoseconds()),
            Slots::PlainDate(_) => (Subject::PlainDate, PlainDate::load(value)?.epoch_ns_for_utc()),
            Slots::PlainTime(_) => (Subject::PlainTime, PlainTime::load(value)?.epoch_ns_for_utc()),
            Slots::PlainDateTime(..) => (Subject::PlainDateTime, PlainDateTime::load(value)?.epoch_ns_for_utc()),
            Slots::PlainYearMonth(_) => (Subject::PlainYearMonth, PlainYearMonth::load(value)?.epoch_ns_for_utc()),
            Slots::PlainMonthDay(_) => (Subject::PlainMonthDay, PlainMonthDay::load(value)?.epoch_ns_for_utc()),
        };
        let calendar = slots.calendar().map(|calendar| calendar.identifier());
        Some(Moment { subject, time: time.0.div_euclid(1_000_000) as i64, calendar })
    }

    /// An argument of a formatter that [`formattable`] has converted.
    fn of_argument(vm: &mut Vm, value: Value) -> Js<Moment> {
        match (Moment::of_temporal(value), value.as_number()) {
            (Some(Moment { subject: Subject::ZonedDateTime, .. }), _) => {
                vm.type_error("Format a Temporal.ZonedDateTime by its toLocaleString")
            }
            (Some(moment), _) => Ok(moment),
            (None, Some(time)) if time.abs() <= MAX_TIME => {
                Ok(Moment { subject: Subject::Time(Shown::AsAsked), time: time as i64, calendar: None })
            }
            _ => vm.range_error("Invalid time value"),
        }
    }
}

/// ToDateTimeFormattable.
fn formattable(vm: &mut Vm, value: Value) -> Js<Value> {
    if Slots::of(value).is_some() || value.is_number() {
        return Ok(value);
    }
    vm.to_number(value).map(|time| vm.number(time))
}

/// Why a formatter cannot take a value.
enum Refusal {
    OtherCalendar,
    NoFields,
}

impl Refusal {
    fn throw<T>(self, vm: &mut Vm) -> Js<T> {
        match self {
            Refusal::OtherCalendar => vm.range_error("Mismatched calendars."),
            Refusal::NoFields => vm.type_error("The value has none of the fields that the options ask for"),
        }
    }
}

/// How one subject is written.
struct Layout {
    subject: Subject,
    pattern: Pattern,
    /// By the largest slot in which the ends differ.
    ranges: [OnceCell<Option<Pattern>>; Slot::Zone as usize],
}

struct DateTimeFormat {
    request: Request,
    writer: Writer,
    /// One for each subject that has been formatted.
    layouts: RefCell<Vec<Layout>>,
}

impl Reusable for DateTimeFormat {
    type Request = Request;
    type Purpose = (Subject, Option<TimeZone>);

    fn request(vm: &mut Vm, locales: Value, options: Value, (subject, zone): Self::Purpose) -> Js<Request> {
        let request = Request::read(vm, [locales, options], subject, zone)?;
        if zones::rules(request.zone).is_some() { Ok(request) } else { vm.range_error("Unknown time zone") }
    }

    fn build(request: Request) -> DateTimeFormat {
        let numerals = Numerals::new(&request.locale.data, request.numbering_system);
        let zone = NamedZone::new(request.zone).expect("a request's zone has rules");
        let writer = Writer::new(request.locale.clone(), numerals, request.calendar, zone);
        DateTimeFormat { request, writer, layouts: Default::default() }
    }

    fn built_from(&self) -> &Request {
        &self.request
    }
}

impl DateTimeFormat {
    fn generator(&self) -> Generator<'_> {
        Generator::new(&self.request.locale.data, self.writer.calendar_type, self.writer.numerals)
    }

    /// DateTimeStyleFormat. `None` if there is no style.
    fn styled_pattern(&self) -> Option<Pattern> {
        let Request { locale, date_style, time_style, hour_letter, .. } = &self.request;
        let (data, calendar) = (&locale.data, self.writer.calendar_type);
        let styled =
            |kind, style: &Option<Text>| style.map(|style| Pattern::parse(style_pattern(data, calendar, kind, style)));
        let pattern = match (styled("date", date_style), styled("time", time_style)) {
            (Some(date), Some(time)) => date_at_time(data, (*date_style)?, &date, &time),
            (date, time) => date.or(time)?,
        };
        let skeleton = pattern.skeleton();
        let Some(usual) = skeleton.get(Slot::Hour) else { return Some(pattern) };
        let hour = pattern::Field { letter: *hour_letter, ..usual };
        Some(match hour.is_of_twelve_hours() == usual.is_of_twelve_hours() {
            true => pattern.with_hour_letter(hour.letter),
            false => self.generator().pattern(skeleton.only(!Slot::DayPeriod.bit()).with(hour)),
        })
    }

    fn pattern(&self, subject: Subject) -> Option<Pattern> {
        let Some(styled) = self.styled_pattern() else {
            return Some(self.generator().pattern(self.request.skeleton(subject)?));
        };
        let (all, own) = (styled.skeleton(), styled.skeleton().only(subject.slots()));
        (own.slots() != 0).then(|| if own == all { styled } else { self.generator().pattern(own) })
    }

    #[inline]
    fn with_layout<T>(&self, subject: Subject, work: impl FnOnce(&Layout) -> T) -> Result<T, Refusal> {
        let mut layouts = self.layouts.borrow_mut();
        if let Some(layout) = layouts.iter().find(|layout| layout.subject == subject) {
            return Ok(work(layout));
        }
        let pattern = self.pattern(subject).ok_or(Refusal::NoFields)?;
        Ok(work(layouts.push_mut(Layout { subject, pattern, ranges: Default::default() })))
    }

    fn reading(&self, moment: Moment) -> Result<writer::Reading, Refusal> {
        let is_whole_date = !matches!(moment.subject, Subject::PlainYearMonth | Subject::PlainMonthDay);
        let fits = |calendar| calendar == self.request.calendar || (is_whole_date && calendar == "iso8601");
        if moment.calendar.is_none_or(fits) {
            Ok(self.writer.read(moment.time, moment.subject.is_plain()))
        } else {
            Err(Refusal::OtherCalendar)
        }
    }

    fn format(&self, moment: Moment, wants_parts: bool) -> Result<Parts, Refusal> {
        let (reading, mut parts) = (self.reading(moment)?, Parts::new(wants_parts));
        self.with_layout(moment.subject, |layout| self.writer.write(&layout.pattern, &reading, &mut parts))?;
        Ok(parts)
    }

    fn format_range(&self, [start, end]: [Moment; 2], wants_parts: bool) -> Result<Parts, Refusal> {
        let (ends, mut parts) = ([self.reading(start)?, self.reading(end)?], Parts::new(wants_parts));
        parts.note = "shared";
        self.with_layout(start.subject, |Layout { pattern, ranges, .. }| {
            let skeleton = pattern.skeleton();
            let difference = ends[0].difference(&ends[1], skeleton.get(Slot::Fraction).map_or(0, |field| field.width));
            let range = difference.and_then(|slot| {
                ranges[slot as usize].get_or_init(|| self.generator().range_pattern(skeleton, slot)).as_ref()
            });
            match range {
                Some(range) => self.writer.write_range(range, ends, &mut parts),
                None => self.writer.write(pattern, &ends[0], &mut parts),
            }
        })?;
        Ok(parts)
    }
}

impl Class for DateTimeFormat {
    const TAG: Text = "Intl.DateTimeFormat";
    const PROTOTYPE: RealmSlot = RealmSlot::DateTimeFormatPrototype;
}

impl Service for DateTimeFormat {
    const CALLING: Calling = Calling::Legacy;

    fn new(vm: &mut Vm, locales: Value, options: Value) -> Js<Self> {
        Self::request(vm, locales, options, (Subject::Time(Shown::AsAsked), None)).map(Self::build)
    }

    fn resolved_options(&self, record: &mut Record) {
        let Request { locale, calendar, date_style, time_style, .. } = &self.request;
        let shown =
            self.with_layout(Subject::Time(Shown::AsAsked), |layout| layout.pattern.skeleton()).unwrap_or_default();
        let hour = shown.get(Slot::Hour);
        record
            .add("locale", locale.tag())
            .add("calendar", *calendar)
            .add("numberingSystem", self.writer.numerals.system)
            .add("timeZone", &*self.writer.zone.identifier)
            .add("hourCycle", hour.map(|hour| hour_cycle_name(hour.letter)))
            .add("hour12", hour.map(|hour| hour.is_of_twelve_hours()));
        if date_style.or(*time_style).is_none() {
            resolved_components(shown, record);
        }
        record.add("dateStyle", *date_style).add("timeStyle", *time_style);
    }
}

fn finish(vm: &mut Vm, outcome: Result<Parts, Refusal>) -> Js<Value> {
    outcome.or_else(|refusal| refusal.throw(vm))?.into_value(vm, "source")
}

fn format(vm: &mut Vm, this: IntlObject, value: Value, wants_parts: bool) -> Js<Value> {
    let value = if value.is_undefined() { vm.number(current_time() as f64) } else { formattable(vm, value)? };
    let moment = Moment::of_argument(vm, value)?;
    finish(vm, DateTimeFormat::read(vm, this).format(moment, wants_parts))
}

fn format_range(vm: &mut Vm, args: Args, wants_parts: bool) -> Js<Value> {
    let (this, [start, end]) = (DateTimeFormat::receiver(vm, args.this())?, range_arguments(vm, args)?);
    let (start, end) = (formattable(vm, start)?, formattable(vm, end)?);
    let subject = |value| Moment::of_temporal(value).map(|moment| moment.subject);
    if subject(start) != subject(end) {
        return vm.type_error("The ends of a range must be of one type");
    }
    let ends = [Moment::of_argument(vm, start)?, Moment::of_argument(vm, end)?];
    finish(vm, DateTimeFormat::read(vm, this).format_range(ends, wants_parts))
}

fn to_locale_string(vm: &mut Vm, args: Args, moment: Moment, own_zone: Option<TimeZone>) -> Js<Value> {
    let outcome =
        recent::with(vm, args.take(), (moment.subject, own_zone), |own: &DateTimeFormat| own.format(moment, false))?;
    finish(vm, outcome)
}

pub(crate) fn date_to_locale_string(vm: &mut Vm, time: i64, parts: DateParts, args: Args) -> Js<Value> {
    let shown = match parts {
        DateParts::Date => Shown::Date,
        DateParts::Time => Shown::Time,
        DateParts::All => Shown::All,
    };
    to_locale_string(vm, args, Moment { subject: Subject::Time(shown), time, calendar: None }, None)
}

pub(crate) fn temporal_to_locale_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(moment) = Moment::of_temporal(args.this()) else { return vm.range_error("Invalid time value") };
    to_locale_string(vm, args, moment, ZonedDateTime::load(args.this()).map(|zoned| *zoned.time_zone()))
}

pub(crate) fn local_zone_name(vm: &mut Vm, time: i64) -> Option<String> {
    NamedZone::new(zones::local(vm))?.long_name(&Data::of("en")?, time).map(String::from)
}

pub(crate) fn install(vm: &mut Vm, intl: Members) {
    let prototype = service::<DateTimeFormat>(vm, intl);
    prototype.getter(vm, "format", |vm, args| {
        bound::<DateTimeFormat>(vm, args, 1, |vm, args| format(vm, bound_receiver(args), args.at(0), false))
    });
    prototype.method(vm, "formatToParts", 1, |vm, args| {
        DateTimeFormat::receiver(vm, args.this()).and_then(|this| format(vm, this, args.at(0), true))
    });
    prototype.method(vm, "formatRange", 2, |vm, args| format_range(vm, args, false));
    prototype.method(vm, "formatRangeToParts", 2, |vm, args| format_range(vm, args, true));
}
