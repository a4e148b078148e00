// The table of cells. Only one page of it is in the document at a time, and users' text enters
// the document only as text nodes.
"use strict";

const PAGE_SIZE = 50;
const VERDICTS = {
  pass_with_margin: { words: "✓ pass with margin", tone: "good", order: 3 },
  pass: { words: "✓ pass", tone: "good", order: 2 },
  inconclusive: { words: "? inconclusive", tone: "unsure", order: 1 },
  fail: { words: "✗ fail", tone: "bad", order: 0 },
};

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("cell-data").textContent);
const table = byId("cell-table");
const names = new Intl.Collator("en", { numeric: true });
const view = { cells: data.cells, page: 0, column: null, descending: false };
const kindsOf = (cell) => [...new Set(cell.flags.map(([kind]) => kind))];

const columns = [
  { heading: "cell", key: (cell) => cell.name, draw: drawName, tone: "name" },
  { heading: "verdict", key: (cell) => VERDICTS[cell.verdict]?.order ?? null, draw: (cell) => [drawVerdict(cell.verdict)] },
  { heading: "runs", key: (cell) => cell.runs, draw: drawRuns },
  ...data.stats.map((heading, stat) => ({
    heading,
    key: (cell) => cell.stats[stat][0],
    draw: (cell) => [cell.stats[stat][1], " ", element("small", "", cell.stats[stat][2])],
  })),
  { heading: "flags", key: (cell) => kindsOf(cell).length || null, draw: (cell) => [kindsOf(cell).join(", ")], tone: "flag" },
].filter((column) => data.cells.some((cell) => column.key(cell) !== null));

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function prose(sentence) {
  const pieces = sentence.split("`");
  if (pieces.length % 2 === 0) return [sentence];
  return pieces.map((piece, index) => (index % 2 ? element("code", "", piece) : piece));
}

function drawVerdict(verdict) {
  return verdict ? element("span", VERDICTS[verdict].tone, VERDICTS[verdict].words) : "";
}

function drawRuns(cell) {
  const lost = ["failed", "missing"].filter((way) => cell[way] > 0);
  return [String(cell.runs), ...lost.map((way) => element("span", "bad", `, ${cell[way]} ${way}`))];
}

function drawName(cell) {
  const pieces = cell.name.split(/(?<=[,[])/).flatMap((piece) => [piece, element("wbr", "")]);
  const button = element("button", "", ...pieces);
  button.ariaExpanded = "false";
  button.addEventListener("click", () => {
    const row = button.closest("tr");
    const opening = button.ariaExpanded === "false";
    button.ariaExpanded = String(opening);
    if (opening) row.after(drawDetails(cell));
    else row.nextElementSibling.remove();
  });
  return [button, " ", element("small", "", cell.role)];
}

function drawDetails(cell) {
  const details = element("td", "");
  details.colSpan = columns.length;
  const add = (heading, items, wrap) => {
    if (items.length > 0) details.append(element("h3", "", heading), wrap(items));
  };
  const list = (items) => element("ul", "", ...items.map((item) => element("li", "", ...item)));
  const row = (tag) => (texts) => element("tr", "", ...texts.map((text) => element(tag, "", text)));
  add("Knobs", settings(cell), (all) => element("div", "", ...all.flatMap((one) => [element("code", "", one), " "])));
  add("Gates", cell.gates.map(([gate, verdict, detail]) =>
    [drawVerdict(verdict), " ", ...prose(data.gates[gate]), ". ", ...prose(detail)]), list);
  add("Stats", cell.more, (rows) => element("table", "", row("th")(["", ...data.stats]), ...rows.map(row("td"))));
  add("Flags", cell.flags.map(([kind, detail]) => [element("span", "flag", kind), " ", ...prose(detail)]), list);
  add("Replay", cell.seeds, (seeds) => element("div", "", ...seeds.flatMap(([why, seed]) =>
    [element("small", "", why), element("pre", "", `${cell.replay} ${seed}`)])));
  return element("tr", "details", details);
}

function settings(cell) {
  return data.knobs.flatMap((knob, index) => (cell.knobs[index] ? [`${knob}=${cell.knobs[index]}`] : []));
}

function drawPage() {
  const first = view.page * PAGE_SIZE;
  const shown = view.cells.slice(first, first + PAGE_SIZE);
  const drawRow = (cell) => element("tr", "", ...columns.map(({ tone, draw }) => element("td", tone, ...draw(cell))));
  table.tBodies[0].replaceChildren(...shown.map(drawRow));
  const [from, to, total] = [first + 1, first + shown.length, view.cells.length].map((n) => n.toLocaleString("en"));
  byId("count").textContent = shown.length > 0 ? `${from}–${to} of ${total}` : "No cell matches";
  // A disabled button would drop the keyboard's focus.
  byId("previous").ariaDisabled = String(view.page === 0);
  byId("next").ariaDisabled = String(first + PAGE_SIZE >= view.cells.length);
}

// Cells without a value come last in either direction.
function compare(a, b) {
  const [x, y] = [a, b].map(view.column.key);
  if (x === null || y === null) return (x === null) - (y === null);
  return (typeof x === "string" ? names.compare(x, y) : x - y) * (view.descending ? -1 : 1);
}

function select() {
  const words = byId("find").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [verdict, flag] = [byId("verdict").value, byId("flag").value];
  const mentions = (cell, word) =>
    (cell.text ??= [cell.name, cell.role, ...settings(cell)].join(" ").toLowerCase()).includes(word);
  view.cells = data.cells.filter((cell) =>
    (!verdict || cell.verdict === verdict) &&
    (!flag || kindsOf(cell).includes(flag)) &&
    words.every((word) => mentions(cell, word)));
  if (view.column) view.cells.sort(compare);
  view.page = 0;
  drawPage();
}

function drawHeading(column) {
  const heading = element("th", "", element("button", "", column.heading));
  heading.scope = "col";
  heading.firstChild.addEventListener("click", () => {
    view.descending = view.column === column && !view.descending;
    view.column = column;
    for (const other of heading.parentElement.children) other.ariaSort = null;
    heading.ariaSort = view.descending ? "descending" : "ascending";
    select();
  });
  return heading;
}

function offer(id, values) {
  byId(id).append(...values.map((value) => new Option(VERDICTS[value]?.words ?? value, value)));
  byId(id).parentElement.hidden = values.length === 0;
}

offer("verdict", Object.keys(VERDICTS).filter((verdict) => data.cells.some((cell) => cell.verdict === verdict)));
offer("flag", [...new Set(data.cells.flatMap(kindsOf))].sort());
for (const id of ["find", "verdict", "flag"]) byId(id).addEventListener("input", select);
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).hidden = data.cells.length <= PAGE_SIZE;
  byId(id).addEventListener("click", () => {
    if (byId(id).ariaDisabled === "true") return;
    view.page += step;
    drawPage();
  });
}
table.tHead.append(element("tr", "", ...columns.map(drawHeading)));
select();
