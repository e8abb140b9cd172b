// answers/templates.py: fixed words around the docs' own.
import { sizeOf } from "./excerpt.js";
import { escape, link, toHtml } from "./html.js";
import { bestSections } from "./search.js";
import { distinct } from "./text.js";

const POINTERS = 4;
const SUGGESTIONS = 3;
const WORTH_SUGGESTING = 80;

/** @param {Answer["outcome"]} outcome @param {string} text @param {string | null} reason @param {Partial<Answer>} fields @returns {Answer} */
const makeAnswer = (outcome, text, reason, fields = {}) => ({ outcome, text, html: toHtml(text), reason, ...fields });
/** @param {Answer["outcome"]} outcome @param {string} text @param {string} reason */
export const said = (outcome, text, reason) => makeAnswer(outcome, escape(text), reason);
/** @param {Section} section */
export const label = ({ title, heading, page }) => distinct([title, heading].filter(Boolean)).join(" › ") || page;
/** @param {Excerpt} excerpt */
export const quotesOf = ({ whole, spans }) => spans.map((span) => whole.cut(...span));

/** A span from inside a list, moved to the margin so that it isn't read as code. @param {string} span */
export function standalone(span) {
  return span.replace(new RegExp(`(?<=^|\\n) {0,${span.search(/[^ ]|$/)}}`, "g"), "");
}

/** @param {Section} section @returns {Source} */
export function source({ page, url, title, heading }, quote = "") {
  return { page, url, title, heading, quote, html: toHtml(standalone(quote)) };
}

/** @param {Engine} engine @param {Excerpt[]} excerpts @param {Admitted} turn @param {string | null} reason */
export function quoted({ say }, excerpts, turn, reason) {
  /** @type {string[]} */
  const parts = [];
  for (const excerpt of excerpts) {
    const { section, spans, whole } = excerpt;
    const lead = say("quote_from", { link: link(label(section), section.url) });
    if (!parts.includes(lead)) parts.push(lead);
    parts.push(`> ${standalone(quotesOf(excerpt).join("\n")).replaceAll("\n", "\n> ")}`);
    const notice = say("excerpt", { heading: section.heading || section.title });
    if (sizeOf(spans) < whole.length && !turn.notices.includes(notice)) turn.notices.push(notice);
  }
  const sources = excerpts.flatMap((excerpt) => quotesOf(excerpt).map((quote) => source(excerpt.section, quote)));
  return makeAnswer("quoted", [...parts, say("quote_again")].join("\n\n"), reason, { sources });
}

/** @param {Engine} engine @param {Found} found @param {string} reason */
export async function pointed({ store, say }, found, reason) {
  const sections = (await bestSections(store, found.hits)).slice(0, POINTERS);
  const links = sections.map((section) => `- ${link(label(section), section.url)}`).join("\n");
  return makeAnswer("pointed", `${say("pointed")}\n\n${links}`, reason, { sources: sections.map((section) => source(section)) });
}

/** @param {Engine} engine @param {Found} found @param {Admitted} turn */
export async function declined({ store, say }, found, { scope, searched }) {
  const suggestions = (await nearestTitles(store, found.hits, searched)).map((title) => say("suggestion", { title }));
  if (!found.hits.length && !found.query.english) return makeAnswer("declined", say("no_words_match"), "other_language", { suggestions });
  return makeAnswer("declined", say(scope.length ? "declined_in_scope" : "declined"), "not_covered", { suggestions });
}

/** Pages' titles before headings, and the first pages in scope when too little is near. @param {Store} store @param {Hit[]} hits @param {boolean[]} [inside] */
async function nearestTitles(store, hits, inside) {
  const poor = (/** @type {Section} */ section) => Number(section.changelog || section.substance < WORTH_SUGGESTING);
  const titles = (/** @type {Section[]} */ among) => distinct(among.map((section) => section.title));
  /** @type {Section[]} */
  const sections = [];
  const enough = () => titles(sections.filter((section) => section.title && !poor(section))).length >= SUGGESTIONS;
  // A few at a time, since each may be a fetch.
  for (let at = 0; at < hits.length && !enough(); at += SUGGESTIONS) sections.push(...(await store.sections(hits.slice(at, at + SUGGESTIONS))));
  if (titles(sections).length < SUGGESTIONS) {
    const pages = [...store.pageLengths.keys()].filter((page) => !inside || inside[page]).slice(0, 2 * SUGGESTIONS);
    const firsts = pages.flatMap((page) => store.sectionStarts.slice(store.pageStarts[page], store.pageStarts[page + 1]).slice(0, SUGGESTIONS));
    sections.push(...(await store.sections(firsts.map((passage) => ({ passage })))));
  }
  sections.sort((a, b) => poor(a) - poor(b));
  return distinct([...titles(sections), ...sections.map((section) => section.heading)].filter(Boolean)).slice(0, SUGGESTIONS);
}
