/** Small behaviours that every page shares. Each page works without them. */

document.addEventListener("click", async (event) => {
  const button = event.target instanceof Element ? event.target.closest("[data-copy]") : null;
  if (!(button instanceof HTMLElement)) return;
  const text = button.dataset.copy ?? "";
  // Browsers give no clipboard to a site on plain http, localhost aside.
  if (!navigator.clipboard) return void prompt("Copy this:", text);
  await navigator.clipboard.writeText(text);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1200);
});

// An element with `data-key` is reached by that key: a field takes the focus, anything else is clicked.
document.addEventListener("keydown", (event) => {
  const typing =
    event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select, textarea");
  if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  if (target instanceof HTMLInputElement) target.focus();
  else target.click();
});

for (const form of document.querySelectorAll("form[data-live]")) {
  if (!(form instanceof HTMLFormElement)) continue;
  form.addEventListener("change", (event) => {
    const isSearch = event.target instanceof HTMLInputElement && event.target.type === "search";
    if (!isSearch) form.requestSubmit();
  });
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });
}

if (document.querySelector("[data-reload]")) setTimeout(() => location.reload(), 4000);
