// One pane of Compare: its viewer, and how its parts answer to the reference's.

import { find } from "../viewer/elements.js";
import { viewerOf } from "../viewer/viewer.js";

/**
 * @typedef {object} Pane
 * @property {HTMLElement} figure
 * @property {import("../physical/replay.js").Version} version
 * @property {import("../viewer/viewer.js").Viewer} viewer
 * @property {Map<string, string>} counterparts Its bodies and joints, by their paths in the reference.
 * @property {Record<string, string>} fates By its own paths.
 * @property {Promise<import("../viewer/model.js").Model | null>} [ghost] Fetched when first wanted.
 */

/**
 * @param {HTMLElement} figure
 * @returns {Promise<Pane | null>} Null if it has no model to show.
 */
export async function openPane(figure) {
  const viewer = await viewerOf(figure.querySelector("[data-viewer]"));
  if (!viewer) return null;
  const version = /** @type {Pane["version"]} */ (figure.dataset.version);
  const { bodies, joints } = viewer.model.physics;
  const samePaths = new Map([...bodies, ...joints].map(({ path }) => [path, path]));
  const pane = { figure, version, viewer, counterparts: samePaths, fates: {} };
  if (!figure.dataset.parts) return pane;
  try {
    const { counterparts, fates } = await (await fetch(figure.dataset.parts)).json();
    return { ...pane, counterparts: new Map(Object.entries(counterparts)), fates };
  } catch {
    remark(pane, "Its parts could not be matched with the reference's, so they are paired by path.");
    return pane;
  }
}

/**
 * @param {Pane} pane
 * @param {string} text
 */
export function remark({ figure }, text) {
  find(figure, ".compare-remark", HTMLElement).textContent = text;
}

/**
 * @param {Pane} pane
 * @param {boolean} coloured
 */
export function colourByFate({ figure, viewer, fates }, coloured) {
  const style = getComputedStyle(figure);
  const colours = Object.entries(fates).map(([path, fate]) => [path, style.getPropertyValue(`--${fate}`)]);
  viewer.model.tint(coloured ? Object.fromEntries(colours) : {});
}

/**
 * Shows the reference inside a pane, always posed as it is in its own.
 * @param {Pane} pane
 * @param {Pane} reference
 * @param {boolean} visible
 */
export async function showGhost(pane, reference, visible) {
  if (visible) pane.ghost ??= addFollowingGhost(pane, reference);
  const ghost = await pane.ghost;
  if (ghost) ghost.visible = visible;
}

/**
 * @param {Pane} pane
 * @param {Pane} reference
 */
async function addFollowingGhost(pane, { figure, viewer: { model } }) {
  const ghost = await pane.viewer.addGhost(find(figure, "[data-viewer]", HTMLElement).dataset.viewer ?? "");
  const follow = () => ghost?.move((body) => model.motionOf(body));
  model.addEventListener("change", follow);
  follow();
  return ghost;
}
