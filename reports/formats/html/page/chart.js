// Memory over time, stacked by line. A drag zooms in, and so do the keys that the chart names.
import { button, dim, html, refill, svg } from "./dom.js";
import { codeOf, frameOf, positionOf } from "./stacks.js";
import { duration, largest, size, sum } from "./units.js";

/** @typedef {{name: string, note: string, colour: string, held: number[]}} Band */

const PLOT = { left: 64, right: 14, top: 10, bottom: 220, height: 262 };
const FEWEST_STEPS = 4;

/** The step in which a band comes near its most. @param {Band} band */
function settlesAt({ held }) {
  const most = largest(held);
  return held.findIndex((bytes) => bytes >= most * 0.9);
}

/**
 * From the bottom up: the largest lines, the other lines, and what pools keep. Lines that grow lie
 * above those that stay, which they would otherwise tilt.
 * @param {Timeline} timeline @returns {Band[]}
 */
function bandsOf({ bytes, pools, lines }) {
  const named = lines.map(({ site, held }, index) => {
    const frame = frameOf(site);
    const note = codeOf(frame) || [frame.function, site.what].filter(Boolean).join(": ");
    return { name: positionOf(frame), note, colour: `var(--band-${index})`, held };
  });
  /** @param {{held: number[]}[]} bands @param {number} step */
  const heldBy = (bands, step) => sum(bands.map(({ held }) => held[step] ?? 0));
  const pooled = lines.filter(({ isInPool }) => isInPool);
  const rest = bytes.map((all, step) => Math.max(all - heldBy(lines, step), 0));
  const others = rest.map((left, step) => {
    const inUse = sum(pools.map((pool) => pool[step] ?? 0));
    return pools.length ? Math.min(Math.max(inUse - heldBy(pooled, step), 0), left) : left;
  });
  const cached = rest.map((left, step) => left - others[step]);
  return [
    ...named.sort((a, b) => settlesAt(a) - settlesAt(b)),
    { name: "other lines", note: "", colour: "var(--band-other)", held: others },
    {
      name: "cached",
      note: "kept by a pool, or by small sites outside it",
      colour: "var(--band-cached)",
      held: cached,
    },
  ].filter(({ held }) => held.some(Boolean));
}

/** The multiples of a stride, from `low` to `high`. @param {number} low @param {number} high @param {number} stride */
function multiples(low, high, stride) {
  const first = Math.ceil(low / stride);
  return Array.from(
    { length: Math.floor(high / stride) - first + 1 },
    (_, i) => (first + i) * stride,
  );
}

/** A round number of milliseconds, seconds, minutes or hours. @param {number} least */
function timeStride(least) {
  const strides = [1, 2, 5, 10, 20, 50, 100, 200, 500];
  for (const unit of [1e3, 60e3])
    strides.push(...[1, 2, 5, 10, 15, 30].map((count) => count * unit));
  return (
    strides.find((stride) => stride >= least) ??
    3600e3 * 2 ** Math.ceil(Math.log2(Math.max(least / 3600e3, 1)))
  );
}

/** A time on a clock that begins with the run: 250 ms, 1.25 s or 1:02:03. @param {number} milliseconds */
function clockTime(milliseconds) {
  if (milliseconds < 1e3) return duration(milliseconds * 1e6);
  if (milliseconds < 60e3) return `${milliseconds / 1e3} s`;
  const seconds = Math.round(milliseconds / 1e3);
  const rest = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) =>
    String(part).padStart(2, "0"),
  );
  return [Math.floor(seconds / 3600), ...rest].join(":");
}

/** @param {Band} band */
function swatch({ colour }) {
  return html("i", { class: "swatch", style: `background: ${colour}` });
}

class Chart {
  width = 900;
  /** The steps that are shown, from the first up to but without the end. */
  first = 0;
  /** The step under the pointer, and the one where a drag began. */
  cursor = 0;
  /** @type {number | undefined} */
  anchor;
  marker = svg("rect", { class: "marker", y: PLOT.top, height: PLOT.bottom - PLOT.top });
  tip = html("div", { class: "tip", role: "status", hidden: true });
  /** @type {SVGSVGElement} */
  picture = svg("svg", {
    role: "application",
    tabindex: 0,
    "aria-label": "Memory over time. Arrows move, plus and minus zoom, and Escape shows all.",
    pointerdown: (event) => this.press(event),
    pointermove: (event) => this.point(this.stepAt(event)),
    pointerup: () => this.release(),
    pointercancel: () => this.leave(),
    pointerleave: (event) => event.pointerType === "mouse" && this.leave(),
    dblclick: () => this.zoom(0, this.steps),
    keydown: (event) => this.type(event),
    focus: () => this.point(this.cursor),
    blur: () => this.leave(),
  });

  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.bands = bandsOf(timeline);
    this.stepMilliseconds = timeline.stepMilliseconds || 1;
    this.steps = this.end = timeline.bytes.length;
    this.totals = timeline.bytes.map((_, step) =>
      sum(this.bands.map(({ held }) => held[step] ?? 0)),
    );
    this.cursor = this.totals.indexOf(largest(this.totals));
    this.draw();
  }

  /** @param {number} step */
  x(step) {
    return (
      PLOT.left +
      ((step - this.first) / (this.end - this.first)) * (this.width - PLOT.left - PLOT.right)
    );
  }

  /** @param {PointerEvent} event */
  stepAt(event) {
    const box = this.picture.getBoundingClientRect();
    const x = ((event.clientX - box.left) * this.width) / box.width;
    return this.first + Math.floor((x - PLOT.left) / (this.x(1) - this.x(0)));
  }

  /** @param {(bytes: number) => number} y */
  areas(y) {
    const tops = new Array(this.end - this.first).fill(0);
    const areas = this.bands.map(({ colour, held }) => {
      let path = `M${PLOT.left} ${PLOT.bottom}`;
      for (let step = this.first; step < this.end; step++) {
        tops[step - this.first] += held[step] ?? 0;
        path += `V${y(tops[step - this.first])}H${this.x(step + 1)}`;
      }
      return svg("path", { class: "band", d: `${path}V${PLOT.bottom}z`, style: `fill: ${colour}` });
    });
    return areas.reverse(); // each reaches down to the axis, so the lower ones are painted last
  }

  timeAxis() {
    const [low, high] = [this.first * this.stepMilliseconds, this.end * this.stepMilliseconds];
    const ticks = multiples(low, high, timeStride(((high - low) * 90) / (this.width - PLOT.left)));
    const marks = ticks.flatMap((time) => {
      const x = this.x(time / this.stepMilliseconds);
      const anchor = x > this.width - 40 ? "end" : "middle";
      return [
        svg("path", { class: "axis", d: `M${x} ${PLOT.bottom}v5` }),
        svg("text", { x, y: PLOT.bottom + 18, "text-anchor": anchor }, clockTime(time)),
      ];
    });
    const middle = {
      x: this.x((this.first + this.end) / 2),
      y: PLOT.height - 5,
      "text-anchor": "middle",
    };
    return [...marks, svg("text", middle, "time since the first allocation")];
  }

  draw() {
    const highest = largest(this.totals.slice(this.first, this.end)) || 1;
    const stride = 2 ** Math.max(Math.ceil(Math.log2(highest / 5)), 0);
    const top = highest * 1.04;
    const y = (/** @type {number} */ bytes) =>
      PLOT.bottom - (bytes / top) * (PLOT.bottom - PLOT.top);
    const sizeAxis = multiples(0, top, stride).flatMap((bytes) => [
      svg("path", {
        class: bytes ? "grid" : "axis",
        d: `M${PLOT.left} ${y(bytes)}H${this.x(this.end)}`,
      }),
      svg("text", { x: PLOT.left - 6, y: y(bytes) + 4, "text-anchor": "end" }, size(bytes)),
    ]);
    this.picture.setAttribute("viewBox", `0 0 ${this.width} ${PLOT.height}`);
    refill(this.picture, this.areas(y), sizeAxis, this.timeAxis(), this.marker);
  }

  /** Marks a step, and says who held what in it. @param {number} step */
  point(step) {
    this.cursor = Math.min(Math.max(step, this.first), this.end - 1);
    const [from, to] = [this.anchor ?? this.cursor, this.cursor].sort((a, b) => a - b);
    this.marker.setAttribute("x", String(this.x(from)));
    this.marker.setAttribute("width", String(this.x(to + 1) - this.x(from)));
    const rows = this.bands
      .filter(({ held }) => held[this.cursor])
      .map((band) =>
        html("div", {}, swatch(band), html("span", {}, band.name), size(band.held[this.cursor])),
      );
    const title = `${size(this.totals[this.cursor])} at ${clockTime(this.cursor * this.stepMilliseconds)}`;
    refill(this.tip, html("b", {}, title), rows.reverse());
    this.tip.classList.toggle("right", this.x(this.cursor) < this.width / 2);
    this.tip.hidden = false;
  }

  leave() {
    this.anchor = undefined;
    this.tip.hidden = true;
    this.marker.setAttribute("width", "0");
  }

  /** @param {PointerEvent} event */
  press(event) {
    this.picture.setPointerCapture(event.pointerId);
    this.point(this.stepAt(event));
    this.anchor = this.cursor;
  }

  release() {
    const [from, to] = [this.anchor ?? this.cursor, this.cursor].sort((a, b) => a - b);
    this.anchor = undefined;
    if (to - from > 1) this.zoom(from, to + 1 - from);
    this.point(this.cursor);
  }

  /** @param {number} first @param {number} length */
  zoom(first, length) {
    const steps = Math.min(Math.max(Math.round(length), FEWEST_STEPS), this.steps);
    this.first = Math.min(Math.max(Math.round(first), 0), this.steps - steps);
    this.end = this.first + steps;
    this.draw();
  }

  /** Zooms around the cursor. @param {number} factor */
  scale(factor) {
    const length = (this.end - this.first) * factor;
    this.zoom(this.cursor - length / 2, length);
  }

  /** @param {number} step */
  walkTo(step) {
    const length = this.end - this.first;
    if (step < this.first) this.zoom(step, length);
    if (step >= this.end) this.zoom(step + 1 - length, length);
    this.cursor = step;
  }

  /** @param {KeyboardEvent} event */
  type(event) {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => this.walkTo(this.cursor - 1),
      ArrowRight: () => this.walkTo(this.cursor + 1),
      Home: () => this.walkTo(0),
      End: () => this.walkTo(this.steps - 1),
      "+": () => this.scale(0.5),
      "-": () => this.scale(2),
      Escape: () => this.zoom(0, this.steps),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    this.point(this.cursor);
  }

  /** @param {number} width */
  resize(width) {
    if (!width || width === this.width) return;
    this.width = width;
    this.draw();
  }
}

/** @param {Timeline} timeline */
export function chartView(timeline) {
  const chart = new Chart(timeline);
  const plot = html("div", { class: "plot" }, chart.picture, chart.tip);
  new ResizeObserver(() => chart.resize(plot.clientWidth)).observe(plot);
  const tools = html(
    "p",
    { class: "tools" },
    button("Zoom in", () => chart.scale(0.5)),
    button("Zoom out", () => chart.scale(2)),
    button("Show all", () => chart.zoom(0, chart.steps)),
    dim("Drag to zoom. Keys: ← → + − Esc"),
  );
  const legend = chart.bands.map((band) =>
    html("li", {}, swatch(band), html("code", {}, band.name), dim(band.note)),
  );
  return html("figure", { class: "chart" }, tools, plot, html("ul", { class: "legend" }, legend));
}
