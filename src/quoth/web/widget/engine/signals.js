// gate/signals.py: the named measurements from which the gate judges the best match.
import { coverage } from "./features.js";
import { idf } from "./lexical.js";
import { held, weighted } from "./search.js";
import { chunks, distinct, sum } from "./text.js";

const COUNTED_TERMS = 12;
const MOST_MATCHED = 4;
const MOST_UNMATCHED = 3;
const AGREEING = 5;
const KEYWORDS = 3;

/** The chance that each topic is the best, in the order of the hits. @param {Hit[]} hits */
export function topicShares(hits) {
  /** @type {Map<number | undefined, number>} */
  const shares = new Map();
  for (const { topic, share } of hits) shares.set(topic, (shares.get(topic) ?? 0) + share);
  return shares;
}

/** @param {Store} store @param {Found} found @returns {Promise<Numbers>} */
export async function readSignals(store, { query, worth, postings, questions, hits }) {
  const [top] = hits;
  const [leader, ...rivals] = topicShares(hits).values();
  const terms = [...worth.keys()];
  const { section } = await store.passage(top.passage);
  const agreeing = hits.slice(0, AGREEING).filter((hit) => hit.topic === top.topic).length;
  const isShort = chunks(query.text).length <= KEYWORDS;
  const asked = questions?.held(top.number) ?? [];
  const inSection = distinct([...held(postings, (at) => store.sectionOf[at] === top.number), ...asked]);
  const onPage = [...held(postings, (at) => store.topicOf[at] === top.topic), ...asked];
  /** What some terms are worth, where 1 is a term that the docs never use. */
  const total = (/** @type {string[]} */ some) => sum(some.map((term) => worth.get(term) ?? 0)) / idf(0, store.lengths.length);
  return {
    ...top.features,
    match: weighted(store.rules.ranking.rank, top.features),
    lead: Math.log((leader + 0.01) / (1.01 - leader)),
    margin: leader - Math.max(0, ...rivals),
    page_coverage: coverage(worth, onPage),
    missing_from_page: Math.max(0, ...terms.map((term) => (onPage.includes(term) ? 0 : total([term])))),
    missing_name: coverage(worth, terms.filter((term) => query.names.has(term) && !onPage.includes(term))),
    matched: Math.min(MOST_MATCHED, total(inSection)),
    unmatched: Math.min(MOST_UNMATCHED, total(terms.filter((term) => !inSection.includes(term)))),
    terms: Math.log(1 + Math.min(terms.length, COUNTED_TERMS)),
    consensus: (agreeing / AGREEING) * top.features.heading_coverage * coverage(worth, onPage),
    found: Number((query.pasted && top.features.coverage > 0) || hits.some(({ features }) => features.named || (isShort && features.coverage === 1))),
    size: idf(0, store.lengths.length),
    brevity: 1 / Math.max(1, Math.min(terms.length, COUNTED_TERMS)),
    substance: section.substance,
  };
}
