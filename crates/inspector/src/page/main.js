// The list of findings or functions, and what is selected.

const PAGE_LENGTH = 200;
const state = { list: findings.length > 0 ? "findings" : "functions", listing: "bytecode", finding: undefined, function: undefined, line: 0 };

function findingItem(finding) {
  const details = finding === state.finding && [
    html("p", {}, finding.message),
    html("p", { class: "advice" }, html("b", {}, "To mend: "), finding.advice),
  ];
  const times = finding.count === 1 ? "once" : `${formatCount(finding.count)} times`;
  return html(
    "button",
    { class: details ? "item chosen" : "item", onclick: () => selectFinding(finding) },
    html("div", {}, html("span", { class: `badge ${finding.kind}` }, finding.kind), html("small", { class: "count" }, times), html("b", {}, formatTime(finding.milliseconds))),
    html("div", {}, html("code", {}, functions[finding.function].name), html("small", {}, placeText(finding))),
    details,
  );
}

function functionItem(index) {
  const record = functions[index];
  const deopted = record.deoptimizations > 0 ? `, deoptimized ${record.deoptimizations}×` : "";
  return html(
    "button",
    { class: index === state.function ? "item chosen" : "item", onclick: () => selectFunction(index) },
    html("div", {}, html("code", {}, record.name), html("b", {}, formatTime(record.milliseconds))),
    html("div", {}, html("small", { class: `tier ${record.tier}` }, record.tier + deopted), html("small", {}, placeText(record))),
  );
}

function drawList(length = Math.max(PAGE_LENGTH, findings.indexOf(state.finding) + 1)) {
  const wanted = byId("filter").value.toLowerCase();
  const matches = (record, ...more) => [record.name, record.file, ...more].join(" ").toLowerCase().includes(wanted);
  const [all, item] =
    state.list === "findings"
      ? [findings.filter((finding) => matches(functions[finding.function], finding.kind, finding.message)), findingItem]
      : [busiest.filter((index) => matches(functions[index])), functionItem];
  const more = html("button", { class: "item", onclick: () => drawList(length + PAGE_LENGTH) }, `${formatCount(all.length - length)} more…`);
  const none = html("p", { class: "empty" }, wanted || state.list !== "findings" ? "Nothing matches." : "Nothing to mend.");
  byId("list").replaceChildren(html("div", {}, all.slice(0, length).map(item), all.length > length && more, all.length === 0 && none));
  for (const name of ["findings", "functions"]) byId(`show-${name}`).ariaPressed = name === state.list;
}

function drawListing() {
  for (const name of ["bytecode", "machine-code"]) byId(`show-${name}`).ariaPressed = name === state.listing;
  const record = functions[state.function];
  byId("function-name").textContent = record ? `${record.name}, ${record.tier}` : "";
  if (!record) return showListing(undefined, 0, "The code here never ran.");
  const isBytecode = state.listing === "bytecode";
  const absence =
    !isBytecode && record.tier === "interpreted"
      ? "This function never got warm, so it has no machine code."
      : "The page has room only for the code of busier functions.";
  showListing(listings[state.function][isBytecode ? "bytecode" : "machine_code"], state.line, absence);
}

function select(place, index, finding, options) {
  Object.assign(state, { function: index, finding, line: place.line });
  sourceView.scope = functions[index]?.name === "<top level>" ? undefined : functions[index];
  showSource(place, options);
  drawListing();
  drawList();
  drawTimeline(index);
  drawShapes(finding?.shapes ?? []);
}

function selectFinding(finding, options) {
  state.list = "findings";
  select(finding, finding.function, finding, options);
  if (options?.stays) byId("list").querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
}

const selectFunction = (index) => select(functions[index], index);

/** Selects the innermost function around a place. */
function selectPlace(place, options) {
  const around = busiest.filter((index) => functions[index].script === place.script && contains(functions[index], place));
  select(place, around.sort((a, b) => comparePlaces(functions[b], functions[a]) || b - a)[0], undefined, options);
}

function start() {
  const names = [...new Set(sources.map(([name]) => fileName(name)))];
  byId("program").textContent = shorten(names.join(", "), 60);
  document.title = `Cutaway report: ${byId("program").textContent}`;
  const paused = collections.reduce((sum, collection) => sum + collection[1], 0);
  const totals = {
    "run time": formatTime(report.milliseconds),
    findings: formatCount(findings.length),
    "functions run": formatCount(functions.length),
    optimized: formatCount(functions.filter((record) => record.tier === "optimized").length),
    shapes: formatCount(shapes.length),
    collecting: collections.length > 0 ? formatTime(paused) : "0 ms",
  };
  fill(byId("totals"), {}, Object.entries(totals).map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
  fill(byId("scripts"), {}, sources.map(([name], index) => html("option", { value: index }, name)));
  // A short program leaves the charts in sight.
  const longest = sources.reduce((most, [, text]) => Math.max(most, text.slice(0, 10_000).split("\n").length), 0);
  const isShort = sources.every(([, text]) => text.length < 10_000);
  if (isShort) document.documentElement.style.setProperty("--source-height", `${longest * ROW_HEIGHT + 60}px`);

  for (const list of ["findings", "functions"]) byId(`show-${list}`).onclick = () => ((state.list = list), drawList());
  for (const name of ["bytecode", "machine-code"]) byId(`show-${name}`).onclick = () => ((state.listing = name), drawListing());
  byId("scripts").onchange = ({ target }) => selectPlace({ script: Number(target.value), line: 1, column: 1 });
  byId("filter").oninput = () => drawList();
  byId("shape-filter").oninput = () => drawShapes(state.finding?.shapes ?? []);
  byId("source").onscroll = drawSource;
  window.onresize = () => (drawSource(), drawTimeline(state.function));
  byId("theme").onclick = () => {
    const { style } = document.documentElement;
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  };

  if (findings.length > 0) selectFinding(findings[0]);
  else if (functions.length > 0) selectFunction(busiest[0]);
  else drawList();
}

start();
