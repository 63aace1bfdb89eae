//! The DevTools protocol, as a client speaks it.

mod console;
mod memory;
mod pausing;
mod server;

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};
use std::net::TcpStream;
use std::process::{Child, ChildStderr};

use serde_json::{Value, json};
use tungstenite::WebSocket;

use super::*;

/// The tiers that a paused program may be in.
const TIERS: [&[&str]; 5] = [
    &[],
    &["--always-sparkplug"],
    &["--always-turbofan"],
    &["--jit-fuzzing"],
    &["--jit-fuzzing", "--gc-stress", "--verify-heap"],
];

/// A program that listens for a debugger.
struct Debuggee {
    child: Child,
    errors: BufReader<ChildStderr>,
    url: String,
    _folder: Folder,
}

impl Debuggee {
    fn start(flags: &[&str], files: &[(&str, &str)]) -> Debuggee {
        let (folder, mut command) = (Folder::with(files), Command::new(env!("CARGO_BIN_EXE_cutaway")));
        command.current_dir(&folder.0).arg("--timeout=30").args(flags).arg(files[0].0);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut errors, mut line) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        errors.read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("Debugger listening on ").unwrap_or_else(|| panic!("{line}")).to_owned();
        Debuggee { child, errors, url, _folder: folder }
    }

    fn address(&self) -> &str {
        self.url.split('/').nth(2).unwrap()
    }

    fn connect(&self) -> WebSocket<TcpStream> {
        let socket = TcpStream::connect(self.address()).unwrap();
        socket.set_read_timeout(Some(TIME_LIMIT)).unwrap();
        tungstenite::client(&self.url, socket).unwrap().0
    }

    /// Its exit status and its output.
    fn finish(&mut self) -> (Option<i32>, String) {
        let mut output = String::new();
        self.child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
        self.errors.read_to_string(&mut String::new()).unwrap();
        (self.child.wait().unwrap().code(), output)
    }
}

impl Drop for Debuggee {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

struct Client {
    program: Debuggee,
    socket: WebSocket<TcpStream>,
    events: VecDeque<Value>,
    last_id: u64,
    /// The latest `Debugger.paused`.
    pause: Value,
}

impl Client {
    fn connect(program: Debuggee) -> Client {
        let socket = program.connect();
        let mut client = Client { program, socket, events: VecDeque::new(), last_id: 0, pause: Value::Null };
        client.call("Runtime.enable", json!({}));
        client
    }

    fn attach(program: Debuggee) -> Client {
        let mut client = Client::connect(program);
        client.call("Debugger.enable", json!({}));
        client
    }

    /// Paused at the first statement.
    fn with_files(flags: &[&str], files: &[(&str, &str)]) -> Client {
        let mut client = Client::attach(Debuggee::start(&[&["--inspect-brk=0"], flags].concat(), files));
        client.go("Runtime.runIfWaitingForDebugger");
        assert_eq!(client.pause["reason"], "Break on start");
        client
    }

    fn new(flags: &[&str], program: &str) -> Client {
        Client::with_files(flags, &[("main.js", program)])
    }

    fn receive(&mut self) -> Value {
        serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap()
    }

    fn post(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.socket.send(json!({"id": self.last_id, "method": method, "params": params}).to_string().into()).unwrap();
        self.last_id
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.post(method, params);
        loop {
            match self.receive() {
                answer if answer["id"] == id => return answer,
                event => self.events.push_back(event),
            }
        }
    }

    #[track_caller]
    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut answer = self.request(method, params);
        assert_eq!(answer["error"], Value::Null, "{method}");
        answer["result"].take()
    }

    #[track_caller]
    fn event(&mut self, method: &str) -> Value {
        loop {
            if let Some(index) = self.events.iter().position(|event| event["method"] == method) {
                return self.events.remove(index).unwrap()["params"].take();
            }
            assert!(
                self.events.iter().all(|event| event["method"] != "Runtime.executionContextDestroyed"),
                "no {method}"
            );
            let event = self.receive();
            self.events.push_back(event);
        }
    }

    /// Calls a method that leads to a pause, and gives its place as `function:line`.
    #[track_caller]
    fn go(&mut self, method: &str) -> String {
        self.call(method, json!({}));
        self.pause = self.event("Debugger.paused");
        self.stack().remove(0)
    }

    fn stack(&self) -> Vec<String> {
        let place = |frame: &Value| {
            format!(
                "{}:{}",
                frame["functionName"].as_str().unwrap(),
                frame["location"]["lineNumber"].as_u64().unwrap() + 1
            )
        };
        self.pause["callFrames"].as_array().unwrap().iter().map(place).collect()
    }

    fn set_breakpoint(&mut self, line: u32, condition: &str) -> Value {
        self.call(
            "Debugger.setBreakpointByUrl",
            json!({"urlRegex": "main\\.m?js$", "lineNumber": line - 1, "condition": condition}),
        )
    }

    fn evaluate(&mut self, frame: usize, expression: &str) -> String {
        let id = self.pause["callFrames"][frame]["callFrameId"].clone();
        show(&self.call("Debugger.evaluateOnCallFrame", json!({"callFrameId": id, "expression": expression}))["result"])
    }

    /// As `name=value`, with the internal and private ones.
    fn properties(&mut self, object: &Value) -> Vec<String> {
        let all = self.call("Runtime.getProperties", json!({"objectId": object["objectId"], "ownProperties": true}));
        let lists = ["result", "privateProperties", "internalProperties"].map(|list| all[list].as_array().cloned());
        let describe = |property: Value| format!("{}={}", property["name"].as_str().unwrap(), show(&property["value"]));
        lists.into_iter().flatten().flatten().map(describe).collect()
    }

    /// Each scope but the global one, as its type and its sorted variables.
    fn scopes(&mut self, frame: usize) -> Vec<String> {
        let chain = self.pause["callFrames"][frame]["scopeChain"].as_array().unwrap().clone();
        let describe = |scope: &Value| {
            let mut variables = self.properties(&scope["object"]);
            variables.sort();
            format!("{} {}", scope["type"].as_str().unwrap(), variables.join(" "))
        };
        chain[..chain.len() - 1].iter().map(describe).collect()
    }

    /// Leaves, and gives what the program has printed by its end.
    #[track_caller]
    fn leave(mut self) -> String {
        drop(self.socket);
        let (status, output) = self.program.finish();
        assert_eq!(status, Some(0), "{output}");
        output
    }
}

/// The first line of a remote object's description, and nothing for one that is missing.
fn show(remote: &Value) -> String {
    let text = remote["description"].as_str().map(String::from).or(remote.get("value").map(Value::to_string));
    text.or(remote["type"].as_str().map(String::from)).unwrap_or_default().lines().next().unwrap_or_default().into()
}
