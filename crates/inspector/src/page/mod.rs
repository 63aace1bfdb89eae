//! The report as one HTML page, which needs no other file.
//!
//! All that comes from the program is in one block of JSON, and the page's script puts it in text nodes only.

use std::collections::{BTreeMap, BTreeSet};

use cutaway_bytecode::Opcode;
use cutaway_vm::inside::record::*;
use serde::Serialize;

use crate::Report;
use crate::report::{milliseconds, tier_name};

/// The bytes of listings in a page.
const BYTECODE_BUDGET: usize = 16 << 20;
const MACHINE_CODE_BUDGET: usize = 6 << 20;
/// The functions of this many findings are listed first, and then the busiest.
const FAVOURED: usize = 50;

#[derive(Serialize)]
struct Data<'a> {
    report: &'a Report<'a>,
    sources: Vec<(&'a str, String)>,
    /// By the name of a bytecode.
    meanings: BTreeMap<&'static str, &'static str>,
    /// By function.
    listings: Vec<Listings>,
    /// Each piece of machine code: its function, its tier, and when it was made and discarded.
    code: Vec<(u32, &'static str, f64, Option<f64>)>,
    /// When each happened, to which function's code, and why.
    deopts: Vec<(f64, u32, String)>,
    /// The start and the pause of each, whether it was full, and the bytes in use before and after.
    collections: Vec<(f64, f64, bool, usize, usize)>,
}

#[derive(Serialize)]
struct Listings {
    first_call: f64,
    bytecode: Option<String>,
    machine_code: Option<String>,
}

impl Report<'_> {
    fn listings(&self) -> Vec<Listings> {
        let recording = self.recording;
        let empty = |function: &FunctionRecord| Listings {
            first_call: milliseconds(function.first_call),
            bytecode: None,
            machine_code: None,
        };
        let mut listings: Vec<Listings> = recording.functions.iter().map(empty).collect();
        let mut best: Vec<Option<&CodeRecord>> = vec![None; listings.len()];
        for code in &recording.code {
            let known = &mut best[code.function.0 as usize];
            *known = known.filter(|known| known.is_optimized && !code.is_optimized).or(Some(code));
        }
        let mut order: Vec<usize> = (0..listings.len()).collect();
        order.sort_by(|&a, &b| self.functions[b].milliseconds.total_cmp(&self.functions[a].milliseconds));
        let blamed: BTreeSet<usize> =
            self.findings.iter().take(FAVOURED).map(|finding| finding.function as usize).collect();
        order.sort_by_key(|index| !blamed.contains(index));
        let (mut bytecode_left, mut machine_code_left) = (BYTECODE_BUDGET, MACHINE_CODE_BUDGET);
        let within = |left: &mut usize, list: &dyn Fn() -> Option<String>| {
            (*left > 0).then(list).flatten().inspect(|text| *left = left.saturating_sub(text.len()))
        };
        for index in order {
            listings[index].bytecode =
                within(&mut bytecode_left, &|| recording.bytecode_listing(FunctionId(index as u32)));
            listings[index].machine_code = within(&mut machine_code_left, &|| recording.machine_code(best[index]?));
        }
        listings
    }

    pub fn html(&self) -> String {
        let recording = self.recording;
        let code = |code: &CodeRecord| {
            (code.function.0, tier_name(code), milliseconds(code.made_at), code.discarded_at.map(milliseconds))
        };
        let deopt = |deopt: &Deopt| {
            let place = deopt.place.map(|place| format!(" at {}", recording.file_and_line(place))).unwrap_or_default();
            Some((
                milliseconds(deopt.time),
                recording[deopt.code?].function.0,
                recording.cause_text(&deopt.cause) + &place,
            ))
        };
        let collection = |record: &CollectionRecord| {
            (
                milliseconds(record.time),
                milliseconds(record.pause),
                record.is_full,
                record.used_before,
                record.used_after,
            )
        };
        let data = Data {
            report: self,
            sources: recording
                .scripts
                .iter()
                .map(|script| (&*script.name, String::from_utf16_lossy(&script.text)))
                .collect(),
            meanings: Opcode::ALL.iter().map(|opcode| (opcode.name(), opcode.meaning())).collect(),
            listings: self.listings(),
            code: recording.code.iter().map(code).collect(),
            deopts: recording.deopts.iter().filter_map(deopt).collect(),
            collections: recording.collections.iter().map(collection).collect(),
        };
        // In JSON a `<` can only be inside a string, and without one nothing can end the element that holds it.
        let json = serde_json::to_string(&data).expect("the page's data is plain").replace('<', "\\u003c");
        let script =
            [include_str!("common.js"), include_str!("source.js"), include_str!("charts.js"), include_str!("main.js")];
        format!(include_str!("page.html"), style = include_str!("page.css"), data = json, script = script.concat())
    }
}
