// Shows frames, stacks and sites, with their source lines.
import { data } from "./data.js";
import { button, dim, html, refill } from "./dom.js";
import { counted, size } from "./units.js";

const FRAMES_AT_FIRST = 8;
const SITES_AT_FIRST = 5;

/** @param {Site} site */
export function frameOf(site) {
  return data.frames[site.stack.location];
}

/** @param {Frame} frame */
export function positionOf(frame) {
  return frame.position || "no stack";
}

/** The text of the frame's own line, or "". @param {Frame} frame */
export function codeOf({ quote }) {
  return (quote && data.sources[quote[0]].lines[quote[1]]?.trim()) ?? "";
}

/** @param {Frame} frame */
export function frameLabel(frame) {
  const position = html("code", { class: "position", title: frame.file }, positionOf(frame));
  return html("span", {}, position, " ", dim(frame.function));
}

/** @param {Frame} frame */
function quotation({ quote, file }) {
  if (!quote) return undefined;
  const [source, line] = [data.sources[quote[0]], quote[1]];
  if (source.isInDoubt)
    return html("p", { class: "dim" }, `${file} is not quoted: it may have changed since it ran.`);
  const rows = [-2, -1, 0, 1, 2]
    .map((distance) => line + distance)
    .filter((number) => number in source.lines)
    .map((number) =>
      html(number === line ? "mark" : "span", { "data-line": number }, source.lines[number]),
    );
  return line in source.lines && html("pre", {}, rows);
}

/**
 * A container with the first items, and a button that adds the rest.
 * @template T
 * @param {HTMLElement} list @param {T[]} items @param {number} first @param {string} noun
 * @param {(item: T) => Node} show
 */
function foldedList(list, items, first, noun, show) {
  if (items.length <= first + 1) {
    refill(list, items.map(show));
    return list;
  }
  const more = button(`${counted(items.length - first, `more ${noun}`)}`, () => {
    refill(list, items.map(show));
    list.focus();
  });
  list.tabIndex = -1;
  refill(list, items.slice(0, first).map(show), html("li", {}, more));
  return list;
}

/** @param {string} title @param {string} what @param {Stack} stack */
export function stackView(title, what, stack) {
  const location = data.frames[stack.location];
  const frames = stack.frames.map((number) => data.frames[number]);
  const item = (/** @type {Frame} */ frame) =>
    html(
      "li",
      { class: !frame.own && "foreign" },
      frameLabel(frame),
      frame.via && dim(` via ${frame.via}`),
      frame.own && frame !== location && html("code", { class: "aside" }, " ", codeOf(frame)),
    );
  const first = FRAMES_AT_FIRST + Math.max(stack.frames.indexOf(stack.location), 0);
  return html(
    "div",
    { class: "stack" },
    html("h4", {}, title, " ", dim(what)),
    quotation(location),
    foldedList(html("ol", {}), frames, first, "frame", item),
  );
}

/** @param {Site[]} sites */
export function sitesView(sites) {
  const item = (/** @type {Site} */ site) =>
    html("li", {}, stackView(size(site.bytes), site.what, site.stack));
  return foldedList(html("ol", { class: "sites" }), sites, SITES_AT_FIRST, "site", item);
}

/**
 * The first column of a table of lines.
 * @template R
 * @param {(row: R) => Site} siteOf @param {(row: R) => string} what
 * @returns {import("./table.js").Column<R>}
 */
export function lineColumn(siteOf, what) {
  return {
    title: "line",
    text: (row) => frameOf(siteOf(row)).position,
    cell: (row) => {
      const frame = frameOf(siteOf(row));
      const code = codeOf(frame) && html("code", { class: "code" }, codeOf(frame));
      return html("span", {}, frameLabel(frame), code, html("small", {}, what(row)));
    },
  };
}
