// The page's one WebGL context. Every stage draws with it and copies the result to its own 2D canvas, so
// no number of viewers can exhaust the browser's contexts, and each shader is compiled once.

import { NeutralToneMapping, PMREMGenerator, WebGLRenderer } from "three";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";

/** @typedef {{renderer: WebGLRenderer, environment: import("three").Texture}} Graphics */

// The room is blurred anyway, and the default of 256 costs seconds without a GPU.
const ENVIRONMENT_PX = 64;

/** Dispatches "restored" when a lost context is back and everything must be drawn again. */
export const context = new EventTarget();

/** @type {Graphics | null | undefined} */
let shared;

/** @returns {Graphics | null} Null where the browser has no WebGL 2. */
export function graphics() {
  if (shared === undefined) shared = createGraphics();
  return shared;
}

function createGraphics() {
  const canvas = document.createElement("canvas");
  const webgl = canvas.getContext("webgl2", { antialias: true });
  if (!webgl) return null;
  const renderer = new WebGLRenderer({ canvas, context: webgl });
  renderer.toneMapping = NeutralToneMapping;
  renderer.setClearColor(0x000000, 0);
  const created = { renderer, environment: studioLight(renderer) };
  canvas.addEventListener("webglcontextrestored", () => {
    renderer.setClearColor(0x000000, 0);
    created.environment = studioLight(renderer);
    context.dispatchEvent(new Event("restored"));
  });
  return created;
}

/** @param {WebGLRenderer} renderer */
function studioLight(renderer) {
  const generator = new PMREMGenerator(renderer);
  const room = new RoomEnvironment();
  const { texture } = generator.fromScene(room, 0.04, 0.1, 100, { size: ENVIRONMENT_PX });
  room.dispose();
  generator.dispose();
  return texture;
}
