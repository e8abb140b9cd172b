// Building elements. Text only ever goes in as text.

/** Strokes on a 24 by 24 grid. */
const ICONS = {
  quote: "M4 7h6v6q0 4-4 5M4 7v6h6M14 7h6v6q0 4-4 5M14 7v6h6",
  spark: "M12 3q1 8 9 9-8 1-9 9-1-8-9-9 8-1 9-9z",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  search: "M11 4a7 7 0 100 14 7 7 0 000-14zM16 16l5 5",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M8 8h8v8H8zM10 10h4v4h-4zM12 11v2",
  close: "M6 6l12 12M18 6L6 18",
  new: "M11 5H6a2 2 0 00-2 2v11a2 2 0 002 2h11a2 2 0 002-2v-5M18 3l3 3-8 8-4 1 1-4z",
  info: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 11v5M12 8v.01",
  copy: "M11 9h7a2 2 0 012 2v7a2 2 0 01-2 2h-7a2 2 0 01-2-2v-7a2 2 0 012-2zM5 15q-1 0-1-2V6a2 2 0 012-2h7q2 0 2 1",
  check: "M5 13l4 4L19 7",
  thumb: "M8 11v9H4v-9zM8 11l4-8q3 1 2 4l-1 3h5q3 0 2 3l-1 5q-1 2-3 2H8",
  shield: "M12 3l8 3v6q0 6-8 9-8-3-8-9V6zM12 8v4M12 15v.01",
};

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An attribute that is false or undefined is left out, and a function listens to the event of its name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, ...children);
}

/** @template {Element} Parent @param {Parent} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return parent;
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", ICONS[name]);
  return svg;
}

/** @param {keyof typeof ICONS} name @param {string} label @param {() => unknown} click */
export function iconButton(name, label, click, kind = "") {
  return h("button", { type: "button", class: `tool ${kind}`, "aria-label": label, title: label, click }, icon(name));
}

/** Safari ends a composition before it reports the key that ended it, and leaves only the code 229. @param {KeyboardEvent} event */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}
