//! Serde in both directions.

use std::collections::BTreeMap;

use ::serde::{Deserialize, Serialize};
use cutaway::{Engine, Options, Realm, Serde};

use crate::{engine, exception, json, small_engine, stressed_engine};

#[derive(Serialize, Deserialize, Clone, PartialEq, Debug)]
enum Payment {
    Cash,
    Voucher(String),
    Split(u8, char),
    Card { last: u16 },
}

#[derive(Serialize, Deserialize, Clone, PartialEq, Debug, Default)]
struct Order {
    id: u64,
    price: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    parent: Option<Box<Order>>,
    payments: Vec<Payment>,
    #[serde(rename = "__proto__")]
    counts: BTreeMap<i32, (bool, ())>,
}

fn orders() -> Vec<Order> {
    let payments = [Payment::Cash, Payment::Voucher("é€".into()), Payment::Split(1, 'x'), Payment::Card { last: 4 }];
    let order = |id: u64| Order {
        id: id << (id % 3 * 16),
        price: id as f64 * 1.25 + 0.125 * (id % 2) as f64,
        note: id.is_multiple_of(4).then(|| format!("note {id}")),
        parent: id.is_multiple_of(5).then(Box::default),
        payments: payments[..id as usize % 5].to_vec(),
        counts: [(-1, (true, ())), (id as i32, (false, ()))].into(),
    };
    (0..60).map(order).collect()
}

#[test]
fn values_take_the_form_of_their_json_and_come_back() {
    let cx = &mut stressed_engine();
    cx.set("orders", Serde(orders())).unwrap();
    assert_eq!(serde_json::from_str::<Vec<Order>>(&json(cx, "orders")).unwrap(), orders());
    assert_eq!(cx.get::<Serde<Vec<Order>>>("orders").unwrap().0, orders());
    let extremes = (u64::MAX, i128::MIN, u128::MAX, f64::INFINITY);
    assert_eq!(cx.convert::<Serde<(u64, i128, u128, f64)>>(Serde(extremes)).unwrap().0, extremes);
}

#[test]
fn the_objects_of_a_struct_share_a_shape_in_each_realm() {
    let cx = &mut Engine::builder().options(Options { allow_natives: true, ..Options::default() }).build().unwrap();
    for realm in [cx.realm(), Realm::new(cx).unwrap(), cx.realm()] {
        let script = "var [a, b] = pair; %HaveSameMap(a, b) && a instanceof Object && (a.price++, b.price === 0.5)";
        let pair = [(); 2].map(|()| Order { price: 0.5, ..Order::default() });
        assert!(realm.enter(cx, |cx| cx.set("pair", Serde(pair)).and_then(|()| cx.eval::<bool>(script))).unwrap());
    }
}

#[test]
fn collections_views_and_getters_can_be_read() {
    let script = "({ map: new Map([['a', 1]]), set: new Set([2]), view: new Int8Array([3]), get late() { return 4.5 },
                     missing: undefined, [Symbol()]: 1, proxy: new Proxy([5], {}) })";
    let Serde::<serde_json::Value>(value) = stressed_engine().eval(script).unwrap();
    assert_eq!(value.to_string(), r#"{"late":4.5,"map":{"a":1},"proxy":[5],"set":[2],"view":[3]}"#);
}

#[test]
fn a_mismatch_says_where_it_is() {
    let cx = &mut engine();
    for (script, message) in [
        (
            "[{ payments: ['Cash', { Card: { last: '1' } }] }]",
            "0.payments.1.Card.last: invalid type: string \"1\", expected u16",
        ),
        ("[{ id: 1.5 }]", "0.id: invalid type: floating point `1.5`, expected u64"),
        ("[{ id: undefined }]", "0: missing field `id`"),
        ("[{ payments: [{ Split: [1, 'x', 2] }] }]", "0.payments.0.Split: too many members"),
        ("[() => {}]", "0: invalid type: function, expected struct Order"),
    ] {
        assert_eq!(exception(cx.eval::<Serde<Vec<Order>>>(script)).message, format!("TypeError: {message}"));
    }
    assert_eq!(exception(cx.eval::<Serde<Order>>("({ get id() { throw 'mine' } })")).message, "mine");
}

#[test]
fn cycles_and_shared_parts_cannot_exhaust_the_host() {
    let cx = &mut small_engine();
    for (script, message) in [
        ("var cycle = {}; cycle.next = [cycle]", "Maximum call stack size exceeded"),
        ("var tree = []; for (let i = 0; i < 60; i++) tree = [tree, tree]", "The value is too large to convert"),
    ] {
        let result = cx.eval::<Serde<serde_json::Value>>(script).map(drop);
        assert_eq!(exception(result).message, format!("RangeError: {message}"));
    }
}
