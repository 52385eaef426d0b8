// The tables of table.html: their rows are sorted, hidden and folded, and their blanks filled.
const FIRST_ROWS = 12;
const columnPages = new Map();

// The texts and classes that depend on the reference, each with what Python wrote there.
function blanksIn(card) {
  const nodes = all("span, small, td, li", card).flatMap((node) => [...node.childNodes, ...node.attributes]);
  return nodes.filter((node) => node.nodeValue?.includes("\ue000")).map((node) => [node, node.nodeValue]);
}

const TABLES = all(".table").map((card, place) => ({
  ...DATA.tables[place],
  card,
  id: card.parentNode.id.replace("table-", ""),
}));

// When it is first shown. Most of a large report's tables never are.
function startTable(table) {
  const { card, id, rows } = table;
  const part = (selector) => card.querySelector(selector);
  all("tbody", card).forEach((node, place) => Object.assign(rows[place], { node, place }));
  table.blanks = blanksIn(card);
  for (const button of all("th button", card)) {
    button.onclick = () => {
      if (!button.parentNode.matches(".rank, .method")) columnPages.delete(id);
      const reversed = button.value[0] === "-" ? button.value.slice(1) : `-${button.value}`;
      choose({ [`sort-${id}`]: view.words.get(`sort-${id}`) === button.value ? reversed : button.value, table: id });
    };
  }
  for (const button of all(".pager button", card)) {
    button.onclick = () => {
      columnPages.set(id, (table.page + +button.value + table.pages) % table.pages);
      drawPage();
    };
  }
  for (const { label, node } of id === "setting" ? rows : []) {
    const [swatch, opener, ...copiers] = all("button", node);
    swatch.onclick = () => toggleHighlight(label);
    opener.onclick = () => toggle("open", label, id);
    for (const button of copiers) button.onclick = () => copy(button.parentNode.nextElementSibling.textContent, button);
  }
  part(".more").onclick = () => toggle("all", id, id);
  // Trimming takes off the byte order mark, which only a file needs.
  part(".copy").onclick = ({ target }) => copy(written(table, part("select").value).trimStart(), target);
  part(".download").onclick = () => {
    const href = URL.createObjectURL(new Blob([written(table, part("select").value)]));
    element("a", { href, download: `${table.file}.${part("select").value}` }).click();
    URL.revokeObjectURL(href);
  };
}

// The lines that Python wrote for the rows that pass the filter, in the order shown.
function written({ downloads, shown }, format) {
  const [head, lines, foot] = downloads.at(view.reference ? -1 : 0)[format];
  return filled([head, ...shown.map((row) => lines[row.place]), foot].join(""), format);
}

async function copy(text, button) {
  const status = button.parentNode.querySelector("[role=status]");
  try {
    await navigator.clipboard.writeText(text);
    status.textContent = "Copied.";
  } catch {
    status.textContent = "This browser keeps the page from the clipboard.";
  }
}

function drawTable(table) {
  const { card, id, setting, answer, rows } = table;
  card.hidden = setting !== view.setting && !view.answers.includes(DATA.answers[answer]);
  if (card.hidden) return;
  if (!table.blanks) startTable(table);
  const part = (selector) => card.querySelector(selector);
  for (const node of all(".folded, table + table", card)) node.remove();
  for (const node of all(".compared", card)) node.hidden = !view.reference;
  for (const node of all("[role=status]", card)) node.textContent = "";
  for (const [node, text] of table.blanks) node.nodeValue = filled(text);
  const sortedBy = sortRows(table);
  const isLong = table.shown.length > FIRST_ROWS + 4;
  const isWhole = !isLong || isListed("all", id);
  const isOpen = (row) => id === "setting" && isListed("open", row.label);
  const isKept = (row, place) => place < FIRST_ROWS || row.rank === 1 || row.label === view.reference || isOpen(row);
  const unfolded = table.shown.filter((row, place) => isWhole || isKept(row, place));
  for (const row of rows) drawRow(row, unfolded.includes(row), isOpen(row));
  const markFolded = (count) => element("tr", { class: "folded small" }, element("td", {}, `⋯ ${count} hidden`));
  const places = [...unfolded.map((row) => table.shown.indexOf(row)), table.shown.length];
  d3.pairs(places).forEach(([from, to], i) => to > from + 1 && unfolded[i].node.append(markFolded(to - from - 1)));
  part(".empty").hidden = unfolded.length > 0;
  part(".tools").hidden = part(".sheets").hidden = !unfolded.length;
  part(".more").hidden = !isLong;
  part(".more").textContent = isWhole ? "Show fewer" : `Show all ${table.shown.length} rows`;
  drawColumns(table, sortedBy);
}

function drawRow({ node, label, name }, isVisible, isOpen) {
  node.hidden = !isVisible;
  node.className = label === view.reference ? "reference" : "";
  node.style.setProperty("--colour", colourOf(label));
  const [swatch, opener] = all("button", node);
  if (!swatch) return;
  swatch.ariaPressed = view.highlights.includes(label);
  opener.ariaExpanded = isOpen;
  node.querySelector(".details").hidden = !isOpen;
  drawDiagnoses({ node, label, name }, isOpen);
}

// Sets `table.shown`, and returns the heading of the column that sorts it. Missing values go last in either direction.
function sortRows(table) {
  const order = view.words.get(`sort-${table.id}`) ?? "";
  const headings = all("th", table.card);
  const heading = headings.find((th) => th.firstChild.value?.replace(/^-/, "") === order.replace(/^-/, ""));
  for (const th of headings) th.ariaSort = th !== heading ? null : order[0] === "-" ? "descending" : "ascending";
  const valueOf = ({ node }, cell = node.rows[0].cells[heading.cellIndex]) =>
    heading.matches(".method") ? cell.textContent : parseFloat(cell.dataset.value ?? cell.textContent);
  const compare = (a, b) =>
    Number.isNaN(a) - Number.isNaN(b) ||
    (order[0] === "-" ? -1 : 1) * (a.localeCompare?.(b, "en", { numeric: true }) ?? a - b);
  const rows = heading ? table.rows.toSorted((a, b) => compare(valueOf(a), valueOf(b))) : table.rows;
  table.card.querySelector("table").append(...rows.map((row) => row.node));
  table.shown = rows.filter(isShown);
  return heading;
}

// A table never scrolls sideways, which would cut figures in two: columns that do not fit go on further pages.
function drawColumns(table, sortedBy) {
  const [area, sheet, pager] = [".sheets", "table", ".pager"].map((selector) => table.card.querySelector(selector));
  const headings = all("th", sheet);
  showColumns(sheet, headings);
  sheet.style.width = "max-content";
  const widths = new Map(headings.map((th) => [th, th.getBoundingClientRect().width]));
  sheet.style.width = "";
  const pinned = headings.filter((th) => th.matches(".rank, .method"));
  const pages = [pinned];
  for (const th of headings.filter((each) => !pinned.includes(each) && widths.get(each))) {
    const fits = d3.sum([...pages.at(-1), th], (each) => widths.get(each)) <= area.clientWidth;
    // A picture of the figures beside it does not earn a page of its own.
    if (fits || pages.at(-1) === pinned) pages.push([...pages.pop(), th]);
    else if (!th.matches(".strip")) pages.push([...pinned, th]);
  }
  const sorted = pages.findIndex((page) => page.includes(sortedBy));
  table.pages = pages.length;
  table.page = isPrinting() ? 0 : Math.min(columnPages.get(table.id) ?? Math.max(sorted, 0), pages.length - 1);
  pager.hidden = pages.length < 2;
  pager.querySelector("span").textContent = `${table.page + 1} of ${pages.length}`;
  showColumns(sheet, pages[table.page]);
  for (const page of isPrinting() ? pages.slice(1) : []) {
    showColumns(area.appendChild(sheet.cloneNode(true)), page);
    for (const node of all(".details", area.lastChild)) node.remove();
  }
}

function showColumns(sheet, headings) {
  const places = new Set(headings.map((th) => th.cellIndex));
  for (const row of sheet.rows) {
    if (row.matches(".details, .folded")) row.cells[0].colSpan = places.size;
    else [...row.cells].forEach((cell, place) => (cell.hidden = !places.has(place)));
  }
}
