//! Completing the names of globals and properties, without running any JavaScript.

use std::collections::BTreeSet;

use cutaway_vm::table;

use crate::raw::*;

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

pub(super) fn candidates(vm: &mut Vm, line: &str) -> Js<(usize, Vec<String>)> {
    let path = &line[line.trim_end_matches(|c| is_name_part(c) || c == '.').len()..];
    let path = path.strip_prefix("...").unwrap_or(path);
    let (holder_path, word) = path.rsplit_once('.').map_or((None, path), |(holder, word)| (Some(holder), word));
    let mut names = BTreeSet::new();
    let holder = match holder_path {
        Some(path) => follow(vm, path),
        None => {
            names.extend(table::entries(vm.realm().lexicals()).map(|entry| Name::unchecked(entry.key()).to_string()));
            Some(vm.realm().global())
        }
    };
    for object in prototype_chain(holder) {
        let keys =
            if object.kind() == Kind::Namespace { vm.own_keys(object)? } else { vm.ordinary_own_keys(object, 0)? };
        names.extend(keys.iter().filter_map(Value::cast::<JsString>).map(|name| name.to_string()));
    }
    let is_name = |name: &str| name.chars().all(is_name_part) && name.starts_with(|c: char| !c.is_ascii_digit());
    Ok((line.len() - word.len(), names.into_iter().filter(|name| name.starts_with(word) && is_name(name)).collect()))
}

/// The object at `a.b.c`, if data properties lead there.
fn follow(vm: &mut Vm, path: &str) -> Option<Object> {
    let global = vm.realm().global();
    path.split('.').enumerate().try_fold(global, |holder, (depth, step)| {
        let name = vm.name(step);
        let lexical = vm.global_lexical(name).filter(|_| depth == 0).map(|(cell, _)| cell.content());
        let key = vm.key(step);
        let value = lexical.or_else(|| vm.peek(holder, key)).filter(|value| !value.is_nullish() && !value.is_hole())?;
        vm.to_object(value).ok()
    })
}
