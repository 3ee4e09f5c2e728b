// The 3D side of the physical page: the model, its ghosts, the floor and the probes, at one moment of one trial.

import { Vector3 } from "three";
import { showFrame, sweptBounds } from "./replay.js";

/** @import { Marker } from "../viewer/markers.js" */
/** @import { Model } from "../viewer/model.js" */
/** @import { Viewer } from "../viewer/viewer.js" */
/** @import { Clip, Version } from "./replay.js" */

const GHOST_COLOURS = { candidate: "ink", reference: "accent", broken: "warn" };

export class Theatre {
  /** @type {Clip | null} */
  #clip = null;
  #frame = 0;
  /** @type {Map<Version, Promise<Model | null>>} */
  #ghosts = new Map();

  /**
   * @param {Viewer} viewer
   * @param {Version} lead What the viewer's own model is.
   */
  constructor(viewer, lead) {
    this.viewer = viewer;
    this.lead = lead;
    this.cast = new Map([[lead, viewer.model]]);
    viewer.draggable = false;
  }

  /**
   * A ghost is fetched when it is first wanted.
   * @param {Version} version
   * @param {string} url
   * @param {boolean} visible
   */
  async showGhost(version, url, visible) {
    if (visible && !this.#ghosts.has(version)) {
      this.#ghosts.set(version, this.viewer.addGhost(url, GHOST_COLOURS[version]));
    }
    const ghost = await this.#ghosts.get(version);
    if (!ghost) return;
    ghost.visible = visible;
    this.cast.set(version, ghost);
    this.seek(this.#frame);
  }

  /** @param {Clip} clip */
  stage(clip) {
    this.#clip = clip;
    this.viewer.showOverlays(clip.probes_m.length ? ["colliders"] : []);
    this.viewer.drawMarkers("trial", [...this.#floor(clip), ...probes(clip)]);
  }

  /** Turns the camera to where the reference goes. A broken part may fall for ever, and is not followed. */
  aim() {
    const reference = this.cast.get("reference");
    const { min, max } = sweptBounds(
      reference ?? this.viewer.model,
      reference && this.#clip?.tracks.reference,
    );
    const probes = this.#clip?.probes_m ?? [];
    this.viewer.frame([], probes.length ? probes : [min.toArray(), max.toArray()]);
  }

  /** @param {number} frame */
  seek(frame) {
    this.#frame = frame;
    for (const [version, model] of this.cast) showFrame(model, this.#clip?.tracks[version], frame);
  }

  /**
   * @param {Clip} clip
   * @returns {Marker[]}
   */
  #floor({ floor_m }) {
    if (floor_m === null) return [];
    const { bounds } = this.viewer.model;
    const centre = bounds.getCenter(new Vector3()).setY(floor_m).toArray();
    const size = bounds.getSize(new Vector3()).multiplyScalar(1.3).setY(0).toArray();
    return [{ kind: "box", centre, size, colour: "muted", dashed: true }];
  }
}

/**
 * @param {Clip} clip
 * @returns {Marker[]} A ring where the candidate's surface is as it should be, and a dot where it is not.
 */
function probes({ probes_m, missed_probes }) {
  return probes_m.map((at, index) => {
    const missed = missed_probes.includes(index);
    return { kind: "point", at, hollow: !missed, colour: missed ? "bad" : "good" };
  });
}
