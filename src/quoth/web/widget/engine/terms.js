// language/terms.py and detection.py: text to the terms that the index holds, and whether it is English.
import { stemEnglish } from "./stem.js";
import { chunks, distinct, size, slice, sum } from "./text.js";

const LONGEST_TERM = 60;
const FOREIGN_STEM = 6;
const UNSPACED = "\\u0e00-\\u0e7f\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af";
const LETTERS = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+`;
const TOKEN = new RegExp(`([${UNSPACED}]+)|${LETTERS}(?:[._-]{1,2}${LETTERS})*`, "gu");
const PART_BREAK = /[._-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const [WORD_BOUND, LOANWORD_BOUND] = [40, 10];
const CODE = /[0-9_/=@`\\]|[A-Za-z][.:][A-Za-z]|[a-z][A-Z]|^-/;
const NAME = /^["'“‘(]?[A-Z]/;
const LATIN_WORD = /[a-z\u00df-\u00f6\u00f8-\u024f\u1e00-\u1eff]{1,30}/g;

/** @param {string} text @returns {string[]} */
export const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
/** @param {string} word */
export const stem = (word) => (/^[\0-\x7f]*$/.test(word) ? stemEnglish(word) : slice(word, 0, FOREIGN_STEM));

/** @param {Rules["terms"]} lists @param {Rules["language"]} model */
export function createLanguage(lists, { bias, weights }) {
  const stopwords = new Set(lists.stopwords);

  /** @param {string} word */
  function foreignness(word) {
    const marked = `^${word}$`;
    const runs = [1, 2, 3, 4].flatMap((length) => [...marked.slice(length - 1)].map((_, at) => marked.slice(at, at + length)));
    const total = bias + sum(distinct([marked, ...runs]).map((gram) => (Object.hasOwn(weights, gram) ? weights[gram] : 0)));
    return Math.max(stopwords.has(word) ? -WORD_BOUND : -LOANWORD_BOUND, Math.min(WORD_BOUND, total));
  }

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
      if (2 * count((word) => /[^\0-\u036f]/.test(word)) > Math.max(1, english)) return false;
      const prose = chunks(text.normalize("NFC")).filter((chunk, at) => !CODE.test(chunk) && !(at && NAME.test(chunk)));
      return sum((prose.join(" ").toLowerCase().match(LATIN_WORD) ?? []).map(foreignness)) <= WORD_BOUND;
    },
  };
}
