// Numbers with their units.

import { MathUtils } from "three";

/** @typedef {"angle" | "length" | "time"} Dimension */

const figures = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const scientific = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "scientific" });

/** @param {number} value */
export function number(value) {
  if (Number.isNaN(value)) return "not a number";
  const extreme = value !== 0 && Math.abs(Math.log10(Math.abs(value)) - 1) > 5;
  return (extreme ? scientific : figures)
    .format(value + 0)
    .replaceAll("-", "−")
    .replace("E", "e");
}

/**
 * @param {number} value
 * @param {number} step
 */
export const rounded = (value, step) => Math.round(value / step) * step;

/** @param {number} radians */
export const angle = (radians) => `${number(rounded(MathUtils.radToDeg(radians), 0.1))}°`;

/**
 * Several lengths in the one unit that suits the largest.
 * @param {number[]} metres
 * @param {string} separator
 */
export function lengths(metres, separator) {
  const small = Math.max(...metres.map(Math.abs)) < 1;
  const shown = metres.map((value) => number(rounded(value, 1e-5) * (small ? 1000 : 1)));
  return `${shown.join(separator)} ${small ? "mm" : "m"}`;
}

/** @param {number} metres */
export const length = (metres) => lengths([metres], "");

/** @param {number} kilograms */
export const mass = (kilograms) =>
  Math.abs(kilograms) < 0.1 ? `${number(kilograms * 1000)} g` : `${number(kilograms)} kg`;

/** @type {Record<Dimension, (value: number) => string>} */
export const FORMATS = { angle, length, time: (seconds) => `${seconds.toFixed(2)} s` };

/** @type {(freedom: {turns: boolean}) => Dimension} */
export const dimensionOf = ({ turns }) => (turns ? "angle" : "length");

/** @param {{turns: boolean, lower: number, upper: number}} freedom */
export function limits({ turns, lower, upper }) {
  if (lower === -Infinity && upper === Infinity) return "no limits";
  const format = FORMATS[dimensionOf({ turns })];
  return [lower, upper].map((limit) => (Number.isFinite(limit) ? format(limit) : number(limit))).join(" to ");
}
