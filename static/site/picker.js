/** Picking episodes from a list for Compare, by mouse or by keys. */

const MOST = 4;

/** @param {HTMLFormElement} form */
function start(form) {
  const boxes = [...form.querySelectorAll("input")];
  const button = form.querySelector("button[data-key]");
  const status = form.querySelector("[role=status]");
  if (!(button instanceof HTMLButtonElement) || !status) return;
  const hint = status.textContent;
  // Picks that came in the URL but are on another page of the list still count.
  const elsewhere = new URLSearchParams(location.search)
    .getAll("episode")
    .filter((id) => !boxes.some((box) => box.value === id));
  form.addEventListener("formdata", ({ formData }) => {
    for (const id of elsewhere) formData.append("episode", id);
  });

  const update = () => {
    const picked = boxes.filter((box) => box.checked);
    const count = picked.length + elsewhere.length;
    for (const box of boxes) {
      const otherTask = picked.some((other) => other.dataset.case !== box.dataset.case);
      box.disabled = !box.checked && (otherTask || count >= MOST);
    }
    button.disabled = count < 2;
    status.textContent = count ? `${count} of ${MOST} picked.` : hint;
    for (const link of document.querySelectorAll(".pages a, thead a")) {
      if (link instanceof HTMLAnchorElement)
        carryPicks(link, [...elsewhere, ...picked.map((box) => box.value)]);
    }
  };
  form.addEventListener("change", update);
  update();

  const rows = [...form.querySelectorAll("tbody tr")];
  document.addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("input[type=search], select");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const current = rows.findIndex((row) => row.contains(document.activeElement));
    if (event.key === "x") rows[current]?.querySelector("input")?.click();
    if (event.key === "j") rows[current + 1]?.querySelector("a")?.focus();
    if (event.key === "k") rows[current - 1]?.querySelector("a")?.focus();
  });
}

/**
 * @param {HTMLAnchorElement} link
 * @param {string[]} episodes
 */
function carryPicks(link, episodes) {
  const query = new URLSearchParams(link.search);
  query.delete("episode");
  for (const id of episodes) query.append("episode", id);
  link.search = query.toString();
}

const form = document.querySelector("form[data-picker]");
if (form instanceof HTMLFormElement) start(form);
