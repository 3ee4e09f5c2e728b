// Choosing a row of the objective report frames its part, with required and measured drawn together.

import { viewerOf } from "../viewer/viewer.js";

/** @import { Marker } from "../viewer/markers.js" */
/** @import { Triple } from "../viewer/physics.js" */

/** @typedef {{role: "required" | "measured", kind: "point" | "line" | "box", points: Triple[]}} Mark */

const SHOWN_WITH_REFERENCE = ["geometry", "composition", "units"];

/**
 * @param {Mark} mark
 * @param {boolean} met
 * @returns {Marker}
 */
function markerOf({ role, kind, points }, met) {
  const required = role === "required";
  const style = { colour: required ? "good" : met ? "accent" : "bad", dashed: required };
  const [first, last] = points;
  if (kind === "point") return { kind, at: first, hollow: required, ...style };
  if (kind === "line") return { kind, points, ...style };
  const centre = /** @type {Triple} */ (first.map((low, axis) => (low + last[axis]) / 2));
  const size = /** @type {Triple} */ (first.map((low, axis) => last[axis] - low));
  return { kind, centre, size, ...style };
}

const picture = document.querySelector(".objective-picture");
const viewerElement = document.getElementById("viewer");
const loading = viewerElement && viewerOf(viewerElement);

/** @type {ReturnType<NonNullable<Awaited<typeof loading>>["addGhost"]> | undefined} */
let reference;

/** @param {HTMLElement} chosen A row, or one line of its table. */
async function show(chosen) {
  const row = chosen.closest(".objective-row");
  if (!(row instanceof HTMLElement)) return;
  for (const marked of document.querySelectorAll(".objective [aria-current]")) {
    marked.removeAttribute("aria-current");
  }
  for (const element of [row, chosen]) element.setAttribute("aria-current", "true");

  const viewer = await loading;
  if (!viewer || !(picture instanceof HTMLElement)) return;
  const { family = "", required = "", measured = "" } = row.dataset;
  const met = !chosen.matches(".failed, .still_broken, .regression");
  const withReference = !met && SHOWN_WITH_REFERENCE.includes(family);
  if (withReference) reference ??= viewer.addGhost(picture.dataset.reference ?? "", "good");
  const ghost = await reference;
  if (!chosen.hasAttribute("aria-current")) return;
  if (ghost) {
    ghost.visible = withReference;
    ghost.showOnly(required === "/" ? null : [required]);
  }

  /** @type {Mark[]} */
  const marks = JSON.parse(chosen.dataset.marks ?? "[]");
  const paths = [measured, withReference ? required : ""].filter((path) => path && path !== "/");
  viewer.showOverlays(family === "colliders" ? ["colliders", "xray"] : []);
  viewer.drawMarkers(
    "objective",
    marks.map((mark) => markerOf(mark, met)),
  );
  viewer.frame(
    paths,
    marks.flatMap((mark) => mark.points),
  );
  // A highlight would hide the colour in question, and a selected joint's own drawing the marks.
  viewer.select(["materials", "joints"].includes(family) ? null : (paths[0] ?? null));
  picture.classList.toggle("met", met);
  picture.dataset.showing = chosen.id;
}

/** The row that the address names, or else the first that fails. */
function showAddressed() {
  const named = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const chosen = named ?? document.querySelector(".still_broken, .regression");
  if (!(chosen instanceof HTMLElement)) return;
  for (const details of document.querySelectorAll("details")) details.open ||= details.contains(chosen);
  named?.scrollIntoView({ block: "nearest" });
  show(chosen);
}

document.querySelector(".objective-rows")?.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const chosen = event.target.closest("summary, tbody tr")?.closest("[data-marks]");
  if (!(chosen instanceof HTMLElement)) return;
  // The first click on an open row chooses it. Only a second one folds it away.
  if (chosen.matches("tr, [open]:not([aria-current])")) event.preventDefault();
  history.replaceState(history.state, "", `#${chosen.id}`);
  show(chosen);
});
window.addEventListener("hashchange", showAddressed);
showAddressed();
