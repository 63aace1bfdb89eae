//! The report for a terminal.

use std::fmt::Write;

use crate::{Finding, Location, Report};

const MAX_FINDINGS: usize = 20;
/// Of a line of source, on each side of the position.
const CONTEXT_UNITS: usize = 60;

/// Control characters in a script's names and text would be commands to the terminal.
fn printable(text: &str) -> String {
    text.replace('\t', " ").replace(char::is_control, "\u{fffd}")
}

impl Report<'_> {
    /// The line around a finding, and a caret under its position.
    fn excerpt(&self, finding: &Finding) -> [String; 2] {
        let (position, text) = (finding.position, &self.recording[finding.position.script].text);
        let index = (position.index as usize).min(text.len());
        let before = &text[index - (position.column as usize - 1).min(CONTEXT_UNITS).min(index)..index];
        let before = printable(String::from_utf16_lossy(before).trim_start());
        let after = String::from_utf16_lossy(&text[index..text.len().min(index + CONTEXT_UNITS)]);
        let after = printable(after.split(['\n', '\r', '\u{2028}', '\u{2029}']).next().unwrap_or_default());
        [format!("{before}{}", after.trim_end()), " ".repeat(before.chars().count()) + "^"]
    }

    pub fn text(&self) -> String {
        let mut text = match self.findings.len() {
            0 => return "Nothing to mend.\n".into(),
            1 => "1 finding.\n".into(),
            count => format!("{count} findings, the costliest first.\n"),
        };
        for (rank, finding) in (1..).zip(&self.findings).take(MAX_FINDINGS) {
            let Finding { kind, location: Location { file, line, column, .. }, count, milliseconds, .. } = *finding;
            let (function, [source, caret]) = (self.functions[finding.function as usize].name, self.excerpt(finding));
            let heading = format!("{file}:{line}:{column} in {function}: {}", <&str>::from(kind));
            let times = if count == 1 { "once".into() } else { format!("{count} times") };
            let cost = if milliseconds < 0.1 { "under 0.1".into() } else { format!("{milliseconds:.1}") };
            _ = writeln!(text, "\n{rank}. {} ({times}, {cost} ms)", printable(&heading));
            _ = writeln!(text, "     {source}\n     {caret}");
            _ = writeln!(text, "   {}\n   To mend: {}", printable(&finding.message), printable(&finding.advice));
        }
        if self.findings.len() > MAX_FINDINGS {
            _ = writeln!(text, "\nAnd {} more, which --json and --html list.", self.findings.len() - MAX_FINDINGS);
        }
        text
    }
}
