// search/query.py: a reader's question, made ready for search.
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
  const text = isEnglish(reworded) ? await corrected(engine, reworded) : reworded;
  const context = slice(wholeContext, -CONTEXT_CHARS);
  const says = new Map(terms(text).map((term) => [term, 1]));
  for (const term of terms(context)) if (!says.has(term)) says.set(term, rules.retrieval.context_weight);
  const weights = new Map([...says].slice(0, MOST_TERMS).map(([term, say]) => [term, say * (light.has(term) ? LIGHT_WEIGHT : 1)]));
  const names = chunks(text).filter((chunk, at, all) => {
    const opens = /[.?!:]$/.test(all[at - 1] ?? ".") && /^\p{Lu}/u.test(chunk);
    return NAME.test(opens ? chunk.slice(1) : chunk);
  });
  return { text, context, weights, names: new Set(names.flatMap(terms)), english: isEnglish(`${context} ${text}`) };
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
