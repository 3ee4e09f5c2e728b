// Play, pause and scrub: the one clock that plots and replays follow. Its markup is physical/transport.html.

import { readQuery, writeQuery } from "../viewer/address.js";
import { find } from "../viewer/elements.js";

/** Pushes reach their stop in half a second, which is hard to follow at full speed. */
const SPEED = 0.5;
const SCRUB_STEP_S = 0.02;

/** Dispatches "change" whenever `timeS` does. While paused, the time is in the URL as `t`. */
export class Transport extends EventTarget {
  timeS = Math.max(0, Number(readQuery("t")[0]) || 0);
  durationS = 0;
  /** The pending animation frame, or 0 while paused. */
  #request = 0;

  /** @param {HTMLElement} element */
  constructor(element) {
    super();
    this.button = find(element, "button", HTMLButtonElement);
    this.slider = find(element, "input", HTMLInputElement);
    this.readout = find(element, "output", HTMLOutputElement);
    this.slider.step = String(SCRUB_STEP_S);
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    this.button.onclick = () => this.toggle();
  }

  /**
   * @param {number} durationS Of the trial now shown.
   * @param {number} timeS
   */
  load(durationS, timeS) {
    this.durationS = durationS;
    this.slider.max = String(durationS);
    this.button.disabled = this.slider.disabled = durationS === 0;
    this.seek(timeS);
  }

  /**
   * Pauses at the sample nearest to a time.
   * @param {number} timeS
   */
  seek(timeS) {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    this.button.textContent = "Play";
    this.#show(Math.round(timeS / SCRUB_STEP_S) * SCRUB_STEP_S);
    writeQuery("t", this.timeS ? [this.timeS.toFixed(2)] : []);
  }

  toggle() {
    if (this.#request) this.seek(this.timeS);
    else this.play();
  }

  play() {
    if (this.#request || !this.durationS) return;
    const fromS = this.timeS < this.durationS - SCRUB_STEP_S / 2 ? this.timeS : 0;
    const startedMs = performance.now();
    const advance = () => {
      const timeS = fromS + (SPEED * (performance.now() - startedMs)) / 1000;
      if (timeS >= this.durationS) return this.seek(timeS);
      this.#request = requestAnimationFrame(advance);
      this.#show(timeS);
    };
    this.button.textContent = "Pause";
    advance();
  }

  /** @param {number} timeS */
  #show(timeS) {
    this.timeS = Math.min(Math.max(timeS, 0), this.durationS);
    this.slider.valueAsNumber = this.timeS;
    this.readout.value = `${this.timeS.toFixed(2)} s`;
    this.dispatchEvent(new Event("change"));
  }
}
