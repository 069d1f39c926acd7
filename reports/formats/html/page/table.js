// Tables that sort by any column, and whose rows may open.
import { html, refill } from "./dom.js";
import { Pager } from "./pager.js";
import { largest } from "./units.js";

/**
 * A column has either a text or a number for each row, by which it sorts.
 * @template R
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: R) => string} [text]
 * @property {(row: R) => number} [number]
 * @property {(number: number) => string} [unit] puts the number into words
 * @property {(row: R) => import("./dom.js").Child} [cell] is shown in place of the text
 * @property {boolean} [hasBars]
 * @property {boolean} [isMinor] a narrow screen leaves it out
 */

const collator = new Intl.Collator("en", { numeric: true });

/** @template R @param {Column<R>} column */
function classesOf(column) {
  return `${column.number ? "number" : "text"}${column.isMinor ? " minor" : ""}`;
}

/** Gives a function that makes the column's cell of a row. @template R @param {Column<R>} column @param {R[]} rows */
function cellMaker(column, rows) {
  const { number, text, cell, unit = String } = column;
  const most = number && column.hasBars ? largest(rows.map(number)) : 0;
  return (/** @type {R} */ row) => {
    if (!number) return html("td", { class: classesOf(column) }, (cell ?? text)?.(row));
    const style = most ? `--bar: ${(92 * number(row)) / most}%` : undefined;
    return html("td", { class: classesOf(column), style }, unit(number(row)));
  };
}

/**
 * Makes a row's first cell a button that shows more below it.
 * @param {HTMLTableRowElement} row @param {() => import("./dom.js").Child} details
 */
function makeOpenable(row, details) {
  /** @type {HTMLElement | undefined} */
  let below;
  const opener = html("button", { type: "button", class: "opener", "aria-expanded": "false" });
  opener.append(...row.cells[0].childNodes);
  row.cells[0].append(opener);
  opener.addEventListener("click", () => {
    below ??= html("tr", { class: "opened" }, html("td", { colspan: row.cells.length }, details()));
    if (below.isConnected) below.remove();
    else row.after(below);
    opener.setAttribute("aria-expanded", String(below.isConnected));
  });
}

/** @template R @param {R[]} rows @param {Column<R>} column @param {boolean} isAscending */
function sortedBy(rows, { number, text }, isAscending) {
  const sign = isAscending ? 1 : -1;
  return [...rows].sort((a, b) =>
    number
      ? sign * (number(a) - number(b))
      : sign * collator.compare(text?.(a) ?? "", text?.(b) ?? ""),
  );
}

/**
 * @template R
 * @param {string} label @param {R[]} rows @param {Column<R>[]} columns
 * @param {(row: R) => import("./dom.js").Child} [details]
 */
export function table(label, rows, columns, details) {
  const makers = columns.map((column) => cellMaker(column, rows));
  const body = html("tbody", {});
  const rowOf = (/** @type {R} */ row) => {
    const node = html("tr", {}, ...makers.map((make) => make(row)));
    if (details) makeOpenable(node, () => details(row));
    return node;
  };
  const pager = new Pager(15, (/** @type {R[]} */ shown) => refill(body, shown.map(rowOf)));
  const heads = columns.map((column) => {
    const head = html("th", { scope: "col", class: classesOf(column) });
    const sort = () => {
      const before = head.getAttribute("aria-sort");
      const isAscending = before ? before === "descending" : !column.number;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
      pager.show(sortedBy(rows, column, isAscending));
    };
    head.append(html("button", { type: "button", click: sort }, column.title));
    return head;
  });
  pager.show(rows);
  const grid = html(
    "table",
    { "aria-label": label },
    html("thead", {}, html("tr", {}, heads)),
    body,
  );
  return html("div", { class: "table" }, grid, pager.controls);
}
