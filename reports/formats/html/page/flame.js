// A flame graph of the peak: callers above their callees, each as wide as the bytes that it led to.
import { data } from "./data.js";
import { dim, html, refill } from "./dom.js";
import { codeOf, positionOf } from "./stacks.js";
import { size } from "./units.js";

/**
 * @typedef {object} Flame
 * @property {string} name
 * @property {Frame} [frame]
 * @property {number} bytes
 * @property {Flame} [parent]
 * @property {Map<string, Flame>} children
 */

const NARROWEST_SHARE = 0.003;

/** The user's frames from the outermost on, then the package's line, and last the call. @param {Site} site */
function pathOf({ stack, what }) {
  const all = stack.frames.map((number) => data.frames[number]);
  const frames = all.some(({ own }) => own) ? all.filter(({ own }) => own) : all;
  const named = frames
    .reverse()
    .map((frame) => ({ name: `${positionOf(frame)} ${frame.function ?? ""}`, frame }));
  const leaves = [all[0]?.via, what].flatMap((name) => (name ? [{ name, frame: undefined }] : []));
  return [...named, ...leaves];
}

/** @param {Site[]} sites */
function treeOf(sites) {
  /** @type {Flame} */
  const root = { name: "all", bytes: 0, children: new Map() };
  for (const site of sites) {
    let parent = root;
    root.bytes += site.bytes;
    for (const { name, frame } of pathOf(site)) {
      const key = `${name} ${frame?.file}`;
      const child = parent.children.get(key) ?? {
        name,
        frame,
        bytes: 0,
        parent,
        children: new Map(),
      };
      parent.children.set(key, child);
      child.bytes += site.bytes;
      parent = child;
    }
  }
  return root;
}

/** A function keeps its colour wherever it appears. @param {Flame} flame */
function hueOf({ frame }) {
  const letters = [...`${frame?.function}${frame?.file}`];
  return letters.reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 50, 0);
}

class FlameGraph {
  graph = html("div", { class: "flames" });
  caption = html(
    "figcaption",
    { role: "status" },
    dim("Choose a box to zoom in, and one above it to zoom out."),
  );

  /** @param {Site[]} sites */
  constructor(sites) {
    this.root = treeOf(sites);
    this.zoom(this.root);
  }

  /** @param {Flame} flame */
  describe({ name, bytes, frame }) {
    const share = ((100 * bytes) / this.root.bytes).toFixed(1);
    refill(
      this.caption,
      html("b", {}, `${size(bytes)}, ${share}%`),
      ` ${name} `,
      frame && html("code", { class: "code" }, codeOf(frame)),
    );
  }

  /** @param {Flame} flame */
  box(flame) {
    const attributes = {
      type: "button",
      class: flame.frame?.own && "own",
      style: `--hue: ${hueOf(flame)}`,
      click: () => this.zoom(flame).focus(),
      pointerenter: () => this.describe(flame),
      focus: () => this.describe(flame),
    };
    return html("button", attributes, html("span", {}, `${flame.name} · ${size(flame.bytes)}`));
  }

  /** @param {Flame} flame @param {number} least @returns {HTMLElement} */
  below(flame, least) {
    const columns = [...flame.children.values()]
      .filter(({ bytes }) => bytes >= least)
      .sort((a, b) => b.bytes - a.bytes)
      .map((child) =>
        html(
          "div",
          { style: `width: ${(100 * child.bytes) / flame.bytes}%` },
          this.box(child),
          this.below(child, least),
        ),
      );
    return html("div", { class: "callees" }, columns);
  }

  /** Gives the flame the whole width, and returns its box. @param {Flame} flame */
  zoom(flame) {
    const chosen = this.box(flame);
    refill(this.graph, chosen, this.below(flame, flame.bytes * NARROWEST_SHARE));
    for (let caller = flame.parent; caller; caller = caller.parent) {
      const box = this.box(caller);
      box.classList.add("caller");
      this.graph.prepend(box);
    }
    return chosen;
  }
}

/** @param {Site[]} sites */
export function flameView(sites) {
  const { graph, caption } = new FlameGraph(sites);
  return html("figure", { class: "flame" }, graph, caption);
}
