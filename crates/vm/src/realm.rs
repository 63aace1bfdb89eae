//! Which realm is current, and the core of a new one. The standard library fills in the rest.

use cutaway_layout::*;

use crate::frames::Frame;
use crate::{Args, Construction, Form, Js, NativeFn, Vm};

/// The natives of a bare realm.
pub(crate) const NATIVES: [NativeFn; 2] = [return_undefined, throw_type_error];

fn return_undefined(_: &mut Vm, _: Args) -> Js<Value> {
    Ok(Value::UNDEFINED)
}

/// Old programs read `caller` and `arguments` of sloppy functions, which inherit this as their getter.
fn throw_type_error(vm: &mut Vm, args: Args) -> Js<Value> {
    let function = args.this().cast::<Closure>().map(Closure::shared);
    let is_plain = |shared: SharedFunction| shared.closure_shape() == shared.realm().shape_at(RealmSlot::FunctionShape);
    if function.is_some_and(|shared| is_plain(shared) && !shared.has(FunctionFlags::STRICT)) {
        return Ok(Value::UNDEFINED);
    }
    vm.type_error(
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the arguments \
         objects for calls to them",
    )
}

impl Vm {
    /// The realm of the innermost running function, or the one that Rust has entered since that was called.
    #[inline(always)]
    pub fn realm(&self) -> Realm {
        let (entered, entered_at) = self.roots.entered_realm;
        if entered_at == isolate::get(isolate::EXIT_FRAME) { Realm::unchecked(entered) } else { self.realm_of_frames() }
    }

    #[inline(never)]
    fn realm_of_frames(&self) -> Realm {
        let (entered, entered_at) = self.roots.entered_realm;
        let mut frame = Frame::innermost();
        while let Some(current) = frame.filter(|frame| frame.pointer != entered_at) {
            if let Some(closure) = current.closure() {
                return closure.shared().realm();
            }
            frame = current.caller();
        }
        debug_assert!(!entered.is_smi(), "no realm has been entered");
        Realm::unchecked(entered)
    }

    #[inline(always)]
    pub fn in_realm<T>(&mut self, realm: Realm, work: impl FnOnce(&mut Vm) -> T) -> T {
        let outer =
            std::mem::replace(&mut self.roots.entered_realm, (realm.value(), isolate::get(isolate::EXIT_FRAME)));
        let result = work(self);
        self.roots.entered_realm = outer;
        result
    }

    /// GetFunctionRealm.
    pub fn function_realm(&mut self, function: Object) -> Js<Realm> {
        let mut next = function.value();
        loop {
            next = match next.kind() {
                Kind::Function | Kind::ClassConstructor => return Ok(Closure::unchecked(next).shared().realm()),
                Kind::BoundFunction => BoundFunction::unchecked(next).target().value(),
                Kind::Proxy => Proxy::unchecked(next).target(),
                Kind::Oddball => return self.type_error("Cannot get the realm of a proxy that has been revoked"),
                _ => return Ok(self.realm()),
            };
        }
    }

    /// A realm with its global object, the shapes that the engine needs, and these intrinsics with no properties yet:
    /// every slot from `ObjectPrototype` to `SuppressedErrorPrototype`, `ThrowTypeError` and `RestrictedAccessor`.
    pub fn create_bare_realm(&mut self) -> Realm {
        let realm: Realm = self.allocate_fixed(Kind::Realm, RealmSlot::ALL.len() as u32);
        self.realm_count = self.realm_count.saturating_add(1);
        // While there was one realm, the shared caches also held what primitives inherit.
        if self.realm_count == 2 {
            crate::ic::clear_megamorphic_caches();
        }
        self.in_realm(realm, |vm| {
            realm.set_lexicals(vm.create_table(0));
            realm.set_intrinsic(RealmSlot::NativeTemplates, vm.create_table(0));
            vm.create_prototypes(realm);
            vm.create_function_shapes(realm);
            vm.create_object_shapes(realm);
        });
        realm
    }

    /// An empty object that will be a prototype, or a namespace such as `Math`.
    pub fn create_prototype(&mut self, parent: Value) -> Object {
        if let Some(parent) = parent.cast() {
            self.make_prototype(parent);
        }
        let shape = self.new_root(Form::of::<Object>(), parent);
        shape.add_flags(ShapeFlags::PROTOTYPE);
        shape.set_prototype_info(Some(self.allocate()));
        self.create(shape)
    }

    fn create_prototypes(&mut self, realm: Realm) {
        use RealmSlot::*;
        let object_prototype = self.create_prototype(Value::NULL);
        object_prototype.shape().add_flags(ShapeFlags::IMMUTABLE_PROTOTYPE);
        realm.set_intrinsic(ObjectPrototype, object_prototype);
        let base = object_prototype.value();

        // Every native function gets the method shape, so that starts as the one that only this function has.
        realm.set_intrinsic(MethodShape, self.function_shape(base, Kind::Function, Construction::None, None));
        realm.set_intrinsic(
            FunctionPrototype,
            self.create_native(JsString::EMPTY, 0, return_undefined, Construction::None),
        );

        let array_shape = self.array_root(base);
        let array_prototype: Array = self.create(array_shape);
        array_prototype.set_elements(FixedArray::EMPTY.value());
        realm.set_intrinsic(ArrayPrototype, array_prototype);
        for (slot, primitive) in
            [(StringPrototype, Value::EMPTY_STRING), (NumberPrototype, Value::ZERO), (BooleanPrototype, Value::FALSE)]
        {
            realm.set_intrinsic(slot, self.create_wrapper(primitive, base));
        }
        for slot in [FunctionPrototype, ArrayPrototype, StringPrototype, NumberPrototype, BooleanPrototype] {
            self.make_prototype(realm.object(slot));
        }
        let families: [(RealmSlot, &[RealmSlot]); 5] = [
            (
                ObjectPrototype,
                &[SymbolPrototype, BigIntPrototype, IteratorPrototype, AsyncIteratorPrototype, ErrorPrototype],
            ),
            (IteratorPrototype, &[GeneratorPrototype]),
            (AsyncIteratorPrototype, &[AsyncGeneratorPrototype]),
            (FunctionPrototype, &[GeneratorFunctionPrototype, AsyncFunctionPrototype, AsyncGeneratorFunctionPrototype]),
            (ErrorPrototype, &RealmSlot::ALL[EvalErrorPrototype as usize..=SuppressedErrorPrototype as usize]),
        ];
        for (parent, children) in families {
            children.iter().for_each(|&slot| realm.set_intrinsic(slot, self.create_prototype(realm.intrinsic(parent))));
        }
        let global_shape = self.new_root(Form::of::<Object>().kind(Kind::Global).in_dictionary_mode(true), base);
        realm.set_global(self.create(global_shape));
    }

    pub(crate) fn array_root(&mut self, prototype: Value) -> Shape {
        let root = self.shape_for(Form::of::<Array>(), prototype);
        self.extend_shape(root, names::LENGTH, Attributes::WRITABLE, Storage::ArrayLength)
    }

    /// `own_prototype` is the attributes of the `prototype` property, if there is one.
    fn function_shape(
        &mut self,
        prototype: Value,
        kind: Kind,
        construction: Construction,
        own_prototype: Option<Attributes>,
    ) -> Shape {
        let mut flags = ShapeFlags::CALLABLE;
        flags.set(ShapeFlags::CONSTRUCTOR, construction != Construction::None);
        let is_large = own_prototype.is_some() || construction != Construction::None;
        let form = if is_large { Form::of::<PrototypedClosure>() } else { Form::of::<Closure>() };
        let root = self.shape_for(form.kind(kind).flags(flags), prototype);
        let shape = self.extend_shape(root, names::LENGTH, Attributes::CONFIGURABLE, Storage::FunctionLength);
        let shape = self.extend_shape(shape, names::NAME, Attributes::CONFIGURABLE, Storage::FunctionName);
        own_prototype.map_or(shape, |attributes| {
            self.extend_shape(shape, names::PROTOTYPE, attributes, Storage::FunctionPrototype)
        })
    }

    fn create_function_shapes(&mut self, realm: Realm) {
        use RealmSlot::*;
        let (writable, fixed) = (Some(Attributes::WRITABLE), Some(Attributes::empty()));
        for (slot, prototype, kind, construction, own_prototype) in [
            (MethodShape, FunctionPrototype, Kind::Function, Construction::None, None),
            (FunctionShape, FunctionPrototype, Kind::Function, Construction::WithPrototype, writable),
            (ClassShape, FunctionPrototype, Kind::ClassConstructor, Construction::WithPrototype, fixed),
            (NativeConstructorShape, FunctionPrototype, Kind::Function, Construction::WithPrototype, fixed),
            (BareConstructorShape, FunctionPrototype, Kind::Function, Construction::WithoutPrototype, None),
            (GeneratorFunctionShape, GeneratorFunctionPrototype, Kind::Function, Construction::None, writable),
            (AsyncFunctionShape, AsyncFunctionPrototype, Kind::Function, Construction::None, None),
            (
                AsyncGeneratorFunctionShape,
                AsyncGeneratorFunctionPrototype,
                Kind::Function,
                Construction::None,
                writable,
            ),
        ] {
            let shape = self.function_shape(realm.intrinsic(prototype), kind, construction, own_prototype);
            realm.set_intrinsic(slot, shape);
        }
        let thrower = self.create_native(JsString::EMPTY, 0, throw_type_error, Construction::None);
        self.set_integrity(*thrower, crate::Integrity::Frozen).expect("an ordinary object can be frozen");
        realm.set_intrinsic(ThrowTypeError, thrower);
        realm.set_intrinsic(RestrictedAccessor, self.create_accessor_pair(thrower.value(), thrower.value()));
    }

    fn create_object_shapes(&mut self, realm: Realm) {
        use RealmSlot::*;
        let base = realm.intrinsic(ObjectPrototype);
        let array_root = self.array_root(realm.intrinsic(ArrayPrototype));
        for kind in ElementsKind::FAST {
            let shape = self.variant(array_root, kind, ShapeFlags::empty());
            // Generated code moves arrays between these without telling.
            shape.add_flags(ShapeFlags::UNSTABLE);
            realm.set(PackedSmiArrayShape as u32 + kind as u32, shape);
        }
        let literal_shapes = self.fixed_array(crate::object::MAX_LITERAL_FIELDS + 1, Value::ZERO);
        realm.set_intrinsic(LiteralShapes, literal_shapes);
        realm.set_intrinsic(ObjectShape, self.shape_for(Form::ORDINARY, base));
        literal_shapes.set(0, realm.intrinsic(ObjectShape));

        let mut result = self.literal_root(2);
        for name in [names::VALUE, names::DONE] {
            result = self.extend_shape(result, name, Attributes::DEFAULT, Storage::Data);
        }
        realm.set_intrinsic(IteratorResultShape, result);

        let root = self.shape_for(Form::of::<Arguments>().fields(3), base);
        let with_length = self.extend_shape(root, names::LENGTH, Attributes::HIDDEN, Storage::Data);
        for (slot, attributes, storage) in [
            (SloppyArgumentsShape, Attributes::HIDDEN, Storage::Data),
            (StrictArgumentsShape, Attributes::empty(), Storage::Accessor),
        ] {
            let shape = self.extend_shape(with_length, names::CALLEE, attributes, storage);
            let shape = self.extend_shape(shape, names::SYMBOL_ITERATOR, Attributes::HIDDEN, Storage::Data);
            realm.set_intrinsic(slot, shape);
        }
    }
}
