// The source and the listings. Only the rows of source that are in sight exist, so a script may be of any size.

const ROW_HEIGHT = 20;
/** A longer line goes on in further rows. */
const ROW_LENGTH = 240;
const MAX_LISTING_ROWS = 20_000;

const KEYWORDS =
  "async|await|break|case|catch|class|const|continue|default|delete|do|else|export|extends|false|finally|for|function|" +
  "if|import|in|instanceof|let|new|null|of|return|static|super|switch|this|throw|true|try|typeof|undefined|var|while|yield";
const TOKEN = new RegExp(
  String.raw`(?<comment>//.*|/\*.*?(?:\*/|$)|^\s*\*(?:[ /].*|$))|(?<string>(["'\x60])(?:\\.|(?!\3).)*\3)|` +
    String.raw`(?<![\w$.])(?:(?<keyword>(?:${KEYWORDS})\b)|(?<number>\d[\w.]*))`,
  "g",
);

const sourceView = { script: -1, rows: [], findings: new Map(), line: 0, scope: undefined };

function splitIntoRows(text) {
  const rows = [];
  text.split(/\r\n|[\n\r\u2028\u2029]/).forEach((whole, index) => {
    for (let start = 0; start === 0 || start < whole.length; start += ROW_LENGTH) {
      rows.push({ line: index + 1, column: start + 1, text: whole.slice(start, start + ROW_LENGTH) });
    }
  });
  return rows;
}

/** Negative, zero or positive as the first place is before, at or after the second. */
const comparePlaces = (a, b) => a.line - b.line || a.column - b.column;
const endOf = (record) => ({ line: record.end_line, column: record.end_column });
const contains = (record, place) => comparePlaces(record, place) <= 0 && comparePlaces(place, endOf(record)) < 0;

function rowAt(place) {
  let [low, high] = [0, sourceView.rows.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (comparePlaces(sourceView.rows[middle], place) <= 0) low = middle;
    else high = middle;
  }
  return low;
}

/** A row's text in colours, with the word at each finding marked. */
function colouredText(row, marked) {
  const classes = Array.from({ length: row.text.length }, () => "");
  for (const match of row.text.matchAll(TOKEN)) {
    const [kind] = Object.entries(match.groups).find(([, text]) => text !== undefined);
    classes.fill(kind, match.index, match.index + match[0].length);
  }
  for (const finding of marked) {
    const start = finding.column - row.column;
    classes.fill("culprit", start, start + /^[\w$#]+|^.?/.exec(row.text.slice(start))[0].length);
  }
  const pieces = [];
  for (let start = 0, end = 1; start < row.text.length; end++) {
    if (classes[end] === classes[start]) continue;
    pieces.push(html("span", { class: classes[start] }, row.text.slice(start, end)));
    start = end;
  }
  return pieces;
}

function sourceRow(index) {
  const { rows, scope, script } = sourceView;
  const [row, marked] = [rows[index], sourceView.findings.get(index) ?? []];
  const isInScope = scope?.script === script && index >= rowAt(scope) && index <= rowAt(endOf(scope));
  const classes = [isInScope && "scope", marked.length > 0 && "marked", index === sourceView.row && "current"];
  const lastColumn = row.column + row.text.trimEnd().length - 1;
  const badge = (kind) => html("span", { class: `badge ${kind}` }, kind);
  return html(
    "div",
    {
      class: ["row", ...classes.filter(Boolean)].join(" "),
      onclick() {
        if (!getSelection().isCollapsed) return;
        if (marked.length > 0) selectFinding(marked[0], { stays: true });
        else selectPlace({ script, line: row.line, column: Math.max(1, lastColumn - 1) }, { stays: true });
      },
    },
    html("span", { class: "number-column" }, row.column === 1 ? row.line : ""),
    colouredText(row, marked),
    [...new Set(marked.map((finding) => finding.kind))].map(badge),
  );
}

function drawSource() {
  const [frame, content, { rows }] = [byId("source"), byId("source-rows"), sourceView];
  const first = Math.min(rows.length, Math.max(0, Math.floor(frame.scrollTop / ROW_HEIGHT) - 20));
  const count = Math.min(rows.length - first, Math.ceil(frame.clientHeight / ROW_HEIGHT) + 40);
  content.style.paddingTop = `${first * ROW_HEIGHT}px`;
  content.replaceChildren(...Array.from({ length: count }, (_, index) => sourceRow(first + index)));
}

function showSource(place, { stays = false } = {}) {
  const frame = byId("source");
  if (sourceView.script !== place.script) {
    sourceView.script = byId("scripts").value = place.script;
    sourceView.rows = splitIntoRows(sources[place.script][1]);
    sourceView.findings = Map.groupBy(findings.filter((finding) => finding.script === place.script), rowAt);
    byId("source-rows").style.height = `${sourceView.rows.length * ROW_HEIGHT}px`;
  }
  sourceView.row = rowAt(place);
  if (!stays) frame.scrollTo(0, sourceView.row * ROW_HEIGHT - frame.clientHeight / 3);
  drawSource();
  const culprit = frame.querySelector(".current .culprit");
  if (culprit && !stays) frame.scrollLeft = culprit.offsetLeft - frame.clientWidth * 0.7;
}

/** A heading has its source text, or only a place in the script that is shown. */
function headingText(heading) {
  const [, line, column] = /^(\d+):(\d+)$/.exec(heading) ?? [];
  return line ? `${line}: ${sourceView.rows[rowAt({ line, column })].text.trim()}` : heading;
}

/** The instructions of `line` stand out, and are scrolled to. */
function showListing(text, line, absence) {
  const frame = byId("listing");
  if (!text) return frame.replaceChildren(html("p", { class: "empty" }, absence));
  const all = text.trimEnd().split("\n");
  const found = Math.max(0, all.findIndex((row) => row.startsWith(`// ${line}:`)));
  const start = Math.max(0, Math.min(found - MAX_LISTING_ROWS / 2, all.length - MAX_LISTING_ROWS));
  let isCurrent = false;
  const listingRow = (row) => {
    const isHeading = row.startsWith("// ");
    if (isHeading) isCurrent = row.startsWith(`// ${line}:`);
    const classes = `row${isCurrent ? " current" : ""}`;
    if (isHeading) return html("div", { class: `${classes} heading` }, headingText(row.slice(3)));
    const [, offset, instruction, comment = ""] = /^ *([\da-f]+) {2}(.*?)(?: +; (.*))?$/s.exec(row) ?? [row, "", row];
    const [name] = /^\w*/.exec(instruction);
    return html(
      "div",
      { class: classes },
      html("span", { class: "number-column" }, offset),
      html("span", { class: "instruction" }, instruction),
      comment !== "" && html("span", { class: Object.hasOwn(meanings, name) ? "string" : "guard" }, `${comment}  `),
      Object.hasOwn(meanings, name) && html("span", { class: "comment" }, meanings[name]),
    );
  };
  const omission = (count) => count > 0 && html("p", { class: "empty" }, `${formatCount(count)} more rows`);
  const rows = all.slice(start, start + MAX_LISTING_ROWS).map(listingRow);
  frame.replaceChildren(html("div", {}, omission(start), rows, omission(all.length - start - MAX_LISTING_ROWS)));
  frame.scrollTo(0, (frame.querySelector(".current")?.offsetTop ?? 0) - frame.clientHeight / 3);
}
