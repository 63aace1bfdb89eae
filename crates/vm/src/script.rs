//! From source text to functions in the heap.

use cutaway_bytecode::{Constant, Literal};
use cutaway_compiler::{self as compiler, ErrorKind, EvalSite, FunctionKind, ModuleRecord, Source};
use cutaway_layout::*;

use crate::debug::Event;
use crate::inside::record::Pause;
use crate::{FunctionData, Js, List, Vm};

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

pub(crate) fn source_of(units: Units) -> Source {
    match units {
        Units::Latin1(bytes) => Source::Latin1(bytes),
        Units::Utf16(units) => Source::Utf16(units),
    }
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

    /// Compiles a top level in the current realm. Run it by calling a closure of it. The record is empty but for a
    /// module.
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
}
