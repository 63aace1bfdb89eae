//! The options of `Intl.DateTimeFormat`, and the fields that they show of each type of value.

use cutaway_layout::Value;
use cutaway_temporal::zones::{self, Zones};
use cutaway_vm::{Js, Vm};
use temporal_rs::TimeZone;

use super::generator::STYLES;
use super::pattern::{DATE, Field, Skeleton, Slot, Slots, TIME};
use super::{CALENDARS, HOUR_CYCLES, hour_cycle_name};
use crate::data::Text;
use crate::locale::{self, Resolved};
use crate::object::Record;
use crate::options::{self, OptionReader, Options, among};

/// What is formatted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    /// A `Date` or a number, by the constructor or a method that shows the date, the time or both.
    Time(Shown),
    Instant,
    ZonedDateTime,
    PlainDate,
    PlainTime,
    PlainDateTime,
    PlainYearMonth,
    PlainMonthDay,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shown {
    AsAsked,
    Date,
    Time,
    All,
}

const DAY: Slots = DATE & !Slot::Era.bit();
const CLOCK: Slots = TIME & !Slot::Zone.bit();

impl Subject {
    pub fn is_plain(self) -> bool {
        !matches!(self, Subject::Time(_) | Subject::Instant | Subject::ZonedDateTime)
    }

    /// The slots of which it needs one, and its fields if it has none of them. `j` is the hour.
    fn needs(self) -> (Slots, Text) {
        match self {
            Subject::Time(Shown::AsAsked) => (DAY | CLOCK, "yMd"),
            Subject::Time(Shown::Date) | Subject::PlainDate => (DAY, "yMd"),
            Subject::Time(Shown::Time) | Subject::PlainTime => (CLOCK, "jms"),
            Subject::Time(Shown::All) | Subject::Instant | Subject::PlainDateTime => (DAY | CLOCK, "yMdjms"),
            Subject::ZonedDateTime => (DAY | CLOCK, "yMdjmsz"),
            Subject::PlainYearMonth => (Slot::Year.through(Slot::Month), "yM"),
            Subject::PlainMonthDay => (Slot::Month.bit() | Slot::Day.bit(), "Md"),
        }
    }

    /// The slots that it has.
    pub fn slots(self) -> Slots {
        match self.needs().0 {
            _ if !self.is_plain() => DATE | TIME,
            needed if needed & Slot::Year.bit() != 0 => needed | Slot::Era.bit(),
            needed => needed,
        }
    }
}

/// The options that name fields, in the order of reading: each name, its words, and the field for each of those.
const COMPONENTS: Text = "\
weekday:narrow short long:EEEEE E EEEE
era:narrow short long:GGGGG GGG GGGG
year:2-digit numeric:yy y
month:2-digit numeric narrow short long:MM M MMMMM MMM MMMM
day:2-digit numeric:dd d
dayPeriod:narrow short long:BBBBB B BBBB
hour:2-digit numeric:HH H
minute:2-digit numeric:mm m
second:2-digit numeric:ss s
fractionalSecondDigits::S
timeZoneName:short long shortOffset longOffset shortGeneric longGeneric:z zzzz O OOOO v vvvv";

/// An option's name and words, and the field for each word.
fn components() -> impl Iterator<Item = (Text, Text, impl Iterator<Item = Field> + Clone)> {
    COMPONENTS.split('\n').filter_map(|line| {
        let (name, (words, fields)) =
            line.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once(':')?)))?;
        Some((name, words, fields.split(' ').filter_map(|field| Field::new(field.as_bytes()[0], field.len() as u8))))
    })
}

fn read_components(vm: &mut Vm, options: Options, hour_letter: u8) -> Js<Skeleton> {
    let mut skeleton = Skeleton::default();
    for (name, words, fields) in components().take_while(|_| options.0.is_some()) {
        let field = match words {
            "" => options.number(vm, name, 1..=3)?.and_then(|digits| Field::new(b'S', digits as u8)),
            _ => options
                .parsed(vm, name, |text| Some(words.split(' ').zip(fields).find(|choice| choice.0 == text)?.1))?,
        };
        let Some(field) = field else { continue };
        skeleton =
            skeleton.with(Field { letter: if field.slot == Slot::Hour { hour_letter } else { field.letter }, ..field });
    }
    Ok(skeleton)
}

/// Adds the options that describe the fields of a pattern.
pub(super) fn resolved_components(shown: Skeleton, record: &mut Record) {
    for (name, words, fields) in components() {
        let Some(own) = fields.clone().next().and_then(|field| shown.without_am_pm().get(field.slot)) else { continue };
        let size = |field: Field| if field.is_numeric() { 1 + u8::from(field.width == 2) } else { field.width.max(3) };
        let is_alike =
            |field: Field| size(field) == size(own) && (own.slot != Slot::Zone || field.letter == own.letter);
        let word = words.split(' ').zip(fields).find(|choice| is_alike(choice.1)).map(|choice| choice.0);
        match own.slot {
            Slot::Fraction => record.add(name, u16::from(own.width)),
            Slot::Year => record.add(name, word.unwrap_or("numeric")),
            _ => record.add(name, word.unwrap_or("short")),
        };
    }
}

#[derive(PartialEq)]
pub(crate) struct Request {
    pub(super) locale: Resolved,
    pub(super) calendar: Text,
    pub(super) numbering_system: Option<Text>,
    pub(super) hour_letter: u8,
    pub(super) zone: TimeZone,
    components: Skeleton,
    pub(super) date_style: Option<Text>,
    pub(super) time_style: Option<Text>,
}

fn read_hour_letter(vm: &mut Vm, options: Options, locale: &mut Resolved) -> Js<u8> {
    let (is_twelve, cycle) = (options.flag(vm, "hour12")?, options.word(vm, "hourCycle", HOUR_CYCLES)?);
    let mut usual = locale::hour_symbols(&locale.id().clone().into());
    Ok(match is_twelve {
        Some(true) => usual.find(|letter| b"hK".contains(letter)).unwrap_or(b'h'),
        Some(false) => b'H',
        None => {
            let cycle = locale.choose("hc", cycle, |name| among(HOUR_CYCLES, name));
            let chosen = b"KhHk".iter().copied().find(|&letter| Some(hour_cycle_name(letter)) == cycle);
            chosen.or_else(|| usual.next()).unwrap_or(b'H')
        }
    })
}

impl Request {
    /// <https://tc39.es/proposal-temporal/#sec-createdatetimeformat>. A `ZonedDateTime` has its `own_zone`.
    pub fn read(
        vm: &mut Vm,
        [locales, options]: [Value; 2],
        subject: Subject,
        own_zone: Option<TimeZone>,
    ) -> Js<Request> {
        let (mut locale, options) = Resolved::with_options(vm, locales, options, options::coerce)?;
        let known = |name: &str| {
            among(CALENDARS, if matches!(name, "islamic" | "islamic-rgsa") { "islamic-tbla" } else { name })
        };
        let calendar = locale.choose("ca", options.keyword(vm, "calendar")?.as_deref(), known);
        let calendar = calendar.or_else(|| locale::calendars(&locale.id().clone().into()).next()).unwrap_or("gregory");
        let numbering_system = locale.numbering_system(vm, options)?;
        let hour_letter = read_hour_letter(vm, options, &mut locale)?;
        let zone = options.map(vm, "timeZone", |vm, value| {
            if own_zone.is_some() {
                return vm.type_error("A ZonedDateTime is formatted in its own time zone");
            }
            let name = vm.to_string(value)?.to_string();
            let zone = TimeZone::try_from_identifier_str_with_provider(&name, &Zones).ok();
            zone.map_or_else(|| vm.range_error(format_args!("Invalid time zone specified: {name}")), Ok)
        })?;
        let zone = zone.or(own_zone).unwrap_or_else(|| zones::local(vm));
        let components = read_components(vm, options, hour_letter)?;
        options.matcher(vm, "formatMatcher", "basic")?;
        let (date_style, time_style) = (options.word(vm, "dateStyle", STYLES)?, options.word(vm, "timeStyle", STYLES)?);
        if date_style.or(time_style).is_some() && components.slots() != 0 {
            return vm.type_error("dateStyle and timeStyle cannot be used with the options for single fields");
        }
        for (name, style, slots) in [("dateStyle", date_style, DAY), ("timeStyle", time_style, CLOCK)] {
            if style.is_some() && subject.needs().0 & slots == 0 {
                return vm.type_error(format_args!("Invalid option : {name}"));
            }
        }
        Ok(Request { locale, calendar, numbering_system, hour_letter, zone, components, date_style, time_style })
    }

    /// GetDateTimeFormat. `None` if the subject has none of the fields that were asked for.
    pub(super) fn skeleton(&self, subject: Subject) -> Option<Skeleton> {
        let (asked, (needed, defaults)) = (self.components, subject.needs());
        let own = asked.only(subject.slots());
        match asked.slots() {
            slots if slots & needed != 0 => Some(own),
            slots if slots & (DAY | CLOCK) != 0 && subject.is_plain() => None,
            _ => Some(own.or(&defaults.replace('j', char::from(self.hour_letter).encode_utf8(&mut [0; 4])))),
        }
    }
}
