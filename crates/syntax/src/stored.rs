//! Bytes for data that holds saved scopes and function summaries, for snapshots and code caches.
//!
//! Many functions share those, and they nest to any depth. So each is written once, after all that it links to, and a
//! link is its number. It is read when something that links to it first is.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{FunctionSummary, SavedScope};

/// Values that are written together, and can be read one at a time.
#[derive(Default)]
pub struct Archive {
    bytes: Arc<Vec<u8>>,
    scopes: Table<SavedScope>,
    summaries: Table<FunctionSummary>,
}

thread_local! {
    /// That of the running call, since serde passes no context to fields.
    static CURRENT: RefCell<Archive> = RefCell::default();
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut archive = Archive::default();
    let place = archive.add(value);
    [archive.to_bytes(), to_bytes(&place)].concat()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (mut archive, place) = Archive::from_bytes(bytes)?;
    archive.read(from_bytes(place)?.0)
}

/// For data that has no links.
pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data can be written to memory")
}

/// Also gives the bytes that follow.
pub fn from_bytes<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<(T, &'a [u8])> {
    postcard::take_from_bytes(bytes).ok()
}

impl Archive {
    /// Gives the place to read it from.
    pub fn add(&mut self, value: &impl Serialize) -> usize {
        self.as_current(|| append(value))
    }

    pub fn read<T: DeserializeOwned>(&mut self, place: usize) -> Option<T> {
        self.as_current(|| read_at(place))
    }

    fn as_current<T>(&mut self, work: impl FnOnce() -> T) -> T {
        CURRENT.with_borrow_mut(|current| std::mem::swap(current, self));
        let result = work();
        CURRENT.with_borrow_mut(|current| std::mem::swap(current, self));
        result
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        to_bytes(&(&*self.bytes, &self.scopes.places, &self.summaries.places))
    }

    /// Also gives the bytes that follow.
    pub fn from_bytes(bytes: &[u8]) -> Option<(Archive, &[u8])> {
        let ((own, scopes, summaries), rest) = from_bytes::<(&[u8], _, _)>(bytes)?;
        Some((Archive { bytes: own.to_vec().into(), scopes: Table::at(scopes), summaries: Table::at(summaries) }, rest))
    }
}

fn append(value: &impl Serialize) -> usize {
    let bytes = to_bytes(value);
    CURRENT.with_borrow_mut(|archive| {
        Arc::make_mut(&mut archive.bytes).extend_from_slice(&bytes);
        archive.bytes.len() - bytes.len()
    })
}

fn read_at<T: DeserializeOwned>(place: usize) -> Option<T> {
    let bytes = CURRENT.with_borrow(|archive| archive.bytes.clone());
    Some(from_bytes(bytes.get(place..)?)?.0)
}

pub(crate) struct Table<T> {
    /// Where each entry is: the numbers that it links to, and then itself.
    places: Vec<usize>,
    /// Those that have been written or read.
    known: FxHashMap<u32, Arc<T>>,
    /// By their addresses, for writing.
    numbers: FxHashMap<usize, u32>,
}

impl<T> Table<T> {
    fn at(places: Vec<usize>) -> Table<T> {
        Table { places, known: FxHashMap::default(), numbers: FxHashMap::default() }
    }
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table::at(Vec::new())
    }
}

pub(crate) trait Shared: Serialize + DeserializeOwned {
    fn table(archive: &mut Archive) -> &mut Table<Self>;
    fn links(&self) -> &[Arc<Self>];
    fn after_reading(&mut self) {}
}

impl Shared for SavedScope {
    fn table(archive: &mut Archive) -> &mut Table<Self> {
        &mut archive.scopes
    }

    fn links(&self) -> &[Arc<Self>] {
        self.parent().map_or(&[], std::slice::from_ref)
    }

    fn after_reading(&mut self) {
        self.hash_again();
    }
}

impl Shared for FunctionSummary {
    fn table(archive: &mut Archive) -> &mut Table<Self> {
        &mut archive.summaries
    }

    fn links(&self) -> &[Arc<Self>] {
        &self.inner
    }
}

fn with_table<T: Shared, R>(work: impl FnOnce(&mut Table<T>) -> R) -> R {
    CURRENT.with_borrow_mut(|archive| work(T::table(archive)))
}

/// Writes the entry, and before it all that it leads to, unless that has been done.
fn number_of<T: Shared>(wanted: &Arc<T>) -> u32 {
    let number = |entry: &Arc<T>| with_table::<T, _>(|table| table.numbers.get(&Arc::as_ptr(entry).addr()).copied());
    let mut pending = vec![(wanted, false)];
    while let Some((entry, are_links_done)) = pending.pop() {
        if are_links_done {
            let place = append(&(entry.links().iter().filter_map(number).collect::<Vec<_>>(), &**entry));
            with_table(|table| {
                table.numbers.insert(Arc::as_ptr(entry).addr(), table.places.len() as u32);
                table.known.insert(table.places.len() as u32, entry.clone());
                table.places.push(place);
            });
        } else if number(entry).is_none() {
            pending.push((entry, true));
            pending.extend(entry.links().iter().map(|link| (link, false)));
        }
    }
    number(wanted).expect("it has been written")
}

/// Reads the entry, and before it all that it leads to, unless that has been done.
fn entry_of<T: Shared>(wanted: u32) -> Option<Arc<T>> {
    let known = |number| with_table(|table| table.known.get(&number).cloned());
    known(wanted).or_else(|| {
        let mut pending = vec![(wanted, false)];
        while let Some((number, are_links_done)) = pending.pop() {
            let place = with_table::<T, _>(|table| table.places.get(number as usize).copied())?;
            if are_links_done {
                let (_, mut entry) = read_at::<(Vec<u32>, T)>(place)?;
                entry.after_reading();
                with_table(|table| table.known.insert(number, Arc::new(entry)));
            } else if known(number).is_none() {
                pending.push((number, true));
                pending.extend(read_at::<Vec<u32>>(place)?.into_iter().map(|link| (link, false)));
            }
        }
        known(wanted)
    })
}

/// A field that holds shared entries.
pub(crate) trait Links: Sized {
    type Numbers: Serialize + DeserializeOwned;

    fn numbers(&self) -> Self::Numbers;
    fn resolve(numbers: Self::Numbers) -> Option<Self>;
}

impl<T: Shared> Links for Arc<T> {
    type Numbers = u32;

    fn numbers(&self) -> u32 {
        number_of(self)
    }

    fn resolve(number: u32) -> Option<Self> {
        entry_of(number)
    }
}

impl<L: Links> Links for Option<L> {
    type Numbers = Option<L::Numbers>;

    fn numbers(&self) -> Self::Numbers {
        self.as_ref().map(L::numbers)
    }

    fn resolve(numbers: Self::Numbers) -> Option<Self> {
        numbers.map_or(Some(None), |numbers| L::resolve(numbers).map(Some))
    }
}

impl<L: Links> Links for Box<[L]> {
    type Numbers = Vec<L::Numbers>;

    fn numbers(&self) -> Self::Numbers {
        self.iter().map(L::numbers).collect()
    }

    fn resolve(numbers: Self::Numbers) -> Option<Self> {
        numbers.into_iter().map(L::resolve).collect()
    }
}

/// For `#[serde(with)]`.
pub(crate) mod links {
    use super::*;

    pub fn serialize<L: Links, S: serde::Serializer>(links: &L, serializer: S) -> Result<S::Ok, S::Error> {
        links.numbers().serialize(serializer)
    }

    pub fn deserialize<'de, L: Links, D: serde::Deserializer<'de>>(deserializer: D) -> Result<L, D::Error> {
        L::resolve(L::Numbers::deserialize(deserializer)?)
            .ok_or_else(|| serde::de::Error::custom("a link leads nowhere"))
    }
}
