//! Handles and conversions.

use std::collections::BTreeMap;
use std::thread;

use cutaway::{
    Array, Attributes, Coerced, Context, FromJs, Function, Inspect, IntoJs, JsString, Message, Object, Result, Type,
    Value,
};

use crate::{engine, exception, json, small_engine, stressed_engine, thrown};

#[test]
fn results_convert_to_rust_types() {
    let cx = &mut engine();
    assert_eq!(cx.eval::<i32>("6 * 7").unwrap(), 42);
    assert_eq!(cx.eval::<Vec<Option<String>>>("['é', null]").unwrap(), [Some("é".to_owned()), None]);
    assert_eq!(cx.eval::<String>("'a😀' + '\\ud800'").unwrap(), "a😀\u{fffd}");
    assert_eq!(cx.eval::<Vec<u8>>("new Uint8Array([1, 2])").unwrap(), [1, 2]);
    assert_eq!(
        cx.eval::<BTreeMap<String, f64>>("({ a: 0.5, 7: 1 })").unwrap(),
        [("7".into(), 1.0), ("a".into(), 0.5)].into()
    );
    assert_eq!(cx.eval::<Coerced<String>>("[1, [2]]").unwrap().0, "1,2");
    assert_eq!(cx.eval::<Coerced<i32>>("2 ** 32 + 5").unwrap().0, 5);
}

#[test]
fn a_value_of_the_wrong_type_or_range_is_refused() {
    let cx = &mut engine();
    assert_eq!(exception(cx.eval::<f64>("'1'")).message, "TypeError: Expected a number, but got \"1\"");
    assert_eq!(
        exception(cx.eval::<Vec<i32>>("({ length: 0 })")).message,
        "TypeError: Expected an array, but got #<Object>"
    );
    assert_eq!(exception(cx.eval::<Function>("null")).message, "TypeError: Expected a function, but got null");
    for (source, text) in [("256", "256"), ("-1", "-1"), ("0.5", "0.5"), ("NaN", "NaN"), ("1e300", "1e+300")] {
        assert_eq!(exception(cx.eval::<u8>(source)).message, format!("RangeError: {text} does not fit u8"));
    }
}

#[test]
fn integers_of_any_width_come_back_unchanged() {
    let cx = &mut engine();
    for integer in
        [0, -1 << 30, 1 << 30, (1 << 53) - 1, 1 << 53, i64::MIN.into(), u64::MAX.into(), i128::MIN, i128::MAX]
    {
        let value: Value = cx.convert(integer).unwrap();
        assert_eq!(value.type_of() == Type::BigInt, integer.unsigned_abs() >= 1 << 53, "{integer}");
        assert_eq!(value.to::<i128>(cx).unwrap(), integer);
    }
}

#[test]
fn a_small_value_cannot_convert_to_a_huge_one() {
    let result = small_engine().eval::<Vec<String>>("Array(1e5).fill('x'.repeat(1e6))").map(drop);
    assert_eq!(exception(result).message, "RangeError: The value is too large to convert");
}

#[test]
fn a_small_value_cannot_be_shown_as_a_huge_text() {
    let (cx, inspect) = (&mut small_engine(), Inspect::default());
    let mut outcomes = Vec::new();
    cx.eval::<()>("var long = 'x'.repeat(1e6)").unwrap();
    for source in ["Array(100).fill(long)", "['%s'.repeat(100), ...Array(100).fill(long)]"] {
        let arguments: Vec<Value> = cx.eval(source).unwrap();
        outcomes.push(inspect.format(cx, &arguments).map(drop));
    }
    for source in ["Array(100).fill(Error(long))", "Array(100).fill({ [long]: 0 })", "({ ...Array(1e4).fill(long) })"] {
        let value: Value = cx.eval(source).unwrap();
        outcomes.push(inspect.show(cx, &value).map(drop));
    }
    for source in ["Array.from({ length: 3000 }, (_, i) => ({ ['k' + i]: 0 }))", "[long, ...Array(1e4).fill(0)]"] {
        let rows: Object = cx.eval(source).unwrap();
        outcomes.push(inspect.table(cx, &rows, &Value::UNDEFINED).map(drop));
    }
    for outcome in outcomes {
        assert_eq!(exception(outcome).message, "RangeError: The value is too large to convert");
    }
}

#[test]
fn a_host_can_convert_its_own_types() {
    #[derive(PartialEq, Debug)]
    struct Size(u32, u32);
    impl FromJs for Size {
        fn from_js(cx: &mut Context, value: Value) -> Result<Size> {
            let object: Object = value.to(cx)?;
            Ok(Size(object.get(cx, "width")?, object.get(cx, "height")?))
        }
    }
    impl IntoJs for Size {
        fn into_js(self, cx: &mut Context) -> Result<Value> {
            cx.convert(BTreeMap::from([("width", self.0), ("height", self.1)]))
        }
    }
    let cx = &mut stressed_engine();
    cx.define("turn", |size: Size| Size(size.1, size.0)).unwrap();
    assert_eq!(cx.eval::<Vec<Size>>("[turn({ width: 1, height: 2 })]").unwrap(), [Size(2, 1)]);
    assert_eq!(thrown(cx, "turn({ get width() { throw 'mine' } })"), "mine");
}

#[test]
fn objects_and_arrays_do_what_the_operators_do() {
    let cx = &mut stressed_engine();
    let (object, list) = (Object::new(cx).unwrap(), Array::new(cx).unwrap());
    list.push(cx, "a").unwrap();
    list.set(cx, 2, 1.5).unwrap();
    object.set(cx, "list", &list).unwrap();
    object.set(cx, "gone", true).unwrap();
    object.delete(cx, "gone").unwrap();
    object.define(cx, "fixed", 1, Attributes::empty()).unwrap();
    cx.set("object", &object).unwrap();
    assert_eq!(json(cx, "object"), r#"{"list":["a",null,1.5]}"#);
    assert_eq!((list.length(cx).unwrap(), object.keys(cx).unwrap()), (3, vec!["list".to_owned()]));
    assert_eq!(list.call_method::<String>(cx, "join", ("-",)).unwrap(), "a--1.5");
    assert!(object.has(cx, "toString").unwrap() && object.set(cx, "fixed", 2).is_err());
    object.freeze(cx).unwrap();
    assert!(cx.eval::<bool>("Object.isFrozen(object)").unwrap());
    let lazy: Object = cx.eval("({ get field() { throw 1 } })").unwrap();
    assert!(lazy.peek(cx, "field").unwrap().is_none());
}

#[test]
fn a_string_handle_keeps_lone_surrogates() {
    let cx = &mut engine();
    let text = JsString::from_utf16(cx, &[0x61, 0xd800]).unwrap();
    let doubled: JsString = cx.eval::<Function>("text => text + text").unwrap().call(cx, (text,)).unwrap();
    assert_eq!(doubled.to_utf16(cx).unwrap(), [0x61, 0xd800, 0x61, 0xd800]);
}

#[test]
fn a_handle_keeps_its_object_until_the_last_clone_is_dropped() {
    let cx = &mut engine();
    let make: Function = cx.eval("number => Array(10000).fill(number)").unwrap();
    let arrays: Vec<Array> = (0..300).map(|number| make.call(cx, (number,)).unwrap()).collect();
    let kept = arrays[7].clone();
    cx.collect_garbage();
    let before = cx.memory_usage().heap_used;
    thread::spawn(move || drop(arrays)).join().unwrap();
    cx.collect_garbage();
    assert!(before - cx.memory_usage().heap_used > 290 * 40_000);
    assert_eq!(kept.get::<i32>(cx, 9999).unwrap(), 7);
}

#[test]
fn a_handle_belongs_to_one_engine() {
    let (mut first, mut second) = (engine(), engine());
    let object: Object = first.eval("({ answer: 42 })").unwrap();
    assert_eq!(exception(second.set("stolen", &object)).message, "TypeError: The handle belongs to another engine");
    assert_eq!(object.get::<i32>(&mut first, "answer").unwrap(), 42);
    drop(first);
    assert!(object.get::<i32>(&mut engine(), "answer").is_err());
}

#[test]
fn a_message_carries_a_value_to_another_engine() {
    let (first, second) = (&mut engine(), &mut engine());
    let value: Value = first.eval("const cycle = new Map([[1n, /a/g]]); cycle.set('self', cycle)").unwrap();
    let copy: Value = second.convert(Message::new(first, value, &[]).unwrap()).unwrap();
    assert_eq!(
        Inspect::default().show(second, &copy).unwrap(),
        "<ref *1> Map(2) { 1n => /a/g, 'self' => [Circular *1] }"
    );
    let function: Value = first.eval("() => 1").unwrap();
    assert_eq!(
        exception(Message::new(first, function, &[]).map(drop)).message,
        "DataCloneError: () => 1 could not be cloned."
    );
}
