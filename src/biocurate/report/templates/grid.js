// A grid in which each cell shows shares of found, not detected and unknown.
"use strict";

const CELL = 18;
const SLANT = 55;
const STATES = ["found", "not detected", "unknown"];
const COLOURS = ["--found", "--not-detected"].map((name) => getComputedStyle(document.body).getPropertyValue(name));
const FONT = "Arial, Helvetica, sans-serif";
const ruler = element("canvas").getContext("2d");
const tip = document.body.appendChild(element("div", { id: "tip", hidden: true }));

function widest(texts, weight = "") {
  ruler.font = `${weight} 12px ${FONT}`;
  return Math.ceil(Math.max(0, ...texts.map((text) => ruler.measureText(text).width)));
}

function label(text, x, y, style = {}) {
  return svgElement("text", { x, y, ...style }, text);
}

function slanted(text, x, y, style = {}) {
  return label(text, 0, 0, { transform: `translate(${x} ${y}) rotate(-${SLANT})`, ...style });
}

function drawing(width, height, title, marks) {
  const style = { "font-family": FONT, "font-size": 12, fill: "#1c2530", role: "img", "aria-label": title };
  return svgElement("svg", { width, height, ...style }, ...marks);
}

/** Offsets of items along an axis, with a gap wherever their `group` changes. */
function spaced(items, start, gap) {
  let gaps = 0;
  return items.map((item, place) => {
    if (place && item.group !== items[place - 1].group) gaps += 1;
    return start + place * CELL + gaps * gap;
  });
}

function legend(fills, withDots) {
  const swatch = (fill, row) => svgElement("rect", { x: 0, y: 4 + row * 18, width: 13, height: 13, fill });
  const marks = fills.flatMap((fill, row) => [swatch(fill, row), label(STATES[row], 19, 15 + row * 18)]);
  const dot = [svgElement("circle", { cx: 6.5, cy: 64.5, r: 4, fill: fills[0] }), label("no steps; proteins seen", 19, 69)];
  return withDots ? [...marks, ...dot] : marks;
}

/** Phylum, name, taxon and completeness of each genome, and how much room they take. */
function rowLabels(rows, ys) {
  const muted = { fill: "#566372" };
  const names = rows.some((row) => row.group) ? widest(rows.map((row) => row.group), "bold") + 14 : 0;
  const taxa = names + widest(rows.map((row) => row.name)) + 10;
  const bars = Math.max(150, taxa + widest(rows.map((row) => row.taxon)) + 8);
  const measured = rows.some((row) => row.completeness !== null);
  const marks = rows.flatMap((row, place) => {
    const y = ys[place] + 13;
    const own = [label(row.name, names, y), label(row.taxon, taxa, y, { ...muted, "font-style": "italic" })];
    if (row.group !== rows[place - 1]?.group) own.push(label(row.group, 0, y, { "font-weight": "bold" }));
    if (row.completeness === null) return own;
    const bar = { x: bars, y: y - 11, width: 0.42 * Math.min(row.completeness, 100), height: 14, fill: "#d3dae2" };
    const percent = label(`${Math.round(row.completeness)}%`, bars + 3, y, { "font-size": 11 });
    return [...own, svgElement("rect", bar), percent];
  });
  return { marks, width: bars + (measured ? 50 : 0), completenessAt: measured ? bars + 20 : null };
}

/**
 * Draws into a figure. Rows are {name, group, taxon, completeness} and columns {name, group}.
 * `cell(row, column)` gives {counts, seen} or null,
 * `describe` the text to show on hover, and `choose` is called on a click.
 */
function drawGrid(figure, rows, columns, { cell, describe, choose }) {
  const ys = spaced(rows, 2, 6);
  const side = rowLabels(rows, ys);
  const xs = spaced(columns, side.width, 6);
  const hatching = `hatching-${figure.dataset.name}`;
  const fills = [...COLOURS, `url(#${hatching})`];

  // One path for each state keeps tens of thousands of cells light.
  const paths = fills.map(() => []);
  const size = CELL - 2;
  let dots = "";
  rows.forEach((row, r) => columns.forEach((column, c) => {
    const { counts, seen } = cell(row, column) ?? {};
    if (!counts) return;
    const steps = counts[0] + counts[1] + counts[2];
    let bottom = ys[r] + 1 + size;
    if (!steps && seen) dots += `M${xs[c] + 5} ${ys[r] + 9}a4 4 0 1 0 8 0a4 4 0 1 0-8 0`;
    for (const state of [0, 2, 1]) {
      const height = steps ? (size * counts[state]) / steps : state === 2 && !seen ? size : 0;
      if (height) paths[state].push(`M${xs[c] + 1} ${+bottom.toFixed(1)}h${size}v-${+height.toFixed(1)}h-${size}z`);
      bottom -= height;
    }
  }));
  const cells = paths.map((path, state) => svgElement("path", { d: path.join(""), fill: fills[state] }));
  cells.push(svgElement("path", { d: dots, fill: fills[0] }));

  const radians = (SLANT * Math.PI) / 180;
  const lengths = columns.map((column) => widest([column.name]));
  const top = Math.ceil(Math.max(84, Math.max(0, ...lengths) * Math.sin(radians) + 18));
  const width = Math.ceil(Math.max(side.width, ...xs.map((x, c) => x + CELL + 6 + lengths[c] * Math.cos(radians))));
  const pattern = svgElement(
    "pattern",
    { id: hatching, width: 4, height: 4, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
    svgElement("rect", { width: 4, height: 4, fill: "#f1f3f5" }),
    svgElement("rect", { width: 1, height: 4, fill: "#b4bcc6" }),
  );
  const headings = columns.map((column, c) => slanted(column.name, xs[c] + 11, top - 4));
  if (side.completenessAt) headings.push(slanted("completeness", side.completenessAt, top - 4, { fill: "#566372" }));
  const head = drawing(width, top, "Legend and column names", [
    svgElement("defs", {}, pattern), ...legend(fills, dots), ...headings,
  ]);
  const body = drawing(width, (ys.at(-1) ?? 0) + CELL + 4, figure.querySelector("b").textContent, [...side.marks, ...cells]);
  figure.querySelector(".grid").replaceChildren(head, body);

  const pointedAt = (event) => {
    const box = body.getBoundingClientRect();
    const within = (starts, at) => starts.findIndex((start) => start <= at && at < start + CELL);
    const [row, column] = [rows[within(ys, event.clientY - box.top)], columns[within(xs, event.clientX - box.left)]];
    return row && column && [row, column];
  };
  body.onmouseleave = () => (tip.hidden = true);
  body.onclick = (event) => pointedAt(event) && choose(...pointedAt(event));
  body.onmousemove = (event) => {
    const place = pointedAt(event);
    tip.hidden = !place;
    if (!place) return;
    tip.textContent = describe(...place);
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  };
}
