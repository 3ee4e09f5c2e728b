// The materials that a part wears when it is tinted, selected, seen through or overlaid.

import * as THREE from "three";
import { resolveColour } from "./colours.js";
import { CASTS_SHADOW } from "./shadow.js";

/** @typedef {THREE.Mesh<THREE.BufferGeometry, THREE.Material>} Surface */

/**
 * One drawn piece of a model.
 * @typedef {object} Part
 * @property {string} path
 * @property {string | null} body
 * @property {Surface} mesh
 * @property {THREE.MeshStandardMaterial} material Its own.
 * @property {THREE.Box3} bounds As authored.
 */

/**
 * @typedef {object} Look
 * @property {boolean} shown
 * @property {boolean} selected
 * @property {string | undefined} tint
 * @property {"solid" | "xray" | "ghost"} substance
 * @property {boolean} wireframe
 * @property {boolean} backFaces
 */

const BEHIND_WIRES = { polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
const BACK_FACE = new THREE.MeshBasicMaterial({ color: 0xff2d78, side: THREE.BackSide, toneMapped: false });

/** Makes each variant of a material once, and frees them all together. */
export class Wardrobe {
  /** @type {Map<string, THREE.Material>} */
  #made = new Map();

  /**
   * @param {Part} part
   * @param {Look} look
   */
  dress(part, look) {
    const { mesh } = part;
    const substance = look.selected && look.substance === "xray" ? "solid" : look.substance;
    mesh.visible = look.shown;
    mesh.layers[look.substance === "ghost" ? "disable" : "enable"](CASTS_SHADOW);
    mesh.material = substance === "solid" ? this.#solid(part, look) : this.#translucent(substance, look.tint);
    if (substance === "solid") Object.assign(mesh.material, BEHIND_WIRES, { polygonOffset: look.wireframe });
    const singleSided = part.material.side === THREE.FrontSide;
    wearOver(mesh, "back faces", look.backFaces && singleSided ? BACK_FACE : null);
    wearOver(mesh, "wireframe", look.wireframe ? this.#wire() : null);
  }

  dispose() {
    for (const material of this.#made.values()) material.dispose();
  }

  /**
   * @param {Part} part
   * @param {Look} look
   */
  #solid({ material }, { tint, selected }) {
    if (!tint && !selected) return material;
    const [colour, accent] = [tint && resolveColour(tint), selected && resolveColour("accent")];
    return this.#once(`${material.uuid} ${colour} ${accent}`, () => {
      const variant = colour
        ? new THREE.MeshStandardMaterial({
            color: colour,
            roughness: 0.6,
            side: material.side,
          })
        : material.clone();
      if (accent) {
        variant.color.lerp(new THREE.Color(accent), colour ? 0.15 : 0.8);
        variant.emissive.set(accent).multiplyScalar(0.25);
      }
      return variant;
    });
  }

  /**
   * @param {"xray" | "ghost"} substance
   * @param {string} tint
   */
  #translucent(substance, tint = "muted") {
    const color = resolveColour(tint);
    // A ghost lies a little behind, so that it shows only where it departs from the solid model.
    const look = substance === "ghost" ? { opacity: 0.32, polygonOffsetUnits: 40 } : { opacity: 0.22 };
    return this.#once(
      `${substance} ${color}`,
      () =>
        new THREE.MeshStandardMaterial({
          color,
          roughness: 0.7,
          transparent: true,
          depthWrite: false,
          polygonOffset: true,
          polygonOffsetFactor: 2,
          ...look,
        }),
    );
  }

  #wire() {
    const color = resolveColour("ink");
    return this.#once(
      `wire ${color}`,
      () => new THREE.MeshBasicMaterial({ color, wireframe: true, transparent: true, opacity: 0.55 }),
    );
  }

  /**
   * @param {string} key
   * @param {() => THREE.Material} create
   */
  #once(key, create) {
    const material = this.#made.get(key) ?? create();
    this.#made.set(key, material);
    return material;
  }
}

/**
 * Draws the mesh a second time in `material`, or stops doing so.
 * @param {Surface} mesh
 * @param {string} name
 * @param {THREE.Material | null} material
 */
function wearOver(mesh, name, material) {
  mesh.children.find((child) => child.name === name)?.removeFromParent();
  if (material) mesh.add(Object.assign(new THREE.Mesh(mesh.geometry, material), { name }));
}
