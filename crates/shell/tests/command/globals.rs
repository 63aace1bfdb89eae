//! The globals that need files, time or threads.

use super::*;

#[test]
fn files_are_read_and_loaded() {
    let code =
        "load('a.js'); print(a, read('a.js').length, read('a.js', 'binary').byteLength, readbuffer('a.js').byteLength)";
    Folder::with(&[("a.js", "var a = 'é'")]).run(&["-e", code]).prints("é 11 12 12\n");
    pipe(&["-e", "print(readline(), readline(), readline())"], "a\r\nb").prints("a b undefined\n");
}

#[test]
fn timers_run_in_order_after_jobs() {
    eval(
        "setTimeout(print, 500, 'late'); clearTimeout(setTimeout(print, 0, 'never'));
         setTimeout(() => { print('first'); queueMicrotask(() => print('its job')) }); setTimeout(print, 0, 'second');
         let turns = 0; const id = setInterval(() => { print('turn'); if (++turns === 2) clearInterval(id) }, 0);
         Promise.resolve().then(() => print('job'))",
    )
    .prints("job\nfirst\nits job\nsecond\nturn\nturn\nlate\n");
}

#[test]
fn a_second_realm_has_the_shells_globals() {
    eval(
        "const realm = Realm.create(); Realm.shared = [];
         Realm.eval(realm, 'var own = 1; print(Realm.current(), Realm.shared instanceof Array)');
         print(Realm.current(), Realm.global(realm).own, typeof own);
         Realm.dispose(realm); try { Realm.global(realm) } catch (error) { print(error.message) }",
    )
    .prints("1 false\n0 1 undefined\nInvalid realm index\n");
}

#[test]
fn workers_exchange_messages_and_let_the_program_end() {
    let code = "const worker = new Worker('echo.js'), bytes = new Uint8Array([1, 2]);
        worker.postMessage(bytes, [bytes.buffer]); print(bytes.length, worker.getMessage(), worker.getMessage());
        worker.onmessage = ({ data }) => console.log(data); worker.postMessage(new Map([[1n, /x/]]))";
    let folder = Folder::with(&[("echo.js", "onmessage = ({ data }) => postMessage(data)")]);
    folder.run(&["-e", code]).prints("0 1,2 undefined\nMap(1) { 1n => /x/ }\n");
}

#[test]
fn workers_share_memory_and_can_be_stopped() {
    eval(
        "const cells = new Int32Array(new SharedArrayBuffer(4));
         const spin = (cells) => { Atomics.store(cells, 0, 7); Atomics.notify(cells, 0); for (;;); };
         const worker = new Worker(spin, { type: 'function', arguments: [cells] });
         Atomics.wait(cells, 0, 0); worker.terminateAndWait(); print(cells[0])",
    )
    .prints("7\n");
    eval("new Worker('throw 1', { type: 'string' }).getMessage()").fails(1, "worker:1: 1");
}

#[test]
fn gc_is_defined_on_request() {
    eval("print(typeof gc, typeof $262)").prints("undefined undefined\n");
    let code = "const weak = (() => new WeakRef({}))(); setTimeout(() => { gc(); print(weak.deref()) })";
    run(&["--expose-gc", "-e", code]).prints("undefined\n");
}
