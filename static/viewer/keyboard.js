// Keys for a focused picture.

/** @import { Viewer } from "./viewer.js" */

const TURN_RAD = Math.PI / 18;
const PAN_PX = 30;
const ZOOM = 0.85;

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @type {Record<string, (viewer: Viewer) => void>} */
const ACTIONS = {
  "+": ({ stage }) => stage.orbit.dollyIn(ZOOM),
  "=": ({ stage }) => stage.orbit.dollyIn(ZOOM),
  "-": ({ stage }) => stage.orbit.dollyOut(ZOOM),
  f: (viewer) => viewer.frame(viewer.model.selected === null ? [] : [viewer.model.selected]),
  Home: (viewer) => viewer.goHome(),
  Escape: (viewer) => viewer.select(null),
  " ": (viewer) => viewer.draggable && viewer.dispatchEvent(new Event("toggle-play")),
};

/** @param {Viewer} viewer */
export function listenToKeys(viewer) {
  const { canvas, orbit } = viewer.stage;
  canvas.addEventListener("keydown", (event) => {
    const [arrow, action] = [ARROWS[event.key], ACTIONS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || action)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!arrow) return action(viewer);
    const [left, up] = arrow;
    if (event.shiftKey) return orbit.pan(left * PAN_PX, up * PAN_PX);
    orbit.rotateLeft(left * TURN_RAD);
    orbit.rotateUp(up * TURN_RAD);
  });
}
