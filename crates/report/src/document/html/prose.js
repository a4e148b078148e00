// Sentences, the terms in them, and commands to copy. Users' text enters the document only as text
// nodes. The page's scripts are joined into one module.

const TERMS = {
  "margin": "The gate is clearly met in each block of seeds on its own, and not only in all of them together.",
  "within noise": "Luck alone could make a difference this large. That is no proof that there is none.",
  "correction": "Among many settings one can look good by luck, so each must clear a higher bar.",
  "inconclusive": "Too close to call with this many runs. More seeds can settle it.",
  "interval": "The range in which the true value probably lies. More runs narrow it.",
  "block": "A set of seeds. A second block shows whether the first was luck.",
  "pooled": "All blocks of seeds together.",
  "baseline": "The setting that the others are compared with.",
  "candidate": "One of the settings being chosen among. One that passes is enough.",
  "cell": "One setting of the knobs, played on many seeds.",
  "gate": "A condition that the game must meet, from the spec.",
};
const FLAGS = new Map(Object.entries({
  failed_runs: "Some runs crashed or timed out.",
  missing_values: "Some runs have no value for a stat.",
  constant: "Every seed gave the same result.",
  may_be_luck: "Among this many settings, one could pass like this by luck.",
  blocks_disagree: "The blocks of seeds differ by more than luck explains.",
  bimodal: "The runs fall into two groups, which an average hides.",
  split_outcome: "Runs either end early or reach the cap.",
  order_flips: "Which setting is better depends on the situation.",
  hard_counter: "One side clearly wins this matchup.",
  seat_bias: "It matters who goes first.",
  dominant: "This item goes with clearly better results than the others.",
  trap: "This item is taken, but goes with worse results.",
  never_taken: "This item is offered, but hardly ever taken.",
  steep_step: "Most of the knob's effect comes in one step.",
  non_monotone: "Turning the knob further reverses its effect.",
  censored: "Runs reached the cap, so the value is only a bound.",
  at_bound: "A knob is at its lowest or highest allowed value.",
  single_block: "No second block of seeds has confirmed the pass.",
  noise_level: "Luck alone could explain the difference from the baseline.",
}));

const byId = (id) => document.getElementById(id);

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

function drawTerm(words, meaning) {
  const button = element("button", "term", words);
  const explanation = element("span", "meaning", ` (${meaning})`);
  button.title = meaning;
  button.ariaExpanded = "false";
  button.addEventListener("click", () => {
    button.ariaExpanded = String(!explanation.isConnected);
    if (explanation.isConnected) explanation.remove();
    else button.after(explanation);
  });
  return button;
}

// Only a term's first use in `part`, and never inside a name.
function explainTerms(part) {
  for (const [term, meaning] of Object.entries(TERMS)) {
    const pattern = new RegExp(`\\b${term}('?s)?\\b`, "i");
    const sentences = [...part.querySelectorAll("p, li, .remark td, td.quiet, td.good, td.unsure")];
    const text = sentences.flatMap((sentence) => [...sentence.childNodes])
      .find((node) => node.nodeType === Node.TEXT_NODE && pattern.test(node.data));
    if (!text) continue;
    const { 0: words, index } = pattern.exec(text.data);
    text.replaceWith(text.data.slice(0, index), drawTerm(words, meaning), text.data.slice(index + words.length));
  }
}

function drawCommand(command) {
  const [text, button] = [element("pre", "", command), element("button", "", "Copy")];
  button.ariaLive = "polite";
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(text);
      button.textContent = "Selected";
    }
  });
  return element("div", "copyable", text, button);
}

for (const command of document.querySelectorAll("pre")) command.replaceWith(drawCommand(command.textContent));
for (const part of document.querySelectorAll("header, section")) explainTerms(part);
for (const label of document.querySelectorAll("h3.label")) label.dataset.meaning = FLAGS.get(label.textContent) ?? "";
