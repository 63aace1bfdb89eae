//! Unicode's CLDR, as `cargo xtask cldr` packs it.
//!
//! A key is a path of CLDR's XML, such as `gregorian/months/format/wide/1`, whose first step names its section. A locale
//! holds only what it does not inherit. As in CLDR, the root's `PATH/alias` sends a look-up under `PATH` elsewhere.
//!
//! The blob has no pointers, so it costs nothing until it is read. It is a line of `name,start,end` for the sections,
//! then deflated texts. A section's text is such a line for its locales, then its sorted keys. A locale's text has a
//! line for each key. What is inflated is shared by all isolates, and stays.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Text that is compiled in or read from the blob. A fixed list of words is one text with spaces, since the loader
/// would have to write each address in an array of them.
pub(crate) type Text = &'static str;

static BLOB: &[u8] = include_bytes!("../data/cldr.bin");
static SECTIONS: LazyLock<Directory<Section>> = LazyLock::new(|| {
    let length = BLOB.iter().position(|&byte| byte == b'\n').unwrap_or(0);
    Directory::new(str::from_utf8(&BLOB[..length]).unwrap_or_default(), &BLOB[length + 1..])
});

/// CLDR's way to say that a value is not inherited.
const NO_VALUE: &str = "∅∅∅";

/// Deflated texts by name, each with what has been made of it.
struct Directory<T> {
    body: &'static [u8],
    entries: FxHashMap<Text, (&'static [u8], OnceLock<T>)>,
}

impl<T> Directory<T> {
    fn new(line: Text, body: &'static [u8]) -> Directory<T> {
        let entries = line.split(' ').filter_map(|entry| {
            let [name, start, end] = cells(entry);
            Some((name, (&body[start.parse().ok()?..end.parse().ok()?], OnceLock::new())))
        });
        Directory { body, entries: entries.collect() }
    }

    fn get(&self, name: &str, make: impl FnOnce(Text) -> T) -> Option<&T> {
        let (deflated, made) = self.entries.get(name)?;
        Some(made.get_or_init(|| {
            let bytes = miniz_oxide::inflate::decompress_to_vec(deflated).expect("the blob is sound");
            make(Box::leak(String::from_utf8(bytes).expect("the blob is text").into_boxed_str()))
        }))
    }
}

/// The first `N` items of a list with commas.
pub(crate) fn cells<const N: usize>(row: Text) -> [Text; N] {
    let mut cells = row.split(',');
    std::array::from_fn(|_| cells.next().unwrap_or_default())
}

struct Section {
    keys: Vec<Text>,
    locales: Directory<Vec<Text>>,
}

impl Section {
    fn of(key: &str) -> Option<&'static Section> {
        SECTIONS.get(key.split('/').next()?, |text| {
            let mut lines = text.split('\n');
            Section { locales: Directory::new(lines.next().unwrap_or_default(), SECTIONS.body), keys: lines.collect() }
        })
    }

    fn value(&self, locale: &str, index: usize) -> Option<Text> {
        let values = self.locales.get(locale, |text| text.split('\n').collect())?;
        values.get(index).copied().filter(|value| !value.is_empty())
    }
}

/// Looks up a key that is given as for `format!`.
macro_rules! look_up {
    ($data:expr, $($key:tt)*) => { $data.get(format_args!($($key)*)) };
}

pub(crate) use look_up;

/// A locale and those that it inherits from, without the root.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Data(SmallVec<[Text; 4]>);

/// What belongs to no locale.
pub(crate) static ROOT: Data = Data(SmallVec::new_const());

impl Data {
    /// `None` unless CLDR has a locale of just this name.
    pub fn of(tag: &str) -> Option<Data> {
        let section = Section::of("parents")?;
        let (mut chain, mut next) = (SmallVec::new(), tag);
        while next != "root" {
            let index = section.keys.binary_search_by(|key| key["parents/".len()..].cmp(next)).ok()?;
            chain.push(&section.keys[index]["parents/".len()..]);
            next = section.value("root", index)?;
        }
        Some(Data(chain))
    }

    pub fn tag(&self) -> Text {
        self.0.first().unwrap_or(&"und")
    }

    /// From the locale itself to the root.
    pub fn chain(&self) -> impl Iterator<Item = Text> {
        self.0.iter().copied().chain(["root"])
    }

    fn at(&self, section: &Section, index: usize) -> Option<Text> {
        self.chain().find_map(|locale| section.value(locale, index))
    }

    pub fn without_aliases(&self, key: &str) -> Option<Text> {
        let section = Section::of(key)?;
        self.at(section, section.keys.binary_search(&key).ok()?)
    }

    pub fn get(&self, key: impl Display) -> Option<Text> {
        let mut path = String::with_capacity(96);
        write!(path, "{key}").ok()?;
        loop {
            match self.without_aliases(&path) {
                Some(value) => return Some(value).filter(|&value| value != NO_VALUE),
                None => path = follow_alias(&path)?,
            }
        }
    }

    /// What is under `prefix`, which ends with a slash, by the rest of each key.
    pub fn entries(&self, prefix: impl Display) -> BTreeMap<Text, Text> {
        let (mut entries, mut next) = (BTreeMap::new(), Some(prefix.to_string()));
        while let Some(prefix) = next {
            if let Some(section) = Section::of(&prefix) {
                let first = section.keys.partition_point(|key| **key < *prefix);
                let names = section.keys[first..].iter().map_while(|key| key.strip_prefix(&prefix));
                for (index, name) in (first..).zip(names).filter(|(_, name)| !name.ends_with("alias")) {
                    self.at(section, index).inspect(|value| _ = entries.entry(name).or_insert(*value));
                }
            }
            next = follow_alias(&prefix);
        }
        entries
    }
}

fn follow_alias(key: &str) -> Option<String> {
    key.rmatch_indices('/').find_map(|(end, _)| {
        let target = ROOT.without_aliases(&[&key[..end], "/alias"].concat())?;
        Some([target, &key[end..]].concat())
    })
}

/// Fills in a pattern's `{0}` and `{1}`.
pub(crate) fn substitute(pattern: &str, arguments: &[&str]) -> String {
    let pieces =
        placeholders(pattern).flat_map(|(text, index)| [text, index.and_then(|at| arguments.get(at)).unwrap_or(&"")]);
    pieces.collect()
}

/// A pattern's stretches of text, each with the number of the placeholder that follows it.
pub(crate) fn placeholders(pattern: &str) -> impl Iterator<Item = (&str, Option<usize>)> {
    pattern.split_inclusive('}').map(|piece| match piece.as_bytes() {
        [text @ .., b'{', digit @ b'0'..=b'9', b'}'] => (&piece[..text.len()], Some(usize::from(digit - b'0'))),
        _ => (piece, None),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_locale_inherits_and_follows_aliases() {
        let austrian = Data::of("de-AT").unwrap();
        assert_eq!(austrian.get("gregorian/months/format/wide/1"), Some("Jänner"));
        assert_eq!(austrian.get("buddhist/months/format/wide/2"), Some("Februar"));
        assert_eq!(austrian.get("gregorian/months/format/wide/13"), None);
        assert_eq!(Data::of("zh-TW").unwrap().chain().collect::<Vec<_>>(), ["zh-TW", "zh-Hant-TW", "zh-Hant", "root"]);
        assert!(Data::of("xx").is_none());
    }
}
