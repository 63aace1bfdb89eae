// Uses Chrome DevTools as a person would: node devtools.cjs SCREENSHOTS ENGINE [FLAG...]
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { chromium } = require("playwright-core");

const PROGRAM = `class Order {
  constructor(item, price, count) {
    Object.assign(this, { item, price, count });
  }
}

function cost(order) {
  const net = order.price * order.count;
  const tax = net * 0.2;
  return net + tax;
}

function total(orders) {
  let sum = 0;
  for (const order of orders) sum += cost(order);
  return sum;
}

var _____testArray_____ = [{ value: "hello" }, { value: 9999 }];
var orders = [new Order("tea", 4, 3), new Order("cake", 2.5, 2)];
var wipe = () => (orders = []);
setTimeout(() => {
  console.log("total", total(orders), orders);
  setInterval(() => {
    for (const end = Date.now() + 100; Date.now() < end; ) for (let i = 0; i < 1e5; i++) total(orders);
  }, 1);
});
`;
const PATIENCE_MS = Number(process.env.PATIENCE ?? 120) * 1000;
const CHROMIUM_FLAGS = `--headless --disable-gpu --disable-background-networking --disable-component-update --disable-sync
  --no-first-run --remote-debugging-port=0`.split(/\s+/);

const [screenshots, engine, ...flags] = process.argv.slice(2);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "cutaway-devtools-"));
const children = [];

// Gives the address that the program prints.
function start(program, words) {
  const child = spawn(program, words, { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  children.push(child);
  return new Promise((resolve, reject) => {
    let printed = "";
    child.stderr.on("data", (part) => (printed += part).match(/ws:\/\/(\S+)\n/)?.slice(1).forEach(resolve));
    child.on("error", reject).on("exit", () => reject(new Error(`${program} has ended: ${printed}`)));
  });
}

const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();
const open = (page, name) => page.getByRole("tab", { name, exact: true }).first().click();

async function type(page, text) {
  await page.getByRole("textbox", { name: "Console prompt" }).click();
  await page.keyboard.type(text, { delay: 15 });
}

const STEPS = {
  async debugger(page) {
    const pausesAt = (line) => page.locator(".call-frame-item.selected", { hasText: `shop.js:${line}` }).waitFor();
    await pausesAt(1);
    await page.locator(".cm-lineNumbers .cm-gutterElement", { hasText: /^8$/ }).click();
    await page.locator(".breakpoint-item").waitFor();
    for (const [key, line] of [["F8", 8], ["F10", 9], ["F10", 10]]) {
      await page.keyboard.press(key);
      await pausesAt(line);
    }
    await sees(page, /tax\s*:?\s*2\.4/);
    await sees(page, "setTimeout");
  },

  async console(page) {
    await open(page, "Console");
    await type(page, "order.item.toUpperCase() + net");
    await sees(page, "'TEA12'");
    await page.keyboard.press("Enter");
    await type(page, "wipe()");
    await page.waitForTimeout(1000);
    await page.keyboard.press("Control+a");
    await page.keyboard.type("'orders: ' + orders.length\n");
    await sees(page, "'orders: 2'");
    await open(page, "Sources");
    await page.getByRole("button", { name: "Deactivate breakpoints" }).click();
    await page.keyboard.press("F8");
    await open(page, "Console");
    await sees(page, /total 20\.4.*Order, Order/);
  },

  async profile(page) {
    await open(page, "Performance");
    // "Record and reload" matches too, and is disabled for a program that has no page.
    await page.getByRole("button", { name: "Record", disabled: false }).last().click();
    await page.getByRole("button", { name: "Stop" }).last().waitFor();
    await page.waitForTimeout(1500);
    await page.getByRole("button", { name: "Stop" }).last().click();
    await page.getByRole("tab", { name: "Bottom-up" }).waitFor();
    await page.waitForTimeout(500);
    await page.keyboard.press("Escape");
    await open(page, "Bottom-up");
    await page.locator("tr.data-grid-data-grid-node", { hasText: /cost.*shop\.js/ }).first().waitFor();
  },

  async snapshot(page) {
    const row = (text) => page.locator("tr.data-grid-data-grid-node", { hasText: text }).filter({ visible: true }).first();
    const search = async (text) => {
      await page.keyboard.press("Control+f");
      await page.keyboard.press("Control+a");
      await page.keyboard.type(`${text}\n`);
    };
    await page.setViewportSize({ width: 1200, height: 1000 });
    await open(page, "Memory");
    await page.getByRole("button", { name: "Take heap snapshot" }).click();
    await row("(string)").waitFor();
    await row("(string)").click();
    await search("hello");
    // The other match is the source text.
    await sees(page, "1 of 2");
    await page.waitForTimeout(1000);
    if (!/^\W*"hello"/.test(await page.locator("tr.data-grid-data-grid-node.selected").first().innerText())) {
      await page.keyboard.press("Enter");
    }
    await row(/_____testArray_____.*global/).waitFor();
    const retainers = await page.locator(".retaining-paths-view tr.data-grid-data-grid-node").allInnerTexts();
    assert.match(retainers.join("\n"), /value\s*in\s*(Object|\{value\})[^]*\[0\]\s*in\s*Array[^]*_____testArray_____\s*in\s*global/);

    // A search passes over what takes no room, so the Smi is found by opening its object.
    await page.getByRole("textbox", { name: "Filter by class" }).click();
    await page.keyboard.type("{value}");
    await page.waitForTimeout(1500);
    await row("{value}").click();
    for (const key of ["Right", "Down", "Down", "Right", "Up", "Right"]) {
      await page.keyboard.press(`Arrow${key}`, { delay: 600 });
    }
    await row(/value.*smi number/).waitFor();
  },
};

async function main() {
  fs.writeFileSync(path.join(folder, "shop.js"), PROGRAM);
  const target = await start(engine, [...flags, "--inspect-brk=127.0.0.1:0", "shop.js"]);
  const asRoot = process.getuid() === 0 ? ["--no-sandbox"] : [];
  // Connecting waits for each open page, so the first is a blank one.
  const address = await start("chromium", [...CHROMIUM_FLAGS, ...asRoot, `--user-data-dir=${folder}/profile`, "about:blank"]);
  const browser = await chromium.connectOverCDP(`ws://${address}`, { timeout: PATIENCE_MS });
  const page = await browser.contexts()[0].newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  await page.setViewportSize({ width: 1200, height: 680 });
  await page.goto(`http://${address.split("/")[0]}/devtools/js_app.html?v8only=true&ws=${target}`);
  for (const [name, step] of Object.entries(STEPS)) {
    await step(page).finally(() => page.screenshot({ path: path.join(screenshots, `${name}.png`) }));
    console.log(`ok ${name}`);
  }
}

main().finally(async () => {
  await Promise.all(children.filter((child) => child.kill()).map((child) => once(child, "exit")));
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
});
