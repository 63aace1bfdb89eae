//! Resolving imports to the cells of the modules that export them, and making namespace objects.

use std::collections::{BTreeSet, HashSet};

use cutaway_compiler::Import;
use cutaway_layout::*;
use cutaway_vm::{Js, List, Vm};

use super::{Export, LINKED, Module, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Binding {
    Variable(Cell),
    Namespace(Module),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Resolution {
    Found(Binding),
    Missing,
    Ambiguous,
}

/// The names that a resolution has already asked for, each with the number of the module that it asked.
type Asked = HashSet<(i32, Text)>;

/// Links the result of `load::graph`.
pub(super) fn all(vm: &mut Vm, unlinked: List) -> Js<()> {
    let modules = unlinked.iter().rev().map(Module::unchecked);
    for module in modules.clone() {
        let record = &module.interface(vm).record;
        for export in &record.indirect_exports {
            require(vm, module, &export.import)?;
        }
        for (index, import) in (record.own_cell_count..).zip(&record.imports) {
            let binding = require(vm, module, import)?;
            let cell = cell_of(vm, binding)?;
            module.cells().set(index, cell);
        }
    }
    for module in modules.clone().filter(|module| !module.is_instantiated()) {
        module.set_function(vm.call(module.function(), Value::UNDEFINED, &[])?);
        module.set_is_instantiated(true);
    }
    modules.for_each(|module| module.set_status(LINKED));
    Ok(())
}

fn require(vm: &mut Vm, module: Module, import: &Import) -> Js<Binding> {
    let problem = match resolve_import(vm, module, import, &mut Asked::new())? {
        Resolution::Found(binding) => return Ok(binding),
        Resolution::Missing => "does not provide an export named",
        Resolution::Ambiguous => "contains conflicting star exports for name",
    };
    let interface = module.interface(vm);
    let specifier = Units::Utf16(&interface.record.requests[import.request as usize].specifier);
    let name = Units::Utf16(import.name.as_deref().unwrap_or_default());
    let message = format_args!("The requested module '{specifier}' {problem} '{name}'");
    module.fail_at(vm, import.position, RealmSlot::SyntaxErrorPrototype, message)
}

fn resolve_import(vm: &mut Vm, module: Module, import: &Import, asked: &mut Asked) -> Js<Resolution> {
    let source = module.dependency(import.request);
    match &import.name {
        Some(name) => resolve_export(vm, source, name, asked),
        None => Ok(Resolution::Found(Binding::Namespace(source))),
    }
}

fn is_default(name: &[u16]) -> bool {
    Units::Utf16(name) == Units::Latin1(b"default")
}

/// ResolveExport.
fn resolve_export(vm: &mut Vm, module: Module, name: &Text, asked: &mut Asked) -> Js<Resolution> {
    vm.check_stack()?;
    let interface = module.interface(vm);
    match interface.exports.get(name) {
        Some(&Export::Own { cell }) => {
            Ok(Resolution::Found(Binding::Variable(Cell::unchecked(module.cells().get(cell)))))
        }
        None if is_default(name) || interface.record.star_exports.is_empty() => Ok(Resolution::Missing),
        _ if !asked.insert((module.interface_id(), name.clone())) => Ok(Resolution::Missing),
        Some(Export::Indirect(import)) => resolve_import(vm, module, import, asked),
        None => interface.record.star_exports.iter().try_fold(Resolution::Missing, |earlier, &request| {
            Ok(match resolve_export(vm, module.dependency(request), name, asked)? {
                Resolution::Missing => earlier,
                found if earlier == Resolution::Missing || earlier == found => found,
                _ => Resolution::Ambiguous,
            })
        }),
    }
}

fn cell_of(vm: &mut Vm, binding: Binding) -> Js<Cell> {
    match binding {
        Binding::Variable(cell) => Ok(cell),
        Binding::Namespace(module) => namespace(vm, module).map(|object| vm.create_cell(object.value())),
    }
}

/// GetExportedNames, sorted.
fn exported_names(vm: &mut Vm, root: Module) -> Js<BTreeSet<Text>> {
    let (mut names, mut seen, mut pending) = (BTreeSet::new(), HashSet::new(), List::new());
    pending.push(vm, root)?;
    while let Some(module) = pending.pop().map(Module::unchecked) {
        if seen.insert(module.interface_id()) {
            let interface = module.interface(vm);
            names.extend(interface.exports.keys().filter(|name| module == root || !is_default(name)).cloned());
            for &request in &interface.record.star_exports {
                pending.push(vm, module.dependency(request))?;
            }
        }
    }
    Ok(names)
}

/// GetModuleNamespace.
pub(super) fn namespace(vm: &mut Vm, module: Module) -> Js<Object> {
    if let Some(namespace) = module.namespace() {
        return Ok(namespace);
    }
    let namespace = vm.create_namespace();
    // It may hold itself, by way of `export * as`.
    module.set_namespace(Some(namespace));
    add_exports(vm, module, namespace).inspect_err(|_| module.set_namespace(None))?;
    Ok(namespace)
}

fn add_exports(vm: &mut Vm, module: Module, namespace: Object) -> Js<()> {
    for name in exported_names(vm, module)? {
        if let Resolution::Found(binding) = resolve_export(vm, module, &name, &mut Asked::new())? {
            let (name, cell) = (vm.intern_units(Units::Utf16(&name)), cell_of(vm, binding)?);
            vm.add_export(namespace, name, cell);
        }
    }
    Ok(())
}
