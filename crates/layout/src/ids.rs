//! The names by which Rust and generated code refer to each other's parts.

macro_rules! ids {
    ($($(#[$meta:meta])* enum $name:ident: $repr:ident { $($(#[$variant_meta:meta])* $variant:ident,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[repr($repr)]
        pub enum $name {
            $($(#[$variant_meta])* $variant),*
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];
        }
    )*};
}

crate::raw_fields!(Intrinsic);

/// What optimized code may assume without checking. The code is discarded when it stops being true.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Dependency {
    /// No object leaves the shape.
    Stable(crate::Shape),
    /// The shape is not deprecated, and the last field that it adds keeps its constness and representation.
    Field(crate::Shape),
    Chain(crate::Validity),
    /// The cell keeps its state, and its value if that state is constant.
    Cell(crate::Cell),
    /// No closure of the function changes its `prototype`.
    FunctionPrototype(crate::SharedFunction),
    SingleClosure(crate::SharedFunction),
    Protector(Protector),
}

ids! {
    /// Something that fast paths assume of every realm in the isolate, until a program breaks it.
    enum Protector: u8 {
        /// No prototype is a proxy, and a missing element is `undefined` unless the object's shape says that it inherits some.
        NoPrototypeElements,
        /// `Array.prototype[Symbol.iterator]` and the array iterator's `next` are unchanged, and it has no `return`.
        ArrayIteration,
        /// `Array.prototype.constructor` and `Array[Symbol.species]` are unchanged.
        ArraySpecies,
        NoDetachedBuffer,
        /// The `constructor` of each typed array's prototype, and its species, are unchanged.
        TypedArraySpecies,
        /// `Promise.prototype`'s `then` and `constructor`, and `Promise`'s `resolve` and species, are unchanged.
        Promise,
        /// The built-in methods and accessors of `RegExp.prototype`, and `RegExp`'s species, are unchanged.
        RegExp,
        /// The iterators of maps, sets and strings are unchanged.
        CollectionIteration,
    }

    /// A built-in function that generated code knows.
    enum Intrinsic: u8 {
        None,
        ArrayConstructor, ArrayIsArray, ArrayPush, ArrayPop,
        FunctionCall, FunctionApply, HasOwnProperty,
        StringCharCodeAt, StringCharAt, StringFromCharCode,
        MathAbs, MathCeil, MathFloor, MathRound, MathTrunc, MathSqrt, MathFround, MathMin, MathMax, MathImul, MathClz32,
        MathPow, MathAtan2, MathSin, MathCos, MathTan, MathAsin, MathAcos, MathAtan, MathExp, MathLog, MathRandom,
        MathSinh, MathTanh, MathLog2, MathLog10, MathLog1p, MathExpm1, MathCbrt,
        MapGet, MapHas, MapSet, SetHas, SetAdd,
        TypedArrayLength, ObjectHasOwn, ObjectIs, FunctionBind, ArrayIndexOf, ArrayIncludes, ArrayAt, MapSize, SetSize,
        StringSlice, StringSubstring, StringLocaleCompare, StringCodePointAt, StringConstructor, NumberConstructor, BooleanConstructor,
        ObjectConstructor, ObjectValueOf, ObjectGetPrototypeOf, DataViewByteLength, IsFinite, ParseInt, IsNaN, NumberIsNaN, NumberIsInteger,
        GetInt8, GetUint8, GetInt16, GetUint16, GetInt32, GetUint32, GetFloat32, GetFloat64,
        SetInt8, SetUint8, SetInt16, SetUint16, SetInt32, SetUint32, SetFloat32, SetFloat64,
        ReturnReceiver, ArrayKeys, ArrayValues, ArrayEntries, TypedArrayKeys, TypedArrayValues, TypedArrayEntries,
        MapKeys, MapValues, MapEntries, SetValues, SetEntries, StringIterate,
        ArrayIteratorNext, MapIteratorNext, SetIteratorNext, StringIteratorNext, GeneratorNext,
    }

    /// A slot of a realm.
    enum RealmSlot: u16 {
        // In the order of the fast elements kinds.
        PackedSmiArrayShape, HoleySmiArrayShape, PackedDoubleArrayShape, HoleyDoubleArrayShape, PackedArrayShape,
        HoleyArrayShape,
        /// The shape of `{}`.
        ObjectShape,
        /// The first shapes of object literals, by their number of in-object fields.
        LiteralShapes,
        /// Zero until a plain function, or a plain constructor, is first bound.
        BoundFunctionShape, BoundConstructorShape,
        IteratorResultShape, SloppyArgumentsShape, StrictArgumentsShape,
        FunctionShape, MethodShape, ClassShape, NativeConstructorShape, BareConstructorShape, GeneratorFunctionShape,
        AsyncFunctionShape, AsyncGeneratorFunctionShape,

        ObjectPrototype, FunctionPrototype, ArrayPrototype, StringPrototype, NumberPrototype, BooleanPrototype,
        SymbolPrototype, BigIntPrototype, IteratorPrototype, AsyncIteratorPrototype, GeneratorPrototype,
        AsyncGeneratorPrototype, GeneratorFunctionPrototype, AsyncFunctionPrototype, AsyncGeneratorFunctionPrototype,
        ErrorPrototype, EvalErrorPrototype, RangeErrorPrototype, ReferenceErrorPrototype, SyntaxErrorPrototype,
        TypeErrorPrototype, UriErrorPrototype, AggregateErrorPrototype, SuppressedErrorPrototype,

        ThrowTypeError,
        /// The accessor pair that has `ThrowTypeError` twice.
        RestrictedAccessor,
        /// The accessor pair of every error's own `stack`.
        ErrorStackAccessor,
        ErrorConstructor,
        /// The shared functions of native closures, by the index of their body.
        NativeTemplates,
        /// `Array.prototype.values`.
        ArrayValues,
        /// `Function.prototype[Symbol.hasInstance]`.
        HasInstance,

        // Jobs, generators, modules and disposal.
        PromiseConstructor, PromisePrototype, PromiseShape, PromiseThen, AsyncCallShape, AsyncFromSyncIteratorPrototype,
        GeneratorFunction, AsyncFunction, AsyncGeneratorFunction, DisposableStackPrototype, AsyncDisposableStackPrototype,
        /// The modules that have been loaded, by type and name.
        ModuleMap,

        // Objects, functions and errors.
        ObjectConstructor, FunctionConstructor, Eval, ObjectToString,
        /// Made when a program first asks for call sites.
        CallSitePrototype,
        /// What `eval` and `new Function` have lately compiled.
        CompilationCache,

        // Arrays, iterators and collections.
        ArrayConstructor, ArrayIteratorPrototype, IteratorConstructor, IteratorHelperPrototype,
        IteratorWrapperPrototype, ReadIterator, ZipIterators, MapPrototype, SetPrototype, MapIteratorPrototype,
        SetIteratorPrototype, WeakMapPrototype, WeakSetPrototype, WeakRefPrototype, FinalizationRegistryPrototype,
        MapSet, SetAdd, ArrayIteratorShape, MapIteratorShape, SetIteratorShape,

        // Buffers and views.
        ArrayBufferConstructor, ArrayBufferPrototype, SharedArrayBufferConstructor, SharedArrayBufferPrototype,
        DataViewPrototype, TypedArray, TypedArrayPrototype,
        // In the order of the typed elements kinds.
        Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float16Array,
        Float32Array, Float64Array, BigInt64Array, BigUint64Array,
        Int8ArrayPrototype, Uint8ArrayPrototype, Uint8ClampedArrayPrototype, Int16ArrayPrototype, Uint16ArrayPrototype,
        Int32ArrayPrototype, Uint32ArrayPrototype, Float16ArrayPrototype, Float32ArrayPrototype, Float64ArrayPrototype,
        BigInt64ArrayPrototype, BigUint64ArrayPrototype,

        // Text, numbers, dates and regular expressions.
        RegExpPrototype, RegExpConstructor, RegExpStringIteratorPrototype, StringIteratorPrototype,
        DatePrototype,
        RegExpShape, MatchResultShape, StringIteratorShape,
        /// The last successful search, which `RegExp.$1` and its like repeat: pattern, subject and start.
        LastPattern, LastSubject, LastMatchStart,
        /// `RegExp.input`.
        LastInput,
        /// The shapes that `JSON.parse` expects.
        JsonShapes,

        // The optional libraries. Zero until each is first used.
        Temporal, InstantPrototype, ZonedDateTimePrototype, PlainDatePrototype, PlainTimePrototype, PlainDateTimePrototype,
        PlainYearMonthPrototype, PlainMonthDayPrototype, DurationPrototype,
        Intl, IntlFallbackSymbol, LocalePrototype, CollatorPrototype, NumberFormatPrototype, DateTimeFormatPrototype,
        PluralRulesPrototype, ListFormatPrototype, RelativeTimeFormatPrototype, DisplayNamesPrototype,
        DurationFormatPrototype, SegmenterPrototype, SegmentsPrototype, SegmentIteratorPrototype,
    }

    /// A Rust function that generated code calls with its arguments in registers.
    enum Entry: u8 {
        Allocate, Interrupt, Unwind, CompileLazy, BudgetSpent, LoopBudgetSpent, Deoptimize, WriteFrames, ObserveBytecode,
        DebuggerStatement, WatchedCallNative, WatchedCallRuntime,
        CallNative, CallRuntime, CallOther, ConstructOther, CreateReceiver, ThrowDerivedResult, RecordCall, ListArguments,
        LoadMiss, LoadSlow, StoreMiss, StoreSlow, DefineMiss, KeyedLoadMiss, KeyedStoreMiss, KeyedDefineMiss,
        LoadGlobalMiss, StoreGlobalMiss, StoreCell, GrowElements, TransitionElements, Migrate,
        Arithmetic, BigIntArithmetic, Compare, StrictEquals, Concatenate, ToString, ToName, ConvertReceiver, InstanceOf, HasProperty, Flatten,
        InternKey, Substring, NoteThrow, CharacterString, CodePointString, NextLiveEntry, CreateClosure, CreateArguments, CreateArray, CreateArrayLiteral, CreateObject,
        CreateRegExp, ConstructArray, NoteArray, ForInEnumerate, ForInFilter, Throw, ReThrow, ThrowUninitialized,
        // These neither allocate nor throw, and get no isolate.
        StringsEqual, Random, FloatMod, FloatPow, FloatAtan2, FloatSin, FloatCos, FloatTan, FloatAsin, FloatAcos,
        FloatAtan, FloatExp, FloatLog, FloatSinh, FloatTanh, FloatLog2, FloatLog10, FloatLog1p, FloatExpm1, FloatCbrt,
    }

    /// A piece of machine code that is linked into the program.
    enum Stub: u8 {
        JsEntry, JsEntryThrow, InterpreterEntryTrampoline, InterpreterResume, CompileLazy, NativeEntry, CallRust,
        CallRustWithArguments, CallRustSaving, WipeStack, Unwind, Deoptimize, LazyDeoptimize, RememberSlot, Allocate, ObserveBytecode,
        GrowProperties, Call, CallClosure, CallRecording, NoteCallee, CallWithList, Construct, ConstructRecording, ConstructReturn,
        LoadIc, LoadIcWithReceiver, LoadMegamorphic, StoreIc, DefineIc, KeyedLoadIc, KeyedStoreIc, KeyedDefineIc,
        StoreGlobalIc, StoreCell,
        Add, Sub, Mul, Div, Mod, Exp, BitwiseOr, BitwiseXor, BitwiseAnd, ShiftLeft, ShiftRight, ShiftRightLogical,
        Inc, Dec, Negate, BitwiseNot, ToNumber, ToNumeric,
        Equal, StrictEqual, LessThan, GreaterThan, LessThanOrEqual, GreaterThanOrEqual,
        Concatenate, TypeOf, InstanceOf, HasProperty, ForInEnumerate, ForInNext, CreateClosure, CreateContext, CreateArguments, ConstructArray, SuspendGenerator, ResumeGenerator,
        FunctionCall, FunctionApply, ArrayPush, ArrayPop, StringCharCodeAt, StringCharAt, MathFloor, MapGet, MapHas, SetHas,
        HasOwnProperty, ObjectHasOwn, ArrayIndexOf, ArrayIncludes, StringSlice, StringSubstring, Substring, ToString,
        StringsEqualSaving, StringLocaleCompare, GeneratorNext, MapSet, SetAdd, CreateObject, CreateArray, AppendList,
    }
}
