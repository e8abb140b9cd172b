// language/terms.py: text to the terms that the index holds.
import { stemEnglish } from "./stem.js";
import { chunks, size, slice } from "./text.js";

const LONGEST_TERM = 60;
const FOREIGN_STEM = 6;
const UNSPACED = "\\u0e00-\\u0e7f\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af";
const LETTERS = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+`;
const TOKEN = new RegExp(`([${UNSPACED}]+)|${LETTERS}(?:[._-]{1,2}${LETTERS})*`, "gu");
const PART_BREAK = /[._-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;

/** @param {string} text @returns {string[]} */
export const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
/** @param {string} word */
export const stem = (word) => (/^[\0-\x7f]*$/.test(word) ? stemEnglish(word) : slice(word, 0, FOREIGN_STEM));

/** @param {Rules["terms"]} lists */
export function createLanguage(lists) {
  const [stopwords, otherWords] = [new Set(lists.stopwords), new Set(lists.other_function_words)];

  /** @param {RegExpExecArray} match */
  function tokenTerms([token, run]) {
    if (run) return Array.from({ length: Math.max(1, run.length - 1) }, (_, at) => run.slice(at, at + 2));
    const parts = token.split(PART_BREAK).map((part) => part.toLowerCase());
    const joined = parts.length > 1 ? [/^\p{Nd}/u.test(token) ? token.toLowerCase() : stem(parts.join(""))] : [];
    return [...joined, ...parts.filter((part) => !stopwords.has(part)).map(stem)];
  }

  return {
    stopwords,
    light: new Set(lists.light_words.map(stem)),

    /** @param {string} text */
    terms(text) {
      const bare = chunks(text).join(" ").normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
      return [...bare.matchAll(TOKEN)].flatMap(tokenTerms).filter((term) => size(term) <= LONGEST_TERM);
    },

    /** @param {string} text */
    isEnglish(text) {
      const count = (/** @type {(word: string) => boolean} */ test) => words(text).filter(test).length;
      const english = count((word) => stopwords.has(word) && (word.length > 1 || word === "i"));
      return 2 * count((word) => /[^\0-\u036f]/.test(word)) + count((word) => otherWords.has(word)) <= Math.max(1, english);
    },
  };
}
