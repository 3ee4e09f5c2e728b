// The image that lights every model: soft lamps round a room with a dim floor, already blurred for each
// roughness. Lamps are spherical Gaussians, whose blur has a closed form. Filtering a picture with
// PMREMGenerator instead took 3 to 5 s on each page without a GPU.

import * as THREE from "three";

const LEVELS_PX = [64, 32, 16, 8];
const ROOM = { level: 0.35, rise: 0.16 };

/** `power` is the lamp's mean radiance over all directions, and `sharpness` is 1 / its angular variance. */
const LAMPS = [
  { toward: new THREE.Vector3(0, 1, 0.15).normalize(), sharpness: 9, power: 0.085 },
  { toward: new THREE.Vector3(-0.8, 0.35, 0.6).normalize(), sharpness: 40, power: 0.05 },
  { toward: new THREE.Vector3(0.9, 0.2, 0.35).normalize(), sharpness: 60, power: 0.03 },
  { toward: new THREE.Vector3(0.3, 0.4, -0.9).normalize(), sharpness: 30, power: 0.045 },
];

/** Of the Gaussian that best fits a cosine lobe. */
const DIFFUSE_SHARPNESS = 2.13;

/** @type {((s: number, t: number) => [number, number, number])[]} OpenGL's cube faces. */
const FACES = [
  (s, t) => [1, -t, -s],
  (s, t) => [-1, -t, s],
  (s, t) => [s, 1, t],
  (s, t) => [s, -1, -t],
  (s, t) => [s, -t, 1],
  (s, t) => [-s, -t, -1],
];

export function studioLight() {
  const faces = FACES.map((face) => ({
    width: LEVELS_PX[0],
    height: LEVELS_PX[0],
    mipmaps: LEVELS_PX.map((sizePx, level) => ({ width: sizePx, height: sizePx, data: paint(face, level) })),
  }));
  // This is the one kind of cube whose own levels three.js takes as they are, compressed or not.
  const texture = new THREE.CompressedCubeTexture(faces, undefined, THREE.HalfFloatType);
  return Object.assign(texture, { format: THREE.RGBAFormat, isPMREMTexture: true, needsUpdate: true });
}

/**
 * @param {(typeof FACES)[number]} face
 * @param {number} level
 */
function paint(face, level) {
  const sizePx = LEVELS_PX[level];
  const roughness = THREE.PMREMGenerator.lodToRoughness(level, LEVELS_PX.length - 1);
  const blur = Math.min(2 * roughness ** 4, 1 / DIFFUSE_SHARPNESS);
  const lamps = LAMPS.map((lamp) => ({ ...lamp, sharpness: 1 / (1 / lamp.sharpness + blur) }));
  const pixels = new Uint16Array(4 * sizePx * sizePx);
  const direction = new THREE.Vector3();
  const across = (/** @type {number} */ index) => (2 * index + 1) / sizePx - 1;
  for (let texel = 0; texel < sizePx * sizePx; texel++) {
    direction.set(...face(across(texel % sizePx), across(Math.floor(texel / sizePx)))).normalize();
    let radiance = ROOM.level + ROOM.rise * Math.tanh(direction.y / (0.15 + 2 * blur));
    for (const { toward, sharpness, power } of lamps) {
      radiance += 2 * sharpness * power * Math.exp(sharpness * (direction.dot(toward) - 1));
    }
    pixels.fill(THREE.DataUtils.toHalfFloat(radiance), 4 * texel, 4 * texel + 4);
  }
  return pixels;
}
