// answers/excerpt.py: which of a page's own words to quote.
import { coverage } from "./features.js";
import { greatest, plain, sum } from "./text.js";

const BUDGET = 2600;
const COMFORTABLE = 1500;
const SECOND_SHARE = 0.15;
const CLOSE_ROW = 0.75;

/** @param {Span[]} spans */
export const sizeOf = (spans) => sum(spans.map(([start, end]) => end - start));

/** The best passage and at most one more from its page. @param {Engine} engine @param {Found} found */
export async function chooseExcerpts(engine, { hits, worth }) {
  const [top] = hits;
  /** @type {Excerpt[]} */
  const chosen = [];
  for (const hit of hits) {
    if (chosen.length === 2 || (hit !== top && (!chosen.length || hit.share < SECOND_SHARE * top.share))) break;
    if (hit.page !== top.page) continue;
    const taken = chosen.flatMap(({ section, spans }) => (section.number === hit.number ? spans : []));
    const room = BUDGET - sizeOf(chosen.flatMap(({ spans }) => spans));
    const excerpt = await excerptOf(engine, hit, worth, room, taken);
    if (excerpt.spans.length) chosen.push(excerpt);
  }
  const place = (/** @type {Excerpt} */ { section, spans }) => (section.number === top.number ? spans[spans.length - 1][0] : Infinity);
  return chosen.sort((a, b) => place(a) - place(b));
}

/** Whole units around the hit, within `room`, and clear of what is `taken`. @param {Engine} engine @param {Hit} hit @param {Worth} worth @param {number} room @param {Span[]} taken @returns {Promise<Excerpt>} */
export async function excerptOf({ store, terms }, hit, worth, room, taken) {
  const [{ section, start, end }, whole] = await Promise.all([store.passage(hit.passage), store.whole(hit.number)]);
  const of = (/** @type {Span[]} */ spans) => ({ section, whole, spans });
  if (!taken.length && whole.length <= Math.min(room, COMFORTABLE)) return of([[0, whole.length]]);
  const low = Math.max(0, ...taken.map(([, after]) => after).filter((after) => after < end));
  const high = Math.min(whole.length, ...taken.map(([before]) => before).filter((before) => before >= low));
  const free = whole.units.filter((unit) => low <= unit.start && unit.end <= high);
  const inside = [...free.keys()].filter((at) => free[at].start < end && start < free[at].end);
  if (!inside.length) return of([]);
  const match = (/** @type {number} */ at) => coverage(worth, terms(plain(whole.cut(free[at].start, free[at].end))));
  const best = greatest(inside, match);
  const close = inside.filter((at) => free[at].kind === "row" && match(at) >= CLOSE_ROW * match(best));
  const [first, last] = free[best].kind === "row" && match(best) > 0 ? [close[0], close[close.length - 1]] : grown(whole, free, inside, best, room);
  const spans = underHeader(whole.units, free[first], free[last]);
  return of(sizeOf(spans) <= room ? spans : []);
}

/** @param {Whole} whole @param {Unit[]} free @param {number[]} inside @param {number} best @param {number} room */
function grown(whole, free, inside, best, room) {
  let [first, last] = [inside[0], inside[inside.length - 1]];
  const comfortable = Math.min(room, COMFORTABLE);
  const size = (/** @type {number} */ from, /** @type {number} */ to) => free[to].end - free[from].start;
  const leadsOn = (/** @type {Unit} */ { kind, end }) => kind === "header" || whole.cut(end - 1, end) === ":";
  while (first < last && size(first, last) > room) [first, last] = last > best ? [first, last - 1] : [first + 1, last];
  if (first && size(first - 1, last) <= comfortable) first -= 1;
  while (last + 1 < free.length && size(first, last + 1) <= (leadsOn(free[last]) ? room : comfortable)) last += 1;
  while (first && size(first - 1, last) <= comfortable) first -= 1;
  while (first < inside[0] && free[first].kind === "row") first += 1;
  return [first, first < last && free[last].kind === "header" ? last - 1 : last];
}

/** Rows mean nothing without their table's header. @param {Unit[]} every @param {Unit} first @param {Unit} last @returns {Span[]} */
function underHeader(every, first, last) {
  const header = first.kind === "row" && every.findLast((unit) => unit.kind === "header" && unit.start < first.start);
  if (!header) return [[first.start, last.end]];
  return header.end + 1 === first.start ? [[header.start, last.end]] : [[header.start, header.end], [first.start, last.end]];
}
