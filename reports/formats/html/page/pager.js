// Shows a long list a page at a time, so that its length costs nothing. A printout has all of it.
import { button, html } from "./dom.js";
import { digits } from "./units.js";

/** @template T */
export class Pager {
  /** @type {T[]} */
  items = [];
  first = 0;
  position = html("span", {});
  previous = button("Previous", () => this.turnTo(this.first - this.length));
  next = button("Next", () => this.turnTo(this.first + this.length));
  controls = html("p", { class: "pager" }, this.previous, this.position, this.next);

  /** @param {number} length @param {(items: T[], isPrinted: boolean) => void} draw */
  constructor(length, draw) {
    this.length = length;
    this.draw = draw;
    addEventListener("beforeprint", () => draw(this.items, true));
    addEventListener("afterprint", () => this.turnTo(this.first));
  }

  /** @param {T[]} items */
  show(items) {
    this.items = items;
    this.turnTo(0);
  }

  /** Shows the page that has this item. @param {number} index */
  turnTo(index) {
    if (index < 0 || (index > 0 && index >= this.items.length)) return;
    this.first = index - (index % this.length);
    const end = Math.min(this.first + this.length, this.items.length);
    this.draw(this.items.slice(this.first, end), false);
    this.controls.hidden = this.items.length <= this.length;
    this.position.textContent = `${digits(this.first + 1)}–${digits(end)} of ${digits(this.items.length)}`;
    // A button that is really disabled would lose the keyboard's focus.
    this.previous.setAttribute("aria-disabled", String(this.first === 0));
    this.next.setAttribute("aria-disabled", String(end === this.items.length));
  }
}
