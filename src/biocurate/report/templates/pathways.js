// The pathways report: the heat map, one pathway's steps, a genome's routes and the calls.
"use strict";

const { genomes, pathways, routes, reasons, grounds, names } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const figureNamed = (name) => document.querySelector(`figure[data-name="${name}"]`);
const boxes = [...document.querySelectorAll("#choices input")];

for (const ground of grounds) ground.named = ground.matched.split(" ").map((term) => names[term]).filter(Boolean).join("; ");
for (const genome of genomes) {
  genome.calls = genome.proteins.map((protein, call) => ({ protein, ...grounds[genome.grounds[call]] }));
  genome.members = new Map();
  for (const call of genome.calls.filter((each) => !each.regulation)) {
    genome.members.set(call.route, [...(genome.members.get(call.route) ?? []), call]);
  }
}

// A genome has a digit for each step of the model: the number of its reason, of which 2 and up are unknown.
const stepsOf = (route) => Array.from({ length: routes[route].steps }, (_, step) => routes[route].first + step);
const stateOf = (genome, step) => Math.min(+genome.steps[step], 2);
const membersOf = (genome, route) => genome.members.get(route) ?? [];

function tally(genome, route) {
  const counts = [0, 0, 0];
  if (route !== null) for (const step of stepsOf(route)) counts[stateOf(genome, step)] += 1;
  return { counts, seen: membersOf(genome, route).length };
}

function share(genome, route) {
  return route === null ? 0 : tally(genome, route).counts[0] / (routes[route].steps || 1);
}

function inWords(genome, route) {
  const { counts, seen } = tally(genome, route);
  if (route === null) return "No protein seen; without steps, that is no proof of absence";
  if (!routes[route].steps) return `Proteins seen: ${seen}`;
  return `${routes[route].name}\n${counts.map((count, state) => `${count} ${STATES[state]}`).join(", ")}`;
}

function stepCell(genome, step) {
  return { counts: STATES.map((_, state) => +(stateOf(genome, step) === state)) };
}

function stepInWords(genome, route, place) {
  const { name, first, steps, families } = routes[route];
  const status = `${stateOf(genome, first + place) === 2 ? "unknown: " : ""}${reasons[genome.steps[first + place]]}`;
  return `${name}\nStep ${place + 1}/${steps} ${families[place]}\n${status}`;
}

function shortened(text, length) {
  return text.length > length ? `${text.slice(0, length - 2)}…` : text;
}

// The heat map

function drawHeatMap() {
  const chosen = boxes.filter((box) => box.checked).map((box) => +box.value);
  const columns = chosen.flatMap((pathway) => {
    const { name, category } = pathways[pathway];
    if (!byId("every-route").checked) return [{ name, group: category, pathway }];
    return pathways[pathway].routes.map((route) => ({ name: routes[route].name, group: name, pathway, route }));
  });
  const routeAt = (genome, column) => column.route ?? genome.best[column.pathway];
  byId("chosen").textContent = chosen.length;
  if (genomes.length === 1) return drawOneGenome(columns.map((column) => routeAt(genomes[0], column)));
  drawGrid(figureNamed("pathways"), genomes, columns, {
    cell: (genome, column) => tally(genome, routeAt(genome, column)),
    describe: (genome, column) =>
      `${genome.name}\n${pathways[column.pathway].name}\n${inWords(genome, routeAt(genome, column))}`,
    choose: (genome, column) => goToSteps(genome, column.pathway),
  });
}

/** One genome leaves room for more: a row for each route, and a cell for each of its steps. */
function drawOneGenome(shown) {
  const [genome] = genomes;
  const rows = shown.filter((route) => route !== null).map((route) => {
    const { name, category } = pathways[routes[route].pathway];
    const detail = routes[route].name === name ? "" : shortened(routes[route].name, 64);
    return { name, group: category, taxon: detail, completeness: null, route };
  });
  const longest = Math.max(1, ...rows.map(({ route }) => routes[route].steps));
  const columns = Array.from({ length: longest }, (_, place) => ({ name: `step ${place + 1}`, place }));
  drawGrid(figureNamed("pathways"), rows, columns, {
    cell: ({ route }, { place }) => {
      if (place < routes[route].steps) return stepCell(genome, routes[route].first + place);
      return place ? null : tally(genome, route);
    },
    describe: ({ route }, { place }) => (place < routes[route].steps ? stepInWords(genome, route, place) : inWords(genome, route)),
    choose: ({ route }) => goToSteps(genome, routes[route].pathway),
  });
}

function tick(wanted) {
  for (const box of boxes) box.checked = wanted(box);
  drawHeatMap();
}

function ranked(merit) {
  return pathways.map((_, pathway) => [merit(pathway), pathway]).sort((a, b) => b[0] - a[0]).map(([, pathway]) => pathway);
}

/** Shows as many of the best pathways as fit the page. */
function tickBest(merit) {
  const [order, grid] = [ranked(merit), figureNamed("pathways").querySelector(".grid")];
  for (let count = genomes.length > 1 ? 44 : 28; count >= 16; count -= 4) {
    tick((box) => order.indexOf(+box.value) < count);
    if (genomes.length === 1 || grid.scrollWidth <= grid.clientWidth) break;
  }
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function mostFound(pathway) {
  return mean(genomes.map((genome) => {
    const { counts, seen } = tally(genome, genome.best[pathway]);
    return counts[0] + share(genome, genome.best[pathway]) + Math.min(seen, 1) / 10;
  }));
}

// Only "found" against "not detected" is a difference between genomes; "unknown" is one between scans.
function mostVaried(pathway) {
  const tallies = genomes.map((genome) => tally(genome, genome.best[pathway]).counts);
  const ahead = (state, other) => mean(tallies.map((counts) => Math.max(counts[state] - counts[other], 0)));
  return Math.min(ahead(0, 1), ahead(1, 0)) + mostFound(pathway) / 50;
}

const presets = {
  found: () => tickBest(mostFound),
  varied: () => tickBest(mostVaried),
  listed: () => tick((box) => box.checked || !box.parentNode.hidden),
  none: () => tick(() => false),
};

// One pathway's steps

function goToSteps(genome, pathway) {
  byId("genome").value = genomes.indexOf(genome);
  byId("pathway").value = pathway;
  drawSteps();
  listRoutes();
  byId("steps").scrollIntoView();
}

function stepBox(genome, step) {
  const state = STATES[stateOf(genome, step)];
  return element("span", { className: `step ${state.replace(" ", "-")}`, title: state, role: "img", ariaLabel: state });
}

function proteinList(ids) {
  return [...new Set(ids)].flatMap((id) => [proteinLink(id), " "]);
}

/** A row for a Table, from cells that are text, numbers, or {value, content}. */
function tableRow(...cells) {
  const drawCell = (cell) => cell?.content
    ? element("td", { className: cell.className ?? "" }, ...cell.content())
    : element("td", { className: typeof cell === "string" ? "" : "number" }, cell ?? "");
  return {
    values: cells.map((cell) => (cell?.content ? cell.value : cell)),
    draw: () => element("tr", {}, ...cells.map(drawCell)),
  };
}

function stepRows(genome, route) {
  const listed = (ids) => ({ value: ids.join(" "), content: () => proteinList(ids) });
  const at = (number) => membersOf(genome, route).filter((call) => call.step === number).map((call) => call.protein);
  const rows = stepsOf(route).map((step, place) => {
    const state = stateOf(genome, step);
    const why = state === 2 ? [element("small", {}, reasons[genome.steps[step]])] : [];
    const status = { value: STATES[state], content: () => [stepBox(genome, step), ` ${STATES[state]}`, ...why] };
    const proteins = listed(genome.candidates[step] ?? at(place + 1));
    return tableRow(routes[route].name, place + 1, routes[route].families[place], status, proteins);
  });
  const loose = at(null);
  return loose.length ? [...rows, tableRow(routes[route].name, null, "", "seen, step not given", listed(loose))] : rows;
}

function drawSteps() {
  const [genome, pathway] = [genomes[byId("genome").value], pathways[byId("pathway").value]];
  const columns = pathway.routes.flatMap((route) => routes[route].families.map((family, place) => (
    { name: `${place + 1}/${routes[route].steps} ${shortened(family, 48)}`, group: route, place }
  )));
  const figure = figureNamed("steps");
  figure.hidden = !columns.length || genomes.length === 1;
  figure.querySelector("b").textContent = pathway.name;
  const stepped = pathway.routes.filter((route) => routes[route].steps);
  figure.querySelector("figcaption").textContent =
    `${stepped[1] ? "Routes, from left to right" : "Route"}: ${stepped.map((route) => routes[route].name).join("; ")}. ` +
    "A step is named by the family that its main rule looks for.";
  drawGrid(figure, genomes, columns, {
    cell: (each, { group, place }) => stepCell(each, routes[group].first + place),
    describe: (each, { group, place }) => `${each.name}\n${stepInWords(each, group, place)}`,
    choose: (each) => goToSteps(each, byId("pathway").value),
  });
  tables["step-table"].show(pathway.routes.flatMap((route) => stepRows(genome, route)));
}

// A genome's routes, and all calls

function listRoutes() {
  const genome = genomes[byId("genome").value];
  byId("routes-of").textContent = genome.name;
  const listed = routes.map((_, route) => route).filter((route) => routes[route].steps || membersOf(genome, route).length);
  const merit = (route) => share(genome, route) * 100 + tally(genome, route).counts[0];
  tables["route-table"].show(listed.sort((a, b) => merit(b) - merit(a)).map((route) => {
    const { name, pathway, steps } = routes[route];
    const onclick = () => goToSteps(genome, pathway);
    const title = () => [element("button", { type: "button", className: "link", onclick }, pathways[pathway].name)];
    const strip = () => stepsOf(route).map((step) => stepBox(genome, step));
    return tableRow(
      { value: pathways[pathway].name, content: title },
      name === pathways[pathway].name ? "" : name,
      { value: String(steps), className: "nowrap", content: strip },
      ...tally(genome, route).counts.map((count) => (steps ? count : null)),
      new Set(membersOf(genome, route).map((call) => call.protein)).size,
    );
  }));
}

function callRow(genome, { protein, annotation, score, rule, matched, named, support, basis }) {
  const note = basis === "ec" ? "rests on the annotator's EC number" : named;
  return tableRow(
    genome.name,
    { value: protein, content: () => [proteinLink(protein)] },
    annotation,
    { value: score, className: "number", content: () => [score?.toFixed(2) ?? ""] },
    { value: `${matched} ${note}`, content: () => [...signatureLinks(matched), element("small", {}, note)] },
    rule,
    support,
  );
}

tables["call-table"].show(genomes.flatMap((genome) => genome.calls.map((call) => callRow(genome, call))));
if (pathways.length) {
  for (const button of document.querySelectorAll("[data-preset]")) button.onclick = presets[button.dataset.preset];
  byId("choices").onchange = byId("every-route").onchange = drawHeatMap;
  byId("pathway").onchange = drawSteps;
  byId("genome").onchange = () => (drawSteps(), listRoutes());
  byId("find-pathway").oninput = ({ target }) => {
    const matches = matcher(target.value);
    for (const box of boxes) {
      const { category, name } = pathways[box.value];
      box.parentNode.hidden = !matches(`${category} ${name}`.toLowerCase());
    }
  };
  tickBest(mostVaried);
  byId("pathway").value = ranked(mostFound)[0];
  drawSteps();
  listRoutes();
}
