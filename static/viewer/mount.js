// Starts each viewer on the page when it first comes near the screen.

import { findAll } from "./elements.js";
import { viewerOf } from "./viewer.js";

const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target instanceof HTMLElement) viewerOf(target);
    }
  },
  { rootMargin: "100%" },
);
for (const element of findAll(document, "[data-viewer]", HTMLElement)) nearing.observe(element);
