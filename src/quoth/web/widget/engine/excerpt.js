// answers/excerpt.py: which of the docs' own words to show, in a quote and as the closest passages.
import { chooseSpans, COMFORTABLE, isLeadIn, ITEM, sizeOf, touched } from "./cutting.js";
import { coverage } from "./features.js";
import { greatest, plain, size, sum } from "./text.js";

const BUDGET = 2600;
const QUOTED_SECTIONS = 2;
const SECOND_SHARE = 0.03;
const SCREEN = 3200;
const NEXT_CHARS = 900;
const SHORT_CHARS = 300;
const NEXT_SHARE = 0.2;
const SLACK = 400;
const LABEL_CHARS = 40;
const MOST_PASSAGES = 6;
const CANDIDATES = 10;

/** @param {Excerpt} excerpt */
export const quotesOf = ({ whole, spans }) => spans.map((span) => whole.cut(...span));
/** The span that is quoted, after any header. @param {Excerpt} excerpt */
export const spanOf = ({ spans }) => spans[spans.length - 1];
/** @param {Excerpt} excerpt */
export const quoteOf = (excerpt) => excerpt.whole.cut(...spanOf(excerpt));
/** @param {Excerpt} excerpt */
export function breaksOff(excerpt) {
  const [, end] = spanOf(excerpt);
  const itemFollows = ITEM.test(excerpt.whole.cut(end, end + 40).replace(/^\n+/, ""));
  return excerpt.insideCode || itemFollows || isLeadIn(quoteOf(excerpt).split("\n").at(-1) ?? "");
}

/** A span from inside a list, moved to the margin so that it isn't read as code. @param {string} span */
export function standalone(span) {
  return span.replace(new RegExp(`(?<=^|\\n) {0,${span.search(/[^ ]|$/)}}`, "g"), "");
}

/** @param {Excerpt} excerpt */
export function markdownOf(excerpt) {
  const quotes = quotesOf(excerpt);
  if (excerpt.insideCode) {
    const fence = "`".repeat(Math.max(3, ...(quotes[0].match(/`+/g) ?? []).map((run) => run.length + 1)));
    return `${fence}\n${quotes[0]}\n${fence}`;
  }
  return /\n[ |:-]+$/.test(quotes[0]) ? standalone(quotes.join("\n")) : quotes.map(standalone).join("\n\n…\n\n");
}

/** The best passage, and its page's other likely ones. @param {Engine} engine @param {Found} found */
export async function chooseExcerpts(engine, { hits, worth }) {
  const [top] = hits;
  let chosen = await opening(engine, top, worth);
  for (const hit of hits.slice(0, CANDIDATES)) {
    if (hit !== top && (!chosen.length || hit.share < SECOND_SHARE * top.share)) break;
    if (hit.page !== top.page || new Set([hit.number, ...chosen.map(({ section }) => section.number)]).size > QUOTED_SECTIONS) continue;
    const room = BUDGET - sum(chosen.map(({ spans }) => sizeOf(spans) + 2));
    chosen = joined(chosen, await excerptOf(engine, hit, worth, room, chosen));
  }
  const elsewhere = (/** @type {Excerpt} */ { section }) => Number(section.number !== top.number);
  return chosen.sort((a, b) => elsewhere(a) - elsewhere(b) || spanOf(a)[0] - spanOf(b)[0]);
}

/** A screenful of the likeliest passages, with nothing that the reader has `seen`. @param {Engine} engine @param {Found} found @param {Excerpt[]} seen */
export async function chooseClosest(engine, { hits, worth }, seen) {
  /** @type {Excerpt[]} */
  let chosen = [];
  let bestShare = 0;
  for (const hit of hits.slice(0, CANDIDATES)) {
    const left = SCREEN - sum(chosen.map(({ spans }) => sizeOf(spans) + LABEL_CHARS));
    if (chosen.length === MOST_PASSAGES || left < SHORT_CHARS) break;
    const { start, end } = await engine.store.passage(hit.passage);
    const shown = [...seen, ...chosen];
    const aim = chosen.length ? Math.min(end - start, hit.share >= NEXT_SHARE * bestShare ? NEXT_CHARS : SHORT_CHARS) : COMFORTABLE;
    let excerpt = await excerptOf(engine, hit, worth, Math.min(left, aim + SLACK), shown, aim);
    if (!chosen.length) {
      bestShare = hit.share;
      if (!excerpt.spans.length) excerpt = await excerptOf(engine, hit, worth, BUDGET, shown);
      if (!excerpt.spans.length && !seen.some(({ section }) => section.number === hit.number)) excerpt = part(excerpt, start, end);
    }
    if (excerpt.spans.length && !shown.some((earlier) => plain(quoteOf(earlier)).includes(plain(quoteOf(excerpt))))) chosen = joined(chosen, excerpt);
  }
  return chosen;
}

/** The start of a section whose heading holds the whole question, if the passage comes later. @param {Engine} engine @param {Hit} hit @param {Worth} worth @returns {Promise<Excerpt[]>} */
async function opening(engine, hit, worth) {
  const [{ section, start }, whole] = await Promise.all([engine.store.passage(hit.passage), engine.store.whole(hit.number)]);
  if (!start || coverage(worth, engine.terms(section.heading)) < 1) return [];
  const spans = chooseSpans(engine, whole, [0, 1], worth, NEXT_CHARS + SLACK, [], NEXT_CHARS);
  return spans.length ? [{ section, whole, spans }] : [];
}

/** Whole units around the hit, clear of what is `shown`. It has no spans if `room` is too little. @param {Engine} engine @param {Hit} hit @param {Worth} worth @param {number} room @param {Excerpt[]} shown @returns {Promise<Excerpt>} */
export async function excerptOf(engine, hit, worth, room, shown, aim = COMFORTABLE) {
  const [{ section, start, end }, whole] = await Promise.all([engine.store.passage(hit.passage), engine.store.whole(hit.number)]);
  const taken = shown.filter((earlier) => earlier.section.number === hit.number).map(spanOf);
  return { section, whole, spans: chooseSpans(engine, whole, [start, end], worth, room, taken, aim) };
}

/** What a passage holds of a block that is too long to show whole. @param {Excerpt} excerpt @param {number} start @param {number} end @returns {Excerpt} */
function part({ section, whole }, start, end) {
  const block = greatest(touched(whole, [start, end]).map((at) => whole.units[at]), (unit) => unit.end - unit.start);
  [start, end] = [Math.max(start, block.start), Math.min(end, block.end)];
  const lines = whole.cut(start, end).split("\n");
  const [first, last] = [start + size(lines[0]) + 1, end - size(lines[lines.length - 1]) - 1];
  const insideCode = block.kind === "code";
  return { section, whole, spans: [insideCode && first < last ? [first, last] : [start, end]], insideCode };
}

/** The excerpts with a new one, which becomes part of any that it borders on. @param {Excerpt[]} chosen @param {Excerpt} added @returns {Excerpt[]} */
function joined(chosen, added) {
  if (!added.spans.length) return chosen;
  for (const [at, old] of chosen.entries()) {
    const [before, after] = [old, added].sort((a, b) => spanOf(a)[0] - spanOf(b)[0]);
    const gap = old.whole.cut(spanOf(before)[1], spanOf(after)[0]);
    if (old.section.number !== added.section.number || gap.length > 2 || gap.trim() || old.insideCode) continue;
    return chosen.with(at, { ...old, spans: [...before.spans.slice(0, -1), [spanOf(before)[0], spanOf(after)[1]]] });
  }
  return [...chosen, added];
}
