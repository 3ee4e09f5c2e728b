// Compare: panes that share a camera, a pose, overlays and a selection, all kept in the URL.

import { readQuery, writeQuery } from "../viewer/address.js";
import { find, findAll, prefersStillness } from "../viewer/elements.js";
import { rememberCamera, rememberOverlays, rememberPose } from "../viewer/remembering.js";
import { bindJoints, bindOverlays } from "../viewer/sliders.js";
import { linkCameras } from "../viewer/stage.js";
import { SharedPose } from "./linking.js";
import { colourByFate, openPane, showGhost } from "./panes.js";
import { bindReplays } from "./replays.js";

/** @import { Pane } from "./panes.js" */

/** Room for doors to open, in shares of the reference's diagonal. */
const MARGIN = 0.06;

const root = find(document, ".compare", HTMLElement);
const controls = find(root, ".compare-controls", HTMLElement);
const opened = await Promise.all(findAll(root, "figure", HTMLElement).map(openPane));
const panes = opened.filter((pane) => pane !== null);
const reference = panes.find((pane) => pane.version === "reference");
if (reference) await link(reference);
else controls.hidden = true;

/** @param {Pane} reference */
async function link(reference) {
  const others = panes.filter((pane) => pane !== reference);
  const viewers = [reference, ...others].map((pane) => pane.viewer);
  const { stage, model } = reference.viewer;
  const room = model.focus.clone().expandByScalar(MARGIN * model.focus.min.distanceTo(model.focus.max));
  stage.view = stage.viewOf(room, model.front);
  rememberCamera(stage);
  linkCameras(viewers.map((viewer) => viewer.stage));

  rememberOverlays(viewers.map((viewer) => viewer.model));
  bindOverlays(controls, viewers);
  bindSwitch("colours", (on) => others.map((pane) => colourByFate(pane, on)));
  bindSwitch("ghost", (on) => others.map((pane) => showGhost(pane, reference, on)));

  const select = shareSelection();
  for (const button of findAll(document, "[data-subject]", HTMLButtonElement)) {
    button.onclick = () => {
      select(button.dataset.subject ?? null);
      reference.viewer.frame([button.dataset.subject ?? ""]);
      root.scrollIntoView({ block: "nearest", behavior: prefersStillness() ? "instant" : "smooth" });
    };
  }

  const pose = new SharedPose(reference, panes);
  rememberPose(pose);
  const joints = find(controls, "[data-section=joints]", HTMLElement);
  const player = bindJoints(joints, pose, viewers, ({ path }) => select(path));
  await bindReplays(controls, panes, () => player.reset());
  controls.inert = false;
}

/**
 * A checkbox that is in the URL, as `on` or `off`, while it is not as the page has it by default.
 * @param {string} name
 * @param {(on: boolean) => unknown} apply
 */
function bindSwitch(name, apply) {
  const box = find(controls, `input[name=${name}]`, HTMLInputElement);
  const changed = box.defaultChecked ? "off" : "on";
  box.checked = box.defaultChecked !== readQuery(name).includes(changed);
  box.onchange = () => {
    writeQuery(name, box.checked === box.defaultChecked ? [] : [changed]);
    apply(box.checked);
  };
  apply(box.checked);
}

/** Selecting a part in one pane selects its counterpart in each. Returns a way to do so by its reference path. */
function shareSelection() {
  const select = (/** @type {string | null} */ path) => {
    writeQuery("part", path === null ? [] : [path]);
    for (const { viewer, counterparts } of panes) {
      viewer.model.change({ selected: path === null ? null : (counterparts.get(path) ?? path) });
    }
  };
  for (const { viewer, counterparts } of panes) {
    viewer.addEventListener("select", () => {
      const { parts, selected } = viewer.model;
      const own = parts.find((part) => part.path === selected)?.body ?? selected;
      select([...counterparts].find(([, counterpart]) => counterpart === own)?.[0] ?? own);
    });
  }
  select(readQuery("part")[0] ?? null);
  return select;
}
