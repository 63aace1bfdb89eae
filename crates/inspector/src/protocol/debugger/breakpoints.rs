//! Breakpoints: what the client asked for, and the instructions that this comes to.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use cutaway_layout::*;
use cutaway_vm::debug::{BreakLocation, DebugFrame};
use cutaway_vm::{Handle, Js, List, SourcePlace, Vm};
use serde_json::{Value as Json, json};

use super::{muted, stepping};
use crate::protocol::message::{Params, Reply};
use crate::protocol::runtime::evaluate;
use crate::protocol::scripts::{self, Known, Location};
use crate::protocol::{check_pattern, held, matches, notify, while_busy};

/// The id of the breakpoint of `continueToLocation`, which the client is not told of.
const TEMPORARY: &str = "";
const MAX_POSSIBLE: usize = 1000;
const MAX_CACHED_FUNCTIONS: usize = 1000;
/// How far on from a position a place to stop is first looked for. The functions in that stretch are compiled.
const FIRST_STRETCH: u32 = 64;

#[derive(Clone)]
enum Target {
    /// The location has its id.
    Script,
    Url(String),
    Pattern(String),
    Hash(String),
}

#[derive(Clone)]
struct Request {
    target: Target,
    location: Location,
    condition: String,
}

/// An instruction at which a request has come to lie.
#[derive(Clone)]
struct Site {
    id: String,
    function: Handle,
    offset: u32,
    /// The script's id, and a position in it.
    place: (i32, u32),
}

#[derive(Default)]
struct Breakpoints {
    requests: BTreeMap<String, Request>,
    sites: Vec<Site>,
    are_inactive: bool,
    /// Where a step goes on after an `await`.
    resumption: Option<(Handle, u32)>,
    /// The id of the breakpoint before each script, and whether only those with source maps count.
    before_scripts: Option<(String, bool)>,
    /// By the word of a function, which never moves.
    locations: HashMap<u32, (Handle, Arc<[BreakLocation]>)>,
}

fn state(vm: &mut Vm) -> &mut Breakpoints {
    vm.extension()
}

pub fn are_active(vm: &mut Vm) -> bool {
    !state(vm).are_inactive
}

pub fn set_active(vm: &mut Vm, are_active: bool) {
    state(vm).are_inactive = !are_active;
}

fn locations_of(vm: &mut Vm, function: SharedFunction) -> Arc<[BreakLocation]> {
    if let Some((_, known)) = state(vm).locations.get(&function.word()) {
        return known.clone();
    }
    let (handle, found) = (vm.create_handle(function.value()), Arc::<[_]>::from(vm.break_locations(function)));
    let cache = &mut state(vm).locations;
    if cache.len() == MAX_CACHED_FUNCTIONS {
        cache.clear();
    }
    cache.insert(function.word(), (handle, found.clone()));
    found
}

pub fn location_at(vm: &mut Vm, function: SharedFunction, offset: u32) -> Option<BreakLocation> {
    let all = locations_of(vm, function);
    all.binary_search_by_key(&offset, |location| location.offset).ok().map(|index| all[index])
}

/// With those inside them, if they were compiled along with it.
fn add_inner_functions(vm: &mut Vm, functions: &mut List, outer: SharedFunction) -> Js<()> {
    vm.check_stack()?;
    let Some(pool) = outer.bytecode() else { return Ok(()) };
    let mut inner = (0..pool.length()).filter_map(|index| pool.get(index).cast::<SharedFunction>());
    inner.try_for_each(|inner| functions.push(vm, inner).and_then(|()| add_inner_functions(vm, functions, inner)))
}

/// By rising position. It compiles the functions that reach into the range, and adds those inside them to `functions`.
fn locations_in(vm: &mut Vm, functions: &mut List, range: Range<u32>) -> Js<Vec<(Handle, BreakLocation)>> {
    let (mut found, mut next) = (Vec::new(), 0);
    while next < functions.len() {
        let function = SharedFunction::unchecked(functions.get(next));
        next += 1;
        let span = vm.function_data(function).info.as_ref().map(|info| info.span).unwrap_or_default();
        if span.end <= range.start || range.end <= span.start {
            continue;
        }
        if function.bytecode().is_none() {
            vm.ensure_bytecode(function)?;
            add_inner_functions(vm, functions, function)?;
        }
        let handle = vm.create_handle(function.value());
        let own = locations_of(vm, function);
        found.extend(own.iter().filter(|at| range.contains(&at.position)).map(|&at| (handle.clone(), at)));
    }
    found.sort_by_key(|(_, location)| location.position);
    Ok(found)
}

pub fn possible(vm: &mut Vm, params: &Params) -> Reply {
    let (start, end) = (params.get::<Location>("start")?, params.get::<Option<Location>>("end")?);
    let script = scripts::find(vm, &start.script_id)?;
    let range = start.position_in(vm, script)..end.map_or(u32::MAX, |end| end.position_in(vm, script));
    let mut functions = vm.find_functions(|own| own == script)?;
    let mut found = locations_in(vm, &mut functions, range)?;
    found.dedup_by_key(|(_, location)| location.position);
    let describe = |(_, BreakLocation { position, is_return, .. }): (Handle, BreakLocation)| {
        let mut location = scripts::location(vm, SourcePlace { script, position });
        if is_return {
            location["type"] = "return".into();
        }
        location
    };
    Ok(json!({"locations": found.into_iter().take(MAX_POSSIBLE).map(describe).collect::<Json>()}))
}

/// Makes a function's code agree with its sites.
fn patch(vm: &mut Vm, function: Value) {
    let own = state(vm);
    let all: Vec<_> =
        own.sites.iter().map(|site| (site.function.clone(), site.offset)).chain(own.resumption.clone()).collect();
    let offsets: Vec<u32> = all.iter().filter(|site| held(vm, &site.0) == function).map(|site| site.1).collect();
    vm.set_breakpoints(SharedFunction::unchecked(function), &offsets);
}

/// Puts a breakpoint at the first place to stop from `wanted` on, and gives that place.
fn place_in(vm: &mut Vm, script: Script, id: &str, wanted: &Location) -> Js<Option<Json>> {
    let (start, mut functions) = (wanted.position_in(vm, script), vm.find_functions(|own| own == script)?);
    let (mut stretch, mut found) = (FIRST_STRETCH, Vec::new());
    while found.is_empty() && stretch / 2 < (script.source().length() - start).max(FIRST_STRETCH) {
        found = locations_in(vm, &mut functions, start..start.saturating_add(stretch))?;
        stretch *= 2;
    }
    let Some(position) = found.first().map(|(_, first)| first.position) else { return Ok(None) };
    for (function, BreakLocation { offset, .. }) in found.into_iter().filter(|(_, at)| at.position == position) {
        let patched = held(vm, &function);
        state(vm).sites.push(Site { id: id.into(), function, offset, place: (script.id(), position) });
        patch(vm, patched);
    }
    Ok(Some(scripts::location(vm, SourcePlace { script, position })))
}

impl Request {
    fn is_for(&self, vm: &mut Vm, id: i32, script: &Known) -> Js<bool> {
        match &self.target {
            Target::Script => Ok(self.location.script_id == id.to_string()),
            Target::Url(url) => Ok(*url == script.url || (*url == script.name && !url.is_empty())),
            Target::Pattern(pattern) => matches(vm, pattern, "", &script.url),
            Target::Hash(hash) => Ok(*hash == script.hash),
        }
    }

    fn place(&self, vm: &mut Vm, id: &str, script_id: i32) -> Js<Option<Json>> {
        match scripts::known(vm, script_id) {
            Some(known) if self.is_for(vm, script_id, &known)? => place_in(vm, known.script(vm), id, &self.location),
            _ => Ok(None),
        }
    }
}

/// Gives its id, and the places that it has in the scripts that there are.
fn add(vm: &mut Vm, target: Target, location: Location, params: &Params) -> Reply<(String, Vec<Json>)> {
    if let Target::Pattern(pattern) = &target {
        check_pattern(vm, pattern)?;
    }
    // The number keeps the ids of each kind of target apart.
    let (kind, name) = match &target {
        Target::Url(url) => (1, url),
        Target::Pattern(pattern) => (2, pattern),
        Target::Hash(hash) => (3, hash),
        Target::Script => (4, &location.script_id),
    };
    let id = format!("{kind}:{}:{}:{name}", location.line_number, location.column_number);
    if state(vm).requests.contains_key(&id) {
        return Err("Breakpoint at specified location already exists.".into());
    }
    let request = Request { target, location, condition: params.get::<Option<_>>("condition")?.unwrap_or_default() };
    state(vm).requests.insert(id.clone(), request.clone());
    let places = scripts::all_ids(vm).into_iter().filter_map(|script| request.place(vm, &id, script).transpose());
    let places = places.collect::<Js<_>>()?;
    Ok((id, places))
}

pub fn set_by_url(vm: &mut Vm, params: &Params) -> Reply {
    let target = match (params.get("url")?, params.get("urlRegex")?, params.get("scriptHash")?) {
        (Some(url), None, None) => Target::Url(url),
        (None, Some(pattern), None) => Target::Pattern(pattern),
        (None, None, Some(hash)) => Target::Hash(hash),
        _ => return Err("Either url or urlRegex or scriptHash must be specified.".into()),
    };
    let (line_number, column_number) =
        (params.get("lineNumber")?, params.get::<Option<_>>("columnNumber")?.unwrap_or(0));
    let (id, places) = add(vm, target, Location { line_number, column_number, ..Location::default() }, params)?;
    Ok(json!({"breakpointId": id, "locations": places}))
}

pub fn set_in_script(vm: &mut Vm, params: &Params) -> Reply {
    let (id, places) = add(vm, Target::Script, params.get("location")?, params)?;
    let Some(place) = places.first() else {
        remove(vm, &id);
        return Err("Could not resolve breakpoint".into());
    };
    Ok(json!({"breakpointId": id, "actualLocation": place}))
}

pub fn set_until_next_pause(vm: &mut Vm, location: &Location) -> Reply<()> {
    let script = scripts::find(vm, &location.script_id)?;
    place_in(vm, script, TEMPORARY, location)?.map(drop).ok_or("Cannot continue to specified location".into())
}

pub fn note_pause(vm: &mut Vm) {
    remove(vm, TEMPORARY);
}

pub fn set_before_scripts(vm: &mut Vm, params: &Params) -> Reply {
    let kind = params.get::<String>("instrumentation")?;
    let id = format!("8:{kind}");
    state(vm).before_scripts = Some((id.clone(), kind != "beforeScriptExecution"));
    Ok(json!({"breakpointId": id}))
}

pub fn note_script(vm: &mut Vm, script: Script, source_map: Option<String>) -> Js<()> {
    for (id, request) in state(vm).requests.clone() {
        if let Some(location) = request.place(vm, &id, script.id())? {
            notify(vm, "Debugger.breakpointResolved", json!({"breakpointId": id, "location": location}));
        }
    }
    if state(vm).before_scripts.as_ref().is_some_and(|(_, needs_map)| source_map.is_some() || !needs_map) {
        let data =
            json!({"scriptId": script.id().to_string(), "url": scripts::url(vm, script), "sourceMapURL": source_map});
        stepping::pause_soon(vm, "instrumentation", data);
    }
    Ok(())
}

fn remove_sites(vm: &mut Vm, is_removed: impl Fn(&Site) -> bool) {
    let removed: Vec<Site> = state(vm).sites.extract_if(.., |site| is_removed(site)).collect();
    removed.iter().for_each(|site| patch(vm, held(vm, &site.function)));
}

pub fn remove(vm: &mut Vm, id: &str) {
    state(vm).requests.remove(id);
    state(vm).before_scripts.take_if(|before| before.0 == id);
    remove_sites(vm, |site| site.id == id);
}

pub fn remove_all(vm: &mut Vm) {
    remove_sites(vm, |_| true);
    *state(vm) = Breakpoints::default();
}

pub fn set_resumption(vm: &mut Vm, at: Option<(SharedFunction, u32)>) {
    let new = at.map(|(function, offset)| (vm.create_handle(function.value()), offset));
    let old = std::mem::replace(&mut state(vm).resumption, new.clone());
    old.iter().chain(&new).for_each(|(function, _)| patch(vm, held(vm, function)));
}

pub fn is_resumption(vm: &mut Vm, frame: DebugFrame) -> bool {
    let resumption = state(vm).resumption.clone();
    resumption.is_some_and(|(function, offset)| {
        (held(vm, &function), offset) == (frame.call.function.value(), frame.call.offset)
    })
}

pub fn is_at(vm: &mut Vm, place: SourcePlace) -> bool {
    state(vm).sites.iter().any(|site| site.place == (place.script.id(), place.position))
}

/// The ids of the breakpoints here whose conditions hold. `None` if there is no reason to stop.
pub fn hit(vm: &mut Vm, frame: DebugFrame, place: SourcePlace) -> Js<Option<Vec<String>>> {
    let own = state(vm);
    let is_here = |site: &&Site| site.place == (place.script.id(), place.position) && site.offset == frame.call.offset;
    let active = own.sites.iter().filter(is_here).filter(|site| !own.are_inactive || site.id == TEMPORARY);
    let condition_of = |id: &String| own.requests.get(id).map(|request| request.condition.clone()).unwrap_or_default();
    let candidates: Vec<_> = active.map(|site| (site.id.clone(), condition_of(&site.id))).collect();
    let mut ids = None;
    for (id, condition) in candidates {
        if condition.is_empty() || holds(vm, frame, place, &condition)? {
            ids.get_or_insert_with(Vec::new).extend((id != TEMPORARY).then_some(id));
        }
    }
    Ok(ids)
}

/// A condition that throws does not hold.
fn holds(vm: &mut Vm, frame: DebugFrame, place: SourcePlace, condition: &str) -> Js<bool> {
    let (script, environment) =
        (evaluate::create_script(vm, "", condition), vm.frame_environment(frame, place.position));
    let run = |vm: &mut Vm| environment.evaluate(vm, script, evaluate::call);
    let result = while_busy(vm, true, |vm| muted(vm, true, run));
    Ok(vm.completion(result)?.is_ok_and(Value::is_truthy))
}
