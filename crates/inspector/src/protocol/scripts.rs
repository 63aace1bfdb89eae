//! The scripts that the client knows of, and places in them.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{DefaultHasher, Hasher};

use cutaway_layout::*;
use cutaway_vm::{Handle, Js, SourcePlace, Vm};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::message::{Params, Reply};
use super::{debugger, held, notify, runtime, session};

/// A program may call `eval` for ever, so older scripts with no name are let go.
const MAX_NAMELESS: usize = 10_000;

#[derive(Clone)]
pub struct Known {
    script: Handle,
    pub url: String,
    pub name: String,
    pub hash: String,
}

impl Known {
    pub fn script(&self, vm: &Vm) -> Script {
        Script::unchecked(held(vm, &self.script))
    }
}

#[derive(Default)]
struct Scripts {
    by_id: BTreeMap<i32, Known>,
    nameless: VecDeque<i32>,
}

/// The protocol's `Location`, `ScriptPosition` and their like. Both numbers count from zero.
#[derive(Deserialize, Clone, Default)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    #[serde(default)]
    pub script_id: String,
    pub line_number: u32,
    #[serde(default)]
    pub column_number: u32,
}

impl Location {
    /// Past the end of a line is its end, and past the last line the end of the script.
    pub fn position_in(&self, vm: &mut Vm, script: Script) -> u32 {
        let end = script.source().length();
        // Asking for any place makes the script's table of lines.
        vm.line_and_column(SourcePlace { script, position: 0 });
        let start_of = |line: u32| {
            let starts = script.line_starts().filter(|starts| line < starts.length());
            starts.and_then(|starts| starts.get(line).as_smi()).map(|start| start as u32)
        };
        let line_end = start_of(self.line_number.saturating_add(1)).map_or(end, |next| next - 1);
        start_of(self.line_number).map_or(end, |start| start.saturating_add(self.column_number).min(line_end))
    }
}

pub fn location(vm: &mut Vm, place: SourcePlace) -> Json {
    let (line, column) = vm.line_and_column(place);
    json!({"scriptId": place.script.id().to_string(), "lineNumber": line, "columnNumber": column})
}

pub fn function_location(vm: &mut Vm, function: SharedFunction) -> Option<Json> {
    let (script, position) = (function.script()?, vm.function_data(function).info.as_ref()?.position);
    Some(location(vm, SourcePlace { script, position }))
}

pub fn url(vm: &mut Vm, script: Script) -> String {
    let known = vm.extension::<Scripts>().by_id.get(&script.id()).map(|known| known.url.clone());
    known.unwrap_or_else(|| url_of_name(vm, &script.name().to_string()))
}

pub fn url_of_name(vm: &mut Vm, name: &str) -> String {
    session(vm).url_of.filter(|_| !name.is_empty()).map_or_else(|| name.into(), |url_of| url_of(name))
}

pub fn known(vm: &mut Vm, id: i32) -> Option<Known> {
    vm.extension::<Scripts>().by_id.get(&id).cloned()
}

pub fn all_ids(vm: &mut Vm) -> Vec<i32> {
    vm.extension::<Scripts>().by_id.keys().copied().collect()
}

pub fn find(vm: &mut Vm, id: &str) -> Reply<Script> {
    let known = id.parse().ok().and_then(|id| known(vm, id)).ok_or(&*format!("No script for id: {id}"))?;
    Ok(known.script(vm))
}

pub fn forget_all(vm: &mut Vm) {
    *vm.extension() = Scripts::default();
}

/// Tells the client of the scripts that still have functions.
pub fn announce_all(vm: &mut Vm) -> Js<()> {
    let functions = vm.find_functions(|_| true)?;
    let mut scripts = functions.iter().filter_map(|function| SharedFunction::unchecked(function).script());
    scripts.try_for_each(|script| announce(vm, script).map(drop))
}

pub fn note_compiled(vm: &mut Vm, script: Script) -> Js<()> {
    if debugger::is_enabled(vm) && !debugger::is_muted(vm) {
        let source_map = announce(vm, script)?;
        debugger::breakpoints::note_script(vm, script, source_map)?;
    }
    Ok(())
}

/// The value of the last comment such as `//# sourceURL=a.js` that has the rest of its line to itself.
fn directive<'a>(source: &'a str, name: &str) -> Option<&'a str> {
    source.rmatch_indices(name).find_map(|(start, _)| {
        let value = source[start + name.len()..].strip_prefix('=')?.lines().next()?.trim();
        let is_comment = ["//# ", "//@ "].iter().any(|opening| source[..start].ends_with(opening));
        (is_comment && !value.contains(['"', '\'', '`', ' '])).then_some(value)
    })
}

/// Gives the URL of its source map, if it has one and is new.
fn announce(vm: &mut Vm, script: Script) -> Js<Option<String>> {
    vm.poll()?;
    let id = script.id();
    if vm.extension::<Scripts>().by_id.contains_key(&id) {
        return Ok(None);
    }
    let (source, name, mut hasher) = (script.source().to_string(), script.name().to_string(), DefaultHasher::new());
    hasher.write(source.as_bytes());
    let (own_url, source_map) = (directive(&source, "sourceURL"), directive(&source, "sourceMappingURL"));
    let url = own_url.map_or_else(|| url_of_name(vm, &name), String::from);
    let (hash, length) = (format!("{:016x}", hasher.finish()), script.source().length());
    let (end_line, end_column) = vm.line_and_column(SourcePlace { script, position: length });
    let parsed = json!({
        "scriptId": id.to_string(), "url": url, "embedderName": url, "hash": hash, "length": length,
        "startLine": 0, "startColumn": 0, "endLine": end_line, "endColumn": end_column,
        "executionContextId": runtime::CONTEXT_ID, "executionContextAuxData": {"isDefault": true},
        "sourceMapURL": source_map.unwrap_or_default(), "hasSourceURL": own_url.is_some(),
        "isModule": script.module() != Value::ZERO, "scriptLanguage": "JavaScript", "buildId": "",
    });
    let (script, scripts) = (vm.create_handle(script.value()), vm.extension::<Scripts>());
    scripts.nameless.extend(name.is_empty().then_some(id));
    if scripts.nameless.len() > MAX_NAMELESS {
        scripts.nameless.pop_front().and_then(|oldest| scripts.by_id.remove(&oldest));
    }
    scripts.by_id.insert(id, Known { script, url, name, hash });
    notify(vm, "Debugger.scriptParsed", parsed);
    Ok(source_map.map(String::from))
}

pub fn source(vm: &mut Vm, params: &Params) -> Reply<String> {
    Ok(find(vm, &params.get::<String>("scriptId")?)?.source().to_string())
}

pub fn search(vm: &mut Vm, params: &Params) -> Reply {
    let (source, query) = (source(vm, params)?, params.get::<String>("query")?);
    let escape = |letter: char| r"^$\.*+?()[]{}|".contains(letter).then_some('\\').into_iter().chain([letter]);
    let pattern = if params.has_flag("isRegex") { query } else { query.chars().flat_map(escape).collect() };
    let mut found = Vec::new();
    for (number, line) in source.lines().enumerate() {
        if super::matches(vm, &pattern, if params.has_flag("caseSensitive") { "" } else { "i" }, line)? {
            found.push(json!({"lineNumber": number, "lineContent": line}));
        }
    }
    Ok(json!({"result": found}))
}
