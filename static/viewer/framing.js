// Where a camera should stand.

import { MathUtils, Matrix4, Vector3 } from "three";

/** @import { Box3 } from "three" */
/** @typedef {{position: Vector3, target: Vector3}} View */

export const FIELD_OF_VIEW_DEG = 26;

const FILL = 0.82;
const UP = new Vector3(0, 1, 0);
const THREE_QUARTER = { azimuthRad: MathUtils.degToRad(32), polarRad: MathUtils.degToRad(68) };

/** `habit` favours +Z, the front by convention, where the sides are otherwise alike. */
const SIDES = /** @type {const} */ ([
  { azimuthDeg: 0, face: "max", depth: "z", width: "x", habit: 1 },
  { azimuthDeg: 90, face: "max", depth: "x", width: "z", habit: 0.9 },
  { azimuthDeg: -90, face: "min", depth: "x", width: "z", habit: 0.85 },
  { azimuthDeg: 180, face: "min", depth: "z", width: "x", habit: 0.8 },
]);

/**
 * The direction to a three-quarter view of the side against which most of the moving parts lie.
 * @param {Box3} whole
 * @param {Box3[]} moving
 */
export function frontOf(whole, moving) {
  const extent = whole.getSize(new Vector3());
  const merits = SIDES.map(({ face, depth, width, habit }) =>
    moving.reduce((merit, part) => {
      const size = part.getSize(new Vector3());
      const sunk = Math.abs(whole[face][depth] - part[face][depth]) / (extent[depth] || 1);
      return merit + habit * Math.sqrt(size[width] * size.y) * (1 - sunk) ** 4;
    }, 0),
  );
  const { azimuthDeg } = SIDES[merits.indexOf(Math.max(...merits))] ?? SIDES[0];
  const { azimuthRad, polarRad } = THREE_QUARTER;
  return new Vector3().setFromSphericalCoords(1, polarRad, MathUtils.degToRad(azimuthDeg) + azimuthRad);
}

/**
 * The nearest view from `direction` that holds all of `box`.
 * @param {Box3} box
 * @param {Vector3} direction
 * @param {number} aspect
 * @returns {View}
 */
export function framing(box, direction, aspect) {
  const target = box.getCenter(new Vector3());
  const half = box.getSize(new Vector3()).divideScalar(2);
  const toCamera = new Matrix4().lookAt(direction, new Vector3(), UP).transpose();
  const slope = FILL * Math.tan(MathUtils.degToRad(FIELD_OF_VIEW_DEG / 2));
  const corners = [-1, 1].flatMap((x) => [-1, 1].flatMap((y) => [-1, 1].map((z) => new Vector3(x, y, z))));
  const distances = corners.map((corner) => {
    const { x, y, z } = corner.multiply(half).applyMatrix4(toCamera);
    return z + Math.max(Math.abs(x) / aspect, Math.abs(y)) / slope;
  });
  return { target, position: target.clone().addScaledVector(direction, Math.max(...distances) || 1) };
}
