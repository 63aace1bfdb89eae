//! What a snapshot or a code cache starts with: its kind, the program that made it, its length and a checksum.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::quality::FixedState;

use crate::{code, entries};

const MAGIC_BYTES: usize = 16;
/// After the magic: the build, and the payload's length and checksum.
const HEADER_BYTES: usize = 3 * size_of::<u64>();

#[derive(Clone, Copy)]
pub enum Kind {
    Snapshot,
    CodeCache,
}

/// Why bytes cannot be used.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Refusal {
    OtherKind,
    OtherBuild,
    Truncated,
    Damaged,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Refusal::OtherKind => "it is another kind of file",
            Refusal::OtherBuild => "another build of the program made it",
            Refusal::Truncated => "it is cut short",
            Refusal::Damaged => "it is damaged",
        })
    }
}

impl Kind {
    fn magic(self) -> &'static [u8; MAGIC_BYTES] {
        match self {
            Kind::Snapshot => b"cutaway snapshot",
            Kind::CodeCache => b"cutaway bytecode",
        }
    }
}

/// The linker's id of the file that has the engine. A linker may give none, so where the code lies counts too.
static BUILD: LazyLock<u64> = LazyLock::new(|| {
    let id = cutaway_os::process::identity_of_file_at(code::anchor());
    let places =
        cutaway_layout::Entry::ALL.iter().map(|&entry| entries::address_of(entry).wrapping_sub(code::anchor()));
    checksum((id, places.collect::<Vec<_>>()))
});

pub fn checksum(data: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(data)
}

pub fn seal(kind: Kind, payload: &[u8]) -> Vec<u8> {
    let header = [*BUILD, payload.len() as u64, checksum(payload)].map(u64::to_le_bytes);
    [kind.magic(), header.as_flattened(), payload].concat()
}

pub fn open(kind: Kind, bytes: &[u8]) -> Result<&[u8], Refusal> {
    let short = if kind.magic().starts_with(bytes) { Refusal::Truncated } else { Refusal::OtherKind };
    let rest = bytes.strip_prefix(kind.magic()).ok_or(short)?;
    let (header, payload) = rest.split_first_chunk::<HEADER_BYTES>().ok_or(Refusal::Truncated)?;
    let [build, length, sum] = std::array::from_fn(|index| u64::from_le_bytes(header.as_chunks().0[index]));
    match () {
        _ if build != *BUILD => Err(Refusal::OtherBuild),
        _ if (payload.len() as u64) < length => Err(Refusal::Truncated),
        _ if checksum(payload) != sum => Err(Refusal::Damaged),
        _ => Ok(payload),
    }
}

/// The payload of bytes that [`open`] has accepted.
pub fn payload(bytes: &[u8]) -> &[u8] {
    &bytes[MAGIC_BYTES + HEADER_BYTES..]
}
