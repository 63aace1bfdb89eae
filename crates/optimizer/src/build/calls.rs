//! Calls, `new`, and inlining.

use std::hash::BuildHasher;

use cutaway_masm::Cond;

use super::*;

/// Sizes of bytecode. A tiny function is inlined wherever it is called, since that is less code than the call.
const TINY: u32 = 40;
const SMALL: u32 = 120;
const MAX_INLINED: u32 = 600;
const INLINING_BUDGET: u32 = 5000;
const MAX_INLINING_DEPTH: usize = 12;
/// A call that runs less than once for this many of the function's most frequent one is rare.
const RARE_RATIO: u32 = 20;

/// A call, as its site gives it.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub callee: NodeId,
    pub receiver: NodeId,
    pub arguments: &'a [NodeId],
    pub is_rare: bool,
    /// Its result is that of the current instruction, which has nothing else to do.
    pub is_result: bool,
}

impl Builder<'_> {
    fn is_rare(&mut self, site: Site) -> bool {
        let Unit { function, ref analysis, ref mut most_calls, .. } = self.unit;
        let count = |site: Site| SiteRef::new(function.feedback(), site.0).strong().word();
        let counts = || analysis.instructions.iter().filter_map(|decoded| decoded.instruction.call_site()).map(count);
        count(site) < *most_calls.get_or_insert_with(|| counts().max().unwrap_or(0)) / RARE_RATIO
    }

    /// The function of a closure, if that is known.
    pub(super) fn known_function(&mut self, callee: NodeId) -> Option<SharedFunction> {
        if let Some(constant) = self.constant_value(callee) {
            return constant.cast::<Closure>().map(Closure::shared);
        }
        let shared = self.virtual_shape(callee).filter(|&shape| Closure::has_shape(shape));
        let shared = shared.and_then(|_| self.virtual_part(callee, Closure::SHARED));
        let shared = shared.or_else(|| self.facts.function_of(&self.graph, self.env.block, callee))?;
        self.constant_value(shared).map(SharedFunction::unchecked)
    }

    /// Checks that the callee is what the site has seen, if it has seen one function.
    pub(super) fn check_callee(&mut self, callee: NodeId, site: Site) -> Option<NodeId> {
        let seen = self.site(site).weak();
        self.require_feedback_unless(self.constant_value(callee).is_some(), seen != feedback::UNINITIALIZED)?;
        if seen.is_smi()
            || !self.may_speculate()
            || self.constant_value(callee).is_some()
            || self.known_function(callee).is_some()
            || self.virtual_shape(callee).is_some()
        {
            return Some(callee);
        }
        if seen.is::<Closure>() {
            return self.check_value(callee, seen);
        }
        let is_closure = self.has_kind(callee, Kind::Function, Kind::ClassConstructor);
        self.check(is_closure)?;
        let shared = self.load(callee, Closure::SHARED, memory::NEVER, Type::INTERNAL);
        let shared = self.check_value(shared, seen)?;
        self.facts.learn_function(self.env.block, callee, shared);
        Some(callee)
    }

    pub(super) fn call_at(
        &mut self,
        site: Site,
        callee: NodeId,
        receiver: NodeId,
        arguments: &[NodeId],
    ) -> Option<NodeId> {
        let call = Call { callee, receiver, arguments, is_rare: self.is_rare(site), is_result: true };
        if let Some((_, methods)) = self.methods.get(&callee).filter(|(object, _)| *object == receiver).cloned() {
            self.require_feedback(self.site(site).weak() != feedback::UNINITIALIZED)?;
            return self.call_one_of(call, &methods);
        }
        let callee = self.check_callee(callee, site)?;
        self.call_value(Call { callee, ..call })
    }

    /// A method that depends on the receiver's shape: each gets a call of its own.
    fn call_one_of(&mut self, call: Call, methods: &[(Shape, NodeId)]) -> Option<NodeId> {
        let Some(&(_, method)) = methods.first() else { return self.call_value(call) };
        let (own, others): (Vec<(Shape, NodeId)>, Vec<_>) = methods.iter().partition(|entry| entry.1 == method);
        let call_method = |builder: &mut Self| {
            // The receiver has kept its shape if no object has left any of these.
            let keeps_shape = |shape: Shape| shape.kind() >= Kind::Object && memory::is_stable(shape);
            if methods.iter().all(|entry| keeps_shape(entry.0)) && builder.graph[call.receiver].op != Op::Virtual {
                builder.set_shapes(call.receiver, own.iter().map(|entry| entry.0).collect(), true);
            }
            builder.call_value(Call { callee: method, ..call })
        };
        if others.is_empty() {
            return call_method(self);
        }
        self.choose(self.compare(call.callee, Cond::Eq, method), call_method, |builder| {
            builder.call_one_of(call, &others)
        })
    }

    pub(super) fn call_constant(&mut self, function: Value, receiver: NodeId, arguments: &[NodeId]) -> Option<NodeId> {
        let callee = self.constant(function);
        self.call_value(Call { callee, receiver, arguments, is_rare: false, is_result: false })
    }

    /// The target, the receiver and the arguments of a bound closure, if they are known.
    fn unbound(&mut self, callee: NodeId) -> Option<([NodeId; 2], Vec<NodeId>)> {
        let is_virtual = self.virtual_shape(callee).is_some_and(BoundFunction::has_shape);
        let is_small = |bound: BoundFunction| bound.target().is::<Closure>() && bound.arguments().length() < 8;
        if !is_virtual && !self.constant_value(callee).and_then(Value::cast).is_some_and(is_small) {
            return None;
        }
        let [target, receiver, list] = [BoundFunction::TARGET, BoundFunction::RECEIVER, BoundFunction::ARGUMENTS]
            .map(|offset| self.load(callee, offset, memory::NEVER, Type::all()));
        let arguments = match self.constant_value(list) {
            Some(list) => FixedArray::unchecked(list).iter().map(|value| self.constant(value)).collect(),
            None => self.virtual_contents(list)?.1[2..].iter().map(|&value| self.resolve(value)).collect(),
        };
        Some(([target, receiver], arguments))
    }

    pub(super) fn call_value(&mut self, call: Call) -> Option<NodeId> {
        let Call { callee, arguments, .. } = call;
        if let Some(([callee, receiver], mut bound)) = self.unbound(callee) {
            bound.extend(arguments);
            return self.call_value(Call { callee, receiver, arguments: &bound, ..call });
        }
        let undefined = self.constant(Value::UNDEFINED);
        let Some(function) = self.callable_function(callee) else { return self.call_plainly(call) };
        if function.realm() == self.realm
            && let Some(outcome) = self.intrinsic(function.intrinsic(), call)
        {
            return outcome;
        }
        if self.should_inline(function, call) {
            return self.inline(function, call, undefined, None);
        }
        self.call_plainly(call)
    }

    /// A call that is not inlined.
    pub(super) fn call_plainly(&mut self, call: Call) -> Option<NodeId> {
        let (undefined, count) = (self.constant(Value::UNDEFINED), self.int_constant(call.arguments.len() as i32));
        let mut pushed: SmallVec<[NodeId; 8]> = SmallVec::from_slice(call.arguments);
        pushed.insert(0, call.receiver);
        let (function, callee) = (self.callable_function(call.callee), self.tagged(call.callee));
        let Some(function) = function else {
            return Some(self.call(
                Target::Stub(Stub::Call),
                &[callee, count],
                &pushed,
                memory::EVERYTHING,
                Type::VALUE,
            ));
        };
        pushed.resize(pushed.len().max(1 + function.parameter_count() as usize), undefined);
        let (writes, result) = intrinsics::effects(function.intrinsic());
        Some(self.call(Target::Function(function), &[callee, count, undefined], &pushed, writes, result))
    }

    /// A function does not know how many parameters it has until it is compiled.
    fn callable_function(&mut self, callee: NodeId) -> Option<SharedFunction> {
        self.known_function(callee).filter(|function| {
            function.closure_shape().kind() == Kind::Function
                && (function.has(FunctionFlags::NATIVE) || function.bytecode().is_some())
        })
    }

    fn should_inline(&mut self, function: SharedFunction, call: Call) -> bool {
        let Some(bytecode) = function.bytecode() else { return false };
        let callers =
            || self.graph.frame_chain(self.unit.caller).map(|frame| frame.function).chain([self.unit.function]);
        let size = bytecode.code().length();
        let limit = match self.inlined_bytes {
            spent if spent > INLINING_BUDGET * 2 => 0,
            _ if self.request.effort != Effort::Full => TINY,
            spent if spent > INLINING_BUDGET || call.is_rare || self.graph[self.env.block].is_cold => TINY,
            _ if callers().any(|caller| caller == function) => SMALL,
            spent if spent > INLINING_BUDGET / 2 && self.loop_depth == 0 => SMALL,
            _ => MAX_INLINED,
        };
        size <= limit
            && function.feedback() != statics::COLD_FEEDBACK
            && function.realm() == self.realm
            && !function.has(FunctionFlags::NEVER_OPTIMIZE | FunctionFlags::HAS_BREAKPOINTS | FunctionFlags::TOP_LEVEL)
            && callers().count() <= MAX_INLINING_DEPTH
            && callers().filter(|&caller| caller == function).count() < 2
            && call.arguments.len().max(function.parameter_count() as usize) <= 32
            && self.isolate.has_stack_for(function)
    }

    fn inline(
        &mut self,
        function: SharedFunction,
        call: Call,
        new_target: NodeId,
        new_object: Option<NodeId>,
    ) -> Option<NodeId> {
        self.inlined.push((function, self.unit.function));
        let caller = self.capture_frame(true);
        let mut saved = vec![DEAD; self.env.values.len()];
        self.graph[caller].registers.iter().for_each(|&(index, value)| saved[index as usize] = value);
        saved[self.env.values.len() - 1] = self.graph[caller].context;
        let path = rustc_hash::FxBuildHasher.hash_one((self.unit.path, self.unit.index, function));
        let unit = Unit {
            path,
            caller: Some(caller),
            receiver: call.receiver,
            arguments: call.arguments.into(),
            new_object,
            is_inside_try: self.is_caught(),
            ..Unit::new(self.isolate, function, call.callee)
        };
        self.inlined_bytes += unit.bytecode.code().length();
        let outer = std::mem::replace(&mut self.unit, unit);

        let parameters = call.arguments.iter().copied().take(function.parameter_count() as usize);
        self.start_unit([call.receiver].into_iter().chain(parameters).collect(), new_target);
        self.walk(0, self.unit.analysis.instructions.len());

        let Unit { mut returns, throws, .. } = std::mem::replace(&mut self.unit, outer);
        for path in throws {
            let exception = path.result;
            self.resume(Some(Env { values: saved.clone(), result: DEAD, ..path }));
            self.go_to_handler(exception);
        }
        if call.is_result && self.leads_to_test(self.unit.index + 1) {
            for path in returns.drain(..) {
                let result = path.result;
                self.resume(Some(Env { values: saved.clone(), result: DEAD, ..path }));
                self.conclude(result);
            }
        }
        let result = self.join(returns)?;
        self.env.values = saved;
        Some(result)
    }

    pub(super) fn return_value(&mut self) -> Option<NodeId> {
        let mut value = self.accumulator();
        if self.unit.caller.is_none() {
            value = self.tagged(value);
            return self.end_path(Op::Return, &[value]);
        }
        if let Some(new_object) = self.unit.new_object.filter(|&object| self.constant_value(object).is_none()) {
            let is_object = self.is(value, Type::OBJECT);
            value = self.choose(is_object, |_| Some(value), |_| Some(new_object))?;
        }
        (self.env.result, self.env.values) = (value, Vec::new());
        let path = self.take_path();
        self.unit.returns.extend(path);
        None
    }

    pub(super) fn construct(
        &mut self,
        site: Site,
        callee: NodeId,
        new_target: NodeId,
        arguments: &[NodeId],
    ) -> Option<NodeId> {
        let checked = self.check_callee(callee, site)?;
        let (new_target, hole) = (if new_target == callee { checked } else { new_target }, self.constant(Value::HOLE));
        let call = Call { callee: checked, receiver: hole, arguments, is_rare: self.is_rare(site), is_result: false };
        let function =
            self.known_function(checked).filter(|function| function.closure_shape().has(ShapeFlags::CONSTRUCTOR));
        if let Some(function) = function.filter(|function| function.realm() == self.realm) {
            if function.intrinsic() == Intrinsic::ArrayConstructor
                && new_target == checked
                && let Some(outcome) = self.intrinsic(function.intrinsic(), call)
            {
                return outcome;
            }
            if self.should_inline(function, call)
                && let Some(outcome) = self.inline_constructor(function, call, new_target)
            {
                return outcome;
            }
        }
        let registers = [self.tagged(checked), self.int_constant(arguments.len() as i32), self.tagged(new_target)];
        let pushed: Vec<NodeId> = [hole].into_iter().chain(arguments.iter().copied()).collect();
        Some(self.call(Target::Stub(Stub::Construct), &registers, &pushed, memory::EVERYTHING, Type::OBJECT))
    }

    fn inline_constructor(&mut self, function: SharedFunction, call: Call, new_target: NodeId) -> Attempt {
        if function.has(FunctionFlags::DERIVED) {
            let Some(result) = self.inline(function, call, new_target, Some(call.receiver)) else { return Some(None) };
            let is_object = self.is(result, Type::OBJECT);
            return Some(self.usually(
                is_object,
                |_| Some(result),
                |builder| builder.throw(Entry::ThrowDerivedResult, &[]),
            ));
        }
        let target = self.constant_value(new_target)?;
        let shape = self.isolate.initial_shape(target)?;
        self.depend(Dependency::FunctionPrototype(Closure::unchecked(target).shared()));
        let receiver = self.create_object(shape, &[]);
        Some(self.inline(function, Call { receiver, ..call }, new_target, Some(receiver)))
    }

    fn is_caught(&self) -> bool {
        self.unit.is_inside_try || self.unit.analysis.handler_of(self.unit.index).is_some()
    }

    fn go_to_handler(&mut self, exception: NodeId) {
        if let Some(handler) = self.unit.analysis.handler_of(self.unit.index) {
            self.set_accumulator(exception);
            return self.wait_at(handler);
        }
        (self.env.result, self.env.values) = (exception, Vec::new());
        let path = self.take_path();
        self.unit.throws.extend(path);
    }

    /// A `throw` whose handler is in this code is a jump.
    pub(super) fn throw_value(&mut self, exception: NodeId, is_first_throw: bool) -> Option<NodeId> {
        let must_unwind = self.request.debuggability == Debuggability::Full;
        if must_unwind || !self.is_caught() || self.unit.function.has(FunctionFlags::BUILTIN) {
            return self.throw(if is_first_throw { Entry::Throw } else { Entry::ReThrow }, &[exception]);
        }
        self.mark_cold();
        if is_first_throw {
            let offset = self.int_constant(self.unit.current().start as i32);
            let place = [self.constant(self.unit.function), self.tagged(offset)];
            self.call_saving(Entry::NoteThrow, &place, Type::empty());
        }
        self.go_to_handler(exception);
        None
    }

    pub(super) fn throw(&mut self, entry: Entry, values: &[NodeId]) -> Option<NodeId> {
        self.mark_cold();
        self.call_with(Target::Rust(entry), values, None, memory::NEVER, Type::empty());
        self.end_path(Op::Unreachable, &[])
    }

    /// The elements of a virtual array or arguments object that nothing has changed the form of.
    pub(super) fn virtual_list(&mut self, list: NodeId) -> Option<Vec<NodeId>> {
        let shape = self.virtual_shape(list)?;
        let is_arguments = [RealmSlot::SloppyArgumentsShape, RealmSlot::StrictArgumentsShape]
            .iter()
            .any(|&slot| self.realm.shape_at(slot) == shape);
        let length_offset =
            if shape.kind() == Kind::Array { Array::LENGTH_VALUE } else { is_arguments.then_some(Arguments::SIZE)? };
        let length = usize::try_from(self.constant_int(self.virtual_part(list, length_offset)?)?).ok()?;
        let contents = if length == 0 {
            Arc::default()
        } else {
            self.virtual_contents(self.virtual_part(list, Array::ELEMENTS)?)?.1
        };
        let values: Vec<NodeId> = contents.iter().skip(2).take(length).map(|&value| self.resolve(value)).collect();
        let is_complete = values.len() == length && shape.elements_kind() != ElementsKind::HoleyDouble;
        (is_complete
            && !values.iter().any(|&value| {
                self.info(value).is(Type::HOLE) || (self.info(value).may_be(Type::HOLE) && !is_arguments)
            }))
        .then_some(values)
    }

    /// `new_target` is `None` for a plain call.
    pub(super) fn call_with_list(
        &mut self,
        callee: NodeId,
        receiver: NodeId,
        list: NodeId,
        new_target: Option<NodeId>,
    ) -> Option<NodeId> {
        // `apply` could be applied to a list that holds itself, without end.
        let has_list =
            |builder: &mut Self, values: &[NodeId]| values.iter().any(|&v| builder.virtual_list(v).is_some());
        let is_inlined = self.known_function(callee).is_some_and(|function| function.bytecode().is_some());
        if let Some(arguments) = self.virtual_list(list).filter(|values| is_inlined || !has_list(self, values)) {
            let call = Call { callee, receiver, arguments: &arguments, is_rare: false, is_result: false };
            let Some(new_target) = new_target else { return self.call_value(call) };
            let function =
                self.known_function(callee).filter(|function| function.closure_shape().has(ShapeFlags::CONSTRUCTOR));
            if let Some(function) = function.filter(|&function| self.should_inline(function, call))
                && let Some(outcome) = self.inline_constructor(function, call, new_target)
            {
                return outcome;
            }
        }
        let new_target = new_target.unwrap_or_else(|| self.constant(Value::UNDEFINED));
        Some(self.call_with(
            Target::Stub(Stub::CallWithList),
            &[callee, list, new_target, receiver],
            None,
            memory::EVERYTHING,
            Type::VALUE,
        ))
    }
}
