//! Rust data that lives as long as a heap object. It must hold no values: the collector cannot see them.

use std::any::{Any, TypeId};

use cutaway_layout::{Value, cage};

struct Attachment {
    owner: Value,
    bytes: usize,
    /// That of `data`, so that checking it takes no virtual call.
    type_id: TypeId,
    data: Box<dyn Any + Send>,
}

#[derive(Default)]
pub struct Attachments {
    all: Vec<Option<Attachment>>,
    vacant: Vec<i32>,
    young: Vec<i32>,
    young_bytes: usize,
    old_bytes: usize,
}

impl Attachments {
    /// Gives `owner` some data, whose `bytes` count toward the heap's size, and returns the number to keep in a field.
    pub fn add(&mut self, owner: Value, data: impl Any + Send, bytes: usize) -> i32 {
        let id = self.vacant.pop().unwrap_or_else(|| {
            self.all.push(None);
            self.all.len() as i32 - 1
        });
        self.all[id as usize] = Some(Attachment { owner, bytes, type_id: data.type_id(), data: Box::new(data) });
        self.account(id, owner, bytes);
        id
    }

    /// Gives back the data that a saved heap's object had under this number. The numbers come in rising order.
    pub fn restore(&mut self, id: i32, owner: Value, data: Box<dyn Any + Send>, bytes: usize) {
        self.vacant.extend(self.all.len() as i32..id);
        self.all.resize_with(id as usize, || None);
        self.all.push(Some(Attachment { owner, bytes, type_id: (*data).type_id(), data }));
        self.account(id, owner, bytes);
    }

    /// Each number with its owner, its data and its bytes.
    pub fn iter(&self) -> impl Iterator<Item = (i32, Value, &(dyn Any + Send), usize)> {
        let present = (0..).zip(&self.all).filter_map(|(id, entry)| Some((id, entry.as_ref()?)));
        present.map(|(id, entry)| (id, entry.owner, &*entry.data, entry.bytes))
    }

    fn account(&mut self, id: i32, owner: Value, bytes: usize) {
        if cage::is_young(owner.word()) {
            self.young.push(id);
            self.young_bytes += bytes;
        } else {
            self.old_bytes += bytes;
        }
    }

    #[inline]
    pub fn is<T: Any>(&self, id: i32) -> bool {
        self.all[id as usize].as_ref().is_some_and(|entry| entry.type_id == TypeId::of::<T>())
    }

    /// Panics unless `id` names data of this type.
    #[inline]
    pub fn get<T: Any>(&self, id: i32) -> &T {
        let entry = self.all[id as usize].as_ref().filter(|entry| entry.type_id == TypeId::of::<T>());
        let data: *const dyn Any = &*entry.expect("an attachment of this type").data;
        // SAFETY: the data is a `T`, as just checked.
        unsafe { &*data.cast() }
    }

    #[inline]
    pub fn get_mut<T: Any>(&mut self, id: i32) -> &mut T {
        self.all[id as usize].as_mut().and_then(|entry| entry.data.downcast_mut()).expect("an attachment of this type")
    }

    pub fn set_bytes(&mut self, id: i32, bytes: usize) {
        if let Some(entry) = &mut self.all[id as usize] {
            let total = if cage::is_young(entry.owner.word()) { &mut self.young_bytes } else { &mut self.old_bytes };
            *total = *total - std::mem::replace(&mut entry.bytes, bytes) + bytes;
        }
    }

    pub fn young_bytes(&self) -> usize {
        self.young_bytes
    }

    pub fn old_bytes(&self) -> usize {
        self.old_bytes
    }

    /// Drops the data of dead owners, and follows the ones that moved.
    pub(crate) fn sweep(&mut self, is_full: bool, survivor: impl Fn(Value) -> Option<Value>) {
        let mut ids = std::mem::take(&mut self.young);
        self.young_bytes = 0;
        if is_full {
            ids = (0..self.all.len() as i32).collect();
            self.old_bytes = 0;
        }
        for id in ids {
            let Some(entry) = &mut self.all[id as usize] else { continue };
            if let Some(owner) = survivor(entry.owner) {
                entry.owner = owner;
                let bytes = entry.bytes;
                self.account(id, owner, bytes);
            } else {
                self.all[id as usize] = None;
                self.vacant.push(id);
            }
        }
    }
}
