// Handlebars compiles a shop's page templates and renders orders through them, with partials, helpers and escaping.
library({
  input({ random }) {
    const page = (number) => `<h1>Shop ${number}: {{customer.name}}</h1>
      {{#if customer.member}}<p>Welcome back, {{upper customer.name}}!</p>{{else}}<a href="/join/{{id}}">Join</a>{{/if}}
      <table>{{#each items}}{{> row currency=../currency}}{{else}}<tr><td>Nothing yet</td></tr>{{/each}}</table>
      {{#with customer}}<address>{{#each address}}{{this}}{{#unless @last}}, {{/unless}}{{/each}}</address>{{/with}}`;
    const word = () => random.pick(["Tea & milk", "<b>Rye</b>", "O'Hara", "Plum", "Kettle", "Añejo"]);
    const order = (id) => ({
      id,
      currency: random.pick(["€", "$"]),
      customer: { name: word(), member: random.int(2) === 0, address: random.list(3, word) },
      items: random.list(random.int(10), () => ({ title: word(), cents: random.int(10000) })),
    });
    return { pages: random.list(80, page), orders: random.list(130, order) };
  },
  run({ pages, orders }, { require, emit }) {
    const Handlebars = require("handlebars/dist/handlebars.js");
    Handlebars.registerHelper({ upper: (text) => text.toUpperCase(), price: (cents) => (cents / 100).toFixed(2) });
    Handlebars.registerPartial("row", "<tr><td>{{@index}}</td><td>{{title}}</td><td>{{currency}}{{price cents}}</td></tr>");
    for (const page of pages) {
      const render = Handlebars.compile(page);
      for (const order of orders) emit(render(order));
    }
  },
});
