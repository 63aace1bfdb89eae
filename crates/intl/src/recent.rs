//! The formatters and collators behind `toLocaleString` and `localeCompare`, which are slow to make and quick to use.

use cutaway_layout::{JsString, Units, Value};
use cutaway_vm::{Js, Vm};

const CAPACITY: usize = 32;

pub(crate) trait Reusable: Sized + Send + 'static {
    /// All that the arguments say. Reading them can run JavaScript, so it is done on every call.
    type Request: PartialEq;
    /// Which method is asking.
    type Purpose: Copy + PartialEq + Send;

    fn request(vm: &mut Vm, locales: Value, options: Value, purpose: Self::Purpose) -> Js<Self::Request>;
    fn build(request: Self::Request) -> Self;
    fn built_from(&self) -> &Self::Request;
}

struct Entry<T: Reusable> {
    service: T,
    /// The last call with no options that gave this: its purpose, and its locale if it named one.
    plain_call: Option<(T::Purpose, Option<Vec<u8>>)>,
}

/// The latest comes last.
struct Recent<T: Reusable>(Vec<Entry<T>>);

impl<T: Reusable> Default for Recent<T> {
    fn default() -> Self {
        Recent(Vec::new())
    }
}

/// Applies `work` to the service that the arguments ask for.
#[inline]
pub(crate) fn with<T: Reusable, R>(
    vm: &mut Vm,
    [locales, options]: [Value; 2],
    purpose: T::Purpose,
    work: impl FnOnce(&T) -> R,
) -> Js<R> {
    let flat = locales.cast::<JsString>().map(|tag| vm.flatten(tag));
    let plain_tag = match flat.as_ref().map(|flat| flat.units()) {
        _ if !options.is_undefined() => None,
        Some(Units::Latin1(tag)) => Some(Some(tag)),
        _ => locales.is_undefined().then_some(None),
    };
    if let Some(tag) = plain_tag {
        let is_same = |call: &(T::Purpose, Option<Vec<u8>>)| call.0 == purpose && call.1.as_deref() == tag;
        let mut entries = vm.extension::<Recent<T>>().0.iter();
        if let Some(entry) = entries.rfind(|entry| entry.plain_call.as_ref().is_some_and(is_same)) {
            return Ok(work(&entry.service));
        }
    }
    let request = T::request(vm, locales, options, purpose)?;
    let entry = find_or_build::<T>(vm, request);
    if let Some(tag) = plain_tag {
        entry.plain_call = Some((purpose, tag.map(Vec::from)));
    }
    Ok(work(&entry.service))
}

#[inline(never)]
fn find_or_build<T: Reusable>(vm: &mut Vm, request: T::Request) -> &mut Entry<T> {
    let entries = &mut vm.extension::<Recent<T>>().0;
    let index = entries.iter().rposition(|entry| *entry.service.built_from() == request).unwrap_or_else(|| {
        if entries.len() == CAPACITY {
            entries.remove(0);
        }
        entries.push(Entry { service: T::build(request), plain_call: None });
        entries.len() - 1
    });
    &mut entries[index]
}
