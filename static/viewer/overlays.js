// The markers that show a model's physics: joints, anchors and masses.

import { Vector3 } from "three";
import { length, limits, mass } from "./quantities.js";

/** @import { Marker } from "./markers.js" */
/** @import { Model } from "./model.js" */
/** @import { Body, Coordinate, Joint } from "./physics.js" */

/** Anchors nearer than this differ by an exporter's rounding. */
export const NOTABLE_GAP_M = 0.0005;

/**
 * Those of the overlays that are switched on, and those of whatever is selected.
 * @param {Model} model
 * @returns {Marker[]}
 */
export function overlayMarkers(model) {
  const { physics, overlays, selected, hidden, only } = model;
  const isShown = (/** @type {string | null} */ body) =>
    body === null || (!hidden.has(body) && (!only || model.partsOf(body).some((part) => part.mesh.visible)));
  const wanted = (
    /** @type {string} */ overlay,
    /** @type {string} */ path,
    /** @type {string | null} */ body,
  ) => path === selected || (overlays.has(overlay) && isShown(body));
  return [
    ...physics.joints
      .filter(({ path, child }) => wanted("anchors", path, child))
      .flatMap((joint) => anchors(model, joint)),
    ...physics.coordinates.flatMap((coordinate) => {
      const joint = physics.joints[coordinate.joint];
      return wanted("joints", joint.path, joint.child) ? freedomMarkers(model, joint, coordinate) : [];
    }),
    ...physics.bodies.filter(({ path }) => wanted("mass", path, path)).flatMap(massMarkers),
  ];
}

/**
 * @param {Model} model
 * @param {Joint} joint
 * @param {Coordinate} coordinate
 * @returns {Marker[]}
 */
function freedomMarkers(model, joint, { freedom: index, turns, rest, point_m: at, direction }) {
  const freedom = joint.freedoms[index];
  const colour = freedom.lower < freedom.upper ? "accent" : "bad";
  const line = { at, direction, colour, body: joint.parent };
  const [lower, upper] = [freedom.lower - rest, freedom.upper - rest];
  const toward = model.centreOf(joint.child)?.toArray();
  /** @type {Marker} */
  const range = { kind: "range", ...line, turns, lower, upper, toward, label: limits(freedom) };
  if (!turns) return [range, { kind: "point", at, colour, body: joint.child, hollow: true }];
  const reachM = (model.boundsOfBody(joint.child) ?? model.bounds).getSize(new Vector3()).length() / 2;
  const ends = [-reachM, reachM].map((distance) =>
    at.map((value, axis) => value + distance * direction[axis]),
  );
  return [range, { kind: "line", points: ends, arrow: true, colour, body: joint.parent }];
}

/**
 * A ring on body 0 and a dot on body 1, which should sit in it.
 * @param {Model} model
 * @param {Joint} joint
 * @returns {Marker[]}
 */
function anchors(model, { anchors_m, bodies, gap_m }) {
  const points = anchors_m.map((at, side) =>
    new Vector3(...at).applyMatrix4(model.motionOf(bodies[side])).toArray(),
  );
  const together = gap_m < NOTABLE_GAP_M;
  const colour = together ? "good" : "bad";
  const label = together
    ? undefined
    : Number.isNaN(gap_m)
      ? "other anchor is not a number"
      : `${length(gap_m)} apart`;
  return [
    { kind: "line", points, colour, dashed: true },
    { kind: "point", at: points[0], colour, hollow: true, label: Number.isNaN(gap_m) ? label : undefined },
    { kind: "point", at: points[1], colour, label },
  ];
}

/**
 * The centre of mass, inside the solid box that would have the body's mass and inertia.
 * @param {Body} body
 * @returns {Marker[]}
 */
function massMarkers({ path: body, mass_kg, centre_m, inertia }) {
  /** @type {Marker} */
  const centre = {
    kind: "point",
    at: centre_m,
    body,
    colour: mass_kg > 0 ? "warn" : "bad",
    label: mass(mass_kg),
  };
  if (!inertia?.box_m) return [centre];
  const { box_m: size, axes } = inertia;
  return [{ kind: "box", centre: centre_m, size, axes, body, colour: "warn", dashed: true }, centre];
}
