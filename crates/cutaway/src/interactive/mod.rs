//! What a read-eval-print loop needs.

mod complete;

use cutaway_vm::Goal;

use crate::raw::{self, FunctionFlags, Js, SharedFunction, Vm, builtins};
use crate::{Context, Promise, Result, Value};

/// What some input gave.
#[derive(Clone, Debug)]
pub enum Evaluation {
    Finished(Value),
    /// The input uses `await`, and this is the promise of its value.
    Awaiting(Promise),
}

/// From now on, a script may declare a global `let`, `const` or `class` again.
pub fn allow_redeclaration(cx: &mut Context) {
    builtins::allow_redeclaration(cx.vm(), true);
}

fn compile_exactly(vm: &mut Vm, text: &str) -> Js<SharedFunction> {
    let script = crate::script::create(vm, "repl", text)?;
    Ok(vm.compile(script, Goal::Repl)?.0)
}

/// `{a: 1}` is an object here, not a block.
fn compile(vm: &mut Vm, input: &str) -> Js<SharedFunction> {
    if input.trim_start().starts_with('{') && input.trim_end().ends_with('}') {
        let as_expression = compile_exactly(vm, &format!("({input})"));
        if let Ok(shared) = vm.completion(as_expression)? {
            return Ok(shared);
        }
    }
    compile_exactly(vm, input)
}

fn needs_more(vm: &mut Vm, input: &str) -> Js<bool> {
    let is_cut_short = |vm: &mut Vm, text: &str| {
        let Err(throw) = compile(vm, text) else { return Ok(false) };
        let (place, error) = (vm.thrown_place(), vm.catch(throw)?);
        let is_at_end = place.is_some_and(|place| place.position >= place.script.source().length());
        Ok(is_at_end || vm.describe(error).ends_with("end of input"))
    };
    let is_object = input.trim_start().starts_with('{') && !input.trim_end().ends_with('}');
    let parses = compile(vm, input);
    if vm.completion(parses)?.is_ok() {
        return Ok(false);
    }
    let closed_comment = format!("{input}*/(");
    Ok(is_cut_short(vm, input)?
        || (is_object && is_cut_short(vm, &format!("({input}"))?)
        || (input.contains("/*") && is_cut_short(vm, &closed_comment)?))
}

/// Whether more lines could make the input parse.
pub fn is_unfinished(cx: &mut Context, input: &str) -> Result<bool> {
    cx.run(|vm| needs_more(vm, input))
}

/// Runs input as a script in which `await` is allowed, and `{a: 1}` is an object.
pub fn evaluate(cx: &mut Context, input: &str) -> Result<Evaluation> {
    cx.run(|vm| {
        let shared = compile(vm, input)?;
        let closure = vm.create_closure(shared, raw::Value::ZERO);
        let result = vm.call(closure.value(), raw::Value::UNDEFINED, &[])?;
        Ok(match shared.has(FunctionFlags::ASYNC) {
            true => Evaluation::Awaiting(Promise::wrap(vm, result)),
            false => Evaluation::Finished(Value::wrap(vm, result)),
        })
    })
}

/// The offset of the word that ends `line`, and the globals or properties that it could name. It runs no JavaScript.
pub fn completions(cx: &mut Context, line: &str) -> Result<(usize, Vec<String>)> {
    cx.run(|vm| complete::candidates(vm, line))
}
