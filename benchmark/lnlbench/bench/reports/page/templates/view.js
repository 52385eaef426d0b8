// What the reader has chosen. It lives in the address alone, so links, Back and the controls cannot disagree.
const MOST_HIGHLIGHTS = 8;
const USUAL_HIGHLIGHTS = 4;
const SETTINGS = [...byId("table-setting").children].map((card) => card.dataset.setting);
let view;

// For each track that has such tasks, its answer of page/answers.py.
function answersTo(traits) {
  const fitting = DATA.answers.filter((answer) => traits.every((trait) => answer.traits.includes(trait)));
  return d3.groups(fitting, ({ track }) => track).map(([, [first]]) => first);
}

function readAddress() {
  const words = new URLSearchParams(location.hash.slice(1));
  const reference = words.get("vs") ?? DATA.baseline;
  const traits = answersTo(words.getAll("like")).length ? words.getAll("like") : [];
  const answers = answersTo(traits);
  view = {
    words,
    traits,
    answers,
    setting: SETTINGS.find((key) => key === words.get("setting")) ?? answers[0].fullest,
    search: words.get("filter") ?? "",
    found: search(words.get("filter") ?? ""),
    unprivileged: words.get("labels") === "noisy",
    tuning: ["default", "tuned"].find((kind) => kind === words.get("only")) ?? "",
    reference: Object.hasOwn(DATA.references, reference) ? reference : "",
  };
}

// A value is text, a list of texts, or null for the default.
function choose(changes, { replace = false } = {}) {
  const words = new URLSearchParams(view.words);
  for (const [key, value] of Object.entries(changes)) {
    words.delete(key);
    for (const each of [value ?? []].flat()) words.append(key, each);
  }
  history[replace ? "replaceState" : "pushState"](null, "", `#${words}`);
  drawPage();
}

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const isListed = (key, item) => view.words.getAll(key).includes(item);
const toggled = (items, item) => (items.includes(item) ? items.filter((each) => each !== item) : [...items, item]);
const toggle = (key, item, table) => choose({ [key]: toggled(view.words.getAll(key), item), table }, { replace: true });

// What is left of a name however it is typeset: "ELR+" and "elr-plus" fold alike.
const fold = (name) =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replaceAll("+", "plus")
    .replace(/[^\p{L}\p{N}]/gu, "");

// A whole name finds its own rows alone, and part of one finds all that hold it.
function labelsOf(term) {
  const having = (test) => Object.keys(DATA.names).filter((label) => DATA.names[label].map(fold).some(test));
  const exact = having((name) => name === fold(term));
  return exact.length ? exact : having((name) => name.includes(fold(term)));
}

// Null if nothing is asked. Commas and spaces both separate names, unless the space is part of one, as in "Peer loss".
function search(text) {
  const split = (phrase) => (labelsOf(phrase).length ? [phrase] : phrase.split(/\s+/));
  const terms = text.split(/[,;]/).flatMap(split).filter(fold);
  return terms.length ? new Set(terms.flatMap(labelsOf)) : null;
}

function passesFilter(row) {
  if (view.unprivileged && row.privileged) return false;
  if (view.tuning && !row.settings.includes(view.tuning)) return false;
  return view.found?.has(row.label) ?? true;
}

const isShown = (row) => passesFilter(row) || row.label === view.reference;

// Puts in the differences from the chosen reference, for which tables/gaps.py left blanks.
function filled(text, format = "screen") {
  const gap = (_, setting, row, part) => DATA.gaps[setting]?.[view.reference]?.[row]?.split("|")[part] ?? "";
  const name = () => DATA.references[view.reference][format];
  return text.replace(/\ue000(\d+),(\d+),(\d)\ue001/g, gap).replaceAll("\ue000reference,\ue001", name);
}

// Until the reader chooses: the leaders and the reference, or all rows if each can have a colour.
function highlightsAmong(rows) {
  const labels = rows.filter((row) => row.rank).map((row) => row.label);
  if (view.words.has("show")) return view.words.getAll("show").filter(Boolean).slice(-MOST_HIGHLIGHTS);
  if (labels.length <= MOST_HIGHLIGHTS) return labels;
  return labels.filter((label, place) => place < USUAL_HIGHLIGHTS || label === view.reference);
}

function toggleHighlight(label) {
  const labels = toggled(view.highlights, label).slice(-MOST_HIGHLIGHTS);
  choose({ show: labels.length ? labels : "" }, { replace: true });
}

const colourOf = (label) => (view.highlights.includes(label) ? `var(--c${view.highlights.indexOf(label)})` : null);
