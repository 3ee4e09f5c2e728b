// The viewer that every page uses. `viewerOf` brings one of templates/viewer/viewer.html to life.

import { Box3, Vector3 } from "three";
import { Pose } from "./controls.js";
import { find } from "./elements.js";
import { fetchGltf } from "./fetching.js";
import { listenToKeys } from "./keyboard.js";
import { Model, union } from "./model.js";
import { overlayMarkers } from "./overlays.js";
import { paintMarkers } from "./painting.js";
import { fillPanel } from "./panel.js";
import { listenToPointer } from "./pointing.js";
import { rememberCamera, rememberOverlays, rememberParts, rememberPose } from "./remembering.js";
import { graphics } from "./renderer.js";
import { Stage } from "./stage.js";

/** @import { Marker } from "./markers.js" */

/** Nothing is framed more tightly than this share of the whole, so that it is seen in its place. */
const LEAST_FRAMED = 0.3;

/** Dispatches "select", "drag" as a part is dragged, and "toggle-play" for the space bar. */
export class Viewer extends EventTarget {
  draggable = true;
  /** @type {Model[]} */
  ghosts = [];
  /** @type {Map<string, Marker[]>} */
  #layers = new Map();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Model} model
   */
  constructor(canvas, model) {
    super();
    this.model = model;
    this.pose = new Pose(model);
    this.stage = new Stage(canvas);
    this.stage.present(model);
    this.stage.addEventListener("drawn", () => {
      paintMarkers(this.stage, model, [...[...this.#layers.values()].flat(), ...overlayMarkers(model)]);
    });
    listenToPointer(this);
    listenToKeys(this);
  }

  /**
   * Flies to some prims, in the model and its visible ghosts, or to everything if none is found.
   * @param {string[]} paths
   * @param {number[][]} points Also to be kept in view.
   */
  frame(paths, points = []) {
    const models = [this.model, ...this.ghosts.filter((ghost) => ghost.visible)];
    const box = union(models.flatMap((model) => paths.map((path) => extentOf(model, path))));
    const sound = points.filter((point) => point.every(Number.isFinite));
    for (const point of sound) box.expandByPoint(new Vector3(...point));
    if (box.isEmpty()) box.copy(union(models.map((model) => model.shownBounds())));
    if (box.isEmpty()) box.copy(this.model.bounds);
    else if (paths.length || points.length) {
      const least = this.model.focus.getSize(new Vector3()).multiplyScalar(LEAST_FRAMED);
      box.union(new Box3().setFromCenterAndSize(box.getCenter(new Vector3()), least));
    }
    this.stage.flyTo(this.stage.viewOf(box));
  }

  goHome() {
    this.stage.flyTo(this.stage.viewOf(this.model.focus, this.model.front));
  }

  /** @param {string | null} path */
  select(path) {
    this.model.change({ selected: path });
    this.dispatchEvent(new Event("select"));
  }

  /** @param {string[]} names Exactly these are switched on. */
  showOverlays(names) {
    this.model.change({ overlays: new Set(names) });
  }

  /**
   * @param {string} layer The markers replace those last drawn under this name.
   * @param {Marker[]} markers
   */
  drawMarkers(layer, markers) {
    this.#layers.set(layer, markers);
    this.stage.invalidate();
  }

  /**
   * @param {string} url
   * @returns {Promise<Model | null>} Null if it could not be loaded, which the viewer then says.
   */
  async addGhost(url, colour = "accent") {
    try {
      const ghost = new Model(await fetchGltf(url), colour);
      ghost.addEventListener("change", this.stage.invalidate);
      this.ghosts.push(ghost);
      this.stage.scene.add(ghost.root);
      this.stage.invalidate();
      return ghost;
    } catch (error) {
      const element = this.stage.canvas.closest("[data-viewer]");
      if (element instanceof HTMLElement) report(element, "ready", `No ghost can be shown. ${reason(error)}`);
      return null;
    }
  }
}

/** @type {WeakMap<HTMLElement, Promise<Viewer | null>>} */
const viewers = new WeakMap();

/**
 * The element's viewer, or null if there is no WebGL or no model. The poster then stays, with the reason.
 * @param {HTMLElement | null} element
 */
export function viewerOf(element) {
  if (!element) return Promise.resolve(null);
  const viewer = viewers.get(element) ?? start(element);
  viewers.set(element, viewer);
  return viewer;
}

/** @param {HTMLElement} element */
async function start(element) {
  const onPending = () => report(element, "pending", "The 3D model is being prepared. It will appear here.");
  const stopFetching = new AbortController();
  const loading = fetchGltf(element.dataset.viewer ?? "", { onPending, signal: stopFetching.signal }).then(
    (gltf) => new Model(gltf),
  );
  const supported = graphics() !== null;
  if (supported) report(element, "loading", "Loading the 3D model…");
  else stopFetching.abort();
  const model = await loading.catch((error) => {
    if (supported) report(element, "failed", `No 3D model can be shown. ${reason(error)}`);
    else
      report(
        element,
        "unsupported",
        "This browser has no WebGL, so the model cannot be turned. It can be downloaded.",
      );
  });
  return model ? furnish(element, model) : null;
}

/**
 * @param {HTMLElement} element
 * @param {Model} model
 */
function furnish(element, model) {
  const viewer = new Viewer(find(element, "canvas", HTMLCanvasElement), model);
  const prefix = element.dataset.urlPrefix;
  if (prefix !== undefined) {
    rememberCamera(viewer.stage, prefix);
    rememberPose(viewer.pose, prefix);
    rememberOverlays([model], prefix);
    rememberParts(model, prefix);
  }
  const panel = element.querySelector(".viewer-panel");
  if (panel instanceof HTMLElement) fillPanel(panel, viewer);

  find(element, "[data-action=fit]", HTMLButtonElement).onclick = () => viewer.frame([]);
  const fullScreen = find(element, "[data-action=full-screen]", HTMLButtonElement);
  fullScreen.hidden = !document.fullscreenEnabled;
  fullScreen.onclick = () =>
    document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen();

  const note = model.parts.length ? "" : "This asset has nothing visible to draw.";
  viewer.stage.addEventListener("drawn", () => report(element, "ready", note), { once: true });
  return viewer;
}

/**
 * Where a prim is now: what it draws, else its colliders, and a joint's anchors.
 * @param {Model} model
 * @param {string} path
 */
function extentOf(model, path) {
  const drawn = model.partsOf(path);
  const box = model.posedBounds(drawn.length ? drawn : model.partsOf(path, model.colliders));
  const joint = model.physics.joints.find((joint) => joint.path === path);
  for (const [side, anchor] of joint?.anchors_m.entries() ?? []) {
    const motion = model.motionOf(joint?.bodies[side]);
    if (anchor.every(Number.isFinite)) box.expandByPoint(new Vector3(...anchor).applyMatrix4(motion));
  }
  return box;
}

/**
 * @param {HTMLElement} element
 * @param {"loading" | "pending" | "ready" | "failed" | "unsupported"} state
 * @param {string} message
 */
function report(element, state, message) {
  element.dataset.state = state;
  find(element, ".viewer-status", HTMLElement).textContent = message;
}

/** @param {unknown} error */
const reason = (error) => (error instanceof Error ? error.message : String(error));
