// markup/html.py: Markdown to safe HTML, and text to Markdown that stays text.
import { parse } from "./blocks.js";
import { chunks } from "./text.js";

const SPECIAL = /[\\`*[\]<>|~&]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;

/** @param {string} text */
export const escapeMarks = (text) => text.replace(SPECIAL, "\\$&");
/** @param {string} text */
export const escape = (text) => escapeMarks(chunks(text).join(" "));
/** @param {string} text */
const escapeHtml = (text) => text.replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`);
/** @param {string} url @param {RegExp} unsafe */
function encoded(url, unsafe) {
  const escapeByte = (/** @type {number} */ byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  return url.replace(unsafe, (run) => Array.from(new TextEncoder().encode(run), escapeByte).join(""));
}

/** An address as Markdown may hold it. @param {string} url */
export const target = (url) => encoded(url, /[^\w.~%/:?#@!$&+,;=-]+/g);
/** @param {string} label @param {string} url */
export const link = (label, url) => `[${escape(label)}](${target(url)})`;
/** @param {string} markdown */
export const toHtml = (markdown) => render(parse(markdown));

/** Rendered HTML with `<mark>` around the first run of text that reads as `words`, which are Markdown. @param {string} html @param {string} words */
export function marked(html, words) {
  const lettersOf = (/** @type {string} */ text) => [...text.matchAll(/<[^>]*>|&#?\w+;|([\p{L}\p{N}])/gu)].filter((found) => found[1]);
  const [wanted, letters] = [lettersOf(toHtml(words)), lettersOf(html)];
  const at = letters.findIndex((_, from) => wanted.every((letter, step) => letter[1] === letters[from + step]?.[1]));
  if (!wanted.length || at < 0) return html;
  const [start, last] = [letters[at].index, letters[at + wanted.length - 1]];
  const after = html.slice(last.index + last[1].length).replace(/^[.!?)]+/, "");
  const inside = html.slice(start, html.length - after.length);
  return html.slice(0, start) + inside.replace(/<[^>]*>|\n+(?=<)|([^<]+)/g, (run, text) => (text ? `<mark>${text}</mark>` : run)) + after;
}

/** @param {(Tree | string)[]} nodes @param {boolean} tight Whether paragraphs go without their tags. @returns {string} */
export function render(nodes, tight = false) {
  return nodes.map((node) => (typeof node === "string" ? escapeHtml(node) : renderNode(node, tight))).join("");
}

/** @param {Tree} node @param {boolean} tight */
function renderNode({ tag, children, href = "", language, start = 1, loose, source }, tight) {
  if (tag === "entity") return children.join("");
  const inner = render(children, tag === "li" ? tight : loose === false);
  const address = escapeHtml(encoded(href, /[^\w.~%/:?#@!$&+,;=*'()-]+/g));
  if (!tag) return inner;
  if (tag === "a") return `<a ${source ? `class="quoth-cite" data-source="${source}" ` : ""}href="${address}">${inner}</a>`;
  if (tag === "br" || tag === "hr") return `<${tag} />\n`;
  if (tag === "p" && tight) return `${inner}\n`;
  if (tag === "pre") return `<pre><code${language ? ` class="language-${escapeHtml(language)}"` : ""}>${inner}</code></pre>\n`;
  // A line break after each block keeps its words apart for a screen reader.
  return `<${tag}${start === 1 ? "" : ` start="${start}"`}>${inner}</${tag}>${/^(?:em|strong|s|code)$/.test(tag) ? "" : "\n"}`;
}
