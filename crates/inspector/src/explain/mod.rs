//! Deciding what is worth a finding, and what each costs.
//!
//! Every program warms up by missing caches, widening fields and leaving optimized code. So a finding needs something
//! that the program could do otherwise, in code that is [`WARM`] or has paid to be compiled again.

mod accesses;
mod deopts;
mod dictionaries;
mod elements;
mod fields;
mod shapes;

use std::time::Duration;

use cutaway_vm::inside::record::*;
use rustc_hash::FxHashMap;

use crate::report::{Finding, Kind, Location, milliseconds};

/// What has happened fewer times than this is not worth mending.
const WARM: u64 = 50;
/// A count of samples may be off by about this many.
const SAMPLING_ERROR: u32 = 2;

/// The samples of each instruction and each function.
pub struct Profile {
    by_place: FxHashMap<Place, u32>,
    pub by_function: Vec<u32>,
}

impl Profile {
    pub fn of(recording: &Recording) -> Profile {
        let by_function = recording.functions.iter().map(|function| function.interpreter_samples).collect();
        let mut profile = Profile { by_place: FxHashMap::default(), by_function };
        for code in &recording.code {
            for (place, samples) in code.samples_by_place().filter(|part| part.1 > 0) {
                place.inspect(|&place| *profile.by_place.entry(place).or_default() += samples);
                profile.by_function[place.map_or(code.function, |place| place.function).0 as usize] += samples;
            }
        }
        profile
    }
}

/// A finding on its way.
struct Draft {
    kind: Kind,
    place: Place,
    count: u64,
    cost: Duration,
    message: String,
    advice: String,
    shapes: Vec<ShapeId>,
}

/// What happened to the objects of a change afterwards.
#[derive(Clone, Default)]
struct Aftermath {
    /// Each access that met one, with its runs since.
    accesses: Vec<(Place, u64)>,
}

impl Aftermath {
    fn runs(&self) -> u64 {
        self.accesses.iter().map(|access| access.1).sum()
    }
}

struct Analysis<'a> {
    recording: &'a Recording,
    profile: &'a Profile,
    /// By shape.
    layouts: Vec<shapes::LayoutId>,
    /// In the order of their places.
    accesses: Vec<(Place, &'a AccessRecord)>,
}

impl Analysis<'_> {
    /// The time sampled at some places. Counts, at a usual price in nanoseconds, settle what sampling is too coarse for.
    fn cost(&self, places: impl IntoIterator<Item = Place>, nanoseconds: u64) -> Duration {
        let samples: u32 = places.into_iter().filter_map(|place| self.profile.by_place.get(&place)).sum();
        let [least, most] = [samples.saturating_sub(SAMPLING_ERROR), samples + SAMPLING_ERROR];
        Duration::from_nanos(nanoseconds).clamp(SAMPLE_INTERVAL * least, SAMPLE_INTERVAL * most)
    }

    /// What it takes to replace some code. A function answers for no more of that than its own time, as a profile has it.
    fn cost_of_compiling(&self, discarded: impl Iterator<Item = CodeId>, culprit: FunctionId) -> Duration {
        let own = SAMPLE_INTERVAL * (self.profile.by_function[culprit.0 as usize] + SAMPLING_ERROR);
        discarded.map(|code| self.recording[code].compile_time).sum::<Duration>().min(own)
    }

    /// The runs of a change's instruction from the first change on.
    fn runs_since(&self, change: &Change) -> u64 {
        self.recording.runs(change.place).saturating_sub(change.earlier_runs)
    }

    fn changes(&self) -> Vec<Draft> {
        let mut aftermaths = vec![Aftermath::default(); self.recording.changes.len()];
        for &(place, access) in &self.accesses {
            for &(change, earlier) in &access.changes {
                let runs = (self.recording.runs(place) + 1).saturating_sub(earlier);
                aftermaths[change.0 as usize].accesses.push((place, runs));
            }
        }
        let draft = |(change, aftermath): (&Change, &Aftermath)| match change.kind {
            ChangeKind::Dictionary => self.dictionary_object(change, aftermath),
            ChangeKind::Elements { to: cutaway_layout::ElementsKind::Dictionary, elements, .. } => {
                self.dictionary_elements(change, elements, aftermath)
            }
            ChangeKind::Elements { .. } => self.elements_transition(change, aftermath),
            ChangeKind::Field { .. } => self.field_representation(change),
        };
        self.recording.changes.iter().zip(&aftermaths).filter_map(draft).collect()
    }
}

/// Joins the drafts that say the same about one line of a function.
fn merged(recording: &Recording, drafts: Vec<Draft>) -> Vec<Draft> {
    let (mut kept, mut indices) = (Vec::<Draft>::new(), FxHashMap::default());
    for draft in drafts {
        let key = (draft.kind, draft.place.function, recording.position(draft.place).line, draft.shapes.clone());
        let index = *indices.entry(key).or_insert(kept.len());
        match kept.get_mut(index) {
            Some(first) => (first.count, first.cost) = (first.count + draft.count, first.cost + draft.cost),
            None => kept.push(draft),
        }
    }
    kept
}

pub fn findings<'a>(recording: &'a Recording, profile: &Profile) -> Vec<Finding<'a>> {
    let mut accesses: Vec<_> = recording.accesses.iter().map(|(&place, access)| (place, access)).collect();
    accesses.sort_unstable_by_key(|access| access.0);
    let analysis = Analysis { recording, profile, layouts: shapes::layouts(recording), accesses };
    let drafts = [analysis.mixed_accesses(), analysis.changes(), analysis.deopts()];
    let mut drafts = merged(recording, drafts.into_iter().flatten().collect());
    drafts.sort_by_key(|draft| (std::cmp::Reverse((draft.cost, draft.count)), draft.kind, draft.place));
    let finding = |Draft { kind, place, count, cost, message, advice, shapes }: Draft| {
        let position = recording.position(place);
        Finding {
            kind,
            location: Location::of(recording, position),
            count,
            message,
            advice,
            milliseconds: milliseconds(cost),
            function: place.function.0,
            shapes: shapes.into_iter().map(|shape| shape.0).collect(),
            position,
        }
    };
    drafts.into_iter().map(finding).collect()
}
