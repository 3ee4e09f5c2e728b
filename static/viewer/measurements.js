// What is known of a selected prim, in the stage's own axes.

import { Vector3 } from "three";
import { union } from "./model.js";
import { NOTABLE_GAP_M } from "./overlays.js";
import { nameOf } from "./physics.js";
import { dimensionOf, FORMATS, length, lengths, limits, mass, number, rounded } from "./quantities.js";

/** @import { Model } from "./model.js" */
/** @import { Body, Collider, Joint, Triple } from "./physics.js" */
/** @typedef {[label: string, value: string, faulty?: boolean]} Measurement */
/** @typedef {{heading: string, path: string, measurements: Measurement[]}} Subject */
/** @typedef {(world: Triple) => Triple} ToStage */

const MOST_OF_A_KIND = 6;

/**
 * The prim itself, then its body, that body's joints and its colliders.
 * @param {Model} model
 * @param {string} path
 * @returns {Subject[]}
 */
export function measure(model, path) {
  const { up_axis, bodies, joints, colliders } = model.physics;
  /** @type {ToStage} */
  const toStage = ([x, y, z]) => (up_axis === "Z" ? [x, -z, y] : [x, y, z]);
  const joint = joints.find((joint) => joint.path === path);
  if (joint) return [jointSubject(joint, toStage)];

  const owner = [...model.parts, ...model.colliders].find((part) => part.path === path)?.body ?? path;
  const body = bodies.find((body) => body.path === owner);
  const own = colliders.filter((collider) => collider.path === path);
  const touching = own.length ? own : colliders.filter((collider) => collider.body === owner);
  return [
    ...geometrySubject(model, path, toStage),
    ...(body ? [bodySubject(body, colliders, toStage)] : []),
    ...joints
      .filter(({ child }) => child === owner)
      .slice(0, MOST_OF_A_KIND)
      .map((joint) => jointSubject(joint, toStage)),
    ...touching.slice(0, MOST_OF_A_KIND).map(colliderSubject),
  ];
}

/**
 * @param {Model} model
 * @param {string} path
 * @param {ToStage} toStage
 * @returns {Subject[]}
 */
function geometrySubject(model, path, toStage) {
  const parts = model.partsOf(path);
  if (!parts.length) return [];
  const size = union(parts.map((part) => part.bounds)).getSize(new Vector3());
  const corners = parts.map(
    ({ mesh }) => (mesh.geometry.index ?? mesh.geometry.getAttribute("position")).count,
  );
  const materials = [...new Set(parts.map((part) => nameOf(part.material.name)).filter(Boolean))];
  /** @type {Measurement[]} */
  const measurements = [
    ["Size", lengths(toStage(size.toArray()).map(Math.abs), " × ")],
    ["Triangles", (corners.reduce((sum, count) => sum + count) / 3).toLocaleString("en")],
  ];
  if (materials.length) {
    measurements.push([
      "Material",
      materials.length > 3 ? `${materials.length} materials` : materials.join(", "),
    ]);
  }
  return [{ heading: "Geometry", path, measurements }];
}

/**
 * @param {Body} body
 * @param {Collider[]} colliders
 * @param {ToStage} toStage
 * @returns {Subject}
 */
function bodySubject({ path, state, mass_kg, mass_authored, centre_m, inertia }, colliders, toStage) {
  const own = colliders.filter(({ body }) => body === path);
  const enabled = own.filter((collider) => collider.enabled).length;
  return {
    heading: `Body ${nameOf(path)}`,
    path,
    measurements: [
      ["State", state],
      ["Mass", `${mass(mass_kg)}${mass_authored ? "" : " (computed)"}`, !(mass_kg > 0)],
      ["Centre of mass", lengths(toStage(centre_m), ", ")],
      [
        "Inertia",
        inertia ? `${inertia.moments_kg_m2.map(number).join(", ")} kg·m²` : "not a number",
        !inertia,
      ],
      ["Colliders", enabled === own.length ? `${enabled}` : `${enabled} of ${own.length} enabled`],
    ],
  };
}

/**
 * @param {Joint} joint
 * @param {ToStage} toStage
 * @returns {Subject}
 */
function jointSubject(joint, toStage) {
  const { path, type, enabled, bodies, anchors_m, gap_m, axis, freedoms, mimic, closes_loop } = joint;
  /** @type {Measurement[]} */
  const measurements = [
    ["Type", [type, ...(closes_loop ? ["closes a loop"] : []), ...(enabled ? [] : ["disabled"])].join(", ")],
    ["Joins", bodies.map(nameOf).join(" and ")],
    ["Anchor", lengths(toStage(anchors_m[0]), ", ")],
    ["Anchor gap", length(gap_m), !(gap_m < NOTABLE_GAP_M)],
  ];
  if (freedoms.length && type !== "d6") {
    measurements.push([
      "Axis",
      toStage(axis)
        .map((value) => number(rounded(value, 1e-3)))
        .join(", "),
    ]);
  }
  for (const freedom of freedoms) {
    const which = freedoms.length > 1 ? ` ${freedom.turns ? "about" : "along"} ${freedom.axis}` : "";
    measurements.push([`Limits${which}`, limits(freedom), !(freedom.lower <= freedom.upper)]);
    if (!freedom.drive) continue;
    const { stiffness, damping, target } = freedom.drive;
    const [force, travel] = freedom.turns ? ["N·m", "rad"] : ["N", "m"];
    measurements.push(
      [`Drive target${which}`, FORMATS[dimensionOf(freedom)](target)],
      [`Stiffness${which}`, `${number(stiffness)} ${force}/${travel}`],
      [`Damping${which}`, `${number(damping)} ${force}·s/${travel}`],
    );
  }
  if (mimic) measurements.push(["Mimics", `${number(mimic.multiplier)} × ${nameOf(mimic.leader)}`]);
  return { heading: `Joint ${nameOf(path)}`, path, measurements };
}

/**
 * @param {Collider} collider
 * @returns {Subject}
 */
function colliderSubject({ path, enabled, shape, approximation, static_friction, dynamic_friction }) {
  /** @type {Measurement[]} */
  const measurements = [
    ["Shape", shape === "mesh" && approximation !== "none" ? `mesh, as ${approximation}` : shape],
    ["Collision", enabled ? "on" : "off"],
  ];
  if (static_friction !== null && dynamic_friction !== null) {
    measurements.push(["Friction", `${number(static_friction)} static, ${number(dynamic_friction)} dynamic`]);
  }
  return { heading: `Collider ${nameOf(path)}`, path, measurements };
}
