// The page of `hitchless report`. cli/src/report.cpp writes the data that it shows.
// Whatever comes from the save reaches the page only as a text node, or as the value of a property.

const save = JSON.parse(document.getElementById("save").textContent);
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// ---- The data

/// As `Role` in report.cpp.
const Role = {value: 0, root: 1, section: 2, rest: 3, other: 4};

/// Each row is a node, after its parent. The top stands for the whole save.
function treeOf(rows) {
  const top = {label: "whole save", type: "", text: "", depth: 0, role: Role.other, children: [],
               stored: save.stored, decoded: save.decoded};
  const line = [top];
  const nodes = rows.map(([depth, role, label, type, stored, decoded, text]) => {
    const parent = line[depth - 1];
    const node = {label: save.words[label], type: save.words[type], text, depth, role, stored, decoded,
                  parent, children: [], place: parent.children.length + 1};
    parent.children.push(node);
    return line[depth] = node;
  });
  return {top, nodes};
}

const trees = {values: treeOf(save.values), fields: treeOf(save.fields)};

/// From the top down, with the node itself.
function lineOf(node) {
  const line = [];
  for (; node; node = node.parent) line.push(node);
  return line.reverse();
}

/// Within its section.
function pathOf(node) {
  if (node.role !== Role.value) return "";
  return node.path ??= node.parent.role === Role.value ? `${pathOf(node.parent)}/${node.label}` : node.label;
}

const nameOf = (node) => node.role === Role.section ? `section ${node.label}` : node.label;

function fullNameOf(node) {
  const part = lineOf(node)[1];
  if (node.role !== Role.value) return nameOf(node);
  return part.role === Role.root ? pathOf(node) : `${nameOf(part)}: ${pathOf(node)}`;
}

const counted = (number) => Math.round(number).toLocaleString("en");

function sizeText(bytes) {
  if (bytes > 0 && bytes < 1) return "<1 B";
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

const shareOf = (node) => 100 * node.stored / save.stored;

function sizesText(node) {
  const decoded = node.decoded ? `, ${counted(node.decoded)} decoded` : "";
  return `${counted(node.stored)} bytes stored (${shareOf(node).toFixed(1)}%)${decoded}`;
}

// ---- The heading

/// Only formats that hold nothing but pixels, so never SVG.
const signatures = {"image/png": /^89504e47/, "image/jpeg": /^ffd8ff/, "image/gif": /^47494638/,
                    "image/webp": /^52494646.{8}57454250/, "image/bmp": /^424d/};

function showThumbnail(hex) {
  const bytes = new Uint8Array(hex.length / 2).map((_, at) => parseInt(hex.slice(2 * at, 2 * at + 2), 16));
  const urlAs = (type) => URL.createObjectURL(new Blob([bytes], {type}));
  const figure = byId("thumbnail");
  const offerBytes = () => figure.replaceChildren(
      `The thumbnail (${sizeText(bytes.length)}) is no picture that this page can show. `,
      element("a", {href: urlAs("application/octet-stream"), download: "thumbnail.bin"}, "Save its bytes"));
  const type = Object.keys(signatures).find((each) => signatures[each].test(hex));
  if (type) figure.append(element("img", {src: urlAs(type), alt: "The save's thumbnail", onerror: offerBytes}));
  else offerBytes();
  figure.hidden = false;
}

function showHeading() {
  document.title = `${save.file}: Hitchless report`;
  byId("title").textContent = save.title || save.file;
  byId("summary").textContent = `${save.file} · ${sizeText(save.stored)} stored · ${sizeText(save.decoded)} decoded`;
  for (const [name, text] of save.facts) {
    byId("facts").append(element("div", {}, element("dt", {}, name), element("dd", {}, text)));
  }
  if (save.thumbnail) showThumbnail(save.thumbnail);
  byId("notes").hidden = save.notes.length === 0;
  for (const note of save.notes) byId("notes").lastElementChild.append(element("li", {}, note));
}

// ---- The treemap

/// Lays out nodes, the largest first, in rows that keep them near to square. `total` fills the box.
function squarify(nodes, total, {x, y, width, height}) {
  const scale = width * height / total;
  const boxes = [];
  for (let first = 0; first < nodes.length;) {
    const side = Math.min(width, height);
    const skew = (sum, last) => {
      const square = sum * sum * scale / (side * side);
      return Math.max(nodes[first].stored / square, square / nodes[last].stored);
    };
    let end = first + 1;
    let sum = nodes[first].stored;
    while (end < nodes.length && skew(sum + nodes[end].stored, end) <= skew(sum, end - 1)) sum += nodes[end++].stored;
    const thickness = sum * scale / side;
    const isColumn = width >= height;
    for (let along = 0; first < end; ++first) {
      const length = side * nodes[first].stored / sum;
      boxes.push(isColumn ? {x, y: y + along, width: thickness, height: length}
                          : {x: x + along, y, width: length, height: thickness});
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

class Treemap {
  static leastArea = 250;
  static captionHeight = 21;
  static deepest = 3;

  #box = byId("map");
  #shown;

  /// `onChoose` hears of each node that is opened.
  constructor(onChoose) {
    this.onChoose = onChoose;
    this.#box.onkeydown = (event) => this.#press(event);
    new ResizeObserver(() => this.#draw()).observe(this.#box);
  }

  /// Starts below any node that is all there is to see.
  start(top) {
    this.show(top.children.find((child) => child.children.length && child.stored > 0.98 * top.stored) ?? top);
  }

  show(node) {
    const from = this.#shown;
    this.#shown = node;
    this.#draw(from);
  }

  #draw(from = document.activeElement.node) {
    const hadFocus = byId("sizes").contains(document.activeElement) && document.activeElement.type !== "radio";
    byId("crumbs").replaceChildren(...lineOf(this.#shown).flatMap((node) => {
      const crumb = element("button", {onclick: () => this.show(node)}, nameOf(node));
      if (node === this.#shown) crumb.ariaCurrent = "location";
      return node.parent ? [element("span", {className: "quiet", ariaHidden: "true"}, "›"), crumb] : [crumb];
    }));
    const tiles = this.#tilesOf(this.#shown, {x: 0, y: 0, width: this.#box.clientWidth, height: this.#box.clientHeight}, 0);
    this.#box.replaceChildren(...tiles);
    const first = tiles.find((tile) => tile.node === from) ?? tiles[0];
    if (first) first.tabIndex = 0;
    if (hadFocus) first?.focus();
  }

  /// The children that are large enough to see, and one node for all else.
  #visibleChildren(node, box) {
    const least = node.stored * Treemap.leastArea / (box.width * box.height);
    const large = node.children.filter((child) => child.stored > least);
    const left = node.stored - large.reduce((sum, child) => sum + child.stored, 0);
    const small = node.children.length - large.length;
    if (left > least / 10) {
      large.push({label: small ? `${counted(small)} smaller` : "keys and counts", role: Role.rest,
                  stored: left, children: [], parent: node, isMadeUp: true});
    }
    return large.sort((a, b) => b.stored - a.stored);
  }

  /// The first level that one tile does not fill gives out the colours.
  #tilesOf(node, box, level, hasHue = false) {
    const children = this.#visibleChildren(node, box);
    if (level > 0 && children.every((child) => child.isMadeUp)) return [];
    const total = children.reduce((sum, child) => sum + child.stored, 0);
    return squarify(children, total, box).map((place, rank) => {
      const tile = this.#tile(children[rank], place, level, hasHue || children[0].stored < 0.95 * total);
      if (!hasHue) tile.style.setProperty("--hue", 210 + rank * 137.5);
      return tile;
    });
  }

  #tile(node, {x, y, width, height}, level, hasHue) {
    const described = `${fullNameOf(node)}: ${sizesText(node)}`;
    const tile = level === 0 ? element("button", {tabIndex: -1, ariaLabel: described}) : element("span", {});
    Object.assign(tile, {node, title: described, className: node.role === Role.rest ? "tile rest" : "tile"});
    tile.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px; --level: ${level}`;
    tile.onclick = (event) => {
      event.stopPropagation();
      this.#open(node.isMadeUp ? node.parent : node);
    };
    if (width < 40 || height < 18) return tile;
    const hint = node.children.length && node.text ? `${node.text} · ` : "";
    tile.append(element("span", {className: "caption"}, element("b", {}, nameOf(node)), hint + sizeText(node.stored)));
    const inside = {x: 3, y: Treemap.captionHeight, width: width - 6, height: height - Treemap.captionHeight - 3};
    const hasRoom = level < Treemap.deepest && inside.width > 50 && inside.height > 30;
    if (hasRoom) tile.append(...this.#tilesOf(node, inside, level + 1, hasHue));
    tile.classList.toggle("tall", tile.children.length === 1 && height > 40);
    return tile;
  }

  #open(node) {
    this.onChoose(node);
    if (node.children.length) this.show(node);
  }

  #press(event) {
    const tile = event.target;
    const next = {ArrowRight: tile.nextSibling, ArrowDown: tile.nextSibling, ArrowLeft: tile.previousSibling,
                  ArrowUp: tile.previousSibling, Home: this.#box.firstChild, End: this.#box.lastChild};
    if (event.key === "Escape" || event.key === "Backspace") {
      this.show(this.#shown.parent ?? this.#shown);
    } else if (!(event.key in next) || event.altKey) {
      return;
    } else if (next[event.key]) {
      tile.tabIndex = -1;
      Object.assign(next[event.key], {tabIndex: 0}).focus();
    }
    event.preventDefault();
  }
}

// ---- The tree of values

const quoted = (word) => /^[\w./@,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/// What prints the node, or all of which it is the rest.
function commandFor(node) {
  const part = lineOf(node)[1];
  if (part.role !== Role.root && part.role !== Role.section) return "";
  const path = pathOf(node.role === Role.rest ? node.parent : node);
  return [`hitchless dump ${quoted(save.file)}`, part.role === Role.section && `--section ${quoted(part.label)}`,
          path && `--path ${quoted(path)}`].filter(Boolean).join(" ");
}

function previewOf(node) {
  if (node.text || node.children.length === 0) return node.text;
  const some = node.children.slice(0, 6);
  if (some.some((child) => child.children.length || child.role !== Role.value)) return "";
  return some.map((child) => child.text).join(", ") + (node.children.length > some.length ? ", …" : "");
}

/// Only the rows in view exist, so the length of the list does not matter.
class ValueTree {
  static rowHeight = 24;

  #box = byId("tree");
  #search = byId("search");
  #open = new Set();
  #listed = [];
  #chosen = 0;
  #query = "";

  constructor(tree) {
    this.tree = tree;
    for (const part of tree.top.children) if (part.role === Role.root) this.#open.add(part);
    this.#box.onscroll = () => this.#draw();
    this.#box.onkeydown = (event) => this.#press(event);
    this.#search.oninput = () => this.#list();
    this.#search.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      this.#box.focus();
    };
    new ResizeObserver(() => this.#draw()).observe(this.#box);
    this.#list();
  }

  /// Ends any search, and chooses the node where it lies.
  reveal(node) {
    for (const above of lineOf(node.parent)) this.#open.add(above);
    this.#search.value = "";
    this.#list(node);
  }

  #matches(node) {
    if (node.role === Role.rest) return false;
    if (this.#query.includes("/") && pathOf(node).toLowerCase().includes(this.#query)) return true;
    return (node.words ??= `${node.label}\n${node.children.length ? "" : node.text}\n${node.type}`.toLowerCase())
        .includes(this.#query);
  }

  #list(chosen) {
    this.#query = this.#search.value.trim().toLowerCase();
    this.#listed = [];
    const add = (node) => {
      this.#listed.push(node);
      if (this.#open.has(node)) node.children.forEach(add);
    };
    if (this.#query) this.#listed = this.tree.nodes.filter((node) => this.#matches(node));
    else this.tree.top.children.forEach(add);
    const among = save.isPartial ? " among the values on this page" : "";
    byId("found").textContent = this.#query ? `${counted(this.#listed.length)} found${among}` : "Key and value";
    byId("rows").style.height = `${this.#listed.length * ValueTree.rowHeight}px`;
    this.#choose(this.#listed.indexOf(chosen));
  }

  #choose(index) {
    this.#chosen = Math.max(0, Math.min(index, this.#listed.length - 1));
    const top = this.#chosen * ValueTree.rowHeight;
    const lowest = top + ValueTree.rowHeight - this.#box.clientHeight;
    const nearest = Math.min(top, Math.max(this.#box.scrollTop, lowest));
    const isFar = Math.abs(nearest - this.#box.scrollTop) > 2 * ValueTree.rowHeight;
    this.#box.scrollTop = isFar ? (top + lowest) / 2 : nearest;
    const node = this.#listed[this.#chosen];
    const text = node?.text && node.children.length === 0 ? `${node.text} · ` : "";
    byId("chosen").replaceChildren(...node ? [text + sizesText(node), element("code", {}, commandFor(node))] : []);
    this.#draw();
  }

  #draw() {
    const first = Math.floor(this.#box.scrollTop / ValueTree.rowHeight);
    const count = Math.ceil(this.#box.clientHeight / ValueTree.rowHeight) + 1;
    byId("rows").replaceChildren(...this.#listed.slice(first, first + count).map((node, at) => this.#row(node, first + at)));
    this.#box.setAttribute("aria-activedescendant", `row-${this.#chosen}`);
  }

  #row(node, index) {
    const isFlat = this.#query !== "";
    const key = element("span", {}, element("span", {className: "twisty"}),
        element("bdi", {}, isFlat ? fullNameOf(node) : nameOf(node)),
        element("bdi", {className: node.children.length ? "text quiet" : "text"}, previewOf(node)));
    const row = element("div", {
      id: `row-${index}`, className: node.role === Role.rest ? "row rest" : "row", role: "treeitem",
      ariaLevel: isFlat ? 1 : node.depth, ariaSelected: index === this.#chosen,
      ariaPosInSet: isFlat ? index + 1 : node.place,
      ariaSetSize: isFlat ? this.#listed.length : node.parent.children.length,
      onclick: () => this.#activate(node),
    }, key, element("span", {title: node.type}, node.type), element("span", {}, sizeText(node.stored)),
       element("span", {}, node.decoded ? sizeText(node.decoded) : ""));
    if (!isFlat && node.children.length) row.ariaExpanded = this.#open.has(node);
    if (!isFlat) key.style.paddingLeft = `${Math.min(node.depth - 1, 16) * 14}px`;
    row.style.cssText = `top: ${index * ValueTree.rowHeight}px; --share: ${shareOf(node)}%`;
    return row;
  }

  #activate(node) {
    if (!this.#query && !this.#open.delete(node)) this.#open.add(node);
    this.reveal(node);
  }

  #press(event) {
    const node = this.#listed[this.#chosen];
    if (!node || event.altKey) return;
    const page = Math.floor(this.#box.clientHeight / ValueTree.rowHeight) - 1;
    const move = (by) => () => this.#choose(this.#chosen + by);
    const isOpen = this.#open.has(node) && node.children.length > 0;
    const action = {
      ArrowDown: move(1), ArrowUp: move(-1), PageDown: move(page), PageUp: move(-page),
      Home: move(-Infinity), End: move(Infinity),
      Enter: () => this.#activate(node),
      " ": () => this.#activate(node),
      Escape: () => this.reveal(node),
      ArrowRight: () => isOpen ? this.reveal(node.children[0]) : this.#activate(node),
      ArrowLeft: () => isOpen ? this.#activate(node) : this.reveal(node.depth > 1 ? node.parent : node),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

// ---- The page

showHeading();
const valueTree = new ValueTree(trees.values);
const treemap = new Treemap((node) => {
  if (node.parent && lineOf(node)[0] === trees.values.top) valueTree.reveal(node);
});
// Where the space goes to very many like values, no single one says much.
const storedInRests = trees.values.nodes.reduce((sum, node) => node.role === Role.rest ? sum + node.stored : sum, 0);
for (const view of document.getElementsByName("view")) {
  view.checked = view.value === (storedInRests > 0.6 * save.stored ? "fields" : "values");
  view.onchange = () => treemap.start(trees[view.value].top);
  if (view.checked) view.onchange();
}
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").select();
});
