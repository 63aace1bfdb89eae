//! Runs and judges one test, as <https://github.com/tc39/test262/blob/main/INTERPRETING.md> says.

use super::suite::Suite;
use crate::{
    engine::Engine,
    files,
    process::{self, Output},
};
use anyhow::{Context, Result, bail, ensure};
use std::{env, fs, path::Path, time::Duration};
use yaml_rust2::{Yaml, YamlLoader};

pub struct Test {
    /// The path below `test/`.
    pub name: String,
    flags: Vec<String>,
    features: Vec<String>,
    includes: Vec<String>,
    /// The type of the error that the test must throw.
    negative: Option<String>,
}

impl Test {
    pub fn parse(name: &str, source: &str) -> Result<Test> {
        let front_matter = source.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/"));
        let documents = YamlLoader::load_from_str(front_matter.context("no front matter")?.0)?;
        let metadata = documents.first().context("empty front matter")?;
        let text = |item: &Yaml| item.as_str().map(String::from);
        let list = |key: &str| metadata[key].as_vec().into_iter().flatten().filter_map(text).collect();
        Ok(Test {
            name: name.into(),
            flags: list("flags"),
            features: list("features"),
            includes: list("includes"),
            negative: text(&metadata["negative"]["type"]),
        })
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    pub fn uses_any(&self, features: &[&str]) -> bool {
        self.features.iter().any(|feature| features.contains(&feature.as_str()))
    }

    /// Runs the test as it is written and as strict code, where each applies.
    pub fn run(&self, engine: &Engine, suite: &Suite, time_limit: Duration) -> Result<()> {
        let run_file = |file: &Path| {
            let mut command = engine.command();
            command.arg("--test262").args(self.harness().into_iter().map(|name| suite.harness_file(name)));
            command.args(self.has_flag("module").then_some("--module")).arg(file);
            let mut output = process::capture(&mut command, time_limit)?;
            // Errors go into the committed list, which must not depend on where the files are.
            output.stderr = output.stderr.replace(&*file.to_string_lossy(), "test");
            output.stderr = output.stderr.replace(&*suite.harness_file("").to_string_lossy(), "");
            self.judge(output)
        };
        let file = suite.test_file(&self.name);
        if !self.has_flag("onlyStrict") {
            run_file(&file)?;
        }
        if ["noStrict", "module", "raw"].iter().any(|flag| self.has_flag(flag)) {
            return Ok(());
        }
        let source = files::read(&file)?;
        // A test that imports must stay beside its fixtures.
        let folder = if source.contains("import") { file.with_file_name("") } else { env::temp_dir() };
        let strict = tempfile::Builder::new().suffix(".strict").tempfile_in(folder)?;
        fs::write(&strict, format!("\"use strict\"; {source}"))?;
        run_file(strict.path()).context("strict")
    }

    fn harness(&self) -> Vec<&str> {
        if self.has_flag("raw") {
            return Vec::new();
        }
        let done = self.has_flag("async").then_some("doneprintHandle.js");
        ["assert.js", "sta.js"].into_iter().chain(done).chain(self.includes.iter().map(String::as_str)).collect()
    }

    /// A test of an early error throws something else if it runs, so the type of an error also shows its phase.
    fn judge(&self, output: Output) -> Result<()> {
        if let Some(expected) = &self.negative {
            ensure!(!output.status.success(), "threw no {expected}");
            let complaint = output.complaint();
            let is_expected = output.reported_error() && error_type(&complaint) == Some(expected);
            ensure!(is_expected, "expected {expected}, but {complaint}");
            return Ok(());
        }
        let printed = output.success()?;
        if self.has_flag("async") {
            if let Some(failure) = printed.lines().find_map(|line| line.strip_prefix("Test262:AsyncTestFailure:")) {
                bail!("async: {failure}");
            }
            ensure!(printed.contains("Test262:AsyncTestComplete"), "never called $DONE");
        }
        Ok(())
    }
}

/// The `Name` of `file:line: Name: message`, in which the place and the message may be missing.
fn error_type(line: &str) -> Option<&str> {
    line.split(": ").take(2).find(|part| part.ends_with("Error") && !part.contains(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn front_matter_chooses_the_harness() {
        let source = "/*---\nflags: [async]\nincludes:\n  - extra.js\nnegative:\n  type: TypeError\n---*/";
        let test = Test::parse("a.js", source).unwrap();
        assert_eq!(test.harness(), ["assert.js", "sta.js", "doneprintHandle.js", "extra.js"]);
        assert_eq!(test.negative.as_deref(), Some("TypeError"));
        assert!(Test::parse("b.js", "/*---\nflags: [raw]\n---*/").unwrap().harness().is_empty());
    }

    #[test]
    fn the_message_is_not_taken_for_the_type() {
        assert_eq!(error_type("test:3: SyntaxError: Unexpected token"), Some("SyntaxError"));
        assert_eq!(error_type("Test262Error"), Some("Test262Error"));
        assert_eq!(error_type("test:3: Test262Error: SyntaxError"), Some("Test262Error"));
        assert_eq!(error_type("test:3: expected a SyntaxError"), None);
    }
}
