const { createElement: h, useId, useMemo } = React;

function Card({ name, cents, stock }) {
  const id = useId();
  return h("article", { className: stock ? "card" : "card sold-out" },
    h("h2", null, name),
    h("p", null, "€", (cents / 100).toFixed(2)),
    h("label", { htmlFor: id }, "Count"),
    h("input", { id, type: "number", max: stock, defaultValue: Math.min(stock, 1), disabled: !stock }));
}

function Page({ number, products }) {
  const sorted = useMemo(() => products.toSorted((a, b) => a.cents - b.cents), [products]);
  return h("main", null,
    h("h1", null, `Page ${number + 1}`),
    sorted.map((product) => h(Card, { key: product.id, ...product })));
}

globalThis.renderPage = (page) => ReactDOMServer.renderToString(h(Page, page));
