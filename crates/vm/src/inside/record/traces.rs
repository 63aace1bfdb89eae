//! `--trace-ic` and `--trace-maps`. Each line is about the place in the user's code that is running.

use cutaway_layout::feedback::{Action, Handler, SiteRef};
use cutaway_layout::*;

use super::{Position, Recorder};
use crate::ic::{Use, is_megamorphic};
use crate::inside::text::{brief, shape_text};
use crate::options::trace;
use crate::shape::without_variant;
use crate::{StackFrame, Vm};

/// How many shapes a property site knows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CacheState {
    Shapes(usize),
    Megamorphic,
}

impl CacheState {
    fn of(site: SiteRef) -> CacheState {
        if is_megamorphic(site) { CacheState::Megamorphic } else { CacheState::Shapes(site.entries().count()) }
    }
}

impl std::fmt::Display for CacheState {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            CacheState::Shapes(0) => f.write_str("empty"),
            CacheState::Shapes(1) => f.write_str("monomorphic"),
            CacheState::Shapes(count) => write!(f, "polymorphic({count})"),
            CacheState::Megamorphic => f.write_str("megamorphic"),
        }
    }
}

/// A site before a miss: its state, and the word of the handler that it had for the shape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct CacheSnapshot(CacheState, Option<u32>);

impl CacheSnapshot {
    pub fn of(site: SiteRef, shape: Shape) -> CacheSnapshot {
        CacheSnapshot(CacheState::of(site), site.entries().find(|entry| entry.0 == shape).map(|entry| entry.1.word()))
    }
}

fn place_text(is_out_of_line: bool, offset: u32) -> String {
    format!("at offset {offset}{}", if is_out_of_line { " of the store" } else { "" })
}

fn handler_text(handler: Value, purpose: Use) -> String {
    let full = handler.cast::<Handler>();
    let (bits, operand) = (full.map_or(handler, Handler::action).imm(), full.map_or(Value::ZERO, Handler::operand));
    let place = place_text(bits & Action::OUT_OF_LINE != 0, bits as u32 >> Action::OFFSET_SHIFT);
    let is = |action: Action| bits & Action::MASK == action as i32;
    let action = match full.and_then(Handler::target) {
        Some(target) => format!("becomes {}, field {place}", shape_text(target)),
        None if is(Action::Field) && purpose == Use::Load && operand.is_object() => {
            format!("prototype's field {place}")
        }
        None if is(Action::Field) => format!("field {place}"),
        None if is(Action::Constant) => format!("constant {}", brief(operand)),
        None if is(Action::Accessor) => format!("calls {}", brief(operand)),
        None if is(Action::OwnAccessor) => format!("accessor {place}"),
        None if is(Action::FunctionPrototype) => "function's prototype".into(),
        None if is(Action::TypedArrayLength) => "typed array's length".into(),
        None if is(Action::Cell) => "global cell".into(),
        None => "runtime call".into(),
    };
    if bits & Action::OWN_DICTIONARY != 0 { format!("dictionary look-up, else {action}") } else { action }
}

impl Recorder {
    fn trace_at(&mut self, vm: &Vm, topic: &str, call: Option<StackFrame>, message: std::fmt::Arguments) {
        if let Some(place) = call.and_then(|call| self.place(vm, call.function, call.offset)) {
            let Position { script, line, column, .. } = self.recording.position(place);
            trace!("[{topic}] {}:{line}:{column} {message}", self.recording[script].name);
        }
    }

    /// After a miss on `shape`. An access with no name and purpose is to an element.
    pub(crate) fn trace_cache(
        &mut self,
        vm: &Vm,
        site: SiteRef,
        before: CacheSnapshot,
        shape: Shape,
        named: Option<(Name, Use)>,
    ) {
        let after = CacheSnapshot::of(site, shape);
        if after == before {
            return;
        }
        let access = match named {
            Some((name, Use::Load)) => format!("load .{name}"),
            Some((name, Use::Store)) => format!("store .{name}"),
            Some((name, Use::Define)) => format!("define .{name}"),
            None => "keyed access".into(),
        };
        let handler = after.1.zip(named).map(|(word, (_, purpose))| handler_text(Value::from_word(word), purpose));
        let handler = handler.map(|text| format!(": {text}")).unwrap_or_default();
        let message = format_args!("{access}: {} -> {}, for {}{handler}", before.0, after.0, shape_text(shape));
        self.trace_at(vm, "ic", vm.innermost_activation(), message);
    }

    /// `shape` has just been made, by adding a property to its parent.
    pub(crate) fn trace_new_shape(&mut self, vm: &Vm, parent: Shape, shape: Shape) {
        let Descriptor { name, details, .. } = shape.descriptor(parent.property_count().into());
        let location = shape.location_of(details.field_index());
        let what = match details.storage() {
            Storage::Data => format!("{:?} field", details.representation()),
            storage => format!("{storage:?}"),
        };
        let place = details.storage().has_field().then(|| place_text(location.is_out_of_line(), location.offset()));
        let change = format!(
            "{} -> {}: {name} is a {what} {}",
            shape_text(parent),
            shape_text(shape),
            place.unwrap_or_default()
        );
        self.trace_at(vm, "maps", vm.user_activation(), format_args!("{}", change.trim_end()));
    }

    /// A field of `owner` is about to hold what `wider` describes.
    pub(crate) fn trace_widening(&mut self, vm: &Vm, owner: Shape, index: u32, wider: Descriptor) {
        let (old, new) = (owner.descriptor(index).details.representation(), wider.details.representation());
        if vm.options.trace_maps {
            let message = format_args!("{}: {} widens from {old:?} to {new:?}", shape_text(owner), wider.name);
            self.trace_at(vm, "maps", vm.user_activation(), message);
        }
    }

    /// An object has moved to a shape that adds no property.
    pub(crate) fn trace_move(&mut self, vm: &Vm, old: Shape, new: Shape) {
        if old != new && vm.options.trace_maps {
            let reason = match without_variant(old) == without_variant(new) {
                true if old.elements_kind() != new.elements_kind() => "its elements change kind",
                true => "its integrity level changes",
                false => "its properties move to a dictionary",
            };
            let message = format_args!("{} -> {}: {reason}", shape_text(old), shape_text(new));
            self.trace_at(vm, "maps", vm.user_activation(), message);
        }
    }
}
