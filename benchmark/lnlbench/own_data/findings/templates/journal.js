// The review as a list of steps, each a list of decisions. A step is stored under a name of its own and never
// rewritten, so tabs cannot overwrite each other. The name ends in that of its tab, which a reload keeps.
const TAB = history.state?.tab ?? Math.random().toString(36).slice(2);

const journal = {
  PREFIX: "lnlbench-review:",
  steps: new Map(),
  unstored: new Map(), // the steps that the browser refused, which live only in this tab

  read() {
    const steps = [...this.unstored];
    for (const [name, text] of this.stored()) {
      try {
        steps.push([name, JSON.parse(text).filter(isDecision)]);
      } catch {} // one damaged step must not hide the others
    }
    this.steps = new Map(steps.sort(([a], [b]) => (a < b ? -1 : 1)));
  },

  stored() {
    try {
      return Object.entries(localStorage).filter(([name]) => name.startsWith(this.PREFIX));
    } catch {
      return []; // the browser stores nothing for this page
    }
  },

  add(decisions) {
    const latest = parseInt([...this.steps.keys()].at(-1)?.slice(this.PREFIX.length)) || 0;
    const name = `${this.PREFIX}${Math.max(Date.now(), latest + 1)}-${TAB}`;
    this.steps.set(name, decisions);
    this.unstored.set(name, decisions);
    try {
      for (const [waiting, step] of this.unstored) {
        localStorage.setItem(waiting, JSON.stringify(step));
        this.unstored.delete(waiting);
      }
    } catch {} // the page warns for as long as a step is unstored
  },

  remove(name) {
    this.steps.delete(name);
    if (!this.unstored.delete(name)) localStorage.removeItem(name);
  },

  lastOwn() {
    return [...this.steps.keys()].findLast((name) => name.endsWith(TAB));
  },
};

// A decision is a file's reference, a time and an answer: a class's name, one of these, or the reference of the copy
// that stays in the file's place.
const [LEFT_OUT, WANTED, CLEARED] = [false, true, null];
// It says how it was made, if that was on its own card. Decisions in bulk and those of older pages check nothing.
const [RANDOM, SUSPECT, IN_BULK] = ["random", "suspect", null];

function isDecision(decision) {
  const { image, given, answer, time = 0, made = IN_BULK } = decision ?? {};
  const isText = (value) => typeof value === "string";
  const isAnswer = [LEFT_OUT, WANTED, CLEARED].includes(answer) || isText(answer) || isText(answer?.image);
  const hasOrigin = Number.isSafeInteger(time) && [RANDOM, SUSPECT, IN_BULK].includes(made);
  return isText(image) && (given === null || isText(given)) && isAnswer && hasOrigin;
}
