//! Running what has been typed.

use cutaway::interactive::{self, Evaluation};
use cutaway::{Attributes, inside};

use crate::output::Stream;
use crate::prelude::*;
use crate::run;

/// What the REPL last put in `_`.
#[derive(Default)]
struct LastResult(Option<Value>);

pub fn print_result(engine: &mut Engine, input: &str) -> Result<()> {
    let result = match interactive::evaluate(engine, input)? {
        Evaluation::Finished(value) => Some(value),
        Evaluation::Awaiting(promise) => run::settle(engine, &promise)?,
    };
    let Some(result) = result else {
        Stream::Errors.write_line("Nothing is left that could settle the awaited promise.");
        return Ok(());
    };
    remember(engine, &result)?;
    let table = inside::table_of(engine, &result)?;
    Stream::Output.write_line(table.map_or_else(|| Stream::Output.inspect().show(engine, &result), Ok)?);
    engine.run_jobs()
}

/// Puts the result in `_`, unless the program uses that name.
fn remember(cx: &mut Context, result: &Value) -> Result<()> {
    let global = cx.globals();
    let is_ours = match (global.peek(cx, "_")?, cx.data::<LastResult>().0.clone()) {
        (Some(now), Some(last)) => now.is_same(cx, &last)?,
        (now, last) => now.is_none() && last.is_none(),
    };
    if is_ours && global.define(cx, "_", result, Attributes::DEFAULT).is_ok() {
        cx.data::<LastResult>().0 = Some(result.clone());
    }
    Ok(())
}
