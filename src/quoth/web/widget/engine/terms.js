// language/terms.py and detection.py: text to the terms that the index holds, and whether it is English.
import { stemEnglish } from "./stem.js";
import { chunks, distinct, size, slice, sum } from "./text.js";

const LONGEST_TERM = 60;
const FOREIGN_STEM = 6;
const HAN = "\\u3400-\\u9fff";
const UNSPACED = `\\u0e00-\\u0e7f\\u3040-\\u30fa\\u30fc-\\u30ff${HAN}\\uac00-\\ud7af`;
const LONE_HAN = new RegExp(`(?<![${HAN}])[${HAN}](?![${HAN}])`, "g");
const SYMBOL_NAME = /(?<![A-Za-z0-9])(?:[A-Za-z](?:\+\+|#(?![A-Za-z]))|\.(?:NET|Net|net)(?![A-Za-z]))/g;
const FLAG = /(?:^|(?<=[([`'"|,/]))-[A-Za-z](?![A-Za-z0-9_-])/g;
const VERSION = /^[vV]?([0-9]+(?:\.[0-9]+)+)(?:\.[xX])?$/;
const HEX = /^(?:0[xX][0-9A-Fa-f]+|[0-9][0-9A-Fa-f]{7})$/;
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
/** @param {string} name */
export const nameParts = (name) => name.split(PART_BREAK);
/** @param {string} name */
export const wholeTerm = (name) => stem(nameParts(name).join("").toLowerCase());
/** @param {string} name */
const spellSymbols = (name) => ` ${name.toLowerCase().replaceAll("+", "p").replace("#", "sharp").replace(".", "dot")} `;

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
    if (run?.length === 1) return [run];
    if (run) return [...Array.from({ length: run.length - 1 }, (_, at) => run.slice(at, at + 2)), ...(run.match(LONE_HAN) ?? [])];
    const numbers = token.match(VERSION)?.[1].split(".").slice(0, LONGEST_TERM);
    if (numbers) return numbers.slice(1).map((_, at) => numbers.slice(0, numbers.length - at).join("."));
    if (HEX.test(token)) return [token.toLowerCase()];
    const parts = nameParts(token).map((part) => part.toLowerCase());
    const joined = parts.length > 1 ? [/^\p{Nd}/u.test(token) ? token.toLowerCase() : stem(parts.join(""))] : [];
    return [...joined, ...parts.filter((part) => !stopwords.has(part)).map(stem)];
  }

  /** @param {string} chunk */
  function chunkTerms(chunk) {
    const bare = chunk.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
    const folded = bare.replace(/[^\0-\x7f]/g, (letter) => lists.plain_letters[letter] ?? letter);
    return [...(chunk.match(FLAG) ?? []), ...[...folded.replace(SYMBOL_NAME, spellSymbols).matchAll(TOKEN)].flatMap(tokenTerms)];
  }

  return {
    stopwords,
    light: new Set(lists.light_words.map(stem)),

    /** @param {string} text */
    terms: (text) => chunks(text).flatMap(chunkTerms).filter((term) => size(term) <= LONGEST_TERM),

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
