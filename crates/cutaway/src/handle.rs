//! JavaScript values that Rust keeps alive.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use cutaway_layout::Value;
use cutaway_vm::{Js, Vm};

/// The roots whose handles are gone. A handle may be dropped at any time, so its engine frees them later.
#[derive(Clone, Default)]
struct Released(Rc<RefCell<Vec<usize>>>);

struct Root {
    index: usize,
    released: Released,
}

impl Drop for Root {
    fn drop(&mut self) {
        self.released.0.borrow_mut().push(self.index);
    }
}

/// Any JavaScript value, kept alive. Giving it to an engine other than its own is a `TypeError`.
#[derive(Clone)]
pub struct Handle(Rc<Root>);

impl Handle {
    #[doc(hidden)]
    pub fn new(vm: &mut Vm, value: Value) -> Handle {
        let released = vm.extension::<Released>().clone();
        for index in released.0.borrow_mut().drain(..) {
            vm.roots.handles.remove(index);
        }
        Handle(Rc::new(Root { index: vm.roots.handles.insert(value), released }))
    }

    #[doc(hidden)]
    pub fn get(&self, vm: &mut Vm) -> Js<Value> {
        if !Rc::ptr_eq(&vm.extension::<Released>().0, &self.0.released.0) {
            return vm.type_error("The handle belongs to another engine");
        }
        Ok(vm.roots.handles[self.0.index])
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.0.index).finish()
    }
}
