//! Starting an isolate from an image.

use std::any::Any;
use std::io;

use cutaway_compiler::stored;
use cutaway_layout::*;

use super::{Attachment, Content, Dormant, Image, Library, Native, ToMend};
use crate::table::{self, Keys};
use crate::{NativeFn, Options, Vm, code};

impl Vm {
    /// Also gives the handle of the image's realm. The bytes are trusted: they come from [`Vm::into_image`], in this
    /// program or, if they have only the library's natives, in any build of this source.
    pub fn from_image(options: Options, bytes: &[u8], library: &dyn Library) -> io::Result<(Box<Vm>, usize)> {
        let mut vm = Vm::without_objects(options)?;
        let realm = vm.enter(|vm| vm.without_collection(|vm| vm.restore(bytes, library)));
        Ok((vm, realm.ok_or(io::ErrorKind::OutOfMemory)?))
    }

    fn restore(&mut self, bytes: &[u8], library: &dyn Library) -> Option<usize> {
        let (archive, bytes) = stored::Archive::from_bytes(bytes)?;
        let (image, contents) = stored::from_bytes::<Image>(bytes)?;
        self.archive = archive.into();
        self.heap.load(&image.heap, contents)?;
        let realm;
        [realm, self.roots.symbols, self.roots.finalizers, self.roots.null_prototype_info] =
            image.roots.map(Value::from_word);
        self.realm_count = image.realm_count;
        self.last_script_id = image.last_script_id;
        for (&which, state) in Protector::ALL.iter().zip(image.protectors) {
            isolate::set(isolate::protector(which), state);
        }
        let (own, others) = (&crate::realm::NATIVES, library.natives());
        self.natives.bodies.extend(image.natives.into_iter().map(|native| match native {
            Native::Known(index) => *own.get(index as usize).unwrap_or_else(|| &others[index as usize - own.len()]),
            // SAFETY: this program wrote the distance, for a function of this type.
            Native::At(distance) => unsafe {
                std::mem::transmute::<usize, NativeFn>(code::anchor().wrapping_add_signed(distance))
            },
        }));
        image.attachments.into_iter().try_for_each(|attachment| self.restore_attachment(attachment, library))?;
        self.mend(&image.to_mend);
        Some(self.roots.handles.insert(realm))
    }

    fn restore_attachment(&mut self, attachment: Attachment, library: &dyn Library) -> Option<()> {
        let owner = Value::from_word(attachment.owner);
        let data: Box<dyn Any + Send> = match attachment.content {
            Content::Function(place, source) => {
                Box::new(Dormant::new(place, source.map(|index| library.sources()[index as usize])))
            }
            Content::Pattern => Box::new(Vm::compile_again(Pattern::unchecked(owner))?),
            Content::Weight => Box::new(()),
            Content::Buffer(bytes) => return self.restore_backing(ArrayBuffer::unchecked(owner), &bytes),
            Content::Foreign(bytes) => library.restore(owner, &bytes)?,
        };
        self.heap.attachments.restore(attachment.id, owner, data, attachment.bytes);
        Some(())
    }

    fn mend(&mut self, objects: &ToMend<&[u8]>) {
        fn all<T: HeapType>(words: &[u8]) -> impl Iterator<Item = T> {
            words.as_chunks().0.iter().map(|&word| T::unchecked(Value::from_word(u32::from_ne_bytes(word))))
        }
        self.strings.reserve(objects.names.len() / 4);
        all(objects.names).for_each(|name| self.strings.adopt(name));
        all(objects.functions).for_each(|function| self.start_tiers_over(function));
        all(objects.views).for_each(|view: View| view.set_data(view.buffer().data() + view.byte_offset()));
        all(objects.word_tables).for_each(|table| table::hash_again(table, Keys::Words));
        all(objects.index_tables).for_each(|table| table::hash_again(table, Keys::Indices));
        for table in all(objects.value_tables) {
            table::entries(table).for_each(|entry| entry.set_extra(self.collection_key(entry.key()).1));
            table::hash_again(table, Keys::Values);
        }
    }
}
