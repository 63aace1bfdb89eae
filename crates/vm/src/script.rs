//! From source text to functions in the heap, and from bytecode back to places in the text.

use cutaway_bytecode::{Constant, Decoded, Instruction, Literal};
use cutaway_compiler::{self as compiler, ErrorKind, EvalSite, FunctionKind, ModuleRecord, Role, Source};
use cutaway_layout::*;

use crate::debug::Event;
use crate::inside::record::Pause;
use crate::{FunctionData, Js, List, StackFrame, Vm};

/// What to read a script's text as.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    Script,
    /// See `cutaway_compiler::compile_repl_input`.
    Repl,
    Module,
    Eval(&'a EvalSite),
    /// See `cutaway_compiler::compile_dynamic_function`.
    DynamicFunction {
        parameters_end: u32,
    },
}

/// A place in a script. `position` counts code units from zero.
#[derive(Clone, Copy)]
pub struct SourcePlace {
    pub script: Script,
    pub position: u32,
}

pub(crate) fn source_of(units: Units) -> Source {
    match units {
        Units::Latin1(bytes) => Source::Latin1(bytes),
        Units::Utf16(units) => Source::Utf16(units),
    }
}

/// Where each line but the first starts.
pub(crate) fn line_starts(units: Units) -> impl Iterator<Item = u32> {
    let ends_line = move |&index: &usize| match units.at(index) {
        0x0d => index + 1 == units.len() || units.at(index + 1) != 0x0a,
        unit => matches!(unit, 0x0a | 0x2028 | 0x2029),
    };
    let next_candidate = move |from: usize| {
        let found = match units.slice(from..units.len()) {
            Units::Latin1(rest) => bytes::position(rest, |unit| (unit == 0x0a) | (unit == 0x0d)),
            Units::Utf16(rest) => bytes::position(rest, |unit| (unit == 0x0a) | (unit == 0x0d) | (unit | 1 == 0x2029)),
        };
        found.map(|offset| from + offset)
    };
    let candidates = std::iter::successors(next_candidate(0), move |&index| next_candidate(index + 1));
    candidates.filter(ends_line).map(|end| end as u32 + 1)
}

fn validate_regexp(pattern: &[u16], flags: &[u16]) -> Result<(), String> {
    let parsed = cutaway_regexp::Flags::parse(flags.iter().copied()).ok_or("Invalid regular expression flags")?;
    cutaway_regexp::validate(pattern, parsed)
        .map_err(|error| format!("Invalid regular expression: /{}/{parsed}: {error}", Units::Utf16(pattern)))
}

impl Vm {
    pub fn create_script(&mut self, name: JsString, source: JsString) -> Script {
        let script = self.allocate::<Script>();
        script.set_name(name);
        script.set_source(source);
        self.last_script_id = self.last_script_id % Value::MAX_SMI + 1;
        script.set_id(self.last_script_id);
        script
    }

    pub(crate) fn compiler_options(&self, is_builtin: bool) -> compiler::Options<'_> {
        compiler::Options {
            // Vectors that double take more than they hold.
            memory_limit: self.heap.limit() / 2,
            interrupt: Some(self.interrupter.word()),
            validate_regexp: &validate_regexp,
            is_eager: is_builtin || !self.options.lazy,
            is_builtin,
            allows_natives: is_builtin || self.options.allow_natives,
            observer: self.parse_observer().filter(|_| !is_builtin),
            ..compiler::Options::new(self.stack_limit())
        }
    }

    /// Compiles a top level in the current realm. Run it by calling a closure of it. The record is empty but for a module.
    pub fn compile(&mut self, script: Script, goal: Goal) -> Js<(SharedFunction, ModuleRecord)> {
        let _pause = Pause::new();
        let (function, record) = self.generate(script, goal)?;
        Ok((self.instantiate_top_level(script, function)?, record))
    }

    pub(crate) fn instantiate_top_level(&mut self, script: Script, top: compiler::Function) -> Js<SharedFunction> {
        let shared = self.instantiate(script, top, FunctionFlags::empty())?;
        self.tell_debugger(Event::Compiled(script)).map(|()| shared)
    }

    pub(crate) fn generate(&mut self, script: Script, goal: Goal) -> Js<(compiler::Function, ModuleRecord)> {
        let text = self.flatten(script.source());
        let (source, alone) = (source_of(text.units()), |function| (function, ModuleRecord::default()));
        self.announce_parse(script, None);
        let options = self.compiler_options(false);
        let result = match goal {
            Goal::Script => compiler::compile_script(source, &options).map(alone),
            Goal::Repl => compiler::compile_repl_input(source, &options).map(alone),
            Goal::Module => compiler::compile_module(source, &options),
            Goal::Eval(site) => compiler::compile_eval(source, site, &options).map(alone),
            Goal::DynamicFunction { parameters_end } => {
                compiler::compile_dynamic_function(source, parameters_end, &options).map(alone)
            }
        };
        result.or_else(|error| self.compile_error(script, &error))
    }

    /// Compiles and runs a script, and gives its completion value.
    pub fn run_script(&mut self, script: Script) -> Js<Value> {
        let shared = self.compile(script, Goal::Script)?.0;
        let closure = self.create_closure(shared, Value::ZERO);
        self.call(closure.value(), Value::UNDEFINED, &[])
    }

    fn compile_error<T>(&mut self, script: Script, error: &compiler::Error) -> Js<T> {
        self.poll()?;
        if error.kind != ErrorKind::Syntax {
            return self.range_error(error);
        }
        let thrown = self.syntax_error(&error.message);
        self.roots.thrown_at = [script.value(), Value::smi(error.span.start as i32)];
        thrown
    }

    fn instantiate(
        &mut self,
        script: Script,
        function: compiler::Function,
        mut flags: FunctionFlags,
    ) -> Js<SharedFunction> {
        use FunctionKind as K;
        let info = function.info;
        flags.set(FunctionFlags::STRICT, info.is_strict);
        flags.set(FunctionFlags::DERIVED, info.kind == K::DerivedConstructor);
        flags.set(FunctionFlags::GENERATOR, info.is_generator);
        flags.set(FunctionFlags::ASYNC, info.is_async);
        flags.set(FunctionFlags::TOP_LEVEL, matches!(info.kind, K::Script | K::Eval | K::Module));
        let shape = match (info.is_generator, info.is_async) {
            (true, true) => RealmSlot::AsyncGeneratorFunctionShape,
            (true, false) => RealmSlot::GeneratorFunctionShape,
            (false, true) => RealmSlot::AsyncFunctionShape,
            _ if info.kind.is_class_constructor() => RealmSlot::ClassShape,
            _ if info.kind == K::Normal => RealmSlot::FunctionShape,
            _ => RealmSlot::MethodShape,
        };
        let name = self.literal(&info.name)?.cast().unwrap_or(JsString::EMPTY);
        let shared = self.create_shared(name, info.length, flags, shape);
        shared.set_script(Some(script));
        let data = FunctionData { info: Some(info), ..FunctionData::default() };
        shared.set_data(self.heap.attachments.add(shared.value(), data, size_of::<FunctionData>()));
        if let Some(code) = function.code {
            self.check_stack()?;
            self.install_bytecode(shared, script, *code)?;
        }
        Ok(shared)
    }

    /// Code holds these words as immediates, so all but big integers never move.
    fn literal(&mut self, literal: &Literal) -> Js<Value> {
        self.poll()?;
        Ok(match literal {
            &Literal::Number(number) => Value::smi_from_f64(number).unwrap_or_else(|| {
                let boxed: HeapNumber = self.allocate_fixed(Kind::HeapNumber, 0);
                boxed.set_number(number);
                boxed.value()
            }),
            Literal::Latin1(bytes) => self.intern_units(Units::Latin1(bytes)).value(),
            Literal::Utf16(units) => self.intern_units(Units::Utf16(units)).value(),
            Literal::BigInt(digits) => match self.bigint_parse(Units::Latin1(digits.as_bytes()))? {
                Some(big) => big.value(),
                None => return self.syntax_error("Invalid BigInt literal"),
            },
            &Literal::Boolean(value) => value.into(),
            Literal::Undefined => Value::UNDEFINED,
            Literal::Null => Value::NULL,
            Literal::Hole => Value::HOLE,
        })
    }

    fn install_bytecode(&mut self, shared: SharedFunction, script: Script, code: compiler::Code) -> Js<()> {
        self.print_bytecode(shared, script, &code);
        // The script lives as long as any of its functions.
        if code.lasting_bytes > size_of::<FunctionData>() * 2 {
            self.heap.attachments.add(script.value(), (), code.lasting_bytes);
        }
        let (bytecode, inherited) = (code.bytecode, shared.flags() & FunctionFlags::BUILTIN);
        let mut functions = List::with_capacity(self, code.functions.len() as u64)?;
        for function in code.functions {
            let inner = self.instantiate(script, function, inherited)?;
            functions.push(self, inner)?;
        }
        let array: BytecodeArray = self.allocate_fixed(Kind::BytecodeArray, bytecode.constants.len() as u32);
        for (index, constant) in (0..).zip(&bytecode.constants) {
            let value = match constant {
                Constant::Literal(literal) => self.literal(literal)?,
                Constant::List(items) => {
                    let list: FixedArray = self.allocate_fixed(Kind::FixedArray, items.len() as u32);
                    for (index, item) in (0..).zip(items) {
                        list.set(index, self.literal(item)?);
                    }
                    list.value()
                }
                Constant::Function(index) => functions.get(*index),
                Constant::Jump(offset) => Value::smi(offset.0),
            };
            array.set(index, value);
        }
        let bytes: ByteArray = self.allocate_fixed(Kind::ByteArray, bytecode.code.len() as u32);
        bytes.copy_from_slice(&bytecode.code);
        array.set_code(bytes);
        array.set_executed(bytes);
        array.set_frame_size(frame::size(bytecode.register_count));
        array.set_new_target_offset(bytecode.new_target.map_or(0, |reg| reg.frame_offset() as u32));
        shared.set_parameter_count(bytecode.parameter_count);
        shared.set_bytecode(Some(array));
        let data = self.function_data_mut(shared);
        (data.handlers, data.positions, data.eval_sites) = (bytecode.handlers, bytecode.positions, code.eval_sites);
        data.has_loop = bytecode.has_loop;
        (data.register_count, data.site_count) = (bytecode.register_count, bytecode.site_count);
        Ok(())
    }

    /// Gives a function its bytecode, if it has none yet.
    pub fn ensure_bytecode(&mut self, shared: SharedFunction) -> Js<()> {
        if shared.bytecode().is_some() {
            return Ok(());
        }
        let _pause = Pause::new();
        self.in_realm(shared.realm(), |vm| match shared.script().filter(|_| !shared.has(FunctionFlags::BUILTIN)) {
            Some(script) => {
                vm.generate_function(shared, script).and_then(|code| vm.install_bytecode(shared, script, code))
            }
            None => vm.compile_builtin(shared),
        })
    }

    pub(crate) fn generate_function(&mut self, shared: SharedFunction, script: Script) -> Js<compiler::Code> {
        let info = self.function_data(shared).info.as_ref().expect("a script's function has been parsed");
        let (description, text) = (info.description.clone(), self.flatten(script.source()));
        self.announce_parse(script, Some(shared));
        let code = compiler::compile_function(source_of(text.units()), &description, &self.compiler_options(false));
        code.or_else(|error| self.compile_error(script, &error))
    }

    fn compile_builtin(&mut self, shared: SharedFunction) -> Js<()> {
        let text = format!("'use strict';({}\n)", self.function_data(shared).builtin_source.unwrap_or_default());
        let source = self.string(&text);
        let (script, flat) = (self.create_script(JsString::EMPTY, source), self.flatten(source));
        let top_level = compiler::compile_script(source_of(flat.units()), &self.compiler_options(true));
        let top_level = top_level.or_else(|error| self.compile_error(script, &error))?;
        let function = top_level.code.and_then(|code| code.functions.into_iter().next());
        let Some(compiler::Function { info, code: Some(code) }) = function else {
            return self.syntax_error("A built-in function's source must be a function expression");
        };
        self.function_data_mut(shared).info = Some(info);
        self.install_bytecode(shared, script, *code)
    }

    /// The place of the instruction at `offset`. `None` for a built-in function.
    pub fn source_place(&self, shared: SharedFunction, offset: u32) -> Option<SourcePlace> {
        let (script, data) = (shared.script()?, self.function_data(shared));
        let position = data.positions.position_at(offset).or(data.info.as_ref().map(|info| info.position))?;
        (!shared.has(FunctionFlags::BUILTIN)).then_some(SourcePlace { script, position })
    }

    /// Where the exception that was last thrown came from.
    pub fn thrown_place(&self) -> Option<SourcePlace> {
        let [origin, offset] = self.roots.thrown_at;
        let offset = offset.as_smi()? as u32;
        match origin.cast::<Script>() {
            Some(script) => Some(SourcePlace { script, position: offset }),
            None => self.source_place(origin.cast()?, offset),
        }
    }

    /// The line and the column, both counted from zero.
    pub fn line_and_column(&mut self, place: SourcePlace) -> (u32, u32) {
        let starts = place.script.line_starts().unwrap_or_else(|| self.find_line_starts(place.script));
        let start_of = |line: u32| starts.get(line).word() / 2;
        let (mut line, mut end) = (0, starts.length());
        while end - line > 1 {
            let middle = line.midpoint(end);
            (line, end) = if start_of(middle) <= place.position { (middle, end) } else { (line, middle) };
        }
        (line, place.position - start_of(line))
    }

    fn find_line_starts(&mut self, script: Script) -> FixedArray {
        let text = self.flatten(script.source());
        // This cannot throw, so lines that the heap has no room for count as one.
        let most = (FixedArray::MAX_LENGTH as usize - 1).min(self.heap.limit() / 16);
        let later: Vec<u32> = self.until_interrupted(line_starts(text.units())).take(most).collect();
        let starts = self.fixed_array(later.len() as u32 + 1, Value::ZERO);
        (1..).zip(later).for_each(|(line, start)| starts.set(line, Value::smi(start as i32)));
        script.set_line_starts(Some(starts).filter(|_| !self.is_interrupted()));
        starts
    }

    /// The source text of what the running instruction calls or iterates over, for a message. `None` in built-in code.
    pub fn failing_expression(&mut self, role: Role) -> Option<String> {
        let frame = self.innermost_activation().filter(|frame| !frame.function.has(FunctionFlags::BUILTIN))?;
        if role == Role::Callee && is_super_call(frame) == Some(true) {
            return Some(self.describe_super_constructor(frame.closure));
        }
        let place = self.source_place(frame.function, frame.offset)?;
        let description = self.function_data(frame.function).info.as_ref()?.description.clone();
        let (text, options) = (self.flatten(place.script.source()), self.compiler_options(false));
        compiler::render_expression(source_of(text.units()), &description, place.position, role, &options)
    }

    /// An arrow function or an `eval` that calls `super` does not tell which class it is in.
    fn describe_super_constructor(&mut self, caller: Value) -> String {
        let Some(class) = caller.cast::<Closure>().filter(|class| class.shared().has(FunctionFlags::DERIVED)) else {
            return "Super constructor".to_owned();
        };
        let name_or = |name: JsString, default: &str| {
            if name.length() > 0 { name.to_string() } else { default.to_owned() }
        };
        let parent = class.direct_prototype().map(|parent| match parent.value().cast::<Closure>() {
            Some(function) => name_or(function.shared().name(), "null"),
            None => self.describe(parent.value()),
        });
        let name = name_or(class.shared().name(), "anonymous class");
        format!("Super constructor {} of {name}", parent.as_deref().unwrap_or("null"))
    }
}

/// Whether the running instruction constructs what `GetSuperBase` gave. A default constructor has no text to ask.
fn is_super_call(frame: StackFrame) -> Option<bool> {
    let code = frame.function.bytecode()?.code();
    let so_far = Decoded::all(code.bytes()).take_while(|decoded| decoded.start <= frame.offset);
    let so_far: Vec<_> = so_far.map(|decoded| decoded.instruction).collect();
    let (Instruction::Construct { callee, .. } | Instruction::ConstructWithArray { callee, .. }) = *so_far.last()?
    else {
        return None;
    };
    let writes_callee = |instruction: &Instruction| {
        let mut writes = false;
        instruction.for_each_register(|register, is_written| writes |= is_written && register == callee);
        writes
    };
    let before_store = so_far.iter().rposition(writes_callee)?.checked_sub(1)?;
    Some(matches!(so_far[before_store], Instruction::GetSuperBase))
}
