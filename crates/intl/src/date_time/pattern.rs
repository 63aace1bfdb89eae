//! Patterns, which say how a date is written, and skeletons, which only say what is shown:
//! <https://unicode.org/reports/tr35/tr35-dates.html#Date_Format_Patterns>

use crate::data::placeholders;

/// What a field is about, from the largest.
#[derive(Clone, Copy, PartialEq, PartialOrd, Debug)]
pub(super) enum Slot {
    Era,
    Year,
    Month,
    Weekday,
    Day,
    DayPeriod,
    Hour,
    Minute,
    Second,
    Fraction,
    Zone,
}

/// A set of slots, a bit for each.
pub(super) type Slots = u16;

impl Slot {
    pub const fn bit(self) -> Slots {
        1 << self as u16
    }

    /// This slot, `last` and those between.
    pub const fn through(self, last: Slot) -> Slots {
        2 * last.bit() - self.bit()
    }
}

pub(super) const DATE: Slots = Slot::Era.through(Slot::Day);
pub(super) const TIME: Slots = Slot::DayPeriod.through(Slot::Zone);

/// A run of one letter, such as `MMM`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct Field {
    pub slot: Slot,
    pub letter: u8,
    pub width: u8,
}

impl Field {
    /// `None` for what ECMA-402 cannot ask for, such as a quarter.
    pub fn new(letter: u8, width: u8) -> Option<Field> {
        let slot = match letter {
            b'G' => Slot::Era,
            b'y' | b'Y' | b'u' | b'r' | b'U' => Slot::Year,
            b'M' | b'L' => Slot::Month,
            b'E' | b'c' | b'e' => Slot::Weekday,
            b'd' => Slot::Day,
            b'a' | b'b' | b'B' => Slot::DayPeriod,
            b'h' | b'H' | b'K' | b'k' => Slot::Hour,
            b'm' => Slot::Minute,
            b's' => Slot::Second,
            b'S' => Slot::Fraction,
            b'z' | b'v' | b'O' => Slot::Zone,
            _ => return None,
        };
        Some(Field { slot, letter, width })
    }

    pub fn is_numeric(self) -> bool {
        match self.slot {
            Slot::Era | Slot::Weekday | Slot::DayPeriod | Slot::Zone => false,
            Slot::Month => self.width < 3,
            _ => self.letter != b'U',
        }
    }

    pub fn is_of_twelve_hours(self) -> bool {
        matches!(self.letter, b'h' | b'K')
    }
}

#[derive(Clone, PartialEq, Debug)]
pub(super) enum Item {
    Literal(String),
    Field(Field),
    /// In a range's pattern: the fields that follow are of the end, or of the start.
    Switch {
        to_end: bool,
    },
}

#[derive(Clone, Default, PartialEq, Debug)]
pub(super) struct Pattern(pub Vec<Item>);

impl Pattern {
    pub fn parse(text: &str) -> Pattern {
        let (mut pattern, mut characters, mut is_quoted) = (Pattern::default(), text.chars().peekable(), false);
        while let Some(character) = characters.next() {
            if character == '\'' && characters.next_if_eq(&'\'').is_none() {
                is_quoted = !is_quoted;
            } else if character.is_ascii_alphabetic() && !is_quoted {
                let width = 1 + std::iter::from_fn(|| characters.next_if_eq(&character)).count();
                pattern.0.extend(Field::new(character as u8, width as u8).map(Item::Field));
            } else if let Some(Item::Literal(literal)) = pattern.0.last_mut() {
                literal.push(character);
            } else {
                pattern.0.push(Item::Literal(character.into()));
            }
        }
        pattern
    }

    pub fn literal(text: &str) -> Pattern {
        Pattern(vec![Item::Literal(text.into())])
    }

    /// Fills the placeholders of `frame`, whose other text `read` turns into a pattern.
    pub fn join(frame: &str, read: fn(&str) -> Pattern, pieces: &[&Pattern]) -> Pattern {
        let items = placeholders(frame).flat_map(|(text, index)| {
            let piece = index.and_then(|index| pieces.get(index)).into_iter().flat_map(|piece| piece.0.clone());
            read(text).0.into_iter().chain(piece)
        });
        Pattern(items.collect())
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.0.iter().filter_map(|item| if let Item::Field(field) = item { Some(*field) } else { None })
    }

    pub fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        self.0.iter_mut().filter_map(|item| if let Item::Field(field) = item { Some(field) } else { None })
    }

    pub fn skeleton(&self) -> Skeleton {
        self.fields().fold(Skeleton::default(), Skeleton::with)
    }

    pub fn with_hour_letter(mut self, letter: u8) -> Pattern {
        self.fields_mut().filter(|field| field.slot == Slot::Hour).for_each(|field| field.letter = letter);
        self
    }
}

#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub(super) struct Skeleton(pub [Option<Field>; Slot::Zone as usize + 1]);

impl Skeleton {
    /// `None` if it has a letter that is of no use.
    pub fn parse(text: &str) -> Option<Skeleton> {
        let mut runs = text.as_bytes().chunk_by(u8::eq);
        runs.try_fold(Skeleton::default(), |skeleton, run| Some(skeleton.with(Field::new(run[0], run.len() as u8)?)))
    }

    pub fn get(&self, slot: Slot) -> Option<Field> {
        self.0[slot as usize]
    }

    pub fn with(mut self, field: Field) -> Skeleton {
        self.0[field.slot as usize] = Some(field);
        self
    }

    /// Adds those of the fields in `text` whose slots are empty.
    pub fn or(self, text: &str) -> Skeleton {
        self.fields().fold(Skeleton::parse(text).unwrap_or_default(), Skeleton::with)
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = Field> + use<> {
        self.0.into_iter().flatten()
    }

    pub fn slots(&self) -> Slots {
        self.fields().map(|field| field.slot.bit()).sum()
    }

    pub fn only(self, slots: Slots) -> Skeleton {
        Skeleton(self.0.map(|field| field.filter(|field| slots & field.slot.bit() != 0)))
    }

    /// Without `a`, which goes with the hour.
    pub fn without_am_pm(self) -> Skeleton {
        Skeleton(self.0.map(|field| field.filter(|field| field.letter != b'a')))
    }
}
