// search/spelling.py: a question respelled as the docs spell it.
import { isPasted, pastePatterns } from "./pasted.js";
import { nameParts, stem, wholeTerm, words } from "./terms.js";
import { chunks, distinct, greatest, pairs } from "./text.js";

const [SHORTEST_WORD, LONGEST_WORD] = [3, 24];
const MOST_CORRECTIONS = 8;
const SHORT_QUERY = 4;
const NAME =
  /(?<![\p{L}\p{N}_./:@])(?<![\p{L}\p{N}_]-)[A-Za-z][A-Za-z0-9]*(?:[._-][A-Za-z0-9]+)*(?![\p{L}\p{N}_/@+#]|[.:-][\p{L}\p{N}_])/gu;
const NUMBERED = /^([A-Za-z]+)([0-9]+(?:\.[0-9]+)*)$/;
const LETTERS = /^[A-Za-z]+$/;

/** @param {Engine} engine @param {string} question */
export async function corrected({ store, stopwords, terms, rules }, question) {
  const holders = async (/** @type {string} */ term) => (await store.postings(term)).size;
  const holds = async (/** @type {string} */ name) => (await holders(wholeTerm(name))) > 0;
  const isEnglishWord = async (/** @type {string} */ word) => (await store.words(word[0])).includes(stem(word));
  const ofLength = async (/** @type {number} */ length) =>
    length < SHORTEST_WORD || length > LONGEST_WORD ? [] : (await store.words(String(length))).filter(Boolean);

  /** How many passages, or pages, hold all the terms. @param {string[]} found */
  async function together(found, onPage = false) {
    const held = await Promise.all(found.map((term) => store.postings(term)));
    const [first = [], ...others] = held.map((repeats) => new Set([...repeats.keys()].map((at) => (onPage ? store.pageOf[at] : at))));
    return [...first].filter((at) => others.every((places) => places.has(at))).length;
  }

  /** @param {string[]} found */
  const belongTogether = async (found) => 2 * (await together(found)) > Math.min(...(await Promise.all(found.map(holders))));

  /** @param {string} word @param {number} edits */
  async function near(word, edits) {
    const known = await Promise.all([1, 0, -1, 2, -2].slice(0, 1 + 2 * edits).map((step) => ofLength(word.length + step)));
    return known.flat().filter((other) => distance(word, other) <= edits);
  }

  /** One slip, two words run together, or two slips. @param {string} word */
  async function respelled(word) {
    const cuts = Array.from({ length: word.length - 2 * SHORTEST_WORD + 1 }, (_, at) => at + SHORTEST_WORD);
    const splits = cuts.map((at) => [word.slice(0, at), word.slice(at)]);
    const isReal = async (/** @type {string} */ half) => stopwords.has(half) || isEnglishWord(half);
    const compound = Boolean(await firstWith(splits, async ([first, second]) => (await isReal(first)) && isReal(second)));
    const slips = (await near(word, 1)).filter((other) => isSlip(word, other, compound));
    const alike = slips.filter((other) => other[0] === word[0]);
    const counted = await Promise.all((alike.length ? alike : slips).map(async (other) => ({ other, count: await holders(stem(other)) })));
    if (counted.length) return greatest(counted, ({ count }) => count).other;
    const isOwn = async (/** @type {string} */ half) => !stopwords.has(half) && (await ofLength(half.length)).includes(half);
    const phrase = await firstWith(splits, async (halves) => (await isOwn(halves[0])) && (await isOwn(halves[1])) && belongTogether(halves.map(stem)));
    if (phrase) return phrase.join(" ");
    return word.length <= 7 || compound ? undefined : (await near(word, 2)).find((other) => other[0] === word[0]);
  }

  /** A name in the pieces that the docs have. @param {string} name */
  async function parted(name) {
    const numbered = name.match(NUMBERED);
    if (numbered) {
      const pieces = `${numbered[1]} ${numbered[2]}`.replace(/^v /i, "");
      return (await together(terms(pieces))) ? pieces : undefined;
    }
    if (/\.[0-9]/.test(name)) return undefined;
    const dotted = name.includes(".");
    const links = dotted ? name.split(".") : pairs(nameParts(name)).map((pair) => pair.replace(" ", "_"));
    const found = links.map(wholeTerm);
    const known = dotted && name === name.toLowerCase() ? belongTogether(found) : together(found, dotted);
    return (await known) ? links.join(" ") : undefined;
  }

  /** The identifier of the docs that differs by a slip in one part. @param {string} name */
  async function mended(name) {
    const parts = nameParts(name);
    for (const [at, part] of parts.entries()) {
      if (part.length < SHORTEST_WORD || !LETTERS.test(part) || stopwords.has(part.toLowerCase()) || (await holds(part))) continue;
      const names = (await near(part.toLowerCase(), 1)).map((other) => [...parts.slice(0, at), other, ...parts.slice(at + 1)].join("_"));
      const found = await firstWith(names, holds);
      if (found) return found;
    }
    return undefined;
  }

  /** Keywords that spell a name of the docs, with hyphens between. @param {string} text */
  async function joined(text) {
    const typed = chunks(text);
    const name = typed.join("-");
    const plain = typed.every((chunk) => /^[A-Za-z0-9]{2,}$/.test(chunk));
    if (typed.length < 2 || !plain || stopwords.has(typed[0].toLowerCase()) || !(await holds(name))) return text;
    return typed.length > 2 || (await holders(wholeTerm(name))) > (await together(terms(text))) ? name : text;
  }

  const patterns = pastePatterns(rules);
  if (isPasted(patterns, question)) {
    const values = distinct(question.match(patterns.quoted) ?? []);
    const held = await Promise.all(values.map((value) => together(terms(words(value).join(" ")))));
    return question.replace(patterns.quoted, (value) => (held[values.indexOf(value)] ? value : `${value[0]}_${value.slice(-1)}`));
  }

  const short = chunks(question).length <= SHORT_QUERY;
  const isIdentifier = (/** @type {string} */ name) => !LETTERS.test(name) || nameParts(name).length > 1;

  /** @param {RegExpExecArray} match */
  async function isSuspect({ 0: name, index }) {
    const word = name.toLowerCase();
    if (stopwords.has(word) || name.length > 3 * LONGEST_WORD || (await holds(name))) return false;
    if (isIdentifier(name)) return true;
    const isName = ["`", "-"].includes(question[index - 1]) || (name !== word && index > 0);
    return word.length >= 4 && (short || !isName) && !(await isEnglishWord(word));
  }

  const matches = [...question.matchAll(NAME)];
  const suspect = await Promise.all(matches.map(isSuspect));
  const tried = matches.filter((_, at) => suspect[at]).slice(0, MOST_CORRECTIONS);
  const readings = await Promise.all(
    tried.map(async ([name]) => (isIdentifier(name) ? ((await parted(name)) ?? mended(name)) : respelled(name.toLowerCase()))),
  );
  const corrections = new Map(tried.map(({ index }, at) => [index, readings[at]]));
  const text = question.replace(NAME, (name, index) => corrections.get(index) ?? name);
  return short ? joined(text) : text;
}

/** @template T @param {T[]} items @param {(item: T) => Promise<boolean>} test */
async function firstWith(items, test) {
  const passed = await Promise.all(items.map(test));
  return items.find((_, at) => passed[at]);
}

/** Whether one edit is likely a typo. @param {string} word @param {string} other @param {boolean} compound */
function isSlip(word, other, compound) {
  const letters = (/** @type {string} */ text) => [...text].sort().join("");
  if (letters(other) === letters(word)) return true;
  if (other[0] !== word[0] && (compound || word.length <= 4)) return false;
  return word.length > 5 || other.length > word.length;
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
