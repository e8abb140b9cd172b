// search/spelling.py: typos, corrected against the docs' words that start with the same letter.
import { stem } from "./terms.js";

const ALONE = /(?<![\p{L}\p{N}_`./:@-])[A-Za-z][a-z]{3,23}(?![\p{L}\p{N}_`/:@-]|\.[\p{L}\p{N}_])/gu;
const MOST_CORRECTIONS = 8;

/** @param {Engine} engine @param {string} question */
export async function corrected({ store, stopwords }, question) {
  const candidates = [...question.matchAll(ALONE)].filter(
    ({ 0: word, index }) => !(index && /^[A-Z]/.test(word)) && !stopwords.has(word.toLowerCase()),
  );
  const holders = await Promise.all(candidates.map(([word]) => store.postings(stem(word.toLowerCase()))));
  const unknown = candidates.filter((_, at) => !holders[at].size).slice(0, MOST_CORRECTIONS);
  const nearby = await Promise.all(unknown.map(([word]) => store.words(word[0].toLowerCase())));
  const corrections = new Map(unknown.map(({ 0: word, index }, at) => [index, nearest(word.toLowerCase(), nearby[at])]));
  return question.replace(ALONE, (word, index) => corrections.get(index) ?? word);
}

/** @param {string} word @param {string[]} commonestFirst */
function nearest(word, commonestFirst) {
  const letters = (/** @type {string} */ text) => [...text].sort().join("");
  // One letter changed in a short word more often makes another word than a slip.
  const slips = commonestFirst
    .filter((other) => Math.abs(other.length - word.length) <= 2)
    .filter((other) => word.length > 5 || other.length > word.length || letters(other) === letters(word))
    .map((other) => ({ other, apart: distance(word, other) }));
  return slips.filter(({ apart }) => apart <= (word.length > 7 ? 2 : 1)).sort((a, b) => a.apart - b.apart)[0]?.other;
}

/** The edits between two words, where swapping neighbours is one. @param {string} a @param {string} b */
function distance(a, b) {
  const rows = [Array.from({ length: b.length + 1 }, (_, at) => at)];
  for (let i = 1; i <= a.length; i += 1) {
    const row = (rows[i] = [i]);
    for (let j = 1; j <= b.length; j += 1) {
      row[j] = Math.min(rows[i - 1][j] + 1, row[j - 1] + 1, rows[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
    }
  }
  return rows[a.length][b.length];
}
