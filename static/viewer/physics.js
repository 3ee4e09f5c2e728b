// The physics that grading/gltf/extras.py writes into a GLB. World space: metres, radians, Y up.

/** @typedef {number[]} Triple */

/**
 * @typedef {object} Body
 * @property {string} path
 * @property {number} carrier The last coordinate between it and its root, or -1.
 * @property {"dynamic" | "kinematic" | "disabled"} state
 * @property {number} mass_kg
 * @property {boolean} mass_authored
 * @property {Triple} centre_m
 * @property {{moments_kg_m2: Triple, axes: Triple[], box_m: Triple | null} | null} inertia
 */

/**
 * @typedef {object} Collider
 * @property {string} path
 * @property {string | null} body
 * @property {boolean} enabled
 * @property {string} shape
 * @property {string} approximation
 * @property {number | null} static_friction
 * @property {number | null} dynamic_friction
 */

/**
 * @typedef {object} Freedom
 * @property {boolean} turns
 * @property {string} axis
 * @property {number} lower
 * @property {number} upper
 * @property {number} position
 * @property {{stiffness: number, damping: number, target: number} | null} drive
 */

/**
 * @typedef {object} Joint
 * @property {string} path
 * @property {string} type
 * @property {boolean} enabled
 * @property {(string | null)[]} bodies
 * @property {Triple[]} anchors_m
 * @property {number} gap_m
 * @property {Triple} axis
 * @property {string | null} parent
 * @property {string | null} child
 * @property {boolean} closes_loop
 * @property {{leader: string, multiplier: number, offset: number} | null} mimic
 * @property {Freedom[]} freedoms
 */

/**
 * A turn about a line or a slide along it. Parents come first.
 * @typedef {object} Coordinate
 * @property {number} joint
 * @property {number} freedom
 * @property {boolean} turns
 * @property {number} rest
 * @property {Triple} point_m
 * @property {Triple} direction
 * @property {number} parent
 */

/**
 * @typedef {object} Sweep
 * @property {number[]} members Coordinates, the driver first.
 * @property {number[][]} positions A row of the members' positions for each sample, ascending in the driver.
 * @property {number} start
 * @property {number} end
 * @property {string | null} note
 */

/** @typedef {{kind: string, path: string, message: string}} Problem */

/**
 * @typedef {object} Physics
 * @property {"Y" | "Z"} up_axis
 * @property {Body[]} bodies
 * @property {Collider[]} colliders
 * @property {Joint[]} joints
 * @property {Coordinate[]} coordinates
 * @property {Sweep[]} sweeps
 * @property {Problem[]} problems
 */

const VERSION = 1;
const NOT_FINITE = ["NaN", "Infinity", "-Infinity"];

/**
 * @param {{simrepair?: {version: number}}} extras
 * @returns {Physics}
 */
export function readPhysics({ simrepair }) {
  if (!simrepair) {
    return { up_axis: "Y", bodies: [], colliders: [], joints: [], coordinates: [], sweeps: [], problems: [] };
  }
  if (simrepair.version !== VERSION) throw new Error("This model needs a newer viewer. Reload the page.");
  return JSON.parse(JSON.stringify(simrepair), (_, value) => (NOT_FINITE.includes(value) ? +value : value));
}

/**
 * A prim path and those above it, nearest first. `/Instancer[3]` lies under `/Instancer`.
 * @param {string} path
 */
export function lineage(path) {
  const cuts = [...path.matchAll(/[/[]/g)].map((cut) => cut.index).filter((index) => index > 0);
  return [path, ...cuts.reverse().map((index) => path.slice(0, index))];
}

/** @param {string | null} path */
export const nameOf = (path) => (path === null ? "the world" : path.slice(path.lastIndexOf("/") + 1));
