//! Matches as spans of their subject, and the objects that programs get for them.

use std::ops::{Deref, Range};

use cutaway_layout::*;
use cutaway_vm::regexp::{Flags, UNMATCHED, flags};
use cutaway_vm::{Form, Js, Vm};
use smallvec::SmallVec;

use crate::string::Builder;
use crate::string::replace::Match;

/// The most named groups that are fields of the `groups` object itself.
const MAX_INNER_GROUPS: u32 = 32;

/// The starts and ends of as many matches as a script makes.
#[derive(Default)]
pub(crate) struct Spans(SmallVec<[u32; 64]>);

impl Spans {
    #[inline]
    pub fn push(&mut self, vm: &mut Vm, spans: &[u32]) -> Js<()> {
        if self.0.len() + spans.len() > self.0.capacity() {
            vm.poll()?;
            vm.reserve(self.0.len() * 2 * size_of::<u32>())?;
        }
        spans.iter().for_each(|&offset| self.0.push(offset));
        Ok(())
    }
}

impl Deref for Spans {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.0
    }
}

/// A match of a pattern or of plain text.
#[derive(Clone, Copy)]
pub(crate) struct Captures<'a> {
    pub subject: JsString,
    pub pattern: Option<Pattern>,
    /// The start and end of each capture, the whole match first.
    pub spans: &'a [u32],
}

impl Captures<'_> {
    #[inline]
    fn span(&self, index: usize) -> Option<(u32, u32)> {
        Some((self.spans[index * 2], self.spans[index * 2 + 1])).filter(|span| span.0 != UNMATCHED)
    }

    fn names(&self) -> Option<FixedArray> {
        self.pattern?.group_names()
    }

    /// Of the groups that bear the `index`th name, the one that took part, or else the first.
    fn group_named(&self, vm: &Vm, index: u32) -> usize {
        let groups = self.pattern.map_or(&[][..], |pattern| vm.groups_named(pattern, index));
        *groups.iter().find(|&&group| self.span(group as usize).is_some()).unwrap_or(&groups[0]) as usize
    }

    /// An object with the value of each named group, or `undefined` if there are none.
    #[inline]
    fn by_name(&self, vm: &mut Vm, value_of: impl Fn(&mut Vm, usize) -> Value) -> Value {
        self.names().map_or(Value::UNDEFINED, |names| self.groups_object(vm, names, value_of))
    }

    #[inline(never)]
    fn groups_object(&self, vm: &mut Vm, names: FixedArray, value_of: impl Fn(&mut Vm, usize) -> Value) -> Value {
        let shape = vm.shape_for(Form::of::<Object>().fields(names.length().min(MAX_INNER_GROUPS)), Value::NULL);
        let groups: Object = vm.create(shape);
        for (index, name) in (0..).zip(names.iter()) {
            let value = value_of(vm, self.group_named(vm, index));
            vm.add_property(groups, Name::unchecked(name), value, Attributes::DEFAULT);
        }
        groups.into()
    }

    /// What `exec` returns.
    #[inline(always)]
    pub fn to_result(self, vm: &mut Vm, realm: Realm) -> Array {
        let (flat, texts) = (vm.flatten(self.subject), vm.fixed_array(self.capture_count() as u32, Value::HOLE));
        for (index, &[start, end]) in (0..).zip(self.spans.as_chunks::<2>().0) {
            texts.set(
                index,
                match start {
                    UNMATCHED => Value::UNDEFINED,
                    _ if end - start == self.subject.length() => self.subject.value(),
                    _ => vm.part_of(&flat, start, end).value(),
                },
            );
        }
        let groups = self.by_name(vm, |_, index| texts.get(index as u32));
        let (length, index) = (Value::smi(texts.count()), Value::smi(self.spans[0] as i32));
        let slots = [texts.value(), length, index, self.subject.value(), groups];
        let result: Array = vm.create_from_slots(realm.shape_at(RealmSlot::MatchResultShape), slots);
        if self.pattern.is_some_and(|pattern| flags(pattern).contains(Flags::HAS_INDICES)) {
            let indices = self.to_indices(vm);
            vm.add_property(*result, names::INDICES, indices, Attributes::DEFAULT);
        }
        result
    }

    /// <https://tc39.es/ecma262/#sec-makematchindicesindexpairarray>
    #[inline(never)]
    fn to_indices(self, vm: &mut Vm) -> Array {
        let pairs = vm.fixed_array(self.capture_count() as u32, Value::UNDEFINED);
        for index in 0..self.capture_count() {
            if let Some((start, end)) = self.span(index) {
                let pair = vm.array_of(&[start, end].map(|offset| Value::smi(offset as i32)));
                pairs.set(index as u32, pair.value());
            }
        }
        let groups = self.by_name(vm, |_, index| pairs.get(index as u32));
        let indices = vm.array_with_store(ElementsKind::Packed, pairs.value(), pairs.length());
        vm.add_property(*indices, names::GROUPS, groups, Attributes::DEFAULT);
        indices
    }
}

impl Match for Captures<'_> {
    fn subject(&self) -> JsString {
        self.subject
    }

    #[inline]
    fn range(&self) -> Range<usize> {
        self.spans[0] as usize..self.spans[1] as usize
    }

    #[inline]
    fn capture_count(&self) -> usize {
        self.spans.len() / 2
    }

    #[inline]
    fn capture(&self, vm: &mut Vm, index: usize) -> Value {
        self.span(index).map_or(Value::UNDEFINED, |(start, end)| vm.substring(self.subject, start, end).into())
    }

    fn has_groups(&self) -> bool {
        self.names().is_some()
    }

    fn groups(&self, vm: &mut Vm) -> Value {
        self.by_name(vm, |vm, index| self.capture(vm, index))
    }

    #[inline]
    fn push_capture(&self, vm: &mut Vm, out: &mut Builder, index: usize) {
        if let Some((start, end)) = self.span(index) {
            out.push_units(vm.flatten(self.subject).units().slice(start as usize..end as usize));
        }
    }

    fn push_group(&self, vm: &mut Vm, out: &mut Builder, name: Units) -> Js<()> {
        let is_wanted = |known: Value| vm.flatten(JsString::unchecked(known)).units() == name;
        if let Some(index) = self.names().and_then(|names| names.iter().position(is_wanted)) {
            self.push_capture(vm, out, self.group_named(vm, index as u32));
        }
        Ok(())
    }
}
