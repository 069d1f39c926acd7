// The form that narrows the findings. Its state is in the page's address, so it can be sent on.
import { data } from "./data.js";
import { dim, html } from "./dom.js";
import { intervalsOf, overlap } from "./ranges.js";
import { digits } from "./units.js";

/** @type {Severity[]} */
export const SEVERITIES = ["error", "warning", "advice", "note"];

/** @param {Finding} finding */
function framesOf(finding) {
  const numbers = finding.stacks.flatMap(({ stack }) => stack.frames);
  return [finding.location, ...numbers].map((number) => data.frames[number]);
}

/** @param {Finding} finding */
function filesOf(finding) {
  const frames = framesOf(finding).filter((frame, index) => frame.own || index === 0);
  return [...new Set(frames.flatMap((frame) => frame.file ?? []))];
}

/** @param {Finding} finding */
function wordsOf(finding) {
  const { id, severity, message, explanation, remedy, members, stacks } = finding;
  const places = framesOf(finding).map((frame) => [
    frame.position,
    frame.function,
    frame.file,
    frame.via,
  ]);
  const calls = stacks.map(({ what }) => what);
  return [id, severity, message, explanation, remedy, members, calls, places].join().toLowerCase();
}

/** What the choices of each menu are, for a finding. */
const MENUS = {
  change: (/** @type {Finding} */ { change }) => (change ? [change] : []),
  kind: (/** @type {Finding} */ { kind }) => [kind],
  file: filesOf,
};

/** @type {Map<Finding, string>} */
const searchTexts = new Map();

/** @param {Finding} finding */
function searchTextOf(finding) {
  const text = searchTexts.get(finding) ?? wordsOf(finding);
  searchTexts.set(finding, text);
  return text;
}

/** @param {string[]} values */
function tally(values) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** @param {string} name @param {(finding: Finding) => string[]} choicesOf */
function menu(name, choicesOf) {
  const counts = [...tally(data.findings.flatMap(choicesOf))].sort();
  const options = counts.map(([value, count]) =>
    html("option", { value }, `${value} (${digits(count)})`),
  );
  const any = html("option", { value: "" }, `any ${name}`);
  return counts.length > 0 && html("select", { name, "aria-label": name }, any, options);
}

function severityBoxes() {
  const counts = tally(data.findings.map(({ severity }) => severity));
  return SEVERITIES.filter((severity) => counts.has(severity)).map((value) =>
    html(
      "label",
      { class: value },
      html("input", { type: "checkbox", name: "severity", value, checked: value !== "note" }),
      value,
      dim(digits(counts.get(value) ?? 0)),
    ),
  );
}

/** @param {string} name @param {string} placeholder @param {number} [width] */
function field(name, placeholder, width) {
  return html("input", {
    type: "search",
    name,
    placeholder,
    "aria-label": placeholder,
    size: width,
  });
}

export function filterForm() {
  return html(
    "form",
    { class: "filters", role: "search", submit: (event) => event.preventDefault() },
    html("span", { class: "severities" }, severityBoxes()),
    Object.entries(MENUS).map(([name, choicesOf]) => menu(name, choicesOf)),
    data.job?.members.some(({ rank }) => rank !== undefined) && field("rank", "ranks: 0-3,7", 11),
    data.job?.members.some(({ pid }) => pid !== undefined) && field("pid", "process id", 11),
    field("text", "Search (press /)"),
  );
}

/** @param {HTMLFormElement} form */
export function queryOf(form) {
  const query = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (value) query.append(name, String(value));
  return query;
}

/** A query that names no severity shows them all. @param {HTMLFormElement} form @param {URLSearchParams} query */
export function setQuery(form, query) {
  for (const control of form.querySelectorAll("select"))
    control.value = query.get(control.name) ?? "";
  for (const control of form.querySelectorAll("input")) {
    const values = query.getAll(control.name);
    if (control.type === "checkbox")
      control.checked = !values.length || values.includes(control.value);
    else control.value = values[0] ?? "";
  }
}

/** @param {URLSearchParams} query */
export function findingsThatMatch(query) {
  const severities = query.getAll("severity");
  const words = (query.get("text") ?? "").toLowerCase().match(/\S+/g) ?? [];
  const [ranks, pids] = ["rank", "pid"].map((name) => intervalsOf(query.get(name) ?? ""));
  const chosen = Object.entries(MENUS).filter(([name]) => query.has(name));
  return data.findings.filter(
    (finding) =>
      severities.includes(finding.severity) &&
      chosen.every(([name, choicesOf]) => choicesOf(finding).includes(query.get(name) ?? "")) &&
      (!query.has("rank") || overlap(ranks, intervalsOf(finding.ranks))) &&
      (!query.has("pid") || overlap(pids, intervalsOf(finding.pids))) &&
      words.every((word) => searchTextOf(finding).includes(word)),
  );
}
