// The timeline and the tree of shapes.

const MAX_LANES = 14;
const LANE_HEIGHT = 22;
const LABEL_WIDTH = 210;
const HEAP_HEIGHT = 64;

/** A function's highest tier over time, as [start, end, tier]. */
function tierSpans(index) {
  const own = code.filter((piece) => piece[0] === index);
  const moments = own.flatMap(([, , made, discarded]) => [made, discarded ?? report.milliseconds]);
  const times = [...new Set([listings[index].first_call, ...moments, report.milliseconds])].sort((a, b) => a - b);
  const rankAt = (time) => ([, tier, made, discarded]) => (made <= time && time < (discarded ?? Infinity) ? TIERS.indexOf(tier) : 0);
  return times.slice(1).map((end, step) => [times[step], end, TIERS[Math.max(0, ...own.map(rankAt(times[step])))]]);
}

/** Round times about a tenth of the run apart. */
function axisTimes() {
  const power = 10 ** Math.floor(Math.log10(report.milliseconds / 10));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((step) => report.milliseconds / step <= 12);
  return Array.from({ length: Math.floor(report.milliseconds / step) + 1 }, (_, index) => Number((index * step).toPrecision(3)));
}

const laneName = ({ name, line }) => (name === "<anonymous>" ? `${name}:${line}` : name);

function drawTimeline(selected) {
  const chart = byId("timeline");
  const width = chart.getBoundingClientRect().width - LABEL_WIDTH - 30;
  const x = (time) => LABEL_WIDTH + (time / report.milliseconds) * width;
  const bar = (kind, start, end, y, height, title) =>
    svg("rect", { class: kind, x: x(start), y, width: Math.max(1.5, x(end) - x(start)), height }, svg("title", {}, title));
  const label = (text, y, attributes) => svg("text", { x: LABEL_WIDTH - 10, y, "text-anchor": "end", ...attributes }, text);

  const shown = busiest.slice(0, MAX_LANES);
  if (selected !== undefined && !shown.includes(selected)) shown[MAX_LANES - 1] = selected;
  const lanes = shown.flatMap((index, lane) => {
    const y = 28 + lane * LANE_HEIGHT;
    const attributes = { class: index === selected ? "link chosen" : "link", onclick: () => selectFunction(index) };
    const mark = ([time, , cause]) =>
      svg("path", { class: "deopt", d: `M${x(time)} ${y + 8} l-5 -10 h10 z` }, svg("title", {}, `${formatTime(time)}: ${cause}`));
    return [
      label(shorten(laneName(functions[index]), 26), y + 12, attributes),
      ...tierSpans(index).map(([start, end, tier]) => bar(tier, start, end, y + 2, 12, `${tier} from ${formatTime(start)}`)),
      ...deopts.filter((deopt) => deopt[1] === index).slice(0, 200).map(mark),
    ];
  });

  const top = 40 + shown.length * LANE_HEIGHT;
  const peak = collections.reduce((most, collection) => Math.max(most, collection[3]), 1);
  const height = collections.length > 0 ? HEAP_HEIGHT : 0;
  const y = (bytes) => top + height * (1 - bytes / peak);
  const steps = collections.map(([time, pause, , before, after]) => `L${x(time)} ${y(before)} L${x(time + pause)} ${y(after)}`);
  const last = collections.at(-1);
  // One minor collection is drawn for each pixel.
  const isVisible = ([time, , isFull], index) => isFull || index === 0 || Math.floor(x(time)) > x(collections[index - 1][0]);
  const pause = ([time, length, isFull, before, after]) =>
    bar(isFull ? "full" : "minor", time, time + length, top + height + 4, 12, `${formatTime(length)}: ${formatBytes(before)} to ${formatBytes(after)}`);
  const heap = last
    ? [
        label(`heap, up to ${formatBytes(peak)}`, top + height / 2, {}),
        svg("path", { class: "heap", d: `M${x(0)} ${y(0)} ${steps.join(" ")} H${x(report.milliseconds)} V${y(0)} z` }),
        ...collections.filter(isVisible).map(pause),
      ]
    : [svg("text", { class: "faint", x: LABEL_WIDTH + 6, y: top + 14 }, "none was needed")];

  const bottom = top + height + 22;
  const axis = axisTimes().flatMap((time) => [
    svg("line", { class: "grid", x1: x(time), x2: x(time), y1: 22, y2: bottom }),
    svg("text", { class: "faint", x: x(time), y: 16, "text-anchor": "middle" }, time >= 1000 ? `${time / 1000} s` : `${time} ms`),
  ]);
  chart.setAttribute("height", bottom + 8);
  chart.replaceChildren(svg("g", {}, axis, lanes, heap, label("collections", top + height + 14, {})));
}

const MAX_LEAVES = 150;
const SHAPE_ROW = 30;
const SHAPE_GAP = 22;
const CHARACTER_WIDTH = 7.3;
/** A longer run of shapes with no branch is drawn as one. */
const MAX_RUN = 6;

/** The shapes with these ids, and their ancestors, by parent. */
function forest(ids) {
  const [kept, children] = [new Set(), new Map()];
  for (const id of ids) {
    for (let shape = shapes[id]; shape && !kept.has(shape); shape = shapes[shape.parent]) {
      kept.add(shape);
      children.set(shape.parent, [...(children.get(shape.parent) ?? []), shape]);
    }
  }
  return children;
}

/** `chosen` are the shapes of the selected finding. */
function drawShapes(chosen) {
  const wanted = byId("shape-filter").value.toLowerCase();
  const parents = new Set(shapes.map((shape) => shape.parent));
  const leaves = shapes.filter((shape) => shape.line && !parents.has(shape.id)).map((shape) => shape.id);
  const blamed = new Set(findings.flatMap((finding) => finding.shapes));
  const matching = [...new Set([...chosen, ...blamed, ...leaves])].filter((id) => shapes[id].text.toLowerCase().includes(wanted));
  const children = forest(matching.slice(0, MAX_LEAVES));
  const [edges, nodes] = [[], []];
  let [rows, right] = [0, 0];

  const name = (shape) => shape.property ?? (shape.parent === null ? shape.text : shape.text.replace(/^.*\} (with )?/, ""));
  function draw(first, x) {
    const run = [first];
    while (first.parent !== null && !blamed.has(run.at(-1).id) && children.get(run.at(-1).id)?.length === 1) {
      run.push(children.get(run.at(-1).id)[0]);
    }
    const shape = run.length > MAX_RUN ? run.at(-1) : first;
    const text = shape === first ? shorten(name(shape), 36) : `${shorten(name(first), 18)} … ${shorten(name(shape), 18)} (${run.length})`;
    const [width, y] = [text.length * CHARACTER_WIDTH + 18, 20 + rows * SHAPE_ROW];
    const classes = [shape.parent === null && "root", blamed.has(shape.id) && "blamed", chosen.includes(shape.id) && "chosen"];
    const origin = shape.line ? `made at ${placeText(shape)}` : "";
    nodes.push(
      svg(
        "g",
        { class: ["shape", ...classes.filter(Boolean)].join(" "), onclick: () => shape.line && (selectPlace(shape), scrollTo(0, 0)) },
        svg("title", {}, `${shape.text} ${origin}`),
        svg("rect", { x, y: y - 11, width, height: 22, rx: shape.parent === null ? 4 : 11 }),
        svg("text", { x: x + width / 2, y: y + 4, "text-anchor": "middle" }, text),
      ),
    );
    const below = children.get(shape.id) ?? [];
    for (const child of below) {
      const [turn, drop] = [x + width + SHAPE_GAP / 2, 20 + rows * SHAPE_ROW - y];
      const way = drop === 0 ? "" : `H${turn} v${drop - 6} q0 6 6 6`;
      edges.push(svg("path", { class: "edge", d: `M${x + width} ${y} ${way} H${x + width + SHAPE_GAP}` }));
      draw(child, x + width + SHAPE_GAP);
    }
    if (below.length > 0) return;
    nodes.push(svg("text", { class: "faint", x: x + width + 10, y: y + 4 }, origin));
    [rows, right] = [rows + 1, Math.max(right, x + width + origin.length * CHARACTER_WIDTH + 20)];
  }
  for (const root of children.get(null) ?? []) draw(root, 14);

  const note = matching.length > MAX_LEAVES ? ` Showing ${MAX_LEAVES} of ${formatCount(matching.length)}, those of findings first.` : "";
  byId("shapes-note").textContent = matching.length > 0 ? `Each step adds a property.${note}` : "None to show.";
  fill(byId("shapes"), { width: right, height: rows * SHAPE_ROW + 12 }, []).replaceChildren(svg("g", {}, edges, nodes));
}
