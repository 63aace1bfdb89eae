//! Patterns for ranges: <https://unicode.org/reports/tr35/tr35-dates.html#intervalFormats>

use super::generator::Generator;
use super::pattern::{DATE, Field, Item, Pattern, Skeleton, Slot, TIME};
use crate::data::look_up;

/// The distance between a number and a word, which is more than any between widths.
const OTHER_FORM: u32 = 0x100;

/// The letter by which CLDR lists a range's pattern for a field.
fn listed_letter(field: Field) -> u8 {
    match field.letter {
        b'z' => b'v',
        b'K' => b'h',
        b'k' => b'H',
        letter => letter,
    }
}

/// `None` unless the two have the same fields.
fn distance(wanted: &Skeleton, offered: &Skeleton) -> Option<u32> {
    let of_slot = |pair: (Option<Field>, Option<Field>)| match pair {
        (None, None) => Some(0),
        (Some(wanted), Some(offered)) if listed_letter(wanted) == offered.letter => {
            let width = if wanted.slot == Slot::Weekday && wanted.width == 3 { 1 } else { wanted.width };
            Some(if wanted.is_numeric() == offered.is_numeric() {
                width.abs_diff(offered.width).into()
            } else {
                OTHER_FORM
            })
        }
        _ => None,
    };
    wanted.0.into_iter().zip(offered.0).map(of_slot).sum()
}

/// The end's fields start at the first that is repeated.
fn split_at_repeat(mut pattern: Pattern) -> Pattern {
    let mut seen = 0;
    let repeat = pattern.0.iter().position(|item| {
        let bit = if let Item::Field(field) = item { 1u64 << (field.letter - b'A') } else { 0 };
        let before = seen;
        seen |= bit;
        before & bit != 0
    });
    pattern.0.insert(repeat.unwrap_or(pattern.0.len()), Item::Switch { to_end: true });
    pattern.0.push(Item::Switch { to_end: false });
    pattern
}

impl Generator<'_> {
    fn listed_range(&self, mut wanted: Skeleton, difference: Slot) -> Option<Pattern> {
        // Numbers have the width that the locale gives them in a range.
        for field in wanted.0.iter_mut().flatten().filter(|field| field.is_numeric() && field.slot != Slot::Year) {
            field.width = 1;
        }
        let entries = self.data.entries(format_args!("{}/dateTimeFormats/intervalFormats/", self.calendar));
        let offers = entries.keys().filter_map(|key| {
            let name = key.split_once('/')?.0;
            let offered = Skeleton::parse(name)?;
            Some((distance(&wanted, &offered)?, name, offered))
        });
        let (_, name, offered) = offers.min_by_key(|offer| offer.0)?;
        // For each slot, the letters under which CLDR may list a difference in it.
        let letters = ["G", "y", "M", "d", "d", "BahH", "hH", "m"].get(difference as usize)?;
        let mut pattern = Pattern::parse(letters.chars().find_map(|letter| entries.get(&*format!("{name}/{letter}")))?);
        for field in pattern.fields_mut() {
            let (Some(wanted), Some(offered)) = (wanted.get(field.slot), offered.get(field.slot)) else { continue };
            if field.width == offered.width && (field.slot == Slot::Month || listed_letter(*field) == offered.letter) {
                field.width = field.width.max(wanted.width);
            }
            if matches!(field.slot, Slot::Hour | Slot::Zone) {
                field.letter = wanted.letter;
            }
        }
        Some(split_at_repeat(pattern))
    }

    /// Both ends in full.
    fn both_ends(&self, skeleton: Skeleton) -> Pattern {
        let frame = look_up!(self.data, "{}/dateTimeFormats/intervalFormats/intervalFormatFallback", self.calendar);
        let start = self.pattern(skeleton);
        let end = [&[Item::Switch { to_end: true }], &*start.0, &[Item::Switch { to_end: false }]].concat();
        Pattern::join(frame.unwrap_or_default(), Pattern::literal, &[&start, &Pattern(end)])
    }

    fn date_range(&self, date: Skeleton, difference: Slot) -> Pattern {
        let added = match difference {
            Slot::Era => "G",
            Slot::Year if date.get(Slot::Month).is_none() && date.get(Slot::Day).is_some() => "yM",
            Slot::Year => "y",
            Slot::Month => "M",
            _ => "d",
        };
        let listed = self.listed_range(date, difference).or_else(|| self.listed_range(date.or(added), difference));
        listed.unwrap_or_else(|| self.both_ends(if difference == Slot::Era { date.or("G") } else { date }))
    }

    /// For two times whose largest `difference` is that. `None` if they look the same.
    pub fn range_pattern(mut self, skeleton: Skeleton, difference: Slot) -> Option<Pattern> {
        self.fixed_widths |= Slot::Hour.bit();
        let skeleton = skeleton.without_am_pm();
        let smallest = skeleton.only(!Slot::Zone.bit()).fields().next_back()?.slot;
        if difference > smallest && (difference, smallest) != (Slot::Day, Slot::Weekday) {
            return None;
        }
        let (date, time) = (skeleton.only(DATE), skeleton.only(TIME));
        if time.slots() == 0 {
            return Some(self.date_range(date, difference));
        }
        if difference <= Slot::Day {
            let added = match difference {
                Slot::Era => "GyMd",
                _ if date.slots() == 0 => "yMd",
                Slot::Year => "yMd",
                Slot::Month => "Md",
                _ => "d",
            };
            return Some(self.both_ends(skeleton.or(added)));
        }
        let times = self.listed_range(time, difference).unwrap_or_else(|| self.both_ends(time));
        if date.slots() == 0 {
            return Some(times);
        }
        let frame = look_up!(self.data, "gregorian/dateTimeFormats/medium/dateTimeFormat/pattern");
        Some(Pattern::join(frame.unwrap_or_default(), Pattern::parse, &[&times, &self.pattern(date)]))
    }
}
