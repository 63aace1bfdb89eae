//! Bytes that cross without a copy.

use cutaway::{ArrayBuffer, Bytes, TypedArray};

use crate::{engine, exception, json, small_engine, stressed_engine};

#[test]
fn a_vector_goes_in_and_comes_out_at_one_address() {
    let (cx, bytes) = (&mut stressed_engine(), vec![7; 1000]);
    let address = bytes.as_ptr();
    let buffer = ArrayBuffer::new(cx, bytes).unwrap();
    cx.set("buffer", &buffer).unwrap();
    cx.eval::<()>("var view = new Uint8Array(buffer); view[0] = 1").unwrap();
    buffer.bytes(cx).unwrap()[1] = 2;
    assert_eq!(json(cx, "[...view.subarray(0, 3)]"), "[1,2,7]");
    let bytes = buffer.detach(cx).unwrap();
    assert_eq!((bytes.as_ptr(), &bytes[..3]), (address, &[1, 2, 7][..]));
    assert_eq!(json(cx, "[buffer.detached, view.length]"), "[true,0]");
    assert!(buffer.bytes(cx).unwrap().is_empty() && buffer.detach(cx).unwrap().is_empty());
}

#[test]
fn a_typed_array_lends_just_its_own_elements() {
    let cx = &mut engine();
    let script = "var whole = new ArrayBuffer(32, { maxByteLength: 32 }); new Float64Array(whole, 8, 2)";
    let part: TypedArray<f64> = cx.eval(script).unwrap();
    part.elements(cx).unwrap().fill(1.5);
    assert_eq!(json(cx, "[...new Float64Array(whole)]"), "[0,1.5,1.5,0]");
    assert_eq!(part.buffer(cx).unwrap().bytes(cx).unwrap().len(), 32);
    cx.eval::<()>("whole.resize(16)").unwrap();
    assert!(part.elements(cx).unwrap().is_empty());
    assert!(TypedArray::<i64>::new(cx, Vec::new()).unwrap().elements(cx).unwrap().is_empty());
    let wrong = exception(cx.eval::<TypedArray<f32>>("new Int32Array"));
    assert_eq!(wrong.message, "TypeError: Expected a typed array of f32, but got #<Int32Array>");
    assert!(part.elements(&mut engine()).is_err());
}

#[test]
fn shared_memory_is_copied_and_never_lent() {
    let cx = &mut engine();
    let shared: TypedArray<u8> = cx.eval("new Uint8Array(new SharedArrayBuffer(2))").unwrap();
    assert_eq!(
        shared.elements(cx).unwrap_err().to_string(),
        "TypeError: Shared memory cannot be borrowed, only copied"
    );
    shared.copy_from(cx, &[1, 2, 3]).unwrap();
    assert_eq!(shared.to::<Bytes>(cx).unwrap().0, [1, 2]);
    assert!(shared.buffer(cx).is_err());
}

#[test]
fn a_vector_counts_toward_the_heap_limit() {
    let result = ArrayBuffer::new(&mut small_engine(), vec![0; 64 << 20]);
    assert_eq!(exception(result).message, "RangeError: Array buffer allocation failed");
}
