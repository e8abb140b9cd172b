// markup/blocks.py and a few of Python's ways with strings. Lengths and offsets count code points, as they do there.

const SPACES = /[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+/;
const LINK = /!?\[((?:[^[\]\\]|\\.)*)\]\((?:[^()\s]|\([^()\s]*\))*(?: "[^"\n]*")?\)/g;
const MARKUP = /`+([^`\n]*)`+|\\([!-/:-@[-`{-~])|\*+(?=\S)|(?<=\S)\*+/g;
const EXAMPLE_MARK = /\[(?:[^[\]\\\n]|\\.){0,999}\]\([^()\s]* "…"\)/g;
const MARKUP_LINE = /^[ >]*(?:```|~~~).*|^[ |:-]{3,}$|^ *(?:>[ >]*|[-*+] )/gm;

/** @param {string} text */
export const size = (text) => [...text].length;
/** @param {string} text @param {number} start @param {number} [end] */
export const slice = (text, start, end) => [...text].slice(start, end).join("");
/** @param {string} text */
export const chunks = (text) => text.split(SPACES).filter(Boolean);
/** @param {Iterable<number>} numbers */
export const sum = (numbers) => [...numbers].reduce((total, number) => total + number, 0);
/** @template T @param {Iterable<T>} items */
export const distinct = (items) => [...new Set(items)];
/** @param {string[]} items */
export const pairs = (items) => items.slice(1).map((item, at) => `${items[at]} ${item}`);
/** The first of the greatest. @template T @param {T[]} items @param {(item: T) => number} value */
export const greatest = (items, value) => items.reduce((best, item) => (value(item) > value(best) ? item : best));
/** Fills the {slots}. @param {string} text @param {Record<string, string | number>} values */
export const filled = (text, values = {}) => text.replace(/\{([a-z_]+)\}/g, (_, slot) => String(values[slot]));

/** The words on one line, without markup or link targets. @param {string} markdown */
export function plain(markdown) {
  const text = markdown.replace(EXAMPLE_MARK, "").replace(MARKUP_LINE, "").replace(LINK, "$1");
  return chunks(text.replace(MARKUP, (_, code, escaped) => code || escaped || "")).join(" ");
}
