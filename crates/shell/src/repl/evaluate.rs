//! Running what has been typed.

use builtins::promise::Promise;
use cutaway::Handle;
use cutaway::internals::create_script;
use cutaway::internals::vm::Goal;

use crate::inspect::{Settings, inspect};
use crate::output::Stream;
use crate::prelude::*;
use crate::{events, run};

/// What the REPL last put in `_`.
#[derive(Default)]
struct LastResult(Option<Handle>);

fn compile_exactly(vm: &mut Vm, text: &str) -> Js<SharedFunction> {
    let script = create_script(vm, "repl", text)?;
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

/// Whether more lines could make the input parse.
pub fn is_unfinished(vm: &mut Vm, input: &str) -> Js<bool> {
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

pub fn print_result(vm: &mut Vm, input: &str) -> Js<()> {
    let shared = compile(vm, input)?;
    let closure = vm.create_closure(shared, Value::ZERO);
    let mut result = vm.call(closure.value(), Value::UNDEFINED, &[])?;
    if shared.has(FunctionFlags::ASYNC) {
        let Some(value) = run::settle(vm, Promise::unchecked(result))? else {
            Stream::Errors.write_line("Nothing is left that could settle the awaited promise.");
            return Ok(());
        };
        result = value;
    }
    remember(vm, result)?;
    let settings = Settings { has_colours: Stream::Output.has_colours(), ..Settings::default() };
    let table = crate::globals::inside::table_of(vm, result)?;
    Stream::Output.write_line(table.map_or_else(|| inspect(vm, result, settings), Ok)?);
    events::checkpoint(vm)
}

/// Puts the result in `_`, unless the program uses that name.
fn remember(vm: &mut Vm, result: Value) -> Js<()> {
    let (global, name) = (vm.realm().global(), vm.name("_"));
    let last = vm.extension::<LastResult>().0.clone().map(|handle| handle.get(vm)).transpose()?;
    if vm.peek(global, name) == last {
        vm.try_create_data_property(global, name, result)?;
        vm.extension::<LastResult>().0 = Some(Handle::new(vm, result));
    }
    Ok(())
}
