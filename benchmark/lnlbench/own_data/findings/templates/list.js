// The list of one view under its filters. It changes only when the reader asks, and the address remembers how.
const CARDS_AT_ONCE = 120;
const STATES = { open: "Not reviewed", changed: "Changed", kept: "Kept", removed: "Left out" };
const classesOf = (file) => (list.view.sure ? [file.given, file.offered ?? file.given] : [file.given]);
const FILTERS = {
  state: { any: "Reviewed or not", of: (item) => [item.state], title: (state) => STATES[state] },
  class: { any: "All classes", of: (item) => item.files.flatMap(classesOf), title: (label) => DATA.classes[label] },
  pair: {
    any: "All confused pairs",
    of: ({ file }) => ([null, file.given].includes(file.offered) ? [] : [`${file.given}-${file.offered}`]),
    title: (pair) => pair.split("-").map(FILTERS.class.title).join(" → "),
  },
  split: { any: "All splits", of: (item) => item.files.map((file) => file.split), title: (at) => DATA.splits[at] },
};

const list = {
  cards: () => [...byId("cards").children],

  restore() {
    const { view, ...chosen } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    this.open(views.find((each) => each.id === view) ?? views.find(hasWork) ?? views[0], chosen);
    this.start();
  },

  // The spot check takes no filter.
  open(view, chosen = {}) {
    Object.assign(this, { view, chosen: { state: view.state ?? "", search: "", ...(!view.isBlind && chosen) } });
    document.body.classList.toggle("blind", Boolean(view.isBlind));
    history.replaceState({ tab: TAB }, "", `#${new URLSearchParams({ view: view.id, ...this.chosen })}`);
    this.items = this.passing();
    byId("search").value = this.chosen.search;
    byId("advice").textContent = view.advice;
    byId("cards").replaceChildren();
    this.extend();
  },

  reopen(changes = {}) {
    this.open(this.view, { ...this.chosen, ...changes });
  },

  passing(except) {
    const sought = this.chosen.search.trim().toLowerCase();
    const names = Object.keys(FILTERS).filter((name) => name !== except && this.chosen[name]);
    const fits = (item) => names.every((name) => FILTERS[name].of(item).map(String).includes(this.chosen[name]));
    const holdsIt = (words) => words?.toLowerCase().includes(sought);
    const isSought = (item) => !sought || item.files.some((file) => holdsIt(file.name) || holdsIt(file.text));
    return this.view.items().filter((item) => fits(item) && isSought(item));
  },

  // Each option counts the cards that choosing it would list.
  offer(name) {
    const { any, of, title } = FILTERS[name];
    const always = [...(name === "state" ? Object.keys(STATES) : []), this.chosen[name]].filter(Boolean);
    const counts = new Map(always.map((value) => [value, 0]));
    for (const item of this.passing(name))
      for (const value of new Set(of(item).map(String))) counts.set(value, (counts.get(value) ?? 0) + 1);
    const order = name === "pair" ? (a, b) => b[1] - a[1] : (a, b) => a[0] - b[0] || 0;
    const options = [...counts].sort(order).map(([value, count]) => new Option(`${title(value)} (${count})`, value));
    byId(name).replaceChildren(new Option(any, ""), ...options);
    byId(name).value = this.chosen[name] ?? "";
    byId(name).hidden = !options.length || (name === "split" && DATA.splits.length < 2);
  },

  extend() {
    const shown = this.cards().length;
    byId("cards").append(...this.items.slice(shown, shown + CARDS_AT_ONCE).map(cardOf));
    const left = this.items.length - this.cards().length;
    Object.assign(byId("more"), { hidden: !left, textContent: `Show more (${left.toLocaleString("en")} left)` });
    byId("nothing").hidden = this.items.length > 0;
    refresh();
  },

  // The keys act on the card that has the focus. Past the last one, none has it.
  focus(at, scrolls = true) {
    while (at >= this.cards().length && at < this.items.length) this.extend();
    document.activeElement.blur();
    this.cards()[at]?.focus({ preventScroll: true });
    if (scrolls) this.cards()[at]?.scrollIntoView({ block: "nearest" });
  },

  start() {
    const at = this.items.findIndex(isOpen);
    this.focus(at, at > 0);
  },

  // Brings the card with all these files into sight, in whichever view has it.
  reveal(sought) {
    const isIt = (item) => sought.every((file) => item.files.includes(file));
    // The spot check has nearly every file somewhere, but is never leafed through for one.
    const place = () => (this.view.isBlind ? this.items.slice(0, this.cards().length) : this.items).findIndex(isIt);
    if (place() < 0) this.reopen();
    const view = place() < 0 && [this.view, ...views].find((each) => !each.isBlind && each.items().some(isIt));
    if (view) this.open(view, { state: "", search: view.id === "all" ? sought[0].name : "" });
    this.focus(place());
  },

  // A copy that was left out is not brought back because it is the suggested one, and no check is lost.
  acceptable() {
    const losesNoCheck = (item) => !item.files.some(isChecked) || (item instanceof Copies && isChecked(item.file));
    const isUncontested = (item) => (item instanceof Single || stays(item.file)) && losesNoCheck(item);
    return this.items.filter((item) => this.view.sure?.has(item) && isOpen(item) && isUncontested(item));
  },
};
