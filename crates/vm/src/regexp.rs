//! Making `RegExp` objects, and sharing and running their patterns.

pub use cutaway_regexp::{Flags, UNMATCHED};

use cutaway_layout::*;
use cutaway_regexp::{ExecError, Regex, Text};

use crate::table::{self, Keys};
use crate::{Form, Js, Vm};

/// A generation of the cache ends at this many sources, or at a full collection.
const GENERATION_SIZE: i32 = 1024;
/// A guess at a compiled pattern's bytes, so that unused ones bring on a collection.
const BASE_BYTES: usize = 2048;
const BYTES_PER_UNIT: usize = 32;
/// Compiling takes about this much outside the heap, for a while.
const COMPILING_BYTES_PER_UNIT: usize = 256;

#[inline]
pub fn flags(pattern: Pattern) -> Flags {
    Flags::from_bits_retain(pattern.flag_bits() as u8)
}

#[inline]
fn text(units: Units) -> Text {
    with_units!(units, units => units.into())
}

fn guessed_bytes(source: JsString) -> usize {
    BASE_BYTES + source.length() as usize * BYTES_PER_UNIT
}

impl Vm {
    /// A regular expression of the current realm.
    pub fn create_regexp(&mut self, pattern: JsString, flags: JsString) -> Js<Object> {
        let flags = self.parse_regexp_flags(flags)?;
        let pattern = self.pattern(pattern, flags)?;
        Ok(*self.regexp_of(pattern))
    }

    /// A regular expression of the current realm.
    #[inline]
    pub fn regexp_of(&mut self, pattern: Pattern) -> RegExp {
        let realm = self.realm();
        self.regexp_with_shape(realm.shape_at(RealmSlot::RegExpShape), pattern, Some(realm))
    }

    /// `model` is from [`Vm::create_regexp`], and no program has seen it.
    #[inline]
    pub fn copy_regexp(&mut self, model: Object) -> Object {
        let model = RegExp::unchecked(model.value());
        *self.regexp_with_shape(model.shape(), model.pattern(), model.legacy_realm())
    }

    /// The first shape of the regular expressions that inherit from `prototype`.
    pub fn regexp_shape(&mut self, prototype: Value) -> Shape {
        let root = self.shape_for(Form::of::<RegExp>().fields(1), prototype);
        self.extend_shape(root, names::LAST_INDEX, Attributes::WRITABLE, Storage::Data)
    }

    /// `shape` is from [`Vm::regexp_shape`].
    #[inline]
    pub fn regexp_with_shape(&mut self, shape: Shape, pattern: Pattern, legacy_realm: Option<Realm>) -> RegExp {
        let legacy_realm = legacy_realm.map_or(Value::ZERO, Realm::value);
        self.create_from_slots(shape, [pattern.value(), legacy_realm, Value::ZERO])
    }

    /// The shape of the array that `exec` gives, which has `index`, `input` and `groups` inside it.
    pub fn match_result_shape(&mut self) -> Shape {
        let prototype = self.realm().intrinsic(RealmSlot::ArrayPrototype);
        let root = self.shape_for(Form::of::<Array>().fields(3), prototype);
        let mut shape = self.extend_shape(root, names::LENGTH, Attributes::WRITABLE, Storage::ArrayLength);
        for name in [names::INDEX, names::INPUT, names::GROUPS] {
            shape = self.extend_shape(shape, name, Attributes::DEFAULT, Storage::Data);
        }
        self.variant(shape, ElementsKind::Packed, ShapeFlags::empty())
    }

    pub fn parse_regexp_flags(&mut self, letters: JsString) -> Js<Flags> {
        let parsed = Flags::parse(self.flatten(letters).units().iter());
        match parsed {
            Some(flags) => Ok(flags),
            None => self.syntax_error(format_args!("Invalid flags supplied to RegExp constructor '{letters}'")),
        }
    }

    /// Finds the pattern in the cache, or checks and adds it.
    pub fn pattern(&mut self, source: JsString, wanted: Flags) -> Js<Pattern> {
        let source = JsString::unchecked(self.intern(source).value());
        let find_in = |generation: Value| {
            let first = table::find_word(generation.cast()?, source)?.value().cast::<Pattern>();
            std::iter::successors(first, |pattern| pattern.sibling()).find(|&pattern| flags(pattern) == wanted)
        };
        if let Some(pattern) = find_in(self.roots.patterns[0]) {
            return Ok(pattern);
        }
        let pattern = find_in(self.roots.patterns[1]).map_or_else(|| self.new_pattern(source, wanted), Ok)?;
        self.cache_pattern(pattern);
        Ok(pattern)
    }

    fn cache_pattern(&mut self, pattern: Pattern) {
        let recent = self.roots.patterns[0].cast::<Table>().unwrap_or_else(|| self.create_table(0));
        let known = table::find_word(recent, pattern.source());
        pattern.set_sibling(known.and_then(|entry| entry.value().cast()));
        if let Some(entry) = known {
            return entry.set_value(pattern.value());
        }
        let recent = self.table_add(recent, Keys::Words, pattern.source().value(), pattern.value(), Value::ZERO);
        self.roots.patterns[0] = recent.value();
        if recent.live() >= GENERATION_SIZE {
            self.age_patterns();
        }
    }

    pub(crate) fn age_patterns(&mut self) {
        self.roots.patterns = [Value::ZERO, self.roots.patterns[0]];
    }

    fn new_pattern(&mut self, source: JsString, flags: Flags) -> Js<Pattern> {
        if source.length() as usize * COMPILING_BYTES_PER_UNIT > self.heap.limit() {
            return self.range_error("Allocation failed: the heap limit is too low for this regular expression");
        }
        let bytes = guessed_bytes(source);
        self.reserve(bytes)?;
        self.collect_if_due(bytes);
        let regex = match Regex::new(text(self.flatten(source).units()), flags) {
            Ok(regex) => regex,
            Err(error) => {
                return self.syntax_error(format_args!("Invalid regular expression: /{source}/{flags}: {error}"));
            }
        };
        let names = self.fixed_array(regex.names().len() as u32, Value::ZERO);
        (0..).zip(regex.names()).for_each(|(index, group)| names.set(index, self.name(&group.name)));
        let pattern = self.allocate::<Pattern>();
        pattern.set_source(source);
        pattern.set_flag_bits(flags.bits().into());
        pattern.set_capture_count(regex.capture_count() as i32);
        pattern.set_group_names((names.length() > 0).then_some(names));
        pattern.set_matcher(self.heap.attachments.add(pattern.value(), regex, bytes));
        Ok(pattern)
    }

    /// The attachment of a pattern from a snapshot.
    pub(crate) fn compile_again(pattern: Pattern) -> Option<Regex> {
        Regex::new(text(pattern.source().as_flat()?.units()), flags(pattern)).ok()
    }

    /// A few letters can stand for thousands of instructions, so only compiling shows a pattern's size.
    #[cold]
    fn recount(&mut self, pattern: Pattern) {
        self.regexp_context.has_compiled = false;
        let bytes = self.heap.attachments.get::<Regex>(pattern.matcher()).bytes();
        self.heap.attachments.set_bytes(pattern.matcher(), bytes.max(guessed_bytes(pattern.source())));
    }

    /// The numbers of the groups that bear the pattern's `index`th name.
    pub fn groups_named(&self, pattern: Pattern, index: u32) -> &[u32] {
        &self.heap.attachments.get::<Regex>(pattern.matcher()).names()[index as usize].groups
    }

    /// Looks for a match from `start` on. If there is one, `captures` gets as many starts and ends as it has room for.
    #[inline(always)]
    pub fn run_pattern(&mut self, pattern: Pattern, subject: Units, start: u32, captures: &mut [u32]) -> Js<bool> {
        loop {
            let regex = self.heap.attachments.get::<Regex>(pattern.matcher());
            let outcome = regex.exec(text(subject), start as usize, captures, &mut self.regexp_context);
            if self.regexp_context.has_compiled {
                self.recount(pattern);
            }
            match outcome {
                Ok(is_match) => return Ok(is_match),
                Err(ExecError::Interrupted) => self.serve_interrupt()?,
                Err(error) => return self.range_error(error),
            }
        }
    }
}
