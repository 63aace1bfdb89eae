//! Renders a shop's pages with React, on a pool of threads whose engines all start from one snapshot.
//!
//! ```sh
//! npm install --prefix target/react react@18 react-dom@18
//! cargo run --release --package cutaway --example react -- target/react/node_modules
//! ```

use std::error::Error;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use cutaway::{Engine, Function, Serde, Snapshot};
use serde::Serialize;

const LIBRARIES: [&str; 2] =
    ["react/umd/react.production.min.js", "react-dom/umd/react-dom-server-legacy.browser.production.min.js"];
const PAGES: u32 = 2000;
const PRODUCTS_ON_A_PAGE: u32 = 30;

#[derive(Serialize)]
struct Product {
    id: u32,
    name: String,
    cents: u32,
    stock: u32,
}

#[derive(Serialize)]
struct Page {
    number: u32,
    products: Vec<Product>,
}

fn page(number: u32) -> Page {
    let product = |id| Product { id, name: format!("Tea & cake №{id}"), cents: id * 37 % 5000, stock: id % 4 };
    Page { number, products: (number * PRODUCTS_ON_A_PAGE..).take(PRODUCTS_ON_A_PAGE as usize).map(product).collect() }
}

struct Renderer {
    engine: Engine,
    render: Function,
}

/// Loads the libraries and the shop, once. `bundle` is each script's name and text.
fn prepare(bundle: &[(&str, String)]) -> cutaway::Result<Snapshot> {
    let mut engine = Engine::new()?;
    // Where React's browser builds put themselves.
    engine.eval::<()>("var self = globalThis")?;
    bundle.iter().try_for_each(|(name, source)| engine.eval_named::<()>(name, source))?;
    engine.into_snapshot()
}

impl Renderer {
    fn new(shop: &Snapshot) -> cutaway::Result<Renderer> {
        let builder = Engine::builder().heap_limit(128 << 20).time_limit(Duration::from_secs(5));
        let mut engine = builder.snapshot(shop).build()?;
        Ok(Renderer { render: engine.get("renderPage")?, engine })
    }

    fn render(&mut self, page: &Page) -> cutaway::Result<String> {
        self.render.call(&mut self.engine, (Serde(page),))
    }
}

/// Takes pages until none is left, and gives the bytes that it rendered.
fn serve(shop: &Snapshot, next_page: &AtomicU32) -> cutaway::Result<usize> {
    let mut renderer = Renderer::new(shop)?;
    let numbers = std::iter::repeat_with(|| next_page.fetch_add(1, Relaxed)).take_while(|&number| number < PAGES);
    numbers.map(|number| renderer.render(&page(number)).map(|html| html.len())).sum()
}

fn main() -> Result<(), Box<dyn Error>> {
    let modules = env::args_os().nth(1).ok_or("name a node_modules folder that has React 18")?;
    let mut bundle = Vec::new();
    for name in LIBRARIES {
        let source = fs::read_to_string(Path::new(&modules).join(name));
        bundle.push((name, source.map_err(|error| format!("cannot read {name}: {error}"))?));
    }
    bundle.push(("shop.js", include_str!("shop.js").to_owned()));
    let shop = prepare(&bundle)?;
    println!("{:.200}…", Renderer::new(&shop)?.render(&page(0))?);

    let (threads, next_page, started) = (thread::available_parallelism()?.get(), AtomicU32::new(0), Instant::now());
    let bytes = thread::scope(|scope| {
        let pool: Vec<_> = (0..threads).map(|_| scope.spawn(|| serve(&shop, &next_page))).collect();
        pool.into_iter().map(|thread| thread.join().expect("a renderer panicked")).sum::<cutaway::Result<usize>>()
    })?;
    println!("{PAGES} pages, {bytes} bytes, on {threads} threads in {:.0?}", started.elapsed());
    Ok(())
}
