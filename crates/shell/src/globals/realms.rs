//! d8's `Realm`. Realms are numbered from zero, the first being the one that the shell made.

use cutaway::{JsString, Realm};

use super::{Holder, run_script};
use crate::prelude::*;

#[derive(Default)]
struct Realms {
    /// `None` for one that has been disposed of.
    all: Vec<Option<Realm>>,
    shared: Value,
}

pub fn install(global: &mut Holder) -> Result<()> {
    if global.cx.data::<Realms>().all.is_empty() {
        let first = global.cx.realm();
        add(global.cx, first);
    }
    global.deferred("Realm", create_namespace)
}

fn create_namespace(cx: &mut Context) -> Result<Object> {
    let mut holder = Holder::named(cx, "Realm")?;
    holder.function("create", create)?;
    holder.function("createAllowCrossRealmAccess", create)?;
    holder.function("current", current)?;
    holder.function("global", |cx: &mut Context, index: Value| find(cx, &index)?.1.globals(cx))?;
    holder.function("eval", eval)?;
    holder.function("dispose", dispose)?;
    let Holder { cx, object, .. } = holder;
    let getter = Function::new(cx, "Realm.get shared", |cx: &mut Context| cx.data::<Realms>().shared.clone())?;
    let setter =
        Function::new(cx, "Realm.set shared", |cx: &mut Context, new: Value| cx.data::<Realms>().shared = new)?;
    object.define_accessor(cx, "shared", &getter, Some(&setter)).map(|()| object)
}

fn add(cx: &mut Context, realm: Realm) -> usize {
    let all = &mut cx.data::<Realms>().all;
    all.push(Some(realm));
    all.len() - 1
}

fn invalid_index() -> Error {
    Error::new("Invalid realm index")
}

fn find(cx: &mut Context, index: &Value) -> Result<(usize, Realm)> {
    let index = index.as_number().filter(|&index| index >= 0.0).map(|index| index as usize);
    index.and_then(|index| Some((index, cx.data::<Realms>().all.get(index)?.clone()?))).ok_or_else(invalid_index)
}

fn create(cx: &mut Context) -> Result<usize> {
    super::create_realm(cx).map(|realm| add(cx, realm))
}

/// The realm of the caller.
fn current(cx: &mut Context) -> Option<usize> {
    let realm = cx.calling_realm().unwrap_or_else(|| cx.realm());
    let all = cx.data::<Realms>().all.clone();
    all.iter().position(|known| known.as_ref().is_some_and(|known| matches!(known.is_same(cx, &realm), Ok(true))))
}

fn eval(cx: &mut Context, index: Value, Coerced(source): Coerced<JsString>) -> Result<Value> {
    find(cx, &index)?.1.enter(cx, |cx| run_script(cx, "(d8)", source))
}

fn dispose(cx: &mut Context, index: Value) -> Result<()> {
    let (index, realm) = find(cx, &index)?;
    if index == 0 || cx.realm().is_same(cx, &realm)? {
        return Err(invalid_index());
    }
    cx.data::<Realms>().all[index] = None;
    Ok(())
}
