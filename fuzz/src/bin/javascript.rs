//! Any text is refused or compiles to valid bytecode, alike whether its functions are parsed early or late.

#![no_main]

use cutaway_compiler::{Error, ErrorKind, Function, Options, Source, StackLimit};
use cutaway_compiler::{compile_eval, compile_function, compile_module, compile_repl_input, compile_script};
use fuzz_targets::{latin1, utf16};

type Compile = fn(Source, &Options) -> Result<Function, Error>;

const GOALS: [Compile; 4] = [
    compile_script,
    |source, options| Ok(compile_module(source, options)?.0),
    |source, options| compile_eval(source, &Default::default(), options),
    compile_repl_input,
];

fn options(is_eager: bool) -> Options<'static> {
    Options { is_eager, describe_scopes: is_eager, ..Options::new(StackLimit::below_here(1 << 20)) }
}

fn compare(source: Source, eager: &Function, lazy: &Function) {
    let compile = || compile_function(source, &lazy.info.description, &options(false));
    let late = match lazy.code.as_deref().cloned().map_or_else(compile, Ok) {
        Ok(late) => late,
        Err(error) => return assert_eq!(error.kind, ErrorKind::StackOverflow, "a late error: {error}"),
    };
    let early = eager.code.as_ref().unwrap();
    cutaway_bytecode::verify(&early.bytecode).unwrap();
    assert_eq!(early.bytecode.code, late.bytecode.code, "the function at {}", eager.info.position);
    assert_eq!(early.functions.len(), late.functions.len());
    early.functions.iter().zip(&late.functions).for_each(|(eager, lazy)| compare(source, eager, lazy));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (narrow, wide) = (latin1(&text), utf16(&text));
    let source = narrow.as_deref().map_or(Source::Utf16(&wide), Source::Latin1);
    // One of the other goals is enough: they differ from a script only at the top level.
    for compile in [GOALS[0], GOALS[1 + bytes.len() % 3]] {
        match (compile(Source::Utf16(&wide), &options(true)), compile(source, &options(false))) {
            (Ok(eager), Ok(lazy)) => compare(source, &eager, &lazy),
            (Err(error), _) | (_, Err(error)) if error.kind == ErrorKind::StackOverflow => {}
            (eager, lazy) => {
                let (eager, lazy) = (eager.err(), lazy.err());
                assert_eq!(eager, lazy);
                let span = eager.unwrap().span;
                assert!(span.start <= span.end && span.end as usize <= wide.len());
            }
        }
    }
});
