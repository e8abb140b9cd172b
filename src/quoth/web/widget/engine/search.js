// search/searcher.py without vectors: BM25 puts passages forward, and the best are read closely and ranked again.
import { coverage, passageTerms, repeats, textFeatures } from "./features.js";
import { idf, lexicalScores } from "./lexical.js";
import { makeQuery } from "./query.js";
import { distinct, sum } from "./text.js";

const CHANNEL_DEPTH = 40;
const POOL = 30;
const PASSAGES_OF_A_SECTION = 2;
const SECTIONS_SHOWN = 8;
const PAGES_SHOWN = 4;

/** @param {Numbers} weights @param {Numbers} features */
export const weighted = (weights, features) => sum(Object.entries(weights).map(([name, weight]) => weight * (features[name] ?? 0)));

/** A passage's score at a stage, as its section's questions correct it. @param {Rules} rules @param {"fuse" | "rank"} stage @param {Numbers} features */
function scoreOf({ ranking, retrieval }, stage, features) {
  const scaled = (/** @type {string} */ name) => (ranking[stage][name] ?? 0) * retrieval.page_weight;
  const base = weighted({ ...ranking[stage], page_relative: scaled("page_relative"), page_bm25: scaled("page_bm25") }, features);
  return base + (features.rehearsed ? weighted(ranking[`${stage}_rehearsed`], { ...features, base }) : 0);
}

/** @param {Engine} engine @param {string} question @param {string} context @param {boolean[]} [pages] Those in scope. @returns {Promise<Found>} */
export async function search(engine, question, context, pages) {
  const { store } = engine;
  const query = await makeQuery(engine, question, context);
  const holders = await Promise.all([...query.weights.keys()].map((term) => store.postings(term)));
  const postings = new Map([...query.weights.keys()].map((term, at) => [term, holders[at]]));
  const worth = new Map([...query.weights].map(([term, weight], at) => [term, weight * idf(holders[at].size, store.lengths.length)]));
  const questions = store.rehearsed ? await (await import("./rehearsed.js")).matchQuestions(store, query.weights) : undefined;
  const found = { query, worth, postings, questions, hits: fuse(engine, lexicalScores(store, query.weights, postings), pages, questions) };
  return { ...found, hits: await rank(engine, found) };
}

/** The terms that some passage holds, among those that pass a test. @param {Postings} postings @param {(passage: number) => boolean} test */
export const held = (postings, test) => [...postings].filter(([, holders]) => [...holders.keys()].some(test)).map(([term]) => term);

/** The best of the pool, ranked by their text too, then the rest. Of passages that say the same, one is kept. @param {Engine} engine @param {Found} found */
async function rank(engine, { query, worth, postings, hits: pool }) {
  const { store, rules } = engine;
  const wantsLegacy = new RegExp(rules.terms.legacy, "i").test(query.text);

  /** @param {Hit} hit */
  async function read(hit) {
    const passage = await store.passage(hit.passage);
    const text = passageTerms(engine, passage);
    const features = Object.assign(textFeatures(text, worth), hit.features);
    Object.assign(features, {
      traits: passage.traits,
      coverage: coverage(worth, held(postings, (at) => at === hit.passage)),
      section_coverage: coverage(worth, held(postings, (at) => store.sectionOf[at] === hit.number)),
      changelog: text.path.some((term) => term.includes(".") && worth.has(term)) ? 0 : passage.section.changelog,
      legacy: features.named || wantsLegacy ? 0 : passage.section.legacy,
      support: Math.log(pool.filter((other) => other.topic === hit.topic).length),
    });
    return { text, hit: { ...hit, features, score: scoreOf(rules, "rank", features) } };
  }

  const waiting = [...pool];
  /** @type {Awaited<ReturnType<typeof read>>[]} */
  const kept = [];
  while (waiting.length && kept.length < rules.retrieval.depth) {
    for (const next of await Promise.all(waiting.splice(0, rules.retrieval.depth - kept.length).map(read))) {
      const twin = kept.findIndex((other) => repeats(next.text, other.text));
      if (twin < 0) kept.push(next);
      else if (next.hit.score > kept[twin].hit.score) kept[twin] = next;
    }
  }
  const odds = kept.map(({ hit }) => Math.exp(hit.score - Math.max(...kept.map((other) => other.hit.score))));
  return [...kept.map(({ hit }, at) => ({ ...hit, share: odds[at] / sum(odds) })).sort((a, b) => b.score - a.score), ...waiting];
}

/** @param {Engine} engine @param {ReturnType<typeof lexicalScores>} scores @param {boolean[]} [allowed] @param {Found["questions"]} [questions] @returns {Hit[]} */
function fuse({ store, rules }, { passages, pages }, allowed, questions) {
  const matching = [...passages.keys()].filter((at) => passages[at] && (!allowed || allowed[store.pageOf[at]]));
  const places = distinct([...matching.sort((a, b) => passages[b] - passages[a]).slice(0, CHANNEL_DEPTH), ...(questions?.passages(allowed) ?? [])]);
  const bestPage = Math.max(0, ...places.map((at) => pages[store.topicOf[at]])) || 1;
  const hits = places.map((passage) => {
    const [bm25, page, topic] = [passages[passage], store.pageOf[passage], store.topicOf[passage]];
    const features = { bm25, bm25_relative: bm25 / (passages[places[0]] || 1), page_bm25: pages[topic], page_relative: pages[topic] / bestPage };
    Object.assign(features, questions?.features(store.sectionOf[passage]));
    return { passage, number: store.sectionOf[passage], page, topic, features, score: scoreOf(rules, "fuse", features), share: 0 };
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
