/** While tasks are being added, as when the demo starts, their cards join the gallery without a reload. */

const PAUSE_MS = 3000;

async function addNewCards() {
  const html = await fetch(location.href).then(
    (response) => response.text(),
    () => "",
  );
  const latest = new DOMParser().parseFromString(html, "text/html");
  for (const card of latest.querySelectorAll(".catalogue > li")) {
    if (!document.getElementById(card.id)) document.querySelector(".catalogue")?.append(card);
  }
  if (latest.getElementById("growing")) setTimeout(addNewCards, PAUSE_MS);
  else document.getElementById("growing")?.remove();
}

setTimeout(addNewCards, PAUSE_MS);
