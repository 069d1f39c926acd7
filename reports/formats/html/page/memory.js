// Each place's memory: over time, at its peak, and by line.
import { chartView } from "./chart.js";
import { data } from "./data.js";
import { dim, html, section } from "./dom.js";
import { flameView } from "./flame.js";
import { frameOf, lineColumn, sitesView } from "./stacks.js";
import { table } from "./table.js";
import { capitalised, largest, size } from "./units.js";

const LEAST_WORTH_A_CHART = 64 << 10;
const MOST_PLACES_OPEN = 2;

/**
 * A pool's tensors are one site for each line, whereas the peak has them by their whole stacks.
 * @param {MemoryLine} line @param {Site[]} peakSites
 */
function sitesOf(line, peakSites) {
  const { file, position } = frameOf(line.sites[0]);
  const own = peakSites.filter(
    (site) => frameOf(site).position === position && frameOf(site).file === file,
  );
  return own.length ? own : line.sites;
}

/** @param {Usage} usage */
function linesTable({ place, lines, peakSites }) {
  /** @type {import("./table.js").Column<MemoryLine>[]} */
  const columns = [
    lineColumn(
      (line) => line.sites[0],
      (line) => line.what,
    ),
    { title: "at the peak", number: (line) => line.atPeak, unit: size, hasBars: true },
    { title: "at the end", number: (line) => line.atEnd, unit: size, hasBars: true },
  ];
  return table(`Lines that hold ${place} memory`, lines, columns, (line) =>
    sitesView(sitesOf(line, peakSites)),
  );
}

/** @param {Usage} usage @param {boolean} open */
function placeView(usage, open) {
  const { place, peak, atEnd, owners, pools, timeline, peakSites, lines } = usage;
  const isLarge = peak >= LEAST_WORTH_A_CHART;
  const shares = owners.map(({ name, bytes }) => `${name} ${size(bytes)}`).join(", ");
  return html(
    "details",
    { class: "place", open },
    html(
      "summary",
      {},
      html("b", {}, place),
      dim(` ${size(peak)} at the peak, ${size(atEnd)} at the end`),
    ),
    owners.length > 1 && html("p", {}, `At the peak: ${shares}.`),
    pools.map((pool) => html("p", {}, `${capitalised(pool)}.`)),
    isLarge &&
      timeline &&
      timeline.bytes.length > 1 && [html("h3", {}, "Over time"), chartView(timeline)],
    isLarge && peakSites.length > 1 && [html("h3", {}, "At the peak"), flameView(peakSites)],
    lines.length > 0 && [html("h3", {}, "By line"), linesTable(usage)],
  );
}

/** The fullest places come first. One that is dwarfed by them is folded, except on paper. */
export function memorySection() {
  if (!data.memory.length) return undefined;
  const highest = largest(data.memory.map(({ peak }) => peak));
  const places = [...data.memory]
    .sort((a, b) => b.peak - a.peak)
    .map((usage, index) =>
      placeView(usage, index < MOST_PLACES_OPEN && usage.peak >= highest / 100),
    );
  addEventListener("beforeprint", () => {
    for (const place of places.filter(({ open }) => !open)) {
      place.open = true;
      addEventListener("afterprint", () => place.removeAttribute("open"), { once: true });
    }
  });
  const note =
    data.job && html("p", { class: "dim" }, "Each place is shown as the fullest process had it.");
  return section("memory", "Memory", note, places);
}
