//! What V8 would call each object.

use cutaway_layout::*;
use rustc_hash::FxHashMap;

use super::Objects;
use super::owners::elements_of;
use super::texts::{Text, Texts};
use crate::inside::text::{constructor_of, start_of};

/// In the order of [`NodeType::NAMES`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NodeType {
    Hidden,
    Array,
    String,
    Object,
    Code,
    Closure,
    RegExp,
    Number,
    Native,
    Synthetic,
    Rope,
    Slice,
    Symbol,
    BigInt,
    Shape,
}

impl NodeType {
    #[rustfmt::skip]
    pub const NAMES: [&str; 15] = [
        "hidden", "array", "string", "object", "code", "closure", "regexp", "number", "native", "synthetic",
        "concatenated string", "sliced string", "symbol", "bigint", "object shape",
    ];
}

const MAX_PATTERN_CHARACTERS: u32 = 1024;
/// How far up a chain of prototypes a constructor is looked for.
const MAX_PROTOTYPES: usize = 100;

impl Objects<'_> {
    /// Its type, and the index of its name. `known` has those that depend only on a shape or a function, by its word.
    pub(super) fn describe(
        &self,
        object: HeapObject,
        texts: &mut Texts,
        known: &mut FxHashMap<u32, u32>,
    ) -> (NodeType, u32) {
        let mut once_for = |subject: Value, name: &dyn Fn() -> String| {
            *known.entry(subject.word()).or_insert_with(|| texts.index_of(Text::Made(name().into())))
        };
        let mut function_name = |function: SharedFunction| once_for(function.value(), &|| self.vm.debug_name(function));
        let (value, shape) = (object.value(), object.shape());
        let (kind, text) = match shape.kind() {
            Kind::Function | Kind::ClassConstructor => {
                return (NodeType::Closure, function_name(Closure::unchecked(value).shared()));
            }
            Kind::SharedFunction => return (NodeType::Code, function_name(SharedFunction::unchecked(value))),
            Kind::BoundFunction => (NodeType::Closure, Text::Fixed("native_bind")),
            Kind::Global => (NodeType::Object, Text::Fixed("global")),
            Kind::Proxy => (NodeType::Object, Text::Fixed("Proxy")),
            Kind::RegExp => {
                let source = start_of(RegExp::unchecked(value).pattern().source(), MAX_PATTERN_CHARACTERS);
                (NodeType::RegExp, Text::Made(format!("/{source}/").into()))
            }
            kind if kind >= Kind::Object => {
                return (NodeType::Object, once_for(shape.value(), &|| self.class_name(shape)));
            }
            Kind::RopeLatin1 | Kind::RopeUtf16 => (NodeType::Rope, Text::Fixed("(concatenated string)")),
            Kind::SliceLatin1 | Kind::SliceUtf16 => (NodeType::Slice, Text::Fixed("(sliced string)")),
            _ if value.is_string() => (NodeType::String, Text::Heap(value)),
            Kind::Symbol if Name::unchecked(value).is_private() => (NodeType::Hidden, Text::Fixed("private symbol")),
            Kind::Symbol => (NodeType::Symbol, Text::Fixed("symbol")),
            Kind::HeapNumber => (NodeType::Number, Text::Fixed("heap number")),
            Kind::BigInt => (NodeType::BigInt, Text::Fixed("bigint")),
            Kind::Oddball if value.is_hole() || value == Value::EXCEPTION => {
                (NodeType::Hidden, Text::Fixed("system / Hole"))
            }
            Kind::Oddball => (NodeType::Hidden, Text::Heap(Oddball::unchecked(value).text().value())),
            Kind::Shape => (NodeType::Shape, Text::Fixed("system / Map")),
            Kind::Descriptors => (NodeType::Shape, Text::Fixed("system / DescriptorArray")),
            Kind::Context => (NodeType::Object, Text::Fixed("system / Context")),
            Kind::Realm => (NodeType::Hidden, Text::Fixed("system / NativeContext")),
            Kind::Script => (NodeType::Code, Text::Heap(Script::unchecked(value).name().value())),
            kind => match self.owner_of(object).map(|owner| (owner, owner.cast::<Object>())) {
                Some((_, None)) => (NodeType::Object, Text::Fixed("system / Context")),
                Some((_, Some(owner))) if owner.store() == value => {
                    (NodeType::Array, Text::Fixed("(object properties)"))
                }
                Some((_, Some(owner))) if elements_of(owner) == Some(value) => {
                    (NodeType::Array, Text::Fixed("(object elements)"))
                }
                _ => return (internal_type(kind), once_for(shape.value(), &|| format!("system / {kind:?}"))),
            },
        };
        (kind, texts.index_of(text))
    }

    fn class_name(&self, shape: Shape) -> String {
        let ordinary = prototype_chain(shape.prototype().cast())
            .take(MAX_PROTOTYPES)
            .take_while(|object| object.kind() != Kind::Global && !object.shape().has(ShapeFlags::EXOTIC_NAMES));
        let name =
            ordinary.filter_map(constructor_of).map(|class| self.vm.debug_name(class)).find(|name| !name.is_empty());
        name.filter(|name| name != "Object").unwrap_or_else(|| format!("{:?}", shape.kind()))
    }
}

fn internal_type(kind: Kind) -> NodeType {
    match kind {
        Kind::BytecodeArray | Kind::ByteArray | Kind::Handler | Kind::Pattern => NodeType::Code,
        Kind::FixedArray | Kind::DoubleArray | Kind::WeakPairs | Kind::Ephemerons | Kind::Table => NodeType::Array,
        Kind::Validity | Kind::PrototypeInfo => NodeType::Shape,
        _ => NodeType::Hidden,
    }
}
