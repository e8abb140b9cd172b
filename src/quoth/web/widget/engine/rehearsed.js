// search/rehearsed.py without vectors: how a reader's question compares with the rehearsed ones.
import { lexicalScores } from "./lexical.js";
import { grouped } from "./store.js";
import { sum } from "./text.js";

const CHANNEL_DEPTH = 20;

/** @param {Store} store @param {Map<string, number>} weights */
export async function matchQuestions(store, weights) {
  /** @type {{lengths: number[], counts: number[]}} Each question's length, and how many belong to each passage. */
  const { lengths, counts } = await store.file("questions");
  const passageOf = grouped(counts).of;
  const sectionOf = passageOf.map((passage) => store.sectionOf[passage]);
  const sectionLengths = store.sectionStarts.slice(1).map(() => 0);
  lengths.forEach((length, question) => (sectionLengths[sectionOf[question]] += length));
  const [meanLength, meanTopicLength] = [lengths, sectionLengths].map((each) => sum(each) / each.length || 1);
  const holders = await Promise.all([...weights.keys()].map((term) => store.postings(term, "?")));
  const postings = new Map([...weights.keys()].map((term, at) => [term, holders[at]]));
  const scores = lexicalScores({ lengths, meanLength, topicOf: sectionOf, topicLengths: sectionLengths, meanTopicLength }, weights, postings);

  return {
    /** The passages of the most alike questions. @param {boolean[]} [allowed] */
    passages(allowed) {
      const matching = [...lengths.keys()].filter((at) => scores.passages[at] && (!allowed || allowed[store.pageOf[passageOf[at]]]));
      return matching.sort((a, b) => scores.passages[b] - scores.passages[a]).slice(0, CHANNEL_DEPTH).map((at) => passageOf[at]);
    },

    /** @param {number} section @returns {Numbers} */
    features(section) {
      const own = scores.passages.filter((_, at) => sectionOf[at] === section);
      return { rehearsed: Number(own.length > 0), question_bm25: Math.max(0, ...own), questions_bm25: scores.pages[section] };
    },

    /** The terms that a section's questions hold. @param {number} section */
    held: (section) => [...postings].filter(([, questions]) => [...questions.keys()].some((at) => sectionOf[at] === section)).map(([term]) => term),
  };
}
