// Colliders, drawn through the model as the shapes that a simulator would use.

import * as THREE from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";

/** @import { Collider } from "./physics.js" */

const COLOURS = { enabled: 0x00b8a0, disabled: 0xf0442e };
const CREASE_DEG = 10;

/** @type {Record<string, (mesh: THREE.BufferGeometry) => THREE.BufferGeometry>} */
const APPROXIMATIONS = {
  convexHull(mesh) {
    const points = mesh.getAttribute("position");
    const corner = (/** @type {number} */ index) => new THREE.Vector3().fromBufferAttribute(points, index);
    return new ConvexGeometry(Array.from({ length: points.count }, (_, index) => corner(index)));
  },
  boundingCube(mesh) {
    const box = /** @type {THREE.Box3} */ (mesh.boundingBox);
    const size = box.getSize(new THREE.Vector3());
    return new THREE.BoxGeometry(size.x, size.y, size.z).translate(...box.getCenter(size).toArray());
  },
  boundingSphere(mesh) {
    mesh.computeBoundingSphere();
    const { center, radius } = /** @type {THREE.Sphere} */ (mesh.boundingSphere);
    return new THREE.SphereGeometry(radius, 24, 12).translate(...center.toArray());
  },
};

/**
 * Replaces a collider's plain mesh with a translucent one that has edges.
 * @param {THREE.Mesh} mesh
 * @param {Collider} collider
 */
export function outlineCollider(mesh, collider) {
  const approximated = collider.shape === "mesh" && APPROXIMATIONS[collider.approximation]?.(mesh.geometry);
  // The hull of a flat mesh is empty.
  if (approximated && approximated.getAttribute("position").count > 0) mesh.geometry = approximated;
  const look = {
    color: collider.enabled ? COLOURS.enabled : COLOURS.disabled,
    transparent: true,
    depthTest: false,
    toneMapped: false,
  };
  mesh.material = new THREE.MeshBasicMaterial({ ...look, opacity: 0.12 });
  const edges = new THREE.EdgesGeometry(mesh.geometry, CREASE_DEG);
  const outline = new THREE.LineSegments(edges, new THREE.LineBasicMaterial({ ...look, opacity: 0.8 }));
  mesh.renderOrder = 1;
  outline.renderOrder = 2;
  mesh.add(outline);
}
