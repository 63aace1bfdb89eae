//! The natives that move a function between tiers, and those for debugging.

use std::io::Write;

use cutaway_layout::*;
use cutaway_macros::native;
use cutaway_vm::inside::Layout;
use cutaway_vm::{Args, BestTier, Js, Vm};

/// The bits of V8's `%GetOptimizationStatus`.
const IS_FUNCTION: i32 = 1;
const OPTIMIZED: i32 = 1 << 3;
const TOP_TIER: i32 = 1 << 5;
const INTERPRETED: i32 = 1 << 6;
const BASELINE: i32 = 1 << 14;
const NOT_COMPILED: i32 = 1 << 17;

fn script_function(vm: &mut Vm, args: Args) -> Js<SharedFunction> {
    let function = args.at(0).cast::<Closure>().map(Closure::shared);
    let own = function.filter(|function| !function.has(FunctionFlags::BUILTIN | FunctionFlags::NATIVE));
    own.map_or_else(|| vm.type_error("This native takes a function that a script defines"), Ok)
}

/// Does `action` to the first argument, once that has bytecode.
fn with_compiled(vm: &mut Vm, args: Args, action: fn(&mut Vm, SharedFunction)) -> Js<Value> {
    let function = script_function(vm, args)?;
    vm.ensure_bytecode(function)?;
    action(vm, function);
    Ok(Value::UNDEFINED)
}

/// Does `action` to the function that called the native.
fn with_running(vm: &mut Vm, action: fn(&mut Vm, SharedFunction)) -> Js<Value> {
    vm.running_function().filter(|function| function.bytecode().is_some()).inspect(|&function| action(vm, function));
    Ok(Value::UNDEFINED)
}

#[native("PrepareFunctionForOptimization")]
fn prepare_function_for_optimization(vm: &mut Vm, args: Args) -> Js<Value> {
    with_compiled(vm, args, Vm::ensure_feedback)
}

#[native("OptimizeFunctionOnNextCall")]
fn optimize_function_on_next_call(vm: &mut Vm, args: Args) -> Js<Value> {
    with_compiled(vm, args, |vm, function| {
        vm.ensure_feedback(function);
        vm.optimize_on_next_call(function);
    })
}

#[native("OptimizeOsr")]
fn optimize_osr(vm: &mut Vm, _: Args) -> Js<Value> {
    with_running(vm, Vm::optimize_running_loop)
}

#[native("CompileBaseline")]
fn compile_baseline(vm: &mut Vm, args: Args) -> Js<Value> {
    with_compiled(vm, args, Vm::compile_baseline)
}

#[native("NeverOptimizeFunction")]
fn never_optimize_function(vm: &mut Vm, args: Args) -> Js<Value> {
    let function = script_function(vm, args)?;
    function.set_flags(function.flags() | FunctionFlags::NEVER_OPTIMIZE);
    vm.deoptimize_function(function);
    Ok(Value::UNDEFINED)
}

#[native("DeoptimizeFunction")]
fn deoptimize_function(vm: &mut Vm, args: Args) -> Js<Value> {
    let function = script_function(vm, args)?;
    vm.deoptimize_function(function);
    Ok(Value::UNDEFINED)
}

#[native("DeoptimizeNow")]
fn deoptimize_now(vm: &mut Vm, _: Args) -> Js<Value> {
    with_running(vm, Vm::deoptimize_function)
}

#[native("ClearFunctionFeedback")]
fn clear_function_feedback(vm: &mut Vm, args: Args) -> Js<Value> {
    with_compiled(vm, args, Vm::clear_feedback)
}

#[native("GetOptimizationStatus")]
fn get_optimization_status(vm: &mut Vm, args: Args) -> Js<Value> {
    let function = script_function(vm, args)?;
    let tier = match vm.best_tier(function) {
        BestTier::Full => OPTIMIZED | TOP_TIER,
        BestTier::Quick => OPTIMIZED,
        BestTier::Baseline => BASELINE,
        BestTier::Interpreter => INTERPRETED,
        BestTier::Uncompiled => NOT_COMPILED,
    };
    Ok(Value::smi(IS_FUNCTION | tier))
}

#[native("DebugPrint")]
fn debug_print(_: &mut Vm, args: Args) -> Js<Value> {
    _ = writeln!(std::io::stdout(), "{}", Layout::of(args.at(0)));
    Ok(args.at(0))
}

/// Stops in the debugger. With none attached the signal ends the process, as in V8.
#[native("SystemBreak")]
fn system_break(_: &mut Vm, _: Args) -> Js<Value> {
    cutaway_vm::inside::trap();
    Ok(Value::UNDEFINED)
}
