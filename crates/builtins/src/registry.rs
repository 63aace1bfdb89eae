//! Every function that a macro of `cutaway_macros` declares.
//!
//! The linker gathers the entries in any order; [`declarations`] sorts them by their place in the source, so that
//! property order and the indices of natives are the same in every build. Constructors come first, since the paths
//! of other functions lead through them.

use std::sync::OnceLock;

use cutaway_bytecode::Runtime;
use cutaway_layout::{Intrinsic, Name, RealmSlot};
use cutaway_vm::NativeFn;

/// The names that the attributes' expansions use.
pub(crate) mod vocabulary {
    pub(crate) use cutaway_bytecode::Runtime;
    pub(crate) use cutaway_layout::{Intrinsic, RealmSlot, names};

    pub(crate) use super::{Body, Builtin, Construction, Holder, Part, Place, PropertyName, Role};
}

#[linkme::distributed_slice]
pub(crate) static DECLARATIONS: [Declaration];

pub(crate) struct Declaration {
    /// See [`position`].
    pub position: u64,
    pub role: Role,
}

pub(crate) enum Role {
    Builtin(Builtin, Body),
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
    pub steps: &'static [&'static str],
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

/// A sort key that keeps each file's declarations together and in order. Comparing paths would slow start-up.
pub(crate) const fn position(module: &str, line: u32, rank: usize) -> u64 {
    let (mut hash, mut index) = (0u32, 0);
    while index < module.len() {
        hash = hash.wrapping_mul(31).wrapping_add(module.as_bytes()[index] as u32);
        index += 1;
    }
    (hash as u64) << 32 | (line as u64) << 16 | rank as u64
}

impl Declaration {
    /// The functions that one macro call declares share a position.
    fn order(&self) -> (usize, u64, &'static str, Option<usize>, &'static [&'static str]) {
        let (name, number, steps) = match &self.role {
            Role::Builtin(Builtin { name, place: Some(Place { holder, .. }), .. }, _) => {
                (*name, holder.root.map(|slot| slot as usize), holder.steps)
            }
            Role::Builtin(Builtin { name, slot, .. }, _) => (*name, slot.map(|slot| slot as usize), &[][..]),
            Role::Runtime(entry, _) => ("", Some(*entry as usize), &[][..]),
            Role::Native(name, _) => (*name, None, &[][..]),
        };
        (self.stage(), self.position, name, number, steps)
    }

    fn stage(&self) -> usize {
        match &self.role {
            Role::Builtin(Builtin { place: None, .. }, _) => 0,
            Role::Builtin(Builtin { place: Some(place), construction: Construction::WithPrototype(_), .. }, _)
            | Role::Builtin(Builtin { place: Some(place), construction: Construction::WithoutPrototype, .. }, _) => {
                place.holder.steps.len()
            }
            _ => usize::MAX,
        }
    }
}

pub(crate) fn declarations() -> &'static [&'static Declaration] {
    static SORTED: OnceLock<Vec<&Declaration>> = OnceLock::new();
    SORTED.get_or_init(|| {
        let mut all: Vec<_> = DECLARATIONS.iter().collect();
        all.sort_by_cached_key(|declaration| declaration.order());
        let ties = || all.windows(2).map(|pair| [pair[0].order(), pair[1].order()]).find(|[a, b]| a == b);
        debug_assert_eq!(ties(), None, "the start-up snapshot needs one order");
        all
    })
}

/// The body of the first built-in function with this name, if that is written in Rust.
pub(crate) fn native_named(name: &str) -> Option<NativeFn> {
    declarations().iter().find_map(|declaration| match declaration.role {
        Role::Builtin(Builtin { name: own, .. }, Body::Rust(body)) if own == name => Some(body),
        _ => None,
    })
}
