// What leaves and enters the page: the corrected table, and a review for a colleague.
const REVIEW_FORMATS = ["lnlbench-review-1", "lnlbench-review-2"];
const LARGEST_REVIEW_MB = 200;

function save(name, type, text) {
  element("a", { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

// A person may leave a class nothing to train on. Its other files then go too, so that the table still trains.
function tableRows() {
  const kept = files.filter((file) => file.before !== null && stays(file));
  const trained = new Set(kept.filter((file) => file.split === 0).map(finalLabel));
  const isListed = (file) => trained.has(finalLabel(file));
  return { listed: kept.filter(isListed), orphans: kept.filter((file) => !isListed(file)), trained };
}

function downloadTable() {
  const { listed, trained } = tableRows();
  const sample = new Set(spotCheck().sample);
  const lineOf = (file) => {
    const way = !isChecked(file) ? "" : sample.has(file) ? RANDOM : file.checkedAs || SUSPECT;
    const unaided = finalLabel(file) === file.unaided ? -1 : file.unaided;
    const check = DATA.checkCells[way] + DATA.lastCells.at(way ? stateOf(file).before : unaided);
    return file.before + DATA.labelCells[finalLabel(file)] + file.after + check;
  };
  // A browser would rename a second corrected.csv, and the commands would go on reading the first.
  const name = `corrected-${new Date().toLocaleString("sv").replace(/[-:]/g, "").replace(" ", "-")}.csv`;
  save(name, "text/csv", DATA.header + listed.map(lineOf).join(""));
  say(
    `${name} lists ${counted(listed.length)}, ${listed.filter(isChecked).length} of them checked.`,
    trained.size < 2 && "Training needs two classes, and fewer are left.",
  );
  const stepOf = ({ purpose, before, after }) => [
    element("dt", {}, purpose),
    element("dd", {}, element("code", {}, before, name, after)),
  ];
  byId("steps").replaceChildren(...DATA.nextSteps.flatMap(stepOf));
  byId("next").hidden = trained.size < 2;
}

let savedSteps = new Set();
const isAtRisk = () => [...journal.unstored.keys()].some((name) => !savedSteps.has(name));

function saveReview() {
  const review = { format: REVIEW_FORMATS.at(-1), decisions: allDecisions() };
  save("review.json", "application/json", JSON.stringify(review, null, 1));
  savedSteps = new Set(journal.steps.keys());
  say(`review.json holds the decisions on ${counted(histories.size)}.`);
}

async function readReview(upload) {
  if (upload.size > LARGEST_REVIEW_MB * 2 ** 20) throw new Error(`it is larger than ${LARGEST_REVIEW_MB} MB`);
  const review = await new Response(upload).json().catch(() => null);
  if (!REVIEW_FORMATS.includes(review?.format) || !Array.isArray(review.decisions))
    throw new Error('it is not a whole file from "Save review"');
  const damaged = review.decisions.findIndex((decision) => !isDecision(decision));
  if (damaged >= 0) throw new Error(`its decision number ${damaged + 1} is damaged`);
  return review.decisions;
}

function merge(decisions) {
  const theirs = upgraded(decisions, LOADED_UNDATED).filter(locate);
  const newest = new Map(theirs.map((decision) => [locate(decision), decision]));
  const known = new Set(allDecisions().map((decision) => JSON.stringify(decision)));
  const news = theirs.filter((decision) => !known.has(JSON.stringify(decision)));
  const mine = [...newest.keys()].filter(isDecided).map((file) => [file, outcomeOf(file)]);
  if (news.length) journal.add(news);
  replay();
  const replaced = mine.filter(([file, outcome]) => outcomeOf(file) !== outcome).length;
  const newer = mine.filter(([file]) => histories.get(file)?.at(-1).time > newest.get(file).time).length;
  const skipped = decisions.filter((one) => (one.time ? !locate(one) : !filesByContent.has(one.image))).length;
  list.reopen();
  say(
    `Loaded the decisions on ${counted(newest.size)}.`,
    replaced && `That replaced ${replaced} of yours; Undo takes the whole file back.`,
    newer && `On ${newer} of them yours is newer, and holds.`,
    skipped && `Skipped ${skipped} about ${DATA.noun}s that are not in this audit.`,
  );
}

const loadReview = (upload) =>
  readReview(upload).then(merge, (error) => say(`Nothing was loaded from ${upload.name}: ${error.message}.`));
