// The enlarged view of one file. Letters decide as they do in the list, or, while the classes are on offer, only type.
const CLASSES_OFFERED = 60;
const LARGEST_ICON = 128;
const singlesOf = (item) => (item instanceof Copies ? item.files.map((file) => lone[file.row]) : [item]);

const detail = {
  show(single, isTyping = false) {
    Object.assign(this, { single, isTyping, stepBefore: journal.lastOwn() });
    const clear = single.isBlind ? [] : [choiceButton("clear", () => answering(single.files, CLEARED), "Not reviewed")];
    const onclick = () => this.show(single, true);
    const other = isTyping ? [] : [element("button", { class: "choice other", onclick }, "Other…")];
    byId("detail-choices").replaceChildren(...labelButtons(single), leaveOutButton(single), ...clear, ...other);
    const { name, split } = single.file;
    byId("detail-name").textContent = DATA.splits.length > 1 ? `${name} (${DATA.splits[split]})` : name;
    const votes = votesOf(single);
    byId("detail-votes").replaceChildren(...(votes ? [...votes, single.file.ballots] : []));
    byId("detail-typing").hidden = !isTyping;
    this.enlarge(single.file);
    this.seek("");
    if (!byId("detail").open) byId("detail").showModal();
    // On a phone the keyboard would cover the classes.
    byId(isTyping && !matchMedia("(pointer: coarse)").matches ? "detail-search" : "detail").focus();
  },

  // The page's own picture comes first, and gives way to the original if the browser can reach and show it.
  enlarge(file) {
    const frame = byId("detail-picture");
    const markIcon = ({ target }) =>
      target.classList.toggle("icon", Math.max(target.naturalWidth, target.naturalHeight) <= LARGEST_ICON);
    const small = pictureOf(file);
    frame.replaceChildren(...(small ? [fill(small, { onload: markIcon }, [])] : []));
    if (!DATA.pictures[file.content]?.startsWith("data:image/jpeg") || !addressOf(file)) return;
    const onload = (event) => {
      markIcon(event);
      if (this.single.file === file) frame.replaceChildren(event.target);
    };
    element("img", { onload, alt: "", src: addressOf(file) });
  },

  seek(text) {
    byId("detail-search").value = text;
    const place = (label) => DATA.classes[label].toLowerCase().indexOf(text.trim().toLowerCase());
    const labels = [...DATA.classes.keys()].filter((label) => place(label) >= 0);
    if (text) labels.sort((a, b) => place(a) - place(b) || DATA.classes[a].length - DATA.classes[b].length);
    const buttonOf = (label) => choiceButton("class", () => this.single.labelling(label), className(label));
    const more = labels.length > CLASSES_OFFERED && `and ${labels.length - CLASSES_OFFERED} more: type a name`;
    const note = element("span", { class: "muted small" }, labels.length ? more : "No such class.");
    byId("detail-classes").replaceChildren(...labels.slice(0, CLASSES_OFFERED).map(buttonOf), note);
    for (const button of byId("detail").querySelectorAll(".choice")) button.tabIndex = 0;
    repaint();
  },

  move(by) {
    const listed = list.items.flatMap(singlesOf);
    const next = listed[listed.indexOf(this.single) + by];
    if (next) this.show(next, this.isTyping);
  },

  onKey(event, key) {
    const field = byId("detail-search");
    const isOnButton = event.target.matches("button");
    if (key in SIDEWAYS && !field.value) this.move(SIDEWAYS[key]);
    else if (key === "escape") this.close();
    else if (key === "enter" && !isOnButton && !this.isTyping) this.show(this.single, true);
    else if (key === "enter" && !isOnButton)
      field.value.trim() && byId("detail-classes").querySelector("button")?.click();
    else if (this.isTyping) return void (/^\S$/.test(key) && field.focus());
    else if (key in CHOICES) decideByKey(key, this.single);
    else if (key === "u") undo();
    else return;
    event.preventDefault();
  },

  // The focus moves on from a card that has been settled here.
  close() {
    byId("detail").close();
    const at = list.items.findIndex((item) => singlesOf(item).includes(this.single));
    const isSettled = at >= 0 && journal.lastOwn() !== this.stepBefore && !isOpen(list.items[at]);
    list.focus(at + isSettled);
  },
};
