// What a comparison has found besides findings: regressions, figures, and sites that have grown.
import { data } from "./data.js";
import { bullets, html, section } from "./dom.js";
import { lineColumn, stackView } from "./stacks.js";
import { table } from "./table.js";
import { capitalised, counted, size } from "./units.js";

const MOST_REGRESSIONS = 20;

/** @template {{old: number, new: number}} R @returns {import("./table.js").Column<R>[]} */
function oldAndNewColumns() {
  return [
    { title: "old", number: (row) => row.old, unit: size },
    { title: "new", number: (row) => row.new, unit: size },
    {
      title: "change",
      number: (row) => row.new - row.old,
      unit: (change) => `${change < 0 ? "−" : "+"}${size(Math.abs(change))}`,
    },
  ];
}

/** @param {Changes} changes */
function regressionList({ regressions }) {
  const more = regressions.length - MOST_REGRESSIONS;
  const shown = regressions.slice(0, MOST_REGRESSIONS).map(capitalised);
  return bullets(more > 0 ? [...shown, `And ${counted(more, "other")}`] : shown);
}

/** @param {Changes} changes */
function grownTable({ grown }) {
  /** @type {import("./table.js").Column<Changes["grown"][0]>[]} */
  const columns = [
    lineColumn(
      (row) => row.site,
      (row) => row.site.what,
    ),
    ...oldAndNewColumns(),
  ];
  return table("Sites that have grown", grown, columns, ({ site }) =>
    stackView("allocated at", site.what, site.stack),
  );
}

export function changesSection() {
  const { changes } = data;
  if (!changes) return undefined;
  const { regressions, figures, grown } = changes;
  return section(
    "changes",
    "Changes",
    regressions.length > 0 && [html("h3", {}, "Regressions"), regressionList(changes)],
    figures.length > 0
      ? table("Changed figures", figures, [
          { title: "figure", text: (row) => row.name },
          ...oldAndNewColumns(),
        ])
      : html("p", {}, "The peaks and the copies are as they were."),
    grown.length > 0 && [
      html("h3", {}, "Sites that hold more than before"),
      html("p", { class: "dim" }, "Lines move, so each row sums the lines of a function."),
      grownTable(changes),
    ],
  );
}
