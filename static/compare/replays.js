// Every pane's replay of one physical trial, on one clock.

import { loadReplay, showFrame } from "../physical/replay.js";
import { Transport } from "../physical/transport.js";
import { readQuery, writeQuery } from "../viewer/address.js";
import { find } from "../viewer/elements.js";
import { remark } from "./panes.js";

/** @import { Replay } from "../physical/replay.js" */
/** @import { Pane } from "./panes.js" */

/**
 * @param {HTMLElement} controls
 * @param {Pane[]} panes
 * @param {() => void} resetJoints
 */
export function bindReplays(controls, panes, resetJoints) {
  const menu = controls.querySelector("select");
  if (!menu) return;
  const [section, joints] = ["replay", "joints"].map((name) =>
    find(controls, `[data-section=${name}]`, HTMLElement),
  );
  const transport = new Transport(section);
  /** @type {Map<string, Promise<Replay | null>>} */
  const downloads = new Map();
  /** @type {(Replay | null)[]} */
  let replays = [];

  const replayOf = (/** @type {Pane} */ { figure }) => {
    const url = figure.dataset.replay ?? "";
    if (url && !downloads.has(url))
      downloads.set(
        url,
        loadReplay(url).catch(() => null),
      );
    return downloads.get(url) ?? null;
  };
  const tracksOf = (/** @type {number} */ index) =>
    replays[index]?.clips[menu.value]?.tracks[panes[index].version];

  transport.addEventListener("change", () => {
    for (const [index, { viewer }] of panes.entries()) {
      showFrame(viewer.model, tracksOf(index), transport.timeS / (replays[index]?.interval_s ?? 1));
    }
  });

  const choose = async (/** @type {number} */ timeS) => {
    resetJoints();
    writeQuery("trial", menu.value ? [menu.value] : []);
    section.hidden = !menu.value;
    joints.hidden = !section.hidden;
    if (menu.value) replays = await Promise.all(panes.map(replayOf));
    const durationS = Math.max(0, ...replays.map((replay) => replay?.clips[menu.value]?.duration_s ?? 0));
    for (const [index, pane] of panes.entries()) {
      pane.viewer.draggable = !menu.value;
      const lack = durationS
        ? !tracksOf(index) && "It has no replay of this trial."
        : "Nothing moves in this trial.";
      remark(pane, (menu.value && lack) || "");
    }
    transport.load(durationS, timeS);
  };
  menu.onchange = () => choose(0).then(() => transport.play());

  const [restored] = readQuery("trial");
  if (restored && [...menu.options].some((option) => option.value === restored)) {
    menu.value = restored;
    return choose(transport.timeS);
  }
  menu.value = "";
}
