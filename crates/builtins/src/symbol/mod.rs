//! `Symbol`, its prototype, the registry that all realms share, and the classes' getter of `Symbol.species`.

use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::table::{self, Keys};
use cutaway_vm::{Args, Js, Vm};

use crate::install::{define_constant, define_tag, global_namespace};
use crate::object::unwrapped;

const WELL_KNOWN: [(&str, Name); 15] = [
    ("asyncIterator", names::SYMBOL_ASYNC_ITERATOR),
    ("hasInstance", names::SYMBOL_HAS_INSTANCE),
    ("isConcatSpreadable", names::SYMBOL_IS_CONCAT_SPREADABLE),
    ("iterator", names::SYMBOL_ITERATOR),
    ("match", names::SYMBOL_MATCH),
    ("matchAll", names::SYMBOL_MATCH_ALL),
    ("replace", names::SYMBOL_REPLACE),
    ("search", names::SYMBOL_SEARCH),
    ("species", names::SYMBOL_SPECIES),
    ("split", names::SYMBOL_SPLIT),
    ("toPrimitive", names::SYMBOL_TO_PRIMITIVE),
    ("toStringTag", names::SYMBOL_TO_STRING_TAG),
    ("unscopables", names::SYMBOL_UNSCOPABLES),
    ("dispose", names::SYMBOL_DISPOSE),
    ("asyncDispose", names::SYMBOL_ASYNC_DISPOSE),
];

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    let constructor = global_namespace(vm, "Symbol");
    WELL_KNOWN.into_iter().for_each(|(name, symbol)| define_constant(vm, constructor, name, symbol));
    define_tag(vm, vm.realm().object(RealmSlot::SymbolPrototype), "Symbol");
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-symbol-description>
#[builtin("Symbol", prototype = SymbolPrototype)]
fn symbol(vm: &mut Vm, args: Args) -> Js<Value> {
    if !args.new_target().is_undefined() {
        return vm.type_error("Symbol is not a constructor");
    }
    let description = if args.at(0).is_undefined() { Value::UNDEFINED } else { vm.to_string(args.at(0))?.value() };
    Ok(vm.create_symbol(description, 0).value())
}

/// <https://tc39.es/ecma262/#sec-symbol.for>
#[builtin("Symbol.for", length = 1)]
fn symbol_for(vm: &mut Vm, args: Args) -> Js<Value> {
    let text = vm.to_string(args.at(0))?;
    let key = vm.intern(text).value();
    let registry = vm.roots.symbols.cast().unwrap_or_else(|| vm.create_table(0));
    if let Some(entry) = table::find_word(registry, key) {
        return Ok(entry.value());
    }
    if table::is_full(registry) {
        return vm.range_error("Too many registered symbols");
    }
    let symbol = vm.create_symbol(key, Symbol::REGISTERED).value();
    vm.roots.symbols = vm.table_add(registry, Keys::Words, key, symbol, Value::ZERO).value();
    Ok(symbol)
}

/// <https://tc39.es/ecma262/#sec-symbol.keyfor>
#[builtin("Symbol.keyFor", length = 1)]
fn key_for(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(symbol) = args.at(0).cast::<Symbol>() else {
        let text = vm.describe(args.at(0));
        return vm.type_error(format_args!("{text} is not a symbol"));
    };
    Ok(if symbol.flags() & Symbol::REGISTERED != 0 { symbol.description() } else { Value::UNDEFINED })
}

fn this_symbol(vm: &mut Vm, args: Args, method: &str) -> Js<Symbol> {
    let symbol = unwrapped(args.this()).cast();
    symbol.map_or_else(|| vm.type_error(format_args!("Symbol.prototype{method} requires that 'this' be a Symbol")), Ok)
}

/// <https://tc39.es/ecma262/#sec-symboldescriptivestring>
pub(crate) fn descriptive_string(vm: &mut Vm, symbol: Symbol) -> Js<JsString> {
    vm.enclose("Symbol(", symbol.description().cast().unwrap_or(JsString::EMPTY), ")")
}

/// <https://tc39.es/ecma262/#sec-symbol.prototype.tostring>
#[builtin("Symbol.prototype.toString")]
fn to_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let symbol = this_symbol(vm, args, ".toString")?;
    descriptive_string(vm, symbol).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-symbol.prototype.valueof>
#[builtin("Symbol.prototype.valueOf")]
fn value_of(vm: &mut Vm, args: Args) -> Js<Value> {
    this_symbol(vm, args, ".valueOf").map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-symbol.prototype.description>
#[builtin("get Symbol.prototype.description")]
fn description(vm: &mut Vm, args: Args) -> Js<Value> {
    this_symbol(vm, args, ".description").map(Symbol::description)
}

/// <https://tc39.es/ecma262/#sec-symbol.prototype-%symbol.toprimitive%>
#[builtin("Symbol.prototype[@@toPrimitive]", length = 1)]
fn to_primitive(vm: &mut Vm, args: Args) -> Js<Value> {
    this_symbol(vm, args, " [ @@toPrimitive ]").map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-get-array-%symbol.species%>
#[builtin("get Array[@@species]", intrinsic = ReturnReceiver)]
#[builtin("get Map[@@species]", intrinsic = ReturnReceiver)]
#[builtin("get Set[@@species]", intrinsic = ReturnReceiver)]
#[builtin("get Promise[@@species]", intrinsic = ReturnReceiver)]
#[builtin("get RegExp[@@species]", intrinsic = ReturnReceiver)]
#[builtin("get ArrayBuffer[@@species]", intrinsic = ReturnReceiver)]
#[builtin("get SharedArrayBuffer[@@species]", intrinsic = ReturnReceiver)]
#[builtin("get %TypedArray%[@@species]", intrinsic = ReturnReceiver)]
fn species(_: &mut Vm, args: Args) -> Js<Value> {
    Ok(args.this())
}
