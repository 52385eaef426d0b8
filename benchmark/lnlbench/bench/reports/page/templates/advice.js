// The first screen: the question, and for each role of page/advice.py the first candidate that the filter leaves.
const MOST_TASKS_UNFOLDED = 4;

function startQuestion() {
  for (const button of all("#question button")) {
    button.onclick = () => {
      const traits = toggled(view.traits, button.value);
      choose({ like: answersTo(traits).length ? traits : button.value, setting: null, show: null, table: null });
    };
  }
  for (const button of all("#advice .task")) {
    button.onclick = () => {
      choose({ setting: button.value, table: null });
      byId("table-setting").scrollIntoView();
    };
  }
}

function drawQuestion() {
  const buttons = all("#question button");
  for (const button of buttons) {
    button.ariaPressed = view.traits.includes(button.value);
    button.classList.toggle("afresh", !answersTo([...view.traits, button.value]).length);
  }
  const count = `Tasks that fit: ${view.answers.flatMap(({ settings }) => settings).length} of ${SETTINGS.length}.`;
  const afresh = all("#question .afresh").length ? " A dashed choice fits none of them, and starts afresh." : "";
  all("#question [role=status]")[0].textContent = view.traits.length
    ? count + afresh
    : "Choose all that apply. The advice and the tables follow.";
}

function pickLine({ role, name, tags, figure, facts }) {
  const badges = tags.map((tag) => element("span", { class: "tag" }, tag));
  return element(
    "li",
    {},
    element("div", {}, element("b", { class: "pick" }, name), badges),
    element("b", { class: "figure" }, figure),
    element("span", { class: "muted small" }, [role, ...facts].join(" · ")),
  );
}

function picksOf({ candidates, roles }) {
  const found = roles.map(([role, labels]) => ({ role, ...labels.map((each) => candidates[each]).find(passesFilter) }));
  return found.filter(({ label }, place) => label && found.findIndex((each) => each.label === label) === place);
}

function verdictOn(best, { candidates, outsiders }) {
  if (!best) return [element("p", {}, "Nothing is ranked here.")];
  const hidden = !Object.values(candidates).every(passesFilter) && "Rows that the filter hides are passed over.";
  const rivals = best.rivals.map((label) => outsiders[label]).filter(passesFilter);
  const names = rivals.map(({ name }) => name).join(", ");
  const warning = names && `Ahead of ${best.name} on the mean of the tasks that both ran, but left out: ${names}.`;
  const [verdict, grounds] = best.certainty;
  return [
    element("p", { class: "certainty small" }, element("b", {}, `How sure is ${best.name}? ${verdict} `), grounds),
    ...[hidden, warning, best.bias].filter(Boolean).map((text) => element("p", { class: "caveat small" }, text)),
  ];
}

function drawAdvice() {
  all("#advice .card").forEach((card, place) => {
    const [answer, part] = [DATA.answers[place], (selector) => card.querySelector(selector)];
    card.hidden = !view.answers.includes(answer);
    const picks = card.hidden ? [] : picksOf(answer);
    part("ul").replaceChildren(...picks.map(pickLine));
    part(".verdict").replaceChildren(...verdictOn(picks[0], answer));
    if (card.dataset.traits === `${view.traits}`) return;
    card.dataset.traits = view.traits;
    part("details").open = view.traits.length > 0 && answer.settings.length <= MOST_TASKS_UNFOLDED;
  });
}
