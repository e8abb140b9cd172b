// search/pasted.py: the message in a pasted error, log or traceback.
import { chunks } from "./text.js";

/** @param {Rules} rules @returns {Record<string, RegExp>} */
export const pastePatterns = (rules) =>
  Object.fromEntries(Object.entries(rules.terms.pasted).map(([name, source]) => [name, new RegExp(source, "gm")]));

/** @param {Record<string, RegExp>} patterns @param {string} text */
export function isPasted(patterns, text) {
  const has = (/** @type {string} */ name) => text.search(patterns[name]) >= 0;
  return has("frame") || has("label") || ((has("detail") || has("quoted")) && has("failure") && !has("question"));
}

/** @param {Record<string, RegExp>} patterns @param {string} text */
export function message({ frame, detail }, text) {
  const kept = text.replaceAll("\r", "").replace(frame, " ").replace(detail, " ");
  return chunks(kept).filter((chunk) => /[\p{L}\p{N}]/u.test(chunk)).join(" ") || text;
}
