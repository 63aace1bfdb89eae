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
    /// `(closure)`: makes the generator object of a resumable function, with room for all its registers.
    CreateGenerator,
}
