// The server draws the plots. This moves their cursors and readings, and lets a drag on one scrub.

import { find, findAll } from "../viewer/elements.js";

/** @import { Transport } from "./transport.js" */

/**
 * @param {HTMLElement} root
 * @param {Transport} transport
 */
export function connectPlots(root, transport) {
  for (const area of findAll(root, ".plot rect", SVGRectElement)) {
    const scrub = (/** @type {PointerEvent} */ event) => {
      const { left, width } = area.getBoundingClientRect();
      transport.seek(((event.clientX - left) / width) * transport.durationS);
    };
    area.onpointerdown = (event) => {
      area.setPointerCapture(event.pointerId);
      scrub(event);
    };
    area.onpointermove = (event) => area.hasPointerCapture(event.pointerId) && scrub(event);
  }
  transport.addEventListener("change", () => {
    for (const plot of findAll(root, ".trial:not([hidden]) .plot.timed", HTMLElement)) {
      showMoment(plot, transport.timeS / transport.durationS);
    }
  });
}

/**
 * @param {HTMLElement} plot
 * @param {number} share Of the trial's duration.
 */
function showMoment(plot, share) {
  const width = find(plot, "rect", SVGRectElement).width.baseVal.value;
  find(plot, ".cursor", SVGPathElement).setAttribute("transform", `translate(${share * width})`);
  for (const reading of findAll(plot, "[data-values]", HTMLElement)) {
    const values = (reading.dataset.values ?? "").split(" ").map(Number);
    const value = values[Math.round(share * (values.length - 1))];
    reading.textContent = Number.isNaN(value)
      ? "none"
      : value
          .toFixed(1)
          .replace(/^-(0\.0$)/, "$1")
          .replace("-", "−");
  }
}
