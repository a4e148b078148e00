// The table of cells. Only one page of it is in the document at a time. What it shows is kept in the
// address and the browser's history, so that Back and a shared link both restore it.

const PAGE_SIZE = 50;
const VERDICTS = {
  pass_with_margin: { words: "✓ pass with margin", tone: "good", order: 3 },
  pass: { words: "✓ pass", tone: "good", order: 2 },
  inconclusive: { words: "? inconclusive", tone: "unsure", order: 1 },
  fail: { words: "✗ fail", tone: "bad", order: 0 },
};

const FILTERS = ["find", "verdict", "flag"];
const FIRST_VIEW = { find: "", verdict: "", flag: "", sort: "", descending: false, page: 0, open: [] };
// With more knobs than this, their columns would push the stats out of sight.
const MOST_LEADING_KNOBS = 4;

const data = JSON.parse(byId("cell-data").textContent);
const table = byId("cell-table");
const kindsOf = (cell) => [...new Set(cell.flags.map(([kind]) => kind))];
const wordsOf = (text) => text.toLowerCase().split(/[\s,[\]]+/).filter(Boolean);
const cellNames = new Set(data.cells.map((cell) => cell.name));
for (const cell of data.cells) cell.words = wordsOf([cell.name, ...settings(cell)].join(" "));
const exactWords = new Set(data.cells.flatMap((cell) => cell.words));
let view = FIRST_VIEW;
let selected = data.cells;

const knobColumns = data.knobs.map((heading, knob) => ({
  heading,
  key: (cell) => (cell.knobs[knob] === "" ? null : sortKey(cell.knobs[knob])),
  draw: (cell) => [cell.knobs[knob]],
  tone: "knob",
}));
const statColumns = data.stats.map((heading, stat) => ({
  heading,
  key: (cell) => (cell.stats[stat][0] === null ? null : [cell.stats[stat][0]]),
  draw: (cell) => [cell.stats[stat][1], " ", element("small", "", cell.stats[stat][2])],
}));
const columns = [
  { heading: "cell", key: (cell) => sortKey(cell.name), draw: drawName, tone: "name" },
  { heading: "verdict", key: (cell) => cell.verdict && [VERDICTS[cell.verdict].order], draw: (cell) => [drawVerdict(cell.verdict)] },
  ...(knobColumns.length > MOST_LEADING_KNOBS ? [...statColumns, ...knobColumns] : [...knobColumns, ...statColumns]),
  { heading: "runs", key: (cell) => [cell.runs], draw: drawRuns },
  { heading: "flags", key: (cell) => (cell.flags.length > 0 ? [kindsOf(cell).length] : null), draw: drawFlags, tone: "flag" },
].filter((column) => data.cells.some((cell) => column.key(cell) !== null));

// Text and numbers in turn, so that 0.15 comes before 0.5, -2 before -1, and map-2 before map-10.
function sortKey(text) {
  const pieces = text.toLowerCase().split(/((?:(?<=^|=)-)?\d+(?:\.\d+)?(?:e-?\d+)?)/);
  return pieces.map((piece, index) => (index % 2 ? Number(piece) : piece));
}

// Cells without a value come last in either direction.
function compareKeys(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  const at = a.findIndex((piece, index) => piece !== b[index]);
  if (at < 0 || at >= b.length) return (a.length - b.length) * direction;
  return a[at] < b[at] ? -direction : direction;
}

function drawVerdict(verdict) {
  return verdict ? element("span", VERDICTS[verdict].tone, VERDICTS[verdict].words) : "";
}

function drawRuns(cell) {
  const lost = ["failed", "missing"].filter((way) => cell[way] > 0);
  return [String(cell.runs), ...lost.map((way) => element("span", "bad", `, ${cell[way]} ${way}`))];
}

function drawFlags(cell) {
  return kindsOf(cell).flatMap((kind) => [Object.assign(element("span", "", kind), { title: FLAGS.get(kind) }), " "]);
}

function drawName(cell) {
  const pieces = cell.name.split(/(?<=[,[])/).flatMap((piece) => [piece, element("wbr", "")]);
  // A long name of a grid's cell only repeats the columns of knobs.
  const parts = cell.name.split(",");
  const isRepeated = parts.length > 2 && parts.every((part) => settings(cell).includes(part));
  const button = element("button", "", ...(isRepeated ? ["details"] : pieces));
  if (isRepeated) button.ariaLabel = button.title = `details of ${cell.name}`;
  button.ariaExpanded = String(view.open.includes(cell.name));
  button.addEventListener("click", () => {
    const row = button.closest("tr");
    const opening = button.ariaExpanded === "false";
    button.ariaExpanded = String(opening);
    if (opening) row.after(drawDetails(cell));
    else row.nextElementSibling.remove();
    view = { ...view, open: opening ? [...view.open, cell.name] : view.open.filter((name) => name !== cell.name) };
    history.replaceState(view, "", addressOf(view));
  });
  return [button, " ", element("small", "", cell.role)];
}

function drawDetails(cell) {
  const details = element("div", "");
  const add = (heading, items, wrap) => {
    if (items.length > 0) details.append(element("h3", "", heading), wrap(items));
  };
  const list = (items) => element("ul", "", ...items.map((item) => element("li", "", ...item)));
  const row = (tag) => (texts) => element("tr", "", ...texts.map((text) => element(tag, "", text)));
  add("Knobs", settings(cell), (all) => element("div", "", ...all.flatMap((one) => [element("code", "", one), " "])));
  add("Gates", cell.gates.map(([gate, verdict, detail]) =>
    [drawVerdict(verdict), " ", ...prose(data.gates[gate]), ". ", ...prose(detail)]), list);
  add("Stats", cell.more, (rows) =>
    element("div", "scroll", element("table", "", row("th")(["", ...data.stats]), ...rows.map(row("td")))));
  add("Flags", cell.flags.map(([kind, detail]) => [element("span", "flag", kind), " ", ...prose(detail)]), list);
  add("Replay", cell.seeds, (seeds) => element("div", "", ...seeds.flatMap(([why, seed]) =>
    [element("small", "", why), drawCommand(`${cell.replay} ${seed}`)])));
  explainTerms(details);
  return element("tr", "details", Object.assign(element("td", "", details), { colSpan: columns.length }));
}

function settings(cell) {
  return data.knobs.flatMap((knob, index) => (cell.knobs[index] ? [`${knob}=${cell.knobs[index]}`] : []));
}

// A whole name finds only that cell, and a whole word only itself. Any other word, or one with a
// star, finds whatever contains it.
function finder(query) {
  if (cellNames.has(query.trim())) return (cell) => cell.name === query.trim();
  const tests = wordsOf(query).map((word) => {
    if (exactWords.has(word)) return (cell) => cell.words.includes(word);
    const parts = word.split("*");
    return (cell) => [...cell.words, cell.role].some((own) => parts.every((part) => own.includes(part)));
  });
  return (cell) => tests.every((test) => test(cell));
}

function select() {
  const isFound = finder(view.find);
  const verdicts = view.verdict === "passing" ? ["pass", "pass_with_margin"] : [view.verdict];
  const cells = data.cells.filter((cell) =>
    (!view.verdict || verdicts.includes(cell.verdict)) && (!view.flag || kindsOf(cell).includes(view.flag)) && isFound(cell));
  const column = columns[view.sort];
  if (!column) return cells;
  const keyed = cells.map((cell) => [column.key(cell), cell]);
  return keyed.sort(([a], [b]) => compareKeys(a, b, view.descending ? -1 : 1)).map(([, cell]) => cell);
}

function show(next) {
  view = next;
  selected = select();
  view.page = Math.max(0, Math.min(view.page, Math.ceil(selected.length / PAGE_SIZE) - 1));
  for (const id of FILTERS) if (byId(id).value !== view[id]) byId(id).value = view[id];
  [...table.tHead.rows[0].cells].forEach((heading, index) => {
    heading.ariaSort = view.sort !== String(index) ? null : view.descending ? "descending" : "ascending";
  });
  const first = view.page * PAGE_SIZE;
  const shown = selected.slice(first, first + PAGE_SIZE);
  const drawRows = (cell) => [
    element("tr", "", ...columns.map(({ tone, draw }) => element("td", tone, ...draw(cell)))),
    ...(view.open.includes(cell.name) ? [drawDetails(cell)] : []),
  ];
  table.tBodies[0].replaceChildren(...shown.flatMap(drawRows));
  const [from, to, total] = [first + 1, first + shown.length, selected.length].map((n) => n.toLocaleString("en"));
  byId("count").textContent = shown.length > 0 ? `${from}–${to} of ${total}` : "No cell matches";
  // A disabled button would drop the keyboard's focus.
  byId("previous").ariaDisabled = String(view.page === 0);
  byId("next").ariaDisabled = String(first + PAGE_SIZE >= selected.length);
}

function addressOf(wanted) {
  const pairs = Object.entries(wanted).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  return `#cells?${new URLSearchParams(pairs.filter(([, value]) => value))}`;
}

function viewAt(address) {
  if (!address.startsWith("#cells?")) return null;
  const query = new URLSearchParams(address.slice(address.indexOf("?")));
  const texts = Object.fromEntries([...FILTERS, "sort"].map((key) => [key, query.get(key) ?? ""]));
  const sort = /^\d+$/.test(texts.sort) ? texts.sort : "";
  return { ...texts, sort, descending: query.has("descending"), page: parseInt(query.get("page")) || 0, open: query.getAll("open") };
}

// The entry is added before the table changes, so that the one left keeps its scroll position.
function go(changes, isNewEntry = true) {
  const next = { ...view, page: 0, ...changes };
  history[isNewEntry ? "pushState" : "replaceState"](next, "", addressOf(next));
  show(next);
}

function reveal() {
  byId("cells").scrollIntoView();
  table.querySelector("tbody button")?.focus({ preventScroll: true });
}

// An entry without a state is new: a link to a section keeps the table as it is.
function restore() {
  const linked = history.state ? null : viewAt(location.hash);
  show(history.state ?? linked ?? view);
  history.replaceState(view, "");
  if (linked) reveal();
}

function drawHeading(column, index) {
  const [heading, sort] = [element("th", "", element("button", "", column.heading)), String(index)];
  heading.scope = "col";
  heading.firstChild.addEventListener("click", () => go({ sort, descending: view.sort === sort && !view.descending }));
  return heading;
}

function offer(id, values) {
  byId(id).append(...values.map((value) => new Option(VERDICTS[value]?.words ?? value, value)));
  byId(id).parentElement.hidden = values.length === 0;
}

const given = Object.keys(VERDICTS).filter((verdict) => data.cells.some((cell) => cell.verdict === verdict));
offer("verdict", given.length > 0 ? ["passing", ...given] : []);
offer("flag", [...new Set(data.cells.flatMap(kindsOf))].sort());
for (const id of ["verdict", "flag"]) byId(id).addEventListener("input", () => go({ [id]: byId(id).value }));
// A search is one step back, however many keys it took.
byId("find").addEventListener("input", () => go({ find: byId("find").value }, view.find === ""));
for (const [id, step] of [["previous", -1], ["next", 1]]) {
  byId(id).hidden = data.cells.length <= PAGE_SIZE;
  byId(id).addEventListener("click", () => byId(id).ariaDisabled === "true" || go({ page: view.page + step }));
}
document.addEventListener("click", (event) => {
  const linked = viewAt(event.target.closest("a")?.hash ?? "");
  if (!linked || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(linked);
  reveal();
});
addEventListener("popstate", restore);
table.tHead.append(element("tr", "", ...columns.map(drawHeading)));
restore();
