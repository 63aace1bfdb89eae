//! A host for plug-ins that it does not trust: each gets an engine of its own, with limits and two functions.
//!
//! A plug-in is a module whose default export checks an order. Try the ones beside this file:
//!
//! ```sh
//! cargo run --package cutaway --example plugins -- crates/cutaway/examples/plugins/*.mjs
//! ```

use std::collections::HashMap;
use std::time::Duration;
use std::{env, fs};

use cutaway::{Async, Coerced, Context, Engine, Function, Inspect, Promise, Rest, Result, Serde, Value};
use serde::{Deserialize, Serialize};

const HEAP_LIMIT: usize = 16 << 20;
const TIME_LIMIT: Duration = Duration::from_millis(200);

#[derive(Serialize)]
struct Order {
    item: &'static str,
    count: u32,
    cents: u64,
}

#[derive(Deserialize, Debug)]
#[serde(rename_all = "camelCase")]
enum Verdict {
    Accept,
    Discount { cents: u64 },
    Refuse(String),
}

/// Stands for a query of a database.
async fn stock_of(item: String) -> Result<u32, String> {
    HashMap::from([("tea", 40), ("teapot", 2)]).get(&*item).copied().ok_or(format!("we do not sell {item}"))
}

struct Plugin {
    engine: Engine,
    check: Function,
}

impl Plugin {
    fn load(name: &str, source: &str) -> Result<Plugin> {
        let mut engine = Engine::builder().heap_limit(HEAP_LIMIT).time_limit(TIME_LIMIT).build()?;
        engine.define("stockOf", |item: String| Async(stock_of(item)))?;
        engine.define("log", |cx: &mut Context, Rest(words): Rest<Value>| {
            Inspect::default().format(cx, &words).map(|line| println!("    {line}"))
        })?;
        let check = engine.eval_module(name, source)?.get(&mut engine, "default")?;
        Ok(Plugin { engine, check })
    }

    /// The plug-in's function may be async or not. After an error, the plug-in still works.
    async fn check(&mut self, order: &Order) -> Result<Verdict> {
        let Coerced::<Promise>(verdict) = self.check.call(&mut self.engine, (Serde(order),))?;
        verdict.wait(&mut self.engine).await.map(|Serde(verdict)| verdict)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let orders = [("tea", 12, 4800), ("teapot", 3, 7500), ("cake", 1, 350)];
    let orders = orders.map(|(item, count, cents)| Order { item, count, cents });
    for path in env::args().skip(1) {
        println!("{path}");
        let Ok(mut plugin) =
            Plugin::load(&path, &fs::read_to_string(&path)?).inspect_err(|error| println!("  {error}"))
        else {
            continue;
        };
        for order in &orders {
            let outcome = match pollster::block_on(plugin.check(order)) {
                Ok(Verdict::Accept) => "accepted".to_owned(),
                Ok(Verdict::Discount { cents }) => format!("{cents} cents off"),
                Ok(Verdict::Refuse(reason)) => format!("refused: {reason}"),
                Err(error) => format!("the plug-in failed: {error}"),
            };
            println!("  {} × {}: {outcome}", order.count, order.item);
        }
    }
    Ok(())
}
