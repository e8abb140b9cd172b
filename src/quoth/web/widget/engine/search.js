// search/searcher.py without vectors: BM25 puts passages forward, and the best are read closely and ranked again.
import { textFeatures } from "./features.js";
import { idf, lexicalScores } from "./lexical.js";
import { makeQuery } from "./query.js";
import { sum } from "./text.js";

const CHANNEL_DEPTH = 40;
const POOL = 30;
const PASSAGES_OF_A_SECTION = 2;
const SECTIONS_SHOWN = 8;
const PAGES_SHOWN = 4;

/** @param {Numbers} weights @param {Numbers} features */
export const weighted = (weights, features) => sum(Object.entries(weights).map(([name, weight]) => weight * (features[name] ?? 0)));

/** @param {Rules} rules @param {"fuse" | "rank"} stage */
function weightsOf({ ranking, retrieval }, stage) {
  const scaled = (/** @type {string} */ name) => (ranking[stage][name] ?? 0) * retrieval.page_weight;
  return { ...ranking[stage], page_relative: scaled("page_relative"), page_bm25: scaled("page_bm25") };
}

/** @param {Engine} engine @param {string} question @param {string} context @param {boolean[]} [pages] Those in scope. @returns {Promise<Found>} */
export async function search(engine, question, context, pages) {
  const { store, rules } = engine;
  const query = await makeQuery(engine, question, context);
  const holders = await Promise.all([...query.weights.keys()].map(store.postings));
  const postings = new Map([...query.weights.keys()].map((term, at) => [term, holders[at]]));
  const worth = new Map([...query.weights].map(([term, weight], at) => [term, weight * idf(holders[at].size, store.lengths.length)]));
  const pool = fuse(engine, lexicalScores(store, query.weights, postings), pages);
  const close = await Promise.all(
    pool.slice(0, rules.retrieval.depth).map(async (hit) => {
      const features = { ...hit.features, ...textFeatures(engine, await store.passage(hit.passage), worth) };
      return { ...hit, features, score: weighted(weightsOf(rules, "rank"), features) };
    }),
  );
  const odds = close.map((hit) => Math.exp(hit.score - Math.max(...close.map((other) => other.score))));
  const ranked = close.map((hit, at) => ({ ...hit, share: odds[at] / sum(odds) })).sort((a, b) => b.score - a.score);
  return { query, worth, postings, hits: [...ranked, ...pool.slice(close.length)] };
}

/** @param {Engine} engine @param {ReturnType<typeof lexicalScores>} scores @param {boolean[]} [allowed] @returns {Hit[]} */
function fuse({ store, rules }, { passages, pages }, allowed) {
  const matching = [...passages.keys()].filter((at) => passages[at] && (!allowed || allowed[store.pageOf[at]]));
  const places = matching.sort((a, b) => passages[b] - passages[a]).slice(0, CHANNEL_DEPTH);
  const bestPage = Math.max(0, ...places.map((at) => pages[store.pageOf[at]])) || 1;
  const hits = places.map((passage) => {
    const [bm25, page] = [passages[passage], store.pageOf[passage]];
    const features = { bm25, bm25_relative: bm25 / passages[places[0]], page_bm25: pages[page], page_relative: pages[page] / bestPage };
    return { passage, number: store.sectionOf[passage], page, features, score: weighted(weightsOf(rules, "fuse"), features), share: 0 };
  });
  hits.sort((a, b) => b.score - a.score || a.passage - b.passage);
  const earlier = (/** @type {Hit} */ hit, /** @type {number} */ at) => hits.slice(0, at).filter((other) => other.number === hit.number);
  return hits.filter((hit, at) => earlier(hit, at).length < PASSAGES_OF_A_SECTION).slice(0, POOL);
}

/** The best distinct sections, from several pages where several match. No more of them are fetched than are needed. @param {Store} store @param {Hit[]} hits */
export async function bestSections(store, hits) {
  const firsts = hits.filter((hit, at) => hits.findIndex((other) => other.number === hit.number) === at);
  const repeats = firsts.filter((hit, at) => firsts.findIndex((other) => other.page === hit.page) < at);
  const crowding = repeats.slice(SECTIONS_SHOWN - PAGES_SHOWN);
  const waiting = [...firsts.filter((hit) => !crowding.includes(hit)), ...crowding];
  /** @type {Map<string, Section & {score: number}>} */
  const found = new Map();
  while (waiting.length && found.size < SECTIONS_SHOWN) {
    const next = waiting.splice(0, SECTIONS_SHOWN - found.size);
    for (const [at, section] of (await store.sections(next)).entries()) {
      const key = JSON.stringify([section.page, section.url, section.heading]);
      if (!found.has(key)) found.set(key, { ...section, score: next[at].score });
    }
  }
  return firsts.flatMap((hit) => [...found.values()].filter((section) => section.number === hit.number));
}
