// Puts the page together, below the verdict that it has even without this script.
import { changesSection } from "./changes.js";
import { copiesSection } from "./copies.js";
import { html } from "./dom.js";
import { findingsSection } from "./findings.js";
import { headSection } from "./head.js";
import { jobSection } from "./job.js";
import { memorySection } from "./memory.js";

const sections = [
  changesSection(),
  findingsSection(),
  jobSection(),
  memorySection(),
  copiesSection(),
].filter((part) => part !== undefined);
const links = sections.map((part) =>
  html("a", { href: `#${part.id}` }, part.querySelector("h2")?.textContent ?? ""),
);
const contents = html("nav", { "aria-label": "Sections" }, html("a", { href: "#" }, "Top"), links);
document.querySelector("main")?.append(contents, headSection(), ...sections);
