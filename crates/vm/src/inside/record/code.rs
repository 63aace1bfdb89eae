//! Machine code, with what is needed to list it after its function has gone.

use std::fmt::Write;
use std::rc::Rc;

use cutaway_layout::feedback::SiteRef;
use cutaway_layout::*;
use cutaway_masm::{Literal, disassemble_naming};
use cutaway_optimizer::{Expected, Job, Names, Optimized, Origin, Reason, Subject, Terms};

use super::{CodeId, FunctionId, Place, Recorder, Recording, ShapeId};
use crate::Vm;
use crate::inside::text::brief;

pub struct CodeRecord {
    pub function: FunctionId,
    pub is_optimized: bool,
    /// The offset of the loop's header, if it is entered there.
    pub loop_header: Option<u32>,
    pub size: usize,
    /// Where the code for each instruction starts, by rising offset.
    pub origins: Vec<(u32, Option<Place>)>,
    pub(super) guards: Vec<GuardRecord>,
    /// Kept only for a listing.
    contents: Option<(Box<[u8]>, Rc<Symbols>)>,
    /// The return address of each call that deoptimizes.
    exits: Vec<(u32, Reason)>,
}

pub struct GuardRecord {
    offset: u32,
    pub(super) exit: u32,
    reason: Reason,
    pub(super) expected: Option<Expectation>,
    pub(super) subject: Option<Subject>,
}

#[derive(Clone)]
pub enum Expectation {
    Shapes(Vec<ShapeId>),
    Text(String),
}

/// Names for the heap addresses in some code, so that its listing is the same in every run.
#[derive(Default)]
struct Symbols {
    /// The word, the size and the name of each object, by rising word.
    objects: Vec<(u32, u32, String)>,
    /// The first and the end of each run of feedback sites.
    sites: Vec<(u32, u32)>,
}

impl Symbols {
    fn of(vm: &Vm, constants: impl Iterator<Item = Value>, function: SharedFunction) -> Symbols {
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
        /// The kernel maps memory in this range, where few other constants lie.
        const ADDRESSES: std::ops::Range<u64> = 0x5000_0000_0000..0x8000_0000_0000;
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
                    expected.map(|text| format!(", unless {text}")).unwrap_or_default()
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

    fn expectation(&mut self, expected: &Expected) -> Option<Expectation> {
        Some(match expected {
            Expected::Shapes(shapes) => {
                let mut ids: Vec<ShapeId> = shapes.iter().map(|&shape| self.shape(shape)).collect();
                ids.sort_unstable();
                ids.dedup();
                Expectation::Shapes(ids)
            }
            Expected::Value(value) => Expectation::Text(brief(*value)),
            Expected::Type(text) => Expectation::Text(text.clone()),
            Expected::Unsaid => return None,
        })
    }

    pub fn listing(&self, code: CodeId) -> Option<String> {
        self.recording.machine_code(&self.recording[code])
    }

    /// Code has been put at an address. That of a built-in function has no record.
    pub fn installed(&mut self, code: Option<CodeId>, address: usize) {
        match code {
            Some(code) => self.code_ids.insert(address, code),
            None => self.code_ids.remove(&address),
        };
    }

    pub fn optimized_code(&mut self, vm: &Vm, order: &crate::code::Order, code: &Optimized) -> Option<CodeId> {
        let function = self.function(vm, order.function)?;
        let origins = code.notes.origins.iter().map(|&(offset, origin)| {
            (offset, origin.and_then(|origin| self.place(vm, origin.function, origin.offset)))
        });
        let origins = origins.collect();
        let guards = code.notes.guards.iter().map(|guard| GuardRecord {
            offset: guard.offset,
            exit: guard.exit,
            reason: guard.reason,
            expected: self.expectation(&guard.expected),
            subject: guard.subject,
        });
        let symbols = || Rc::new(Symbols::of(vm, order.terms.constants.iter().copied(), order.function));
        let exits = code.deoptimizer.points().iter().filter(|point| point.reason != Reason::Call);
        let record = CodeRecord {
            function,
            is_optimized: true,
            loop_header: order.loop_header,
            size: code.bytes.len(),
            origins,
            guards: guards.collect(),
            contents: vm.options.print_opt_code.then(|| (code.bytes[..].into(), symbols())),
            exits: exits.map(|point| (point.offset, point.reason)).collect(),
        };
        self.recording.code.push(record);
        Some(CodeId(self.recording.code.len() as u32 - 1))
    }
}
