// The panel beside the picture: overlays, joints, parts, problems and the selected part's measurements.

import { find, findAll, make } from "./elements.js";
import { measure } from "./measurements.js";
import { NOTABLE_GAP_M } from "./overlays.js";
import { length } from "./quantities.js";
import { bindJoints, bindOverlays } from "./sliders.js";
import { bindTree } from "./tree.js";

/** @import { Problem } from "./physics.js" */
/** @import { Viewer } from "./viewer.js" */

/**
 * @param {HTMLElement} panel
 * @param {Viewer} viewer
 */
export function fillPanel(panel, viewer) {
  const section = (/** @type {string} */ name) => find(panel, `[data-section=${name}]`, HTMLElement);
  bindOverlays(panel, [viewer]);
  bindJoints(section("joints"), viewer.pose, [viewer], ({ path }) => viewer.select(path));
  bindTree(section("parts"), viewer);
  listProblems(panel, viewer);
  bindMeasurements(find(panel, ".viewer-selection", HTMLElement), viewer);

  const tabs = findAll(panel, "[data-tab]", HTMLButtonElement);
  const openTab = (/** @type {string | undefined} */ name) => {
    for (const tab of tabs) {
      tab.ariaPressed = String(tab.dataset.tab === name);
      section(tab.dataset.tab ?? "").hidden = tab.dataset.tab !== name;
    }
  };
  for (const tab of tabs) tab.onclick = () => openTab(tab.dataset.tab);
  openTab(viewer.pose.controls.length ? "joints" : "parts");
  panel.inert = false;
}

/**
 * @param {HTMLElement} panel
 * @param {Viewer} viewer
 */
function listProblems(panel, viewer) {
  const { problems, joints } = viewer.model.physics;
  const gaps = joints
    .filter((joint) => joint.gap_m >= NOTABLE_GAP_M && joint.bodies.every(Boolean))
    .map(({ path, gap_m }) => ({ kind: "joint", path, message: `Its anchors are ${length(gap_m)} apart.` }));
  const groups = {
    faults: [...problems.filter(({ kind }) => kind !== "approximated"), ...gaps],
    approximations: problems.filter(({ kind }) => kind === "approximated"),
  };
  for (const [name, listed] of Object.entries(groups)) {
    const group = find(panel, `[data-problems=${name}]`, HTMLElement);
    find(group, "ul", HTMLElement).append(...listed.map((problem) => problemRow(problem, viewer)));
    find(group, ".viewer-empty", HTMLElement).hidden = listed.length > 0;
  }
  const count = find(panel, ".viewer-count", HTMLElement);
  count.textContent = `${groups.faults.length + groups.approximations.length || ""}`;
  count.classList.toggle("faulty", groups.faults.length > 0);
}

/**
 * @param {Problem} problem
 * @param {Viewer} viewer
 */
function problemRow({ path, message }, viewer) {
  const name = make("button", { type: "button", className: "viewer-name", title: path }, path);
  name.onclick = () => inspect(viewer, path);
  return make("li", {}, ...(path ? [name] : []), make("p", {}, message));
}

/**
 * @param {HTMLElement} section
 * @param {Viewer} viewer
 */
function bindMeasurements(section, viewer) {
  const { model } = viewer;
  /** @type {string | null} */
  let shown = null;
  const refresh = () => {
    if (model.selected === shown) return;
    shown = model.selected;
    section.hidden = shown === null;
    find(section, "code", HTMLElement).textContent = shown;
    const subjects = shown === null ? [] : measure(model, shown);
    find(section, ".viewer-measurements", HTMLElement).replaceChildren(
      ...subjects.flatMap(({ heading, path, measurements }) => [
        make("b", {}, heading),
        ...measurements.map(([label, value, faulty]) =>
          make(
            "button",
            { type: "button", className: faulty ? "faulty" : "", onclick: () => inspect(viewer, path) },
            make("span", {}, label),
            make("span", {}, value),
          ),
        ),
      ]),
    );
  };
  find(section, "[data-action=deselect]", HTMLButtonElement).onclick = () => viewer.select(null);
  model.addEventListener("look", refresh);
  refresh();
}

/**
 * @param {Viewer} viewer
 * @param {string} path
 */
function inspect(viewer, path) {
  viewer.select(path);
  viewer.frame([path]);
}
