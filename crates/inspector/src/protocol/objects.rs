//! Remote objects: the values that the client holds by id, and how a value is described to it.

use std::collections::{HashMap, VecDeque};

use cutaway_layout::*;
use cutaway_vm::{Handle, Js, Vm, buffer, number, regexp};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::message::{Params, Reply};
use super::{debugger, effects, held, preview};

pub const CONSOLE_GROUP: &str = "console";
/// A program may log for ever, so older objects of its messages are let go.
const MAX_CONSOLE_OBJECTS: usize = 20_000;
/// As the limit of the client's JSON parser.
const MAX_VALUE_DEPTH: usize = 300;

#[derive(Clone)]
pub enum Remote {
    Value(Handle),
    /// Made when it is asked for, so that it is fresh, and a deep stack is cheap to report.
    Scope {
        frame: usize,
        number: usize,
    },
}

#[derive(Default)]
struct Objects {
    by_id: HashMap<u64, (Remote, String)>,
    groups: HashMap<String, VecDeque<u64>>,
    last_id: u64,
    /// The private name under which a made-up object has its subtype and description.
    label: Option<Handle>,
}

/// How to hand values over.
#[derive(Clone, Default)]
pub struct Manner {
    pub group: String,
    pub is_by_value: bool,
    pub has_preview: bool,
}

impl Manner {
    pub fn of(params: &Params) -> Reply<Manner> {
        let group = params.get::<Option<String>>("objectGroup")?.unwrap_or_default();
        Ok(Manner {
            group,
            is_by_value: params.has_flag("returnByValue"),
            has_preview: params.has_flag("generatePreview"),
        })
    }

    pub fn in_group(group: &str, has_preview: bool) -> Manner {
        Manner { group: group.into(), is_by_value: false, has_preview }
    }
}

pub fn register(vm: &mut Vm, remote: Remote, group: &str) -> String {
    let objects = vm.extension::<Objects>();
    objects.last_id += 1;
    objects.by_id.insert(objects.last_id, (remote, group.into()));
    if !group.is_empty() {
        let members = objects.groups.entry(group.into()).or_default();
        members.push_back(objects.last_id);
        if group == CONSOLE_GROUP && members.len() > MAX_CONSOLE_OBJECTS {
            members.pop_front().and_then(|oldest| objects.by_id.remove(&oldest));
        }
    }
    objects.last_id.to_string()
}

/// The value, and its group.
pub fn find(vm: &mut Vm, id: &str) -> Reply<(Value, String)> {
    let found = id.parse().ok().and_then(|id| vm.extension::<Objects>().by_id.get(&id).cloned());
    match found.ok_or("Could not find object with given id")? {
        (Remote::Value(handle), group) => Ok((held(vm, &handle), group)),
        (Remote::Scope { frame, number }, group) => Ok((debugger::frames::scope_object(vm, frame, number)?, group)),
    }
}

pub fn release(vm: &mut Vm, id: &str) {
    id.parse().ok().and_then(|id| vm.extension::<Objects>().by_id.remove(&id));
}

pub fn release_group(vm: &mut Vm, group: &str) {
    let objects = vm.extension::<Objects>();
    objects.groups.remove(group).into_iter().flatten().for_each(|id| drop(objects.by_id.remove(&id)));
}

pub fn release_all(vm: &mut Vm) {
    let objects = vm.extension::<Objects>();
    (objects.by_id, objects.groups) = Default::default();
}

/// The private name that `slot` of some state keeps, which is made on first use.
pub fn private_name(vm: &mut Vm, slot: fn(&mut Vm) -> &mut Option<Handle>) -> Name {
    let handle = slot(vm).clone().unwrap_or_else(|| {
        let symbol = vm.create_symbol(Value::UNDEFINED, Symbol::PRIVATE);
        let handle = vm.create_handle(symbol.value());
        slot(vm).insert(handle).clone()
    });
    Name::unchecked(held(vm, &handle))
}

fn label_name(vm: &mut Vm) -> Name {
    private_name(vm, |vm| &mut vm.extension::<Objects>().label)
}

/// Marks an object that stands for something inside the engine.
pub fn label(vm: &mut Vm, object: Object, subtype: &str, description: &str) {
    let (name, text) = (label_name(vm), vm.string(&format!("{subtype} {description}")));
    vm.set_private(object, name, text.value());
}

pub fn label_of(vm: &mut Vm, object: Object) -> Option<(String, String)> {
    let name = label_name(vm);
    let text = vm.get_private(object, name)?.cast::<JsString>()?.to_string();
    text.split_once(' ').map(|(subtype, description)| (subtype.into(), description.into()))
}

pub struct Summary {
    pub kind: String,
    pub subtype: Option<String>,
    pub description: String,
}

pub fn class_name(vm: &mut Vm, object: Object) -> String {
    let inherited =
        object.direct_prototype().and_then(|prototype| vm.class_name(prototype)).map(|name| name.to_string());
    let tag = vm.peek(object, names::SYMBOL_TO_STRING_TAG).and_then(Value::cast::<JsString>);
    match (object.kind(), inherited, tag) {
        (Kind::Global, ..) => "global".into(),
        (Kind::Array, None, _) => "Array".into(),
        (Kind::Arguments, ..) => "Arguments".into(),
        (_, Some(name), _) if name != "Object" && name != "Iterator" => name,
        (_, name, tag) => tag.map(|tag| tag.to_string()).or(name).unwrap_or_else(|| "Object".into()),
    }
}

fn subtype_of(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Array | Kind::Arguments => "array",
        Kind::TypedArray => "typedarray",
        Kind::ArrayBuffer => "arraybuffer",
        Kind::DataView => "dataview",
        Kind::Error => "error",
        Kind::Date => "date",
        Kind::RegExp => "regexp",
        Kind::Map => "map",
        Kind::Set => "set",
        Kind::WeakMap => "weakmap",
        Kind::WeakSet => "weakset",
        Kind::MapIterator | Kind::SetIterator => "iterator",
        Kind::Generator | Kind::AsyncGenerator => "generator",
        Kind::Promise => "promise",
        Kind::Proxy => "proxy",
        _ => return None,
    })
}

/// The number of elements, entries or bytes.
pub fn size_of(vm: &mut Vm, object: Object) -> Option<u64> {
    let value = object.value();
    match object.kind() {
        Kind::Array | Kind::Arguments => vm.peek(object, names::LENGTH)?.as_number().map(|length| length as u64),
        Kind::TypedArray | Kind::DataView => Some(buffer::view_length(View::unchecked(value)).unwrap_or(0)),
        Kind::ArrayBuffer => Some(buffer::byte_length(ArrayBuffer::unchecked(value))),
        Kind::Map | Kind::Set => Some(Collection::unchecked(value).table().live() as u64),
        _ => None,
    }
}

/// What `read` gives, unless it throws or would have an effect.
pub fn quietly(vm: &mut Vm, read: impl FnOnce(&mut Vm) -> Js<Value>) -> Js<Option<Value>> {
    let result = effects::forbidding_effects(vm, read);
    vm.completion(result).map(Result::ok)
}

fn describe_object(vm: &mut Vm, object: Object) -> Js<String> {
    let (value, class) = (object.value(), class_name(vm, object));
    let text = match object.kind() {
        Kind::Proxy => {
            let target = Proxy::unchecked(value).target().cast::<Object>().filter(|target| !target.is::<Proxy>());
            return Ok(format!("Proxy({})", target.map_or("Object".into(), |target| class_name(vm, target))));
        }
        _ if object.is_callable() => Some(vm.function_source(value).value()),
        Kind::Error => quietly(vm, |vm| vm.get(object, names::STACK))?,
        Kind::Date => quietly(vm, |vm| vm.to_string(value).map(Value::from))?,
        Kind::RegExp => {
            let pattern = RegExp::unchecked(value).pattern();
            return Ok(format!(
                "/{}/{}",
                cutaway_builtins::escape_pattern(vm, pattern.source())?,
                regexp::flags(pattern)
            ));
        }
        _ => None,
    };
    Ok(match (text.and_then(Value::cast::<JsString>), size_of(vm, object)) {
        (Some(text), _) => text.to_string(),
        (None, Some(size)) => format!("{class}({size})"),
        _ if object.kind() == Kind::Error => vm.describe(value),
        _ => class,
    })
}

/// It has no effect on the program.
pub fn summarize(vm: &mut Vm, value: Value) -> Js<Summary> {
    let kind = vm.type_of(value).to_string();
    let (subtype, description) = match value.cast::<Object>() {
        Some(object) => match label_of(vm, object) {
            Some((subtype, description)) => (Some(subtype), description),
            None => (subtype_of(object.kind()).map(String::from), describe_object(vm, object)?),
        },
        None if value == Value::NULL => (Some("null".into()), "null".into()),
        None if value.as_number().is_some_and(|number| number == 0.0 && number.is_sign_negative()) => {
            (None, "-0".into())
        }
        None if value.is::<BigInt>() => (None, format!("{}n", vm.to_string(value)?)),
        None => (None, value.cast::<JsString>().map_or_else(|| vm.describe(value), |text| text.to_string())),
    };
    Ok(Summary { kind, subtype, description })
}

impl Summary {
    /// The protocol's three descriptions of a value share these fields, but for the last one's name.
    pub fn to_json(&self, description_field: &str) -> Json {
        let mut fields = json!({"type": self.kind, description_field: self.description});
        self.subtype.iter().for_each(|subtype| fields["subtype"] = json!(subtype));
        fields
    }
}

/// The protocol's `RemoteObject`.
pub fn wrap(vm: &mut Vm, value: Value, manner: &Manner) -> Reply {
    match value.kind() {
        _ if value.is_undefined() => return Ok(json!({"type": "undefined"})),
        _ if value == Value::NULL => return Ok(json!({"type": "object", "subtype": "null", "value": null})),
        kind if value.is_string() || kind == Kind::Oddball || (manner.is_by_value && value.is_object()) => {
            return Ok(json!({"type": vm.type_of(value).to_string(), "value": to_json(vm, value, 0)?}));
        }
        _ => {}
    }
    let summary = summarize(vm, value)?;
    let mut remote = summary.to_json("description");
    if value.is_number() || value.is::<BigInt>() {
        match summary.description.parse::<serde_json::Number>() {
            Ok(number) if summary.description != "-0" => remote["value"] = number.into(),
            _ => remote["unserializableValue"] = summary.description.into(),
        }
        return Ok(remote);
    }
    let handle = vm.create_handle(value);
    remote["objectId"] = register(vm, Remote::Value(handle), &manner.group).into();
    if let Some(object) = value.cast::<Object>() {
        remote["className"] = class_name(vm, object).into();
        if manner.has_preview && !object.is_callable() {
            remote["preview"] = preview::of(vm, value, preview::Depth::Whole)?;
        }
    }
    Ok(remote)
}

fn to_json(vm: &mut Vm, value: Value, depth: usize) -> Reply {
    vm.check_stack()?;
    let Some(object) = value.cast::<Object>() else {
        return Ok(match (value.as_number(), value.as_boolean(), value.cast::<JsString>()) {
            (Some(finite), ..) => number::format(finite).parse().unwrap_or_default(),
            (_, Some(boolean), _) => boolean.into(),
            (.., Some(text)) => text.to_string().into(),
            _ if value.is_nullish() => Json::Null,
            _ => return Err("Object couldn't be returned by value".into()),
        });
    };
    if depth > MAX_VALUE_DEPTH {
        return Err("Object reference chain is too long".into());
    }
    let field =
        |vm: &mut Vm, key| vm.get(object, key).map_err(Into::into).and_then(|inner| to_json(vm, inner, depth + 1));
    if let Some(array) = object.cast::<Array>() {
        // A sparse array makes far more JSON than it takes memory.
        vm.reserve(array.length() as usize * std::mem::size_of::<Json>())?;
        return (0..array.length()).map(|index| field(vm, cutaway_vm::Key::Index(index))).collect();
    }
    let mut fields = json!({});
    for name in vm.enumerable_keys(object)?.iter() {
        let key = vm.to_property_key(name)?;
        if vm.peek(object, key) != Some(Value::UNDEFINED) {
            fields[JsString::unchecked(name).to_string()] = field(vm, key)?;
        }
    }
    Ok(fields)
}

/// The protocol's `CallArgument`.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Argument {
    #[serde(default, deserialize_with = "present")]
    value: Option<Json>,
    unserializable_value: Option<String>,
    object_id: Option<String>,
}

/// Tells `null` from a missing field.
fn present<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(field).map(Some)
}

impl Argument {
    pub fn to_value(&self, vm: &mut Vm) -> Reply<Value> {
        match (&self.object_id, &self.unserializable_value, &self.value) {
            (Some(id), ..) => Ok(find(vm, id)?.0),
            (_, Some(text), _) => match text.strip_suffix('n') {
                Some(digits) => {
                    Ok(vm.bigint_parse(Units::Latin1(digits.as_bytes()))?.ok_or("Invalid big integer")?.value())
                }
                None => Ok(vm.number(number::parse(Units::Latin1(text.as_bytes())))),
            },
            (.., Some(json)) => Ok(from_json(vm, json)?),
            _ => Ok(Value::UNDEFINED),
        }
    }
}

fn from_json(vm: &mut Vm, json: &Json) -> Js<Value> {
    vm.check_stack()?;
    let (object, fields): (Object, Vec<(String, &Json)>) = match json {
        Json::Null => return Ok(Value::NULL),
        &Json::Bool(boolean) => return Ok(boolean.into()),
        Json::Number(number) => return Ok(vm.number(number.as_f64().unwrap_or(f64::NAN))),
        Json::String(text) => return Ok(vm.string(text).value()),
        Json::Array(items) => (*vm.create_array(0)?, (0..).map(|index: u32| index.to_string()).zip(items).collect()),
        Json::Object(fields) => (vm.create_object(), fields.iter().map(|(key, field)| (key.clone(), field)).collect()),
    };
    for (key, field) in fields {
        let (key, value) = (vm.key(&key), from_json(vm, field)?);
        vm.create_data_property(object, key, value)?;
    }
    Ok(object.value())
}
