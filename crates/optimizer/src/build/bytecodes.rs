//! What each bytecode becomes.

use cutaway_bytecode::{Accumulator, Const, Offset, Reg, RegList, Runtime};
use cutaway_masm::{self as masm, Cond};

use tap::Pipe;

use super::facts::Answer;
use super::memory::{EVERYTHING, NEVER, SLOTS};
use super::*;

/// A longer array literal is copied by the runtime.
const MAX_INLINE_LITERAL: u32 = 24;

impl Builder<'_> {
    fn pool(&self, constant: Const) -> Value {
        self.unit.bytecode.get(constant.0)
    }

    fn pool_node(&mut self, constant: Const) -> NodeId {
        self.constant(self.pool(constant))
    }

    pub(super) fn get_all(&mut self, list: RegList) -> Vec<NodeId> {
        list.iter().map(|register| self.get(register)).collect()
    }

    pub(super) fn visit(&mut self, instruction: Instruction) -> Option<()> {
        use Instruction as I;
        let acc = self.accumulator();
        match instruction {
            I::Wide | I::ExtraWide => {}
            I::Star { target } => self.set(target.0, acc),
            I::Mov { source, target } => self.get(source).pipe(|value| self.set(target.0, value)),
            I::PushContext { saved } => {
                self.set(saved.0, self.context());
                self.set_context(acc);
            }
            I::PopContext { saved } => self.get(saved).pipe(|context| self.set_context(context)),
            I::StaContextSlot { context, slot, depth } => {
                self.context_at(context, depth.0).pipe(|context| self.store_context_slot(context, slot.0, acc))
            }
            I::StaCurrentContextSlot { slot } => self.store_context_slot(self.context(), slot.0, acc),
            I::SuspendGenerator { generator, saved, state } => self.suspend(generator, saved, state.0),
            _ => self.visit_with_result(instruction)?,
        }
        Some(())
    }

    fn visit_with_result(&mut self, instruction: Instruction) -> Option<()> {
        let value = self.evaluate(instruction)?;
        match instruction.opcode().accumulator() {
            Accumulator::Out | Accumulator::InOut => self.set_accumulator(value),
            Accumulator::Clobbered => self.set_accumulator(DEAD),
            _ => {}
        }
        Some(())
    }

    /// Gives the new accumulator, if the instruction writes it.
    fn evaluate(&mut self, instruction: Instruction) -> Option<NodeId> {
        use Instruction as I;
        let acc = self.accumulator();
        Some(match instruction {
            I::Debugger => self.call_with(Target::Rust(Entry::DebuggerStatement), &[], None, EVERYTHING, Type::VALUE),
            I::Ldar { source } => self.get(source),
            I::LdaZero => self.int_constant(0),
            I::LdaSmi { value } => self.int_constant(value.0),
            I::LdaUndefined => self.constant(Value::UNDEFINED),
            I::LdaNull => self.constant(Value::NULL),
            I::LdaTheHole => self.constant(Value::HOLE),
            I::LdaTrue => self.constant(true),
            I::LdaFalse => self.constant(false),
            I::LdaConstant { constant } => self.pool_node(constant),

            I::CreateContext { slots, holes } => self.create_context(slots.0, holes.0),
            I::LdaContextSlot { context, slot, depth } | I::LdaImmutableContextSlot { context, slot, depth } => {
                let context = self.context_at(context, depth.0);
                self.load_context_slot(context, slot.0, matches!(instruction, I::LdaImmutableContextSlot { .. }))
            }
            I::LdaCurrentContextSlot { slot } => self.load_context_slot(self.context(), slot.0, false),
            I::LdaImmutableCurrentContextSlot { slot } => self.load_context_slot(self.context(), slot.0, true),
            I::LdaCellValue => match self.constant_value(acc) {
                Some(cell) => self.load_cell(Cell::unchecked(cell)),
                None => self.load(acc, Cell::CONTENT, EVERYTHING, Type::all()),
            },
            I::StaCellValue { cell } => {
                let cell = self.get(cell);
                self.store_cell(cell, acc)?
            }
            I::LdaGlobal { name, site } | I::LdaGlobalInsideTypeof { name, site } => {
                let name = self.pool_node(name);
                self.load_global(name, site, matches!(instruction, I::LdaGlobalInsideTypeof { .. }))?
            }
            I::StaGlobal { name, site } => {
                let name = self.pool_node(name);
                self.store_global(name, acc, site)?
            }

            I::GetNamedProperty { object, name, site } => {
                let object = self.get(object);
                self.load_named(object, object, Name::unchecked(self.pool(name)), site, false)?
            }
            I::GetNamedPropertyFromSuper { receiver, name, site } => {
                let receiver = self.get(receiver);
                self.load_named(acc, receiver, Name::unchecked(self.pool(name)), site, false)?
            }
            I::GetKeyedProperty { object, site } => {
                let object = self.get(object);
                self.load_keyed(object, acc, site)?
            }
            I::SetNamedProperty { object, name, site } | I::DefineNamedOwnProperty { object, name, site } => {
                let (object, stub) = (
                    self.get(object),
                    if matches!(instruction, I::SetNamedProperty { .. }) { Stub::StoreIc } else { Stub::DefineIc },
                );
                self.store_named(stub, object, Name::unchecked(self.pool(name)), acc, site)?
            }
            I::SetKeyedProperty { object, key, site } | I::DefineKeyedOwnProperty { object, key, site } => {
                let stub = if matches!(instruction, I::SetKeyedProperty { .. }) {
                    Stub::KeyedStoreIc
                } else {
                    Stub::KeyedDefineIc
                };
                let (object, key) = (self.get(object), self.get(key));
                self.store_keyed(stub, object, key, acc, site)?
            }
            I::GetSuperBase => self.prototype_of(acc),

            I::ToString => self.string_of(acc)?,
            I::ToName if self.may_guess() => self.check_type(acc, !Type::OBJECT).map(|()| acc)?,
            I::ToName => {
                let (target, result) = (Target::Rust(Entry::ToName), Type::NAME | Type::STRING);
                let convert = |builder: &mut Self| Some(builder.call_with(target, &[acc], None, EVERYTHING, result));
                (!self.is(acc, Type::OBJECT)).pipe(|answer| self.usually(answer, |_| Some(acc), convert))?
            }
            I::LogicalNot => (!self.is_true(acc)).pipe(|answer| self.boolean(answer)),
            I::ToBooleanLogicalNot => (!self.is_truthy(acc)).pipe(|answer| self.boolean(answer)),
            I::TypeOf => self.type_of(acc),
            I::ConvertReceiver => self.convert_receiver()?,
            I::TestReferenceEqual { left } => {
                self.get(left).pipe(|left| self.same_word(left, acc)).pipe(|answer| self.boolean(answer))
            }
            I::TestInstanceOf { object, site } => {
                self.get(object).pipe(|object| self.instance_of(object, acc, site))?
            }
            I::TestIn { key, site } => self.get(key).pipe(|key| self.has_property(key, acc, site))?,
            I::TestUndetectable => self.is(acc, Type::NULLISH).pipe(|answer| self.boolean(answer)),
            I::TestNull => self.is(acc, Type::NULL).pipe(|answer| self.boolean(answer)),
            I::TestUndefined => self.is(acc, Type::UNDEFINED).pipe(|answer| self.boolean(answer)),
            I::TestTypeOf { name } => self.is(acc, Type::named(name)).pipe(|answer| self.boolean(answer)),
            I::TestArrayIterable { site } => {
                let answer = self.is_array_iterable(acc);
                self.as_before(answer, site).map(|answer| self.boolean(answer))?
            }

            I::CallProperty { callee, arguments, site } => self.call_registers(site, callee, true, arguments.iter())?,
            I::CallProperty0 { callee, receiver, site } => self.call_registers(site, callee, true, [receiver])?,
            I::CallProperty1 { callee, receiver, first, site } => {
                self.call_registers(site, callee, true, [receiver, first])?
            }
            I::CallProperty2 { callee, receiver, first, second, site } => {
                self.call_registers(site, callee, true, [receiver, first, second])?
            }
            I::CallUndefinedReceiver { callee, arguments, site } => {
                self.call_registers(site, callee, false, arguments.iter())?
            }
            I::CallUndefinedReceiver0 { callee, site } => self.call_registers(site, callee, false, [])?,
            I::CallUndefinedReceiver1 { callee, first, site } => self.call_registers(site, callee, false, [first])?,
            I::CallUndefinedReceiver2 { callee, first, second, site } => {
                self.call_registers(site, callee, false, [first, second])?
            }
            I::CallWithArray { callee, receiver, .. } => {
                let (callee, receiver) = (self.get(callee), self.get(receiver));
                self.call_with_list(callee, receiver, acc, None)?
            }
            I::Construct { callee, arguments, site } => {
                let (callee, arguments) = (self.get(callee), self.get_all(arguments));
                self.construct(site, callee, acc, &arguments)?
            }
            I::ConstructWithArray { callee, array, .. } => {
                let (callee, array, hole) = (self.get(callee), self.get(array), self.constant(Value::HOLE));
                self.call_with_list(callee, hole, array, Some(acc))?
            }
            I::NoteCallee { callee, site } => {
                let function = self.get(callee);
                self.check_callee(function, site).map(|checked| self.set(callee, checked))?;
                DEAD
            }
            I::NoteArray { .. } => acc,
            I::CallRuntime { entry, arguments } => {
                self.get_all(arguments).pipe(|arguments| self.call_runtime(entry, &arguments))?
            }

            I::CreateClosure { function } => self.create_closure(SharedFunction::unchecked(self.pool(function))),
            I::CreateArguments { kind } => self.create_arguments(kind),
            I::CreateArray { elements, site } => {
                self.get_all(elements).pipe(|values| self.array_literal(&values, site))?
            }
            I::CreateArrayLiteral { literals, site } => match FixedArray::unchecked(self.pool(literals)) {
                list if list.length() <= MAX_INLINE_LITERAL => {
                    let values: Vec<NodeId> = list.iter().map(|value| self.constant(value)).collect();
                    self.array_literal(&values, site)?
                }
                _ => self.pool_node(literals).pipe(|list| {
                    self.call_with(
                        Target::Rust(Entry::CreateArrayLiteral),
                        &[list, list],
                        Some(site),
                        NEVER,
                        Type::OTHER_OBJECT,
                    )
                }),
            },
            I::CreateObject { keys, values, site } => self
                .get_all(values)
                .pipe(|values| self.object_literal(FixedArray::unchecked(self.pool(keys)), &values, site))?,
            I::CreateRegExpLiteral { pattern, flags, site } => {
                let texts = [self.pool_node(pattern), self.pool_node(flags)];
                self.regexp_literal(texts, site)
            }
            I::ForInEnumerate => {
                self.call_with(Target::Stub(Stub::ForInEnumerate), &[acc], None, EVERYTHING, Type::INTERNAL)
            }
            I::ForInNext { object, keys, index, site } => {
                let values = [object, keys, index].map(|register| self.get(register));
                self.next_key(values, site)?
            }

            I::ResumeGenerator { generator, restored } => self.resume_generator(generator, restored.0),
            I::LdaGeneratorInput { generator } => {
                self.get(generator).pipe(|generator| self.load(generator, Generator::INPUT, SLOTS, Type::VALUE))
            }
            I::LdaGeneratorMode { generator } => {
                self.get(generator).pipe(|generator| self.load(generator, Generator::MODE, SLOTS, Type::SMI))
            }

            I::Jump { target } => self.branch(Answer::Known(true), target)?,
            I::JumpLoop { .. } => {
                if self.graph.has_polls {
                    self.effect(Op::Poll, &[]).pipe(|poll| self.repeat_on_failure(poll));
                }
                self.unit.back_edge = self.take_path();
                return None;
            }
            I::JumpIfTrue { target } => self.is_true(acc).pipe(|answer| self.branch(answer, target))?,
            I::JumpIfFalse { target } => self.is_true(acc).pipe(|answer| self.branch(!answer, target))?,
            I::JumpIfToBooleanTrue { target } => self.is_truthy(acc).pipe(|answer| self.branch(answer, target))?,
            I::JumpIfToBooleanFalse { target } => self.is_truthy(acc).pipe(|answer| self.branch(!answer, target))?,
            I::JumpIfNull { target } => self.branch_on_type(Type::NULL, true, target)?,
            I::JumpIfNotNull { target } => self.branch_on_type(Type::NULL, false, target)?,
            I::JumpIfUndefined { target } => self.branch_on_type(Type::UNDEFINED, true, target)?,
            I::JumpIfNotUndefined { target } => self.branch_on_type(Type::UNDEFINED, false, target)?,
            I::JumpIfUndefinedOrNull { target } => self.branch_on_type(Type::NULLISH, true, target)?,
            I::JumpIfNotHole { target } => self.branch_on_type(Type::HOLE, false, target)?,
            I::JumpIfJSReceiver { target } => self.branch_on_type(Type::OBJECT, true, target)?,
            I::SwitchOnSmi { table, count, first } => self.switch(acc, table, count.0, first.0)?,

            I::ThrowReferenceErrorIfHole { name } => {
                let (is_hole, name) = (self.is(acc, Type::HOLE), self.pool_node(name));
                self.usually(!is_hole, |_| Some(acc), |builder| builder.throw(Entry::ThrowUninitialized, &[name]))?
            }
            I::Throw | I::ReThrow => self.throw_value(acc, instruction == I::Throw)?,
            I::Return => self.return_value()?,
            operator => self.operator(operator, acc)?,
        })
    }

    fn operator(&mut self, instruction: Instruction, acc: NodeId) -> Option<NodeId> {
        use cutaway_codegen::Operands;
        let (stub, operands, site) = cutaway_codegen::operator_of(instruction);
        let (a, b) = match operands {
            Operands::RegisterAndAccumulator(left) => (self.get(left), acc),
            Operands::AccumulatorAndSmi(right) => (acc, self.int_constant(right.0)),
            Operands::Accumulator(implied) => (acc, self.int_constant(implied)),
        };
        let cond = match stub {
            Stub::Equal | Stub::StrictEqual => Cond::Eq,
            Stub::LessThan => Cond::Lt,
            Stub::GreaterThan => Cond::Gt,
            Stub::LessThanOrEqual => Cond::Le,
            Stub::GreaterThanOrEqual => Cond::Ge,
            _ => return self.arithmetic(stub, a, b, site),
        };
        self.comparison(stub, cond, a, b, site)
    }

    fn context_at(&mut self, register: Reg, depth: u32) -> NodeId {
        let context = self.get(register);
        self.context_above(context, depth)
    }

    fn call_registers(
        &mut self,
        site: Site,
        callee: Reg,
        has_receiver: bool,
        registers: impl IntoIterator<Item = Reg>,
    ) -> Option<NodeId> {
        let mut values: SmallVec<[NodeId; 8]> = SmallVec::new();
        values.extend((!has_receiver).then(|| self.constant(Value::UNDEFINED)));
        values.extend(registers.into_iter().map(|register| self.get(register)));
        let callee = self.get(callee);
        self.call_at(site, callee, values[0], &values[1..])
    }

    pub(super) fn call_runtime(&mut self, entry: Runtime, arguments: &[NodeId]) -> Option<NodeId> {
        match self.inline_runtime(entry, arguments) {
            Some(outcome) => outcome,
            None => {
                let next = self.unit.analysis.instructions[self.unit.index + 1].instruction;
                if next == Instruction::Throw {
                    self.mark_cold();
                }
                let registers = [self.int_constant(entry as i32), self.int_constant(arguments.len() as i32)];
                let pushed: Vec<NodeId> =
                    [self.constant(Value::UNDEFINED)].into_iter().chain(arguments.iter().copied()).collect();
                Some(self.call(Target::Runtime, &registers, &pushed, EVERYTHING, Type::all()))
            }
        }
    }

    pub(super) fn prototype_of(&mut self, object: NodeId) -> NodeId {
        if let Some([shape]) = self.known_shapes(object).as_deref() {
            if shape.has(ShapeFlags::PROTOTYPE) {
                self.depend(Dependency::Stable(*shape));
            }
            return self.constant(shape.prototype());
        }
        let object = self.tagged(object);
        let shape = self.add(Op::Load(Rep::Tagged, HeapObject::SHAPE), &[object], Type::INTERNAL);
        self.load(shape, Shape::PROTOTYPE, NEVER, Type::OBJECT | Type::NULL)
    }

    fn convert_receiver(&mut self) -> Option<NodeId> {
        let (receiver, global) = (self.get(Reg::THIS), self.constant(self.realm.global()));
        let is_object = self.is(receiver, Type::OBJECT);
        let converted = match is_object {
            Answer::Ask(_) if self.may_guess() => self.check(is_object).map(|()| receiver),
            _ => self.choose(
                is_object,
                |_| Some(receiver),
                |builder| {
                    let is_missing = builder.is(receiver, Type::NULLISH);
                    builder.usually(
                        is_missing,
                        |_| Some(global),
                        |builder| {
                            let receiver = builder.tagged(receiver);
                            Some(builder.call_saving(Entry::ConvertReceiver, &[receiver], Type::OTHER_OBJECT))
                        },
                    )
                },
            ),
        }?;
        self.set(Reg::THIS, converted);
        Some(converted)
    }

    fn branch(&mut self, answer: Answer, target: Offset) -> Option<NodeId> {
        let [mut taken, mut passed] = self.split(answer);
        // On each way a boolean is a constant, which a later test of a merged value can use.
        let is_true_when_taken = match self.unit.current().instruction {
            Instruction::JumpIfTrue { .. } => Some(true),
            Instruction::JumpIfFalse { .. } => Some(false),
            _ => None,
        };
        for (path, is_taken) in [(&mut taken, true), (&mut passed, false)] {
            if let Some((path, truth)) = path.as_mut().zip(is_true_when_taken) {
                let index = path.values.len() - 2;
                path.values[index] = self.constant(truth == is_taken);
            }
        }
        self.jump_to(taken, self.unit.current().target(target));
        self.resume(passed).map(|()| DEAD)
    }

    fn branch_on_type(&mut self, kind: Type, jumps_if: bool, target: Offset) -> Option<NodeId> {
        let answer = self.is(self.accumulator(), kind);
        self.branch(if jumps_if { answer } else { !answer }, target)
    }

    fn switch(&mut self, value: NodeId, table: Const, count: u32, first: i32) -> Option<NodeId> {
        let (current, pool) = (self.unit.current(), self.unit.bytecode);
        let target = |case: u32| current.target(Offset(pool.get(table.0 + case).untagged()));
        let (integer, first) = (self.switch_operand(value, first)?, self.int_constant(first));
        let index = self.wrapping(masm::Op::Sub, integer, first);
        if let Some(case) = self.constant_int(index) {
            let path = if (case as u32) < count { self.take_path() } else { return Some(DEAD) };
            self.jump_to(path, target(case as u32));
            return None;
        }
        self.effect(Op::Switch, &[index]);
        let before = self.take_path()?;
        for case in 0..count {
            let block = self.graph.add_block(&[before.block]);
            self.jump_to(Some(Env { block, ..before.clone() }), target(case));
        }
        let block = self.graph.add_block(&[before.block]);
        self.resume(Some(Env { block, ..before })).map(|()| DEAD)
    }

    /// The integer that a value equals, or else one that is no case.
    fn switch_operand(&mut self, value: NodeId, first: i32) -> Option<NodeId> {
        if self.known_int(value).is_some() || (self.may_guess() && self.info(value).may_be(Type::NUMBER)) {
            return self.int(value);
        }
        let (is_number, no_case) = (self.is(value, Type::NUMBER), self.int_constant(first - 1));
        let on_number = |builder: &mut Self| {
            let number = builder.known_float(value);
            let integer = builder.truncate_float(number);
            let back = builder.known_float(integer);
            builder.choose(
                builder.ask(Condition::Float(masm::FloatCond::Eq), &[number, back]),
                |_| Some(integer),
                |_| Some(no_case),
            )
        };
        self.choose(is_number, on_number, |_| Some(no_case))
    }
}
