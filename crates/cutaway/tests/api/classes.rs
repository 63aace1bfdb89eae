//! Rust structs as classes.

use std::sync::{Arc, Mutex};

use cutaway::{Class, Context, Error, Function, Instance, Members, Object, Realm, This, Tracer, Value};

use crate::{engine, exception, json, small_engine, stressed_engine, thrown};

struct Point {
    x: f64,
}

impl Class for Point {
    const NAME: &str = "Point";

    fn define(class: &mut Members<Point>) {
        class.constructor(|x: f64| if x.is_nan() { Err(Error::range_error("nowhere")) } else { Ok(Point { x }) });
        class.getter("x", |this: &Point| this.x);
        class.setter("x", |this: &mut Point, x: f64| this.x = x);
        class.method("scaled", |this: &Point, factor: f64| Point { x: this.x * factor });
        class.static_method("origin", || Point { x: 0.0 });
    }
}

/// It counts as a holder of its `Arc` until it is dropped.
struct Bag {
    items: Vec<Value>,
    _witness: Arc<()>,
}

impl Class for Bag {
    const NAME: &str = "Bag";

    fn define(class: &mut Members<Bag>) {
        class.method("add", |this: &mut Bag, item: Value| this.items.push(item));
        class.method("all", |this: &Bag| this.items.clone());
        class.method("each", |cx: &mut Context, This(this): This<Instance<Bag>>, visit: Function| {
            this.borrow_mut(cx)?.items.clone().iter().try_for_each(|item| visit.call::<()>(cx, (item,)))
        });
    }

    fn trace(&mut self, tracer: &mut Tracer) {
        tracer.visit(&mut self.items);
    }
}

fn define_bags(cx: &mut Context) -> Arc<()> {
    let witness = Arc::new(());
    let own = witness.clone();
    cx.define("bag", move || Bag { items: Vec::new(), _witness: own.clone() }).unwrap();
    witness
}

#[test]
fn a_class_has_a_constructor_accessors_and_methods() {
    let cx = &mut stressed_engine();
    cx.define_class::<Point>().unwrap();
    let point: Instance<Point> = cx.eval("var p = new Point(2); p.x += 1; p.own = 1; p").unwrap();
    point.borrow_mut(cx).unwrap().x += 1.0;
    let facts = "[p.scaled(10).x, Point.origin() instanceof Point, `${p}`, Object.keys(p), Point.length]";
    assert_eq!(json(cx, facts), r#"[40,true,"[object Point]",["own"],1]"#);
    assert_eq!(json(cx, "new class extends Point { twice() { return this.scaled(2).x } }(4).twice()"), "8");
}

#[test]
fn misuse_of_a_class_is_a_type_error() {
    let cx = &mut engine();
    cx.define_class::<Point>().unwrap();
    define_bags(cx);
    assert_eq!(thrown(cx, "Point(1)"), "TypeError: Constructor Point requires 'new'");
    assert_eq!(thrown(cx, "new Point(NaN)"), "RangeError: nowhere");
    assert_eq!(thrown(cx, "new (bag().constructor)"), "TypeError: Illegal constructor");
    assert_eq!(
        thrown(cx, "Point.prototype.scaled.call(bag(), 1)"),
        "TypeError: Method scaled called on incompatible receiver #<Bag>"
    );
    assert_eq!(
        exception(cx.eval::<Instance<Point>>("bag()")).message,
        "TypeError: Expected an instance of Point, but got #<Bag>"
    );
}

#[test]
fn each_realm_has_its_own_prototype() {
    let cx = &mut engine();
    cx.globals().freeze(cx).unwrap();
    let (point, class) = (Instance::new(cx, Point { x: 1.0 }).unwrap(), cx.class::<Point>().unwrap());
    let other = Realm::new(cx).unwrap().enter(cx, Context::class::<Point>).unwrap();
    assert!(point.is_instance_of(cx, &class).unwrap() && !point.is_instance_of(cx, &other).unwrap());
}

#[test]
fn traced_handles_survive_collections() {
    let cx = &mut stressed_engine();
    define_bags(cx);
    let script = "var outer = bag(), sum = 0;
                  for (let i = 0; i < 300; i++) { const inner = bag(); inner.add({ i }); outer.add(inner) }
                  outer.each(inner => { outer.add([]); sum += inner.all()[0].i }); sum";
    assert_eq!(cx.eval::<i32>(script).unwrap(), 299 * 150);
    cx.collect_garbage();
    assert_eq!(json(cx, "outer.all()[299].all()"), r#"[{"i":299}]"#);
}

#[test]
fn cycles_through_instances_die() {
    let cx = &mut engine();
    let witness = define_bags(cx);
    let script = "var all = Array.from({ length: 500 }, () => { const a = bag(), b = bag(); a.add(() => b); b.add(a); return a })";
    cx.eval::<()>(script).unwrap();
    // A clone that the host holds through one collection does not keep the cycle from the next.
    let bags: Vec<Instance<Bag>> = cx.get("all").unwrap();
    let clones: Vec<Value> = bags.into_iter().map(|bag| bag.borrow_mut(cx).unwrap().items[0].clone()).collect();
    cx.set("all", ()).unwrap();
    cx.collect_garbage();
    assert_eq!(Arc::strong_count(&witness), 1002);
    drop(clones);
    cx.collect_garbage();
    // The collector may take a stale word on the stack for a reference.
    assert!(Arc::strong_count(&witness) < 20);
}

#[test]
fn a_wrong_trace_or_a_panic_in_drop_does_no_harm() {
    struct Careless(Arc<Mutex<Option<Object>>>);
    impl Class for Careless {
        const NAME: &str = "Careless";

        fn define(_: &mut Members<Careless>) {}

        fn trace(&mut self, tracer: &mut Tracer) {
            tracer.visit(&mut *self.0.lock().unwrap());
        }
    }
    impl Drop for Careless {
        fn drop(&mut self) {
            panic!("on purpose");
        }
    }
    let cx = &mut engine();
    let shared = Arc::new(Mutex::new(Some(Object::new(cx).unwrap())));
    (0..10).for_each(|_| cx.convert(Careless(shared.clone())).unwrap());
    cx.collect_garbage();
    assert!(Arc::strong_count(&shared) < 11);
    let object = shared.lock().unwrap().take().unwrap();
    assert_eq!(exception(object.keys(cx)).message, "TypeError: The handle has left the instance that traced it");
}

#[test]
fn what_instances_own_counts_toward_the_heap_limit() {
    struct Image(Vec<u8>);
    impl Class for Image {
        const NAME: &str = "Image";

        fn define(class: &mut Members<Image>) {
            class.constructor(|| Image(vec![0; 100_000]));
        }

        fn owned_bytes(&self) -> usize {
            self.0.len()
        }
    }
    let cx = &mut small_engine();
    cx.define_class::<Image>().unwrap();
    cx.eval::<()>("for (let i = 0; i < 2000; i++) new Image").unwrap();
    assert!(matches!(cx.eval::<()>("Array.from({ length: 2000 }, () => new Image)"), Err(Error::OutOfMemory)));
}
