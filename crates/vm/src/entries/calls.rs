//! Calls of what is not a plain function, and lists of arguments.

use cutaway_bytecode::ArgumentsKind;
use cutaway_compiler::Role;
use cutaway_layout::*;

use crate::frames::Frame;
use crate::shape::without_variant;
use crate::{Args, Js, List, Vm};

impl Vm {
    fn not_callable<T>(&mut self, callee: Value, wanted: &str) -> Js<T> {
        let text = self.failing_expression(Role::Callee).unwrap_or_else(|| self.describe_quoted(callee));
        self.type_error(format_args!("{text} is not a {wanted}"))
    }

    fn bound_arguments(&mut self, bound: BoundFunction, args: Args) -> Js<List> {
        let mut all = List::with_capacity(self, u64::from(bound.arguments().length()) + args.len() as u64)?;
        bound.arguments().iter().chain(args.from(0)).try_for_each(|value| all.push(self, value))?;
        Ok(all)
    }

    pub(super) fn call_other(&mut self, callee: Value, args: Args) -> Js<Value> {
        if let Some(bound) = callee.cast::<BoundFunction>() {
            let arguments = self.bound_arguments(bound, args)?;
            return self.call_with_list(bound.target().value(), bound.receiver(), arguments);
        }
        if let Some(proxy) = callee.cast::<Proxy>().filter(|_| callee.is_callable()) {
            let arguments = args.list_from(self, 0);
            return self.call_proxy(proxy, args.this(), arguments);
        }
        let Some(class) = callee.cast::<Closure>().map(Closure::shared) else {
            return self.not_callable(callee, "function");
        };
        self.in_realm(class.realm(), |vm| match class.name() {
            JsString::EMPTY => vm.type_error("Class constructors cannot be invoked without 'new'"),
            name => vm.type_error(format_args!("Class constructor {name} cannot be invoked without 'new'")),
        })
    }

    pub(super) fn construct_other(&mut self, callee: Value, args: Args) -> Js<Object> {
        if !callee.is_constructor() {
            return self.not_callable(callee, "constructor");
        }
        let Some(bound) = callee.cast::<BoundFunction>() else {
            let arguments = args.list_from(self, 0);
            return self.construct_proxy(Proxy::unchecked(callee), arguments, args.new_target());
        };
        let (target, arguments) = (bound.target().value(), self.bound_arguments(bound, args)?);
        let new_target = if args.new_target() == callee { target } else { args.new_target() };
        self.construct_with_list(target, arguments, new_target)
    }

    /// The elements of an array-like object. The result may be the object's own store, so it must be read at once.
    pub(super) fn list_arguments(&mut self, list: Value) -> Js<FixedArray> {
        match self.plain_arguments(list) {
            Some(store) => Ok(store),
            None => Ok(self.list_from_array_like(list)?.into_fixed_array(self)),
        }
    }

    /// The store of an arguments object that has its first length and all its elements. It must be read at once.
    pub fn plain_arguments(&mut self, list: Value) -> Option<FixedArray> {
        let (arguments, realm) = (list.cast::<Arguments>()?, self.realm());
        let store = FixedArray::unchecked(arguments.elements());
        let initial_shapes =
            [RealmSlot::SloppyArgumentsShape, RealmSlot::StrictArgumentsShape].map(|slot| realm.shape_at(slot));
        let is_plain = initial_shapes.contains(&without_variant(list.shape()))
            && list.shape().elements_kind().is_fast()
            && arguments.slot(Arguments::SIZE) == Value::smi(store.count())
            && !store.iter().any(Value::is_hole);
        is_plain.then(|| {
            arguments.refresh();
            store
        })
    }

    pub(super) fn arguments_of_running_function(&mut self, kind: ArgumentsKind) -> Value {
        let (frame, closure) = Frame::of_running_function();
        self.create_arguments_of_kind(kind, closure, (0..frame.argument_count()).map(|index| frame.argument(index)))
    }

    pub(crate) fn create_arguments_of_kind(
        &mut self,
        kind: ArgumentsKind,
        callee: Closure,
        values: impl ExactSizeIterator<Item = Value> + Clone,
    ) -> Value {
        if kind == ArgumentsKind::Rest {
            let rest = values.skip(callee.shared().parameter_count() as usize);
            return self.array_of_kind(ElementsKind::Packed, rest).value();
        }
        let elements = self.fixed_array(values.len() as u32, Value::ZERO);
        (0..).zip(values).for_each(|(index, value)| elements.set(index, value));
        self.create_arguments((kind == ArgumentsKind::Sloppy).then_some(callee), elements).value()
    }
}
