//! Classes and private names.
//!
//! A private field is a property whose key is a private name. Private methods and accessors stay in the class's
//! context, and an object that has them holds the class's brand, which is a private name too.

use cutaway_syntax::ast::{Class, ClassMember, Key, Method};

use super::emit::string_literal;
use super::literals::PropertyKey;
use super::*;

/// The brand that guards a private method or accessor.
fn brand_of(member: &Variable) -> Option<Name> {
    match member.kind {
        VariableKind::PrivateMethod { is_static } | VariableKind::PrivateAccessor { is_static, .. } => {
            Some(Name::brand(is_static))
        }
        _ => None,
    }
}

fn setter_of(accessor: Variable) -> Variable {
    let mut setter = accessor;
    if let Location::Context(slot) = &mut setter.location {
        *slot += 1;
    }
    setter
}

impl<'a> Generator<'a, '_> {
    pub(super) fn class(&mut self, class: &'a Class<'a>, naming: Naming<'a>) {
        let was_strict = std::mem::replace(&mut self.function.is_strict, true);
        self.in_scope(class.scope, |this| {
            let parts = this.registers(3);
            let [constructor, prototype, heritage] = [0, 1, 2].map(|index| parts.get(index));
            match class.heritage {
                Some(expression) => this.value(expression),
                None => this.emit(I::LdaTheHole),
            }
            this.store(heritage);
            this.at(class.heritage.map_or(class.span.start, |expression| expression.position));
            this.call_runtime(Runtime::CreateClassPrototype, &[Argument::Register(heritage)]);
            this.store(prototype);
            this.in_scope(class.body_scope, |this| {
                this.create_private_names(class);
                let naming =
                    if class.name == Name::EMPTY { naming } else { Naming::Key(PropertyKey::Name(class.name)) };
                this.class_function(class, class.constructor, naming, prototype);
                this.store(constructor);
                this.emit(I::CallRuntime { entry: Runtime::InitializeClass, arguments: parts });
                for member in class.members {
                    this.with_temporaries(|this| this.define_member(member, [prototype, constructor]));
                }
                this.finish_class(class, constructor, prototype);
            });
            this.load(constructor);
        });
        self.function.is_strict = was_strict;
    }

    fn create_private_names(&mut self, class: &Class) {
        for variable in self.variables_of(class.body_scope) {
            let description = match variable.name {
                Name::BRAND | Name::STATIC_BRAND if class.name == Name::EMPTY => Name::ANONYMOUS,
                Name::BRAND | Name::STATIC_BRAND => class.name,
                name if variable.kind == VariableKind::PrivateField => name,
                _ => continue,
            };
            self.call_runtime(Runtime::CreatePrivateName, &[Argument::Name(description)]);
            self.store_variable(&variable);
        }
    }

    /// Makes the constructor or an initializer.
    fn class_function(&mut self, class: &'a Class<'a>, method: Method<'a>, naming: Naming<'a>, home: Reg) {
        self.in_home_scope(method, Some(home), |this| {
            let definition = this.definition(method.function, naming).of_class(class);
            this.create_closure(definition, naming);
        });
    }

    /// `homes` are the objects for instance members and for static ones.
    fn define_member(&mut self, member: &ClassMember<'a>, homes: [Reg; 2]) {
        match *member {
            ClassMember::Method { is_static, key: Key::Private(name), method } => {
                let Some(variable) = self.scopes.resolve(name) else { return };
                self.method(method, PropertyKey::Name(variable.name), Some(homes[usize::from(is_static)]));
                let is_setter = method.function.header.kind == FunctionKind::Setter;
                self.store_variable(&if is_setter { setter_of(variable) } else { variable });
            }
            ClassMember::Method { is_static, key, method } => {
                let (home, key) = (homes[usize::from(is_static)], self.property_key(key));
                self.method(method, key, Some(home));
                self.at(method.function.header.start);
                match method.function.header.kind {
                    FunctionKind::Method => {
                        let arguments = [Argument::Register(home), key.argument(), Argument::Accumulator];
                        self.call_runtime(Runtime::DefineMethod, &arguments);
                    }
                    kind => self.define_accessor(home, key, kind, false),
                }
            }
            ClassMember::Field { key, saved_key: Some(saved), .. } => {
                self.property_key(key);
                let saved = self.scopes[saved];
                self.store_variable(&saved);
            }
            ClassMember::Field { .. } | ClassMember::StaticBlock(_) => {}
        }
    }

    fn finish_class(&mut self, class: &'a Class<'a>, constructor: Reg, prototype: Reg) {
        if let Some(binding) = class.binding.map(|id| self.scopes[id]) {
            self.copy_to_variable(constructor, &binding);
        }
        if let Some(initializer) = class.instance_initializer {
            self.class_function(class, initializer, Naming::None, prototype);
            self.store_hidden(class.body_scope, Name::INITIALIZER);
        }
        self.add_brand(class.body_scope, true, constructor);
        if let Some(initializer) = class.static_initializer {
            self.class_function(class, initializer, Naming::None, constructor);
            self.at(class.span.start);
            self.call_method(constructor, &[]);
        }
    }

    fn add_brand(&mut self, scope: ScopeId, is_static: bool, object: Reg) {
        let Some(brand) = self.hidden(scope, Name::brand(is_static)) else { return };
        self.with_temporaries(|this| {
            this.load_variable(&brand);
            let key = this.spill();
            this.emit(I::LdaTrue);
            this.define_keyed(object, key);
        });
    }

    /// Gives `instance` the fields of the class whose constructor's scope is `constructor`.
    pub(super) fn initialize_instance(&mut self, constructor: ScopeId, instance: Reg) {
        let class = self.scopes.chain(constructor).find(|id| self.scopes[*id].kind == ScopeKind::ClassBody);
        if let Some(initializer) = class.and_then(|class| self.hidden(class, Name::INITIALIZER)) {
            self.load_variable(&initializer);
            self.call_method(instance, &[]);
        }
    }

    pub(super) fn initializer_body(&mut self, class: &Class<'a>, is_static: bool) {
        if !is_static {
            self.at(class.span.start);
            self.add_brand(class.body_scope, false, Reg::THIS);
        }
        for member in class.members {
            self.with_temporaries(|this| match *member {
                ClassMember::StaticBlock(block) if is_static => this.block(block),
                ClassMember::Field { is_static: is_own, key, saved_key, value, position } if is_own == is_static => {
                    this.at_statement(position);
                    let evaluated = match saved_key.map(|id| this.scopes[id]) {
                        Some(saved) => {
                            this.load_variable(&saved);
                            PropertyKey::Register(this.spill())
                        }
                        None => this.property_key(key),
                    };
                    let name =
                        if let Key::Private(id) = key { PropertyKey::Name(this.scopes[id].name) } else { evaluated };
                    match value {
                        Some(value) => this.named_value(value, Naming::Key(name)),
                        None => this.emit(I::LdaUndefined),
                    }
                    this.at(position);
                    this.define_own(Reg::THIS, evaluated);
                }
                _ => {}
            });
        }
    }

    /// A default derived constructor passes its arguments on without iterating over them.
    pub(super) fn forward_to_super(&mut self) {
        let (new_target, array, callee) = (self.register(), self.register(), self.register());
        self.function.new_target = Some(new_target);
        self.set(array, I::CreateArguments { kind: cutaway_bytecode::ArgumentsKind::Rest });
        self.load(Reg::CLOSURE);
        self.set(callee, I::GetSuperBase);
        self.load(new_target);
        let site = self.site();
        self.set(Reg::THIS, I::ConstructWithArray { callee, array, site });
        self.initialize_instance(self.function.scope, Reg::THIS);
        self.load(Reg::THIS);
        self.emit(I::Return);
    }

    /// Loads the key that an object with this private member has: its name, or the class's brand.
    fn load_private_key(&mut self, member: &Variable) {
        match brand_of(member) {
            Some(brand) => self.load_hidden(member.scope, brand),
            None => self.load_variable(member),
        }
    }

    pub(super) fn get_private(&mut self, object: Reg, name: ReferenceId) {
        let Some(member) = self.scopes.resolve(name) else { return };
        self.load_private_key(&member);
        self.get_keyed(object);
        match member.kind {
            VariableKind::PrivateMethod { .. } => self.load_variable(&member),
            VariableKind::PrivateAccessor { has_getter: true, .. } => {
                self.load_variable(&member);
                self.call_method(object, &[]);
            }
            VariableKind::PrivateAccessor { .. } => self.throw_about(&member, "'%' was defined without a getter"),
            _ => {}
        }
    }

    pub(super) fn set_private(&mut self, object: Reg, name: ReferenceId) {
        let Some(member) = self.scopes.resolve(name) else { return };
        let value = self.spill();
        self.load_private_key(&member);
        if member.kind == VariableKind::PrivateField {
            let key = self.spill();
            self.load(value);
            return self.set_keyed(object, key);
        }
        self.get_keyed(object);
        match member.kind {
            VariableKind::PrivateAccessor { has_setter: true, .. } => {
                self.load_variable(&setter_of(member));
                self.call_method(object, &[value]);
            }
            VariableKind::PrivateAccessor { .. } => self.throw_about(&member, "'%' was defined without a setter"),
            _ => self.throw_about(&member, "Private method '%' is not writable"),
        }
    }

    /// Throws a `TypeError` with the member's name in place of the `%`.
    fn throw_about(&mut self, member: &Variable, message: &str) {
        let text: Vec<u16> = message.replace('%', &self.names.display(member.name)).encode_utf16().collect();
        let message = self.literal_constant(string_literal(&text));
        self.throw(Runtime::NewTypeError, &[Argument::Constant(message)]);
    }

    pub(super) fn private_in(&mut self, name: ReferenceId, object: Expr<'a>, position: u32) {
        let Some(member) = self.scopes.resolve(name) else { return };
        self.load_private_key(&member);
        let key = self.spill();
        self.value(object);
        self.at(position);
        let site = self.site();
        self.emit(I::TestIn { key, site });
    }
}
