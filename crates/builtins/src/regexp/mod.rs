//! `RegExp`: the constructor and the accessors.
//!
//! Each method that searches has two paths. A [`pristine`] regular expression is searched directly, into spans of the
//! subject. Any other goes the specification's way, through `exec` and its result objects.

mod captures;
pub(crate) mod escape;
mod exec;
mod iterator;
mod legacy;
mod methods;
mod replace;

pub(crate) use captures::{Captures, Spans};
use cutaway_layout::*;
use cutaway_macros::builtin;
use cutaway_vm::regexp::{Flags, flags};
use cutaway_vm::{Args, Js, Vm};
pub(crate) use iterator::{iterate_matches, prepare};
pub(crate) use methods::{find_matches, find_position, split, split_limit};
pub(crate) use replace::replace;

use crate::string::join;

/// In the order of the flags' bits.
const FLAG_NAMES: [Name; 8] = {
    use names::*;
    [HAS_INDICES, GLOBAL, IGNORE_CASE, MULTILINE, DOT_ALL, UNICODE, UNICODE_SETS, STICKY]
};

pub(crate) fn finish(vm: &mut Vm) -> Js<()> {
    use names::*;
    let realm = vm.realm();
    let prototype = realm.object(RealmSlot::RegExpPrototype);
    realm.set_intrinsic(RealmSlot::RegExpShape, vm.regexp_shape(prototype.value()));
    realm.set_intrinsic(RealmSlot::MatchResultShape, vm.match_result_shape());
    realm.set_intrinsic(RealmSlot::LastInput, JsString::EMPTY);
    let methods = [EXEC, SYMBOL_MATCH, SYMBOL_MATCH_ALL, SYMBOL_REPLACE, SYMBOL_SEARCH, SYMBOL_SPLIT];
    for name in FLAG_NAMES.into_iter().chain([CONSTRUCTOR, FLAGS]).chain(methods) {
        vm.watch(prototype, name, Protector::RegExp);
    }
    vm.watch(realm.object(RealmSlot::RegExpConstructor), SYMBOL_SPECIES, Protector::RegExp);
    iterator::finish(vm);
    Ok(())
}

/// The `lastIndex` of a regular expression that has its first shape, if that is a Smi from zero up.
#[inline(always)]
fn plain_last_index(realm: Realm, object: Object) -> Option<u32> {
    let index = (object.shape() == realm.shape_at(RealmSlot::RegExpShape)).then(|| object.slot(RegExp::LAST_INDEX))?;
    index.as_smi()?.try_into().ok()
}

/// A regular expression of this realm, for which no program can see the specification's look-ups and calls.
#[inline(always)]
pub(crate) fn pristine(vm: &Vm, object: Object) -> Option<RegExp> {
    plain_last_index(vm.realm(), object).filter(|_| vm.is_intact(Protector::RegExp))?;
    Some(RegExp::unchecked(object.value()))
}

/// <https://tc39.es/ecma262/#sec-isregexp>
#[inline]
pub(crate) fn is_regexp(vm: &mut Vm, value: Value) -> Js<bool> {
    let Some(object) = value.cast::<Object>() else { return Ok(false) };
    let matcher = vm.get(object, names::SYMBOL_MATCH)?;
    Ok(if matcher.is_undefined() { object.is::<RegExp>() } else { matcher.is_truthy() })
}

fn flags_text(vm: &mut Vm, object: Object) -> Js<JsString> {
    vm.get(object, names::FLAGS).and_then(|text| vm.to_string(text))
}

/// The flags whose letters are anywhere in a text.
fn flags_in(vm: &mut Vm, text: JsString) -> Flags {
    vm.flatten(text).units().iter().filter_map(|letter| Flags::parse([letter])).collect()
}

/// What the `flags` property says.
pub(crate) fn observed_flags(vm: &mut Vm, object: Object) -> Js<Flags> {
    match pristine(vm, object) {
        Some(regexp) => Ok(flags(regexp.pattern())),
        None => flags_text(vm, object).map(|text| flags_in(vm, text)),
    }
}

fn text_or_empty(vm: &mut Vm, value: Value) -> Js<JsString> {
    if value.is_undefined() { Ok(JsString::EMPTY) } else { vm.to_string(value) }
}

/// The pattern that RegExpInitialize makes. With a `model`, that gives the source, and the flags if none are given.
fn to_pattern(vm: &mut Vm, model: Option<Pattern>, source: Value, letters: Value) -> Js<Pattern> {
    let source = match model {
        Some(model) if letters.is_undefined() => return Ok(model),
        Some(model) => model.source(),
        None => text_or_empty(vm, source)?,
    };
    let flags = text_or_empty(vm, letters).and_then(|letters| vm.parse_regexp_flags(letters))?;
    vm.pattern(source, flags)
}

/// <https://tc39.es/ecma262/#sec-regexpcreate>
pub(crate) fn create(vm: &mut Vm, source: Value, flags: Flags) -> Js<RegExp> {
    let pattern = text_or_empty(vm, source).and_then(|source| vm.pattern(source, flags))?;
    Ok(vm.regexp_of(pattern))
}

/// <https://tc39.es/ecma262/#sec-regexp-pattern-flags>
#[builtin("RegExp", length = 2, prototype = RegExpPrototype, slot = RegExpConstructor)]
fn constructor(vm: &mut Vm, args: Args) -> Js<Value> {
    let ([mut source, mut letters], own) = (args.take(), args.callee().value());
    let like = is_regexp(vm, source)?.then(|| Object::unchecked(source));
    if let Some(like) = like.filter(|_| args.new_target().is_undefined() && letters.is_undefined())
        && vm.get(like, names::CONSTRUCTOR)? == own
    {
        return Ok(source);
    }
    let model = source.cast::<RegExp>().map(RegExp::pattern);
    if let Some(like) = like.filter(|_| model.is_none()) {
        source = vm.get(like, names::SOURCE)?;
        letters = if letters.is_undefined() { vm.get(like, names::FLAGS)? } else { letters };
    }
    if args.new_target().is_undefined() || args.new_target() == own {
        return to_pattern(vm, model, source, letters).map(|pattern| vm.regexp_of(pattern).into());
    }
    let prototype = vm.prototype_from_constructor(args.new_target(), RealmSlot::RegExpPrototype)?;
    let (pattern, shape) = (to_pattern(vm, model, source, letters)?, vm.regexp_shape(prototype));
    Ok(vm.regexp_with_shape(shape, pattern, None).into())
}

/// <https://github.com/tc39/proposal-regexp-legacy-features#regexpprototypecompile--pattern-flags->
#[builtin("RegExp.prototype.compile", length = 2)]
fn compile(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(regexp) = args.this().cast::<RegExp>().filter(|regexp| regexp.legacy_realm() == Some(vm.realm())) else {
        return vm.incompatible_receiver("RegExp.prototype.compile", args.this());
    };
    let [source, letters] = args.take();
    let model = source.cast::<RegExp>().map(RegExp::pattern);
    if model.is_some() && !letters.is_undefined() {
        return vm.type_error("Cannot supply flags when constructing one RegExp from another");
    }
    regexp.set_pattern(to_pattern(vm, model, source, letters)?);
    vm.set(*regexp, names::LAST_INDEX, Value::ZERO)?;
    Ok(args.this())
}

#[inline]
fn this_object(vm: &mut Vm, args: Args, method: &str) -> Js<Object> {
    args.this().cast().map_or_else(|| vm.incompatible_receiver(method, args.this()), Ok)
}

/// The pattern that a getter reads. `RegExp.prototype` has none.
#[inline]
fn this_pattern(vm: &mut Vm, args: Args, property: Name) -> Js<Option<Pattern>> {
    match args.this().cast::<RegExp>() {
        None if args.this() != vm.realm().intrinsic(RealmSlot::RegExpPrototype) => {
            vm.type_error(format_args!("RegExp.prototype.{property} getter called on non-RegExp object"))
        }
        regexp => Ok(regexp.map(RegExp::pattern)),
    }
}

/// <https://tc39.es/ecma262/#sec-regexphasflag>
fn has_flag(vm: &mut Vm, args: Args, flag: Flags) -> Js<Value> {
    let pattern = this_pattern(vm, args, FLAG_NAMES[flag.bits().trailing_zeros() as usize])?;
    Ok(pattern.map_or(Value::UNDEFINED, |pattern| flags(pattern).contains(flag).into()))
}

macro_rules! flag_getter {
    ($heading:literal, $flag:ident) => {
        const _: () = {
            #[builtin($heading)]
            fn getter(vm: &mut Vm, args: Args) -> Js<Value> {
                has_flag(vm, args, Flags::$flag)
            }
        };
    };
}

flag_getter!("get RegExp.prototype.dotAll", DOT_ALL);
flag_getter!("get RegExp.prototype.global", GLOBAL);
flag_getter!("get RegExp.prototype.hasIndices", HAS_INDICES);
flag_getter!("get RegExp.prototype.ignoreCase", IGNORE_CASE);
flag_getter!("get RegExp.prototype.multiline", MULTILINE);
flag_getter!("get RegExp.prototype.sticky", STICKY);
flag_getter!("get RegExp.prototype.unicode", UNICODE);
flag_getter!("get RegExp.prototype.unicodeSets", UNICODE_SETS);

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.flags>
#[builtin("get RegExp.prototype.flags")]
fn all_flags(vm: &mut Vm, args: Args) -> Js<Value> {
    let Some(object) = args.this().cast::<Object>() else {
        let text = vm.describe(args.this());
        return vm.type_error(format_args!("RegExp.prototype.flags getter called on non-object {text}"));
    };
    let observe = |vm: &mut Vm| {
        Flags::all().iter().zip(FLAG_NAMES).try_fold(Flags::empty(), |found, (flag, name)| {
            Ok(if vm.get(object, name)?.is_truthy() { found | flag } else { found })
        })
    };
    let found = pristine(vm, object).map_or_else(|| observe(vm), |regexp| Ok(flags(regexp.pattern())))?;
    Ok(vm.string(&found.to_string()).into())
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.source>
#[builtin("get RegExp.prototype.source")]
fn source(vm: &mut Vm, args: Args) -> Js<Value> {
    let source = this_pattern(vm, args, names::SOURCE)?.map_or(JsString::EMPTY, Pattern::source);
    Ok(escape::for_literal(vm, source)?.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.tostring>
#[builtin("RegExp.prototype.toString")]
fn to_string(vm: &mut Vm, args: Args) -> Js<Value> {
    let object = this_object(vm, args, "RegExp.prototype.toString")?;
    let source = vm.get(object, names::SOURCE).and_then(|source| vm.to_string(source))?;
    let (letters, slash) = (flags_text(vm, object)?, statics::character(b'/'));
    Ok(join(vm, [slash, source, slash, letters])?.into())
}
