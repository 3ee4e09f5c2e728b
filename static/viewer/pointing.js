// Clicking a part selects it, and dragging one that can move works its joint.

import { Raycaster, Vector2 } from "three";
import { within } from "./controls.js";
import { motions } from "./posing.js";

/** @import { Vector3 } from "three" */
/** @import { Sweep } from "./physics.js" */
/** @import { Viewer } from "./viewer.js" */

/**
 * `point` is the grabbed point, in its authored place.
 * @typedef {{pointerId: number, sweeps: Sweep[], carrier: number, point: Vector3}} Grip
 */

const CLICK_SLOP_PX = 5;

/** A model that takes longer than this to hit-test gives no hint under a hovering pointer. */
const HOVER_BUDGET_MS = 30;

/** @param {Viewer} viewer */
export function listenToPointer(viewer) {
  const { canvas, orbit } = viewer.stage;
  /** @type {Vector2 | null} Null once the pointer has moved too far for a click. */
  let pressedAt = null;
  /** @type {Grip | null} */
  let grip = null;
  let slowHovers = 0;

  // Capturing runs this before OrbitControls' own listener.
  canvas.addEventListener(
    "pointerdown",
    (event) => {
      const plain = event.isPrimary && event.button === 0;
      const modified = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
      pressedAt = plain ? placeOf(event) : null;
      grip = plain && !modified ? gripAt(viewer, event) : null;
      // Only rotation is off, so a second finger still turns the gesture into a pinch.
      orbit.rotateSpeed = grip ? 0 : 1;
    },
    { capture: true },
  );
  canvas.addEventListener("pointermove", (event) => {
    if (pressedAt && pressedAt.distanceTo(placeOf(event)) > CLICK_SLOP_PX) pressedAt = null;
    if (grip?.pointerId === event.pointerId && !pressedAt) {
      pull(viewer, grip, placeOf(event));
      viewer.dispatchEvent(new Event("drag"));
    } else if (event.buttons === 0 && slowHovers < 3) {
      const startMs = performance.now();
      canvas.classList.toggle("over-joint", gripAt(viewer, event) !== null);
      slowHovers = performance.now() - startMs > HOVER_BUDGET_MS ? slowHovers + 1 : 0;
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pressedAt) viewer.select(hitAt(viewer, event)?.part.path ?? null);
  });
  canvas.addEventListener("lostpointercapture", () => {
    [pressedAt, grip] = [null, null];
  });
}

/** @param {PointerEvent} event */
const placeOf = (event) => new Vector2(event.offsetX, event.offsetY);

/**
 * @param {Viewer} viewer
 * @param {PointerEvent} event
 */
function hitAt({ stage, model }, event) {
  const { clientWidth, clientHeight } = stage.canvas;
  const ray = new Raycaster();
  const device = new Vector2((2 * event.offsetX) / clientWidth - 1, 1 - (2 * event.offsetY) / clientHeight);
  ray.setFromCamera(device, stage.camera);
  const meshes = model.parts.map((part) => part.mesh).filter((mesh) => mesh.visible);
  const [hit] = ray.intersectObjects(meshes, false);
  const part = hit && model.parts.find(({ mesh }) => mesh === hit.object);
  return part ? { part, point: hit.point } : null;
}

/**
 * Takes hold of the part under the pointer by the nearest joint above it that can move.
 * @param {Viewer} viewer
 * @param {PointerEvent} event
 * @returns {Grip | null}
 */
function gripAt(viewer, event) {
  const { bodies, coordinates, sweeps } = viewer.model.physics;
  const movable = sweeps.filter((sweep) => sweep.start !== sweep.end);
  const hit = viewer.draggable && movable.length ? hitAt(viewer, event) : null;
  const body = bodies.find(({ path }) => path === hit?.part.body);
  if (!hit || !body) return null;
  const point = hit.point.applyMatrix4(viewer.model.motionOf(body.path).clone().invert());
  for (let index = body.carrier; index >= 0; index = coordinates[index].parent) {
    const { joint } = coordinates[index];
    const moving = movable.filter(({ members }) =>
      members.some((member) => coordinates[member].joint === joint),
    );
    if (moving.length) return { pointerId: event.pointerId, sweeps: moving, carrier: body.carrier, point };
  }
  return null;
}

/**
 * Walks each sweep downhill until the grabbed point is as near the pointer as it can be. Searching on the
 * screen treats hinges, slides and linkages alike, from any side.
 * @param {Viewer} viewer
 * @param {Grip} grip
 * @param {Vector2} pointer
 */
function pull({ stage, model, pose }, { sweeps, carrier, point }, pointer) {
  for (const sweep of sweeps) {
    const missPx = (/** @type {number} */ position) => {
      const motion = motions(model.physics, new Map(pose.settings).set(sweep, position))(carrier);
      const { x, y } = stage.project(point.clone().applyMatrix4(motion));
      return Math.hypot(x - pointer.x, y - pointer.y);
    };
    let best = within(sweep, pose.settings.get(sweep) ?? model.physics.coordinates[sweep.members[0]].rest);
    const range = Math.abs(sweep.end - sweep.start);
    for (let step = range / 48; step > range / 10000; ) {
      const tries = [best - step, best + step].map((position) => within(sweep, position));
      const better = tries.find((position) => missPx(position) < missPx(best) - 1e-3);
      if (better === undefined) step /= 2;
      else best = better;
    }
    pose.set(sweep, best);
  }
}
