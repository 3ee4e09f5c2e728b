// Where a camera should stand.

import { MathUtils, Matrix4, Vector3 } from "three";

/** @import { Box3 } from "three" */
/** @typedef {{position: Vector3, target: Vector3}} View */

export const FIELD_OF_VIEW_DEG = 26;

const FILL = 0.92;
const LEAST_BODY_SHARE = 0.25;
const UP = new Vector3(0, 1, 0);
const THREE_QUARTER = { azimuthDeg: 32, polarDeg: 68 };

/**
 * The whole, unless scenery such as a ground plane would leave the rigid bodies a speck in it.
 * @param {Box3} whole
 * @param {Box3} bodies
 */
export function focusOf(whole, bodies) {
  const [wholeM, bodiesM] = [whole, bodies].map((box) => box.getSize(new Vector3()).length());
  return bodiesM > 0 && bodiesM < LEAST_BODY_SHARE * wholeM ? bodies : whole;
}

/**
 * The direction to a camera a little above the model. Azimuth 0 is on +Z, the front by convention, and 90 on +X.
 * @param {number} [azimuthDeg]
 */
export function frontAt(azimuthDeg = THREE_QUARTER.azimuthDeg) {
  const [polarRad, azimuthRad] = [THREE_QUARTER.polarDeg, azimuthDeg].map(MathUtils.degToRad);
  return new Vector3().setFromSphericalCoords(1, polarRad, azimuthRad);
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
