// A canvas with a camera, light and a floor. It draws only when something has changed.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { theme } from "./colours.js";
import { prefersStillness } from "./elements.js";
import { FIELD_OF_VIEW_DEG, framing } from "./framing.js";
import { context, graphics } from "./renderer.js";
import { ContactShadow } from "./shadow.js";

/** @import { Model } from "./model.js" */
/** @import { View } from "./framing.js" */

const FLIGHT_MS = 400;
const MAX_PIXEL_RATIO = 2;

/** Dispatches "camera" when the view changes, and "drawn" after each frame, for painting over it. */
export class Stage extends EventTarget {
  scene = new THREE.Scene();
  camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW_DEG);
  #shadow = new ContactShadow();
  #shadowIsStale = true;
  #frameIsDue = false;
  /** @type {Model | null} */
  #subject = null;
  /** @type {{from: View, to: View, startMs: number} | null} */
  #flight = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    super();
    this.canvas = canvas;
    this.picture = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

    const keyLight = new THREE.DirectionalLight(0xffffff, 1.45);
    keyLight.position.set(-0.9, 0.7, 0.8);
    this.camera.add(keyLight, keyLight.target);
    this.scene.add(this.camera, this.#shadow.floor);

    this.orbit = new OrbitControls(this.camera, canvas);
    this.orbit.enableDamping = !prefersStillness();
    this.orbit.dampingFactor = 0.25;
    this.orbit.zoomToCursor = true;
    this.orbit.addEventListener("start", () => {
      this.#flight = null;
    });
    this.orbit.addEventListener("change", () => {
      this.invalidate();
      this.dispatchEvent(new Event("camera"));
    });
    new ResizeObserver(this.invalidate).observe(canvas);
    theme.addEventListener("change", this.invalidate);
    context.addEventListener("restored", this.#invalidateShadow);
  }

  /**
   * Shows `model` on the floor, from its front, in place of the last one.
   * @param {Model | null} model
   */
  present(model) {
    this.#subject?.root.removeFromParent();
    this.#subject = model;
    if (!model) return;
    this.scene.add(model.root);
    model.addEventListener("change", this.#invalidateShadow);
    this.view = this.viewOf(model.focus, model.front);
    this.#invalidateShadow();
  }

  /** @returns {View} */
  get view() {
    return { position: this.camera.position.clone(), target: this.orbit.target.clone() };
  }

  set view({ position, target }) {
    this.#flight = null;
    this.camera.position.copy(position);
    this.orbit.target.copy(target);
    this.camera.lookAt(target);
    this.invalidate();
  }

  /**
   * @param {THREE.Box3} box
   * @returns {View}
   */
  viewOf(box, direction = this.camera.getWorldDirection(new THREE.Vector3()).negate()) {
    return framing(box, direction, this.canvas.clientWidth / this.canvas.clientHeight || 1);
  }

  /** @param {View} view */
  flyTo(view) {
    this.#flight = { from: this.view, to: view, startMs: prefersStillness() ? -Infinity : performance.now() };
    this.invalidate();
  }

  /**
   * Where a point falls on the canvas, in CSS pixels, with its distance in front of the camera as z.
   * @param {THREE.Vector3} point
   */
  project(point) {
    const seen = point.clone().applyMatrix4(this.camera.matrixWorldInverse);
    const { x, y } = seen.clone().applyMatrix4(this.camera.projectionMatrix);
    const { clientWidth, clientHeight } = this.canvas;
    return new THREE.Vector3(((1 + x) / 2) * clientWidth, ((1 - y) / 2) * clientHeight, -seen.z);
  }

  invalidate = () => {
    if (!this.#frameIsDue) requestAnimationFrame(this.#draw);
    this.#frameIsDue = true;
  };

  #invalidateShadow = () => {
    this.#shadowIsStale = true;
    this.invalidate();
  };

  #draw = () => {
    this.#frameIsDue = false;
    const shared = graphics();
    const { canvas, camera } = this;
    if (!shared || !this.#subject || !canvas.clientWidth || !canvas.clientHeight) return;
    const { renderer, environment } = shared;
    if (renderer.getContext().isContextLost()) return;
    this.#fly();
    this.orbit.update();

    const { bounds } = this.#subject;
    const distance = this.orbit.getDistance();
    camera.aspect = canvas.clientWidth / canvas.clientHeight;
    camera.near = distance / 50;
    camera.far = 200 * distance + bounds.distanceToPoint(camera.position) + bounds.min.distanceTo(bounds.max);
    camera.updateProjectionMatrix();

    if (this.#shadowIsStale) this.#shadow.update(renderer, this.scene, bounds, this.#subject.shownBounds());
    this.#shadowIsStale = false;

    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * ratio));
    const source = renderer.domElement;
    if (source.width !== width || source.height !== height) renderer.setSize(width, height, false);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.scene.environment = environment;
    renderer.render(this.scene, camera);
    this.picture.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.picture.clearRect(0, 0, width, height);
    this.picture.drawImage(source, 0, 0, width / ratio, height / ratio);
    this.dispatchEvent(new Event("drawn"));
  };

  #fly() {
    if (!this.#flight) return;
    const { from, to, startMs } = this.#flight;
    const share = THREE.MathUtils.smootherstep(performance.now() - startMs, 0, FLIGHT_MS);
    this.camera.position.lerpVectors(from.position, to.position, share);
    this.orbit.target.lerpVectors(from.target, to.target, share);
    if (share < 1) this.invalidate();
    else this.#flight = null;
  }
}

/**
 * Gives every stage the view of the first, and from then on of whichever was moved last.
 * @param {Stage[]} stages
 */
export function linkCameras(stages) {
  for (const moved of stages) {
    moved.view = stages[0].view;
    moved.addEventListener("camera", () => {
      for (const other of stages) {
        if (other !== moved && !isSameView(other.view, moved.view)) other.view = moved.view;
      }
    });
  }
}

/**
 * @param {View} first
 * @param {View} second
 */
export function isSameView(first, second) {
  const apart = first.position.distanceTo(second.position) + first.target.distanceTo(second.target);
  return apart < 1e-6 * first.position.distanceTo(first.target);
}
