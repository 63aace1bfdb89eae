//! Prototypes, and the cells and protectors that notice when they change.

use cutaway_layout::*;

use crate::Vm;
use crate::object::Mode;

impl Vm {
    /// Gives an object a shape of its own, so that its changes can be noticed.
    #[inline]
    pub fn make_prototype(&mut self, object: Object) -> PrototypeInfo {
        object.shape().prototype_info().unwrap_or_else(|| self.become_prototype(object))
    }

    fn become_prototype(&mut self, object: Object) -> PrototypeInfo {
        let info = self.allocate::<PrototypeInfo>();
        self.rebuild(object, Mode::Prototype, object.shape().prototype(), |_, details, content| (details, content));
        object.shape().set_prototype_info(Some(info));
        let is_empty_string = object.cast::<Wrapper>().is_some_and(|text| text.primitive() == Value::EMPTY_STRING);
        if object.shape().has(ShapeFlags::EXOTIC_NAMES) {
            self.break_protector(Protector::NoPrototypeElements);
        }
        let is_exotic = object.shape().has(ShapeFlags::EXOTIC_ELEMENTS) && !is_empty_string;
        info.set_passes_elements(is_exotic || self.may_have_elements(object));
        // Strings inherit from such an object with no shape that says so.
        info.set_has_heirs(is_empty_string);
        info
    }

    /// Call when a prototype comes to have or to inherit elements. That is harmless until a shape has been made for it.
    pub(crate) fn pass_on_elements(&mut self, info: PrototypeInfo) {
        if info.has_heirs() && !info.passes_elements() {
            self.break_protector(Protector::NoPrototypeElements);
        }
        info.set_passes_elements(true);
        if let Some(cell) = info.validity() {
            self.break_chain(cell);
        }
    }

    /// The shape of a prototype, ready to be changed in place.
    pub(crate) fn own_shape(&mut self, prototype: Object) -> Shape {
        let shape = prototype.shape();
        if shape.has(ShapeFlags::OBSERVED) {
            let copy = self.copy_shape(shape);
            self.change_shape(prototype, copy);
            self.invalidate(Dependency::Field(shape));
        }
        prototype.shape()
    }

    /// Call before a prototype's property `name` is added, changed or removed, or with `None` before its own prototype
    /// is.
    #[inline]
    pub(crate) fn before_prototype_change(&mut self, object: Object, name: Option<Name>) {
        if let Some(info) = object.shape().prototype_info() {
            self.break_assumptions(info, name);
        }
    }

    fn break_assumptions(&mut self, info: PrototypeInfo, name: Option<Name>) {
        let watched = info.watched().unwrap_or(FixedArray::EMPTY);
        for pair in (0..watched.length()).step_by(2) {
            if name.is_none_or(|name| name.value() == watched.get(pair)) {
                self.break_protector(Protector::ALL[watched.get(pair + 1).untagged() as usize]);
            }
        }
        if let Some(cell) = info.validity() {
            self.break_chain(cell);
        }
    }

    pub(crate) fn break_chain(&mut self, cell: Validity) {
        let mut pending = if cell.is_broken() { Vec::new() } else { vec![cell.word()] };
        while let Some(word) = pending.pop() {
            let cell = Validity::unchecked(Value::from_word(word));
            cell.set_is_broken(true);
            pending.extend(cell.extensions().into_iter().flat_map(WeakPairs::live).map(|pair| pair.0.word()));
            cell.set_extensions(None);
            self.invalidate(Dependency::Chain(cell));
        }
    }

    /// A cell that holds until something changes in the chain that starts at `prototype`, which may be `null`.
    pub(crate) fn chain_validity(&mut self, prototype: Value) -> Validity {
        let intact = |object: Object| object.shape().prototype_info()?.validity().filter(|cell| !cell.is_broken());
        let Some(first) = prototype.cast::<Object>() else { return statics::ALWAYS_VALID };
        let (mut next, mut extension) = (Some(first), None::<Validity>);
        while let Some(object) = next {
            let known = intact(object);
            let cell = known.unwrap_or_else(|| self.allocate_fixed(Kind::Validity, 0));
            self.make_prototype(object).set_validity(Some(cell));
            if let Some(extension) = extension {
                cell.set_extensions(Some(self.add_weak_pair(cell.extensions(), extension.value(), Value::ZERO)));
            }
            (next, extension) = (object.direct_prototype().filter(|_| known.is_none()), Some(cell));
        }
        intact(first).expect("the first prototype has just been given a cell")
    }

    /// If nothing in the chain from `prototype` can have the property `name`: a cell that holds while that is so.
    pub fn absence_from_chain(&mut self, prototype: Value, name: Name) -> Option<Validity> {
        let is_absent = prototype.cast().is_none_or(|first| self.surely_lacks(first, name));
        is_absent.then(|| self.chain_validity(prototype))
    }

    /// Breaks `protector` when the property `name` of `object` is added, changed or removed, or its prototype changes.
    pub fn watch(&mut self, object: Object, name: Name, protector: Protector) {
        let info = self.make_prototype(object);
        let old = info.watched().unwrap_or(FixedArray::EMPTY);
        let watched = self.fixed_array(old.length() + 2, Value::smi(protector as i32));
        watched.copy_from(0, old, 0, old.length());
        watched.set(old.length(), name);
        info.set_watched(Some(watched));
    }

    #[inline]
    pub fn is_intact(&self, protector: Protector) -> bool {
        isolate::get::<u8>(isolate::protector(protector)) == 0
    }

    pub fn break_protector(&mut self, protector: Protector) {
        if self.is_intact(protector) {
            isolate::set(isolate::protector(protector), 1u8);
            self.invalidate(Dependency::Protector(protector));
        }
    }
}
