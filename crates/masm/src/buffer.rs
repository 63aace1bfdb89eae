//! Bytes, labels, and the references to labels whose sizes are settled last.

/// A place in the code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Label(u32);

/// Finished, position-independent code.
pub struct Assembled {
    pub bytes: Vec<u8>,
    offsets: Vec<u32>,
}

impl Assembled {
    pub fn offset_of(&self, label: Label) -> u32 {
        self.offsets[label.0 as usize]
    }
}

/// An instruction whose encoding depends on where things end up.
pub(crate) trait Reference: Copy {
    /// The bytes needed at `at` to reach `target`.
    fn size(self, at: u32, target: u32) -> u32;
    /// Padding may shrink from one round to the next; jumps only grow, so that the rounds end.
    fn is_padding(self) -> bool;
    fn encode(self, size: u32, target: u32, out: &mut Vec<u8>);
}

struct Pending<R> {
    at: u32,
    size: u32,
    target: Label,
    reference: R,
}

pub(crate) struct Buffer<R> {
    pub bytes: Vec<u8>,
    pending: Vec<Pending<R>>,
    /// For each label, the bytes and the references before it.
    labels: Vec<(u32, u32)>,
}

const UNBOUND: (u32, u32) = (u32::MAX, 0);

impl<R: Reference> Buffer<R> {
    pub fn new() -> Self {
        Buffer { bytes: Vec::with_capacity(1024), pending: Vec::new(), labels: Vec::new() }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        debug_assert_eq!(self.labels[label.0 as usize], UNBOUND, "a label is bound once");
        self.labels[label.0 as usize] = (self.bytes.len() as u32, self.pending.len() as u32);
    }

    pub fn refer(&mut self, reference: R, target: Label) {
        self.pending.push(Pending { at: self.bytes.len() as u32, size: reference.size(0, 0), target, reference });
    }

    pub fn pad(&mut self, padding: R) {
        let here = self.label();
        self.bind(here);
        self.refer(padding, here);
    }

    pub fn finish(mut self) -> Assembled {
        let mut totals = vec![0; self.pending.len() + 1];
        let place = |totals: &[u32], (bytes, references): (u32, u32)| bytes.saturating_add(totals[references as usize]);
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for (index, item) in self.pending.iter_mut().enumerate() {
                if item.reference.is_padding() {
                    item.size = item.reference.size(item.at + totals[index], 0);
                }
                totals[index + 1] = totals[index] + item.size;
            }
            for (index, item) in self.pending.iter_mut().enumerate() {
                let label = self.labels[item.target.0 as usize];
                assert_ne!(label, UNBOUND, "code refers to a label that is never bound");
                let size = item.reference.size(item.at + totals[index], place(&totals, label));
                if size > item.size {
                    item.size = size;
                    grew = true;
                }
            }
        }
        let offsets: Vec<u32> = self.labels.iter().map(|&label| place(&totals, label)).collect();
        let mut bytes = Vec::with_capacity(self.bytes.len() + totals[self.pending.len()] as usize);
        let mut copied = 0;
        for item in &self.pending {
            bytes.extend_from_slice(&self.bytes[copied..item.at as usize]);
            copied = item.at as usize;
            item.reference.encode(item.size, offsets[item.target.0 as usize], &mut bytes);
        }
        bytes.extend_from_slice(&self.bytes[copied..]);
        Assembled { bytes, offsets }
    }
}
