// Sets of ranks or pids, which a report writes as 0-3,7.

/** @typedef {[first: number, last: number]} Interval */

/** @param {string | undefined} text @returns {Interval[]} */
export function intervalsOf(text) {
  return [...(text ?? "").matchAll(/(\d+)(?:-(\d+))?/g)].map(([, first, last]) => [
    Number(first),
    Number(last ?? first),
  ]);
}

/** @param {Interval[]} these @param {Interval[]} those */
export function overlap(these, those) {
  return these.some(([first, last]) => those.some(([from, to]) => first <= to && from <= last));
}

/** How many of the sorted numbers are below the limit. @param {number[]} sorted @param {number} limit */
function countBelow(sorted, limit) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Gives a function that says how many of the intervals hold a number: those that have begun by
 * then, less those that have ended before it.
 * @param {Interval[]} intervals
 */
export function coverCounter(intervals) {
  const firsts = intervals.map(([first]) => first).sort((a, b) => a - b);
  const lasts = intervals.map(([, last]) => last).sort((a, b) => a - b);
  return (/** @type {number} */ number) =>
    countBelow(firsts, number + 1) - countBelow(lasts, number);
}
