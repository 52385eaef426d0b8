// What is reviewed at once: a file with those identical to it, or a group of copies. And the views that list them.
const FEW_CLASSES = 4;
const answering = (chosen, answer) => chosen.map((file) => [file, answer]);

class Single {
  constructor(files) {
    Object.assign(this, { files, file: files[0] });
  }

  // A spare copy does not come back with the label of the one that stays.
  get concerned() {
    return this.files.some(stays) ? this.files.filter(stays) : this.files;
  }

  get state() {
    if (!this.files.some(stays)) return "removed";
    if (this.concerned.some((file) => stateOf(file).label === null)) return "open";
    return this.concerned.some((file) => finalLabel(file) !== file.given) ? "changed" : "kept";
  }

  get outcome() {
    return outcomeOf(this.concerned[0]);
  }

  // The classes that have a button beside the given one.
  get others() {
    return [null, this.file.given].includes(this.file.offered) ? [] : [this.file.offered];
  }

  labelling(label) {
    return answering(this.concerned, DATA.classes[label]);
  }
}

// A card of the spot check. It shows nothing of what the audit thinks, not even a label that was accepted in bulk.
class Drawn extends Single {
  isBlind = true;

  get checked() {
    const checked = this.files.filter((file) => stays(file) && isChecked(file));
    return checked.find((file) => file.checkedAs === RANDOM) ?? checked[0];
  }

  get state() {
    if (!this.files.some(stays)) return "removed";
    if (!this.checked) return "open";
    return finalLabel(this.checked) === this.file.given ? "kept" : "changed";
  }

  get outcome() {
    return isOpen(this) ? "" : outcomeOf(this.checked ?? this.file);
  }

  get others() {
    const labels = DATA.classes.length > FEW_CLASSES ? [] : [...DATA.classes.keys()];
    return labels.filter((label) => label !== this.file.given);
  }
}

class Copies {
  constructor(files) {
    Object.assign(this, { files, file: files[0] });
  }

  get state() {
    const staying = this.files.filter(stays);
    if (staying.length > 1 && staying.some((file) => !stateOf(file).isWanted)) return "open";
    return staying.length < this.files.length ? "removed" : "kept";
  }

  keeping(keeper) {
    const reference = referenceTo(keeper);
    return this.files.map((file) => [file, file === keeper ? WANTED : reference]);
  }
}

// The choices that have a key.
const CHOICES = {
  a(item) {
    if (item instanceof Copies) return item.keeping(item.file);
    if (item.isBlind) return [];
    return item.file.offered === null ? CHOICES.x(item) : item.labelling(item.file.offered);
  },
  r: (item) => (item instanceof Copies ? answering(item.files, WANTED) : item.labelling(item.file.given)),
  x: (item) => answering(item.files, LEFT_OUT),
};

const isOpen = (item) => item.state === "open";
const lone = files.map((file) => new Single([file]));
const decidedItems = () => [...states.keys()].filter(isDecided).map((file) => lone[file.row]);

function findingView({ cards, are_sure: areSure, has_copies: hasCopies, ...view }) {
  const isBlind = view.id === "spot";
  const Item = isBlind ? Drawn : hasCopies ? Copies : Single;
  const items = cards.map((rows) => new Item(rows.map((row) => files[row])));
  return { ...view, isBlind, state: "open", items: () => items, sure: new Set(items.filter((_, at) => areSure[at])) };
}

const views = [
  ...DATA.views.map(findingView),
  { id: "all", title: `All ${DATA.noun}s`, advice: "Search, or choose a class.", items: () => lone },
  { id: "decided", title: "Decided", advice: "Every decision that enters the corrected table.", items: decidedItems },
];

function countOf(view) {
  if (view.isBlind) return spotCheck().toDo;
  return (view.sure ? view.items().filter(isOpen) : view.items()).length;
}

const hasWork = (view) => view.sure && countOf(view) > 0;
