//! Putting the registry's functions into a realm, and the properties that chapters add by hand.

use cutaway_layout::*;
use cutaway_vm::Vm;

use crate::registry::{self, Body, Builtin, Construction, DECLARATIONS, Declaration, Holder, Part, PropertyName};

/// Gives the isolate its runtime entries and natives.
pub(crate) fn entries(vm: &mut Vm) {
    vm.visit_awaiters = crate::promise::awaiters::visit;
    vm.define_natives(registry::native);
    for declaration in DECLARATIONS {
        if let Declaration::Runtime(entry, body) = *declaration {
            vm.define_runtime(entry, body);
        }
    }
}

/// Makes every built-in function. A slot or a step of a path that has no object yet gets a plain one.
pub(crate) fn functions(vm: &mut Vm) {
    let (mut path, mut holder) = (Holder { root: None, steps: "" }, vm.realm().global());
    for (builtin, body) in registry::builtins() {
        let function = create_function(vm, builtin, *body);
        let Some(place) = &builtin.place else { continue };
        if place.holder != path {
            (path, holder) = (place.holder, find_holder(vm, place.holder));
        }
        let key = match place.key {
            PropertyName::Text(text) if text == builtin.name => Name::unchecked(function.shared().name().value()),
            PropertyName::Text(text) => vm.name(text),
            PropertyName::Symbol(symbol) => symbol,
        };
        match place.part {
            Part::Value => vm.add_property(holder, key, function, method_attributes(key)),
            Part::Getter => accessor(vm, holder, key).set_getter(function.value()),
            Part::Setter => accessor(vm, holder, key).set_setter(function.value()),
        }
    }
}

/// No cache knows the new realm yet, so a pair can be filled in place, which saves rebuilding its holder.
fn accessor(vm: &mut Vm, holder: Object, key: Name) -> AccessorPair {
    vm.get_private(holder, key).and_then(Value::cast).unwrap_or_else(|| {
        let pair = vm.create_accessor_pair(Value::UNDEFINED, Value::UNDEFINED);
        vm.add_accessor(holder, key, pair);
        pair
    })
}

fn method_attributes(key: Name) -> Attributes {
    match key {
        names::SYMBOL_HAS_INSTANCE => Attributes::empty(),
        names::SYMBOL_TO_PRIMITIVE => Attributes::CONFIGURABLE,
        _ => Attributes::HIDDEN,
    }
}

fn create_function(vm: &mut Vm, builtin: &Builtin, body: Body) -> Closure {
    let (name, length) = (JsString::unchecked(vm.name(builtin.name).value()), builtin.length.into());
    let construction = match builtin.construction {
        Construction::None => cutaway_vm::Construction::None,
        Construction::WithoutPrototype => cutaway_vm::Construction::WithoutPrototype,
        Construction::WithPrototype(_) => cutaway_vm::Construction::WithPrototype,
    };
    let function = match body {
        Body::Rust(body) => vm.create_native(name, length, body, construction),
        Body::JavaScript(source) => vm.create_self_hosted(name, length, source),
    };
    function.shared().set_intrinsic(builtin.intrinsic);
    builtin.slot.inspect(|&slot| vm.realm().set_intrinsic(slot, function));
    if let Construction::WithPrototype(slot) = builtin.construction {
        let prototype = object_in(vm, slot);
        PrototypedClosure::unchecked(function.value()).set_prototype(prototype.value());
        // A chapter that wants other attributes defines the property first, or again afterwards.
        if vm.ordinary_get_own_property(prototype, names::CONSTRUCTOR.into()).is_none() {
            vm.add_property(prototype, names::CONSTRUCTOR, function, Attributes::HIDDEN);
        }
    }
    function
}

fn object_in(vm: &mut Vm, slot: RealmSlot) -> Object {
    let realm = vm.realm();
    if !realm.intrinsic(slot).is_object() {
        define_prototype(vm, slot, RealmSlot::ObjectPrototype);
    }
    realm.object(slot)
}

fn find_holder(vm: &mut Vm, holder: Holder) -> Object {
    let root = match holder.root {
        Some(slot) => object_in(vm, slot),
        None => vm.realm().global(),
    };
    let object = holder.steps.split_terminator('.').fold(root, |object, step| namespace(vm, object, step));
    if object.kind() != Kind::Global {
        // A prototype's shape grows in place, where another object would get a new shape for each function.
        vm.make_prototype(object);
    }
    object
}

/// The object in a property, such as `Math` or `Array` of the global object. A missing one is made, empty.
pub(crate) fn namespace(vm: &mut Vm, holder: Object, name: &str) -> Object {
    let name = vm.name(name);
    vm.peek(holder, name).and_then(Value::cast).unwrap_or_else(|| {
        let object = vm.create_prototype(vm.realm().intrinsic(RealmSlot::ObjectPrototype));
        vm.add_property(holder, name, object, Attributes::HIDDEN);
        object
    })
}

/// [`namespace`] of the global object.
pub(crate) fn global_namespace(vm: &mut Vm, name: &str) -> Object {
    namespace(vm, vm.realm().global(), name)
}

/// Puts an empty object in `slot`, which inherits from the one in `parent`.
pub(crate) fn define_prototype(vm: &mut Vm, slot: RealmSlot, parent: RealmSlot) -> Object {
    let realm = vm.realm();
    let prototype = vm.create_prototype(realm.intrinsic(parent));
    realm.set_intrinsic(slot, prototype);
    prototype
}

/// Adds `Symbol.toStringTag`.
pub(crate) fn define_tag(vm: &mut Vm, object: Object, tag: &str) {
    let tag = vm.name(tag);
    vm.add_property(object, names::SYMBOL_TO_STRING_TAG, tag, Attributes::CONFIGURABLE);
}

/// Adds a property that can never change.
pub(crate) fn define_constant(vm: &mut Vm, object: Object, name: &str, value: impl Into<Value>) {
    let name = vm.name(name);
    vm.add_property(object, name, value, Attributes::empty());
}

/// Gives the method `original` a second name.
pub(crate) fn define_alias(vm: &mut Vm, object: Object, alias: Name, original: Name) {
    let method = vm.peek(object, original).expect("the original is declared");
    vm.add_property(object, alias, method, Attributes::HIDDEN);
}
