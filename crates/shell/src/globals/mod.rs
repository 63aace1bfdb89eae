//! The globals that the shell adds to the language's.

mod console;
mod d8;
mod encoding;
mod realms;
mod test262;
pub mod timers;
pub mod workers;

use cutaway::{Attributes, Class, HostFunction, IntoJs, Message, Realm, Script, inside};

use crate::prelude::*;
use crate::run::config;

/// An argument that is made a string, as the web's functions and d8's do.
type Text = Coerced<String>;

/// The global object, or one that holds functions as `Math` does, while it is being filled.
struct Holder<'cx> {
    cx: &'cx mut Context,
    object: Object,
    /// What comes before the names of its functions, as `console.` does.
    path: String,
}

impl Holder<'_> {
    fn global(cx: &mut Context) -> Holder<'_> {
        Holder { object: cx.globals(), cx, path: String::new() }
    }

    /// A new object, which a script will reach by `path`.
    fn named<'cx>(cx: &'cx mut Context, path: &str) -> Result<Holder<'cx>> {
        Ok(Holder { object: Object::new(cx)?, cx, path: format!("{path}.") })
    }

    /// Leaves a global unmade until it is used, which keeps the start short.
    fn deferred(&mut self, name: &'static str, make: fn(&mut Context) -> Result<Object>) -> Result<()> {
        inside::defer_global(self.cx, name, make)?;
        // A snapshot's host functions wait for their like to be made.
        if config().snapshot_blob.is_some() { self.object.get(self.cx, name) } else { Ok(()) }
    }

    fn class<T: Class>(&mut self) -> Result<()> {
        self.deferred(T::NAME, |cx| cx.class::<T>().map(|constructor| Object::clone(&constructor)))
    }

    fn value(&mut self, name: &str, value: impl IntoJs) -> Result<()> {
        self.object.define(self.cx, name, value, Attributes::HIDDEN)
    }

    fn function<Form>(&mut self, name: &str, body: impl HostFunction<Form>) -> Result<()> {
        let function = Function::new(self.cx, &[&self.path, name].concat(), body)?;
        self.object.define(self.cx, name, function, Attributes::DEFAULT)
    }

    fn namespace(&mut self, name: &str) -> Result<Holder<'_>> {
        let inner = Holder::named(self.cx, &[&self.path, name].concat())?;
        self.object.define(inner.cx, name, &inner.object, Attributes::HIDDEN).map(|()| inner)
    }
}

/// Adds the shell's globals to the current realm.
pub fn install(cx: &mut Context) -> Result<()> {
    let global = &mut Holder::global(cx);
    d8::install(global)?;
    realms::install(global)?;
    global.class::<workers::Worker>()?;
    global.deferred("console", console::create)?;
    global.deferred("Cutaway", inside::heap_viewer)?;
    timers::install(global)?;
    encoding::install(global)?;
    global.function("structuredClone", structured_clone)?;
    if config().test262 { test262::install(global) } else { Ok(()) }
}

/// A new realm that has the shell's globals.
pub fn create_realm(cx: &mut Context) -> Result<Realm> {
    let realm = Realm::new(cx)?;
    realm.enter(cx, install).map(|()| realm)
}

fn run_script<T: FromJs>(cx: &mut Context, name: &str, source: impl IntoJs) -> Result<T> {
    Script::compile(cx, name, source)?.run(cx)
}

/// A property of an argument that holds options and may be missing.
fn option<T: FromJs>(cx: &mut Context, options: Option<&Value>, name: &str) -> Result<T> {
    match options.filter(|options| options.is_object()) {
        Some(options) => options.to::<Object>(cx)?.get(cx, name),
        None => Value::UNDEFINED.to(cx),
    }
}

/// An argument as a string. Unlike in an `Option`, `null` does not count as missing.
fn text_or(cx: &mut Context, argument: Option<&Value>, default: &str) -> Result<String> {
    argument.filter(|value| !value.is_undefined()).map_or(Ok(default.to_owned()), |value| Ok(value.to::<Text>(cx)?.0))
}

fn structured_clone(cx: &mut Context, Rest(arguments): Rest<Value>) -> Result<Message> {
    let value = arguments.first().ok_or_else(|| Error::type_error("structuredClone needs a value"))?;
    let transfer: Option<Vec<Value>> = option(cx, arguments.get(1), "transfer")?;
    Message::new(cx, value, &transfer.unwrap_or_default())
}
