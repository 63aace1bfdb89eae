//! Bytes for data that holds saved scopes and function summaries, for snapshots and code caches.
//!
//! Many functions share those, and they nest to any depth. So each is written once, in a table and after all that it
//! links to, and a link is its number there.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{FunctionSummary, SavedScope};

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    const INFALLIBLE: &str = "plain data can be written to memory";
    let body = postcard::to_stdvec(value).expect(INFALLIBLE);
    let (scopes, summaries) = TABLES.with_borrow(|tables| (tables.scopes.all.clone(), tables.summaries.all.clone()));
    let (scopes, summaries): (Vec<_>, Vec<_>) =
        (scopes.iter().map(Arc::as_ref).collect(), summaries.iter().map(Arc::as_ref).collect());
    let tables = postcard::to_stdvec(&(scopes, summaries)).expect(INFALLIBLE);
    TABLES.take();
    [tables, body].concat()
}

/// Also gives the bytes that follow.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<(T, &[u8])> {
    let body = read_table(bytes, SavedScope::hash_again).and_then(|rest| read_table::<FunctionSummary>(rest, |_| {}));
    let result = body.and_then(|body| postcard::take_from_bytes(body).ok());
    TABLES.take();
    result
}

fn read_table<T: Shared + DeserializeOwned>(bytes: &[u8], finish: fn(&mut T)) -> Option<&[u8]> {
    let (count, bytes) = postcard::take_from_bytes::<usize>(bytes).ok()?;
    (0..count).try_fold(bytes, |bytes, _| {
        let (mut entry, rest) = postcard::take_from_bytes(bytes).ok()?;
        finish(&mut entry);
        TABLES.with_borrow_mut(|tables| T::table(tables).all.push(Arc::new(entry)));
        Some(rest)
    })
}

pub(crate) struct Table<T> {
    all: Vec<Arc<T>>,
    numbers: FxHashMap<*const T, u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table { all: Vec::new(), numbers: FxHashMap::default() }
    }
}

#[derive(Default)]
pub(crate) struct Tables {
    scopes: Table<SavedScope>,
    summaries: Table<FunctionSummary>,
}

thread_local! {
    /// Those of the running call, since serde passes no context to fields.
    static TABLES: RefCell<Tables> = RefCell::default();
}

pub(crate) trait Shared: Sized {
    fn table(tables: &mut Tables) -> &mut Table<Self>;
    fn links(&self) -> &[Arc<Self>];
}

impl Shared for SavedScope {
    fn table(tables: &mut Tables) -> &mut Table<Self> {
        &mut tables.scopes
    }

    fn links(&self) -> &[Arc<Self>] {
        self.parent().map_or(&[], std::slice::from_ref)
    }
}

impl Shared for FunctionSummary {
    fn table(tables: &mut Tables) -> &mut Table<Self> {
        &mut tables.summaries
    }

    fn links(&self) -> &[Arc<Self>] {
        &self.inner
    }
}

impl<T: Shared> Table<T> {
    fn number_of(&mut self, wanted: &Arc<T>) -> u32 {
        let mut pending = vec![(wanted, false)];
        while let Some((entry, are_links_done)) = pending.pop() {
            if are_links_done {
                self.numbers.insert(Arc::as_ptr(entry), self.all.len() as u32);
                self.all.push(entry.clone());
            } else if !self.numbers.contains_key(&Arc::as_ptr(entry)) {
                pending.push((entry, true));
                pending.extend(entry.links().iter().map(|link| (link, false)));
            }
        }
        self.numbers[&Arc::as_ptr(wanted)]
    }
}

/// A field that holds shared entries.
pub(crate) trait Links: Sized {
    type Numbers: Serialize + DeserializeOwned;

    fn numbers(&self, tables: &mut Tables) -> Self::Numbers;
    fn resolve(numbers: Self::Numbers, tables: &mut Tables) -> Option<Self>;
}

impl<T: Shared> Links for Arc<T> {
    type Numbers = u32;

    fn numbers(&self, tables: &mut Tables) -> u32 {
        T::table(tables).number_of(self)
    }

    fn resolve(number: u32, tables: &mut Tables) -> Option<Self> {
        T::table(tables).all.get(number as usize).cloned()
    }
}

impl<L: Links> Links for Option<L> {
    type Numbers = Option<L::Numbers>;

    fn numbers(&self, tables: &mut Tables) -> Self::Numbers {
        self.as_ref().map(|link| link.numbers(tables))
    }

    fn resolve(numbers: Self::Numbers, tables: &mut Tables) -> Option<Self> {
        numbers.map_or(Some(None), |numbers| L::resolve(numbers, tables).map(Some))
    }
}

impl<L: Links> Links for Box<[L]> {
    type Numbers = Vec<L::Numbers>;

    fn numbers(&self, tables: &mut Tables) -> Self::Numbers {
        self.iter().map(|link| link.numbers(tables)).collect()
    }

    fn resolve(numbers: Self::Numbers, tables: &mut Tables) -> Option<Self> {
        numbers.into_iter().map(|numbers| L::resolve(numbers, tables)).collect()
    }
}

/// For `#[serde(with)]`.
pub(crate) mod links {
    use super::*;

    pub fn serialize<L: Links, S: serde::Serializer>(links: &L, serializer: S) -> Result<S::Ok, S::Error> {
        TABLES.with_borrow_mut(|tables| links.numbers(tables)).serialize(serializer)
    }

    pub fn deserialize<'de, L: Links, D: serde::Deserializer<'de>>(deserializer: D) -> Result<L, D::Error> {
        let numbers = L::Numbers::deserialize(deserializer)?;
        let links = TABLES.with_borrow_mut(|tables| L::resolve(numbers, tables));
        links.ok_or_else(|| serde::de::Error::custom("a link leads nowhere"))
    }
}
