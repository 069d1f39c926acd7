// The ranks of a job, or the processes of a tree, with their findings.
import { data } from "./data.js";
import { dim, html, section } from "./dom.js";
import { linkToFindings } from "./findings.js";
import { coverCounter, intervalsOf } from "./ranges.js";
import { table } from "./table.js";
import { digits, size } from "./units.js";

/** Gives a function that counts a member's findings of one severity. @param {Severity} severity */
function findingCounter(severity) {
  const findings = data.findings.filter(
    (finding) => finding.isOpen && finding.severity === severity,
  );
  const ofRank = coverCounter(findings.flatMap(({ ranks }) => intervalsOf(ranks)));
  const ofPid = coverCounter(findings.flatMap(({ pids }) => intervalsOf(pids)));
  return (/** @type {Member} */ { rank, pid }) =>
    rank === undefined ? ofPid(pid ?? -1) : ofRank(rank);
}

/** @param {Member} member */
function memberCell({ name, rank, pid, host, failure }) {
  const href = linkToFindings(rank === undefined ? { pid: pid ?? "" } : { rank });
  return [
    html("a", { href: data.findings.length > 0 && href }, name),
    host && dim(` ${host}`),
    failure && html("small", { class: "failure" }, failure),
  ];
}

/** The members that failed or have errors come first. @param {Member[]} members */
function membersTable(members) {
  const errors = findingCounter("error");
  const trouble = (/** @type {Member} */ member) => errors(member) + (member.failure ? 0.5 : 0);
  const rows = [...members].sort((a, b) => trouble(b) - trouble(a));
  return table("Members of the job", rows, [
    { title: "name", text: (member) => member.name, cell: memberCell },
    { title: "errors", number: errors, unit: digits },
    { title: "warnings", number: findingCounter("warning"), unit: digits, isMinor: true },
    { title: "advice", number: findingCounter("advice"), unit: digits, isMinor: true },
    { title: "device peak", number: (member) => member.peak, unit: size, hasBars: true },
    { title: "copied", number: (member) => member.copied, unit: size, hasBars: true },
  ]);
}

/** @param {Job} job */
function spreadTable({ spread }) {
  return table("Spread over the job", spread, [
    {
      title: "figure",
      text: (row) => row.name,
      cell: ({ name, outlier }) => [name, outlier && html("small", {}, `outlier: ${outlier}`)],
    },
    { title: "minimum", number: (row) => row.minimum, unit: size },
    { title: "median", number: (row) => row.median, unit: size },
    { title: "maximum", number: (row) => row.maximum, unit: size },
  ]);
}

export function jobSection() {
  const { job } = data;
  if (!job) return undefined;
  return section(
    "job",
    job.members.some(({ rank }) => rank !== undefined) ? "Ranks" : "Processes",
    job.missingRanks &&
      html("p", { class: "failure" }, `These ranks left no report: ${job.missingRanks}`),
    job.members.length > 0 && membersTable(job.members),
    job.spread.length > 0 && [html("h3", {}, "Spread"), spreadTable(job)],
  );
}
