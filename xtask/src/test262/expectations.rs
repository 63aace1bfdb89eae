//! The list of tests that are known to fail.

use anyhow::{Context, Result};
use std::{collections::BTreeMap, fmt};

const HEADER: &str = "\
# The test262 tests that are expected to fail, one a line: the path, a space and the reason.
# `cargo xtask test262 --update` keeps the reasons that are here, and gives a new failure its error as the reason.
";

pub struct Expectations {
    reasons: BTreeMap<String, String>,
}

impl Expectations {
    pub fn parse(text: &str) -> Result<Self> {
        let entries = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let entries = entries.map(|line| {
            let (name, reason) = line.split_once(' ').with_context(|| format!("{line} is listed with no reason"))?;
            Ok((name.to_owned(), reason.trim().to_owned()))
        });
        Ok(Self { reasons: entries.collect::<Result<_>>()? })
    }

    /// Notes a test's result, and returns whether it changed the list.
    pub fn record(&mut self, name: &str, failure: Option<&str>) -> bool {
        match failure {
            None => self.reasons.remove(name).is_some(),
            Some(_) if self.reasons.contains_key(name) => false,
            Some(failure) => self.reasons.insert(name.into(), failure.replace(char::is_control, " ")).is_none(),
        }
    }
}

impl fmt::Display for Expectations {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(HEADER)?;
        self.reasons.iter().try_for_each(|(name, reason)| writeln!(out, "{name} {reason}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_surprises_change_the_list() {
        let mut list = Expectations::parse("# note\nfixed.js old\nknown.js by design\nunrun.js slow\n").unwrap();
        assert!(!list.record("known.js", Some("TypeError")));
        assert!(!list.record("fine.js", None));
        assert!(list.record("fixed.js", None));
        assert!(list.record("new.js", Some("RangeError")));
        assert_eq!(list.to_string(), format!("{HEADER}known.js by design\nnew.js RangeError\nunrun.js slow\n"));
    }

    #[test]
    fn a_failure_needs_a_reason() {
        assert!(Expectations::parse("bare.js\n").is_err());
    }
}
