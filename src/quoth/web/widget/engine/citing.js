// answers/citing.py and language/sentences.py: an excerpt as a source of an answer, with the words that match marked.
import { ITEM, sizeOf, touched, widened } from "./cutting.js";
import { markdownOf, quoteOf, spanOf, standalone } from "./excerpt.js";
import { coverage } from "./features.js";
import { marked, toHtml } from "./html.js";
import { greatest, plain } from "./text.js";

const CONTEXT_CHARS = 1200;
const CODE_WEIGHT = 0.5;
const SENTENCE_END = /`[^`\n]*`|\[[^[\]]*\]\([^()\s]*\)|([.!?]["'”’)*_]{0,3}\s+(?![a-z\s])|[。！？]\s*)/g;
const ABBREVIATION = /(?:(?<![\p{L}\p{N}_])(?:e\\?\.g|i\\?\.e|vs|approx|cf|etc|Mr|Mrs|Ms|Dr|No|St|[A-Z])|^\s*\d{1,3})\\?$/u;

/** @param {Section} section @returns {Source} */
export function source({ page, url, title, heading, above }, quote = "", markdown = standalone(quote)) {
  return { page, url, title, heading, quote, html: toHtml(markdown), match: "", context_html: "", above };
}

/** The source of an excerpt that is shown as `markdown`. @param {Excerpt} excerpt @param {string} markdown */
export const cite = (excerpt, markdown) => source(excerpt.section, quoteOf(excerpt), markdown);

/** The source with its best match marked and, if it `opens`, with the fuller passage. @param {Engine} engine @param {Source} cited @param {Excerpt} excerpt @param {Worth} worth @param {boolean} opens @returns {Source} */
export function withMatch({ terms }, cited, excerpt, worth, opens) {
  const scored = statements(excerpt).map(({ weight, words }) => ({ words, score: weight * coverage(worth, terms(plain(words))) }));
  const match = greatest([{ words: "", score: 0 }, ...scored], ({ score }) => score).words;
  const spans = opens && !excerpt.insideCode ? widened(excerpt.whole, spanOf(excerpt), CONTEXT_CHARS) : [];
  const context = sizeOf(spans) > sizeOf(excerpt.spans) ? marked(toHtml(markdownOf({ ...excerpt, spans })), match) : "";
  return { ...cited, html: marked(cited.html, match), match, context_html: context };
}

/** An excerpt's sentences, rows and lines of code. @param {Excerpt} excerpt */
function statements(excerpt) {
  const [{ whole }, [start, end]] = [excerpt, spanOf(excerpt)];
  return touched(whole, [start, end]).flatMap((at) => {
    const { kind, ...unit } = whole.units[at];
    const text = whole.cut(Math.max(start, unit.start), Math.min(end, unit.end));
    const pieces = kind === "header" ? [] : kind === "prose" ? sentences(text.replace(ITEM, "")) : text.split("\n");
    return pieces.map((words) => ({ weight: kind === "code" ? CODE_WEIGHT : 1, words: words.trim() }));
  });
}

/** @param {string} text */
function sentences(text) {
  const found = [];
  let start = 0;
  for (const { 0: all, 1: stop, index } of text.matchAll(SENTENCE_END)) {
    if (stop && !ABBREVIATION.test(text.slice(Math.max(start, index - 8), index))) found.push(text.slice(start, (start = index + all.length)));
  }
  return [...found, text.slice(start)];
}
