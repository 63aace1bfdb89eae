//! Bytecode, graphs and machine code as text.

use std::fmt::Write;

use cutaway_layout::feedback::SiteRef;
use cutaway_layout::*;
use cutaway_masm::{Literal, disassemble_naming};
use cutaway_optimizer::{Job, Names, Origin, Terms};

use super::{CodeId, CodeRecord, Expectation, FunctionId, Place, Position, Recorder, Recording, ShapeId};
use crate::Vm;
use crate::inside::text::brief;

/// A long line has several headings.
const COLUMNS_PER_HEADING: u32 = 240;

/// Names for the heap addresses in some code, so that its listing is the same in every run.
#[derive(Default)]
pub(super) struct Symbols {
    /// The word, the size and the name of each object, by rising word.
    objects: Vec<(u32, u32, String)>,
    /// The first and the end of each run of feedback sites.
    sites: Vec<(u32, u32)>,
}

impl Symbols {
    pub fn of(vm: &Vm, constants: impl Iterator<Item = Value>, function: SharedFunction) -> Symbols {
        let mut symbols = Symbols::default();
        for value in constants.chain([function.value()]).filter(|value| !value.is_static()) {
            symbols.objects.push((value.word(), HeapObject::unchecked(value).size(), brief(value)));
            let owner = value.cast::<SharedFunction>().filter(|owner| owner.bytecode().is_some());
            let site = |owner: SharedFunction, index| SiteRef::new(owner.feedback(), index).0;
            symbols.sites.extend(owner.map(|owner| (site(owner, 0), site(owner, vm.function_data(owner).site_count))));
        }
        symbols.objects.sort_unstable();
        symbols
    }

    fn heap_name(&self, word: u32) -> Option<String> {
        if let Some((first, _)) = self.sites.iter().find(|(first, end)| (*first..*end).contains(&word)) {
            return (word % 4 == 1).then(|| format!("<site {}>", (word - first) / SiteRef::SIZE));
        }
        let (start, size, name) =
            &self.objects[self.objects.partition_point(|object| object.0 <= word).checked_sub(1)?];
        match word - start {
            0 => Some(format!("<{name}>")),
            offset => (offset < *size && offset % 4 == 0).then(|| format!("<{name}>+{offset}")),
        }
    }

    fn name(&self, literal: Literal) -> Option<String> {
        /// Allocators put memory in this range, where few other constants lie.
        const ADDRESSES: std::ops::Range<u64> = 1 << 34..1 << 48;
        match literal {
            Literal::Immediate(number) if ADDRESSES.contains(&number) => Some("<address>".into()),
            Literal::Immediate(number) => self.heap_name(number.try_into().ok()?),
            Literal::FromBase(offset @ 0..) => self.heap_name(offset as u32 + 1),
            Literal::FromBase(isolate::STACK_LIMIT) => Some("<stack limit>".into()),
            Literal::FromBase(isolate::ALLOCATION_TOP) => Some("<allocation top>".into()),
            Literal::FromBase(isolate::ALLOCATION_LIMIT) => Some("<allocation limit>".into()),
            Literal::FromBase(offset) => {
                let stub = Stub::ALL.iter().find(|&&stub| isolate::stub(stub) == offset);
                let entry = Entry::ALL.iter().find(|&&entry| isolate::entry(entry) == offset);
                stub.map(|stub| format!("Builtins_{stub:?}")).or(entry.map(|entry| format!("Runtime_{entry:?}")))
            }
        }
    }
}

impl Recording {
    /// Under headings of `// line:column`. `None` if it was not kept.
    pub fn bytecode_listing(&self, function: FunctionId) -> Option<String> {
        let ((bytecode, names), mut text) = (self[function].kept_bytecode.as_deref()?, String::new());
        let mut last_piece = None;
        for decoded in self[function].instructions() {
            let Position { line, column, .. } = self.position(Place { function, offset: decoded.start });
            let piece = Some((line, (column - 1) / COLUMNS_PER_HEADING));
            if std::mem::replace(&mut last_piece, piece) != piece {
                _ = writeln!(text, "// {line}:{column}");
            }
            let constants = bytecode.constants_text(decoded, |index| names[index as usize].clone());
            _ = writeln!(text, "{}  {decoded}{}", decoded.start, constants.replacen(':', " ;", 1));
        }
        Some(text)
    }

    /// With the line that made each shape, or without.
    pub fn expectation_text(&self, expected: &Expectation, with_origins: bool) -> String {
        let text =
            |&shape: &ShapeId| if with_origins { self.shape_and_origin(shape) } else { self[shape].text.clone() };
        match expected {
            Expectation::Shapes(shapes) => shapes.iter().map(text).collect::<Vec<_>>().join(" or "),
            Expectation::Text(text) => text.clone(),
        }
    }

    /// The instructions under their source lines, with guards marked. `None` if the code was not kept.
    pub fn machine_code(&self, code: &CodeRecord) -> Option<String> {
        let (bytes, symbols) = code.contents.as_ref()?;
        let symbols = symbols.clone();
        let rows = disassemble_naming(bytes, move |literal| symbols.name(literal));
        let (mut origins, mut guards) = (code.origins.iter().peekable(), code.guards.iter().peekable());
        let (mut text, mut last_line) = (String::new(), String::new());
        for (index, (offset, instruction)) in rows.iter().enumerate() {
            if let Some((_, origin)) = std::iter::from_fn(|| origins.next_if(|origin| origin.0 <= *offset)).last() {
                let is_last = origins.peek().is_none();
                let line = origin.map(|origin| self.source_line(origin)).or(is_last.then(|| "slow paths".into()));
                if let Some(line) = line.filter(|line| *line != last_line) {
                    _ = writeln!(text, "// {line}");
                    last_line = line;
                }
            }
            let end = rows.get(index + 1).map_or(bytes.len() as u32, |next| next.0);
            let guard = std::iter::from_fn(|| guards.next_if(|guard| guard.offset <= *offset)).last().map(|guard| {
                let expected = guard.expected.as_ref().map(|expected| self.expectation_text(expected, false));
                format!(
                    "guard: {}{}",
                    guard.reason.text(),
                    expected.map(|text| format!(", expects {text}")).unwrap_or_default()
                )
            });
            let exit = code.exits.binary_search_by_key(&end, |exit| exit.0).ok();
            _ = match guard.or(exit.map(|index| format!("deoptimize: {}", code.exits[index].1.text()))) {
                Some(comment) => writeln!(text, "{offset:>6x}  {instruction:<44} ; {comment}"),
                None => writeln!(text, "{offset:>6x}  {instruction}"),
            };
        }
        Some(text)
    }
}

struct GraphNames<'a> {
    recorder: &'a mut Recorder,
    vm: &'a Vm,
    symbols: Symbols,
}

impl Names for GraphNames<'_> {
    fn value(&mut self, value: Value) -> String {
        brief(value)
    }

    fn integer(&mut self, integer: i32) -> String {
        self.symbols.heap_name(integer as u32).unwrap_or_else(|| integer.to_string())
    }

    fn source_line(&mut self, origin: Origin) -> String {
        let place = self.recorder.place(self.vm, origin.function, origin.offset);
        place.map(|place| self.recorder.recording.source_line(place)).unwrap_or_default()
    }
}

impl Recorder {
    pub fn graph_listing(&mut self, vm: &Vm, function: SharedFunction, terms: &Terms, job: &Job) -> String {
        let symbols = Symbols::of(vm, terms.constants.iter().copied(), function);
        job.listing(&mut GraphNames { recorder: self, vm, symbols })
    }

    pub fn listing(&self, code: CodeId) -> Option<String> {
        self.recording.machine_code(&self.recording[code])
    }
}
