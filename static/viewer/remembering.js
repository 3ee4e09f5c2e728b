// Restores a viewer's state from the URL, and keeps the URL up to date. What is not understood is ignored.

import { MathUtils, Vector3 } from "three";
import { readQuery, writeQuery } from "./address.js";
import { isSameView } from "./stage.js";

/** @import { Control } from "./controls.js" */
/** @import { Model } from "./model.js" */

/** @param {number} value */
const brief = (value) => String(Number(value.toPrecision(5)));

/**
 * `camera=x,y,z,x,y,z`: where it stands, then what it looks at.
 * @param {import("./stage.js").Stage} stage
 */
export function rememberCamera(stage, prefix = "") {
  const key = `${prefix}camera`;
  const home = stage.view;
  const numbers = readQuery(key)[0]?.split(",").map(Number) ?? [];
  const [position, target] = [0, 3].map((offset) => new Vector3().fromArray(numbers, offset));
  const distance = position.distanceTo(target);
  if (distance > 0 && Number.isFinite(distance)) stage.view = { position, target };
  stage.addEventListener("camera", () => {
    const { view } = stage;
    // An asset may be tiny, or stand far from the origin, so the digits follow the camera's distance.
    const places = MathUtils.clamp(4 - Math.floor(Math.log10(stage.orbit.getDistance())), 0, 20);
    const written = [...view.position, ...view.target].map((value) => Number(value.toFixed(places)));
    writeQuery(key, isSameView(view, home) ? [] : [written.join()]);
  });
}

/**
 * `pose=/Cabinet/Hinge:-45`, once for each control that has moved, in degrees, metres or seconds.
 * @param {EventTarget & {controls: Control[]}} pose
 */
export function rememberPose(pose, prefix = "") {
  const key = `${prefix}pose`;
  const drivers = pose.controls.filter((control) => !control.follows);
  const perUnit = (/** @type {Control} */ control) => (control.dimension === "angle" ? MathUtils.RAD2DEG : 1);
  for (const entry of readQuery(key)) {
    const colon = entry.lastIndexOf(":");
    const control = pose.controls.find((control) => control.key === entry.slice(0, colon));
    const value = Number(entry.slice(colon + 1));
    if (control && Number.isFinite(value)) control.write(value / perUnit(control));
  }
  pose.addEventListener("change", () => {
    const moved = drivers.filter((control) => control.read() !== control.rest);
    writeQuery(
      key,
      moved.map((control) => `${control.key}:${brief(control.read() * perUnit(control))}`),
    );
  });
}

/**
 * `show=joints,colliders`, for models that share their overlays.
 * @param {Model[]} models
 */
export function rememberOverlays(models, prefix = "") {
  const key = `${prefix}show`;
  const names = readQuery(key)[0]?.split(",");
  if (names) for (const model of models) model.change({ overlays: new Set(names) });
  const [first] = models;
  first.addEventListener("look", () =>
    writeQuery(key, first.overlays.size ? [[...first.overlays].join()] : []),
  );
}

/**
 * `part=` is selected, each `hide=` is hidden, and `only=` is isolated.
 * @param {Model} model
 */
export function rememberParts(model, prefix = "") {
  const [part, hide, only] = ["part", "hide", "only"].map((key) => prefix + key);
  const isolated = readQuery(only).filter((path) => model.partsOf(path).length);
  model.change({
    selected: readQuery(part)[0] ?? null,
    hidden: new Set(readQuery(hide)),
    only: isolated.length ? new Set(isolated) : null,
  });
  model.addEventListener("look", () => {
    writeQuery(part, model.selected === null ? [] : [model.selected]);
    writeQuery(hide, [...model.hidden]);
    writeQuery(only, [...(model.only ?? [])]);
  });
}
