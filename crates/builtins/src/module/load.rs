//! Finding, reading and compiling the modules of a graph, each once in a realm.

use std::collections::HashSet;

use cutaway_compiler::{LocalExport, ModuleRecord};
use cutaway_layout::*;
use cutaway_vm::table::{self, Keys};
use cutaway_vm::{Goal, Js, List, SourcePlace, Vm};

use super::{EVALUATED, Module, Text, UNLINKED};

/// How a host provides modules. An error is the message of the `Error` that the importer gets.
pub trait ModuleLoader: Send {
    /// The name of the module that `specifier` means in the script or module named `referrer`. Equal names are one module.
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String, String>;

    /// The text of a module that [`ModuleLoader::resolve`] has named.
    fn load(&self, name: &str) -> Result<String, String>;

    /// The properties of the module's `import.meta`.
    fn meta(&self, name: &str) -> Vec<(String, String)> {
        vec![("url".to_owned(), name.to_owned())]
    }
}

struct NoModules;

impl ModuleLoader for NoModules {
    fn resolve(&self, specifier: &str, _: &str) -> Result<String, String> {
        self.load(specifier)
    }

    fn load(&self, name: &str) -> Result<String, String> {
        Err(format!("Cannot import '{name}': the host has no module loader"))
    }
}

pub fn set_loader(vm: &mut Vm, loader: Box<dyn ModuleLoader>) {
    *vm.extension() = Some(loader);
}

pub(super) fn loader(vm: &mut Vm) -> &dyn ModuleLoader {
    vm.extension::<Option<Box<dyn ModuleLoader>>>().as_deref().unwrap_or(&NoModules)
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Format {
    JavaScript,
    Json,
}

impl Format {
    /// The error is a message.
    pub fn from_attributes(attributes: &[(Text, Text)]) -> Result<Format, String> {
        attributes.iter().try_fold(Format::JavaScript, |_, (key, value)| {
            match (&*String::from_utf16_lossy(key), &*String::from_utf16_lossy(value)) {
                ("type", "json") => Ok(Format::Json),
                ("type", other) => Err(format!("Import attribute type \"{other}\" is not supported")),
                (other, _) => Err(format!("Import attribute \"{other}\" is not supported")),
            }
        })
    }

    fn key(self, vm: &mut Vm, name: &str) -> Name {
        vm.name(&format!("{self:?} {name}"))
    }
}

fn module_map(vm: &Vm) -> Table {
    Table::unchecked(vm.realm().intrinsic(RealmSlot::ModuleMap))
}

fn find_or_create(vm: &mut Vm, format: Format, name: &str, create: impl FnOnce(&mut Vm) -> Js<Module>) -> Js<Module> {
    let key = format.key(vm, name);
    if let Some(entry) = table::find_word(module_map(vm), key) {
        return Ok(Module::unchecked(entry.value()));
    }
    let module = create(vm)?;
    let map = vm.table_add(module_map(vm), Keys::Words, key.value(), module.value(), Value::ZERO);
    vm.realm().set_intrinsic(RealmSlot::ModuleMap, map);
    Ok(module)
}

/// The module of the script's name: the one that the realm already has, or else a new one of the script's text.
pub fn compile(vm: &mut Vm, script: Script) -> Js<Module> {
    find_or_create(vm, Format::JavaScript, &script.name().to_string(), |vm| compile_unlisted(vm, script))
}

/// A new module that no import can name.
pub fn compile_unlisted(vm: &mut Vm, script: Script) -> Js<Module> {
    let (shared, record) = vm.compile(script, Goal::Module)?;
    let module = Module::new(vm, script, record);
    module.set_function(vm.create_closure(shared, Value::ZERO).value());
    Ok(module)
}

/// ParseJSONModule. It has nothing to run, so it is born evaluated.
fn from_json(vm: &mut Vm, script: Script) -> Js<Module> {
    let value = crate::json::parse_text(vm, script.source()).or_else(|throw| {
        let error = vm.catch(throw)?;
        vm.throw_at(error, Some(SourcePlace { script, position: 0 }))
    })?;
    let local_exports = vec![LocalExport { name: "default".encode_utf16().collect(), cell: 0 }];
    let module = Module::new(vm, script, ModuleRecord { own_cell_count: 1, local_exports, ..ModuleRecord::default() });
    vm.store_cell(Cell::unchecked(module.cells().get(0)), value);
    module.set_status(EVALUATED);
    module.set_cycle_root(Some(module));
    Ok(module)
}

/// HostLoadImportedModule. The loader's errors are thrown at `place`.
pub(super) fn fetch(
    vm: &mut Vm,
    referrer: Script,
    specifier: &str,
    format: Format,
    place: Option<SourcePlace>,
) -> Js<Module> {
    let or_throw = |vm: &mut Vm, result: Result<String, String>| {
        result.or_else(|message| {
            let error = vm.new_error(RealmSlot::ErrorPrototype, message);
            vm.throw_at(error, place)
        })
    };
    let name = loader(vm).resolve(specifier, &referrer.name().to_string());
    let name = or_throw(vm, name)?;
    find_or_create(vm, format, &name, |vm| {
        let text = loader(vm).load(&name);
        let text = or_throw(vm, text)?;
        vm.check_string_length(text.len() as u64)?;
        let (name, source) = (vm.string(&name), vm.string(&text));
        let script = vm.create_script(name, source);
        if format == Format::Json { from_json(vm, script) } else { compile_unlisted(vm, script) }
    })
}

/// The module that the loader gives for `specifier`, when the host asks. The referrer is the empty string.
pub fn import(vm: &mut Vm, specifier: &str) -> Js<Module> {
    let referrer = vm.create_script(JsString::EMPTY, JsString::EMPTY);
    fetch(vm, referrer, specifier, Format::JavaScript, None)
}

/// LoadRequestedModules. Gives the graph's modules that are not linked, `root` first.
pub(super) fn graph(vm: &mut Vm, root: Module) -> Js<List> {
    let (mut found, mut seen, mut next) = (List::new(), HashSet::new(), 0);
    let mut add = |vm: &mut Vm, found: &mut List, module: Module| {
        if module.status() == UNLINKED && seen.insert(module.interface_id()) { found.push(vm, module) } else { Ok(()) }
    };
    add(vm, &mut found, root)?;
    while next < found.len() {
        let module = Module::unchecked(found.get(next));
        next += 1;
        for (index, request) in (0..).zip(&module.interface(vm).record.requests) {
            if module.requested().get(index).is_smi() {
                let format = Format::from_attributes(&request.attributes).or_else(|message| {
                    module.fail_at(vm, request.position, RealmSlot::SyntaxErrorPrototype, message)
                })?;
                let place = SourcePlace { script: module.script(), position: request.position };
                let loaded =
                    fetch(vm, module.script(), &String::from_utf16_lossy(&request.specifier), format, Some(place))?;
                module.requested().set(index, loaded);
            }
            add(vm, &mut found, module.dependency(index))?;
            vm.poll()?;
        }
    }
    Ok(found)
}
