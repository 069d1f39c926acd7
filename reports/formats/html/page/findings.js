// The list of findings. #ID leads to one of them, and #findings?QUERY to a choice of them.
import { data } from "./data.js";
import { dim, html, refill, section } from "./dom.js";
import { filterForm, findingsThatMatch, queryOf, setQuery } from "./filters.js";
import { Pager } from "./pager.js";
import { frameLabel, sitesView, stackView } from "./stacks.js";
import { capitalised, counted, digits } from "./units.js";

const PAGE_LENGTH = 50;
const MOST_OPEN_AT_FIRST = 2;
const MOST_PRINTED_IN_FULL = 100;

/** @param {Record<string, string | number>} query */
export function linkToFindings(query) {
  const pairs = Object.entries(query).map(([name, value]) => [name, String(value)]);
  return `#findings?${new URLSearchParams(pairs)}`;
}

/** @param {Finding} finding */
export function badges({ change, severity, kind }) {
  return [
    change && html("b", { class: "change" }, change),
    html("b", { class: "severity" }, severity),
    html("b", {}, kind),
  ];
}

/** @param {Finding} finding */
export function remedyLine({ remedy }) {
  return remedy && html("span", { class: "remedy" }, html("b", {}, "Remedy: "), remedy);
}

/** @param {Finding} finding */
function findingSummary(finding) {
  const { location, members, message, times } = finding;
  return html(
    "summary",
    {},
    html(
      "span",
      { class: "title" },
      badges(finding),
      frameLabel(data.frames[location]),
      members && dim(members),
    ),
    html("span", {}, message, times > 1 && dim(` (${counted(times, "time")})`)),
    remedyLine(finding),
  );
}

/** @param {Finding} finding */
function findingBody({ id, explanation, stacks, holders }) {
  return html(
    "div",
    { class: "body" },
    explanation.map((sentence) => html("p", {}, capitalised(sentence))),
    stacks.map(({ title, what, stack }) => stackView(title, what, stack)),
    holders.length > 0 && [html("h4", {}, "The memory was held by"), sitesView(holders)],
    html("p", { class: "permalink" }, html("a", { href: `#${id}` }, "Link to this finding")),
  );
}

/** Its body is built when it is first opened. @param {Finding} finding @param {boolean} open @param {Set<Finding>} [opened] */
function findingView(finding, open, opened) {
  const classes = `finding ${finding.severity}${finding.change && !finding.isOpen ? " gone" : ""}`;
  const view = html("details", { id: finding.id, class: classes, open }, findingSummary(finding));
  const complete = () => {
    if (view.open && view.children.length === 1) view.append(findingBody(finding));
    if (view.open) opened?.add(finding);
    else opened?.delete(finding);
  };
  view.addEventListener("toggle", complete);
  complete();
  return view;
}

class FindingList {
  form = filterForm();
  status = html("p", { class: "dim", role: "status" });
  list = html("div", {});
  opened = new Set(data.findings.filter(({ isOpen }) => isOpen).slice(0, MOST_OPEN_AT_FIRST));
  /** @type {Pager<Finding>} */
  pager = new Pager(PAGE_LENGTH, (findings, isPrinted) => {
    const views = findings.map((finding, index) =>
      isPrinted
        ? findingView(finding, index < MOST_PRINTED_IN_FULL)
        : findingView(finding, this.opened.has(finding), this.opened),
    );
    refill(this.list, views);
  });

  constructor() {
    this.form.addEventListener("input", () => {
      history.replaceState(null, "", `#findings?${queryOf(this.form)}`);
      this.filter();
    });
    this.filter();
  }

  filter() {
    this.pager.show(findingsThatMatch(queryOf(this.form)));
    this.status.textContent = `${digits(this.pager.items.length)} of ${counted(data.findings.length, "finding")}`;
  }

  /** @param {URLSearchParams} query */
  narrow(query) {
    setQuery(this.form, query);
    this.filter();
  }

  /** @param {Finding} finding */
  reveal(finding) {
    if (!this.pager.items.includes(finding)) this.narrow(new URLSearchParams());
    this.opened.add(finding);
    this.pager.turnTo(this.pager.items.indexOf(finding));
    const summary = document.getElementById(finding.id)?.querySelector("summary");
    summary?.scrollIntoView();
    summary?.focus();
  }

  /** @param {string} hash */
  follow(hash) {
    const [target, query] = hash.slice(1).split("?");
    const finding = data.findings.find(({ id }) => id === target);
    if (finding) {
      this.reveal(finding);
    } else if (target === "findings" && query !== undefined) {
      this.narrow(new URLSearchParams(query));
      this.form.parentElement?.scrollIntoView();
    } else if (target && !document.getElementById(target)) {
      this.status.textContent = `This report has no finding ${target}`;
      this.form.parentElement?.scrollIntoView();
    }
  }
}

/** @param {KeyboardEvent} event @param {HTMLFormElement} form */
function searchOnSlash(event, form) {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  form.querySelector(/** @type {"input"} */ ("input[name=text]"))?.focus();
}

export function findingsSection() {
  if (!data.findings.length) return undefined;
  const findings = new FindingList();
  const { form, status, pager, list } = findings;
  addEventListener("keydown", (event) => searchOnSlash(event, form));
  for (const event of ["load", "hashchange"])
    addEventListener(event, () => findings.follow(location.hash));
  return section(
    "findings",
    "Findings",
    form,
    html("div", { class: "row" }, status, pager.controls),
    list,
  );
}
