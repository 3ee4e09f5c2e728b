// The page's one WebGL context. Every stage draws with it and copies the result to its own 2D canvas, so
// no number of viewers can exhaust the browser's contexts, and each shader is compiled once.

import { NeutralToneMapping, WebGLRenderer } from "three";
import { studioLight } from "./studio.js";

/** @typedef {{renderer: WebGLRenderer, environment: import("three").Texture}} Graphics */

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
  const renderer = new WebGLRenderer({ canvas, context: webgl, alpha: true });
  renderer.toneMapping = NeutralToneMapping;
  canvas.addEventListener("webglcontextrestored", () => context.dispatchEvent(new Event("restored")));
  return { renderer, environment: studioLight() };
}
