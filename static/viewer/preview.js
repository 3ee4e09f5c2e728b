// A live preview inside any `[data-preview="<GLB's URL>"]`: on hover, on keyboard focus, or on a first tap.
// three.js is fetched only when the first one is wanted.

const HOVER_DELAY_MS = 120;

/** @type {{card: HTMLElement, stop: AbortController} | null} */
let current = null;
let lastPointerType = "";

/** @param {EventTarget | null} target */
function cardAt(target) {
  const card = target instanceof Element ? target.closest("[data-preview]") : null;
  return card instanceof HTMLElement ? card : null;
}

/** @param {HTMLElement | null} card */
function preview(card) {
  if (card === (current?.card ?? null)) return;
  current?.stop.abort();
  current = card && { card, stop: new AbortController() };
  if (!card || !current) return;
  const { signal } = current.stop;
  setTimeout(async () => {
    if (!signal.aborted) (await import("./turntable.js")).showTurntable(card, signal);
  }, HOVER_DELAY_MS);
}

document.addEventListener("pointerover", (event) => {
  if (event.pointerType !== "touch") preview(cardAt(event.target));
});
document.documentElement.addEventListener("mouseleave", () => preview(null));
document.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLElement && target.matches(":focus-visible")) {
    preview(cardAt(target) ?? cardAt(target.matches("a") ? target.querySelector("[data-preview]") : null));
  }
});
document.addEventListener("pointerdown", (event) => {
  lastPointerType = event.pointerType;
});
document.addEventListener("click", (event) => {
  if (lastPointerType !== "touch") return;
  const card = cardAt(event.target);
  // The first tap previews and the second follows the card's link.
  if (card && card !== current?.card) event.preventDefault();
  preview(card);
});
