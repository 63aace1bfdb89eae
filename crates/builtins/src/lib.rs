//! Cutaway's standard library.
//!
//! Each chapter declares its functions with the macros of `cutaway_macros`. For all else it may have a hook in
//! `PREPARE` and one in `FINISH`. A hook changes only the heap, since an isolate from a snapshot runs none.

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

/// They run before any function exists, and make the prototypes that do not inherit straight from `Object.prototype`.
const PREPARE: &[Hook] = &[
    error::prepare,
    string::prepare,
    regexp::prepare,
    iterator::prepare,
    array::prepare,
    buffer::prepare,
    collection::prepare,
    generator::prepare,
    module::prepare,
];

/// They run when all functions exist, and add constants, aliases, tags and protectors.
const FINISH: &[Hook] = &[
    function::finish,
    symbol::finish,
    error::finish,
    reflect::finish,
    number::finish,
    bigint::finish,
    math::finish,
    date::finish,
    string::finish,
    regexp::finish,
    json::finish,
    iterator::finish,
    array::finish,
    buffer::finish,
    collection::finish,
    weak::finish,
    promise::finish,
    generator::finish,
    disposal::finish,
];

/// A new realm with the whole standard library.
pub fn create_realm(vm: &mut Vm) -> Realm {
    vm.building(|vm| {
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
    PREPARE.iter().try_for_each(|prepare| prepare(vm))?;
    install::functions(vm);
    FINISH.iter().try_for_each(|finish| finish(vm))
}
