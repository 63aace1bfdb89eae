//! Evaluating, and looking at values.

use super::*;

impl Client {
    fn type_in(&mut self, text: &str) -> Value {
        let params = json!({"expression": text, "replMode": true, "includeCommandLineAPI": true, "generatePreview": true, "objectGroup": "console"});
        self.call("Runtime.evaluate", params)["result"].take()
    }

    fn try_out(&mut self, text: &str) -> Value {
        self.request(
            "Runtime.evaluate",
            json!({"expression": text, "throwOnSideEffect": true, "timeout": 2000, "replMode": true}),
        )
    }
}

const STATE: &str = "var list = [3, 1, 2], map = new Map([[1, 2]]), bytes = new Uint8Array(2), sticky = /a/g, keys = map.keys();
let count = 0; const box = { n: 1, get bump() { return ++count }, get safe() { return this.n } };
const counter = (() => { let n = 0; return () => ++n })(), letters = (function* () { yield 1 })();
function push(all) { all.push(0) }
for (let i = 0; i < 1e4; i++) push([]);
/(z)/.test('z');
debugger;
print(list, map.size, bytes, sticky.lastIndex, keys.next().value, count, box.n, counter(), letters.next().value, RegExp.$1);";

#[test]
fn half_typed_text_has_no_effect() {
    for flags in TIERS {
        let mut client = Client::new(flags, STATE);
        client.go("Debugger.resume");
        let refused = "count++; count = 1; x = 1; var y; let y; function y() {}; box.n = 2; box['n']++; delete box.n; box.bump; counter(); \
            push(list); list.sort(); list.length = 0; [].push.call(list, 1); list.pop.bind(list)(); Reflect.set(box, 'n', 2); map.clear(); \
            map.set(2, 3); Object.assign(box, { n: 2 }); Object.freeze(box); new Uint8Array(bytes.buffer)[0] = 1; bytes.subarray().fill(1); \
            sticky.test('a'); 'a'.replace(sticky, ''); [...keys]; keys.next(); keys.drop(0).next(); letters.next(); [1].forEach(() => count++); \
            print(1); console.log(1); setTimeout(() => {}); Promise.reject(1); (async () => { await 0 })(); eval('count++'); quit(); \
            Function('box.n++')(); new (class extends function () { return box } { n = 2 }); Object.create(box).bump; \
            ({ __proto__: box, set() { super.n = 2 } }).set.call(box)";
        for text in refused.split("; ") {
            let result = &client.try_out(text)["result"]["result"];
            assert_eq!(show(result), "EvalError: Possible side-effect in debug-evaluate", "{flags:?} {text}");
        }
        for (text, value) in [
            ("box.safe + map.get(1) + Math.max(...list)", "6"),
            ("list.map((n) => n * 2).sort().join()", r#""2,4,6""#),
            ("(() => { const all = []; for (const n of list) push(all); return all.length })()", "3"),
            ("new (class { #n = 1; next() { return ++this.#n } })().next()", "2"),
            (
                "JSON.stringify({ ...box.constructor, a: [...map], b: /(b)/g.exec('b') })",
                r#""{\"a\":[[1,2]],\"b\":[\"b\",\"b\"]}""#,
            ),
            ("missing", "ReferenceError: missing is not defined"),
        ] {
            assert_eq!(show(&client.try_out(text)["result"]["result"]), value, "{flags:?} {text}");
        }
        assert_eq!(client.leave(), "3,1,2 1 0,0 0 1 0 1 1 1 z\n");
    }
}

#[test]
fn text_that_would_never_end_is_given_up() {
    let mut client = Client::new(&[], "print('alive')");
    for text in ["for (;;);", "/(a+)+b/.test('a'.repeat(99))"] {
        let answer =
            client.request("Runtime.evaluate", json!({"expression": text, "throwOnSideEffect": true, "timeout": 50}));
        assert_eq!(answer["error"]["message"], "Execution was terminated", "{text}");
    }
    let greedy = client.try_out("(() => { for (const all = []; ;) all.push(Array(1e5).fill(0)) })()");
    assert_has(&greedy.to_string(), &["EvalError"]);
    assert_eq!(client.leave(), "alive\n");
}

#[test]
fn values_are_described_without_running_the_program() {
    let mut client = Client::new(&[], "print(globalThis.ran)");
    for (text, description, preview) in [
        ("-0", "-0", ""),
        ("2n ** 64n", "18446744073709551616n", ""),
        ("Symbol('s')", "Symbol(s)", ""),
        ("[1, , 'a', {}]", "Array(4)", "0=1 2=a 3=Object"),
        ("new (class Point { #z = 3; x = 1 })", "Point", "#z=3 x=1"),
        (
            "({ get a() { ran = 1 }, get [Symbol.toStringTag]() { ran = 1 } })",
            "Object",
            "a= Symbol(Symbol.toStringTag)=",
        ),
        ("new Proxy({ a: 1 }, new Proxy({}, { get() { ran = 1 } }))", "Proxy(Object)", "a=1"),
        ("Promise.resolve(5)", "Promise", "[[PromiseState]]=fulfilled [[PromiseResult]]=5"),
        ("Object.defineProperty(new Error('e'), 'stack', { get() { ran = 1 } })", "Error: e", "stack= message=e"),
        ("new Uint8Array(1e7).subarray(0, 2)", "Uint8Array(2)", "0=0 1=0"),
        ("/a/g", "/a/g", "lastIndex=0"),
    ] {
        let remote = client.type_in(text);
        let parts = remote["preview"]["properties"].as_array().into_iter().flatten();
        let parts: Vec<_> = parts
            .map(|part| format!("{}={}", part["name"].as_str().unwrap(), part["value"].as_str().unwrap_or("")))
            .collect();
        assert_eq!((&*show(&remote), &*parts.join(" ")), (description, preview), "{text}");
        remote.get("className").map(|_| client.properties(&remote));
    }
    let map = client.type_in("new Map([['k', [1]]])");
    assert_eq!(map["preview"]["entries"][0]["value"]["description"], "Array(1)");
    assert_eq!(client.properties(&map), ["[[Entries]]=Array(1)", "[[Prototype]]=Map"]);
    let function = client.type_in("((n) => () => n)(1)");
    assert_has(&client.properties(&function).join(" "), &["[[FunctionLocation]]", "[[Scopes]]=Scopes[2]"]);
    assert_eq!(client.leave(), "undefined\n");
}

#[test]
fn the_console_awaits_redeclares_and_remembers() {
    let mut client =
        Client::attach(Debuggee::start(&["--inspect=0"], &[("a.js", "const timer = setInterval(() => {}, 1e5)")]));
    client.event("Debugger.scriptParsed");
    assert_eq!(
        ["let a = 1", "let a = 2; a", "$_ + 1"].map(|text| show(&client.type_in(text))),
        ["undefined", "2", "3"]
    );
    assert_eq!(client.type_in("await new Promise((resolve) => setTimeout(resolve, 10, 'late'))")["value"], "late");
    assert_eq!(client.call("Runtime.globalLexicalScopeNames", json!({}))["names"], json!(["timer", "a"]));
    let object = client.type_in("({ n: 2 })")["objectId"].take();
    let call = json!({"objectId": object, "functionDeclaration": "function (m, z) { return { all: [this.n * m.k, 1 / z + ''] } }",
        "arguments": [{"value": {"k": 1.5}}, {"unserializableValue": "-0"}], "returnByValue": true});
    assert_eq!(client.call("Runtime.callFunctionOn", call)["result"]["value"], json!({"all": [3, "-Infinity"]}));
    let unfinished =
        client.call("Runtime.compileScript", json!({"expression": "[1,", "sourceURL": "", "persistScript": false}));
    assert_eq!(show(&unfinished["exceptionDetails"]["exception"]), "SyntaxError: Unexpected end of input");
    client.type_in("(function say() { console.warn('%s', { a: '</b>' }) })()");
    let message = client.event("Runtime.consoleAPICalled");
    assert_eq!([&message["type"], &message["stackTrace"]["callFrames"][0]["functionName"]], ["warning", "say"]);
    assert_eq!(message["args"][1]["preview"]["properties"][0]["value"], "</b>");
    client.type_in("clearInterval(timer)");
    client.event("Runtime.executionContextDestroyed");
    assert_eq!(client.leave(), "");
}
