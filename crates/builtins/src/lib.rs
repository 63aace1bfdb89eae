//! Cutaway's standard library.
//!
//! Each chapter declares its functions with the macros of `cutaway_macros`, and has two hooks. `prepare` runs before
//! any function exists, and makes the prototypes that do not inherit straight from `Object.prototype`. `finish` runs
//! when all exist, and adds constants, aliases, tags and protectors. Both change only the heap: an isolate that starts
//! from a snapshot runs neither.

mod install;
mod iteration;
pub mod library;
mod options;
mod record;
mod registry;
mod runtime;
pub mod snapshot;

mod array;
mod bigint;
mod boolean;
pub mod buffer;
mod collection;
mod date;
mod disposal;
mod error;
mod function;
mod generator;
mod global;
mod iterator;
mod json;
mod math;
pub mod module;
mod number;
mod object;
pub mod promise;
mod reflect;
mod regexp;
mod string;
mod symbol;
mod weak;

pub use collection::iterator::preview as preview_iterator;
use cutaway_layout::{Attributes, Realm, Value, names};
use cutaway_vm::{Js, Vm};
pub use date::Date;
pub use error::call_site::describe as describe_frame;
pub use regexp::escape::for_literal as escape_pattern;
pub use runtime::variables::allow_redeclaration;
pub use weak::table::entries as weak_entries;

type Hook = fn(&mut Vm) -> Js<()>;

macro_rules! chapters {
    ($($chapter:ident)*) => {
        const CHAPTERS: &[(Hook, Hook)] = &[$(($chapter::prepare, $chapter::finish)),*];
    };
}

chapters! {
    object function symbol boolean error reflect global number bigint math date string regexp json iterator array
    buffer collection weak promise generator module disposal
}

/// A new realm with the whole standard library.
pub fn create_realm(vm: &mut Vm) -> Realm {
    // Nearly all that this allocates stays alive, so collecting would only take time.
    vm.without_collection(|vm| {
        install::entries(vm);
        let realm = vm.create_bare_realm();
        vm.in_realm(realm, fill_realm).expect("filling a realm runs no JavaScript");
        vm.in_realm(realm, library::announce);
        realm
    })
}

fn fill_realm(vm: &mut Vm) -> Js<()> {
    let (global, infinity) = (vm.realm().global(), vm.number(f64::INFINITY));
    vm.add_property(global, names::GLOBAL_THIS, global, Attributes::HIDDEN);
    for (name, value) in [(names::INFINITY, infinity), (names::NAN, Value::NAN), (names::UNDEFINED, Value::UNDEFINED)] {
        vm.add_property(global, name, value, Attributes::empty());
    }
    CHAPTERS.iter().try_for_each(|(prepare, _)| prepare(vm))?;
    install::functions(vm);
    CHAPTERS.iter().try_for_each(|(_, finish)| finish(vm))
}
