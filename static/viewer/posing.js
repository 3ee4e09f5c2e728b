// Applies the sweeps that Python computed. Loops and mimics are already solved in their tables.

import { Matrix4, Vector3 } from "three";

/** @import { Coordinate, Physics, Sweep } from "./physics.js" */

/**
 * The position of each sweep's driver. A sweep that is left out stays as authored.
 * @typedef {Map<Sweep, number>} Settings
 */

/**
 * The position of every member of `sweep` when its driver is at `position`.
 * @param {Sweep} sweep
 * @param {number} position
 */
export function interpolate({ positions }, position) {
  const next = positions.findIndex((sample) => sample[0] >= position);
  if (next <= 0) return positions[next < 0 ? positions.length - 1 : 0];
  const [before, after] = [positions[next - 1], positions[next]];
  const share = (position - before[0]) / (after[0] - before[0]);
  return before.map((value, member) => value + share * (after[member] - value));
}

/**
 * How far each coordinate is from its authored position.
 * @param {Physics} physics
 * @param {Settings} settings
 */
export function travels({ coordinates }, settings) {
  const travelled = coordinates.map(() => 0);
  for (const [sweep, position] of settings) {
    for (const [member, value] of interpolate(sweep, position).entries()) {
      travelled[sweep.members[member]] += value - coordinates[sweep.members[member]].rest;
    }
  }
  return travelled;
}

/**
 * A function that gives a coordinate's motion of all that it carries, computing only what it is asked for.
 * @param {Physics} physics
 * @param {Settings} settings
 */
export function motions(physics, settings) {
  const travelled = travels(physics, settings);
  const known = new Map([[-1, new Matrix4()]]);
  return (/** @type {number} */ carrier) => {
    const pending = [];
    for (let index = carrier; !known.has(index); index = physics.coordinates[index].parent)
      pending.push(index);
    for (const index of pending.reverse()) {
      const coordinate = physics.coordinates[index];
      const parent = /** @type {Matrix4} */ (known.get(coordinate.parent));
      known.set(index, screw(coordinate, travelled[index]).premultiply(parent));
    }
    return /** @type {Matrix4} */ (known.get(carrier));
  };
}

/**
 * @param {Coordinate} coordinate
 * @param {number} travel
 */
function screw({ turns, point_m, direction }, travel) {
  const axis = new Vector3(...direction).normalize();
  if (!turns) return new Matrix4().makeTranslation(axis.multiplyScalar(travel));
  const turn = new Matrix4().makeRotationAxis(axis, travel);
  const point = new Vector3(...point_m);
  return turn.setPosition(point.clone().sub(point.applyMatrix4(turn)));
}
