// Points, axes, ranges and boxes in world space, turned into figures: lists of points to be joined.

import { MathUtils, Vector3 } from "three";

/** @import { Triple } from "./physics.js" */

/**
 * A range is in radians or metres from where the part stands, and `toward` is a point of that part.
 * @typedef {{kind: "point", at: Triple, hollow?: boolean}
 *   | {kind: "line", points: Triple[], arrow?: boolean}
 *   | {kind: "axis", at: Triple, direction: Triple}
 *   | {kind: "range", turns: boolean, at: Triple, direction: Triple, lower: number | null,
 *      upper: number | null, toward?: Triple | null}
 *   | {kind: "box", centre: Triple, size: Triple, axes?: Triple[]}} Shape
 */

/**
 * `body` names the body that it rides with.
 * @typedef {Shape & {colour: string, label?: string, dashed?: boolean, body?: string | null}} Marker
 */

/**
 * @typedef {object} Figure
 * @property {Vector3[]} points
 * @property {"line" | "arrow" | "fan" | "dot" | "ring"} stroke
 */

const ARC_STEP_RAD = MathUtils.degToRad(4);
const WORLD_AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

/** @param {Triple} triple */
const vector = (triple) => new Vector3().fromArray(triple);

/**
 * The marker's label goes at the last point of its last figure.
 * @param {Marker} marker
 * @param {number} reachM How long to draw what has no length of its own.
 * @returns {Figure[]}
 */
export function figuresOf(marker, reachM) {
  switch (marker.kind) {
    case "point":
      return [{ points: [vector(marker.at)], stroke: marker.hollow ? "ring" : "dot" }];
    case "line":
      return [{ points: marker.points.map(vector), stroke: marker.arrow ? "arrow" : "line" }];
    case "axis":
      return [{ points: along(vector(marker.at), marker.direction, [-reachM, reachM]), stroke: "arrow" }];
    case "range":
      return marker.turns ? arc(marker, reachM) : track(marker, reachM);
    case "box":
      return edges(marker);
  }
}

/**
 * @param {Vector3} origin
 * @param {Triple} direction
 * @param {number[]} distances
 */
function along(origin, direction, distances) {
  return distances.map((distance) => vector(direction).setLength(distance).add(origin));
}

/**
 * @param {Shape & {kind: "range"}} range
 * @param {number} reachM
 * @returns {Figure[]}
 */
function arc({ at, direction, lower, upper, toward }, reachM) {
  const [centre, axis] = [vector(at), vector(direction).normalize()];
  const spoke = vector(toward ?? at)
    .sub(centre)
    .projectOnPlane(axis);
  if (spoke.length() < reachM / 100) {
    spoke.crossVectors(axis, vector(WORLD_AXES[Math.abs(axis.x) < 0.9 ? 0 : 1])).setLength(reachM / 100);
  }
  spoke.clampLength(reachM / 3, Infinity);
  const span = (upper ?? Infinity) - (lower ?? -Infinity);
  const limited = Math.abs(span) < 2 * Math.PI;
  const [from, sweep] = limited ? [lower ?? 0, span] : [0, 2 * Math.PI];
  const steps = Math.ceil(Math.abs(sweep) / ARC_STEP_RAD) || 1;
  const rim = Array.from({ length: steps + 1 }, (_, step) =>
    spoke
      .clone()
      .applyAxisAngle(axis, from + (sweep * step) / steps)
      .add(centre),
  );
  if (!limited) return [{ points: rim, stroke: "line" }];
  return [
    { points: [centre, ...rim], stroke: "fan" },
    { points: rim.slice(0, 1 + Math.ceil(steps / 2)).slice(-1), stroke: "line" },
  ];
}

/**
 * A dot ends the track at a limit, and an arrow where there is none.
 * @param {Shape & {kind: "range"}} range
 * @param {number} reachM
 * @returns {Figure[]}
 */
function track({ at, direction, lower, upper }, reachM) {
  const limits = [lower ?? Number.NaN, upper ?? Number.NaN];
  const distances = limits.map((limit, side) => (Number.isFinite(limit) ? limit : (side ? 2 : -2) * reachM));
  const ends = along(vector(at), direction, distances);
  /** @type {Figure[]} */
  const caps = ends.map((end, side) =>
    Number.isFinite(limits[side])
      ? { points: [end], stroke: "dot" }
      : { points: [ends[1 - side], end], stroke: "arrow" },
  );
  const farthestLast = Math.abs(distances[0]) > Math.abs(distances[1]) ? caps.reverse() : caps;
  return [{ points: ends, stroke: "line" }, ...farthestLast];
}

/**
 * @param {Shape & {kind: "box"}} box
 * @returns {Figure[]}
 */
function edges({ centre, size, axes = WORLD_AXES }) {
  const corner = (/** @type {number} */ bits) =>
    axes.reduce(
      (point, axis, side) => point.addScaledVector(vector(axis), size[side] * (((bits >> side) & 1) - 0.5)),
      vector(centre),
    );
  return [0, 1, 2, 3, 4, 5, 6].flatMap((bits) =>
    [1, 2, 4]
      .filter((bit) => !(bits & bit))
      .map((bit) => ({ points: [corner(bits), corner(bits | bit)], stroke: /** @type {const} */ ("line") })),
  );
}
