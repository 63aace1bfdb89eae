//! Modules: their records, and the way from source text to an evaluated graph.
//!
//! A graph is loaded whole and at once, through the host's [`ModuleLoader`]. Linking runs none of the program's code,
//! so it needs no states for cycles: either every new module of a graph is linked, or none is.

mod dynamic;
mod evaluate;
mod link;
mod load;

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use cutaway_compiler::{Import, ModuleRecord};
use cutaway_layout::*;
use cutaway_macros::runtime;
use cutaway_vm::{Args, Form, Js, SourcePlace, Vm, stored};
pub use load::{ModuleLoader, compile, compile_unlisted, import, set_loader};

use crate::promise::Promise;

heap_objects! {
    /// The specification's Cyclic Module Record. No program sees one.
    pub struct Module: Object = Module {
        script: Script,
        /// The attachment with its [`Interface`].
        interface_id: i32,
        status: i32,
        /// The function that instantiates it, or once that has run, the one that evaluates it.
        function: Value,
        is_instantiated: bool,
        /// Numbered as in the compiler's record.
        cells: FixedArray,
        /// The module of each request, or zero.
        requested: FixedArray,
        namespace: Option<Object>,
        meta: Option<Object>,
        /// What its evaluation threw, or the hole.
        error: Value,
        /// The script and the position where that was thrown.
        error_script: Option<Script>,
        error_position: i32,
        ancestor_index: i32,
        cycle_root: Option<Module>,
        /// From one, while it waits to finish asynchronously; otherwise zero.
        async_order: i32,
        pending_dependencies: i32,
        /// The modules that wait for it.
        async_parents: Option<Array>,
        /// The promise of an evaluation that started here.
        promise: Option<Promise>,
    }
}

const UNLINKED: i32 = 0;
const LINKED: i32 = 1;
const EVALUATING: i32 = 2;
const EVALUATING_ASYNC: i32 = 3;
const EVALUATED: i32 = 4;

type Text = Box<[u16]>;

enum Export {
    Own { cell: u32 },
    Indirect(Import),
}

/// What a module imports and exports.
struct Interface {
    record: ModuleRecord,
    exports: HashMap<Text, Export>,
}

impl Interface {
    fn new(record: ModuleRecord) -> Arc<Interface> {
        let own = record.local_exports.iter().map(|export| (export.name.clone(), Export::Own { cell: export.cell }));
        let indirect =
            record.indirect_exports.iter().cloned().map(|export| (export.name, Export::Indirect(export.import)));
        Arc::new(Interface { exports: own.chain(indirect).collect(), record })
    }
}

/// A module's attachment, for a snapshot.
pub(crate) fn save(data: &dyn Any) -> Option<Vec<u8>> {
    data.downcast_ref::<Arc<Interface>>().map(|interface| stored::encode(&interface.record))
}

pub(crate) fn restore(bytes: &[u8]) -> Option<Box<dyn Any + Send>> {
    Some(Box::new(Interface::new(stored::decode(bytes)?)))
}

pub(crate) fn prepare(vm: &mut Vm) -> Js<()> {
    vm.realm().set_intrinsic(RealmSlot::ModuleMap, vm.create_table(0));
    Ok(())
}

impl Module {
    fn new(vm: &mut Vm, script: Script, record: ModuleRecord) -> Module {
        let shape = vm.shape_for(Form::of::<Module>(), Value::NULL);
        let module: Module = vm.create(shape);
        module.set_script(script);
        module.set_error(Value::HOLE);
        module.set_requested(vm.fixed_array(record.requests.len() as u32, Value::ZERO));
        module.set_cells(vm.fixed_array(record.own_cell_count + record.imports.len() as u32, Value::ZERO));
        for index in 0..record.own_cell_count {
            let cell = vm.create_cell(Value::HOLE);
            module.cells().set(index, cell);
        }
        let interface = Interface::new(record);
        module.set_interface_id(vm.heap.attachments.add(module.value(), interface, size_of::<Interface>()));
        script.set_module(module.value());
        module
    }

    fn interface(self, vm: &Vm) -> Arc<Interface> {
        vm.heap.attachments.get::<Arc<Interface>>(self.interface_id()).clone()
    }

    /// For a module whose requests have been loaded.
    fn dependency(self, request: u32) -> Module {
        Module::unchecked(self.requested().get(request))
    }

    /// Throws a new error that points into the module's text.
    fn fail_at<T>(self, vm: &mut Vm, position: u32, prototype: RealmSlot, message: impl std::fmt::Display) -> Js<T> {
        let error = vm.new_error(prototype, message);
        vm.throw_at(error, Some(SourcePlace { script: self.script(), position }))
    }

    /// Loads and links what the module imports, which may throw, and starts to evaluate it.
    pub fn run(self, vm: &mut Vm) -> Js<Promise> {
        let unlinked = load::graph(vm, self)?;
        link::all(vm, unlinked)?;
        evaluate::start(vm, self)
    }

    /// The namespace object. It throws unless the module has been linked.
    pub fn exports(self, vm: &mut Vm) -> Js<Object> {
        if self.status() == UNLINKED {
            return vm.type_error("The module has not been evaluated");
        }
        link::namespace(vm, self)
    }
}

/// The script of the running function, or for `eval` code, the script that it came from.
fn script_of(closure: Value) -> Script {
    let own = Closure::unchecked(closure).shared().script();
    std::iter::successors(own, |script| script.origin()).last().expect("a compiled function has a script")
}

#[runtime(ModuleCell)]
fn module_cell(vm: &mut Vm, args: Args) -> Js<Value> {
    let index = vm.to_uint32(args.at(1))?;
    Ok(Module::unchecked(script_of(args.at(0)).module()).cells().get(index))
}

#[runtime(ImportMeta)]
fn import_meta(vm: &mut Vm, args: Args) -> Js<Value> {
    let module = Module::unchecked(script_of(args.at(0)).module());
    if let Some(meta) = module.meta() {
        return Ok(meta.value());
    }
    let meta = vm.create_object_with_prototype(Value::NULL);
    for (key, text) in load::loader(vm).meta(&module.script().name().to_string()) {
        let (key, text) = (vm.key(&key), vm.string(&text));
        vm.create_data_property(meta, key, text)?;
    }
    module.set_meta(Some(meta));
    Ok(meta.value())
}
