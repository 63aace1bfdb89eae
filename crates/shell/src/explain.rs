//! `cutaway explain`: writing the report when the program ends.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

use cutaway::inside::{self, FindingKind as Kind};

use crate::output::{Stream, complain};
use crate::prelude::*;
use crate::source;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub json: bool,
    pub html: Option<PathBuf>,
    pub fail_on: Vec<Kind>,
}

/// What standard output was before it was joined to standard error.
static JSON_OUTPUT: OnceLock<File> = OnceLock::new();

/// A list of kinds with commas between, or `any`.
pub fn parse_kinds(text: &str) -> Option<Vec<Kind>> {
    let named = |name: &str| Kind::NAMES.iter().find(|kind| kind.1 == name).map(|kind| kind.0);
    if text == "any" { Some(Kind::NAMES.map(|kind| kind.0).into()) } else { text.split(',').map(named).collect() }
}

/// The end of a message about a wrong kind.
pub fn kind_names() -> String {
    format!("; the kinds are {} and any", Kind::NAMES.map(|kind| kind.1).join(", "))
}

impl Request {
    /// Keeps standard output for the JSON alone: the program's text and the engine's traces go to standard error.
    pub fn prepare(&self) -> io::Result<()> {
        if self.json {
            _ = JSON_OUTPUT.set(cutaway_os::process::take_standard_output()?);
        }
        Ok(())
    }

    /// False if the report cannot be written, or has a kind of finding that is to fail the command.
    pub fn report(&self, cx: &mut Context) -> bool {
        let Some(report) = inside::explain(cx) else { return true };
        let mut results = Vec::new();
        if let Some(path) = &self.html {
            results.push((path.display().to_string(), fs::write(path, report.html())));
        }
        match JSON_OUTPUT.get() {
            Some(mut output) => {
                results.push(("standard output".into(), output.write_all((report.json() + "\n").as_bytes())))
            }
            None if report.is_empty() => {}
            None => Stream::Output.write(&report.text()),
        }
        let failures = results.into_iter().filter_map(|(name, result)| Some((name, result.err()?)));
        let failures: Vec<_> = failures.filter(|failure| failure.1.kind() != io::ErrorKind::BrokenPipe).collect();
        failures
            .iter()
            .for_each(|(name, error)| complain(format_args!("cannot write to {name}: {}", source::reason(error))));
        let forbidden = report.findings.iter().find(|finding| self.fail_on.contains(&finding.kind));
        if let Some(finding) = forbidden {
            let (kind, at) = (<&str>::from(finding.kind), &finding.location);
            complain(format_args!("--fail-on: {kind} at {}:{}:{}", at.file, at.line, at.column));
        }
        failures.is_empty() && forbidden.is_none()
    }
}
