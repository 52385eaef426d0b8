// The charts of an opened row, from page/diagnoses.py. A number that stands for a value is its place in `shared`.
const { shared, tasks: DIAGNOSED } = DATA.diagnoses;
const RIVAL_DASHES = ["5 3", "1.5 3"];
const MUTED = "var(--muted)";

// A line is the opened row's or a rival's, and any other mark has a place in the palette.
function layerOf(place, row, rivals) {
  const [mark, name, tint, xs, ys, texts] = shared[place];
  const points = shared[xs].map((x, i) => ({ x, y: ys[i], text: texts?.[i] }));
  if (mark !== "line") return { mark, name, points, colour: d3.schemeTableau10[tint] ?? MUTED };
  if (name === row.label) return { mark, name: row.name, points, colour: "var(--accent)" };
  return { mark, name: rivals[name], points, colour: MUTED, dashes: RIVAL_DASHES[Object.keys(rivals).indexOf(name)] };
}

function marksOf({ mark, points, name, colour, dashes }) {
  const at = { x: "x", y: "y" };
  const steps = { ...at, curve: "step-after" };
  const title = ({ x, y }) => `${name}: ${y} at ${x}`;
  return {
    line: () => [
      Plot.line(points, { ...at, stroke: colour, strokeWidth: dashes ? 1.3 : 2, strokeDasharray: dashes }),
      Plot.dot(points, { ...at, fill: colour, r: points.length > 25 ? 1 : dashes ? 1.6 : 2.5, title }),
    ],
    filled: () => Plot.areaY(points, { ...steps, fill: colour, fillOpacity: 0.55 }),
    outlined: () => Plot.line(points, { ...steps, stroke: colour, strokeWidth: 1.8 }),
    dotted: () => Plot.line(points, { ...steps, stroke: colour, strokeDasharray: RIVAL_DASHES[1] }),
    dots: () => Plot.dot(points, { ...at, fill: colour, r: 2.2 }),
    crosses: () => Plot.dot(points, { ...at, stroke: colour, symbol: "times", r: 2.8 }),
    rings: () => Plot.dot(points, { ...at, stroke: colour, strokeWidth: 0.8, r: 2.4 }),
    names: () => Plot.text(points, { ...at, text: "text", fill: "var(--text)", stroke: "var(--card)", fontWeight: 600 }),
  }[mark]();
}

function panelScale({ label, ticks, names, limits, root }, isMatrix) {
  const tickFormat = (value) => names?.[ticks.indexOf(value)] ?? `${value}`;
  const common = { label: label || null, labelArrow: "none", ticks: ticks ?? 5, tickFormat };
  if (isMatrix) return { ...common, type: "band", padding: 0, round: false, tickSize: 0, labelAnchor: "center" };
  return { ...common, type: root ? "sqrt" : "linear", domain: limits ?? undefined, grid: true, inset: limits ? 0 : 8 };
}

function panelPlot({ x, y, cells, has_diagonal, blank }, layers, width) {
  if (blank) return element("p", { class: "blank muted" }, blank);
  const [across, down, isMatrix] = [shared[x], shared[y], cells.length > 0];
  const room = isMatrix ? d3.max(across.names, textWidth) : 0;
  const shares = cells.flatMap((line, y) => line.map((share, x) => ({ x, y, share: share / 1000 })));
  const title = ({ share }) => d3.format(".1%")(share);
  const shade = ({ share }) => Math.sqrt(share);
  return Plot.plot({
    width,
    height: isMatrix ? Math.min(width, 320) : across.label ? Math.min(0.55 * width + 60, 250) : 250,
    marginTop: down.label && !isMatrix ? 22 : 4,
    marginRight: 8,
    marginLeft: down.label ? 28 + room : 8,
    marginBottom: across.label ? 34 + room : 4,
    x: { ...panelScale(across, isMatrix), labelAnchor: "center", tickRotate: room > 20 ? -90 : 0 },
    y: panelScale(down, isMatrix),
    marks: [
      isMatrix ? Plot.cell(shares, { x: "x", y: "y", fill: "var(--accent)", fillOpacity: shade, title }) : null,
      has_diagonal ? Plot.line([0, 100], { x: Plot.identity, y: Plot.identity, stroke: "var(--faint)" }) : null,
      layers.toSorted((a, b) => Boolean(b.dashes) - Boolean(a.dashes)).map(marksOf),
    ],
  });
}

function keyOf({ mark, name, colour, dashes }) {
  const spot = { dots: "●", crosses: "×", rings: "○" }[mark];
  const style = mark === "dotted" || dashes === RIVAL_DASHES[1] ? "dotted" : dashes ? "dashed" : "solid";
  const sign = spot ?? element("i", { style: `border-top: ${mark === "filled" ? 9 : 2}px ${style} ${colour}` });
  return element("span", {}, sign, ` ${name}`);
}

function diagnosisCard([words, ...panels], row, rivals) {
  const [title, about] = shared[words];
  const parts = panels.map(([frame, ...layers]) => ({
    frame: shared[frame],
    layers: layers.map((place) => layerOf(place, row, rivals)),
    node: element("div", { class: "panel" }, shared[frame].title && element("b", {}, shared[frame].title)),
  }));
  const nodes = parts.map((part) => part.node);
  const named = new Map(parts.flatMap(({ layers }) => layers).map((layer) => [layer.name, layer]));
  named.delete("");
  const node = element(
    "figure",
    { class: parts.length > 1 ? "several" : null, "aria-label": title },
    element("figcaption", {}, element("h3", {}, title), element("p", { class: "muted" }, about)),
    element("p", { class: "key" }, [...named.values()].map(keyOf)),
    element("div", { class: parts[0].frame.cells.length ? "panels matrices" : "panels" }, nodes),
  );
  const draw = () => parts.forEach((part) => part.node.append(panelPlot(part.frame, part.layers, part.node.clientWidth)));
  return { node, draw };
}

// A row's charts are drawn once it is open and has its width, and again only if that changes.
const diagnosesWidths = new ResizeObserver((entries) => entries.forEach(({ target }) => target.draw()));

function drawDiagnoses(row, isOpen) {
  const area = row.node.querySelector(".diagnoses");
  const { rivals, rows } = DIAGNOSED[view.setting];
  if (!isOpen || area.draw || !Object.hasOwn(rows, row.label)) return;
  const [remarks, ...charts] = rows[row.label];
  area.draw = () => {
    if (!area.clientWidth || area.clientWidth === area.drawnWidth) return;
    area.drawnWidth = area.clientWidth;
    const cards = charts.map((chart) => diagnosisCard(chart, row, rivals));
    const sentences = shared[remarks].map((remark) => element("p", { class: "muted" }, remark));
    area.replaceChildren(...cards.map(({ node }) => node), ...sentences);
    cards.forEach(({ draw }) => draw());
  };
  diagnosesWidths.observe(area);
}
