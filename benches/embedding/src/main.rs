//! Measures one case in one engine, and prints the figure: `embedding-bench [cutaway|rquickjs CASE]`.
//!
//! With no arguments it lists the cases, each after its unit. Every call checks its result.

mod ours;
mod theirs;

use std::time::{Duration, Instant};
use std::{env, fs};

use serde::{Deserialize, Serialize};

const BATCH_TIME: Duration = Duration::from_millis(2);
const CASE_TIME: Duration = Duration::from_millis(500);
const MIN_BATCHES: u32 = 30;
const LIVE_ENGINES: usize = 1000;
/// The calls that `callHost` makes.
const HOST_CALLS: i32 = 1000;

/// What each engine runs first. `hostAdd` is a Rust closure.
const FUNCTIONS: &str = "
    var kept;
    function add(a, b) { return a + b }
    function callHost(count) { let sum = 0; for (let i = 0; i < count; i++) sum = hostAdd(sum, 1); return sum }
    function keep(value) { kept = value; return value.length }
    function give() { return kept }";

#[derive(Serialize, Deserialize)]
struct Order {
    id: u32,
    customer: String,
    price: f64,
    paid: bool,
    tags: Vec<String>,
}

fn orders(count: u32) -> Vec<Order> {
    let tags = || vec!["gift".to_owned(), "express".to_owned()];
    let order =
        |id| Order { id, customer: format!("customer {id}"), price: f64::from(id) + 0.5, paid: true, tags: tags() };
    (0..count).map(order).collect()
}

/// What crosses the boundary, in either direction.
enum Cargo {
    Text(String),
    Orders(Vec<Order>),
}

enum Case {
    CallScript,
    CallHost,
    Send(Cargo),
    Receive(Cargo),
    NewEngine,
    LiveEngines,
}

impl Case {
    fn all() -> Vec<(&'static str, String, Case)> {
        let cargoes: [(_, _, fn() -> Cargo); 5] = [
            ("ns", "16 bytes of text", || Cargo::Text("word".repeat(4))),
            ("µs", "1 MB of ASCII", || Cargo::Text("word".repeat(1 << 18))),
            ("µs", "1 MB of other text", || Cargo::Text("ab€é ".repeat(1 << 17))),
            ("ns", "1 struct", || Cargo::Orders(orders(1))),
            ("µs", "10,000 structs", || Cargo::Orders(orders(10_000))),
        ];
        let mut cases = vec![
            ("ns", "call JavaScript".to_owned(), Case::CallScript),
            ("ns", "call Rust".to_owned(), Case::CallHost),
        ];
        for (unit, name, cargo) in cargoes {
            cases.push((unit, format!("send {name}"), Case::Send(cargo())));
            cases.push((unit, format!("receive {name}"), Case::Receive(cargo())));
        }
        cases.push(("µs", "new engine, 1 + 1, drop".to_owned(), Case::NewEngine));
        cases.push(("KB", "each of 1,000 engines".to_owned(), Case::LiveEngines));
        cases
    }
}

/// The nanoseconds of one turn, in the fastest batch, which a busy machine disturbs least.
fn time(mut turn: impl FnMut()) -> f64 {
    let (started, mut count, mut batches, mut best) = (Instant::now(), 1, 0, f64::INFINITY);
    while started.elapsed() < CASE_TIME || batches < MIN_BATCHES {
        let batch = Instant::now();
        (0..count).for_each(|_| turn());
        match batch.elapsed() {
            short if short < BATCH_TIME => count *= 2,
            enough => (batches, best) = (batches + 1, best.min(enough.as_nanos() as f64 / f64::from(count))),
        }
    }
    best
}

/// The resident bytes that each of many engines adds, with its share of the page tables.
fn weigh<T>(create: impl Fn() -> T) -> f64 {
    let resident = || {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let lines = status.lines().filter(|line| line.starts_with("VmRSS:") || line.starts_with("VmPTE:"));
        lines.map(|line| line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0).sum::<f64>()
    };
    let before = resident();
    let engines: Vec<T> = (0..LIVE_ENGINES).map(|_| create()).collect();
    (resident() - before) / engines.len() as f64
}

fn main() {
    let (words, cases) = (env::args().skip(1).collect::<Vec<_>>(), Case::all());
    let [engine, wanted] = &words[..] else {
        return cases.iter().for_each(|(unit, name, _)| println!("{unit} {name}"));
    };
    let (unit, _, case) = cases.iter().find(|case| case.1 == *wanted).expect("no case has this name");
    let figure = match engine.as_str() {
        "cutaway" => ours::measure(case).unwrap(),
        "rquickjs" => theirs::measure(case).unwrap(),
        other => panic!("{other} is no engine"),
    };
    println!("{}", if *unit == "ns" { figure } else { figure / 1e3 });
}
