//! The `HeapProfiler` domain: snapshots, the allocation timeline and allocation sampling.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use cutaway_layout::{Closure, FunctionFlags, Kind, Value};
use cutaway_vm::{Collection, Vm};
use serde_json::json;

use super::message::{Failure, Params, Reply, done};
use super::objects::{self, Manner};
use super::{inbox, notify, profiler, runtime, session, timestamp};
use crate::heap::tracking::{Timeline, sampling_profile};
use crate::heap::{Piece, SnapshotOptions, write_snapshot};

const DEFAULT_SAMPLING_INTERVAL: f64 = 32768.0;
const UPDATE_INTERVAL: Duration = Duration::from_millis(50);
/// Each update of the timeline collects garbage, so the program gets this many times as long in between.
const RUNNING_SHARE: u32 = 4;

struct Tracking {
    timeline: Timeline,
    next_update: Instant,
    /// A thread wakes the isolate for updates until this is dropped.
    _ticking: Sender<()>,
}

#[derive(Default)]
struct State {
    tracking: Option<Tracking>,
    /// While allocations are sampled: whether those that have died count too.
    samples_dead: Option<bool>,
}

fn state(vm: &mut Vm) -> &mut State {
    vm.extension()
}

pub fn disable(vm: &mut Vm) {
    let State { tracking, samples_dead } = std::mem::take(state(vm));
    tracking.inspect(|_| vm.trace_allocations(false));
    samples_dead.inspect(|_| vm.stop_sampling_allocations());
}

pub fn dispatch(vm: &mut Vm, method: &str, params: &Params) -> Reply {
    match method {
        "enable" => {}
        "disable" => disable(vm),
        "collectGarbage" => vm.collect_garbage(Collection::Full),
        "takeHeapSnapshot" => send_snapshot(vm, params)?,
        "startTrackingHeapObjects" => start_tracking(vm, params.has_flag("trackAllocations"))?,
        "stopTrackingHeapObjects" => {
            update_timeline(vm);
            let sent = send_snapshot(vm, params);
            state(vm).tracking.take().inspect(|_| vm.trace_allocations(false));
            sent?;
        }
        "startSampling" => {
            let interval = params.get::<Option<f64>>("samplingInterval")?.unwrap_or(DEFAULT_SAMPLING_INTERVAL);
            vm.start_sampling_allocations(
                Some(interval).filter(|&bytes| bytes > 0.0).ok_or("Invalid sampling interval")?,
            );
            let flags = ["includeObjectsCollectedByMajorGC", "includeObjectsCollectedByMinorGC"];
            state(vm).samples_dead = Some(flags.iter().any(|flag| params.has_flag(flag)));
        }
        "getSamplingProfile" | "stopSampling" => return send_samples(vm, params, method == "stopSampling"),
        "getObjectByHeapObjectId" => {
            let object = object_with_id(vm, params, "objectId")?;
            return Ok(json!({"result": objects::wrap(vm, object, &Manner::of(params)?)?}));
        }
        "addInspectedHeapObject" => {
            object_with_id(vm, params, "heapObjectId").map(|object| runtime::note_inspected(vm, object))?
        }
        "getHeapObjectId" => {
            let (value, _) = objects::find(vm, &params.get::<String>("objectId")?)?;
            if !value.is_smi() && vm.object_id(value).is_none() {
                vm.assign_object_ids();
            }
            return Ok(json!({"heapSnapshotObjectId": vm.object_id(value).unwrap_or(0).to_string()}));
        }
        _ => return Err(Failure::UnknownMethod),
    }
    done()
}

/// Only an object that a script could hold.
fn object_with_id(vm: &mut Vm, params: &Params, name: &'static str) -> Reply<Value> {
    let id = params.get::<String>(name)?.parse().map_err(|_| "Invalid heap snapshot object id")?;
    let is_internal = |object: Value| {
        matches!(object.kind(), Kind::Module | Kind::AsyncFunctionCall | Kind::AsyncFromSyncIterator)
            || object.cast::<Closure>().is_some_and(|closure| closure.shared().has(FunctionFlags::TOP_LEVEL))
    };
    Ok(vm
        .object_with_id(id)
        .filter(|&found| found.is_object() && !is_internal(found))
        .ok_or("Object is not available")?)
}

fn send_snapshot(vm: &mut Vm, params: &Params) -> Reply<()> {
    let client = session(vm).client.clone().ok_or("The client has left")?;
    let send = |method: &str, params| {
        let is_sent =
            client.try_send(json!({"method": format!("HeapProfiler.{method}"), "params": params}).to_string());
        is_sent.then_some(()).ok_or_else(|| io::Error::other("The client has left"))
    };
    let (tracking, reports_progress) = (state(vm).tracking.take(), params.has_flag("reportProgress"));
    let timeline = tracking.as_ref().map(|tracking| &tracking.timeline);
    let options = SnapshotOptions { shows_numbers: params.has_flag("captureNumericValue"), timeline };
    let mut is_first = true;
    let written = write_snapshot(vm, options, &mut |Piece { text, node_count }| {
        // DevTools gets ready for the text when it hears that the heap has been surveyed.
        if reports_progress && std::mem::take(&mut is_first) {
            send("reportHeapSnapshotProgress", json!({"done": node_count, "total": node_count, "finished": true}))?;
        }
        send("addHeapSnapshotChunk", json!({"chunk": text}))
    });
    state(vm).tracking = tracking;
    vm.poll()?;
    written.map_err(|error| Failure::Refused(error.to_string()))
}

fn start_tracking(vm: &mut Vm, traces_allocations: bool) -> Reply<()> {
    let (inbox, (_ticking, stop)) = (Arc::downgrade(&inbox(vm).ok_or("The client has left")?), mpsc::channel());
    let tick = move || {
        while stop.recv_timeout(UPDATE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            inbox.upgrade().inspect(|inbox| inbox.ring());
        }
    };
    thread::Builder::new().spawn(tick).map_err(|error| Failure::Refused(error.to_string()))?;
    vm.trace_allocations(traces_allocations);
    state(vm).tracking = Some(Tracking { timeline: Timeline::default(), next_update: Instant::now(), _ticking });
    update_timeline(vm);
    Ok(())
}

pub fn update_timeline_if_due(vm: &mut Vm) {
    if !session(vm).is_busy && state(vm).tracking.as_ref().is_some_and(|own| own.next_update <= Instant::now()) {
        update_timeline(vm);
    }
}

fn update_timeline(vm: &mut Vm) {
    let (Some(mut tracking), started) = (state(vm).tracking.take(), Instant::now()) else { return };
    let update = tracking.timeline.update(vm);
    tracking.next_update = Instant::now() + (started.elapsed() * RUNNING_SHARE).max(UPDATE_INTERVAL / 2);
    state(vm).tracking = Some(tracking);
    if !update.changes.is_empty() {
        notify(vm, "HeapProfiler.heapStatsUpdate", json!({"statsUpdate": update.changes.concat()}));
    }
    notify(vm, "HeapProfiler.lastSeenObjectId", json!({"lastSeenObjectId": update.last_id, "timestamp": timestamp()}));
}

/// The profile nests too deeply to be a JSON value, so the answer is sent as text.
fn send_samples(vm: &mut Vm, params: &Params, stops: bool) -> Reply {
    let sampled = state(vm).samples_dead.and_then(|includes_dead| vm.sampled_allocations(includes_dead));
    let mut sampled = sampled.ok_or("The sampling heap profiler was not started.")?;
    if stops {
        state(vm).samples_dead = None;
        vm.stop_sampling_allocations();
    }
    profiler::use_urls(vm, &mut sampled.tree);
    let answer = format!(r#"{{"id":{},"result":{{"profile":{}}}}}"#, params.request_id, sampling_profile(&sampled));
    session(vm).client.iter().for_each(|client| client.send(answer.clone()));
    Err(Failure::Deferred)
}
