// "Play": sweeps every control to its end, back to its start and home again, for as long as it is left on.

import { MathUtils } from "three";
import { within } from "./controls.js";

/** @import { Control } from "./controls.js" */

const SHORTEST_CYCLE_S = 4;
const FASTEST_RAD_PER_S = Math.PI / 2;

/** Dispatches "change" when it starts or stops. */
export class Player extends EventTarget {
  playing = false;
  #controls;
  #elapsedS = 0;
  #request = 0;

  /** @param {Control[]} controls */
  constructor(controls) {
    super();
    this.#controls = controls.filter((control) => !control.follows && control.start !== control.end);
  }

  get canPlay() {
    return this.#controls.length > 0;
  }

  /** @param {boolean} playing */
  play(playing) {
    if (playing === this.playing || !this.canPlay) return;
    this.playing = playing;
    cancelAnimationFrame(this.#request);
    this.dispatchEvent(new Event("change"));
    if (!playing) return;
    const startMs = performance.now() - 1000 * this.#elapsedS;
    const step = () => {
      this.#elapsedS = (performance.now() - startMs) / 1000;
      for (const control of this.#controls) control.write(positionAt(control, this.#elapsedS));
      this.#request = requestAnimationFrame(step);
    };
    step();
  }

  reset() {
    this.play(false);
    this.#elapsedS = 0;
    for (const control of this.#controls) control.write(null);
  }
}

/**
 * A cosine between the ends, in the phase at which it leaves the authored position.
 * @param {Control} control
 * @param {number} elapsedS
 */
function positionAt(control, elapsedS) {
  const { start, end, rest, dimension } = control;
  if (dimension === "time") return elapsedS % end;
  const turnS = dimension === "angle" ? (2 * Math.abs(end - start)) / FASTEST_RAD_PER_S : 0;
  const restPhase = Math.acos(1 - 2 * MathUtils.inverseLerp(start, end, within(control, rest)));
  const phase = restPhase + (2 * Math.PI * elapsedS) / Math.max(SHORTEST_CYCLE_S, turnS);
  return MathUtils.lerp(start, end, (1 - Math.cos(phase)) / 2);
}
