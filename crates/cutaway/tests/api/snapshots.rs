//! Snapshots and code caches.

use cutaway::{Class, Engine, Error, Members, Options, Script, Snapshot};

fn snapshot_after(source: &str) -> Snapshot {
    let mut engine = Engine::new().unwrap();
    engine.eval::<()>(source).unwrap();
    engine.into_snapshot().unwrap()
}

fn start(snapshot: &Snapshot) -> Engine {
    let options = Options { verify_heap: true, ..Options::default() };
    let mut engine = Engine::builder().options(options).snapshot(snapshot).build().unwrap();
    engine.collect_garbage();
    engine
}

#[test]
fn every_kind_of_state_goes_on_where_it_was() {
    for (before, after, expected) in [
        ("const key = {}, m = new Map([[key, 1], ['a'.repeat(20), 2], [7, 3], [0.5, 4], [9n, 5]])",
         "[key, 'a'.repeat(20), 7, 0.5, 9n].map(k => m.get(k))", "1,2,3,4,5"),
        ("const s = new Set([1, 2, 3]), rest = s.values(); rest.next(); for (let i = 4; i < 40; i++) s.add(i)",
         "[rest.next().value, s.has(39), s.delete(5), s.size]", "2,true,true,38"),
        ("const sparse = []; sparse[3e9] = 'far'; const d = {}; for (let i = 0; i < 999; i++) d['k' + i] = i; delete d.k1",
         "[sparse[3e9], d.k998, d['k' + 1]]", "far,998,"),
        ("const key = {}, w = new WeakMap([[key, 1]]), tag = Symbol.for('tag')", "[w.get(key), tag === Symbol.for('tag')]", "1,true"),
        ("const b = new ArrayBuffer(800, { maxByteLength: 900 }), f = new Float64Array(b, 8), gone = new Uint8Array(4);
          f[1] = 1.5; gone.buffer.transfer()",
         "b.resize(880), [new DataView(b).getFloat64(16, true), f.length, gone.length]", "1.5,109,0"),
        ("const r = /(?<n>b+)/g; r.exec('abcbb')", "r.exec('abcbb').groups.n", "bb"),
        ("function* count() { let n = 0; for (;;) yield n++ } const g = count(); g.next()", "g.next().value", "1"),
        ("const lazy = (a => function (b) { return () => eval('a + b') })(1)", "lazy(2)()", "3"),
        ("class P { #x = 1; static of() { return new P } get x() { return this.#x } }
          let n = 0; for (let i = 0; i < 1e6; i++) n += P.of().x",
         "for (let i = 0; i < 1e6; i++) n += P.of().x; n", "2000000"),
        ("const queue = Array.from({ length: 1e5 }, (_, i) => [i]); for (let i = 0; i < 5e4; i++) queue.shift()",
         "[queue[0], queue.at(-1)]", "50000,99999"),
        ("Array.prototype[1] = 'inherited'; const at = (a, i) => a[i]", "for (let i = 0; i < 1e5; i++) at([0], 1); at([0], 1)", "inherited"),
        ("const { promise, resolve } = Promise.withResolvers(), sorted = [2, 1].map(x => x).sort()", "resolve(1), sorted.map(x => -x)", "-1,-2"),
    ] {
        let once = snapshot_after(before);
        let twice = start(&once).into_snapshot().unwrap();
        for snapshot in [once, twice] {
            assert_eq!(start(&snapshot).eval::<String>(&format!("String(eval({after:?}))")).unwrap(), expected, "{before}");
        }
    }
}

#[test]
fn modules_stay_evaluated() {
    let mut engine = Engine::new().unwrap();
    engine.eval_module("counter", "let n = 0; export const next = () => ++n; globalThis.next = next; next()").unwrap();
    let mut engine = start(&engine.into_snapshot().unwrap());
    let exports = engine.eval_module("counter", "").unwrap();
    engine.set("exports", exports).unwrap();
    assert_eq!(engine.eval::<u32>("exports.next() + next()").unwrap(), 5);
}

#[test]
fn engines_from_one_snapshot_share_nothing() {
    let snapshot = snapshot_after("const bytes = new Uint8Array(99), list = []");
    let run = || start(&snapshot).eval::<String>("[++bytes[0], list.push(0), Math.random()].join()").unwrap();
    let [first, second] =
        std::thread::scope(|scope| [scope.spawn(run), scope.spawn(run)].map(|job| job.join().unwrap()));
    assert!(first.starts_with("1,1,") && second.starts_with("1,1,") && first != second, "{first} {second}");
}

#[test]
fn a_host_function_is_bound_again_by_its_name() {
    let mut engine = Engine::new().unwrap();
    engine.define("twice", |n: i32| n * 2).unwrap();
    engine.eval::<()>("const kept = twice").unwrap();
    let mut engine = start(&engine.into_snapshot().unwrap());
    let error = engine.eval::<i32>("kept(1)").unwrap_err().to_string();
    assert!(error.contains("twice") && error.contains("snapshot"), "{error}");
    engine.define("twice", |n: i32| n + n + 100).unwrap();
    assert_eq!(engine.eval::<i32>("kept(1)").unwrap(), 102);
}

#[test]
fn what_cannot_be_saved_is_named() {
    struct Socket;
    impl Class for Socket {
        const NAME: &str = "Socket";
        fn define(_: &mut Members<Self>) {}
    }
    let mut engine = Engine::new().unwrap();
    engine.set("socket", Socket).unwrap();
    assert!(engine.into_snapshot().unwrap_err().to_string().contains("an instance of Socket"));
    let mut engine = Engine::new().unwrap();
    engine.eval::<()>("const shared = new SharedArrayBuffer(8)").unwrap();
    assert!(engine.into_snapshot().unwrap_err().to_string().contains("SharedArrayBuffer"));
}

#[test]
fn a_spoilt_file_is_refused_with_the_cause() {
    let good = snapshot_after("const x = 1").as_bytes().to_vec();
    let flipped = |at: usize| good.iter().enumerate().map(|(index, &byte)| byte ^ u8::from(index == at)).collect();
    for (bytes, cause) in [
        (Vec::new(), "cut short"),
        (good[..30].to_vec(), "cut short"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        (b"const x = 1".to_vec(), "another kind of file"),
        (flipped(16), "another build"),
        (flipped(good.len() / 2), "damaged"),
        ([&good[..], b"\n"].concat(), "damaged"),
    ] {
        let error = Snapshot::from_bytes(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_failed_write_leaves_nothing_behind() {
    let (folder, snapshot) = (tempfile::tempdir().unwrap(), snapshot_after("const x = 7"));
    std::fs::create_dir(folder.path().join("taken")).unwrap();
    assert!(matches!(snapshot.write(folder.path().join("taken")), Err(Error::File(..))));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    snapshot.write(folder.path().join("free")).unwrap();
    assert_eq!(start(&Snapshot::read(folder.path().join("free")).unwrap()).eval::<i32>("x").unwrap(), 7);
}

#[test]
fn a_code_cache_serves_only_its_own_source() {
    let source =
        "function used(a) { return (b => a + b)(1) } class Unused { x = 5; m() { return () => this.x } } used(1)";
    let run = |source: &str, cache: &[u8]| {
        let mut engine = Engine::new().unwrap();
        let script = Script::with_cache(&mut engine, "main.js", source, cache).unwrap();
        let sum = script.run::<i32>(&mut engine).unwrap();
        let cache = script.code_cache(&mut engine).unwrap();
        (script.is_from_cache(), sum + engine.eval::<i32>("new Unused().m()()").unwrap(), cache)
    };
    let (is_cached, sum, cache) = run(source, &[]);
    assert_eq!((is_cached, sum), (false, 7));
    assert_eq!(run(source, &cache), (true, 7, cache.clone()));
    let (is_cached, sum, _) = run(&source.replace("used(1)", "used(2)"), &cache);
    assert_eq!((is_cached, sum), (false, 8));
    assert_eq!(run(source, &cache[..cache.len() - 1]), (false, 7, cache));
}
