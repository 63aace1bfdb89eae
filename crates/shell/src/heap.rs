//! `cutaway heap`: reading heap snapshots.

use std::fs::File;
use std::path::Path;

use cutaway::inside::HeapSnapshot;

use crate::flags::Input;
use crate::output::{Stream, complain};
use crate::source;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The command line names `heap`.
    pub is_made: bool,
    pub find: Option<String>,
}

impl Request {
    /// The error is a message about the command line.
    pub fn check(&self, inputs: &[Input]) -> Result<(), &'static str> {
        let are_files = (1..=2).contains(&inputs.len()) && inputs.iter().all(|input| matches!(input, Input::File(_)));
        match self.is_made {
            true if !are_files => Err("heap needs one snapshot or two, as in: cutaway heap FILE [LATER] [--find TEXT]"),
            false if self.find.is_some() => Err("--find belongs to cutaway heap"),
            _ => Ok(()),
        }
    }

    /// Gives the exit status.
    pub fn run(&self, inputs: &[Input]) -> i32 {
        match self.report(inputs) {
            Ok(text) => {
                Stream::Output.write(&text);
                0
            }
            Err(message) => {
                complain(message);
                1
            }
        }
    }

    fn report(&self, inputs: &[Input]) -> Result<String, String> {
        let paths = inputs.iter().filter_map(|input| if let Input::File(path) = input { Some(&**path) } else { None });
        let snapshots = paths.map(read).collect::<Result<Vec<_>, _>>()?;
        let (latest, earlier) =
            snapshots.split_last().map(|(latest, rest)| (latest, rest.first())).ok_or("no snapshot")?;
        let Some(wanted) = &self.find else {
            return Ok(earlier.map_or_else(|| latest.summary(), |earlier| latest.growth_since(earlier)));
        };
        latest.find(wanted, earlier).ok_or_else(|| {
            let lacks_numbers = wanted.parse::<f64>().is_ok() && !latest.has_numbers();
            let hint =
                if lacks_numbers { "; numbers are only in a snapshot taken with exposeNumericValues" } else { "" };
            format!("nothing{} matches {wanted:?}{hint}", if earlier.is_some() { " new" } else { "" })
        })
    }
}

fn read(path: &Path) -> Result<HeapSnapshot, String> {
    let snapshot = File::open(path).and_then(HeapSnapshot::read);
    snapshot.map_err(|error| format!("cannot read {}: {}", path.display(), source::reason(&error)))
}
