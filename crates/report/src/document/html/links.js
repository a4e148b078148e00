// Links from the names in sentences to their cells, flags and charts.

const figures = [...document.querySelectorAll("figure")];
const flagLabels = [...document.querySelectorAll("h3.label")];
flagLabels.forEach((label, index) => (label.id = `flag-${index}`));

function targetOf(name) {
  if (FLAGS.has(name)) {
    const label = flagLabels.find((label) => label.textContent === name);
    if (label) return `#${label.id}`;
    if (data.cells.some((cell) => kindsOf(cell).includes(name))) return addressOf({ flag: name });
  }
  if (cellNames.has(name)) return addressOf({ find: name, open: name });
  if (wordsOf(name).every((word) => exactWords.has(word))) return addressOf({ find: name });
  const isAbout = (figure) => ` ${figure.ariaLabel.replace(/[:,] /g, " ")} `.includes(` ${name} `);
  const figure = figures.find(isAbout);
  if (figure) return `#${figure.id}`;
  if (data.cells.some((cell) => cell.knobs.includes(name))) return addressOf({ find: `*=${name}` });
  return byId("gates")?.textContent.includes(`${name}: `) ? "#gates" : null;
}

for (const name of document.querySelectorAll("header > p:is(.reason, .strong, .unsure) code, li > code, .scroll:not(#cell-scroll) td.name")) {
  const target = name.textContent.trim() && targetOf(name.textContent);
  if (!target) continue;
  const link = element("a", "", ...name.childNodes);
  link.href = target;
  name.append(link);
}
