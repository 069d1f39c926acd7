// Builds elements. A text only ever becomes a text node, so no name in a report can become markup.

/** @typedef {Node | string | false | undefined | (Node | string | false | undefined)[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * An attribute that is a function listens to the event of its name.
 * @template {Element} E
 * @param {E} node @param {Attributes} attributes @param {Child[]} children
 */
function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false)
      node.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {Child[]} children
 */
export function html(tag, attributes, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Element} node @param {Child[]} children */
export function refill(node, ...children) {
  node.replaceChildren();
  furnish(node, {}, children);
}

/** @param {Child[]} children */
export function dim(...children) {
  return html("span", { class: "dim" }, ...children);
}

/** @param {string} label @param {() => void} click */
export function button(label, click) {
  return html("button", { type: "button", click }, label);
}

/** @param {string} id @param {string} title @param {Child[]} children */
export function section(id, title, ...children) {
  return html("section", { id }, html("h2", {}, title), ...children);
}

/** @param {string[]} texts */
export function bullets(texts) {
  const items = texts.map((text) => html("li", {}, text));
  return html("ul", {}, items);
}
