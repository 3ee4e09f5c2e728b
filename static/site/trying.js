/** On the API's page: a field that the path names, such as `{episode_id}`, goes into the path. */

for (const form of document.forms) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    let path = form.getAttribute("action") ?? "";
    const query = new URLSearchParams();
    for (const [name, entry] of new FormData(form)) {
      const value = String(entry).trim();
      if (path.includes(`{${name}}`)) path = path.replace(`{${name}}`, encodeURIComponent(value));
      else if (value) query.set(name, value);
    }
    location.assign(query.size ? `${path}?${query}` : path);
  });
}
