//! What a locale calls a time zone: <https://unicode.org/reports/tr35/tr35-dates.html#Using_Time_Zone_Names>

use std::cell::{OnceCell, RefCell};

use cutaway_builtins::library::{MS_PER_MINUTE, Zone};

use super::pattern::{Field, Item, Pattern, Slot};
use crate::data::{Data, ROOT, Text, cells, look_up, substitute};
use crate::locale::{self, Resolved};
use crate::number::Numerals;

const HALF_A_YEAR: i64 = 184 * 24 * 60 * MS_PER_MINUTE;

/// CLDR keeps a zone's first name, such as `Asia/Calcutta`.
fn cldr_name(zone: &str) -> &str {
    look_up!(ROOT, "zoneInfo/id/{zone}").unwrap_or(if zone == "+00:00" { "Etc/GMT" } else { zone })
}

pub(crate) fn zone_region(zone: &str) -> Option<Text> {
    look_up!(ROOT, "zoneInfo/region/{}", cldr_name(zone))
}

/// A time in which a zone shares its names with others, as `Europe_Central`.
struct Membership {
    metazone: Text,
    minutes: std::ops::Range<i64>,
    /// In minutes, where the database's own idea of summer time is not what people mean.
    summer_offset: Option<i64>,
}

/// All that a name depends on.
#[derive(Clone, Copy, PartialEq)]
struct Occasion {
    field: Field,
    offset: i64,
    metazone: Option<Text>,
    is_summer: bool,
    /// Whether the offset stays the same all year. Only generic names ask.
    is_steady: bool,
}

pub(super) struct NamedZone {
    pub rules: Zone,
    pub identifier: String,
    memberships: OnceCell<Vec<Membership>>,
    latest: RefCell<Option<(Occasion, String)>>,
}

impl NamedZone {
    pub fn new(zone: temporal_rs::TimeZone) -> Option<NamedZone> {
        let identifier = zone.identifier_with_provider(&cutaway_temporal::zones::Zones).ok()?;
        let rules = cutaway_temporal::zones::rules(zone)?;
        Some(NamedZone { rules, identifier, memberships: OnceCell::new(), latest: RefCell::default() })
    }

    fn occasion(&self, field: Field, time: i64) -> Occasion {
        let memberships = self.memberships.get_or_init(|| {
            let rows = look_up!(ROOT, "zoneInfo/periods/{}", cldr_name(&self.identifier)).unwrap_or_default();
            let membership = |[metazone, from, to, summer]: [Text; 4]| Membership {
                metazone,
                minutes: from.parse().unwrap_or(0)..to.parse().unwrap_or(i64::MAX),
                summer_offset: summer.parse().ok(),
            };
            rows.split_whitespace().map(cells).map(membership).collect()
        });
        let membership =
            memberships.iter().find(|membership| membership.minutes.contains(&time.div_euclid(MS_PER_MINUTE)));
        let offset = self.rules.offset_at(time);
        let is_summer_at = |time| match membership.and_then(|membership| membership.summer_offset) {
            Some(summer) => self.rules.offset_at(time) == summer * MS_PER_MINUTE,
            None => self.rules.is_summer_time(time),
        };
        let is_steady =
            field.letter == b'v' && (-2..=2).all(|quarters| !is_summer_at(time + quarters * HALF_A_YEAR / 2));
        Occasion {
            field,
            offset,
            metazone: membership.map(|own| own.metazone),
            is_summer: is_summer_at(time),
            is_steady,
        }
    }

    pub fn write_name(&self, field: Field, time: i64, locale: &Resolved, numerals: Numerals, text: &mut String) {
        let (occasion, mut latest) = (self.occasion(field, time), self.latest.borrow_mut());
        latest.take_if(|latest| latest.0 != occasion);
        let name = || {
            let name = match field.letter {
                b'z' => self.specific_name(&locale.data, occasion).map(String::from),
                b'v' => self.generic_name(locale, occasion, time).or_else(|| self.location_name(&locale.data)),
                _ => None,
            };
            (occasion, name.unwrap_or_else(|| offset_name(&locale.data, numerals, occasion)))
        };
        text.push_str(&latest.get_or_insert_with(name).1);
    }

    /// Such as "Central European Summer Time".
    pub fn long_name(&self, data: &Data, time: i64) -> Option<Text> {
        self.specific_name(data, self.occasion(Field::new(b'z', 4)?, time))
    }

    fn listed_name(&self, data: &Data, occasion: Occasion, kind: &str) -> Option<Text> {
        let length = if occasion.field.width < 4 { "short" } else { "long" };
        let of = |owner: &str| look_up!(data, "zones/{owner}/{length}/{kind}");
        of(cldr_name(&self.identifier)).or_else(|| of(occasion.metazone?))
    }

    fn specific_name(&self, data: &Data, occasion: Occasion) -> Option<Text> {
        self.listed_name(data, occasion, if occasion.is_summer { "daylight" } else { "standard" })
    }

    fn generic_name(&self, locale: &Resolved, occasion: Occasion, time: i64) -> Option<String> {
        let (data, metazone, zone) = (&locale.data, occasion.metazone?, cldr_name(&self.identifier));
        let generic = self.listed_name(data, occasion, "generic");
        if let Some(standard) =
            self.specific_name(data, occasion).filter(|&name| occasion.is_steady && Some(name) != generic)
        {
            return Some(standard.into());
        }
        let typical = |region: &str| {
            look_up!(ROOT, "zoneInfo/typical/{metazone}/{region}")
                .or_else(|| look_up!(ROOT, "zoneInfo/typical/{metazone}/001"))
        };
        let model = typical(&locale::region(locale.id())).and_then(Zone::named);
        if model.is_none_or(|model| model.offset_at(time) == occasion.offset) {
            return generic.map(String::from);
        }
        let country = zone_region(zone).filter(|&region| typical(region) == Some(zone));
        Some(substitute(data.get("zones/fallbackFormat")?, &[&self.place(data, country), generic?]))
    }

    /// The name of `country`, or else of the zone's city.
    fn place(&self, data: &Data, country: Option<Text>) -> String {
        let zone = cldr_name(&self.identifier);
        let listed = match country {
            Some(code) => look_up!(data, "names/territories/{code}").or(country),
            None => look_up!(data, "zones/{zone}/exemplarCity"),
        };
        listed.map_or_else(|| zone.rsplit('/').next().unwrap_or(zone).replace('_', " "), String::from)
    }

    fn location_name(&self, data: &Data) -> Option<String> {
        let (zone, region) = (cldr_name(&self.identifier), zone_region(&self.identifier)?);
        let stands_for_region = look_up!(ROOT, "zoneInfo/primary/{region}") == Some(zone)
            || ROOT.entries("zoneInfo/region/").values().filter(|&&other| other == region).count() == 1;
        Some(substitute(data.get("zones/regionFormat")?, &[&self.place(data, stands_for_region.then_some(region))]))
    }
}

/// Such as "GMT+2" or "GMT+02:00".
fn offset_name(data: &Data, numerals: Numerals, Occasion { field, offset, .. }: Occasion) -> String {
    let (seconds, is_long) = ((offset.unsigned_abs() / 1000) as u32, field.width == 4);
    let formats = data.get("zones/hourFormat").unwrap_or_default();
    let pattern = Pattern::parse(formats.split(';').nth(usize::from(offset < 0)).unwrap_or_default());
    let (mut text, mut separator) = (String::new(), "");
    for item in &pattern.0 {
        match item {
            Item::Literal(literal) => {
                separator = literal;
                text.push_str(literal);
            }
            Item::Field(Field { slot: Slot::Hour, .. }) => {
                numerals.push_integer(seconds / 3600, if is_long { 2 } else { 1 }, &mut text);
                if !is_long && seconds % 3600 == 0 {
                    break;
                }
                separator = "";
            }
            _ => {
                numerals.push_integer(seconds / 60 % 60, 2, &mut text);
                if seconds % 60 != 0 {
                    text.push_str(separator);
                    numerals.push_integer(seconds % 60, 2, &mut text);
                }
            }
        }
    }
    substitute(data.get("zones/gmtFormat").unwrap_or_default(), &[&text])
}
