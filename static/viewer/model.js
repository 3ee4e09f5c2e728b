// A loaded GLB: its parts, its physics, where its bodies stand and how they look.

import * as THREE from "three";
import { outlineCollider } from "./colliders.js";
import { theme } from "./colours.js";
import { focusOf, frontAt } from "./framing.js";
import { Wardrobe } from "./looks.js";
import { lineage, readPhysics } from "./physics.js";

/** @import { GLTF } from "three/addons/loaders/GLTFLoader.js" */
/** @import { Part } from "./looks.js" */
/** @typedef {Record<string, number[]>} Placements By body path: x, y, z, then a quaternion's x, y, z, w. */

const UNMOVED = new THREE.Matrix4();

/** Dispatches "change" when it must be drawn again, and "look" when more than its pose has changed. */
export class Model extends EventTarget {
  root = new THREE.Group();
  /** @type {string | null} */
  selected = null;
  /** @type {ReadonlySet<string>} */
  overlays = new Set();
  /** @type {ReadonlySet<string>} */
  hidden = new Set();
  /** @type {ReadonlySet<string> | null} */
  only = null;
  /** @type {Map<string, string>} */
  #tints = new Map();
  #wardrobe = new Wardrobe();
  /** @type {Map<string | null, {carrier: THREE.Group, authored: THREE.Matrix4, bounds: THREE.Box3}>} */
  #bodies = new Map();
  #ghostColour;

  /**
   * @param {GLTF} gltf
   * @param {string} [ghostColour] Makes it a translucent ghost of that colour.
   */
  constructor(gltf, ghostColour) {
    super();
    this.#ghostColour = ghostColour;
    this.physics = readPhysics(gltf.userData);
    this.clips = gltf.animations;
    this.parts = this.#adopt(gltf.scene);
    this.colliders = this.#adopt(gltf.scenes.find((scene) => scene.name === "colliders"));
    for (const part of this.parts) this.#bodies.get(part.body)?.bounds.union(part.bounds);
    /** Of what is drawn as authored, or of the colliders if nothing is. */
    this.bounds = union((this.parts.length ? this.parts : this.colliders).map((part) => part.bounds));
    /** What a first view holds. */
    this.focus = focusOf(
      this.bounds,
      union(this.physics.bodies.flatMap(({ path }) => this.boundsOfBody(path) ?? [])),
    );
    this.front = frontAt(gltf.userData.frontAzimuthDeg);
    this.#restyle();
    theme.addEventListener("change", this.#restyle);
  }

  get visible() {
    return this.root.visible;
  }

  set visible(visible) {
    this.root.visible = visible;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Partial<Pick<Model, "selected" | "overlays" | "hidden" | "only">>} changes */
  change(changes) {
    Object.assign(this, changes);
    this.#restyle();
  }

  /** @param {Record<string, string>} colours By path. It replaces all tints. */
  tint(colours) {
    this.#tints = new Map(Object.entries(colours));
    this.#restyle();
  }

  /** @param {string[] | null} paths */
  showOnly(paths) {
    this.change({ only: paths && new Set(paths) });
  }

  /** @param {(body: string) => THREE.Matrix4 | undefined} motionOf From its authored place. */
  move(motionOf) {
    for (const [path, { carrier }] of this.#bodies) carrier.matrix.copy((path && motionOf(path)) || UNMOVED);
    this.root.updateMatrixWorld(true);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Placements} motions From their authored places. */
  moveBodies(motions) {
    this.move((body) => motions[body] && matrixOf(motions[body]));
  }

  /** @param {Placements} placements In the world. */
  placeBodies(placements) {
    const unplace = (/** @type {string} */ body) =>
      (this.#bodies.get(body)?.authored ?? UNMOVED).clone().invert();
    this.move((body) => placements[body] && matrixOf(placements[body]).multiply(unplace(body)));
  }

  /** @param {string | null | undefined} body */
  motionOf(body) {
    return this.#bodies.get(body ?? null)?.carrier.matrix ?? UNMOVED;
  }

  /**
   * The authored bounds of what a body draws, or null if it draws nothing.
   * @param {string | null} body
   */
  boundsOfBody(body) {
    const bounds = body === null ? undefined : this.#bodies.get(body)?.bounds;
    return bounds && !bounds.isEmpty() ? bounds : null;
  }

  /** @param {string | null} body */
  centreOf(body) {
    return this.boundsOfBody(body)?.getCenter(new THREE.Vector3()) ?? null;
  }

  /**
   * Those of `parts` at or under a path. A joint stands for the body that it moves.
   * @param {string} path
   */
  partsOf(path, parts = this.parts) {
    const owner = this.physics.joints.find((joint) => joint.path === path)?.child ?? path;
    return parts.filter((part) => this.#ownersOf(part).includes(owner));
  }

  /** @param {Part[]} parts */
  posedBounds(parts) {
    return union(parts.map((part) => new THREE.Box3().setFromObject(part.mesh)));
  }

  shownBounds() {
    return this.posedBounds(this.visible ? this.parts.filter((part) => part.mesh.visible) : []);
  }

  dispose() {
    theme.removeEventListener("change", this.#restyle);
    this.#wardrobe.dispose();
    for (const { mesh, material } of [...this.parts, ...this.colliders]) {
      for (const value of Object.values(material)) if (value instanceof THREE.Texture) value.dispose();
      material.dispose();
      mesh.geometry.dispose();
    }
  }

  /**
   * Hangs each top-level node on its body's carrier, whose matrix is the body's motion.
   * @param {THREE.Group | undefined} scene
   */
  #adopt(scene) {
    /** @type {Part[]} */
    const parts = [];
    for (const node of [...(scene?.children ?? [])]) {
      const isBody = node.userData.role === "body";
      const body = (isBody ? node.userData.path : node.userData.body) ?? null;
      node.updateMatrixWorld(true);
      if (!this.#bodies.has(body)) {
        const carrier = Object.assign(new THREE.Group(), { matrixAutoUpdate: false });
        this.#bodies.set(body, { carrier, authored: node.matrix.clone(), bounds: new THREE.Box3() });
        this.root.add(carrier);
      }
      this.#bodies.get(body)?.carrier.add(node);
      node.traverse((mesh) => {
        if (!(mesh instanceof THREE.Mesh)) return;
        const path = mesh.userData.path ?? mesh.parent?.userData.path ?? `/${mesh.name}`;
        parts.push({
          path,
          body,
          mesh,
          material: mesh.material,
          bounds: new THREE.Box3().setFromObject(mesh),
        });
      });
    }
    return parts;
  }

  /**
   * The paths that stand for a part, nearest first. A body does not stand for the bodies nested in it.
   * @param {Part} part
   */
  #ownersOf(part) {
    return lineage(part.path).filter((path) => path === part.body || !this.#bodies.has(path));
  }

  #restyle = () => {
    const { overlays, hidden, only } = this;
    const selected = new Set(this.selected === null ? [] : this.partsOf(this.selected));
    const isShown = (/** @type {Part} */ part) =>
      !this.#ownersOf(part).some((path) => hidden.has(path)) &&
      (!only || this.#ownersOf(part).some((path) => only.has(path)));
    for (const part of this.parts) {
      const tinted = this.#ownersOf(part).find((path) => this.#tints.has(path));
      this.#wardrobe.dress(part, {
        shown: isShown(part),
        selected: selected.has(part),
        tint: tinted ? this.#tints.get(tinted) : this.#ghostColour,
        substance: this.#ghostColour ? "ghost" : overlays.has("xray") ? "xray" : "solid",
        wireframe: overlays.has("wireframe"),
        backFaces: overlays.has("backfaces"),
      });
    }
    const facts = new Map(this.physics.colliders.map((collider) => [collider.path, collider]));
    for (const part of this.colliders) {
      part.mesh.visible =
        (overlays.has("colliders") || (part.path === this.selected && !selected.size)) && isShown(part);
      const collider = facts.get(part.path);
      if (collider && part.mesh.visible && !part.mesh.children.length) outlineCollider(part.mesh, collider);
    }
    this.dispatchEvent(new Event("look"));
    this.dispatchEvent(new Event("change"));
  };
}

/** @param {THREE.Box3[]} boxes */
export function union(boxes) {
  return boxes.reduce((all, box) => all.union(box), new THREE.Box3());
}

/** @param {number[]} placement */
function matrixOf(placement) {
  const rotation = new THREE.Quaternion().fromArray(placement, 3).normalize();
  return new THREE.Matrix4()
    .makeRotationFromQuaternion(rotation)
    .setPosition(new THREE.Vector3().fromArray(placement));
}
