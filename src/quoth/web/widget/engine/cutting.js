// answers/cutting.py: cuts a piece out of a section so that it can be read alone.
import { coverage } from "./features.js";
import { greatest, plain, sum } from "./text.js";

export const COMFORTABLE = 1500;
const CLOSE_ROW = 0.75;
export const ITEM = /^ *(?:[-*+]|\d{1,9}[.)]) +/;
const LEAD_IN = /(?:[:：…]|\.\.\.)[*_]*$|^ *(?:#{1,6} .*|\*\*[^*\n]*[^*\n.!?]\*\*)$/;

/** @param {string} text */
export const isLeadIn = (text) => LEAD_IN.test(text);
/** @param {Span[]} spans */
export const sizeOf = (spans) => sum(spans.map(([start, end]) => end - start));
/** The numbers of the units that a span touches. @param {Whole} whole @param {Span} span */
export const touched = ({ units }, [start, end]) => [...units.keys()].filter((at) => units[at].start < end && start < units[at].end);

/** The piece of about `aim` characters that best shows a span, and up to `room` in order to be whole. @param {Engine} engine @param {Whole} whole @param {Span} span @param {Worth} worth @param {number} room @param {Span[]} taken @returns {Span[]} */
export function chooseSpans({ terms }, whole, span, worth, room, taken, aim = COMFORTABLE) {
  const { units } = whole;
  const cutter = cutterOf(whole, room, taken, span[1]);
  const inside = touched(whole, span).filter(cutter.isFree);
  if (!inside.length) return [];
  const match = (/** @type {number} */ at) => coverage(worth, terms(plain(whole.cut(units[at].start, units[at].end))));
  const best = greatest(inside, match);
  let [first, last] = [inside[0], inside[inside.length - 1]];
  aim = Math.min(aim, room);
  if (units[best].kind === "row" && match(best) > 0 && (taken.length || whole.length > aim)) {
    const close = inside.filter((at) => units[at].kind === "row" && match(at) >= CLOSE_ROW * match(best));
    [first, last] = [close[0], close[close.length - 1]];
    aim = Math.min(aim, cutter.size(first, last));
  }
  while (first < last && cutter.size(first, last) > aim) [first, last] = first < best ? [first + 1, last] : [first, last - 1];
  return cutter.spans(...cutter.grown(first, last, aim), best);
}

/** A span with about `more` characters of what surrounds it. @param {Whole} whole @param {Span} span @param {number} more */
export function widened(whole, span, more) {
  const aim = span[1] - span[0] + more;
  const [cutter, inside] = [cutterOf(whole, aim + more, [], 0), touched(whole, span)];
  return cutter.spans(...cutter.grown(inside[0], inside[inside.length - 1], aim), inside[inside.length - 1]);
}

/** Finds where a run of units may start and end. @param {Whole} whole @param {number} room @param {Span[]} taken @param {number} near */
function cutterOf({ units, length, cut }, room, taken, near) {
  const low = Math.max(0, ...taken.map(([, after]) => after).filter((after) => after < near));
  const high = Math.min(length, ...taken.map(([before]) => before).filter((before) => before >= low));
  const isFree = (/** @type {number} */ at) => at in units && low <= units[at].start && units[at].end <= high;
  const size = (/** @type {number} */ first, /** @type {number} */ last) => units[last].end - units[first].start;
  /** @param {number} first @param {number} last @param {number} limit */
  const fits = (first, last, limit) => isFree(first) && isFree(last) && size(first, last) <= limit;
  /** @param {number} at */
  const leadsOn = (at) => units[at].kind === "header" || (units[at].kind === "prose" && isLeadIn(cut(units[at].start, units[at].end)));
  const line = (/** @type {number} */ at) => cut(units[at].start, units[at].start + 40);
  const startsLine = (/** @type {number} */ at) => !units[at].start || cut(units[at].start - 1, units[at].start) === "\n";
  const isItem = (/** @type {number} */ at) => ITEM.test(line(at)) && startsLine(at);
  const goesOn = (/** @type {number} */ at) => at + 1 < units.length && (isItem(at + 1) || line(at + 1).startsWith(" "));

  /** A table's header, or a list's or an example's lead-in. @param {number} at */
  function openingOf(at) {
    if (units[at].kind === "row") return units.findLastIndex((unit, above) => above < at && unit.kind === "header");
    let opening = at;
    for (let above = at; above >= 0; above -= 1) {
      if (isItem(above)) opening = above;
      else if (startsLine(above) && !line(above).startsWith(" ")) break;
    }
    return opening > 0 && units[opening - 1].kind === "prose" && leadsOn(opening - 1) ? opening - 1 : opening;
  }

  /** @param {number} first @param {number} last @param {number} aim @returns {[number, number]} */
  function grown(first, last, aim) {
    const own = first;
    if (fits(first - 1, last, aim)) first -= 1;
    while (fits(first, last + 1, aim)) last += 1;
    while (fits(first - 1, last, aim)) first -= 1;
    while (first < own && openingOf(first) < first) first += 1;
    return [first, last];
  }

  /** @param {number} first @param {number} last @param {number} best @returns {Span[]} */
  function spans(first, last, best) {
    let end = last;
    while (fits(first, end + 1, room) && goesOn(end)) end += 1;
    if (!goesOn(end)) last = end;
    while (leadsOn(last) && fits(first, last + 1, room)) last += 1;
    const opening = openingOf(first);
    if (units[first].kind !== "row") {
      let item = first;
      while (item > opening && !isItem(item)) item -= 1;
      first = [opening, item].find((start) => fits(start, last, room)) ?? first;
    }
    const left = room - (opening < first ? size(opening, opening) : 0);
    while (last > best && (leadsOn(last) || size(first, last) > left)) last -= 1;
    if (size(first, last) > left) return [];
    if (opening + 1 >= first) return [[units[opening].start, units[last].end]];
    return [[units[opening].start, units[opening].end], [units[first].start, units[last].end]];
  }

  return { isFree, size, grown, spans };
}
