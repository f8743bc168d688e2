// The interactive map. The clusters on show are a cut through a tree, whose nodes are numbered as
// in scipy: first the leaves, then one node for each merge. The reader's text is only ever set as text.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const nLeaves = data.pairs.length + 1;
const root = 2 * nLeaves - 2;
const LONGEST_TAG = 14;

// The tree

const size = new Array(root + 1).fill(0);
const parent = [];
for (const leaf of data.leaf) if (leaf >= 0) size[leaf]++;
data.pairs.forEach(([a, b], merge) => {
  parent[a] = parent[b] = nLeaves + merge;
  size[nLeaves + merge] = size[a] + size[b];
});

/** The two sides of a node, the larger first, or nothing for a leaf. */
const children = (node) => [...(data.pairs[node - nLeaves] ?? [])].sort((a, b) => size[b] - size[a]);
const isWithin = (node, top) => node === top || (node < top && isWithin(parent[node], top));
const leavesOf = (node) => (node < nLeaves ? [node] : children(node).flatMap(leavesOf));

// A part of an original cluster gets a letter. The larger side of a split keeps the letter and the
// colour, so that as little as possible changes on the map.
const origin = [], letter = [], colourNumber = [];
const nParts = data.given.map(() => 1);
let nColours = data.given.length;
data.given.forEach((node, code) => ([origin[node], letter[node], colourNumber[node]] = [code, 0, code]));
for (let node = root; node >= nLeaves; node--) {
  if (origin[node] === undefined) continue;
  const [larger, smaller] = children(node);
  origin[larger] = origin[smaller] = origin[node];
  [letter[larger], colourNumber[larger]] = [letter[node], colourNumber[node]];
  [letter[smaller], colourNumber[smaller]] = [nParts[origin[node]]++, nColours++];
}
for (let node = nLeaves; node <= root; node++) colourNumber[node] ??= colourNumber[children(node)[0]];
const paletteColour = (number) => data.palette[number % data.palette.length];
const colourOf = (node) => paletteColour(colourNumber[node]);

// What the reader has chosen. The browser keeps the cut and the names, where it may.

const fingerprint = data.leaf.reduce((sum, leaf) => (Math.imul(sum, 31) + leaf) | 0, 0);
const storageKey = `scclust ${fingerprint} ${data.names}`;
let cut = [...data.given], typed = {};
try {
  ({ cut, typed } = JSON.parse(localStorage.getItem(storageKey)) ?? { cut, typed });
} catch {}
let chosen = null;
let layer = null; // what colours the map, if not the clusters

function remember() {
  try {
    localStorage.setItem(storageKey, JSON.stringify({ cut, typed }));
  } catch {}
}

/** A node's name, built from those that `nameOfOriginal` gives to the original clusters. */
function derivedName(node, nameOfOriginal) {
  const code = origin[node];
  if (code === undefined) {
    const merged = data.given.flatMap((top, each) => (isWithin(top, node) ? [nameOfOriginal(each)] : []));
    return [...new Set(merged)].join("+");
  }
  const name = nameOfOriginal(code);
  if (data.given[code] === node) return name;
  const suffix = String.fromCharCode(97 + (letter[node] % 26)).repeat(1 + Math.floor(letter[node] / 26));
  return /^\d+$/.test(name) ? name + suffix : `${name} (${suffix})`;
}
const idOf = (node) => derivedName(node, (code) => data.names[code]);
const nameOf = (node) => typed[node] || derivedName(node, (code) => typed[data.given[code]] || data.names[code]);

/** What fits on the map: the name, or else the number. */
function tagOf(node) {
  const name = nameOf(node), number = derivedName(node, (code) => data.tags[code]);
  if (name !== idOf(node) && name.length <= LONGEST_TAG) return name;
  return origin[node] === undefined && number.length > LONGEST_TAG ? `${number.split("+")[0]}+…` : number;
}

/** For each leaf, the cluster that it now belongs to. */
function clusterOfLeaf() {
  const found = [];
  for (const node of cut) for (const leaf of leavesOf(node)) found[leaf] = node;
  return found;
}

// Drawing

function element(tag, properties, ...content) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...content);
  return made;
}
function swatch(colour) {
  const made = element("span", { className: "swatch" });
  made.style.background = colour;
  return made;
}
const cellCount = (node) => `${size[node].toLocaleString("en")} cell${size[node] === 1 ? "" : "s"}`;
const dotLeaf = data.rows.map((row) => data.leaf[row]);
const x = (dot) => data.places[2 * dot], y = (dot) => data.places[2 * dot + 1];

function layerColour(code) {
  if (layer.range) return data.ramp[code];
  return layer.name === "flags" ? [data.ramp[0], "#D55E00", "#0072B2"][code] : paletteColour(code);
}

/** One path for each colour. High values lie on top, and samples take turns. */
function drawCells() {
  const cluster = clusterOfLeaf(), paths = new Map();
  dotLeaf.forEach((leaf, dot) => {
    const code = layer ? layer.of[dot] : cluster[leaf];
    const turn = layer?.name === "sample" ? Math.floor((10 * dot) / dotLeaf.length) : 0;
    const order = turn * 1e6 + code;
    if (!paths.has(order)) paths.set(order, []);
    paths.get(order).push(`M${x(dot)} ${y(dot)}h0`);
  });
  const drawn = [...paths].sort(([a], [b]) => a - b).map(([order, dots]) => {
    const code = order % 1e6, path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    path.setAttribute("d", dots.join(""));
    path.setAttribute("stroke", layer ? layerColour(code) : colourOf(code));
    path.classList.toggle("faded", !layer && chosen !== null && !isWithin(code, parent[chosen] ?? root));
    return path;
  });
  byId("cells").firstElementChild.replaceChildren(...drawn);
}

function drawScale() {
  let content = [];
  if (layer?.range) {
    const [low, high] = layer.range.map((end) => end.toLocaleString("en"));
    const unit = layer.packed ? " (log scale)" : "";
    content = [element("b", {}, layer.name), `${unit}: ${low} `, element("span", { className: "ramp" }), ` ${high}`];
  } else if (layer) {
    content = layer.groups.map((name, code) => element("span", { className: "key" }, swatch(layerColour(code)), name));
  }
  byId("scale").replaceChildren(...content);
}

function chooser(node, place, ...content) {
  const button = element("button", { id: `${place}-${node}`, onclick: () => choose(node === chosen ? null : node) }, ...content);
  button.setAttribute("aria-pressed", node === chosen);
  return button;
}

/** Each tag sits on the cell nearest its cluster's middle, since the middle may lie in another. */
function drawNames() {
  const cluster = clusterOfLeaf(), members = new Map(cut.map((node) => [node, []]));
  dotLeaf.forEach((leaf, dot) => members.get(cluster[leaf]).push(dot));
  const { width, height } = byId("cells").viewBox.baseVal;
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const tags = [...members].filter(([, dots]) => dots.length).map(([node, dots]) => {
    const middle = nearest(dots, median(dots.map(x)), median(dots.map(y)));
    const tag = Object.assign(chooser(node, "tag", tagOf(node)), { tabIndex: -1 });
    const lift = dots.length < dotLeaf.length / 30 ? " - 0.9rem" : ""; // or it would hide them
    tag.style.left = `${(100 * x(middle)) / width}%`;
    tag.style.top = `calc(${(100 * y(middle)) / height}%${lift})`;
    return tag;
  });
  byId("tags").replaceChildren(...tags);
  const entries = cut.map((node) => {
    const tag = tagOf(node) === nameOf(node) ? "" : element("span", { className: "quiet" }, `${tagOf(node)} `);
    const cells = element("small", {}, `(${size[node].toLocaleString("en")})`);
    return chooser(node, "cluster-button", swatch(colourOf(node)), tag, `${nameOf(node)} `, cells);
  });
  byId("legend").replaceChildren(...entries);
}

function nearest(dots, toX, toY) {
  const distance = (dot) => (x(dot) - toX) ** 2 + (y(dot) - toY) ** 2;
  return dots.reduce((best, dot) => (distance(dot) < distance(best) ? dot : best));
}

function geneButtons(names, place) {
  const buttons = names.map((name) => {
    const gene = layers.get(`gene ${name}`); // a large page has no room for every gene's values
    const properties = { id: `${place}-${name}`, className: "gene", disabled: !gene };
    const button = element("button", { ...properties, onclick: () => colourBy(layer === gene ? null : gene) }, name);
    button.setAttribute("aria-pressed", layer === gene);
    return button;
  });
  return buttons.length ? buttons : ["none"];
}

/** A fork of the tree: the button that crosses it, and what tells its two sides apart. */
function fork(id, words, sides, onclick) {
  const section = element("section", {}, element("button", { id, onclick }, words));
  for (const node of sides) {
    const heading = [swatch(colourOf(node)), "Higher in ", element("b", {}, tagOf(node)), " ", element("small", {}, cellCount(node))];
    section.append(element("p", {}, ...heading, element("br"), ...geneButtons(data.nodes[node].markers, id)));
  }
  const [a, b] = sides.map((node) => data.nodes[node]);
  let caution = "";
  if (sides.some((node) => size[node] < data.fewest)) caution = "One side has too few cells to judge this split.";
  else if (a.batch && b.batch) caution = `This split follows the samples: ${a.batch} against ${b.batch}.`;
  else if ([a, b].some((side) => side.shallow && !side.clear)) caution = `This split follows depth: ${a.depth} genes in a cell against ${b.depth}.`;
  else if (!a.differs && !b.differs) caution = "Hardly any gene differs, so the two may be one type.";
  else if (a.clear !== b.clear) caution = "Only one side has clear genes, so one may be a state of the other.";
  if (caution) section.append(element("p", { className: "caution" }, caution));
  return section;
}

function drawPanel() {
  const panel = byId("panel"), node = chosen;
  if (node === null) return panel.replaceChildren("Pick a cluster, on the map or in the list below it.");
  const field = element("input", { id: "name", type: "text", value: typed[node] ?? "", placeholder: "Type a name" });
  field.setAttribute("aria-label", `Name of cluster ${idOf(node)}`);
  field.oninput = () => {
    typed[node] = field.value.trim();
    drawNames();
    remember();
  };
  const title = /^\d/.test(idOf(node)) ? `Cluster ${idOf(node)}` : idOf(node);
  panel.replaceChildren(element("h3", {}, swatch(colourOf(node)), `${title} `, element("small", {}, cellCount(node))), field);
  if (node !== root) {
    panel.append(element("p", {}, "Markers. Pick one to colour the map.", element("br"), ...geneButtons(data.nodes[node].all, "markers")));
  }
  if (node >= nLeaves) panel.append(fork("split", "Split in two", children(node), () => split(node)));
  if (node !== root) {
    const sibling = children(parent[node]).find((side) => side !== node);
    panel.append(fork("merge", `Merge with ${tagOf(sibling)}`, [node, sibling], () => merge(node)));
  }
}

function draw() {
  const focused = document.activeElement?.id;
  const order = (node) => origin[node] ?? data.given.findIndex((top) => isWithin(top, node));
  cut.sort((a, b) => order(a) - order(b) || letter[a] - letter[b]);
  byId("level").value = cut.length;
  byId("count").textContent = `${cut.length} cluster${cut.length === 1 ? "" : "s"}`;
  byId("colour-by").value = layer ? [...layers].find(([, each]) => each === layer)[0] : "";
  drawCells();
  drawScale();
  drawNames();
  drawPanel();
  if (focused) (byId(focused) ?? byId("split") ?? byId("merge"))?.focus({ preventScroll: true });
  remember();
}

// What the reader can do

function choose(node) {
  chosen = node;
  draw();
}

function show(nodes, node = null) {
  cut = nodes;
  if (node !== null) layer = null; // or the change could not be seen
  choose(node);
}
const split = (node) => show([...cut.filter((other) => other !== node), ...children(node)], children(node)[0]);
const merge = (node) => show([...cut.filter((other) => !isWithin(other, parent[node])), parent[node]], parent[node]);

/** The clusters that are left when merging stops at this number of them. */
function level(nClusters) {
  const nNodes = 2 * nLeaves - nClusters;
  return [...Array(nNodes).keys()].filter((node) => !(parent[node] < nNodes));
}

async function colourBy(wanted) {
  if (wanted?.packed && !wanted.of) {
    const bytes = Uint8Array.from(atob(wanted.packed), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    wanted.of = new Uint8Array(await new Response(stream).arrayBuffer());
  }
  layer = wanted;
  draw();
}

/** As in the label file, an apostrophe keeps a spreadsheet from running a name as a formula. */
function csvField(text) {
  const isFormula = /^[=+\-@\t\r]/.test(text) && !/^[+-]?\d+\.?\d*$/.test(text);
  return text === "" ? "" : `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function save() {
  const cluster = clusterOfLeaf();
  const labels = new Map(cut.map((node) => [node, [idOf(node), nameOf(node)]]));
  const lines = data.leaf.map((leaf, row) => {
    const source = data.joined ? [data.joined.cell[row], data.joined.files[data.joined.file[row]]] : [];
    return [data.ids[row], ...source, ...(labels.get(cluster[leaf]) ?? ["", ""])].map(csvField).join(",");
  });
  const header = data.joined ? "id,cell,file,cluster,name" : "id,cluster,name";
  const href = URL.createObjectURL(new Blob([[header, ...lines, ""].join("\n")], { type: "text/csv" }));
  element("a", { href, download: "names.csv" }).click();
}

const layers = new Map();
function options(entries) {
  for (const [key, each] of entries) layers.set(key, each);
  return entries.map(([key, each]) => element("option", { value: key }, each.name));
}
const measures = Object.entries(data.layers).map(([name, each]) => [name, { name, ...each }]);
const genes = Object.entries(JSON.parse(byId("genes").textContent)).map(([name, each]) => [`gene ${name}`, { name, ...each }]);
genes.sort(([, a], [, b]) => a.name.localeCompare(b.name));
byId("colour-by").append(
  element("option", { value: "" }, "cluster"),
  ...options(measures),
  element("optgroup", { label: "Genes" }, ...options(genes)),
);

byId("colour-by").onchange = (event) => colourBy(layers.get(event.target.value) ?? null);
byId("level").oninput = (event) => show(level(Number(event.target.value)));
byId("reset").onclick = () => show([...data.given]);
byId("save").onclick = save;
byId("cells").onclick = (event) => {
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(byId("cells").getScreenCTM().inverse());
  const dot = nearest([...dotLeaf.keys()], at.x, at.y);
  choose(Math.hypot(x(dot) - at.x, y(dot) - at.y) < 40 ? clusterOfLeaf()[dotLeaf[dot]] : null);
};
document.body.classList.add("scripted");
draw();
