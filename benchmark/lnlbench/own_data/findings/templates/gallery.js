// The page around the list: its counts and warnings, its keys, and its start.
const SIDEWAYS = { arrowleft: -1, arrowright: 1 };
const focusedAt = () => list.cards().findIndex((card) => card.contains(document.activeElement));
const joined = (sentences) => sentences.filter(Boolean).join(" ");

// The commands go with the message that names their table.
function say(...sentences) {
  byId("message").textContent = joined(sentences);
  byId("next").hidden = true;
}

function decide(choice, made = list.view.isBlind ? RANDOM : SUSPECT) {
  record(choice, made);
  say();
  refresh();
}

// Whether the key decides anything about this item.
function decideByKey(key, item) {
  const choice = CHOICES[key](item);
  if (choice.length) decide(choice);
  else say("The spot check suggests nothing. R keeps the label, and Enter offers the others.");
  return choice.length > 0;
}

function refresh() {
  repaint();
  if (!list.view.isBlind) for (const name in FILTERS) list.offer(name);
  const spot = spotCheck();
  paintSpotCheck(spot);
  const decided = decidedItems();
  const count = (state) => decided.filter((item) => item.state === state).length;
  byId("progress").textContent =
    `${decided.length} reviewed: ${count("changed")} changed, ${count("removed")} left out`;
  const acceptable = list.acceptable().length;
  Object.assign(byId("accept-all"), { hidden: !acceptable, textContent: `Accept all ${acceptable} sure` });
  byId("undo").disabled = !journal.lastOwn();
  byId("reset").disabled = byId("save").disabled = !histories.size;
  byId("warning").textContent = joined(warnings(spot));
}

function warnings({ early }) {
  const stranded = [...states.values()].filter((state) => state.isStranded && !state.isOut).length;
  const { orphans } = tableRows();
  const emptied = [...new Set(orphans.map(finalLabel))].map((label) => DATA.classes[label]).join(", ");
  return [
    journal.unstored.size &&
      'This browser\'s storage is full or switched off, so your latest decisions will be gone with this tab. Use "Save review".',
    early && `The spot check counts only up to its first open card, which holds back ${counted(early, "check")}.`,
    stranded && `The class chosen for ${counted(stranded)} is not in this audit. Please choose again.`,
    emptied &&
      `Nothing is left to train on in ${emptied}, so the table leaves out its ${counted(orphans.length)} in other splits.`,
  ];
}

function tabOf(view) {
  const count = element("span", { class: "count" });
  const onclick = () => {
    list.open(view);
    list.start();
  };
  return live(element("button", { id: `view-${view.id}`, onclick }, view.title, " ", count), (tab) => {
    tab.ariaPressed = view === list.view;
    count.textContent = countOf(view).toLocaleString("en");
  });
}

function undo() {
  const step = journal.lastOwn();
  if (!step) return;
  const changed = [...new Set(journal.steps.get(step).map(locate))].filter(Boolean);
  journal.remove(step);
  replay();
  list.reveal(changed);
  refresh();
  say(`Took back the decision on ${changed.length === 1 ? changed[0].name : counted(changed.length)}.`);
  if (!byId("detail").open) return;
  const shown = list.items.flatMap(singlesOf).find((single) => single.files.includes(changed[0]));
  detail.show(shown ?? detail.single);
}

function startOver() {
  decide(answering([...histories.keys()], CLEARED));
  list.reopen();
  say("All decisions are cleared. Undo brings them back.");
}

function isInSight(card) {
  const { top, bottom } = (card.querySelector("img") ?? card).getBoundingClientRect();
  return (top + bottom) / 2 > 0 && (top + bottom) / 2 < byId("bar").getBoundingClientRect().top;
}

function onArrow(key, at) {
  const columns = list.cards().filter((card, _, [first]) => card.offsetTop === first.offsetTop).length;
  const step = SIDEWAYS[key] ?? (key === "arrowup" ? -columns : columns);
  const next = at < 0 ? Math.max(0, list.items.findIndex(isOpen)) : at + step;
  if (list.items[next]) list.focus(next);
}

function onKey(event) {
  const [key, at] = [event.key.toLowerCase(), focusedAt()];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isArrow = key.startsWith("arrow");
  const isCommand = key in CHOICES || key === "u" || (at >= 0 && ["enter", " "].includes(key));
  const isRepeated = event.repeat && (key === "enter" || (isCommand && !event.target.matches("input")));
  if (isRepeated) return event.preventDefault();
  if (byId("detail").open) return detail.onKey(event, key);
  if (event.target.matches("input")) return void (key === "enter" && list.start());
  if (!isCommand && (!isArrow || event.target.matches("select"))) return;
  event.preventDefault();
  if (key === "u") undo();
  else if (isArrow) onArrow(key, at);
  else if (at < 0) list.start();
  else if (!isInSight(list.cards()[at]))
    list.focus(at); // no key decides what cannot be seen
  else if (key in CHOICES) {
    if (decideByKey(key, list.items[at])) list.focus(at + 1);
  } else detail.show(singlesOf(list.items[at])[0], key === "enter");
}

// What a first click brings up must not catch the second click of a double-click.
function ignoreSecondClick(event) {
  if (event.detail > 1 && !event.target.closest(".repeats")) event.stopPropagation();
}

function moveOnFromClicked({ target }) {
  if (target.closest(".choice:not(.other)")) list.focus(list.cards().indexOf(target.closest(".suspect")) + 1, false);
}

function catchUp() {
  journal.read();
  replay();
  if (list.view) refresh();
}

const longestWord = Math.max(...DATA.classes.flatMap((name) => name.split(WORD_ENDS)).map((word) => word.length));
document.documentElement.style.setProperty("--longest-word", longestWord);
byId("views").append(...views.map(tabOf));
for (const name in FILTERS)
  byId(name).onchange = ({ target }) => {
    list.reopen({ [name]: target.value });
    list.start();
  };
byId("search").oninput = ({ target }) => list.reopen({ search: target.value });
byId("cards").onclick = moveOnFromClicked;
byId("more").onclick = () => list.extend();
byId("accept-all").onclick = () => decide(list.acceptable().flatMap(CHOICES.a), IN_BULK);
byId("undo").onclick = undo;
byId("reset").onclick = startOver;
byId("download").onclick = downloadTable;
byId("next-close").onclick = () => say();
byId("save").onclick = saveReview;
byId("load").onclick = () => byId("review-file").click();
byId("review-file").onchange = ({ target }) =>
  target.files[0] && loadReview(target.files[0]).then(() => (target.value = ""));
byId("detail-search").oninput = ({ target }) => detail.seek(target.value);
byId("detail-classes").onclick = ({ target }) => void (target.closest("button") && detail.close());
byId("detail-previous").onclick = () => detail.move(-1);
byId("detail-next").onclick = () => detail.move(1);
byId("detail-close").onclick = () => detail.close();
live(byId("detail-outcome"), (node) => {
  node.textContent = detail.single?.outcome || "Not reviewed";
});
document.onkeydown = onKey;
document.addEventListener("click", ignoreSecondClick, true);
window.onstorage = window.onfocus = window.onpageshow = catchUp;
window.onhashchange = () => list.restore();
window.onbeforeunload = (event) => void (isAtRisk() && event.preventDefault());
history.scrollRestoration = "manual";
catchUp();
list.restore();
