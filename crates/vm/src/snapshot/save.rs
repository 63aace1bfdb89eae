//! Making an image.

use cutaway_compiler::stored;
use cutaway_layout::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Attachment, Content, Image, Library, Native, ToMend};
use crate::{Roots, Vm, buffer, code};

impl Vm {
    /// Saves what the realm in the handle `realm` reaches. An error names what cannot be saved.
    pub fn into_image(mut self: Box<Vm>, realm: usize, library: &dyn Library) -> Result<Vec<u8>, String> {
        self.enter(|vm| {
            vm.keep_only(realm);
            let (to_mend, mut contents) = (vm.find_objects_to_mend(), Vec::new());
            let buffers = vm.take_buffers()?;
            let (heap, mut archive) = (vm.heap.save(&mut contents), stored::Archive::default());
            let Roots { entered_realm, symbols, finalizers, null_prototype_info, .. } = vm.roots;
            let image = Image {
                heap,
                roots: [entered_realm.0, symbols, finalizers, null_prototype_info].map(Value::word),
                realm_count: vm.realm_count,
                last_script_id: vm.last_script_id,
                protectors: Protector::ALL.iter().map(|&which| isolate::get(isolate::protector(which))).collect(),
                natives: vm.saved_natives(library),
                attachments: vm.saved_attachments(buffers, &mut archive, library)?,
                to_mend: to_mend.as_bytes(),
            };
            Ok([archive.to_bytes(), stored::to_bytes(&image), contents].concat())
        })
    }

    /// Whether another program could load this isolate's image.
    pub fn has_only_natives_of(&self, library: &dyn Library) -> bool {
        self.saved_natives(library).iter().all(|native| matches!(native, Native::Known(_)))
    }

    fn keep_only(&mut self, realm: usize) {
        let Roots { symbols, finalizers, null_prototype_info, .. } = self.roots;
        let entered_realm = (self.roots.handles[realm], 0);
        self.roots = Roots { symbols, finalizers, null_prototype_info, entered_realm, ..Roots::default() };
        self.code = code::Registry::default();
        self.heap.for_each_object(|object| {
            if let Some(shared) = object.cast::<SharedFunction>() {
                shared.set_retained(None);
            }
        });
        self.pack_heap();
    }

    /// Also zeroes the fields that will be mended, so that an image tells nothing of this process.
    fn find_objects_to_mend(&mut self) -> ToMend<Vec<u32>> {
        let mut found = ToMend::<Vec<u32>>::default();
        self.heap.for_each_object(|object| match object.kind() {
            Kind::InternedLatin1 | Kind::InternedUtf16 => {
                JsString::unchecked(object.value()).set_hash_field(0);
                found.names.push(object.word());
            }
            Kind::ThinLatin1 | Kind::ThinUtf16 => {}
            _ if object.is_string() => JsString::unchecked(object.value()).set_hash_field(0),
            Kind::SharedFunction => {
                SharedFunction::unchecked(object.value()).set_entry(0);
                found.functions.push(object.word());
            }
            Kind::Script => Script::unchecked(object.value()).set_record(0),
            Kind::Table => found.word_tables.push(object.word()),
            _ => {
                let Some(object) = object.cast::<Object>() else { return };
                if object.shape().elements_kind() == ElementsKind::Dictionary {
                    found.index_tables.push(object.element_store().word());
                }
                found.value_tables.extend(object.cast().map(|collection: Collection| collection.table().word()));
                if let Some(view) = object.cast::<View>() {
                    view.set_data(0);
                    found.views.push(view.word());
                }
            }
        });
        let others: FxHashSet<u32> = found.index_tables.iter().chain(&found.value_tables).copied().collect();
        found.word_tables.retain(|table| !others.contains(table));
        found
    }

    /// The bytes of each buffer, by the number of its attachment.
    fn take_buffers(&mut self) -> Result<FxHashMap<i32, Vec<u8>>, String> {
        let buffers = self.heap.attachments.iter().filter_map(|(_, owner, ..)| owner.cast::<ArrayBuffer>());
        let take = |buffer: ArrayBuffer| {
            if buffer::is_shared(buffer) {
                return Err("a SharedArrayBuffer".to_owned());
            }
            let bytes = self.buffer_span(buffer).to_bytes();
            buffer.set_data(0);
            Ok((buffer.backing(), bytes))
        };
        buffers.map(take).collect()
    }

    fn saved_natives(&self, library: &dyn Library) -> Vec<Native> {
        let known = crate::realm::NATIVES.iter().chain(library.natives());
        let known: FxHashMap<usize, u32> = known.map(|&body| body as usize).zip(0..).collect();
        let save = |address: usize| match known.get(&address) {
            Some(&index) => Native::Known(index),
            None => Native::At(address.wrapping_sub(code::anchor()) as isize),
        };
        self.natives.bodies.iter().map(|&body| save(body as usize)).collect()
    }

    fn saved_attachments(
        &self,
        mut buffers: FxHashMap<i32, Vec<u8>>,
        archive: &mut stored::Archive,
        library: &dyn Library,
    ) -> Result<Vec<Attachment>, String> {
        let source_index = |source| library.sources().iter().position(|&known| known == source);
        let mut saved = Vec::new();
        for (id, owner, data, bytes) in self.heap.attachments.iter() {
            let content = match (owner.cast().map(|function| self.function_data(function)), buffers.remove(&id)) {
                (Some(data), _) => {
                    let source = data.builtin_source.and_then(source_index).map(|index| index as u32);
                    Content::Function(archive.add(data), source)
                }
                (_, Some(bytes)) => Content::Buffer(bytes),
                _ if owner.is::<Pattern>() => Content::Pattern,
                _ if data.is::<()>() => Content::Weight,
                _ => Content::Foreign(library.save(owner, data)?),
            };
            saved.push(Attachment { id, owner: owner.word(), bytes, content });
        }
        Ok(saved)
    }
}
