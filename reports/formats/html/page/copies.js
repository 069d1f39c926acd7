// Copies by direction and by line.
import { data } from "./data.js";
import { html, section } from "./dom.js";
import { lineColumn, sitesView } from "./stacks.js";
import { table } from "./table.js";
import { digits, duration, size } from "./units.js";

/** @param {Traffic} traffic */
function directionOf({ pair }) {
  return pair.replace("->", "→");
}

/** Each class of size is 16 times the last, and the final one has no end. @param {Traffic} traffic */
function sizesOf({ sizes }) {
  const limit = (/** @type {number} */ index) => size(256 * 16 ** index);
  const parts = sizes.flatMap((count, index) => {
    const name = index + 1 < sizes.length ? `up to ${limit(index)}` : `over ${limit(index - 1)}`;
    return count ? [`${digits(count)} of ${name}`] : [];
  });
  return parts.length > 0 && html("p", {}, `Sizes: ${parts.join("; ")}.`);
}

/**
 * @template R
 * @param {(row: R) => Traffic} trafficOf @returns {import("./table.js").Column<R>[]}
 */
function trafficColumns(trafficOf) {
  return [
    { title: "count", number: (row) => trafficOf(row).copies, unit: digits },
    { title: "bytes", number: (row) => trafficOf(row).bytes, unit: size, hasBars: true },
    {
      title: "host time",
      number: (row) => trafficOf(row).nanoseconds,
      unit: (nanoseconds) => (nanoseconds ? duration(nanoseconds) : "–"),
    },
  ];
}

export function copiesSection() {
  if (!data.pairs.length && !data.copies.length) return undefined;
  /** @type {import("./table.js").Column<Traffic>[]} */
  const ofPairs = [
    { title: "direction", text: directionOf },
    ...trafficColumns((/** @type {Traffic} */ pair) => pair),
  ];
  /** @type {import("./table.js").Column<TrafficLine>[]} */
  const ofLines = [
    lineColumn(
      (line) => line.sites[0],
      (line) => `${directionOf(line.sum)}: ${line.what}`,
    ),
    ...trafficColumns((/** @type {TrafficLine} */ line) => line.sum),
  ];
  return section(
    "copies",
    "Copies",
    data.pairs.length > 0 && table("Copies by direction", data.pairs, ofPairs),
    data.copies.length > 0 && [
      html("h3", {}, "By line"),
      table("Copies by line", data.copies, ofLines, (line) => [
        sizesOf(line.sum),
        sitesView(line.sites),
      ]),
    ],
  );
}
