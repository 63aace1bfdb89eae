//! Cutaway's bytecode generator: source text in, plain data out.
//!
//! Compiling is deterministic and touches no heap. Inner functions come back without code unless they look as if they
//! are called at once; [`compile_function`] compiles one from its [`Description`] and the same source.
//!
//! Every top level is called with no arguments, and ignores its receiver. A script, an indirect `eval` and a module
//! need no outer context; direct `eval` code is a closure over the context of its call.

mod generator;
mod output;

pub use cutaway_syntax::scope::{Location, ScopeKind, VariableKind};
use cutaway_syntax::{Arena, Goal};
pub use cutaway_syntax::{
    Error, ErrorKind, EvalSite, FunctionKind, Grammar, Import, LocalExport, ModuleRecord, Options, Program, Role,
    SavedScope, Source, Span, StackLimit, scopes_text, stored, tree_text,
};
pub use output::{Code, DebugInfo, DebugScope, Description, Function, FunctionInfo, RegisterVariable};

fn compile(source: Source, goal: Goal, options: &Options) -> Result<(Function, ModuleRecord), Error> {
    let arena = Arena::default();
    let program = cutaway_syntax::parse(&arena, source, &goal, options)?;
    let record = program.module.clone();
    Ok((generator::generate(program, goal, options)?, record))
}

/// The function returns the script's completion value.
pub fn compile_script(source: Source, options: &Options) -> Result<Function, Error> {
    Ok(compile(source, Goal::Script, options)?.0)
}

/// Like [`compile_script`], but a script that uses `await` is an async function.
pub fn compile_repl_input(source: Source, options: &Options) -> Result<Function, Error> {
    Ok(compile(source, Goal::Repl, options)?.0)
}

/// Call the function once the module's cells are linked. It initializes the module's function declarations, and returns
/// a closure that evaluates the body: an async function if the record has top-level `await`.
pub fn compile_module(source: Source, options: &Options) -> Result<(Function, ModuleRecord), Error> {
    compile(source, Goal::Module, options)
}

/// The function returns the completion value. For an indirect `eval`, `site` is the default.
pub fn compile_eval(source: Source, site: &EvalSite, options: &Options) -> Result<Function, Error> {
    Ok(compile(source, Goal::Eval(site.clone()), options)?.0)
}

/// For `new Function` and its kin. `source` is `function anonymous(a,b\n) {\n…\n}`, perhaps with `async` or `*`, and
/// `parameters_end` is the offset of that `)`. The result is a script that returns the function.
pub fn compile_dynamic_function(source: Source, parameters_end: u32, options: &Options) -> Result<Function, Error> {
    Ok(compile(source, Goal::DynamicFunction { parameters_end }, options)?.0)
}

/// Compiles a function found earlier in `source`. If it [can be compiled](Description::can_compile), this fails only
/// at a limit or an interrupt.
pub fn compile_function(source: Source, description: &Description, options: &Options) -> Result<Code, Error> {
    let no_text = || Error::syntax("The function has no source text of its own", Span::default());
    if !description.can_compile() {
        return Err(no_text());
    }
    compile(source, description.goal.clone(), options)?.0.code.map(|code| *code).ok_or_else(no_text)
}

/// Compiles again the function that has the instructions `code`, to learn what a debugger needs.
pub fn describe_function(source: Source, info: &FunctionInfo, code: &[u8], options: &Options) -> Option<DebugInfo> {
    let options = Options { describe_scopes: true, observer: None, ..*options };
    // A function with no text of its own comes with the one around it.
    let mut candidates = vec![compile(source, info.description.goal.clone(), &options).ok()?.0];
    while let Some(Function { info: found, code: compiled }) = candidates.pop() {
        let Some(compiled) = compiled else { continue };
        if found.position == info.position && compiled.bytecode.code == code {
            return compiled.debug.map(|debug| *debug);
        }
        candidates.extend(compiled.functions);
    }
    None
}

/// The text for a message such as "a.b is not a function", given the source position of the instruction that failed.
pub fn render_expression(
    source: Source,
    function: &Description,
    position: u32,
    role: Role,
    options: &Options,
) -> Option<String> {
    cutaway_syntax::render_expression(source, &function.goal, position, role, options)
}
