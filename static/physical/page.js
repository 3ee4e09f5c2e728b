// The physical report's page. The trial, the time and the ghosts are in the URL.

import { readQuery, writeQuery } from "../viewer/address.js";
import { find, findAll, prefersStillness } from "../viewer/elements.js";
import { viewerOf } from "../viewer/viewer.js";
import { connectPlots } from "./plots.js";
import { loadReplay } from "./replay.js";
import { Theatre } from "./theatre.js";
import { Transport } from "./transport.js";

/** @import { Replay, Version } from "./replay.js" */

const root = find(document, "#trials", HTMLElement);
const list = find(root, ".trial-list", HTMLElement);
const transport = new Transport(find(root, ".transport", HTMLElement));
const arrivedWith = { time: readQuery("t").length > 0, camera: readQuery("camera").length > 0 };
/** @type {Theatre | null} */
let theatre = null;

const chosenLink = () => find(list, "[aria-current]", HTMLAnchorElement);
const chosenClip = (/** @type {Replay} */ replay) => replay.clips[chosenLink().dataset.trial ?? ""];

/**
 * @param {Replay} replay
 * @param {HTMLAnchorElement} link
 */
function choose(replay, link) {
  const trial = link.dataset.trial ?? "";
  chosenLink().removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  for (const sheet of findAll(root, ".trial", HTMLElement)) sheet.hidden = sheet.dataset.trial !== trial;
  writeQuery("trial", [trial]);
  theatre?.stage(replay.clips[trial]);
  theatre?.aim();
  transport.load(replay.clips[trial].duration_s, 0);
  if (!prefersStillness()) transport.play();
}

/** @param {Replay} replay */
function connectList(replay) {
  for (const link of findAll(list, "a", HTMLAnchorElement)) {
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      choose(replay, link);
    };
  }
}

/** @param {Theatre} theatre */
function connectGhosts(theatre) {
  const boxes = findAll(root, ".ghosts input", HTMLInputElement);
  const [remembered] = readQuery("ghosts");
  const show = (/** @type {HTMLInputElement} */ box) =>
    theatre.showGhost(/** @type {Version} */ (box.name), root.dataset[box.name] ?? "", box.checked);
  for (const box of boxes) {
    if (remembered !== undefined) box.checked = remembered.split(",").includes(box.name);
    box.onchange = () => {
      writeQuery("ghosts", [boxes.flatMap((each) => (each.checked ? [each.name] : [])).join(",")]);
      show(box);
    };
  }
  return Promise.all(boxes.map(show));
}

async function start() {
  list.scrollTop = chosenLink().offsetTop - list.clientHeight / 2;
  connectPlots(root, transport);
  const replay = await loadReplay(root.dataset.replay ?? "");
  connectList(replay);
  transport.addEventListener("change", () => theatre?.seek(transport.timeS / replay.interval_s));
  transport.load(chosenClip(replay).duration_s, transport.timeS);

  // Without WebGL, the list, the scrubber and the plots still work.
  const viewer = await viewerOf(document.getElementById("viewer"));
  if (viewer) {
    theatre = new Theatre(viewer, /** @type {Version} */ (root.dataset.lead));
    theatre.stage(chosenClip(replay));
    theatre.seek(transport.timeS / replay.interval_s);
    viewer.addEventListener("toggle-play", () => transport.toggle());
    await connectGhosts(theatre);
    if (!arrivedWith.camera) theatre.aim();
  }
  if (!arrivedWith.time && !transport.timeS && !prefersStillness()) transport.play();
  root.dataset.ready = "";
}

start().catch((error) => {
  find(root, ".ghosts [role=status]", HTMLElement).textContent =
    `The replay cannot be played. ${error.message}`;
});
