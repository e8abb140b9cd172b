// search/query.py: a reader's question, made ready for search.
import { isPasted, message, pastePatterns } from "./pasted.js";
import { corrected } from "./spelling.js";
import { chunks, slice } from "./text.js";

const MOST_TERMS = 64;
const CONTEXT_CHARS = 400;
const LIGHT_WEIGHT = 0.3;
const NAME = /[A-Z0-9_`]|[a-z][.:/][a-z]|^-/;

/** @param {Engine} engine @param {string} question @param {string} wholeContext @returns {Promise<Query>} */
export async function makeQuery(engine, question, wholeContext) {
  const { rules, terms, light, isEnglish } = engine;
  const reworded = withSynonyms(question, rules.synonyms);
  const respelled = isEnglish(reworded) ? await corrected(engine, reworded) : reworded;
  const patterns = pastePatterns(rules);
  const pasted = isPasted(patterns, respelled);
  const text = pasted ? message(patterns, respelled) : respelled;
  const context = slice(wholeContext, -CONTEXT_CHARS);
  const names = new Set((pasted ? [...(text.match(patterns.name) ?? [])] : nameChunks(text)).flatMap(terms));
  const own = [...terms(text), ...(pasted ? [] : stopwordNames(engine, text, !context))];
  // A plain word in quotes may well be the reader's own, though the docs have it too.
  const said = new Set(pasted ? terms(text.replace(patterns.quoted, (value) => (/^.[a-z]+.$/.test(value) ? " " : value))) : own);
  const says = new Map(own.map((term) => [term, said.has(term) ? 1 : LIGHT_WEIGHT]));
  for (const term of terms(context)) if (!says.has(term)) says.set(term, rules.retrieval.context_weight);
  const meant = new Set(chunks(text).length <= 2 && !context ? own : isUpper(text) ? [] : names);
  const isLight = (/** @type {string} */ term) => light.has(term) && !meant.has(term);
  const weights = new Map([...says].slice(0, MOST_TERMS).map(([term, say]) => [term, say * (isLight(term) ? LIGHT_WEIGHT : 1)]));
  return { text, context, weights, names, english: isEnglish(`${context} ${text}`), pasted };
}

/** @param {string} text */
const isUpper = (text) => /\p{Lu}/u.test(text) && !/\p{Ll}/u.test(text);

/** @param {string} text */
function nameChunks(text) {
  return chunks(text).filter((chunk, at, all) => {
    const opens = /[.?!:]$/.test(all[at - 1] ?? ".") && /^\p{Lu}/u.test(chunk);
    return NAME.test(opens ? chunk.slice(1) : chunk);
  });
}

/** The stopwords that the reader means as names. @param {Engine} engine @param {string} text @param {boolean} alone */
function stopwordNames({ stopwords }, text, alone) {
  const shouted = isUpper(text) && chunks(text).length > 2;
  return chunks(text).flatMap((chunk) => {
    const word = chunk.match(/^[`'"?,.()]*([A-Za-z]+)[`'"?,.()]*$/)?.[1] ?? "";
    const capitals = isUpper(word) && word !== "A" && word !== "I" && !shouted;
    const meant = capitals || chunk.includes(`\`${word}\``) || (alone && word === text.trim());
    return meant && stopwords.has(word.toLowerCase()) ? [word.toLowerCase()] : [];
  });
}

/** @param {string} question @param {Record<string, string>} synonyms */
function withSynonyms(question, synonyms) {
  const listed = Object.entries(synonyms).filter(([theirs]) => theirs.trim());
  if (!listed.length) return question;
  const lowered = new Map(listed.map(([theirs, ours]) => [theirs.toLowerCase(), ours]));
  const longestFirst = [...lowered.keys()].sort((a, b) => b.length - a.length);
  const pattern = longestFirst.map((theirs) => theirs.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|");
  return question.replace(new RegExp(`(?<![a-z0-9])(?:${pattern})(?![a-z0-9])`, "gi"), (found) => lowered.get(found.toLowerCase()) ?? found);
}
