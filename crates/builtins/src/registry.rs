//! Every function that a macro of `cutaway_macros` declares.
//!
//! The linker gathers the entries in any order, and the loader writes each address in them at every start. So an entry
//! is small, and what only the making of a realm needs is behind a function.

use std::sync::LazyLock;

use cutaway_bytecode::Runtime;
use cutaway_layout::{Intrinsic, Name, RealmSlot};
use cutaway_vm::NativeFn;

/// The names that the attributes' expansions use.
pub(crate) mod vocabulary {
    pub(crate) use cutaway_bytecode::Runtime;
    pub(crate) use cutaway_layout::{Intrinsic, RealmSlot, names};

    pub(crate) use super::{
        Body, Builtin, Construction, Declaration, Holder, Part, Place, PropertyName, hash, position,
    };
}

#[linkme::distributed_slice]
pub(crate) static DECLARATIONS: [Declaration];

pub(crate) enum Declaration {
    /// With the hash of its heading, which every build agrees on.
    Builtin(u32, fn() -> Builtin, Body),
    Runtime(Runtime, NativeFn),
    /// Called as `%Name(…)`.
    Native(&'static str, NativeFn),
}

#[derive(Clone, Copy)]
pub(crate) enum Body {
    Rust(NativeFn),
    JavaScript(&'static str),
}

pub(crate) struct Builtin {
    /// See [`position`].
    pub position: u64,
    pub name: &'static str,
    pub length: u8,
    pub place: Option<Place>,
    pub slot: Option<RealmSlot>,
    pub intrinsic: Intrinsic,
    pub construction: Construction,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Construction {
    None,
    WithoutPrototype,
    WithPrototype(RealmSlot),
}

/// The property that has a function.
pub(crate) struct Place {
    pub holder: Holder,
    pub key: PropertyName,
    pub part: Part,
}

/// The object at the end of a path of properties, which starts at a slot or else at the global object.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Holder {
    pub root: Option<RealmSlot>,
    /// Each is followed by a dot.
    pub steps: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) enum PropertyName {
    Text(&'static str),
    Symbol(Name),
}

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Value,
    Getter,
    Setter,
}

pub(crate) const fn hash(text: &str) -> u32 {
    let (mut hash, mut index) = (0u32, 0);
    while index < text.len() {
        hash = hash.wrapping_mul(31).wrapping_add(text.as_bytes()[index] as u32);
        index += 1;
    }
    hash
}

/// A sort key that keeps each file's declarations together and in order.
pub(crate) const fn position(module: &str, line: u32, rank: usize) -> u64 {
    (hash(module) as u64) << 32 | (line as u64) << 16 | rank as u64
}

impl Builtin {
    /// Constructors come first, since the paths of other functions lead through them.
    fn stage(&self) -> usize {
        match &self.place {
            None => 0,
            Some(place) if self.construction != Construction::None => place.holder.steps.matches('.').count(),
            Some(_) => usize::MAX,
        }
    }
}

/// The built-in functions by their place in the source, so that the order of properties is the same in every build.
pub(crate) fn builtins() -> &'static [(Builtin, Body)] {
    static SORTED: LazyLock<Vec<(Builtin, Body)>> = LazyLock::new(|| {
        let mut all: Vec<_> = by_heading().map(|(describe, body)| (describe(), body)).collect();
        // The functions that one macro call declares share a position.
        all.sort_by_cached_key(|(builtin, _)| (builtin.stage(), builtin.position, builtin.name));
        all
    });
    &SORTED
}

/// The built-in functions in an order that every build agrees on, and that is quick to find.
pub(crate) fn by_heading() -> impl Iterator<Item = (fn() -> Builtin, Body)> {
    // Each key is a heading's hash above the index of its declaration.
    let mut keys = Vec::with_capacity(DECLARATIONS.len());
    for (index, declaration) in (0..).zip(DECLARATIONS) {
        if let Declaration::Builtin(heading, ..) = *declaration {
            keys.push(u64::from(heading) << 32 | index);
        }
    }
    keys.sort_unstable();
    debug_assert!(keys.is_sorted_by(|a, b| a >> 32 < b >> 32), "two headings have one hash");
    keys.into_iter().filter_map(|key| match DECLARATIONS[key as u32 as usize] {
        Declaration::Builtin(_, describe, body) => Some((describe, body)),
        _ => None,
    })
}

/// What `%name(…)` calls.
pub(crate) fn native(name: &str) -> Option<NativeFn> {
    DECLARATIONS.iter().find_map(|declaration| match *declaration {
        Declaration::Native(own, body) if own == name => Some(body),
        _ => None,
    })
}
