//! The cases in rquickjs. Its context is entered once, outside what is timed.

use rquickjs::{Context, Ctx, Function, Result, Runtime};
use rquickjs_serde::{from_value, to_value};

use crate::{Cargo, Case, FUNCTIONS, HOST_CALLS, Order, time, weigh};

fn used_engine() -> Context {
    let context = Context::full(&Runtime::new().unwrap()).unwrap();
    assert_eq!(context.with(|cx| cx.eval::<i32, _>("1 + 1").unwrap()), 2);
    context
}

pub fn measure(case: &Case) -> Result<f64> {
    used_engine().with(|cx| measure_in(cx, case))
}

fn measure_in(cx: Ctx, case: &Case) -> Result<f64> {
    cx.globals().set("hostAdd", Function::new(cx.clone(), |a: i32, b: i32| a + b)?)?;
    cx.eval::<(), _>(FUNCTIONS)?;
    let [add, call_host, keep, give] =
        ["add", "callHost", "keep", "give"].map(|name| cx.globals().get::<_, Function>(name).unwrap());
    let send = |cargo: &Cargo| match cargo {
        Cargo::Text(text) => keep.call::<_, usize>((text,)).unwrap(),
        Cargo::Orders(orders) => keep.call((to_value(cx.clone(), orders).unwrap(),)).unwrap(),
    };
    Ok(match case {
        Case::CallScript => time(|| assert_eq!(add.call::<_, i32>((1, 2)).unwrap(), 3)),
        Case::CallHost => {
            time(|| assert_eq!(call_host.call::<_, i32>((HOST_CALLS,)).unwrap(), HOST_CALLS)) / f64::from(HOST_CALLS)
        }
        Case::Send(cargo) => time(|| assert!(send(cargo) > 0)),
        Case::Receive(cargo) => {
            send(cargo);
            time(|| match cargo {
                Cargo::Text(text) => assert_eq!(give.call::<_, String>(()).unwrap().len(), text.len()),
                Cargo::Orders(all) => {
                    assert_eq!(from_value::<Vec<Order>>(give.call(()).unwrap()).unwrap().len(), all.len())
                }
            })
        }
        Case::NewEngine => time(|| drop(used_engine())),
        Case::LiveEngines => weigh(used_engine),
    })
}
