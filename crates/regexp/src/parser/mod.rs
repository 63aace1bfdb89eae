//! Pattern text to [`Tree`]: groups, alternatives and quantifiers. See <https://tc39.es/ecma262/#sec-patterns>.
//!
//! Nothing recurses: open groups and open classes are kept in vectors.

mod class;
mod escape;

use crate::{
    Flags, SyntaxError,
    case::Folding,
    charset::CharSet,
    text::read_forward,
    tree::{Assertion, GroupName, Look, Node, NodeId, Repeat, Tree, UNBOUNDED},
};
use foldhash::HashMap;
use std::mem;

type Parsed<T> = Result<T, SyntaxError>;

const MAX_GROUPS: u32 = 1 << 15;
const MAX_LENGTH: usize = 1 << 21;
const MAX_NODES: usize = 1 << 20;

/// Bounds the ranges and strings that classes handle, since a few letters can stand for thousands.
const MAX_SET_WORK: usize = 1 << 23;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// Finds errors, groups and names, but reads no Unicode tables, so the tree's sets are wrong.
    Check,
    Compile,
}

/// An interrupt makes any pattern too large.
pub(crate) fn parse(source: &[u16], flags: Flags, goal: Goal, is_interrupted: &dyn Fn() -> bool) -> Parsed<Tree> {
    if source.len() > MAX_LENGTH {
        return Err(SyntaxError::TooLarge);
    }
    let (total_groups, has_names) = survey_groups(source, flags);
    let tree = Tree::new();
    let name_indices = HashMap::default();
    Parser {
        source,
        position: 0,
        flags,
        goal,
        total_groups,
        has_names,
        tree,
        name_indices,
        set_work: 0,
        is_interrupted,
    }
    .pattern()
}

/// Counts the groups and tells whether any has a name: the meaning of `\1` and `\k` depends on what follows them.
fn survey_groups(source: &[u16], flags: Flags) -> (u32, bool) {
    let at = |index: usize| source.get(index).and_then(|&unit| u8::try_from(unit).ok());
    let (mut groups, mut has_names, mut class_depth, mut index) = (0, false, 0, 0);
    while index < source.len() {
        match at(index) {
            Some(b'\\') => index += 1,
            Some(b'[') if class_depth == 0 || flags.contains(Flags::UNICODE_SETS) => class_depth += 1,
            Some(b']') if class_depth > 0 => class_depth -= 1,
            Some(b'(') if class_depth == 0 => match [1, 2, 3].map(|ahead| at(index + ahead)) {
                [Some(b'?'), Some(b'<'), third] if !matches!(third, Some(b'=' | b'!')) => {
                    groups += 1;
                    has_names = true;
                }
                [Some(b'?'), ..] => {}
                _ => groups += 1,
            },
            _ => {}
        }
        index += 1;
    }
    (groups, has_names)
}

struct Parser<'a> {
    source: &'a [u16],
    position: usize,
    /// The flags in force here, which modifiers change.
    flags: Flags,
    goal: Goal,
    total_groups: u32,
    has_names: bool,
    tree: Tree,
    name_indices: HashMap<String, usize>,
    set_work: usize,
    is_interrupted: &'a dyn Fn() -> bool,
}

#[derive(Clone, Copy)]
enum GroupKind {
    Plain,
    Capture(u32),
    Look { behind: bool, negated: bool },
}

/// A group whose `)` is still to come, or the pattern itself.
struct OpenGroup {
    kind: GroupKind,
    outer_flags: Flags,
    alternatives: Vec<NodeId>,
    terms: Vec<NodeId>,
    /// The capture groups in `alternatives`.
    earlier_groups: std::ops::Range<u32>,
}

impl Parser<'_> {
    fn pattern(mut self) -> Parsed<Tree> {
        let mut open = vec![self.open_group(GroupKind::Plain, self.flags)];
        loop {
            if self.tree.nodes.len() > MAX_NODES || (self.is_interrupted)() {
                return Err(SyntaxError::TooLarge);
            }
            let term = if self.eat(b'(') {
                let outer_flags = self.flags;
                let kind = self.group_kind(&open)?;
                open.push(self.open_group(kind, outer_flags));
                continue;
            } else if self.eat(b'|') {
                self.end_alternative(open.last_mut().expect("the pattern stays open"));
                continue;
            } else if self.at_end() || self.peek() == Some(b')') {
                let group = open.pop().expect("the pattern stays open");
                match (open.is_empty(), self.eat(b')')) {
                    (true, true) => return Err(SyntaxError::UnmatchedParenthesis),
                    (false, false) => return Err(SyntaxError::UnterminatedGroup),
                    (true, false) => return self.finish(group),
                    (false, true) => self.close_group(group)?,
                }
            } else if let Some(assertion) = self.assertion() {
                self.tree.add(Node::Assertion(assertion))
            } else {
                let atom = self.atom()?;
                self.quantified(atom)?
            };
            open.last_mut().expect("the pattern stays open").terms.push(term);
        }
    }

    fn finish(mut self, pattern: OpenGroup) -> Parsed<Tree> {
        self.tree.root = self.close_group(pattern)?;
        if self.tree.names.iter().any(|name| name.groups.is_empty()) {
            return Err(SyntaxError::UnknownGroupName);
        }
        Ok(self.tree)
    }

    fn open_group(&self, kind: GroupKind, outer_flags: Flags) -> OpenGroup {
        let earlier_groups = self.tree.group_count..self.tree.group_count;
        OpenGroup { kind, outer_flags, alternatives: Vec::new(), terms: Vec::new(), earlier_groups }
    }

    fn end_alternative(&mut self, group: &mut OpenGroup) {
        group.alternatives.push(self.tree.sequence(&mem::take(&mut group.terms)));
        group.earlier_groups.end = self.tree.group_count;
    }

    fn close_group(&mut self, mut group: OpenGroup) -> Parsed<NodeId> {
        self.end_alternative(&mut group);
        self.flags = group.outer_flags;
        let body = self.tree.choice(group.alternatives);
        let atom = match group.kind {
            GroupKind::Plain => body,
            GroupKind::Capture(index) => self.tree.add(Node::Group { index, body }),
            GroupKind::Look { behind, negated } => {
                if (behind || self.is_unicode()) && self.quantifier()?.is_some() {
                    return Err(SyntaxError::InvalidQuantifier);
                }
                self.tree.add(Node::Look(Look { body, behind, negated }))
            }
        };
        self.quantified(atom)
    }

    /// Reads what follows `(`.
    fn group_kind(&mut self, open: &[OpenGroup]) -> Parsed<GroupKind> {
        if !self.eat(b'?') {
            return self.new_capture().map(GroupKind::Capture);
        }
        let behind = self.eat(b'<');
        let negated = self.eat(b'!');
        if negated || self.eat(b'=') {
            return Ok(GroupKind::Look { behind, negated });
        }
        if !behind {
            return self.modifiers().map(|()| GroupKind::Plain);
        }
        let (name, index) = (self.group_name()?, self.new_capture()?);
        let namesakes = &mut self.tree.names[name].groups;
        // Namesakes exclude each other, so a group that excludes the last one excludes them all.
        if let Some(last) = namesakes.last() {
            let around_both = open.partition_point(|group| group.earlier_groups.start <= *last) - 1;
            if !open[around_both].earlier_groups.contains(last) {
                return Err(SyntaxError::DuplicateGroupName);
            }
        }
        namesakes.push(index);
        Ok(GroupKind::Capture(index))
    }

    fn new_capture(&mut self) -> Parsed<u32> {
        if self.tree.group_count == MAX_GROUPS {
            return Err(SyntaxError::TooManyCaptures);
        }
        self.tree.group_count += 1;
        Ok(self.tree.group_count - 1)
    }

    /// Reads `name>`, and returns the name's index.
    fn group_name(&mut self) -> Parsed<usize> {
        let names_so_far = self.tree.names.len();
        let name = self.identifier()?;
        let index = *self.name_indices.entry(name.clone()).or_insert(names_so_far);
        if index == names_so_far {
            self.tree.names.push(GroupName { name, groups: Vec::new() });
        }
        Ok(index)
    }

    /// Reads `ims-ims:` and applies it.
    fn modifiers(&mut self) -> Parsed<()> {
        let (mut seen, mut removing) = (Flags::empty(), false);
        while !self.eat(b':') {
            if self.eat(b'-') {
                if mem::replace(&mut removing, true) {
                    return Err(SyntaxError::MultipleFlagDashes);
                }
                continue;
            }
            let flag = self.eat_any(b"ims").and_then(|letter| Flags::from_letter(letter.into()));
            let flag = flag.ok_or(SyntaxError::InvalidGroup)?;
            if seen.contains(flag) {
                return Err(SyntaxError::RepeatedFlag);
            }
            seen |= flag;
            self.flags.set(flag, !removing);
        }
        if removing && seen.is_empty() { Err(SyntaxError::InvalidFlagGroup) } else { Ok(()) }
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let multiline = self.flags.contains(Flags::MULTILINE);
        let (assertion, length) = match (self.peek()?, self.peek_at(1)) {
            (b'^', _) => (if multiline { Assertion::LineStart } else { Assertion::Start }, 1),
            (b'$', _) => (if multiline { Assertion::LineEnd } else { Assertion::End }, 1),
            (b'\\', Some(letter @ (b'b' | b'B'))) => {
                (Assertion::WordBoundary { negated: letter == b'B', folding: self.folding() }, 2)
            }
            _ => return None,
        };
        self.position += length;
        Some(assertion)
    }

    fn atom(&mut self) -> Parsed<NodeId> {
        if self.eat_any(b"*+?").is_some() || self.braces().is_some() {
            Err(SyntaxError::NothingToRepeat)
        } else if self.is_unicode() && self.eat_any(b"{}]").is_some() {
            Err(SyntaxError::LoneQuantifierBrackets)
        } else if self.eat(b'.') {
            let excluded =
                if self.flags.contains(Flags::DOT_ALL) { CharSet::default() } else { CharSet::line_terminators() };
            Ok(self.tree.add(Node::Set(excluded.complement())))
        } else if self.eat(b'[') {
            let class = self.class()?;
            Ok(self.class_node(class))
        } else if self.eat(b'\\') {
            self.atom_escape()
        } else {
            let character = self.next(SyntaxError::UnterminatedGroup)?;
            Ok(self.character_node(character))
        }
    }

    fn character_node(&mut self, character: u32) -> NodeId {
        self.tree.add(Node::Set(self.folding().close(CharSet::single(character))))
    }

    fn quantified(&mut self, body: NodeId) -> Parsed<NodeId> {
        let Some((min, max)) = self.quantifier()? else { return Ok(body) };
        let greedy = !self.eat(b'?');
        Ok(self.tree.repeat(Repeat { body, min, max, greedy }))
    }

    fn quantifier(&mut self) -> Parsed<Option<(u32, u32)>> {
        Ok(Some(match self.eat_any(b"*+?") {
            Some(b'*') => (0, UNBOUNDED),
            Some(b'+') => (1, UNBOUNDED),
            Some(_) => (0, 1),
            None => match self.braces() {
                Some((min, max)) if min > max => return Err(SyntaxError::QuantifierOutOfOrder),
                // No subject is so long that larger counts would differ.
                Some((min, max)) => {
                    let limit = i32::MAX as u64;
                    (min.min(limit) as u32, if max >= limit { UNBOUNDED } else { max as u32 })
                }
                None if self.is_unicode() && self.eat(b'{') => return Err(SyntaxError::IncompleteQuantifier),
                None => return Ok(None),
            },
        }))
    }

    fn braces(&mut self) -> Option<(u64, u64)> {
        self.attempt(|parser| {
            parser.eat(b'{').then_some(())?;
            let min = parser.number(10)?;
            let max = if parser.eat(b',') { parser.number(10).unwrap_or(u64::MAX) } else { min };
            parser.eat(b'}').then_some((min, max))
        })
    }

    fn is_unicode(&self) -> bool {
        self.flags.is_unicode()
    }

    fn folding(&self) -> Folding {
        if self.goal == Goal::Check { Folding::Exact } else { Folding::of(self.flags) }
    }

    fn at_end(&self) -> bool {
        self.position == self.source.len()
    }

    /// A unit ahead, if it is Latin-1, as all syntax is.
    fn peek_at(&self, ahead: usize) -> Option<u8> {
        u8::try_from(*self.source.get(self.position + ahead)?).ok()
    }

    fn peek(&self) -> Option<u8> {
        self.peek_at(0)
    }

    fn eat_if(&mut self, is_wanted: impl FnOnce(&u8) -> bool) -> Option<u8> {
        self.peek().filter(is_wanted).inspect(|_| self.position += 1)
    }

    fn eat_any(&mut self, wanted: &[u8]) -> Option<u8> {
        self.eat_if(|unit| wanted.iter().any(|other| other == unit))
    }

    fn eat(&mut self, wanted: u8) -> bool {
        self.eat_if(|&unit| unit == wanted).is_some()
    }

    fn eat_two(&mut self, wanted: &[u8; 2]) -> bool {
        self.attempt(|parser| (parser.eat(wanted[0]) && parser.eat(wanted[1])).then_some(())).is_some()
    }

    fn next(&mut self, at_end: SyntaxError) -> Parsed<u32> {
        let character;
        (character, self.position) = read_forward(self.source, self.position, self.is_unicode()).ok_or(at_end)?;
        Ok(character)
    }

    fn digit(&mut self, radix: u32) -> Option<u32> {
        char::from(self.peek()?).to_digit(radix).inspect(|_| self.position += 1)
    }

    /// Reads one digit or more, saturating.
    fn number(&mut self, radix: u32) -> Option<u64> {
        let mut value = u64::from(self.digit(radix)?);
        while let Some(digit) = self.digit(radix) {
            value = value.saturating_mul(radix.into()).saturating_add(digit.into());
        }
        Some(value)
    }

    /// Runs `read`, and takes back what it consumed if it fails.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let result = read(self);
        if result.is_none() {
            self.position = start;
        }
        result
    }
}
