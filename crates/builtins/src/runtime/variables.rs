//! Variables that are not in registers or contexts: globals, `with` objects, and those that `eval` adds.

use cutaway_layout::*;
use cutaway_macros::runtime;
use cutaway_vm::{Args, Js, PropertyDescriptor, Vm};

const MUTABLE_BINDING: Attributes = Attributes::WRITABLE.union(Attributes::ENUMERABLE);

fn names_in(list: Value) -> impl Iterator<Item = Name> + Clone {
    FixedArray::unchecked(list).iter().map(Name::unchecked)
}

fn binding_attributes(is_deletable: Value) -> Attributes {
    if is_deletable.is_truthy() { Attributes::DEFAULT } else { MUTABLE_BINDING }
}

fn already_declared(vm: &mut Vm, name: Name) -> Js<Value> {
    vm.syntax_error(format_args!("Identifier '{name}' has already been declared"))
}

#[derive(Default)]
struct Redeclaration {
    is_allowed: bool,
}

/// Lets a top-level `let`, `const` or `class` replace an earlier script's, as a REPL needs. Gives the setting before.
pub fn allow_redeclaration(vm: &mut Vm, is_allowed: bool) -> bool {
    std::mem::replace(&mut vm.extension::<Redeclaration>().is_allowed, is_allowed)
}

/// <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>
#[runtime(DeclareGlobals)]
fn declare_globals(vm: &mut Vm, args: Args) -> Js<Value> {
    let [lets, consts, functions, vars, hoisted] = args.take().map(names_in);
    let global = vm.realm().global();
    let is_extensible = vm.is_extensible(global)?;
    let attributes_of =
        |vm: &mut Vm, name: Name| vm.ordinary_get_own_property(global, name.into()).map(|own| own.attributes());
    let is_fixed = |attributes: Attributes| !attributes.contains(Attributes::CONFIGURABLE);

    for name in lets.clone().chain(consts.clone()) {
        let is_taken = vm.global_lexical(name).is_some() && !vm.extension::<Redeclaration>().is_allowed;
        if is_taken || attributes_of(vm, name).is_some_and(is_fixed) {
            return already_declared(vm, name);
        }
    }
    if let Some(name) = functions.clone().chain(vars.clone()).find(|&name| vm.global_lexical(name).is_some()) {
        return already_declared(vm, name);
    }
    for (name, is_function) in functions.clone().map(|name| (name, true)).chain(vars.clone().map(|name| (name, false)))
    {
        match attributes_of(vm, name) {
            Some(old) if is_function && is_fixed(old) && old != MUTABLE_BINDING => {
                return vm.type_error(format_args!("Cannot redefine property: {name}"));
            }
            None if !is_extensible => {
                return vm.type_error(format_args!("Cannot add property {name}, object is not extensible"));
            }
            _ => {}
        }
    }

    lets.for_each(|name| vm.declare_global_lexical(name, false));
    consts.for_each(|name| vm.declare_global_lexical(name, true));
    for name in hoisted.chain(functions).chain(vars) {
        if is_extensible && vm.global_lexical(name).is_none() && !vm.has_own_property(global, name)? {
            vm.add_property(global, name, Value::UNDEFINED, binding_attributes(args.at(5)));
        }
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-createglobalfunctionbinding>
#[runtime(DefineGlobalFunction)]
fn define_global_function(vm: &mut Vm, args: Args) -> Js<Value> {
    let (global, name) = (vm.realm().global(), Name::unchecked(args.at(0)));
    let attributes = match vm.get_own_property(global, name)? {
        Some(old) if !old.is(Attributes::CONFIGURABLE) => old.attributes(),
        _ => binding_attributes(args.at(2)),
    };
    vm.define_or_throw(global, name, &PropertyDescriptor::data(args.at(1), attributes)).map(|()| args.at(1))
}

#[runtime(InitializeGlobalLexical)]
fn initialize_global_lexical(vm: &mut Vm, args: Args) -> Js<Value> {
    let (cell, _) = vm.global_lexical(Name::unchecked(args.at(0))).expect("the script has declared it");
    vm.store_cell(cell, args.at(1));
    Ok(args.at(1))
}

#[runtime(StoreHoistedGlobal)]
fn store_hoisted_global(vm: &mut Vm, args: Args) -> Js<Value> {
    let name = Name::unchecked(args.at(0));
    if vm.global_lexical(name).is_none() {
        vm.store_global(name, args.at(1), false)?;
    }
    Ok(args.at(1))
}

#[runtime(StoreGlobalStrict)]
fn store_global_strict(vm: &mut Vm, args: Args) -> Js<Value> {
    vm.store_global(Name::unchecked(args.at(0)), args.at(1), true).map(|()| args.at(1))
}

#[runtime(GlobalThis)]
fn global_this(vm: &mut Vm, _: Args) -> Js<Value> {
    Ok(vm.realm().global().value())
}

#[runtime(DeleteGlobal)]
fn delete_global(vm: &mut Vm, args: Args) -> Js<Value> {
    let name = Name::unchecked(args.at(0));
    Ok((vm.global_lexical(name).is_none() && vm.delete(vm.realm().global(), name)?).into())
}

fn object_and_name(args: Args) -> (Object, Name) {
    (Object::unchecked(args.at(0)), Name::unchecked(args.at(1)))
}

/// <https://tc39.es/ecma262/#sec-object-environment-records-hasbinding-n>
#[runtime(HasWithBinding)]
fn has_with_binding(vm: &mut Vm, args: Args) -> Js<Value> {
    let (object, name) = object_and_name(args);
    if !vm.has_property(object, name)? {
        return Ok(Value::FALSE);
    }
    let unscopables = vm.get(object, names::SYMBOL_UNSCOPABLES)?.cast();
    unscopables.map_or(Ok(Value::TRUE), |blocked| vm.get(blocked, name).map(|entry| (!entry.is_truthy()).into()))
}

/// Whether the binding is still there. Strict code throws if it is not.
fn still_exists(vm: &mut Vm, object: Object, name: Name, is_strict: Value) -> Js<bool> {
    match vm.has_property(object, name)? {
        false if is_strict.is_truthy() => vm.reference_error(format_args!("{name} is not defined")),
        exists => Ok(exists),
    }
}

/// <https://tc39.es/ecma262/#sec-object-environment-records-getbindingvalue-n-s>
#[runtime(GetWithBinding)]
fn get_with_binding(vm: &mut Vm, args: Args) -> Js<Value> {
    let (object, name) = object_and_name(args);
    if still_exists(vm, object, name, args.at(2))? { vm.get(object, name) } else { Ok(Value::UNDEFINED) }
}

/// <https://tc39.es/ecma262/#sec-object-environment-records-setmutablebinding-n-v-s>
#[runtime(SetWithBinding)]
fn set_with_binding(vm: &mut Vm, args: Args) -> Js<Value> {
    let ((object, name), value, is_strict) = (object_and_name(args), args.at(2), args.at(3));
    still_exists(vm, object, name, is_strict)?;
    vm.assign(object.value(), name.into(), value, is_strict.is_truthy()).map(|()| value)
}

#[runtime(DeclareEvalVariable)]
fn declare_eval_variable(vm: &mut Vm, args: Args) -> Js<Value> {
    let variables = args.at(0).cast().unwrap_or_else(|| vm.create_object_with_prototype(Value::NULL));
    let name = Name::unchecked(args.at(1));
    if !vm.has_own_property(variables, name)? {
        vm.add_property(variables, name, Value::UNDEFINED, Attributes::DEFAULT);
    }
    Ok(variables.value())
}

#[runtime(MapArguments)]
fn map_arguments(vm: &mut Vm, args: Args) -> Js<Value> {
    let [arguments, context, slots] = args.take();
    vm.map_arguments(Arguments::unchecked(arguments), Context::unchecked(context), FixedArray::unchecked(slots));
    Ok(arguments)
}
