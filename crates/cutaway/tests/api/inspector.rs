//! A debugger that attaches to an embedded engine.

use std::net::TcpStream;
use std::thread;

use cutaway::{Async, Inspector, Promise};
use serde_json::{Value, json};
use tungstenite::WebSocket;

use super::*;

fn connect(url: &str) -> WebSocket<TcpStream> {
    tungstenite::client(url, TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap()).unwrap().0
}

/// Gives the first message after the request that has something at `pointer`.
fn ask(socket: &mut WebSocket<TcpStream>, method: &str, params: Value, pointer: &str) -> Value {
    socket.send(json!({"id": 1, "method": method, "params": params}).to_string().into()).unwrap();
    let mut messages = std::iter::repeat_with(|| serde_json::from_slice::<Value>(&socket.read().unwrap().into_data()));
    messages.find_map(|message| message.unwrap().pointer(pointer).cloned()).unwrap()
}

#[test]
fn a_debugger_changes_a_script_of_the_host() {
    let mut engine = engine();
    let inspector = Inspector { url_of: |name| format!("app://{name}"), ..Inspector::default() };
    let url = engine.open_inspector("127.0.0.1:0", &inspector).unwrap();
    let client = thread::spawn(move || {
        let socket = &mut connect(&url);
        ask(socket, "Debugger.enable", json!({}), "/result");
        let url = ask(socket, "Runtime.runIfWaitingForDebugger", json!({}), "/params/callFrames/0/url");
        ask(socket, "Debugger.stepInto", json!({}), "/params/callFrames");
        ask(
            socket,
            "Debugger.evaluateOnCallFrame",
            json!({"callFrameId": "0", "expression": "n = 21"}),
            "/result/result",
        );
        url
    });
    engine.wait_for_debugger().unwrap();
    assert_eq!(engine.eval_named::<u32>("main.js", "(n => n * 2)(1)").unwrap(), 42);
    assert_eq!(client.join().unwrap(), "app://main.js");
}

#[test]
fn an_awaited_engine_serves_its_debugger_until_the_inspector_closes() {
    let mut engine = engine();
    let url = engine.open_inspector("localhost:0", &Inspector::default()).unwrap();
    engine.define("forever", || Async(std::future::pending::<()>())).unwrap();
    let answer: Promise = engine.eval("forever(); new Promise(resolve => globalThis.give = resolve)").unwrap();
    let mut socket = connect(&url);
    let client = thread::spawn(move || {
        ask(&mut socket, "Runtime.evaluate", json!({"expression": "give(7)"}), "/result");
        socket.read().is_err()
    });
    assert_eq!(pollster::block_on(answer.wait::<u32>(&mut engine)).unwrap(), 7);
    engine.close_inspector();
    assert!(client.join().unwrap() && !engine.has_debugger());
    assert_eq!(engine.eval::<u32>("debugger; 1").unwrap(), 1);
}
