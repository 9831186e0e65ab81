// What every report has: sortable, searchable tables and figures that can be saved.
"use strict";

const PAGE_ROWS = 20;
const UNIPROT = /^(?:(?:sp|tr)\|)?([OPQ]\d[A-Z0-9]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z0-9]{2}\d){1,2})(?:\||$)/;
const collator = new Intl.Collator("en", { numeric: true });

/** An element. Strings among its children are text, never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function outsideLink(text, href) {
  return element("a", { href, target: "_blank", rel: "noreferrer" }, text);
}

function proteinLink(id) {
  const accession = UNIPROT.exec(id)?.[1];
  return accession ? outsideLink(id, `https://www.uniprot.org/uniprotkb/${accession}`) : id;
}

function signatureLinks(text) {
  return text.split(/(IPR\d{6})/).map((part, place) =>
    place % 2 ? outsideLink(part, `https://www.ebi.ac.uk/interpro/entry/InterPro/${part}/`) : part);
}

function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.includes(word));
}

/** Sorts, searches and pages rows of the form {values, draw()}, drawing only those in view. */
class Table {
  constructor(table) {
    this.body = table.tBodies[0];
    this.headings = [...table.tHead.rows[0].cells];
    this.search = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search this table" });
    this.count = element("span", { className: "muted", role: "status" });
    this.tools = element("div", { className: "controls" }, this.search, this.count);
    this.more = element("button", { type: "button" }, "Show more");
    table.parentNode.before(this.tools);
    table.parentNode.after(element("div", { className: "controls" }, this.more));
    this.search.oninput = () => this.filter();
    this.more.onclick = () => this.draw(this.body.rows.length + 8 * PAGE_ROWS);
    this.headings.forEach((heading, column) => (heading.onclick = () => this.sort(column)));
    this.show([...this.body.rows].map((row) => ({ values: [...row.cells].map(cellValue), draw: () => row })));
  }

  show(rows) {
    this.rows = rows;
    this.tools.hidden = rows.length <= 10;
    if (this.tools.hidden) this.search.value = "";
    this.headings.forEach((heading) => (heading.ariaSort = null));
    this.filter();
  }

  sort(column) {
    const heading = this.headings[column];
    const numeric = heading.matches(".number");
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
    const compare = numeric ? (a, b) => (a ?? -1) - (b ?? -1) : collator.compare;
    this.headings.forEach((each) => (each.ariaSort = null));
    heading.ariaSort = descending ? "descending" : "ascending";
    this.rows.sort((a, b) => (descending ? -1 : 1) * compare(a.values[column], b.values[column]));
    this.filter();
  }

  filter() {
    const matches = matcher(this.search.value);
    const text = (row) => (row.text ??= row.values.join(" ").toLowerCase());
    this.kept = this.search.value ? this.rows.filter((row) => matches(text(row))) : this.rows;
    this.draw(PAGE_ROWS);
  }

  draw(limit) {
    const shown = this.kept.slice(0, limit);
    this.body.replaceChildren(...shown.map((row) => row.draw()));
    this.more.parentNode.hidden = shown.length === this.kept.length;
    this.count.textContent = `${shown.length} of ${this.kept.length.toLocaleString("en")} rows`;
  }
}

function cellValue(cell) {
  if (!cell.matches(".number")) return cell.textContent.trim();
  const number = parseFloat(cell.textContent.replaceAll(",", ""));
  return Number.isNaN(number) ? null : number;
}

function svgElement(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Downloads a figure's drawings, one below the other, as one SVG file. */
function saveFigure(figure) {
  const margin = 10;
  let [width, height] = [0, margin];
  const parts = [...figure.querySelectorAll("svg")].map((part) => {
    const transform = `translate(${margin} ${height})`;
    width = Math.max(width, part.width.baseVal.value + 2 * margin);
    height += part.height.baseVal.value;
    const style = Object.fromEntries(["font-family", "font-size", "fill"].map((key) => [key, part.getAttribute(key)]));
    return svgElement("g", { transform, ...style }, ...part.cloneNode(true).childNodes);
  });
  height += margin;
  const paper = svgElement("rect", { width, height, fill: "#fff" });
  const whole = svgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, paper, ...parts);
  const file = new Blob([new XMLSerializer().serializeToString(whole)], { type: "image/svg+xml" });
  element("a", { href: URL.createObjectURL(file), download: `${figure.dataset.name}.svg` }).click();
}

for (const cell of document.querySelectorAll("td.protein")) cell.replaceChildren(proteinLink(cell.textContent));
for (const cell of document.querySelectorAll("td.matched")) cell.replaceChildren(...signatureLinks(cell.textContent));
for (const button of document.querySelectorAll("[data-save]")) button.onclick = () => saveFigure(button.closest("figure"));
const tables = Object.fromEntries([...document.querySelectorAll("table")].map((table) => [table.id, new Table(table)]));
