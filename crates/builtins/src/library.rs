//! How the optional libraries, `Temporal` and `Intl`, join an isolate.
//!
//! A realm is built without them. Each is a global that is made when it is first looked up, so that a program that
//! uses neither pays for two properties.

use std::cmp::Ordering;

use cutaway_layout::*;
use cutaway_vm::{Args, Construction, Js, NativeFn, Vm};
use icu_locale_core::LanguageIdentifier;

pub use crate::date::{
    DateParts, MAX_TIME, MS_PER_MINUTE, Zone, current_nanoseconds, current_time, split_time, weekday,
};
use crate::install::define_tag;
use crate::iteration;
pub use crate::options::Options;
pub use crate::string::collation::{compare_in_root_order, share_root_order};

/// What `Intl` does in place of the standard library's American English.
pub struct LocaleMethods {
    /// `toLocaleString` of a number or a BigInt.
    pub format_number: fn(&mut Vm, Value, Args) -> Js<Value>,
    pub format_date: fn(&mut Vm, i64, DateParts, Args) -> Js<Value>,
    pub compare: fn(&mut Vm, JsString, JsString, Args) -> Js<Ordering>,
    /// The language whose rules of case a `locales` argument asks for.
    pub case_language: fn(&mut Vm, Value) -> Js<LanguageIdentifier>,
    /// The English name of the local time zone at an instant.
    pub zone_name: fn(&mut Vm, i64) -> Option<String>,
}

/// An isolate's libraries and defaults, kept as its extension.
#[derive(Default)]
pub struct Libraries {
    /// Each gives the current realm a library's properties.
    announcers: Vec<fn(&mut Vm)>,
    pub locale_methods: Option<&'static LocaleMethods>,
    /// The default locale, if it is not the system's.
    pub locale: Option<String>,
}

/// Runs `announcer` in the current realm, and in each that is made later.
pub fn add(vm: &mut Vm, announcer: fn(&mut Vm)) {
    vm.extension::<Libraries>().announcers.push(announcer);
    announcer(vm);
}

/// Gives a new realm, which is the current one, the isolate's libraries.
pub(crate) fn announce(vm: &mut Vm) {
    vm.extension::<Libraries>().announcers.clone().into_iter().for_each(|announcer| announcer(vm));
}

#[inline]
pub(crate) fn locale_methods(vm: &mut Vm) -> Option<&'static LocaleMethods> {
    vm.extension::<Libraries>().locale_methods
}

/// Visits what `iterable` yields, and closes its iterator if `visit` throws.
pub fn iterate(vm: &mut Vm, iterable: Value, visit: &mut dyn FnMut(&mut Vm, Value) -> Js<()>) -> Js<()> {
    iteration::for_each(vm, iterable, visit)
}

/// GetPrototypeFromConstructor. `install` fills the slot, if the constructor's realm has not used the library yet.
pub fn prototype_for(vm: &mut Vm, new_target: Value, slot: RealmSlot, install: fn(&mut Vm) -> Object) -> Js<Value> {
    let prototype = vm.prototype_from_constructor(new_target, slot)?;
    if prototype.is_object() {
        return Ok(prototype);
    }
    let realm = new_target.cast().map_or(Ok(vm.realm()), |constructor| vm.function_realm(constructor))?;
    vm.building(|vm| vm.in_realm(realm, install));
    Ok(realm.intrinsic(slot))
}

/// A namespace, constructor or prototype that a library is filling.
///
/// Libraries define their functions by calls rather than in tables, whose addresses would be relocated at start-up.
#[derive(Clone, Copy)]
pub struct Members(pub Object);

impl Members {
    /// An empty object that inherits from the one in `parent`.
    pub fn new(vm: &mut Vm, parent: RealmSlot, tag: Option<&str>) -> Members {
        let object = vm.create_prototype(vm.realm().intrinsic(parent));
        tag.inspect(|tag| define_tag(vm, object, tag));
        Members(object)
    }

    /// Adds a constructor, whose prototype goes in `slot` and has the tag `Namespace.Name`. Returns both.
    pub fn class(self, vm: &mut Vm, tag: &str, length: u32, slot: RealmSlot, body: NativeFn) -> (Members, Members) {
        let name = tag.rsplit('.').next().unwrap_or(tag);
        let prototype = Members::new(vm, RealmSlot::ObjectPrototype, Some(tag));
        let constructor = function(vm, name, length, body, Construction::WithPrototype);
        PrototypedClosure::unchecked(constructor.value()).set_prototype(prototype.0.value());
        vm.realm().set_intrinsic(slot, prototype.0);
        prototype.value(vm, "constructor", constructor.value());
        self.value(vm, name, constructor.value());
        (Members(Object::unchecked(constructor.value())), prototype)
    }

    pub fn value(self, vm: &mut Vm, name: &str, value: Value) {
        let name = vm.name(name);
        vm.add_property(self.0, name, value, Attributes::HIDDEN);
    }

    pub fn method(self, vm: &mut Vm, name: &str, length: u32, body: NativeFn) {
        let method = function(vm, name, length, body, Construction::None);
        self.value(vm, name, method.value());
    }

    pub fn iterator_method(self, vm: &mut Vm, body: NativeFn) {
        let method = function(vm, "[Symbol.iterator]", 0, body, Construction::None);
        vm.add_property(self.0, names::SYMBOL_ITERATOR, method, Attributes::HIDDEN);
    }

    pub fn getter(self, vm: &mut Vm, name: &str, body: NativeFn) {
        let getter = function(vm, &format!("get {name}"), 0, body, Construction::None);
        let (name, pair) = (vm.name(name), vm.create_accessor_pair(getter.value(), Value::UNDEFINED));
        vm.add_accessor(self.0, name, pair);
    }
}

fn function(vm: &mut Vm, name: &str, length: u32, body: NativeFn, construction: Construction) -> Closure {
    let name = JsString::unchecked(vm.name(name).value());
    vm.create_native(name, length, body, construction)
}
