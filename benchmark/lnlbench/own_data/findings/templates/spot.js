// The spot check. Its cards count only from the first up to the first open one, so no reviewer can choose the sample.
// A card that was checked in another view counts when it is reached, or the sample would lack the suspects.
const spotView = views.find((view) => view.isBlind);
const drawnBefore = spotView.items().filter((card) => card.files.some((file) => file.checkedAs === RANDOM));
const wasDrawn = (card) => card.files.some((file) => stateOf(file).wasDrawn);

function spotCheck() {
  const cards = spotView.items();
  const end = cards.findIndex(isOpen);
  const [passed, ahead] = end < 0 ? [cards, []] : [cards.slice(0, end), cards.slice(end)];
  const counting = new Set([...(end < 0 || passed.some(wasDrawn) ? passed : []), ...drawnBefore]);
  const sample = [...counting].map((card) => card.checked).filter(Boolean);
  return {
    sample,
    leftOut: counting.size - sample.length,
    early: ahead.filter((card) => wasDrawn(card) && !counting.has(card)).length,
    toDo: Math.min(Math.max(0, DATA.worthChecking - sample.length), ahead.filter(isOpen).length),
  };
}

function estimateFrom(sample) {
  const known = sample.filter((file) => stateOf(file).before in DATA.classes);
  const size = Object.keys(DATA.estimates).findLast((size) => size <= known.length);
  if (!size) return "";
  const wrong = known.slice(0, size).filter((file) => finalLabel(file) !== stateOf(file).before).length;
  const [share, low, high] = DATA.estimates[size][wrong];
  const among = size < sample.length ? `the first ${size}` : size;
  return `Wrong: ${wrong} of ${among}, so about ${share}% of all labels (95% interval: ${low} to ${high}%).`;
}

function paintSpotCheck({ sample, leftOut, toDo }) {
  byId("spot").hidden = !list.view.isBlind;
  byId("estimate").textContent = joined([
    `${sample.length} checked at random${toDo ? `; ${sample.length + toDo} are worth doing` : ", which is enough"}.`,
    estimateFrom(sample),
    leftOut && `Not counted: ${leftOut} left out.`,
  ]);
  const next = views.find((view) => !view.isBlind && hasWork(view));
  byId("onward").hidden = toDo > 0;
  byId("onward").textContent = next ? `Go on with ${next.title}` : "Download the table";
  byId("onward").onclick = () => byId(next ? `view-${next.id}` : "download").click();
}
