//! The code that the client's ignore list hides: steps pass through it, and its exceptions do not pause.

use std::collections::HashMap;

use cutaway_vm::{Js, SourcePlace, Vm};

use crate::protocol::message::{Params, Reply};
use crate::protocol::scripts::{self, Location};
use crate::protocol::{check_pattern, matches};

#[derive(Default)]
struct Ignored {
    /// For URLs.
    patterns: Vec<String>,
    has_nameless: bool,
    /// By script id: the positions at which ignoring starts and stops by turns.
    boundaries: HashMap<i32, Vec<u32>>,
}

pub fn reset(vm: &mut Vm) {
    *vm.extension() = Ignored::default();
}

pub fn set_patterns(vm: &mut Vm, params: &Params) -> Reply<()> {
    let patterns: Vec<String> = params.get("patterns")?;
    patterns.iter().try_for_each(|pattern| check_pattern(vm, pattern))?;
    let ignored = vm.extension::<Ignored>();
    (ignored.patterns, ignored.has_nameless) = (patterns, params.has_flag("skipAnonymous"));
    Ok(())
}

pub fn set_ranges(vm: &mut Vm, params: &Params) -> Reply<()> {
    let script = scripts::find(vm, &params.get::<String>("scriptId")?)?;
    let positions = params.get::<Vec<Location>>("positions")?.iter().map(|at| at.position_in(vm, script)).collect();
    vm.extension::<Ignored>().boundaries.insert(script.id(), positions);
    Ok(())
}

pub fn is_ignored(vm: &mut Vm, SourcePlace { script, position }: SourcePlace) -> Js<bool> {
    let (url, ignored) = (scripts::url(vm, script), vm.extension::<Ignored>());
    let passed = ignored.boundaries.get(&script.id()).map_or(0, |all| all.partition_point(|&at| at <= position));
    let is_in_range = passed % 2 == 1;
    if is_in_range || url.is_empty() {
        return Ok(is_in_range || ignored.has_nameless);
    }
    ignored.patterns.clone().iter().try_fold(false, |found, pattern| Ok(found || matches(vm, pattern, "", &url)?))
}
