// Brings templates/viewer/joints.html and overlays.html to life, for one viewer or for several.

import { find, findAll, make } from "./elements.js";
import { Player } from "./playing.js";
import { FORMATS } from "./quantities.js";

/** @import { Control } from "./controls.js" */
/** @import { Viewer } from "./viewer.js" */

const SLIDER_STEPS = 200;

/**
 * @param {HTMLElement} section
 * @param {EventTarget & {controls: Control[]}} pose
 * @param {Viewer[]} viewers Dragging a part in one of them stops the play, and the space bar toggles it.
 * @param {(control: Control) => void} onChoose Called when a control's name is clicked.
 */
export function bindJoints(section, pose, viewers, onChoose) {
  const player = new Player(pose.controls);
  const play = find(section, "[data-action=play]", HTMLButtonElement);
  const toggle = () => player.play(!player.playing);
  play.onclick = toggle;
  play.disabled = !player.canPlay;
  find(section, "[data-action=reset]", HTMLButtonElement).onclick = () => player.reset();
  player.addEventListener("change", () => {
    play.classList.toggle("playing", player.playing);
    play.textContent = player.playing ? "Pause" : "Play";
  });
  for (const viewer of viewers) {
    viewer.addEventListener("drag", () => player.play(false));
    viewer.addEventListener("toggle-play", toggle);
  }

  const list = find(section, ".viewer-sliders", HTMLElement);
  list.addEventListener("input", () => player.play(false));
  list.append(...pose.controls.map((control) => sliderRow(control, pose, onChoose)));
  find(section, ".viewer-empty", HTMLElement).hidden = pose.controls.length > 0;
  find(section, ".viewer-transport", HTMLElement).hidden = pose.controls.length === 0;
  return player;
}

/**
 * @param {Control} control
 * @param {EventTarget} pose
 * @param {(control: Control) => void} onChoose
 */
function sliderRow(control, pose, onChoose) {
  const format = FORMATS[control.dimension];
  const [lower, upper] = [Math.min(control.start, control.end), Math.max(control.start, control.end)];
  // Whole steps, since a browser drops the last of a fractional step that does not divide the range exactly.
  const step = (upper - lower) / SLIDER_STEPS;
  const slider = make("input", {
    type: "range",
    max: `${SLIDER_STEPS}`,
    ariaLabel: control.label,
    disabled: !step,
  });
  slider.oninput = () => control.write(lower + step * slider.valueAsNumber);
  const reading = make("span", { className: "viewer-reading" });
  const refresh = () => {
    slider.valueAsNumber = step && Math.round((control.read() - lower) / step);
    reading.textContent = format(control.read());
    slider.ariaValueText = reading.textContent;
  };
  pose.addEventListener("change", refresh);
  refresh();
  const name = { type: /** @type {const} */ ("button"), className: "viewer-name", title: control.path ?? "" };
  return make(
    "li",
    { className: control.follows ? "follows" : "" },
    make("button", { ...name, onclick: () => onChoose(control) }, control.label),
    reading,
    make("small", {}, format(lower)),
    slider,
    make("small", {}, format(upper)),
    ...(control.note ? [make("p", {}, control.note)] : []),
  );
}

/**
 * @param {HTMLElement} section
 * @param {Viewer[]} viewers
 */
export function bindOverlays(section, viewers) {
  const boxes = findAll(section, "input[data-overlay]", HTMLInputElement);
  const { model } = viewers[0];
  const refresh = () => {
    for (const box of boxes) box.checked = model.overlays.has(box.value);
  };
  model.addEventListener("look", refresh);
  refresh();
  for (const box of boxes) {
    box.onchange = () => {
      const names = boxes.filter(({ checked }) => checked).map(({ value }) => value);
      for (const viewer of viewers) viewer.showOverlays(names);
    };
  }
}
