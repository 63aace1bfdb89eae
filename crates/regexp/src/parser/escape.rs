//! What follows a backslash, and group names.

use super::{Goal, Parsed, Parser, class::Class};
use crate::{
    Flags, SyntaxError,
    charset::CharSet,
    property::Property,
    text::{LAST_CODE_POINT, join_pair, read_forward},
    tree::{Node, NodeId, Reference},
};
use icu_properties::{
    CodePointSetData,
    props::{IdContinue, IdStart},
};

impl Parser<'_> {
    pub(super) fn atom_escape(&mut self) -> Parsed<NodeId> {
        if let Some(target) = self.reference()? {
            return Ok(self.tree.add(Node::BackReference { target, folding: self.folding() }));
        }
        if let Some(class) = self.class_escape(SyntaxError::InvalidProperty)? {
            return Ok(self.class_node(class));
        }
        let character = self.character_escape(false)?;
        Ok(self.character_node(character))
    }

    fn reference(&mut self) -> Parsed<Option<Reference>> {
        if matches!(self.peek(), Some(b'1'..=b'9')) {
            let group = self.attempt(|parser| parser.number(10).filter(|&group| group <= parser.total_groups.into()));
            if group.is_none() && self.is_unicode() {
                return Err(SyntaxError::InvalidEscape);
            }
            return Ok(group.map(|group| Reference::Group(group as u32)));
        }
        if !((self.has_names || self.is_unicode()) && self.eat(b'k')) {
            return Ok(None);
        }
        if !self.eat(b'<') {
            return Err(SyntaxError::InvalidNamedReference);
        }
        Ok(Some(Reference::Name(self.group_name()?)))
    }

    /// Reads an escape that stands for a set, if one is next.
    pub(super) fn class_escape(&mut self, bad_property: SyntaxError) -> Parsed<Option<Class>> {
        let letters: &[u8] = if self.is_unicode() { b"dDsSwWpP" } else { b"dDsSwW" };
        let Some(letter) = self.eat_any(letters) else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        let set = match letter.to_ascii_lowercase() {
            b'd' => CharSet::digits(),
            b's' => CharSet::white_space(),
            b'w' => self.folding().close(CharSet::word()),
            _ => {
                let allows_strings = !negated && self.flags.contains(Flags::UNICODE_SETS);
                let property = self.property().filter(|property| allows_strings || !property.has_strings());
                return self.property_class(property.ok_or(bad_property)?, negated).map(Some);
            }
        };
        Ok(Some(set.complement_if(negated).into()))
    }

    fn property(&mut self) -> Option<Property> {
        self.eat(b'{').then_some(())?;
        let mut name = String::new();
        while !self.eat(b'}') {
            name.push(self.eat_if(u8::is_ascii_graphic)?.into());
        }
        Property::named(&name)
    }

    fn property_class(&mut self, property: Property, negated: bool) -> Parsed<Class> {
        let mut class = Class { may_hold_strings: property.has_strings(), ..Class::default() };
        if self.goal == Goal::Compile {
            let (set, folding) = (property.characters(), self.folding());
            class.characters = if self.flags.contains(Flags::UNICODE_SETS) {
                folding.close(set).complement_if(negated)
            } else {
                folding.close(set.complement_if(negated))
            };
            for string in property.strings() {
                class.strings.insert(string.into_iter().map(|character| folding.canonicalize(character)).collect());
            }
            self.charge_for(&class)?;
        }
        Ok(class)
    }

    /// Reads an escape that stands for one character.
    pub(super) fn character_escape(&mut self, in_class: bool) -> Parsed<u32> {
        let (start, strict) = (self.position, self.is_unicode());
        let character = self.next(SyntaxError::EscapeAtEnd)?;
        let unless_strict = |error| if strict { Err(error) } else { Ok(character) };
        match u8::try_from(character).unwrap_or(u8::MAX) {
            b'b' => Ok(0x08),
            b't' => Ok(0x09),
            b'n' => Ok(0x0A),
            b'v' => Ok(0x0B),
            b'f' => Ok(0x0C),
            b'r' => Ok(0x0D),
            b'c' => {
                let is_loose = |&unit: &u8| in_class && !strict && (unit.is_ascii_digit() || unit == b'_');
                match self.eat_if(|unit| unit.is_ascii_alphabetic() || is_loose(unit)) {
                    Some(letter) => Ok(u32::from(letter % 32)),
                    None if strict => Err(SyntaxError::InvalidUnicodeEscape),
                    None => {
                        self.position = start;
                        Ok(b'\\'.into())
                    }
                }
            }
            b'0' if !self.peek().is_some_and(|next| next.is_ascii_digit()) => Ok(0),
            b'0'..=b'7' if strict => Err(SyntaxError::InvalidDecimalEscape),
            first @ b'0'..=b'7' => {
                let more_digits = if first <= b'3' { 2 } else { 1 };
                let digits = (0..more_digits).map_while(|_| self.digit(8));
                Ok(digits.fold(u32::from(first - b'0'), |value, digit| value * 8 + digit))
            }
            b'x' => self.hex_digits(2).map_or(unless_strict(SyntaxError::InvalidEscape), Ok),
            b'u' => self.unicode_escape(strict).map_or(unless_strict(SyntaxError::InvalidUnicodeEscape), Ok),
            b'k' if self.has_names => Err(SyntaxError::InvalidEscape),
            b'-' if in_class => Ok(character),
            other if b"^$\\.*+?()[]{}|/".contains(&other) => Ok(character),
            _ => unless_strict(SyntaxError::InvalidEscape),
        }
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        self.attempt(|parser| (0..count).try_fold(0, |value, _| Some(value * 16 + parser.digit(16)?)))
    }

    /// Reads what follows `\u`.
    fn unicode_escape(&mut self, unicode: bool) -> Option<u32> {
        if unicode && self.eat(b'{') {
            let value = self.number(16).filter(|&value| value <= LAST_CODE_POINT.into())?;
            return self.eat(b'}').then_some(value as u32);
        }
        let unit = self.hex_digits(4)?;
        let pair = self.attempt(|parser| {
            (unicode && parser.eat_two(b"\\u")).then_some(())?;
            join_pair(unit, parser.hex_digits(4)?)
        });
        pair.or(Some(unit))
    }

    /// Reads `name>`. Names are made of code points whatever the flags.
    pub(super) fn identifier(&mut self) -> Parsed<String> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(b'>') {
            let code = if self.eat_two(b"\\u") {
                self.unicode_escape(true).ok_or(SyntaxError::InvalidUnicodeEscape)?
            } else {
                let (code, after) = read_forward(self.source, self.position, true).unwrap_or((0, self.position));
                self.position = after;
                code
            };
            let is_allowed = |&character: &char| match character {
                '$' | '_' => true,
                _ if name.is_empty() => CodePointSetData::new::<IdStart>().contains(character),
                _ => CodePointSetData::new::<IdContinue>().contains(character),
            };
            name.push(char::from_u32(code).filter(is_allowed).ok_or(SyntaxError::InvalidGroupName)?);
        }
        Ok(name)
    }
}
