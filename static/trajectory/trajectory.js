/** Moving through a run whose steps lie on many pages. */

const steps = [...document.querySelectorAll("article.step")];

/** A fragment never reaches the server, so a step that is not on this page is asked for by name. */
function followFragment() {
  const label = /^#step-([\d.]+)$/.exec(location.hash)?.[1];
  if (!label || document.getElementById(`step-${label}`)) return;
  const address = `?step=${label}`;
  if (location.search !== address) location.replace(address + location.hash);
}

/** The step that the address names if it is in view, else just before the first that is. */
function position() {
  const first = steps.findIndex((step) => step.getBoundingClientRect().bottom > 0);
  const named = steps.findIndex((step) => `#${step.id}` === location.hash);
  const box = steps[named]?.getBoundingClientRect();
  return box && box.bottom > 0 && box.top < innerHeight ? named : first - 0.5;
}

/** @param {Element} step */
function goTo(step) {
  location.replace(`#${step.id}`);
}

document.getElementById("next-error")?.addEventListener("click", (event) => {
  const next = steps.slice(Math.floor(position()) + 1).find((step) => step.classList.contains("failed"));
  if (!next) return;
  event.preventDefault();
  goTo(next);
});

document.addEventListener("keydown", (event) => {
  const typing = event.target instanceof HTMLInputElement;
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !["j", "k"].includes(event.key)) return;
  const forward = event.key === "j";
  const next = steps[forward ? Math.floor(position()) + 1 : Math.ceil(position()) - 1];
  const page = document.querySelector(`.pages [rel=${forward ? "next" : "prev"}]`);
  if (next) goTo(next);
  else if (page instanceof HTMLElement) page.click();
});

// A long text scrolls in its own box, which would hide a match far down in it.
for (const mark of document.querySelectorAll("pre > mark:first-of-type")) {
  const box = mark.parentElement;
  const depth = mark.getBoundingClientRect().top - (box?.getBoundingClientRect().top ?? 0);
  if (box && depth > box.clientHeight * 0.8) box.scrollTop = depth - box.clientHeight / 3;
}

addEventListener("hashchange", followFragment);
followFragment();
