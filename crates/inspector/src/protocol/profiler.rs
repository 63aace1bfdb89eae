//! The `Profiler` domain: CPU profiles.

use std::time::Duration;

use cutaway_vm::Vm;
use cutaway_vm::inside::CallTree;
use serde_json::json;

use super::message::{Failure, Params, Reply, done};
use super::scripts;
use crate::profile;

#[derive(Default)]
struct State {
    interval: Option<Duration>,
    /// The running profile is the client's, not the host's.
    is_profiling: bool,
}

fn state(vm: &mut Vm) -> &mut State {
    vm.extension()
}

/// Has the frames name their scripts as the client knows them.
pub fn use_urls(vm: &mut Vm, tree: &mut CallTree) {
    tree.frames.iter_mut().for_each(|frame| frame.script_name = scripts::url_of_name(vm, &frame.script_name));
}

pub fn disable(vm: &mut Vm) {
    if std::mem::take(state(vm)).is_profiling {
        vm.stop_profiling();
    }
}

pub fn dispatch(vm: &mut Vm, method: &str, params: &Params) -> Reply {
    match method {
        "enable" => {}
        "disable" => disable(vm),
        "setSamplingInterval" if state(vm).is_profiling => Err("Cannot change sampling interval when profiling.")?,
        "setSamplingInterval" => state(vm).interval = Some(Duration::from_micros(params.get("interval")?)),
        "start" if state(vm).is_profiling => {}
        "start" if vm.is_profiling() => Err("The program is already taking a profile of its own")?,
        "start" => {
            let interval = state(vm).interval.unwrap_or(profile::DEFAULT_INTERVAL);
            state(vm).is_profiling = vm.start_profiling(interval).then_some(true).ok_or("The system has no timer")?;
        }
        "stop" => {
            let stopped = std::mem::take(&mut state(vm).is_profiling).then(|| vm.stop_profiling()).flatten();
            let mut stopped = stopped.ok_or("No recording profiles found")?;
            use_urls(vm, &mut stopped.tree);
            return Ok(json!({"profile": profile::describe(&stopped)}));
        }
        _ => return Err(Failure::UnknownMethod),
    }
    done()
}
