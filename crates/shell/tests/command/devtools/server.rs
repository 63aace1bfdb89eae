//! Who may connect, and what a client cannot do to the program.

use super::*;

fn get(program: &Debuggee, path: &str, headers: &str) -> String {
    let (mut socket, mut answer) = (TcpStream::connect(program.address()).unwrap(), String::new());
    write!(socket, "GET {path} HTTP/1.1\r\n{headers}\r\n").unwrap();
    BufReader::new(socket)
        .take(if headers.contains("Upgrade") { 12 } else { 1 << 16 })
        .read_to_string(&mut answer)
        .unwrap();
    answer
}

#[test]
fn only_this_machine_may_connect_and_only_at_the_secret_path() {
    let [program, other] =
        [(); 2].map(|()| Debuggee::start(&["--inspect=127.0.0.1:0"], &[("a.js", "setTimeout(() => {}, 1e5)")]));
    let [path, other_path] = [&program, &other].map(|program| &program.url[program.url.rfind('/').unwrap()..]);
    assert!(path.len() > 32 && path != other_path);
    let host = format!("Host: {}\r\n", program.address());
    assert_has(&get(&program, "/json/list", &host), &["200 OK", &program.url, r#""type":"node""#, r#""title":"a.js""#]);
    assert_has(&get(&program, "/json/version", "Host: localhost\r\n"), &["200 OK", "Protocol-Version"]);
    let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
    for (path, headers, status) in [
        (path, host.clone(), 101),
        (path, format!("{host}Origin: devtools://devtools\r\n"), 101),
        (path, format!("{host}Origin: http://127.0.0.1:8080\r\n"), 101),
        (path, format!("{host}Origin: https://example.com\r\n"), 403),
        (path, format!("{host}Origin: http://localhost.example.com\r\n"), 403),
        (path, format!("{host}Origin: null\r\n"), 403),
        (path, "Host: example.com\r\n".into(), 403),
        (path, String::new(), 403),
        (other_path, host.clone(), 404),
        ("/", host.clone(), 404),
    ] {
        assert_eq!(get(&program, path, &(headers.clone() + upgrade)), format!("HTTP/1.1 {status}"), "{headers}");
    }
    assert!(!get(&program, "/json", "Host: example.com\r\n").contains(path));
}

#[test]
fn an_address_that_cannot_be_used_is_named() {
    let refusal = "a debugger can run any code, so only a loopback address will do; use a tunnel from elsewhere";
    run(&["--inspect=0.0.0.0:0", "-e", "0"]).fails(1, &format!("cutaway: cannot listen on 0.0.0.0:0: {refusal}"));
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let message = format!("cutaway: cannot listen on {address}: Address already in use (os error 98)");
    run(&[&format!("--inspect={address}"), "-e", "0"]).fails(1, &message);
}

#[test]
fn nonsense_gets_an_error_and_a_client_that_vanishes_leaves_the_program_running() {
    let mut client = Client::new(&[], "let n = 0;\nfor (let i = 0; i < 3; i++) {\n n++;\n debugger;\n}\nprint(n)");
    for (text, code) in
        [("{", -32700), ("[]", -32600), (r#"{"id": "a"}"#, -32600), (r#"{"id": 0, "method": "A.b"}"#, -32601)]
    {
        client.socket.send(text.into()).unwrap();
        assert_eq!(client.receive()["error"]["code"], code, "{text}");
    }
    let methods = "Runtime.evaluate Runtime.getProperties Runtime.callFunctionOn Runtime.awaitPromise Debugger.setBreakpoint \
        Debugger.evaluateOnCallFrame Debugger.setVariableValue Debugger.getScriptSource Debugger.setBreakpointByUrl";
    let wrong = json!({"objectId": "99", "callFrameId": "7", "scriptId": "-1", "urlRegex": "(", "lineNumber": 1, "expression": 5});
    for (method, params) in
        methods.split(' ').flat_map(|method| [json!(7), wrong.clone()].map(|params| (method, params)))
    {
        assert!(client.request(method, params)["error"]["message"].is_string(), "{method}");
    }
    client.set_breakpoint(3, "");
    assert_eq!(client.go("Debugger.resume"), ":3");
    client.socket.get_mut().write_all(&[0xff; 40]).unwrap();
    assert_eq!(client.leave(), "3\n");
}

#[test]
fn a_new_client_takes_the_place_of_the_one_before() {
    let mut client = Client::attach(Debuggee::start(
        &["--inspect=0"],
        &[("a.js", "console.log('early'); for (globalThis.on = 1; on;);")],
    ));
    assert_eq!(client.event("Runtime.consoleAPICalled")["args"][0]["value"], "early");
    client.go("Debugger.pause");
    let mut first = std::mem::replace(&mut client.socket, client.program.connect());
    assert!(first.read().is_err());
    client.call("Runtime.evaluate", json!({"expression": "on = 0"}));
    assert_eq!(client.leave(), "early\n");
}

#[test]
fn the_time_limit_ends_a_pause() {
    let mut client = Client::new(&["--timeout=2"], "print(1)");
    assert_eq!(client.program.finish(), (Some(1), String::new()));
}
