// What ran, how it ended, what to fix first, and what was checked.
import { data } from "./data.js";
import { bullets, dim, html } from "./dom.js";
import { SEVERITIES } from "./filters.js";
import { badges, linkToFindings, remedyLine } from "./findings.js";
import { frameLabel } from "./stacks.js";
import { capitalised, counted, digits, duration, largest, size } from "./units.js";

function hosts() {
  const members = data.job?.members ?? [];
  const names = [...new Set([data.run, ...members].flatMap(({ host }) => host ?? []))];
  return names.length > 3
    ? `${names[0]} and ${counted(names.length - 1, "other host")}`
    : names.join(", ");
}

/** @param {Run} run */
function when({ began, ended }) {
  if (!began) return undefined;
  const start = new Date(began).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "long",
  });
  return ended && ended > began ? `${start}, for ${duration((ended - began) * 1e6)}` : start;
}

function facts() {
  const { command, test, rank, directory, ending, mode, version } = data.run;
  const processes =
    data.job?.processes && `${counted(data.job.processes, "process", "processes")} used a GPU`;
  const what = [test, rank !== undefined && `rank ${rank}`, processes].filter(Boolean).join(", ");
  const rows = {
    [data.changes ? "New run" : "Ran"]:
      command && html("span", {}, html("code", {}, command), what && dim(` (${what})`)),
    Where: [hosts(), directory].filter(Boolean).join(", in "),
    When: when(data.run),
    Ended: ending && `It ${ending}`,
    With: `spacesan ${version ?? ""}${mode ? `, in ${mode} mode` : ""}`,
  };
  const known = Object.entries(rows).filter(([, value]) => value);
  return html(
    "dl",
    {},
    ...known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
  );
}

/** @param {string} figure @param {string} label @param {string | false} tone @param {string | false} href */
function tile(figure, label, tone, href) {
  return html("a", { class: `tile ${tone || ""}`, href }, html("b", {}, figure), label);
}

/** @param {Severity} severity @param {string} plural */
function severityTile(severity, plural) {
  const { length } = data.findings.filter(
    (finding) => finding.isOpen && finding.severity === severity,
  );
  const label = `${data.changes ? "new or worse " : ""}${length === 1 ? severity : plural}`;
  return tile(
    digits(length),
    label,
    length > 0 && severity,
    length > 0 && linkToFindings({ severity }),
  );
}

function tiles() {
  const { leakedBytes, grownBytes, wastedBytes, wastedNanoseconds } = data.run;
  const peak = largest(data.memory.map((usage) => usage.peak));
  const inVain = wastedBytes ? `, ${size(wastedBytes)} copied in vain` : "";
  return html(
    "div",
    { class: "tiles" },
    severityTile("error", "errors"),
    severityTile("warning", "warnings"),
    severityTile("advice", "advice"),
    tile(
      size(leakedBytes),
      "leaked",
      leakedBytes > 0 && "error",
      leakedBytes > 0 && linkToFindings({ kind: "leak" }),
    ),
    tile(
      size(grownBytes),
      "growth",
      grownBytes > 0 && "advice",
      grownBytes > 0 && linkToFindings({ kind: "growth" }),
    ),
    tile(
      duration(wastedNanoseconds),
      `wasted${inVain}`,
      wastedNanoseconds > 0 && "advice",
      wastedNanoseconds > 0 && linkToFindings({ severity: "advice" }),
    ),
    tile(size(peak), "at the peak", false, peak > 0 && "#memory"),
  );
}

/**
 * The findings come with the worst first. Those of one kind often have one cause, so within a
 * severity each kind has its turn before any has a second.
 */
function mostWorthFixing() {
  const open = data.findings.filter(({ isOpen }) => isOpen);
  /** @type {Map<string, number>} */
  const seen = new Map();
  const ranked = open.map((finding) => {
    const key = `${finding.severity} ${finding.kind}`;
    const turn = seen.get(key) ?? 0;
    seen.set(key, turn + 1);
    return { finding, turn, level: SEVERITIES.indexOf(finding.severity) };
  });
  ranked.sort((a, b) => a.level - b.level || a.turn - b.turn);
  return ranked.slice(0, 3).map(({ finding }) => finding);
}

function firstToFix() {
  const items = mostWorthFixing().map((finding) =>
    html(
      "li",
      { class: finding.severity },
      html("span", { class: "title" }, badges(finding), frameLabel(data.frames[finding.location])),
      html("a", { href: `#${finding.id}` }, finding.message),
      remedyLine(finding),
    ),
  );
  return (
    items.length > 0 && [html("h2", {}, "Fix these first"), html("ol", { class: "first" }, items)]
  );
}

function coverage() {
  const { checked, unchecked, suppressions, hints } = data.run;
  const lists = {
    Checked: checked,
    "Not checked": unchecked,
    "To learn more": hints.map(capitalised),
    Suppressed: suppressions.map(({ line, count }) => `${line} matched ${counted(count, "time")}`),
  };
  const columns = Object.entries(lists)
    .filter(([, texts]) => texts.length)
    .map(([title, texts]) => html("div", {}, html("h3", {}, title), bullets(texts)));
  return html("div", { class: "coverage" }, columns);
}

export function headSection() {
  return html(
    "section",
    { id: "run", "aria-label": "The run" },
    facts(),
    tiles(),
    firstToFix(),
    coverage(),
  );
}
