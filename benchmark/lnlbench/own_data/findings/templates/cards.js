// The cards of the list. A decision repaints a card but never moves it, so the next click lands where it was aimed.
const COPIES_SHOWN = 12;
const WORD_ENDS = /(?<=[\s_/.,-])/;
const counted = (count, noun = DATA.noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const breakable = (name) => name.split(WORD_ENDS).map((word) => [word, element("wbr")]);
const className = (label) => element("bdi", {}, breakable(DATA.classes[label]));
const captioned = (caption, label) => [element("small", {}, caption), element("b", {}, className(label))];

// Where the browser finds the original: on this disk, or on the server of this page.
function addressOf({ path }) {
  if (!path) return null;
  const [file, here] = [path, DATA.folder].map((whole) => whole.split(/[\\/]/).filter(Boolean));
  const encoded = (parts) => parts.map(encodeURIComponent).join("/");
  if (location.protocol === "file:") return `file:///${encoded(file).replace(/^(\w)%3A/, "$1:")}`;
  let shared = 0;
  while (shared < here.length && here[shared] === file[shared]) shared++;
  return "../".repeat(here.length - shared) + encoded(file.slice(shared));
}

function pictureOf(file) {
  if (file.text) return element("span", { class: "text", dir: "auto" }, file.text);
  if (DATA.noun !== "image") return null;
  const absent = element("span", { class: "absent" }, "No picture here. Audit with a larger --shown to include it.");
  const src = DATA.pictures[file.content] ?? addressOf(file);
  const onerror = (event) => event.target.replaceWith(absent);
  return src ? element("img", { src, alt: "", loading: "lazy", onerror }) : absent;
}

function outcomeOf(file) {
  const { label, isOut, isWanted } = stateOf(file);
  if (isOut) return "Left out";
  if (label === null) return isWanted ? "Stays" : "";
  if (!states.has(file)) return "Checked";
  return label === file.given ? "Kept" : `Changed to ${DATA.classes[label]}`;
}

// A node that `repaint` keeps in step with the review.
const live = (node, paint) => Object.assign(fill(node, { "data-live": true }, []), { paint });
const repaint = () => document.querySelectorAll("[data-live]").forEach((node) => node.paint(node));

function figureOf(single, ...notes) {
  const { file } = single;
  const badge = element("span", { class: "outcome" });
  const onclick = () => detail.show(single);
  const attributes = { class: "picture", tabindex: -1, "aria-label": `Enlarge ${file.name}`, onclick };
  const picture = live(element("button", attributes, pictureOf(file), badge), (node) => {
    if (badge.textContent !== single.outcome) badge.textContent = single.outcome; // or every card is laid out again
    node.classList.toggle("out", single.state === "removed");
  });
  const name = element("bdi", { title: file.name }, file.name.split("/").at(-1));
  const split = DATA.splits.length > 1 && element("span", { class: "tag" }, DATA.splits[file.split]);
  return [picture, element("div", { class: "caption" }, name, notes, split)];
}

// `choice` gives the choice as it is at the moment. Within a card the keys take the place of Tab.
function choiceButton(kind, choice, ...content) {
  const attributes = { class: `choice ${kind}`, tabindex: -1, onclick: () => decide(choice()) };
  // Outside the spot check, a label that was accepted in bulk looks chosen too.
  const isPressed = () => holds(choice(), SUSPECT, ["label", "isOut", "isWanted", list.view.isBlind && "isChecked"]);
  return live(element("button", attributes, content), (node) => (node.ariaPressed = isPressed()));
}

const leaveOutButton = (item, text = "Leave out") => choiceButton("remove", () => CHOICES.x(item), text);

function labelButtons(single) {
  const keep = choiceButton("reject", () => CHOICES.r(single), captioned("Keep as", single.file.given));
  const change = (label) => choiceButton("accept", () => single.labelling(label), captioned("Change to", label));
  return [keep, ...single.others.map(change)];
}

const votesOf = ({ isBlind, file: { tally, consensus } }) =>
  !isBlind && tally && [element("div", {}, `Votes: ${tally}`), element("div", {}, `Consensus: ${consensus}`)];

function singleCard(single) {
  const { length } = single.files;
  const { given, offered, quality } = single.file;
  const twins = length > 1 && element("span", { class: "tag", title: "Identical files" }, `×${length}`);
  const hasScore = !single.isBlind && offered !== null && quality !== null;
  const score = hasScore && element("span", { title: "Label quality" }, quality.toFixed(2));
  const onclick = () => detail.show(single, true);
  const other = live(element("button", { class: "choice other", tabindex: -1, onclick }, "Other…"), (node) => {
    const hasButton = [given, ...single.others].includes(finalLabel(single.concerned[0]));
    node.ariaPressed = single.state === "changed" && !hasButton;
  });
  const rest = element("div", { class: "pair" }, other, leaveOutButton(single));
  const votes = votesOf(single) && element("div", { class: "votes" }, votesOf(single));
  return [figureOf(single, score, twins), votes, labelButtons(single), rest];
}

function copiesCard(item) {
  const members = item.files.slice(0, COPIES_SHOWN).map((file, at) => {
    const caption = captioned(at ? "Keep only this" : "Keep only this (suggested)", file.given);
    const keep = choiceButton(at ? "only" : "accept", () => item.keeping(file), caption);
    const size = element("div", { class: "caption" }, file.size);
    return element("div", { class: "member" }, figureOf(lone[file.row]), size, keep);
  });
  const isExact = item.files.every((file) => file.content === item.file.content);
  const more = item.files.length > COPIES_SHOWN ? `, the first ${COPIES_SHOWN} shown` : "";
  const heading = `${item.files.length} ${isExact ? "identical" : "near"} copies${more}`;
  const buttons = [choiceButton("reject", () => CHOICES.r(item), "Keep all"), leaveOutButton(item, "Leave out all")];
  return [
    element("div", { class: "members" }, members),
    element("div", { class: "pair" }, element("span", { class: "muted small" }, heading), buttons),
  ];
}

function cardOf(item) {
  const [kind, content] = item instanceof Copies ? ["copies", copiesCard(item)] : ["", singleCard(item)];
  const card = element("article", { class: `suspect ${kind}`, tabindex: 0, "aria-label": item.file.name }, content);
  return live(card, () => (card.dataset.state = item.state));
}
