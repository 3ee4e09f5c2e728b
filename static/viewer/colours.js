// The page's colour tokens, in a form that a canvas and three.js both read.

const TOKENS = ["accent", "bad", "good", "ink", "muted", "surface", "warn"];

/** @type {Map<string, string>} */
const resolved = new Map();

/** Dispatches "change" when the page turns light or dark. */
export const theme = new EventTarget();

function forget() {
  resolved.clear();
  theme.dispatchEvent(new Event("change"));
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", forget);
new MutationObserver(forget).observe(document.documentElement, { attributeFilter: ["data-theme"] });

/**
 * @param {string} colour A token's name, such as "accent", or any CSS colour.
 * @returns {string} As `rgb(r, g, b)`.
 */
export function resolveColour(colour) {
  const rgb = resolved.get(colour) ?? paintOnePixel(TOKENS.includes(colour) ? `var(--${colour})` : colour);
  resolved.set(colour, rgb);
  return rgb;
}

/** @param {string} cssColour */
function paintOnePixel(cssColour) {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  canvas.style.color = cssColour;
  context.fillStyle = getComputedStyle(canvas).color;
  context.fillRect(0, 0, 1, 1);
  canvas.remove();
  return `rgb(${context.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ")})`;
}
