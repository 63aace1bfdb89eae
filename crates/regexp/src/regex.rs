//! A pattern, its lazily compiled forms, and the choice between them.

use crate::{
    Context, ExecError, Flags, GroupName, SyntaxError, Text, Tiering,
    interpreter::Interpreter,
    lower::lower,
    native::Native,
    parser::{Goal, parse},
    program::{Outcome, Program},
    text::{Unit, is_inside_pair},
};
use std::{
    cell::{Cell, OnceCell},
    sync::atomic::Ordering::Relaxed,
};

/// Heat is counted in units of subject left to search. A pattern is hot when it has this much for each instruction.
const HEAT_PER_INSTRUCTION: usize = 40;
const HEAT_PER_RUN: usize = 40;

/// The backtracking steps within one run that make a pattern hot.
const PATIENCE: u64 = 2000;

/// Finds a pattern's syntax errors, without reading Unicode's tables.
pub fn validate<'a>(pattern: impl Into<Text<'a>>, flags: Flags) -> Result<(), SyntaxError> {
    parse(&pattern.into().to_utf16(), flags, Goal::Check, &|| false).map(drop)
}

/// A valid pattern with its flags. It holds no state of any search, so many `RegExp` objects can share one.
#[derive(Debug)]
pub struct Regex {
    source: Box<[u16]>,
    flags: Flags,
    group_count: u32,
    names: Vec<GroupName>,
    by_encoding: [Compiled; 2],
}

/// `None` in a cell means that the form cannot be made.
#[derive(Debug, Default)]
struct Compiled {
    native: OnceCell<Option<Native>>,
    program: OnceCell<Option<Box<Program>>>,
    heat: Cell<usize>,
}

impl Regex {
    /// Checks the pattern. Compiling waits for the first search.
    pub fn new<'a>(pattern: impl Into<Text<'a>>, flags: Flags) -> Result<Regex, SyntaxError> {
        let source = pattern.into().to_utf16();
        let mut tree = parse(&source, flags, Goal::Check, &|| false)?;
        tree.names.sort_by_key(|name| name.groups[0]);
        Ok(Regex { source, flags, group_count: tree.group_count, names: tree.names, by_encoding: Default::default() })
    }

    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of captures, counting the whole match as the first.
    #[inline]
    pub fn capture_count(&self) -> usize {
        self.group_count as usize
    }

    /// The groups' names, in the order of their first groups.
    pub fn names(&self) -> &[GroupName] {
        &self.names
    }

    /// About how much memory this takes now. It grows with each form that is compiled.
    pub fn bytes(&self) -> usize {
        let programs = self.by_encoding.iter().flat_map(|forms| forms.program.get()).flatten();
        let natives = self.by_encoding.iter().flat_map(|forms| forms.native.get()).flatten();
        let compiled = programs.map(|program| program.bytes()).chain(natives.map(Native::bytes));
        size_of_val(&*self.source) + compiled.sum::<usize>()
    }

    /// Looks for the first match from `start` on, or only at `start` if the pattern is sticky.
    ///
    /// On a match, and only then, `captures` receives each capture's start and end, or [`crate::UNMATCHED`] twice, as
    /// far as it has room. With `u` or `v`, a `start` inside a surrogate pair stands for the pair's start.
    #[inline(always)]
    pub fn exec<'a>(
        &self,
        subject: impl Into<Text<'a>>,
        start: usize,
        captures: &mut [u32],
        context: &mut Context,
    ) -> Result<bool, ExecError> {
        let is_match = match subject.into() {
            Text::Latin1(units) => self.search(units, start, context),
            Text::Utf16(units) => self.search(units, start, context),
        }?;
        if is_match {
            // Slots are read one by one, as they were just written: a wider load would stall.
            let found = context.slots.as_chunks::<2>().0.iter().take(self.capture_count());
            for (capture, found) in captures.as_chunks_mut::<2>().0.iter_mut().zip(found) {
                *capture = [std::hint::black_box(found[0]), found[1]];
            }
        }
        Ok(is_match)
    }

    #[inline(always)]
    fn search<U: Unit>(&self, subject: &[U], mut start: usize, context: &mut Context) -> Result<bool, ExecError> {
        if start > subject.len() {
            return Ok(false);
        }
        if subject.len() >= i32::MAX as usize {
            return Err(ExecError::OutOfMemory);
        }
        if size_of::<U>() == 2 && self.flags.is_unicode() && is_inside_pair(subject, start) {
            start -= 1;
        }
        if let Some(Some(native)) = self.by_encoding[U::ENCODING as usize].native.get()
            && let outcome @ (Outcome::Match | Outcome::NoMatch) = native.run(subject, start, context)
        {
            return Ok(outcome == Outcome::Match);
        }
        self.search_slowly(subject, start, context)
    }

    /// Compiles, grows the stack and changes tier, as often as it takes to get an answer.
    #[inline(never)]
    fn search_slowly<U: Unit>(&self, subject: &[U], start: usize, context: &mut Context) -> Result<bool, ExecError> {
        let compiled = &self.by_encoding[U::ENCODING as usize];
        if compiled.program.get().is_none() {
            let is_interrupted = &|| context.interrupt.load(Relaxed) != 0;
            let tree = parse(&self.source, self.flags, Goal::Compile, is_interrupted).ok();
            let program = tree.and_then(|tree| lower(tree, self.flags, U::ENCODING, is_interrupted));
            if program.is_none() && is_interrupted() {
                return Err(ExecError::Interrupted);
            }
            context.has_compiled = true;
            compiled.program.get_or_init(|| program.map(Box::new));
        }
        let program = compiled.program.get().and_then(Option::as_ref).ok_or(ExecError::OutOfMemory)?;
        if context.slots.len() < program.slot_count as usize {
            context.slots.resize(program.slot_count as usize, 0);
        }
        compiled.heat.update(|heat| heat.saturating_add(HEAT_PER_RUN + subject.len() - start));
        let result = loop {
            match compiled.run(program, subject, start, context) {
                Outcome::Match => break Ok(true),
                Outcome::NoMatch => break Ok(false),
                Outcome::Interrupted => break Err(ExecError::Interrupted),
                Outcome::Hot => compiled.heat.set(usize::MAX),
                Outcome::NeedsMemory => {
                    if let Err(error) = context.grow_stack() {
                        break Err(error);
                    }
                }
            }
        };
        context.release_large_stack();
        result
    }
}

impl Compiled {
    fn run<U: Unit>(&self, program: &Program, subject: &[U], start: usize, context: &mut Context) -> Outcome {
        let is_hot = match context.tiering {
            Tiering::Bytecode => false,
            Tiering::Adaptive => self.heat.get() > HEAT_PER_INSTRUCTION * program.code.len(),
            Tiering::Native => true,
        };
        context.has_compiled |= is_hot && self.native.get().is_none();
        if is_hot && let Some(native) = self.native.get_or_init(|| Native::compile(program)) {
            return native.run(subject, start, context);
        }
        let patience = if context.tiering == Tiering::Adaptive && !is_hot { PATIENCE } else { u64::MAX };
        let Context { interrupt, slots, stack, .. } = context;
        Interpreter { program, subject, slots, stack, interrupt, patience }.run(start)
    }
}
