// What can be moved in a model, as controls that sliders, dragging, play and the URL all share.

import { AnimationMixer, LoopOnce, MathUtils } from "three";
import { nameOf } from "./physics.js";
import { motions, travels } from "./posing.js";
import { dimensionOf } from "./quantities.js";

/** @import { Model } from "./model.js" */
/** @import { Sweep } from "./physics.js" */

/**
 * @typedef {object} Control
 * @property {string} key Names it in the URL.
 * @property {string} label
 * @property {string | null} path Its joint's.
 * @property {import("./quantities.js").Dimension} dimension
 * @property {number[]} direction Of its axis, as the part moves while the position grows.
 * @property {number} rest
 * @property {number} start
 * @property {number} end
 * @property {boolean} follows Whether it only moves another control, to which it is coupled.
 * @property {string | null} note
 * @property {() => number} read
 * @property {(position: number | null) => void} write Null returns it to how it was authored.
 */

/** In radians or metres. */
const ROUNDING = 1e-3;

/** The pose of one model. Dispatches "change" after any control is written. */
export class Pose extends EventTarget {
  /** @type {import("./posing.js").Settings} */
  settings = new Map();
  /** @type {Map<number, Control>} By coordinate. */
  byCoordinate = new Map();
  #model;
  /** @type {number[] | null} */
  #travels = null;
  #moveIsDue = false;

  /** @param {Model} model */
  constructor(model) {
    super();
    this.#model = model;
    const { sweeps } = model.physics;
    for (const sweep of sweeps) this.byCoordinate.set(sweep.members[0], this.#driver(sweep));
    const drivers = [...this.byCoordinate.values()];
    const controls = sweeps.flatMap((sweep, index) => [
      drivers[index],
      ...this.#followers(sweep, drivers[index]),
    ]);
    /** @type {Control[]} */
    this.controls = model.clips.length ? [this.#clock(), ...controls] : controls;
  }

  /**
   * @param {Sweep} sweep
   * @param {number | null} position
   */
  set(sweep, position) {
    if (position === null) this.settings.delete(sweep);
    else this.settings.set(sweep, within(sweep, position));
    this.#travels = null;
    this.#changed();
  }

  /** Play writes every control in each frame, so the bodies are moved once, after the last. */
  #changed() {
    if (this.#moveIsDue) return;
    this.#moveIsDue = true;
    queueMicrotask(() => {
      this.#moveIsDue = false;
      const { physics } = this.#model;
      const motionOf = motions(physics, this.settings);
      const moved = new Map(physics.bodies.map((body) => [body.path, motionOf(body.carrier)]));
      this.#model.move((body) => moved.get(body));
      this.dispatchEvent(new Event("change"));
    });
  }

  /**
   * @param {Sweep} sweep
   * @returns {Control}
   */
  #driver(sweep) {
    const { start, end } = sweep;
    const joint = this.#describe(sweep.members[0]);
    const isOutside = Math.abs(within(sweep, joint.rest) - joint.rest) > ROUNDING;
    const note = sweep.note ?? (isOutside ? "As saved, it stands outside its limits." : null);
    const write = (/** @type {number | null} */ position) => this.set(sweep, position);
    return { ...joint, start, end, note, follows: false, write };
  }

  /**
   * @param {Sweep} sweep
   * @param {Control} driver
   */
  #followers(sweep, driver) {
    return sweep.members.flatMap((coordinate, member) => {
      if (this.byCoordinate.has(coordinate)) return [];
      const column = sweep.positions.map((sample) => sample[member]);
      /** @type {Control} */
      const control = {
        ...this.#describe(coordinate),
        start: Math.min(...column),
        end: Math.max(...column),
        note: `Moves with ${driver.label}.`,
        follows: true,
        write: (position) =>
          driver.write(position === null ? null : inverse(sweep, member, position, driver.read())),
      };
      this.byCoordinate.set(coordinate, control);
      return [control];
    });
  }

  /** @param {number} index */
  #describe(index) {
    const { physics } = this.#model;
    const coordinate = physics.coordinates[index];
    const { path, freedoms } = physics.joints[coordinate.joint];
    const freedom = `${coordinate.turns ? "rot" : "trans"}${freedoms[coordinate.freedom].axis}`;
    return {
      key: freedoms.length > 1 ? `${path}.${freedom}` : path,
      label: freedoms.length > 1 ? `${nameOf(path)} · ${freedom}` : nameOf(path),
      path,
      dimension: dimensionOf(coordinate),
      direction: coordinate.direction,
      rest: coordinate.rest,
      read: () => {
        this.#travels ??= travels(physics, this.settings);
        return coordinate.rest + this.#travels[index];
      },
    };
  }

  /** @returns {Control} */
  #clock() {
    const { root, clips } = this.#model;
    const mixer = new AnimationMixer(root);
    const actions = clips.map((clip) => mixer.clipAction(clip).setLoop(LoopOnce, 1));
    const end = Math.max(...clips.map((clip) => clip.duration));
    for (const action of actions) action.clampWhenFinished = true;
    return {
      key: "time",
      label: "Animation",
      path: null,
      dimension: "time",
      direction: [0, 0, 0],
      rest: 0,
      start: 0,
      end,
      follows: false,
      note: null,
      read: () => mixer.time,
      write: (seconds) => {
        for (const action of actions) action.reset().play();
        mixer.setTime(MathUtils.clamp(seconds ?? 0, 0, end));
        this.#changed();
      },
    };
  }
}

/**
 * @param {{start: number, end: number}} range
 * @param {number} position
 */
export function within({ start, end }, position) {
  return MathUtils.clamp(position, Math.min(start, end), Math.max(start, end));
}

/**
 * Where the driver must be for a member to be at `position`. Of several answers, the one nearest `near`.
 * @param {Sweep} sweep
 * @param {number} member
 * @param {number} position
 * @param {number} near
 */
function inverse({ positions }, member, position, near) {
  const answers = positions.slice(1).map((after, index) => {
    const before = positions[index];
    const reached = within({ start: before[member], end: after[member] }, position);
    const share = MathUtils.inverseLerp(before[member], after[member], reached);
    return { miss: Math.abs(reached - position), driver: MathUtils.lerp(before[0], after[0], share) };
  });
  answers.sort(
    (one, other) => one.miss - other.miss || Math.abs(one.driver - near) - Math.abs(other.driver - near),
  );
  return answers[0]?.driver ?? near;
}
