//! The cases in Cutaway.

use cutaway::{Engine, Function, Result, Serde};

use crate::{Cargo, Case, FUNCTIONS, HOST_CALLS, Order, time, weigh};

fn used_engine() -> Engine {
    let mut engine = Engine::new().unwrap();
    assert_eq!(engine.eval::<i32>("1 + 1").unwrap(), 2);
    engine
}

pub fn measure(case: &Case) -> Result<f64> {
    let cx = &mut Engine::new()?;
    cx.define("hostAdd", |a: i32, b: i32| a + b)?;
    cx.eval::<()>(FUNCTIONS)?;
    let [add, call_host, keep, give] =
        ["add", "callHost", "keep", "give"].map(|name| cx.get::<Function>(name).unwrap());
    let mut send = |cargo: &Cargo| match cargo {
        Cargo::Text(text) => keep.call::<usize>(cx, (text,)).unwrap(),
        Cargo::Orders(orders) => keep.call(cx, (Serde(orders),)).unwrap(),
    };
    Ok(match case {
        Case::CallScript => time(|| assert_eq!(add.call::<i32>(cx, (1, 2)).unwrap(), 3)),
        Case::CallHost => {
            time(|| assert_eq!(call_host.call::<i32>(cx, (HOST_CALLS,)).unwrap(), HOST_CALLS)) / f64::from(HOST_CALLS)
        }
        Case::Send(cargo) => time(|| assert!(send(cargo) > 0)),
        Case::Receive(cargo) => {
            send(cargo);
            time(|| match cargo {
                Cargo::Text(text) => assert_eq!(give.call::<String>(cx, ()).unwrap().len(), text.len()),
                Cargo::Orders(all) => assert_eq!(give.call::<Serde<Vec<Order>>>(cx, ()).unwrap().0.len(), all.len()),
            })
        }
        Case::NewEngine => time(|| drop(used_engine())),
        Case::LiveEngines => weigh(used_engine),
    })
}
