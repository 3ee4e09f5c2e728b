// One set of joint controls for every pane. A control sets how far a part travels from where it was
// authored, over the widest range that any pane allows, and each pane follows as far as its own limits let it.

import { Vector3 } from "three";
import { within } from "../viewer/controls.js";

/** @import { Control } from "../viewer/controls.js" */
/** @import { Pane } from "./panes.js" */

/**
 * A pane's control, which travels `gain` times as far as the reference's.
 * @typedef {{pane: Pane, control: Control, gain: number}} Link
 */

/** Axes further than about 40° apart do not say which way is the same way. */
const ALIGNED = 0.75;

/** Dispatches "change" after any control is written. */
export class SharedPose extends EventTarget {
  /** @type {Control[]} */
  controls = [];
  #changeIsDue = false;

  /**
   * @param {Pane} reference
   * @param {Pane[]} panes The reference among them.
   */
  constructor(reference, panes) {
    super();
    for (const lead of reference.viewer.pose.controls.filter((control) => !control.follows)) {
      const links = panes.flatMap((pane) => linkOf(reference, lead, pane) ?? []);
      this.controls.push(this.#share(lead, links));
    }
  }

  /**
   * @param {Control} lead
   * @param {Link[]} links
   * @returns {Control}
   */
  #share(lead, links) {
    /** @type {(link: Link, own: number) => number} */
    const asLead = ({ control, gain }, own) => lead.rest + (own - control.rest) / gain;
    const ends = links.flatMap((link) => [asLead(link, link.control.start), asLead(link, link.control.end)]);
    const [lower, upper] = [Math.min(...ends), Math.max(...ends)];
    const range = lead.start <= lead.end ? { start: lower, end: upper } : { start: upper, end: lower };
    let position = lead.rest;
    let written = links.map(({ control }) => control.read());

    const write = (/** @type {number | null} */ wanted) => {
      position = wanted === null ? lead.rest : within(range, wanted);
      for (const { control, gain } of links) {
        control.write(wanted === null ? null : control.rest + gain * (position - lead.rest));
      }
      written = links.map(({ control }) => control.read());
      this.#changed();
    };
    for (const [index, link] of links.entries()) {
      link.pane.viewer.addEventListener("drag", () => {
        if (link.control.read() !== written[index]) write(asLead(link, link.control.read()));
      });
    }
    const isWider = upper - lower > Math.abs(lead.end - lead.start) * 1.01;
    const note = isWider ? "It goes further in another pane than in the reference." : lead.note;
    return { ...lead, ...range, note, read: () => position, write };
  }

  #changed() {
    if (this.#changeIsDue) return;
    this.#changeIsDue = true;
    queueMicrotask(() => {
      this.#changeIsDue = false;
      this.dispatchEvent(new Event("change"));
    });
  }
}

/**
 * @param {Pane} reference
 * @param {Control} lead
 * @param {Pane} pane
 * @returns {Link | null} Null if the pane lacks the joint.
 */
function linkOf(reference, lead, pane) {
  const path = lead.path === null ? null : pane.counterparts.get(lead.path);
  const [siblings, candidates] = [controlsOf(reference, lead.path), controlsOf(pane, path)];
  const cosine = (/** @type {Control} */ control) =>
    control.dimension === lead.dimension
      ? new Vector3(...control.direction).dot(new Vector3(...lead.direction))
      : 0;
  const aligned = candidates.find((control) => Math.abs(cosine(control)) > ALIGNED);
  if (aligned) return { pane, control: aligned, gain: Math.sign(cosine(aligned)) };
  const control = candidates[siblings.indexOf(lead)];
  if (!control) return null;
  // Both then move toward their far ends, and a hinge that became a slide keeps pace by share of its range.
  const ratio = (control.end - control.start) / (lead.end - lead.start);
  const gain = control.dimension === lead.dimension ? Math.sign(ratio) : ratio;
  return { pane, control, gain: Number.isFinite(gain) && gain !== 0 ? gain : 1 };
}

/**
 * @param {Pane} pane
 * @param {string | null | undefined} path
 */
const controlsOf = (pane, path) => pane.viewer.pose.controls.filter((control) => control.path === path);
