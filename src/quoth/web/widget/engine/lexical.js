// search/bm25.py: BM25 over passages and pages, as a share of the most that the question could score.

const K1 = 1.2;
const B = 0.6;

/** @param {number} holders @param {number} total */
export const idf = (holders, total) => Math.log(1 + (total - holders + 0.5) / (holders + 0.5));

/** @param {Map<string, number>} weights @param {(term: string) => Map<number, number>} repeatsOf @param {number[]} lengths @param {number} mean */
function bm25(weights, repeatsOf, lengths, mean) {
  const scores = new Float64Array(lengths.length);
  let most = 0;
  for (const [term, weight] of weights) {
    const holders = repeatsOf(term);
    const worth = weight * idf(holders.size, lengths.length);
    for (const [at, repeats] of holders) scores[at] += worth * (repeats / (repeats + K1 * (1 - B + B * (lengths[at] / mean))));
    most += worth;
  }
  return scores.map((score) => score / (most || 1));
}

/** @param {Pick<Store, "lengths" | "meanLength" | "topicOf" | "topicLengths" | "meanTopicLength">} store @param {Map<string, number>} weights @param {Postings} postings */
export function lexicalScores(store, weights, postings) {
  const inPassages = (/** @type {string} */ term) => postings.get(term) ?? new Map();
  /** @param {string} term */
  function onPages(term) {
    const pages = new Map();
    for (const [at, repeats] of inPassages(term)) pages.set(store.topicOf[at], (pages.get(store.topicOf[at]) ?? 0) + repeats);
    return pages;
  }
  return {
    passages: bm25(weights, inPassages, store.lengths, store.meanLength),
    pages: bm25(weights, onPages, store.topicLengths, store.meanTopicLength),
  };
}
