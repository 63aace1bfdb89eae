//! Private names, under which the API keeps its own values in objects. No script can see them.

use std::any::TypeId;
use std::collections::HashMap;

use crate::raw::{Name, Symbol, Vm};

/// Each name's place in the isolate's roots.
#[derive(Default)]
struct Roots(HashMap<TypeId, usize>);

/// The engine's one name for `Owner`, which is made on first use.
pub(crate) fn name_for<Owner: 'static>(vm: &mut Vm, description: &str) -> Name {
    let root = vm.extension::<Roots>().0.get(&TypeId::of::<Owner>()).copied().unwrap_or_else(|| {
        let description = vm.string(description);
        let name = vm.create_symbol(description.value(), Symbol::PRIVATE);
        let root = vm.roots.handles.insert(name.value());
        *vm.extension::<Roots>().0.entry(TypeId::of::<Owner>()).or_insert(root)
    });
    Name::unchecked(vm.roots.handles[root])
}
