// The part tree, with search, hide and isolate. Rows are made only when their parent is opened.

import { find, findAll, make } from "./elements.js";
import { lineage, nameOf } from "./physics.js";

/** @import { Viewer } from "./viewer.js" */
/** @typedef {{path: string, kind: string, drawn: boolean, children: Prim[]}} Prim */

const ROWS_AT_ONCE = 200;

/** A small tree starts out open, level by level, while it has no more rows than this. */
const OPEN_ROWS = 14;

/**
 * @param {HTMLElement} section
 * @param {Viewer} viewer
 */
export function bindTree(section, viewer) {
  const { model } = viewer;
  const { top, prims } = primsOf(model);
  const tree = find(section, ".viewer-tree", HTMLElement);
  const search = find(section, "input[type=search]", HTMLInputElement);
  const showAll = find(section, "[data-action=show-all]", HTMLButtonElement);
  const open = openAtFirst(top);
  let revealed = model.selected;

  /** @type {(prim: Prim, flat: boolean) => HTMLElement} */
  const row = (prim, flat) => {
    const item = make("li", {}, rowOf(prim, viewer));
    if (flat || !prim.children.length) return item;
    const twisty = make("button", {
      type: "button",
      className: "viewer-twisty",
      ariaLabel: `Inside ${nameOf(prim.path)}`,
    });
    const sync = () => {
      twisty.ariaExpanded = String(open.has(prim.path));
      item.querySelector("ul")?.remove();
      if (open.has(prim.path)) item.append(list(prim.children, false));
    };
    twisty.onclick = () => {
      if (!open.delete(prim.path)) open.add(prim.path);
      sync();
      refresh();
    };
    item.firstElementChild?.prepend(twisty);
    sync();
    return item;
  };

  /** @type {(siblings: Prim[], flat: boolean) => HTMLElement} */
  const list = (siblings, flat) => {
    const rows = make("ul", {}, ...siblings.slice(0, ROWS_AT_ONCE).map((prim) => row(prim, flat)));
    const rest = siblings.slice(ROWS_AT_ONCE);
    if (!rest.length) return rows;
    const more = make(
      "li",
      {},
      make("button", { type: "button", className: "viewer-name" }, `${rest.length} more…`),
    );
    more.onclick = () => {
      more.replaceWith(...list(rest, flat).children);
      refresh();
    };
    rows.append(more);
    return rows;
  };

  const rebuild = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (/** @type {Prim} */ { path, kind }) =>
      words.every((word) =>
        `${word.includes("/") ? path : nameOf(path)} ${kind}`.toLowerCase().includes(word),
      );
    const shown = words.length ? prims.filter(matches) : top;
    const nothing = make(
      "p",
      { className: "viewer-empty" },
      words.length ? "No part has that name." : "No parts.",
    );
    tree.replaceChildren(shown.length ? list(shown, words.length > 0) : nothing);
    refresh();
  };

  const refresh = () => {
    showAll.hidden = model.hidden.size === 0 && model.only === null;
    for (const line of findAll(tree, "[data-path]", HTMLElement)) {
      const path = line.dataset.path ?? "";
      line.ariaCurrent = path === model.selected ? "true" : null;
      for (const button of findAll(line, "[data-toggles]", HTMLElement)) {
        const paths = button.dataset.toggles === "hidden" ? model.hidden : model.only;
        button.ariaPressed = String(paths?.has(path) ?? false);
      }
    }
  };

  model.addEventListener("look", () => {
    const closed =
      model.selected === revealed
        ? []
        : lineage(model.selected ?? "")
            .slice(1)
            .filter((path) => !open.has(path));
    revealed = model.selected;
    for (const path of closed) open.add(path);
    if (closed.length && !search.value) rebuild();
    else refresh();
  });
  search.oninput = rebuild;
  showAll.onclick = () => model.change({ hidden: new Set(), only: null });
  rebuild();
}

/**
 * @param {Prim} prim
 * @param {Viewer} viewer
 */
function rowOf({ path, kind, drawn }, viewer) {
  const { model } = viewer;
  const choose = () => {
    viewer.select(path);
    viewer.frame([path]);
  };
  const name = make(
    "button",
    { type: "button", className: "viewer-name", title: path, onclick: choose },
    nameOf(path),
  );
  const line = make("div", {}, name, make("small", {}, kind));
  line.dataset.path = path;
  if (!drawn) return line;

  /** @type {(toggles: string, verb: string, onclick: () => void) => HTMLElement} */
  const toggle = (toggles, verb, onclick) => {
    const button = make("button", {
      type: "button",
      title: verb,
      ariaLabel: `${verb} ${nameOf(path)}`,
      onclick,
    });
    button.dataset.toggles = toggles;
    return button;
  };
  const hide = () => {
    const hidden = new Set(model.hidden);
    if (!hidden.delete(path)) hidden.add(path);
    model.change({ hidden });
  };
  const isolate = () => model.showOnly(model.only?.has(path) ? null : [path]);
  line.append(toggle("only", "Isolate", isolate), toggle("hidden", "Hide", hide));
  return line;
}

/** @param {import("./model.js").Model} model */
function primsOf({ parts, physics }) {
  /** @type {Map<string, Prim>} */
  const prims = new Map();
  /** @type {Prim[]} */
  const top = [];
  /** @type {(path: string, kind: string, drawn: boolean) => void} */
  const add = (path, kind, drawn) => {
    let siblings = top;
    for (const step of lineage(path).reverse()) {
      const prim = prims.get(step) ?? { path: step, kind: "", drawn, children: [] };
      if (!prims.has(step)) siblings.push(prim);
      prims.set(step, prim);
      prim.drawn ||= drawn;
      if (step === path) prim.kind ||= kind;
      siblings = prim.children;
    }
  };
  for (const { path } of physics.bodies) add(path, "body", false);
  for (const { path } of parts) add(path, "mesh", true);
  for (const { path } of physics.colliders) add(path, "collider", true);
  for (const { path, type } of physics.joints) add(path, `${type} joint`, false);
  return { top, prims: [...prims.values()] };
}

/** @param {Prim[]} top */
function openAtFirst(top) {
  /** @type {Set<string>} */
  const open = new Set();
  for (let level = top, rows = top.length; level.length; ) {
    const below = level.flatMap((prim) => prim.children);
    rows += below.length;
    if (rows > OPEN_ROWS && level.length > 1) break;
    for (const prim of level) open.add(prim.path);
    level = below;
  }
  return open;
}
