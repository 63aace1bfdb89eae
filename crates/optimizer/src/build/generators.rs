//! Generators and async functions. One that is inlined runs up to its first suspension in its caller's code.

use cutaway_bytecode::{Reg, RegList, Runtime};

use super::memory::{NEVER, SLOTS};
use super::*;

impl Builder<'_> {
    /// `None` leaves it to the runtime.
    pub(super) fn create_generator(&mut self, closure: NodeId) -> Option<NodeId> {
        let (function, count, zero) =
            (self.unit.function, self.unit.bytecode.register_slots() as usize, self.int_constant(0));
        let (shape, owner_data) = match (function.has(FunctionFlags::GENERATOR), function.has(FunctionFlags::ASYNC)) {
            _ if count > objects::MAX_VIRTUAL_WORDS => return None,
            (false, _) => {
                let promise = self.create_object(self.realm.shape_at(RealmSlot::PromiseShape), &[]);
                (self.realm.shape_at(RealmSlot::AsyncCallShape), promise)
            }
            (true, false) => {
                let shape = PrototypedClosure::unchecked(self.constant_value(closure)?).initial_shape()?;
                self.depend(Dependency::FunctionPrototype(function));
                (shape, zero)
            }
            (true, true) => return None,
        };
        let unset = vec![self.constant(Value::UNDEFINED); count];
        let (registers, running) =
            (self.create_store(ElementsKind::Packed, &unset, count), self.int_constant(Generator::RUNNING));
        Some(self.create_object(shape, &[closure, zero, registers, running, zero, zero, owner_data]))
    }

    /// For a call that has not suspended, so that nothing can be waiting for its promise.
    pub(super) fn resolve_at_once(&mut self, generator: NodeId, value: NodeId) -> Attempt {
        self.virtual_shape(generator).filter(|&shape| Generator::has_shape(shape))?;
        let promise = self.virtual_part(generator, Generator::OWNER_DATA)?;
        self.virtual_shape(promise)?;
        let fulfill = |builder: &mut Self| {
            let flags = builder.int_constant(PromiseFields::FULFILLED);
            builder.store(promise, PromiseFields::CONTENT, value, SLOTS);
            builder.store(promise, PromiseFields::FLAGS, flags, SLOTS);
            Some(promise)
        };
        let is_object = self.is(value, Type::OBJECT);
        Some(self.choose(
            is_object,
            |builder| builder.call_runtime(Runtime::ResolveAsyncFunction, &[promise, value]),
            fulfill,
        ))
    }

    pub(super) fn suspend(&mut self, generator: Reg, saved: RegList, state: u32) {
        let (generator, state) = (self.get(generator), self.int_constant(state as i32));
        let store = self.load(generator, Generator::REGISTERS, NEVER, Type::INTERNAL);
        for (index, value) in (0..).zip(self.get_all(saved)) {
            self.store(store, FixedArray::offset_of(index), value, SLOTS);
        }
        self.store(generator, Generator::CONTEXT, self.context(), SLOTS);
        self.store(generator, Generator::STATE, state, SLOTS);
    }

    pub(super) fn resume_generator(&mut self, generator: Reg, restored: RegList) -> NodeId {
        let (generator, running) = (self.get(generator), self.int_constant(Generator::RUNNING));
        let store = self.load(generator, Generator::REGISTERS, NEVER, Type::INTERNAL);
        for (index, register) in (0..).zip(restored.iter()) {
            let value = self.load(store, FixedArray::offset_of(index), SLOTS, Type::all());
            self.set(register, value);
        }
        let context = self.load(generator, Generator::CONTEXT, SLOTS, Type::INTERNAL);
        self.set_context(context);
        let state = self.load(generator, Generator::STATE, SLOTS, Type::SMI);
        self.store(generator, Generator::STATE, running, SLOTS);
        state
    }
}
