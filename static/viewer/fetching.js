// Fetches a GLB, waiting while the server is still converting it.

import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const TRY_AGAIN = [202, 429];
const DEFAULT_WAIT_S = 2;

/**
 * Throws an Error whose message is for the reader of the page.
 * @param {string} url
 * @param {{signal?: AbortSignal, onPending?: () => void}} options
 */
export async function fetchGltf(url, { signal, onPending } = {}) {
  const request = () => fetch(url, { signal }).catch(explain("The server could not be reached."));
  let response = await request();
  while (TRY_AGAIN.includes(response.status)) {
    onPending?.();
    const waitS = Number(response.headers.get("Retry-After")) || DEFAULT_WAIT_S;
    await new Promise((resolve) => setTimeout(resolve, waitS * 1000));
    response = await request();
  }
  if (!response.ok) {
    const hasReason = response.headers.get("Content-Type")?.startsWith("text/plain");
    throw new Error(hasReason ? await response.text() : `The server answered ${response.status}.`);
  }
  const bytes = await response.arrayBuffer().catch(explain("The download was cut short."));
  const gltf = await new GLTFLoader().parseAsync(bytes, "").catch(explain("The file is not a readable GLB."));
  const front = response.headers.get("Front-Azimuth");
  if (front) gltf.userData.frontAzimuthDeg = Number(front);
  return gltf;
}

/**
 * @param {string} message
 * @returns {(cause: unknown) => never}
 */
function explain(message) {
  return (cause) => {
    throw new Error(message, { cause });
  };
}
