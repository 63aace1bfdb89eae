//! The rare operations, which `CallRuntime` hands to Rust.
//!
//! An entry sees only its arguments: pass `<context>` or `<closure>` where it needs them. An entry that serves a
//! path which always throws returns the error, and a `Throw` follows it, so that the optimizer sees the path end.

macro_rules! runtime_entries {
    ($($(#[doc = $doc:literal])+ $name:ident,)*) => {
        /// An entry of the runtime. Each comment starts with the arguments.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Runtime {
            $($(#[doc = $doc])+ $name),*
        }

        impl Runtime {
            pub const ALL: &[Runtime] = &[$(Runtime::$name),*];

            pub fn name(self) -> &'static str {
                [$(stringify!($name)),*][self as usize]
            }

            pub fn from_name(name: &str) -> Option<Runtime> {
                Self::ALL.iter().copied().find(|entry| entry.name() == name)
            }
        }
    };
}

runtime_entries! {
    /// `(name, ...arguments)`: calls the native `%name`.
    Native,
    /// `(value)`: the specification's ToObject.
    ToObject,

    /// `(message)`: makes a `TypeError`.
    NewTypeError,
    /// `(message)`: makes a `ReferenceError`.
    NewReferenceError,
    /// `(value)`: makes the `TypeError` "… is not iterable".
    NewNotIterableError,
    /// `(value)`: makes the `TypeError` "Iterator result … is not an object".
    NewIteratorResultError,
    /// `(value, key)`: makes the `TypeError` for destructuring `value`, which is `null` or `undefined`. `key` is the
    /// pattern's first property name, or `undefined`.
    NewDestructuringError,

    /// `(lets, consts, functions, vars, hoisted, deletable)`: the first five are lists of distinct names. Makes all the
    /// checks of GlobalDeclarationInstantiation (EvalDeclarationInstantiation if `deletable`), then creates the
    /// uninitialized lexical cells, and `undefined` properties for `vars`. `hoisted` names functions in sloppy blocks:
    /// each is a `var`, but is skipped where that would throw. `functions` get their values later.
    DeclareGlobals,
    /// `(name, function, deletable)`: CreateGlobalFunctionBinding.
    DefineGlobalFunction,
    /// `(name, value)`: initializes a top-level `let`, `const` or `class`.
    InitializeGlobalLexical,
    /// `(name, value)`: a sloppy assignment to the global object's property, unless a lexical cell has that name.
    StoreHoistedGlobal,
    /// `(name, value)`: `StaGlobal` for strict code in a sloppy function.
    StoreGlobalStrict,
    /// `()`: gives the realm's global `this`.
    GlobalThis,
    /// `(name)`: `delete name`. False for a lexical cell, otherwise a sloppy delete on the global object.
    DeleteGlobal,

    /// `(object, key, value)`: `SetKeyedProperty` for strict code in a sloppy function.
    SetPropertyStrict,
    /// `(object, key, is_strict)`: `delete object[key]`, on any two values. Gives a boolean.
    DeleteProperty,
    /// `(base, key, receiver)`: `ToObject(base).[[Get]](ToPropertyKey(key), receiver)`.
    GetSuperProperty,
    /// `(base, key, receiver, value, is_strict)`: the same for `[[Set]]`. A failure throws if `is_strict`.
    SetSuperProperty,

    /// `(object, name)`: HasBinding of a `with` environment: HasProperty, then `Symbol.unscopables`. Gives a boolean.
    HasWithBinding,
    /// `(object, name, is_strict)`: GetBindingValue of an object environment.
    GetWithBinding,
    /// `(object, name, value, is_strict)`: SetMutableBinding of an object environment.
    SetWithBinding,
    /// `(variables, name)`: gives `variables`, or a new object with no prototype if that is `undefined`, after adding
    /// an ordinary property `name` of `undefined` if it has none. It holds the variables that sloppy `eval` declares.
    DeclareEvalVariable,
    /// `(callee, source, closure, context, index)`: gives `callee`, unless it is this realm's `eval` and `source` is a
    /// string. Then it compiles `source` for entry `index` of the `eval_sites` of `closure`'s code, and gives a closure
    /// over `context`. The bytecode calls the result in either case.
    ResolveEval,
    /// `(arguments, context, slots)`: makes element `i` of a new sloppy arguments object, if it has one, an alias of
    /// slot `slots[i]` of `context`. `slots` is a list of numbers, with `undefined` for an element that is not mapped.
    MapArguments,

    /// `(target, source)`: CopyDataProperties, for `{...source}`.
    CopyDataProperties,
    /// `(source, ...excluded)`: a new object by CopyDataProperties. Each excluded key is a primitive.
    CopyRestProperties,
    /// `(object, prototype)`: `__proto__: prototype` in a literal. Ignores anything but an object or `null`.
    SetLiteralPrototype,
    /// `(object, key, function)`: DefinePropertyOrThrow of a class's method: writable, configurable, not enumerable.
    /// Here and below a key is any primitive, still to be converted.
    DefineMethod,
    /// `(object, key, function, is_enumerable)`: DefinePropertyOrThrow of a configurable getter, keeping any setter.
    DefineGetter,
    /// `(object, key, function, is_enumerable)`: the same for a setter.
    DefineSetter,
    /// `(function, key, prefix)`: SetFunctionName on a new closure, replacing its `name`. `prefix` is `""`, `"get "` or
    /// `"set "`. Gives `function`.
    SetFunctionName,
    /// `(closure, position, cooked, raw)`: the frozen template object, made from two lists the first time and then
    /// remembered by `position` in `closure`'s script.
    GetTemplateObject,

    /// `(heritage)`: makes a class's prototype object. `heritage` is the hole if there is no `extends`; otherwise this
    /// throws unless it is `null`, or a constructor whose `prototype` is an object or `null`.
    CreateClassPrototype,
    /// `(constructor, prototype, heritage)`: gives a new class constructor its fixed `prototype` property, gives that
    /// its `constructor`, and makes `heritage` the constructor's `[[Prototype]]` unless it is the hole or `null`.
    InitializeClass,
    /// `(description)`: makes a private name, such as `#x`. A class's brand is one too, described by the class's name.
    CreatePrivateName,

    /// `()`: gives `Symbol.iterator`.
    IteratorSymbol,
    /// `(value)`: the iterator object of GetIterator(value, async), which may wrap a synchronous one. Does not read
    /// `next` from the result.
    GetAsyncIterator,
    /// `(array, index)`: makes a built-in array iterator of values whose next index is `index`.
    CreateArrayIterator,
    /// `(array, iterable)`: adds the values to a new array and gives its length, if iterating would run no JavaScript.
    /// Otherwise it gives `undefined`.
    AppendPlainList,
    /// `(object, length)`: the specification's ArraySpeciesCreate.
    ArraySpeciesCreate,
    /// `(target, index, value)`: defines `value`, or its elements if it is an array, from `index` on. Gives the next
    /// index.
    AppendFlattened,
    /// `(value, method)`: the length of a typed array, which must be in bounds. `method` is for the error.
    ValidateTypedArray,

    /// `(closure)`: makes the generator object of a resumable function, with room for all its registers, marked as
    /// running. To resume it, store the input and the mode in it and call `closure` with it in place of `new.target`.
    ///
    /// A generator or async generator function calls this after binding its parameters, suspends, and returns the
    /// object; resume that first suspension only with `next`. A resumption that throws, or that returns with the
    /// generator still marked as running, has finished it. A plain generator returns complete iterator results. An
    /// async generator returns bare values, already awaited: after `Await` the value means nothing, after any other
    /// suspension it is yielded, and otherwise it is the final one. It awaits the input of a `return` itself.
    ///
    /// An async function calls this first, and the object then also owns a new promise. Every return gives that
    /// promise, and it never throws.
    CreateGenerator,
    /// `(generator, value)`: arranges for `generator` to be resumed, with `next` or `throw`, when
    /// PromiseResolve(value) settles. The function suspends next. Gives an async function's promise.
    Await,
    /// `(generator, value)`: resolves an async function's promise, and gives it. The promise may stand for the
    /// generator.
    ResolveAsyncFunction,
    /// `(generator, error)`: rejects an async function's promise, and gives it.
    RejectAsyncFunction,

    /// `(closure, index)`: gives cell `index` of `closure`'s module. See the compiler's `ModuleRecord`.
    ModuleCell,
    /// `(closure)`: gives `import.meta` of `closure`'s module.
    ImportMeta,
    /// `(closure, specifier, options)`: `import(specifier, options)` from `closure`'s script. Gives a promise.
    DynamicImport,

    /// `()`: makes an empty list of disposable resources, with no error.
    CreateDisposables,
    /// `(disposables, value, is_async)`: AddDisposableResource, for `using` or `await using`.
    AddDisposable,
    /// `(disposables, error)`: makes `error` the list's error, as a `SuppressedError` over any that it already has.
    AddDisposalError,
    /// `(disposables)`: runs DisposeResources, adding what the methods throw as `AddDisposalError` does, up to its next
    /// Await, and gives the value to await; the next call goes on from there. At the end it throws the list's error,
    /// or gives the hole.
    DisposeUntilAwait,
}
