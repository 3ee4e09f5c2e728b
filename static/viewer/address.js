// View state in the page's query string.

// Safari refuses more than 100 history changes in 10 seconds.
const WRITE_INTERVAL_MS = 200;

/** @type {Map<string, string[]>} */
const unwritten = new Map();

/** @param {string} key */
export function readQuery(key) {
  return unwritten.get(key) ?? new URLSearchParams(location.search).getAll(key);
}

/**
 * Replaces every value of `key` without adding to the history.
 * @param {string} key
 * @param {string[]} values
 */
export function writeQuery(key, values) {
  if (unwritten.size === 0) setTimeout(flush, WRITE_INTERVAL_MS);
  unwritten.set(key, values);
}

function flush() {
  const address = new URL(location.href);
  for (const [key, values] of unwritten) {
    address.searchParams.delete(key);
    for (const value of values) address.searchParams.append(key, value);
  }
  unwritten.clear();
  // Slashes, commas and colons are legal in a query, and prim paths are unreadable without them.
  address.search = address.search.replace(/%2F|%2C|%3A/g, decodeURIComponent);
  history.replaceState(history.state, "", address);
}
