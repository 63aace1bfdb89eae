//! Functions: what is kept of each outside the heap, closures, and their `prototype`.

use cutaway_bytecode::{Handler, PositionTable};
use cutaway_compiler::{EvalSite, FunctionInfo};
use cutaway_layout::*;
use serde::{Deserialize, Serialize};

use crate::table::{self, Keys};
use crate::{Form, Js, NativeFn, Vm};

/// A constructor's first objects get this many fields, until it is known how many they use.
const GENEROUS_FIELDS: u32 = 48;
const SLACK_TRACKING_OBJECTS: u8 = 7;
/// A longer name may make joining it throw, which [`Vm::bound_form`] cannot.
const MAX_BOUND_NAME: u32 = 1 << 20;

/// What is known of a function written in JavaScript.
#[derive(Default, Serialize, Deserialize)]
pub struct FunctionData {
    /// `None` for a built-in function that has not been compiled.
    pub info: Option<FunctionInfo>,
    /// What `Runtime::ResolveEval` indexes.
    pub eval_sites: Vec<EvalSite>,
    #[serde(skip)]
    pub(crate) builtin_source: Option<&'static str>,
    pub(crate) handlers: Vec<Handler>,
    pub(crate) positions: PositionTable,
    pub(crate) register_count: u32,
    pub(crate) site_count: u32,
    pub(crate) has_loop: bool,
    #[serde(skip)]
    pub(crate) debug: Option<std::sync::Arc<cutaway_compiler::DebugInfo>>,
    #[serde(skip)]
    pub(crate) tiers: crate::code::Tiers,
}

/// Whether `new` works on a built-in function.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Construction {
    None,
    WithoutPrototype,
    /// Give it one with [`Vm::set_function_prototype`].
    WithPrototype,
}

impl Vm {
    /// For a function that is not native.
    pub fn function_data(&self, shared: SharedFunction) -> &FunctionData {
        if self.is_from_image(shared) { self.wake(shared) } else { self.heap.attachments.get(shared.data()) }
    }

    pub(crate) fn function_data_mut(&mut self, shared: SharedFunction) -> &mut FunctionData {
        if self.is_from_image(shared) { self.wake_mut(shared) } else { self.heap.attachments.get_mut(shared.data()) }
    }

    fn is_from_image(&self, shared: SharedFunction) -> bool {
        self.heap.attachments.is::<crate::snapshot::Dormant>(shared.data())
    }

    pub(crate) fn create_shared(
        &mut self,
        name: JsString,
        length: u32,
        flags: FunctionFlags,
        shape: RealmSlot,
    ) -> SharedFunction {
        let (shared, realm) = (self.allocate_fixed::<SharedFunction>(Kind::SharedFunction, 0), self.realm());
        shared.set_name(name);
        shared.set_length(length as i32);
        shared.set_flags(flags);
        shared.set_realm(realm);
        shared.set_closure_shape(realm.shape_at(shape));
        shared.set_feedback(statics::COLD_FEEDBACK);
        self.set_entry_stub(shared, Stub::CompileLazy);
        shared
    }

    /// `context` is a context, zero, or whatever a native function captures.
    #[inline]
    pub fn create_closure(&mut self, shared: SharedFunction, context: Value) -> Closure {
        if shared.closure_count() < 2 {
            shared.set_closure_count(shared.closure_count() + 1);
            self.invalidate(Dependency::SingleClosure(shared));
        }
        match shared.closure_shape() {
            shape if u32::from(shape.fields_start()) == PrototypedClosure::SIZE => {
                self.create_from_slots(shape, [shared.value(), context, Value::HOLE, Value::ZERO])
            }
            shape => self.create_from_slots(shape, [shared.value(), context]),
        }
    }

    fn create_native_shared(
        &mut self,
        name: JsString,
        length: u32,
        body: NativeFn,
        construction: Construction,
    ) -> SharedFunction {
        let shape = match construction {
            Construction::None => RealmSlot::MethodShape,
            Construction::WithoutPrototype => RealmSlot::BareConstructorShape,
            Construction::WithPrototype => RealmSlot::NativeConstructorShape,
        };
        let flags = FunctionFlags::NATIVE | FunctionFlags::BUILTIN | FunctionFlags::STRICT;
        let shared = self.create_shared(name, length, flags, shape);
        shared.set_data(self.natives.index_of(body));
        shared
    }

    /// A built-in function of the current realm.
    pub fn create_native(
        &mut self,
        name: JsString,
        length: u32,
        body: NativeFn,
        construction: Construction,
    ) -> Closure {
        let shared = self.create_native_shared(name, length, body, construction);
        self.create_closure(shared, Value::ZERO)
    }

    /// A nameless built-in function, such as a promise's `resolve`. Its body reads `captured` from `args.captured()`.
    /// Each body has one length.
    #[inline]
    pub fn create_native_closure(&mut self, body: NativeFn, length: u32, captured: Value) -> Closure {
        let realm = self.realm();
        let shared = match *self.shape_caches.template(body) {
            Some((known, shared)) if known == body as usize && shared.realm() == realm => shared,
            _ => self.native_template(body, length),
        };
        self.create_closure(shared, captured)
    }

    #[inline(never)]
    fn native_template(&mut self, body: NativeFn, length: u32) -> SharedFunction {
        let (realm, index) = (self.realm(), Value::smi(self.natives.index_of(body)));
        let templates = Table::unchecked(realm.intrinsic(RealmSlot::NativeTemplates));
        let shared = table::find_word(templates, index).map(|entry| entry.value()).unwrap_or_else(|| {
            let shared = self.create_native_shared(JsString::EMPTY, length, body, Construction::None).value();
            let templates = self.table_add(templates, Keys::Words, index, shared, Value::ZERO);
            realm.set_intrinsic(RealmSlot::NativeTemplates, templates);
            shared
        });
        self.shape_caches.template(body).insert((body as usize, SharedFunction::unchecked(shared))).1
    }

    /// For a native function.
    pub fn native_body(&self, function: SharedFunction) -> NativeFn {
        self.natives.bodies[function.data() as usize]
    }

    /// What `function` captures, if it is a native closure with this body.
    pub fn captured_by(&self, function: Value, body: NativeFn) -> Option<Value> {
        let closure = function.cast::<Closure>().filter(|closure| closure.shared().has(FunctionFlags::NATIVE))?;
        std::ptr::fn_addr_eq(self.native_body(closure.shared()), body).then(|| closure.context())
    }

    /// A built-in method written in JavaScript, compiled on its first call. `source` is one plain function expression,
    /// which is strict, may use natives, and must not use global variables.
    pub fn create_self_hosted(&mut self, name: JsString, length: u32, source: &'static str) -> Closure {
        let shared =
            self.create_shared(name, length, FunctionFlags::BUILTIN | FunctionFlags::STRICT, RealmSlot::MethodShape);
        let data = FunctionData { builtin_source: Some(source), ..FunctionData::default() };
        shared.set_data(self.heap.attachments.add(shared.value(), data, size_of::<FunctionData>()));
        self.create_closure(shared, Value::ZERO)
    }

    /// BoundFunctionCreate, without the `length` and `name`.
    pub fn create_bound_function(
        &mut self,
        target: Object,
        receiver: Value,
        arguments: FixedArray,
    ) -> Js<BoundFunction> {
        let flags = target.shape().flags() & (ShapeFlags::CALLABLE | ShapeFlags::CONSTRUCTOR);
        let prototype = self.get_prototype_of(target)?;
        let shape = self.shape_for(Form::of::<BoundFunction>().fields(2).flags(flags), prototype);
        let bound: BoundFunction = self.create(shape);
        bound.set_target(target);
        bound.set_receiver(receiver);
        bound.set_arguments(arguments);
        Ok(bound)
    }

    /// The shape and the name of a bound closure that has not been changed, if it inherits from `Function.prototype`.
    pub fn bound_form(&mut self, target: SharedFunction) -> Option<(Shape, JsString)> {
        let (shape, realm) = (target.closure_shape(), self.realm());
        if shape.prototype() != realm.intrinsic(RealmSlot::FunctionPrototype) || target.name().length() > MAX_BOUND_NAME
        {
            return None;
        }
        let flags = shape.flags() & (ShapeFlags::CALLABLE | ShapeFlags::CONSTRUCTOR);
        let slot = if flags == ShapeFlags::CALLABLE {
            RealmSlot::BoundFunctionShape
        } else {
            RealmSlot::BoundConstructorShape
        };
        if realm.intrinsic(slot).cast::<Shape>().is_none_or(|known| known.has(ShapeFlags::DEPRECATED)) {
            let root = self.shape_for(Form::of::<BoundFunction>().fields(2).flags(flags), shape.prototype());
            let details = Details::new(Attributes::CONFIGURABLE, Storage::Data);
            let with_length = self.transition_for(root, names::LENGTH, details, Value::ZERO)?;
            if with_length.descriptor(0).details.representation() == Representation::Double {
                return None;
            }
            realm.set_intrinsic(slot, self.transition_for(with_length, names::NAME, details, Value::EMPTY_STRING)?);
        }
        let name = self.concatenate(JsString::unchecked(names::BOUND_PREFIX.value()), target.name()).ok()?;
        Some((realm.shape_at(slot), name))
    }

    /// The `prototype` property, which is made when it is first needed.
    pub fn function_prototype(&mut self, function: PrototypedClosure) -> Value {
        if function.prototype().is_hole() {
            let (shared, realm) = (function.shared(), function.shared().realm());
            let parent = match (shared.has(FunctionFlags::GENERATOR), shared.has(FunctionFlags::ASYNC)) {
                (false, _) => RealmSlot::ObjectPrototype,
                (true, false) => RealmSlot::GeneratorPrototype,
                (true, true) => RealmSlot::AsyncGeneratorPrototype,
            };
            let prototype = self.create_prototype(realm.intrinsic(parent));
            if parent == RealmSlot::ObjectPrototype {
                self.add_property(prototype, names::CONSTRUCTOR, function, Attributes::HIDDEN);
            }
            function.set_prototype(prototype.value());
        }
        function.prototype()
    }

    /// Sets the `prototype` property, whatever its attributes.
    pub fn set_function_prototype(&mut self, function: PrototypedClosure, prototype: Value) {
        if function.prototype() != prototype {
            function.set_prototype(prototype);
            function.set_initial_shape(None);
            self.invalidate(Dependency::FunctionPrototype(function.shared()));
        }
    }

    /// The shape of the objects that `new` makes for this target, if it can be known without running JavaScript.
    pub(crate) fn initial_shape(&mut self, new_target: Value) -> Option<Shape> {
        // Closures start with `length` and `name`, and perhaps `prototype`.
        let has_prototype = |closure: &Closure| closure.shared().closure_shape().property_count() == 3;
        let function = PrototypedClosure::unchecked(new_target.cast::<Closure>().filter(has_prototype)?.value());
        if function.initial_shape().is_none() {
            let prototype = self.function_prototype(function).cast::<Object>()?;
            self.make_prototype(prototype);
            let root = self.new_root(Form::of::<Object>().fields(GENEROUS_FIELDS), prototype.value());
            root.set_slack_countdown(SLACK_TRACKING_OBJECTS);
            function.set_initial_shape(Some(root));
        }
        function.initial_shape()
    }

    /// The `this` of a base constructor.
    pub fn create_receiver(&mut self, new_target: Value) -> Js<Object> {
        let Some(shape) = self.initial_shape(new_target) else {
            return self.create_from_constructor(Form::ORDINARY, new_target, RealmSlot::ObjectPrototype);
        };
        match shape.slack_countdown() {
            0 => {}
            1 => self.finish_slack_tracking(shape),
            left => shape.set_slack_countdown(left - 1),
        }
        Ok(self.create(shape))
    }

    /// What `Function.prototype.toString` gives for a callable value.
    pub fn function_source(&mut self, function: Value) -> JsString {
        let shared = function.cast::<Closure>().map(Closure::shared);
        if let Some(shared) = shared.filter(|shared| !shared.has(FunctionFlags::BUILTIN))
            && let (Some(script), Some(info)) = (shared.script(), &self.function_data(shared).info)
        {
            return self.substring(script.source(), info.span.start, info.span.end);
        }
        // The text must parse as a function's head, which it would not with the name of `RegExp["$&"]`.
        let can_be_written = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "$_ [].".contains(c));
        let name = shared.map(|shared| shared.name().to_string()).filter(can_be_written).unwrap_or_default();
        self.string(&format!("function {name}() {{ [native code] }}"))
    }

    /// The name for stack traces and tools: the function's own, or one inferred from what it was assigned to.
    pub fn debug_name(&self, shared: SharedFunction) -> String {
        use cutaway_bytecode::Literal;
        if shared.name() != JsString::EMPTY || shared.has(FunctionFlags::NATIVE) {
            return shared.name().to_string();
        }
        match self.function_data(shared).info.as_ref().and_then(|info| info.inferred_name.as_ref()) {
            Some(Literal::Latin1(bytes)) => Units::Latin1(bytes).to_string(),
            Some(Literal::Utf16(units)) => Units::Utf16(units).to_string(),
            _ => String::new(),
        }
    }
}
