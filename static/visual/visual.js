/** Filmstrips that scrub independently, and the wipe between stills. Each slider's place is kept in the URL. */

const FRAME_MS = 450;

/**
 * Shows a slider at the place that the URL gives it, and keeps the two in step.
 * @param {Element} section
 * @param {string} name The URL's parameter.
 * @param {(value: number) => void} show
 * @returns {{slider: HTMLInputElement, move: (value: number) => void}}
 */
function connectSlider(section, name, show) {
  const slider = /** @type {HTMLInputElement} */ (section.querySelector("input"));
  section.querySelector(".transport")?.removeAttribute("hidden");
  const given = Number.parseInt(new URLSearchParams(location.search).get(name) ?? "", 10);
  if (Number.isFinite(given)) slider.valueAsNumber = given;
  show(slider.valueAsNumber);
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  // Only once it is let go: Safari refuses more than a few changes of address a second.
  slider.addEventListener("change", () => {
    const address = new URL(location.href);
    address.searchParams.set(name, slider.value);
    history.replaceState(null, "", address);
  });
  return {
    slider,
    move(value) {
      slider.valueAsNumber = value;
      show(slider.valueAsNumber);
    },
  };
}

/** @param {HTMLInputElement} slider */
function settle(slider) {
  slider.dispatchEvent(new Event("change"));
}

/** @param {HTMLElement} film */
function connectFilm(film) {
  const screen = /** @type {HTMLImageElement} */ (film.querySelector(".screen"));
  const play = /** @type {HTMLButtonElement} */ (film.querySelector(".transport button"));
  const links = [...film.querySelectorAll("a")];
  const captions = [...film.querySelectorAll(".caption")];
  const { slider, move } = connectSlider(film, film.dataset.film ?? "", (number) => {
    for (const [index, link] of links.entries()) {
      const current = index + 1 === number;
      link.setAttribute("aria-current", String(current));
      captions[index]?.toggleAttribute("hidden", !current);
      if (current) Object.assign(screen, { src: link.href, alt: link.querySelector("img")?.alt });
    }
  });

  let timer = 0;
  /** @param {boolean} playing */
  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? window.setInterval(() => move((slider.valueAsNumber % links.length) + 1), FRAME_MS) : 0;
    play.setAttribute("aria-pressed", String(playing));
    settle(slider);
  }
  play.addEventListener("click", () => setPlaying(!timer));
  slider.addEventListener("input", () => timer && setPlaying(false));
  for (const [index, link] of links.entries()) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      move(index + 1);
      setPlaying(false);
    });
  }
}

/** @param {HTMLElement} section */
function connectWipe(section) {
  const { slider, move } = connectSlider(section, "wipe", (percent) => {
    section.style.setProperty("--wipe", `${percent}%`);
  });
  for (const wipe of section.querySelectorAll("div.wipe")) {
    if (!(wipe instanceof HTMLElement)) continue;
    /** @param {PointerEvent} event */
    const follow = (event) => {
      const box = wipe.getBoundingClientRect();
      if (event.buttons) move((100 * (event.clientX - box.left)) / box.width);
    };
    wipe.addEventListener("pointerdown", follow);
    wipe.addEventListener("pointermove", follow);
    wipe.addEventListener("pointerup", () => settle(slider));
  }
}

for (const section of document.querySelectorAll("section")) {
  if ("film" in section.dataset) connectFilm(section);
  if ("wipe" in section.dataset) connectWipe(section);
}
