//! What the classes of `Intl` have in common: their heap object, their constructor and their plain results.

use cutaway_builtins::library::{Members, prototype_for};
use cutaway_layout::{Attributes, Name, Object, RealmSlot, Value, heap_objects};
use cutaway_vm::{Args, Form, Js, List, NativeFn, PropertyDescriptor, Vm};

use crate::locale;

heap_objects! {
    pub(crate) struct IntlObject: Object = Intl {
        /// The realm slot of its class's prototype.
        class: i32,
        attachment: i32,
        /// Its bound function once that is made, or what it segments.
        held: Value,
    }
}

/// The Rust data of an object.
pub(crate) trait Class: Sized + Send + 'static {
    const TAG: &'static str;
    const PROTOTYPE: RealmSlot;

    fn of(value: Value) -> Option<IntlObject> {
        value.cast::<IntlObject>().filter(|object| object.class() == Self::PROTOTYPE as i32)
    }

    fn receiver(vm: &mut Vm, this: Value) -> Js<IntlObject> {
        Self::of(this).map_or_else(|| vm.type_error(format_args!("this is not an {} object.", Self::TAG)), Ok)
    }

    fn read(vm: &Vm, object: IntlObject) -> &Self {
        vm.heap.attachments.get(object.attachment())
    }

    fn into_object(self, vm: &mut Vm, prototype: Value) -> IntlObject {
        let shape = vm.shape_for(Form::of::<IntlObject>(), prototype);
        let object: IntlObject = vm.create(shape);
        object.set_class(Self::PROTOTYPE as i32);
        // About as much again is in the data's own vectors.
        object.set_attachment(vm.heap.attachments.add(object.value(), self, 2 * size_of::<Self>()));
        object
    }

    /// The prototype for the object that a call of the constructor makes.
    fn prototype(vm: &mut Vm, args: Args, needs_new: bool) -> Js<Value> {
        if needs_new && args.new_target().is_undefined() {
            return vm.type_error(format_args!("Constructor {} requires 'new'", Self::TAG));
        }
        prototype_for(vm, args.new_target(), Self::PROTOTYPE, crate::install)
    }
}

/// How a constructor takes a call without `new`.
#[derive(PartialEq)]
pub(crate) enum Calling {
    Refused,
    Constructs,
    /// It may also adopt its receiver: <https://tc39.es/ecma402/#legacy-constructor>
    Legacy,
}

/// A class that is made from locales and options.
pub(crate) trait Service: Class {
    const CALLING: Calling = Calling::Refused;
    const LENGTH: u32 = 0;

    fn new(vm: &mut Vm, locales: Value, options: Value) -> Js<Self>;
    fn resolved_options(&self, record: &mut Record);
}

fn inherits<T: Class>(vm: &mut Vm, value: Value) -> Js<Option<Object>> {
    let mut link = value.cast();
    while let Some(object) = link {
        vm.poll()?;
        link = vm.get_prototype_of(object)?.cast();
        if link == Some(vm.realm().object(T::PROTOTYPE)) {
            return Ok(value.cast());
        }
    }
    Ok(None)
}

fn fallback_symbol(vm: &Vm) -> Name {
    Name::unchecked(vm.realm().intrinsic(RealmSlot::IntlFallbackSymbol))
}

fn construct<T: Service>(vm: &mut Vm, args: Args) -> Js<Value> {
    let prototype = T::prototype(vm, args, T::CALLING == Calling::Refused)?;
    let object = T::new(vm, args.at(0), args.at(1))?.into_object(vm, prototype);
    if T::CALLING == Calling::Legacy
        && args.new_target().is_undefined()
        && let Some(this) = inherits::<T>(vm, args.this())?
    {
        vm.define_or_throw(this, fallback_symbol(vm), &PropertyDescriptor::data(object, Attributes::empty()))?;
        return Ok(this.value());
    }
    Ok(object.value())
}

/// The receiver, or what a legacy call of the constructor left in it.
fn unwrap<T: Service>(vm: &mut Vm, mut this: Value) -> Js<IntlObject> {
    if T::CALLING == Calling::Legacy
        && T::of(this).is_none()
        && let Some(wrapper) = inherits::<T>(vm, this)?
    {
        this = vm.get(wrapper, fallback_symbol(vm))?;
    }
    T::receiver(vm, this)
}

/// The getter of a function that is bound to the receiver, which `body` finds by [`bound_receiver`].
#[inline]
pub(crate) fn bound<T: Service>(vm: &mut Vm, args: Args, length: u32, body: NativeFn) -> Js<Value> {
    let this = unwrap::<T>(vm, args.this())?;
    if this.held().is_smi() {
        this.set_held(vm.create_native_closure(body, length, this.value()).value());
    }
    Ok(this.held())
}

pub(crate) fn bound_receiver(args: Args) -> IntlObject {
    IntlObject::unchecked(args.captured())
}

/// Defines a service with the members that all have, and returns its prototype.
pub(crate) fn service<T: Service>(vm: &mut Vm, intl: Members) -> Members {
    let (constructor, prototype) = intl.class(vm, T::TAG, T::LENGTH, T::PROTOTYPE, construct::<T>);
    constructor.method(vm, "supportedLocalesOf", 1, locale::supported_locales_of);
    prototype.method(vm, "resolvedOptions", 0, |vm, args| {
        let (this, mut record) = (unwrap::<T>(vm, args.this())?, Record::default());
        T::read(vm, this).resolved_options(&mut record);
        record.into_value(vm)
    });
    prototype
}

/// A value as plain data. It is described while an object's data borrows the isolate, and allocated afterwards.
pub(crate) enum Plain {
    Absent,
    Flag(bool),
    Number(u32),
    Text(String),
    List(Vec<Plain>),
    Record(Record),
}

macro_rules! plain {
    ($own:ident; $($type:ty => $plain:expr;)*) => {$(
        impl From<$type> for Plain {
            fn from($own: $type) -> Plain {
                $plain
            }
        }
    )*};
}

plain! {
    own;
    bool => Plain::Flag(own);
    u16 => Plain::Number(own.into());
    &str => Plain::Text(own.into());
    String => Plain::Text(own);
    Record => Plain::Record(own);
}

impl<T: Into<Plain>> From<Option<T>> for Plain {
    fn from(own: Option<T>) -> Plain {
        own.map_or(Plain::Absent, Into::into)
    }
}

impl<T: Into<Plain>> FromIterator<T> for Plain {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Plain {
        Plain::List(items.into_iter().map(Into::into).collect())
    }
}

impl Plain {
    pub fn into_value(self, vm: &mut Vm) -> Js<Value> {
        Ok(match self {
            Plain::Absent => Value::UNDEFINED,
            Plain::Flag(flag) => flag.into(),
            Plain::Number(number) => vm.number(f64::from(number)),
            Plain::Text(text) => vm.string(&text).value(),
            Plain::Record(record) => record.into_value(vm)?,
            Plain::List(items) => {
                let mut list = List::new();
                for item in items {
                    let value = item.into_value(vm)?;
                    list.push(vm, value)?;
                }
                vm.array_from_list(list).value()
            }
        })
    }
}

#[derive(Default)]
pub(crate) struct Record(Vec<(String, Plain)>);

impl Record {
    /// An absent value makes no property.
    pub fn add(&mut self, name: impl Into<String>, value: impl Into<Plain>) -> &mut Record {
        self.0.push((name.into(), value.into()));
        self
    }

    pub fn into_value(self, vm: &mut Vm) -> Js<Value> {
        let object = vm.create_object();
        for (name, plain) in self.0.into_iter().filter(|entry| !matches!(entry.1, Plain::Absent)) {
            let (name, value) = (vm.name(&name), plain.into_value(vm)?);
            vm.add_property(object, name, value, Attributes::DEFAULT);
        }
        Ok(object.value())
    }
}

pub(crate) fn string_array(vm: &mut Vm, items: impl IntoIterator<Item = impl Into<Plain>>) -> Js<Value> {
    Plain::from_iter(items).into_value(vm)
}
