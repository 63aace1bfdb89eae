//! Interned identifiers and string values.
//!
//! Equal text has equal [`Name`]s within one parse. The predefined names have the same number in every parse, with
//! the reserved words first, so one look-up both interns a word and tells whether it is a keyword.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::lexer::Kind;
use crate::source::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name(u32);

macro_rules! predefined_names {
    (keywords { $($keyword:ident $keyword_text:literal)* } others { $($name:ident $text:literal)* }) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Other { $($name),* }
        const KEYWORDS: &[Kind] = &[$(Kind::$keyword),*];
        const PREDEFINED: &[&str] = &[$($keyword_text,)* $($text),*];
        impl Name {
            $(pub const $name: Name = Name(KEYWORDS.len() as u32 + Other::$name as u32);)*
        }
    };
}

predefined_names! {
    keywords {
        Default "default" Return "return" Throw "throw" Break "break" Case "case" Catch "catch" Class "class"
        Const "const" Continue "continue"
        Debugger "debugger" Delete "delete" Do "do" Else "else" Enum "enum" Export "export" Extends "extends"
        False "false" Finally "finally" For "for" Function "function" If "if" Import "import" In "in"
        Instanceof "instanceof" New "new" Null "null" Super "super" Switch "switch" This "this"
        True "true" Try "try" Typeof "typeof" Var "var" Void "void" While "while" With "with"
    }
    others {
        IMPLEMENTS "implements" INTERFACE "interface" PACKAGE "package" PRIVATE "private" PROTECTED "protected"
        PUBLIC "public" STATIC "static" LET "let" YIELD "yield"
        AWAIT "await" ARGUMENTS "arguments" EVAL "eval"
        // Variables that no identifier can name.
        THIS ".this" NEW_TARGET ".new.target" THIS_FUNCTION ".this_function" HOME_OBJECT ".home_object"
        DIRECT_EVAL ".direct_eval" SLOPPY_EVAL ".sloppy_eval" DYNAMIC_OBJECT ".dynamic_object" BRAND ".brand"
        STATIC_BRAND ".static_brand" INITIALIZER ".initializer" TEMPORARY ".temporary" DEFAULT_EXPORT ".default"
        EMPTY "" ASYNC "async" OF "of" GET "get" SET "set" AS "as" FROM "from" USING "using" TARGET "target"
        META "meta" CONSTRUCTOR "constructor" PRIVATE_CONSTRUCTOR "#constructor" PROTOTYPE "prototype"
        PROTO "__proto__" USE_STRICT "use strict" UNDEFINED "undefined" ANONYMOUS "anonymous" LENGTH "length"
        CALL "call" APPLY "apply" BIND "bind" NEXT "next" DONE "done" VALUE "value" ARRAY "Array"
    }
}

impl Name {
    // These are the first three keywords.
    pub const DEFAULT: Name = Name(0);
    pub const RETURN: Name = Name(1);
    pub const THROW: Name = Name(2);

    /// The variable that holds the key by which a class knows the owners of its private methods.
    pub fn brand(is_static: bool) -> Name {
        if is_static { Name::STATIC_BRAND } else { Name::BRAND }
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub(crate) fn keyword(self) -> Option<Kind> {
        KEYWORDS.get(self.index()).copied()
    }

    pub(crate) fn is_predefined(self) -> bool {
        self.index() < PREDEFINED.len()
    }

    pub(crate) fn is_strict_reserved(self) -> bool {
        (Name::IMPLEMENTS..=Name::YIELD).contains(&self)
    }

    /// Whether the rules for using this identifier depend on where it stands.
    #[inline(always)]
    pub(crate) fn is_restricted(self) -> bool {
        self <= Name::ARGUMENTS
    }

    pub(crate) fn is_eval_or_arguments(self) -> bool {
        self == Name::EVAL || self == Name::ARGUMENTS
    }
}

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    length: u32,
    hash: u32,
}

/// The text of every [`Name`] of one parse.
#[derive(Clone)]
pub struct Names {
    text: Vec<u16>,
    entries: Vec<Entry>,
    /// Open addressing, at most half full. Holds a name's number plus one, or zero.
    table: Vec<u32>,
    seed: u64,
    /// A longer text is cut short before it is copied, and the parse then fails for lack of memory.
    pub(crate) max_length: usize,
    has_cut_text: bool,
}

/// The seed is random so that no source can be made to collide, and shared so that saved hashes stay valid.
static INITIAL: LazyLock<Names> = LazyLock::new(|| {
    let seed = RandomState::new().hash_one(0);
    let (text, entries, table) = (Vec::new(), Vec::new(), vec![0; 512]);
    let mut names = Names { text, entries, table, seed, max_length: usize::MAX, has_cut_text: false };
    for text in PREDEFINED {
        names.intern(text.as_bytes());
    }
    names
});

#[inline(always)]
pub(crate) fn hash_step(hash: u64, unit: u16) -> u64 {
    (hash.rotate_left(23) ^ u64::from(unit)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Names {
    pub(crate) fn new() -> Self {
        INITIAL.clone()
    }

    pub fn text(&self, name: Name) -> &[u16] {
        let entry = self.entries[name.index()];
        &self.text[entry.start as usize..][..entry.length as usize]
    }

    /// The text for a message, with lone surrogates replaced.
    pub fn display(&self, name: Name) -> String {
        String::from_utf16_lossy(self.text(name))
    }

    /// What [`Names::hash`] gives for a name with this text.
    pub(crate) fn hash_of(text: &[u16]) -> u32 {
        (text.iter().fold(INITIAL.seed, |hash, &unit| hash_step(hash, unit)) >> 32) as u32
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.text) + size_of_val(&*self.entries) + size_of_val(&*self.table)
    }

    pub(crate) fn has_cut_text(&self) -> bool {
        self.has_cut_text
    }

    /// `units`, or just one of them if they are too many to copy.
    pub(crate) fn fitting<'u, U>(&mut self, units: &'u [U]) -> &'u [U] {
        if units.len() <= self.max_length {
            return units;
        }
        self.has_cut_text = true;
        &units[..1]
    }

    pub(crate) fn hash(&self, name: Name) -> u32 {
        self.entries[name.index()].hash
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn intern<U: Unit>(&mut self, units: &[U]) -> Name {
        self.intern_hashed(units, units.iter().fold(self.seed, |hash, unit| hash_step(hash, unit.widen())))
    }

    /// `hash` is the result of [`hash_step`] over `units`, starting from the seed.
    #[inline(always)]
    pub(crate) fn intern_hashed<U: Unit>(&mut self, units: &[U], hash: u64) -> Name {
        let hash = (hash >> 32) as u32;
        let mask = self.table.len() - 1;
        let mut slot = hash as usize & mask;
        while let Some(number) = self.table[slot].checked_sub(1) {
            if self.entries[number as usize].hash == hash {
                let text = self.text(Name(number));
                if text.len() == units.len() && text.iter().zip(units).all(|(known, unit)| *known == unit.widen()) {
                    return Name(number);
                }
            }
            slot = (slot + 1) & mask;
        }
        self.insert(units, hash, slot)
    }

    #[inline(never)]
    fn insert<U: Unit>(&mut self, units: &[U], hash: u32, slot: usize) -> Name {
        let (name, units) = (Name(self.entries.len() as u32), self.fitting(units));
        self.entries.push(Entry { start: self.text.len() as u32, length: units.len() as u32, hash });
        self.text.extend(units.iter().map(|unit| unit.widen()));
        self.table[slot] = name.0 + 1;
        if self.entries.len() * 2 > self.table.len() {
            self.table = vec![0; self.table.len() * 4];
            let mask = self.table.len() - 1;
            for (entry, number) in self.entries.iter().zip(1..) {
                let mut slot = entry.hash as usize & mask;
                while self.table[slot] != 0 {
                    slot = (slot + 1) & mask;
                }
                self.table[slot] = number;
            }
        }
        name
    }
}
