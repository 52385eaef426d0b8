// The controls, and drawing the whole page from the address.
const isPrinting = () => document.documentElement.classList.contains("printing");

function drawControls() {
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("unprivileged").checked = view.unprivileged;
  byId("tuning").value = view.tuning;
  byId("reference").value = view.reference;
  const offered = [view.setting, ...view.answers.flatMap(({ settings }) => settings)];
  for (const node of all("#settings :is(button, option)")) node.hidden = !offered.includes(node.value);
  for (const line of all("#settings .controls")) line.hidden = all("button, option", line).every((node) => node.hidden);
  for (const button of all("#settings button")) button.ariaPressed = button.value === view.setting;
  for (const list of all("#settings select")) {
    list.value = [...list.options].some(({ value }) => value === view.setting) ? view.setting : "";
  }
}

// What has the focus keeps it, and its place on the screen. The charts are made anew, so a key finds it among them.
function keepingPlace(draw) {
  const focused = document.activeElement;
  const [key, top] = [focused.dataset.key, focused.getBoundingClientRect().top];
  document.body.style.minHeight = `${document.body.offsetHeight}px`; // or the page would shrink for a moment, and scroll
  draw();
  document.body.style.minHeight = "";
  const keyed = key && (all("[data-key]").find((node) => node.dataset.key === key) ?? all("#legend button")[0]);
  const successor = key ? keyed : focused;
  if (!successor || successor === document.body) return;
  successor.focus({ preventScroll: true });
  if (!successor.matches(".more")) scrollBy(0, successor.getBoundingClientRect().top - top);
}

function drawPage() {
  readAddress();
  const rows = TABLES.find(({ setting }) => setting === view.setting).rows.filter(isShown);
  view.highlights = highlightsAmong(rows);
  keepingPlace(() => {
    drawControls();
    drawQuestion();
    drawAdvice();
    TABLES.forEach(drawTable);
    drawCharts(rows);
  });
}

function startControls() {
  const pickSetting = ({ target }) => choose({ setting: target.value, table: null });
  for (const button of all("#settings button")) button.onclick = pickSetting;
  byId("settings").onchange = pickSetting;
  byId("choices").onsubmit = (event) => event.preventDefault();
  // Another filter leaves other rows, so it resets the highlights. Typing is one step for Back, not one a letter.
  const filter = (changes, options) => choose({ ...changes, show: null }, options);
  byId("search").oninput = ({ target }) => filter({ filter: target.value || null }, { replace: Boolean(view.search) });
  byId("unprivileged").onchange = ({ target }) => filter({ labels: target.checked ? "noisy" : null });
  byId("tuning").onchange = ({ target }) => filter({ only: target.value || null });
  byId("reference").onchange = ({ target }) => choose({ vs: target.value || (DATA.baseline ? "" : null) });
}

function drawForPaper(isOn) {
  document.documentElement.classList.toggle("printing", isOn);
  drawPage();
}

let drawnWidth = innerWidth;
startControls();
startQuestion();
drawPage();
// A shared link opens at the table that its sender used last.
byId(`table-${view.words.get("table") ?? (view.words.has("setting") && "setting")}`)?.scrollIntoView();
addEventListener("hashchange", () => {
  columnPages.clear();
  drawPage();
});
addEventListener("pageshow", ({ persisted }) => persisted && drawPage());
addEventListener("beforeprint", () => drawForPaper(true));
addEventListener("afterprint", () => drawForPaper(false));
matchMedia("print").onchange = ({ matches }) => drawForPaper(matches);
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) drawPage();
  drawnWidth = innerWidth;
});
