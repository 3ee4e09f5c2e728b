// The one stage that moves from card to card, turning its model and working its joints.

import { Pose } from "./controls.js";
import { make, prefersStillness } from "./elements.js";
import { fetchGltf } from "./fetching.js";
import { Model } from "./model.js";
import { Player } from "./playing.js";
import { graphics } from "./renderer.js";
import { Stage } from "./stage.js";

const SWAY = { rad: 0.35, periodMs: 9000 };

const stage = new Stage(make("canvas", { className: "preview-canvas", ariaHidden: "true" }));

/**
 * Shows the card's model until `signal` aborts. If it cannot be shown, the card keeps its picture.
 * @param {HTMLElement} card
 * @param {AbortSignal} signal
 */
export async function showTurntable(card, signal) {
  if (signal.aborted || !graphics()) return;
  card.dataset.previewState = "loading";
  signal.addEventListener("abort", () => delete card.dataset.previewState);
  const model = await fetchGltf(card.dataset.preview ?? "", { signal })
    .then((gltf) => new Model(gltf))
    .catch(() => null);
  if (signal.aborted) return model?.dispose();
  if (!model) {
    card.dataset.previewState = "failed";
    return;
  }

  card.append(stage.canvas);
  stage.present(model);
  const { focus, front } = model;
  stage.view = stage.viewOf(focus, front);
  const { controls } = new Pose(model);
  const player = new Player(controls);
  const startMs = performance.now();
  const onDrawn = () => {
    card.dataset.previewState = "live";
    if (prefersStillness()) return;
    const swayRad = -SWAY.rad * Math.sin((2 * Math.PI * (performance.now() - startMs)) / SWAY.periodMs);
    const { position, target } = stage.viewOf(focus, front);
    stage.view = {
      target,
      position: position.sub(target).applyAxisAngle(stage.camera.up, swayRad).add(target),
    };
  };
  stage.addEventListener("drawn", onDrawn, { signal });
  if (prefersStillness()) {
    for (const { follows, start, end, write } of controls) if (!follows) write((start + end) / 2);
  } else player.play(true);

  signal.addEventListener("abort", () => {
    player.play(false);
    stage.present(null);
    stage.canvas.remove();
    model.dispose();
  });
}
