// Puts numbers into words, as the text report does.

/** @param {number} value */
function threeDigits(value) {
  return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return `${Math.round(bytes)} B`;
  const units = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let value = bytes / 1024;
  let unit = 0;
  for (; value >= 1023.5; unit++) value /= 1024;
  return `${threeDigits(value)} ${units[unit]}`;
}

/** @param {number} nanoseconds */
export function duration(nanoseconds) {
  const [scale, unit] = /** @type {const} */ ([
    [3600e9, "h"],
    [60e9, "min"],
    [1e9, "s"],
    [1e6, "ms"],
  ]).find(([least]) => nanoseconds >= least) ?? [1e3, "µs"];
  return nanoseconds ? `${Number(threeDigits(nanoseconds / scale))} ${unit}` : "0";
}

/** @param {number} count */
export function digits(count) {
  return count.toLocaleString("en");
}

/** @param {number} count @param {string} noun */
export function counted(count, noun, plural = `${noun}s`) {
  return `${digits(count)} ${count === 1 ? noun : plural}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/** It is 0 for no numbers, and takes more of them than Math.max can. @param {number[]} numbers */
export function largest(numbers) {
  return numbers.reduce((most, number) => Math.max(most, number), 0);
}
