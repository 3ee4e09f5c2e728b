// A physical report's replay: where each body of each package is, through each trial. Any page can play one.

import { Box3, Matrix4, Quaternion, Vector3 } from "three";

/** @import { Model } from "../viewer/model.js" */

/**
 * These mirror `Replay`, `Clip` and `Track` of grading/records/physical.py.
 * @typedef {"candidate" | "reference" | "broken"} Version
 * @typedef {{bodies: string[], pivot_m: number[], poses: number[]}} Track
 * @typedef {{duration_s: number, tracks: Partial<Record<Version, Track[]>>, floor_m: number | null,
 *   probes_m: number[][], missed_probes: number[]}} Clip
 * @typedef {{interval_s: number, clips: Record<string, Clip>}} Replay
 */

const POSE_LENGTH = 7;
const UNSCALED = new Vector3(1, 1, 1);

/**
 * @param {string} url Of the report's `replay` file.
 * @returns {Promise<Replay>}
 */
export async function loadReplay(url) {
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`The server answered ${response.status}.`);
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * Puts a model's bodies where they were in a trial. One that could not be simulated stays as authored.
 * @param {Model} model
 * @param {Track[] | undefined} tracks
 * @param {number} frame The time over the replay's interval. It may lie between two frames.
 */
export function showFrame(model, tracks, frame) {
  const motions = new Map(
    tracks?.flatMap((track) => {
      const motion = motionAt(track, frame);
      return track.bodies.map((body) => /** @type {const} */ ([body, motion]));
    }),
  );
  model.move((body) => motions.get(body));
}

/**
 * A box around a model as authored and everywhere that its bodies go, for the camera to keep in view.
 * @param {Model} model
 * @param {Track[] | undefined} tracks
 */
export function sweptBounds(model, tracks) {
  const swept = new Box3().copy(model.focus);
  for (const track of tracks ?? []) {
    for (const bounds of track.bodies.map((body) => model.boundsOfBody(body))) {
      for (let frame = 0; bounds && frame < track.poses.length / POSE_LENGTH; frame++) {
        swept.union(bounds.clone().applyMatrix4(motionAt(track, frame)));
      }
    }
  }
  return swept;
}

/**
 * @param {Track} track
 * @param {number} frame
 */
function motionAt({ pivot_m, poses }, frame) {
  const last = poses.length / POSE_LENGTH - 1;
  const [before, after] = [Math.floor(frame), Math.ceil(frame)].map((index) => {
    const start = Math.min(index, last) * POSE_LENGTH;
    return {
      shift: new Vector3().fromArray(poses, start),
      turn: new Quaternion().fromArray(poses, start + 3).normalize(),
    };
  });
  const turn = before.turn.slerp(after.turn, frame % 1);
  const pivot = new Vector3().fromArray(pivot_m);
  const shift = before.shift.lerp(after.shift, frame % 1).add(pivot);
  return new Matrix4().compose(shift.sub(pivot.applyQuaternion(turn)), turn, UNSCALED);
}
