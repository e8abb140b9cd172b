// The small parts that rows are made of.
import { board } from "./board.js";
import { h } from "./dom.js";

const SHORT_CHARS = 200;
const NAME_CHARS = 100;

/** @param {import("./dom.js").Child[]} items */
export const facts = (...items) => h("p", { class: "facts muted" }, ...items.map((item) => item && h("span", {}, item)));

/** @param {import("./dom.js").Child} lead @param {import("./dom.js").Child[]} body */
export const row = (lead, ...body) => h("li", { tabindex: "-1" }, lead, h("div", {}, ...body));

/** @param {string} text */
export const shortened = (text, most = SHORT_CHARS) => ([...text].length > most ? `${[...text].slice(0, most).join("").trimEnd()}…` : text);

/** A reader's words. Long ones are cut, and open to a box that scrolls. @param {string} kind @param {string} text */
export function readersWords(kind, text) {
  const start = h("p", { class: kind, dir: "auto" }, shortened(text));
  if (shortened(text) === text) return start;
  const all = h("pre", { class: "whole", dir: "auto", tabindex: "0", role: "group", "aria-label": "The whole message" }, text);
  return h("div", {}, start, h("details", {}, h("summary", {}, "The whole message"), all));
}

/** A disclosure whose content is made when it first opens. @param {string} name @param {() => import("./dom.js").Child[]} make */
export function opening(name, make) {
  const details = h("details", {}, h("summary", {}, name));
  details.addEventListener("toggle", () => details.append(h("div", { class: "opened" }, ...make())), { once: true });
  return details;
}

/** A link if it is known where the docs are, and else its words. @param {string} url @param {(Node | string)[]} words */
function docsLink(url, ...words) {
  const base = board.docsUrl ? new URL(board.docsUrl.replace(/\/?$/, "/"), location.href) : undefined;
  const address = url && URL.canParse(url, base) ? new URL(url, base) : null;
  const leads = address && /^https?:$/.test(address.protocol);
  return leads ? h("a", { href: address.href, target: "_blank", rel: "noreferrer" }, ...words) : h("span", { class: "place" }, ...words);
}

/** @param {import("./types.js").Place} place */
export const nameOf = ({ page, title, above, heading }) => shortened(heading && heading !== title ? [title, above, heading].filter(Boolean).join(" › ") : title || page, NAME_CHARS);

/** @param {import("./types.js").Place} section */
export const place = (section) => docsLink(section.url, h("bdi", {}, nameOf(section)));

/** Markdown as the server rendered it, which lets no markup of the text's own through. @param {string} html @param {string} name */
export function prose(html, name) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  for (const link of body.querySelectorAll("a")) link.replaceWith(docsLink(link.getAttribute("href") ?? "", ...link.childNodes));
  for (const heading of body.querySelectorAll("h1, h2, h3, h4, h5, h6")) heading.replaceWith(h("p", {}, h("b", {}, ...heading.childNodes)));
  return h("div", { class: "prose", dir: "auto", tabindex: "0", role: "group", "aria-label": name }, ...body.childNodes);
}
