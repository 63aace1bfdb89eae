//! Character classes, with the `v` flag's nesting, strings and set operations.
//!
//! Every operand is closed under case before it is combined, so results are closed too.

use super::{MAX_SET_WORK, Parsed, Parser};
use crate::{
    Flags, SyntaxError,
    charset::{CharRange, CharSet},
    tree::{Node, NodeId, Tree},
};
use std::{cmp::Reverse, collections::BTreeSet, mem};

#[derive(Default)]
pub(super) struct Class {
    pub characters: CharSet,
    /// The members whose length is not one, in canonical case.
    pub strings: BTreeSet<Vec<u32>>,
    /// What the grammar can tell without knowing the members.
    pub may_hold_strings: bool,
}

impl From<CharSet> for Class {
    fn from(characters: CharSet) -> Self {
        Class { characters, ..Class::default() }
    }
}

enum Operand {
    Character(u32),
    Range(CharRange),
    Class(Class),
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Union,
    Intersection,
    Difference,
}

/// A class whose `]` is still to come.
struct OpenClass {
    negated: bool,
    operator: Operator,
    operands: Vec<Operand>,
}

impl Parser<'_> {
    /// Reads what follows `[`.
    pub(super) fn class(&mut self) -> Parsed<Class> {
        let mut class = self.open_class();
        if !self.flags.contains(Flags::UNICODE_SETS) {
            while !self.eat(b']') {
                self.plain_member(&mut class.operands)?;
            }
            return self.close_class(class);
        }
        let mut outer = Vec::new();
        loop {
            if self.eat(b']') {
                let closed = self.close_class(class)?;
                let Some(parent) = outer.pop() else { return Ok(closed) };
                class = parent;
                class.operands.push(Operand::Class(closed));
            } else {
                self.set_operator(&mut class)?;
                if self.eat(b'[') {
                    outer.push(mem::replace(&mut class, self.open_class()));
                } else {
                    class.operands.push(self.set_member(class.operator)?);
                }
            }
        }
    }

    fn open_class(&mut self) -> OpenClass {
        OpenClass { negated: self.eat(b'^'), operator: Operator::Union, operands: Vec::new() }
    }

    fn plain_member(&mut self, operands: &mut Vec<Operand>) -> Parsed<()> {
        let first = self.plain_atom()?;
        if self.peek_at(1) == Some(b']') || !self.eat(b'-') {
            operands.push(first);
            return Ok(());
        }
        match (first, self.plain_atom()?) {
            (Operand::Character(first), Operand::Character(last)) => operands.push(range(first, last)?),
            _ if self.is_unicode() => return Err(SyntaxError::InvalidClass),
            (first, last) => operands.extend([first, Operand::Character(b'-'.into()), last]),
        }
        Ok(())
    }

    fn plain_atom(&mut self) -> Parsed<Operand> {
        if !self.eat(b'\\') {
            return self.next(SyntaxError::UnterminatedClass).map(Operand::Character);
        }
        match self.class_escape(SyntaxError::InvalidClassProperty)? {
            Some(class) => Ok(Operand::Class(class)),
            None => self.character_escape(true).map(Operand::Character),
        }
    }

    /// Reads what stands before an operand. The first operator settles the kind of the class.
    fn set_operator(&mut self, class: &mut OpenClass) -> Parsed<()> {
        if self.at_end() {
            return Err(SyntaxError::UnterminatedClass);
        }
        let operator = if self.eat_two(b"--") {
            Operator::Difference
        } else if self.eat_two(b"&&") {
            Operator::Intersection
        } else {
            Operator::Union
        };
        if let [Operand::Character(_) | Operand::Class(_)] = *class.operands {
            class.operator = operator;
        }
        if operator != class.operator {
            Err(SyntaxError::InvalidSetOperation)
        } else if operator == Operator::Intersection && self.eat(b'&') {
            Err(SyntaxError::InvalidClassCharacter)
        } else {
            Ok(())
        }
    }

    fn set_member(&mut self, operator: Operator) -> Parsed<Operand> {
        let first = self.set_atom()?;
        if operator != Operator::Union || self.peek_at(1) == Some(b'-') || !self.eat(b'-') {
            return Ok(first);
        }
        match (first, self.set_atom()?) {
            (Operand::Character(first), Operand::Character(last)) => range(first, last),
            _ => Err(SyntaxError::InvalidClass),
        }
    }

    fn set_atom(&mut self) -> Parsed<Operand> {
        if self.eat_two(b"\\q") {
            return self.string_alternatives().map(Operand::Class);
        }
        if self.eat(b'\\') {
            if let Some(class) = self.class_escape(SyntaxError::InvalidClassProperty)? {
                return Ok(Operand::Class(class));
            }
            self.position -= 1;
        }
        self.set_character().map(Operand::Character)
    }

    fn set_character(&mut self) -> Parsed<u32> {
        if self.eat(b'\\') {
            return self.eat_any(b"&!#%,:;<=>@`~").map_or_else(|| self.character_escape(true), |unit| Ok(unit.into()));
        }
        if self.eat_any(b"()[]{}/-|").is_some() {
            return Err(SyntaxError::InvalidClassCharacter);
        }
        if self.peek() == self.peek_at(1) && self.eat_any(b"&!#$%*+,.:;<=>?@^`~").is_some() {
            return Err(SyntaxError::InvalidSetOperation);
        }
        self.next(SyntaxError::UnterminatedClass)
    }

    /// Reads what follows `\q`.
    fn string_alternatives(&mut self) -> Parsed<Class> {
        if !self.eat(b'{') {
            return Err(SyntaxError::InvalidEscape);
        }
        let (mut singles, mut strings, mut string) = (Vec::new(), BTreeSet::new(), Vec::new());
        loop {
            let Some(delimiter) = self.eat_any(b"|}") else {
                string.push(self.folding().canonicalize(self.set_character()?));
                continue;
            };
            match mem::take(&mut string) {
                single if single.len() == 1 => singles.push((single[0], single[0])),
                other => _ = strings.insert(other),
            }
            self.charge_for(&Class::default())?;
            if delimiter == b'}' {
                let characters = self.folding().close(singles.into_iter().collect());
                return Ok(Class { characters, may_hold_strings: !strings.is_empty(), strings });
            }
        }
    }

    fn close_class(&mut self, open: OpenClass) -> Parsed<Class> {
        let mut operands = open.operands.into_iter();
        let mut class = match open.operator {
            Operator::Union => self.unite(operands.by_ref()),
            _ => self.unite(operands.by_ref().take(1)),
        };
        self.charge_for(&class)?;
        for operand in operands {
            let (other, intersects) = (self.unite([operand].into_iter()), open.operator == Operator::Intersection);
            class.characters = class.characters.minus(&other.characters.complement_if(intersects));
            class.strings.retain(|string| other.strings.contains(string) == intersects);
            class.may_hold_strings &= other.may_hold_strings || !intersects;
            self.charge_for(&class)?;
        }
        if open.negated && class.may_hold_strings {
            return Err(SyntaxError::NegatedStrings);
        }
        class.characters = class.characters.complement_if(open.negated);
        Ok(class)
    }

    fn unite(&self, operands: impl Iterator<Item = Operand>) -> Class {
        let (mut union, mut written, mut closed) = (Class::default(), Vec::new(), Vec::new());
        for operand in operands {
            match operand {
                Operand::Character(character) => written.push((character, character)),
                Operand::Range(range) => written.push(range),
                Operand::Class(class) => {
                    closed.extend(class.characters.ranges());
                    union.strings.extend(class.strings);
                    union.may_hold_strings |= class.may_hold_strings;
                }
            }
        }
        closed.extend(self.folding().close(written.into_iter().collect()).ranges());
        Class { characters: closed.into_iter().collect(), ..union }
    }

    pub(super) fn charge_for(&mut self, class: &Class) -> Parsed<()> {
        self.set_work += class.characters.ranges().len() + class.strings.iter().map(Vec::len).sum::<usize>();
        if self.set_work > MAX_SET_WORK || (self.is_interrupted)() { Err(SyntaxError::TooLarge) } else { Ok(()) }
    }

    /// The longest members are tried first.
    pub(super) fn class_node(&mut self, mut class: Class) -> NodeId {
        let has_empty = class.strings.remove([].as_slice());
        let mut strings = Vec::from_iter(class.strings);
        strings.sort_by_key(|string| Reverse(string.len()));
        let mut alternatives = Vec::new();
        for string in strings {
            let terms: Vec<_> = string.into_iter().map(|character| self.character_node(character)).collect();
            alternatives.push(self.tree.sequence(&terms));
        }
        alternatives.push(self.tree.add(Node::Set(class.characters)));
        alternatives.extend(has_empty.then_some(Tree::EMPTY));
        self.tree.choice(alternatives)
    }
}

fn range(first: u32, last: u32) -> Parsed<Operand> {
    if first <= last { Ok(Operand::Range((first, last))) } else { Err(SyntaxError::RangeOutOfOrder) }
}
