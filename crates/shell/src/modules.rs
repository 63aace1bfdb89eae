//! Modules that are files.
//!
//! A module's name is its real path, so that each file is one module, but relative if it is under the current folder.

use std::env;
use std::path::{Path, PathBuf};

use cutaway::ModuleLoader;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::source;

/// What the path of a URL may not hold.
const URL_ESCAPES: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'<').add(b'>').add(b'?').add(b'`');

pub fn name_of(path: &Path) -> std::io::Result<String> {
    let (real, here) = (path.canonicalize()?, env::current_dir().unwrap_or_default());
    Ok(real.strip_prefix(here).unwrap_or(&real).to_string_lossy().into_owned())
}

/// For an absolute path.
pub fn file_url(path: &Path) -> String {
    format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), URL_ESCAPES))
}

pub struct Files;

impl ModuleLoader for Files {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String, String> {
        let failure = |cause: &str| format!("Cannot import '{specifier}' from {referrer}: {cause}");
        let folder = Path::new(referrer).parent().unwrap_or(Path::new(""));
        let path = match specifier.strip_prefix("file://") {
            Some(url) => PathBuf::from(&*percent_decode_str(url).decode_utf8_lossy()),
            None => folder.join(specifier),
        };
        let is_path = ["./", "../", "/", "file://"].iter().any(|start| specifier.starts_with(start));
        // As in d8, `lib.mjs` will do for a file beside the importer.
        if !is_path && !path.is_file() {
            return Err(failure(
                "a bare name is not looked up as a package; write a path that starts with ./, ../ or /",
            ));
        }
        let shown: PathBuf = path.components().collect();
        let name =
            name_of(&path).map_err(|error| failure(&format!("{}: {}", shown.display(), source::reason(&error))))?;
        if path.is_dir() { Err(failure(&format!("{name} is a folder"))) } else { Ok(name) }
    }

    fn load(&self, name: &str) -> Result<String, String> {
        source::read(name.as_ref())
    }

    fn meta(&self, name: &str) -> Vec<(String, String)> {
        let path = std::path::absolute(name).unwrap_or_else(|_| name.into());
        let [filename, dirname] =
            [&path, path.parent().unwrap_or(&path)].map(|path| path.to_string_lossy().into_owned());
        let url = file_url(&path);
        [("dirname", dirname), ("filename", filename), ("url", url)].map(|(key, text)| (key.to_owned(), text)).into()
    }
}
