//! Registers, constants and small instruction sequences, over the bytecode writer.

use cutaway_bytecode::{Offset, RegOut, Site, Writer};
use rustc_hash::FxHashMap;

use super::*;

#[derive(PartialEq, Eq, Hash)]
enum ConstantKey {
    Name(Name),
    Number(u64),
    Text(&'static str),
    Keys(Box<[Name]>),
}

#[derive(Default)]
pub(super) struct Emitter {
    pub writer: Writer,
    pub registers_in_use: u32,
    pub register_count: u32,
    /// A loop header or a handler starts here, and no other loop may share the instruction.
    pub is_at_entry_point: bool,
    /// A register known to equal the accumulator.
    mirror: Option<Reg>,
    /// Seeded, since the source chooses the numbers.
    constants: foldhash::HashMap<ConstantKey, Const>,
    global_sites: FxHashMap<Name, Site>,
}

/// An argument of a runtime entry.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    Accumulator,
    Register(Reg),
    Constant(Const),
    Name(Name),
    Text(&'static str),
    Boolean(bool),
    Number(u32),
    Undefined,
}

pub(super) fn as_smi(number: f64) -> Option<i32> {
    let integer = number as i32;
    (f64::from(integer).to_bits() == number.to_bits() && (-1 << 30..1 << 30).contains(&integer)).then_some(integer)
}

pub(super) fn string_literal(units: &[u16]) -> Literal {
    if units.iter().all(|unit| *unit < 256) {
        Literal::Latin1(units.iter().map(|unit| *unit as u8).collect())
    } else {
        Literal::Utf16(units.into())
    }
}

/// Makes a jump instruction from its target.
pub(super) type Jump = fn(Offset) -> I;

macro_rules! jumps {
    ($($constant:ident $instruction:ident)*) => {
        $(pub(super) const $constant: Jump = |target| I::$instruction { target };)*
    };
}

jumps! {
    IF_TRUE JumpIfTrue
    IF_FALSE JumpIfFalse
    IF_TRUTHY JumpIfToBooleanTrue
    IF_FALSY JumpIfToBooleanFalse
    IF_NULL JumpIfNull
    IF_NOT_NULL JumpIfNotNull
    IF_UNDEFINED JumpIfUndefined
    IF_NOT_UNDEFINED JumpIfNotUndefined
    IF_NULLISH JumpIfUndefinedOrNull
    IF_NOT_HOLE JumpIfNotHole
    IF_OBJECT JumpIfJSReceiver
}

impl Generator<'_, '_> {
    pub(super) fn emit(&mut self, instruction: I) {
        let code = &mut self.code;
        if instruction.opcode().accumulator().is_written() {
            code.mirror = None;
        }
        match instruction {
            I::Ldar { source } => code.mirror = Some(source),
            I::Star { target } => code.mirror = Some(target.0),
            I::Mov { target, .. } | I::PushContext { saved: target } if code.mirror == Some(target.0) => {
                code.mirror = None;
            }
            _ => {}
        }
        code.is_at_entry_point = false;
        code.writer.emit(instruction);
    }

    /// Gives the instructions that follow a source position.
    pub(super) fn at(&mut self, position: u32) {
        self.code.writer.position(position, false);
    }

    pub(super) fn at_statement(&mut self, position: u32) {
        self.code.writer.position(position, true);
        self.mark_statement(position);
    }

    pub(super) fn is_reachable(&self) -> bool {
        self.code.writer.is_reachable()
    }

    pub(super) fn label(&mut self) -> Label {
        self.code.writer.label()
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.code.mirror = None;
        self.code.writer.bind(label);
    }

    pub(super) fn jump(&mut self, target: Label) {
        self.emit(I::Jump { target: target.into() });
    }

    pub(super) fn jump_if(&mut self, condition: Jump, target: Label) {
        self.emit(condition(target.into()));
    }

    pub(super) fn switch(&mut self, first: i32, targets: Vec<Label>) {
        if !targets.is_empty() {
            self.code.writer.switch(first, targets);
        }
    }

    /// Runs what `generate` emits unless the jump is taken.
    pub(super) fn unless(&mut self, condition: Jump, generate: impl FnOnce(&mut Self)) {
        let end = self.label();
        self.jump_if(condition, end);
        generate(self);
        self.bind(end);
    }

    /// Runs what `generate` emits only if the jump is taken.
    pub(super) fn when(&mut self, condition: Jump, generate: impl FnOnce(&mut Self)) {
        let end = self.label();
        self.unless(condition, |this| this.jump(end));
        generate(self);
        self.bind(end);
    }

    pub(super) fn either(&mut self, condition: Jump, not_taken: impl FnOnce(&mut Self), taken: impl FnOnce(&mut Self)) {
        let end = self.label();
        self.unless(condition, |this| {
            not_taken(this);
            this.jump(end);
        });
        taken(self);
        self.bind(end);
    }

    pub(super) fn site(&mut self) -> Site {
        self.code.writer.sites(1)
    }

    /// A keyed access takes two sites.
    fn keyed_site(&mut self) -> Site {
        self.code.writer.sites(2)
    }

    /// Every load of one global learns the same thing, so they share a site.
    pub(super) fn global_site(&mut self, name: Name) -> Site {
        *self.code.global_sites.entry(name).or_insert_with(|| self.code.writer.sites(1))
    }

    pub(super) fn registers(&mut self, count: usize) -> RegList {
        let list = RegList { first: Reg::local(self.code.registers_in_use), count: count as u32 };
        self.code.registers_in_use += list.count;
        self.code.register_count = self.code.register_count.max(self.code.registers_in_use);
        list
    }

    pub(super) fn register(&mut self) -> Reg {
        self.registers(1).first
    }

    pub(super) fn load(&mut self, source: Reg) {
        if self.code.mirror != Some(source) {
            self.emit(I::Ldar { source });
        }
    }

    pub(super) fn store(&mut self, target: Reg) {
        if self.code.mirror != Some(target) {
            self.emit(I::Star { target: RegOut(target) });
        }
    }

    /// Stores the accumulator in a new register.
    pub(super) fn spill(&mut self) -> Reg {
        let register = self.register();
        self.store(register);
        register
    }

    pub(super) fn copy(&mut self, source: Reg, target: Reg) {
        if source == target {
        } else if self.code.mirror == Some(source) {
            self.store(target);
        } else {
            self.emit(I::Mov { source, target: RegOut(target) });
        }
    }

    /// Emits `load` and stores what it gives.
    pub(super) fn set(&mut self, target: Reg, load: I) {
        self.emit(load);
        self.store(target);
    }

    pub(super) fn increment(&mut self, counter: Reg) {
        self.load(counter);
        let site = self.site();
        self.set(counter, I::Inc { site });
    }

    fn shared_constant(&mut self, key: ConstantKey, make: impl FnOnce(&Names) -> Constant) -> Const {
        *self.code.constants.entry(key).or_insert_with(|| self.code.writer.constant(make(&self.names)))
    }

    pub(super) fn name_constant(&mut self, name: Name) -> Const {
        self.shared_constant(ConstantKey::Name(name), |names| Constant::Literal(string_literal(names.text(name))))
    }

    pub(super) fn text_constant(&mut self, text: &'static str) -> Const {
        self.shared_constant(ConstantKey::Text(text), |_| Constant::Literal(Literal::Latin1(text.as_bytes().into())))
    }

    pub(super) fn names_constant(&mut self, list: &[Name]) -> Const {
        self.shared_constant(ConstantKey::Keys(list.into()), |names| {
            Constant::List(list.iter().map(|name| string_literal(names.text(*name))).collect())
        })
    }

    pub(super) fn literal_constant(&mut self, literal: Literal) -> Const {
        self.code.writer.constant(Constant::Literal(literal))
    }

    pub(super) fn list_constant(&mut self, list: Box<[Literal]>) -> Const {
        self.code.writer.constant(Constant::List(list))
    }

    pub(super) fn load_name(&mut self, name: Name) {
        let constant = self.name_constant(name);
        self.emit(I::LdaConstant { constant });
    }

    pub(super) fn load_boolean(&mut self, value: bool) {
        self.emit(if value { I::LdaTrue } else { I::LdaFalse });
    }

    pub(super) fn load_number(&mut self, number: f64) {
        let instruction = match as_smi(number) {
            Some(0) => I::LdaZero,
            Some(value) => I::LdaSmi { value: Imm(value) },
            None => {
                let literal = |_: &Names| Constant::Literal(Literal::Number(number));
                I::LdaConstant { constant: self.shared_constant(ConstantKey::Number(number.to_bits()), literal) }
            }
        };
        self.emit(instruction);
    }

    /// Whether `name` cannot be an array index, and so may be the operand of a named access.
    pub(super) fn is_plain_name(&self, name: Name) -> bool {
        !self.names.text(name).first().is_some_and(|unit| (u16::from(b'0')..=u16::from(b'9')).contains(unit))
    }

    pub(super) fn get_named(&mut self, object: Reg, name: Name) {
        let (name, site) = (self.name_constant(name), self.site());
        self.emit(I::GetNamedProperty { object, name, site });
    }

    /// The key is in the accumulator.
    pub(super) fn get_keyed(&mut self, object: Reg) {
        let site = self.keyed_site();
        self.emit(I::GetKeyedProperty { object, site });
    }

    pub(super) fn set_named(&mut self, object: Reg, name: Name) {
        let (name, site) = (self.name_constant(name), self.site());
        self.emit(I::SetNamedProperty { object, name, site });
    }

    pub(super) fn set_keyed(&mut self, object: Reg, key: Reg) {
        let site = self.keyed_site();
        self.emit(I::SetKeyedProperty { object, key, site });
    }

    pub(super) fn define_keyed(&mut self, object: Reg, key: Reg) {
        let site = self.keyed_site();
        self.emit(I::DefineKeyedOwnProperty { object, key, site });
    }

    pub(super) fn call_runtime(&mut self, entry: Runtime, arguments: &[Argument]) {
        self.with_temporaries(|this| {
            let arguments = this.argument_list(arguments);
            this.emit(I::CallRuntime { entry, arguments });
        });
    }

    fn argument_list(&mut self, arguments: &[Argument]) -> RegList {
        if let [Argument::Register(first), ..] = *arguments
            && first.local_index().is_some()
        {
            let list = RegList { first, count: arguments.len() as u32 };
            if list.iter().zip(arguments).all(|pair| matches!(pair, (at, Argument::Register(from)) if at == *from)) {
                return list;
            }
        }
        let list = if arguments.is_empty() { RegList::EMPTY } else { self.registers(arguments.len()) };
        if let Some(index) = arguments.iter().position(|argument| matches!(argument, Argument::Accumulator)) {
            self.store(list.get(index as u32));
        }
        for (target, argument) in list.iter().zip(arguments) {
            match *argument {
                Argument::Accumulator => continue,
                Argument::Register(source) => {
                    self.copy(source, target);
                    continue;
                }
                Argument::Constant(constant) => self.emit(I::LdaConstant { constant }),
                Argument::Name(name) => self.load_name(name),
                Argument::Text(text) => {
                    let constant = self.text_constant(text);
                    self.emit(I::LdaConstant { constant });
                }
                Argument::Boolean(value) => self.load_boolean(value),
                Argument::Number(number) => self.load_number(number.into()),
                Argument::Undefined => self.emit(I::LdaUndefined),
            }
            self.store(target);
        }
        list
    }

    /// Throws the error that `entry` makes.
    pub(super) fn throw(&mut self, entry: Runtime, arguments: &[Argument]) {
        self.call_runtime(entry, arguments);
        self.emit(I::Throw);
    }

    pub(super) fn throw_type_error(&mut self, message: &'static str) {
        self.throw(Runtime::NewTypeError, &[Argument::Text(message)]);
    }

    pub(super) fn throw_reference_error(&mut self, message: &'static str) {
        self.throw(Runtime::NewReferenceError, &[Argument::Text(message)]);
    }
}
