//! Interned strings and symbols that sit at fixed offsets. To add one, list it below; it needs two characters or more.

use crate::{JsString, Name, Symbol, Value, statics};

const fn string_size(text: &str) -> u32 {
    (JsString::SIZE + text.len() as u32).next_multiple_of(4)
}

/// A symbol is followed by its description.
const fn offset_of(index: usize) -> u32 {
    let (mut at, mut position) = (statics::NAMES, 0);
    while position < index {
        at += string_size(ALL[position].1) + if ALL[position].0.is_some() { Symbol::SIZE } else { 0 };
        position += 1;
    }
    at
}

macro_rules! names {
    ($($flags:expr => { $($name:ident $text:literal)* })*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "these only number the constants")]
        enum Index { $($($name,)*)* }

        /// Each name's flags if it is a symbol, and its text, in the order of their offsets.
        pub const ALL: &[(Option<i32>, &str)] = &[$($(($flags, $text),)*)*];

        $($(pub const $name: Name = Name::unchecked(Value::at(offset_of(Index::$name as usize)));)*)*
    };
}

pub const END: u32 = offset_of(ALL.len());

names! {
    None => {
        LENGTH "length" PROTOTYPE "prototype" CONSTRUCTOR "constructor" NAME "name" MESSAGE "message" STACK "stack"
        CAUSE "cause" ERRORS "errors" ERROR "error" SUPPRESSED "suppressed" VALUE "value" DONE "done" NEXT "next"
        RETURN "return" THROW "throw" GET "get" SET "set" WRITABLE "writable" ENUMERABLE "enumerable"
        CONFIGURABLE "configurable" TO_STRING "toString" VALUE_OF "valueOf" TO_JSON "toJSON"
        TO_LOCALE_STRING "toLocaleString" TO_ISO_STRING "toISOString" JOIN "join" CALLEE "callee" CALLER "caller"
        ARGUMENTS "arguments" UNDEFINED "undefined" NULL "null" TRUE "true" FALSE "false" NUMBER "number"
        STRING "string" SYMBOL "symbol" BOOLEAN "boolean" BIGINT "bigint" FUNCTION "function" OBJECT "object"
        DEFAULT "default" THEN "then" RESOLVE "resolve" REJECT "reject" PROMISE "promise" INDEX "index" INPUT "input"
        GROUPS "groups" INDICES "indices" LAST_INDEX "lastIndex" EXEC "exec" FLAGS "flags" SOURCE "source"
        GLOBAL "global" IGNORE_CASE "ignoreCase" MULTILINE "multiline" DOT_ALL "dotAll" UNICODE "unicode"
        UNICODE_SETS "unicodeSets" STICKY "sticky" HAS_INDICES "hasIndices" RAW "raw" RAW_JSON "rawJSON" SIZE "size"
        HAS "has" KEYS "keys" VALUES "values" ENTRIES "entries" ADD "add" APPLY "apply" CONSTRUCT "construct"
        DEFINE_PROPERTY "defineProperty" DELETE_PROPERTY "deleteProperty"
        GET_OWN_PROPERTY_DESCRIPTOR "getOwnPropertyDescriptor" GET_PROTOTYPE_OF "getPrototypeOf"
        SET_PROTOTYPE_OF "setPrototypeOf" IS_EXTENSIBLE "isExtensible" PREVENT_EXTENSIONS "preventExtensions"
        OWN_KEYS "ownKeys" PROXY "proxy" REVOKE "revoke" STATUS "status" REASON "reason" FULFILLED "fulfilled"
        REJECTED "rejected" ANONYMOUS "anonymous" EVAL "eval" GLOBAL_THIS "globalThis" NAN "NaN" INFINITY "Infinity"
        OBJECT_TAG "[object Object]" ARRAY_TAG "[object Array]" FUNCTION_TAG "[object Function]"
        STRING_TAG "[object String]" NUMBER_TAG "[object Number]" BOUND_PREFIX "bound "
        ERROR_CLASS "Error" OBJECT_CLASS "Object"
        MAX_BYTE_LENGTH "maxByteLength" STACK_TRACE_LIMIT "stackTraceLimit" PREPARE_STACK_TRACE "prepareStackTrace"
        WITH "with" URL "url"
    }
    Some(0) => {
        SYMBOL_ASYNC_DISPOSE "Symbol.asyncDispose" SYMBOL_ASYNC_ITERATOR "Symbol.asyncIterator"
        SYMBOL_DISPOSE "Symbol.dispose" SYMBOL_HAS_INSTANCE "Symbol.hasInstance"
        SYMBOL_IS_CONCAT_SPREADABLE "Symbol.isConcatSpreadable" SYMBOL_ITERATOR "Symbol.iterator"
        SYMBOL_MATCH "Symbol.match" SYMBOL_MATCH_ALL "Symbol.matchAll" SYMBOL_REPLACE "Symbol.replace"
        SYMBOL_SEARCH "Symbol.search" SYMBOL_SPECIES "Symbol.species" SYMBOL_SPLIT "Symbol.split"
        SYMBOL_TO_PRIMITIVE "Symbol.toPrimitive" SYMBOL_TO_STRING_TAG "Symbol.toStringTag"
        SYMBOL_UNSCOPABLES "Symbol.unscopables"
    }
    Some(Symbol::PRIVATE) => {
        CALL_SITE "<call site>"
        ELEMENTS "<elements>" CAPTURED_STACK "<stack>"
    }
}
