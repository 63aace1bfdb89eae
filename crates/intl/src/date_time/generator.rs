//! Finding a locale's pattern for a skeleton: <https://unicode.org/reports/tr35/tr35-dates.html#Matching_Skeletons>
//!
//! Where that leaves a choice, this makes ICU's, since programs have come to expect its results.

use super::pattern::{DATE, Field, Item, Pattern, Skeleton, Slot, Slots, TIME};
use crate::data::{Data, Text, look_up};
use crate::number::Numerals;

pub(super) const STYLES: Text = "full long medium short";

/// What a field adds to the distance between two skeletons, if only one has it.
const EXTRA_FIELD: u32 = 0x10000;
const MISSING_FIELD: u32 = 0x1000;
/// How far from the middle of their line numbers and words start, and how far apart the letters of one slot are.
const FORM_DISTANCE: i32 = 0x100;
const LETTER_DISTANCE: i32 = 0x10;

struct Candidate {
    skeleton: Skeleton,
    pattern: Text,
    /// Whether CLDR gives the skeleton, so that the pattern's widths may differ from it on purpose.
    is_listed: bool,
}

pub(super) struct Generator<'a> {
    pub data: &'a Data,
    /// CLDR's name for it.
    pub calendar: Text,
    numerals: Numerals,
    candidates: Vec<Candidate>,
    /// The fields that keep the width that the locale gives them, whatever is asked for.
    pub fixed_widths: Slots,
}

/// A twelve-hour clock implies a period of the day, and the other has none.
fn normalized(skeleton: Skeleton) -> Skeleton {
    let has_gap = skeleton.get(Slot::Minute).is_some() && skeleton.get(Slot::Fraction).is_some();
    let skeleton = if has_gap { skeleton.or("s") } else { skeleton };
    match skeleton.get(Slot::Hour) {
        Some(hour) if hour.is_of_twelve_hours() => skeleton.or("a"),
        Some(_) => skeleton.only(!Slot::DayPeriod.bit()),
        None => skeleton,
    }
}

/// Places a field on a line along which near means alike. Numbers are far from words.
fn position(field: Field) -> i32 {
    let variant = match field.letter {
        b'Y' | b'L' | b'e' | b'b' | b'K' | b'O' => 1,
        b'u' | b'c' | b'v' => 2,
        b'r' | b'B' => 3,
        b'H' => 10,
        b'k' => 11,
        _ => 0,
    };
    let start = FORM_DISTANCE + LETTER_DISTANCE * variant;
    match field.width {
        width if field.is_numeric() => start + i32::from(width),
        // Words go from narrow, through short and abbreviated, to wide.
        5 => -(start + 1),
        6 => -(start + 2),
        4 => -(start + 4),
        _ => -(start + 3),
    }
}

fn distance(wanted: &Skeleton, offered: &Skeleton) -> u32 {
    let of_slot = |pair| match pair {
        (Some(wanted), Some(offered)) => position(wanted).abs_diff(position(offered)),
        (Some(_), None) => MISSING_FIELD,
        (None, Some(_)) => EXTRA_FIELD,
        (None, None) => 0,
    };
    wanted.0.into_iter().zip(offered.0).map(of_slot).sum()
}

/// Gives a field of a candidate's pattern the width and the letter that were asked for.
fn adjusted(field: Field, mut wanted: Field, listed: Option<Field>, fixed_widths: Slots) -> Field {
    if wanted.letter == b'E' {
        wanted.width = wanted.width.max(3);
    }
    let is_deliberate = listed.is_some_and(|listed| {
        (listed.width == wanted.width && wanted.is_numeric() == field.is_numeric())
            || listed.is_numeric() != field.is_numeric()
    });
    let keeps_width = is_deliberate || fixed_widths & field.slot.bit() != 0;
    let keeps_letter = matches!(field.slot, Slot::Year | Slot::Month | Slot::Weekday | Slot::Hour);
    Field {
        slot: field.slot,
        letter: if keeps_letter { field.letter } else { wanted.letter },
        width: if keeps_width { field.width } else { wanted.width },
    }
}

/// What CLDR calls a slot among the patterns that append a field, and among the names of fields. A dash is no key.
fn appended_keys(slot: Slot) -> (Text, Text) {
    let word = |words: Text| words.split(' ').nth(slot as usize).unwrap_or_default();
    (
        word("Era Year Month Day-Of-Week Day - Hour Minute Second - Timezone"),
        word("era year month weekday day dayperiod hour minute second - zone"),
    )
}

/// The pattern of `dateStyle` or `timeStyle`. `kind` is `date` or `time`.
pub(super) fn style_pattern(data: &Data, calendar: Text, kind: &str, style: &str) -> Text {
    look_up!(data, "{calendar}/{kind}Formats/{style}/{kind}Format/pattern").unwrap_or_default()
}

/// As in ICU, every calendar joins them as the Gregorian does.
pub(super) fn date_at_time(data: &Data, style: &str, date: &Pattern, time: &Pattern) -> Pattern {
    let frame = look_up!(data, "gregorian/dateTimeFormats/{style}/atTime/pattern");
    Pattern::join(frame.unwrap_or_default(), Pattern::parse, &[time, date])
}

impl<'a> Generator<'a> {
    pub fn new(data: &'a Data, calendar: Text, numerals: Numerals) -> Generator<'a> {
        let listed = data.entries(format_args!("{calendar}/dateTimeFormats/availableFormats/")).into_iter();
        let mut candidates: Vec<_> = listed
            .filter_map(|(key, pattern)| {
                Some(Candidate { skeleton: normalized(Skeleton::parse(key)?), pattern, is_listed: true })
            })
            .collect();
        let styles =
            STYLES.split(' ').flat_map(|style| ["date", "time"].map(|kind| style_pattern(data, calendar, kind, style)));
        let base = |skeleton: Skeleton| {
            skeleton
                .0
                .map(|field| field.map(|field| (field.letter, if field.is_numeric() { 0 } else { field.width.max(3) })))
        };
        let mut bases = Vec::new();
        for pattern in "G y M E d a H m s S v".split(' ').chain(styles) {
            let skeleton = normalized(Pattern::parse(pattern).skeleton());
            if !bases.contains(&base(skeleton)) {
                bases.push(base(skeleton));
                if candidates.iter().all(|candidate| candidate.skeleton != skeleton) {
                    candidates.push(Candidate { skeleton, pattern, is_listed: false });
                }
            }
        }
        Generator { data, calendar, numerals, candidates, fixed_widths: Slot::Minute.through(Slot::Second) }
    }

    /// The nearest pattern, and the slots that it lacks.
    fn nearest(&self, wanted: Skeleton) -> (Pattern, Slots) {
        let missing = |candidate: &Candidate| wanted.slots() & !candidate.skeleton.slots();
        let rank = |candidate: &&Candidate| {
            let first_letter = candidate.skeleton.fields().next().map(|field| field.letter);
            (distance(&wanted, &candidate.skeleton), !missing(candidate), first_letter, candidate.is_listed)
        };
        let best = self.candidates.iter().min_by_key(rank).expect("each field is a candidate");
        let mut pattern = Pattern::parse(best.pattern);
        for field in pattern.fields_mut() {
            let listed = best.skeleton.get(field.slot).filter(|_| best.is_listed);
            *field =
                wanted.get(field.slot).map_or(*field, |wanted| adjusted(*field, wanted, listed, self.fixed_widths));
        }
        (pattern, missing(best))
    }

    /// The nearest pattern, with what it lacks put after it.
    fn completed(&self, wanted: Skeleton) -> Pattern {
        let (mut pattern, mut missing) = self.nearest(wanted);
        let is_second = |item: &Item| matches!(item, Item::Field(field) if field.slot == Slot::Second);
        while missing != 0 {
            if let (Some(fraction), Some(at)) =
                (wanted.only(missing).get(Slot::Fraction), pattern.0.iter().position(is_second))
            {
                let point = self.numerals.item(self.data, "symbols", "decimal").unwrap_or_default();
                pattern.0.splice(at + 1..at + 1, [Item::Literal(point.into()), Item::Field(fraction)]);
                missing &= !Slot::Fraction.bit();
                continue;
            }
            let (addition, rest) = self.nearest(wanted.only(missing));
            let Some(last) = wanted.only(missing & !rest).fields().next_back() else { break };
            let (name, field) = appended_keys(last.slot);
            // Where CLDR has nothing, the frame and the label are ICU's.
            let frame = look_up!(self.data, "{}/dateTimeFormats/appendItems/{name}", self.calendar);
            let label = Pattern::literal(look_up!(self.data, "fields/{field}/displayName").unwrap_or("F14"));
            pattern = Pattern::join(frame.unwrap_or("{0} ├{2}: {1}┤"), Pattern::parse, &[&pattern, &addition, &label]);
            missing = rest;
        }
        pattern
    }

    pub fn pattern(&self, skeleton: Skeleton) -> Pattern {
        let wanted = normalized(skeleton);
        let pattern = match self.nearest(wanted) {
            (pattern, 0) => pattern,
            _ if wanted.slots() & DATE == 0 || wanted.slots() & TIME == 0 => self.completed(wanted),
            _ => {
                let style = match wanted.get(Slot::Month).map(|month| month.width) {
                    Some(4) if wanted.get(Slot::Weekday).is_some() => "full",
                    Some(4) => "long",
                    Some(3) => "medium",
                    _ => "short",
                };
                let [date, time] = [DATE, TIME].map(|slots| self.completed(wanted.only(slots)));
                date_at_time(self.data, style, &date, &time)
            }
        };
        match wanted.get(Slot::Hour) {
            Some(hour) => pattern.with_hour_letter(hour.letter),
            None => pattern,
        }
    }
}
