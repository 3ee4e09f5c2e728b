// Paints markers over a stage's picture in 2D, where lines can be wide and dashed and text is sharp.

import { Box2, MathUtils, Vector2 } from "three";
import { resolveColour } from "./colours.js";
import { figuresOf } from "./markers.js";

/** @import { Vector3 } from "three" */
/** @import { Figure, Marker } from "./markers.js" */
/** @import { Model } from "./model.js" */
/** @import { Stage } from "./stage.js" */

/** In shares of the picture's height. */
const REACH = 0.16;
const LABEL = { heightPx: 20, paddingPx: 6, offsetPx: 10, tries: 3, most: 40 };

/**
 * @param {Stage} stage
 * @param {Model} model
 * @param {Marker[]} markers
 */
export function paintMarkers(stage, model, markers) {
  const { picture, camera } = stage;
  const reachM = 2 * REACH * stage.orbit.getDistance() * Math.tan(MathUtils.degToRad(camera.fov / 2));
  const captions = [];
  picture.lineCap = "round";
  picture.lineJoin = "round";
  for (const marker of markers) {
    const motion = model.motionOf(marker.body);
    let last = null;
    for (const { points, stroke } of figuresOf(marker, reachM)) {
      const seen = points.map((point) => stage.project(point.clone().applyMatrix4(motion)));
      if (!seen.length || !seen.every((point) => point.z > camera.near)) continue;
      paintFigure(picture, { points: seen, stroke }, marker);
      last = seen[seen.length - 1];
    }
    if (marker.label && last) captions.push({ text: marker.label, colour: marker.colour, at: last });
  }
  /** @type {Box2[]} */
  const taken = [];
  picture.font = `600 12px ${getComputedStyle(stage.canvas).fontFamily}`;
  for (const caption of captions.slice(0, LABEL.most)) paintLabel(picture, caption, taken);
}

/**
 * @param {CanvasRenderingContext2D} picture
 * @param {Figure} figure In pixels.
 * @param {Marker} marker
 */
function paintFigure(picture, { points, stroke }, { colour, dashed }) {
  const path = new Path2D();
  const tip = points[points.length - 1];
  const round = stroke === "dot" || stroke === "ring";
  if (round) path.arc(tip.x, tip.y, stroke === "dot" ? 3.5 : 8, 0, 2 * Math.PI);
  else for (const point of points) path.lineTo(point.x, point.y);
  if (stroke === "fan") path.closePath();

  picture.fillStyle = resolveColour(colour);
  if (stroke === "fan") {
    picture.globalAlpha = 0.16;
    picture.fill(path);
  }
  // A pale edge keeps the line legible over a part of its own colour.
  picture.setLineDash(dashed && !round ? [6, 6] : []);
  Object.assign(picture, { globalAlpha: 0.6, lineWidth: 4.5, strokeStyle: resolveColour("surface") });
  picture.stroke(path);
  Object.assign(picture, { globalAlpha: 1, lineWidth: 2, strokeStyle: picture.fillStyle });
  picture.stroke(path);
  picture.setLineDash([]);
  if (stroke === "dot") picture.fill(path);
  if (stroke === "arrow" && points.length > 1) picture.fill(arrowhead(points[points.length - 2], tip));
}

/**
 * @param {Vector3} tail
 * @param {Vector3} tip
 */
function arrowhead(tail, tip) {
  const heading = Math.atan2(tip.y - tail.y, tip.x - tail.x);
  const head = new Path2D();
  const placement = new DOMMatrix().translate(tip.x, tip.y).rotate(MathUtils.radToDeg(heading));
  head.addPath(new Path2D("M4 0 L-8 -5 L-8 5 Z"), placement);
  return head;
}

/**
 * Puts a label beside its point, or a little lower if another is there, or nowhere.
 * @param {CanvasRenderingContext2D} picture
 * @param {{text: string, colour: string, at: Vector3}} caption
 * @param {Box2[]} taken
 */
function paintLabel(picture, { text, colour, at }, taken) {
  const { clientWidth, clientHeight } = picture.canvas;
  if (at.x < 0 || at.x > clientWidth || at.y < 0 || at.y > clientHeight) return;
  const size = new Vector2(picture.measureText(text).width + 2 * LABEL.paddingPx, LABEL.heightPx);
  const corner = new Vector2(
    Math.min(at.x + LABEL.offsetPx, clientWidth - size.x),
    Math.max(at.y - size.y / 2, 0),
  );
  const box = new Box2(corner, corner.clone().add(size));
  for (let tries = 1; taken.some((other) => other.intersectsBox(box)); tries++) {
    if (tries === LABEL.tries) return;
    box.translate(new Vector2(0, size.y + 2));
  }
  taken.push(box);
  picture.beginPath();
  picture.roundRect(corner.x, corner.y, size.x, size.y, 5);
  Object.assign(picture, { globalAlpha: 0.92, fillStyle: resolveColour("surface") });
  picture.fill();
  Object.assign(picture, { globalAlpha: 1, fillStyle: resolveColour(colour), textBaseline: "middle" });
  picture.fillText(text, corner.x + LABEL.paddingPx, corner.y + size.y / 2 + 0.5);
}
