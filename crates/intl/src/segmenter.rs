//! `Intl.Segmenter`, its segments and their iterator.

use cutaway_builtins::library::Members;
use cutaway_layout::{Attributes, JsString, RealmSlot, Units, Value, names};
use cutaway_vm::{Args, Js, Vm};
use icu_locale::LanguageIdentifier;
use icu_segmenter::options::{SentenceBreakOptions, WordBreakOptions};
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};

use crate::data::Text;
use crate::locale::Resolved;
use crate::object::{Class, IntlObject, Record, Service, service};
use crate::options::{OptionReader, Options};

/// Boundaries are found in growing batches, so that a program that wants the first few does not wait for all.
const LEAST_BATCH: usize = 64;
/// Between batches the script can be interrupted.
const LARGEST_BATCH: usize = 1 << 16;

struct Segmenter {
    locale: Resolved,
    granularity: Text,
}

/// Its object holds the string.
struct Segments {
    language: LanguageIdentifier,
    granularity: Text,
    /// Where each segment that has been found ends, and whether it is like a word.
    ends: Vec<(u32, bool)>,
}

/// Its object holds the segments.
struct SegmentIterator {
    next: usize,
}

impl Class for Segmenter {
    const TAG: Text = "Intl.Segmenter";
    const PROTOTYPE: RealmSlot = RealmSlot::SegmenterPrototype;
}

impl Class for Segments {
    const TAG: Text = "Intl.Segmenter Segments";
    const PROTOTYPE: RealmSlot = RealmSlot::SegmentsPrototype;
}

impl Class for SegmentIterator {
    const TAG: Text = "Intl.Segmenter String Iterator";
    const PROTOTYPE: RealmSlot = RealmSlot::SegmentIteratorPrototype;
}

impl Service for Segmenter {
    fn new(vm: &mut Vm, locales: Value, options: Value) -> Js<Segmenter> {
        let (locale, options) = Resolved::with_options(vm, locales, options, Options::new)?;
        Ok(Segmenter { locale, granularity: options.word_or_first(vm, "granularity", "grapheme word sentence")? })
    }

    fn resolved_options(&self, record: &mut Record) {
        record.add("locale", self.locale.tag()).add("granularity", self.granularity);
    }
}

impl Segments {
    fn end(&self) -> u32 {
        self.ends.last().map_or(0, |last| last.0)
    }

    fn find_more(&mut self, text: Units) {
        const HAS_RULES: &str = "every locale falls back to the root";
        let (start, batch, language) =
            (self.end(), self.ends.len().clamp(LEAST_BATCH, LARGEST_BATCH), Some(&self.language));
        let rest = text.slice(start as usize..text.len());
        macro_rules! extend {
            ($segmenter:expr, $ends:ident => $flagged:expr) => {{
                let from_start = |(end, flag): (usize, bool)| (start + end as u32, flag);
                match rest {
                    Units::Latin1(rest) => {
                        let $ends = $segmenter.segment_latin1(rest);
                        self.ends.extend($flagged.skip(1).take(batch).map(from_start));
                    }
                    Units::Utf16(rest) => {
                        let $ends = $segmenter.segment_utf16(rest);
                        self.ends.extend($flagged.skip(1).take(batch).map(from_start));
                    }
                }
            }};
        }
        match self.granularity {
            "word" => {
                let mut options = WordBreakOptions::default();
                options.content_locale = language;
                let words = WordSegmenter::try_new_dictionary(options).expect(HAS_RULES);
                extend!(words.as_borrowed(), ends => {
                    ends.iter_with_word_type().map(|(end, kind)| (end, kind.is_word_like()))
                });
            }
            "sentence" => {
                let mut options = SentenceBreakOptions::default();
                options.content_locale = language;
                let sentences = SentenceSegmenter::try_new(options).expect(HAS_RULES);
                extend!(sentences.as_borrowed(), ends => ends.map(|end| (end, false)));
            }
            _ => extend!(GraphemeClusterSegmenter::new(), ends => ends.map(|end| (end, false))),
        }
    }
}

/// The index of the segment that has the code unit `position`, if the string is that long.
fn find(vm: &mut Vm, segments: IntlObject, position: u32) -> Js<Option<usize>> {
    let input = JsString::unchecked(segments.held());
    if position >= input.length() {
        return Ok(None);
    }
    while Segments::read(vm, segments).end() <= position {
        let bytes = size_of_val(&*Segments::read(vm, segments).ends);
        vm.poll()?;
        vm.reserve(bytes.min(LARGEST_BATCH))?;
        let text = vm.flatten(input);
        vm.heap.attachments.get_mut::<Segments>(segments.attachment()).find_more(text.units());
        vm.heap.attachments.set_bytes(segments.attachment(), size_of::<Segments>() + 2 * bytes);
    }
    Ok(Some(Segments::read(vm, segments).ends.partition_point(|segment| segment.0 <= position)))
}

/// CreateSegmentDataObject, and where the segment ends.
fn segment_at(vm: &mut Vm, segments: IntlObject, position: u32) -> Js<Option<(Value, u32)>> {
    let Some(index) = find(vm, segments, position)? else { return Ok(None) };
    let (own, input) = (Segments::read(vm, segments), JsString::unchecked(segments.held()));
    let (start, (end, is_word_like)) = (index.checked_sub(1).map_or(0, |before| own.ends[before].0), own.ends[index]);
    let is_of_words = own.granularity == "word";
    let (object, name, segment) = (vm.create_object(), vm.name("segment"), vm.substring(input, start, end));
    vm.add_property(object, name, segment, Attributes::DEFAULT);
    vm.add_property(object, names::INDEX, Value::smi(start as i32), Attributes::DEFAULT);
    vm.add_property(object, names::INPUT, input, Attributes::DEFAULT);
    if is_of_words {
        let name = vm.name("isWordLike");
        vm.add_property(object, name, is_word_like, Attributes::DEFAULT);
    }
    Ok(Some((object.value(), end)))
}

fn holding<T: Class>(vm: &mut Vm, data: T, held: Value) -> Js<Value> {
    let object = data.into_object(vm, vm.realm().intrinsic(T::PROTOTYPE));
    object.set_held(held);
    Ok(object.value())
}

fn segment(vm: &mut Vm, args: Args) -> Js<Value> {
    let (this, input) = (Segmenter::receiver(vm, args.this())?, vm.to_string(args.at(0))?);
    let Segmenter { locale, granularity } = Segmenter::read(vm, this);
    let segments = Segments { language: locale.id().clone(), granularity, ends: Vec::new() };
    holding(vm, segments, input.value())
}

fn containing(vm: &mut Vm, args: Args) -> Js<Value> {
    let (this, position) = (Segments::receiver(vm, args.this())?, vm.to_integer(args.at(0))?);
    let found = segment_at(vm, this, if position < 0.0 { u32::MAX } else { position as u32 })?;
    Ok(found.map_or(Value::UNDEFINED, |found| found.0))
}

fn next(vm: &mut Vm, args: Args) -> Js<Value> {
    let this = SegmentIterator::receiver(vm, args.this())?;
    let position = SegmentIterator::read(vm, this).next as u32;
    let Some((segment, end)) = segment_at(vm, IntlObject::unchecked(this.held()), position)? else {
        return Ok(vm.create_iterator_result(Value::UNDEFINED, true).value());
    };
    vm.heap.attachments.get_mut::<SegmentIterator>(this.attachment()).next = end as usize;
    Ok(vm.create_iterator_result(segment, false).value())
}

pub(crate) fn install(vm: &mut Vm, intl: Members) {
    service::<Segmenter>(vm, intl).method(vm, "segment", 1, segment);
    let segments = Members::new(vm, RealmSlot::ObjectPrototype, None);
    vm.realm().set_intrinsic(Segments::PROTOTYPE, segments.0);
    segments.method(vm, "containing", 1, containing);
    segments.iterator_method(vm, |vm, args| {
        Segments::receiver(vm, args.this()).and_then(|this| holding(vm, SegmentIterator { next: 0 }, this.value()))
    });
    let iterator = Members::new(vm, RealmSlot::IteratorPrototype, Some("Segmenter String Iterator"));
    vm.realm().set_intrinsic(SegmentIterator::PROTOTYPE, iterator.0);
    iterator.method(vm, "next", 0, next);
}
