// One state for each file of this audit, in which its newest decision holds. All that the page shows follows from it.
const files = DATA.files.content.map((_, row) => {
  const file = { row };
  for (const field in DATA.files) file[field] = DATA.files[field][row];
  return file;
});
const classNumbers = new Map(DATA.classes.map((name, number) => [name, number]));
const givenName = (file) => DATA.classes[file.given];
const fullName = (file) => `${DATA.splits[file.split]}: ${file.name}`;
const filesByContent = Map.groupBy(files, (file) => file.content);
const filesByName = Map.groupBy(files, (file) => file.content + fullName(file));
const identicalTo = (content) => filesByContent.get(content) ?? [];

// What finds a file again in another audit: its content and its name, or else its place among identical files.
function referenceTo(file) {
  const alike = identicalTo(file.content);
  const place = alike.indexOf(file);
  return { image: file.content, name: fullName(file), given: givenName(file), place, of: alike.length };
}

function locate({ image, name, given, place, of }) {
  const [alike, named] = [identicalTo(image), filesByName.get(image + name)];
  const placed = alike.length === of ? alike[place] : undefined;
  if (named) return named.includes(placed) ? placed : named[0];
  const isBeyondDoubt = placed && (givenName(placed) === given || alike.every((file) => file.given === placed.given));
  return isBeyondDoubt ? placed : undefined;
}

// `label` is the class that was chosen, and `before` what a checked file had before its first check. A wanted copy
// stays, which says nothing about its label.
const UNLABELLED = { label: null, isChecked: false, before: null, isStranded: false };
const UNDECIDED = { ...UNLABELLED, isOut: false, isWanted: false, wasDrawn: false };
const OUT = { isOut: true, isWanted: false };
const checkInData = (file) => file.checkedAs && { label: file.given, isChecked: true, before: file.labelBefore };
const startOf = (file) =>
  file.checkedAs ? { ...UNDECIDED, ...checkInData(file), wasDrawn: file.checkedAs === RANDOM } : UNDECIDED;

function effectOf({ answer, given, made }, file, state) {
  if (answer === WANTED) return { isOut: false, isWanted: true };
  if (answer.image) return [undefined, file].includes(locate(answer)) ? {} : OUT; // never for a copy that has gone
  if (state.isChecked && !made) return {}; // only a person overrules a check
  const wasDrawn = state.wasDrawn || made === RANDOM;
  if (answer === LEFT_OUT) return { ...OUT, wasDrawn };
  const wasMovedElsewhere = classNumbers.has(given) && ![given, answer].includes(givenName(file));
  if (wasMovedElsewhere) return { ...UNLABELLED, ...checkInData(file) }; // the data has the last word
  const label = answer === given ? file.given : (classNumbers.get(answer) ?? null); // a class may have been renamed
  const before = state.isChecked ? state.before : (classNumbers.get(given) ?? file.given);
  const isStranded = label === null;
  return { label, isChecked: Boolean(made) && !isStranded, before, isStranded, isOut: false, wasDrawn };
}

let histories; // each file's decisions since it was last cleared, the newest last
let states;
const stateOf = (file) => states.get(file) ?? startOf(file);
const stays = (file) => !stateOf(file).isOut;
const finalLabel = (file) => stateOf(file).label ?? file.given;
const isChecked = (file) => stateOf(file).isChecked;
const isDecided = (file) =>
  states.has(file) && (stateOf(file).label !== null || stateOf(file).isOut || stateOf(file).isWanted);
const allDecisions = () => [...histories.values()].flat();

function replay() {
  histories = new Map();
  for (const decision of upgraded([...journal.steps.values()].flat(), OWN_UNDATED)) {
    const file = locate(decision);
    if (decision.answer === CLEARED) histories.delete(file);
    else if (file) histories.set(file, [...(histories.get(file) ?? []), decision]);
  }
  states = new Map();
  for (const [file, decisions] of histories) {
    const after = (state, decision) => ({ ...state, ...effectOf(decision, file, state) });
    states.set(file, decisions.sort((a, b) => a.time - b.time).reduce(after, startOf(file)));
  }
}

// A choice is a list of files, each with its answer. It holds if making it would change none of these fields.
function holds(choice, made, fields = Object.keys(UNDECIDED)) {
  return choice.every(([file, answer]) => {
    if (answer === CLEARED) return !isDecided(file);
    const effect = effectOf({ answer, given: givenName(file), made }, file, stateOf(file));
    return fields.every((field) => !(field in effect) || effect[field] === stateOf(file)[field]);
  });
}

function record(choice, made) {
  if (holds(choice, made)) return;
  // A colleague's clock may be ahead of this one.
  const time = allDecisions().reduce((latest, decision) => Math.max(latest, decision.time + 1), Date.now());
  journal.add(choice.map(([file, answer]) => ({ ...referenceTo(file), answer, time, made })));
  replay();
}
